"""Estimates from scores in bins, with a guaranteed bound on what the bins can have changed."""

import math
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np

from fourfold.arrays import Floats
from fourfold.inference.of_scores import ScoreInference
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inference.scores import POOLED, Scores
from fourfold.inputs.roles import MARGIN
from fourfold.metrics.catalogue import UndefinedError
from fourfold.metrics.forecasts import Forecasts
from fourfold.metrics.probabilities import brier, discrimination, log_loss, miscalibration, null_brier
from fourfold.metrics.ranking import average_precision, gini, pr_auc, roc_auc
from fourfold.summaries.ranking import Ranking
from fourfold.summaries.summary import Summary

NEEDS_ROWS = "needs whole rows of scores, but each column was put in bins on its own. Raise `max_scores=`."
_SUMS_OVER_COLUMNS = (brier, null_brier, miscalibration, discrimination)
_ALONE = (0, 1, -np.inf, np.inf)  # scores that share their bin with no other


@dataclass(eq=False)
class MarginalScores(Scores):
    """Columns that were binned one by one. `entries` has each row once for every class in `MARGIN`."""

    _of_class: dict[int, Scores] = field(default_factory=dict, init=False)

    @cached_property
    def totals(self) -> Floats:
        return self.of_class(next(iter(self.columns))).totals

    def of_class(self, position: int) -> Scores:
        if position not in self._of_class:
            entries = self.entries.take(self.entries.codes[MARGIN] == position)
            self._of_class[position] = self._one_column(Scores, entries, position)
        return self._of_class[position]

    def of_actual_class(self) -> Scores:
        """Each row once, with the score that it gives its actual class."""
        entries = self.entries.take(self.entries.codes[MARGIN] == self.actual)
        return self._one_column(_ActualClassScores, entries, 0)

    def ranking(self, target: int) -> Ranking:
        if target != POOLED:
            return self.of_class(target).ranking(target)
        if target not in self._rankings:
            own = replace(self, entries=self.entries.take(np.isin(self.entries.codes[MARGIN], self.averaged)))
            self._rankings[target] = Ranking.of(
                own.block[0], own.entries.codes[MARGIN] == own.actual, *own.amounts
            )
        return self._rankings[target]

    def values(self, question: Question) -> Floats:
        if question.metric.needs == "ranking":
            return super().values(question)
        if question.classes is not None:
            positions, _ = self.targets(question)
            return np.concatenate([self.of_class(at).values(question.about(at)) for at in positions])
        if question.metric is log_loss:
            return self.of_actual_class().values(question)
        if question.metric not in _SUMS_OVER_COLUMNS:
            raise UndefinedError(f"It {NEEDS_ROWS}")
        terms = self.values(replace(question, classes=np.array(list(self.columns))))
        return np.array([terms.mean() if len(terms) == 2 else terms.sum()])

    def _one_column(self, kind: type[Scores], entries: Summary, position: int) -> Scores:
        shared = {each.name: getattr(self, each.name) for each in fields(self) if each.init}
        return replace(kind(**shared), entries=entries, columns={position: 0})


class _ActualClassScores(Scores):
    def forecasts(self, position: int | None, entries: Summary | None = None) -> Forecasts:
        found = super().forecasts(position, entries)
        return replace(found, truth=np.zeros_like(found.truth))


class BinnedInference(ScoreInference):
    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        if isinstance(self.scores, MarginalScores):
            return self._from_margins(self.scores, question, values, method)
        bounds, error = super().raw_bounds(question, values, method), self.error_bounds(question)
        return bounds.hold(bounds.low - error, bounds.high + error)

    def _from_margins(
        self, scores: MarginalScores, question: Question, values: Floats, method: Method
    ) -> Bounds:
        """There is an interval only where the value rests on a single score of each row."""
        if question.classes is None:
            if question.metric is not log_loss:
                return Bounds.absent(values, f"Its interval {NEEDS_ROWS}")
            return self._of_margin(scores.of_actual_class()).raw_bounds(question, values, method)
        each = []
        for index, position in enumerate(question.classes.tolist()):
            inference = self._of_margin(scores.of_class(position))
            each.append(inference.raw_bounds(question.about(position), values[[index]], method))
        named = next((bounds for bounds in each if bounds.procedure), each[0])
        low, high = np.concatenate([one.low for one in each]), np.concatenate([one.high for one in each])
        return replace(named, low=low, high=high)

    def _of_margin(self, scores: Scores) -> BinnedInference:
        return BinnedInference(scores, self.design.of(scores.entries))

    def error_bounds(self, question: Question) -> Floats:
        metric, scores = question.metric, self.scores.for_question(question)
        assert scores.bins is not None
        step, count = 2.0**-scores.bins.bits, 1 if question.classes is None else len(question.classes)
        # A probability moves by at most `step` times the lesser of itself and its complement.
        if metric is log_loss:
            return np.full(count, step)
        if metric is brier:
            return np.full(count, step * (2.02 if self._spans_columns(question) else 1))
        if metric not in (roc_auc, gini, average_precision, pr_auc):
            return np.full(count, math.nan)
        targets, weights = scores.targets(question)
        bound = _of_roc_area if metric.kind == "area" else _of_precision_area
        with np.errstate(divide="ignore", invalid="ignore"):
            each = np.array([*map(bound, scores.rankings(targets))]) * (metric.bounds[1] - metric.bounds[0])
        if (limit := question.options.get("max_fpr")) is not None:
            each /= limit * (2 - limit)  # as the partial area is rescaled
        return each if weights is None else np.array([each @ weights])

    def _spans_columns(self, question: Question) -> bool:
        return len(self.scores.columns) > 1 and question.classes is None


def _unordered(ranking: Ranking) -> Floats:
    """The positives of each step whose order among the scores of their bin is lost."""
    return np.where(np.isin(ranking.step_scores[::-1], _ALONE), 0, ranking.steps.gain)


def _of_roc_area(ranking: Ranking) -> float:
    """A positive and a negative in one bin count a half, where the truth is from 0 to 1."""
    s = ranking.steps
    return float(_unordered(ranking) @ (s.fp - s.fp_before) / 2 / s.positives / s.negatives)


def _of_precision_area(ranking: Ranking) -> float:
    """Precision within a bin is highest if its positives all come first, and lowest if they come last."""
    s = ranking.steps
    before = np.maximum(s.tp - s.gain, 0)
    highest, lowest = s.tp / (s.tp + s.fp_before), np.where(s.fp > 0, before / (before + s.fp), 1)
    return float(_unordered(ranking) @ (highest - lowest) / s.positives)
