"""Intervals for the metrics that need scores."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from fourfold.arrays import Floats
from fourfold.inference import areas
from fourfold.inference.blocks import Blocks, renumbered, student
from fourfold.inference.clusters import ONE_CLUSTER, design_effect, typical_size
from fourfold.inference.estimator import MetricEstimator
from fourfold.inference.outline import UNSEEN, Outline
from fourfold.inference.proportions import proportion_bounds
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inference.sample import Sample
from fourfold.inference.scores import POOLED, Scores
from fourfold.inference.spread import percentiles
from fourfold.inputs.roles import ACTUAL, CLUSTER, Role
from fourfold.inputs.threads import thread_map
from fourfold.metrics.outcomes import Cells
from fourfold.metrics.ranking import roc_auc
from fourfold.summaries.ranking import Steps
from fourfold.summaries.summary import Summary

MANY_CLASSES = 30  # past this, there are fewer draws, steps and blocks for each
_MOST_RESAMPLED_STEPS = 200_000
# Draws show only part of what chance adds to a maximum, and of its spread. Both are set by simulation.
_SEEN_BIAS, HIDDEN_SPREAD = 0.4, 1.25
Limits = tuple[float, float]


def is_whole_area(question: Question) -> bool:
    return question.metric.kind == "area" and question.options.get("max_fpr") is None and not question.average


def effective_count(entries: Summary) -> float:
    """Kish's effective number of rows."""
    if entries.amount is None:
        return len(entries)
    return float(entries.amount.sum()) ** 2 / float(entries.filled(entries.variance).sum())


def variance_of_sum(effects: Floats, entries: Summary) -> tuple[float, float]:
    """The variance of the sum of amount * effect over independent rows or clusters, and their number."""
    if CLUSTER not in entries.codes:
        squares = effects @ effects if entries.variance is None else entries.variance @ effects**2
        return float(squares), effective_count(entries)
    cluster, count = renumbered(entries.codes[CLUSTER])
    sums = np.bincount(cluster, effects * entries.filled(entries.amount))
    return float(sums @ sums), count


def mean_effects(values: Floats, scores: Scores) -> Floats:
    """What a unit of each entry's weight adds to a mean. With `prevalence=`, the class sizes are fixed."""
    weight, _ = scores.amounts
    if scores.shares is None or weight is None:
        centre: Any = np.average(values, weights=weight)
    else:
        centre = (np.bincount(scores.actual, values * weight, scores.size) / scores.totals)[scores.actual]
    effects: Floats = (values - centre) / (len(values) if weight is None else weight.sum())
    return effects


def limits_from(value: float, changes: Floats, tail: float, quantile: float) -> Limits:
    """The draws' percentiles, widened to hold normal limits around the value less the draws' bias."""
    low, high = percentiles(changes, tail)
    reach, bias = quantile * float(np.nanstd(changes)), float(np.nanmean(changes))
    return value + min(float(low[0]), -bias - reach), value + max(float(high[0]), -bias + reach)


class ScoreInference(MetricEstimator):
    def __init__(
        self, scores: Scores, seed: int, partner: ScoreInference | None = None, roles: tuple[Role, ...] = ()
    ) -> None:
        """`roles` are those of the models whose draws are paired. They use the blocks of `partner`."""
        self._partner = partner
        self.scores, self.seed, self.roles = scores, seed, roles or (scores.role,)
        self.clustered = CLUSTER in scores.entries.codes
        self.independent = not self.clustered and scores.entries.weight is None
        many = len(scores.columns) > MANY_CLASSES
        self.draws, self._steps, self._most_blocks = (200, 40, 64) if many else (1000, 160, 256)
        self._outlines: dict[int, Outline] = {}
        self._tables: dict[int, Floats] = {}
        self._drawn: dict[tuple[int, str, int], Steps] = {}

    @cached_property
    def sample(self) -> Sample:  # type: ignore[override]
        classes = np.arange(self.scores.size)
        return Sample(Cells(classes, classes, self.scores.totals), None, self.scores.size)

    def for_question(self, question: Question) -> ScoreInference:
        return self if self.scores.for_question(question) is self.scores else self._balanced

    def values(self, question: Question) -> Floats:
        return self.scores.for_question(question).values(question)

    def fits(self, question: Question, interval: str) -> bool:
        return interval == "bootstrap" or (interval == "delong" and is_whole_area(question))

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        if self.clustered and self.blocks.count < 2:
            return Bounds.absent(values, ONE_CLUSTER)
        own, resampled = self.for_question(question), method.interval == "bootstrap"
        if question.metric.needs == "rows":
            if np.isinf(values).all():
                return Bounds.absent(values, "A row gave its actual class a probability of 0. Set `clip=`.")
            name, limits = "wilson" if question.metric.percent else "gamma", own._of_mean
        elif is_whole_area(question) and not resampled:
            name, limits = method.interval or "delong-logit", own._of_area
        else:
            name, limits = "dirichlet", own._of_ranking

        def each(index: int) -> Limits:
            one = (
                question if question.classes is None else replace(question, classes=question.classes[[index]])
            )
            return (
                limits(one, float(values[index]), method) if np.isfinite(values[index]) else (np.nan, np.nan)
            )

        low, high = np.array([*map(each, range(len(values)))]).T
        return Bounds(low, high, "cluster " * self.clustered + ("bootstrap" if resampled else name))

    def changes(self, question: Question, method: Method) -> Floats:
        """How a metric of rankings moves in each draw over the blocks."""
        kind, draws = method.interval or "dirichlet", method.resamples or self.draws
        targets, weights = self.scores.targets(question)
        shares = np.ones(1) if weights is None else weights
        own_draws = len(targets) * self.roles.index(self.scores.role)  # models lack different rows
        self.blocks.weights(kind, draws)  # drawn before any thread needs them

        def of(index: int) -> Floats:
            outline = self._outline(targets[index])
            cells = self.blocks.weights(kind, draws) @ self._table(targets[index])
            if kind != "bootstrap":
                cells += outline.unseen(draws, self.seed + index + own_draws, float(shares[index]))
            return self._change(question, outline, outline.steps(cells))

        changes = np.array(thread_map(of, range(len(targets)), len(targets) * len(self.scores.entries)))
        known = np.isfinite(changes)  # a resample may lack a rare class
        moved: Floats = shares @ np.where(known, changes, 0) / (shares @ known)
        return moved

    def mean_changes(self, question: Question, method: Method) -> Floats:
        """How a mean over the rows moves in each resample of the blocks."""
        blocks, (subject,) = self.blocks, self.scores.subjects(question)
        values = question.metric(self.scores.forecasts(subject, blocks.entries), **question.options)
        amount = blocks.entries.filled(blocks.entries.amount)
        effects = mean_effects(values, replace(self.scores, entries=blocks.entries))
        drawn = blocks.weights("bootstrap", method.resamples or self.draws)
        sums, sizes = (np.bincount(blocks.of, each, blocks.count) for each in (effects * amount, amount))
        moved: Floats = drawn @ sums * sizes.sum() / (drawn @ sizes)
        return moved

    def row_effects(self, question: Question) -> Floats:
        """What a unit of each entry's weight adds to a mean or to an area."""
        scores = self.scores
        if question.metric.needs == "rows":
            (subject,) = scores.subjects(question)
            return mean_effects(question.metric(scores.forecasts(subject), **question.options), scores)
        (target,), _ = scores.targets(question)
        ranking, (low, high) = scores.ranking(target), question.metric.bounds
        own = next(scores.sides(target, scores.entries))
        return (high - low) * areas.influence(ranking, float(roc_auc(ranking.steps)), *own)

    @cached_property
    def blocks(self) -> Blocks:
        if self._partner is not None:
            return self._partner.blocks
        entries = self.scores.entries
        codes = {role: each for role, each in entries.codes.items() if role in (ACTUAL, CLUSTER)}
        needed = replace(entries, codes=codes, scores={role: entries.scores[role] for role in self.roles})
        return Blocks(needed, self.seed, self._most_blocks)

    def _of_ranking(self, question: Question, value: float, method: Method) -> Limits:
        (target, *others), _ = self.scores.targets(question)
        resamples = method.resamples or self.draws
        if others or self.clustered or (target == POOLED and len(self.scores.columns) > 1):
            changes, quantile = self.changes(question, method), self.blocks.student(method.tail)
            quantile *= math.sqrt((self.blocks.count + 1) / max(self.blocks.count - 1, 1))
        elif method.interval == "bootstrap":
            outline = Outline(self.scores.ranking(target), _MOST_RESAMPLED_STEPS, self._share(target))
            changes = outline.bootstrap(
                lambda s: question.metric(s, **question.options), resamples, self.seed
            )
            changes -= question.metric(outline.steps(outline.weight), **question.options)
        else:
            outline, key = self._outline(target), (target, "dirichlet", resamples)
            drawn = self._drawn.get(key) or outline.steps(outline.dirichlet(resamples, self.seed))
            if len(self._drawn) < MANY_CLASSES:
                self._drawn[key] = drawn
            changes, quantile = self._change(question, outline, drawn), method.z
        if method.interval == "bootstrap":
            return _percentile_limits(value, changes, method)
        changes[~np.isfinite(changes)] = np.nan
        if np.isnan(changes).all():
            return value, value
        low, high = limits_from(value, changes, method.tail, quantile)
        reach = quantile * float(np.nanstd(changes))
        if question.metric.kind == "maximum":
            centre = (
                value
                - max(float(np.nanmean(changes)) - self._effect_of_unseen_rows(question), 0) / _SEEN_BIAS
            )
            reach *= HIDDEN_SPREAD
            low = min(low, centre - reach, areas.logit_limits(centre, reach)[0])
        elif self.clustered and question.metric.bounds == (0, 1):  # few clusters show little of the skew
            skewed = areas.logit_limits(value, reach)
            low, high = min(low, skewed[0]), max(high, skewed[1])
        return low, high

    def _effect_of_unseen_rows(self, question: Question) -> float:
        """The change in a metric of rankings if the rows that the sample may lack are added to it."""
        targets, weights = self.scores.targets(question)
        pull = 0.0
        for target, share in zip(targets, [1] if weights is None else weights.tolist(), strict=True):
            outline = self._outline(target)
            cells = outline.weight + outline.with_unseen(np.full((1, 4), UNSEEN * share))[0]
            pull += share * float(self._change(question, outline, outline.steps(cells)))
        return pull

    def _of_area(self, question: Question, value: float, method: Method) -> Limits:
        (target,), _ = self.scores.targets(question)
        ranking, (least, most) = self.scores.ranking(target), question.metric.bounds
        area = (value - least) / (most - least)
        error, effect = math.sqrt(areas.delong_variance(ranking, area)), 1.0
        if self.clustered:  # as Obuchowski (1997)
            variance, units = variance_of_sum(
                self.row_effects(question) / (most - least), self.scores.entries
            )
            errors = np.sqrt([variance * units / (units - 1)]), np.array([error])
            widening = student(units, method.tail) / method.z
            effect = float(design_effect(*errors, typical_size(self.scores.entries), widening)[0])
        reach = method.z * error * math.sqrt(effect)
        if method.interval == "delong":
            limits = [area - reach, area + reach]
        else:
            rows = ranking.positive.rows / effect, ranking.negative.rows / effect
            limits = [*areas.logit_limits(area, reach), *areas.newcombe_limits(area, *rows, method.z)]
        return least + (most - least) * min(limits), least + (most - least) * max(limits)

    def _of_mean(self, question: Question, value: float, method: Method) -> Limits:
        if method.interval == "bootstrap":
            return _percentile_limits(value, self.mean_changes(question, method), method)
        scores, (subject,) = self.scores, self.scores.subjects(question)
        each = question.metric(scores.forecasts(subject), **question.options)
        variance, units = variance_of_sum(mean_effects(each, scores), scores.entries)
        variance *= units / max(units - 1, 1e-9)
        if self.clustered:
            variance *= (student(units, method.tail) / method.z) ** 2
        rows = effective_count(scores.entries)
        if question.metric.percent:
            rows = min(value * (1 - value) / variance if variance > 1e-30 else units, rows)
            bounds = proportion_bounds(np.array([value]), np.array([rows]), method)
            return float(bounds.low[0]), float(bounds.high[0])
        if question.metric.bounds[0] != 0:
            return value - method.z * math.sqrt(variance), value + method.z * math.sqrt(variance)
        # Losses are skewed. As in Fay and Feuer (1997), the upper limit allows for one more bad row.
        unseen = max(float(each.max()), 1) / rows
        low = _gamma_quantile(value, variance, method.tail)
        return low, _gamma_quantile(value + unseen, variance + unseen**2, 1 - method.tail)

    def _change(self, question: Question, outline: Outline, drawn: Steps) -> Floats:
        own = question.metric(outline.steps(outline.weight), **question.options)
        return question.metric(drawn, **question.options) - own

    def _outline(self, target: int) -> Outline:
        if target not in self._outlines:
            self._outlines[target] = Outline(self.scores.ranking(target), self._steps, self._share(target))
        return self._outlines[target]

    def _share(self, target: int) -> float | None:
        return None if self.scores.shares is None or target == POOLED else float(self.scores.shares[target])

    def _table(self, target: int) -> Floats:
        if target not in self._tables:
            outline, blocks = self._outline(target), self.blocks
            self._tables[target] = reduce(
                np.add,
                (
                    blocks.table(outline.cell_of(*side), len(outline.weight), blocks.entries.amount)
                    for side in self.scores.sides(target, blocks.entries)
                ),
            )
        return self._tables[target]

    @cached_property
    def _balanced(self) -> ScoreInference:
        return ScoreInference(
            self.scores.balanced, self.seed, self._partner and self._partner._balanced, self.roles
        )


def _percentile_limits(value: float, changes: Floats, method: Method) -> Limits:
    low, high = percentiles(changes, method.tail)
    return value + float(low[0]), value + float(high[0])


def _gamma_quantile(mean: float, variance: float, share: float) -> float:
    """Of the gamma distribution that has this mean and variance."""
    from scipy.special import gammaincinv

    if mean <= 0 or not variance > 1e-30 * mean**2:
        return max(mean, 0)
    return float(gammaincinv(mean**2 / variance, share)) * variance / mean
