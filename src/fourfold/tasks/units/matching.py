"""Pairing actual things with predicted ones, one to one."""

from collections.abc import Iterator

import numpy as np

from fourfold.arrays import Array, Ints

UNMATCHED = -1
_PAIRS_AT_A_TIME = 1 << 17
_FEW_PAIRS = 200


def pairs_in_windows(starts: Ints, stops: Ints) -> Iterator[tuple[Ints, Ints]]:
    """In batches, each window's number with each position from its start up to its stop."""
    widths = np.maximum(stops - starts, 0)
    ends = widths.cumsum()
    shifts = starts - (ends - widths)
    cuts = ends.searchsorted(np.arange(_PAIRS_AT_A_TIME, ends[-1] if len(ends) else 0, _PAIRS_AT_A_TIME))
    for some in np.split(np.arange(len(widths)), np.unique(cuts)):
        window = some.repeat(widths[some])
        first = ends[some[0]] - widths[some[0]] if len(some) else 0
        yield window, np.arange(first, first + len(window)) + shifts[window]


class Matching:
    """Each one's partner on the other side, or `UNMATCHED`."""

    def __init__(self, actual: int, predicted: int) -> None:
        self.of_actual = np.full(actual, UNMATCHED)
        self.of_predicted = np.full(predicted, UNMATCHED)

    def are_free(self, actual: Ints, predicted: Ints) -> Array:
        free: Array = (self.of_actual[actual] == UNMATCHED) & (self.of_predicted[predicted] == UNMATCHED)
        return free

    def add(self, actual: Ints, predicted: Ints) -> None:
        """Go through these pairs in order, and take each whose two sides are still free.

        A pair that comes first for both of its sides is sure to be taken, so those are taken all at once.
        """
        before = np.inf
        while True:
            free = self.are_free(actual, predicted)
            actual, predicted = actual[free], predicted[free]
            if not _FEW_PAIRS < len(actual) < 0.8 * before:  # a long chain loses only a pair in each round
                break
            before = len(actual)
            sure = _comes_first(actual, len(self.of_actual)) & _comes_first(predicted, len(self.of_predicted))
            self._take(actual[sure], predicted[sure])
        for pair in zip(actual.tolist(), predicted.tolist(), strict=True):
            if self.of_actual[pair[0]] == UNMATCHED == self.of_predicted[pair[1]]:
                self._take(*pair)

    def release(self, predicted: Ints) -> None:
        """Free these matched ones, and their partners."""
        self.of_actual[self.of_predicted[predicted]] = UNMATCHED
        self.of_predicted[predicted] = UNMATCHED

    def _take(self, actual: Ints | int, predicted: Ints | int) -> None:
        self.of_actual[actual], self.of_predicted[predicted] = predicted, actual


def _comes_first(numbers: Ints, size: int) -> Array:
    places, first = np.arange(len(numbers)), np.full(size, len(numbers))
    np.minimum.at(first, numbers, places)
    is_first: Array = first[numbers] == places
    return is_first
