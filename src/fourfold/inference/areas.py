"""The variance of ROC AUC, and intervals from it."""

import math

import numpy as np

from fourfold.arrays import Array, Floats, Mask
from fourfold.summaries.ranking import Ranking, Side, search
from fourfold.summaries.sorting import argsort


def delong_variance(ranking: Ranking, area: float) -> float:
    """DeLong, DeLong and Clarke-Pearson (1988), from the steps alone."""
    s, squared = ranking.steps, ranking.squared.steps
    behind = (s.fp + s.fp_before) / (2 * s.negatives) - (1 - area)
    of_positives = np.einsum("i,i,i", squared.gain, behind, behind)
    # Negatives lie before a step, in it, or after the last.
    after = s.tp / s.positives - area
    between = np.append(squared.fp_before[1:], squared.negatives) - squared.fp
    of_negatives = squared.fp_before[0] * area**2 + np.einsum("i,i,i", between, after, after)
    if s.fp is not s.fp_before:
        of_negatives += (squared.fp - squared.fp_before) @ (after - s.gain / (2 * s.positives)) ** 2
    return float(
        sum(
            _scale(side) ** 2 * spread
            for side, spread in zip(_sides(ranking), (of_positives, of_negatives), strict=True)
        )
    )


def influence(ranking: Ranking, area: float, scores: Array, is_positive: Mask) -> Floats:
    """What a unit of each entry's weight adds to the area. DeLong's variance is the sum of their squares."""
    effects = np.empty(len(scores))
    for (own, other), chosen in zip(
        (_sides(ranking), _sides(ranking)[::-1]), (is_positive, ~is_positive), strict=True
    ):
        index = np.flatnonzero(chosen)
        index = index[argsort(scores[index])]
        rising = scores[index]
        above = sum(other.from_index(search(other.scores, rising, how)) for how in ("left", "right"))
        share = above / (2 * other.total)
        effects[index] = ((1 - share if own is ranking.positive else share) - area) * _scale(own)
    return effects


def _sides(ranking: Ranking) -> tuple[Side, Side]:
    return ranking.positive, ranking.negative


def _scale(side: Side) -> float:
    """One over the side's weight, with Bessel's correction."""
    return math.sqrt(side.rows / (side.rows - 1) if side.rows > 1.001 else 0) / side.total


def logit_limits(area: float, reach: float) -> tuple[float, float]:
    if not 0 < area < 1:
        return area, area
    factor = math.exp(min(reach / (area * (1 - area)), 700))
    return area / (area + (1 - area) * factor), area / (area + (1 - area) / factor)


def newcombe_limits(area: float, positives: float, negatives: float, z: float) -> tuple[float, float]:
    """Newcombe (2006), method 5: the areas that lie z of their own standard errors from this one."""
    others = max((positives + negatives) / 2 - 1, 0)

    def limit(outside: float) -> float:
        inside = area
        for _ in range(50):
            a = (inside + outside) / 2
            variance = a * (1 - a) * (1 + others * ((1 - a) / (2 - a) + a / (1 + a))) / positives / negatives
            inside, outside = (a, outside) if (a - area) ** 2 <= z * z * variance else (inside, a)
        return inside

    return limit(0), limit(1)
