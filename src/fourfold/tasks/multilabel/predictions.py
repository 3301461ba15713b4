"""What can be asked of rows that have several labels each, and which estimator answers it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from fourfold.analysis.predictions import NO_SCORES, Predictions
from fourfold.analysis.questions import Questions
from fourfold.arrays import Floats, Ints
from fourfold.errors import InputError
from fourfold.inference.design import Design
from fourfold.inference.estimator import MetricEstimator, Unavailable
from fourfold.inference.question import Question
from fourfold.inference.sample import Sample
from fourfold.inputs.roles import UNIT, Role
from fourfold.metrics.averages import AVERAGES
from fourfold.metrics.catalogue import Metric
from fourfold.metrics.label_sets import exact_match, hamming_loss
from fourfold.metrics.outcomes import Outcomes
from fourfold.metrics.probabilities import top_k_accuracy
from fourfold.tasks.multilabel.inference import LabelSetInference
from fourfold.tasks.multilabel.outcomes import LabelOutcomes
from fourfold.tasks.multilabel.score_inference import LabelScoreInference
from fourfold.tasks.multilabel.scores import LabelScores
from fourfold.tasks.multilabel.thresholds import Threshold, against_rest, answers_at
from fourfold.wording import listing, require_choice

NO_THRESHOLD = (
    "The scores are not probabilities, so nothing says which labels are predicted. Set `threshold=`, or "
    "`logits=True` if they are logits."
)


class LabelSetQuestions(Questions):
    averages = (*AVERAGES, "samples")

    def _refuse_if_for_other_data(self, metric: Metric) -> None:
        if metric is top_k_accuracy or not (metric.needs_scores or metric.needs in ("labels", "label_sets")):
            needs = "costs" if metric.needs == "costs" else "one answer a row"
            raise InputError(f"{metric.name} needs {needs}. Give evaluate one label at a time.")
        if metric.needs_scores and self.scores is None:
            raise InputError(f"{metric.name} needs scores. Give them with `score=`.")

    def one(
        self, name: str | Metric, label: Any, average: str | None, options: Mapping[str, Any]
    ) -> Question:
        metric = self.declared(name, options)
        require_choice("average", average, self.averages)
        if metric.needs == "label_sets":
            if label is not None or average is not None:
                raise InputError(f"{metric.name} is of whole rows, so it takes no `label=` or `average=`.")
        elif metric.needs_scores and not metric.per_class and (label is None or average is not None):
            raise InputError(f"{metric.name} has a value for each label, and no average. Give `label=`.")
        elif (label is None) == (average is None):
            raise InputError(
                f"{metric.name} has a value for each label. Give either `label=`, or `average=` with one of "
                f"{listing(self.averages, joiner='or')}. For whole rows, there are exact_match and "
                "hamming_loss."
            )
        positions = None if label is None else np.array([self.classes.position(label, "`label=`")])
        return Question(metric, options, average, positions)

    def each_class(
        self, name: str | Metric, labels: Iterable[Any] | None, options: Mapping[str, Any]
    ) -> Question:
        question = super().each_class(name, labels, options)
        if question.metric.needs == "label_sets":
            raise InputError(f"{question.metric.name} is of whole rows, so it has no value for each label.")
        return question

    def average_for(self, name: str | Metric) -> str | None:
        return None if self.declared(name, {}).needs == "label_sets" else "macro"

    def applies(self, metric: Metric) -> bool:
        if metric.needs == "ranking":
            return self.scores is not None
        return self.has_answers and metric.per_class and metric.needs == "labels"

    def has_averages(self, metric: Metric) -> bool:
        return metric.kind != "count"

    def every(self) -> Iterator[Question]:
        if self.has_answers:
            yield from (Question(metric, {}) for metric in (exact_match, hamming_loss))
        yield from super().every()

    def is_usual(self, question: Question) -> bool:
        return self.has_answers if question.metric.needs == "label_sets" else super().is_usual(question)

    def _without_a_class(
        self, metric: Metric, options: dict[str, Any], interval: str | None
    ) -> list[tuple[Question, str | None]]:
        if metric.needs_scores and not metric.per_class:
            return [(self.each_class(metric, None, options), interval)]
        return [(self.one(metric, None, how, options), interval) for how in self.averages]


@dataclass(eq=False, kw_only=True)
class LabelSetPredictions(Predictions):
    """`entries` has one for each row, whose `UNIT` is that row in `label_outcomes`."""

    label_outcomes: LabelOutcomes
    scores: LabelScores | None = None
    has_answers: bool = True  # if not, `label_outcomes` has only the actual labels, as misses
    thresholds: list[Threshold] | None = None  # for each score column, if the answers come from those
    goal: str | None = None  # what they were tuned for, if the answers are cross-fitted

    @property
    def questions(self) -> Questions:
        return LabelSetQuestions(self.classes, self.has_answers, False, self.scores)

    def estimator(self, question: Question) -> MetricEstimator:
        if question.metric.needs_scores:
            return Unavailable(NO_SCORES) if self.scores is None else self.observed_scores
        return self.inference if self.has_answers else Unavailable(NO_THRESHOLD)

    @property
    def answered(self) -> LabelOutcomes:
        """`label_outcomes`, for what needs answers."""
        if not self.has_answers:
            raise InputError(NO_THRESHOLD)
        return self.label_outcomes

    def has_working(self, question: Question) -> bool:
        return question.classes is not None or question.average in ("macro", "weighted")

    def weakest(self, n: int) -> Ints:
        """The n labels with the most errors."""
        _, fn, fp, _ = self.answered.tables
        return np.argsort(-(fn + fp), kind="stable")[:n]

    @property
    def no_answers(self) -> str:
        return "Rows with several labels have no one matrix, but a 2 x 2 table for each label in `tables`."

    @cached_property
    def totals(self) -> Floats:
        return self.inference.sample.outcomes.actual

    @property
    def class_shares(self) -> Floats:
        return self.totals / self.label_outcomes.total

    @property
    def outcomes(self) -> Outcomes | None:
        return self.inference.sample.outcomes if self.has_answers else None

    @property
    def same_data(self) -> Self | None:
        return None if self.goal is None else self._at_best_cut

    @cached_property
    def _at_best_cut(self) -> Self:
        assert self.thresholds is not None
        assert self.scores is not None
        outcomes = self.label_outcomes.with_answers(answers_at(self.thresholds, self.scores))
        return replace(self, label_outcomes=outcomes, goal=None)

    def against_rest(self, position: int) -> Sample:
        return against_rest(self.observed_scores.scores, position)

    def where(self, role: Role, code: int) -> Self:
        entries = self.entries.where(role, code)
        own = LabelOutcomes(self.label_outcomes.matrix[entries.codes[UNIT]], entries.weight)
        entries = entries.with_codes({UNIT: np.arange(len(own))})
        scores = self.scores and replace(self.scores, entries=self.scores.entries.where(role, code))
        return replace(self, entries=entries, label_outcomes=own, scores=scores, grouping=None)

    @cached_property
    def inference(self) -> LabelSetInference:
        return LabelSetInference(self.label_outcomes, Design(self.entries, self.seed), self.classes.listed)

    @cached_property
    def observed_scores(self) -> LabelScoreInference:
        if self.scores is None:
            raise InputError(NO_SCORES.replace("It", "This", 1))
        return LabelScoreInference(self.scores, self.inference.design, self.inference.sample)
