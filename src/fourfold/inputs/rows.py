"""Rows that are already in memory: separate columns, or the columns of a frame."""

from collections.abc import Callable, Collection, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from fourfold.arrays import Array, Ints, Mask
from fourfold.containers import is_a
from fourfold.errors import InputError
from fourfold.inputs.advice import ShapeError
from fourfold.inputs.class_records import ClassRecords
from fourfold.inputs.coded import Coded
from fourfold.inputs.list_items import Item, holds_lists, items_asked, names_to_choose_from
from fourfold.inputs.names import Asked, choose_columns
from fourfold.inputs.precision import is_bfloat16
from fourfold.inputs.roles import ACTUAL, CLUSTER, UNSCORED, Role
from fourfold.inputs.shapes import (
    cells_of,
    dotted,
    nested_series,
    shape_of_column,
    starts_with_records,
    values_at,
)
from fourfold.inputs.threads import map_large
from fourfold.inputs.vectors import Block, as_labels, as_numbers, row_at
from fourfold.wording import quote

BATCH_ROWS = 1 << 16
FIRST_ROWS = 1_000_000  # that are searched for a repeated id
type Frame = tuple[list[str], Callable[[int], Any]]  # column names, and how to get a column by position
type Wanted = Mapping[Role, Collection[Any]]  # some raw values of each role


@dataclass(slots=True)
class Rows:
    """Aligned columns by role. They may share memory with the caller's, so they must not be kept."""

    labels: dict[Role, Coded]
    numbers: dict[Role, Array]
    columns: dict[Role, str]  # the names of those that came from a table
    place: Callable[[int], str] = row_at
    text: bool = False  # whether a cell's type has to be read from its spelling
    notes: list[str] = field(default_factory=list)
    bfloat16: set[Role] = field(default_factory=set)  # the numbers that came in that precision
    first_number: int = 0  # what messages call the first row
    all_columns: Frame = ([], [].__getitem__)  # of the frame that they came from
    scores_by_unit: bool = False  # whether scores have a row for each `UNIT`, and so are not aligned
    own: set[Role] = field(default_factory=set)  # the numbers that are copies already, and so may be kept

    def __len__(self) -> int:
        return len(self.labels[ACTUAL])

    def first_row(self, wanted: Wanted) -> str | None:
        """Where each of these roles first holds one of its values. For scores, that is a missing one."""
        found = np.logical_and.reduce([self._holds(role, values) for role, values in wanted.items()])
        return self.place(int(found.argmax())) if found.any() else None

    def scan(self, visit: Callable[[Rows, Ints], bool | None]) -> None:
        """Show `visit` each batch, without clusters, and the positions of its rows, until it returns True."""
        for start in range(0, len(self), BATCH_ROWS):
            span = slice(start, start + BATCH_ROWS)
            labels = {
                role: Coded(column.values, column.codes[span])
                for role, column in self.labels.items()
                if role != CLUSTER
            }
            numbers = {role: column[span] for role, column in self.numbers.items()}
            if visit(Rows(labels, numbers, self.columns), np.arange(start, min(len(self), span.stop))):
                break

    def _holds(self, role: Role, values: Collection[Any]) -> Mask:
        if role != UNSCORED:
            return self.labels[role].holds(values)
        scores = [column for each, column in self.numbers.items() if each.holds_scores]
        lacking: Mask = np.isnan(np.column_stack(scores)).any(axis=1)
        return lacking


def title(role: Role, columns: Mapping[Role, str]) -> str:
    """What a message calls a role's column."""
    return f"Column {quote(columns[role])}" if role in columns else f"`{role.option}`"


def is_name(value: object) -> bool:
    return isinstance(value, (str, int))


def from_columns(given: Mapping[Role, Any], columns: dict[Role, str]) -> Rows:
    """Check that the columns line up, and code the labels."""
    require_one_index(given)

    def convert(role: Role) -> Coded | Array:
        column, name = given[role], title(role, columns)
        if isinstance(column, Block):
            return column.values
        try:
            return as_numbers(column, name) if role.holds_numbers else as_labels(column, name, role)
        except InputError as error:
            if role in columns and isinstance(shape := shape_of_column(column), list):
                raise holds_lists(role, columns[role], shape) from None
            if isinstance(error, ShapeError) and (role.holds_classes or role.holds_scores):
                arrays = {each: own.values if isinstance(own, Block) else own for each, own in given.items()}
                raise error.advised(arrays) from None
            raise

    converted = dict(zip(given, map_large(convert, list(given), given[ACTUAL]), strict=True))
    require_one_length(converted)
    rows = Rows({}, {}, columns)
    for role, column in converted.items():
        if isinstance(column, Coded):
            rows.labels[role] = column
        else:
            rows.numbers[role] = column
            if given[role].bfloat16 if isinstance(given[role], Block) else is_bfloat16(given[role]):
                rows.bfloat16.add(role)
            if isinstance(given[role], Block) and given[role].is_own:
                rows.own.add(role)
    return rows


def require_one_length(columns: Mapping[Role, Sized]) -> None:
    rows = len(columns[ACTUAL])
    for role, column in columns.items():
        if len(column) != rows:
            raise InputError(
                f"The lengths differ: `actual` has {rows:,} rows and `{role.option}` has {len(column):,}."
            )


def require_one_index(given: Mapping[Role, Any]) -> None:
    first = None
    for role, column in given.items():
        if not hasattr(column, "iloc"):
            continue
        first = first or role
        if len(column) == len(given[first]) and not column.index.equals(given[first].index):
            raise InputError(
                f"`{first.option}` and `{role.option}` have different pandas indexes, so their rows "
                "may not match. Align them with reindex, or pass to_numpy() of each to pair rows by position."
            )


def from_frame(frame: Frame, given: Mapping[Role, Any]) -> Rows:
    """Each role is a column's name, None to look for a usual name, or a column of its own."""
    asked = {
        role: c if c is None else str(c)
        for role, c in given.items()
        if c is None
        or is_name(c)
        or (isinstance(c, tuple) and len(c) < 9 and str(c) in frame[0])  # pandas' levels
    }
    names, column_at = with_items(frame, asked)
    chosen = choose_columns(names, asked)
    columns = {role: column for role, column in given.items() if role not in asked}
    columns |= {role: column_at(position) for role, position in chosen.items()}
    columns = {role: columns[role] for role in given if role in columns} | columns
    rows = from_columns(columns, {role: names[position] for role, position in chosen.items()})
    rows.all_columns = frame
    return rows


def with_items(frame: Frame, asked: Asked, place: Callable[[int], str] = row_at) -> Frame:
    """The columns to choose from, with those that the names which are asked for reach inside lists."""
    frame = frame[0], cache(frame[1])  # a column of records is gathered only once
    items = items_of_frame(frame, asked)
    names, column_at = add_items(frame, items, place)
    return names_to_choose_from(names, items, asked), column_at


def items_of_frame(frame: Frame, asked: Asked) -> list[Item]:
    return items_asked(frame[0], asked, cache(lambda at: shape_of_column(frame[1](at))))


def add_items(frame: Frame, items: Sequence[Item], place: Callable[[int], str] = row_at) -> Frame:
    """With the items' columns after its own."""
    names, column_at = frame
    added: dict[str, Any] = {}
    for item in items:
        added |= _columns_of_item(column_at(item.column), item, place)
    columns = list(added.values())
    return [*names, *added], lambda at: column_at(at) if at < len(names) else columns[at - len(names)]


def _columns_of_item(column: Any, item: Item, place: Callable[[int], str]) -> dict[str, Any]:
    if (series := nested_series(column)) is not None:
        from fourfold.inputs import nested

        found = nested.add_items(series.to_frame("").lazy(), [item._replace(column=0)], place).collect()
        return {each.name: each for each in found.get_columns()[1:]}
    cells = values_at(cells_of(column), item.steps)
    if item.classes is None:
        return {item.name: cells}
    return {dotted(item.name, label): scores for label, scores in item.classes.read(cells, place).items()}


def as_frame(data: Any) -> Frame | None:
    """Any table in memory, with nested fields named as `output.intent`."""
    if is_a(data, "pandas", "DataFrame"):
        return _from_pandas(data)
    if is_a(data, "polars", "DataFrame"):
        from fourfold.inputs.nested import flatten

        flat = flatten(data.lazy()).collect()
        return flat.columns, flat.to_series
    if is_a(data, "pyarrow", "Table", "RecordBatch"):
        import pyarrow

        data = pyarrow.table(data)  # a batch cannot be flattened
        while any(str(kind).startswith("struct") for kind in data.schema.types):
            data = data.flatten()
        return data.column_names, data.column
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping):
        return [str(name) for name in data], list(data.values()).__getitem__
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        return from_records(data)
    return _from_class_records(data)


def _from_class_records(column: Any) -> Frame | None:
    """A list of {label, score} records for each row is a table with a column for each class."""
    classes = ClassRecords.of(None, shape_of_column(column)) if starts_with_records(column) else None
    if classes is None:
        return None
    scores = _columns_of_item(column, Item("", 0, (), classes), row_at)
    return classes.labels, list(scores.values()).__getitem__


def _from_pandas(data: Any) -> Frame:
    """A column whose first value is a dictionary stands for its fields."""
    places: list[tuple[int, tuple[str, ...]]] = []
    for position, kind in enumerate(data.dtypes):
        first = next(iter(data.iloc[:100, position].dropna()), None) if kind == np.object_ else None
        paths = field_paths(data.iloc[:, position].tolist()) if isinstance(first, dict) else []
        places += [(position, path) for path in paths or [()]]

    def column_at(index: int) -> Any:
        position, path = places[index]
        return values_at(data.iloc[:, position].tolist(), path) if path else data.iloc[:, position]

    return [".".join(map(str, [data.columns[position], *path])) for position, path in places], column_at


def from_records(records: Sequence[Any]) -> Frame:
    paths = field_paths(records)
    return [".".join(map(str, path)) for path in paths], lambda at: values_at(records, paths[at])


def field_paths(records: Sequence[Any]) -> list[tuple[str, ...]]:
    """The keys that lead to each plain value in some record."""
    records = [record for record in records if isinstance(record, dict)]
    paths: list[tuple[str, ...]] = []
    is_flat = dict not in set(map(type, chain.from_iterable(map(dict.values, records))))
    for key in dict.fromkeys(key for keys in dict.fromkeys(map(tuple, records)) for key in keys):
        values = [] if is_flat else [record.get(key) for record in records]
        inner = field_paths(values) if dict in map(type, values) else []
        paths += [(key, *path) for path in inner] or [(key,)]
    return paths
