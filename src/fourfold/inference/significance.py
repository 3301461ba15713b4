"""Tests on one confusion matrix, as R's caret computes them."""

import math
from dataclasses import dataclass

import numpy as np

from fourfold.arrays import Floats
from fourfold.inference.design import Design
from fourfold.inference.limits import NO_SPREAD
from fourfold.inference.means import Mean
from fourfold.inference.of_labels import LabelInference
from fourfold.inference.resampling import generator
from fourfold.inputs.roles import ACTUAL, PREDICTED
from fourfold.metrics.overall import accuracy, no_information_rate
from fourfold.summaries.keys import combine_keys, renumbered

_SWAPS = 2000
_NO_SPREAD = "There are too few rows or clusters to tell how the gain varies."
TESTS = ("no_information", "symmetry")


@dataclass(frozen=True)
class Significance:
    """The result of a test. The p-value is NaN, with a reason, if the test does not apply."""

    name: str
    p_value: float
    method: str
    statistic: float = math.nan
    degrees_of_freedom: int | None = None
    reason: str | None = None


def no_information(inference: LabelInference) -> Significance:
    """One-sided: is accuracy above the share of the largest class?"""
    from scipy.special import betainc, stdtr

    sample, design = inference.sample, inference.design
    right, baseline = float(accuracy(sample.outcomes)), float(no_information_rate(sample.outcomes))
    if design.is_independent:
        hits = right * sample.rows
        p_value = float(betainc(hits, sample.rows - hits + 1, baseline)) if hits else 1.0
        return Significance("no_information", p_value, "binomial", right)

    # The model against one that always answers the largest class, on the same rows.
    actual, predicted = design.entries.codes[ACTUAL], design.entries.codes[PREDICTED]
    is_largest = actual == sample.outcomes.actual.argmax()
    gain = Mean((actual == predicted).astype(float) - is_largest, design)
    error, degrees = math.sqrt(design.variance(gain.effects)), design.degrees_of_freedom([None])
    if gain.value > NO_SPREAD and (error < NO_SPREAD or not degrees):
        return Significance("no_information", math.nan, "t", right, reason=_NO_SPREAD)
    p_value = float(stdtr(degrees, -gain.value / error)) if error >= NO_SPREAD and degrees else 1.0
    return Significance("no_information", p_value, "t", right)


def symmetry(inference: LabelInference) -> Significance:
    """Is A taken for B as often as B for A? McNemar's test for two classes, and Bowker's for more."""
    from scipy.special import chdtrc

    size, entries = inference.sample.size, inference.design.entries
    method = "mcnemar" if size == 2 else "bowker"
    wrong = Design(entries.take(entries.codes[ACTUAL] != entries.codes[PREDICTED]))
    if not len(wrong.entries):
        return Significance("symmetry", math.nan, method, reason="There are no errors to compare.")
    # Only the pairs that are ever confused count. With any other, caret has no answer.
    actual, predicted = wrong.entries.codes[ACTUAL], wrong.entries.codes[PREDICTED]
    pair, pairs = renumbered(
        combine_keys([np.minimum(actual, predicted), np.maximum(actual, predicted)], [size] * 2)
    )
    if wrong.is_clustered:
        return _by_swapping(wrong.units(pairs).table(pair, pairs, np.sign(actual - predicted)))
    excess = np.abs(np.bincount(pair, wrong.weight * np.sign(actual - predicted)))
    if size == 2 and entries.squares is None:
        excess = np.maximum(excess - 1, 0)  # the continuity correction
    statistic = float((excess**2 / np.bincount(pair, wrong.squares)).sum())
    return Significance("symmetry", float(chdtrc(pairs, statistic)), method, statistic, pairs)


def _by_swapping(excess: Floats) -> Significance:
    """Bowker's statistic, against its values when whole clusters swap actual and predicted.

    `excess` is shaped (cluster, pair of classes).
    """
    spread, clusters = np.maximum((excess**2).sum(axis=0), np.finfo(float).tiny), len(excess)
    signs = np.vstack([np.ones(clusters), generator(0, "swaps").choice([-1, 1], (_SWAPS, clusters))])
    statistics = np.array([((row @ excess) ** 2 / spread).sum() for row in signs])
    p_value = float(np.mean(statistics >= statistics[0] * (1 - 1e-12)))
    return Significance("symmetry", p_value, "cluster permutation", float(statistics[0]))
