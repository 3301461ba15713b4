"""One model's answers and scores on one set of rows, and the estimators that follow from them."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.arrays import Array, Floats, Mask
from fourfold.errors import InputError
from fourfold.inference.binned import BinnedInference
from fourfold.inference.clusters import ClusterInference
from fourfold.inference.estimator import Estimator, PointsOnly, Spanning, Unavailable
from fourfold.inference.intervals import Inference
from fourfold.inference.question import Question
from fourfold.inference.sample import Sample
from fourfold.inference.score_intervals import ScoreInference
from fourfold.inference.scores import Scores
from fourfold.labels.classes import Classes
from fourfold.labels.grouping import Grouping
from fourfold.metrics.catalogue import Metric
from fourfold.metrics.outcomes import Costs
from fourfold.results.decisions import CrossFitted, Cut, Decision, Validity
from fourfold.results.reasons import SHARE_WITHOUT_ROWS
from fourfold.results.tabulation import CELL, sample_of, with_mistakes
from fourfold.summaries.entries import Entries

NO_SCORES = "It needs scores. Give them with `score=`."


@dataclass(eq=False)
class Model:
    """Everything but the fields waits until it is asked for."""

    classes: Classes
    entries: Entries
    decision: Decision | None  # None if there are only scores to rank
    seed: int
    scores: Scores | None = None
    shares: Floats | None = None  # with prevalence=, each class's share of the population
    costs: Costs | None = None
    grouping: Grouping | None = None
    no_intervals: str | None = None  # the reason, if the number of rows is unknown
    is_table: bool = False  # whether the entries are the matrix's cells already

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def no_answers(self) -> str:
        single = self.scores is not None and len(self.scores.columns) == 1
        remedy = "Set `threshold=`" if single else 'Answer with the top class by `threshold="top"`'
        return f"The scores are not probabilities, so nothing says which class is predicted. {remedy}."

    @property
    def cut(self) -> Cut | None:
        decision = self.decision
        if isinstance(decision, CrossFitted):
            return decision.best
        return decision if isinstance(decision, Cut) else None

    @cached_property
    def same_data(self) -> Model | None:
        """With a tuned threshold, the model at the one that is best on these very rows."""
        return replace(self, decision=self.cut) if isinstance(self.decision, CrossFitted) else None

    def decide(self, entries: Entries) -> Entries:
        if self.decision is None:
            raise InputError(self.no_answers)
        return self.decision(entries)

    def part(self, index: Array) -> Model:
        """The same model on some of the entries."""
        entries = self.entries.take(index)
        scores = self.scores and replace(self.scores, entries=entries)
        return replace(self, entries=entries, scores=scores, grouping=None)

    @cached_property
    def answers(self) -> Entries:
        """By class, group and cluster, with `(other)` as an answer of its own."""
        return self.entries if self.is_table else self.decide(self.entries).cells((*CELL, "group", "cluster"))

    @cached_property
    def cells(self) -> Entries:
        """The same, as the matrix counts them."""
        return with_mistakes(self.answers, self.classes)

    @property
    def has_invalid_answers(self) -> bool:
        return self.decision is not None and bool(self._is_invalid[self.answers.codes["predicted"]].any())

    def for_metric(self, metric: Metric) -> Model:
        """The model whose matrix the metric's formula takes."""
        return self._validity if metric.needs == "validity" else self

    @cached_property
    def _validity(self) -> Model:
        decision = self.cut or self.decision  # no threshold makes an answer valid
        if decision is None or isinstance(decision, Validity):
            return self
        classes = replace(self.classes, positive=None)
        return replace(self, classes=classes, decision=Validity(decision, self._is_invalid), is_table=False)

    @cached_property
    def _is_invalid(self) -> Mask:
        is_invalid = np.zeros(len(self.classes.labels) + 1, bool)
        is_invalid[[*self.classes.strays, -1]] = True
        return is_invalid

    @cached_property
    def table(self) -> Entries:
        return self.cells if len(self.cells.codes) == len(CELL) else self.cells.cells(CELL)

    @cached_property
    def totals(self) -> Floats:
        """The weight of each actual class."""
        entries = self.entries
        return np.bincount(entries.codes["actual"], entries.amount, len(self.classes.labels)).astype(float)

    def moves(self, question: Question) -> bool:
        """Whether `prevalence=` changes the answer."""
        metric = question.metric
        unmoved = metric.kind == "count" or (metric.prevalence_free and question.average in (None, "macro"))
        return self.shares is not None and not unmoved

    def estimator(self, question: Question) -> Estimator:
        if (model := self.for_metric(question.metric)) is not self:
            return model.estimator(question)
        moved = self.moves(question)
        if moved and self.shares is not None and self.shares[self.totals == 0].any():
            return Unavailable(SHARE_WITHOUT_ROWS)
        if question.metric.needs_scores:
            if self.scores is None:
                return Unavailable(NO_SCORES)
            return self.population_scores if moved else self.observed_scores
        if self.decision is None:
            return Unavailable(self.no_answers)
        own = self.population if moved else self.observed
        if self.no_intervals:
            return PointsOnly(own.sample, self.no_intervals)
        return own if self.same_data is None else Spanning(own, self.same_data.estimator(question))

    @cached_property
    def observed(self) -> Inference:
        return self._inference(sample_of(self.table, self.classes, self.costs))

    @cached_property
    def population(self) -> Inference:
        if self.shares is None:
            return self.observed
        sample = self.observed.sample
        return self._inference(
            replace(sample, shares=np.pad(self.shares, (0, sample.size - len(self.shares))))
        )

    @cached_property
    def observed_scores(self) -> ScoreInference:
        if self.scores is None:
            raise InputError(NO_SCORES.replace("It", "This", 1))
        return (ScoreInference if self.scores.bins is None else BinnedInference)(self.scores, self.seed)

    @cached_property
    def population_scores(self) -> ScoreInference:
        own = self.observed_scores
        return own if self.shares is None else type(own)(own.scores.weighted_to(self.shares), self.seed)

    def _inference(self, sample: Sample) -> Inference:
        if "cluster" not in self.entries.codes:
            return Inference(sample, self.seed)
        return ClusterInference(sample, self.seed, self.cells)
