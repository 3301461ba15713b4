"""Labels and options as JSON, with their types. A type that JSON lacks is the one key of an object."""

import math
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any
from uuid import UUID

from fourfold.errors import InputError
from fourfold.labels.digests import Digest
from fourfold.spelling import plain
from fourfold.wording import quote

_FROM_TEXT: dict[str, tuple[type, Callable[[str], Any]]] = {
    "float": (float, float),
    "decimal": (Decimal, Decimal),
    "datetime": (datetime, datetime.fromisoformat),  # before date, of which it is a kind
    "date": (date, date.fromisoformat),
    "time": (time, time.fromisoformat),
    "uuid": (UUID, UUID),
}
_FROM_PARTS: dict[str, Callable[[Any], Any]] = {
    "mapping": dict,
    "tuple": tuple,
    "set": frozenset,
    "digest": lambda hashes: Digest(*map(str, hashes)),
    "range": lambda ends: range(*ends),
    "microseconds": lambda number: timedelta(microseconds=number),
}


def encoded(value: Any) -> Any:
    if isinstance(value, Digest):
        return {"digest": [value.exact, value.loose, *filter(None, [value.finding])]}
    if isinstance(value, Mapping):
        return {"mapping": [[encoded(key), encoded(each)] for key, each in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": [*map(encoded, value)]}
    if isinstance(value, set | frozenset):
        return {"set": sorted(map(encoded, value), key=str)}
    if isinstance(value, range):
        return {"range": [value.start, value.stop, value.step]}
    if isinstance(value, list):
        return [*map(encoded, value)]
    value = plain(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Real):
        value = float(value)
        if math.isfinite(value):
            return value
    if isinstance(value, timedelta):
        return {"microseconds": value // timedelta(microseconds=1)}
    for name, (kind, _) in _FROM_TEXT.items():
        if isinstance(value, kind):
            return {name: str(value)}
    raise InputError(
        f"{quote(value)} cannot be saved, since its type, {type(value).__name__}, would be lost. Use text, "
        "numbers, booleans, dates or times as classes and groups."
    )


def decoded(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(decoded, value)]
    if not isinstance(value, dict):
        return value
    ((name, inner),) = value.items()
    return _FROM_PARTS[name](decoded(inner)) if name in _FROM_PARTS else _FROM_TEXT[name][1](inner)
