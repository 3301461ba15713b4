"""Every option, declared once. Saving, adding, reproducing, the commands and the local page read this."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, fields
from functools import cache, partial
from typing import Any

from fourfold.errors import InputError
from fourfold.options import checks, text
from fourfold.options.declaration import CLASSES, COLUMNS, MEANING, READING, SAMPLING, STATISTICS, Option
from fourfold.spelling import key_of
from fourfold.wording import listing, quote

TOP = "top"  # the threshold that stands for the class with the highest score
OF_INTERVALS = ("interval", "resamples")  # no entrance takes these; `with_intervals` sets them


def _option(section: str, help: str, **declaration: Any) -> Any:
    declared = Option(section, help, **declaration)
    return field(default=declared.default, metadata={"option": declared})


def _column(help: str, section: str = COLUMNS, **declaration: Any) -> Any:
    return _option(section, help, metavar="COL", **declaration)


@dataclass(frozen=True, init=False, eq=False)
class Options:
    """The options of one call, checked as far as they can be without its data."""

    actual: Any = _column(
        "The true classes. Usual names, such as y_true, are found.",
        title="Actual class",
        hint="The truth.",
        variants={
            "multilabel": {"help": "The true labels, or a 0/1 column for each: 'true_*'."},
            "masks": {"help": "The true masks: a folder of PNG, TIFF or .npy files.", "metavar": "PATH"},
            "spans": {"help": "The column of true tags or offsets; or without a FILE, their own file."},
            "boxes": {"help": "The true boxes: COCO JSON, or a folder of YOLO labels.", "metavar": "PATH"},
        },
    )
    predicted: Any = _column(
        "The model's classes. Usual names, such as y_pred, are found.",
        title="Predicted class",
        hint="The model's answer.",
        variants={
            "compare": {"help": "A model's classes. Repeat it for each model.", "repeats": True},
            "multilabel": {"help": "The model's labels, or a pattern."},
            "masks": {"help": "The model's masks, under the same names.", "metavar": "PATH"},
            "spans": {"help": "The model's column, or its own file."},
            "boxes": {"help": "The model's boxes, in the same format.", "metavar": "PATH"},
        },
    )
    score: Any = _column(
        "A score that is higher for the positive class, or one for each class: 'p_*'.",
        title="Score",
        hint="Higher means more positive.",
        variants={
            "compare": {"help": "A model's score, or a pattern. Repeat it for each model.", "repeats": True},
            "multilabel": {"help": "The model's score for each label, as a pattern: 'p_*'."},
            "masks": {"help": "Instead of masks, .npy files shaped (class, ...).", "metavar": "PATH"},
            "spans": {"help": "Instead of tags, a column with each token's score for each tag."},
        },
    )
    confidence: Any = _column(
        "The probability of the predicted class, whichever that is.",
        title="Confidence",
        hint="In the predicted class, whichever it is.",
        variants={"compare": {"help": "A model's confidence. Repeat it for each model.", "repeats": True}},
    )
    id: str | None = _column(
        "Matches the rows of separate files.",
        variants={
            task: {"help": "The images' names in FILE. By default, its first other column."}
            for task in ("masks", "boxes")
        },
    )
    by: Any = _column(
        "Also evaluate each of its groups. May repeat.",
        repeats=True,
        title="Groups",
        hint="To evaluate each group too.",
        variants={
            "masks": {"help": "A column of FILE. Also evaluate each of its groups. May repeat."},
            "boxes": {"help": "A column of FILE, or a field of COCO's images. May repeat."},
        },
    )

    task: str | None = _option(CLASSES, "multilabel, if rows have several labels each.", metavar="NAME")
    labels: list[Any] | dict[Any, Any] | None = _option(
        CLASSES,
        "The classes in order, or codes with names: 0=cat,1=dog. Or a file: @classes.txt. It drops no row.",
        check=checks.labels,
        from_text=text.labels,
        metavar="A,B,C",
        title="Classes, in order",
        hint="One to a line, or with its code: 0=cat.",
        variants={task: {"check": checks.names_of_numbers} for task in ("masks", "spans", "boxes")},
    )
    positive: Any = _option(
        CLASSES,
        "The class that counts as positive.",
        metavar="LABEL",
        title="Positive class",
        hint="If one class is the one to find.",
        agrees=lambda first, second: key_of(first) == key_of(second),
    )
    background: Any = _option(
        CLASSES,
        "A class that stays in the matrix, but out of every average.",
        metavar="LABEL",
        title="Background class",
        hint="Stays out of the averages.",
        agrees=lambda first, second: key_of(first) == key_of(second),
    )

    ignore: list[Any] | None = _option(
        MEANING,
        "Actual values whose rows are left out, such as -100.",
        check=partial(checks.values, "ignore"),
        from_text=text.values,
        metavar="A,B",
        title="Actual values to ignore",
        hint="Their rows are left out.",
        variants={
            "masks": {"help": "Actual values whose pixels are left out, such as 255."},
            "spans": {
                "help": "Actual tags or ids whose tokens are left out, such as -100; or types of entity."
            },
            "boxes": {"help": "Classes to leave out, with whatever is predicted inside their actual boxes."},
        },
    )
    answers: dict[Any, Any] | str | None = _option(
        MEANING,
        "What answers stand for: LABEL_0=ham,LABEL_1=spam. Or find, to look for a class in free text.",
        check=checks.answers,
        from_text=text.word_or_pairs,
        metavar="A=B|find",
        title="Answers stand for",
        hint="As in Y=yes,N=no. For free text: find.",
        variants={
            "masks": {"help": "What the model's numbers stand for: 1=255.", "metavar": "A=B"},
            "spans": {"help": "What the model's types or tags stand for: PERSON=PER.", "metavar": "A=B"},
            "boxes": {"help": "What the model's classes stand for: 0=1,1=2.", "metavar": "A=B"},
        },
    )
    abstain: list[Any] | None = _option(
        MEANING,
        "Answers that decline, such as equivocal. They stay out of the matrix.",
        check=partial(checks.values, "abstain"),
        from_text=text.values,
        metavar="A,B",
        title="Answers that abstain",
        hint="Such as equivocal.",
    )
    direction: str | dict[str, str] | None = _option(
        MEANING,
        "Which scores mean positive.",
        choices={"higher": "A high score", "lower": "A low score"},
        check=checks.direction,
        title="Positive is",
        variants={
            "compare": {
                "help": "Which scores mean positive: higher or lower, or by model: albumin=lower.",
                "choices": {},
                "from_text": text.word_or_pairs,
                "metavar": "WAY",
            }
        },
    )
    logits: bool | dict[str, bool] | None = _option(
        MEANING,
        "Turn scores into probabilities by the softmax or the sigmoid, or rank them as they are.",
        is_switch=True,
        choices={"True": "Logits", "False": "Ranked as they are"},
        check=checks.logits,
        from_text=lambda option, typed: typed in (True, "True"),
        title="Scores are",
        variants={
            "multilabel": {"help": "Turn each score into a probability by the sigmoid."},
            "masks": {"help": "Whether a single score for each pixel is a logit."},
        },
    )
    missing: str | None = _option(
        MEANING,
        "For rows that have no prediction.",
        choices={"wrong": "Count them as wrong", "drop": "Drop them"},
        title="Rows without a prediction",
        variants={
            "multilabel": {
                "help": "For rows that have no list.",
                "choices": {"empty": "They have no labels", "drop": "Drop them"},
            }
        },
    )
    case: str | None = _option(
        MEANING,
        "For classes that differ only in letter case.",
        choices={"merge": "Merge Cat and cat", "keep": "Keep them apart"},
        title="Letter case",
    )
    na: str | None = _option(
        MEANING,
        "What text such as NA means among words.",
        choices={"missing": "Is missing", "label": "Is a label"},
        title="Text such as NA",
    )

    count: Any = _column(
        "How many identical rows each row stands for, or none.",
        SAMPLING,
        from_text=text.column_or_none,
        title="Count",
        hint="How many rows each stands for.",
    )
    weight: Any = _column(
        "How much each row matters.", SAMPLING, title="Weight", hint="How much each row matters."
    )
    cluster: Any = _column(
        "The patient or user, if one can have several rows; or none.",
        SAMPLING,
        from_text=text.column_or_none,
        title="Cluster",
        hint="The patient, if one has several rows.",
        variants={
            "masks": {"help": "The patient or the video, if one has several images; or none."},
            "spans": {"help": "The document, if one has several sentences; or none."},
            "boxes": {"help": "The camera or the video, if one has several images; or none."},
        },
    )
    strata: Any = _column(
        "The stratum that each row was sampled from. It needs --sizes or --weight.",
        SAMPLING,
        title="Strata",
        hint="If some kinds of row were sampled more often.",
    )
    fold: Any = _column(
        "Each row's fold, if the predictions are cross-validated.",
        SAMPLING,
        title="Fold",
        hint="If the predictions are cross-validated.",
    )

    separator: str | None = _option(
        READING,
        "What parts a cell's labels. A ; or | or comma is found.",
        check=checks.separator,
        metavar="TEXT",
    )
    sheet: str | int | None = _option(
        READING,
        "A workbook's sheet, by name or by number from 1.",
        metavar="NAME",
        title="Sheet",
        hint="Of a workbook.",
    )
    encoding: str | None = _option(
        READING,
        "The text encoding, if it is guessed wrongly.",
        metavar="NAME",
        title="Text encoding",
        hint="If names look wrong: cp1252, gbk.",
    )

    threshold: float | str | dict[str, float] | None = _option(
        STATISTICS,
        "The score from which a row is positive, or a goal: cost, youden, f1, 'recall>=0.9'.",
        check=checks.threshold,
        from_text=text.number_or_goal,
        metavar="VALUE",
        title="Threshold",
        hint="A score, or a goal: f1, youden, cost, recall>=0.9.",
        variants={
            "compare": {
                "help": "The score from which a row is positive; by model: old=0.3,new=0.4; or a goal: f1.",
                "from_text": text.thresholds,
            },
            "multilabel": {"help": "The score from which a label is given, or a goal for each label: f1."},
            "masks": {
                "help": "For a single score, where a pixel becomes 1.",
                "check": checks.fixed_threshold,
            },
            "boxes": {
                "help": "The score from which a box counts: 0.25.",
                "default": 0.25,
                "check": checks.fixed_threshold,
            },
        },
    )
    iou: float | None = _option(
        STATISTICS,
        "The intersection over union from which two boxes can match: 0.5.",
        check=checks.iou,
        from_text=text.number,
        metavar="SHARE",
        variants={"boxes": {"default": 0.5}},
    )
    match: str | None = _option(
        STATISTICS,
        "Whether entities must be exact, which is the default, or only overlap; or to go by each token.",
        choices={"exact": "Exact", "overlap": "Overlap", "token": "Token"},
        variants={"spans": {"default": "exact"}},
    )
    cost: Any = _option(
        STATISTICS,
        "What mistakes cost: fn=50,fp=1, or cat:dog=2,dog:cat=5.",
        check=deepcopy,
        from_text=text.costs,
        metavar="COSTS",
        title="Cost of a miss",
        hint="With both costs, the verdict goes by cost.",
    )
    prevalence: Any = _option(
        STATISTICS,
        "Describe another population: 0.02, 2%, or a=0.7,b=0.2,c=0.1.",
        check=checks.prevalence,
        from_text=text.numbers,
        metavar="SHARE",
        title="Prevalence, %",
        hint="Of the positive class, in another population.",
    )
    sizes: Any = _option(
        STATISTICS,
        "Each stratum's rows or area in the population: flagged=2000,other=98000.",
        check=checks.sizes,
        from_text=text.numbers,
        metavar="SIZES",
        title="Sizes of the strata",
        hint="As in A=2000,B=98000. A table's strata are its predicted classes.",
        variants={
            "from_matrix": {"help": "Each predicted class's area, if the sample was stratified by it."}
        },
    )
    level: float = _option(
        STATISTICS,
        "The confidence level: 0.95, or that of a saved result.",
        default=0.95,
        check=checks.level,
        from_text=text.number,
        metavar="SHARE",
        title="Confidence level, %",
    )
    interval: str | None = _option(
        STATISTICS,
        "Use this interval wherever it fits.",
        choices={"wilson": "Wilson", "exact": "Exact", "delong": "DeLong", "bootstrap": "Bootstrap"},
    )
    resamples: int | None = _option(
        STATISTICS,
        "The number of random draws behind an interval.",
        check=checks.resamples,
        from_text=text.whole_number,
        metavar="N",
    )
    seed: int = _option(
        STATISTICS,
        "For the random draws: 0, or that of a saved result.",
        default=0,
        check=checks.seed,
        from_text=text.whole_number,
        metavar="N",
    )
    max_scores: int | None = _option(
        STATISTICS,
        "Distinct scores to keep exactly; more go into bins. 25 million by default.",
        check=checks.max_scores,
        from_text=text.whole_number,
        metavar="N",
        agrees=lambda first, second: True,
        of_sum=lambda first, second: min(filter(None, (first, second)), default=None),
    )

    def __init__(self, /, **given: Any) -> None:
        """Only the options that are set are checked and stored. The class holds the defaults of the rest."""
        own, task = vars(self), given.get("task")
        for name, value in given.items():
            declared = DECLARED[name]
            if value is not None and value is not declared.default:
                own[name] = declared.at(task).checked(name, value) if declared.is_checked else value
        if task is not None:
            own |= {name: value for name, value in _defaults_of(task).items() if name not in own}

    @classmethod
    def among(cls, arguments: Mapping[str, Any], **more: Any) -> Options:
        """From those of a function's arguments that are options, as in `Options.among(locals())`."""
        given = {name: value for name, value in arguments.items() if value is not None and name in DECLARED}
        given.update(more)
        return cls(**given)

    @property
    def speaks_of_classes(self) -> bool:
        """Whether any option is set that the input rules must heed."""
        return not _ON_CLASSES.isdisjoint(vars(self))

    @property
    def listed(self) -> list[Any] | None:
        """The classes that `labels=` names, in its order."""
        return list(self.labels.values()) if isinstance(self.labels, dict) else self.labels

    @property
    def names_of_codes(self) -> dict[Any, Any]:
        return self.labels if isinstance(self.labels, dict) else {}

    @property
    def column_labels(self) -> list[Any] | None:
        """The classes or the codes of an array's columns. Codes from 0 are positions, in whatever order."""
        if not isinstance(self.labels, dict):
            return self.labels
        positions = list(range(len(self.labels)))
        return positions if {*map(key_of, self.labels)} == set(positions) else list(self.labels)

    def replace(self, **changes: Any) -> Options:
        return Options(**vars(self) | changes)

    def with_data(self, arguments: Mapping[str, Any]) -> Options:
        """With those of a function's arguments that say where the rows are. The rest is not checked again."""
        options = Options.among({name: value for name, value in arguments.items() if name not in SAVED})
        vars(options).update(vars(self))
        return options

    def saved(self) -> dict[str, Any]:
        """The options that a result keeps, by name."""
        return {name: getattr(self, name) for name in SAVED}

    def without_data(self) -> Options:
        """Without the options that say where the rows are, which may be the user's own arrays."""
        kept = object.__new__(Options)
        vars(kept).update({name: value for name, value in vars(self).items() if name in SAVED})
        return kept

    def plus(self, other: Options) -> Options:
        """The options of the sum of two results."""
        total = {}
        for name in SAVED:
            declared, first, second = DECLARED[name], getattr(self, name), getattr(other, name)
            if not declared.agrees(first, second):
                raise InputError(
                    f"Results with different options cannot be added: `{name}=` is {_shown(first)} in one "
                    f"and {_shown(second)} in another."
                )
            total[name] = declared.of_sum(first, second)
        return self if all(total[name] is getattr(self, name) for name in SAVED) else Options(**total)


@cache
def _defaults_of(task: str) -> dict[str, Any]:
    """Those that differ from the usual ones. A result keeps them, so it says how it was made."""
    variants = {name: declared.variants.get(task, {}) for name, declared in DECLARED.items()}
    return {name: variant["default"] for name, variant in variants.items() if "default" in variant}


def _shown(value: Any) -> str:
    if value is None:
        return "not set"
    return listing(value, 20) if isinstance(value, list) else quote(value)


DECLARED: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options)}
SAVED: dict[str, Option] = {name: declared for name, declared in DECLARED.items() if declared.is_saved}
_ON_CLASSES = frozenset(name for name, declared in DECLARED.items() if declared.section in (CLASSES, MEANING))
