"""Scores beside raw labels. They are sorted only once the rules have said which class is which."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from fourfold.arrays import Array, Mask
from fourfold.inputs.coded import Coded
from fourfold.inputs.precision import in_one_type
from fourfold.inputs.rows import UNSCORED
from fourfold.inputs.threads import map_large
from fourfold.summaries.bins import Bins
from fourfold.summaries.counts import Counts, add_up, concatenate
from fourfold.summaries.entries import Entries

Column = TypeVar("Column")

_TILE = 1 << 15  # numbers that are transposed at a time, so that they stay in the processor's cache


@dataclass(eq=False)
class Scored:
    """`keys` holds each entry's raw labels, and `entries` the same codes with the amounts and scores."""

    keys: dict[str, Coded]
    entries: Entries
    classes: dict[str, list[str] | None]  # what each score role's columns are named for; None if it has one
    bins: Bins | None = None  # None while the scores are exact
    bfloat16: frozenset[str] = frozenset()  # the score roles that came in that precision

    @property
    def columns(self) -> int:
        return sum(len(names or [None]) for names in self.classes.values())

    def holding(self, entries: Entries) -> Scored:
        """With other entries, whose codes stand for the same labels."""
        keys = {role: Coded(key.values, entries.codes[role], key.order) for role, key in self.keys.items()}
        return replace(self, keys=keys, entries=entries)

    def compacted(self) -> Scored:
        """Equal entries as one. A row that lacks one of a model's scores lacks them all."""
        entries = self.entries
        if self.unscored is None:
            return self.holding(entries.compacted())
        # NaN equals nothing, so while entries are compared, a code stands for it.
        gaps: dict[str, Any] = {role: np.isnan(block).any(axis=0) for role, block in entries.scores.items()}
        scores = {role: np.where(gaps[role], 0, block) for role, block in entries.scores.items()}
        entries = replace(entries, codes=entries.codes | gaps, scores=scores).compacted()
        for role, block in entries.scores.items():
            if (lacking := entries.codes.pop(role)).any():
                block[:, lacking] = np.nan
        return self.holding(entries)

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The least and the greatest score of each role; NaN if one is missing."""
        return {role: score_range(block) for role, block in self.entries.scores.items()}

    @cached_property
    def unscored(self) -> Mask | None:
        """The entries that lack a score, if any do."""
        gaps = [self.entries.scores[role] for role, (low, _) in self.ranges.items() if low != low]
        return np.logical_or.reduce([np.isnan(block).any(axis=0) for block in gaps]) if gaps else None

    def counts(self, *, unscored: bool = True) -> Counts:
        """The labels alone. With `unscored`, the rows that lack a score have cells of their own."""
        keys, entries = dict(self.keys), self.entries
        if unscored and self.unscored is not None:
            keys[UNSCORED] = Coded((False, True), self.unscored.view(np.uint8))
        weights = [] if entries.weight is None else [entries.weight, entries.squares]
        return add_up(keys, [entries.rows, *weights])


def score_range(block: Array) -> tuple[float, float]:
    if not block.size:
        return 0, 0
    low, high = map_large(lambda find: float(find(block)), (np.min, np.max), block[0])
    return low, high


def by_model(numbers: Mapping[str, Column]) -> dict[str, list[Column]]:
    """The score columns of each model, from columns under roles such as `score_1_c0`."""
    columns: dict[str, list[Column]] = {}
    for role, column in numbers.items():
        if role.startswith("score"):
            columns.setdefault(role.partition("_c")[0], []).append(column)
    return columns


def stack(columns: Sequence[Array]) -> Array:
    """A copy of some vectors, or of one table shaped (row, column), shaped (column, row)."""
    columns = in_one_type(columns)
    if columns[0].ndim == 1:
        return np.array(columns)
    (table,) = columns
    block, step = np.empty(table.shape[::-1], table.dtype), max(64, _TILE // table.shape[1])
    for start in range(0, len(table), step):
        block[:, start : start + step] = table[start : start + step].T
    return block


def merge_scored(parts: Sequence[Scored]) -> Scored:
    """The parts must have the same roles and bins, and the same score columns in the same order."""
    first = parts[0]
    if len(parts) == 1:
        return first
    keys = {role: concatenate([part.keys[role] for part in parts]) for role in first.keys}
    for key in keys.values():
        key.codes = key.codes.astype(np.uint8 if len(key.values) <= 256 else np.int32)
    each = [part.entries for part in parts]

    def joined(columns: list[Any]) -> Any:
        if all(column is None for column in columns):
            return None
        filled = (np.ones(len(e), np.int64) if c is None else c for e, c in zip(each, columns, strict=True))
        return np.concatenate(list(filled))

    entries = Entries(
        {role: key.codes for role, key in keys.items()},
        joined([part.rows for part in each]),
        joined([part.weight for part in each]),
        joined([part.squares for part in each]),
        {role: np.hstack(in_one_type([part.scores[role] for part in each])) for role in first.entries.scores},
    )
    bfloat16 = frozenset.intersection(*(part.bfloat16 for part in parts))
    return Scored(keys, entries, first.classes, first.bins, bfloat16)
