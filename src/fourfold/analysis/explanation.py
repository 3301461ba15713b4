"""How one estimate came about, and what a model that never looks at a row would get."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis import workings
from fourfold.analysis.guessing import by_constant_scores, by_guessing
from fourfold.analysis.predictions import Predictions
from fourfold.inference.binned import MarginalScores
from fourfold.inference.estimator import MetricEstimator
from fourfold.inference.of_scores import ScoreInference
from fourfold.inference.question import Question
from fourfold.inference.sample import Sample, tables_of
from fourfold.inference.scores import Scores
from fourfold.labels.costs import best_constant
from fourfold.metrics.averages import pooled
from fourfold.metrics.catalogue import UndefinedError
from fourfold.metrics.working import Working


def working_of(
    question: Question, estimator: MetricEstimator, positive: int | None, value: float
) -> Working | None:
    """The formula with the numbers in it. The question is about one class at most."""
    if isinstance(estimator, ScoreInference):
        return None if math.isnan(value) else _of_scores(question, estimator.scores, value)
    with suppress(UndefinedError):
        return _of_counts(question, estimator.sample, positive)
    return None


def chance_level(question: Question, estimator: MetricEstimator) -> float:
    """The value for answers at random, each as often as the model gives it, or for one score on every row."""
    if isinstance(estimator, ScoreInference):
        return by_constant_scores(question, estimator.scores)
    return by_guessing(question, estimator.sample, estimator.sample.outcomes.predicted)


def best_constant_answer(question: Question, sample: Sample, predictions: Predictions) -> tuple[Any, float]:
    """The class that is best to give to every row, and the metric's value for doing so."""
    shares = predictions.class_shares
    best = int(shares.argmax())
    if predictions.costs and question.metric.needs == "costs":
        best, _ = best_constant(predictions.costs, shares)
    always = (np.arange(sample.size) == best).astype(float)
    return predictions.classes.labels[best], by_guessing(question, sample, always)


def _of_counts(question: Question, sample: Sample, positive: int | None) -> Working | None:
    metric, options, c = question.metric, question.options, sample.outcomes
    if question.average in ("macro", "weighted"):
        used = c.averaged if question.average == "macro" else c.averaged & (c.actual > 0)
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
    if metric.needs != "ranking" and not question.average:
        (subject,) = scores.subjects(question)
        own = scores if subject is None else scores.of_class(subject)
        if isinstance(own, MarginalScores):  # which has no whole rows, but can count them
            if metric.working is not None:
                return None
            own = own.of_actual_class()
        return workings.of_scores(metric, own.forecasts(subject), value, options)
    targets, _ = scores.targets(question)
    if len(targets) == 1 and metric.needs == "ranking":
        return workings.of_scores(metric, scores.ranking(targets[0]).steps, value, options)
    values = scores.values(replace(question, average=None, classes=np.array(targets)))
    return workings.of_average(values, scores.totals[targets] if question.average == "weighted" else None)
