"""One model's score for each row and label, and the values of the metrics that need them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.analysis.guessing import by_constant_scores
from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.inference.question import Question
from fourfold.inference.scores import POOLED, Scores
from fourfold.inputs.coded import BLOCK
from fourfold.inputs.roles import ACTUAL, SCORE, Role
from fourfold.labels.scores import out_of_range
from fourfold.metrics.catalogue import UndefinedError
from fourfold.options import Options
from fourfold.summaries.conversion import Conversion
from fourfold.summaries.ranking import Steps
from fourfold.summaries.summary import Summary, score_range


@dataclass(eq=False)
class LabelScores(Scores):
    """The entries are the rows, all of one `ACTUAL` class. The truth is a block shaped like the scores."""

    @classmethod
    def of(
        cls, raw: Summary, each_row: Summary, actual: Any, positions: Ints, options: Options
    ) -> LabelScores:
        """`actual` is a sparse matrix shaped (row, label), and `positions` has each score column's label."""
        block, order = raw.unit_scores[SCORE], positions.argsort()
        block = block if (np.diff(order) == 1).all() else block[order]
        blocks = {SCORE: block}
        if options.logits:  # as one long column, since the labels do not compete as a softmax's classes do
            converted = Conversion(logits=frozenset({SCORE})).exactly({SCORE: block.reshape(1, -1)})
            blocks = {role: each.reshape(block.shape) for role, each in converted.items()}
        blocks[ACTUAL] = actual.T.tocsr()[positions[order]].toarray()
        low, high = score_range(blocks[SCORE])
        return cls(
            replace(each_row.with_codes({ACTUAL: np.zeros(len(each_row), np.int32)}), scores=blocks),
            SCORE,
            {position: column for column, position in enumerate(positions[order].tolist())},
            actual.shape[1],
            not_probabilities=out_of_range(low, high) if low < 0 or high > 1 else None,
            bfloat16=SCORE in raw.bfloat16 and not options.logits,
        )

    @property
    def truth_role(self) -> Role:
        return Role("actual", self.role.model)

    @property
    def truth(self) -> Mask:
        return self.entries.scores[self.truth_role]

    @cached_property
    def totals(self) -> Floats:
        """The weight of the rows that have each label."""
        totals, weight = np.zeros(self.size), self.entries.weight
        totals[list(self.columns)] = [
            np.count_nonzero(each) if weight is None else weight @ each for each in self.truth
        ]
        return totals

    @cached_property
    def in_every_row(self) -> Mask:
        """For each label."""
        found = np.zeros(self.size, bool)
        found[list(self.columns)] = self.truth.all(axis=1)
        return found

    def of_model(self, model: int, positions: Ints, size: int) -> LabelScores:
        """In a comparison: under roles of its own, and with each label at its new position among `size`."""
        blocks = {role._replace(model=model): block for role, block in self.entries.scores.items()}
        return replace(
            self,
            entries=replace(self.entries, scores=blocks),
            role=Role("score", model),
            columns={int(positions[old]): column for old, column in self.columns.items()},
            size=size,
        )

    def sides(self, target: int, entries: Summary) -> Iterator[tuple[Array, Mask]]:
        for column in self.columns.values() if target == POOLED else [self.columns[target]]:
            yield entries.scores[self.role][column], entries.scores[self.truth_role][column]

    def targets(self, question: Question) -> tuple[list[int], Floats | None]:
        """A mean passes over a label without positives, and one without the negatives that it needs."""
        if question.classes is not None:
            return super().targets(question)
        if not self.totals.any():
            raise UndefinedError("No row actually has a label.")
        if question.average == "micro":
            return [POOLED], np.ones(1)
        (kept,) = np.nonzero((self.totals > 0) & ~(self.in_every_row & question.metric.prevalence_free))
        if not len(kept):
            raise UndefinedError("Each label is in every row or in none.")
        weights = self.totals[kept] if question.average == "weighted" else np.ones(len(kept))
        return kept.tolist(), weights / weights.sum()

    def by_row(self, question: Question) -> Floats:
        """The metric of each row's own ranking of the labels. It is NaN where the formula gives 0/0."""
        step = max(BLOCK // len(self.block), 1)
        spans = [slice(start, start + step) for start in range(0, len(self.entries), step)]
        each = (_steps_of_rows(self.block[:, span].T, self.truth[:, span].T) for span in spans)
        return np.concatenate([question.metric(steps, **question.options) for steps in each])

    def by_chance(self, question: Question) -> float:
        """The value if every row's score for a label were that label's share of the rows."""
        if question.average in ("micro", "samples"):  # which such scores do rank
            return math.nan
        targets, weights = self.targets(question)
        rows, values = self.entries.filled(self.entries.weight).sum(), []
        for positives in self.totals[targets]:
            both = Summary({ACTUAL: np.arange(2)}, np.array([max(rows - positives, 0), positives]))
            two_classes = Scores(both, SCORE, {1: 0}, 2, 1, self.not_probabilities)
            values.append(by_constant_scores(question.about(1), two_classes))
        return float(np.average(values, weights=weights))


def _steps_of_rows(scores: Array, truth: Mask) -> Steps:
    """From arrays shaped (row, label). Each label is a step. Of those that tie, the last has the gain."""
    order = scores.argsort(axis=1)[:, ::-1]
    scores, truth = (np.take_along_axis(each, order, axis=1) for each in (scores, truth))
    ends_tie = np.ones(scores.shape, bool)
    ends_tie[:, :-1] = scores[:, :-1] != scores[:, 1:]
    tp, fp = (
        np.maximum.accumulate(side.cumsum(axis=1) * ends_tie, axis=1, dtype=float) for side in (truth, ~truth)
    )
    fp_before = fp - np.diff(fp, axis=1, prepend=0)
    return Steps(np.diff(tp, axis=1, prepend=0), fp_before, fp, tp[:, -1], fp[:, -1])
