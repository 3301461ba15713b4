"""The result of evaluating rows that have several labels each."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from fourfold.analysis.matrix import label_series
from fourfold.arrays import Array
from fourfold.results.estimate import Estimate
from fourfold.results.evaluation import Evaluation
from fourfold.results.explanation import Explanation
from fourfold.results.groups import Groups
from fourfold.tasks.multilabel import SCORE_HEADLINE
from fourfold.tasks.multilabel.outcomes import LabelOutcomes
from fourfold.tasks.multilabel.predictions import LabelSetPredictions
from fourfold.tasks.multilabel.thresholds import Threshold

if TYPE_CHECKING:
    import polars as pl


class _GroupsWithoutAnswers[Part](Groups[Part]):
    @property
    def usual_metrics(self) -> list[str]:
        return list(SCORE_HEADLINE)


class Multilabel(Evaluation):
    """A 2 x 2 table for each label, and all that follows. `print()` it for the report.

    `metric` takes "exact_match", "hamming_loss", or any metric of a 2 x 2 table with `label=` or `average=`.
    With scores, it takes "average_precision", "roc_auc" and the other metrics of scores in the same way.
    `confusions` says which `missed` label comes with which `spurious` one, by how far `count` is above
    `expected`, which is the count if the two errors were unrelated. Its `share` is of the label's misses.
    """

    per_label = Evaluation.per_class

    @property
    def _predictions(self) -> LabelSetPredictions:
        assert isinstance(self.analysis.first, LabelSetPredictions)
        return self.analysis.first

    @property
    def has_answers(self) -> bool:
        """False for scores that are not probabilities and have no threshold."""
        return self._predictions.has_answers

    @property
    def threshold(self) -> float | None:
        """The score from which any label is given. None if each has its own, or no threshold was used."""
        values = set(self.thresholds.values())
        return values.pop() if len(values) == 1 and self.threshold_goal is None else None

    @property
    def thresholds(self) -> dict[Any, float]:
        """The score from which each label is given. If they were tuned, the best on all rows, to deploy."""
        return {label: each.value for label, each in self._thresholds.items()}

    @property
    def threshold_ranges(self) -> dict[Any, tuple[float, float]]:
        """Where each threshold that was tuned might have fallen on another sample."""
        return {label: each.range for label, each in self._thresholds.items() if each.range is not None}

    @property
    def threshold_goal(self) -> str | None:
        return self._predictions.goal

    @cached_property
    def same_data(self) -> Multilabel | None:
        """If the thresholds were tuned, the flattering evaluation at those very thresholds."""
        return None if self.threshold_goal is None else Multilabel(self.analysis.on_same_data())

    @property
    def verdict(self) -> None:
        return None

    @cached_property
    def groups(self) -> Groups[Self]:
        """With `by=`, each group's evaluation by its name."""
        return (Groups if self.has_answers else _GroupsWithoutAnswers)(self.analysis, type(self))

    @property
    def tables(self) -> Array:
        """Shaped (label, 2, 2). Each is [[TN, FP], [FN, TP]], with the actual answer in its rows."""
        return self._outcomes.tables[::-1].T.reshape(-1, 2, 2).astype(float if self.weighted else np.int64)

    def table(self, label: Any) -> dict[str, float]:
        """One label's `tp`, `fn`, `fp` and `tn`."""
        counts = self._outcomes.tables[:, self._predictions.classes.position(label, "`table`")]
        return dict(zip(("tp", "fn", "fp", "tn"), map(float if self.weighted else int, counts), strict=True))

    @np.errstate(invalid="ignore")  # as when no row has a label
    def explanation_of(self, estimate: Estimate) -> Explanation:
        explanation, scores = super().explanation_of(estimate), self._predictions.scores
        if scores is None or not estimate.metric.needs_scores or estimate.answer.why_undefined:
            return explanation
        question = self._predictions.questions.one(
            estimate.metric, estimate.label, estimate.average, estimate.options
        )
        return replace(explanation, chance=scores.by_chance(question))

    @property
    def _thresholds(self) -> dict[Any, Threshold]:
        scores, thresholds, labels = self._predictions.scores, self._predictions.thresholds, self.labels
        if scores is None or thresholds is None:
            return {}
        return {labels[position]: each for position, each in zip(scores.columns, thresholds, strict=True)}

    @property
    def _outcomes(self) -> LabelOutcomes:
        return self._predictions.answered

    def _confusions(self, n: int | None) -> pl.DataFrame:
        import polars as pl

        pairs, names = self._outcomes.pairs(n), label_series(self.labels)
        _, misses, _, _ = self._outcomes.tables
        return pl.DataFrame(
            {
                "missed": names[pairs.missed],
                "spurious": names[pairs.spurious],
                "count": pairs.rows,
                "expected": pairs.expected,
                "share": pairs.rows / misses[pairs.missed],
            }
        )
