"""What delimited files and spreadsheets share: a header to find, and rows that are not data."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import reduce
from operator import or_

import polars as pl

from fourfold.errors import InputError
from fourfold.inputs.edge_rows import NUMBER, EdgeRows, Record, Records
from fourfold.inputs.names import Asked, NoSuchColumnError, choose_columns
from fourfold.inputs.numbers import decimal_marks
from fourfold.inputs.roles import Role, names_of
from fourfold.inputs.table import ROW, Query, Table
from fourfold.wording import counted, file_name, listing, quote

HEAD_ROWS = 1000
TAIL_ROWS = 6
_MOST_TITLE_ROWS = 100


def find_header(readings: Mapping[str, Records], asked: Asked, source: str) -> tuple[str, int]:
    """The first row, under any way of splitting the file, that names all the columns needed.

    Failing that, or if none is needed, the row that looks most like a header.
    """
    for index in range(_MOST_TITLE_ROWS if asked else 0):
        for key, records in readings.items():
            if index < len(records) and _is_header(records, index, asked):
                return key, index
    key = max(readings, key=lambda key: _regularity(readings[key]))
    filled = [sum(bool(cell.strip()) for cell in record) for record in readings[key][:_MOST_TITLE_ROWS]]
    if not any(filled):
        raise InputError(f"{quote(source)} is empty.")
    usual = Counter(filter(None, filled)).most_common(1)[0][0]
    full = next(index for index, width in enumerate(filled) if width >= usual)
    # A header may have blank cells, as above the index of pandas or the row names of R.
    above = [index for index in range(full) if filled[index]]
    if above and filled[above[-1]] > 1 and _looks_like_data(readings[key], full):
        return key, above[-1]
    return key, full


def _looks_like_data(records: Records, index: int) -> bool:
    """Whether a row has a cell that recurs in its column, or has a number where the next row has one too."""
    row, below = records[index], records[index + 1 :]
    for position, cell in enumerate(row):
        column = [record[position] for record in below if position < len(record)]
        if cell.strip() and (cell in column or all(map(NUMBER.fullmatch, [cell, *column[:1]]))):
            return True
    return False


def _is_header(records: Records, index: int, asked: Asked) -> bool:
    below = [record for record in records[index + 1 : index + 10] if any(record)]
    if below and max(map(len, below)) < 2:  # a title such as "actual vs predicted", split at its spaces
        return False
    try:
        choose_columns([cell.strip() for cell in records[index]], asked)
    except NoSuchColumnError:
        return False
    return True


def _regularity(records: Records) -> int:
    """How many rows agree on a number of fields above one."""
    return max(Counter(len(record) for record in records if len(record) > 1).values(), default=0)


class Grid(Table):
    """Text cells under a header row. `head` holds the first rows of the file, titles included."""

    text = True
    unfinished = False  # whether the text stops without a line break

    def __init__(
        self, frame: pl.LazyFrame, asked: Asked, source: str, head: Records, header: int, decimal: str
    ) -> None:
        self.names = [cell.strip() for cell in head[header]]
        super().__init__(frame, asked, source, self.names)
        self.header = header
        self.body = [record for record in _stripped(head[header + 1 :]) if any(record)]
        self.cells = [pl.col(field) for field in frame.collect_schema().names()[: len(self.names)]]
        self.is_data = pl.any_horizontal(cell.is_not_null() for cell in self.cells)
        self.class_roles = [role for role in self.label_roles if role.holds_classes]
        # Rows that are not data, such as a repeated header, show as odd values in these columns.
        self.traced_roles = self.class_roles or self.label_roles
        samples = {role: self._first_cells(role) for role in self.positions if role.holds_numbers}
        self.decimal_marks = decimal_marks((cell for each in samples.values() for cell in each), decimal)
        for role in self.score_roles:
            self._refuse_mixed_percents(role, samples[role])
        above = sum(sum(map(bool, record)) >= len(self.names) for record in _stripped(head[:header]))
        if above > 1:
            place = f"row {header + 1:,} of {quote(file_name(source))}"
            self.notes.append(f"The header is in {place}. The rows above it were not read.")

    def last_rows(self) -> Records:
        """Up to `TAIL_ROWS` rows under the header, down to the last that is not blank."""
        raise NotImplementedError

    @property
    def first_number(self) -> int:
        """As a spreadsheet numbers it."""
        return self.header + 2

    def place(self, index: int) -> str:
        return f"row {self.first_number + index:,} of {quote(self.source)}"

    def summarise(self, query: Query) -> pl.DataFrame:
        # Testing every row for these would slow all files, so the summary is searched for their traces.
        found = self.run(query)
        cells = self._cells_of(found)
        self._refuse_false_header(cells)
        headers = self._headers_in(cells)
        if headers:  # joined files repeat theirs
            self.is_data &= ~pl.all_horizontal(
                _bare(pl.col(field)).eq_missing(self.columns[role].lower())
                for role, field in self.fields.items()
            )
        if any([headers, self._skip_spaces(cells), self._mend_quotes(found)]):
            found = self.run(query)
            cells = self._cells_of(found)
        if repeats := headers and headers - self._headers_in(cells):
            skipped = counted(repeats, "row repeats the header and was", "rows repeat the header and were")
            self.notes.append(f"{skipped} skipped.")
        self._refuse_edge_rows(cells)
        return found

    def _cells_of(self, found: pl.DataFrame) -> pl.DataFrame:
        """The distinct classes in a query's result, as text, with their numbers of `lines`."""
        lines = pl.sum("lines") if "lines" in found.columns else pl.len()
        cells = found.group_by(names_of(self.traced_roles)).agg(lines=lines)
        return cells.with_columns(pl.col(names_of(self.traced_roles)).cast(pl.String))

    def _first_cells(self, role: Role) -> list[str]:
        position = self.positions[role]
        return [record[position] for record in self.body if position < len(record)]

    def _starts_distinct(self, role: Role) -> bool:
        """From the rows at hand, since Polars reads far ahead for even a few."""
        return len({*self._first_cells(role)}) > 0.99 * len(self.body)

    def _data_rows(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows.filter(self.is_data)

    def _mend_quotes(self, found: pl.DataFrame) -> bool:
        return False

    def _skip_spaces(self, cells: pl.DataFrame) -> bool:
        if cells.filter(
            pl.all_horizontal(_is_blank(pl.col(role.name)) for role in self.traced_roles)
        ).is_empty():
            return False
        self.is_data &= ~pl.all_horizontal(map(_is_blank, self.cells))
        return True

    def _is_header(self) -> pl.Expr:
        roles = self.traced_roles
        return pl.all_horizontal(_bare(pl.col(r.name)).eq_missing(self.columns[r].lower()) for r in roles)

    def _headers_in(self, cells: pl.DataFrame) -> int:
        return int(cells.filter(self._is_header())["lines"].sum())

    def _refuse_false_header(self, cells: pl.DataFrame) -> None:
        """Where classes are column names, either the header is a row of data or another one follows."""
        others, roles = cells.filter(~self._is_header()), self.traced_roles
        if all((others[role.name] == self.columns[role]).any() for role in roles):
            raise InputError(
                f"The column names in {self.place(-1)} are also classes, so that row looks like data: "
                f"{listing(self.names)}. Put a row of names above it."
            )
        names = sorted(name.lower() for name in self.names)
        if others.filter(_bare(pl.col(role.name)).is_in([*filter(None, names)]) for role in roles).is_empty():
            return
        row = pl.concat_list(_bare(cell).fill_null("") for cell in self.cells)
        again = (row.list.sort() == names) & (row != [name.lower() for name in self.names])
        first = self.frame.with_row_index(ROW).filter(again).head(1)
        for index in first.collect(engine="streaming", optimizations=self.flags)[ROW]:
            raise InputError(
                f"The header comes again in {self.place(index)} with its columns in another order. "
                "Pass the files that were joined one by one, or by a pattern."
            )

    def _refuse_mixed_percents(self, role: Role, cells: list[str]) -> None:
        percents = [cell for cell in cells if cell[1:].endswith("%")]
        bare = [cell for cell in cells if re.fullmatch(r"([2-9]|[1-9]\d)[.,\d]*", cell)]
        if percents and bare:
            raise InputError(
                f"Column {quote(self.columns[role])} has scores with and without a percent sign, such as "
                f"{quote(percents[0])} and {quote(bare[0])}. Write them all in one way."
            )

    def _refuse_edge_rows(self, cells: pl.DataFrame) -> None:
        if not self.class_roles:
            return
        columns = [cells[role.name].str.strip_chars() for role in self.class_roles]
        edges = EdgeRows(
            self.body,
            _stripped(self.last_rows()),
            len(self.names),
            [self.positions[role] for role in self.class_roles],
            list(self.positions.values()),
            lambda value: int(cells["lines"].filter(reduce(or_, (each == value for each in columns))).sum()),
            lambda value: any((each.str.starts_with(value) & (each != value)).any() for each in columns),
            self.unfinished,
        )
        name = quote(self.source)
        if edges.has_units():
            raise InputError(
                f"The first row under the header of {name} looks like units or a rule, not data: "
                f"{_shown(self.body[0])}. Delete it, or move it further down if it is data."
            )
        if record := edges.totals():
            raise InputError(
                f"A row at the end of {name} looks like totals, not data: {_shown(record)}. Delete it, or "
                "move it further up if it is data."
            )
        if edges.is_cut_off():
            raise InputError(
                f"The last line of {name} looks cut off: {_shown(edges.tail[-1])}. If it is whole, end it "
                "with a line break."
            )
        if record := edges.footer():
            raise InputError(
                f"A row at the end of {name} looks like a remark, not data: {_shown(record)}. Delete it, or "
                "move it further up if it is data."
            )


def _stripped(records: Records) -> Records:
    return [[cell.strip() for cell in record] for record in records]


def _shown(record: Record) -> str:
    return listing([cell for cell in record if cell])


def _is_blank(cell: pl.Expr) -> pl.Expr:
    return cell.str.strip_chars().fill_null("") == ""


def _bare(cell: pl.Expr) -> pl.Expr:
    return cell.str.strip_chars(' \t\ufeff"').str.to_lowercase()
