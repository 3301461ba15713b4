"""Reading a file or a frame again: first the columns that were evaluated, then whole rows."""

from collections.abc import Iterator, Sequence, Sized
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import polars as pl

from fourfold.arrays import Ints
from fourfold.containers import from_tensor, is_a
from fourfold.errors import InputError
from fourfold.inputs import json_files, nested
from fourfold.inputs.engines import Engine
from fourfold.inputs.grid import Grid
from fourfold.inputs.names import Asked, position_of
from fourfold.inputs.origin import ChangedError, Origin, stamp
from fourfold.inputs.roles import ID, Role
from fourfold.inputs.rows import Frame, Rows, add_items, as_frame, items_of_frame
from fourfold.inputs.source import Data
from fourfold.inputs.table import ROW, Table, as_written
from fourfold.wording import quote


class Originals:
    """The rows of an earlier call, open again. There is one part for each file."""

    def __init__(self, origin: Origin, data: Data) -> None:
        self.origin, self._data = origin, data
        self.paths = [path for path, _ in origin.stamps]
        self.title = "The frame"
        if self.paths:
            self.title = quote(self.paths[0]) if len(self.paths) == 1 else "A file"
        try:
            parts = data.open(origin.request).parts
        except InputError as error:
            raise ChangedError(self.title) from error
        self.parts: list[Rows | Table] = []
        for part in parts:
            if isinstance(part, Engine):
                raise part.keeps_rows()
            if isinstance(part, Table) and part.text:
                part.find_data_rows()
            self.parts.append(part)

    def fetch(self, index: int, positions: Ints, wanted: Sequence[str] | None) -> pl.DataFrame:
        """The rows at these rising positions, after their `file`, if there are several, and their `row`."""
        part = self.parts[index]
        shown = {Role("unit", column=number): str(name) for number, name in enumerate(wanted or ())}
        asked = part.columns | shown
        if isinstance(part, json_files.Document):  # which holds only the columns that were evaluated
            rows = _of_frame(self._document(index, part), asked, int(part.height()), positions, wanted)
        elif isinstance(part, Table):
            rows = self._of_table(index, part, asked, positions, wanted)
        else:
            rows = _of_frame(_with_index(self.origin.data), asked, len(part), positions, wanted)
        places = {}
        if len(self.paths) > 1:
            path = self.paths[index].encode(errors="backslashreplace").decode()  # its bytes may not be UTF-8
            places["file"] = pl.Series([path] * len(positions), dtype=pl.String)
        places["row"] = pl.Series(positions + part.first_number, dtype=pl.Int64)
        names = _distinct([*rows.columns, *places])[rows.width :]
        return pl.DataFrame([*map(pl.Series.alias, places.values(), names, strict=True), *rows])

    def _of_table(
        self, index: int, table: Table, asked: Asked, positions: Ints, wanted: Sequence[str] | None
    ) -> pl.DataFrame:
        def chosen(rows: pl.LazyFrame) -> pl.LazyFrame:
            at = pl.Series(positions, dtype=pl.get_index_type()).implode()
            return rows.head(int(positions.max(initial=-1)) + 1).filter(pl.col(ROW).is_in(at))

        if isinstance(table, json_files.JsonLines):
            table = self._with_every_field(index, table, asked)
            roles = {name: role for role, name in table.columns.items()}
            names = [*roles]
            cells = [pl.col(as_written(role) if role.holds_numbers else role.name) for role in roles.values()]
            rows = table.run(chosen, numbered=True).lazy()
        else:
            items = nested.items_of_schema(table.frame.collect_schema(), asked)
            frame = nested.add_items(table.frame, items, table.place)
            names = frame.collect_schema().names()
            if isinstance(table, Grid):
                names = [name or f"column {at + 1}" for at, name in enumerate(table.names)]
            cells = [pl.nth(at + 1) for at in range(len(names))]
            rows = chosen(frame.with_row_index(ROW))
        names = _distinct(names)
        picked = [cells[at].alias(names[at]) for at in _chosen(names, wanted)]
        return rows.select(ROW, *picked).collect(engine="streaming").drop(ROW)

    def _with_every_field(self, index: int, lines: Table, asked: Asked) -> Table:
        """JSON Lines are read with only the fields that have a role."""
        assert self._data.files is not None
        with self._data.files.reading(index) as (spool, _):
            fields = json_files.field_names(spool, asked)
        others = [name for name in fields if name not in lines.columns.values()]
        if not others:
            return lines
        more = {ID._replace(column=number): name for number, name in enumerate(others)}
        return self._data.files.open(index, lines.columns | more)

    def _document(self, index: int, table: Table) -> Frame:
        assert self._data.files is not None
        with self._data.files.reading(index) as (spool, _):
            return json_files.read_document(spool, table.columns)


@contextmanager
def reopened(origin: Origin) -> Iterator[Originals]:
    for path, before in origin.stamps:
        if before is None:
            raise InputError(
                "The rows came through a stream, which cannot be read again. Save them as a file."
            )
        if stamp(path) != before:
            raise ChangedError(quote(path))
    with Data([path for path, _ in origin.stamps] or origin.data, origin.sheet, origin.encoding) as data:
        yield Originals(origin, data)


def _with_index(data: Any) -> Frame:
    """A pandas index that says more than the position counts as columns."""
    if is_a(data, "pandas", "DataFrame") and not data.index.equals(data.reset_index(drop=True).index):
        data = data.reset_index(allow_duplicates=True)
    frame = as_frame(data)
    assert frame is not None
    return frame


def _of_frame(
    frame: Frame, asked: Asked, length: int, positions: Ints, wanted: Sequence[str] | None
) -> pl.DataFrame:
    frame = add_items(frame, items_of_frame(frame, asked))
    names = _distinct(frame[0])
    columns = {names[at]: from_tensor(frame[1](at)) for at in _chosen(names, wanted)}
    # A dictionary may hold other things beside its columns.
    aligned = {n: c for n, c in columns.items() if isinstance(c, Sized) and len(c) == length}
    return pl.DataFrame([_gathered(column, positions).alias(name) for name, column in aligned.items()])


def _gathered(column: Any, positions: Ints) -> pl.Series:
    if isinstance(column, pl.Series):
        return column.gather(positions)
    if is_a(column, "pyarrow", "Array", "ChunkedArray"):
        return pl.Series(column.take(positions))
    if hasattr(column, "iloc"):
        column = column.iloc[positions]
        is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
        values = column.to_numpy() if is_plain else column.astype(object).where(column.notna(), None).tolist()
    elif type(column) is np.ndarray and column.dtype.kind in "biuf":
        values = column[positions]
    else:
        values = (
            column[positions].tolist() if isinstance(column, np.ndarray) else [column[at] for at in positions]
        )
    with suppress(TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        series = pl.Series(values, strict=not all(isinstance(value, int | float | None) for value in values))
        if series.dtype != pl.Object:
            return series
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)


def _chosen(names: list[str], wanted: Sequence[str] | None) -> list[int]:
    if wanted is None:
        return [*range(len(names))]
    return [*dict.fromkeys(position_of(names, str(name), "show") for name in wanted)]


def _distinct(names: Sequence[str]) -> list[str]:
    """A name that is taken is put in brackets."""
    found: dict[str, None] = {}
    for name in names:
        while name in found:
            name = f"({name})"
        found[name] = None
    return [*found]
