"""Options as they are typed. Each function takes the option's name, for its refusals, and the text."""

import csv
import re
from typing import Any

from fourfold.errors import InputError
from fourfold.wording import quote


def items(option: str, text: str) -> list[str]:
    """Items between commas. One that holds a comma goes in double quotes."""
    return next(csv.reader([text.replace("\n", " ")], skipinitialspace=True), [])


def number(option: str, text: str) -> float:
    """As in 0.02 or 2%."""
    bare = text.strip()
    try:
        return float(bare[:-1]) / 100 if bare.endswith("%") else float(bare)
    except ValueError:
        raise InputError(f"`{option}=` needs a number, not {quote(text)}.") from None


def whole_number(option: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise InputError(f"`{option}=` needs a whole number, not {quote(text)}.") from None


def numbers(option: str, text: str) -> float | dict[str, float]:
    """One number, or names with numbers as in a=1,b=2."""
    if "=" not in text:
        return number(option, text)
    pairs = [item.rpartition("=") for item in items(option, text)]
    named = {name.strip(): number(option, value) for name, _, value in pairs}
    if len(named) < len(pairs) or "" in named:
        raise InputError(f"`{option}=` needs each name once, as in a=0.7,b=0.3, not {quote(text)}.")
    return named


def costs(option: str, text: str) -> dict[Any, float]:
    """As in fn=50,fp=1, or with the actual class before a colon and the predicted one after it."""
    named = numbers(option, text)
    if not isinstance(named, dict):
        raise InputError(f"`{option}=` needs names, as in fn=50,fp=1, not {quote(text)}.")
    if all(name.count(":") == 1 for name in named):
        return {tuple(name.split(":")): cost for name, cost in named.items()}
    return named


def number_or_goal(option: str, text: str) -> float | str:
    if re.fullmatch(r"\s*[+-]?[0-9]{1,19}\s*", text):
        return int(text)  # a float would round a large whole-number score
    return number(option, text) if re.match(r"\s*[+-]?([0-9.]|inf\s*$)", text) else text
