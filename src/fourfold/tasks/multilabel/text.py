"""Lists of labels in text: `cat;dog`, or a list as JSON, Python, NumPy or PostgreSQL writes it."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from fourfold.containers import is_a
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.tasks.multilabel.lists import LabelLists, of_lists
from fourfold.wording import listing, quote

_SEPARATORS = ";|,\n"
_BRACKETS = ("[]", "{}", "()")
_EMPTY = (*_BRACKETS, "set()")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ITEM = re.compile(rf"""\s*(?:({_QUOTED})\s*,?|([^'",\[\](){{}}]+)(?:,|$))""")
_NUMBERS = re.compile(r"[\d\s.+-]+")


def split_cells(
    columns: Mapping[str, Coded], separator: str | None
) -> tuple[dict[str, LabelLists], list[str]]:
    """Columns by their titles, and notes. Each different cell is read once."""
    columns = {title: column.used() for title, column in columns.items()}
    cells = {title: [*map(_text, column.values)] for title, column in columns.items()}
    plain = [title for title in cells if not _is_bracketed(cells[title], title, separator)]
    notes = []
    if separator is None and (separator := _separator([cell for title in plain for cell in cells[title]])):
        notes.append(f"Cells were split into labels at {quote(separator)}.")
    found = {}
    for title, column in columns.items():
        if title in plain:
            lists: list[Any] = [
                [] if not cell or cell in _EMPTY else cell.split(separator) if separator else [cell]
                for cell in cells[title]
            ]
        else:  # no labels would be written as [], so a blank is a missing value
            lists = [_parsed(cell, title) if cell else None for cell in cells[title]]
        found[title] = of_lists(lists, title).take(column.codes)
    return found, notes


def _text(cell: Any) -> str:
    is_blank = cell is None or is_a(cell, "pandas.api.typing", "NAType") or cell != cell
    return "" if is_blank else str(cell).strip()


def _is_bracketed(cells: list[str], title: str, separator: str | None) -> bool:
    kinds = {cell[0] + cell[-1] in _BRACKETS: cell for cell in cells if cell and cell not in _EMPTY}
    if len(kinds) == 2 and separator is None:
        raise InputError(
            f"{title} has both lists, such as {quote(kinds[True])}, and plain text, such as "
            f"{quote(kinds[False])}. Write all in one way. If brackets are part of a label, set `separator=`."
        )
    return False not in kinds and any(cells)


def _separator(cells: list[str]) -> str | None:
    text = "\0".join(cells)
    found = [mark for mark in _SEPARATORS if mark in text]
    if len(found) > 1:
        raise InputError(f"The cells hold {listing(found)}. Say which parts the labels with `separator=`.")
    if not found and " " in text:
        raise InputError(
            f"Is {quote(next(cell for cell in cells if ' ' in cell))} one label or several? Set `separator=` "
            "to a space to split it, or to ';' to keep it whole."
        )
    return found[0] if found else None


def _parsed(cell: str, title: str) -> list[Any]:
    if cell[0] == "[":
        with suppress(ValueError, RecursionError):
            return list(json.loads(cell))
    inner = "" if cell in _EMPTY else cell[1:-1].strip()
    if _NUMBERS.fullmatch(inner) and "..." not in inner:
        return inner.split()
    items, at = [], 0
    # Item by item, since Python would join NumPy's ['a' 'b'] into one word.
    while (match := _ITEM.match(inner, at)) and "..." not in (match[2] or "").split():
        try:
            items.append(match[2] or _unquoted(match[1]))
        except SyntaxError, ValueError:
            break
        at = match.end()
    if at < len(inner):
        raise InputError(f'{title} has {quote(cell)}, which is not a whole list of labels like ["a", "b"].')
    return items


def _unquoted(text: str) -> Any:
    if "\\" not in text:
        return text[1:-1]
    with warnings.catch_warnings(action="ignore"):  # of escapes that Python does not know
        return ast.literal_eval(text)
