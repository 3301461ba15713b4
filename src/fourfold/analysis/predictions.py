"""One model's answers and scores on one set of rows, and the estimators that follow from them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any, Self, cast

import numpy as np

from fourfold.analysis.answer import Answer
from fourfold.analysis.decisions import Answering, CrossFitted, Cut, Decision, Given, Validity
from fourfold.analysis.questions import Questions
from fourfold.analysis.reasons import SHARE_WITHOUT_ROWS
from fourfold.analysis.tabulation import has_other, sample_of, sample_of_sides, with_mistakes
from fourfold.arrays import Floats, Ints, Mask
from fourfold.errors import InputError
from fourfold.inference.binned import BinnedInference
from fourfold.inference.design import Design
from fourfold.inference.estimator import MetricEstimator, PointsOnly, Unavailable
from fourfold.inference.of_labels import LabelInference
from fourfold.inference.of_scores import ScoreInference
from fourfold.inference.question import Method, Question
from fourfold.inference.sample import Sample
from fourfold.inference.scores import Scores
from fourfold.inference.subsets import is_answered
from fourfold.inputs.roles import ACTUAL, CELL, FOLD, GROUP, PREDICTED, SAMPLING, Role
from fourfold.labels.classes import Classes
from fourfold.labels.costs import Costs, costs_of
from fourfold.labels.encoding import moved
from fourfold.labels.grouping import Grouping
from fourfold.labels.prevalence import population_shares
from fourfold.metrics.catalogue import Metric, UndefinedError
from fourfold.metrics.outcomes import Outcomes, sum_by
from fourfold.metrics.per_class import f1
from fourfold.summaries.summary import Summary
from fourfold.wording import quote

NO_SCORES = "It needs scores. Give them with `score=`."
NO_TRUE_NEGATIVES = "It needs true negatives, and this kind of data has none."
MOST_GROUPS_KEPT = 200


@dataclass(frozen=True)
class Folds:
    """The folds of a cross-validation."""

    predictions: Predictions  # with the fold of each entry, and with a repeated case once for each time
    names: list[Any]
    test_to_training: float  # the rows in a fold, over those that its model was trained on
    has_repeats: bool = True

    @cached_property
    def each(self) -> dict[Any, Predictions]:
        present = np.flatnonzero(np.bincount(self.predictions.on_all_rows.entries.codes[FOLD])).tolist()
        return {self.names[fold]: self.predictions.where(FOLD, fold) for fold in present}

    def values(self, question: Question) -> Floats:
        """Shaped (fold, class or 1), with NaN where a fold lacks the rows that the metric needs."""
        found = np.full((len(self.each), 1 if question.classes is None else len(question.classes)), np.nan)
        for values, fold in zip(found, self.each.values(), strict=True):
            with suppress(UndefinedError):
                values[:] = fold.estimator(question).values(question)
        return found


@dataclass(eq=False)
class Predictions:
    """Everything but the fields waits until it is asked for."""

    classes: Classes
    entries: Summary  # encoded
    decision: Decision | None  # None if there are only scores to rank
    seed: int
    scores: Scores | None = None
    shares: Floats | None = None  # with prevalence=, each class's share of the population
    costs: Costs | None = None
    grouping: Grouping | None = None
    no_intervals: str | None = None  # the reason, if the number of rows is unknown
    is_table: bool = False  # whether the entries are the matrix's cells already, and every answer is a class
    whole: Design | None = None  # for a group of weighted rows, how all rows were sampled
    folds: Folds | None = None
    abstained: Role | None = None  # with `abstain=`, the code that marks an abstention
    abstained_rows: Ints | None = None  # how many those are in each group, or without groups in all
    with_abstentions: Predictions | None = None  # if those were left out: on all rows, where they are wrong

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def set_costs_and_prevalence(self, cost: Any, prevalence: Any) -> None:
        """From the options of these names. Call it before anything is asked."""
        if prevalence is not None:
            self.shares = population_shares(prevalence, self.classes, self.totals)
        if cost is not None:
            self.costs = costs_of(cost, self.classes)

    # What is asked

    @property
    def questions(self) -> Questions:
        has_answers, has_costs = self.decision is not None, self.costs is not None
        return Questions(self.classes, has_answers, has_costs, self.scores, self.abstained is not None)

    def answer(
        self, question: Question, method: Method, interval: str | None = None, resamples: int | None = None
    ) -> Answer:
        estimator = self.estimator(question)
        method = method.adapted(interval, resamples, partial(estimator.fits, question))
        return Answer(question, method, estimator, self.classes)

    def estimator(self, question: Question) -> MetricEstimator:
        metric = question.metric
        if (own := self.for_metric(metric)) is not self:
            return own.estimator(question)
        if self.lacks_true_negatives_for(metric):
            return Unavailable(NO_TRUE_NEGATIVES)
        if not len(self.entries):
            return Unavailable(self.no_answers)
        is_reweighted = self.is_reweighted(question)
        if is_reweighted and self.shares is not None and self.shares[self.totals == 0].any():
            return Unavailable(SHARE_WITHOUT_ROWS)
        if metric.needs_scores:
            if self.scores is None:
                return Unavailable(NO_SCORES)
            if not self.scores.serves(question):
                return Unavailable(str(self.scores.not_ranked))
            return self.population_scores if is_reweighted else self.observed_scores
        if self.decision is None:
            return Unavailable(self.no_answers)
        inference = self.population if is_reweighted else self.observed
        return PointsOnly(inference.sample, self.no_intervals) if self.no_intervals else inference

    def lacks_true_negatives_for(self, metric: Metric) -> bool:
        """They would be the background's own cell, on which every metric of the whole matrix depends."""
        return self.classes.nothing is not None and (metric.needs_true_negatives or not metric.per_class)

    def is_reweighted(self, question: Question) -> bool:
        """Whether `prevalence=` changes the answer."""
        if self.shares is None or question.metric.kind == "count":
            return False
        return not (question.metric.prevalence_free and question.average in (None, "macro"))

    def has_working(self, question: Question) -> bool:
        """Whether the value follows from the estimator's sample or scores, so that it can be worked out."""
        return True

    def weakest(self, n: int) -> Ints:
        """The n actual classes with the lowest F1, and of those that tie, the largest."""
        c = self.population.sample.outcomes
        ranked = np.lexsort((-c.actual, f1(c)))
        is_class: Mask = (c.actual[ranked] > 0) & (ranked != self.classes.nothing)
        return ranked[is_class][:n]

    def scored_classes(self, label: Any) -> list[int]:
        """The class that is named, or else the positive one, or else each that has a score and rows."""
        columns = self.observed_scores.scores.columns
        if label is None and not columns:  # a confidence has one curve, whichever class is asked for
            return [0]
        position = self.classes.positive if label is None else self.classes.position(label, "`label=`")
        if position is None:
            return [each for each in columns if self.totals[each]]
        if position not in columns:
            raise InputError(f"The class {quote(self.classes.labels[position])} has no score of its own.")
        return [position]

    # The answers

    @property
    def no_answers(self) -> str:
        """Why there is no matrix, if there is no decision."""
        if not len(self.entries):
            return "No row was answered."
        if self.scores is not None and self.scores.not_ranked:
            return self.scores.not_ranked
        is_single = self.scores is not None and len(self.scores.columns) == 1
        remedy = "Set `threshold=`" if is_single else 'Answer with the top class by `threshold="top"`'
        return f"The scores are not probabilities, so nothing says which class is predicted. {remedy}."

    @property
    def cut(self) -> Cut | None:
        if isinstance(self.decision, CrossFitted):
            return self.decision.best
        return self.decision if isinstance(self.decision, Cut) else None

    def decide(self, entries: Summary) -> Summary:
        if self.decision is None:
            raise InputError(self.no_answers)
        return self.decision(entries)

    @cached_property
    def answers(self) -> Summary:
        """By class and by all that says where a row belongs, with `(other)` as an answer of its own."""
        if self.is_table:
            return self.entries
        return self.decide(self.entries).cells(
            (*CELL, GROUP, FOLD, *SAMPLING, *filter(None, [self.abstained]))
        )

    @cached_property
    def cells(self) -> Summary:
        """The same, as the matrix counts them."""
        return with_mistakes(self.answers, self.classes)

    @property
    def table(self) -> Summary:
        """The cells of the matrix."""
        return self.entries if self.is_table else self._table

    @cached_property
    def _table(self) -> Summary:
        return self.cells if len(self.cells.codes) == len(CELL) else self.cells.cells(CELL)

    @property
    def uses_other(self) -> bool:
        """Whether the matrix needs the column `(other)`."""
        return not self.is_table and has_other(self.table, self.classes)

    @cached_property
    def totals(self) -> Floats:
        """The weight of each actual class."""
        return np.bincount(self.entries.codes[ACTUAL], self.entries.amount, len(self.classes.labels)).astype(
            float
        )

    @property
    def class_shares(self) -> Floats:
        """Each actual class's share of the rows, or with `prevalence=` of the population."""
        return self.totals / self.totals.sum() if self.shares is None else self.shares

    @property
    def outcomes(self) -> Outcomes | None:
        """Each class's TP, FP, FN and TN in the population, if there are answers."""
        return None if self.decision is None else self.population.sample.outcomes

    @property
    def invalid_answers(self) -> float:
        """The rows whose answer is missing or is no class."""
        if self.decision is None:
            return 0
        return self.answers.rows_in(self._is_invalid[self.answers.codes[PREDICTED]])

    # Abstentions

    def without_abstentions(self) -> Self:
        """On the rows that were answered. A population's classes are answered as often as the sample's."""
        entries = self.entries.take(is_answered(self.entries, self.abstained))
        scores, shares, folds = self.scores, self.shares, self.folds
        if scores is not None:
            scores = replace(scores, entries=scores.entries.take(is_answered(scores.entries, self.abstained)))
        if folds is not None:
            folds = replace(folds, predictions=folds.predictions.without_abstentions())
        answered = replace(self, entries=entries, scores=scores, folds=folds, whole=self.design_of_all)
        answered.with_abstentions = self
        if not len(entries):
            answered.decision = answered.scores = None
        elif shares is not None:
            shares = shares * np.divide(
                answered.totals, self.totals, where=self.totals > 0, out=np.ones(len(shares))
            )
            answered.shares = shares / shares.sum()
        return answered

    @property
    def on_all_rows(self) -> Predictions:
        return self.with_abstentions or self

    @property
    def abstentions(self) -> int:
        """The rows that were left out for being unanswered. A repeated case counts each time."""
        return (
            0
            if self.with_abstentions is None or self.abstained_rows is None
            else int(self.abstained_rows.sum())
        )

    # The same predictions, seen in other ways

    @property
    def same_data(self) -> Self | None:
        """With a tuned threshold, the predictions at the one that is best on these very rows."""
        return self._at_best_cut if isinstance(self.decision, CrossFitted) else None

    @cached_property
    def _at_best_cut(self) -> Self:
        return self._deciding_by(self.cut)

    def for_metric(self, metric: Metric) -> Self:
        """The predictions whose matrix the metric's formula takes."""
        if metric.needs == "abstentions":
            return cast(Self, self.on_all_rows._answering)
        return self._validity if metric.needs == "validity" else self

    def of_group(self, group: int) -> Self:
        part = self._groups.get(group) or self.where(GROUP, group)
        if self.grouping is not None and len(self.grouping.names) <= MOST_GROUPS_KEPT:
            self._groups[group] = part
        return part

    def where(self, role: Role, code: int) -> Self:
        """On the rows of one group or fold."""
        if self.with_abstentions is not None:
            return cast(Self, self.with_abstentions.where(role, code).without_abstentions())
        entries, scores, folds = self.entries.where(role, code), self.scores, self.folds
        if scores is not None:
            own = entries if scores.entries is self.entries else scores.entries.where(role, code)
            scores = replace(scores, entries=own)
        if folds is not None:
            folds = replace(folds, predictions=folds.predictions.where(role, code))
        part = replace(
            self, entries=entries, scores=scores, grouping=None, whole=self.design_of_all, folds=folds
        )
        if self.abstained_rows is not None:
            part.abstained_rows = self.abstained_rows[[code]] if role == GROUP else None
        return part

    def collapsed(
        self, mapping: Mapping[Any, Any], positive: Any, cost: Any, prevalence: Any
    ) -> tuple[Self, list[int]]:
        """The answers in merged classes, and the class that each present one goes into."""
        if not isinstance(mapping, Mapping):
            raise InputError('`collapse` takes a mapping, such as {"pet": ["cat", "dog"]}.')
        if self.same_data is not None:
            raise InputError("A tuned `threshold=` has two classes, so there is nothing to `collapse`.")
        if self.with_abstentions is not None:
            on_all_rows, moves = self.with_abstentions.collapsed(mapping, positive, cost, prevalence)
            return cast(Self, on_all_rows.without_abstentions()), moves
        classes, moves = self.classes.collapse(mapping, positive)
        size = len(classes.labels)
        merged = replace(
            self,
            classes=classes,
            entries=moved(self.answers, moves, size),
            decision=Given(PREDICTED),
            scores=None,
            shares=None if self.shares is None else sum_by(np.array(moves), self.shares, size)[:size],
            costs=None,
            is_table=False,
        )
        merged.set_costs_and_prevalence(cost, prevalence)
        if self.folds is not None:
            unpooled, _ = self.folds.predictions.collapsed(mapping, positive, cost, prevalence)
            merged.folds = replace(self.folds, predictions=unpooled)
        return merged, moves

    def against_rest(self, position: int) -> Sample:
        """What a formula needs to know of the rows when class 1 is this one and class 0 the rest."""
        sample = sample_of_sides(self.entries, self.entries.codes[ACTUAL] == position)
        if self.shares is not None:
            sample.shares = np.array([1 - self.shares[position], self.shares[position]])
        if self.costs is not None and (len(self.classes.labels) == 2 or position == self.classes.positive):
            table, kinds = self.costs.against_rest(position)
            sample.costs = Costs(table, kinds[::-1])
        return sample

    # The estimators: for the rows as they were observed, and re-weighted to `prevalence=`

    @cached_property
    def design(self) -> Design:
        """On the matrix's cells, if there is a matrix."""
        if self.decision is None:
            return Design(self.entries, self.seed, self.whole)
        if self.entries.codes.keys().isdisjoint(SAMPLING):
            return Design(self.table, self.seed, self.whole)
        roles, cells = (*CELL, *SAMPLING), self.cells
        return Design(
            cells if cells.codes.keys() <= set(roles) else cells.cells(roles), self.seed, self.whole
        )

    @property
    def design_of_all(self) -> Design | None:
        """Weights may show how rows were sampled, but only all rows together, and only beside the answers."""
        return self.whole or (None if self.entries.weight is None else self.design)

    @cached_property
    def observed(self) -> LabelInference:
        return LabelInference(sample_of(self.table, self.classes, self.costs, self.uses_other), self.design)

    @cached_property
    def population(self) -> LabelInference:
        if self.shares is None:
            return self.observed
        sample = self.observed.sample
        shares = np.pad(self.shares, (0, sample.size - len(self.shares)))
        return LabelInference(replace(sample, shares=shares), self.design)

    @cached_property
    def observed_scores(self) -> ScoreInference:
        if self.scores is None:
            raise InputError(NO_SCORES.replace("It", "This", 1))
        kind = ScoreInference if self.scores.bins is None else BinnedInference
        return kind(self.scores, Design(self.scores.entries, self.seed, self.design_of_all))

    @cached_property
    def population_scores(self) -> ScoreInference:
        own = self.observed_scores
        return own if self.shares is None else type(own)(own.scores.weighted_to(self.shares), own.design)

    @cached_property
    def _groups(self) -> dict[int, Self]:
        return {}

    @cached_property
    def _validity(self) -> Self:
        decision = self.cut or self.decision  # no threshold makes an answer valid
        if decision is None or isinstance(decision, Validity):
            return self
        classes = replace(self.classes, positive=None)
        return self._deciding_by(Validity(decision, self._is_invalid), classes=classes, is_table=False)

    @cached_property
    def _answering(self) -> Self:
        if self.decision is None or isinstance(self.decision, Answering):
            return self
        decision, classes = (
            Answering(self.abstained, len(self.classes.labels)),
            replace(self.classes, positive=None),
        )
        return self._deciding_by(decision, classes=classes, is_table=False, abstained=None)

    def _deciding_by(self, decision: Decision | None, **changes: Any) -> Self:
        if self.with_abstentions is not None:
            return cast(Self, self.with_abstentions._deciding_by(decision, **changes).without_abstentions())
        folds = self.folds
        if folds is not None:
            folds = replace(folds, predictions=replace(folds.predictions, decision=decision, **changes))
        return replace(self, decision=decision, folds=folds, **changes)

    @cached_property
    def _is_invalid(self) -> Mask:
        """For each class, and then for `(other)`."""
        is_invalid = np.zeros(len(self.classes.labels) + 1, bool)
        is_invalid[[*self.classes.strays, -1]] = True
        return is_invalid
