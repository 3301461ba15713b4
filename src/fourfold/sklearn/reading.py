"""Arguments as scikit-learn reads them: labels, indicator matrices, scores and weights."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.arrays import Array, Ints, Mask
from fourfold.containers import from_tensor, is_a
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded, encode
from fourfold.inputs.vectors import as_labels
from fourfold.sklearn.problems import require
from fourfold.summaries.keys import sum_cells
from fourfold.wording import listing, quote

type Label = int | float | bool | str


@dataclass
class Labels:
    """One class for each row. Its values are checked once it is known which of them occur."""

    name: str
    coded: Coded
    floats: bool = False  # coding turns 1.0 into 1

    def __len__(self) -> int:
        return len(self.coded)

    def code_of(self, used: Ints) -> dict[Any, int]:
        """The classes with these codes, each with its code."""
        codes = {self.coded.values[code]: code for code in used.tolist()}
        if any(isinstance(value, str) for value in codes):
            for value in codes:
                if not isinstance(value, str):
                    raise TypeError(f"{self.name} has {quote(value)} among text, so it cannot be sorted.")
            return codes
        for value in codes:
            if isinstance(value, bytes):
                raise TypeError(f"{self.name} holds bytes. Decode them to text.")
            if value is None or (isinstance(value, float) and not math.isfinite(value)):
                raise InputError(f"{self.name} has a missing or infinite value. Drop or fill those rows.")
            if isinstance(value, complex) or (isinstance(value, float) and value % 1):
                raise InputError(f"{self.name} must hold classes, but has the continuous value {value}.")
        return {float(value): code for value, code in codes.items()} if self.floats else codes

    @cached_property
    def _codes(self) -> dict[Any, int]:
        (used,), _ = sum_cells([self.coded.codes], [len(self.coded.values)], [None])
        return self.code_of(used)

    @cached_property
    def classes(self) -> list[Any]:
        """Those that occur, sorted."""
        return sorted(self._codes)

    def equals(self, label: Any) -> Mask:
        code = self._codes.get(label)
        return np.zeros(len(self), bool) if code is None else self.coded.codes == code

    def positions(self, classes: Sequence[Any]) -> Ints:
        """Where each row's class stands among these."""
        place = {label: index for index, label in enumerate(classes)}
        if unlisted := [label for label in self.classes if label not in place]:
            raise InputError(f"{self.name} has {listing(unlisted)}, which `labels=` does not list.")
        if all(place[label] == code for label, code in self._codes.items()):
            return self.coded.codes
        lookup = np.zeros(len(self.coded.values), np.min_scalar_type(len(classes)))
        lookup[list(self._codes.values())] = [place[label] for label in self._codes]
        return lookup.take(self.coded.codes)


@dataclass
class Indicators:
    """A dense or CSR matrix with a column for each label; boolean, unless its two values are not 0 and 1."""

    matrix: Any

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def zeros_and_ones(self) -> Mask:
        """Scores are for the label 1, so the other value can only be 0 or -1."""
        if self.matrix.dtype != bool and not np.isin(self.matrix, (-1, 1)).all():
            raise InputError("y_true must hold 0 and 1 when it has a column for each label.")
        mask: Mask = self.matrix if self.matrix.dtype == bool else self.matrix == 1
        return mask


def is_sparse(value: object) -> bool:
    return is_a(value, "scipy.sparse", "sparray", "spmatrix")


def is_vector(value: Any) -> bool:
    """Whether this is a one-dimensional NumPy array, bare or in a pandas series."""
    plain = type(value) is np.ndarray or is_a(value, "pandas", "Series")
    return plain and value.ndim == 1 and isinstance(value.dtype, np.dtype)


def _require_array(name: str, value: object) -> None:
    sized = hasattr(value, "__len__") or hasattr(value, "__array__")
    if not sized or np.isscalar(value) or is_sparse(value):
        require(False, name, "a sparse matrix" if is_sparse(value) else value, "a list or a dense array")


def _as_array(name: str, value: Any) -> Array:
    _require_array(name, value)
    try:
        array = np.asarray(from_tensor(value))
    except ValueError:
        raise InputError(f"The rows of {name} differ in length. Use an indicator matrix.") from None
    if array.ndim not in (1, 2):
        raise InputError(f"{name} must be a vector or a matrix, but has {array.ndim} dimensions.")
    if array.shape[1:] == (0,):
        raise InputError(f"The rows of {name} are empty. Use an indicator matrix.")
    return array[:, 0] if array.shape[1:] == (1,) else array


def read_target(name: str, value: Any, *, sparse: bool = False) -> Labels | Indicators:
    target = _sparse_indicators(name, value) if sparse and is_sparse(value) else _dense_target(name, value)
    if not len(target):
        raise InputError(f"{name} is empty, but a metric needs at least one row.")
    return target


def read_labels(name: str, value: Any) -> Labels:
    target = read_target(name, value)
    if isinstance(target, Indicators):
        raise InputError(f"{name} is a multilabel indicator matrix, but this metric needs one class a row.")
    return target


def _dense_target(name: str, value: Any) -> Labels | Indicators:
    if isinstance(value, list) and value and type(value[0]) in (int, str):
        with suppress(TypeError):  # a list inside the list, which NumPy reports below
            coded = encode(value)
            if len({*map(type, coded.values)}) == 1:  # else NumPy decides on the common type
                return Labels(name, coded)
    if is_a(value, "polars", "Series") or (
        is_a(value, "pandas", "Series", "Index", "Categorical") and not isinstance(value.dtype, np.dtype)
    ):
        coded = as_labels(value, name)
        nullable = getattr(value.dtype, "kind", "O") in "biuf"  # scikit-learn reads these as floats
        return Labels(name, coded, nullable or (is_a(value, "polars", "Series") and value.dtype.is_float()))
    array = _as_array(name, value)
    if array.ndim == 2:
        if array.dtype == object and is_a(value, "pandas", "DataFrame"):
            array = _numbers(name, array)
        return Indicators(_two_valued(name, array))
    if array.dtype == object and len(array) and not isinstance(array[0], str):
        raise InputError(f"{name} holds objects that are not text. Convert it, as with `.astype(int)`.")
    coded = as_labels(array, name)
    return Labels(name, coded, array.dtype.kind == "f")


def _two_valued(name: str, values: Array) -> Array:
    if values.dtype.kind in "biuf":
        ones = values.astype(bool, copy=False)
        if values.dtype.kind == "f":
            plain = (values == ones).all()
        else:
            plain = values is ones or 0 <= np.bitwise_or.reduce(values, axis=None) <= 1
        if plain:
            return ones
        distinct = np.unique(values)
        if len(distinct) <= 2 and np.isfinite(distinct).all() and not (distinct % 1).any():
            return values
    raise InputError(f"{name} has several columns, so it must be an indicator matrix of 0 and 1.")


def _sparse_indicators(name: str, value: Any) -> Indicators:
    from scipy.sparse import csr_array

    if value.ndim < 2 or value.shape[1] < 2:
        raise TypeError(f"{name} can be sparse only as an indicator matrix, with a column for each label.")
    matrix = value.tocsr()
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    matrix = csr_array((_two_valued(name, matrix.data), matrix.indices, matrix.indptr), shape=matrix.shape)
    # Where a byte for each cell takes no more room than the indices do, dense is far faster.
    return Indicators(matrix.toarray() if math.prod(matrix.shape) <= matrix.indices.nbytes else matrix)


def _numbers(name: str, array: Array) -> Array:
    if array.dtype == object:
        with suppress(TypeError, ValueError):
            array = array.astype(float)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, with none missing.")
    return array


def read_numbers(name: str, value: Any, rows: int, *, check_finite: bool = True) -> Array:
    """A vector or a matrix in its own precision. A single column is a vector."""
    array = _numbers(name, _as_array(name, value))
    if len(array) != rows:
        raise InputError(f"{name} has {len(array):,} rows, but there are {rows:,} labels.")
    if check_finite and array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError(f"{name} has a NaN or an infinite value. Drop or fill those rows.")
    return array


def read_weights(sample_weight: Any, rows: int) -> Array | None:
    """Whole weights stay whole, as some results do then. Negative ones are allowed."""
    if sample_weight is None:
        return None
    weights = read_numbers("sample_weight", sample_weight, rows)
    if weights.ndim != 1:
        raise InputError("sample_weight must be a vector, with one weight for each row.")
    if not (weights[0] or weights.any()):
        raise InputError("sample_weight is zero in every row, so there is nothing to measure.")
    return weights.astype(float if weights.dtype.kind == "f" else np.int64, copy=False)


def read_listed(labels: Any, name: str = "labels") -> list[Any] | None:
    """`labels=` as Python values that compare equal to those of the rows."""
    if labels is None:
        return None
    array = _as_array(name, labels)
    if array.ndim != 1:
        raise InputError(f"`{name}=` must be a flat list.")
    listed: list[Any] = (array.astype("M8[us]") if array.dtype.kind == "M" else array).tolist()
    return listed


def mean_of_rows(values: Array, weights: Array | None, normalize: bool = True) -> float:
    """The weighted mean, or without `normalize` the weighted sum."""
    if weights is None:
        total = np.count_nonzero(values) if values.dtype == bool else values.sum(dtype=float)
        return float(total) / (len(values) if normalize else 1)
    return float(np.einsum("i,i->", values, weights, dtype=float)) / (
        float(weights.sum()) if normalize else 1
    )
