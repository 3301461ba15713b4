"""What a nested column holds, whether it has a type or only Python values."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from fourfold.containers import from_tensor, is_a

type Step = str | int  # the key of a record, or a position in a list
type Shape = dict[str, Shape] | list[Shape] | None  # a record, a list of one shape, or a plain value

LISTS = (list, tuple, np.ndarray)
_FIRST_CELLS = 100


def shape_of_type(kind: Any) -> Shape:
    """Of a Polars or Narwhals type."""
    if hasattr(kind, "fields"):
        return {field.name: shape_of_type(field.dtype) for field in kind.fields}
    return [shape_of_type(kind.inner)] if hasattr(kind, "inner") else None


def shape_of_values(values: Sequence[Any]) -> Shape:
    kinds = set(map(type, values))
    if any(issubclass(kind, LISTS) for kind in kinds):
        return [shape_of_values([*chain.from_iterable(filter(is_list, values))])]
    records = [value for value in values if isinstance(value, dict)] if dict in kinds else []
    keys = dict.fromkeys(key for key in chain.from_iterable(records) if isinstance(key, str))
    return {key: shape_of_values([record.get(key) for record in records]) for key in keys} or None


def shape_of_column(column: Any) -> Shape:
    """Of a column in memory."""
    if (series := nested_series(column)) is not None:
        return shape_of_type(series.dtype)
    return shape_of_values(cells_of(column)) if _may_be_nested(column) else None


def starts_with_records(column: Any) -> bool:
    """Whether a column's first cells have lists of records, as told without reading it through."""
    if (series := nested_series(column)) is not None:
        column = series.drop_nulls().head(_FIRST_CELLS).to_list()
    if not _may_be_nested(column) or getattr(column, "ndim", 1) > 1:
        return False
    lists = [cell for cell in islice(column, _FIRST_CELLS) if is_list(cell)]
    items = values_at(lists, [0])
    return dict in map(type, [*items, *values_at(items, [0])])


def _may_be_nested(column: Any) -> bool:
    """Python's objects, pandas' Arrow types, or an array of rows."""
    kind, axes = getattr(getattr(column, "dtype", None), "kind", None), getattr(column, "ndim", 0)
    return isinstance(column, list | tuple) or (axes == 1 and kind in ("O", "V")) or axes > 1


def nested_series(column: Any) -> Any:
    """A Polars or PyArrow column of lists or records, as a Polars series. None for any other."""
    if is_a(column, "pyarrow", "Array", "ChunkedArray") and column.type.num_fields:
        import polars as pl

        return pl.Series(column)
    return column if is_a(column, "polars", "Series") and column.dtype.is_nested() else None


def cells_of(column: Any) -> Sequence[Any]:
    return column if isinstance(column, list) else list(from_tensor(column))


def is_list(value: Any) -> bool:
    return isinstance(value, LISTS) and getattr(value, "ndim", 1) > 0


def values_at(values: Sequence[Any], steps: Sequence[Step]) -> Sequence[Any]:
    """None where a record lacks a key, or a list is too short."""
    for step in steps:
        values = [value.get(step) if isinstance(value, dict) else _item_at(value, step) for value in values]
    return values


def _item_at(value: Any, step: Step) -> Any:
    return value[step] if isinstance(step, int) and is_list(value) and step < len(value) else None


def leaves(shape: Shape, *, into_lists: bool = False) -> Iterator[tuple[Step, ...]]:
    """The steps to each field of a record, and with `into_lists` to the first item of each list."""
    if isinstance(shape, dict):
        for key, inner in shape.items():
            yield from ((key, *steps) for steps in leaves(inner, into_lists=into_lists))
    elif shape and into_lists:
        yield from ((0, *steps) for steps in leaves(shape[0], into_lists=True))
    else:
        yield ()


def dotted(*steps: Step) -> str:
    return ".".join(map(str, steps))
