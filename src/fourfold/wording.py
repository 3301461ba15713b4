"""Phrases for messages and notes.

An option is written as in Python, between backticks (`missing="drop"`); the command line respells it.
"""

import os
from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Integral, Real
from typing import Any, NamedTuple

from fourfold.errors import InputError

_LONGEST_QUOTE = 60


class Noun(NamedTuple):
    one: str
    many: str


ROW = Noun("row", "rows")  # what a matrix counts, unless a task has pixels, entities or boxes


def quote(value: object) -> str:
    """A user's value as it reads in a sentence, with control characters escaped."""
    if isinstance(value, int | float | None):
        return str(value)
    text = str(value)
    return repr(text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "...")


def listing(values: Collection[object], most: int = 5, joiner: str = "and") -> str:
    """The first few values, as in "'a', 'b' and 3 more"."""
    shown = [quote(value) for value in islice(values, most)]
    if len(values) > most:
        shown.append(f"{len(values) - most:,} more")
    return f" {joiner} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(number: float, one: str, many: str | None = None) -> str:
    """A number with the right form of its phrase, as in "1 row has" and "2 rows have"."""
    return f"{number:,.0f} {one if number == 1 else many or one + 's'}"


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that this one may be a slip for."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, list(known), n=1)), None)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A question that offers the nearest known word, or nothing."""
    meant = nearest(word, known)
    return "" if meant is None else f" Did you mean {quote(meant)}?"


def require_choice(option: str, value: object, choices: tuple[str, ...]) -> None:
    """Refuse a value that is given and is not among an option's choices."""
    if value is not None and not (isinstance(value, str) and value in choices):
        choice = listing(choices, len(choices), "or")
        raise InputError(f"`{option}=` must be {choice}, not {quote(value)}.")


def require_limit(method: str, n: object) -> None:
    """Refuse what cannot be the most rows for a method to give."""
    if n is not None and not (isinstance(n, Integral) and int(n) >= 0):
        raise InputError(f"`{method}` takes a number from 0 up, or None for all, not {quote(n)}.")


def require_count(option: str, value: Any, least: int = 0) -> int:
    """A whole number of rows, which may have come as a float."""
    number = value.item() if getattr(value, "shape", None) == () else value
    if (
        isinstance(number, bool)
        or not isinstance(number, int | float)
        or not least <= number < 1e15
        or number % 1
    ):
        raise InputError(f"`{option}=` must be a whole number from {least} up, not {quote(number)}.")
    return int(number)


def require_share(option: str, value: Any) -> float:
    """One that is neither 0 nor 1."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 1e-9 <= float(value) <= 1 - 1e-9:
        raise InputError(f"`{option}=` must be above 0 and below 1, not {quote(value)}. Write 90% as 0.9.")
    return float(value)


def file_name(path: str | os.PathLike[str]) -> str:
    """What a report calls a file. A folder's name may tell who the user is, or what the data is about."""
    return "." if os.path.isdir(os.path.expanduser(path)) else os.path.basename(path)
