"""Independent units, rows or clusters, dealt into a few hundred random blocks.

Resampling the blocks is resampling the units, at a cost that does not grow with their number. All
classes and models share the blocks, so their estimates vary together as they should.
"""

from __future__ import annotations

import numpy as np

from fourfold.arrays import Array, Floats, Ints
from fourfold.inputs.roles import CLUSTER
from fourfold.summaries.summary import Summary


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


def renumbered(codes: Ints) -> tuple[Ints, int]:
    """Codes from 0 up without gaps, and how many there are."""
    if codes.max() > 4 * len(codes):
        found, dense = np.unique(codes, return_inverse=True)
        return dense, len(found)
    number = np.cumsum(np.bincount(codes) > 0) - 1
    return number[codes], int(number[-1]) + 1


class Blocks:
    """`entries` are split where needed, so that entry i lies wholly in block `of[i]`."""

    def __init__(self, entries: Summary, seed: int, most: int) -> None:
        self.seed = seed
        self._weights: dict[tuple[str, int], Floats] = {}
        rng = generator(seed, "blocks")
        entry: Ints
        if CLUSTER in entries.codes:
            cluster, units = renumbered(entries.codes[CLUSTER])
            self.entries, self.of = (
                entries,
                cluster if units <= most else rng.permutation(units)[cluster] % most,
            )
        else:
            entries = entries.compacted()
            rows = entries.filled(entries.rows).astype(np.int64)
            units = int(rows.sum())
            if units <= most:
                entry, self.of = np.repeat(np.arange(len(rows)), rows), np.arange(units)
                dealt: Ints = np.ones(units, np.int64)
            else:
                entry, self.of, dealt = deal(rows, most, rng)
            self.entries = (
                entries if entries.rows is None else entries.take(entry).scaled(dealt / rows[entry])
            )
        self.count = min(units, most)

    def table(self, cell: Ints, cells: int, amount: Array | None) -> Floats:
        """The amounts summed by block and cell."""
        index = self.of * np.intp(cells) + cell
        return (
            np.bincount(index, amount, self.count * cells)
            .reshape(self.count, cells)
            .astype(float, copy=False)
        )

    def weights(self, kind: str, draws: int) -> Floats:
        """Shaped (draw, block): whole numbers for the "bootstrap", and otherwise Dirichlet weights."""
        if (kind, draws) not in self._weights:
            rng, even = generator(self.seed, kind), np.full(self.count, 1 / self.count)
            if kind == "bootstrap":
                self._weights[kind, draws] = rng.multinomial(self.count, even, draws).astype(float)
            else:
                self._weights[kind, draws] = rng.dirichlet(np.ones(self.count), draws) * self.count
        return self._weights[kind, draws]

    def student(self, tail: float) -> float:
        """The quantile that allows for the spread being estimated from this many blocks."""
        return student(self.count, tail)


def student(units: float, tail: float) -> float:
    from scipy.special import stdtrit

    return float(-stdtrit(units - 1, tail)) if units > 1 else np.inf
