"""A share of rows, seen entry by entry, and what follows for many groups at once."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fourfold.arrays import Array, Floats, Ints
from fourfold.inference.blocks import renumbered
from fourfold.inference.proportions import effective_rows, proportion_bounds
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inputs.roles import ACTUAL, CLUSTER, GROUP, PREDICTED
from fourfold.metrics.outcomes import Outcomes
from fourfold.metrics.overall import accuracy, error_rate, invalid_rate
from fourfold.summaries.summary import Summary


def membership(question: Question, actual: Ints, predicted: Ints) -> tuple[Floats, Floats] | None:
    """Whether each entry is in a share's part, and in its whole. None if the question is no such share."""
    metric = question.metric
    if metric.kind != "proportion" or question.average:
        return None
    if question.classes is not None:
        (position,) = question.classes
        outcome = 2 * (actual != position) + (predicted != position)
    elif metric in (accuracy, error_rate, invalid_rate):
        outcome = (actual != predicted).astype(np.intp)
    else:
        return None
    lone_rows = Outcomes.one_against_rest(np.eye(4), 1, both=not metric.per_class)
    part, whole = metric.function(lone_rows, **question.options)
    return part.ravel()[outcome], whole.ravel()[outcome]


@dataclass
class Shares:
    """Each array has a number for each group. `rows` is the number of plain rows that a share is worth."""

    part: Floats
    whole: Floats
    rows: Floats

    @classmethod
    def of(cls, question: Question, cells: Summary, groups: int, method: Method) -> Shares:
        inside = membership(question, cells.codes[ACTUAL], cells.codes[PREDICTED])
        assert inside is not None
        group, amount, variance = (
            cells.codes[GROUP],
            cells.filled(cells.amount),
            cells.filled(cells.variance),
        )
        sums: list[Array] = [
            np.bincount(group, each * by, groups) for by in (amount, variance) for each in inside
        ]
        found = cls(sums[0], sums[1], sums[1] if cells.squares is None else effective_rows(*sums))
        if CLUSTER in cells.codes and len(cells):
            found.rows = np.fmin(found.rows, found._clustered_rows(cells, *inside, method))
        return found

    @property
    def values(self) -> Floats:
        return self.part / self.whole

    def bounds(self, method: Method) -> Bounds:
        bounds = proportion_bounds(self.values, self.rows, method).hold(self.values)
        for limit in bounds.low, bounds.high:
            limit[self.whole == 0] = np.nan
        return bounds

    def against_rest(self) -> tuple[Floats, Floats]:
        """The share among all other groups, and the two-sided p-value of the difference from it.

        Each side is tested against the pooled share by the binomial tail, with its rows scaled so that the
        variance is that of the difference. The larger p-value counts.
        """
        from scipy.special import betainc

        rest = np.clip((self.part.sum() - self.part) / (self.whole.sum() - self.whole), 0, 1)
        spread = np.nan_to_num(self.whole**2 / self.rows)
        rest_rows = (self.whole.sum() - self.whole) ** 2 / (spread.sum() - spread)
        total = self.rows + rest_rows
        pooled = (self.values * self.rows + rest * rest_rows) / total

        def tail(share: Floats, rows: Floats) -> Floats:
            above = share > pooled
            hits, chance = np.where(above, share, 1 - share) * rows, np.where(above, pooled, 1 - pooled)
            found: Floats = np.where(hits > 0, betainc(hits, rows - hits + 1, chance), 1)
            return found

        tails = tail(self.values, self.rows * total / rest_rows), tail(rest, rest_rows * total / self.rows)
        return rest, np.where(np.isnan(pooled), np.nan, np.minimum(2 * np.maximum(*tails), 1))

    def gap(self, method: Method) -> tuple[float, float]:
        """Limits for the highest share less the lowest, from intervals that hold for all groups at once."""
        defined = int(np.count_nonzero(self.whole))
        bounds = self.bounds(replace(method, level=1 - (1 - method.level) / defined, interval=None))
        low, high = bounds.low[self.whole > 0], bounds.high[self.whole > 0]
        return max(float(low.max() - high.min()), 0), min(float(high.max() - low.min()), 1)

    def _clustered_rows(self, cells: Summary, part: Floats, whole: Floats, method: Method) -> Floats:
        """From the spread of the clusters around each group's share. Without any, a cluster is one row."""
        from scipy.special import ndtri, stdtrit

        group, amount, size = cells.codes[GROUP], cells.filled(cells.amount), len(self.part)
        unit, units = renumbered(cells.codes[CLUSTER].astype(np.int64) * size + group)
        tail = method.tail / (2 * size)  # as far out as the tests among all groups reach
        owner = np.zeros(units, np.intp)
        owner[unit] = group
        parts, wholes = (np.bincount(unit, each * amount, units) for each in (part, whole))
        count, share = np.bincount(owner, wholes > 0, size), self.values
        spread = (
            np.bincount(owner, (parts - np.nan_to_num(share)[owner] * wholes) ** 2, size)
            * count
            / (count - 1)
        )
        fewest = self.whole**2 / np.bincount(owner, wholes**2, size)
        rows = share * (1 - share) * self.whole**2 / spread * (ndtri(tail) / stdtrit(count - 1, tail)) ** 2
        return np.where((count > 1) & (spread > 1e-12 * self.whole**2 / self.rows), rows, fewest)


def holm(p_values: Floats) -> Floats:
    """Holm's (1979) adjustment for the number of tests. An undefined p-value is no test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
