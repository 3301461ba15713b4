"""Differences between two estimates. An interval leaves out zero exactly when its test says so."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from fourfold.arrays import Floats
from fourfold.inference import procedures
from fourfold.inference.design import Design
from fourfold.inference.estimator import FRAGILE, Inference
from fourfold.inference.limits import NO_SPREAD, percentiles, recovered, root, student
from fourfold.inference.of_scores import RESAMPLES, is_whole_area
from fourfold.inference.procedures import Procedure
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inference.resampling import Units

FEW_ROWS = 20  # of the rarer class, under which DeLong's test takes Student's t
_NO_SPREAD = "Every row or cluster changes it alike, so there is no telling how it varies."
_SMALLEST_TAIL, _SMALLEST_Z = 1e-15, 1e-4
# From tails, how far the limits lie below and above some differences.
type Reach = Callable[[Floats], tuple[Floats, Floats]]


@dataclass(slots=True)
class Contrast(Bounds):
    """Limits for one difference, and the two-sided p-value of there being none."""

    p_value: float = math.nan

    @classmethod
    def of(cls, low: float, high: float, p_value: float, procedure: Procedure) -> Contrast:
        return cls(np.array([low]), np.array([high]), procedure, None, p_value)

    @classmethod
    def none(cls, reason: str | None, p_value: float = math.nan) -> Contrast:
        return cls(np.array([np.nan]), np.array([np.nan]), None, reason, p_value)

    @classmethod
    def by_student(
        cls, value: float, variance: float, degrees: float, method: Method, procedure: Procedure
    ) -> Contrast:
        from scipy.special import stdtr

        if not math.isfinite(variance):
            return cls.none(FRAGILE)
        error = math.sqrt(variance)
        if error < NO_SPREAD:
            return cls.none(_NO_SPREAD, 1 if abs(value) < NO_SPREAD else math.nan)
        reach = float(student(degrees, method.tail)) * error
        return cls.of(value - reach, value + reach, 2 * float(stdtr(degrees, -abs(value) / error)), procedure)

    @classmethod
    def with_unseen_row(
        cls,
        value: float,
        variance: float,
        degrees: float,
        shifts: Floats,
        method: Method,
        procedure: Procedure,
    ) -> Contrast:
        """Each limit is that of an even mixture: with one more row, which shifts it outwards, and without.

        That is the mid-p interval of Fay and Kim (2017), with Student's t, since a difference has two signs.
        """
        from scipy.special import stdtr

        moves = np.array([np.zeros(2), shifts])  # shaped (without or with the row, down or up)
        errors = np.sqrt(variance + moves**2)

        def beyond(reaches: Floats) -> Floats:
            chances: Floats = stdtr(degrees, (moves - reaches) / errors).mean(axis=0)
            return chances

        own = moves + student(degrees, method.tail) * errors
        below, above = root(lambda reaches: beyond(reaches) - method.tail, own[0], own[1])
        p_value = min(2 * float(beyond(np.array([value, -value])).min()), 1)
        return cls.of(value - below, value + above, p_value, procedure)

    @classmethod
    def by_reach(cls, value: Floats, reach: Reach, method: Method, procedure: Procedure) -> Contrast:
        below, above = reach(np.array([method.tail]))
        return cls(
            value - below, value + above, procedure, None, p_values_by(reach, value, method.tail).item()
        )

    def times(self, factor: float) -> Contrast:
        ends = self.low * factor + 0.0, self.high * factor + 0.0
        return replace(self, low=np.minimum(*ends), high=np.maximum(*ends))


# Two models on the same rows


@dataclass
class Pair:
    """One question on two models that have the same design. Differences are the second less the first."""

    first: Inference
    second: Inference
    question: Question
    method: Method
    for_resampling: Callable[[], Design]  # the design, such that the order of the rows changes no draw
    extra_variance: float = 0  # from outside these rows' answers, such as a tuned threshold's
    is_audit: bool = False  # whether either model's answers set the rows' weights

    def contrast(self, value: float) -> Contrast:
        first, second, question = self.first, self.second, self.question
        is_default = self.method.interval != "bootstrap"
        before, after = (each.shared_rows(question) for each in (first, second))
        if is_default and before and after and first.is_exact(question) and not self.extra_variance:
            rows = first.design.weight**2 / first.design.squares
            lost, gained, total = (
                round(rows[some].sum()) for some in (before[0] > after[0], before[0] < after[0], before[1])
            )
            return mcnemar(lost, gained, total, self.method)
        degrees = first.design.degrees_of_freedom([*first.carriers(question), *second.carriers(question)])
        if not degrees:
            return Contrast.none(first.no_interval(np.zeros(1)).reason)
        if is_default and first.spread_by(question) == "effects":
            return self._by_effects(value, degrees)
        design = self.for_resampling()
        units = design.units(max(first.cells(question), second.cells(question)))
        degrees = min(degrees, units.degrees_of_freedom)
        if is_default and first.spread_by(question) == "jackknife":
            return self._by_jackknife(value, degrees, units)
        resamples = self.method.resamples or RESAMPLES
        drawn = np.subtract(*(each.resampled(question, design, units, resamples) for each in (second, first)))
        drawn = drawn[~np.isnan(drawn)]
        # Percentiles need enough resamples to reach the tails, and some spread among them.
        if is_default or (len(drawn) + 1) * self.method.tail < 1 + 1e-9 or np.ptp(drawn) < NO_SPREAD:
            variance = float(drawn.var()) if len(drawn) else math.nan
            return self._by_student(value, variance, degrees, procedures.PAIRED_BOOTSTRAP_T)
        return self._by_percentiles(np.where(np.abs(drawn) < NO_SPREAD, 0, drawn))

    def _by_student(self, value: float, variance: float, degrees: float, procedure: Procedure) -> Contrast:
        procedure = self.first.named(procedure)
        if self._unseen_shifts is None or not NO_SPREAD**2 < variance < math.inf:
            return Contrast.by_student(value, variance, degrees, self.method, procedure)
        shifts, procedure = self._unseen_shifts, procedure.with_unseen_row()
        return Contrast.with_unseen_row(value, variance, degrees, shifts, self.method, procedure)

    @cached_property
    def _unseen_shifts(self) -> Floats | None:
        """In an audit, how far one more of the heaviest rows could lower the difference, and raise it."""
        if not self.is_audit or self.method.interval is not None:
            return None
        before, after = (each.unseen_changes(self.question) for each in (self.first, self.second))
        if before is None or after is None:
            return None
        changes = after[:, :, None] - before[:, None]
        changes = changes[np.isfinite(changes)]
        return np.array([-changes.min(initial=0), changes.max(initial=0)])

    def _by_effects(self, value: float, degrees: float) -> Contrast:
        design, question, procedure = self.first.design, self.question, procedures.PAIRED_JACKKNIFE
        effects = self.second.effects(question) - self.first.effects(question)
        if is_whole_area(question) and not design.is_clustered:
            is_normal = self.method.interval == "delong" or degrees + 1.5 > FEW_ROWS
            procedure = procedures.PAIRED_DELONG if is_normal else procedures.PAIRED_DELONG_T
            degrees = math.inf if is_normal else degrees
        elif question.metric.needs == "risks":
            procedure = procedures.PAIRED_SANDWICH
        elif question.metric.needs != "ranking" and design.is_independent:
            procedure = procedures.PAIRED_T
        elif question.metric.kind == "smooth" and design.is_weighted and self._unseen_shifts is None:
            degrees, procedure = min(degrees, design.satterthwaite(effects)), procedure.with_satterthwaite()
        return self._by_student(value, design.variance(effects), degrees, procedure)

    def _by_jackknife(self, value: float, degrees: float, units: Units) -> Contrast:
        before, after = (each.jackknifed(self.question, units) for each in (self.first, self.second))
        is_ratio = self.question.metric.kind == "ratio" and not (self.extra_variance or self.is_audit)
        if is_ratio and (found := self._of_ratios(np.log(before), np.log(after), degrees, units)):
            return found
        variance = units.spread(value, after - before)[0] + self.extra_variance
        return self._by_student(value, variance, degrees, procedures.PAIRED_JACKKNIFE)

    def _of_ratios(self, before: Floats, after: Floats, degrees: float, units: Units) -> Contrast | None:
        """A ratio's spread grows with its size, so it is found for the logarithm."""
        first, second = (each.values(self.question) for each in (self.first, self.second))
        logs = (first, before), (second, after), (second / first, after - before)
        of_first, of_second, of_quotient = (
            units.spread(float(np.log(ratio[0])), each)[0] for ratio, each in logs
        )
        if not min(of_first, of_second, of_quotient) > NO_SPREAD**2 or math.isnan(of_first + of_second):
            return None
        correlation = (of_first + of_second - of_quotient) / (2 * math.sqrt(of_first * of_second))

        def reach(tail: Floats) -> tuple[Floats, Floats]:
            factors = np.exp(np.minimum(student(degrees, tail) * np.sqrt([of_second, of_first]), 300))
            sides = (
                (ratio, ratio / factor, ratio * factor)
                for ratio, factor in zip((second, first), factors, strict=True)
            )
            return recovered(next(sides), next(sides), correlation)

        return Contrast.by_reach(
            second - first, reach, self.method, self.first.named(procedures.PAIRED_RATIO)
        )

    def _by_percentiles(self, drawn: Floats) -> Contrast:
        beyond = min(np.count_nonzero(drawn <= 0), np.count_nonzero(drawn >= 0))
        p_value = min(2 * (int(beyond) + 1) / (len(drawn) + 1), 1)
        # A hair further out, so that a p-value of exactly 1 - level goes with limits that hold zero.
        low, high = percentiles(drawn, self.method.tail - 2e-9 / len(drawn))
        return Contrast(low, high, self.first.named(procedures.PAIRED_BOOTSTRAP), None, p_value)


def mcnemar(lost: int, gained: int, rows: int, method: Method) -> Contrast:
    """McNemar's exact test, with the interval of Fay and Lumbard (2021)."""
    from scipy.special import betainc

    fewer, more = sorted((lost, gained))
    p_value = min(2 * float(betainc(more, fewer + 1, 0.5)), 1.0) if more else 1.0
    low, high = _lowest_gain(lost, gained, rows, method.tail), -_lowest_gain(gained, lost, rows, method.tail)
    return Contrast.of(low, high, p_value, procedures.MCNEMAR)


@cache
def _quadrature() -> tuple[Floats, Floats]:
    """Gauss and Legendre's nodes from 0 to 1, and their weights."""
    nodes, weights = np.polynomial.legendre.leggauss(48)
    return (nodes + 1) / 2, weights


def _lowest_gain(lost: int, gained: int, rows: int, tail: float) -> float:
    """The gain is T (2B - 1), if the models disagree on a share T of rows, of which B is gained.

    The limit is a quantile of that product, with T and B drawn from their exact confidence distributions.
    """
    from scipy.special import betainc, betaincinv, xlog1py, xlogy

    changed, (nodes, weights) = lost + gained, _quadrature()
    least = 2 * float(betaincinv(gained, lost + 1, tail)) - 1 if gained else -1.0
    a, b = (changed, rows - changed + 1) if least > 0 else (changed + 1, rows - changed)
    if not b:
        return least
    if not gained:
        return -float(betaincinv(a, b, 1 - tail))
    lowest, highest = betaincinv(a, b, [1e-12, 1 - 1e-12])

    def excess(gain: Floats) -> Floats:
        """The chance of a lower gain, less the tail. Only where T exceeds the gain's size does B matter."""
        start = min(max(abs(float(gain)), lowest), highest)
        shares, under = start + (highest - start) * nodes, betainc(a, b, start)
        log_density = xlogy(a - 1, shares) + xlog1py(b - 1, -shares)
        density = weights * np.exp(log_density - log_density.max())
        over = betainc(gained, lost + 1, np.clip((1 + gain / shares) / 2, 0, 1)) @ density / density.sum()
        found: Floats = under * (gain > 0) + (1 - under) * over - tail
        return found

    return float(root(excess, np.array(least * highest), np.array(0.0)))


def corrected_t(differences: Floats, test_to_training: float, method: Method) -> Contrast:
    """Nadeau and Bengio (2003): folds share training rows, so their mean varies more than it seems to."""
    folds = len(differences)
    variance = (1 / folds + test_to_training) * float(differences.var(ddof=1))
    return Contrast.by_student(float(differences.mean()), variance, folds - 1, method, procedures.CORRECTED_T)


# Two separate sets of rows


def p_values_by(reach: Reach, differences: Floats, tail: float) -> Floats:
    """The levels at which the intervals just reach zero. Each is on the right side of the given tail's."""
    from scipy.special import ndtr, ndtri

    def shortfall(z: Floats) -> Floats:
        below, above = reach(ndtr(-z))
        beyond: Floats = np.abs(differences) - np.where(differences > 0, below, above)
        return beyond

    given = np.full(len(differences), -ndtri(tail))
    at_given = shortfall(given)
    z = root(shortfall, given, np.where(at_given > 0, -ndtri(_SMALLEST_TAIL), _SMALLEST_Z))
    p_values: Floats = np.where(np.isnan(at_given), np.nan, np.where(z > _SMALLEST_Z, 2 * ndtr(-z), 1))
    return p_values


def holm(p_values: Floats) -> Floats:
    """Holm's (1979) adjustment for the number of tests. An undefined p-value is no test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
