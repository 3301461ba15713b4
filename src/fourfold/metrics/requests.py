"""Metrics asked for in text, such as `recall`, `f1[macro]`, `recall[cat]` or `fbeta[macro,beta=0.5]`."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fourfold.errors import InputError
from fourfold.metrics.averages import AVERAGES
from fourfold.metrics.catalogue import Metric, find_with_average
from fourfold.spelling import key_of
from fourfold.wording import quote

_REQUEST = re.compile(r"([^\[\]]+)(?:\[(.*)\])?", re.DOTALL)
_CONDITION = re.compile(
    r"(.+)(?<![<>])([<>]=?)\s*([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)\s*(%|points?)?\s*",
    re.DOTALL,
)
_PARTS = ("value", "low", "high", "drop")
_LONGEST = 500


def parse_request(
    name: str | Metric, averages: Collection[str] = AVERAGES, given: Mapping[str, Any] | None = None
) -> tuple[Metric, dict[str, Any]]:
    """The metric, and the arguments for `Evaluation.metric`: those in its name, and those `given`."""
    arguments = dict(given or {})
    if isinstance(name, Metric):
        return name, arguments
    match = _REQUEST.fullmatch(str(name).strip())
    if match is None:
        raise InputError(f"{quote(name)} does not name a metric. Write it as in recall or f1[macro].")
    metric, average = find_with_average(match[1])
    named = [] if average is None else [("average", average)]
    named += _in_brackets(match[2], metric, averages) if match[2] else []
    for option, value in named:
        earlier = arguments.get(option)
        if earlier is None:
            arguments[option] = value
        elif key_of(earlier) != key_of(value):
            raise InputError(
                f"{quote(name)} has {quote(value)} for `{option}=`, which is also given as {quote(earlier)}. "
                "Leave one out."
            )
    return metric, arguments


def _in_brackets(text: str, metric: Metric, averages: Collection[str]) -> Iterator[tuple[str, Any]]:
    label: list[str] = []  # a label may hold commas and equals signs itself
    for part in text.split(","):
        option, is_pair, value = (piece.strip() for piece in part.partition("="))
        if not is_pair and option in averages:
            yield "average", option
        elif is_pair and option in metric.options:
            yield option, _typed(value)
        elif is_pair and option == "label" and not label:
            label.append(value)
        elif is_pair and option in ("label", "average", "interval"):
            yield option, value
        else:
            label.append(part)
    if label:
        yield "label", ",".join(label)


def _typed(text: str) -> Any:
    for kind in int, float:
        with suppress(ValueError):
            return kind(text)
    return text


@dataclass(frozen=True)
class Condition:
    """A limit on a metric, such as `recall >= 0.9` or `f1[macro].low > 70%`."""

    text: str
    metric: Metric
    arguments: dict[str, Any]
    part: str  # "value", "low", "high" or "drop"
    comparison: str
    limit: float
    in_percent: bool  # whether the limit was written with a percent sign, or in points

    @classmethod
    def parse(cls, text: str, averages: Collection[str] = AVERAGES) -> Condition:
        spelled = str(text).replace("\u2265", ">=").replace("\u2264", "<=")
        match = _CONDITION.fullmatch(spelled) if len(spelled) <= _LONGEST else None
        if match is None:
            raise InputError(
                f"{quote(text)} is not a condition. Write it as in 'recall >= 0.9', 'recall.low >= 0.85' or "
                "'f1[macro] >= 0.7', in quotes on a command line."
            )
        request, _, part = match[1].strip().rpartition(".")
        if part not in _PARTS:
            request, part = match[1], "value"
        metric, arguments = parse_request(request, averages)
        limit = float(match[3]) / (100 if match[4] else 1)
        if not math.isfinite(limit) or (part != "drop" and not metric.bounds[0] <= limit <= metric.bounds[1]):
            raise InputError(
                f"{metric.name} lies between {metric.bounds[0]:g} and {metric.bounds[1]:g}, so {match[3]} "
                "is no limit for it. Write a share as 0.9 or 90%."
            )
        return cls(text.strip(), metric, arguments, part, match[2], limit, bool(match[4]))

    @property
    def is_floor(self) -> bool:
        return self.comparison[0] == ">"

    def margin(self, value: Any) -> Any:
        """By how much a value meets the limit; negative if it falls short."""
        return value - self.limit if self.is_floor else self.limit - value

    def holds(self, value: Any) -> Any:
        """An undefined value never does. Rounding error does not decide a tie."""
        rounding = 1e-12 * abs(self.limit) + 1e-15
        return self.margin(value) >= -rounding if "=" in self.comparison else self.margin(value) > rounding
