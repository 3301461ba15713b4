"""How a model's answer follows from an entry. Each way returns the entries with a `predicted` class."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.analysis.thresholds import Tuning
from fourfold.arrays import Array, Ints, Mask
from fourfold.inference.subsets import is_answered
from fourfold.inputs.roles import ACTUAL, PREDICTED, Role
from fourfold.metrics.forecasts import top_class
from fourfold.summaries.deferred import DeferredScores
from fourfold.summaries.margins import pattern_role
from fourfold.summaries.summary import Summary


def _answered(entries: Summary, predicted: Array, score: Role, other: int) -> Summary:
    """A row that lacks the score, and is counted as wrong for that, gets the answer `(other)`."""
    unscored = entries.codes.get(Role("unscored", score.model))
    return entries.with_codes(
        {PREDICTED: predicted if unscored is None else np.where(unscored, other, predicted)}
    )


@dataclass(slots=True)
class Given:
    """The predictions were in the data."""

    role: Role

    def __call__(self, entries: Summary) -> Summary:
        return (
            entries if self.role == PREDICTED else entries.with_codes({PREDICTED: entries.codes[self.role]})
        )


@dataclass
class TopClass:
    """The class with the highest score."""

    role: Role
    positions: Ints  # the class of each score column
    size: int
    top_by_pattern: Ints | None = None  # for columns that were binned one by one

    def __call__(self, entries: Summary) -> Summary:
        if self.top_by_pattern is not None and pattern_role(self.role) in entries.codes:
            top = self.top_by_pattern[entries.codes[pattern_role(self.role)]]
        elif isinstance(entries.scores, DeferredScores):
            top = entries.scores.top
        else:
            top = top_class(entries.scores[self.role])
        return _answered(entries, self.positions[top], self.role, self.size)


@dataclass
class Cut:
    """Of two classes, the positive one from a threshold up."""

    role: Role
    column: int  # of the positive class, where the entries have several
    positive: int
    at: Any  # the threshold in the scores' own precision
    threshold: float  # like `at`, negated if the scores are
    flagged_by_pattern: Mask | None = None  # for several models' columns that were binned one by one

    def __call__(self, entries: Summary) -> Summary:
        if self.flagged_by_pattern is not None and pattern_role(self.role) in entries.codes:
            return self.flagging(entries, self.flagged_by_pattern[entries.codes[pattern_role(self.role)]])
        block = entries.scores[self.role]
        return self.flagging(entries, block[self.column if len(block) > 1 else 0] >= self.at)

    def flagging(self, entries: Summary, flagged: Array) -> Summary:
        return _answered(entries, flagged if self.positive else ~flagged, self.role, 2)


@dataclass
class CrossFitted:
    """An entry that is positive under only some of the folds' thresholds is split in two."""

    tuning: Tuning
    best: Cut

    def __call__(self, entries: Summary) -> Summary:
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

    def __call__(self, entries: Summary) -> Summary:
        entries = self.inner(entries)
        is_invalid = self.is_invalid[entries.codes[PREDICTED]]
        predicted = np.where(is_invalid, np.intp(len(self.is_invalid) - 1), entries.codes[ACTUAL])
        return entries.with_codes({PREDICTED: predicted})


@dataclass
class Answering:
    """Any answer is right, and an abstention is `(other)`. So the accuracy is the share answered."""

    abstained: Role | None
    other: int

    def __call__(self, entries: Summary) -> Summary:
        answered = is_answered(entries, self.abstained)
        return entries.with_codes({PREDICTED: np.where(answered, entries.codes[ACTUAL], self.other)})


type Decision = Given | TopClass | Cut | CrossFitted | Validity | Answering
