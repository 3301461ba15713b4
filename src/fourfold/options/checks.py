"""What can be checked about an option without any data. Each function returns the value to keep."""

import math
from collections.abc import Iterable, Mapping, Set
from copy import deepcopy
from numbers import Integral, Real
from typing import Any

import numpy as np

from fourfold.containers import from_tensor
from fourfold.errors import InputError
from fourfold.spelling import has_words, key_as_typed, key_of, plain
from fourfold.wording import quote, require_choice

FIND = "find"  # the `answers=` that looks for a class in free text
FEWEST_SCORES = 1000
FEWEST_RESAMPLES, MOST_RESAMPLES = 20, 100_000


def labels(value: Any) -> list[Any] | dict[Any, Any]:
    if isinstance(value, Mapping):
        return dict(zip(_distinct("labels", value), _distinct("labels", value.values()), strict=True))
    if isinstance(value, str | bytes | Set) or not hasattr(value, "__iter__"):
        raise InputError(f"`labels=` must be a list of classes in order, not {quote(value)}.")
    return _distinct("labels", from_tensor(value))


def names_of_numbers(value: Any) -> list[Any] | dict[Any, Any]:
    """For data that holds its classes as numbers from 0, where a list of words can only be their names."""
    listed = labels(value)
    is_of_words = isinstance(listed, list) and has_words(map(key_of, listed))
    return dict(enumerate(listed)) if is_of_words else listed


def _distinct(option: str, values: Iterable[Any]) -> list[Any]:
    listed = [*map(plain, values)]
    if not listed:
        raise InputError(f"`{option}=` is empty.")
    seen = set()
    for label in listed:
        key = key_as_typed(label)
        if key is None and option == "labels":
            raise InputError("`labels=` holds a blank.")
        if key in seen:
            raise InputError(f"`{option}=` holds {quote(label)} twice.")
        seen.add(key)
    return listed


def values(option: str, value: Any) -> list[Any] | None:
    """One value or several."""
    value = from_tensor(value)
    if isinstance(value, Mapping):
        raise InputError(f"`{option}=` takes a value or a list of them, not a mapping.")
    is_single = isinstance(value, str | bytes) or not isinstance(value, Iterable)
    is_single = is_single or getattr(value, "shape", None) == ()
    several = sorted(value, key=str) if isinstance(value, Set) else [value] if is_single else value
    return list({key_as_typed(each): plain(each) for each in several}.values()) or None


def answers(value: Any) -> dict[Any, Any] | str:
    if isinstance(value, str) and value == FIND:
        return value
    if not hasattr(value, "items"):
        raise InputError(
            f"`answers=` must give the class of each answer, as in Y=yes,N=no, or be {quote(FIND)}, not "
            f"{quote(value)}."
        )
    given = dict(value.items())
    classes = [None if key_as_typed(each) is None else plain(each) for each in given.values()]
    return dict(zip(_distinct("answers", given), classes, strict=True))


def direction(value: Any) -> str | dict[str, str]:
    """For all models, or by their names."""
    for each in value.values() if isinstance(value, Mapping) else [value]:
        require_choice("direction", each, ("higher", "lower"))
    return {str(name): each for name, each in value.items()} if isinstance(value, Mapping) else str(value)


def logits(value: Any) -> bool | dict[str, bool]:
    """For all models, or by their names."""
    for each in value.values() if isinstance(value, Mapping) else [value]:
        if not isinstance(each, bool | np.bool_):
            raise InputError(
                f"`logits=` must be True or False, not {quote(each)}. The scores themselves go in `score=`."
            )
    return {str(k): bool(each) for k, each in value.items()} if isinstance(value, Mapping) else bool(value)


def threshold(value: Any) -> float | str | dict[str, float]:
    """Text is a goal, which only the catalogue of metrics can check. A mapping is by the models' names."""
    if isinstance(value, Mapping) and value:
        return {str(name): fixed_threshold(each) for name, each in value.items()}
    return (
        value
        if isinstance(value, str)
        else _number(value, "a number, a goal such as 'f1', or numbers by model")
    )


def fixed_threshold(value: Any) -> float:
    return _number(value, "a number here")


def _number(value: Any, wanted: str) -> float:
    number = value.item() if getattr(value, "shape", None) == () else value
    if isinstance(number, bool) or not isinstance(number, Real) or math.isnan(number):
        raise InputError(f"`threshold=` must be {wanted}, not {quote(number)}.")
    return number if isinstance(number, int) else float(number)


def iou(value: Any) -> float:
    value = plain(value) if getattr(value, "shape", None) == () else value
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"`iou=` must be above 0 and at most 1, such as 0.5, not {quote(value)}.")
    return float(value)


def prevalence(value: Any) -> Any:
    """A copy, as a dictionary if it is a pandas series or another mapping."""
    return deepcopy(dict(value.items()) if hasattr(value, "items") else value)


def sizes(value: Any) -> dict[Any, float] | list[float]:
    """By the strata's names, or for a matrix also in the order of its predicted classes."""
    value = from_tensor(value)
    is_named = hasattr(value, "items")
    if not is_named and (isinstance(value, str | bytes | Set) or not hasattr(value, "__iter__")):
        raise InputError(f"`sizes=` must give each stratum's size, as in a=2000,b=98000, not {quote(value)}.")
    named = {plain(name): plain(size) for name, size in (value.items() if is_named else enumerate(value))}
    for size in named.values():
        if (
            isinstance(size, bool)
            or not isinstance(size, Real)
            or not (size == 0 or 1e-50 < float(size) < 1e50)
        ):
            raise InputError(f"Each of `sizes=` must be a number of rows or an area, not {quote(size)}.")
    return named if is_named else list(named.values())


def level(value: Any) -> Any:
    if not (type(value) is float or isinstance(value, Real)) or not 0 < float(value) < 1:
        raise InputError(f"`level=` must lie between 0 and 1, such as 0.95, not {quote(value)}.")
    return value


def seed(value: Any) -> Any:
    if not (type(value) is int or isinstance(value, Integral)) or int(value) < 0:
        raise InputError(f"`seed=` must be a whole number from 0 up, not {quote(value)}.")
    return value


def resamples(value: Any) -> Any:
    if not (isinstance(value, Integral) and FEWEST_RESAMPLES <= int(value) <= MOST_RESAMPLES):
        raise InputError(
            f"`resamples=` must be from {FEWEST_RESAMPLES} to {MOST_RESAMPLES:,}, not {quote(value)}."
        )
    return value


def max_scores(value: Any) -> Any:
    if not (isinstance(value, Integral) and int(value) >= FEWEST_SCORES):
        raise InputError(
            f"`max_scores=` must be a whole number from {FEWEST_SCORES:,} up, not {quote(value)}."
        )
    return value


def separator(value: Any) -> str:
    if not (isinstance(value, str) and value):
        raise InputError(f"`separator=` must be text, such as ';', not {quote(value)}.")
    return value
