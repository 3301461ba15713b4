"""Scores in fewer than 64 bits. Such a 0.7 is a little off, and must still be at the threshold 0.7."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fourfold.arrays import Array

_TILE = 1 << 15  # numbers that are transposed at a time, so that they stay in the processor's cache


def is_bfloat16(column: Any) -> bool:
    """NumPy has no such type, so these scores are held in 32 bits and marked."""
    while isinstance(column, list | tuple) and column:
        column = column[0]
    return type(column) is not np.ndarray and "bfloat16" in str(getattr(column, "dtype", ""))


def nearest_bfloat16(number: float) -> np.float32:
    """The upper half of a 32-bit float, rounded to the nearest and then to even."""
    with np.errstate(over="ignore"):
        bits = int(np.float32(number).view(np.uint32))
    return np.uint32((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)


def widened(numbers: Array, kind: np.dtype[Any]) -> Array:
    """Numbers in a wider type. A narrow float goes by way of its decimal form, so that 0.7 stays 0.7."""
    if numbers.dtype.kind != "f" or kind.kind != "f" or numbers.dtype.itemsize >= kind.itemsize:
        return numbers.astype(kind, copy=False)
    distinct, places = np.unique(numbers, return_inverse=True)
    widened: Array = distinct.astype(str).astype(kind)[places]
    return widened.reshape(numbers.shape)


def in_one_type(arrays: Sequence[Array]) -> list[Array]:
    kind = np.result_type(*{np.uint8 if each.dtype == bool else each.dtype for each in arrays})
    return [widened(each, kind) for each in arrays]


def stack_scores(columns: Sequence[Array]) -> Array:
    """A copy of some vectors, or of one table shaped (row, column), shaped (column, row)."""
    return np.array(in_one_type(columns)) if columns[0].ndim == 1 else transposed(columns)


def transposed(tables: Sequence[Array]) -> Array:
    """A copy of tables shaped (row, column), one after another, shaped (column, row)."""
    tables = in_one_type(tables)
    width, end = tables[0].shape[1], 0
    block, step = np.empty((width, sum(map(len, tables))), tables[0].dtype), max(64, _TILE // width)
    for table in tables:
        for start in range(0, len(table), step):
            tile = table[start : start + step]
            block[:, end : end + len(tile)] = tile.T
            end += len(tile)
    return block
