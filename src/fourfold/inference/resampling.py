"""The jackknife and the bootstrap, over a design's units. They work on totals, and never on rows."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from fourfold.arrays import Array, Floats, Ints
from fourfold.metrics.outcomes import sum_by

_AT_A_TIME = 1 << 18  # numbers in one batch of resamples
_MOST_REMEMBERED = 1 << 22
_ROUNDING = 1e-13


def generator(seed: int, purpose: str, start: int = 0) -> np.random.Generator:
    """Draws depend on the seed and what they are for, never on the order of calls."""
    return np.random.default_rng([seed, start, *purpose.encode()])


def deal(rows: Ints, blocks: int, rng: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """Deal each entry's rows at random. Returns each piece's entry, block and number of rows."""
    crowded = np.flatnonzero(rows > blocks)
    shared = rng.multinomial(rows[crowded], np.full(blocks, 1 / blocks))
    which, block = shared.nonzero()
    singly = np.repeat(np.arange(len(rows)), np.where(rows > blocks, 0, rows))
    return (
        np.concatenate([singly, crowded[which]]),
        np.concatenate([rng.integers(blocks, size=len(singly)), block]),
        np.concatenate([np.ones(len(singly), np.int64), shared[which, block]]),
    )


@dataclass(eq=False)
class Units:
    """What is left out or drawn: a typical row of each entry, each cluster, or each block of those.

    The first three arrays describe pieces of the entries, and the next three the units that they make up.
    """

    entry: Ints | None  # None if each entry is one piece
    unit: Ints
    amount: Floats
    times: Floats  # how often the unit occurs in the sample
    size: Floats  # the rows or clusters in it
    stratum: Ints  # from 1 up; 0 if the design did not fix its stratum's size
    seed: int
    degrees_of_freedom: float = math.inf  # what dealing into blocks has left
    _drawn: dict[int, list[Floats]] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.times)

    def table(self, cell: Ints, cells: int, values: Array | None = None) -> Floats:
        """Shaped (unit, cell): the weight that one unit has in each cell, times any values of the entries."""
        own = slice(None) if self.entry is None else self.entry
        amount = self.amount if values is None else self.amount * values[own]
        index = self.unit * np.intp(cells) + cell[own]
        return sum_by(index, amount, len(self) * cells).reshape(len(self), cells)

    def jackknife(self, table: Floats) -> Iterator[Floats]:
        """In batches, the cells without each unit. The rest of its stratum makes up for it."""
        totals, taken = self.times @ table, self._taken[:, None]
        is_stratified = np.ptp(self.stratum) > 0
        if is_stratified:
            of_stratum = np.zeros((self.stratum.max() + 1, table.shape[1]))
            np.add.at(of_stratum, self.stratum, table * self.times[:, None])
            gone = self._taken * self.size
            growth = np.where(self.stratum > 0, gone / (self._in_stratum(self.size) - gone), 0)
        for some in _batches(len(self), table.shape[1]):
            removed = taken[some] * table[some]
            cells = totals - removed
            if is_stratified:
                cells += (of_stratum[self.stratum[some]] - removed) * growth[some, None]
            cells[np.abs(cells) < 1e4 * _ROUNDING * removed] = 0  # so that a class with no row left is gone
            yield cells

    def spread(self, value: float, without: Floats) -> tuple[float, float]:
        """The variance and the bias of a value, from those without each unit. NaN if one is undefined."""
        change = (without - value) / self._taken
        units = self._in_stratum(np.ones(len(self)))
        is_fixed = self.stratum > 0
        factor = self.times * np.where(is_fixed, 1 - 1 / units, 1)
        centred = change - np.where(is_fixed, self._in_stratum(change) / units, 0)
        bias = float(factor @ change)
        # Among billions of rows, rounding error times the number of rows would pass for bias.
        is_rounding = abs(bias) < _ROUNDING * self.times.sum() * max(1, abs(value))
        return float(factor @ centred**2), 0 if is_rounding else bias

    def bootstrap(self, table: Floats, resamples: int) -> Iterator[Floats]:
        """In batches, the cells of each resample. Every table meets the same resamples."""
        for drawn in self._draws(resamples):
            for some in _batches(len(drawn), table.shape[1]):
                yield drawn[some] @ table

    def _draws(self, resamples: int) -> Iterable[Floats]:
        if resamples not in self._drawn:
            batches = map(self._draw, _batches(resamples, len(self)))
            if resamples * len(self) > _MOST_REMEMBERED:
                return batches
            self._drawn[resamples] = list(batches)
        return self._drawn[resamples]

    def _draw(self, some: slice) -> Floats:
        """Shaped (resample, unit): how often each is drawn, within its stratum."""
        rng, count = generator(self.seed, "bootstrap", some.start), some.stop - some.start
        drawn = np.empty((count, len(self)))
        for stratum in np.unique(self.stratum):
            own = np.flatnonzero(self.stratum == stratum)
            times, size = self.times[own], self.size[own]
            found = rng.multinomial(max(round(times.sum()), 1), times / times.sum(), count)
            drawn[:, own] = found * (times @ size / (found @ size))[:, None]
        return drawn

    @property
    def _taken(self) -> Floats:
        """The share of a unit that the jackknife takes, since a cell may hold less than one row."""
        return np.minimum(self.times, 1)

    def _in_stratum(self, values: Floats) -> Floats:
        """For each unit, the total of its stratum."""
        totals: Floats = sum_by(self.stratum, self.times * values, 1)[self.stratum]
        return totals


def _batches(count: int, width: int) -> list[slice]:
    size = max(1, _AT_A_TIME // width)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
