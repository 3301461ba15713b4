"""A test that has several levels."""

from typing import Any, NamedTuple

from fourfold.analysis.levels import levels_of
from fourfold.analysis.record import Analysis
from fourfold.inference.question import Method
from fourfold.inputs.roles import ACTUAL, PREDICTED
from fourfold.results.estimate import Estimate


class Level(NamedTuple):
    """One result that a test can give."""

    result: Any
    positives: int  # the rows of the positive class that have it
    negatives: int
    likelihood_ratio: Estimate  # its share of the positives, over its share of the negatives
    probability: Estimate  # of being positive, after this result


def levels_in(analysis: Analysis, method: Method) -> list[Level]:
    levels = []
    for name, test in levels_of(analysis).items():
        cells = test.entries
        is_flagged, is_positive = cells.codes[PREDICTED] == 1, cells.codes[ACTUAL] == 1
        positives, negatives = (
            round(cells.rows_in(is_flagged & side)) for side in (is_positive, ~is_positive)
        )
        ratio, probability = (
            Estimate(test.answer(test.questions.in_text(metric)[0], method))
            for metric in ("lr_positive", "precision")
        )
        levels.append(Level(name, positives, negatives, ratio, probability))
    return levels
