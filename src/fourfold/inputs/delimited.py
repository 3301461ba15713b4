"""CSV, TSV and their relatives."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice, takewhile
from threading import RLock
from typing import TYPE_CHECKING

import polars as pl

from fourfold.errors import InputError
from fourfold.inputs.edge_rows import Records
from fourfold.inputs.grid import HEAD_ROWS, TAIL_ROWS, Grid, find_header
from fourfold.inputs.names import Asked
from fourfold.inputs.spool import HEAD_BYTES, Spool
from fourfold.wording import counted, quote

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",\t;| "
_LONGEST_FIELD = 1 << 26
_TAIL_BYTES = 1 << 14
_FIELD_LIMIT_LOCK = RLock()  # or one thread would put the limit back under another


class Delimited(Grid):
    """Polars scans a file that keeps to the CSV standard. Any other is first rewritten to keep to it."""

    # Polars would skip the unused fields unchecked: a stray separator then shifts the columns, and two
    # stray quotes swallow the rows between them. And inside its reader, the test for a blank row takes
    # memory that grows with the square of the columns.
    pushdown = False

    def __init__(self, spool: Spool, asked: Asked) -> None:
        self.spool = spool
        self.rewritten = False
        start = spool.head()
        text = start.decode("utf-8-sig", errors="replace")
        if "\0" in text[:2]:
            raise InputError(f"{quote(spool.name)} is not UTF-8 text. Name its encoding with `encoding=`.")
        readings = {mark: _first_records(text, mark) for mark in _SEPARATORS if mark in text or mark == ","}
        self.separator, header = find_header(readings, asked, spool.name)
        head = readings[self.separator]
        if len(start) == HEAD_BYTES and header < len(head) - 1:
            head = head[:-1]  # the last record may be cut short
        self.width = len(head[header])
        reader = _reader(io.StringIO(text, newline=""), self.separator)
        with _long_fields():
            list(islice(reader, header + 1))
        self.skipped_lines = reader.line_num
        decimal = "," if self.separator == ";" else "."
        super().__init__(self._scan(), asked, spool.name, head, header, decimal)
        self.tail = self._read_tail()
        if (
            self.separator == " "
            and self.body
            and max(map(len, self.body)) < len(" ".join(self.names).split())
        ):
            raise InputError(
                f"The header of {quote(spool.name)} has more words than its rows have fields, so spaces do "
                "not show which column is which. Separate them with commas."
            )
        has_lines_in_quotes = self.separator == "\t" and any("\n" in cell for row in head for cell in row)
        if re.search(r"\r(?!\n|$)", text) or self.separator == " " or has_lines_in_quotes:
            self._repair()

    def last_rows(self) -> Records:
        return self.tail

    def _read_tail(self) -> Records:
        with self.spool.path.open("rb") as file:
            start = file.seek(max(0, file.seek(0, io.SEEK_END) - _TAIL_BYTES))
            lines = file.read().splitlines(keepends=True)[1 if start else self.skipped_lines :]
        while lines and not lines[-1].strip(f'{self.separator} "\r\n'.encode()):
            lines.pop()
        # A line with an odd number of quotes may end a field that began further up.
        whole = list(takewhile(lambda line: line.count(b'"') % 2 == 0, reversed(lines[-TAIL_ROWS:])))
        self.unfinished = bool(whole) and not whole[0].endswith((b"\n", b"\r"))
        texts = (line.decode(errors="replace") for line in reversed(whole))
        return [next(_reader([text], self.separator), []) for text in texts]

    def _mend_quotes(self, found: pl.DataFrame) -> bool:
        """Polars leaves the quotes on a field that starts with a space."""
        values = (found[role.name].unique().cast(pl.String) for role in self.label_roles)
        return any(each.str.contains('^ +"').any() for each in values) and self._repair()

    def _scan(self) -> pl.LazyFrame:
        return pl.scan_csv(
            self.spool.path,
            glob=False,
            has_header=False,
            skip_lines=self.skipped_lines,
            separator=self.separator,
            schema={f"field_{i}": pl.String for i in range(self.width)},
            missing_columns="insert",
        )

    def _repair(self) -> bool:
        if self.rewritten:
            return False
        self.spool.to_utf8(whole=True)
        path = self.spool.new_path()
        with (
            self.spool.open_text() as text,
            path.open("w", encoding="utf-8", newline="") as copy,
            _long_fields(),
        ):
            writer = csv.writer(copy, delimiter=self.separator)
            writer.writerow(["header"])
            writer.writerows(self._checked_records(text))
        self.spool.path, self.skipped_lines, self.rewritten = path, 1, True
        self.frame = self._scan()
        return True

    def _checked_records(self, text: Iterable[str]) -> Iterator[list[str]]:
        lines: list[str] = []

        def remembered() -> Iterator[str]:
            for line in text:
                lines.append(line)
                yield line

        index = -self.header - 1
        try:
            for record in _reader(remembered(), self.separator):
                for row in self._rows_in(lines, record) if index >= 0 else [record]:
                    if index >= 0:
                        if len(row) > self.width and "".join(row[self.width :]).strip():
                            raise self._too_many_fields(index, row)
                        yield row[: self.width]
                    index += 1
                lines.clear()
        except csv.Error:
            raise InputError(
                f"A quotation mark in {self.place(index)} is not closed properly, so it would swallow the "
                'rows after it. Put the field in quotes and double the mark: "5"" disk".'
            ) from None

    def _rows_in(self, lines: list[str], record: list[str]) -> list[list[str]]:
        """The record that was read from these lines, unless an unpaired quote made it swallow others."""
        if len(lines) == 1 and lines[0].count('"') % 2 == 0:
            return [record]
        # Many programs write tab-separated text without quoting it.
        if self.separator == "\t":
            rows = [line.rstrip("\r\n").split("\t") for line in lines]
            used = (row[position] for row in rows for position in self.positions.values())
            if {*map(len, rows)} == {self.width} and all(cell and '"' not in cell for cell in used):
                return rows
        return list(_reader(lines, self.separator, strict=True))

    def _too_many_fields(self, index: int, record: list[str]) -> InputError:
        return InputError(
            f"There are {len(record)} fields in {self.place(index)}, but the header has "
            f"{counted(self.width, 'field')}: {quote(self.separator.join(record))}. A stray separator "
            f"shifts the columns; put any field that holds {quote(self.separator)} in quotes."
        )


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Reader:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _first_records(text: str, separator: str) -> list[list[str]]:
    records: list[list[str]] = []
    with _long_fields(), suppress(csv.Error):
        records.extend(islice(_reader(io.StringIO(text, newline=""), separator), HEAD_ROWS))
    return records


@contextmanager
def _long_fields() -> Iterator[None]:
    """A column may hold whole documents. The csv module's limit is global, so it is put back."""
    with _FIELD_LIMIT_LOCK:
        before = csv.field_size_limit(_LONGEST_FIELD)
        try:
            yield
        finally:
            csv.field_size_limit(before)
