"""Intervals on predictions that were made by refitting a model to parts of the same rows."""

from __future__ import annotations

from dataclasses import replace
from statistics import NormalDist

from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.inference.estimator import MetricEstimator
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inference.score_intervals import ScoreInference

# Each row also trains the models that judge the other rows, so errors are correlated and the usual
# intervals are too short. Standard errors are stretched by this much, and by more for scores, whose pooling
# smooths their spread. benchmarks/validation_coverage.py measures the result.
STRETCH, SCORE_STRETCH = 1.2, 1.35


class Approximate(MetricEstimator):
    """The values of one estimator, with stretched intervals that also span those of another."""

    independent = False

    def __init__(self, own: MetricEstimator, other: MetricEstimator | None, clustered: bool) -> None:
        self.own, self.other, self.clustered, self.sample = own, other, clustered, own.sample

    def values(self, question: Question) -> Floats:
        return self.own.values(question)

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
        stretch = SCORE_STRETCH if question.metric.needs_scores else STRETCH
        tail = max(NormalDist().cdf(-stretch * method.z), 1e-15)
        stretched = replace(method, level=1 - 2 * tail)
        bounds = self.own.raw_bounds(question, values, stretched)
        if bounds.method is None:
            return bounds
        if self.other is not None:
            other = self.other.bounds(question, self.other.values(question), stretched)
            bounds.hold(other.low, other.high)
        # Without `cluster=`, the only clusters are the repeated scores of one row.
        name = bounds.method if self.clustered else bounds.method.removeprefix("cluster ")
        return replace(bounds, method=f"approximate {name}")


class ApproximateScores(Approximate, ScoreInference):
    """The same for score metrics, whose explanations look for the scores."""

    def __init__(self, own: ScoreInference, other: MetricEstimator | None, clustered: bool) -> None:
        super().__init__(own, other, clustered)
        self.scores = own.scores
