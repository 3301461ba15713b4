"""Nested brackets: NumPy's print and repr, tensors, and Python lists."""

import re

from fourfold.errors import InputError
from fourfold.inputs.printout import cut_off, several
from fourfold.inputs.printouts.draft import Draft

_START = re.compile(r"\[\s*+\[\s*+(?=[-+.0-9]|nan|inf|np\.)")
_BETWEEN = r"(?:[\s,]|\([^()\n]{1,200}+\)|(?:#|←|<-).*+)*+"  # a row may have a remark
_ROW = re.compile(rf"{_BETWEEN}\[([^\[\]]*+)\]")
_END = re.compile(rf"{_BETWEEN}\]")
_SCALAR = re.compile(r"np\.[a-z0-9]{1,12}\(([^()]{1,80})\)")


def read_brackets(text: str) -> Draft | None:
    found: list[list[str]] | None = None
    position = 0
    while start := _START.search(text, position):
        if text[max(0, start.start() - 80) : start.start()].rstrip().endswith("["):
            raise InputError("This array has three dimensions: it holds several matrices. Give one of them.")
        rows, position = [], start.start() + 1
        while row := _ROW.match(text, position):
            rows.append(_SCALAR.sub(r"\1", row[1]).replace(",", " ").split())
            position = row.end()
        if not _END.match(text, position):
            raise cut_off("its brackets do not close after the last whole row")
        if found not in (None, rows):  # a console shows the same matrix as typed and as printed
            raise several()
        found = rows
    return None if found is None else Draft(found, decimal=".")
