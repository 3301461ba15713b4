"""What every source of estimates has in common."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from fourfold.arrays import Floats, Mask
from fourfold.errors import InputError
from fourfold.inference import procedures
from fourfold.inference.design import Carrier, Design
from fourfold.inference.limits import NO_SPREAD, student, wilson_by_variance
from fourfold.inference.procedures import Procedure
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inference.resampling import Units
from fourfold.inference.sample import Sample
from fourfold.inference.tables import ONE_CLUSTER
from fourfold.metrics.catalogue import UndefinedError

FRAGILE = "Without one of its rows or clusters it would be undefined or infinite, so its spread is unknown."
ONE_ROW = "It rests on a single row, so there is no telling how rows differ."
_MEANT_FOR = {
    "wilson": "a plain share of rows",
    "exact": "a plain share of rows",
    "bootstrap": "a metric that is quick to work out again",
    "delong": "a whole ROC AUC",
}


class MetricEstimator:
    """Answers questions about one model on one sample."""

    sample: Sample  # says which classes have rows, and so why a value is undefined

    def values(self, question: Question) -> Floats:
        return question.values(self.sample)

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        raise NotImplementedError

    def fits(self, question: Question, interval: str) -> bool:
        return interval == "bootstrap"

    def is_exact(self, question: Question) -> bool:
        """Whether the rows are whole, independent and of equal weight, as exact methods assume."""
        return True

    def counts(self, question: Question) -> tuple[Floats, Floats] | None:
        """The part and the whole, if the answer is one count of rows over another."""
        return None

    def error_bounds(self, question: Question) -> Floats | None:
        """How far bins can have moved each value, or NaN where that is not known. None without bins."""
        return None

    def ends(self, question: Question) -> tuple[float, float]:
        """The least and the greatest value that the metric can have on this data."""
        costs = self.sample.costs if question.metric.needs == "costs" else None
        if costs is None:
            return question.metric.bounds
        return float(costs.table.min()), float(costs.table.max())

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
        if method.interval == "exact" and not self.is_exact(question):
            raise InputError(
                f"{asked} needs independent rows of equal weight, so it does not go with `weight=`, "
                "`cluster=`, `strata=` or a tuned threshold. If a weight is a number of rows, use `count=`."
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
            fixed = ~(bounds.hold(values).high - bounds.low > NO_SPREAD * np.minimum(np.abs(values), 1))
        for limit in bounds.low, bounds.high:
            np.clip(limit, *self.ends(question), out=limit)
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


class Inference(MetricEstimator):
    """Intervals under a design. Its methods are also what it takes to pair two models on the same rows."""

    design: Design

    def is_exact(self, question: Question) -> bool:
        return self.design.is_independent and self.design.entries.has_whole_rows

    def carriers(self, question: Question) -> list[Carrier]:
        """The sets of rows that the estimate rests on. The one with the fewest units limits what is known."""
        return [None]

    def cells(self, question: Question) -> int:
        """How many numbers a resample takes."""
        raise NotImplementedError

    def resampled(self, question: Question, design: Design, units: Units, resamples: int) -> Floats:
        """Shaped (resample, ...): the values in bootstrap resamples of the units, which are the design's."""
        raise NotImplementedError

    def spread_by(self, question: Question) -> Literal["effects", "jackknife", "bootstrap"]:
        """How the variance is found, and so which of the next two methods applies, if either does."""
        raise NotImplementedError

    def effects(self, question: Question) -> Floats:
        """What a unit of each entry's weight adds to the value."""
        raise NotImplementedError

    def jackknifed(self, question: Question, units: Units) -> Floats:
        """The value without each unit."""
        raise NotImplementedError

    def shared_rows(self, question: Question) -> tuple[Mask, Mask] | None:
        """For a share whose whole no model can change: which entries are in its part, and in its whole."""
        return None

    def unseen_changes(self, question: Question) -> Floats | None:
        """In an audit, what one more of the heaviest rows might add, shaped (actual class, output)."""
        return None

    def no_interval(self, values: Floats) -> Bounds:
        """For an estimate that rests on one unit."""
        return Bounds.absent(values, ONE_CLUSTER if self.design.is_clustered else ONE_ROW)

    def named(self, procedure: Procedure) -> Procedure:
        return procedure.over_clusters() if self.design.is_clustered else procedure


def limits_by_variance(
    value: float, variance: float, degrees: float, ends: tuple[float, float], method: Method, bias: float = 0
) -> tuple[float, float, Procedure]:
    """On the scale that suits a metric's range, from its jackknife variance."""
    if math.isfinite(ends[1] - ends[0]):
        procedure = procedures.CORRECTED_JACKKNIFE if bias else procedures.JACKKNIFE
        return *wilson_by_variance(value, variance, degrees, ends, method, bias), procedure
    reach = float(student(degrees, method.tail)) * math.sqrt(variance)
    if ends[0] == 0 and value > 0:
        factor = math.exp(min(reach / value, 700))
        return value / factor, value * factor, procedures.JACKKNIFE_LOG
    return value - reach, value + reach, procedures.JACKKNIFE_T
