"""What a formula sees: the four outcomes of each class, for one matrix or for many at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.labels.costs import Costs

_ROUNDING = 1e-13


class Cells(NamedTuple):
    """A sparse matrix, or many with the same cells: `weight` is shaped (..., cell)."""

    actual: Ints
    predicted: Ints
    weight: Floats


@dataclass(slots=True)
class Outcomes:
    """`tp`, `fp`, `fn` and `tn` are floats shaped (..., class). Leading axes are thresholds or resamples."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats
    averaged: Mask  # the classes that an average runs over
    rows: float  # the (effective) number of rows, which does not grow with the scale of the weights
    cells: Callable[[], Cells]  # for the few metrics that need to know which class was taken for which
    ordered: bool = True  # whether the classes lie on a scale
    costs: Costs | None = None
    grades: Sequence[Any] = ()  # the classes themselves, which as numbers say how a scale is spaced

    @property
    def actual(self) -> Floats:
        return self.tp + self.fn

    @property
    def predicted(self) -> Floats:
        return self.tp + self.fp

    @property
    def total(self) -> Floats:
        """The size of the whole matrix, repeated for each class."""
        return self.tp + self.fp + self.fn + self.tn

    @property
    def n(self) -> Floats:
        """The size of the whole matrix, without the class axis."""
        return self.tp[..., 0] + self.fp[..., 0] + self.fn[..., 0] + self.tn[..., 0]

    @classmethod
    def from_cells(cls, cells: Cells, size: int, rows: float, *, whole: bool = False) -> Outcomes:
        """`whole` promises whole numbers, whose sums have no rounding error."""
        errors = cells.weight * (cells.actual != cells.predicted)
        tp = sum_by(cells.actual, cells.weight - errors, size)
        fn, fp = sum_by(cells.actual, errors, size), sum_by(cells.predicted, errors, size)
        actual = tp + fn
        total = np.add.reduce(actual, axis=-1, keepdims=True)
        tn = total - actual - fp
        if not whole:
            tn[tn < _ROUNDING * total] = 0
        return cls(tp, fp, fn, tn, actual > 0, rows, lambda: cells)

    @classmethod
    def from_dense(cls, matrices: ArrayLike) -> Outcomes:
        """From matrices shaped (..., actual, predicted)."""
        dense = np.asarray(matrices, float)
        size = dense.shape[-1]
        actual, predicted = np.divmod(np.arange(size * size), size)
        cells = Cells(actual, predicted, dense.reshape(*dense.shape[:-2], -1))
        return cls.from_cells(cells, size, float(dense.sum(axis=(-2, -1)).mean()))

    @classmethod
    def one_against_rest(cls, tables: Floats, rows: float, *, both: bool) -> Outcomes:
        """From tables shaped (4, ...) as TP, FN, FP, TN. With `both`, the rest is a second class."""

        def cells() -> Cells:
            return Cells(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), np.moveaxis(tables, 0, -1))

        # Reversed, a table is that of the rest. In memory the class axis is first, for fast sums.
        tp, fn, fp, tn = np.moveaxis(np.stack([tables, tables[::-1]]) if both else tables[None], 0, -1)
        return cls(tp, fp, fn, tn, tp + fn > 0, rows, cells)


def sum_by(index: Ints, weight: Floats, size: int) -> Array:
    """Sum weights shaped (..., cell) into bins shaped (..., size)."""
    if weight.ndim == 1:
        return np.bincount(index, weight, size)
    batches = weight.size // len(index)
    shifted = index + np.arange(0, batches * size, size)[:, None]
    return np.bincount(shifted.ravel(), weight.ravel(), batches * size).reshape(*weight.shape[:-1], size)
