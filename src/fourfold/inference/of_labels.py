"""Which interval each metric of a confusion matrix gets."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from typing import Literal

import numpy as np

from fourfold.arrays import Floats, Ints, Mask
from fourfold.inference import procedures
from fourfold.inference.design import Carrier, Design
from fourfold.inference.estimator import FRAGILE, Inference, limits_by_variance
from fourfold.inference.limits import NO_SPREAD, percentiles
from fourfold.inference.question import NEGATIVES, POSITIVES, RIGHT, Bounds, Method, Question, Share
from fourfold.inference.resampling import Units
from fourfold.inference.sample import Sample, tables_of
from fourfold.inference.sources import Source, source_of
from fourfold.inference.tables import BY_ACTUAL, FN, FP, TN, TP, Members, Tables, outcomes_for
from fourfold.inputs.roles import ACTUAL, PREDICTED, STRATA, Role
from fourfold.metrics.averages import pooled
from fourfold.metrics.outcomes import Cells, Outcomes
from fourfold.metrics.overall import accuracy, answer_rate, balanced_accuracy, error_rate, invalid_rate
from fourfold.summaries.keys import combine_keys

RESAMPLES = 2000
FEW_CLASSES = 20  # up to which balanced accuracy gets the score interval

_MANY_CLASSES, _FEW_RESAMPLES = 1000, 400  # since each class's values are all held
_MOST_LISTED = 1 << 20  # entries times classes
_MOST_REMEMBERED = 1 << 22  # resamples times cells


class LabelInference(Inference):
    """The design's entries are the matrix's cells, by stratum and cluster."""

    def __init__(self, sample: Sample, design: Design, answers: Role = PREDICTED) -> None:
        self.sample, self.design, self._answers = sample, design, answers
        self._tables: dict[Units, Floats] = {}
        self._replicates: dict[tuple[Units, int | None], list[Outcomes]] = {}

    def fits(self, question: Question, interval: str) -> bool:
        return interval == "bootstrap" or (interval != "delong" and self.is_share(question))

    def is_share(self, question: Question) -> bool:
        """Whether the answer is one count of rows over another."""
        if self.sample.shares is not None or question.share is None:
            return False
        if question.average != "micro":
            return question.average is None
        # Pooled specificity, for one, counts each row several times.
        probe = Outcomes.from_dense(np.ones((3, 3)))
        return bool(question.metric.function(pooled(probe), **question.options)[1] == probe.n)

    def counts(self, question: Question) -> tuple[Floats, Floats] | None:
        if not self.is_share(question):
            return None
        c = self.sample.outcomes
        if question.classes is not None:
            c = question.as_outcomes(tables_of(c, question.classes), self.sample)
        part, whole = question.metric.function(pooled(c) if question.average else c, **question.options)
        return np.ravel(part), np.ravel(whole)

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        if method.interval == "bootstrap":
            return self._by_bootstrap(question, values, method)
        if method.interval is None and (source := self.source_of(question)) is not None:
            return self._by_source(source, method)
        if question.classes is not None:
            return self._of_tables(question, self._class_tables.take(question.classes), method)
        return self._of_whole(question, values, method)

    def _of_whole(self, question: Question, values: Floats, method: Method) -> Bounds:
        """For a metric of the whole matrix, or an average."""
        if self.is_share(question) and (found := self.share_tables(question)) is not None:
            return found[0].share_bounds(found[1], method)
        if self._is_two_by_two:
            tables = self._class_tables.take(np.array([1]))
            return tables.score_bounds(partial(self._of_matrix, question), [POSITIVES, NEGATIVES], method)
        if question.metric is balanced_accuracy and self._has_few_plain_classes:
            return self._of_mean_recall(method)
        return self._by_jackknife(question, values, method)

    def source_of(self, question: Question) -> Source | None:
        return source_of(question, self.sample)

    def _by_source(self, source: Source, method: Method) -> Bounds:
        found = self.bounds(source.question, self.values(source.question), method)
        if found.procedure is None:
            return found
        ends = source.transform(found.low), source.transform(found.high)
        procedure = found.procedure
        if source.words:
            procedure = procedures.transformed(procedure, source.words, source.citation)
        return Bounds(np.minimum(*ends), np.maximum(*ends), procedure, found.reason)

    # 2 x 2 tables

    def _of_tables(self, question: Question, tables: Tables, method: Method) -> Bounds:
        statistic = partial(question.of_tables, sample=self.sample)
        if question.metric.kind == "ratio":
            return tables.ratio_bounds(statistic, method)
        if (share := question.share) is not None and tables.prevalence is None:
            return tables.share_bounds(share, method)
        return tables.score_bounds(statistic, [POSITIVES, NEGATIVES], method)

    def share_tables(
        self, question: Question, group: Ints | None = None, groups: int = 1
    ) -> tuple[Tables, Share] | None:
        """A share of the whole matrix or of one class, as one table, or as one for each group of entries."""
        found = self._outcomes_in(question)
        if found is None:
            return None
        outcome, share, is_one_class = found
        group = np.zeros(len(outcome), np.intp) if group is None else group
        members = Members(slice(None), group, outcome, groups)
        return Tables.of(self.design, members, None if is_one_class else BY_ACTUAL), share

    def _outcomes_in(self, question: Question) -> tuple[Ints, Share, bool] | None:
        """Each entry's outcome in a share's table; the share; and whether that table is one class's."""
        share, is_right = question.share, self._actual == self._predicted
        if share is None or question.average not in (None, "micro"):
            return None
        if question.classes is not None or (self._is_two_by_two and not question.average):
            return self._outcomes_for(1 if question.classes is None else question.classes[0]), share, True
        if question.metric in (accuracy, error_rate, invalid_rate, answer_rate):
            return np.where(is_right, TP, FN), share, False
        if not question.average:
            return None
        # Pooled, a wrong row is an FN, and also an FP unless its answer is no class.
        averaged = self.sample.outcomes.averaged
        is_alarm, own = ~is_right & averaged[self._predicted], np.where(is_right, TP, FN)
        part, whole = ((cells[own] & averaged[self._actual]) | (cells[FP] & is_alarm) for cells in share)
        return np.where(part, TP, np.where(whole, FN, TN)), RIGHT, False

    def _outcomes_for(self, position: int) -> Ints:
        return outcomes_for(position, self._actual, self._predicted)

    def _members(self) -> Members:
        """Of each class's table."""
        size, entries = self.sample.size, len(self._actual)
        # Listing every TN as well makes the jackknife over clusters exact.
        if self.design.is_clustered and size * entries <= _MOST_LISTED:
            table, entry = np.divmod(np.arange(size * entries), entries)
            return Members(
                entry, table, outcomes_for(table, self._actual[entry], self._predicted[entry]), size
            )
        wrong = np.flatnonzero(self._actual != self._predicted)
        entry = np.append(np.arange(len(self._actual)), wrong)
        outcome = np.append(np.where(self._actual == self._predicted, TP, FN), np.full(len(wrong), FP))
        return Members(entry, np.append(self._actual, self._predicted[wrong]), outcome, size, True)

    @cached_property
    def _class_tables(self) -> Tables:
        shares, design = self.sample.shares, self.design
        if shares is not None and not self._is_two_by_two:  # the mix of the other classes matters too
            design = self._weighted_to(shares)
        return replace(Tables.of(design, self._members()), prevalence=shares)

    @property
    def _is_two_by_two(self) -> bool:
        return self.sample.size == 2

    def _of_matrix(self, question: Question, tables: Floats) -> Floats:
        """A metric of two classes, from class 1's tables."""
        cells = Cells(np.array([1, 1, 0, 0]), np.array([1, 0, 1, 0]), np.moveaxis(tables, 0, -1))
        c = Outcomes.one_against_rest(tables[::-1], self.sample.rows, both=True)
        own = self.sample.outcomes
        return question.of_matrices(
            replace(c, averaged=own.averaged, cells=lambda: cells, ordered=own.ordered, costs=own.costs)
        )

    # Larger matrices

    @property
    def _has_few_plain_classes(self) -> bool:
        is_few = np.count_nonzero(self.sample.outcomes.actual) <= FEW_CLASSES
        return bool(is_few) and self.design.is_independent

    def _of_mean_recall(self, method: Method) -> Bounds:
        """It is the accuracy of a sample whose strata are the classes, all of one size."""
        entries = self._weighted_to(np.ones(self.sample.size)).entries.with_codes({STRATA: self._actual})
        outcome = np.where(self._actual == self._predicted, TP, FN)
        return Tables.of(Design(entries), Members.of_one(outcome), BY_ACTUAL).share_bounds(RIGHT, method)

    def _by_jackknife(self, question: Question, values: Floats, method: Method) -> Bounds:
        value, units = float(values[0]), self.units(question)
        degrees = min(self.design.degrees_of_freedom(self.carriers(question)), units.degrees_of_freedom)
        if not degrees:
            return self.no_interval(values)
        variance, bias = units.spread(value, self.jackknifed(question, units))
        if not np.isfinite(variance):
            return Bounds.absent(values, FRAGILE)
        if variance < NO_SPREAD**2 and question.metric.better is None:  # such as the mean prevalence
            return Bounds(values.copy(), values.copy(), procedures.JACKKNIFE)
        # Only a mean over many small classes has a bias that matters beside its spread.
        is_unbiased = question.metric.prevalence_free and question.metric.if_undefined is None
        is_biased = question.average in ("macro", "weighted") and not is_unbiased
        unseen = self._unseen_classes(question) if is_biased else 0
        variance += (unseen / method.z) ** 2
        low, high, procedure = limits_by_variance(
            value, variance, degrees, self.ends(question), method, bias if is_biased else 0
        )
        if unseen and procedure is procedures.CORRECTED_JACKKNIFE:
            procedure = procedures.JACKKNIFE_UNSEEN
        return Bounds(np.array([low]), np.array([high]), self.named(procedure))

    def _unseen_classes(self, question: Question) -> float:
        """How far an average may be off for the classes that the sample lacks, which no resample can show.

        They are about as many as those with one row (Good 1953), and may differ as much as classes do.
        """
        c, tables = self.sample.outcomes, self._class_tables
        has_one_row = (POSITIVES @ tables.totals) ** 2 < 1.5 * (POSITIVES @ tables.squares.sum(axis=0))
        if not (has_one_row & c.averaged).any():
            return 0
        each = replace(question, average=None, classes=np.flatnonzero(c.averaged)).values(self.sample)
        share = np.average(has_one_row, weights=c.averaged * (1 if question.average == "macro" else c.actual))
        return float(share * np.nan_to_num(each, posinf=0).std())

    def _by_bootstrap(self, question: Question, values: Floats, method: Method) -> Bounds:
        if self.design.is_clustered and not self.design.degrees_of_freedom(self.carriers(question)):
            return self.no_interval(values)
        units = self.units(question)
        usual = RESAMPLES if len(values) <= _MANY_CLASSES else _FEW_RESAMPLES
        drawn = self.resampled(question, self.design, units, method.resamples or usual)
        return Bounds(*percentiles(drawn, method.tail), self.named(procedures.BOOTSTRAP))

    # Resampling

    def carriers(self, question: Question) -> list[Carrier]:
        share = question.share
        if question.classes is not None and len(question.classes) == 1:
            outcome = self._outcomes_for(question.classes[0])
            return [cells[outcome] for cells in ([POSITIVES, NEGATIVES] if share is None else [share.whole])]
        if question.average and self.sample.background:
            return [self._in_foreground(question)]
        if share is not None and question.average in (None, "micro") and self.sample.shares is None:
            return [None]
        totals = np.bincount(self._actual, self.design.weight, self.sample.size)
        if self._is_two_by_two:
            return [self._actual == position for position in np.flatnonzero(totals)]
        if question.average == "macro" or question.metric.prevalence_free:
            return [1 / totals[self._actual]]
        return [None if self.sample.shares is None else (self.sample.shares / totals)[self._actual]]

    def _in_foreground(self, question: Question) -> Carrier:
        """A row of the background bears on an average only if it was taken for another class."""
        averaged = self.sample.outcomes.averaged
        bears = averaged[self._actual] | averaged[self._predicted]
        totals = np.bincount(self._actual, self.design.weight, self.sample.size)
        carrier: Carrier = bears / totals[self._actual] if question.average == "macro" else bears
        return carrier

    def cells(self, question: Question) -> int:
        return len(self.sample.cells.weight) + self.sample.size

    def units(self, question: Question) -> Units:
        return self.design.units(self.cells(question))

    def spread_by(self, question: Question) -> Literal["effects", "jackknife", "bootstrap"]:
        return "jackknife"

    def jackknifed(self, question: Question, units: Units) -> Floats:
        return np.concatenate([self._statistic(question, c).ravel() for c in self._resamples(units, None)])

    def resampled(self, question: Question, design: Design, units: Units, resamples: int) -> Floats:
        return np.concatenate([self._statistic(question, c) for c in self._resamples(units, resamples)])

    def shared_rows(self, question: Question) -> tuple[Mask, Mask] | None:
        found = self._outcomes_in(question) if self.is_share(question) else None
        share = question.share
        if found is None or share is None:
            return None
        by_answers = [bool((cells[[TP, FP]] != cells[[FN, TN]]).any()) for cells in share]
        return (found[1].part[found[0]], found[1].whole[found[0]]) if by_answers == [True, False] else None

    def unseen_changes(self, question: Question) -> Floats | None:
        if not self._is_two_by_two:
            return None
        (is_heavy, weight), own = self.design.heaviest(), self.sample.cells
        can_differ = not self.design.is_sampled_by(self._answers)
        answers = np.arange(2) if can_differ else self._predicted[is_heavy][:1]
        tables = np.zeros((2, len(answers), 2, 2))
        tables[..., own.actual, own.predicted] = own.weight
        for actual, (at, answer) in product(range(2), enumerate(answers)):
            tables[actual, at, actual, answer] += weight
        cells = Cells(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), tables.reshape(-1, 4))
        return self._statistic(question, self.sample.outcomes_of(cells)).reshape(2, -1) - self.values(
            question
        )

    def _statistic(self, question: Question, c: Outcomes) -> Floats:
        return question.of(c, self.sample)

    def _resamples(self, units: Units, resamples: int | None) -> Iterable[Outcomes]:
        """The bootstrap's, or without a number the jackknife's. All metrics share them."""
        if (units, resamples) not in self._replicates:
            if units not in self._tables:
                self._tables[units] = self._table(units)
            table = self._tables[units]
            batches = units.jackknife(table) if resamples is None else units.bootstrap(table, resamples)
            found = map(self._outcomes_of, batches)
            if resamples is not None and resamples * table.shape[1] > _MOST_REMEMBERED:
                return found
            self._replicates[units, resamples] = list(found)
        return self._replicates[units, resamples]

    def _table(self, units: Units) -> Floats:
        """Each unit's weight in each of the sample's cells, which are in row order."""
        own, sizes = self.sample.cells, [self.sample.size] * 2
        keys = combine_keys([own.actual, own.predicted], sizes)
        return units.table(keys.searchsorted(combine_keys([self._actual, self._predicted], sizes)), len(keys))

    def _outcomes_of(self, weights: Floats) -> Outcomes:
        return self.sample.resampled(self.sample.cells._replace(weight=weights))

    def _weighted_to(self, shares: Floats) -> Design:
        return Design(self.design.entries.weighted_to(shares), self.design.seed)

    @property
    def _actual(self) -> Ints:
        return self.design.entries.codes[ACTUAL]

    @property
    def _predicted(self) -> Ints:
        return self.design.entries.codes[self._answers]
