"""What can be asked of rows that have several labels each, and which estimator answers it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from fourfold.analysis.predictions import Predictions
from fourfold.analysis.questions import Questions
from fourfold.arrays import Floats, Ints
from fourfold.errors import InputError
from fourfold.inference.design import Design
from fourfold.inference.estimator import MetricEstimator
from fourfold.inference.question import Question
from fourfold.inputs.roles import UNIT, Role
from fourfold.metrics.averages import AVERAGES
from fourfold.metrics.catalogue import Metric
from fourfold.metrics.label_sets import exact_match, hamming_loss
from fourfold.metrics.outcomes import Outcomes
from fourfold.tasks.multilabel.inference import LabelSetInference
from fourfold.tasks.multilabel.outcomes import LabelOutcomes
from fourfold.wording import listing, require_choice


class LabelSetQuestions(Questions):
    averages = (*AVERAGES, "samples")

    def _refuse_if_for_other_data(self, metric: Metric) -> None:
        if metric.needs not in ("labels", "label_sets"):
            needs = (
                "scores"
                if metric.needs_scores
                else "costs"
                if metric.needs == "costs"
                else "one answer a row"
            )
            raise InputError(f"{metric.name} needs {needs}. Give evaluate one label at a time.")

    def one(
        self, name: str | Metric, label: Any, average: str | None, options: Mapping[str, Any]
    ) -> Question:
        metric = self.declared(name, options)
        require_choice("average", average, self.averages)
        if metric.needs == "label_sets":
            if label is not None or average is not None:
                raise InputError(f"{metric.name} is of whole rows, so it takes no `label=` or `average=`.")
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
        return metric.per_class and metric.needs == "labels"

    def has_averages(self, metric: Metric) -> bool:
        return metric.kind != "count"

    def every(self) -> Iterator[Question]:
        yield from (Question(metric, {}) for metric in (exact_match, hamming_loss))
        yield from super().every()

    def is_usual(self, question: Question) -> bool:
        return question.metric in (exact_match, hamming_loss) or super().is_usual(question)

    def _without_a_class(
        self, metric: Metric, options: dict[str, Any], interval: str | None
    ) -> list[tuple[Question, str | None]]:
        return [(self.one(metric, None, how, options), interval) for how in self.averages]


@dataclass(eq=False, kw_only=True)
class LabelSetPredictions(Predictions):
    """`entries` has one for each row, whose `UNIT` is that row in `label_outcomes`."""

    label_outcomes: LabelOutcomes

    @property
    def questions(self) -> Questions:
        return LabelSetQuestions(self.classes, True, False, None)

    def estimator(self, question: Question) -> MetricEstimator:
        return self.inference

    def has_working(self, question: Question) -> bool:
        return question.classes is not None or question.average in ("macro", "weighted")

    def weakest(self, n: int) -> Ints:
        """The n labels with the most errors."""
        _, fn, fp, _ = self.label_outcomes.tables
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
    def outcomes(self) -> Outcomes:
        return self.inference.sample.outcomes

    def where(self, role: Role, code: int) -> Self:
        entries = self.entries.where(role, code)
        own = LabelOutcomes(self.label_outcomes.matrix[entries.codes[UNIT]], entries.weight)
        return replace(
            self, entries=entries.with_codes({UNIT: np.arange(len(own))}), label_outcomes=own, grouping=None
        )

    @cached_property
    def inference(self) -> LabelSetInference:
        return LabelSetInference(self.label_outcomes, Design(self.entries, self.seed), self.classes.listed)
