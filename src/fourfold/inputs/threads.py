"""Threads for work on long arrays, during which NumPy and Polars release the interpreter."""

import os
from collections.abc import Callable, Sequence

import numpy as np

_WORTH_A_THREAD = 1_000_000
CORES = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 8)


def is_large(column: object) -> bool:
    """Python objects hold the interpreter, so only typed arrays gain."""
    shape = getattr(column, "shape", None)
    if not shape or shape[0] < _WORTH_A_THREAD or CORES == 1:
        return False
    return getattr(getattr(column, "dtype", None), "kind", "") not in ("O", "U")


def map_large[Item, Output](
    work: Callable[[Item], Output], items: Sequence[Item], column: object
) -> list[Output]:
    """`work` on each item, in threads if `column` is long enough to repay the threads."""
    return thread_map(work, items, _WORTH_A_THREAD) if is_large(column) else list(map(work, items))


def thread_map[Item, Output](
    work: Callable[[Item], Output], items: Sequence[Item], numbers: int
) -> list[Output]:
    """`work` on each item, in threads if it touches enough numbers in all."""
    if numbers < _WORTH_A_THREAD or len(items) < 2 or CORES == 1:
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    handling = np.geterr()  # which a new thread does not inherit

    with ThreadPoolExecutor(CORES, initializer=lambda: np.seterr(**handling)) as pool:
        return list(pool.map(work, items))
