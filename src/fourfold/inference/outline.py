"""A ranking as cells, each a run of rows of one class, so that it can be resampled without its rows."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.summaries.ranking import Ranking, Steps, search
from fourfold.summaries.sorting import argsort

MOST_STEPS = 200
_MOST_SEARCHED = 1 << 14  # steps; among more, sorted scores are found far sooner than scattered ones


class Outline:
    """The cells are, from the highest score down: the positives of each step, the negatives before
    each step and after the last, and the negatives tied with each step, if any are.
    """

    def __init__(self, ranking: Ranking, prevalence: float | None, *, coarse: bool) -> None:
        """If it is `coarse`, neighbouring steps are joined. Resamples are rescaled to any `prevalence`."""
        s, self.prevalence, self.coarse = ranking.steps, prevalence, coarse
        self._first: Ints | slice = slice(None)
        self._last: Ints | slice = slice(None)
        if coarse:
            self._first = _knots(s)
            self._last = np.append(self._first[1:], len(s.gain)) - 1
        scores = ranking.step_scores[::-1]
        self._highest, self._lowest = scores[self._first], scores[self._last]
        self.size = len(self._highest)
        self._has_ties = coarse or (s.fp is not s.fp_before and bool((s.fp != s.fp_before).any()))
        self.weight = self._cells(s)
        self.squares = self.weight if ranking.squared is ranking else self._cells(ranking.squared.steps)

    def _cells(self, s: Steps) -> Floats:
        before, after = s.fp_before[self._first], s.fp[self._last]
        gain = np.add.reduceat(s.gain, self._first) if isinstance(self._first, np.ndarray) else s.gain
        ends: list[Any] = [[before[0]], before[1:] - after[:-1], [s.negatives - after[-1]]]
        ties = [after - before] if self._has_ties else []
        return np.concatenate([gain, *ends, *ties])

    @cached_property
    def filled(self) -> Ints:
        return np.flatnonzero((self.weight > 0) & (self.squares > 0))

    def steps(self, cells: Floats) -> Steps:
        """From cells shaped (..., cell)."""
        size = self.size
        gain, between, tied = cells[..., :size], cells[..., size : 2 * size], cells[..., 2 * size + 1 :]
        fp = np.cumsum(between + tied if self._has_ties else between, axis=-1)
        positives, negatives = gain.sum(axis=-1), fp[..., -1] + cells[..., 2 * size]
        if self.prevalence is not None:
            gain = gain * (self.prevalence / (1 - self.prevalence) * negatives / positives)[..., None]
            positives = gain.sum(axis=-1)
        return Steps(gain, fp - tied if self._has_ties else fp, fp, positives, negatives, self.coarse)

    def cell_of(self, scores: Array, is_positive: Mask) -> Ints:
        rising = self._lowest[::-1]
        if self.size <= _MOST_SEARCHED:
            below = rising.searchsorted(scores, "right")
        else:
            order, below = argsort(scores), np.empty(len(scores), np.intp)
            below[order] = search(np.ascontiguousarray(rising), scores[order], "right")
        steps_above = self.size - below
        offset: Any = np.intp(self.size)
        if self._has_ties:
            is_tied = (scores <= self._highest.take(steps_above, mode="clip")) & (below > 0)
            offset = offset + is_tied * np.intp(self.size + 1)
        cell: Ints = steps_above + offset * ~is_positive
        return cell.astype(np.min_scalar_type(len(self.weight)))

    def placements(self, s: Steps, area: float) -> Floats:
        """What a unit of weight in each cell adds to the ROC area (DeLong and others 1988)."""
        of_positives = (1 - area - (s.fp + s.fp_before) / (2 * s.negatives)) / s.positives
        found = np.append(0, s.tp) / s.positives - area
        tied = (found[1:] + found[:-1]) / 2 if self._has_ties else found[:0]
        return np.concatenate([of_positives, found / s.negatives, tied / s.negatives])

    def effects(self, statistic: Callable[[Steps], Floats]) -> Floats:
        """The same for any smooth metric, from its values without one row of each cell."""
        filled = self.filled
        step = np.minimum(self.squares[filled] / self.weight[filled], self.weight[filled])
        cells = np.tile(self.weight, (len(filled) + 1, 1))
        cells[np.arange(len(filled)), filled] -= step
        values, effects = statistic(self.steps(cells)), np.zeros(len(self.weight))
        sides = np.where(filled < self.size, self.weight[: self.size].sum(), self.weight[self.size :].sum())
        # Without the row, the rest of its side counts for more. A design allows for that itself.
        effects[filled] = np.nan_to_num((values[-1] - values[:-1]) / step * (1 - step / sides))
        return effects


def _knots(s: Steps) -> Ints:
    """Where joined steps begin: evenly in both classes' rates, and ever closer towards the ends."""
    reach = np.log(len(s.gain))
    logits = np.linspace(-reach, reach, MOST_STEPS // 3)
    rates = np.append(np.linspace(0, 1, MOST_STEPS // 5), 1 / (1 + np.exp(logits))) * (1 - 1e-9)
    found = [
        s.tp.searchsorted(rates * s.positives),
        np.ascontiguousarray(s.fp).searchsorted(rates * s.negatives),
    ]
    return np.unique(np.minimum(np.concatenate([[0, 1, len(s.gain)], *found]), len(s.gain) - 1))
