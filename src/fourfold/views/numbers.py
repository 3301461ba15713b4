"""Numbers and labels as text."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import TYPE_CHECKING, Any

from fourfold.results.estimate import Estimate, one_for_each_group
from fourfold.wording import quote

if TYPE_CHECKING:
    from fourfold.inference.question import Method
    from fourfold.metrics.catalogue import Metric

_MOST_DECIMALS = 6
_LONGEST_SHORT_TITLE = 20


def visible(label: Any) -> str:
    """Text with its control characters spelled out, so that a terminal or a table cannot obey them."""
    text = str(label)
    if text.isprintable():
        return text
    # Joiners are part of ordinary words in Persian, and of emoji.
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else ascii(c)[1:-1] for c in text)


def amount(value: float) -> str:
    """A count, or a sum of weights."""
    if math.isclose(value, round(value), rel_tol=1e-12) and abs(value) < 1e15:  # as sums of fractions are
        return f"{value:,.0f}"
    return f"{value:,.1f}" if 10 <= abs(value) < 1e15 else f"{value:.3g}"


def percent(share: float) -> str:
    return "undefined" if math.isnan(share) else _fixed(100 * share, 1, 100) + "%"


def _fixed(value: float, decimals: int, top: float) -> str:
    """With as many more decimals as it takes not to round to zero or to a perfect score."""
    if math.isinf(value):
        return str(value)
    while (
        decimals < _MOST_DECIMALS
        and 1e-12 < abs(value) < top - 1e-12
        and abs(round(value, decimals)) in (0, top)
    ):
        decimals += 1
    return f"{round(value, decimals) + 0:,.{decimals}f}"


def figures(estimate: Estimate, interval: bool = True) -> tuple[str, str]:
    """The value and the interval, with enough decimals to tell the limits apart."""
    limits = (estimate.low, estimate.high) if interval else (math.nan, math.nan)
    return format_figures(estimate.metric, estimate.value, *limits)


def format_figures(metric: Metric, value: float, low: float, high: float) -> tuple[str, str]:
    if math.isnan(value):
        return "undefined", ""
    if metric.kind == "count":
        return amount(value), ""
    scale = 100 if metric.percent else 1
    value, low, high = value * scale, low * scale, high * scale
    size = abs(value if math.isfinite(value) else low)
    decimals = 1 if metric.percent or size >= 10 else 2 if size > 1 else 3
    while decimals < _MOST_DECIMALS and round(low, decimals) == round(high, decimals):
        decimals += 1
    top = metric.bounds[1] * scale
    while decimals < _MOST_DECIMALS and 0 < max(abs(low), abs(high)) < 5 * 10.0**-decimals:
        decimals += 1
    shown, *limits = (_fixed(number, decimals, top) for number in (value, low, high))
    interval = "" if math.isnan(low) else (" to " if low < 0 else "-").join(limits)
    return shown + ("%" if metric.percent else ""), interval


def with_interval(estimate: Estimate) -> str:
    return bracketed(*figures(estimate))


def bracketed(value: str, interval: str) -> str:
    return f"{value} ({interval})" if interval else value


def threshold_text(threshold: float, direction: str) -> str:
    """If it is long, rounded so that the score at it stays positive when it is typed in again."""
    rounding = ROUND_CEILING if direction == "lower" else ROUND_FLOOR
    return f"{float(Context(8, rounding).create_decimal(repr(float(threshold)))):.8g}"


def positive_scores(threshold: float, direction: str) -> str:
    """As in "from a score of 0.5"."""
    return f"{'up to' if direction == 'lower' else 'from'} a score of {threshold_text(threshold, direction)}"


def title(estimate: Estimate, positive: Any = None, short: bool = False) -> str:
    """The metric's title, and whatever else says which estimate this is."""
    details = [visible(estimate.label)] if estimate.label not in (None, positive) else []
    details += [estimate.average] if estimate.average else []
    details += [f"{option} {value}" for option, value in estimate.options.items()]
    name = estimate.metric.title
    if short and len(name) > _LONGEST_SHORT_TITLE and len(estimate.name) <= 3:
        name = estimate.name.upper()
    return ", ".join([name.partition(" (")[0], *details]) if details or short else name


def options_text(options: Mapping[str, Any]) -> str | None:
    return ",".join(f"{option}={value}" for option, value in options.items()) or None


def request_text(estimate: Estimate, positive: Any, interval: str | None = None) -> str:
    """As in "recall" or "f1[macro]"."""
    parts = [f"label={estimate.label}"] if estimate.label not in (None, positive) else []
    parts += filter(None, [estimate.average, options_text(estimate.options)])
    parts += [f"interval={interval}"] if interval else []
    return f"{estimate.name}[{','.join(parts)}]" if parts else estimate.name


def group_requests(asked: Iterable[Estimate], positive: Any, usual: Method) -> list[str]:
    """What asks each group for the same. An interval is named only if it is not the one set for all."""
    requests = []
    for each in one_for_each_group(asked):
        interval = each.answer.method.interval
        requests.append(request_text(each, positive, None if interval == usual.interval else interval))
    return list(dict.fromkeys(requests))


def level_text(level: float) -> str:
    return f"{100 * level:.6g}% interval"


def p_value_text(p_value: float) -> str:
    return "undefined" if math.isnan(p_value) else "< 0.0001" if p_value < 1e-4 else f"{p_value:.4f}"


def p_phrase(p_value: float) -> str:
    text = p_value_text(p_value)
    return f"p {text}" if text[0] == "<" else f"p = {text}"


def describe(estimate: Estimate) -> str:
    value, interval = figures(estimate)
    name = estimate.name if estimate.average is None else f"{estimate.average} {estimate.name}"
    subject = name if estimate.label is None else f"{name} of {quote(estimate.label)}"
    detail = f"{level_text(estimate.level)} {interval}" if interval else str(estimate.reason).rstrip(".")
    return f"{subject}: {value}" + ("" if estimate.metric.kind == "count" else f" ({detail})")
