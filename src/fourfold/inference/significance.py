"""Tests on one confusion matrix, as R's caret computes them."""

import math
from dataclasses import dataclass

import numpy as np

from fourfold.inference.blocks import Blocks, generator, renumbered
from fourfold.inference.clusters import ClusterInference, most_blocks
from fourfold.inference.intervals import Inference
from fourfold.inputs.roles import ACTUAL, PREDICTED
from fourfold.metrics.overall import accuracy, no_information_rate
from fourfold.summaries.summary import Summary

_SWAPS = 2000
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


def no_information(inference: Inference) -> Significance:
    """One-sided: is accuracy above the share of the largest class?"""
    sample = inference.sample
    right, baseline = float(accuracy(sample.outcomes)), float(no_information_rate(sample.outcomes))
    if not inference.independent:
        gains = inference.replicates("bootstrap", None).values(lambda c: accuracy(c) - no_information_rate(c))
        p_value = (1 + int(np.count_nonzero(gains <= 1e-12))) / (1 + len(gains))
        return Significance("no_information", p_value, "bootstrap", right)

    from scipy.special import betainc

    hits = float(sample.outcomes.tp.sum())
    p_value = float(betainc(hits, sample.rows - hits + 1, baseline)) if hits else 1.0
    return Significance("no_information", p_value, "binomial", right)


def symmetry(inference: Inference) -> Significance:
    """Is A taken for B as often as B for A? McNemar's test for two classes, and Bowker's for more."""
    from scipy.special import chdtrc

    sample = inference.sample
    actual, predicted, weight = sample.cells
    method = "mcnemar" if sample.size == 2 else "bowker"
    wrong = actual != predicted
    if not wrong.any():
        return Significance("symmetry", math.nan, method, reason="There are no errors to compare.")
    if isinstance(inference, ClusterInference):
        return _clustered_symmetry(inference.cells, sample.size)
    # Only the pairs that are ever confused count. With any other, caret has no answer.
    pairs = np.minimum(actual, predicted) * sample.size + np.maximum(actual, predicted)
    _, pair = np.unique(pairs[wrong], return_inverse=True)
    excess = np.abs(np.bincount(pair, (weight * np.sign(actual - predicted))[wrong]))
    if sample.size == 2 and sample.squares is None:
        excess = np.maximum(excess - 1, 0)  # the continuity correction
    statistic = float((excess**2 / np.bincount(pair, sample.variance[wrong])).sum())
    return Significance("symmetry", float(chdtrc(len(excess), statistic)), method, statistic, len(excess))


def _clustered_symmetry(cells: Summary, size: int) -> Significance:
    """Bowker's statistic, against its values when whole clusters swap actual and predicted."""
    wrong = cells.take(cells.codes[ACTUAL] != cells.codes[PREDICTED])
    actual, predicted, amount = wrong.codes[ACTUAL], wrong.codes[PREDICTED], wrong.filled(wrong.amount)
    pair, pairs = renumbered(np.minimum(actual, predicted) * size + np.maximum(actual, predicted))
    blocks = Blocks(wrong, 0, most_blocks(pairs))
    excess = blocks.table(pair, pairs, amount * np.sign(actual - predicted))
    spread = np.maximum((excess**2).sum(axis=0), np.finfo(float).tiny)
    signs = np.vstack([np.ones(blocks.count), generator(0, "swaps").choice([-1, 1], (_SWAPS, blocks.count))])
    statistics = np.array([((row @ excess) ** 2 / spread).sum() for row in signs])
    p_value = float(np.mean(statistics >= statistics[0] * (1 - 1e-12)))
    return Significance("symmetry", p_value, "cluster permutation", float(statistics[0]))
