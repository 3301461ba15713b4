"""Estimates for rows with several labels. A row's errors come together, so the whole row is the unit."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.inference.design import Carrier, Design
from fourfold.inference.estimator import limits_by_variance
from fourfold.inference.means import Mean
from fourfold.inference.of_labels import LabelInference
from fourfold.inference.question import RIGHT, Bounds, Method, Question
from fourfold.inference.resampling import Units
from fourfold.inference.sample import Sample
from fourfold.inference.sources import Source, by_jaccard
from fourfold.inference.tables import BY_ACTUAL, FN, FP, TN, TP, Members, Tables
from fourfold.inputs.roles import CLUSTER, GROUP
from fourfold.metrics.averages import AVERAGES, mean_over
from fourfold.metrics.catalogue import UndefinedError
from fourfold.metrics.label_sets import exact_match
from fourfold.metrics.outcomes import Cells, Outcomes
from fourfold.summaries.keys import numbers_by_content
from fourfold.tasks.multilabel.outcomes import SPURIOUS, LabelOutcomes

_OUTCOME = np.array([TN, FN, FP, TP])  # for each number that the matrix of outcomes stores


def in_any_order(design: Design, models: Sequence[LabelOutcomes]) -> Design:
    """For resampling: with rows numbered by their outcomes, so that their order changes no draw."""
    if design.is_clustered:
        return design
    row = np.concatenate([each.row for each in models])
    label = np.concatenate([each.matrix.indices for each in models])
    outcome = np.concatenate([each.matrix.data + 4 * number for number, each in enumerate(models)])
    numbers = numbers_by_content(row, [label, outcome], len(design.entries))
    if design.is_weighted:
        numbers = np.lexsort((numbers, design.weight)).argsort()
    return design.of(design.entries.with_codes({CLUSTER: numbers}))


def is_of_rows(question: Question) -> bool:
    """Whether it is a mean of each row's own value: the samples average, exact match or Hamming loss."""
    return question.classes is None and question.average not in AVERAGES


def _filled(question: Question, values: Floats) -> Floats:
    stand_in = question.metric.if_undefined
    return values if stand_in is None else np.where(np.isnan(values), stand_in, values)


class LabelSetInference(LabelInference):
    """The design's entries are the rows. Each label's table is that of a class against the rest."""

    def __init__(self, outcomes: LabelOutcomes, design: Design, listed: bool) -> None:
        self.outcomes, self.listed = outcomes, listed
        first, squares = np.zeros(1, np.intp), design.entries.squares
        everything = Cells(first, first, np.array([float(outcomes.total)]))
        sample = Sample(everything, None if squares is None else squares.sum(keepdims=True), outcomes.size)
        super().__init__(sample, design)
        sample.outcomes = self._as_outcomes(outcomes.tables)

    def values(self, question: Question) -> Floats:
        if is_of_rows(question):
            return np.array([self._mean(question, *self._by_kind).value])
        c = self.sample.outcomes
        if question.average in ("macro", "weighted") and not self._weights(question, c).any():
            raise UndefinedError("No row actually has a label.")
        return np.reshape(self._statistic(question, c), -1)

    def is_share(self, question: Question) -> bool:
        return question.metric is exact_match or (question.classes is not None and question.share is not None)

    def counts(self, question: Question) -> tuple[Floats, Floats] | None:
        if question.classes is not None or question.average:
            return None if question.average else super().counts(question)
        whole = self.outcomes.total * (1 if question.metric is exact_match else self.outcomes.size)
        part = self.values(question) * whole
        return part if self.outcomes.weight is not None else np.round(part), np.array([whole], float)

    def source_of(self, question: Question) -> Source | None:
        return by_jaccard(question)

    def _of_whole(self, question: Question, values: Floats, method: Method) -> Bounds:
        if question.metric is exact_match:
            design, kind = self._by_kind
            outcome = np.where(self._is_exact_match[kind], TP, FN)
            return Tables.of(design, Members.of_one(outcome), BY_ACTUAL).share_bounds(RIGHT, method)
        if not is_of_rows(question):
            return self._by_jackknife(question, values, method)
        mean = self._mean(question, *self._by_kind)
        if not (degrees := mean.design.degrees_of_freedom([mean.counted])):
            return self.no_interval(values)
        variance = mean.design.variance(mean.effects)
        low, high, procedure = limits_by_variance(mean.value, variance, degrees, self.ends(question), method)
        return Bounds(np.array([low]), np.array([high]), self.named(procedure))

    # Each label, and averages over them

    def _members(self) -> Members:
        matrix = self.outcomes.matrix
        return Members(self.outcomes.row, matrix.indices, _OUTCOME[matrix.data], self.sample.size, True)

    def _outcomes_for(self, position: int) -> Ints:
        outcome: Ints = _OUTCOME[self.outcomes.matrix[:, [position]].toarray().ravel()]
        return outcome

    def _statistic(self, question: Question, c: Outcomes) -> Floats:
        if question.classes is not None:
            return question.of(c, self.sample)
        tables = np.array([c.tp, c.fn, c.fp, c.tn])
        if question.average == "micro":  # of all labels, or one that is only predicted would cost nothing
            return _filled(question, question.of_tables(tables.sum(axis=-1), self.sample))
        with np.errstate(invalid="ignore"):
            return mean_over(
                _filled(question, question.of_tables(tables, self.sample)), self._weights(question, c)
            )

    def _weights(self, question: Question, c: Outcomes) -> Floats | Mask:
        """No label joins an average by chance, and one that a resample lacks is passed over."""
        return c.actual if question.average == "weighted" else c.averaged & self.sample.outcomes.averaged

    def variance_over(self, question: Question, tables: Floats) -> float:
        """Of a label's metric or an average, over other tables of these rows, shaped (4, draw, label)."""
        values = self._statistic(question, self._as_outcomes(tables))
        return float(values[np.isfinite(values)].var()) if np.isfinite(values).any() else 0

    def _as_outcomes(self, tables: Floats) -> Outcomes:
        tp, fn, fp, tn = tables
        occurs = (tp + fn + fp if self.listed else tp + fn) > 0
        return Outcomes(tp, fp, fn, tn, occurs, self.sample.rows, lambda: self.sample.cells)

    # Means over rows

    @cached_property
    def _by_kind(self) -> tuple[Design, Ints]:
        """With one entry for the rows that have the same table and cluster, and each entry's kind."""
        entries = self.design.entries.with_codes({GROUP: self.outcomes.kinds[1]}).cells((GROUP, CLUSTER))
        return self.design.of(entries), entries.codes[GROUP]

    def _mean_by_row(self, question: Question) -> Mean:
        return self._mean(question, self.design, self.outcomes.kinds[1])

    def _mean(self, question: Question, design: Design, kind: Ints) -> Mean:
        """A row that rightly has no labels is left out where the formula has nothing to say of it."""
        tables, kind_of_row = self.outcomes.kinds
        each = question.of_tables(tables, self.sample)
        is_counted, each = ~np.isnan(each) | (tables[TN] < self.outcomes.size), _filled(question, each)
        if not is_counted.any():
            raise UndefinedError("No row has a label, actual or predicted.")
        if (is_undefined := np.isnan(each) & is_counted).any():
            raise UndefinedError(
                f"The formula gives 0/0 for {np.count_nonzero(is_undefined[kind_of_row]):,} of the rows."
            )
        with np.errstate(invalid="ignore"):
            return Mean(each[kind], design, None if is_counted.all() else is_counted[kind])

    @cached_property
    def _is_exact_match(self) -> Mask:
        """For each kind of row."""
        tables, _ = self.outcomes.kinds
        is_exact: Mask = tables[FN] + tables[FP] == 0
        return is_exact

    # Resampling

    def carriers(self, question: Question) -> list[Carrier]:
        if question.classes is not None and len(question.classes) == 1:
            return super().carriers(question)
        if question.average == "macro" and self._of_rare_labels.any():
            return [self._of_rare_labels]
        return [self._mean_by_row(question).counted if question.average == "samples" else None]

    @cached_property
    def _of_rare_labels(self) -> Array:
        """Each row's part in a macro average: a label's rows share it out between them."""
        matrix, actual = self.outcomes.matrix, self.sample.outcomes.actual
        shares = np.divide(1, actual, where=actual > 0, out=np.zeros(len(actual)))
        return np.bincount(
            self.outcomes.row, shares[matrix.indices] * (matrix.data != SPURIOUS), len(self.outcomes)
        )

    def cells(self, question: Question) -> int:
        return 4 * self.sample.size

    def units(self, question: Question) -> Units:
        return self._in_any_order.units(self.cells(question))

    @cached_property
    def _in_any_order(self) -> Design:
        return in_any_order(self.design, [self.outcomes])

    def spread_by(self, question: Question) -> Literal["effects", "jackknife", "bootstrap"]:
        return "effects" if is_of_rows(question) else "jackknife"

    def effects(self, question: Question) -> Floats:
        return self._mean_by_row(question).effects

    def resampled(self, question: Question, design: Design, units: Units, resamples: int) -> Floats:
        if is_of_rows(question):
            return self._mean_by_row(question).resampled(units, resamples)
        return super().resampled(question, design, units, resamples)

    def shared_rows(self, question: Question) -> tuple[Mask, Mask] | None:
        if question.metric is exact_match:
            return self._is_exact_match[self.outcomes.kinds[1]], np.ones(len(self.outcomes), bool)
        return super().shared_rows(question)

    def _table(self, units: Units) -> Floats:
        return np.hstack(list(self.outcomes.tables_by(units.unit, len(units))))

    def _outcomes_of(self, weights: Floats) -> Outcomes:
        return self._as_outcomes(np.array(np.hsplit(weights, 4)))
