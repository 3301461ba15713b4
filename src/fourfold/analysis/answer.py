"""The values for one question, with intervals that wait until they are read."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.analysis.reasons import why_undefined
from fourfold.arrays import Floats
from fourfold.inference.estimator import MetricEstimator
from fourfold.inference.question import Bounds, Method, Question
from fourfold.labels.classes import Classes
from fourfold.metrics.catalogue import UndefinedError


class Answer:
    """The estimates for one question: one for each class that it asks about, or else a single one."""

    def __init__(
        self, question: Question, method: Method, estimator: MetricEstimator, classes: Classes
    ) -> None:
        estimator.check(question, method)
        self.question, self.method, self.estimator, self.classes = question, method, estimator, classes
        self.why_undefined: str | None = None  # if the metric does not apply to this data at all
        try:
            self.values = estimator.values(question)
        except UndefinedError as error:
            self.values = np.full(1 if question.classes is None else len(question.classes), np.nan)
            self.why_undefined = str(error)

    @cached_property
    def bounds(self) -> Bounds:
        return self.estimator.bounds(self.question, self.values, self.method)

    @cached_property
    def parts(self) -> tuple[Floats, Floats] | None:
        return None if self.why_undefined else self.estimator.counts(self.question)

    @cached_property
    def labels(self) -> list[Any]:
        asked = self.question.classes
        return [None] if asked is None else [self.classes.labels[position] for position in asked.tolist()]

    def reason(self, index: int) -> str | None:
        if math.isnan(self.values[index]):
            return self.why_undefined or why_undefined(self.question, index, self.estimator, self.classes)
        return self.bounds.reason if math.isnan(self.bounds.low[index]) else None

    @property
    def options(self) -> dict[str, Any]:
        chosen = {**self.question.metric.options, **self.question.options}
        return {option: value for option, value in chosen.items() if value is not None}
