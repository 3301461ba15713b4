"""Rows at the top and the bottom of a table that are not data, and would pass for a rare class."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fourfold.spelling import NA_WORDS

type Record = Sequence[str]
type Records = Sequence[Record]

NUMBER = re.compile(r"[+-]?[\d.,]*\d(e[+-]?\d+)? ?%?", re.IGNORECASE)
_VALUE = re.compile(f"{NUMBER.pattern}|true|false|yes|no|pos(itive)?|neg(ative)?", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub-?)?totals?|all|sum|mean|average|count|summe|gesamt|合[计計]", re.IGNORECASE)
_UNIT = re.compile(r"\(.*\)|[-=:+]*")
_ENOUGH = 2  # other rows, to tell what a column holds


@dataclass
class EdgeRows:
    """Cells come without the spaces around them. Each verdict needs two signs, since data may show one."""

    body: Records  # the first rows that are not blank
    tail: Records  # the last rows, blank ones included, down to the last that is not
    width: int
    classes: Sequence[int]  # the positions of the columns of classes
    used: Sequence[int]  # those of all the columns that are read
    lines: Callable[[str], int]  # the number of rows that have a value as a class
    longer: Callable[[str], bool]  # whether a class starts with a value and goes on
    unfinished: bool = False  # whether the text stops without a line break

    def has_units(self) -> bool:
        """Whether the first row is units, a rule or a second header."""
        if len(self.body) <= _ENOUGH:
            return False
        first = self.body[0]
        words = [cell for cell in self._classes_of(first) if cell]
        if not words or not all(map(self._is_lone, words)) or any(map(NUMBER.fullmatch, first)):
            return False
        return all(map(_UNIT.fullmatch, words)) or any(
            self._stands_out(first, position, self.body[1:]) for position in range(len(first))
        )

    def totals(self) -> Record | None:
        return next((record for record in self.tail if self._is_totals(record)), None)

    def footer(self) -> Record | None:
        """A remark under the table: it has what would be a new class, and it is short or stands apart."""
        for above, record in zip(self.tail, self.tail[1:], strict=False):
            apart = len(record) < self.width or not any(above)
            incomplete = not all(_cell(record, position) for position in self.used)
            if apart and incomplete and any(map(self._is_lone, self._classes_of(record))):
                return record
        return None

    def is_cut_off(self) -> bool:
        """Whether the text stops in the middle of a row or of a class's name."""
        if not self.unfinished or len(self.tail) < 2:
            return False
        last = self.tail[-1]
        if len(last) < self.width:
            return all(len(record) >= self.width for record in self.tail[:-1] if any(record))
        return len(last) - 1 in self.classes and self._is_lone(last[-1]) and self.longer(last[-1])

    def _is_totals(self, record: Record) -> bool:
        named = [position for position, cell in enumerate(record) if _TOTAL.fullmatch(cell.rstrip(" :"))]
        rest = [cell for position, cell in enumerate(record) if cell and position not in named]
        if not all(map(NUMBER.fullmatch, rest)):
            return False
        own = self._classes_of(record)
        if not named:  # the sum of a column of ones and zeros
            if not any(
                cell.isdecimal() and cell not in ("0", "1", "2") and self._is_lone(cell) for cell in own
            ):
                return False
            others = [cell for row in self._others() for cell in self._classes_of(row)]
            return len(others) > 2 * _ENOUGH and {*others} == {"0", "1"}
        if len(self.body) <= _ENOUGH:
            return False
        return any(map(self._is_lone, own)) or self._stands_out(record, named[0], self._others())

    def _others(self) -> Records:
        """The first rows, without any that may be totals."""
        return self.body[: max(len(self.body) - len(self.tail), min(len(self.body) - 1, 3))]

    def _stands_out(self, record: Record, position: int, others: Records) -> bool:
        """A word in a column that otherwise has only numbers or answers."""
        cell = record[position]
        if not cell or _VALUE.fullmatch(cell) or cell.lower() in NA_WORDS:
            return False
        return all(_VALUE.fullmatch(_cell(other, position)) for other in others)

    def _classes_of(self, record: Record) -> list[str]:
        return [_cell(record, position) for position in self.classes]

    def _is_lone(self, cell: str) -> bool:
        return bool(cell) and cell.lower() not in NA_WORDS and self.lines(cell) == 1


def _cell(record: Record, position: int) -> str:
    return record[position] if position < len(record) else ""
