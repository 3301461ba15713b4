"""Every option, declared once. Saving, adding, reproducing, the commands and the local page read this."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, fields
from typing import Any

from fourfold.errors import InputError
from fourfold.options import checks, text
from fourfold.options.declaration import CLASSES, COLUMNS, READING, STATISTICS, Option
from fourfold.spelling import key_of
from fourfold.wording import listing, quote

TOP = "top"  # the threshold that stands for the class with the highest score
OF_INTERVALS = ("interval", "resamples")  # no entrance takes these; `with_intervals` sets them


def _option(section: str, help: str, **declaration: Any) -> Any:
    declared = Option(section, help, **declaration)
    return field(default=declared.default, metadata={"option": declared})


def _column(help: str, **declaration: Any) -> Any:
    return _option(COLUMNS, help, metavar="COL", **declaration)


@dataclass(frozen=True, init=False, eq=False)
class Options:
    """The options of one call, checked as far as they can be without its data."""

    actual: Any = _column(
        "The true classes. Usual names, such as y_true, are found.",
        title="Actual class",
        hint="The truth.",
        variants={"multilabel": {"help": "The true labels, or a 0/1 column for each: 'true_*'."}},
    )
    predicted: Any = _column(
        "The model's classes. Usual names, such as y_pred, are found.",
        title="Predicted class",
        hint="The model's answer.",
        variants={
            "compare": {"help": "A model's classes. Repeat it for each model.", "repeats": True},
            "multilabel": {"help": "The model's labels, or a pattern."},
        },
    )
    score: Any = _column(
        "A score that is higher for the positive class, or one for each class: 'p_*'.",
        title="Score",
        hint="Higher means more positive.",
        variants={
            "compare": {"help": "A model's score, or a pattern. Repeat it for each model.", "repeats": True}
        },
    )
    id: str | None = _column("Matches the rows of separate files.")
    count: Any = _column(
        "How many identical rows each row stands for.", title="Count", hint="How many rows each stands for."
    )
    weight: Any = _column("How much each row matters.", title="Weight", hint="How much each row matters.")
    by: Any = _column(
        "Also evaluate each of its groups. May repeat.",
        repeats=True,
        title="Groups",
        hint="To evaluate each group too.",
    )
    cluster: Any = _column(
        "The patient or user, if one can have several rows.",
        title="Cluster",
        hint="The patient, if one has several rows.",
    )
    strata: Any = _column(
        "The stratum that each row was sampled from. It needs --sizes or --weight.",
        title="Strata",
        hint="If some kinds of row were sampled more often.",
    )
    fold: Any = _column(
        "Each row's fold, if the predictions are cross-validated.",
        title="Fold",
        hint="If the predictions are cross-validated.",
    )

    task: str | None = _option(
        CLASSES, "What is evaluated, if not rows that have one class each: multilabel.", metavar="NAME"
    )
    labels: list[Any] | None = _option(
        CLASSES,
        "The classes, in order. It never filters rows.",
        check=checks.labels,
        from_text=text.items,
        metavar="A,B,C",
        title="Classes, in order",
        hint="One to a line.",
    )
    positive: Any = _option(
        CLASSES,
        "The class that counts as positive.",
        metavar="LABEL",
        title="Positive class",
        hint="If one class is the one to find.",
        agrees=lambda first, second: key_of(first) == key_of(second),
    )
    missing: str | None = _option(
        CLASSES,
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
        CLASSES,
        "For classes that differ only in letter case.",
        choices={"merge": "Merge Cat and cat", "keep": "Keep them apart"},
        title="Letter case",
    )
    na: str | None = _option(
        CLASSES,
        "What text such as NA means among words.",
        choices={"missing": "Is missing", "label": "Is a label"},
        title="Text such as NA",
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

    threshold: float | str | None = _option(
        STATISTICS,
        "The lowest positive score, or a goal: cost, youden, f1, 'recall>=0.9'.",
        check=checks.threshold,
        from_text=text.number_or_goal,
        metavar="VALUE",
        title="Threshold",
        hint="A score, or a goal: f1, youden, cost, recall>=0.9.",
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


def _shown(value: Any) -> str:
    if value is None:
        return "not set"
    return listing(value, 20) if isinstance(value, list) else quote(value)


DECLARED: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options)}
SAVED: dict[str, Option] = {name: declared for name, declared in DECLARED.items() if declared.is_saved}
_ON_CLASSES = frozenset(name for name, declared in DECLARED.items() if declared.section == CLASSES)
