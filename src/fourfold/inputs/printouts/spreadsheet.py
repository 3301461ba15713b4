"""A matrix among rows of cells, with whatever titles, headers and footnotes people put around it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from fourfold.inputs.printout import MOST_CLASSES, ragged, require_size, several
from fourfold.inputs.printouts import lookalikes, outcomes
from fourfold.inputs.printouts.axes import in_common, is_index, is_total, likeness, role_of
from fourfold.inputs.printouts.cells import is_cell, is_number
from fourfold.inputs.printouts.draft import Draft
from fourfold.inputs.printouts.orientation import is_caption, split_corner

_MOST_HEADERS = 100  # the rows of titles, or of other tables, that may come before a matrix
_MOST_LABEL_COLUMNS = 3
_SAMPLED_ROWS = 50


def are_class_numbers(rows: Sequence[str], columns: Sequence[str]) -> bool:
    """Whether the numbers along two edges, with no word to say so, are classes and not counts."""
    if not all(label.removeprefix("-").removesuffix(".0").isdecimal() for label in (*rows, *columns)):
        return list(rows) == list(columns)
    down, across = ([float(label) for label in axis] for axis in (rows, columns))
    if len(set(down)) == len(down) > 1 and sorted(down) == sorted(across):
        return True
    rising = all(a < b for axis in (down, across) for a, b in pairwise(axis))
    return rising and (set(down) <= set(across) or set(across) <= set(down)) and len(down) + len(across) > 2


class Cells:
    """Rows of text cells. A row keeps its own length, which shows whether it is whole."""

    def __init__(self, records: Sequence[Sequence[str]]) -> None:
        rows = [[cell.strip() for cell in record] for record in records]
        margin = min((next(j for j, cell in enumerate(row) if cell) for row in rows if any(row)), default=0)
        self.rows = [row[margin:] for row in rows if any(row)]
        self.after_gap = [i > 0 and not any(rows[i - 1]) for i, row in enumerate(rows) if any(row)]
        # A blank line after every row is no gap.
        if all(self.after_gap[1:]):
            self.after_gap = [False] * len(self.rows)

    def has_header(self) -> bool:
        return any(self._matching(0))

    def labelled(self) -> Draft | None:
        """The matrix whose header names some of its rows."""
        lookalikes.refuse_examples(self.rows)
        found = next(self._matching(0), None)
        if found is None:
            return None
        draft, end = self._under(*found)
        while later := next(self._matching(end, least=2), None):
            other, end = self._under(*later)
            # RapidMiner prints the matrix again under each metric.
            if (other.cells, other.row_labels) != (draft.cells, draft.row_labels):
                raise several()
        return draft

    def four_counts(self, *, numbered: bool = False) -> Draft | None:
        return Draft.of_outcomes(outcomes.in_table(self.rows, numbered=numbered))

    def unlabelled(self) -> Draft | None:
        """A matrix that has no labels, labels on one axis, or different words on its two."""
        for first, row in enumerate(self.rows[:_MOST_HEADERS]):
            start = max((j + 1 for j, cell in enumerate(row) if not is_cell(cell)), default=0)
            if start <= _MOST_LABEL_COLUMNS and len(row) - start > 1 and any(map(is_number, row[start:])):
                return self._from(first, start)
        return None

    def _from(self, first: int, start: int) -> Draft | None:
        width = len(_trimmed(self.rows[first]))
        above = _trimmed(self.rows[first - 1]) if first else []
        if start and len(above) == width and all(above[start:]):
            return self._under(first - 1, start)[0]
        end = first + 1
        while end < len(self.rows) and any(map(is_number, self.rows[end][start:])):
            if not start and not is_cell(self.rows[end][0]) and end - first >= width:
                break  # a footnote such as "accuracy 0.9"
            end += 1
        rows = self.rows[first:end]
        if len(rows) < 2:
            return None
        width = max(len(_trimmed(row)) for row in rows)
        cells = [row[start:width] for row in rows]
        if start:
            return Draft(cells, [row[start - 1] for row in rows])
        if any(len(row) == width and all(map(is_number, row)) for row in self.rows[end:]):
            raise several()
        names = above[1:] if above[:1] == [""] else above
        if not all(names) or is_caption(" ".join(names)):
            names = []
        if len(names) == width - 1 and is_index([row[0] for row in cells]):  # a frame that numbers its rows
            cells, width = [row[1:] for row in cells], width - 1
        lookalikes.refuse_lookalike([], names if len(names) == width else [])
        lookalikes.refuse_square_list(cells)
        if len(names) == width:
            return Draft(cells, None, names)
        if len(cells) == width + 1 and cells[0] == [str(j) for j in range(width)]:  # pandas, with no index
            return Draft(cells[1:], None, cells[0])
        return Draft(cells)

    def _matching(self, begin: int, least: int = 1) -> Iterator[tuple[int, int]]:
        """Each header row, with the column at which its cells start."""
        for at in range(begin, min(begin + _MOST_HEADERS, len(self.rows) - 1)):
            for start in range(1, _MOST_LABEL_COLUMNS + 1):
                header = self._header(at, start)
                columns = [cell for cell in header[start:] if cell]
                if not columns or is_number(header[start - 1]):
                    continue
                below = [row for row in self.rows[at + 1 : at + 1 + _SAMPLED_ROWS] if any(row[start:])]
                labels = [row[start - 1] for row in below if any(map(is_number, row[start:]))]
                if not below or not any(map(is_number, below[0][start:])):
                    continue
                if all(map(is_number, columns)) and not any(header[:start]) and not self._above(at, start):
                    numbers = [label for label in labels if is_number(label)]
                    if not are_class_numbers(numbers, columns):
                        continue
                if in_common(labels, columns) >= least:
                    yield at, start

    def _header(self, at: int, start: int) -> list[str]:
        """R leaves the corner cell out, and a paste often loses the tab that stands for it."""
        header = self.rows[at]
        below = self.rows[at + 1 : at + 1 + _SAMPLED_ROWS]
        if start == 1 and len(header) == len(below[0]) - 1:
            labels = {likeness(row[0]) for row in below}
            if likeness(header[0]) in labels:
                return ["", *header]
        return header

    def _above(self, at: int, start: int) -> str:
        """The name of the columns, in the upper row of a two-level header."""
        row = self.rows[at - 1] if at else []
        names = {cell for cell in row[start:] if cell and not is_total(cell)}
        return names.pop() if len(names) == 1 else ""

    def _under(self, at: int, start: int) -> tuple[Draft, int]:
        """The matrix under a header, and the row at which it ends."""
        header = self._header(at, start)
        upper = self.rows[at - 1] if at else []
        # A heading that spans both rows of a two-level header stands in the upper one.
        columns = [
            (header[j] if j < len(header) else "")
            or (upper[j] if j < len(upper) and is_total(upper[j]) else "")
            for j in range(start, max(len(header), len(upper)))
        ]
        columns = _trimmed(columns)
        unseen = set(map(likeness, columns))
        corner = " ".join(filter(None, header[:start]))
        names = split_corner(corner) or (corner, "")
        row_axis, column_axis = names[0], names[1] or self._above(at, start)
        if not corner and any(upper[:start]) and column_axis:
            row_axis = " ".join(upper[:start])
        end = at + 1
        if not any(self.rows[end][start:]) and likeness(_trimmed(self.rows[end])[-1]) not in unseen:
            # pandas names the rows on a line of their own, and the columns in the corner.
            row_axis, column_axis = " ".join(self.rows[end]), column_axis or corner
            end += 1
        rows: list[list[str]] = []
        labels: list[str] = []
        while end < len(self.rows):
            row = self.rows[end]
            label = next((cell for cell in reversed(row[:start]) if cell), "")
            expected = likeness(label) in unseen or is_total(label)
            has_numbers = any(map(is_number, row[start:]))
            if not expected and (
                not has_numbers or (rows and self._is_footnote(end, start, columns, unseen))
            ):
                break
            unseen.discard(likeness(label))
            rows.append(row)
            labels.append(label)
            require_size(len(rows) - 1, MOST_CLASSES, "classes")
            end += 1
        spanning = {cell for row in rows for cell in row[: start - 1] if role_of(cell)}
        if len(spanning) == 1:
            row_axis = spanning.pop()
            labels = ["" if label == row_axis else label for label in labels]
        width = max([len(columns), *(len(_trimmed(row)) - start for row in rows)])
        for row in rows:
            found = len(_trimmed(row)) - start
            if len(row) - start < len(columns) or (
                len(columns) < width and row is not rows[-1] and found < width
            ):
                raise ragged(row, max(found, 0), width)
        cells = [(row + [""] * width)[start : start + width] for row in rows]
        columns += [""] * (width - len(columns))
        return Draft(cells, labels, columns, row_axis, column_axis), end

    def _is_footnote(self, at: int, start: int, columns: list[str], unseen: set[str]) -> bool:
        """Whether a row with numbers, whose label heads no column, is outside the matrix."""
        cells = _trimmed(self.rows[at][start:])
        if self.after_gap[at]:
            return len(cells) != len(columns) or not all(map(is_cell, cells)) or not unseen
        return not unseen and len(cells) == 1 < len(columns) and not cells[0].isdecimal()


def _trimmed(row: list[str]) -> list[str]:
    end = len(row)
    while end and not row[end - 1]:
        end -= 1
    return row[:end]
