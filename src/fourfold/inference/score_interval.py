"""The score interval for any smooth metric of a 2 x 2 table (Lang 2008).

A value is inside if the most likely table that has it passes Pearson's test. For a share, that is Wilson's
interval. Such a table has `rows / (1 - multiplier * slope)` rows in each cell, where `slope` is the metric's
gradient at that table. So the fit is repeated until the gradient settles.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.arrays import Array, Floats, Mask

# From tables shaped (4, ..., table) to values shaped (..., table).
type Statistic = Callable[[Floats], Floats]

SAME_ACTUAL, SAME_PREDICTED = [1, 0, 3, 2], [2, 3, 0, 1]  # for each outcome, the other one in that class
_NUDGE = 2e-5  # of the finite differences, as a share of the margins
_NUDGES = np.hstack([np.eye(4), 2 * np.eye(4), np.zeros((4, 1))])[:, :, None]
_TRACE = 1e-12  # of a row, which keeps a formula defined where a margin is empty
_SETTLED = 1e-6
_MOST_FITS = 100
_AT_A_TIME = 1 << 16  # cells, so that the many steps stay in the processor's cache


@dataclass
class Counts:
    """Arrays are shaped (stratum, kind of row, outcome, table). The outcomes are TP, FN, FP and TN."""

    rows: Floats
    unit: Floats  # what a row weighs; 0 where there can be none
    is_fixed: Mask | None  # shaped (stratum, 1, 1, table): whether the design sets the stratum's weight
    prevalence: Floats | None  # of each table's population, if it is given

    def take(self, tables: Array) -> Counts:
        is_fixed, prevalence = (
            None if each is None else each[..., tables] for each in (self.is_fixed, self.prevalence)
        )
        return Counts(self.rows[..., tables], self.unit[..., tables], is_fixed, prevalence)  # type: ignore[arg-type]

    def is_even(self, outcomes: Mask) -> Mask:
        """For each table, whether these outcomes' rows are a simple random sample of equal weight."""
        unit = self.unit[:, :, outcomes]
        heaviest = unit.max(axis=(0, 1, 2))
        is_even: Mask = ((unit == 0) | (unit > heaviest * (1 - 1e-9))).all(axis=(0, 1, 2))
        is_even &= unit.any(axis=(1, 2)).sum(axis=0) == 1
        return is_even

    def evaluate(self, statistic: Statistic, fit: Floats) -> tuple[Floats, Floats]:
        """The statistic of the tables with these rows, and what one more row in each cell would add to it."""
        unit, weight = self.unit, (fit + _TRACE) * self.unit
        if self.is_fixed is not None:
            totals = weight.sum(axis=(1, 2), keepdims=True)
            scale = np.where(self.is_fixed, (self.rows * unit).sum(axis=(1, 2), keepdims=True) / totals, 1)
            unit, weight = unit * scale, weight * scale
        values, slopes = gradient(at_prevalence(statistic, self.prevalence), weight.sum(axis=(0, 1)))
        if self.is_fixed is not None:  # a row takes its weight from the rest of its stratum
            mean = (weight * slopes).sum(axis=(1, 2), keepdims=True) / (totals * scale)
            slopes = slopes - np.where(self.is_fixed, mean, 0)
        return values, unit * slopes


def rescaling(tables: Floats, prevalence: Any) -> Any:
    """What brings tables shaped (4, ...) to a prevalence, if there is one."""
    if prevalence is None:
        return 1
    positives, negatives = tables[0] + tables[1], tables[2] + tables[3]
    factors = np.array([prevalence / positives, (1 - prevalence) / negatives])
    return factors.repeat(2, axis=0) * (positives + negatives)


def at_prevalence(statistic: Statistic, prevalence: Floats | None) -> Statistic:
    if prevalence is None:
        return statistic
    return lambda tables: statistic(tables * rescaling(tables, prevalence))


def gradient(statistic: Statistic, tables: Floats) -> tuple[Floats, Floats]:
    """The values for tables shaped (4, table), and their slopes in each cell."""
    step = _NUDGE * (tables + np.minimum(tables[SAME_ACTUAL], tables[SAME_PREDICTED]))
    step = np.where(step > 0, step, _NUDGE * tables.sum(axis=0))
    values = statistic(tables[:, None] + _NUDGES * step[:, None])
    # Upwards only, since a cell may be empty.
    slopes = (4 * (values[:4] - values[8]) - (values[4:8] - values[8])) / (2 * step)
    return values[8], np.where(np.isfinite(slopes), slopes, 0)


def score_limits(statistic: Statistic, counts: Counts, z: Floats) -> tuple[Floats, Floats]:
    """Each table has its own `z`, which grows with a design effect."""
    limits, size = np.empty((2, len(z))), max(1, _AT_A_TIME // math.prod(counts.rows.shape[:-1]))
    for start in range(0, len(z), size):
        some = np.arange(start, min(start + size, len(z)))
        both, side = np.tile(some, 2), np.repeat([-1.0, 1.0], len(some))
        limits[:, some] = _limits(statistic, counts.take(both), side, z[both] ** 2).reshape(2, -1)
    return limits[0], limits[1]


def _limits(statistic: Statistic, counts: Counts, side: Floats, critical: Floats) -> Floats:
    limits, open_ = np.empty(len(side)), np.arange(len(side))
    fit, damping = counts.rows + 0.5 * (counts.unit > 0), np.ones(len(side))
    earlier = np.zeros_like(fit)
    for number in range(_MOST_FITS):
        limits[open_], slopes = counts.evaluate(statistic, fit)
        move = _fit(counts.rows, side * slopes, critical) - fit
        relative = move / np.sqrt(fit + 1)
        if number > 1:  # Aitken's rule, since small tables make the plain steps overshoot
            change = earlier - relative
            ratio = _dot(earlier, change) / _dot(change, change)
            damping = np.minimum(damping * np.where(ratio > 0, np.minimum(ratio, 2), 2), 1)
        fit, earlier = fit + damping * move, relative
        moves = _dot(relative, relative) * damping**2 > _SETTLED**2
        if not moves.any():
            break
        if not moves.all():
            counts, fit, earlier = counts.take(moves), fit[..., moves], earlier[..., moves]
            open_, side, critical, damping = open_[moves], side[moves], critical[moves], damping[moves]
    return limits


def _fit(rows: Floats, slopes: Floats, critical: Floats) -> Floats:
    """The most likely rows in the direction of these slopes whose Pearson statistic is `critical`."""
    shape = rows.shape
    rows, slopes = rows.reshape(-1, shape[-1]), slopes.reshape(-1, shape[-1])
    # No one cell may pass the critical value. That bounds the multiplier, and Newton's steps lower it.
    root = np.sqrt(critical * (critical + 4 * rows))
    bounds = 2 * critical / (np.abs(slopes) * root + slopes * critical)
    ceiling = np.where(bounds > 0, bounds, np.inf).min(axis=0)
    multiplier = np.where(np.isfinite(ceiling), ceiling, 0)
    filled = np.where(rows > 0, slopes, 0)
    for _ in range(_MOST_FITS):
        tilt = multiplier * filled
        growth = 1 / (1 - tilt)
        terms = rows * tilt * tilt * growth
        pearson = terms.sum(axis=0)
        excess = np.maximum(pearson - critical, 0)
        if not (excess > _SETTLED * critical).any():
            break
        multiplier = multiplier * (
            1 - excess / np.maximum((terms * (1 + growth)).sum(axis=0), excess + _TRACE)
        )
    # An empty cell gets rows only if it is the steepest. It then takes up the rest of the statistic.
    is_steepest = (rows == 0) & (multiplier * slopes > 1 - _SETTLED)
    rest = np.maximum(critical - pearson, 0) / np.maximum(is_steepest.sum(axis=0), 1)
    fit: Floats = (rows * growth + is_steepest * rest).reshape(shape)
    return fit


def _dot(first: Floats, second: Floats) -> Floats:
    total: Floats = np.einsum("ijkt,ijkt->t", first, second)
    return total
