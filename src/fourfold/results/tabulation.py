"""From entries that have a `predicted` class to the matrix, and to the sample that the formulas see.

A prediction of `len(classes.labels)` is `(other)`. A table has each cell once, in row order.
"""

from dataclasses import replace

import numpy as np

from fourfold.arrays import Ints
from fourfold.inference.sample import Sample
from fourfold.labels.classes import Classes
from fourfold.metrics.outcomes import Cells, Costs
from fourfold.results.matrix import Matrix
from fourfold.summaries.entries import Entries

CELL = ("actual", "predicted")


def has_other(entries: Entries, classes: Classes) -> bool:
    return int(np.maximum.reduce(entries.codes["predicted"])) == len(classes.labels)


def matrix_of(table: Entries, classes: Classes) -> Matrix:
    actual, predicted = table.codes.values()
    return Matrix(classes, actual, predicted, table.filled(table.amount), has_other(table, classes))


def as_mistakes(actual: Ints, predicted: Ints, classes: Classes) -> Ints:
    """With a positive class, `(other)` is a miss on its rows and a false alarm on all other rows."""
    if classes.positive is None:
        return predicted
    other = len(classes.labels)
    missed = 1 - classes.positive if other == 2 else other
    return np.where(
        predicted == other, np.where(actual == classes.positive, missed, classes.positive), predicted
    )


def with_mistakes(cells: Entries, classes: Classes) -> Entries:
    """The cells that the matrix shows and the rates come from."""
    if classes.positive is None or not has_other(cells, classes):
        return cells
    answers = as_mistakes(cells.codes["actual"], cells.codes["predicted"], classes)
    return replace(cells, codes=cells.codes | {"predicted": answers}).cells(cells.codes)


def sample_of(table: Entries, classes: Classes, costs: Costs | None) -> Sample:
    """In the sample, `(other)` is a class that is never the actual one."""
    size, stray = len(classes.labels), has_other(table, classes)
    actual, predicted = table.codes.values()
    amount = table.filled(table.amount)
    return Sample(
        Cells(actual, predicted, amount.astype(float)),
        table.squares,
        size=max(2, size + stray),  # a lone class needs somewhere to go wrong
        listed=size if classes.listed else 0,
        ordered=not stray and (classes.ordered or size <= 2),
        costs=costs,
        whole=amount.dtype.kind == "i",
    )
