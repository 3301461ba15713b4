"""Sorting. Which sort is used depends only on the processor and the array, and changes no result."""

import re
from functools import cache
from pathlib import Path

import numpy as np

from fourfold.arrays import Array, Ints

_LARGE = 20_000  # values


def sort(values: Array) -> Array:
    """The values sorted, perhaps in place. They sort several times as fast as their positions do."""
    if len(values) >= _LARGE and values.dtype in (np.float64, np.int64) and _is_zen_4():
        return _sort_with_polars(values)
    values.sort(kind="stable" if values.dtype.itemsize == 1 else None)
    return values


def argsort(values: Array) -> Ints:
    """The values' order, found by sorting integers that hold a value's leading bits and its position."""
    if len(values) < _LARGE:
        return values.argsort()
    position = (1 << len(values).bit_length()) - 1
    keys = np.add(values, 0, dtype=float).view(np.int64)  # adding 0 makes -0.0 plain
    if keys.min() < 0:
        keys ^= (keys >> 63) & np.iinfo(np.int64).max
    keys &= ~position
    keys |= np.arange(len(values))
    keys = sort(keys)
    order = keys & position
    alike = np.flatnonzero((keys[1:] ^ keys[:-1]).view(np.uint64) <= position)
    if (values[order[alike]] > values[order[alike + 1]]).any():  # their other bits decide
        close = np.zeros(len(values), bool)
        close[alike] = close[alike + 1] = True
        order[close] = order[close][values[order[close]].argsort()]
    return order


def _sort_with_polars(values: Array) -> Array:
    import polars as pl

    # Floats sort twice as fast by their bits, which order the negative ones backwards.
    # The thread pool would hang a forked process.
    ordered = pl.Series(values.view(np.int64)).sort(multithreaded=False).to_numpy()
    if values.dtype.kind == "f" and (negatives := ordered.searchsorted(0)):
        ordered = np.concatenate([ordered[negatives - 1 :: -1], ordered[negatives:]])
    return ordered.view(values.dtype)


@cache
def _is_zen_4() -> bool:
    """NumPy's AVX-512 sort is twice as fast as Polars' elsewhere, but a third as fast on AMD's family 25."""
    try:
        with Path("/proc/cpuinfo").open() as description:
            first_core = description.read(4096)
    except OSError:
        return False
    return bool(re.search(r"AuthenticAMD\s+cpu family\s*: 25\b.*avx512f", first_core, re.DOTALL))
