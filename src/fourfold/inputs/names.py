"""Which of a table's columns plays which part."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from fourfold.errors import InputError, Placeholder
from fourfold.inputs.roles import ACTUAL, PREDICTED, SCORE, Role
from fourfold.wording import listing, nearest, quote, suggestion

# Within a role, the later names are vaguer and serve only when no earlier one is there.
USUAL_NAMES = {
    "actual": (
        "actual actuals y_true truth true ground_truth gold reference observed obs expected y_actual "
        "actual_class actual_label true_class true_label gold_label",
        "label labels target class y y_test outcome",
    ),
    "predicted": (
        "predicted prediction predictions y_pred y_predicted y_hat pred preds predicted_class "
        "predicted_label pred_class pred_label prediction_label",
        "predict estimate",
    ),
    "score": (
        "score scores y_score y_scores y_prob y_proba y_pred_proba probability prob proba "
        "predicted_probability predicted_prob predicted_proba pred_prob pred_proba predicted_score "
        "prediction_score pred_score",
    ),
}
# In their plain form: the names of counts, and of ids.
COUNTS, PERHAPS_COUNTS = ("count", "freq"), ("n", "frequency")
# The likeliest first: tidymodels calls its cases .row, and its folds id.
IDS = (
    *("rowindex", ".row", "patientid", "subjectid", "caseid", "sampleid", "exampleid", "docid"),
    *("patient", "subject", "id"),
)
_MOST_LISTED = 40


type Asked = Mapping[Role, str | None]  # each role's column by name, or None to look for a usual name


class Wildcard(str):
    """A name in which * stands for any text, whatever the role. For a score, it always does."""


def wildcard(pattern: str, name: str) -> str | None:
    """What the one * in a pattern stands for in this name."""
    start, _, end = pattern.partition("*")
    found = re.fullmatch(f"{re.escape(start)}(.+){re.escape(end)}", name.strip(), re.IGNORECASE | re.DOTALL)
    return found and found[1]


def plain_name(name: str) -> str:
    """A column name without its letter case, spaces or underscores. A minus sign in front stays."""
    return re.sub(r"[\s_\ufeff]+|(?<=.)-", "", unicodedata.normalize("NFKC", name)).casefold()


_USUAL = {kind: [set(map(plain_name, t.split())) for t in tiers] for kind, tiers in USUAL_NAMES.items()}


def usual_names(kind: str) -> set[str]:
    """In their plain form."""
    return set().union(*_USUAL[kind])


def choose_columns(names: Sequence[str], asked: Asked) -> dict[Role, int]:
    """The position of each role's column.

    If both the predictions and the score are looked for, one is enough. A pattern such as `p_*` gives a
    role for each column that matches, and a score that names a record gives one for each of its fields.
    """
    patterns = _patterns(names, asked)
    chosen: dict[Role, int] = {}
    lacking: dict[Role, NoSuchColumnError] = {}
    for role, name in asked.items():
        if name is not None and role not in patterns:
            try:
                chosen[role] = position_of(names, name, role.option)
            except NoSuchColumnError as error:
                lacking[role] = error
    sought = [role for role, name in asked.items() if name is None]
    either = [role for role in (PREDICTED, SCORE) if role in sought]
    for role in sought:
        position = _usual(names, role, taken=set(chosen.values()))
        if position is not None:
            chosen[role] = position
        elif role not in either:
            lacking[role] = _no_usual_name([role], chosen.keys() - either)
        elif role == either[-1] and not chosen.keys() & either:
            lacking[either[0]] = _no_usual_name(either, chosen)
    for role, pattern in patterns.items():
        taken = set(chosen.values())
        matching = [at for at, name in enumerate(names) if at not in taken and wildcard(pattern, name)]
        if not matching:
            lacking[role] = NoSuchColumnError(f"No column matches {quote(pattern)} for `{role.option}=`.")
        chosen |= {role._replace(column=number): position for number, position in enumerate(matching)}
    if lacking:
        raise _all_missing(lacking, asked, names, chosen.values())
    return {role: chosen[role] for role in asked if role in chosen} | chosen


def _patterns(names: Sequence[str], asked: Asked) -> dict[Role, str]:
    """In the order in which they take columns. Of labels, `*_pred` has its own before `*` has the rest."""
    patterns = {}
    for role, name in asked.items():
        if not name or name in names or not (role.kind == "score" or isinstance(name, Wildcard)):
            continue
        if role.kind == "score" and any(each.startswith(f"{name}.") for each in names):
            patterns[role] = f"{name}.*"
        elif "*" in name:
            patterns[role] = name
    if any(role.kind == "score" for role in patterns):
        return patterns
    return dict(sorted(patterns.items(), key=lambda item: -len(item[1])))


def _no_usual_name(lacking: list[Role], chosen: Iterable[Role]) -> NoSuchColumnError:
    which = "other column" if set(chosen) - {ACTUAL} else "column"
    nouns = " or ".join(map(_noun, lacking))
    options = " or ".join(f"`{role.option}=`" for role in lacking)
    return NoSuchColumnError(f"No {which} has a usual name for {nouns}. Name it with {options}.")


def _all_missing(
    lacking: Mapping[Role, NoSuchColumnError], asked: Asked, names: Sequence[str], taken: Collection[int]
) -> NoSuchColumnError:
    """One refusal for all. Each gets a column to try: the one meant, the only one left, or a blank."""
    unused = [name for at, name in enumerate(names) if name and at not in taken]
    unused = [name for name in unused if plain_name(name) not in (*COUNTS, *PERHAPS_COUNTS, *IDS)]
    remedy: dict[str, Any] = {}
    for role, error in lacking.items():
        only = unused[0] if len(unused) == len(lacking) == 1 else Placeholder("COLUMN")
        remedy |= error.remedy or {role.option: only}
    options = Counter(role.option for role in asked)
    cause = " ".join(each.cause for each in lacking.values())
    if len(names) > 2 and [*map(_is_number, names)] == [False, *[True] * (len(names) - 1)]:
        return NoSuchColumnError(
            f"{cause} If this is a confusion matrix, use `fourfold matrix` or `ff.parse`.", names
        )
    error = NoSuchColumnError(cause, names)
    error.remedy = remedy if all(options[role.option] == 1 for role in lacking) else {}  # not within a list
    return error


def _noun(role: Role) -> str:
    return "the score" if role.kind == "score" else f"the {role.kind} class"


def position_of(names: Sequence[str], wanted: str, option: str) -> int:
    """Of the column that an option names."""
    found = [i for i, name in enumerate(names) if name == wanted]
    found = found or [i for i, name in enumerate(names) if plain_name(name) == plain_name(wanted)]
    if not found:
        raise _no_such_column(names, wanted, option)
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {quote(wanted)}. Rename all but the one to use.")
    return found[0]


def _no_such_column(names: Sequence[str], wanted: str, option: str) -> NoSuchColumnError:
    cause = f"There is no column {quote(wanted)} for `{option}=`."
    negated = [name for name in names if plain_name(wanted) == f"-{plain_name(name)}"]
    if option == "score" and negated:
        error = NoSuchColumnError(f'{cause} If a low score means positive, set `direction="lower"`.', names)
        error.remedy = {"score": negated[0], "direction": "lower"}
        return error
    error = NoSuchColumnError(cause + suggestion(wanted, names), names)
    error.remedy = {option: meant} if (meant := nearest(wanted, names)) else {}
    return error


def usual_columns(names: Sequence[str], role: Role, taken: Collection[int] = ()) -> list[str]:
    """The columns that a role would be found under. More than one is ambiguous."""
    for tier in _USUAL[role.kind]:
        found = [
            name for at, name in enumerate(names) if at not in taken and plain_name(name).lstrip(".#") in tier
        ]
        if found:
            return found
    return []


def _usual(names: Sequence[str], role: Role, taken: set[int]) -> int | None:
    candidates = usual_columns(names, role, taken)
    if len(set(candidates)) > 1:
        cause = f"{listing(candidates)} could each be {_noun(role)}. Choose with `{role.option}=`."
        raise InputError(cause, {role.option: candidates[0]})
    return position_of(names, candidates[0], role.option) if candidates else None


def _is_number(name: str) -> bool:
    return re.fullmatch(r"-?[\d.]+", name) is not None


class NoSuchColumnError(InputError):
    """A column is not there. For a file, that may only mean that this row is not the header."""

    def __init__(self, message: str, names: Sequence[str] = ()) -> None:
        self.cause, shown = message, [name for name in names if name]
        if shown and all(map(_is_number, shown)):
            message += " In a file, the first row must name the columns."
        super().__init__(f"{message} The columns are {listing(shown, _MOST_LISTED)}." if shown else message)
