"""Bins: scores rounded down to fewer binary digits, which keeps their order and bounds their number."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.arrays import Array, Floats
from fourfold.summaries.conversion import NO_CONVERSION, Conversion

USUAL_BITS = 14  # for probabilities, steps of about 2^-14 in the logit
LEVELS = (30, 26, 22, 20, 18, 16, USUAL_BITS, 12, 10, 8, 6)
_MOST_FINE, _MOST_USUAL = 1_000_000, 5_000_000  # entries


@dataclass(frozen=True)
class Bins:
    """Each doubling of a score's distance from 0 has 2^bits bins; between 1/2 and 2, of its distance from 1.

    A score stands for its bin's lower edge, so a threshold at an edge splits the rows exactly. The edges
    of coarser bins are among those of finer ones, so binning twice is binning once.
    """

    bits: int
    threshold: float  # one more edge
    conversion: Conversion = NO_CONVERSION  # what was done to the scores before they were binned

    def edge(self, kind: np.dtype[Any]) -> float:
        """The threshold as scores of this type meet it."""
        with np.errstate(over="ignore"):
            return float(kind.type(self.threshold)) if kind.kind == "f" else self.threshold

    def floor(self, scores: Array) -> Floats:
        exact = scores.astype(float, copy=False)
        origin = (exact >= 0.5) & (exact <= 2)  # where subtracting 1 is exact
        fraction, exponent = np.frexp(exact - origin)
        with np.errstate(over="ignore"):
            low: Floats = np.ldexp(np.floor(fraction * 2.0 ** (self.bits + 1)), exponent - self.bits - 1)
        low += origin
        np.maximum(low, np.finfo(float).min, out=low, where=np.isfinite(exact))
        np.maximum(low, self.threshold, out=low, where=exact >= self.edge(scores.dtype))
        return low


def most_entries(bits: int, limit: float, columns: int) -> float:
    """How many entries bins of this fineness may make. Bunched scores get finer bins than usual."""
    return min(limit, _MOST_FINE if bits > USUAL_BITS else _MOST_USUAL, 5 * limit / columns)
