"""A matrix of scores with a column for each class."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fourfold.arrays import Array, Floats, Ints
from fourfold.errors import InputError
from fourfold.inputs.coded import BLOCK
from fourfold.inputs.threads import thread_map
from fourfold.sklearn.reading import Labels, read_listed


def column_classes(actual: Labels, scores: Array, labels: Any) -> list[Any]:
    """The class of each column, which is always in sorted order. A vector stands for two columns."""
    listed = read_listed(labels)
    if listed is not None and listed != sorted(set(listed)):
        raise InputError("`labels=` must be sorted and have no repeats, like the columns of scores.")
    classes = actual.classes if listed is None else listed
    require_columns(scores, len(classes))
    return classes


def require_columns(scores: Array, classes: int) -> None:
    columns = 2 if scores.ndim == 1 else scores.shape[1]
    if columns != classes:
        raise InputError(
            f"The scores are for {columns} classes, but there are {classes}. Give a column for each class, "
            "and list them all in `labels=` if y_true lacks some."
        )


def row_sums(scores: Array) -> Floats:
    sums: Floats = np.einsum("ij->i", scores, dtype=float)  # `sum` is slow along short rows
    return sums


def own_scores(scores: Array, positions: Ints) -> Array:
    """Each row's score for its actual class."""
    rows, columns = scores.shape
    return scores.ravel().take(np.arange(0, rows * columns, columns) + positions)


def by_row(work: Callable[[slice], Array], scores: Array) -> Floats:
    """A number for each row, from runs of rows that stay in the processor's cache."""
    step, found = max(BLOCK // scores[:1].size, 1), np.empty(len(scores))

    def fill(start: int) -> None:
        found[start : start + step] = work(slice(start, start + step))

    thread_map(fill, range(0, len(scores), step), scores.size if scores.ndim > 1 else 0)
    return found
