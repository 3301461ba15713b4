"""Metrics within the groups that `by=` makes, and how the groups differ."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from fourfold.analysis.answer import Answer
from fourfold.analysis.predictions import Predictions
from fourfold.arrays import Floats, Mask
from fourfold.errors import UnknownNameError
from fourfold.inference.blocks import renumbered
from fourfold.inference.question import Method, Question
from fourfold.inference.shares import Shares, holm, membership
from fourfold.inputs.roles import ACTUAL, CELL, CLUSTER, GROUP
from fourfold.metrics.catalogue import find_metric
from fourfold.summaries.keys import combine_keys
from fourfold.summaries.summary import Summary
from fourfold.wording import quote

_GAPS = ("recall", "fpr", "detection_prevalence")


@dataclass
class GroupValues:
    """One metric for each group. An undefined value or a missing limit is NaN."""

    question: Question
    value: Floats
    low: Floats
    high: Floats
    methods: Sequence[str | None]


class Standout(NamedTuple):
    """A group whose rate differs from that of all the others together."""

    group: Any
    metric: str
    value: float
    rest: float
    p_value: float  # adjusted for the number of groups and rates


class Gap(NamedTuple):
    """The highest rate of any group less the lowest."""

    metric: str
    value: float
    low: float
    high: float
    highest: Any
    lowest: Any


class GroupStatistics:
    """Arrays and indexes are over `names`: the groups that have rows. There are none without `by=`."""

    def __init__(self, predictions: Predictions, method: Method, headline: Sequence[str] = ()) -> None:
        """`headline` has the task's own leading metrics, if it declares any."""
        self._predictions, self._method, self._headline = predictions, method, headline
        self._shares: dict[str, Shares] = {}
        self.level = method.level
        self.names: list[Any] = []
        self.rows: dict[Any, int] = {}
        if (grouping := predictions.grouping) is not None:
            # A group may have had only rows that were left out, or that have no weight.
            self._positions = np.flatnonzero(np.bincount(predictions.entries.codes[GROUP]))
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
            return ["roc_auc" if has_positive else "roc_auc[macro]"]
        return [*_GAPS, "precision", "accuracy"] if has_positive else ["accuracy"]

    def defined(self, text: str) -> Mask:
        """Which groups have the rows that a metric needs."""
        question, _ = self._predictions.questions.in_text(text)
        if self._is_share(question):
            return self._shares_of(text).whole > 0
        return ~np.isnan([answer.values[0] for answer in self._answers(text, range(len(self.names)))])

    def column(self, text: str, only: Sequence[int] | None = None) -> GroupValues:
        """A metric such as "recall" or "f1[macro]", for all groups or `only` for those at these indexes."""
        chosen = list(range(len(self.names)) if only is None else only)
        question, interval = self._predictions.questions.in_text(text)
        if (interval or self._method.interval) is None and self._is_plain_share(question):
            shares = self._shares_of(text)
            with np.errstate(divide="ignore", invalid="ignore"):
                values, bounds = shares.values, shares.bounds(self._method)
            methods = [bounds.method if defined else None for defined in (shares.whole[chosen] > 0).tolist()]
            return GroupValues(question, values[chosen], bounds.low[chosen], bounds.high[chosen], methods)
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

    def standouts(self) -> list[Standout]:
        """The groups whose rates really differ from the rest, the clearest first."""
        rates, count = self._compared(["recall", "fpr"]), len(self.names)
        if not rates:
            return []
        with np.errstate(divide="ignore", invalid="ignore"):
            values = np.array([self._shares_of(rate).values for rate in rates])
            tests = np.array([self._shares_of(rate).against_rest() for rate in rates])
        rest, p_values = tests[:, 0], tests[:, 1]
        # Two groups differ from each other in one test, not two.
        adjusted = holm(p_values[:, 0]).repeat(2) if count == 2 else holm(p_values.ravel())
        found = np.flatnonzero(adjusted < 1 - self.level)
        standouts = []
        for at in found[adjusted[found].argsort(kind="stable")].tolist():
            rate, group = divmod(at, count)
            numbers = float(values[rate, group]), float(rest[rate, group]), float(adjusted[at])
            standouts.append(Standout(self.names[group], rates[rate], *numbers))
        return standouts

    def gaps(self) -> list[Gap]:
        """In recall, false positive rate and selection rate; without a positive class, in accuracy."""
        gaps = []
        for rate in self._compared(_GAPS):
            shares = self._shares_of(rate)
            if np.count_nonzero(shares.whole) > 1:
                with np.errstate(divide="ignore", invalid="ignore"):
                    values, (low, high) = shares.values, shares.gap(self._method)
                top, bottom = int(np.nanargmax(values)), int(np.nanargmin(values))
                gaps.append(
                    Gap(
                        rate,
                        float(values[top] - values[bottom]),
                        low,
                        high,
                        self.names[top],
                        self.names[bottom],
                    )
                )
        return gaps

    def _compared(self, with_positive: Sequence[str]) -> list[str]:
        """The rates in which groups are set against each other."""
        if len(self.names) < 2 or self._predictions.decision is None:
            return []
        rates = ["accuracy"] if self._predictions.classes.positive is None else with_positive
        return [rate for rate in rates if not self._predictions.lacks_true_negatives_for(find_metric(rate))]

    def _answers(self, text: str, indexes: Iterable[int]) -> Iterator[Answer]:
        question, interval = self._predictions.questions.in_text(text)
        for index in indexes:
            yield self._predictions.of_group(int(self._positions[index])).answer(
                question, self._method, interval
            )

    def _is_share(self, question: Question) -> bool:
        if self._predictions.decision is None or self._predictions.lacks_true_negatives_for(question.metric):
            return False
        return membership(question, *np.zeros((2, 1), int)) is not None

    def _is_plain_share(self, question: Question) -> bool:
        """Whether all groups' intervals can be worked out at once."""
        own = self._predictions
        is_plain = (
            own.same_data is None and CLUSTER not in own.entries.codes and not own.is_reweighted(question)
        )
        return is_plain and self._is_share(question)

    def _shares_of(self, text: str) -> Shares:
        if text not in self._shares:
            question, _ = self._predictions.questions.in_text(text)
            own = self._predictions.for_metric(question.metric)
            cells = own.cells
            if own.shares is not None and own.is_reweighted(question):
                cells = _at_prevalence(cells, own.shares)
            with np.errstate(divide="ignore", invalid="ignore"):
                every = Shares.of(
                    question, cells, len(own.grouping.names) if own.grouping else 0, self._method
                )
            self._shares[text] = Shares(*(a[self._positions] for a in (every.part, every.whole, every.rows)))
        return self._shares[text]


def _at_prevalence(cells: Summary, shares: Floats) -> Summary:
    """Each group weighted to these shares of the classes. One that lacks a class is left out."""
    group, actual, amount = cells.codes[GROUP], cells.codes[ACTUAL], cells.filled(cells.amount)
    stratum, strata = renumbered(combine_keys([group, actual], [int(group.max()) + 1, len(shares)]))
    scale = shares[actual] * np.bincount(group, amount)[group] / np.bincount(stratum, amount)[stratum]
    group_of_stratum = np.zeros(strata, np.intp)
    group_of_stratum[stratum] = group
    has_every_class = np.bincount(group_of_stratum) == np.count_nonzero(shares)
    weighted = replace(cells, weight=amount * scale, squares=cells.filled(cells.variance) * scale**2)
    return weighted.take(has_every_class[group])
