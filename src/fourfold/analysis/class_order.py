"""Which of many classes to show, and in what order, so that confused ones sit together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fourfold.analysis.matrix import CellList, SparseMatrix
from fourfold.arrays import Floats, Ints
from fourfold.summaries.keys import combine_keys

_MOST_OPTIMISED = 200  # classes; the best order of the leaves takes cubic time


def confusion_order(matrix: SparseMatrix, among: Ints | None = None) -> Ints:
    """The positions of the classes, or of those in `among`, with confused ones next to each other.

    Two classes are as close as the shares of each that are taken for the other. Their own order is kept
    if it has the errors nearer to the diagonal, as on an ordinal scale.
    """
    among = np.arange(matrix.shape[0]) if among is None else np.sort(among)
    first, second, strength = _links(matrix, among)
    order = _linkage_order(len(among), first, second, strength)
    place = order.argsort()
    is_tighter = strength @ np.abs(place[first] - place[second]) < strength @ (second - first)
    return among[order] if is_tighter else among


def most_confused(matrix: SparseMatrix, most: int) -> Ints:
    """The positions of the classes in the largest errors, and then of the largest classes."""
    size, errors = matrix.shape[0], matrix.confusions(most * most)
    largest = np.argsort(-matrix.actual_totals, kind="stable")[:most]
    named = np.append(np.column_stack([errors.actual, errors.predicted]), largest)
    return np.sort(np.array([*dict.fromkeys(named[named < size].tolist())][:most]))


def shared_confusions(matrices: Sequence[SparseMatrix], most: int) -> list[CellList]:
    """The same wrong cells of each matrix: those that are largest in any of them."""
    names = max((matrix.columns for matrix in matrices), key=len)
    tops = [matrix.confusions(most) for matrix in matrices]
    keys = np.concatenate([_keys(top, len(names)) for top in tops])
    keys = keys[np.argsort(-np.concatenate([top.amounts["count"] for top in tops]), kind="stable")]
    keys = np.array([*dict.fromkeys(keys.tolist())][:most], np.int64)
    actual, predicted = np.divmod(keys, len(names))
    found = []
    for matrix in matrices:
        cells = matrix.cells()
        own = _keys(cells, len(names))
        at = np.minimum(own.searchsorted(keys), len(own) - 1)
        count = np.where(own[at] == keys, cells.amounts["count"][at], 0)
        share = _shares(count, matrix.actual_totals[actual])
        found.append(CellList(names, actual, predicted, {"count": count, "share": share}))
    return found


@dataclass
class Excerpt:
    """Some classes of a matrix. After them come `(other)`, if it is used, and all the rest as one."""

    counts: Floats
    shares: Floats  # of the actual class
    actual_totals: Floats
    predicted_totals: Floats

    @classmethod
    def of(cls, matrix: SparseMatrix, positions: Ints, has_other: bool) -> Excerpt:
        size, shown, cells = matrix.shape[0], len(positions), matrix.cells()
        height, width = shown + (shown < size), shown + has_other + (shown < size)
        row, column = np.full(size, shown), np.append(np.full(size, width - 1), shown)
        row[positions] = column[positions] = np.arange(shown)
        keys = row[cells.actual] * width + column[cells.predicted]
        flat = np.bincount(keys, cells.amounts["count"], height * width)
        counts = flat.astype(float).reshape(height, width)
        totals = _tidied(counts.sum(axis=1))
        return cls(counts, _shares(counts, totals[:, None]), totals, _tidied(counts.sum(axis=0)))


def _tidied(sums: Floats) -> Floats:
    """Fractions of rows add up to whole rows, but for rounding errors."""
    return np.where(np.isclose(sums, sums.round(), rtol=1e-10, atol=0), sums.round(), sums)


def _shares(part: Floats, whole: Floats) -> Floats:
    shares: Floats = part / np.where(whole > 0, whole, 1)
    return shares


def _keys(cells: CellList, width: int) -> Ints:
    return combine_keys([cells.actual, cells.predicted], [width, width])


def _links(matrix: SparseMatrix, among: Ints) -> tuple[Ints, Ints, Floats]:
    """Each pair of confused classes once, as indexes into `among`, with the lower first."""
    cells, index = matrix.normalize("actual").cells(), np.full(matrix.shape[1], -1)
    index[among] = np.arange(len(among))
    ends = index[cells.actual], index[cells.predicted]
    low, high = np.minimum(*ends), np.maximum(*ends)
    kept = (low >= 0) & (low < high)
    pairs, which = np.unique(low[kept] * len(among) + high[kept], return_inverse=True)
    strength = np.bincount(which, cells.amounts["share"][kept], len(pairs)).astype(float)
    return pairs // len(among), pairs % len(among), strength


def _linkage_order(size: int, first: Ints, second: Ints, strength: Floats) -> Ints:
    """The leaves of an average-linkage tree, in which classes are as close as their links are strong."""
    if not len(strength):
        return np.arange(size)
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    distances = np.full((size, size), strength.max())
    distances[first, second] -= strength
    tree = linkage(squareform(distances, checks=False), "average", optimal_ordering=size <= _MOST_OPTIMISED)
    order: Ints = leaves_list(tree)
    return order
