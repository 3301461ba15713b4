"""The result of validating an estimator without a test set."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from fourfold.inference.approximate import Approximate, ApproximateScores
from fourfold.inference.estimator import Estimator, Unavailable
from fourfold.inference.question import Method, Question
from fourfold.inference.score_intervals import ScoreInference
from fourfold.inference.significance import Significance
from fourfold.results.collapse import collapsed
from fourfold.results.evaluation import Evaluation
from fourfold.results.model import Model
from fourfold.results.recipe import Provenance

_NO_TESTS = "The rows have trained each other's models, so they are not independent. Read the intervals."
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


@dataclass(eq=False)
class RefittedModel(Model):
    """Each row's predictions add up to one row, however many there are."""

    other: Model | None = None  # the same predictions in another blend, which the intervals also span

    def estimator(self, question: Question) -> Estimator:
        if question.metric.needs_scores and self.scores is None:
            return Unavailable(_NO_SCORES)
        other = None if self.other is None else self.other.estimator(question)
        own, clustered = super().estimator(question), "cluster" in self.entries.codes
        if isinstance(own, ScoreInference):
            return ApproximateScores(own, other, clustered)
        return Approximate(own, other, clustered)


class Validation(Evaluation):
    """An evaluation of predictions for held-out rows. `scheme` says how they were made."""

    def __init__(self, model: Model, provenance: Provenance, method: Method, scheme: Scheme) -> None:
        super().__init__(model, provenance, method)
        self.scheme = scheme

    def test(self, name: str) -> Significance:
        return Significance(super().test(name).name, math.nan, "none", reason=_NO_TESTS)

    def collapse(
        self, mapping: Mapping[Any, Any], *, positive: Any = None, cost: Any = None, prevalence: Any = None
    ) -> Validation:
        merged = super().collapse(mapping, positive=positive, cost=cost, prevalence=prevalence)
        if isinstance(merged.model, RefittedModel) and merged.model.other is not None:
            merged.model.other, _ = collapsed(merged.model.other, mapping, positive, cost, prevalence)
        return self._like(merged)

    def with_intervals(self, interval: str | None = None, resamples: int | None = None) -> Validation:
        return self._like(super().with_intervals(interval, resamples))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"validation": asdict(self.scheme)}

    def _like(self, result: Evaluation) -> Validation:
        return Validation(result.model, result.provenance, result.method, self.scheme)

    def __reduce__(self) -> tuple[Any, ...]:
        return Validation, (self.model, self.provenance, self.method, self.scheme)
