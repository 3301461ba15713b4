"""What a metric comes to without looking at a row: the level that a model has to beat."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fourfold.arrays import Floats
from fourfold.inference.question import Question
from fourfold.inference.sample import Sample
from fourfold.inference.scores import Scores
from fourfold.inputs.roles import ACTUAL
from fourfold.metrics.catalogue import UndefinedError
from fourfold.metrics.outcomes import Cells, Outcomes
from fourfold.summaries.summary import Summary

_MOST_CELLS = 4_000_000


def guessed(c: Outcomes, answers: Floats) -> Outcomes:
    """The expected outcomes of giving each answer this often, whatever the row."""
    chance, actual, rest = answers / answers.sum(), c.actual, c.fp + c.tn

    def cells() -> Cells:
        down, across = actual.nonzero()[0], chance.nonzero()[0]
        if len(down) * len(across) > _MOST_CELLS:
            raise UndefinedError("There are too many classes to work out what guessing gives.")
        weight = np.outer(actual[down], chance[across]).ravel()
        return Cells(down.repeat(len(across)), np.tile(across, len(down)), weight)

    tp, fp = actual * chance, rest * chance
    return replace(c, tp=tp, fp=fp, fn=actual - tp, tn=rest - fp, cells=cells)


def by_guessing(question: Question, sample: Sample, answers: Floats) -> float:
    with suppress(UndefinedError):
        return _without_rounding_error(question.of(guessed(sample.outcomes, answers), sample).item())
    return math.nan


def by_constant_scores(question: Question, scores: Scores) -> float:
    """Every row's score for a class is that class's share."""
    if not scores.columns:
        return math.nan
    shares = scores.totals / scores.totals.sum()
    occurring = shares.nonzero()[0]
    block = np.zeros((len(scores.columns), 1))
    block[list(scores.columns.values()), 0] = shares[list(scores.columns)]
    weight = scores.totals[occurring]
    constant = np.broadcast_to(block, (len(block), len(occurring)))
    entries = Summary({ACTUAL: occurring}, weight, scores={scores.role: constant})
    with suppress(UndefinedError):
        own = Scores(
            entries, scores.role, scores.columns, scores.size, scores.positive, scores.not_probabilities
        )
        own = own.for_question(question)
        return _without_rounding_error(own.values(question).item())
    return math.nan


def _without_rounding_error(value: float) -> float:
    return 0.0 if abs(value) < 1e-13 else value
