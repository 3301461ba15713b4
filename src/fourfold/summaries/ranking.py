"""Ranking: the sorted scores of one class and of the rest. Everything about thresholds follows from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.inputs.coded import BLOCK
from fourfold.inputs.threads import map_large
from fourfold.summaries.sorting import argsort, sort

_SEARCH_BLOCK = 1 << 11


@dataclass(eq=False)
class Side:
    """Scores in rising order. Without `weight`, each entry is one row."""

    scores: Array
    weight: Floats | None = None
    squares: Floats | None = None  # sums of squared weights; None if `weight` counts rows

    @cached_property
    def _tail(self) -> Floats:
        assert self.weight is not None
        return np.append(np.cumsum(self.weight[::-1])[::-1], 0)

    @property
    def total(self) -> float:
        return float(len(self.scores) if self.weight is None else self._tail[0])

    def from_index(self, index: Ints) -> Floats:
        """The weight of the entries from each of these positions on."""
        return np.subtract(len(self.scores), index, dtype=float) if self.weight is None else self._tail[index]

    def at_or_above(self, rising: Array) -> Floats:
        return self.from_index(search(self.scores, rising))

    @cached_property
    def rows(self) -> float:
        """Kish's effective number of rows."""
        if self.squares is None or not self.total:
            return self.total
        return self.total * (self.total / float(self.squares.sum()))


@dataclass(eq=False)
class Steps:
    """The corners of a ROC curve: one step for each distinct score of a positive, from the highest down.

    Arrays are shaped (..., step), and the totals (...). Leading axes are resamples.
    """

    gain: Floats  # the positives at each step's score
    fp_before: Floats  # the negatives that score higher
    fp: Floats  # the negatives that score as high or higher
    positives: Floats
    negatives: Floats
    coarse: bool = False  # a step stands for many scores, so the curve runs smoothly through it

    @cached_property
    def tp(self) -> Floats:
        return np.cumsum(self.gain, axis=-1)


@dataclass(eq=False)
class Ranking:
    positive: Side
    negative: Side

    @classmethod
    def of(
        cls, scores: Array, is_positive: Mask, weight: Floats | None = None, squares: Floats | None = None
    ) -> Ranking:
        """Scores may be of any ordered type and must not be NaN. Entries of no weight are left out."""

        def side(positive: bool) -> Side:
            chosen = is_positive if positive else ~is_positive
            if weight is None:
                return Side(sort(_select(scores, chosen)))
            chosen = chosen & (weight != 0)
            own = _select(scores, chosen)
            order = argsort(own)
            amounts = (None if each is None else _select(each, chosen)[order] for each in (weight, squares))
            return Side(own[order], *amounts)

        return cls(*map_large(side, (True, False), scores))

    @cached_property
    def step_scores(self) -> Array:
        """The distinct scores of the positives, rising."""
        starts = self._starts
        return self.positive.scores if starts is None else self.positive.scores[starts]

    @cached_property
    def _starts(self) -> Ints | None:
        """Where each distinct score of a positive begins; None if there are no ties."""
        scores = self.positive.scores
        differs = scores[1:] != scores[:-1]
        return None if differs.all() else np.flatnonzero(np.append(True, differs))

    @cached_property
    def steps(self) -> Steps:
        positive, negative, scores, starts = self.positive, self.negative, self.step_scores, self._starts
        if positive.weight is not None:
            gain = positive.weight if starts is None else np.add.reduceat(positive.weight, starts)
        else:
            gain = np.ones(len(scores)) if starts is None else np.diff(starts, append=positive.total)
        index = search(negative.scores, scores)
        fp = fp_before = negative.from_index(index)
        if negative.total and len(tied := (negative.scores.take(index, mode="clip") == scores).nonzero()[0]):
            fp_before = fp.copy()
            fp_before[tied] = negative.from_index(search(negative.scores, scores[tied], "right"))
        totals = np.array(positive.total), np.array(negative.total)
        return Steps(gain[::-1], fp_before[::-1], fp[::-1], *totals)

    @cached_property
    def distinct(self) -> Array:
        """Every distinct score, rising."""
        both = np.concatenate([self.step_scores, self.negative.scores])
        both.sort(kind="stable")  # which merges the two sorted runs
        return both[np.append(True, both[1:] != both[:-1])] if len(both) else both

    @property
    def squared(self) -> Ranking:
        """The same scores with squared weights, whose sums are the variances of the plain sums."""
        return self if self.positive.squares is None else self._squared

    @cached_property
    def _squared(self) -> Ranking:
        return Ranking(*(Side(side.scores, side.squares) for side in (self.positive, self.negative)))

    def at(self, rising: Array) -> tuple[Floats, Floats]:
        """TP and FP at each of these thresholds."""
        return self.positive.at_or_above(rising), self.negative.at_or_above(rising)


def _select(values: Array, chosen: Mask) -> Array:
    """`values[chosen]`, which is slow on a random mask since it branches on each row."""
    if len(values) <= BLOCK:
        return values.compress(chosen)
    selected, filled = np.empty(np.count_nonzero(chosen), values.dtype), 0
    for start in range(0, len(values), BLOCK):
        at = chosen[start : start + BLOCK].nonzero()[0]
        values[start : start + BLOCK].take(at, out=selected[filled : filled + len(at)], mode="clip")
        filled += len(at)
    return selected


def search(among: Array, rising: Array, how: Literal["left", "right"] = "left") -> Ints:
    """`searchsorted` for sorted needles. Each block searches only its own stretch, which stays in cache."""
    if len(rising) <= 2 * _SEARCH_BLOCK:
        return among.searchsorted(rising, how)
    if among.dtype == rising.dtype == np.float64 and len(among) and among[0] > 0 < rising[0]:
        among, rising = among.view(np.int64), rising.view(np.int64)  # the same order, and quicker to compare
    found = np.empty(len(rising), np.intp)
    edges = [*among.searchsorted(rising[::_SEARCH_BLOCK], how).tolist(), len(among)]

    def fill(blocks: range) -> None:
        for block in blocks:
            own = slice(block * _SEARCH_BLOCK, (block + 1) * _SEARCH_BLOCK)
            stretch = among[edges[block] : edges[block + 1]]
            np.add(stretch.searchsorted(rising[own], how), edges[block], out=found[own])

    blocks = len(edges) - 1
    map_large(fill, [range(blocks // 2), range(blocks // 2, blocks)], rising)
    return found
