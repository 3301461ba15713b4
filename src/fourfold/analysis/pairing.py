"""Two models on the same rows: the difference in a metric, with its interval and its test."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fourfold.analysis.decisions import CrossFitted
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.tabulation import as_mistakes, has_other
from fourfold.arrays import Floats
from fourfold.inference.estimator import MetricEstimator
from fourfold.inference.paired import JOINT, Contrast, PairedLabels
from fourfold.inference.paired_scores import PairedScores
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inference.score_intervals import is_whole_area
from fourfold.inputs.roles import ACTUAL, CLUSTER, PREDICTED
from fourfold.metrics.catalogue import Metric, UndefinedError
from fourfold.summaries.summary import Summary
from fourfold.wording import quote


class Pairing:
    """Two models on the same entries."""

    def __init__(self, first: Predictions, second: Predictions) -> None:
        self.models = first, second
        self._paired: dict[tuple[bool, bool], PairedLabels | PairedScores] = {}

    @cached_property
    def joint(self) -> Summary:
        entries = self.models[0].entries
        for role, model in zip(JOINT[1:], self.models, strict=True):
            entries = model.decide(entries)
            answers = entries.codes[PREDICTED]
            if has_other(entries, model.classes):
                answers = as_mistakes(entries.codes[ACTUAL], answers, model.classes)
            entries = entries.with_codes({role: answers})
        return entries.cells((*JOINT, CLUSTER))

    @cached_property
    def same_data(self) -> Pairing | None:
        first, second = self.models
        tuned = first.same_data or second.same_data
        return None if tuned is None else Pairing(first.same_data or first, second.same_data or second)

    def for_metric(self, metric: Metric) -> Pairing:
        """The pairing of the models whose matrices the metric's formula takes."""
        first, second = (model.for_metric(metric) for model in self.models)
        return self if (first, second) == self.models else Pairing(first, second)

    def paired(self, question: Question) -> PairedLabels | PairedScores:
        first, second = self.models
        of_scores, reweighted = question.metric.needs_scores, first.is_reweighted(question)
        key = of_scores, reweighted
        if key in self._paired:
            return self._paired[key]
        if of_scores:
            a, b = ((m.population_scores if reweighted else m.observed_scores).scores for m in self.models)
            self._paired[key] = PairedScores(a, b, first.seed)
        else:
            samples = ((m.population if reweighted else m.observed).sample for m in (first, second))
            self._paired[key] = PairedLabels(self.joint, (next(samples), next(samples)), first.seed)
        return self._paired[key]

    def contrast(self, question: Question, method: Method) -> Contrast:
        first, second = (float(model.estimator(question).values(question)[0]) for model in self.models)
        if not math.isfinite(second - first):
            return Contrast.absent("One of the values is infinite.")
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            found = self.paired(question).contrast(question, second - first, method)
        if self.same_data is None or question.metric.needs_scores:
            return found
        # Equally good scores get different thresholds by chance, and so different recalls.
        luck = (_threshold_luck(model, question) for model in self.models)
        error = math.hypot((found.high - found.low) / (2 * method.z), *luck)
        found = found.spanning(Contrast.normal(second - first, error, method, ""))
        return found.spanning(self.same_data.contrast(question, method))


def _threshold_luck(model: Predictions, question: Question) -> float:
    """The standard deviation of a metric over the thresholds that other samples might have given."""
    if not isinstance(model.decision, CrossFitted):
        return 0
    sample = model.estimator(question).sample
    values = question.of(sample.outcomes_of(model.decision.tuning.other_matrices()), sample)
    return float(values[np.isfinite(values)].std()) if np.isfinite(values).any() else 0


@dataclass(slots=True)
class TestedBounds(Bounds):
    p_value: float = math.nan


class Subtraction(MetricEstimator):
    """The pairing's second model less its first, or with a `sign` of -1 the other way round."""

    def __init__(self, pairing: Pairing, names: tuple[str, str], sign: int) -> None:
        self.pairing, self.names, self.sign = pairing, names, sign
        entries = pairing.models[0].entries
        self.independent = entries.weight is None and CLUSTER not in entries.codes

    def values(self, question: Question) -> Floats:
        each = []
        for name, model in zip(self.names, self.pairing.models, strict=True):
            own = model.answer(question, Method())
            if math.isnan(own.values[0]):
                raise UndefinedError(f"It is undefined for {quote(name)}. {own.reason(0)}")
            each.append(float(own.values[0]))
        if math.isnan(each[1] - each[0]):
            raise UndefinedError("Both values are infinite.")
        return np.array([self.sign * (each[1] - each[0]) + 0.0])

    def error_bounds(self, question: Question) -> Floats | None:
        first, second = (model.estimator(question).error_bounds(question) for model in self.pairing.models)
        return None if first is None or second is None else first + second

    def fits(self, question: Question, interval: str) -> bool:
        if interval == "exact" and not question.metric.needs_scores:
            paired = self.pairing.paired(question)
            return isinstance(paired, PairedLabels) and paired.has_exact_test(question)
        return interval == "bootstrap" or (interval == "delong" and is_whole_area(question))

    def bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        """The interval holds the value, and holds zero if the test leaves that open."""
        found = Contrast.absent(question.metric.no_interval)
        if not (question.metric.no_interval or np.isnan(values[0])):
            found = self.pairing.contrast(question, method)
        if found.method is None or math.isnan(found.high - found.low):
            return Bounds.absent(values, found.reason or "There are too few rows to tell how it varies.")
        points = [self.sign * found.low, self.sign * found.high, values[0]]
        if found.p_value >= 1 - method.level:
            points.append(0.0)
        span = question.metric.bounds[1] - question.metric.bounds[0]
        low, high = np.clip([[min(points)], [max(points)]], -span, span)
        if low[0] == high[0]:
            return TestedBounds(
                low * np.nan, high * np.nan, None, "The actual classes fix it.", found.p_value
            )
        return TestedBounds(low, high, found.method, None, found.p_value)
