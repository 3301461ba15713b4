"""One model's scores by class, and the values of the metrics that need them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.errors import InputError
from fourfold.inference.question import Question
from fourfold.inputs.precision import nearest_bfloat16
from fourfold.inputs.roles import ACTUAL, Role
from fourfold.inputs.threads import thread_map
from fourfold.metrics.catalogue import UndefinedError
from fourfold.metrics.forecasts import Forecasts
from fourfold.metrics.probabilities import top_k_accuracy
from fourfold.metrics.risks import NO_FIT, Fit
from fourfold.summaries.bins import Bins
from fourfold.summaries.ranking import Ranking
from fourfold.summaries.summary import Summary

POOLED = -1  # stands for all classes' scores in one ranking, for the micro average


@dataclass(eq=False)
class Scores:
    entries: Summary
    role: Role
    columns: dict[int, int]  # each scored class's place in the role's scores
    size: int  # the number of classes
    positive: int | None = None
    not_probabilities: str | None = None  # the reason, if the scores are not
    shares: Floats | None = None  # the classes' shares, if the entries have been re-weighted to them
    bins: Bins | None = None  # None if the scores are exact
    bfloat16: bool = False  # whether they came in that precision
    sign: int = 1  # -1 if the entries hold the scores negated, since a low one means positive
    not_ranked: str | None = None  # the reason, if a class's column does not rank the rows
    background: frozenset[int] = frozenset()  # the classes that no average runs over
    _rankings: dict[int, Ranking] = field(default_factory=dict, init=False)
    _fits: dict[tuple[Any, ...], Fit] = field(default_factory=dict, init=False)

    @property
    def block(self) -> Array:
        return self.entries.scores[self.role]

    @property
    def actual(self) -> Ints:
        return self.entries.codes[ACTUAL]

    @cached_property
    def totals(self) -> Floats:
        return np.bincount(self.actual, self.entries.amount, self.size).astype(float)

    @cached_property
    def amounts(self) -> tuple[Floats | None, Floats | None]:
        amount = self.entries.amount
        return None if amount is None else amount.astype(float, copy=False), self.entries.squares

    @property
    def averaged(self) -> list[int]:
        """The scored classes that an average may run over."""
        return [position for position in self.columns if position not in self.background]

    def serves(self, question: Question) -> bool:
        """Only top-k accuracy looks at one row at a time, and so needs no column that ranks the rows."""
        return self.not_ranked is None or question.metric is top_k_accuracy

    def of_class(self, position: int) -> Scores:
        """Scores whose entries hold this class's score beside each row's actual class."""
        return self

    def in_precision(self, threshold: Any) -> Any:
        """A threshold as the scores' own type holds it, so that a 32-bit 0.7 is at the threshold 0.7."""
        kind = self.block.dtype
        if kind.kind != "f":
            return math.ceil(threshold) if math.isfinite(threshold) else threshold
        with np.errstate(over="ignore"):
            # The lower of the two, since bins may have rounded a score down to the threshold itself.
            return kind.type(
                min(threshold, float(nearest_bfloat16(threshold))) if self.bfloat16 else threshold
            )

    def weighted_to(self, shares: Floats) -> Scores:
        return replace(self, entries=self.entries.weighted_to(shares), shares=shares)

    @cached_property
    def balanced(self) -> Scores:
        """With classes of equal weight, the mean area against the rest is the mean over all pairs."""
        return self.weighted_to((self.totals > 0) / np.count_nonzero(self.totals))

    def sides(self, target: int, entries: Summary) -> Iterator[tuple[Array, Mask]]:
        """The scores that go into a ranking, and which of them are positives'."""
        for position in self.averaged if target == POOLED else [target]:
            yield entries.scores[self.role][self.columns[position]], entries.codes[ACTUAL] == position

    def ranking(self, target: int) -> Ranking:
        if target not in self._rankings:
            if target != POOLED:
                self._rankings[target] = Ranking.of(*next(self.sides(target, self.entries)), *self.amounts)
            else:
                scores, are_positive = zip(*self.sides(POOLED, self.entries), strict=True)
                tiled = (None if each is None else np.tile(each, len(scores)) for each in self.amounts)
                self._rankings[target] = Ranking.of(
                    np.concatenate(scores), np.concatenate(are_positive), *tiled
                )
        return self._rankings[target]

    def rankings(self, targets: list[int]) -> list[Ranking]:
        unsorted = len(self.entries) * sum(target not in self._rankings for target in targets)
        return thread_map(self.ranking, targets, unsorted if len(targets) > 2 else 0)

    def targets(self, question: Question) -> tuple[list[int], Floats | None]:
        """The rankings that a question is about, and their weights if it asks for an average."""
        if question.classes is not None:
            if not self.columns.keys() >= set(question.classes.tolist()):
                raise UndefinedError("This class has no score of its own.")
            return question.classes.tolist(), None
        same_for_both = question.metric.kind == "area" and question.options.get("max_fpr") is None
        if len(self.columns) == 1 and not (self.size == 2 and same_for_both):
            raise UndefinedError("An average needs a score for each class.")
        if question.average == "micro":
            return [POOLED], np.ones(1)
        occurring = [position for position in self.averaged if self.totals[position]] or self.averaged
        is_weighted = question.average == "weighted" and self.totals[occurring].any()
        weights = self.totals[occurring] if is_weighted else np.ones(len(occurring))
        return occurring, weights / weights.sum()

    def forecasts(self, position: int | None, entries: Summary | None = None) -> Forecasts:
        """Of one class against the rest, or with None of all classes."""
        entries = entries or self.entries
        if position is None and len(self.columns) == 1:
            (position,) = self.columns
        weight = None if entries.amount is None else entries.amount.astype(float, copy=False)
        odds = entries.scores.get(Role("log_odds", self.role.model))
        if position is None:
            truth, rankings = self._columns_of(entries.codes[ACTUAL]), partial(self.rankings, [*self.columns])
            return Forecasts(entries.scores[self.role], truth, weight, rankings, self.not_probabilities, odds)
        odds = None if odds is None else odds[self.columns[position]][None]
        scores, is_positive = next(self.sides(position, entries))
        truth = (~is_positive).view(np.uint8)
        return Forecasts(
            scores[None], truth, weight, lambda: [self.ranking(position)], self.not_probabilities, odds
        )

    def subjects(self, question: Question) -> list[int | None]:
        """For a metric of whole rows: each class asked about, or None for all of them together."""
        return [None] if question.classes is None else list(self.targets(question)[0])

    def for_question(self, question: Question) -> Scores:
        if question.options.get("pairs") != "ovo":
            return self
        if question.average != "macro" and len(self.columns) > 2:
            raise InputError(
                '`pairs="ovo"` is the mean over all pairs of classes, so it needs `average="macro"`.'
            )
        return self.balanced

    def values(self, question: Question) -> Floats:
        metric, options = question.metric, question.options
        with np.errstate(divide="ignore", invalid="ignore"):
            if metric.needs == "ranking":
                targets, weights = self.targets(question)
                values = np.array([metric(each.steps, **options) for each in self.rankings(targets)], float)
                return values if weights is None else np.array([values @ weights])
            if metric.needs == "risks":
                fits, weights = self.fits(question)
                values = np.array([fit.value for fit in fits])
                return values if weights is None else np.array([values @ weights])
            found = []
            for f in map(self.forecasts, self.subjects(question)):
                value = metric(f, **options)
                found.append(np.average(value, weights=f.weight) if metric.needs == "rows" else value)
            return np.array(found, float)

    def fits(self, question: Question) -> tuple[list[Fit], Floats | None]:
        """For a metric of risks: each class's fit, and their weights if it asks for an average."""
        targets, weights = self.targets(question)
        if targets == [POOLED]:
            raise UndefinedError("Each class is fitted on its own, so there is no micro average.")
        found = []
        for target in targets:
            key = (question.metric, target, repr(question.options))
            if key not in self._fits:
                try:
                    self._fits[key] = question.metric.function(self.forecasts(target), **question.options)
                except UndefinedError:
                    if len(targets) == 1 or weights is not None:
                        raise
            found.append(self._fits.get(key, NO_FIT))
        return found, weights

    def _columns_of(self, actual: Ints) -> Ints:
        column = np.full(self.size, -1, np.int32)
        column[list(self.columns)] = list(self.columns.values())
        return column[actual]
