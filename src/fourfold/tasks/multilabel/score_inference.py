"""Intervals for the metrics of labels' scores. A row's effects on all labels are added before squaring."""

from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from fourfold.arrays import Floats
from fourfold.inference.design import Carrier, Design
from fourfold.inference.estimator import limits_by_variance
from fourfold.inference.means import Mean
from fourfold.inference.of_scores import Limits, ScoreInference, in_any_order
from fourfold.inference.question import Method, Question
from fourfold.inference.ranking_spread import RankingSpread
from fourfold.inference.resampling import Units
from fourfold.inference.sample import Sample
from fourfold.inference.scores import POOLED
from fourfold.metrics.catalogue import UndefinedError
from fourfold.tasks.multilabel.scores import LabelScores


class LabelRankingSpread(RankingSpread):
    scores: LabelScores

    def effects(self, question: Question) -> Floats:
        if question.average == "micro":
            return self._of_pooled_ranking(question)
        effects = super().effects(question)
        for target, effect in self._through_weights(question).items():
            effects += effect * self.scores.truth[self.scores.columns[target]]
        return effects

    def _through_weights(self, question: Question) -> dict[int, float]:
        """What a unit of weight that has each label does to a mean, by changing that label's part in it.

        In a macro average, only a label that rests on one row or cluster has that: the jackknife loses it.
        """
        scores, (targets, weights) = self.scores, self.scores.targets(question)
        if len(targets) == 1:
            return {}
        values = scores.values(replace(question, average=None, classes=np.array(targets)))
        gaps = zip(targets, (values - np.average(values, weights=weights)).tolist(), strict=True)
        if question.average == "weighted":
            total = scores.totals[targets].sum()
            return {target: gap / total for target, gap in gaps}
        return {
            target: gap / (len(targets) - 1) / scores.totals[target]
            for target, gap in gaps
            if not self.design.degrees_of_freedom([scores.truth[scores.columns[target]]])
        }

    def _of_pooled_ranking(self, question: Question) -> Floats:
        outline, of_cells = self._cell_effects(question, POOLED)
        effects = np.zeros(len(self.scores.entries))
        for side in self.scores.sides(POOLED, self.scores.entries):
            effects += of_cells[outline.cell_of(*side)]
        return effects * self.design.leverage(np.ones(len(effects), bool))

    def bias(self, question: Question) -> float:
        """The jackknife's estimate, for a mean over labels."""
        targets, weights = self.scores.targets(question)
        each = (self._cell_effects(question, target) for target in targets)
        within = np.average([outline.weight @ effects for outline, effects in each], weights=weights)
        between = sum(
            effect * self.scores.totals[at] for at, effect in self._through_weights(question).items()
        )
        return -float(within + between)


class LabelScoreInference(ScoreInference):
    scores: LabelScores
    _rankings: LabelRankingSpread

    def __init__(self, scores: LabelScores, design: Design, sample: Sample) -> None:
        super().__init__(scores, design)
        self.sample, self._rankings = sample, LabelRankingSpread(scores, self.design)
        self._row_means: dict[str, Mean] = {}

    def values(self, question: Question) -> Floats:
        if question.average == "samples":
            return np.array([self._mean_by_row(question).value])
        return self.scores.values(question)

    def _limits(self, question: Question, value: float, method: Method) -> Limits:
        is_of_rows = question.average == "samples"
        # Few positives raise average precision. A mean over labels keeps that bias, while its spread shrinks.
        is_biased = question.average in ("macro", "weighted") and question.metric.kind == "smooth"
        if method.interval is not None or not (is_of_rows or is_biased):
            return super()._limits(question, value, method)
        if not (degrees := self._degrees_of_freedom(question)):
            return np.nan, np.nan, None
        variance = self.design.variance(self.effects(question))
        bias = self._rankings.bias(question) if is_biased else 0
        return limits_by_variance(value, variance, degrees, self.ends(question), method, bias)

    def carriers(self, question: Question) -> list[Carrier]:
        scores = self.scores
        if question.metric.needs == "rows":
            return [None]
        if question.average == "samples":
            return [self._mean_by_row(question).counted]
        if question.average in ("micro", "weighted"):
            return [scores.truth.sum(axis=0)]
        positives, negatives = np.zeros((2, len(scores.entries)))
        for target in scores.targets(question)[0]:  # each side's rows share a label out between them
            _, is_positive = next(scores.sides(target, scores.entries))
            positives += is_positive / scores.totals[target]
            negatives += ~is_positive / (self.design.weight @ ~is_positive or 1)
        return [positives, negatives]

    def spread_by(self, question: Question) -> Literal["effects", "jackknife", "bootstrap"]:
        return "effects" if question.average == "samples" else super().spread_by(question)

    def effects(self, question: Question) -> Floats:
        if question.average == "samples":
            return self._mean_by_row(question).effects
        return super().effects(question)

    def resampled(self, question: Question, design: Design, units: Units, resamples: int) -> Floats:
        if question.average == "samples":
            return _mean(replace(self.scores, entries=design.entries), question, design).resampled(
                units, resamples
            )
        return super().resampled(question, design, units, resamples)

    def _mean_by_row(self, question: Question) -> Mean:
        key = f"{question.metric.name} {question.options}"
        if key not in self._row_means:
            self._row_means[key] = _mean(self.scores, question, self.design)
        return self._row_means[key]

    @cached_property
    def _in_any_order(self) -> Design:
        return in_any_order(self.design, [self.scores.role, self.scores.truth_role])


def _mean(scores: LabelScores, question: Question, design: Design) -> Mean:
    values = scores.by_row(question)
    if np.isnan(values).all():
        raise UndefinedError("Each row has all of the labels or none.")
    return Mean(values, design, ~np.isnan(values))
