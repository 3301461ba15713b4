"""Logistic regression of an outcome on one column, by weighted maximum likelihood."""

import math
from typing import NamedTuple

import numpy as np

from fourfold.arrays import Floats

_AT_A_TIME = 1 << 15  # rows, so that the many steps stay in the processor's cache
_MOST_STEPS = 200
_SETTLED = 1e-6  # Newton's next step would be about the square of this


class Line(NamedTuple):
    intercept: float
    slope: float
    centre: float  # the column's mean, with each row weighted by its information
    information: float  # on the slope


@np.errstate(over="ignore")
def expit(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds))


def fit_intercept(offset: Floats, outcome: Floats, weight: Floats) -> float:
    """What must be added to these log odds for the fitted positives to equal the observed ones."""
    from scipy.optimize import brentq

    observed, overall = float(weight @ outcome), _overall_log_odds(outcome, weight)

    def excess(intercept: float) -> float:
        return sum(float(weight[s] @ expit(intercept + offset[s])) for s in _spans(len(offset))) - observed

    return float(brentq(excess, overall - offset.max() - 1, overall - offset.min() + 1, maxiter=1000))


def fit_line(x: Floats, outcome: Floats, weight: Floats) -> Line:
    """By Newton's method. The two outcomes' values of `x` must overlap, or there is no best line."""
    mean = float(np.average(x, weights=weight))
    scale = math.sqrt(np.average((x - mean) ** 2, weights=weight))
    z = (x - mean) / scale
    coefficients = np.array([_overall_log_odds(outcome, weight), 0])
    loss, gradient, information = _likelihood(coefficients, z, outcome, weight)
    step = np.linalg.solve(information, gradient)
    for _ in range(_MOST_STEPS):
        if np.abs(step).max() < _SETTLED:
            break
        trial = _likelihood(coefficients + step, z, outcome, weight)
        if trial[0] > loss * (1 + 1e-12):  # the step overshot
            step /= 2
            continue
        coefficients, (loss, gradient, information) = coefficients + step, trial
        step = np.linalg.lstsq(information, gradient)[0]
    intercept, slope = coefficients + step
    centre = information[0, 1] / information[0, 0]
    on_slope = (information[1, 1] - centre * information[0, 1]) * scale**2
    return Line(intercept - slope * mean / scale, slope / scale, mean + centre * scale, on_slope)


def _likelihood(
    coefficients: Floats, z: Floats, outcome: Floats, weight: Floats
) -> tuple[float, Floats, Floats]:
    """Minus the log likelihood, the log likelihood's gradient, and the information matrix."""
    sums = np.zeros(6)
    for span in _spans(len(z)):
        x, y, w = z[span], outcome[span], weight[span]
        log_odds = coefficients[0] + coefficients[1] * x
        fitted = expit(log_odds)
        loss = np.maximum(log_odds, 0) - y * log_odds - np.log(np.maximum(fitted, 1 - fitted))
        residuals, variance = w * (y - fitted), w * fitted * (1 - fitted)
        sums += w @ loss, residuals.sum(), residuals @ x, variance.sum(), variance @ x, (variance * x) @ x
    return float(sums[0]), sums[1:3], sums[[3, 4, 4, 5]].reshape(2, 2)


def _overall_log_odds(outcome: Floats, weight: Floats) -> float:
    return math.log((weight @ outcome) / (weight @ (1 - outcome)))


def _spans(rows: int) -> list[slice]:
    return [slice(start, start + _AT_A_TIME) for start in range(0, rows, _AT_A_TIME)]
