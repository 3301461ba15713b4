"""Metrics that only rise, or only fall, with another. They take its limits, so the two cannot disagree."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fourfold.arrays import Floats
from fourfold.inference import procedures
from fourfold.inference.question import Question
from fourfold.inference.sample import Sample
from fourfold.metrics.overall import accuracy, balanced_accuracy
from fourfold.metrics.per_class import (
    f1,
    fnr,
    jaccard,
    lift,
    lr_negative,
    lr_positive,
    negative_agreement,
    recall,
)


class Source(NamedTuple):
    question: Question
    transform: Callable[[Floats], Floats]  # from the source's values to the metric's
    words: str = ""  # for the methods paragraph, unless it is the same thing under another name
    citation: str = ""


def source_of(question: Question, sample: Sample) -> Source | None:
    """For a metric of a confusion matrix."""
    return (
        _by_only_class(question, sample)
        or _by_mean_recall(question, sample)
        or _by_accuracy(question, sample)
        or _by_likelihood_ratio(question, sample)
        or _by_other_class(question, sample)
        or by_jaccard(question)
    )


def by_jaccard(question: Question) -> Source | None:
    """F1 is 2J / (1 + J), where J is a share of rows."""
    if question.metric is not f1 or question.average not in (None, "micro"):
        return None
    return Source(replace(question, metric=jaccard), lambda j: 2 * j / (1 + j), "the Jaccard index")


def _by_other_class(question: Question, sample: Sample) -> Source | None:
    """Of two classes, one's negative agreement is the other's F1."""
    if question.metric is not negative_agreement or question.classes is None or sample.size != 2:
        return None
    return Source(Question(f1, {}, classes=1 - question.classes), lambda x: x)


def _by_only_class(question: Question, sample: Sample) -> Source | None:
    """An average over one class beside the background is that class's own value."""
    if question.average is None or not sample.background:
        return None
    averaged = np.flatnonzero(sample.outcomes.averaged)
    return Source(question.about(int(averaged[0])), lambda x: x) if len(averaged) == 1 else None


def _by_mean_recall(question: Question, sample: Sample) -> Source | None:
    """Weighted by the classes' sizes it is accuracy, and over just the actual classes, balanced accuracy."""
    c = sample.outcomes
    if question.metric not in (recall, fnr) or question.average not in ("macro", "weighted"):
        return None
    if sample.background or (question.average == "macro" and (c.averaged != (c.actual > 0)).any()):
        return None
    mean = Question(accuracy if question.average == "weighted" else balanced_accuracy, {})
    return Source(mean, (lambda x: x) if question.metric is recall else (lambda x: 1 - x))


def _by_accuracy(question: Question, sample: Sample) -> Source | None:
    """If every error is one class's FN and another's FP, accuracy sets the table of a micro average."""
    c = sample.outcomes
    if question.average != "micro" or sample.background or c.fp[~c.averaged].any():
        return None
    others = np.count_nonzero(c.averaged) - 2

    def transform(right: Floats) -> Floats:
        return question.of_tables(np.array([right, 1 - right, 1 - right, others + right]), sample)

    return Source(Question(accuracy, {}), transform, "accuracy")


def _by_likelihood_ratio(question: Question, sample: Sample) -> Source | None:
    """At a given prevalence, Bayes' rule turns it into a predictive value."""
    metric = question.metric
    result = "positive" if metric is lift else metric.after_result
    if sample.shares is None or question.classes is None or result is None or metric.prevalence_free:
        return None
    prevalence = sample.shares[question.classes]
    classes = np.array([prevalence, prevalence, 1 - prevalence, 1 - prevalence])

    def transform(ratio: Floats) -> Floats:
        rest = 1 / (1 + ratio)
        rates = np.array([1 - rest, rest, rest, 1 - rest])  # any table that has this ratio will do
        return question.of_tables(classes * (rates if result == "positive" else 1 - rates), sample)

    ratio = Question(lr_positive if result == "positive" else lr_negative, {}, classes=question.classes)
    return Source(ratio, transform, "the likelihood ratio", procedures.PREDICTIVE_VALUES)
