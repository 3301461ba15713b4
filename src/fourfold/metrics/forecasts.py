"""What the formulas on whole rows of scores see."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.metrics.catalogue import UndefinedError
from fourfold.summaries.ranking import Ranking


@dataclass(eq=False)
class Forecasts:
    """`scores` is shaped (column, row). A single column is one class's, against the rest."""

    scores: Array
    truth: Ints  # the column of each row's actual class; anything else for the rest
    weight: Floats | None
    rankings: Callable[[], list[Ranking]]  # one for each column
    not_probabilities: str | None = None  # the reason, if the scores are not
    log_odds: Array | None = None  # if the scores were made from logits

    @property
    def is_single(self) -> bool:
        return len(self.scores) == 1

    @property
    def total(self) -> float:
        """The number of rows, or their weight."""
        return len(self.truth) if self.weight is None else float(self.weight.sum())

    @property
    def is_positive(self) -> Mask:
        found: Mask = self.truth == 0
        return found

    @property
    def probabilities(self) -> Array:
        if self.not_probabilities:
            raise UndefinedError(self.not_probabilities)
        return self.scores

    @cached_property
    def of_truth(self) -> Array:
        """The score that each row gives its actual class."""
        return self.scores[self.truth, np.arange(len(self.truth))]


def top_class(scores: Array) -> Ints:
    """The first column with each row's highest score. NumPy's argmax would copy the table to do this."""
    best, highest = np.zeros(scores.shape[1], np.int32), scores[0].copy()
    for column in range(1, len(scores)):
        np.maximum(best, (scores[column] > highest) * np.int32(column), out=best)
        np.maximum(highest, scores[column], out=highest)
    return best
