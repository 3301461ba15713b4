"""Metrics of scores in an audit, where one positive among the unflagged rows stands for hundreds.

A sample often has no such row, and then its own spread shows nothing of them. A metric's distance from
perfect is a weighted sum over rare events, as a standardised rate is, so it takes that rate's interval.
"""

import math
from dataclasses import replace

import numpy as np

from fourfold.inference.design import Design
from fourfold.inference.limits import gamma_limits
from fourfold.inference.question import Question
from fourfold.inference.scores import Scores
from fourfold.inputs.roles import ACTUAL


class Audit:
    def __init__(self, scores: Scores, design: Design) -> None:
        """The design has the same entries as they were observed, before any `prevalence=`."""
        self._scores, self._design = scores, design
        self._with_one_more: dict[int, Scores | None] = {}

    def has_limits(self, question: Question) -> bool:
        """Whether the rows are an audit, and the metric is of one class and has a perfect value."""
        is_bounded = math.isfinite(_perfect(question)[0])
        return is_bounded and self._design.is_audit and self.with_unseen_positive(question) is not None

    def limits(self, question: Question, value: float, variance: float, tail: float) -> tuple[float, float]:
        (perfect, worse), more = _perfect(question), self.with_unseen_positive(question)
        assert more is not None
        cost = max(worse * (more - value), 0)
        near, far = gamma_limits(worse * (value - perfect), variance, cost if cost < math.inf else 0, tail)
        low, high = sorted(perfect + worse * each for each in (near, far if cost < math.inf else cost))
        return low, high

    def with_unseen_positive(self, question: Question) -> float | None:
        """The metric, had the sample one more positive of the heaviest kind."""
        target = self._class_of(question)
        if target is None:
            return None
        if target not in self._with_one_more:
            self._with_one_more = {target: self._added_to(target)}
        scores = self._with_one_more[target]
        return None if scores is None else float(scores.values(question)[0])

    def _class_of(self, question: Question) -> int | None:
        if question.classes is not None:
            return int(question.classes[0])
        return self._scores.positive if self._scores.size == 2 and not question.average else None

    def _added_to(self, target: int) -> Scores | None:
        """One more row of the heaviest stratum, which scores as that stratum's negatives do."""
        entries, (is_heavy, row_weight) = self._design.entries, self._design.heaviest()
        alike = np.flatnonzero(is_heavy & (entries.codes[ACTUAL] != target))
        if not len(alike):
            return None
        both = entries.take(np.append(np.arange(len(entries)), alike))
        is_new = np.arange(len(both)) >= len(entries)
        both = both.scaled(np.where(is_new, row_weight / self._design.weight[alike].sum(), 1))
        both = both.with_codes({ACTUAL: np.where(is_new, target, both.codes[ACTUAL])})
        scores, shares = replace(self._scores, entries=both), self._scores.shares
        return scores if shares is None else scores.weighted_to(shares)


def _perfect(question: Question) -> tuple[float, int]:
    """The metric's best value, or NaN if it has none, and the sign of a change for the worse."""
    metric = question.metric
    if metric.better is None:
        return math.nan, 0
    return (metric.bounds[1], -1) if metric.better == "higher" else (metric.bounds[0], 1)
