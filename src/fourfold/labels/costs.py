"""From `cost=` to the cost of each answer."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from fourfold.arrays import Floats, Ints
from fourfold.errors import InputError
from fourfold.labels.classes import Classes
from fourfold.wording import listing, quote

_OUTCOMES = ("tp", "fn", "fp", "tn")
_MOST_CLASSES = 3000
_FORMS = (
    'Give the cost of a miss and of a false alarm, as {"fn": 50, "fp": 1}, or of each mistake, as '
    '{"cat": {"dog": 2}, "dog": {"cat": 5}} with the actual class outside.'
)


class Costs(NamedTuple):
    """What each answer costs. Class i has the row and the column `kinds[i]` of `table`."""

    table: Floats
    kinds: Ints

    def of(self, actual: Ints, predicted: Ints) -> Floats:
        return self.table[self.kinds[actual], self.kinds[predicted]]

    def against_rest(self, position: int) -> Costs:
        """For a fourfold table, in which this class comes first."""
        return Costs(self.table, self.kinds[[position, int(position == 0)]])


def costs_of(cost: Any, classes: Classes) -> Costs:
    """There is a kind for each class and for `(other)`."""
    if hasattr(cost, "iloc"):
        raise InputError(f"`cost=` cannot tell which way round a frame is. {_FORMS}")
    if not isinstance(cost, Mapping) or not cost:
        raise InputError(f"`cost=` cannot be {quote(cost)}. {_FORMS}")
    if (pairs := _as_pairs(cost)) is not None:
        return _by_pair(pairs, classes)
    return _by_outcome({str(key).strip().lower(): each for key, each in cost.items()}, classes)


def classes_in_costs(cost: Any) -> list[Any]:
    pairs = _as_pairs(cost) if isinstance(cost, Mapping) else None
    return list({name for pair in pairs or () for name in pair})


def _as_pairs(cost: Mapping[Any, Any]) -> Mapping[tuple[Any, Any], Any] | None:
    """By actual and predicted class; None if the costs are for outcomes such as fn and fp."""
    if all(isinstance(key, tuple) and len(key) == 2 for key in cost):
        return cost
    if all(isinstance(row, Mapping) for row in cost.values()):
        return {(actual, answer): each for actual, row in cost.items() for answer, each in row.items()}
    return None


def _number(value: Any) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"Each `cost=` must be a finite number, not {quote(value)}.")
    return float(value)


def _by_outcome(cost: Mapping[str, Any], classes: Classes) -> Costs:
    if cost.keys() - set(_OUTCOMES) or not cost.keys() >= {"fn", "fp"}:
        raise InputError(
            f"`cost=` names {listing(cost)}, but needs fn and fp, and may have tp and tn. {_FORMS}"
        )
    if classes.positive is None:
        raise InputError("Costs for fn and fp need a positive class. Name it with `positive=`.")
    table = np.array([_number(cost.get(outcome, 0)) for outcome in _OUTCOMES]).reshape(2, 2)
    return Costs(table, (np.arange(len(classes.labels) + 1) != classes.positive).astype(np.intp))


def _by_pair(cost: Mapping[tuple[Any, Any], Any], classes: Classes) -> Costs:
    size = len(classes.labels)
    if size > _MOST_CLASSES:
        raise InputError(f"A matrix in `cost=` is limited to {_MOST_CLASSES:,} classes, not {size:,}.")
    table = np.where(np.eye(size, dtype=bool), 0, np.nan)
    for (actual, predicted), each in cost.items():
        table[classes.position(actual, "`cost=`"), classes.position(predicted, "`cost=`")] = _number(each)
    if len(gaps := np.argwhere(np.isnan(table))):
        actual, predicted = (quote(classes.labels[position]) for position in gaps[0].tolist())
        raise InputError(
            f"`cost=` lacks the cost of taking {actual} for {predicted}. Every mistake needs one."
        )
    # An answer that is no class costs as much as the worst that is.
    return Costs(np.pad(np.column_stack([table, table.max(axis=1)]), ((0, 1), (0, 0))), np.arange(size + 1))


def best_constant(costs: Costs, totals: Floats) -> tuple[int, float]:
    """The class that would cost least as the answer to every row, and that cost per row."""
    kinds = costs.kinds[: len(totals)]
    each = (np.bincount(kinds, totals, len(costs.table)) @ costs.table)[kinds] / totals.sum()
    return int(each.argmin()), float(each.min())
