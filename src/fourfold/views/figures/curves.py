"""Curves of one rate against another, over all thresholds."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator, PercentFormatter

from fourfold.views.figures.canvas import FAINT, GREY, Canvas, colour, reference
from fourfold.views.figures.inline import OPERATING_POINT
from fourfold.views.figures.kinds import Models
from fourfold.views.figures.series import Series, key_to_bands, series_of
from fourfold.views.numbers import percent

SIDE = 250
_RECALL = "Positives found (recall)"
_FALSE_ALARMS = "Negatives flagged (false positive rate)"
_DET_TICKS = (0.0001, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95)


def roc(canvas: Canvas, models: Models, label: Any = None) -> None:
    series = series_of(canvas, models, label)
    ax = square(canvas, _FALSE_ALARMS, _RECALL)
    for each in series:
        curve = each.curve("roc")
        each.line(canvas, curve["fpr"], curve["tpr"], each.summed_up("roc_auc", "AUC"), clip_on=False)
        each.band(canvas, curve["fpr"], curve["low"], curve["high"])
    key_to_bands(canvas, series)
    _mark(canvas, series, "fpr", "recall")
    canvas.key(ax.plot([0, 1], [0, 1], **reference())[0], "Chance")


def pr(canvas: Canvas, models: Models, label: Any = None) -> None:
    """In steps, as average precision sums it: a straight line between two points would flatter."""
    series = series_of(canvas, models, label)
    ax = square(canvas, _RECALL, "Flags that are right (precision)")
    for each in series:
        curve = each.curve("pr")
        recall = np.r_[0, curve["recall"]]
        precision, low, high = (np.r_[curve[name][:1], curve[name]] for name in ("precision", "low", "high"))
        text = each.summed_up("average_precision", "AP" if each.name else "average precision")
        each.line(canvas, recall, precision, text, drawstyle="steps-pre", clip_on=False)
        each.band(canvas, recall, low, high, step="pre")
    key_to_bands(canvas, series)
    _mark(canvas, series, "recall", "precision")
    if (share := _prevalence(series)) is not None:
        canvas.key(ax.axhline(share, **reference()), f"Chance: {percent(share)}")


def det(canvas: Canvas, models: Models, label: Any = None) -> None:
    """On probit scales, where normally distributed scores give a straight line."""
    from scipy.special import ndtr, ndtri

    series = series_of(canvas, models, label)
    curves = [each.curve("det") for each in series]
    ax = square(canvas, _FALSE_ALARMS, "Positives missed (false negative rate)")
    rates = np.concatenate([curve[rate] for curve in curves for rate in ("fpr", "fnr")])
    least = rates[rates > 0].min(initial=0.01)
    ticks = [tick for tick in _DET_TICKS if tick * 10 > least]
    ends = ticks[0], ticks[-1]
    if len(ticks) == len(_DET_TICKS):
        del ticks[1]  # its text would touch the first
    probit: Any = (lambda rate: ndtri(np.clip(rate, 1e-9, 1 - 1e-9)), ndtr)
    ax.set_xscale("function", functions=probit)
    ax.set_yscale("function", functions=probit)
    canvas.scale = "probit"
    for axis in ax.xaxis, ax.yaxis:
        axis.set_ticks(ticks, [f"{100 * tick:g}%" for tick in ticks], usetex=False)
        axis.set_minor_locator(NullLocator())
    ax.set(xlim=ends, ylim=ends)
    for each, curve in zip(series, curves, strict=True):
        text = each.summed_up("equal_error_rate", "EER" if each.name else "equal error rate")
        each.line(canvas, curve["fpr"], curve["fnr"], text)
    _mark(canvas, series, "fpr", "fnr")
    canvas.key(ax.plot([0.001, 0.999], [0.999, 0.001], **reference())[0], "Chance")


def gain(canvas: Canvas, models: Models, label: Any = None) -> None:
    series = series_of(canvas, models, label)
    ax = square(canvas, "Rows flagged, highest scores first", _RECALL)
    for each in series:
        curve = each.curve("gain")
        each.line(canvas, curve["selected"], curve["gain"], each.name or "Model", clip_on=False)
    _mark(canvas, series, "detection_prevalence", "recall")
    if (share := _prevalence(series)) is not None:
        (best,) = ax.plot([0, share, 1], [0, 1, 1], **reference(linestyle=":", clip_on=False))
        canvas.key(best, "Perfect ranking")
    canvas.key(ax.plot([0, 1], [0, 1], **reference())[0], "Chance")


def square(canvas: Canvas, x: str, y: str) -> Axes:
    """Both axes run from 0% to 100%."""
    ax = canvas.open(SIDE, SIDE)
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.grid(color=FAINT, linewidth=0.6)
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    canvas.titles(x, y)
    return ax


def _prevalence(series: list[Series]) -> float | None:
    """None if the lines are of different classes."""
    first = series[0]
    return first.result.shares[first.label] if first.label == series[-1].label else None


def _mark(canvas: Canvas, series: list[Series], x: str, y: str) -> None:
    """Where each model's own answers lie. A tuned threshold is shown on the curve that it was read from."""
    style: dict[str, Any] = dict(marker="o", markersize=7, markeredgecolor="white", linestyle="none")
    marked = [each for each in series if each.result.has_matrix and each.label == each.result.positive]
    for each in marked:
        result = each.result.same_data or each.result
        at = np.clip([result[x].value, result[y].value], *canvas.ax.get_xlim())
        canvas.ax.plot(*at, color=colour(each.index), clip_on=False, zorder=4, gid=OPERATING_POINT, **style)
    if marked:
        cuts = {each.result.threshold for each in marked}
        text = "At its threshold" if len(cuts) > 1 else "Its predictions"
        if len(cuts) == 1 and (cut := cuts.pop()) is not None:
            text = f"At threshold {cut:.4g}"
        canvas.key(Line2D([], [], color=colour(0) if len(series) == 1 else GREY, **style), text)
