"""Is it any good? The model against the best that can be done without looking at a row."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from fourfold.analysis.notes import ranks_backwards
from fourfold.analysis.predictions import Predictions
from fourfold.inference.question import Method
from fourfold.labels.costs import best_constant
from fourfold.results.estimate import Estimate
from fourfold.results.seam import views
from fourfold.wording import ROW, Noun

type Outcome = Literal["better", "unclear", "untested", "no better"]


class ClassShare(NamedTuple):
    label: Any
    share: float


class Detection(NamedTuple):
    """How the model does on the positive class. A rate that is undefined is NaN."""

    positive: Any
    recall: float
    fpr: float
    precision: float


class Matches(NamedTuple):
    """Over all classes. One that is undefined is NaN."""

    recall: float
    precision: float


@dataclass(frozen=True)
class Behaviour:
    """What the model's answers are like. `classes` is the number of actual ones."""

    classes: int
    accuracy: float
    balanced_accuracy: float
    commonest: ClassShare  # with its share of the rows
    weakest: ClassShare  # with its recall
    strongest: ClassShare
    detection: Detection | None

    @property
    def accuracy_misleads(self) -> bool:
        return self.classes > 1 and self.accuracy <= self.commonest.share + 1e-12


@dataclass(frozen=True)
class Verdict:
    """`str()` gives the sentences."""

    outcome: Outcome
    metric: str  # "balanced_accuracy"; "cost" if costs were given; "roc_auc" if there are only scores
    value: float  # NaN if the rows cannot show it, as when they are all of one class
    baseline: float  # the value for guessing, or the cost of always giving `answer`
    answer: Any = None  # the cheapest single answer, or else the commonest class
    behaviour: Behaviour | None = None  # None if there are only scores
    direction: str = "higher"  # of the scores that count as positive
    runs_backwards: bool = False  # whether they rank clearly worse than chance
    answer_rate: float = 1  # the rest is about the rows that were answered
    matches: Matches | None = None  # for entities and boxes, where there is no guessing to beat
    noun: Noun = ROW

    def __str__(self) -> str:
        return views().text(self)


def verdict_of(predictions: Predictions, ask: Callable[..., Estimate], method: Method) -> Verdict:
    """`ask` is the result's `metric` method."""
    classes = predictions.classes
    if classes.nothing is not None:
        f1 = ask("f1", average="micro")
        rates = (ask(name, average="micro").counts or (0, 0) for name in Matches._fields)
        matches = Matches(*(part / whole if whole else math.nan for part, whole in rates))
        return Verdict("untested", f1.name, f1.value, math.nan, matches=matches, noun=classes.noun)
    verdict = replace(_against_baseline(predictions, ask), noun=classes.noun)
    if predictions.abstentions:
        verdict = replace(verdict, answer_rate=ask("answer_rate").value)
    if predictions.scores is not None:
        direction = "lower" if predictions.scores.sign < 0 else "higher"
        verdict = replace(verdict, direction=direction, runs_backwards=ranks_backwards(predictions, method))
    return verdict


def _against_baseline(predictions: Predictions, ask: Callable[..., Estimate]) -> Verdict:
    """By cost if there is one, and otherwise by balanced accuracy, which no constant answer can win."""
    if predictions.decision is None:
        area = ask("roc_auc", average=predictions.questions.average_for("roc_auc"))
        return Verdict(_outcome(area, 0.5), area.name, area.value, 0.5)
    behaviour = _behaviour(predictions, ask)
    name, answer, baseline = "balanced_accuracy", behaviour.commonest.label, 1 / behaviour.classes
    if predictions.costs is not None:
        cheapest, baseline = best_constant(predictions.costs, predictions.class_shares)
        name, answer = "cost", predictions.classes.labels[cheapest]
    if behaviour.classes == 1:
        return Verdict("untested", name, math.nan, baseline, answer, behaviour)
    estimate = ask(name)
    return Verdict(_outcome(estimate, baseline), name, estimate.value, baseline, answer, behaviour)


def _outcome(estimate: Estimate, baseline: float) -> Outcome:
    sign = -1 if estimate.metric.better == "lower" else 1
    if min(sign * estimate.low, sign * estimate.high) > sign * baseline:
        return "better"
    if sign * (estimate.value - baseline) <= 1e-12 * max(1, abs(baseline)):
        return "no better"
    return "untested" if estimate.method is None else "unclear"


def _behaviour(predictions: Predictions, ask: Callable[..., Estimate]) -> Behaviour:
    c, classes, shares = predictions.observed.sample.outcomes, predictions.classes, predictions.class_shares
    labels = classes.labels
    commonest = ClassShare(labels[int(shares.argmax())], float(shares.max()))
    occurring = np.flatnonzero(c.actual)
    recalls = c.tp[occurring] / c.actual[occurring]
    ranked = np.lexsort((-c.actual[occurring], recalls))  # of classes that tie, the largest is the weakest
    weakest, strongest = (ClassShare(labels[occurring[at]], float(recalls[at])) for at in ranked[[0, -1]])
    detection = None
    if classes.positive is not None:
        detection = Detection(
            labels[classes.positive], *(ask(name).value for name in ("recall", "fpr", "precision"))
        )
    accuracy = ask("accuracy").value
    return Behaviour(
        len(occurring), accuracy, float(recalls.mean()), commonest, weakest, strongest, detection
    )
