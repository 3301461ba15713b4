"""Reading a file or a frame again: first the columns that were evaluated, then whole rows."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence, Sized
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from fourfold.arrays import Ints
from fourfold.errors import InputError
from fourfold.inputs import json_files
from fourfold.inputs.coded import Coded
from fourfold.inputs.engines import Engine
from fourfold.inputs.grid import Grid
from fourfold.inputs.names import choose_columns, is_number
from fourfold.inputs.rows import Frame, Rows, as_frame
from fourfold.inputs.source import Data
from fourfold.inputs.spool import Spool
from fourfold.inputs.table import ROW, Table
from fourfold.inputs.vectors import as_labels, from_tensor, is_a
from fourfold.results.recipe import Origin, stamp
from fourfold.wording import quote

Visit: TypeAlias = Callable[[Rows, Ints], None]  # takes some rows and their positions in their part
_BATCH = 1 << 18
_EVERY_COLUMN = {"score_any": "*"}  # a role whose pattern takes the columns that no other role has


class ChangedError(InputError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what} has changed since it was evaluated, so its rows may not fit. Evaluate it again."
        )


class Originals:
    """The parts of a source, which are one for each file."""

    def __init__(self, origin: Origin, data: Data) -> None:
        self.origin, self._data = origin, data
        self.paths = [path for path, _ in origin.stamps]
        self.title = (
            "The frame" if not self.paths else quote(self.paths[0]) if len(self.paths) == 1 else "A file"
        )
        try:
            parts = data.source(origin.request.given).parts
        except InputError as error:
            raise ChangedError(self.title) from error
        if isinstance(parts[0], Engine):
            raise parts[0].keeps_rows()
        self.parts = [part for part in parts if not isinstance(part, Engine)]

    def scan(self, index: int, visit: Visit) -> None:
        """Show `visit` all rows of a part, a batch at a time."""
        part = self.parts[index]
        if isinstance(part, Table):
            _scan_table(part, visit)
            return
        length = len(part.labels["actual"])
        for start in range(0, length, _BATCH):
            span = slice(start, start + _BATCH)
            labels = {role: Coded(each.values, each.codes[span]) for role, each in part.labels.items()}
            numbers = {role: each[span] for role, each in part.numbers.items()}
            visit(Rows(labels, numbers, part.columns), np.arange(start, min(length, span.stop)))

    def fetch(self, index: int, positions: Ints, wanted: Sequence[str] | None) -> pl.DataFrame:
        """The rows at these rising positions, after their `file`, if there are several, and their `row`."""
        part = self.parts[index]
        if isinstance(part, json_files.Document):  # which holds only the columns that were evaluated
            rows = _of_frame(self._document(index, part), part.frame.collect().height, positions, wanted)
        elif isinstance(part, Table):
            rows = self._of_table(index, part, positions, wanted)
        else:
            rows = _of_frame(_with_index(self.origin.data), len(part.labels["actual"]), positions, wanted)
        # As messages number them: like a spreadsheet in a file, and from 0 in a frame.
        first = part.header + 2 if isinstance(part, Grid) else int(bool(self.paths))
        places = {}
        if len(self.paths) > 1:
            path = self.paths[index].encode(errors="backslashreplace").decode()  # its bytes may not be UTF-8
            places["file"] = pl.Series([path] * len(positions), dtype=pl.String)
        places["row"] = pl.Series(positions + first, dtype=pl.Int64)
        names = _distinct([*rows.columns, *places])[rows.width :]
        return pl.DataFrame([*map(pl.Series.alias, places.values(), names), *rows])

    def _of_table(
        self, index: int, table: Table, positions: Ints, wanted: Sequence[str] | None
    ) -> pl.DataFrame:
        def chosen(rows: pl.LazyFrame) -> pl.LazyFrame:
            at = pl.Series(positions, dtype=pl.get_index_type()).implode()
            return rows.head(int(positions.max(initial=-1)) + 1).filter(pl.col(ROW).is_in(at))

        if not table.text:
            names = table.frame.collect_schema().names()
            cells = [pl.nth(at + 1) for at in _chosen(names, wanted)]
            return (
                chosen(table.frame.with_row_index(ROW))
                .select(ROW, *cells)
                .collect(engine="streaming")
                .drop(ROW)
            )

        wide = table
        with suppress(InputError):  # there may be no other column
            assert self._data.files is not None
            wide = self._data.files.open(index, table.columns | _EVERY_COLUMN)
        if isinstance(table, Grid):
            named = {wide.positions[role]: name for role, name in wide.columns.items()}
            names = [named.get(at, f"column {at + 1}") for at in range(len(table.cells))]
            cells, rows = table.cells, chosen(table.frame.with_row_index(ROW))
        else:
            roles = {name: role for role, name in wide.columns.items()}
            names = [*roles]
            cells = [pl.col(f"{role}_cell" if is_number(role) else role) for role in roles.values()]
            rows = wide.run(chosen, numbered=True).lazy()
        names = _distinct(names)
        picked = [cells[at].alias(names[at]) for at in _chosen(names, wanted)]
        return rows.select(ROW, *picked).collect(engine="streaming").drop(ROW)

    def _document(self, index: int, table: Table) -> Frame:
        with tempfile.TemporaryDirectory(prefix="fourfold-") as folder:
            spool = Spool(self.paths[index], Path(folder))
            spool.to_utf8(self.origin.encoding)
            with spool.open_text() as text:
                return json_files.frame_of_document(json.load(text), spool.name, table.columns)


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


def _scan_table(table: Table, visit: Visit) -> None:
    labels = [role for role in table.label_roles if role != "cluster"]
    numbers = [role for role in table.fields if is_number(role)]

    def in_batches(rows: pl.LazyFrame) -> pl.LazyFrame:
        for batch in rows.select(ROW, *labels, *numbers).collect_batches(chunk_size=_BATCH):
            coded = {role: as_labels(batch[role], role, role) for role in labels}
            own = Rows(coded, {role: batch[role].to_numpy() for role in numbers}, table.columns)
            visit(own, batch[ROW].to_numpy().astype(np.int64))
        return pl.LazyFrame()

    if table.text:  # only a summary shows which lines are no rows, and whether the text needs repair
        table.summarise(lambda rows: rows.group_by(table.label_roles).len("lines"))
    table.run(in_batches, numbered=True)


def _with_index(data: Any) -> Frame:
    """A pandas index that says more than the position counts as columns."""
    if is_a(data, "pandas", "DataFrame") and not data.index.equals(data.reset_index(drop=True).index):
        data = data.reset_index(allow_duplicates=True)
    frame = as_frame(data)
    assert frame is not None
    return frame


def _of_frame(frame: Frame, length: int, positions: Ints, wanted: Sequence[str] | None) -> pl.DataFrame:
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
    return [*dict.fromkeys(choose_columns(names, {"show": str(name)})["show"] for name in wanted)]


def _distinct(names: Sequence[str]) -> list[str]:
    """A name that is taken is put in brackets."""
    found: dict[str, None] = {}
    for name in names:
        while name in found:
            name = f"({name})"
        found[name] = None
    return [*found]
