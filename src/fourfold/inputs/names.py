"""Which of a table's columns plays which part."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from fourfold.errors import InputError
from fourfold.wording import listing, quote, suggestion

AMOUNTS = ("count", "weight")
NA_WORDS = frozenset(
    {"na", "n/a", "nan", "null", "none", "<na>", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"}
)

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
_MOST_LISTED = 40


def is_number(role: str) -> bool:
    """Roles are `actual`, `predicted`, `score`, the amounts, `group`, `cluster` and `id`.

    Where there are several of a kind, a number follows, as in `predicted_1`. A score for each class
    adds another, as in `score_c0` or `score_1_c0`.
    """
    return role in AMOUNTS or role.startswith("score")


def option_of(role: str) -> str:
    """The option that sets a role."""
    return role.partition("_")[0].replace("group", "by")


def wildcard(pattern: str, name: str) -> str | None:
    """What the one * in a pattern stands for in this name."""
    start, _, end = pattern.partition("*")
    found = re.fullmatch(f"{re.escape(start)}(.+){re.escape(end)}", name.strip(), re.IGNORECASE | re.DOTALL)
    return found and found[1]


def plain_name(name: str) -> str:
    """A column name without its letter case, spaces or underscores."""
    return re.sub(r"[\s_\-\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


_USUAL = {role: [set(map(plain_name, t.split())) for t in tiers] for role, tiers in USUAL_NAMES.items()}


def usual_names(role: str) -> set[str]:
    """In their plain form."""
    return set().union(*_USUAL[role])


def choose_columns(names: Sequence[str], asked: Mapping[str, str | None]) -> dict[str, int]:
    """The position of each role's column.

    A role that maps to None is looked for under its usual names; if both `predicted` and `score`
    are, one is enough. A score named as `p_*` becomes one role for each column that matches, and
    one that names a record becomes one for each of its fields.
    """
    scores = {r: name for r, name in asked.items() if name and r.startswith("score") and name not in names}
    patterns = {role: name for role, name in scores.items() if "*" in name} | {
        role: f"{name}.*" for role, name in scores.items() if any(n.startswith(f"{name}.") for n in names)
    }
    chosen = {
        r: _named(names, r, name) for r, name in asked.items() if name is not None and r not in patterns
    }
    either = [role for role in ("predicted", "score") if asked.get(role, "") is None]
    for role in [role for role, name in asked.items() if name is None]:
        if (found := _usual(names, role, taken=set(chosen.values()))) is not None:
            chosen[role] = found
        elif role not in either or (role == either[-1] and not chosen.keys() & either):
            lacking = either if role in either else [role]
            options = " or ".join(f"`{each}=`" for each in lacking)
            raise NoSuchColumnError(
                f"No {'other ' * bool(chosen.keys() - {'actual', *either})}column has a usual name for "
                f"{' or '.join(map(_noun, lacking))}. Name it with {options}.",
                names,
            )
    for role, pattern in patterns.items():
        taken = set(chosen.values())
        matching = [i for i, name in enumerate(names) if i not in taken and wildcard(pattern, name)]
        if not matching:
            raise NoSuchColumnError(f"No column matches {quote(pattern)} for `score=`.", names)
        chosen |= {f"{role}_c{number}": position for number, position in enumerate(matching)}
    return {role: chosen[role] for role in asked if role in chosen} | chosen


def _noun(role: str) -> str:
    return "the score" if role == "score" else f"the {role} class"


def _named(names: Sequence[str], role: str, wanted: str) -> int:
    found = [i for i, name in enumerate(names) if name == wanted]
    found = found or [i for i, name in enumerate(names) if plain_name(name) == plain_name(wanted)]
    if not found:
        raise NoSuchColumnError(
            f"There is no column {quote(wanted)} for `{option_of(role)}=`.{suggestion(wanted, names)}", names
        )
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {quote(wanted)}. Rename all but the one to use.")
    return found[0]


def _usual(names: Sequence[str], role: str, taken: set[int]) -> int | None:
    for tier in _USUAL[role]:
        found = [
            i for i, name in enumerate(names) if i not in taken and plain_name(name).lstrip(".#") in tier
        ]
        candidates = [names[i] for i in found]
        if len(set(candidates)) > 1:
            raise InputError(f"{listing(candidates)} could each be {_noun(role)}. Choose with `{role}=`.")
        if found:
            return _named(names, role, candidates[0])
    return None


class NoSuchColumnError(InputError):
    """A column is not there. For a file, that may only mean that this row is not the header."""

    def __init__(self, message: str, names: Sequence[str] | None = None) -> None:
        self.names = shown = [name for name in names or () if name]
        if shown and all(re.fullmatch(r"-?[\d.]+", name) for name in shown):
            message += " In a file, the first row must name the columns."
        super().__init__(f"{message} The columns are {listing(shown, _MOST_LISTED)}." if shown else message)
