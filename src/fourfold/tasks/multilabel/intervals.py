"""Estimates for rows with several labels. A row's errors come together, so whole rows are resampled."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from fourfold.arrays import Floats, Mask
from fourfold.inference.blocks import Blocks, generator
from fourfold.inference.estimator import MetricEstimator
from fourfold.inference.intervals import DRAWS
from fourfold.inference.proportions import proportion_bounds
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inference.sample import Sample
from fourfold.inference.spread import jackknife, percentiles
from fourfold.inputs.roles import CLUSTER
from fourfold.metrics.averages import mean_over
from fourfold.metrics.catalogue import UndefinedError
from fourfold.metrics.label_sets import exact_match
from fourfold.metrics.outcomes import Cells, Outcomes, sum_by
from fourfold.summaries.summary import Summary
from fourfold.tasks.multilabel.outcomes import LabelOutcomes

_BUDGET = 1_000_000  # blocks, or draws, times labels
_AT_A_TIME = 1 << 18


def sample_of_labels(outcomes: LabelOutcomes, listed: bool) -> Sample:
    """Each label's table is that of a class against the rest, so it has the same intervals."""
    first = np.zeros(1, np.intp)
    sample = Sample(Cells(first, first, np.array([float(len(outcomes))])), None, outcomes.size)
    tp, fn, fp, tn = outcomes.tables
    sample.outcomes = Outcomes(tp, fp, fn, tn, tp + fn + fp * listed > 0, len(outcomes), lambda: sample.cells)
    return sample


def _filled(question: Question, values: Floats) -> Floats:
    stand_in = question.metric.if_undefined
    return values if stand_in is None else np.where(np.isnan(values), stand_in, values)


def _bounds(drawn: Floats, method: Method, *limits: Floats) -> Bounds:
    """The draws' percentiles. The default also holds the large-sample limits."""
    bounds = Bounds(*percentiles(drawn, method.tail), method.interval or "dirichlet")
    return bounds if method.interval else bounds.hold(*limits)


class OverLabels(MetricEstimator):
    """The macro, micro and weighted averages."""

    def __init__(self, outcomes: LabelOutcomes, sample: Sample, seed: int, listed: bool) -> None:
        self.outcomes, self.sample, self.seed, self.listed = outcomes, sample, seed, listed
        self._drawn: dict[tuple[str | None, int], list[Floats]] = {}

    def values(self, question: Question) -> Floats:
        if question.classes is not None:
            return super().values(question)
        if question.average != "micro" and not self._weights(question, self.outcomes.tables).any():
            raise UndefinedError("No row actually has a label.")
        return self._average(question, self.outcomes.tables[:, None])

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        blocks = self._blocks
        if blocks.count < 2:
            return Bounds.absent(values, "One row cannot show how much rows differ.")
        without = self._average(question, self._without_a_block)
        error, bias = jackknife(values, without, np.ones(blocks.count))
        reach = np.hypot(blocks.student(method.tail) * error, self._unknown_bias(question))
        drawn = np.concatenate([self._average(question, tables) for tables in self._draws(method)])
        limits = (centre + side * reach for centre in (values, values - bias) for side in (-1, 1))
        return _bounds(drawn, method, *limits)

    def _weights(self, question: Question, tables: Floats) -> Floats | Mask:
        """No label joins an average by chance, and one that a resample lacks is passed over."""
        actual: Floats = tables[0] + tables[1]
        if question.average == "weighted":
            return actual
        occurs: Mask = (actual + tables[2] if self.listed else actual) > 0
        return occurs & self.sample.outcomes.averaged

    def _average(self, question: Question, tables: Floats) -> Floats:
        """Of tables shaped (4, draw, label)."""
        if question.average == "micro":  # of all labels, or one that is only predicted would cost nothing
            return _filled(question, question.of_tables(tables.sum(axis=-1), self.sample))
        values = _filled(question, question.of_tables(tables, self.sample))
        with np.errstate(invalid="ignore"):
            return mean_over(values, self._weights(question, tables))

    def _unknown_bias(self, question: Question) -> float:
        """An allowance for labels with a single row: as many more may have none, and go unseen."""
        if question.average == "micro":
            return 0
        tables = self.outcomes.tables
        weights = self._weights(question, tables)
        values = np.nan_to_num(question.of_tables(tables, self.sample), posinf=0)[weights > 0]
        return float(np.average(tables[0] + tables[1] == 1, weights=weights) * values.std())

    @cached_property
    def _blocks(self) -> Blocks:

        most = int(np.clip(_BUDGET // self.outcomes.size, 20, 500))
        return Blocks(Summary({CLUSTER: self.outcomes.row_numbers()}), self.seed, most)

    @cached_property
    def _tables(self) -> Floats:
        return self.outcomes.tables_by(self._blocks.of, self._blocks.count)

    @cached_property
    def _without_a_block(self) -> Floats:
        return self.outcomes.tables[:, None] - self._tables

    def _draws(self, method: Method) -> Iterable[Floats]:
        size = self.outcomes.size
        key = method.interval, method.resamples or int(np.clip(_BUDGET // size, 40, DRAWS))
        if key[1] * size > _BUDGET:
            return self._batches(*key)
        if key not in self._drawn:
            self._drawn[key] = list(self._batches(*key))
        return self._drawn[key]

    def _batches(self, interval: str | None, draws: int) -> Iterator[Floats]:
        weights = self._blocks.weights(interval or "dirichlet", draws)
        step, rng = max(1, _AT_A_TIME // self.outcomes.size), generator(self.seed, "unseen")
        for some in (weights[start : start + step] for start in range(0, draws, step)):
            yield some @ self._tables + (0 if interval else self._unseen(rng, len(some)))

    def _unseen(self, rng: np.random.Generator, draws: int) -> Floats:
        """What the sample may have lacked: half a typical row that is all right and half of one that is
        all wrong, and half a count of each outcome for a label taken at random."""
        tables, averaged = self.outcomes.tables, np.flatnonzero(self.sample.outcomes.averaged)
        share = (tables[0] + tables[1]) / len(self.outcomes)
        alarms = np.minimum(share, 1 - share)
        right, wrong = rng.standard_gamma(0.5, (2, draws, 1))
        unseen = np.array(
            [right * share, wrong * share, wrong * alarms, right * (1 - share) + wrong * (1 - share - alarms)]
        )
        for outcome in unseen if len(averaged) else ():
            outcome[np.arange(draws), rng.choice(averaged, draws)] += rng.standard_gamma(0.5, draws)
        return unseen


class OverRows(MetricEstimator):
    """The mean of each row's own value: the samples average, the exact-match ratio and Hamming loss."""

    def __init__(self, outcomes: LabelOutcomes, sample: Sample, seed: int) -> None:
        self.outcomes, self.sample, self.seed = outcomes, sample, seed

    def values(self, question: Question) -> Floats:
        each, rows = self._each(question, *self.outcomes.kinds)
        if not len(rows):
            raise UndefinedError("No row has a label, actual or predicted.")
        if np.isnan(each).any():
            undefined = f"{rows[np.isnan(each)].sum():,.0f}"
            raise UndefinedError(f"The formula gives 0/0 for {undefined} of the rows.")
        return np.array([each @ rows / rows.sum()])

    def fits(self, question: Question, interval: str) -> bool:
        return interval == "bootstrap" or (interval != "delong" and question.metric is exact_match)

    def counts(self, question: Question) -> tuple[Floats, Floats] | None:
        if question.average:
            return None
        whole = len(self.outcomes) * (1 if question.metric is exact_match else self.outcomes.size)
        return np.round(self.values(question) * whole), np.array([whole], float)

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        if question.metric is exact_match and method.interval != "bootstrap":
            return proportion_bounds(values, np.array([len(self.outcomes)], float), method)
        each, rows = self._each(question, *self.outcomes.kinds)
        total = rows.sum()
        reach = method.z * np.sqrt((each - values) ** 2 @ rows / total / max(total - 1, 1))
        if method.interval is None:
            unseen, halves = self._each(question, self._extreme_rows(), np.full(2, 0.5))
            known = np.isfinite(unseen)
            each, rows = np.append(each, unseen[known]), np.append(rows, halves[known])
        each, kind = np.unique(each, return_inverse=True)
        rows, rng, draws = (
            sum_by(kind, rows, len(each)),
            generator(self.seed, "rows"),
            method.resamples or DRAWS,
        )
        step, means = max(1, _AT_A_TIME // len(rows)), []
        for count in np.diff([*range(0, draws, step), draws]):
            bootstrap = method.interval == "bootstrap"
            shares = rng.multinomial(total, rows / total, count) if bootstrap else rng.dirichlet(rows, count)
            means.append(mean_over(each, shares))
        return _bounds(np.concatenate(means), method, values - reach, values + reach)

    def _each(self, question: Question, tables: Floats, rows: Floats) -> tuple[Floats, Floats]:
        """A row that rightly has no labels is left out where the formula has nothing to say of it."""
        each = question.of_tables(tables, self.sample)
        counted = ~np.isnan(each) | (tables[3] < self.outcomes.size)
        return _filled(question, each[counted]), rows[counted]

    def _extreme_rows(self) -> Floats:
        """A typical row that is all right, and one that is all wrong."""
        size = self.outcomes.size
        own = max(1, round(self.outcomes.tables[:2].sum() / len(self.outcomes)))
        alarms = min(own, size - own)
        return np.array([[own, 0, 0, size - own], [0, own, alarms, size - own - alarms]], float).T
