"""Intervals on a matrix whose rows come in clusters."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from fourfold.arrays import Floats, Mask
from fourfold.inference.blocks import Blocks, renumbered
from fourfold.inference.intervals import DRAWS, Inference
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inference.replicates import Replicates
from fourfold.inference.sample import Sample
from fourfold.inference.spread import jackknife, percentiles
from fourfold.inputs.roles import ACTUAL, CLUSTER, PREDICTED
from fourfold.metrics.outcomes import Cells, Outcomes
from fourfold.summaries.keys import combine_keys
from fourfold.summaries.summary import Summary

ONE_CLUSTER = "All its rows are in one cluster, so there is no telling how much clusters differ."
_BUDGET = 4_000_000  # blocks times cells
_STEP = math.log(1.04)  # design effects are rounded up to these steps, so that metrics can share draws


def most_blocks(cells: int) -> int:
    return int(np.clip(_BUDGET // cells, 30, 1000))


def design_effect(clustered: Floats, plain: Floats, largest: float, widening: float) -> Floats:
    """How many times the variance that independent rows would have, from the two standard errors.

    A sample without spread says nothing of how alike a cluster's rows are, so they count as one.
    """
    ratio = np.where(plain > 1e-12, (clustered / plain) ** 2, largest)
    return np.fmax(ratio * widening**2, 1)


class ClusterInference(Inference):
    """The jackknife over clusters gives each metric's design effect, by which the usual interval widens."""

    def __init__(self, sample: Sample, seed: int, cells: Summary) -> None:
        """`cells` has the codes `actual`, `predicted` and `cluster`."""
        super().__init__(sample, seed)
        self.independent, self.cells = False, cells
        self._widened: dict[int, Inference] = {}

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        if self._blocks.count < 2:
            return Bounds.absent(values, ONE_CLUSTER)
        if method.interval == "bootstrap":
            drawn = self.replicates("bootstrap", method.resamples).values(self._statistic(question))
            return Bounds(*percentiles(drawn.T, method.tail), "cluster bootstrap")
        if self.is_share(question):
            bounds = super().raw_bounds(question, values, method)
        else:
            bounds = self._widened_bounds(question, values, method)
        return replace(bounds, method=f"cluster {bounds.method}")

    def effective_rows(self, question: Question, values: Floats, method: Method) -> Floats:
        return super().effective_rows(question, values, method) / self.effects(question, values, method)

    def effects(self, question: Question, values: Floats, method: Method) -> Floats:
        without = self._without_a_block.values(self._statistic(question))
        error, _ = jackknife(values, without.reshape(len(without), -1).T, np.ones(len(without)))
        widening = self._blocks.student(method.tail) / method.z
        return design_effect(error, self.standard_error(question, values), self._typical_size, widening)

    def replicates(self, kind: str, count: int | None) -> Replicates:
        weights = self._blocks.weights(kind, count or DRAWS)
        return self._replicates_of(len(weights), lambda start, stop: weights[start:stop] @ self._table)

    def _widened_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        steps = np.ceil(np.log(np.minimum(self.effects(question, values, method), 1e15)) / _STEP).astype(int)
        bounds = Bounds.absent(values, None)
        for step in np.unique(steps).tolist():
            if step not in self._widened:
                squares = self.sample.variance * math.exp(step * _STEP)
                self._widened[step] = Inference(replace(self.sample, squares=squares), self.seed)
            some = steps == step
            asked = (
                question if question.classes is None else replace(question, classes=question.classes[some])
            )
            found = self._widened[step].raw_bounds(asked, values[some], method)
            bounds.low[some], bounds.high[some], bounds.method = found.low, found.high, found.method
        return bounds

    def _statistic(self, question: Question) -> Callable[[Outcomes], Floats]:
        return lambda c: question.of(c, self.sample)

    @cached_property
    def _blocks(self) -> Blocks:
        return Blocks(self.cells, self.seed, most_blocks(len(self.sample.variance) + self.sample.size))

    @cached_property
    def _table(self) -> Floats:
        """Each block's weight in each of the sample's cells, which are in row order."""
        own, size, codes = self.sample.cells, self.sample.size, self.cells.codes
        cell = (own.actual * size + own.predicted).searchsorted(
            combine_keys([codes[ACTUAL], codes[PREDICTED]], [size, size])
        )
        return self._blocks.table(cell, len(own.weight), self.cells.amount)

    @cached_property
    def _typical_size(self) -> float:
        return typical_size(self.cells)

    @cached_property
    def _without_a_block(self) -> Replicates:
        total = self._table.sum(axis=0)
        return self._replicates_of(self._blocks.count, lambda start, stop: total - self._table[start:stop])

    def _replicates_of(self, count: int, weights: Callable[[int, int], Floats]) -> Replicates:
        def make(start: int, stop: int) -> Cells:
            return self.sample.cells._replace(weight=weights(start, stop))

        return Replicates(self.sample, count, self._table.shape[1], make)


def cluster_squares(entries: Summary, within: Mask | int = 0) -> Floats:
    """Each entry's variance if all of a cluster's rows of one kind (in or out of `within`) moved together."""
    unit, _ = renumbered(entries.codes[CLUSTER].astype(np.intp) * 2 + within)
    amount = entries.filled(entries.amount)
    squares: Floats = amount * np.bincount(unit, amount)[unit]
    return squares


def typical_size(entries: Summary) -> float:
    """The rows in a typical row's cluster: the design effect if they all moved together."""
    return float(cluster_squares(entries).sum() / entries.filled(entries.variance).sum())
