"""A ranking as a few cells, each a run of rows of one class, so that it can be resampled quickly."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.inference.blocks import generator
from fourfold.inputs.threads import thread_map
from fourfold.summaries.ranking import Ranking, Steps

_AT_A_TIME = 1 << 17  # cells of all the resamples in a batch, so that they stay in the processor's cache
UNSEEN = 0.25  # rows of each class at each end of the scale


class Outline:
    """The cells are, from the highest score down: the positives of each step, the negatives before
    each step and after the last, and the negatives tied with each step, if any are.

    Past `most` steps, neighbours are joined. An empty step at each end makes room for unseen rows.
    """

    def __init__(self, ranking: Ranking, most: int, share: float | None = None) -> None:
        """With `share`, every resample is rescaled to that share of positives."""
        s, self.share = ranking.steps, share
        self.coarse = len(s.gain) > most
        self._first = _knots(s, most) if self.coarse else np.arange(len(s.gain))
        self._last = np.append(self._first[1:], len(s.gain))[: len(self._first)] - 1
        self._size = len(self._first) + 2
        self._has_ties = self.coarse or (s.fp is not s.fp_before and bool((s.fp != s.fp_before).any()))
        scores = ranking.step_scores[::-1]
        self._highest, self._lowest = scores[self._first], scores[self._last]
        self.weight = self._cells(s)
        self.squares = self.weight if ranking.squared is ranking else self._cells(ranking.squared.steps)

    def _cells(self, s: Steps) -> Floats:
        before, after = s.fp_before[self._first], s.fp[self._last]
        between = np.append(before, s.negatives) - np.append(0, after)
        parts = [np.diff(s.tp[self._last], prepend=0), between, *([after - before] * self._has_ties)]
        return np.concatenate([np.pad(part, 1) for part in parts]).clip(0)

    def steps(self, cells: Floats) -> Steps:
        """From cells shaped (..., cell)."""
        size = self._size
        gain, between, tied = cells[..., :size], cells[..., size : 2 * size], cells[..., 2 * size + 1 :]
        fp = np.cumsum(between + tied if self._has_ties else between, axis=-1)
        positives, negatives = gain.sum(axis=-1), fp[..., -1] + cells[..., 2 * size]
        if self.share is not None:
            gain = gain * ((self.share / (1 - self.share)) * negatives / positives)[..., None]
            positives = gain.sum(axis=-1)
        return Steps(gain, fp - tied if self._has_ties else fp, fp, positives, negatives, self.coarse)

    def cell_of(self, scores: Array, is_positive: Mask) -> Ints:
        steps_above = len(self._lowest) - self._lowest[::-1].searchsorted(scores, "right")
        offset: Any = np.intp(self._size + 1)
        if self._has_ties:
            is_tied = (scores <= self._highest.take(steps_above, mode="clip")) & (
                steps_above < len(self._lowest)
            )
            offset = offset + is_tied * np.intp(self._size + 1)
        cell: Ints = steps_above + np.where(is_positive, 1, offset)
        return cell

    def unseen(self, draws: int, seed: int, share: float = 1) -> Floats:
        """Draws for the rows that the sample may have lacked by chance, at both ends of the scale."""
        return self.with_unseen(generator(seed, "unseen").standard_gamma(UNSEEN * share, (draws, 4)))

    def with_unseen(self, rows: Floats) -> Floats:
        """Cells that hold only these rows, shaped (draw, 4): of each class, at each end."""
        size, cells = self._size, np.zeros((len(rows), len(self.weight)))
        units = [
            self.squares[side].sum() / self.weight[side].sum() for side in (slice(size), slice(size, None))
        ]
        cells[:, [0, size - 1, size, 2 * size]] = rows * np.repeat(units, 2)
        return cells

    def dirichlet(self, draws: int, seed: int) -> Floats:
        filled = np.flatnonzero((self.weight > 0) & (self.squares > 0))
        unit, cells = self.squares[filled] / self.weight[filled], self.unseen(draws, seed)
        rng = generator(seed, "dirichlet")
        cells[:, filled] = rng.standard_gamma(self.weight[filled] / unit, (draws, len(filled))) * unit
        return cells

    def bootstrap(self, statistic: Callable[[Steps], Floats], resamples: int, seed: int) -> Floats:
        """The statistic on resamples of the rows."""
        unit = np.divide(self.squares, self.weight, out=np.ones_like(self.weight), where=self.squares > 0)
        rows = self.weight / unit
        total, width = max(round(rows.sum()), 1), len(rows)
        # Where runs are short, picking rows and counting them by cell is the quicker way to the same draw.
        plain = total < 12 * width and self.squares is self.weight
        cell_of_row = np.repeat(np.arange(width), rows.astype(int)) if plain else None
        size = max(1, _AT_A_TIME // width)

        def batch(start: int) -> Floats:
            rng, count = generator(seed, "bootstrap", start), min(size, resamples - start)
            if cell_of_row is None:
                cells: Array = rng.multinomial(total, rows / rows.sum(), count) * unit
            else:
                cells = np.empty((count, width))
                for drawn in cells:
                    drawn[:] = np.bincount(cell_of_row.take(rng.integers(total, size=total)), minlength=width)
            return statistic(self.steps(cells))

        return np.concatenate(thread_map(batch, range(0, resamples, size), width * resamples))


def _knots(s: Steps, most: int) -> Ints:
    """Where joined steps begin: evenly in both classes' rates, and ever closer towards the ends."""
    reach = np.log(len(s.gain))
    rates = np.append(np.linspace(0, 1, most // 5), 1 / (1 + np.exp(np.linspace(-reach, reach, most // 3))))
    found = [
        s.tp.searchsorted(rates * s.positives),
        np.ascontiguousarray(s.fp).searchsorted(rates * s.negatives),
    ]
    return np.unique(np.minimum(np.concatenate([[0, 1, len(s.gain)], *found]), len(s.gain) - 1))
