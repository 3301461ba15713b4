"""One model's answers on images or sentences."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from fourfold.analysis.predictions import Predictions
from fourfold.analysis.questions import Questions
from fourfold.arrays import Array, Ints
from fourfold.errors import InputError
from fourfold.inference.estimator import MetricEstimator, Unavailable
from fourfold.inference.question import Question
from fourfold.inputs.roles import CELL, PREDICTED, UNIT, Role
from fourfold.labels.encoding import moved
from fourfold.metrics.catalogue import Metric
from fourfold.summaries.summary import Summary

NO_RANKING = "It needs a score for each class and observation, which masks, spans and boxes do not keep."


@dataclass(eq=False, kw_only=True)
class UnitPredictions(Predictions):
    """Each entry has its `UNIT`, which is also its `CLUSTER` unless `cluster=` joins several."""

    unit_names: Sequence[Any]
    # With the entries that are in no cell: what was ignored, and one for a unit that holds nothing.
    all_entries: Summary
    is_collapsed: bool = False

    @cached_property
    def units(self) -> Ints:
        return np.flatnonzero(np.bincount(self.all_entries.codes[UNIT]))

    def names_of(self, units: Ints) -> list[Any]:
        """A unit that has no name goes by its number."""
        names = [(self.unit_names[unit], unit) for unit in units.tolist()]
        return [name if isinstance(name, str) else unit for name, unit in names]

    def worst(self, n: int | None) -> dict[str, Array]:
        """The n units with the most errors, as columns. The first holds their numbers."""
        entries, nothing = self.entries, self.classes.nothing
        actual, predicted, unit = (entries.codes[role] for role in (*CELL, UNIT))
        is_right = actual == predicted
        kinds = is_right, ~is_right & (actual != nothing), ~is_right & (predicted != nothing)
        tp, fn, fp = (
            np.bincount(unit, entries.filled(entries.rows) * kind).astype(np.int64) for kind in kinds
        )
        order = np.argsort(-(fn + fp), kind="stable")[: np.count_nonzero(fn + fp)][:n]
        if nothing is None:
            return {"unit": order, "right": tp[order], "wrong": fn[order]}
        return {"unit": order, "tp": tp[order], "fn": fn[order], "fp": fp[order]}

    @property
    def questions(self) -> Questions:
        kind = Questions if self.classes.nothing is None else _QuestionsOnMatches
        return kind(self.classes, True, False, None)

    def estimator(self, question: Question) -> MetricEstimator:
        if question.classes is not None and question.classes.tolist() == [self.classes.nothing]:
            return Unavailable(f"The background stands for no {self.classes.noun.one}, so it is no class.")
        return Unavailable(NO_RANKING) if question.metric.needs_scores else super().estimator(question)

    def scored_classes(self, label: Any) -> list[int]:
        raise InputError(f"There is no such curve. {NO_RANKING}")

    @property
    def invalid_answers(self) -> float:
        is_other = self.entries.codes[PREDICTED] == len(self.classes.labels)
        return float(self.entries.filled(self.entries.rows) @ is_other)

    def where(self, role: Role, code: int) -> Self:
        return replace(super().where(role, code), all_entries=self.all_entries.where(role, code))

    def collapsed(
        self, mapping: Mapping[Any, Any], positive: Any, cost: Any, prevalence: Any
    ) -> tuple[Self, list[int]]:
        merged, moves = super().collapsed(mapping, positive, cost, prevalence)
        entries = moved(self.entries, moves, len(merged.classes.labels))
        return replace(merged, entries=entries, is_collapsed=True), moves


class _QuestionsOnMatches(Questions):
    """Unless they are asked for by name, the background and what needs true negatives are passed over."""

    def applies(self, metric: Metric) -> bool:
        return metric.per_class and not metric.needs_true_negatives and super().applies(metric)

    def each_class(
        self, name: str | Metric, labels: Iterable[Any] | None, options: Mapping[str, Any]
    ) -> Question:
        question = super().each_class(name, labels, options)
        assert question.classes is not None
        return replace(question, classes=question.classes[question.classes != self.classes.nothing])
