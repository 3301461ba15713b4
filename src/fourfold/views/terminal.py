"""Reports as lines of fixed-width text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from fourfold.results.comparison import Comparison
from fourfold.results.evaluation import Evaluation
from fourfold.results.groups import Groups
from fourfold.results.matrix import Matrix
from fourfold.views.blocks import GAP, Block, Bullets, Paragraph, Table, shorten
from fourfold.views.comparison import comparison_report
from fourfold.views.groups import group_blocks
from fourfold.views.matrix import confusions_table, matrix_table
from fourfold.views.report import View, report

Line = list[tuple[str, str]]  # pieces of text with their styles; never markup, so labels stay text

_NARROWEST_NAME = 12


def report_text(result: Evaluation) -> str:
    return plain(lay_out(report(result, View()), View.width))


def comparison_text(comparison: Comparison) -> str:
    return plain(lay_out(comparison_report(comparison, View()), View.width))


def groups_text(groups: Groups) -> str:
    return plain(lay_out(group_blocks(groups), View.width)) if groups else "No groups. Make them with by=."


def matrix_text(matrix: Matrix) -> str:
    table = matrix_table(matrix, width=120, most=30)
    if table is not None:
        return plain(lay_out([table], 120))
    heading = Paragraph(f"A matrix of {matrix.extent}. Its largest errors:")
    return plain(lay_out([heading, confusions_table(matrix, 10)], 120))


def plain(lines: Iterable[Line]) -> str:
    return "\n".join("".join(text for text, _ in line).rstrip() for line in lines)


def lay_out(blocks: Iterable[Block], width: int) -> Iterator[Line]:
    for index, block in enumerate(blocks):
        if index:
            yield []
        if isinstance(block, Paragraph):
            for paragraph in block.text.split("\n"):
                yield from ([(line, block.style)] for line in _wrap(paragraph, width))
        elif isinstance(block, Bullets):
            yield [(block.title, "bold")]
            for item in block.items:
                yield from ([(line, "")] for line in _wrap(item, width, "- "))
        else:
            yield from _table(block, width)


def _wrap(text: str, width: int, bullet: str = "") -> list[str]:
    indent = " " * len(bullet)
    return textwrap.wrap(text, width, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False)


def _table(table: Table, width: int) -> Iterator[Line]:
    widths, names = table.widths(), table.text_columns
    for _ in range((table.width() - width) * bool(names)):  # names give way, numbers never do
        widest = max(range(names), key=widths.__getitem__)
        widths[widest] -= widths[widest] > _NARROWEST_NAME
    if table.over:
        yield [(" " * (sum(widths[:names]) + GAP * names), ""), (table.over, "bold")]
    for row, cells in enumerate([table.header, *table.rows], -1):
        line: Line = []
        for column, (cell, room) in enumerate(zip(cells, widths, strict=True)):
            text = shorten(cell, room)
            piece = (text, "bold" if row < 0 else table.styles.get((row, column), ""))
            padding = (" " * (room - cell_len(text)), "")
            line += [
                (" " * GAP * bool(column), ""),
                *((piece, padding) if column < names else (padding, piece)),
            ]
        yield line
