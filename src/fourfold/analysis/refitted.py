"""Predictions for held-out rows, pooled over many fits of one estimator."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from fourfold.analysis.predictions import Predictions
from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.inference.estimator import MetricEstimator, Unavailable
from fourfold.inference.question import Bounds, Method, Question
from fourfold.wording import quote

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


class _HeldOut(MetricEstimator):
    """The values of one matrix, with the intervals of its held-out part. Training rows are no evidence."""

    def __init__(self, own: MetricEstimator, held_out: MetricEstimator) -> None:
        self.own, self.held_out, self.sample = own, held_out, own.sample

    def counts(self, question: Question) -> tuple[Floats, Floats] | None:
        return self.own.counts(question)

    def fits(self, question: Question, interval: str) -> bool:
        return interval != "exact" and self.own.fits(question, interval)

    def check(self, question: Question, method: Method) -> None:
        if method.interval == "exact":
            raise InputError(
                '`interval="exact"` needs independent rows, and those of a validation have trained each '
                "other's models. Leave it out to get the default."
            )
        super().check(question, method)

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        return self.held_out.bounds(question, self.held_out.values(question), method)


@dataclass(eq=False, kw_only=True)
class RefittedPredictions(Predictions):
    """Each row's predictions add up to one row, however many there are."""

    scheme: Scheme
    held_out: Predictions  # without any blend
    splits: str | None  # a digest of the classes and of each fit's held-out rows; None if it was not refitted

    def estimator(self, question: Question) -> MetricEstimator:
        if question.metric.needs_scores:
            return Unavailable(_NO_SCORES) if self.scores is None else super().estimator(question)
        own = super().estimator(question)
        return (
            own
            if isinstance(own, Unavailable | _HeldOut)
            else _HeldOut(own, self.held_out.estimator(question))
        )

    def collapsed(
        self, mapping: Mapping[Any, Any], positive: Any, cost: Any, prevalence: Any
    ) -> tuple[Self, list[int]]:
        merged, moves = super().collapsed(mapping, positive, cost, prevalence)
        merged.held_out, _ = self.held_out.collapsed(mapping, positive, cost, prevalence)
        return merged, moves


def on_same_splits(models: Mapping[str, Any]) -> dict[str, Predictions]:
    """Validations, if they can be compared split by split."""
    (baseline, first), *others = models.items()
    for name, own in others:
        if own.splits is None or own.splits != first.splits or own.classes != first.classes:
            raise InputError(
                f"{quote(baseline)} and {quote(name)} were not refitted on the same splits. Validate both "
                "on the same rows, with the same `method=`, `resamples=`, `folds=`, `cluster=`, `labels=` "
                "and `seed=`."
            )
    return dict(models)
