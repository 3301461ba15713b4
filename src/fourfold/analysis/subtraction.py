"""The difference between a metric's values for two models, or in two groups."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis.predictions import Predictions
from fourfold.arrays import Floats
from fourfold.inference import procedures
from fourfold.inference.differences import Contrast
from fourfold.inference.estimator import MetricEstimator
from fourfold.inference.limits import recovered
from fourfold.inference.question import Bounds, Method, Question
from fourfold.metrics.catalogue import UndefinedError
from fourfold.wording import quote


class Subtraction(MetricEstimator):
    """The second part's value less the first's. As it stands here, they have separate rows."""

    def __init__(self, parts: Sequence[Predictions], names: Sequence[Any]) -> None:
        self.parts, self.names = parts, names

    def values(self, question: Question) -> Floats:
        each = []
        for name, part in zip(self.names, self.parts, strict=True):
            own = part.answer(question, Method())
            if math.isnan(own.values[0]):
                raise UndefinedError(f"It is undefined for {quote(name)}. {own.reason(0)}")
            each.append(float(own.values[0]))
        if math.isnan(each[1] - each[0]):
            raise UndefinedError("Both values are infinite.")
        return np.array([each[1] - each[0]])

    def error_bounds(self, question: Question) -> Floats | None:
        first, second = (part.estimator(question).error_bounds(question) for part in self.parts)
        return None if first is None or second is None else first + second

    def fits(self, question: Question, interval: str) -> bool:
        return self.parts[0].estimator(question).fits(question, interval)

    def is_exact(self, question: Question) -> bool:
        return all(part.estimator(question).is_exact(question) for part in self.parts)

    def bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        value = float(values[0])
        if question.metric.no_interval or math.isnan(value):
            return Contrast.none(question.metric.no_interval)
        if math.isinf(value):
            return Contrast.none("One of the values is infinite.")
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            found = self.contrast(question, value, method)
        span = question.metric.bounds[1] - question.metric.bounds[0]
        found.low, found.high = np.clip(
            [np.minimum(found.low, value), np.maximum(found.high, value)], -span, span
        )
        return found

    def contrast(self, question: Question, value: float, method: Method) -> Contrast:
        """From each part's own limits."""

        def reach(tail: Floats) -> tuple[Floats, Floats]:
            own = replace(method, level=1 - 2 * float(tail[0]))
            first, second = (part.answer(question, own) for part in self.parts)
            before, after = ((each.values, each.bounds.low, each.bounds.high) for each in (first, second))
            return recovered(after, before)

        for name, part in zip(self.names, self.parts, strict=True):
            if reason := part.answer(question, method).reason(0):
                return Contrast.none(f"It has no interval for {quote(name)}. {reason}")
        return Contrast.by_reach(np.array([value]), reach, method, procedures.MOVER)
