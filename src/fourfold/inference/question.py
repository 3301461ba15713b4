"""What is to be estimated, and how."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from fourfold.arrays import Floats, Ints, Mask
from fourfold.errors import InputError
from fourfold.inference.procedures import Procedure
from fourfold.inference.sample import Sample, tables_of
from fourfold.metrics.averages import average
from fourfold.metrics.catalogue import Metric
from fourfold.metrics.outcomes import Outcomes
from fourfold.options import Options

# Sets of outcomes, among TP, FN, FP and TN.
POSITIVES, NEGATIVES = np.array([True, True, False, False]), np.array([False, False, True, True])
FLAGGED = np.array([True, False, True, False])


class Share(NamedTuple):
    """One count of rows over another: which of TP, FN, FP and TN are in each."""

    part: Mask
    whole: Mask

    def of(self, tables: Floats) -> Floats:
        """For tables shaped (4, ...)."""
        values: Floats = tables[self.part].sum(axis=0) / tables[self.whole].sum(axis=0)
        return values


RIGHT = Share(np.array([True, False, False, False]), POSITIVES)  # of a table that has only TP and FN


@dataclass(slots=True)
class Question:
    """A metric of the whole matrix, or an average of it, or its value for each of some classes."""

    metric: Metric
    options: Mapping[str, Any]
    average: str | None = None
    classes: Ints | None = None

    def values(self, sample: Sample) -> Floats:
        """One value for each class asked about, or else a single one."""
        return np.asarray(self.of(sample.outcomes, sample), float).reshape(-1)

    @property
    def share(self) -> Share | None:
        """What the metric is in a 2 x 2 table, if it is a share of that table's rows."""
        if self.metric.kind != "proportion":
            return None
        lone_rows = Outcomes.one_against_rest(np.eye(4), 1, both=not self.metric.per_class)
        part, whole = np.reshape(self.metric.function(lone_rows, **self.options), (2, 4))
        is_of_rows = set(part) | set(whole) | set(whole - part) <= {0, 1}
        return Share(part > 0, whole > 0) if is_of_rows else None

    def about(self, position: int) -> Question:
        """The metric for one class."""
        return replace(self, average=None, classes=np.array([position]))

    def of(self, c: Outcomes, sample: Sample) -> Floats:
        """Shaped (..., class) if classes are asked about, and otherwise (...)."""
        return (
            self.of_matrices(c)
            if self.classes is None
            else self.of_tables(tables_of(c, self.classes), sample)
        )

    def of_matrices(self, c: Outcomes) -> Floats:
        if self.average is None:
            return self.metric(c, **self.options)
        return average(self.metric, c, self.average, **self.options)

    def of_tables(self, tables: Floats, sample: Sample) -> Floats:
        values = self.metric(self.as_outcomes(tables, sample), **self.options)
        return values[..., 0] if self.metric.per_class else values

    def as_outcomes(self, tables: Floats, sample: Sample) -> Outcomes:
        c = Outcomes.one_against_rest(tables, sample.rows, both=not self.metric.per_class)
        if self.metric.needs == "costs" and sample.costs is not None and self.classes is not None:
            if len(self.classes) > 1 or sample.size > 2:
                raise InputError(
                    f"{self.metric.name} describes the whole matrix, not one class against the rest."
                )
            c.costs = sample.costs.against_rest(int(self.classes[0]))
        return c


@dataclass(slots=True)
class Method:
    """How an interval is to be made. None stands for the metric's default."""

    level: float = 0.95
    seed: int = 0
    interval: str | None = None
    resamples: int | None = None

    @classmethod
    def of(cls, options: Options) -> Method:
        return cls(options.level, options.seed, options.interval, options.resamples)

    def adapted(self, interval: str | None, resamples: int | None, fits: Callable[[str], bool]) -> Method:
        """With what one question asks for. An interval that was set for all holds only where it fits."""
        method = self
        if interval is not None:
            method = replace(method, interval=Options(interval=interval).interval)
        elif method.interval is not None and not fits(method.interval):
            method = replace(method, interval=None)
        return (
            method if resamples is None else replace(method, resamples=Options(resamples=resamples).resamples)
        )

    @property
    def tail(self) -> float:
        return (1 - self.level) / 2

    @property
    def z(self) -> float:
        return -NormalDist().inv_cdf(self.tail)


@dataclass(slots=True)
class Bounds:
    """Intervals for a question's values. They are NaN where there is none."""

    low: Floats
    high: Floats
    procedure: Procedure | None
    reason: str | None = None  # why a value that is defined has no interval

    @classmethod
    def absent(cls, values: Floats, reason: str | None) -> Bounds:
        return cls(np.full_like(values, np.nan), np.full_like(values, np.nan), None, reason)

    @property
    def method(self) -> str | None:
        return None if self.procedure is None else self.procedure.name

    def hold(self, *points: Floats) -> Bounds:
        """Widen the intervals to hold these points. A NaN is passed over."""
        for point in points:
            self.low, self.high = np.fmin(self.low, point), np.fmax(self.high, point)
        return self
