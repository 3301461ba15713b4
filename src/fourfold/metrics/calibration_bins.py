"""Bins of predicted probabilities, and how many of each one's rows came true."""

from itertools import pairwise
from numbers import Integral

import numpy as np

from fourfold.arrays import Array, Floats
from fourfold.errors import InputError
from fourfold.summaries.ranking import Ranking, Side
from fourfold.wording import quote

MOST_BINS = 1000


def require_bins(bins: int) -> None:
    if not isinstance(bins, Integral) or not 1 <= bins <= MOST_BINS:
        raise InputError(f"`bins=` must be a whole number from 1 to {MOST_BINS:,}, not {quote(bins)}.")


def starts_of_equal_groups(ranking: Ranking, bins: int) -> Array:
    """The lowest score in each of about so many bins of equal weight. Equal scores share a bin."""
    scores = ranking.distinct
    above = np.append(np.add(*ranking.at(scores)), 0)
    below, wanted = 1 - above / above[0], np.arange(bins) / bins
    # Of two boundaries that are as near to a wanted share, rounding error must not pick one.
    nearest = ((below[:-1] + below[1:]) / 2).searchsorted(wanted - 1e-9)
    starts: Array = scores[np.unique(nearest[nearest < len(scores)])]
    return starts


def calibration_bins(ranking: Ranking, starts: Array) -> tuple[Floats, Floats, Floats]:
    """From each of these probabilities to the next: the positives, all rows, and the sum of their scores."""

    def sums(side: Side) -> tuple[Floats, Floats]:
        kind = side.scores.dtype if side.scores.dtype.kind == "f" else float
        edges = np.append(side.scores.searchsorted(starts.astype(kind)), len(side.scores))
        terms = side.scores if side.weight is None else side.scores * side.weight
        totals = [terms[start:stop].sum(dtype=float) for start, stop in pairwise(edges.tolist())]
        return 0 - np.diff(side.from_index(edges)), np.array(totals)

    (hits, first), (others, second) = sums(ranking.positive), sums(ranking.negative)
    return hits, hits + others, first + second
