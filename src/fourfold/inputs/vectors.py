"""One column from any container, recognised without importing the container's library."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fourfold.arrays import Array
from fourfold.containers import from_tensor, is_a, is_copied_to_numpy, is_tensor
from fourfold.errors import InputError
from fourfold.inputs.advice import ShapeError, axes_of
from fourfold.inputs.coded import (
    Coded,
    TooManyValuesError,
    encode,
    most_values,
)
from fourfold.inputs.precision import is_bfloat16
from fourfold.inputs.roles import ACTUAL, Role
from fourfold.inputs.text_hash import SAMPLE_ROWS
from fourfold.spelling import NA_WORDS
from fourfold.wording import quote

if TYPE_CHECKING:
    import polars as pl


def as_labels(column: Any, title: str, role: Role = ACTUAL) -> Coded:
    """A column of classes, coded. `title` names it in a refusal."""
    try:
        return _code(_vector(column, title), most_values(role))
    except TooManyValuesError:
        raise TooManyValuesError(title, role) from None
    except TypeError:  # lists, dictionaries and arrays cannot be hashed
        raise not_single_labels(title) from None


def not_single_labels(title: str) -> InputError:
    return ShapeError(f"{title} holds lists or records, but each row needs a single value.")


def as_numbers(column: Any, title: str) -> Array:
    """A column of numbers in its own precision, with NaN where one is missing."""
    vector = _vector(column, title)
    if is_a(vector, "pyarrow", "Array", "ChunkedArray"):
        vector = _polars_series(vector)
    if is_a(vector, "numpy.ma", "MaskedArray"):
        vector = _with_nan(vector)
    if hasattr(vector, "iloc") and hasattr(vector.dtype, "numpy_dtype") and vector.dtype.kind == "f":
        vector = vector.to_numpy(vector.dtype.numpy_dtype, na_value=np.nan)  # pandas' nullable floats
    if isinstance(vector, list | tuple):
        vector = _list_of_numbers(vector)
    numbers = np.asarray(vector)
    if numbers.ndim > 1:
        raise not_single_labels(title)
    if numbers.dtype.kind in "biuf":
        return numbers
    if numbers.dtype.kind in "cmM":
        raise InputError(f"{title} must hold real numbers, not {numbers.dtype} values.")
    first = next((value for value in numbers if value is not None), None)
    if numbers.dtype != object or not hasattr(first, "dtype"):
        with suppress(TypeError, ValueError, RuntimeError):
            return numbers.astype(float)
    values = numbers.tolist()
    return np.array([_number(value, title, row) for row, value in enumerate(values)], _precision_of(values))


def _precision_of(values: list[Any]) -> Any:
    """The type of float that all these tensors or NumPy scalars have, or else 64 bits."""
    kinds = {getattr(from_tensor(value), "dtype", np.dtype(float)) for value in values if value is not None}
    kind = kinds.pop() if len(kinds) == 1 else np.dtype(float)
    return kind if kind.kind == "f" else float


def _with_nan(masked: Any) -> Array:
    filled: Array = (masked if masked.dtype.kind == "f" else masked.astype(float)).filled(np.nan)
    return filled


def _list_of_numbers(values: Sequence[Any]) -> Array:
    kinds = set(map(type, values))
    if kinds <= {int} and all(abs(value) < 1 << 63 for value in values):  # which floats could tie
        return np.fromiter(values, np.int64, len(values))
    kind = kinds.pop() if len(kinds) == 1 else object
    return np.fromiter(values, kind if issubclass(kind, float | np.floating) else object, len(values))


def _number(value: Any, title: str, row: int) -> float:
    if value is None or is_a(value, "pandas.api.typing", "NAType"):
        return np.nan
    if isinstance(value, str) and value.strip().lower() in ("", *NA_WORDS):
        return np.nan
    value = from_tensor(value)
    if isinstance(value, list | dict) or np.size(value) > 1:
        raise not_single_labels(title)
    try:
        return float(value.item() if hasattr(value, "item") else value)
    except TypeError, ValueError:
        raise InputError(f"{title} must hold numbers, but has {quote(value)} in {row_at(row)}.") from None


class Block(NamedTuple):
    """A score for each class, shaped (row, class)."""

    values: Array
    bfloat16: bool = False
    is_own: bool = False  # whether the values are a copy that the caller does not hold

    @classmethod
    def of(cls, table: Any) -> Block | None:
        """None for anything but rows of two or more numbers."""
        bfloat16 = is_bfloat16(table)
        if is_tensor(table):
            if len(table.shape) != 2 or table.shape[1] < 2:
                return None
            return cls(from_tensor(table), bfloat16, is_own=is_copied_to_numpy(table))
        if is_a(table, "numpy.ma", "MaskedArray") and table.ndim == 2:
            table = _with_nan(table)
        elif hasattr(table, "toarray"):
            table = table.toarray()
        elif _is_series_of_rows(table):
            table = table.to_numpy(zero_copy_only=False) if hasattr(table, "type") else table.to_numpy()
            table = table if table.ndim == 2 else table.tolist()
        if isinstance(table, list | tuple):
            first: Any = _without_tensors(table[0]) if table else 0
            if np.ndim(first) != 1 or len(first) < 2:
                return None
            table = table if first is table[0] else [*map(_without_tensors, table)]
        elif len(getattr(table, "shape", ())) != 2 or table.shape[1] < 2:
            return None
        try:
            values = np.asarray(table)
            return cls(values if values.dtype.kind in "biuf" else values.astype(float), bfloat16)
        except TypeError, ValueError:
            raise InputError("`score=` must hold numbers, and as many in each row.") from None


def _without_tensors(row: Any) -> Any:
    """NumPy cannot convert a tensor that requires grad, or one on another device."""
    if isinstance(row, list | tuple) and row and hasattr(row[0], "detach"):
        return [*map(from_tensor, row)]
    return from_tensor(row)


def _is_series_of_rows(column: Any) -> bool:
    if is_a(column, "pyarrow", "Array", "ChunkedArray"):
        return "list" in str(column.type)
    if is_a(column, "polars", "Series"):
        return bool(column.dtype.is_nested())
    return is_a(column, "pandas", "Series") and len(column) > 0 and np.ndim(column.iloc[0]) == 1


def row_at(index: int) -> str:
    return f"row {index:,} (counting from 0)"


def _vector(column: Any, title: str) -> Any:
    """A list, a one-dimensional array or a series. A single column of a table counts as one."""
    if type(column) is np.ndarray and column.ndim == 1:
        return column
    if isinstance(column, list | tuple):
        first: Any = column[0] if column else None
        if is_tensor(first) and math.prod(first.shape) > 1:  # unlike arrays, they hash
            raise ShapeError(f"{title} is a list of tensors. If they are batches, join them into one first.")
        nested = isinstance(first, list | np.ndarray) and axes_of(first) == 1 and len(first) == 1
        return [row[0] for row in column] if nested and {*map(np.size, column)} == {1} else column
    column = from_tensor(column)
    if is_a(column, "pyarrow", "Array", "ChunkedArray"):
        return column
    shape = getattr(column, "shape", None)
    if shape is None:
        if isinstance(column, str | bytes | Mapping | Set) or not isinstance(column, Iterable):
            raise InputError(f"{title} must be a list, an array or a series, not {quote(column)}.")
        return _vector(list(column), title)
    if len(shape) != 1 and tuple(shape[1:]) != (1,):
        raise ShapeError(f"{title} must have one value for each row, but has the shape {tuple(shape)}.")
    if is_a(column, "pandas", "DataFrame"):
        return column.iloc[:, 0]
    if is_a(column, "polars", "DataFrame") or is_a(column, "pyarrow", "Table", "RecordBatch"):
        return column.to_series() if hasattr(column, "to_series") else column.column(0)
    if (
        is_a(column, "polars", "Series")
        or hasattr(column, "factorize")
        or is_a(column, "numpy.ma", "MaskedArray")
    ):
        return column.ravel() if len(shape) == 2 else column
    return np.asarray(column.toarray() if hasattr(column, "toarray") else column).reshape(-1)


def _code(vector: Any, most: int) -> Coded:
    if isinstance(vector, list | tuple):
        return encode(vector, most)
    if type(vector) is np.ndarray:  # nanoseconds would turn into plain integers
        return encode(vector.astype("M8[us]") if vector.dtype.kind == "M" else vector, most)
    if isinstance(vector, np.ndarray):
        return encode(vector.tolist(), most)  # masked values become None
    if hasattr(vector, "factorize"):
        return _code_pandas(vector, most)
    if is_a(vector, "polars", "Series"):
        return code_polars(vector, most)
    coded = code_polars(_polars_series(vector), most)
    coded.order = arrow_order(vector)
    return coded


def _polars_series(arrow: Any) -> pl.Series:
    import polars as pl

    return pl.Series(arrow)


def arrow_order(column: Any) -> list[Any] | None:
    """The levels of an ordered Arrow dictionary, which Polars does not keep."""
    if not getattr(column.type, "ordered", False):
        return None
    whole = column.combine_chunks() if hasattr(column, "combine_chunks") else column
    return list(whole.dictionary.to_pylist())


def _code_pandas(series: Any, most: int) -> Coded:
    if isinstance(series.dtype, np.dtype):
        return _code(series.to_numpy(), most)
    array = getattr(series, "array", series)
    if hasattr(array, "categories"):
        levels = array.categories.tolist()
        return _with_missing(levels, array.codes, levels if array.ordered else None)
    if hasattr(series.dtype, "pyarrow_dtype"):
        return _code(array.__arrow_array__(), most)
    if series.dtype.kind in "biuf" and not array.isna().any():
        return encode(array.to_numpy(), most)
    codes, values = array.factorize()
    if len(values) > most:
        raise TooManyValuesError
    return _with_missing(values.tolist(), codes)


def _with_missing(values: list[Any], codes: Array, order: list[Any] | None = None) -> Coded:
    """pandas codes a missing value as -1."""
    if len(codes) and codes.min() < 0:
        return Coded([*values, None], np.where(codes < 0, np.intp(len(values)), codes), order)
    return Coded(values, codes, order)


def code_polars(series: pl.Series, most: int) -> Coded:
    import polars as pl

    kind = series.dtype
    if kind.is_nested():
        raise TypeError(kind)
    if kind.is_float() or (
        (kind.is_integer() or kind == pl.Boolean) and "128" not in str(kind) and not series.has_nulls()
    ):
        return encode(series.to_numpy(), most)
    if isinstance(kind, pl.Enum):
        coded = _code_enum(series)
        coded.order = coded.values[:-1]
        return coded
    if kind in (pl.Object, pl.Null) or series.is_empty():
        return encode(series.to_list(), most)
    if kind == pl.String:
        # A sample usually holds every class, and looking text up is far quicker than adding it.
        sampled = series.gather_every(len(series) // SAMPLE_ROWS + 1).drop_nulls().unique(maintain_order=True)
        if len(sampled) <= SAMPLE_ROWS // 8:  # with more, it has probably missed some
            known = series.cast(pl.Enum(sampled), strict=False)
            if known.null_count() == series.null_count():
                return _code_enum(known)
        series = series.cast(pl.Categorical(pl.Categories.random()))  # its own mapping: no global one grows
    if series.dtype == pl.Categorical:
        numbers = series.to_physical()
        coded = encode(
            (numbers.cast(pl.Int64).fill_null(-1) if series.has_nulls() else numbers).to_numpy(), most
        )
        coded = coded.used() if len(coded.values) > 256 else coded
        physical = pl.Series([None if number < 0 else number for number in coded.values], dtype=numbers.dtype)
        return Coded(physical.cat.to(series.dtype, strict=False).to_list(), coded.codes)
    distinct = series.unique()
    if len(distinct) > most:
        raise TooManyValuesError
    codes = series.replace_strict(distinct, pl.int_range(len(distinct), dtype=pl.Int32, eager=True))
    return Coded(distinct.to_list(), codes.to_numpy())


def _code_enum(series: Any) -> Coded:
    levels, codes = series.dtype.categories.to_list(), series.to_physical()
    if codes.has_nulls():
        codes = codes.cast(int).fill_null(len(levels))
    return Coded([*levels, None], codes.to_numpy())
