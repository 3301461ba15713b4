"""Lines as rows of cells: Markdown and boxed tables, and text with tabs, semicolons or commas."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress

from fourfold.inputs.printouts.spreadsheet import Cells

_EMPHASIS = re.compile(r"(\*\*|__|\*|`)(.+)\1")


def splittings(lines: list[str]) -> Iterator[tuple[str, Cells]]:
    """The cells under each separator that at least two lines have."""
    for separator in "|\t;,":
        if sum(separator in line for line in lines) < 2:
            continue
        if separator == "|":
            yield separator, Cells([_markdown_cells(line) for line in lines])
        else:
            yield separator, Cells([_fields(line, separator) for line in lines])


def spaced(lines: list[str]) -> Iterator[Cells]:
    """The cells of a typed table, whose labels may hold single spaces, and then every word as a cell."""
    yield Cells([re.split(r"\s{2,}", line.strip()) for line in lines])
    yield Cells([line.split() for line in lines])


def _fields(line: str, separator: str) -> list[str]:
    # Line by line, so that a stray quotation mark in a title cannot swallow the matrix.
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [line]


def _markdown_cells(line: str) -> list[str]:
    line = line.strip()
    cells = [""]
    for piece in re.findall(r"\\.?|\||[^\\|]+", line):
        if piece == "|":
            cells.append("")
        else:
            cells[-1] += piece
    if len(cells) > 2 and not cells[0] and not cells[-1]:
        cells = cells[1:-1]
    return [_plain(cell.strip()) for cell in cells]


def _plain(cell: str) -> str:
    if found := _EMPHASIS.fullmatch(cell):
        cell = found[2]
    return re.sub(r"\\([^\w\s]|_)", r"\1", cell) if "\\" in cell else cell
