"""The numbers in a matrix's cells, in any country's spelling."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from fourfold.errors import InputError
from fourfold.inputs.numbers import decimal_marks
from fourfold.wording import quote

BLANKS = frozenset({"", "-", ".", "\u00b7", "\u2013", "\u2014", "null", "NULL"})
_NOT_FINITE = frozenset({"nan", "na", "<na>", "inf", "-inf"})
_LONGEST_CELL = 80
_OUTCOME = "(?:TP|FP|FN|TN)"
# A count may come with its name or its share: "TP = 100", "100 (TP)", "100 (60.6%)".
_CELL = re.compile(
    rf"(?:{_OUTCOME} ?[=:] ?)?(?P<sign>[-+\u2212]?)"
    r"(?P<digits>[0-9]{1,3}(?:[ \xa0\u202f\u2009'\u2019][0-9]{3})+(?:[.,][0-9]+)?|[.,]?[0-9][0-9.,]*(?<!,))"
    rf"(?:e(?P<exponent>[-+]?[0-9]{{1,3}}))?(?P<percent>\s?%)?(?:\s?\((?:{_OUTCOME}|[0-9.,]+\s?%)\))?",
    re.IGNORECASE,
)
_FRACTION = re.compile(r"=?[0-9.,]++/[0-9.,]++")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:[.,][0-9]{2,3})*[.,][0-9]{3}")  # India groups by two


@dataclass(frozen=True)
class Number:
    value: float
    rounding: float = 0  # half a unit in the last place that was printed
    percent: bool = False


def is_number(cell: str) -> bool:
    return len(cell) <= _LONGEST_CELL and (cell.isdecimal() or _CELL.fullmatch(cell) is not None)


def is_cell(cell: str) -> bool:
    """Whether this stands where a number would, even if it cannot be used as one."""
    return is_number(cell) or cell in BLANKS or cell.lower() in _NOT_FINITE or bool(_FRACTION.fullmatch(cell))


def read_numbers(cells: Collection[str], decimal: str | None, usual: str) -> dict[str, Number]:
    """Each cell that is a number. `decimal` is the mark where it is known, and `usual` the likely one."""
    parts = {cell: found for cell in cells if len(cell) <= _LONGEST_CELL and (found := _CELL.fullmatch(cell))}
    digits = {cell: re.sub(r"[^0-9.,]", "", found["digits"]) for cell, found in parts.items()}
    if decimal is None:
        # A leading 0 shows that the mark in 1.234e+03 groups no thousands.
        counts = [
            "0" + text if parts[cell]["exponent"] else text
            for cell, text in digits.items()
            if not parts[cell]["percent"]
        ]
        decimal = _decimal_mark(counts if counts else ["0" + text for text in digits.values()], usual)
    numbers = {blank: Number(0.0) for blank in BLANKS}
    for cell, found in parts.items():
        mark = "," if found["percent"] and "," in digits[cell] else "." if found["percent"] else decimal
        whole, _, fraction = digits[cell].partition(mark)
        grouped = not whole.isdecimal() and whole != ""
        if (grouped and not _THOUSANDS.fullmatch(whole)) or (fraction and not fraction.isdecimal()):
            continue
        exponent = int(found["exponent"] or 0)
        value = float(f"{re.sub('[.,]', '', whole) or 0}.{fraction}e{exponent}")
        negative = found["sign"] not in ("", "+") and value
        rounding = float(f"0.5e{exponent - len(fraction)}")
        numbers[cell] = Number(-value if negative else value, rounding, bool(found["percent"]))
    return numbers


def _decimal_mark(numerals: list[str], usual: str) -> str:
    marked = [text for text in numerals if not text.isdecimal()]
    if not marked:
        return usual
    if proven := decimal_marks(marked, ""):
        return usual if len(proven) > 1 else proven
    for text in marked:
        marks = re.findall("[.,]", text)
        if len(marks) > 1:  # 1,234.5 or 1.234.567
            return marks[-1] if marks[0] != marks[-1] else ",."[marks[0] == ","]
    doubtful = next((text for text in marked if usual in text[:-1]), None)
    if doubtful is not None and len(marked) < len(numerals):
        raise InputError(
            f"The cell {quote(doubtful)} could be {doubtful.replace(usual, '')} or a number with three "
            "decimals. Write the counts without thousands separators, or add a fourth decimal."
        )
    return usual
