"""Choose each question's interval, and compute it."""

from __future__ import annotations

import math
from functools import cached_property, partial

import numpy as np

from fourfold.arrays import Floats
from fourfold.inference import two_by_two
from fourfold.inference.blocks import student
from fourfold.inference.estimator import MetricEstimator
from fourfold.inference.proportions import effective_rows, proportion_bounds
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inference.replicates import Replicates, Resampler
from fourfold.inference.sample import Sample, tables_of
from fourfold.inference.spread import jackknife, percentiles
from fourfold.metrics.averages import pooled
from fourfold.metrics.outcomes import Outcomes

DRAWS = 2000
FEW_DRAWS = 400  # for each class, when there are more than MANY_CLASSES
MANY_CLASSES = 1000
MOST_DRAWN_CELLS = 2500  # cells and classes together; past this, draws would dominate the run


class Inference(MetricEstimator):
    """Intervals on one matrix. All metrics share its draws, which are made when first needed."""

    def __init__(self, sample: Sample, seed: int) -> None:
        self.sample, self.seed, self.independent = sample, seed, sample.squares is None
        self._replicates: dict[tuple[str, int], Replicates] = {}
        self._gammas: dict[int, two_by_two.Gammas] = {}

    def fits(self, question: Question, interval: str) -> bool:
        return interval == "bootstrap" or (interval != "delong" and self.is_share(question))

    def is_share(self, question: Question) -> bool:
        """Whether the answer is one count of rows over another."""
        if question.metric.kind != "proportion" or self.sample.shares is not None:
            return False
        if question.average != "micro":
            return question.average is None
        # Pooled specificity, for one, counts each row several times.
        probe = Outcomes.from_dense(np.ones((3, 3)))
        return bool(question.metric.function(pooled(probe), **question.options)[1] == probe.n)

    def parts(self, question: Question, c: Outcomes) -> tuple[Floats, Floats]:
        """A share's part and whole."""
        if question.classes is not None:
            c = question.as_outcomes(tables_of(c, question.classes), self.sample)
        part, whole = question.metric.function(pooled(c) if question.average else c, **question.options)
        return np.ravel(part), np.ravel(whole)

    def counts(self, question: Question) -> tuple[Floats, Floats] | None:
        return self.parts(question, self.sample.outcomes) if self.is_share(question) else None

    def effective_rows(self, question: Question, values: Floats, method: Method) -> Floats:
        """The number of plain rows that a share is worth."""
        part, rows = self.parts(question, self.sample.outcomes)
        if self.sample.squares is None:
            return rows
        return effective_rows(part, rows, *self.parts(question, self.sample.squared))

    def standard_error(self, question: Question, values: Floats) -> Floats:
        """By the jackknife over independent rows."""
        if question.classes is None:
            return self._jackknife(question, values)[0]
        return two_by_two.standard_error(
            partial(question.of_tables, sample=self.sample), self._tables(question)
        )

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        if method.interval != "bootstrap" and self.is_share(question):
            return proportion_bounds(values, self.effective_rows(question, values, method), method)
        if question.classes is not None:
            return self._of_classes(question, method)
        if method.interval == "bootstrap":
            resampled = self.replicates("bootstrap", method.resamples).values(question.of_matrices)
            return Bounds(*percentiles(resampled, method.tail), "bootstrap")
        if self._is_large:
            return self._large_sample(question, values, method)
        drawn = self.replicates("dirichlet", method.resamples).values(question.of_matrices)
        if question.metric.needs == "costs":  # a skewed mean, which normal limits would only blur
            return Bounds(*percentiles(drawn, method.tail), "dirichlet")
        error, bias = self._jackknife(question, values)
        reach = np.hypot(method.z * error, self._unknown_bias(question))
        limits = [centre + side * reach for centre in (values, values - bias) for side in (-1, 1)]
        return Bounds(*percentiles(drawn, method.tail), "dirichlet").hold(*limits)

    @property
    def _is_large(self) -> bool:
        return len(self.sample.variance) + self.sample.size > MOST_DRAWN_CELLS

    def _jackknife(self, question: Question, values: Floats) -> tuple[Floats, Floats]:
        resampler = self._resampler
        if self._is_large:
            groups = resampler.without_a_group
            return jackknife(values, groups.values(question.of_matrices), np.ones(groups.count))
        change = resampler.without_a_row.values(question.of_matrices) - values
        return jackknife(values, values + change * resampler.unit / resampler.step, resampler.rows)

    def _tables(self, question: Question) -> two_by_two.Tables:
        sample, classes = self.sample, question.classes
        assert classes is not None
        shares = None if sample.shares is None else sample.shares[classes]
        return two_by_two.Tables(
            tables_of(sample.outcomes, classes), tables_of(sample.squared, classes), shares
        )

    def _of_classes(self, question: Question, method: Method) -> Bounds:
        sample, tables = self.sample, self._tables(question)
        statistic = partial(question.of_tables, sample=sample)
        draws = method.resamples or (DRAWS if sample.size <= MANY_CLASSES else FEW_DRAWS)
        if method.interval == "bootstrap":
            return two_by_two.bootstrap_bounds(statistic, tables, method, draws)
        if question.metric.kind == "ratio":
            return two_by_two.log_bounds(statistic, tables, method)
        if draws not in self._gammas:
            self._gammas[draws] = two_by_two.Gammas(self.seed, draws)
        return two_by_two.dirichlet_bounds(statistic, tables, method, self._gammas[draws])

    def _large_sample(self, question: Question, values: Floats, method: Method) -> Bounds:
        """The grouped jackknife, around the estimate less its bias, which many small classes make large."""
        error, bias = self._jackknife(question, values)
        # A sample without errors has no spread, but the population may have as many as Poisson's limit.
        extremes = self._resampler.extremes(-math.log(method.tail)).values(question.of_matrices)
        reach = np.hypot(
            student(self._resampler.without_a_group.count, method.tail) * np.nan_to_num(error),
            self._unknown_bias(question),
        )
        low, high = np.fmin(values, extremes.min()), np.fmax(values, extremes.max())
        return Bounds(low - bias - reach, high - bias + reach, "jackknife")

    def _unknown_bias(self, question: Question) -> float:
        """An allowance for classes with a single row, whose bias the jackknife cannot see."""
        if question.average != "macro" or question.metric.prevalence_free:
            return 0
        c = self.sample.outcomes
        single = (c.actual**2 < 1.5 * self.sample.squared.actual)[c.averaged]
        if not single.any():
            return 0
        each = question.metric(c, **question.options)[c.averaged]
        return float(single.mean() * np.nan_to_num(each, posinf=0).std())

    def replicates(self, kind: str, count: int | None) -> Replicates:
        key = (kind, count or DRAWS)
        if key not in self._replicates:
            make = self._resampler.bootstrap if kind == "bootstrap" else self._resampler.dirichlet
            self._replicates[key] = make(key[1])
        return self._replicates[key]

    @cached_property
    def _resampler(self) -> Resampler:
        return Resampler(self.sample, self.seed)
