"""Ending a refusal with the call that would work."""

import os
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from fourfold.errors import InputError
from fourfold.options import DECLARED

_MOST_ITEMS = 20  # of a list or a mapping that is written out


def suggests_a_call[**Arguments, Result](
    entrance: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    @wraps(entrance)
    def called(*data: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return entrance(*data, **options)
        except InputError as error:
            if error.remedy:
                error.call = _call(entrance.__name__, data, options, error.remedy)
            raise

    return called


def _call(name: str, data: tuple[Any, ...], options: Mapping[str, Any], remedy: Mapping[str, Any]) -> str:
    """What holds rows gets a variable of its option's name, and the rest is written out."""
    (source,) = data or (options.get("data"),)
    given = {}
    for option, value in options.items():
        holds_rows = option == "data" or (option in DECLARED and DECLARED[option].names_column)
        if holds_rows and value is not False:
            given[option] = option if source is None else _as_names(option, value)
        else:
            given[option] = repr(value) if _is_plain(value, str | int | float | None) else option
    given |= {option: repr(value) for option, value in remedy.items()}
    keywords = [
        f"{option}={text}" for option, text in given.items() if {**options, **remedy}[option] is not None
    ]
    return f"ff.{name}({', '.join([*(_as_names('data', each) for each in data), *keywords])})"


def _as_names(variable: str, value: Any) -> str:
    """The names of files or columns."""
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    is_table = (variable == "data" and isinstance(value, dict)) or (isinstance(value, str) and "\n" in value)
    return repr(value) if not is_table and _is_plain(value, str) else variable


def _is_plain(value: Any, kinds: Any) -> bool:
    if type(value) in (dict, list, tuple):
        items = value.items() if type(value) is dict else value
        return len(value) <= _MOST_ITEMS and all(_is_plain(each, kinds) for each in items)
    return isinstance(value, kinds)
