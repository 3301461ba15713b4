"""What a sheet shows on the screen and its cells' values do not: merges, hidden rows and formulas.

Rows and columns count from 0. The reader of the values reports none of this, so it comes from the file.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree import ElementTree

from fourfold.errors import InputError
from fourfold.wording import counted, quote

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


class LayoutError(InputError):
    """The values that are saved in a sheet are not those that its user sees."""


class MergedCells(NamedTuple):
    rows: range
    columns: range

    def __str__(self) -> str:
        return f"{cell_name(self.rows[0], self.columns[0])}:{cell_name(self.rows[-1], self.columns[-1])}"


@dataclass
class Layout:
    merges: list[MergedCells] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)  # the row and column of such formulas

    def require_calculated(self, source: str, first_row: int = 0, columns: set[int] | None = None) -> None:
        for row, column in self.uncalculated:
            if row >= first_row and (columns is None or column in columns):
                raise LayoutError(
                    f"The formula in cell {cell_name(row, column)} of {quote(source)} was never "
                    "calculated, so it has no value. Open the workbook in a spreadsheet, recalculate all of "
                    "it, and save it."
                )


def hidden_rows_note(rows: int) -> str:
    return (
        f"{counted(rows, 'row is', 'rows are')} hidden in the sheet, as by a filter, and read like the "
        "others. To evaluate only the rows that are shown, copy them to a new sheet."
    )


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        column, letter = divmod(column, 26)
        letters, column = chr(ord("A") + letter) + letters, column - 1
    return f"{letters}{row + 1}"


def layout_of(content: bytes, sheet: str) -> Layout:
    """Empty for the binary .xlsb format."""
    if not content.startswith(b"PK"):
        return _of_xls(content, sheet)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "content.xml" in archive.namelist():
            return _of_ods(archive.read("content.xml"), sheet)
        return _of_xlsx(archive, sheet) if "xl/workbook.xml" in archive.namelist() else Layout()


def _of_xls(content: bytes, sheet: str) -> Layout:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO()
    )
    own = book.sheet_by_name(sheet)
    merges = [
        MergedCells(range(top, bottom), range(left, right)) for top, bottom, left, right in own.merged_cells
    ]
    return Layout(merges, [range(row, row + 1) for row, info in own.rowinfo_map.items() if info.hidden])


def _of_xlsx(archive: zipfile.ZipFile, sheet: str) -> Layout:
    """By the elements sheet, calcPr, row, c and mergeCell of ECMA-376, part 1."""
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{name}"))
        for name in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    entry = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    xml, layout = archive.read(posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")), Layout()
    if not _has_any(xml, rb"mergeCell", rb"hidden=.[1t]", rb"f>"):
        return layout

    formulas: dict[int, list[tuple[int, str | None]]] = {}  # by column, each one's row and saved result
    row = -1
    for element in _elements(xml):
        if element.tag.endswith("}mergeCell"):
            first, _, last = element.attrib["ref"].partition(":")
            (top, left), (bottom, right) = _position(first), _position(last or first)
            layout.merges.append(MergedCells(range(top, bottom + 1), range(left, right + 1)))
        elif element.tag.endswith("}row"):
            row = int(element.get("r", row + 2)) - 1
            if element.get("hidden") in ("1", "true"):
                layout.hidden_rows.append(range(row, row + 1))
            for column, result in _formulas_in(element):
                formulas.setdefault(column, []).append((row, result))
            element.clear()

    # A library that cannot calculate saves no result, or saves 0 and asks the spreadsheet to do the work.
    asks_for_work = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    for column, cells in formulas.items():
        has_only_zeros = asks_for_work and all(result == "0" for _, result in cells)
        layout.uncalculated += [(row, column) for row, result in cells if result is None or has_only_zeros]
    return layout


def _formulas_in(row: ElementTree.Element) -> Iterator[tuple[int, str | None]]:
    """The column and the saved result of each formula. Only text can be calculated and still be empty."""
    namespace = row.tag.removesuffix("row")
    for number, cell in enumerate(row):
        if cell.find(f"{namespace}f") is not None:
            column = _position(cell.attrib["r"])[1] if "r" in cell.attrib else number
            yield column, cell.findtext(f"{namespace}v") or ("" if cell.get("t") == "str" else None)


def _position(name: str) -> tuple[int, int]:
    """The row and the column of a cell such as AB12."""
    letters = name.rstrip("0123456789")
    column = 0
    for letter in letters.upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(name[len(letters) :]) - 1, column - 1


def _of_ods(xml: bytes, sheet: str) -> Layout:
    """By the elements table, table-row and table-cell of OpenDocument 1.3, part 3."""
    layout, row = Layout(), 0
    if not _has_any(xml, rb"-spanned=", rb"visibility=", rb"formula="):
        return layout
    for element in _elements(xml):
        if element.tag == f"{_TABLE}table":
            if element.get(f"{_TABLE}name") == sheet:
                break
            layout, row = Layout(), 0
        elif element.tag == f"{_TABLE}table-row":
            rows = range(row, row + _number(element, "rows-repeated"))
            if element.get(f"{_TABLE}visibility", "visible") != "visible":
                layout.hidden_rows.append(rows)
            _add_ods_cells(element, row, layout)
            row = rows.stop
            element.clear()
    return layout


def _add_ods_cells(cells: ElementTree.Element, row: int, layout: Layout) -> None:
    column = 0
    for cell in cells:
        height, width = _number(cell, "rows-spanned"), _number(cell, "columns-spanned")
        if height * width > 1:
            layout.merges.append(MergedCells(range(row, row + height), range(column, column + width)))
        has_result = f"{_OFFICE}value-type" in cell.attrib or len(cell) > 0
        if f"{_TABLE}formula" in cell.attrib and not has_result:
            layout.uncalculated.append((row, column))
        column += _number(cell, "columns-repeated")


def _number(element: ElementTree.Element, of: str) -> int:
    return int(element.get(f"{_TABLE}number-{of}", 1))


def _has_any(xml: bytes, *patterns: bytes) -> bool:
    """A search that spares most sheets a second parsing. One pattern at a time is far quicker than all."""
    return any(re.search(pattern, xml) for pattern in patterns)


def _elements(xml: bytes) -> Iterator[ElementTree.Element]:
    """Each element as it ends."""
    return (element for _, element in ElementTree.iterparse(io.BytesIO(xml)))
