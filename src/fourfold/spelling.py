"""When two values are the same label. Each value has a key; equal keys are one class."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal
from enum import Enum
from itertools import takewhile
from numbers import Number
from typing import Any

from fourfold.containers import from_tensor, is_a
from fourfold.errors import InputError

type Key = Any  # a number, tidied text, another hashable object, or None for a missing value

NA_WORDS = frozenset(
    {"na", "n/a", "nan", "null", "none", "<na>", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"}
)
SYNONYMS = {"pos": "positive", "neg": "negative"}
TRUTH = {"true": 1, "false": 0}
# Negative, then positive.
ANSWERS: tuple[tuple[Key, Key], ...] = ((0, 1), (-1, 1), ("no", "yes"), ("negative", "positive"))

# No leading zeros, since 007 is a code. An exponent needs a sign or a point, since 1E5 is a code too.
_WHOLE = re.compile(r"[+-]?(0|[1-9][0-9]{0,60})(?:[.,]0{0,2}|\.0+|(?:\.[0-9]+[eE][+-]?|[eE][+-])[0-9]{1,2})?")
_NUMERAL = re.compile(r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]{1,3})?%?")
_PADDING = re.compile(r"^[\s\0\u200b\ufeff]+|[\s\0\u200b\ufeff]+$")
# Only the width forms: full compatibility folding would also turn 10² into 102.
_WIDTH_FORMS = re.compile("[\u00a0\u3000\uff01-\uffee]+")


def tidy(text: str) -> str:
    """Text without the spaces around it, in one Unicode form."""
    if text.isascii():
        return text.strip(" \t\r\n\f\v\0")
    narrowed = _WIDTH_FORMS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), _PADDING.sub("", text))
    return unicodedata.normalize("NFC", narrowed)


def shared_start(texts: Iterable[str]) -> str:
    """The longest text that all of these begin with."""
    places = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in places)


def plain(value: Any) -> Any:
    """The Python value inside a NumPy scalar, a tensor, bytes or a missing-value marker."""
    if type(value) in (int, str, bool, float) or value is None:
        return value
    if is_a(value, "pandas.api.typing", "NAType", "NaTType"):
        return None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, Enum):
        return value.value if isinstance(value, int | str) else value
    if hasattr(value, "shape"):
        array = from_tensor(value)
        if array.size != 1:
            raise InputError(
                "A label must be a single value, not an array. Join batches into one array first."
            )
        return float(str(array)) if array.dtype == "float32" and not array.ndim else plain(array.item())
    return str(value) if isinstance(value, str) else value


def key_of(value: Any) -> Key:
    if type(value) is int:
        return value
    value = value if type(value) is str else plain(value)
    if isinstance(value, str):
        return _key_of_text(tidy(value))
    if isinstance(value, Number) and not isinstance(value, complex):
        number = float(value)  # type: ignore[arg-type]
        if number != number:
            return None
        return int(value) if number.is_integer() else number  # type: ignore[call-overload]
    if not isinstance(value, Hashable):
        raise InputError(f"A label must be a single value, not a {type(value).__name__}.")
    return value


def key_as_typed(value: Any) -> Key:
    """Like `key_of`, but text is a number only in that number's plainest form, so 250.0 is not 250."""
    key = key_of(value)
    if type(key) not in (int, float):
        return key
    value = plain(value)
    if not isinstance(value, str):
        return key
    text = tidy(value)
    return key if text == str(key) or text.lower() in TRUTH else text


def has_words(keys: Iterable[Key]) -> bool:
    """Whether a column is one of codes, such as 250.0, 250.00 and V58.1, and not one of numbers."""
    return any(
        type(key) is str
        and numeric_value(key) is None
        and key.casefold() not in NA_WORDS
        and any(map(str.isalnum, key))  # ? and - mark a missing value
        for key in keys
    )


def keys_of(values: Sequence[Any]) -> list[Key]:
    """The keys of one column's values. Among words, numbers stay as they were typed."""
    keys = [*map(key_of, values)]
    if not has_words(keys):
        return keys
    return [key if type(key) is str else key_as_typed(value) for value, key in zip(values, keys, strict=True)]


def _key_of_text(text: str) -> Key:
    if not text:
        return None
    if text[0] not in "0123456789+-\u2212":
        return TRUTH.get(text.lower(), text)
    if text.isascii() and text.isdigit() and text[0] != "0" and len(text) < 60:  # spares ids the slow way
        return int(text)
    numeral = text.replace("\u2212", "-")
    if _WHOLE.fullmatch(numeral):
        number = Decimal(numeral.replace(",", "."))
        if number == int(number):
            return int(number)
    # 1.1 is a number, but 1.10 may be the section after 1.9.
    if _NUMERAL.fullmatch(numeral) and numeral[-1] != "%" and repr(numeric_value(numeral)) == numeral:
        return float(numeral)
    return text


def numeric_value(key: Key) -> float | None:
    """The number that a key is or looks like."""
    if not isinstance(key, str):
        return key if isinstance(key, (int, float)) else None
    if key[0].isalpha() or not _NUMERAL.fullmatch(key):
        return None
    return float(key.replace(",", ".").rstrip("%")) / (100 if key[-1] == "%" else 1)


def in_order(keys: set[Key]) -> list[Key]:
    """Numbers by value, and then the rest as they sort."""
    if all(type(key) is int for key in keys):
        return sorted(keys)
    values = {key: numeric_value(key) for key in keys}
    numbers = sorted((value, str(key), key) for key, value in values.items() if value is not None)
    rest = [key for key, value in values.items() if value is None]
    return [key for *_, key in numbers] + sorted(rest, key=str)


def is_fractional(key: Key) -> bool:
    value = numeric_value(key)
    return isinstance(value, float) and not value.is_integer()


def caseless(key: Key) -> Key:
    """A key without its letter case or abbreviation."""
    if not isinstance(key, str):
        return key
    lower = key.casefold()
    return SYNONYMS.get(lower, lower)


def is_answer(key: Key) -> bool:
    """Whether this is one of the yes/no words."""
    return caseless(key) in ("no", "yes", "negative", "positive")


def answer_pair(keys: list[Key]) -> tuple[Key, Key] | None:
    """The negative and the positive answer, if these are one or both of them, in the same spelling."""
    if len(keys) > 2:
        return None
    spelled = {caseless(key): key for key in keys}
    for pair in ANSWERS:
        if len(spelled) == len(keys) and spelled.keys() <= set(pair):
            negative, positive = (spelled[k] if k in spelled else _spelled_like(k, keys[0]) for k in pair)
            return negative, positive
    return None


def _spelled_like(word: Key, model: Key) -> Key:
    if not isinstance(word, str):
        return word
    word = word[:3] if model.casefold() in SYNONYMS else word
    return word.upper() if model.isupper() else word.title() if model.istitle() else word
