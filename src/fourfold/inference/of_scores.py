"""Which interval each metric of scores gets."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from fourfold.arrays import Floats
from fourfold.inference import procedures
from fourfold.inference.audits import Audit
from fourfold.inference.design import Carrier, Design
from fourfold.inference.estimator import Inference, limits_by_variance
from fourfold.inference.limits import (
    NO_SPREAD,
    logit_limits,
    newcombe_limits,
    percentiles,
    recovered,
    student,
    wilson_by_variance,
)
from fourfold.inference.means import Mean
from fourfold.inference.outline import MOST_STEPS
from fourfold.inference.procedures import Procedure
from fourfold.inference.question import FLAGGED, NEGATIVES, POSITIVES, Bounds, Method, Question, Share
from fourfold.inference.ranking_spread import RankingSpread
from fourfold.inference.resampling import Units
from fourfold.inference.sample import Sample
from fourfold.inference.scores import Scores
from fourfold.inference.tables import Members, Tables, outcomes_for
from fourfold.inputs.roles import ACTUAL, CELL, PREDICTED, SAMPLING, Role
from fourfold.metrics.outcomes import Cells
from fourfold.metrics.probabilities import brier
from fourfold.metrics.ranking import ks, ks_gaps, roc_auc

RESAMPLES = 1000
type Limits = tuple[float, float, Procedure | None]


def is_whole_area(question: Question) -> bool:
    return question.metric.kind == "area" and question.options.get("max_fpr") is None and not question.average


def suits_interval(question: Question, interval: str) -> bool:
    """A regression is not fitted again to each resample, so a metric of risks has no bootstrap."""
    if interval == "bootstrap":
        return question.metric.needs != "risks"
    return interval == "delong" and is_whole_area(question)


def in_any_order(design: Design, roles: list[Role]) -> Design:
    """For resampling these models' scores: with entries whose order does not depend on that of the rows."""
    if design.is_clustered:  # whose numbers are in sorted order
        return design
    entries = design.entries
    models = [role.model for role in roles]
    needed = (ACTUAL, *SAMPLING, *(Role("abstained", model) for model in models))
    codes = {role: each for role, each in entries.codes.items() if role in needed}
    odds = [role for role in entries.scores if role.kind == "log_odds" and role.model in models]
    scores = {role: entries.scores[role] for role in (*roles, *odds)}
    return design.of(replace(entries, codes=codes, scores=scores).compacted())


class ScoreInference(Inference):
    def __init__(self, scores: Scores, design: Design) -> None:
        self.scores, self.design = scores, design.of(scores.entries)
        self._rankings, self._audit = RankingSpread(scores, self.design), Audit(scores, design)

    @cached_property
    def sample(self) -> Sample:  # type: ignore[override]
        classes = np.arange(self.scores.size)
        return Sample(Cells(classes, classes, self.scores.totals), None, self.scores.size)

    def for_question(self, question: Question) -> ScoreInference:
        return self if self.scores.for_question(question) is self.scores else self._balanced

    def values(self, question: Question) -> Floats:
        return self.scores.for_question(question).values(question)

    def fits(self, question: Question, interval: str) -> bool:
        return suits_interval(question, interval)

    def ends(self, question: Question) -> tuple[float, float]:
        is_of_one_class = question.classes is not None or len(self.scores.columns) <= 2
        return (0, 1) if question.metric is brier and is_of_one_class else question.metric.bounds

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        if question.metric.needs == "rows" and np.isinf(values).all():
            return Bounds.absent(values, "A row gave its actual class a probability of 0. Set `clip=`.")
        own, bounds = self.for_question(question), self.no_interval(values)
        each = [question] if question.classes is None else map(question.about, question.classes.tolist())
        for index, one in enumerate(each):
            if np.isfinite(values[index]):
                bounds.low[index], bounds.high[index], procedure = own._limits(
                    one, float(values[index]), method
                )
                bounds.procedure = bounds.procedure or (procedure and self.named(procedure))
        return bounds

    def _limits(self, question: Question, value: float, method: Method) -> Limits:
        degrees, ends = self._degrees_of_freedom(question), self.ends(question)
        if not degrees:
            return math.nan, math.nan, None
        if question.metric.kind == "maximum" and method.interval is None:
            if question.metric is ks and not question.average:
                return self._of_widest_gap(question, value, method)
            return self._of_maximum(question, value, degrees, method)
        if method.interval is None and self._audit.has_limits(question):
            return self._of_audit(question, value, degrees, method)
        if method.interval == "bootstrap" or self.spread_by(question) == "bootstrap":
            (low,), (high,) = percentiles(self._bootstrapped(question, method), method.tail)
            if high - low < NO_SPREAD and method.interval is None and math.isfinite(ends[1] - ends[0]):
                low, high = wilson_by_variance(value, 0, degrees, ends, method)
            return float(low), float(high), procedures.BOOTSTRAP
        if question.metric.needs == "rows":
            variance = self.design.variance(self._mean(question, self.design).effects)
            return limits_by_variance(value, variance, degrees, ends, method)
        if question.metric.needs == "risks":
            return self._of_fit(question, value, degrees, method)
        return self._of_smooth_metric(question, value, degrees, method)

    def _of_fit(self, question: Question, value: float, degrees: float, method: Method) -> Limits:
        effects = self.effects(question)
        is_ratio = question.metric.bounds[0] == 0
        procedure = procedures.SANDWICH_LOG if is_ratio else procedures.SANDWICH
        if self.design.has_heavy_rows:
            degrees = min(degrees, self.design.satterthwaite(effects))
            procedure = procedure.with_satterthwaite()
        variance = self.design.variance(effects)
        return *limits_by_variance(value, variance, degrees, self.ends(question), method)[:2], procedure

    def _of_smooth_metric(self, question: Question, value: float, degrees: float, method: Method) -> Limits:
        variance, most_degrees = self._rankings.variance(question)
        error, quantile = math.sqrt(variance), float(student(min(degrees, most_degrees), method.tail))
        if method.interval == "delong":
            reach = error * (quantile if self.design.is_clustered else method.z)
            return value - reach, value + reach, procedures.DELONG
        least, most = self.ends(question)
        share, reach = (value - least) / (most - least), quantile * error / (most - least)
        if error > NO_SPREAD and NO_SPREAD < share < 1 - NO_SPREAD:
            low, high = logit_limits(share, reach)
        elif is_whole_area(question):
            positives, negatives = map(self.design.effective_units, self.carriers(question))
            low, high = newcombe_limits(share, positives, negatives, method.z)
        else:
            low, high = wilson_by_variance(share, 0, degrees, (0, 1), method)
        is_delong = is_whole_area(question) and not self.design.is_clustered
        procedure = procedures.DELONG_LOGIT if is_delong else procedures.JACKKNIFE_LOGIT
        if loss := self._rankings.cost_of_heavy_negative(question) / (most - least):
            low, procedure = min(low, logit_limits(share - loss, reach)[0]), procedures.JACKKNIFE_LOGIT_HEAVY
        if self.design.has_heavy_rows:
            procedure = procedure.with_satterthwaite()
        return least + (most - least) * low, least + (most - least) * high, procedure

    def _of_audit(self, question: Question, value: float, degrees: float, method: Method) -> Limits:
        if self.spread_by(question) == "effects":
            variance, procedure = self.design.variance(self.effects(question)), procedures.GAMMA
        else:
            variance = float(np.nanvar(self._bootstrapped(question, method)))
            procedure = procedures.BOOTSTRAP_GAMMA
        variance *= float(student(degrees, method.tail) / method.z) ** 2
        return *self._audit.limits(question, value, variance, method.tail), procedure

    def _of_maximum(self, question: Question, value: float, degrees: float, method: Method) -> Limits:
        """Chance raises a maximum over thresholds, in proportion to n^(-2/3) (Kim and Pollard 1990).

        A resample holds chance twice over, as half a sample would, so it shows 2^(2/3) - 1 of that bias.
        """
        drawn = self._bootstrapped(question, method)
        bias = (float(np.nanmean(drawn)) - value) / (2 ** (2 / 3) - 1)
        low, high = wilson_by_variance(
            value, float(np.nanvar(drawn)), degrees, self.ends(question), method, bias
        )
        return low, high, procedures.BOOTSTRAP_WILSON

    def _of_widest_gap(self, question: Question, value: float, method: Method) -> Limits:
        """KS is Youden's index at the best threshold, which is one share less another (Shan 2015)."""
        (target,), _ = self.scores.targets(question)
        ranking = self.scores.ranking(target)
        gaps, cuts = ks_gaps(ranking.steps), ranking.step_scores[::-1]
        is_reversed, step = divmod(int((gaps > gaps.max() - NO_SPREAD).argmax()), len(cuts))
        own, is_positive = next(self.scores.sides(target, self.scores.entries))
        is_flagged = own > cuts[step] if is_reversed else own >= cuts[step]
        codes = {ACTUAL: is_positive.view(np.uint8), PREDICTED: is_flagged.view(np.uint8)}
        cells = self.scores.entries.with_codes(codes).cells((*CELL, *SAMPLING))
        members = Members.of_one(outcomes_for(1, cells.codes[ACTUAL], cells.codes[PREDICTED]))
        table, rates = Tables.of(self.design.of(cells), members), []
        for side in (NEGATIVES, POSITIVES) if is_reversed else (POSITIVES, NEGATIVES):
            share = Share(side & FLAGGED, side)
            bounds = table.share_bounds(share, method)
            rates.append((share.of(table.totals), bounds.low, bounds.high))
        (below,), (above,) = recovered(rates[0], rates[1])
        # Chance alone opens a gap, so the lower limit is 0 unless Smirnov's test finds one. In place of the
        # test's 1/m + 1/n stands 12 times the variance of ROC AUC: the same, but under any design.
        scale = 12 * self._rankings.variance(replace(question, metric=roc_auc))[0]
        is_real = 2 * value**2 > -math.log(method.tail) * scale
        return value - below if is_real else 0, value + above, procedures.YOUDEN

    # What the design is asked

    def carriers(self, question: Question) -> list[Carrier]:
        if question.metric.needs == "rows" or question.average in ("micro", "weighted"):
            return [None]
        actual = self.scores.actual
        if question.classes is not None:
            is_positive = actual == question.classes[0]
            return [is_positive, ~is_positive]
        if self.scores.size == 2:
            return [actual == 0, actual == 1]
        return [1 / self.scores.totals[actual]]

    def _degrees_of_freedom(self, question: Question) -> float:
        if (target := self._rankings.lone_ranking(question)) is None:
            return self.design.degrees_of_freedom(self.carriers(question))
        ranking = self.scores.ranking(target)
        return max(round(min(ranking.positive.rows, ranking.negative.rows) - 1, 6), 0)

    def spread_by(self, question: Question) -> Literal["effects", "jackknife", "bootstrap"]:
        is_smooth = question.metric.needs in ("rows", "risks") or question.metric.kind in ("area", "smooth")
        return "effects" if is_smooth else "bootstrap"

    def effects(self, question: Question) -> Floats:
        if question.metric.needs in ("rows", "risks"):
            return self._mean(question, self.design).effects
        return self._rankings.effects(question)

    def unseen_changes(self, question: Question) -> Floats | None:
        """A positive that scores as its stratum's negatives do, or so well that nothing changes."""
        more = self._audit.with_unseen_positive(question)
        return None if more is None else np.array([[more - self.values(question)[0], 0]])

    def _mean(self, question: Question, design: Design) -> Mean:
        """The metric as a mean over rows; or for a metric of risks, a mean that varies as it does."""
        if question.metric.needs == "risks":
            fits, weights = self.scores.fits(question)
            values = np.average([fit.influence() for fit in fits], axis=0, weights=weights)
        else:
            (subject,) = self.scores.subjects(question)
            values = question.metric(self.scores.forecasts(subject, design.entries), **question.options)
        return Mean(
            values, design, classes=None if self.scores.shares is None else design.entries.codes[ACTUAL]
        )

    # The bootstrap

    def cells(self, question: Question) -> int:
        # Each class has a table of its own, but a few hundred blocks serve as well as more.
        return 50 * MOST_STEPS

    def resampled(self, question: Question, design: Design, units: Units, resamples: int) -> Floats:
        if question.metric.needs == "rows":
            return self._mean(question, design).resampled(units, resamples)
        return self._rankings.resampled(question, design, units, resamples)

    def _bootstrapped(self, question: Question, method: Method) -> Floats:
        resamples = method.resamples or RESAMPLES
        if (target := self._rankings.lone_ranking(question)) is not None:
            return self._rankings.resampled_alone(question, target, resamples)
        design = self._in_any_order
        return self.resampled(question, design, design.units(self.cells(question)), resamples)

    @cached_property
    def _in_any_order(self) -> Design:
        return in_any_order(self.design, [self.scores.role])

    @cached_property
    def _balanced(self) -> ScoreInference:
        return ScoreInference(self.scores.balanced, self.design)
