"""Predictions for held-out rows, pooled over many fits of one estimator."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from fourfold.analysis.predictions import Predictions
from fourfold.inference.approximate import Approximate, ApproximateScores
from fourfold.inference.estimator import MetricEstimator, Unavailable
from fourfold.inference.question import Question
from fourfold.inference.score_intervals import ScoreInference
from fourfold.inputs.roles import CLUSTER

_NO_SCORES = "It needs scores, from the estimator's predict_proba or decision_function."


@dataclass(frozen=True)
class Scheme:
    """How the predictions were made. What does not apply to the method is None."""

    method: Literal["oob", ".632", ".632+", "cv"]
    resamples: int  # the fits whose held-out rows were predicted; 0 for an ensemble's own predictions
    held_out_error: float
    folds: int | None = None
    apparent_error: float | None = None  # of one fit to all rows, on those rows
    no_information_error: float | None = None  # of that fit, were its answers shuffled
    weight: float = 1.0  # of the held-out matrix; the apparent one has the rest


@dataclass(eq=False, kw_only=True)
class RefittedPredictions(Predictions):
    """Each row's predictions add up to one row, however many there are."""

    scheme: Scheme
    other: Predictions | None = None  # the same predictions in another blend, which the intervals also span

    def estimator(self, question: Question) -> MetricEstimator:
        if question.metric.needs_scores and self.scores is None:
            return Unavailable(_NO_SCORES)
        other = None if self.other is None else self.other.estimator(question)
        own, clustered = super().estimator(question), CLUSTER in self.entries.codes
        if isinstance(own, ScoreInference):
            return ApproximateScores(own, other, clustered)
        return Approximate(own, other, clustered)

    def collapsed(
        self, mapping: Mapping[Any, Any], positive: Any, cost: Any, prevalence: Any
    ) -> tuple[Self, list[int]]:
        merged, moves = super().collapsed(mapping, positive, cost, prevalence)
        if self.other is not None:
            merged.other, _ = self.other.collapsed(mapping, positive, cost, prevalence)
        return merged, moves
