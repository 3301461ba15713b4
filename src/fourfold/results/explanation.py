"""All that can be said about one metric: from its declaration, and from one result's numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from fourfold.analysis.explanation import best_constant_answer, chance_level, working_of
from fourfold.analysis.predictions import Predictions
from fourfold.metrics.catalogue import Metric
from fourfold.metrics.scales import Scale
from fourfold.metrics.working import Working
from fourfold.results.estimate import Estimate
from fourfold.results.seam import views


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
        return views().text(self)


def explanation_of(estimate: Estimate, predictions: Predictions, ask: Callable[..., Estimate]) -> Explanation:
    """`ask` is the `metric` method of the estimate's result."""
    answer, metric, estimator = estimate.answer, estimate.metric, estimate.answer.estimator
    if answer.why_undefined:
        return Explanation(metric, estimate)
    question = replace(answer.question, options=estimate.options)
    if question.classes is not None:
        question = replace(question, classes=question.classes[[answer.labels.index(estimate.label)]])
    working = None
    if predictions.has_working(question):
        working = working_of(
            question, estimator, predictions.for_metric(metric).classes.positive, estimate.value
        )
    explanation = Explanation(metric, estimate, working, reweighted=predictions.is_reweighted(question))
    if metric.needs_scores and metric.better is not None:
        return replace(explanation, chance=chance_level(question, estimator))
    # Such a metric describes, and is no score to beat. And guessing is of one class for each row.
    if metric.better is None or metric.needs in ("validity", "abstentions") or predictions.decision is None:
        return explanation
    if question.average == "samples" or predictions.classes.nothing is not None:
        return explanation
    return replace(
        explanation,
        chance=chance_level(question, estimator),
        constant=best_constant_answer(question, estimator.sample, predictions),
        update=_update(estimate, predictions, ask),
    )


def _update(estimate: Estimate, predictions: Predictions, ask: Callable[..., Estimate]) -> Update | None:
    if estimate.metric.after_result is None or estimate.label is None:
        return None
    after_positive = estimate.metric.after_result == "positive"
    names = ("lr_positive", "precision") if after_positive else ("lr_negative", "false_omission_rate")
    ratio, posterior = (ask(name, label=estimate.label) for name in names)
    if math.isnan(ratio.value):
        return None
    prior = predictions.class_shares[predictions.classes.position(estimate.label, "`label=`")]
    return Update(after_positive, float(prior), ratio, posterior)
