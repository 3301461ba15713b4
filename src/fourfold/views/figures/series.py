"""The lines of a figure of scores: one for each model, or for each of a few classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fourfold.arrays import Floats
from fourfold.results.evaluation import Evaluation
from fourfold.views.figures.canvas import GREY, Canvas, colour, stroke
from fourfold.views.figures.kinds import Models
from fourfold.views.figures.text import name, names
from fourfold.views.numbers import figures, level_text, with_interval

POINTS = 300
MOST_BANDS = 3
_ALL_CLASSES_UP_TO = 10
_WEAKEST = 6
_BAND_OPACITY = 0.16


@dataclass
class Series:
    name: str  # empty if it is alone
    result: Evaluation
    label: Any
    index: int
    peers: int  # the number of lines, with this one

    def curve(self, kind: str, **options: Any) -> dict[str, Floats]:
        frame = self.result.curve(kind, label=self.label, **{"points": POINTS, **options})
        return {column.name: column.to_numpy() for column in frame}

    def summed_up(self, metric: str, title: str) -> str:
        """Its name and a metric, with the interval if there are few lines."""
        estimate = self.result.metric(metric, label=self.label)
        value = with_interval(estimate) if self.peers <= MOST_BANDS else figures(estimate, interval=False)[0]
        return f"{self.name}: {title} {value}" if self.name else f"{title[0].upper()}{title[1:]} {value}"

    def line(self, canvas: Canvas, x: Floats, y: Floats, text: str, **style: Any) -> Line2D:
        (line,) = canvas.ax.plot(x, y, **{**stroke(self.index), "zorder": 3, **style})
        if text:
            canvas.key(line, text)
        return line

    def band(self, canvas: Canvas, x: Floats, low: Floats, high: Floats, **style: Any) -> None:
        if self.peers <= MOST_BANDS:
            canvas.ax.fill_between(
                x, low, high, color=colour(self.index), alpha=_BAND_OPACITY, linewidth=0, **style
            )


def series_of(canvas: Canvas, models: Models, label: Any, one_class: bool = False) -> list[Series]:
    """Where there are too many classes to draw, the weakest are taken, and the caption says so."""
    first = next(iter(models.values()))
    labels = first.scored_labels(label)
    one_class = one_class or len(models) > 1
    noun, nouns, rest = "Class", "classes", " against the rest"
    if first.traits.has_label_sets:
        noun, nouns, rest = "Label", "labels", ""
    if len(labels) > (1 if one_class else _ALL_CLASSES_UP_TO):
        areas = [estimate.value for estimate in first.per_class("roc_auc", labels=labels).values()]
        weakest = [labels[i] for i in np.argsort(areas, kind="stable")[: 1 if one_class else _WEAKEST]]
        which = f"{noun} {name(weakest[0])}, which has" if one_class else f"The {_WEAKEST} {nouns} with"
        canvas.caption(f"{which} the lowest ROC AUC of {len(labels):,}{',' if rest else ''}{rest}.")
        labels = weakest
    elif len(labels) > 1:
        canvas.caption(f"Each {noun.lower()}{rest}.")
    elif labels == [None]:
        canvas.caption("Whichever class is predicted.")
    elif labels == [first.positive] and len(first.labels) == 2:
        canvas.caption(f"Positive class: {name(labels[0])}")
    else:
        canvas.caption(f"{noun} {name(labels[0])}{rest}.")
    if len(labels) > 1:
        each = [(text, first, label) for text, label in zip(names(labels), labels, strict=True)]
    else:
        each = [
            (text, result, labels[0]) for text, result in zip(names(models), models.values(), strict=True)
        ]
    return [Series(*parts, index, len(each)) for index, parts in enumerate(each)]


def key_to_bands(canvas: Canvas, series: list[Series]) -> None:
    if len(series) <= MOST_BANDS:
        patch = Patch(color=colour(0) if len(series) == 1 else GREY, alpha=_BAND_OPACITY, linewidth=0)
        canvas.key(patch, f"{level_text(series[0].result.level)} at each point")
