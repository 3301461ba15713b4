"""Release gates: conditions on metrics, which pass or fail."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from fourfold.errors import InputError
from fourfold.metrics.averages import AVERAGES
from fourfold.metrics.requests import Condition
from fourfold.results.estimate import Estimate
from fourfold.wording import quote


@dataclass(frozen=True)
class Check:
    """True if it passed. `margin` is the room to spare, and negative for a shortfall."""

    condition: str
    passed: bool
    value: float
    margin: float
    reason: str | None = None  # why the value is undefined
    model: str | None = None  # in a comparison

    @classmethod
    def of(
        cls,
        condition: Condition,
        estimate: Estimate,
        baseline: Estimate | None = None,
        model: str | None = None,
    ) -> Check:
        if condition.part != "drop":
            value, reason = getattr(estimate, condition.part), estimate.reason
        elif baseline is None:
            raise InputError(f"{quote(condition.text)} needs a model to drop from, so it is for comparisons.")
        else:
            value = (baseline.value - estimate.value) * (-1 if estimate.metric.better == "lower" else 1)
            value = 0.0 if baseline.value == estimate.value else value  # both may be infinite
            reason = (estimate if math.isnan(estimate.value) else baseline).reason
        passed, margin = bool(condition.holds(value)), float(condition.margin(value))
        return cls(condition.text, passed, value, margin, reason if math.isnan(value) else None, model)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        subject = f"{'Passed' if self else 'Failed'}: {self.condition}"
        if self.model is not None:
            subject += f" for {quote(self.model)}"
        if math.isnan(self.value):
            return f"{subject}. It is undefined. {self.reason or ''}".rstrip()
        shortfall = "" if self else f", which misses by {abs(self.margin):.3g}"
        return f"{subject}. It is {self.value:.6g}{shortfall}."


class Checks(tuple[Check, ...]):
    """True if all passed, so that `assert result.check(...)` works."""

    @property
    def passed(self) -> bool:
        return all(iter(self))

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return "\n".join(map(str, self))


def conditions_in(texts: Iterable[Any], averages: Collection[str] = AVERAGES) -> list[Condition]:
    flat = [text for each in texts for text in (each if isinstance(each, list | tuple) else [each])]
    if not flat:
        raise InputError("`check` needs a condition, such as 'recall >= 0.9'.")
    conditions = [Condition.parse(text, averages) for text in flat]
    for each in conditions:
        _require_a_limit(each)
    return conditions


def _require_a_limit(condition: Condition) -> None:
    """Reports give shares as percentages, and a limit that is copied from there would let anything pass."""
    metric, limit, text = condition.metric, condition.limit, quote(condition.text)
    if metric.kind == "count" and condition.in_percent:
        raise InputError(
            f"{text} gives a share, but {metric.name} is a number of rows. Give a number of rows, or check "
            "a rate, as in 'recall >= 90%'."
        )
    if condition.part == "drop" and (condition.is_floor or metric.better is None):
        raise InputError(
            f"{text} sets no limit on getting worse. Write it as in 'recall.drop <= 0.02', for a metric that "
            "has a better direction."
        )
    if condition.part == "drop":
        is_no_limit = limit >= max(map(abs, metric.bounds))
    else:
        is_no_limit = metric.percent and not condition.is_floor and limit >= 1 and not condition.in_percent
    if is_no_limit:
        low, high = metric.bounds
        raise InputError(
            f"{text} would let anything pass, since {metric.name} lies between {low:g} and {high:g}. Write "
            "2 points as 0.02 or as 2%."
        )
