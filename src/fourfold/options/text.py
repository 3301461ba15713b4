"""Options as they are typed. Each function takes the option's name, for its refusals, and the text."""

import csv
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fourfold.errors import InputError
from fourfold.spelling import key_of
from fourfold.wording import quote


def items(option: str, text: str) -> list[str]:
    """Items between commas. One that holds a comma goes in double quotes."""
    return next(csv.reader([text.replace("\n", " ")], skipinitialspace=True), [])


def values(option: str, text: str) -> list[str]:
    """The same, but no text at all stands for a blank cell."""
    return items(option, text) or [""]


def column_or_none(option: str, text: str) -> str | bool:
    return False if text.lower() == "none" else text


def _pair(item: str) -> tuple[str, str]:
    """The two sides of an equals sign, passing over the one in a name such as <=50K."""
    first, *second = re.split(r"(?<![<>!])=", item, maxsplit=1)
    return (first.strip(), second[0].strip()) if second else item.partition("=")[::2]


def word_or_pairs(option: str, text: str) -> str | dict[str, str]:
    """One word, or pairs as in Y=yes,N=no."""
    if "=" not in text:
        return text
    listed = items(option, text)
    pairs = dict(map(_pair, listed))
    if len(pairs) < len(listed) or not all("=" in item for item in listed):
        raise InputError(f"`{option}=` needs pairs such as a=b,c=d, each name once, not {quote(text)}.")
    return pairs


def labels(option: str, text: str) -> Any:
    """Classes between commas, or @ and the path of a file that has them."""
    if text.startswith("@") and "," not in text:
        return _labels_in_file(Path(text[1:]).expanduser())
    return classes_or_codes(items(option, text))


def classes_or_codes(listed: Sequence[str]) -> list[str] | dict[str, str]:
    """Codes with their names if each item is as 0=cat. Classes such as >=5 and y=0,y=1 stay classes."""
    pairs = dict(_pair(item) for item in listed if re.match(r"[^<>!=]+=.", item))
    return pairs if pairs and len(pairs) == len(listed) else list(listed)


def _labels_in_file(path: Path) -> Any:
    """JSON, or one class to a line. Lines that are words also name the codes from 0, as in a classes.txt."""
    try:
        text = path.read_text("utf-8-sig")
        found = json.loads(text) if path.suffix.lower() == ".json" else None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"{quote(path)} cannot be read for `labels=`: {cause}.") from None
    if found is not None:
        return found.get("id2label", found) if isinstance(found, dict) else found
    found = classes_or_codes([line.strip() for line in text.strip().splitlines()])
    are_words = isinstance(found, list) and all(isinstance(key_of(name), str) for name in found)
    return dict(enumerate(found)) if are_words else found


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


def thresholds(option: str, text: str) -> float | str | dict[str, float | str]:
    """Or a number for each model, as in old=0.3,new=0.42."""
    if not re.search(r"(?<![<>])=", re.sub(r"\[.*\]", "", text)):  # a goal has >= or brackets
        return number_or_goal(option, text)
    pairs = word_or_pairs(option, text)
    assert isinstance(pairs, dict)
    return {name: number_or_goal(option, each) for name, each in pairs.items()}


def typed(value: Any) -> str:
    """The text that the functions above read as this value."""
    if isinstance(value, dict):
        value = [f"{name}={typed(each)}" for name, each in value.items()]
    if isinstance(value, list):
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        return line.getvalue()
    if value is False:
        return "none"
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
