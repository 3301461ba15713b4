"""A file's columns in memory, with their cells as they are. A `Table` refuses cells that hold lists."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import polars as pl

from fourfold.inputs.delimited import Delimited
from fourfold.inputs.files import Files, open_table
from fourfold.inputs.grid import Grid
from fourfold.inputs.json_files import read_json_columns
from fourfold.inputs.names import Asked
from fourfold.inputs.rows import Frame
from fourfold.inputs.table import Table
from fourfold.wording import counted, quote


@dataclass
class WholeColumns:
    frame: Frame  # it has the columns that were asked for, and perhaps others
    all_columns: Frame  # with at least their first rows
    place: Callable[[int], str]
    text: bool = False  # whether a cell's type has to be read from its spelling
    notes: list[str] = field(default_factory=list)


def read_whole_columns(files: Files, index: int, asked: Asked) -> WholeColumns:
    with files.reading(index) as (spool, form):

        def place_of(noun: str) -> Callable[[int], str]:
            return lambda row: f"{noun} {row + 1:,} of {quote(spool.name)}"

        if form == "json":
            return WholeColumns(*read_json_columns(spool, asked), place_of("record"))
        if form in ("workbook", "delimited"):
            table = open_table(spool, form, asked, files.sheet)
            frame = _cells_of_grid(table)
            return WholeColumns(
                frame, table.all_columns, place_of("data row"), True, spool.notes + table.notes
            )
        rows = open_table(spool, form, {}, None).frame
        frame = rows.collect_schema().names(), lambda at: rows.select(pl.nth(at)).collect().to_series()
        return WholeColumns(frame, frame, place_of("row"))


def _cells_of_grid(table: Table) -> Frame:
    blank_rows = _rows_of_two_blanks(table)
    rows = table.summarise(lambda rows: rows)
    if blank_rows:
        rows = pl.concat([rows, rows.clear(blank_rows)])
        subject = counted(blank_rows, "row has two empty cells and was", "rows have two empty cells and were")
        table.notes.append(f"{subject} read as data, not skipped as blank.")
    columns = {name: rows[role.name] for role, name in table.columns.items()}
    return list(columns), list(columns.values()).__getitem__


def _rows_of_two_blanks(table: Table) -> int:
    """The readers skip blank rows. Where there is no other column, they are rows of two empty lists."""
    if (
        not isinstance(table, Grid)
        or len(table.cells) > 2
        or any(r.column is not None for r in table.columns)
    ):
        return 0
    if not isinstance(table, Delimited):
        return int(table.frame.select((~table.is_data).sum()).collect().item())
    line = re.compile(rb' *("")?%b *("")?\r?\n?' % re.escape(table.separator.encode()))
    with table.spool.path.open("rb") as file:
        return sum(1 for _ in filter(line.fullmatch, file))
