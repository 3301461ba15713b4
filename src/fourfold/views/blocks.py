"""The parts of a report, before they are laid out for a terminal or as Markdown. All text is plain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rich.cells import cell_len

GAP = 2


@dataclass
class Paragraph:
    text: str
    style: str = ""


@dataclass
class Bullets:
    title: str
    items: list[str]


@dataclass
class Table:
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the first ones, which hold names and are aligned left
    over: str = ""  # a heading over the other columns
    styles: dict[tuple[int, int], str] = field(default_factory=dict)

    @classmethod
    def of_columns(cls, columns: Mapping[str, Sequence[str]]) -> Table:
        return cls(list(columns), [list(row) for row in zip(*columns.values(), strict=True)])

    def without_empty_columns(self) -> Table:
        kept = [at for at in range(len(self.header)) if any(row[at] for row in self.rows)]
        return Table([self.header[at] for at in kept], [[row[at] for at in kept] for row in self.rows])

    def widths(self) -> list[int]:
        return [max(map(cell_len, column)) for column in zip(self.header, *self.rows, strict=True)]

    def width(self) -> int:
        return sum(self.widths()) + GAP * (len(self.header) - 1)


type Block = Paragraph | Bullets | Table


def shorten(text: str, width: int) -> str:
    """Cut the middle out, since long names tend to differ at one end or the other."""
    if cell_len(text) <= width:
        return text
    kept = min(len(text), width - 3)
    while True:
        short = f"{text[: (kept + 1) // 2]}...{text[len(text) - kept // 2 :]}"
        if cell_len(short) <= width or kept <= 0:
            return short
        kept -= 1
