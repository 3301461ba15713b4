"""Metrics within the groups that `by=` makes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.analysis.answer import Answer
from fourfold.analysis.predictions import Predictions
from fourfold.arrays import Floats
from fourfold.errors import UnknownNameError
from fourfold.inference.design import Design
from fourfold.inference.of_labels import LabelInference
from fourfold.inference.question import Method, Question, Share
from fourfold.inference.tables import Tables
from fourfold.inputs.roles import ACTUAL, CELL, GROUP, SAMPLING
from fourfold.summaries.keys import combine_keys, renumbered
from fourfold.summaries.summary import Summary
from fourfold.wording import quote

FAIRNESS_RATES = ("recall", "fpr", "detection_prevalence")


@dataclass
class GroupValues:
    """One metric for each group. An undefined value or a missing limit is NaN."""

    question: Question
    value: Floats
    low: Floats
    high: Floats
    methods: Sequence[str | None]


class GroupStatistics:
    """Arrays and indexes are over `names`: the groups that have rows. There are none without `by=`."""

    def __init__(self, predictions: Predictions, method: Method, headline: Sequence[str] = ()) -> None:
        """`headline` has the task's own leading metrics, if it declares any."""
        self._predictions, self.method, self._headline = predictions, method, headline
        self._shares: dict[str, tuple[Tables, Share] | None] = {}
        self.level, self.noun = method.level, predictions.classes.noun
        self.names: list[Any] = []
        self.rows: dict[Any, int] = {}
        if (grouping := predictions.grouping) is not None:
            # A group may have had only rows that were left out, or that have no weight.
            self._positions = np.flatnonzero(np.bincount(predictions.on_all_rows.entries.codes[GROUP]))
            self.names = [grouping.names[position] for position in self._positions.tolist()]
            self.rows = dict(zip(self.names, grouping.rows[self._positions].tolist(), strict=True))

    def position(self, name: Any) -> tuple[int, int]:
        """A group's position in the grouping, and its number of rows."""
        grouping = self._predictions.grouping
        if grouping is None:
            raise UnknownNameError("There are no groups. Make them with `by=`.")
        position = grouping.position(name)
        if grouping.names[position] not in self.rows:
            raise UnknownNameError(f"All rows of the group {quote(name)} were left out, or have no weight.")
        return position, int(grouping.rows[position])

    @property
    def usual_metrics(self) -> list[str]:
        has_positive = self._predictions.classes.positive is not None
        if self._headline:
            return list(self._headline)
        if self._predictions.decision is None:
            return [self._area]
        usual = [*FAIRNESS_RATES, "precision", "accuracy"] if has_positive else ["accuracy"]
        return usual if self._predictions.with_abstentions is None else ["answer_rate", *usual]

    @property
    def _area(self) -> str:
        return "roc_auc[macro]" if self._predictions.classes.positive is None else "roc_auc"

    def point_values(self, text: str) -> Floats:
        """A metric such as "recall" or "f1[macro]" for each group, with NaN where it is undefined."""
        if (shares := self._shares_of(text)) is None:
            return np.array([answer.values[0] for answer in self._answers(text, range(len(self.names)))])
        with np.errstate(invalid="ignore"):
            return shares[1].of(shares[0].totals)

    def column(self, text: str, only: Sequence[int] | None = None) -> GroupValues:
        """The same with intervals, for all groups or `only` for those at these indexes."""
        chosen = np.arange(len(self.names)) if only is None else np.array(only, int)
        question, interval = self._predictions.questions.in_text(text)
        is_default = (interval or self.method.interval) is None
        is_of_rows = not self._predictions.is_reweighted(question)
        if is_default and is_of_rows and (shares := self._shares_of(text)) is not None:
            values = self.point_values(text)[chosen]
            with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                bounds = shares[0].take(chosen).share_bounds(shares[1], self.method)
            low, high = np.minimum(bounds.low, values).clip(0), np.maximum(bounds.high, values).clip(0, 1)
            methods = [None if is_absent else bounds.method for is_absent in np.isnan(low).tolist()]
            return GroupValues(question, values, low, high, methods)
        numbers, methods = [], []
        for answer in self._answers(text, chosen):
            numbers.append((answer.values[0], answer.bounds.low[0], answer.bounds.high[0]))
            methods.append(None if np.isnan(answer.bounds.low[0]) else answer.bounds.method)
        value, low, high = np.array(numbers).reshape(-1, 3).T
        return GroupValues(question, value, low, high, methods)

    def cells(self) -> Iterator[tuple[Any, Any, Any, float]]:
        """Group, actual class, predicted class and amount, for each cell that is not empty."""
        grouping, classes = self._predictions.grouping, self._predictions.classes
        if grouping is None or self._predictions.decision is None:
            return
        table, names = self._predictions.cells.cells((GROUP, *CELL)), [*classes.labels, classes.other]
        columns = (each.tolist() for each in (*table.codes.values(), table.filled(table.amount)))
        for group, actual, predicted, amount in zip(*columns, strict=True):
            yield grouping.names[group], names[actual], names[predicted], amount

    def _answers(self, text: str, indexes: Iterable[int]) -> Iterator[Answer]:
        question, interval = self._predictions.questions.in_text(text)
        for index in indexes:
            yield self._predictions.of_group(int(self._positions[index])).answer(
                question, self.method, interval
            )

    def _shares_of(self, text: str) -> tuple[Tables, Share] | None:
        """A table for each group, if the metric is a share of rows. All are then worked out at once."""
        if text not in self._shares:
            question, _ = self._predictions.questions.in_text(text)
            self._shares[text] = self._share_tables(self._predictions.for_metric(question.metric), question)
        return self._shares[text]

    def _share_tables(self, own: Predictions, question: Question) -> tuple[Tables, Share] | None:
        if own.decision is None or question.average or own.lacks_true_negatives_for(question.metric):
            return None
        if question.metric.needs_scores or question.share is None or not self.names:
            return None
        if own.with_abstentions and own.is_reweighted(
            question
        ):  # each group answers its own share of a class
            return None
        cells = own.cells.cells((*CELL, GROUP, *SAMPLING))
        if own.shares is not None and own.is_reweighted(question):
            cells = _at_prevalence(cells, own.shares)
        inference = LabelInference(own.observed.sample, Design(cells, own.seed, own.design))
        group = self._positions.searchsorted(cells.codes[GROUP])
        return inference.share_tables(question, group, len(self.names))


def _at_prevalence(cells: Summary, shares: Floats) -> Summary:
    """Each group weighted to these shares of the classes. One that lacks a class is left out."""
    group, actual, amount = cells.codes[GROUP], cells.codes[ACTUAL], cells.filled(cells.amount)
    part, parts = renumbered(combine_keys([group, actual], [int(group.max()) + 1, len(shares)]))
    scale = shares[actual] * np.bincount(group, amount)[group] / np.bincount(part, amount)[part]
    group_of_part = np.zeros(parts, np.intp)
    group_of_part[part] = group
    has_every_class = np.bincount(group_of_part) == np.count_nonzero(shares)
    return cells.weighted(scale).take(has_every_class[group])
