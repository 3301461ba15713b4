"""From the text of a matrix's cells and headers to its numbers, classes and orientation."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.inputs.names import plain_name, usual_names
from fourfold.inputs.printout import MOST_CLASSES, ROWS_OF_DATA, Printout, ragged, require_size
from fourfold.inputs.printouts import axes, lookalikes, orientation
from fourfold.inputs.printouts.cells import BLANKS, Number, is_number, read_numbers
from fourfold.inputs.printouts.outcomes import Counts, in_table
from fourfold.inputs.printouts.rates import rate_rows
from fourfold.inputs.printouts.totals import refuse_unnamed_totals, remove_totals
from fourfold.wording import counted, listing, quote

_SHORTEST_CUT = 8  # Stata cuts the names of columns to nine characters, of which the last may be a space


@dataclass
class Draft:
    """A matrix that has been found, still as text. `decimal` is set where the format fixes the mark."""

    cells: list[list[str]]
    row_labels: list[str] | None = None
    column_labels: list[str] | None = None
    row_axis: str = ""
    column_axis: str = ""
    decimal: str | None = None
    usual_decimal: str = "."
    notes: list[str] = field(default_factory=list)
    outcomes: bool = False

    @staticmethod
    def of_outcomes(counts: Counts | None) -> Draft | None:
        if counts is None:
            return None
        cells = [[counts["tn"], counts["fp"]], [counts["fn"], counts["tp"]]]
        return Draft(cells, ["negative", "positive"], ["negative", "positive"], "actual", outcomes=True)

    def finish(self, captions: orientation.Claims | None = None) -> Printout:
        """`captions` is what the text around the matrix says of its rows."""
        self._unquote()
        self._lift_label_column()
        if four_counts := self._four_counts():
            return four_counts.finish()
        lookalikes.refuse_lookalike(self.row_labels or [], self.column_labels or [])
        self._check_shape()
        self._lift_row_axis()
        self._mend_columns()
        self._drop_rates()
        numbers = self._numbers()
        cells = self._array({cell: number.value for cell, number in numbers.items()})
        shares = any(number.percent for number in numbers.values())
        printout = Printout(cells, self.row_labels, self.column_labels, shares=shares, notes=self.notes)
        exact = not shares and all(number.value.is_integer() for number in numbers.values())
        rounding = {
            cell: 0 if exact and each.rounding < 1 else each.rounding for cell, each in numbers.items()
        }
        if rounded := [cell for cell, number in numbers.items() if number.value and number.rounding > 1]:
            self.notes.append(
                f"Counts such as {quote(rounded[0])} may have been rounded. If so, print them in full."
            )
        rows, columns = remove_totals(printout, self._array(rounding))
        if not BLANKS.isdisjoint(numbers) and (
            blanks := sum(self.cells[i][j] in BLANKS for i in rows for j in columns)
        ):
            self.notes.append(f"{counted(blanks, 'empty cell was', 'empty cells were')} read as 0.")
        refuse_unnamed_totals(printout)
        self._name_classes(printout, set() if self.outcomes else captions or set())
        if self.outcomes:
            printout.positive, printout.outcomes = "positive", True
        return printout

    def _array(self, values: dict[str, float]) -> Floats:
        return np.array([[values[cell] for cell in row] for row in self.cells], float)

    def _check_shape(self) -> None:
        width = len(self.column_labels or (self.cells[0] if self.cells else ()))
        if not self.cells or not width:
            raise InputError("The matrix is empty.")
        require_size(max(width, len(self.cells)) - 1, MOST_CLASSES, "classes")  # one may be a total
        is_class = self.row_axis in (self.row_labels or ()) and not axes.role_of(self.row_axis)
        if self.row_axis and is_class and self.row_axis not in (self.column_labels or ()):
            raise InputError(
                f"The class {quote(self.row_axis)} stands above the labels of the rows, so the header and "
                "the rows do not line up. Give each column of numbers one name."
            )
        for index, row in enumerate(self.cells):
            if len(row) != width:
                raise ragged([self.row_labels[index], *row] if self.row_labels else row, len(row), width)

    def _unquote(self) -> None:
        rows, columns = _names(self.row_labels), _names(self.column_labels)
        if rows and all(label.endswith(":") for label in rows):
            rows = [label.removesuffix(":") for label in rows]
            if self.row_axis.endswith(":") and not self.column_axis:
                # Each line starts with what it lists, so RapidMiner's "True:" names the columns.
                self.row_axis, self.column_axis = "", self.row_axis
        self.row_labels, self.column_labels = rows, columns

    def _lift_label_column(self) -> None:
        """In a data frame that numbers its rows, the first column may hold their classes."""
        if not self.row_labels or not self.column_labels or not all(self.cells):
            return
        name, *columns = self.column_labels
        first = [row[0] for row in self.cells]
        is_class = (
            is_number(name) or axes.in_common([name], self.row_labels) or axes.shared_role([name, *columns])
        )
        if is_class or not axes.is_index(self.row_labels) or len(set(first)) < len(first):
            return
        shared = axes.in_common(first, columns)
        is_heading = "_" in name or axes.role_of(name) or plain_name(name) in usual_names("actual")
        if not (shared == len(first) > 1 or (shared and is_heading and not self.row_axis)):
            return
        if not is_heading and first != sorted(first):
            raise InputError(
                f"The column {quote(name)} could hold counts, or the classes of the rows. If it holds the "
                "classes, delete the row numbers before it. If it holds counts, put it last."
            )
        self.row_labels, self.column_labels = first, columns
        self.row_axis, self.column_axis = orientation.split_corner(name) or (name, "")
        self.cells = [row[1:] for row in self.cells]

    def _four_counts(self) -> Draft | None:
        """If the labels of one axis are TP, FP, FN and TN."""
        rows, columns = self.row_labels or [""] * len(self.cells), self.column_labels or []
        if axes.in_common(rows, columns):
            return None
        table = [["", *columns], *([label, *row] for label, row in zip(rows, self.cells, strict=True))]
        draft = Draft.of_outcomes(in_table(table))
        return draft and replace(draft, decimal=self.decimal, usual_decimal=self.usual_decimal)

    def _lift_row_axis(self) -> None:
        """In text, the name of the rows may stand on the line of one of them."""
        labels, columns = self.row_labels or [], self.column_labels or []
        named = [at for at, label in enumerate(labels) if axes.without_role(label)[0]]
        if len(named) == 1 and labels[named[0]] not in columns:
            role, name = axes.without_role(labels[named[0]])
            if role and name in columns and name not in labels:
                self.row_axis, labels[named[0]] = role, name

    def _mend_columns(self) -> None:
        """A column's name may be cut short, or have run together with the heading of the columns."""
        rows, columns = self.row_labels or [], self.column_labels or []
        with_role = [column for column in columns if axes.without_role(column)[0]]
        for at, (row, column) in enumerate(zip(rows, columns, strict=False)):
            start = column.rstrip(".…")
            is_cut = len(start) >= _SHORTEST_CUT and row.startswith(start)
            is_joined = len(columns) > 1 and with_role == [column] and axes.without_role(column)[1] == row
            if (is_cut or is_joined) and row not in columns and column not in rows:
                columns[at] = row

    def _drop_rates(self) -> None:
        rows, columns = self.row_labels or [], self.column_labels or []
        down = rate_rows(self.cells, rows, columns)
        across = rate_rows([*zip(*self.cells, strict=True)], columns, rows) if columns else set()
        if not (down or across) or len(down) == len(self.cells) or len(across) == len(self.cells[0]):
            return
        dropped = sorted({rows[i] for i in down} | {columns[j] for j in across})
        self.cells = [_without(row, across) for row in _without(self.cells, down)]
        self.row_labels, self.column_labels = _without(rows, down) or None, _without(columns, across) or None
        self.notes.append(f"The rates under {listing(dropped)} are not counts, and were left out.")
        if not rows and across and len(self.cells) == len(self.cells[0]) + 1:  # H2O's totals have no label
            self.row_labels = [*_without(columns, across), "Total"]

    def _numbers(self) -> dict[str, Number]:
        uses = dict.fromkeys(chain.from_iterable(self.cells))
        known = read_numbers(uses, self.decimal, self.usual_decimal)
        for cell in uses:
            if cell not in known or not known[cell].value < 1e300:
                raise InputError(f"{self._place(cell)} is not a number. Correct it, or write 0 for none.")
            if known[cell].value < 0:
                raise InputError(f"{self._place(cell)} is negative, which a count cannot be.")
        numbers = {cell: known[cell] for cell in uses}
        if any(number.percent for number in numbers.values()):
            for cell, number in numbers.items():
                if number.value and not number.percent:
                    raise InputError(
                        f"{self._place(cell)} is a count among percentages. Give only one of the two."
                    )
        return numbers

    def _place(self, cell: str) -> str:
        i, j = next((i, row.index(cell)) for i, row in enumerate(self.cells) if cell in row)
        row = quote(self.row_labels[i] if self.row_labels else i + 1)
        column = quote(self.column_labels[j] if self.column_labels else j + 1)
        return f"The cell {quote(cell)} in row {row}, column {column}"

    def _name_classes(self, printout: Printout, captions: orientation.Claims) -> None:
        rows, columns = printout.row_labels, printout.column_labels
        row_role, column_role = axes.shared_role(rows or ()), axes.shared_role(columns or ())
        if row_role == column_role:  # "true north" and "true south" on both axes are just names
            row_role = column_role = None
        by_labels = {row_role, orientation.about_rows(column_role, heads_rows=False)}
        by_headings = orientation.of_headings(self.row_axis, self.column_axis)
        printout.rows = orientation.agreed(by_labels | by_headings | captions)
        if rows and row_role:
            rows = [axes.without_role(label)[1] for label in rows]
        if columns and column_role:
            columns = [axes.without_role(label)[1] for label in columns]
        height, width = printout.cells.shape
        if (rows is None or columns is None) and height != width:
            raise InputError(
                f"The matrix has {counted(height, 'row')} and {counted(width, 'column')}, so it is cut off "
                "or holds more than counts. It must be square unless both axes name their classes."
            )
        rows, columns = rows or columns, columns or rows
        if rows is None or columns is None:
            return
        if (names := axes.numbered_names(rows)) and set(rows).isdisjoint(columns):
            rows, columns = ([names.get(label, label) for label in axis] for axis in (rows, columns))
        _refuse_stray_words(rows, columns)
        _require_distinct(rows, "row")
        _require_distinct(columns, "column")
        for part, short, long in (("row", rows, columns), ("column", columns, rows)):
            if short == long[: len(short)] and (absent := long[len(short) :]) not in ([], ["(other)"]):
                printout.notes.append(
                    f"There is no {part} for {listing(absent)}. If the text was cut off, paste all of it."
                )
        printout.row_labels, printout.column_labels = rows, columns


def _without[T](items: list[T], places: set[int]) -> list[T]:
    return [item for at, item in enumerate(items) if at not in places]


def _names(labels: list[str] | None) -> list[str] | None:
    """Labels without the quotes that R's write.table() adds, or None if they only count positions."""
    if not labels or axes.are_positions(labels):
        return None
    quoted = all(len(label) > 2 and label[0] == label[-1] == '"' for label in labels)
    return [label[1:-1] for label in labels] if quoted else labels


def _require_distinct(labels: list[str], kind: str) -> None:
    if "" in labels:
        raise InputError(
            f"The matrix's {kind} {labels.index('') + 1} has no name. If it holds totals, name it 'Total' "
            "or delete it; otherwise give it its class."
        )
    label, uses = Counter(labels).most_common(1)[0]
    if uses > 1:
        raise InputError(f"{uses:,} {kind}s of the matrix are named {quote(label)}. {ROWS_OF_DATA}")


def _refuse_stray_words(rows: list[str], columns: list[str]) -> None:
    """A heading on the line of the columns' names runs into one of them, which then matches no row."""
    unmatched = set() if set(rows).isdisjoint(columns) else set(rows) - set(columns)
    for column in (columns[at] for at in (0, -1) if columns[at] not in rows):
        for row in unmatched:
            if column.startswith(f"{row} ") or column.endswith(f" {row}"):
                raise InputError(
                    f"The column {quote(column)} has no row, and the row {quote(row)} has no column. If they "
                    "are one class, take the other words out of the header."
                )
