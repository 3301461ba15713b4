"""Figures that have the score, or a threshold on it, along the bottom."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fourfold.metrics.requests import parse_request
from fourfold.views.figures.canvas import (
    BLUE,
    FAINT,
    GREY,
    VERMILION,
    Canvas,
    colour,
    marker,
    reference,
    stroke,
)
from fourfold.views.figures.curves import SIDE, square
from fourfold.views.figures.inline import OPERATING_POINT
from fourfold.views.figures.kinds import Models
from fourfold.views.figures.series import MOST_BANDS, Series, series_of
from fourfold.views.numbers import amount, level_text

_WIDE = 300
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)))


def calibration(canvas: Canvas, models: Models, label: Any = None, bins: int | Sequence[float] = 10) -> None:
    series = series_of(canvas, models, label, one_class=True)
    curves = [each.curve("calibration", bins=bins) for each in series]
    if series[0].label is None:
        ax = square(canvas, "Confidence", "Share that is right")
    else:
        ax = square(canvas, "Predicted probability", "Share that is actually positive")
    for each, curve in zip(series, curves, strict=True):
        x, dots = curve["predicted"], dict(marker=marker(each.index), markersize=6, linewidth=1)
        faint = dict(color=(colour(each.index), 0.35), mfc=colour(each.index), mec="none")
        each.line(canvas, x, curve["observed"], each.name or "Model", clip_on=False, **dots, **faint)
        if len(series) <= MOST_BANDS:
            ax.vlines(x, curve["low"], curve["high"], colour(each.index), alpha=0.7, linewidth=1)
    if len(series) <= MOST_BANDS:
        shade = colour(0) if len(series) == 1 else GREY
        bar = Line2D([], [], color=shade, alpha=0.7, marker="|", markersize=10, linestyle="none")
        canvas.key(bar, level_text(series[0].result.level))
    canvas.key(ax.plot([0, 1], [0, 1], **reference())[0], "Perfect calibration")
    highest = max(np.nanmax([curve[name] for name in ("predicted", "observed", "high")]) for curve in curves)
    if highest < 0.5:  # small risks get the whole square
        top = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, float(highest))[-1]
        ax.set(xlim=(0, top), ylim=(0, top))


def decision(canvas: Canvas, models: Models, label: Any = None) -> None:
    series = series_of(canvas, models, label, one_class=True)
    ax = wide(canvas, "Risk from which one would act", "Net benefit (true positives per row)")
    most = series[0].result.shares[series[0].label] or 1  # no model can gain more than there are positives
    risks = series[0].curve("decision")["threshold"]
    for each in series:
        curve = each.curve("decision", thresholds=[0, *risks.tolist()])
        each.line(canvas, curve["threshold"], curve["net_benefit"], each.name or "Model")
    canvas.key(ax.plot(curve["threshold"], curve["treat_all"], **reference())[0], "Act on all")
    canvas.key(ax.axhline(0, **reference(linestyle="-")), "Act on none")
    ax.set(xlim=(0, 100 * risks[0]), ylim=(-0.15 * most, 1.05 * most))
    ax.xaxis.set_major_formatter(PercentFormatter(1))


def thresholds(canvas: Canvas, models: Models, label: Any = None, metrics: Sequence[str] = ()) -> None:
    """Colours tell the metrics of one model apart. In a comparison they tell the models, and dashes do."""
    series = series_of(canvas, models, label, one_class=True)
    usual = ("recall", "specificity", "precision", "f1") if len(series) == 1 else ("recall", "precision")
    texts = [metrics] if isinstance(metrics, str) else [*(metrics or usual)]
    curves = [each.curve("thresholds", metrics=texts) for each in series]
    declared = [parse_request(text)[0] for text in texts]
    titles = [
        text if "[" in text else m.title.partition(" (")[0] for text, m in zip(texts, declared, strict=True)
    ]
    ends = {"highest" if each.result.direction == "lower" else "lowest" for each in series}
    axis = f"Threshold: the {ends.pop()} score that is flagged" if len(ends) == 1 else "Threshold"
    ax = wide(canvas, axis, titles[0] if len(texts) == 1 else "Value")
    for each, curve in zip(series, curves, strict=True):
        finite = np.isfinite(curve["threshold"])
        for index, (text, title) in enumerate(zip(texts, titles, strict=True)):
            style = stroke(index) if len(series) == 1 else dict(linestyle=_DASHES[index % len(_DASHES)])
            # A value holds from its own threshold on to the next score.
            x, y = curve["threshold"][finite], curve[text][finite]
            words = f"{each.name}: {title}" if each.name else title
            each.line(canvas, x, y, words, drawstyle="steps-post", clip_on=False, **style)
    if all(metric.bounds == (0, 1) for metric in declared):
        ax.set_ylim(0, 1)
    _score_axis(canvas, series, _zoom(series))


def scores(canvas: Canvas, models: Models, label: Any = None, bins: int | None = None) -> None:
    """Each side as shares of itself, so that a rare class shows. Negatives hang below the axis."""
    series = series_of(canvas, models, label, one_class=True)
    zoom = 1 if bins is not None else _zoom(series)
    curves = [each.curve("scores", bins=25 * zoom if bins is None else bins) for each in series]
    ax = wide(canvas, "Score", "Negatives (down) and positives (up)")
    for each, curve in zip(series, curves, strict=True):
        curve = {name: column[: len(column) // zoom] for name, column in curve.items()}
        edges = np.append(curve["start"], curve["end"][-1])
        for side, sign, own in ("positives", 1, VERMILION), ("negatives", -1, BLUE):
            shade, heights = (
                colour(each.index) if each.name else own,
                sign * curve[side] / (curve[side].sum() or 1),
            )
            look: dict[str, Any] = dict(
                edgecolor=shade, facecolor=(shade, 0 if each.name else 0.45), linewidth=1.2
            )
            steps = ax.stairs(heights, edges, fill=True, **look)
            if not each.name:
                canvas.key(steps, f"{side.capitalize()} ({amount(float(curve[side].sum()))})")
        if each.name:
            canvas.key(steps, each.name)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.yaxis.set_major_formatter(lambda share, _: f"{abs(100 * share):.3g}%")
    _score_axis(canvas, series, zoom)


def wide(canvas: Canvas, x: str, y: str) -> Axes:
    ax = canvas.open(_WIDE, SIDE)
    ax.grid(color=FAINT, linewidth=0.6)
    canvas.titles(x, y)
    return ax


def _are_probabilities(series: list[Series]) -> bool:
    return all(each.result.traits.not_probabilities is None for each in series)


def _zoom(series: list[Series]) -> int:
    """Probabilities that are all small get the whole width."""
    if not _are_probabilities(series) or series[0].label is None:
        return 1
    curves = [each.curve("scores", bins=20) for each in series]
    highest = max(curve["end"][curve["positives"] + curve["negatives"] > 0].max() for curve in curves)
    return next(zoom for zoom in (20, 10, 5, 2, 1) if highest <= 1.001 / zoom)


def _score_axis(canvas: Canvas, series: list[Series], zoom: int) -> None:
    """Over all probabilities, or else over the scores that occur; with a line at each threshold."""
    ax = canvas.ax
    ax.margins(x=0)
    cuts = {each.result.threshold: each for each in series if each.label == each.result.positive}
    for cut, each in cuts.items():
        if cut is not None and np.isfinite(cut):
            shade = colour(each.index) if len(cuts) > 1 else GREY
            line = ax.axvline(cut, gid=OPERATING_POINT, **reference(color=shade))
            canvas.key(
                line, f"Threshold {cut:.4g}{(', off the scale' if zoom > 1 and cut * zoom > 1 else '')}"
            )
    if _are_probabilities(series):
        ax.set_xlim(0, 1 / zoom)
