"""Entries: aligned codes, amounts and scores. An entry stands for one row or for many that are alike."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from fourfold.arrays import Array, Floats, Ints
from fourfold.summaries.counts import sum_cells
from fourfold.summaries.sorting import argsort


@dataclass(slots=True, eq=False)
class Entries:
    codes: dict[str, Ints]
    rows: Array | None = None  # None if each entry is one row
    weight: Floats | None = None  # the sum of the rows' weights, if they have any
    squares: Floats | None = None  # the sum of their squares
    scores: dict[str, Array] = field(default_factory=dict)  # by role, shaped (column, entry)

    def __len__(self) -> int:
        return len(self.codes["actual"])

    @property
    def amount(self) -> Array | None:
        """What each entry adds to a matrix; None if that is 1."""
        return self.rows if self.weight is None else self.weight

    @property
    def variance(self) -> Array | None:
        """Of each entry's amount, were the number of rows random too; None if that is 1."""
        return self.rows if self.squares is None else self.squares

    def filled(self, amounts: Array | None) -> Array:
        return np.ones(len(self)) if amounts is None else amounts

    def take(self, index: Array) -> Entries:
        rows, weight, squares = (
            None if a is None else a[index] for a in (self.rows, self.weight, self.squares)
        )
        codes = {role: each[index] for role, each in self.codes.items()}
        return Entries(codes, rows, weight, squares, {role: s[:, index] for role, s in self.scores.items()})

    def scaled(self, share: Floats) -> Entries:
        """With this share of each entry's rows."""
        weight, squares = (None if each is None else each * share for each in (self.weight, self.squares))
        return Entries(dict(self.codes), self.filled(self.rows) * share, weight, squares, self.scores)

    def cells(self, roles: Iterable[str]) -> Entries:
        """Added up by those of these roles that there are, in order."""
        codes = {role: self.codes[role] for role in roles if role in self.codes}
        sizes = [int(column.max(initial=0)) + 1 for column in codes.values()]
        amounts = [self.rows] if self.weight is None else [self.rows, self.weight, self.squares]
        found, (rows, *weights) = sum_cells(list(codes.values()), sizes, amounts)
        rows = rows if self.rows is None else rows.astype(self.rows.dtype, copy=False)
        return Entries(dict(zip(codes, found, strict=True)), rows, *weights)  # type: ignore[arg-type]

    def compacted(self) -> Entries:
        """Equal entries as one, in an order that does not depend on that of the rows."""
        mixed = np.zeros(len(self), np.uint64)
        for column in self._identity():
            mixed ^= np.add(column, 0, dtype=float).view(np.uint64)  # adding 0 makes -0.0 plain
            mixed ^= mixed >> np.uint64(29)
            mixed *= np.uint64(0x9E3779B97F4A7C15)
        ordered = self.take(argsort(mixed))
        differs = np.zeros(max(len(self) - 1, 0), bool)
        for column in ordered._identity():
            differs |= column[1:] != column[:-1]
        if differs.all():
            return ordered
        starts = np.flatnonzero(np.append(True, differs))
        merged = ordered.take(starts)
        rows = np.ones(len(self), np.int64) if ordered.rows is None else ordered.rows
        merged.rows = np.add.reduceat(rows, starts)
        if ordered.weight is not None and ordered.squares is not None:
            merged.weight, merged.squares = (
                np.add.reduceat(a, starts) for a in (ordered.weight, ordered.squares)
            )
        return merged

    def _identity(self) -> list[Array]:
        """The columns in which equal entries agree.

        Rows of no weight stay apart, since folds and resamples deal rows, and must not deal those.
        """
        columns = [*self.codes.values(), *(column for block in self.scores.values() for column in block)]
        return columns if self.weight is None else [self.weight == 0, *columns]
