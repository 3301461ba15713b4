"""One value of a metric, with an interval that waits until it is read."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from fourfold.analysis.answer import Answer
from fourfold.metrics.catalogue import Metric, find_metric
from fourfold.results.seam import views


class Estimate(float):
    """A metric's value and its interval.

    It is a float, so it compares, rounds and does arithmetic as its value; `same_as` compares the rest too.
    An undefined value, or a missing interval, is NaN and has a `reason`.
    """

    def __new__(cls, answer: Answer | float, *_: Any, index: int = 0) -> Any:
        if not isinstance(answer, Answer):  # statistics.mean converts its result to the type of its data
            return float(answer)
        return super().__new__(cls, answer.values[index])

    def __init__(self, answer: Answer, *, index: int = 0) -> None:
        self.answer, self._index = answer, index
        self.value = float(self)
        self.name = answer.question.metric.name
        self.average = answer.question.average
        self.level = answer.method.level

    @cached_property
    def metric(self) -> Metric:
        """The declaration: formula, meaning, range, direction and source."""
        return find_metric(self.name)

    @cached_property
    def label(self) -> Any:
        return self.answer.labels[self._index]

    @cached_property
    def options(self) -> dict[str, Any]:
        return self.answer.options

    @property
    def arguments(self) -> dict[str, Any]:
        """What asks `metric` for the same estimate of another result."""
        return {"label": self.label, "average": self.average, **self.options}

    @cached_property
    def low(self) -> float:
        return float(self.answer.bounds.low[self._index])

    @cached_property
    def high(self) -> float:
        return float(self.answer.bounds.high[self._index])

    @cached_property
    def method(self) -> str | None:
        return None if math.isnan(self.low) else self.answer.bounds.method

    @cached_property
    def reason(self) -> str | None:
        return self.answer.reason(self._index)

    @cached_property
    def counts(self) -> tuple[float, float] | None:
        """For a share of rows, the part and the whole."""
        parts = self.answer.parts
        return None if parts is None else (float(parts[0][self._index]), float(parts[1][self._index]))

    @cached_property
    def error_bound(self) -> float:
        """The most by which bins can have moved the value: 0 without them, and NaN if it is not known."""
        answer = self.answer
        if math.isnan(self.value):
            return math.nan
        bounds = answer.estimator.error_bounds(answer.question)
        return 0.0 if bounds is None else float(bounds[self._index])

    def same_as(self, other: Estimate) -> bool:
        """Whether the metric, its class and options, the value and the interval all agree, NaN included."""
        return repr(self.__getstate__()) == repr(other.__getstate__())

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)

    def __getstate__(self) -> dict[str, Any]:
        """A pickled estimate is its numbers, without the matrix and the draws behind them."""
        names = (
            "name",
            "label",
            "average",
            "options",
            "value",
            "low",
            "high",
            "level",
            "method",
            "reason",
            "counts",
            "error_bound",
        )
        return {name: getattr(self, name) for name in names}

    def __reduce__(self) -> tuple[Any, ...]:
        return _bare, (type(self), self.value), self.__getstate__()

    def __repr__(self) -> str:
        return views().text(self)


def _bare(kind: type[Estimate], value: float) -> Estimate:
    return float.__new__(kind, value)


def distinct[Kind: Estimate](estimates: Iterable[Kind]) -> list[Kind]:
    """Without repeats. Estimates of different things are all kept, though their values may be equal."""
    kept = []
    by_subject: dict[tuple[Any, ...], list[Estimate]] = {}
    for each in estimates:
        alike = by_subject.setdefault((each.name, each.label, each.average, repr(each.value)), [])
        if not any(map(each.same_as, alike)):
            alike.append(each)
            kept.append(each)
    return kept


def one_for_each_group(asked: Iterable[Estimate]) -> list[Estimate]:
    """What a table of groups has room for. A metric that was asked for each class shows as its average."""
    return [each for each in asked if len(each.answer.values) == 1]


def estimates_in(answer: Answer) -> list[Estimate]:
    return [Estimate(answer, index=index) for index in range(len(answer.values))]
