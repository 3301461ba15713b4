"""Actual against predicted, counted once: as cells for one class a row, or label by label for many."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.arrays import Array, Floats, Ints
from fourfold.errors import InputError
from fourfold.metrics.outcomes import Cells, Outcomes
from fourfold.sklearn.problems import warn
from fourfold.sklearn.reading import Indicators, Labels, is_sparse, read_labels, read_target, read_weights
from fourfold.summaries.keys import sum_cells
from fourfold.wording import listing


@dataclass
class SingleLabel:
    """The non-empty cells. Their positions are among `classes`: all that occur in either column, sorted."""

    classes: list[Any]
    cells: Cells
    rows: int
    weights: Array | None

    @classmethod
    def of(cls, actual: Labels, predicted: Labels, weights: Array | None) -> SingleLabel:
        columns = actual, predicted
        found, sums = sum_cells(
            [column.coded.codes for column in columns],
            [len(column.coded.values) for column in columns],
            [None] if weights is None else [None, weights],  # a class of no weight still occurs
        )
        codes = [
            column.code_of(np.flatnonzero(np.bincount(at))) for column, at in zip(columns, found, strict=True)
        ]
        try:
            classes = sorted(codes[0] | codes[1])
        except TypeError:
            raise InputError(
                f"{actual.name} has {listing(codes[0], 3)} but {predicted.name} has {listing(codes[1], 3)}. "
                "Give both as text or both as numbers."
            ) from None
        place = {label: index for index, label in enumerate(classes)}
        positions = []
        for code_of, at in zip(codes, found, strict=True):
            lookup = np.empty(at.max() + 1, np.intp)
            lookup[list(code_of.values())] = [place[label] for label in code_of]
            positions.append(lookup[at])
        return cls(classes, Cells(positions[0], positions[1], sums[-1].astype(float)), len(actual), weights)

    @property
    def counts_are_whole(self) -> bool:
        """scikit-learn's counts for each class are floats if they are weighted, or if no row is right."""
        return self.weights is None and bool((self.cells.actual == self.cells.predicted).any())

    def outcomes_of(self, cells: Cells, size: int) -> Outcomes:
        # Negative weights can make true negatives that must not be taken for rounding error.
        exact = self.weights is None or bool((cells.weight < 0).any())
        return Outcomes.from_cells(cells, size, self.rows, whole=exact)

    def outcomes(self, labels: list[Any] | None = None) -> Outcomes:
        """Each listed class against all the rest, listed or not."""
        size = len(self.classes)
        if labels is None:
            return self.outcomes_of(self.cells, size)
        c = self.outcomes_of(self.cells, size + 1)  # the last stands for any class that never occurs
        place = {label: index for index, label in enumerate(self.classes)}
        at = np.array([place.get(label, size) for label in labels], np.intp)
        return _two_by_two(c.tp[at], c.fp[at], c.fn[at], c.tn[at], self.rows)

    def square(self, labels: list[Any] | None = None) -> tuple[Cells, int]:
        """The cells with both classes listed, placed as listed, and the number of classes."""
        cells, size = self.cells, len(self.classes)
        if labels is not None:
            place = {label: index for index, label in enumerate(labels)}
            moved = np.array([place.get(label, -1) for label in self.classes])
            actual, predicted = moved[cells.actual], moved[cells.predicted]
            if (actual < 0).all():
                raise InputError("`labels=` must list at least one of the actual classes.")
            kept = (actual >= 0) & (predicted >= 0)
            cells, size = Cells(actual[kept], predicted[kept], cells.weight[kept]), len(labels)
        if size == 1:
            warn("There is only one class, so the confusion matrix is 1 x 1. List them all in `labels=`.")
        return cells, size


@dataclass
class MultiLabel:
    """Two indicator matrices of the same shape, both dense or both sparse."""

    actual: Any
    predicted: Any
    weights: Array | None

    @classmethod
    def of(cls, actual: Indicators, predicted: Indicators, weights: Array | None) -> MultiLabel:
        matrices = actual.matrix, predicted.matrix
        if matrices[0].shape != matrices[1].shape:
            raise InputError(f"y_true has the shape {matrices[0].shape}, but y_pred {matrices[1].shape}.")
        if is_sparse(matrices[0]) != is_sparse(matrices[1]):
            from scipy.sparse import csr_array

            matrices = csr_array(matrices[0]), csr_array(matrices[1])
        return cls(*matrices, weights)

    @property
    def classes(self) -> list[Any]:
        return list(range(self.actual.shape[1]))

    @property
    def counts_are_whole(self) -> bool:
        return self.weights is None

    def outcomes(self, labels: list[Any] | None = None, *, by_row: bool = False) -> Outcomes:
        """Each listed label over the rows, or each row over the listed labels."""
        actual, predicted = (matrix.astype(bool, copy=False) for matrix in (self.actual, self.predicted))
        if labels is not None:
            columns = range(actual.shape[1])
            if outside := [label for label in labels if label not in columns]:
                raise InputError(
                    f"`labels=` must be columns, 0 to {columns[-1]}, but has {listing(outside)}."
                )
            at = np.array(labels, np.intp)
            actual, predicted = actual[:, at], predicted[:, at]
        rows, width = actual.shape
        parts = actual * predicted, actual, predicted
        if by_row:
            tp, positives, flagged = (_row_counts(part).astype(float) for part in parts)
            total = width
        else:
            tp, positives, flagged = (column_sums(part, self.weights) for part in parts)
            total = rows if self.weights is None else self.weights.sum()
        fp, fn = flagged - tp, positives - tp
        tn = total - positives - fp
        if by_row and self.weights is not None:
            tp, fp, fn, tn = (each * self.weights for each in (tp, fp, fn, tn))
        return _two_by_two(tp, fp, fn, tn, rows)

    def mistakes(self) -> Ints:
        """How many labels of each row are wrong."""
        return _row_counts(self.actual != self.predicted)


type Counted = SingleLabel | MultiLabel


def count(y_true: Any, y_pred: Any, sample_weight: Any) -> Counted:
    actual, predicted = read_target("y_true", y_true, sparse=True), read_target("y_pred", y_pred, sparse=True)
    weights = _weights_of(actual, predicted, sample_weight)
    if isinstance(actual, Labels) and isinstance(predicted, Labels):
        return SingleLabel.of(actual, predicted, weights)
    if isinstance(actual, Indicators) and isinstance(predicted, Indicators):
        return MultiLabel.of(actual, predicted, weights)
    raise InputError("One of y_true and y_pred is an indicator matrix, and the other has one class a row.")


def count_single(
    first: Any, second: Any, sample_weight: Any, names: tuple[str, str] = ("y_true", "y_pred")
) -> SingleLabel:
    actual, predicted = read_labels(names[0], first), read_labels(names[1], second)
    return SingleLabel.of(actual, predicted, _weights_of(actual, predicted, sample_weight))


def _weights_of(actual: Labels | Indicators, predicted: Labels | Indicators, weights: Any) -> Array | None:
    if len(actual) != len(predicted):
        raise InputError(f"There are {len(actual):,} actual labels, but {len(predicted):,} predictions.")
    return read_weights(weights, len(actual))


def outcomes_by_row(counted: Counted, labels: list[Any] | None) -> Outcomes:
    if isinstance(counted, SingleLabel):
        raise InputError("Results for each sample need multilabel indicator matrices.")
    return counted.outcomes(labels, by_row=True)


def _two_by_two(tp: Floats, fp: Floats, fn: Floats, tn: Floats, rows: int) -> Outcomes:
    """Unrelated tables side by side, for the formulas that take one class at a time."""

    def cells() -> Cells:
        raise TypeError("Separate tables have no matrix in common.")

    return Outcomes(tp, fp, fn, tn, np.ones(len(tp), bool), rows, cells)


# On a narrow matrix, einsum is several times as fast as `sum` along either axis.
def _row_counts(mask: Any) -> Ints:
    if is_sparse(mask):
        return np.asarray(mask @ np.ones(mask.shape[1], np.int32))
    return np.asarray(np.einsum("ij->i", mask.view(np.uint8), dtype=np.min_scalar_type(mask.shape[1])))


def column_sums(mask: Any, weights: Array | None) -> Floats:
    if is_sparse(mask):
        sums = (np.ones(mask.shape[0]) if weights is None else weights) @ mask
    elif weights is None:
        sums = np.einsum("ij->j", mask, dtype=np.min_scalar_type(len(mask)))
    else:
        sums = np.einsum("i,ij->j", weights, mask)
    return np.asarray(sums, float)
