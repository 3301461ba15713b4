"""Scores for many classes that are laid out, or turned into probabilities, only when they are read.

Accuracy and F1 need no more than each row's top class, so a training loop may never read them.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fourfold.arrays import Array, Ints
from fourfold.inputs.precision import transposed
from fourfold.inputs.roles import SCORE, Role

type Blocks = Mapping[Role, Array]

FEWEST_COLUMNS = 16  # NumPy is slow along shorter rows


class Extent(NamedTuple):
    """What the input rules ask of scores."""

    low: float
    high: float
    sum_error: float  # the most by which a row's sum misses 1; infinite if the scores leave 0 to 1


class DeferredScores(Mapping[Role, Array]):
    """A lone model's scores, shaped (column, entry), of which none is missing. `make` gives them."""

    def __init__(
        self, roles: Sequence[Role], make: Callable[[], Blocks], top: Ints, extent: Extent | None
    ) -> None:
        self._roles = roles
        self._blocks: Blocks | Callable[[], Blocks] = make
        self.top = top  # the first column with each entry's highest score
        self.extent = extent

    def __getitem__(self, role: Role) -> Array:
        blocks = self._blocks
        if callable(blocks):
            blocks = self._blocks = blocks()
        return blocks[role]

    def __contains__(self, role: object) -> bool:
        return role in self._roles

    def __iter__(self) -> Iterator[Role]:
        return iter(self._roles)

    def __len__(self) -> int:
        return len(self._roles)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def take(self, index: Array) -> DeferredScores:
        """Some rows of probabilities are probabilities. Of other scores, the extent is no longer known."""
        extent = self.extent if self.extent and self.extent.sum_error < math.inf else None
        return DeferredScores(
            self._roles, lambda: {role: self[role][:, index] for role in self}, self.top[index], extent
        )


class ScoreTables(DeferredScores):
    """Scores as their batches came, each shaped (row, column)."""

    extent: Extent

    def __init__(self, tables: list[Array], top: Ints, extent: Extent) -> None:
        def make() -> Blocks:
            is_laid_out = len(tables) == 1 and tables[0].flags.f_contiguous
            block = tables[0].T if is_laid_out else transposed(tables)
            tables[:] = [block.T]  # which frees the batches
            return {SCORE: block}

        super().__init__([SCORE], make, top, extent)
        self._tables = tables

    @classmethod
    def of(cls, table: Array, is_own: bool) -> ScoreTables | None:
        """None unless the table is wide and has no gaps. It is copied, unless nobody else holds it."""
        if table.ndim != 2 or table.shape[1] < FEWEST_COLUMNS or table.dtype.kind != "f" or not len(table):
            return None
        numbers = table.astype(np.float32) if table.itemsize < 4 else table  # NumPy is slow in 16 bits
        low = float(numbers.min())
        if math.isnan(low):
            return None
        top = numbers.argmax(axis=1)
        high = float(numbers[np.arange(len(top)), top].max())
        sum_error = float(np.abs(numbers.sum(axis=1) - 1).max()) if low >= 0 and high <= 1 else math.inf
        return cls([table if is_own else transposed([table]).T], top, Extent(low, high, sum_error))

    @classmethod
    def joined(cls, parts: Sequence[ScoreTables]) -> ScoreTables:
        lows, highs, sum_errors = zip(*(part.extent for part in parts), strict=True)
        return cls(
            [table for part in parts for table in part._tables],
            np.concatenate([part.top for part in parts]),
            Extent(min(lows), max(highs), max(sum_errors)),
        )
