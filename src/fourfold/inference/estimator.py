"""What every source of estimates has in common."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inference.sample import Sample
from fourfold.metrics.catalogue import UndefinedError

_NO_SPREAD = 1e-12  # rounding alone, which changes with the order of sums, stays under this
_MEANT_FOR = {
    "wilson": "a plain share of rows",
    "exact": "a plain share of rows",
    "delong": "a whole ROC AUC",
}


class MetricEstimator:
    """Answers questions about one model on one sample."""

    sample: Sample  # says which classes have rows, and so why a value is undefined
    independent = True  # whether rows have equal weight and no clusters, as exact methods assume

    def values(self, question: Question) -> Floats:
        return question.values(self.sample)

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        raise NotImplementedError

    def fits(self, question: Question, interval: str) -> bool:
        return interval == "bootstrap"

    def counts(self, question: Question) -> tuple[Floats, Floats] | None:
        """The part and the whole, if the answer is one count of rows over another."""
        return None

    def error_bounds(self, question: Question) -> Floats | None:
        """How far bins can have moved each value, or NaN where that is not known. None without bins."""
        return None

    def check(self, question: Question, method: Method) -> None:
        """Refuse a method that does not apply, at once and not when the interval is first read."""
        if method.interval is None:
            return
        asked = f'`interval="{method.interval}"`'
        if not self.fits(question, method.interval):
            raise InputError(
                f"{asked} is for {_MEANT_FOR.get(method.interval, 'other data')}, which this "
                f"{question.metric.name} is not. Leave it out to get the default."
            )
        if method.interval == "exact" and not self.independent:
            raise InputError(
                f"{asked} needs independent rows of equal weight, so it does not go with `weight=` or "
                "`cluster=`. If a weight is a number of rows, use `count=`."
            )

    def bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        """Intervals that hold their values and stay inside the metric's range."""
        if question.metric.no_interval or np.isnan(values).all():
            return Bounds.absent(values, question.metric.no_interval)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            bounds = self.raw_bounds(question, values, method)
            if bounds.method is None:
                return bounds
            flat = ~(bounds.high > bounds.low)
            if method.interval is not None and (flat & ~np.isnan(values)).any():
                # No resample of a sample without errors has one.
                default = self.raw_bounds(question, values, replace(method, interval=None, resamples=None))
                bounds.hold(np.where(flat, default.low, np.nan), np.where(flat, default.high, np.nan))
            fixed = ~(bounds.hold(values).high - bounds.low > _NO_SPREAD * np.minimum(np.abs(values), 1))
        costs = self.sample.costs if question.metric.needs == "costs" else None
        ends = question.metric.bounds if costs is None else (costs.table.min(), costs.table.max())
        for limit in bounds.low, bounds.high:
            np.clip(limit, *ends, out=limit)
            limit[fixed | np.isnan(values)] = np.nan
        bounds.reason = bounds.reason or "The classes or the options fix it, so it does not vary."
        return bounds


class Unavailable(MetricEstimator):
    """For the metrics that this kind of data cannot give."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def values(self, question: Question) -> Floats:
        raise UndefinedError(self.reason)

    def fits(self, question: Question, interval: str) -> bool:
        return True


class PointsOnly(MetricEstimator):
    """For a table whose number of rows is unknown."""

    def __init__(self, sample: Sample, reason: str) -> None:
        self.sample, self.reason = sample, reason

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        return Bounds.absent(values, self.reason)

    def fits(self, question: Question, interval: str) -> bool:
        return True


class Spanning(MetricEstimator):
    """The values of one estimator, with intervals that also span another's."""

    def __init__(self, own: MetricEstimator, other: MetricEstimator) -> None:
        self.own, self.other = own, other
        self.sample, self.independent = own.sample, own.independent

    def fits(self, question: Question, interval: str) -> bool:
        return self.own.fits(question, interval)

    def counts(self, question: Question) -> tuple[Floats, Floats] | None:
        return self.own.counts(question)

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        other = self.other.bounds(question, self.other.values(question), method)
        return self.own.raw_bounds(question, values, method).hold(other.low, other.high)
