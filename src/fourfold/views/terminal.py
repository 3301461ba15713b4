"""Reports as lines of fixed-width text."""

import textwrap
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from fourfold.views.blocks import GAP, Block, Bullets, Paragraph, Table, shorten

type Line = list[tuple[str, str]]  # pieces of text with their styles; never markup, so labels stay text

_NARROWEST_NAME = 12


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
    for _ in range(table.width() - width if names else 0):  # names give way, numbers never do
        widest = max(range(names), key=widths.__getitem__)
        if widths[widest] > _NARROWEST_NAME:
            widths[widest] -= 1
    if table.over:
        yield [(" " * (sum(widths[:names]) + GAP * names), ""), (table.over, "bold")]
    for row, cells in enumerate([table.header, *table.rows], -1):
        line: Line = []
        for column, (cell, room) in enumerate(zip(cells, widths, strict=True)):
            text = shorten(cell, room)
            piece = (text, "bold" if row < 0 else table.styles.get((row, column), ""))
            padding = (" " * (room - cell_len(text)), "")
            line += [
                (" " * GAP if column else "", ""),
                *((piece, padding) if column < names else (padding, piece)),
            ]
        yield line
