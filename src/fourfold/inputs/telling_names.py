"""Columns that no option names, but whose names tell how the rows are to be counted."""

import re
from collections.abc import Collection, Iterable, Sequence, Sized
from typing import Any

import numpy as np

from fourfold.containers import from_tensor, is_a
from fourfold.errors import InputError
from fourfold.inputs.names import IDS, plain_name
from fourfold.inputs.rows import FIRST_ROWS, Frame
from fourfold.spelling import NA_WORDS, caseless, key_of
from fourfold.wording import listing, quote

_FOLD_NAME = re.compile(r"(fold|resample|repeat)\d", re.IGNORECASE)


def unused_columns(tables: Iterable[Frame], used: Collection[str], wanted: Sequence[str]) -> list[str]:
    """Those that have no role and one of these plain names, in the order of the names."""
    found = {plain_name(name): name for names, _ in tables for name in names if name not in used}
    return [found[name] for name in wanted if name in found]


def count_error(names: Sequence[str]) -> InputError:
    return InputError(
        f"{'Column' if len(names) == 1 else 'One of'} {listing(names)} may say how many rows each line "
        "stands for. If it does, name it with `count=`. If not, set `count=False`.",
        {"count": names[0]},
    )


def repeated_id(tables: Sequence[Frame], used: Collection[str]) -> InputError | None:
    """Rows of one case are not independent, and intervals that took them to be would be too narrow."""
    for name in unused_columns(tables, used, IDS):
        for names, column_at in tables:
            value = _first_repeat(column_at(names.index(name)), name) if name in names else None
            if value is None:
                continue
            is_fold = _FOLD_NAME.match(str(value))
            return InputError(
                f"Column {quote(name)} repeats, first with {quote(value)}. If such rows are of one case, "
                f"name it with `cluster=`{', or if it is the fold, with `fold=`' if is_fold else ''}. If "
                "they are unrelated, set `cluster=False`.",
                {"fold" if is_fold else "cluster": name},
            )
    return None


def _first_repeat(column: Any, name: str) -> Any:
    """Missing ids are no repeats, and nor is the header, which joined files have several times."""
    if isinstance(column, str | dict) or not isinstance(column, Sized):  # a dictionary may hold other things
        return None
    cells: Any = from_tensor(column)
    cells = cells if len(cells) <= FIRST_ROWS else getattr(cells, "iloc", cells)[:FIRST_ROWS]
    if _are_distinct(cells):
        return None
    seen = set()
    for cell in cells.to_pylist() if hasattr(cells, "to_pylist") else cells:
        key = key_of(str(cell) if isinstance(cell, list | dict) or getattr(cell, "size", 1) != 1 else cell)
        if key in seen and key not in (None, name) and caseless(key) not in NA_WORDS:
            return key
        seen.add(key)
    return None


def _are_distinct(cells: Any) -> bool:
    """A quick answer for the usual containers. False only says that the cells need a closer look."""
    if hasattr(cells, "iloc"):
        is_arrow = hasattr(cells.array, "__arrow_array__") and not isinstance(cells.dtype, np.dtype)
        cells = cells.array.__arrow_array__() if is_arrow else cells.to_numpy()
    if is_a(cells, "pyarrow", "Array", "ChunkedArray"):
        import polars as pl

        cells = pl.Series(cells)
    if is_a(cells, "polars", "Series") and not cells.dtype.is_object():
        cells = cells.drop_nulls()
        # Ids are mostly rising numbers, even in a text file, and those need no hashing.
        numbers = cells.cast(int, strict=False) if str(cells.first()).isdecimal() else None
        if numbers is None or numbers.has_nulls():
            return bool(cells.n_unique() == len(cells))
        cells = numbers.to_numpy()
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf":
        ordered = cells if (cells[1:] > cells[:-1]).all() else np.sort(cells)
        return not (ordered[1:] == ordered[:-1]).any()
    values = cells.tolist() if isinstance(cells, np.ndarray) else list(cells)
    return {*map(type, values)} <= {str, int} and len(set(values)) == len(values)
