"""Calibration of one class's predicted risks, as validations of clinical prediction models report it.

Each formula returns a `Fit`: the value, and each row's influence on it, from which its interval follows.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from fourfold.arrays import Floats
from fourfold.metrics.catalogue import UndefinedError, metric
from fourfold.metrics.forecasts import Forecasts
from fourfold.metrics.logistic import expit, fit_intercept, fit_line
from fourfold.metrics.probabilities import require_clip
from fourfold.metrics.working import Working

_VAN_CALSTER = "Van Calster and others (2019), Calibration: the Achilles heel of predictive analytics"
_COX = f"Cox (1958), Two further applications of a model for binary regression; {_VAN_CALSTER}"
_CERTAIN = 1e100  # log odds beyond this stand for a probability of exactly 0 or 1

of_risks = partial(metric, needs="risks", per_class=True)


class Fit(NamedTuple):
    value: float
    # For each row. To first order, the value varies between samples as the mean of these does.
    influence: Callable[[], Floats]


NO_FIT = Fit(math.nan, lambda: np.full(1, math.nan))


class _Regression(NamedTuple):
    """The rows as a logistic regression of the outcome on the log odds takes them."""

    log_odds: Floats
    outcome: Floats
    weight: Floats

    @classmethod
    def of(cls, f: Forecasts, clip: float | None) -> _Regression:
        """A risk of exactly 0 or 1 that came true fits every rising line alike, so it gets no weight."""
        require_clip(clip)
        risk = f.probabilities[0].astype(float, copy=False)
        risk = risk if clip is None else risk.clip(clip, 1 - clip)
        log_odds = np.log(risk / (1 - risk)) if f.log_odds is None or clip is not None else f.log_odds[0]
        weight = np.ones(len(risk)) if f.weight is None else f.weight
        if (is_certain := np.abs(log_odds) > _CERTAIN).any():
            if ((log_odds > 0) != f.is_positive)[is_certain].any():
                raise UndefinedError("A row gave its actual class a probability of 0. Set `clip=`.")
            log_odds, weight = np.where(is_certain, 0, log_odds), np.where(is_certain, 0, weight)
        if not (weight[f.is_positive].any() and weight[~f.is_positive].any()):
            raise UndefinedError("It needs rows with and without the outcome, at risks other than 0 and 1.")
        return cls(log_odds, f.is_positive.astype(float), weight)


@of_risks(
    formula="b in the logistic regression logit(outcome) = a + b * logit(probability)",
    source=_COX,
)
def calibration_slope(f: Forecasts, clip: float | None = None) -> Fit:
    """Whether the risks are spread as they should be: 1 is ideal, and under 1 they are too extreme."""
    log_odds, outcome, weight = _Regression.of(f, clip)
    positives, negatives = (log_odds[(weight > 0) & side] for side in (f.is_positive, ~f.is_positive))
    if positives.min() >= negatives.max() or negatives.min() >= positives.max():
        raise UndefinedError("The two classes' risks are all equal or do not overlap, so no slope fits best.")
    line = fit_line(log_odds, outcome, weight)
    if line.slope <= 0 and not weight.all():
        raise UndefinedError("The risks of exactly 0 and 1 contradict the trend of the rest. Set `clip=`.")

    def influence() -> Floats:
        log_odds, outcome, weight = _Regression.of(f, clip)
        residuals = outcome - expit(line.intercept + line.slope * log_odds)
        return residuals * (log_odds - line.centre) * (weight > 0) * (f.total / line.information)

    return Fit(line.slope, influence)


@of_risks(
    aliases=["calibration_in_the_large", "citl"],
    formula="a in the logistic regression logit(outcome) = a + logit(probability)",
    source=_COX,
)
def calibration_intercept(f: Forecasts, clip: float | None = None) -> Fit:
    """Whether the risks are right on the whole: 0 is ideal, and under 0 they are too high."""
    intercept = fit_intercept(*_Regression.of(f, clip))

    def influence() -> Floats:
        log_odds, outcome, weight = _Regression.of(f, clip)
        fitted = expit(intercept + log_odds)
        found: Floats = (outcome - fitted) * (weight > 0) * (f.total / (weight @ (fitted * (1 - fitted))))
        return found

    return Fit(intercept, influence)


def _observed_and_expected(f: Forecasts) -> tuple[float, float]:
    observed, expected = (
        float(each.sum(dtype=float) if f.weight is None else f.weight @ each)
        for each in (f.is_positive, f.probabilities[0])
    )
    return observed, expected


@of_risks(
    title="O/E ratio",
    aliases=["o/e", "o/e_ratio", "observed_expected_ratio"],
    formula="observed positives / sum(probability)",
    bounds=(0, math.inf),
    source="Riley and others (2021), Minimum sample size for external validation of a clinical prediction "
    "model with a binary outcome",
    working=lambda f, value: Working.of(
        "{} / {}", dict(zip(("observed", "expected"), _observed_and_expected(f), strict=True))
    ),
)
def oe_ratio(f: Forecasts) -> Fit:
    """The positives observed over those expected: 1 is ideal, and under 1 the risks are too high."""
    observed, expected = _observed_and_expected(f)
    if not expected:
        raise UndefinedError("Every risk is 0.")
    ratio = observed / expected
    return Fit(
        ratio, lambda: (f.is_positive - ratio * f.probabilities[0].astype(float)) * (f.total / expected)
    )
