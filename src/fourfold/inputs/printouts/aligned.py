"""Tables laid out with spaces: R's table(), caret, pandas, and Fourfold's own report.

Labels may hold spaces and end in numbers, so a row alone does not show where its cells begin. Each way of
splitting is tried, and the one whose header names the most rows is taken.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, takewhile

from fourfold.errors import InputError
from fourfold.inputs.printout import MOST_CLASSES, cut_off, ragged, require_size, several
from fourfold.inputs.printouts.axes import are_positions, in_common, is_total, likeness, role_of
from fourfold.inputs.printouts.cells import is_cell, is_number
from fourfold.inputs.printouts.draft import Draft
from fourfold.inputs.printouts.orientation import split_corner
from fourfold.inputs.printouts.rates import is_rate_name
from fourfold.inputs.printouts.spreadsheet import are_class_numbers
from fourfold.wording import quote

_MOST_NUMBERS_IN_LABEL = 3
_MOST_WORDS_IN_LABEL = 12
_MOST_LINES_BETWEEN = 4
# Where a header may be, from the first line that ends in a number: pandas puts a line between the two,
# and a header or a title may itself end in one.
_HEADER_OFFSETS = (-2, -1, 0, 1, 2)


class _Line:
    def __init__(self, text: str) -> None:
        self.wrapped = text.endswith(" \\")
        self.text = text.removesuffix(" \\").rstrip()
        self.words = self.text.split()
        self.numbers = sum(1 for _ in takewhile(is_cell, reversed(self.words[1:])))

    def label(self, width: int) -> str:
        """What stands before the last `width` words, with its indent."""
        return self.text.rsplit(None, width)[0]

    def ends(self, measure: Callable[[str], int]) -> list[int]:
        """The screen column at which each word ends."""
        ends = [0]
        for piece in re.findall(r"\s*+\S+", self.text):
            ends.append(ends[-1] + measure(piece))
        return ends[1:]


@dataclass
class _Block:
    """A header and its rows. A wrapped table has several, with the same rows."""

    header: int
    first: int
    corner: str
    columns: list[str]
    labels: list[str]

    @property
    def end(self) -> int:
        return self.first + len(self.labels)

    @property
    def matches(self) -> int:
        return in_common(self.labels, self.columns)

    @property
    def is_sure(self) -> bool:
        """One word in common may be chance, as in a line of prose."""
        return self.matches > 1 or are_positions(self.columns) or are_positions(self.labels)

    def cells(self, lines: list[_Line]) -> list[list[str]]:
        return [line.words[-len(self.columns) :] for line in lines[self.first : self.end]]


def read_aligned(text: list[str], *, was_numbered: bool = False) -> Draft | None:
    """With `was_numbered`, this is a frame without its row numbers, so the corner heads the labels."""
    lines = [_Line(line.rstrip()) for line in text]
    block = next((block for block in _blocks(lines) if block.is_sure), None)
    if block is None and not was_numbered:
        block = max(_blocks(lines), key=lambda block: len(block.labels), default=None)
    if block is None or (was_numbered and not block.corner):
        return None
    block = _beginning(lines, block)
    draft = Draft(block.cells(lines), block.labels, list(block.columns))
    draft.row_axis, draft.column_axis = _axis_names(lines, block)
    if was_numbered:
        draft.row_axis = draft.row_axis or block.corner
    assert draft.column_labels is not None
    while more := _same_rows(lines, block, _headers_after(block)):
        if (more.columns, more.cells(lines)) == (draft.column_labels, draft.cells):
            break  # RapidMiner prints the matrix again under each metric
        if not set(more.columns).isdisjoint(draft.column_labels):
            raise several()
        draft.column_labels += more.columns
        require_size(len(draft.column_labels) - 1, MOST_CLASSES, "classes")
        for row, cells in zip(draft.cells, more.cells(lines), strict=True):
            row += cells
        block = more
    if lines[block.header].wrapped:
        raise cut_off("its header ends in a backslash, but the columns that should follow are missing")
    later = lines[block.end :]
    for other in _blocks(later):
        is_repeat = (other.labels, other.columns, other.cells(later)) == (
            block.labels,
            draft.column_labels,
            draft.cells,
        )
        if other.is_sure and not is_repeat:
            begins_alike = other.labels == block.labels[: len(other.labels)] != block.labels
            raise cut_off("its last rows are missing") if begins_alike else several()
    begun = _same_rows(lines, replace(block, labels=block.labels[:1]), _headers_after(block))
    if begun and set(begun.columns) & (set(block.labels) - set(draft.column_labels)):
        raise cut_off("its last rows are missing")
    if totals := _short_totals(lines[block.end :], draft.column_labels):
        draft.row_labels, draft.cells = [*block.labels, totals[0]], [*draft.cells, totals[1:]]
    else:
        _require_whole_rows(lines, block, draft.column_labels)
    return draft


def _blocks(lines: list[_Line]) -> Iterator[_Block]:
    for has_numbers, run in groupby(range(len(lines)), lambda at: lines[at].numbers > 0):
        if not has_numbers:
            continue
        places = list(run)
        headers = [at for offset in _HEADER_OFFSETS if 0 <= (at := places[0] + offset) < places[-1]]
        blocks = (block for at in headers for block in _readings(lines, at, max(at + 1, places[0])))
        best = max(blocks, key=lambda block: (block.matches, len(block.labels)), default=None)
        if best and (best.matches or best.is_sure):
            yield best


def _readings(lines: list[_Line], header: int, first: int) -> Iterator[_Block]:
    most = lines[first].numbers
    for width in range(min(most, MOST_CLASSES + 1), max(0, most - _MOST_NUMBERS_IN_LABEL - 1), -1):
        rows = list(takewhile(lambda line: line.numbers >= width, lines[first : first + MOST_CLASSES + 2]))  # noqa: B023
        labels = [row.label(width).strip() for row in rows]
        for corner, columns in _splits(lines[header], rows, width):
            only_numbers = all(map(is_number, [*columns, *labels]))
            named = corner or first > header + 1 or (header and role_of(lines[header - 1].text))
            is_row = corner and all(map(is_number, corner.split()))
            if is_row or (only_numbers and not named and not are_class_numbers(labels, columns)):
                continue
            block = _Block(header, first, corner, columns, labels)
            # A corner with a number in it is more likely to be some of the columns' names.
            if block.is_sure or not any(map(is_number, corner.split())):
                yield block


def _splits(header: _Line, rows: list[_Line], width: int) -> Iterator[tuple[str, list[str]]]:
    """Ways to split a header into a corner and `width` labels, the surest first."""
    words = header.words
    if len(words) < width:
        return
    labels = {" ".join(row.words[:-width]): row.label(width).strip() for row in rows}
    starts = [_by_names(words, lambda name: name in labels or f"{name}:" in labels, width)]
    starts += [_by_position(header, rows, width, measure) for measure in (len, _screen_width)]
    gaps = list(
        accumulate((len(part.split()) for part in re.split(r"\s{2,}", header.text.strip())), initial=0)
    )
    starts.append(gaps[-width - 1 : -1] if len(gaps) > width else None)
    starts.append(list(range(len(words) - width, len(words))))
    keys = set(map(likeness, labels))
    starts.append(_by_names(words, lambda name: likeness(name) in keys, width))
    for found in filter(None, starts):
        names = [" ".join(words[a:b]) for a, b in zip([0, *found], [*found, len(words)], strict=True)]
        # A corner that ends in a class is a column for which the first row has no number.
        if not found[0] or words[found[0] - 1] not in labels or role_of(names[0]):
            yield names[0], [labels.get(name, name) for name in names[1:]]


def _by_names(words: list[str], is_label: Callable[[str], bool], width: int) -> list[int] | None:
    """The word at which each column starts, if all are row labels, totals or rates."""
    starts = [len(words)]
    for _ in range(width):
        end = starts[-1]
        names = ((at, " ".join(words[at:end])) for at in range(max(0, end - _MOST_WORDS_IN_LABEL), end))
        start = next(
            (at for at, name in names if is_label(name) or is_total(name) or is_rate_name(name)), None
        )
        if start is None:
            return None
        starts.append(start)
    return starts[:0:-1]


def _by_position(
    header: _Line, rows: list[_Line], width: int, measure: Callable[[str], int]
) -> list[int] | None:
    """The word at which each column starts, if the labels are aligned right with their numbers."""
    ends = header.ends(measure)
    word_at = {end: index for index, end in enumerate(ends)}
    lasts = [word_at.get(end, -1) for end in rows[0].ends(measure)[-width:]]
    if -1 in lasts or lasts[-1] != len(ends) - 1:
        return None
    margin = max(measure(row.label(width)) for row in rows)
    start = lasts[0]
    while start:
        before = ends[start - 1]
        if ends[start] - measure(header.words[start]) - before > 1 or before <= margin:
            break
        start -= 1
    return [start, *(last + 1 for last in lasts[:-1])]


def _screen_width(text: str) -> int:
    """R pads by this, and pandas by the number of characters."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _headers_after(block: _Block) -> range:
    """Where the next columns of a wrapped table may be named."""
    return range(block.end, block.end + _MOST_LINES_BETWEEN)


def _beginning(lines: list[_Line], block: _Block) -> _Block:
    """The first columns of a wrapped table, which may be too few to be recognised alone."""
    while True:
        nearest = block.header - (block.end - block.header)
        earlier = _same_rows(lines, block, range(nearest, nearest - _MOST_LINES_BETWEEN, -1))
        if earlier is None:
            return block
        block = earlier


def _same_rows(lines: list[_Line], block: _Block, headers: range) -> _Block | None:
    labels = [label.split() for label in block.labels]
    gap = block.first - block.header
    for header in headers:
        rows = lines[header + gap : header + gap + len(labels)]
        if header < 0 or len(rows) < len(labels):
            break
        width = len(rows[0].words) - len(labels[0])
        if width > 0 and all(
            row.numbers >= width and row.words[:-width] == label
            for row, label in zip(rows, labels, strict=True)
        ):
            for corner, columns in _splits(lines[header], rows, width):
                if corner == block.corner:
                    return _Block(header, header + gap, corner, columns, block.labels)
    return None


def _axis_names(lines: list[_Line], block: _Block) -> tuple[str, str]:
    if block.first > block.header + 1 and lines[block.header + 1].words:  # pandas
        return lines[block.header + 1].text, block.corner
    if (names := split_corner(block.corner)) or block.corner.endswith(":"):
        return names or (block.corner, "")
    above = lines[block.header - 1] if block.header else None
    # With no name above it, a corner is that of the columns in pandas, and of the rows anywhere else.
    if above and (role_of(above.text) if block.corner else above.text.startswith(" ")):
        return block.corner, above.text
    return (block.corner, "") if above and above.text.startswith(" ") else ("", "")


def _short_totals(rest: list[_Line], columns: list[str]) -> list[str] | None:
    """A row of totals that stops at the column of totals, with or without the grand total."""
    words = rest[0].words if rest else []
    if words and is_total(words[0]) and any(map(is_total, columns[max(0, len(words) - 2) : len(words)])):
        return words + [""] * (len(columns) + 1 - len(words))
    return None


def _require_whole_rows(lines: list[_Line], block: _Block, columns: list[str]) -> None:
    """A row with a number too many would get a wrong label, and one with too few would be lost."""
    width, seen = len(block.columns), {*map(likeness, block.labels)}
    missing = {name for name in columns if likeness(name) not in seen and not is_rate_name(name)}
    for label, line in zip(block.labels, lines[block.first : block.end], strict=True):
        if label not in columns and line.numbers > width and line.label(line.numbers).strip() in missing:
            raise ragged(line.words, line.numbers, width)
    if block.end == len(lines):
        return
    after = lines[block.end]
    for size in range(1, min(len(after.words), _MOST_WORDS_IN_LABEL) + 1):
        label, cells = " ".join(after.words[:size]), after.words[size:]
        if label in missing:
            if len(cells) != width:
                raise ragged(after.words, len(cells), width)
            raise InputError(f"The row {quote(after.text.strip())} has a cell that is not a number.")
    for line in lines[block.end + 1 : block.end + 4]:
        if line.numbers >= width and line.label(width).strip() in missing:
            raise InputError(f"The row {quote(line.text.strip())} is set apart from the matrix. Join them.")
    if after.numbers and all(map(is_cell, after.words[1:])) and (missing or is_number(after.words[0])):
        raise ragged(after.words, after.numbers, width)
