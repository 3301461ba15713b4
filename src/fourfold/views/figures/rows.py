"""Figures with a row for each metric, group or confusion, and its numbers written beside it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from fourfold.analysis.class_order import shared_confusions
from fourfold.arrays import Floats
from fourfold.labels.grouping import single_name
from fourfold.metrics.catalogue import Metric
from fourfold.views.figures.canvas import (
    FAINT,
    GREY,
    VERMILION,
    Canvas,
    colour,
    marker,
    reference,
    require_count,
    small,
)
from fourfold.views.figures.kinds import Models
from fourfold.views.figures.text import literal, names
from fourfold.views.numbers import (
    amount,
    bracketed,
    format_figures,
    level_text,
    percent,
    title,
    with_interval,
)
from fourfold.views.terms import RATE_TITLES, Terms

_WIDTH = 220
_LINE, _GAP = 12, 8  # points for each model in a row, and between rows
_MOST_ROWS = 200


def metrics(canvas: Canvas, models: Models, metrics: Sequence[str] = ()) -> None:
    """By default, those of the report that share a scale: at most 1, and higher is better."""
    texts = [metrics] if isinstance(metrics, str) else metrics
    found = [
        [e for text in texts for e in result.look_up(text)]
        or [e for e in result.headline() if e.metric.better == "higher"]
        for result in models.values()
    ]
    first = next(iter(models.values()))
    terms = Terms.of(first)
    titled = [{terms.title(e): e for e in each} for each in found]
    rows = [row for row in titled[0] if all(row in each for each in titled)]
    shown = [[each[row] for row in rows] for each in titled]
    heights = _open(canvas, names(rows, 48), len(models))
    for index, (name, own) in enumerate(zip(names(models), shown, strict=True)):
        numbers = np.array([(e.value, e.low, e.high) for e in own]).T
        _intervals(canvas, index, name, heights[index], numbers, [*map(with_interval, own)])
    _value_axis(canvas, [e.metric for e in shown[0]], "Value", first.level)


def groups(canvas: Canvas, models: Models, metric: str | None = None, most: int = 25) -> None:
    """Of too many groups, those that stand out and then the largest."""
    require_count("most", most, _MOST_ROWS)
    first = next(iter(models.values()))
    text, sizes = metric or first.groups.usual_metrics[0], first.groups.rows
    columns = [result.groups.column(text) for result in models.values()]
    overall = [result.look_up(text)[0] for result in models.values()]
    every, shown = [*sizes], np.arange(len(sizes))
    if len(every) > most:
        apart = {each.group for each in first.groups.standouts()}
        ranks = [(group not in apart, -sizes[group]) for group in every]
        shown = np.array(sorted(range(len(every)), key=ranks.__getitem__)[:most])
        shown = shown[np.argsort(columns[0].value[shown], kind="stable")]
        canvas.caption(f"{most} of {len(every):,} groups: any that stand out, then the largest.")
    labels = names(single_name(every[i]) for i in shown)
    rows = [f"{label} ({sizes[every[i]]:,})" for label, i in zip(labels, shown, strict=True)]
    heights, declared = _open(canvas, rows, len(models)), overall[0].metric
    for index, (name, column) in enumerate(zip(names(models), columns, strict=True)):
        numbers = np.array([column.value, column.low, column.high])[:, shown]
        words = [bracketed(*format_figures(declared, *each)) for each in numbers.T.tolist()]
        _intervals(canvas, index, name, heights[index], numbers, words)
    for index, (name, whole) in enumerate(zip(names(models), overall, strict=True)):
        if np.isfinite(whole.value):
            line = canvas.ax.axvline(whole.value, **reference(color=colour(index) if name else GREY))
            canvas.key(line, f"{name}{', all' if name else 'All'} rows: {with_interval(whole)}")
    what = RATE_TITLES.get(text) or title(overall[0], first.positive)
    _value_axis(canvas, [declared], what, first.level)
    canvas.caption("Each group's number of rows is in brackets.")


def confusions(canvas: Canvas, models: Models, most: int = 12) -> None:
    require_count("most", most, _MOST_ROWS)
    found = shared_confusions([result.matrix for result in models.values()], most)
    top = found[0]
    used = sorted({*top.actual.tolist(), *top.predicted.tolist()})
    short = dict(zip(used, names((top.names[position] for position in used), 26), strict=True))
    rows = [f"{short[a]} → {short[p]}" for a, p in zip(top.actual, top.predicted, strict=True)]
    heights, ax = _open(canvas, rows, len(models)), canvas.ax
    thickness = 0.92 * _LINE / (_LINE * len(models) + _GAP)
    for index, (name, cells) in enumerate(zip(names(models), found, strict=True)):
        bars = ax.barh(
            heights[index], cells.amounts["count"], thickness, color=colour(index) if name else VERMILION
        )
        if name and rows:
            canvas.key(bars[0], name)
        for y, (*_, count, share) in zip(heights[index], cells, strict=True):
            canvas.beside(y, f"{amount(count)} ({percent(share)})", fontsize=_text_size(canvas, heights))
    if not rows:
        ax.text(0.5, 0.5, "No errors", transform=ax.transAxes, ha="center", va="center")
    weighted = next(iter(models.values())).weighted
    ax.xaxis.set_major_locator(MaxNLocator(4, integer=not weighted, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(lambda count, _: amount(count))
    ax.set_xlim(left=0)
    canvas.caption("Actual class → predicted class")
    canvas.titles(f"{'Weight' if weighted else 'Rows'} (and share of the actual class)")


def _open(canvas: Canvas, rows: list[str], models: int) -> Floats:
    """The height of each model in each row."""
    pitch, count = _LINE * models + _GAP, max(len(rows), 1)
    ax = canvas.open(_WIDTH, pitch * count + _GAP)
    size = min(small(), 0.8 * canvas.room[1] / count)
    ax.set_yticks(range(len(rows)), rows, fontsize=size, **literal(*rows))
    ax.set_ylim(count - 0.5 + _GAP / pitch / 2, -0.5 - _GAP / pitch / 2)
    ax.tick_params(axis="y", length=0, pad=6)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="x", color=FAINT, linewidth=0.6)
    return np.add.outer((np.arange(models) - (models - 1) / 2) * _LINE / pitch, np.arange(len(rows)))


def _text_size(canvas: Canvas, heights: Floats) -> float:
    return min(small(), 0.6 * canvas.room[1] / heights.size)


def _intervals(canvas: Canvas, index: int, name: str, y: Floats, numbers: Floats, words: list[str]) -> None:
    value, low, high = np.where(np.isfinite(numbers), numbers, np.nan)
    ax, look = canvas.ax, dict(color=colour(index), clip_on=False, zorder=3)
    ax.hlines(y, low, high, linewidth=1.6, **look)  # type: ignore[arg-type]
    (dots,) = ax.plot(value, y, marker(index), markersize=5, **look)  # type: ignore[arg-type]
    if name:
        canvas.key(dots, name)
    for height, text in zip(y, words, strict=True):
        canvas.beside(height, text, 12, fontsize=_text_size(canvas, y))


def _value_axis(canvas: Canvas, shown: list[Metric], what: str, level: float) -> None:
    """It spans the intervals, and no more than the metrics can."""
    ax, (left, right) = canvas.ax, canvas.ax.get_xlim()
    least, most = min(m.bounds[0] for m in shown), max(m.bounds[1] for m in shown)
    locator: Any = MaxNLocator(4, steps=[1, 2, 2.5, 5, 10])
    ticks = locator.tick_values(max(left, least), min(right, most))
    ax.set_xlim(max(ticks[0], least), min(ticks[-1], most))
    ax.xaxis.set_major_locator(locator)
    if all(metric.percent for metric in shown):
        ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.6g}%")
    canvas.titles(f"{what}, with {level_text(level)}")
