"""From entries that have a predicted class to the matrix, and to the sample that the formulas see.

A prediction of `len(classes.labels)` is `(other)`. A table has each cell once, in row order.
"""

import numpy as np

from fourfold.arrays import Ints, Mask
from fourfold.inference.sample import Sample
from fourfold.inputs.roles import ACTUAL, PREDICTED
from fourfold.labels.classes import Classes
from fourfold.labels.costs import Costs
from fourfold.metrics.outcomes import Cells
from fourfold.summaries.summary import Summary


def has_other(entries: Summary, classes: Classes) -> bool:
    return int(np.maximum.reduce(entries.codes[PREDICTED])) == len(classes.labels)


def as_mistakes(actual: Ints, predicted: Ints, classes: Classes) -> Ints:
    """With a positive class, `(other)` is a miss on its rows and a false alarm on all other rows."""
    if classes.positive is None:
        return predicted
    other = len(classes.labels)
    missed = 1 - classes.positive if other == 2 else other
    return np.where(
        predicted == other, np.where(actual == classes.positive, missed, classes.positive), predicted
    )


def with_mistakes(cells: Summary, classes: Classes) -> Summary:
    """The cells that the matrix shows and the rates come from."""
    if classes.positive is None or not has_other(cells, classes):
        return cells
    answers = as_mistakes(cells.codes[ACTUAL], cells.codes[PREDICTED], classes)
    return cells.with_codes({PREDICTED: answers}).cells(cells.codes)


def sample_of(table: Summary, classes: Classes, costs: Costs | None, uses_other: bool) -> Sample:
    """In the sample, `(other)` is a class that is never the actual one."""
    size, amount = len(classes.labels), table.filled(table.amount)
    return Sample(
        Cells(
            table.codes[ACTUAL].astype(np.intp), table.codes[PREDICTED].astype(np.intp), amount.astype(float)
        ),
        table.squares,
        size=max(2, size + uses_other),  # a lone class needs somewhere to go wrong
        listed=size if classes.listed else 0,
        ordered=not uses_other and (classes.ordered or size <= 2),
        costs=costs,
        whole=amount.dtype.kind == "i",
        background=tuple(classes.background),
        grades=classes.keys,
    )


def sample_of_sides(entries: Summary, is_positive: Mask) -> Sample:
    """What a formula needs to know of the rows, with the positive entries as class 1 and the rest as 0."""
    side, both = is_positive.view(np.uint8), np.arange(2)
    weight = np.bincount(side, entries.amount, 2).astype(float)
    squares = None if entries.squares is None else np.bincount(side, entries.squares, 2).astype(float)
    return Sample(Cells(both, both, weight), squares, 2)
