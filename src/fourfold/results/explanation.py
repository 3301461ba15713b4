"""All that can be said about one metric: from its declaration, and from one result's numbers."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.inference.question import Question
from fourfold.inference.sample import Sample, tables_of
from fourfold.inference.score_intervals import ScoreInference
from fourfold.inference.scores import Scores
from fourfold.metrics.averages import pooled
from fourfold.metrics.catalogue import Metric, UndefinedError
from fourfold.metrics.scales import Scale
from fourfold.metrics.working import Working
from fourfold.results import workings
from fourfold.results.costs import best_constant
from fourfold.results.estimate import Estimate
from fourfold.results.guessing import by_constant_scores, by_guessing
from fourfold.results.questions import declared

if TYPE_CHECKING:
    from fourfold.results.evaluation import Evaluation


@dataclass(frozen=True)
class Update:
    """Bayes' rule: how an answer moves the probability that a row belongs to the class."""

    after_positive: bool
    prior: float
    likelihood_ratio: Estimate
    posterior: Estimate

    @property
    def odds(self) -> tuple[float, float]:
        """Before and after."""
        before, after = (p / (1 - p) if p < 1 else math.inf for p in (self.prior, self.posterior.value))
        return before, after


@dataclass(frozen=True, repr=False)
class Explanation:
    """`print()` it for the words. Without data, there is only the declaration."""

    metric: Metric
    estimate: Estimate | None = None
    working: Working | None = None  # the formula with the result's numbers in it
    chance: float = math.nan  # the value for answers at random, or for one score on every row
    constant: tuple[Any, float] | None = None  # the best single answer, and the value for always giving it
    update: Update | None = None
    reweighted: bool = False  # whether the numbers are those of the population in `prevalence=`

    @property
    def scale(self) -> Scale | None:
        """A partial area is not what the words for ROC AUC were meant for."""
        partial = self.estimate is not None and "max_fpr" in self.estimate.options
        return None if partial else self.metric.scale

    def __repr__(self) -> str:
        from fourfold.views.explanation import explanation_text

        return explanation_text(self)


def explain(name: str | Metric) -> Explanation:
    """What a metric means, with its formula, range and source. `Evaluation.explain` adds the numbers."""
    return Explanation(declared(name, {}))


def explanation_of(result: Evaluation, estimate: Estimate) -> Explanation:
    answer, metric, model = estimate.answer, estimate.metric, result.model
    bare = Explanation(metric, estimate)
    if answer.objection:
        return bare
    question = replace(answer.question, options=estimate.options)
    if question.classes is not None:
        question = replace(question, classes=question.classes[[answer.labels.index(estimate.label)]])
    bare = replace(bare, reweighted=model.moves(question))
    if isinstance(answer.inference, ScoreInference):
        scores = answer.inference.scores
        working = None if math.isnan(estimate.value) else _of_scores(question, scores, estimate.value)
        return replace(bare, working=working, chance=by_constant_scores(question, scores))

    sample, working = answer.inference.sample, None
    with suppress(UndefinedError):
        working = _of_counts(question, sample, model.for_metric(metric).classes.positive)
    if metric.better is None or metric.needs == "validity":  # it describes, and is no score to beat
        return replace(bare, working=working)
    shares = np.array([*result.shares.values()])
    best = (
        best_constant(model.costs, shares)[0] if model.costs and metric.needs == "costs" else shares.argmax()
    )
    always = (np.arange(sample.size) == best).astype(float)
    return replace(
        bare,
        working=working,
        chance=by_guessing(question, sample, sample.outcomes.predicted),
        constant=(result.labels[best], by_guessing(question, sample, always)),
        update=_update(result, estimate),
    )


def _of_counts(question: Question, sample: Sample, positive: int | None) -> Working | None:
    metric, options, c = question.metric, question.options, sample.outcomes
    if question.average in ("macro", "weighted"):
        used = c.averaged if question.average == "macro" else c.actual > 0
        values = metric(c, **options)[used]
        if metric.if_undefined is not None:
            values = np.where(np.isnan(values), metric.if_undefined, values)
        return workings.of_average(values, None if question.average == "macro" else c.actual[used])
    if question.average == "micro":
        c = pooled(c)
    elif question.classes is not None:
        c, positive = question.as_outcomes(tables_of(c, question.classes)[:, 0], sample), 0
    return workings.of_outcomes(metric, c, options, positive)


def _of_scores(question: Question, scores: Scores, value: float) -> Working | None:
    metric, options, scores = question.metric, question.options, scores.for_question(question)
    if metric.needs != "ranking":
        return workings.of_scores(metric, scores.forecasts(scores.subjects(question)[0]), value, options)
    targets, _ = scores.targets(question)
    if len(targets) == 1:
        return workings.of_scores(metric, scores.ranking(targets[0]).steps, value, options)
    values = scores.values(replace(question, average=None, classes=np.array(targets)))
    return workings.of_average(values, scores.totals[targets] if question.average == "weighted" else None)


def _update(result: Evaluation, estimate: Estimate) -> Update | None:
    if estimate.metric.after_result is None or estimate.label is None:
        return None
    after_positive = estimate.metric.after_result == "positive"
    names = ("lr_positive", "precision") if after_positive else ("lr_negative", "false_omission_rate")
    ratio, posterior = (result.metric(name, label=estimate.label) for name in names)
    if math.isnan(ratio.value):
        return None
    return Update(after_positive, result.shares[estimate.label], ratio, posterior)
