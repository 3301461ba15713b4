"""How a model's answer follows from an entry. Each way returns the entries with a `predicted` class."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from fourfold.arrays import Array, Ints, Mask
from fourfold.inference.thresholds import Tuning
from fourfold.metrics.forecasts import top_class
from fourfold.summaries.entries import Entries
from fourfold.summaries.margins import pattern_of


def lacking(role: str) -> str:
    """The code that marks the entries whose score under this role is missing, and counted as wrong."""
    return f"lacks_{role}"


def _answered(entries: Entries, predicted: Array, role: str, other: int) -> Entries:
    if lacking(role) in entries.codes:
        predicted = np.where(entries.codes[lacking(role)], other, predicted)
    return replace(entries, codes=entries.codes | {"predicted": predicted})


@dataclass(slots=True)
class Given:
    role: str

    def __call__(self, entries: Entries) -> Entries:
        if self.role == "predicted":
            return entries
        return replace(entries, codes=entries.codes | {"predicted": entries.codes[self.role]})


@dataclass
class TopClass:
    role: str
    positions: Ints  # the class of each score column
    size: int
    recorded: Ints | None = None  # for scores in bins, the top column under each pattern

    def __call__(self, entries: Entries) -> Entries:
        pattern = entries.codes.get(pattern_of(self.role))
        known = self.recorded
        top = top_class(entries.scores[self.role]) if known is None or pattern is None else known[pattern]
        return _answered(entries, self.positions[top], self.role, self.size)


@dataclass
class Cut:
    """For two classes. `at` is the threshold in the scores' own precision."""

    role: str
    column: int
    positive: int
    at: Any
    threshold: float

    def __call__(self, entries: Entries) -> Entries:
        return self.flagging(entries, entries.scores[self.role][self.column] >= self.at)

    def flagging(self, entries: Entries, flagged: Array) -> Entries:
        return _answered(entries, (flagged if self.positive else ~flagged).view(np.uint8), self.role, 2)


@dataclass
class CrossFitted:
    """An entry that is positive under only some of the folds' thresholds is split in two."""

    tuning: Tuning
    best: Cut

    def __call__(self, entries: Entries) -> Entries:
        shares = self.tuning.shares(entries)
        split = np.flatnonzero((shares > 0) & (shares < 1))
        flagged = np.append(shares > 0, np.zeros(len(split), bool))
        kept = np.append(np.where(shares > 0, shares, 1), 1 - shares[split])
        pieces = entries.take(np.append(np.arange(len(entries)), split)).scaled(kept)
        return self.best.flagging(pieces, flagged)


@dataclass
class Validity:
    """Any class is right, and any other answer is `(other)`. So the error rate is the invalid rate."""

    inner: Decision
    is_invalid: Mask  # for each class, and then for `(other)`

    def __call__(self, entries: Entries) -> Entries:
        entries = self.inner(entries)
        is_invalid = self.is_invalid[entries.codes["predicted"]]
        predicted = np.where(is_invalid, np.intp(len(self.is_invalid) - 1), entries.codes["actual"])
        return replace(entries, codes=entries.codes | {"predicted": predicted})


Decision: TypeAlias = Given | TopClass | Cut | CrossFitted | Validity
