"""Excel and OpenDocument workbooks."""

from typing import Literal

import fastexcel
import numpy as np
import polars as pl

from fourfold.arrays import Ints
from fourfold.errors import InputError
from fourfold.inputs.edge_rows import Records
from fourfold.inputs.grid import HEAD_ROWS, TAIL_ROWS, Grid, find_header
from fourfold.inputs.names import Asked, NoSuchColumnError, choose_columns, plain_name
from fourfold.inputs.preview import Preview
from fourfold.inputs.roles import COUNT, Role
from fourfold.inputs.sheet_layout import Layout, LayoutError, MergedCells, hidden_rows_note, layout_of
from fourfold.inputs.spool import Spool
from fourfold.inputs.table import unreadable
from fourfold.wording import listing, quote


class Workbook:
    def __init__(self, spool: Spool) -> None:
        self.name, self._content = spool.name, spool.path.read_bytes()
        self.reader = fastexcel.read_excel(self._content)

    def cells(self, sheet: str, kind: Literal["string", "float", "boolean"]) -> tuple[pl.DataFrame, int]:
        """The cells from the first row on, and how many empty columns on their left they leave out."""
        loaded = self.reader.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=kind)
        return pl.DataFrame(loaded), min((each.absolute_index for each in loaded.selected_columns), default=0)

    def layout(self, sheet: str) -> Layout:
        try:
            return layout_of(self._content, sheet)
        except Exception as error:  # the parsers of three formats share no kind of error
            raise unreadable(self.name, error) from error


class Sheet(Grid):
    """Cells are read as text, since type inference would turn 007 into 7 and drop a late word."""

    def __init__(self, book: Workbook, sheet: str, asked: Asked) -> None:
        cells, self._first_column = book.cells(sheet, "string")
        _, header = find_header({sheet: records_of(cells.head(HEAD_ROWS))}, asked, book.name)
        chosen = choose_columns([cell.strip() for cell in records_of(cells[header])[0]], asked)
        layout = book.layout(sheet)
        layout.require_calculated(book.name, header + 1, {self._first_column + at for at in chosen.values()})

        merges = [merge for merge in layout.merges if header < merge.rows[0] < cells.height]
        self._refuse_unclear(merges, cells, chosen, book.name)
        cells = self._filled_down(cells, merges)
        head = records_of(cells.head(HEAD_ROWS))
        if numeric := {role: at for role, at in chosen.items() if role.holds_numbers}:
            # As text, a numeric cell keeps only nine decimals.
            exact = self._filled_down(book.cells(sheet, "float")[0], merges)
            cells = cells.with_columns(exact.to_series(at).alias(role.name) for role, at in numeric.items())
        self.content = cells.slice(header + 1)
        super().__init__(self.content.lazy(), asked, book.name, head, header, ".")

        if layout.hidden_rows:
            has_data = cells.select(self.is_data).to_series().to_numpy()
            hidden = sum(has_data[max(run.start, header + 1) : run.stop].sum() for run in layout.hidden_rows)
            if hidden:
                self.notes.append(hidden_rows_note(hidden))

    def _filled_down(self, cells: pl.DataFrame, merges: list[MergedCells]) -> pl.DataFrame:
        """A merged cell is saved in its first row alone, but stands for each of its rows."""
        sources: dict[int, Ints] = {}
        for rows, columns in merges:
            if len(rows) > 1 and 0 <= (at := columns[0] - self._first_column) < cells.width:
                if at not in sources:
                    sources[at] = np.arange(cells.height)
                sources[at][rows.start : rows.stop] = rows.start
        return cells.with_columns(cells.to_series(at).gather(rows) for at, rows in sources.items())

    def _refuse_unclear(
        self, merges: list[MergedCells], cells: pl.DataFrame, chosen: dict[Role, int], source: str
    ) -> None:
        """A merge across all the columns that are read is a heading or a remark, which has its own rules."""
        for merge in merges:
            first, last = (merge.columns[end] - self._first_column for end in (0, -1))
            roles = [role for role, at in chosen.items() if first <= at <= last]
            if not roles or first < 0 or cells[merge.rows[0], first] is None:
                continue
            is_across = len(roles) < len(chosen) and any(chosen[role] > first for role in roles)
            if is_across or (len(merge.rows) > 1 and chosen.get(COUNT) == first):
                raise LayoutError(
                    f"The cells {merge} of {quote(source)} are merged, so it is not clear what each of them "
                    f"holds for `{roles[-1].option}=`. Unmerge them, and fill in each."
                )

    def last_rows(self) -> Records:
        last = self.content.select(self.is_data.arg_true().max()).item() or 0
        return records_of(self.content.head(last + 1).tail(TAIL_ROWS).select(self.cells))

    def _numbers(self, role: Role, cell: pl.Expr, kind: pl.DataType) -> pl.Expr:
        return pl.coalesce(role.name, super()._numbers(role, cell, kind))


def open_sheet(spool: Spool, asked: Asked, sheet: str | int | None) -> Sheet:
    """The sheet that is named, or else the only one that has the columns."""
    try:
        book = Workbook(spool)
        names = book.reader.sheet_names
        if sheet is not None:
            return Sheet(book, named_sheet(names, sheet), asked)
        if len(names) == 1:
            return Sheet(book, names[0], asked)
        usable, refusals = {}, {}
        for name in names:
            try:
                usable[name] = Sheet(book, name, asked)
            except LayoutError:  # the sheet has the columns, so another must not be read in its place
                raise
            except InputError as refusal:
                refusals[name] = refusal
    except fastexcel.FastExcelError as error:
        raise unreadable(spool.name, error) from error
    if not usable:
        causes = [f"Sheet {quote(name)}: {refusal}" for name, refusal in refusals.items()]
        raise NoSuchColumnError(" ".join(causes[:3]) + f" The sheets are {listing(names, 20)}.")
    if len(usable) > 1:
        raise InputError(f"The sheets {listing(usable, 20)} all hold such data. Choose one with `sheet=`.")
    ((name, only),) = usable.items()
    only.notes.append(f"Sheet {quote(name)} was read, since no other has these columns.")
    return only


def preview_workbook(spool: Spool, sheet: str | int | None, rows: int) -> Preview:
    """Of the sheet that is named, or else of the one with the most columns."""
    try:
        book = Workbook(spool)
        sheets = book.reader.sheet_names
        wanted = sheets if sheet is None else [named_sheet(sheets, sheet)]
        heads = {name: records_of(book.cells(name, "string")[0].head(HEAD_ROWS)) for name in wanted}
    except fastexcel.FastExcelError as error:
        raise unreadable(spool.name, error) from error
    previews = [Preview([], [], sheets)]
    for name, head in heads.items():
        if any(cell.strip() for record in head for cell in record):
            _, header = find_header({name: head}, {}, book.name)
            columns = [cell.strip() for cell in head[header]]
            previews.append(Preview(columns, head[header + 1 :][:rows], sheets, name))
    return max(previews, key=lambda preview: sum(map(bool, preview.columns)))


def named_sheet(names: list[str], sheet: str | int) -> str:
    wanted = str(sheet)
    found = [name for name in names if name == wanted] or [
        n for n in names if plain_name(n) == plain_name(wanted)
    ]
    if found:
        return found[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(
        f"There is no sheet {quote(sheet)} for `sheet=`, which takes a name or a number from 1. "
        f"The sheets are {listing(names, 20)}."
    )


def records_of(cells: pl.DataFrame) -> Records:
    return cells.fill_null("").rows()
