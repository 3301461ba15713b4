"""Rows that a program printed in a box, as Spark, psql, DuckDB and Polars do, or as a Markdown table."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from typing import Literal, NamedTuple

from fourfold.errors import InputError
from fourfold.inputs.delimited import Delimited
from fourfold.inputs.names import Asked
from fourfold.inputs.rules_and_bars import Box, is_rule
from fourfold.inputs.spool import Spool
from fourfold.wording import counted, quote

_HEADING_LINES = 20
# As in "(4 rows)" in any language, "4 rows in set" and "4 rows    2 columns".
_ROW_COUNT = re.compile(r"[\s|│]*\(?(\d[\d,]{0,20}) (rows?\b[^|│]*+[|│]?|\w+\))\s*$")
_SHAPE = re.compile(r"\s*shape: \((\d[\d_]{0,20}), ")
_MORE_ROWS = re.compile(r"only showing top|\brows? ?(\(|, )\d+ shown|\bmore rows?\b", re.IGNORECASE)
_ELLIPSES = {"…", "...", "·", "⋮"}
_REMEDY = "Save the rows as CSV or Parquet, and pass that file."


class _Line(NamedTuple):
    number: int
    kind: Literal["row", "rule", "remark"]
    text: str
    cells: list[str]


class Boxed(Delimited):
    """Read as a CSV copy that has a line for each line of the print, so that rows keep their numbers."""

    def __init__(self, spool: Spool, asked: Asked, box: Box) -> None:
        spool.to_utf8(whole=True)
        printed = _Print(box, spool.name)
        path = spool.new_path()
        with spool.open_text() as text, path.open("w", encoding="utf-8", newline="") as copy:
            writer, written = csv.writer(copy), 0
            for line in printed.rows(text):
                copy.write("\r\n" * (line.number - written - 1))
                writer.writerow(line.cells)
                written = line.number
        spool.path = path
        super().__init__(spool, asked)
        for position in self.positions.values():
            if shortened := printed.line_with_shortened(position):
                raise InputError(
                    f"Column {quote(self.names[position])} has {quote(shortened.cells[position])} in line "
                    f"{shortened.number:,} of {quote(spool.name)}, which looks shortened for printing, so "
                    f"different values may look alike. {_REMEDY}"
                )


class _Print:
    """Goes through the lines once, and refuses a print that does not show each row on one line."""

    def __init__(self, box: Box, source: str) -> None:
        self.box, self.source = box, source
        self.stated_rows: int | None = None
        self.shows_types = False  # such programs spell out a null
        self.widest: dict[int, _Line] = {}  # by column; of equals, one with an ellipsis

    def rows(self, text: Iterable[str]) -> Iterator[_Line]:
        """The header, and then the data."""
        lines = self._lines(text)
        top = list(islice(lines, _HEADING_LINES))[1 if self.box.has_top else 0 :]
        header, length = self._heading(top)
        yield header
        yield from self._body(chain(top[length:], lines))

    def line_with_shortened(self, position: int) -> _Line | None:
        """A cell that was cut to fit is the widest of its column, which tells it from a real "well..."."""
        line = self.widest.get(position)
        return line if line and _width(line.cells[position])[1] else None

    def _lines(self, text: Iterable[str]) -> Iterator[_Line]:
        """Those that are not blank, from the top of the box on."""
        for number, line in enumerate((line.rstrip("\r\n") for line in text), 1):
            count = (_ROW_COUNT if number > self.box.start else _SHAPE).match(line)
            if count and self.stated_rows is None:
                self.stated_rows = int(count[1].replace(",", "").replace("_", ""))
            if number <= self.box.start or not line.strip():
                continue
            if is_rule(line):
                yield _Line(number, "rule", line, self.box.cells(line) or [])
            elif count or not self.box.is_row(line):
                yield _Line(number, "remark", line, [])
            else:
                yield _Line(number, "row", line, self.box.cells(line) or [])

    def _heading(self, top: list[_Line]) -> tuple[_Line, int]:
        """The names, and the number of lines that they and the columns' types take."""
        block = list(takewhile(lambda line: line.kind == "row" or {*line.cells} == {"---"}, top))
        columns = list(zip(*(line.cells for line in block), strict=False))
        # Polars breaks a long name over several lines, and has dashes between it and the type.
        ends_in_types = len(block) > 2 and "---" in block[-2].cells and top[len(block) :]
        if ends_in_types and top[len(block)].kind == "rule" and all("---" in each for each in columns):
            self.shows_types = True
            return top[0]._replace(cells=["".join(each[: each.index("---")]) for each in columns]), len(block)
        kinds = [line.kind for line in top[:4]]
        self.shows_types = self.box.has_top and kinds == ["row", "row", "rule", "row"]
        return top[0], 2 if self.shows_types else 1

    def _body(self, lines: Iterable[_Line]) -> Iterator[_Line]:
        count, has_inner_rules = 0, False
        between: list[_Line] = []  # the rules and remarks since the last row
        continued = last = None
        for line in lines:
            if line.kind != "row":
                self._check_remark(line, last if not between else None)
                between.append(line)
                continue
            self._check_row(line, between, is_first=not count)
            if count and not between and not all(line.cells):
                continued = continued or line
            has_inner_rules |= bool(count and between)
            count, last, between = count + 1, line, []
            self._measure(line)
            yield line
        if last and self.box.has_top and not (between and between[0].kind == "rule"):
            raise self._refusal(last, "is the last of a box that is not closed, so rows may be missing")
        if self.stated_rows not in (None, count):
            raise InputError(
                f"{quote(self.source)} says that it has {counted(self.stated_rows or 0, 'row')}, but its "
                f"table has {counted(count, 'line')}. Rows are missing, or cells run over several lines. "
                + _REMEDY
            )
        if continued and self.stated_rows is None and (self.shows_types or has_inner_rules):
            raise self._refusal(continued, "has blank cells, so it may continue the row above it")

    def _check_remark(self, line: _Line, row_above: _Line | None) -> None:
        if line.kind == "rule":
            return
        if _MORE_ROWS.search(line.text):
            raise self._refusal(line, "says that only some of the rows were printed")
        is_known = _ROW_COUNT.match(line.text) or line.text.lstrip().startswith("```")
        if row_above and row_above.number + 1 == line.number and not is_known:
            raise self._refusal(line, "does not have the header's columns")

    def _check_row(self, line: _Line, between: list[_Line], *, is_first: bool) -> None:
        # Only a closed box may have a rule between its rows. In an open one, it is under another header.
        most_rules = 1 if is_first or self.box.has_top else 0
        if len(between) > most_rules or any(each.kind == "remark" for each in between):
            raise InputError(
                f"The table in {quote(self.source)} ends at line {between[0].number:,}, but more rows follow "
                f"from line {line.number:,}. Keep one table in the file, with no text between its rows."
            )
        if not line.cells:
            raise self._refusal(line, "does not have the header's columns")
        if any(line.cells) and {*line.cells} - {""} <= _ELLIPSES:
            raise self._refusal(line, "stands for rows that were not printed")

    def _measure(self, line: _Line) -> None:
        for position, cell in enumerate(line.cells):
            widest = self.widest.setdefault(position, line)
            if _width(cell) > _width(widest.cells[position]):
                self.widest[position] = line

    def _refusal(self, line: _Line, cause: str) -> InputError:
        shown = quote(" ".join(line.text.split()))
        return InputError(f"Line {line.number:,} of {quote(self.source)} {cause}: {shown}. {_REMEDY}")


def _width(cell: str) -> tuple[int, bool]:
    return len(cell), cell.endswith(("...", "…"))
