"""One model's metric less another's, with an interval and a p-value."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.arrays import Floats
from fourfold.inference.estimator import Estimator
from fourfold.inference.paired import JOINT, Contrast, PairedLabels
from fourfold.inference.paired_scores import PairedScores
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inference.score_intervals import is_whole_area
from fourfold.metrics.catalogue import Metric, UndefinedError
from fourfold.results.decisions import CrossFitted
from fourfold.results.estimate import Answer, Estimate
from fourfold.results.model import Model
from fourfold.results.tabulation import as_mistakes, has_other
from fourfold.summaries.entries import Entries
from fourfold.wording import quote


class Pairing:
    """Two models on the same entries."""

    def __init__(self, first: Model, second: Model) -> None:
        self.models = first, second
        self._paired: dict[tuple[bool, bool], PairedLabels | PairedScores] = {}

    @cached_property
    def joint(self) -> Entries:
        entries = self.models[0].entries
        for role, model in zip(JOINT[1:], self.models, strict=True):
            entries = model.decide(entries)
            answers = entries.codes["predicted"]
            if has_other(entries, model.classes):
                answers = as_mistakes(entries.codes["actual"], answers, model.classes)
            entries = replace(entries, codes=entries.codes | {role: answers})
        return entries.cells((*JOINT, "cluster"))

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
        key = of_scores, moved = question.metric.needs_scores, first.moves(question)
        if key in self._paired:
            return self._paired[key]
        if of_scores:
            a, b = ((m.population_scores if moved else m.observed_scores).scores for m in self.models)
            self._paired[key] = PairedScores(a, b, first.seed)
        else:
            samples = ((m.population if moved else m.observed).sample for m in (first, second))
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


def _threshold_luck(model: Model, question: Question) -> float:
    """The standard deviation of a metric over the thresholds that other samples might have given."""
    if not isinstance(model.decision, CrossFitted):
        return 0
    sample = model.estimator(question).sample
    values = question.of(sample.outcomes_of(model.decision.tuning.other_matrices()), sample)
    return float(values[np.isfinite(values)].std()) if np.isfinite(values).any() else 0


@dataclass(slots=True)
class TestedBounds(Bounds):
    p_value: float = math.nan


class Subtraction(Estimator):
    """The pairing's second model less its first, or with a `sign` of -1 the other way round."""

    def __init__(self, pairing: Pairing, names: tuple[str, str], sign: int) -> None:
        self.pairing, self.names, self.sign = pairing, names, sign
        entries = pairing.models[0].entries
        self.independent = entries.weight is None and "cluster" not in entries.codes

    def values(self, question: Question) -> Floats:
        each = []
        for name, model in zip(self.names, self.pairing.models, strict=True):
            own = Estimate(Answer(question, Method(), model.estimator(question), model.classes))
            if math.isnan(own.value):
                raise UndefinedError(f"It is undefined for {quote(name)}. {own.reason}")
            each.append(own.value)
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
        points += [0.0] * (found.p_value >= 1 - method.level)
        span = question.metric.bounds[1] - question.metric.bounds[0]
        low, high = np.clip([[min(points)], [max(points)]], -span, span)
        if low[0] == high[0]:
            return TestedBounds(
                low * np.nan, high * np.nan, None, "The actual classes fix it.", found.p_value
            )
        return TestedBounds(low, high, found.method, None, found.p_value)


class Difference(Estimate):
    """`model` less `baseline`. In a table of several models, `adjusted_p_value` allows for their number."""

    def __init__(self, answer: Answer, model: str, baseline: str) -> None:
        super().__init__(answer)
        self.model, self.baseline = model, baseline

    @cached_property
    def p_value(self) -> float:
        bounds = self.answer.bounds
        return bounds.p_value if isinstance(bounds, TestedBounds) else math.nan

    @cached_property
    def adjusted_p_value(self) -> float:
        return self.p_value

    @property
    def outcome(self) -> str:
        """One of "better", "worse" and "cannot tell"; "higher" or "lower" if neither way is better."""
        if not self.adjusted_p_value < 1 - self.level or self.value == 0:
            return "cannot tell"
        way = "higher" if self.value > 0 else "lower"
        return way if self.metric.better is None else "better" if way == self.metric.better else "worse"

    def __getstate__(self) -> dict[str, Any]:
        names = "model", "baseline", "p_value", "adjusted_p_value"
        return super().__getstate__() | {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        from fourfold.views.comparison import describe_difference

        return describe_difference(self)
