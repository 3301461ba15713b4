"""Figures of a detector over its score threshold."""

from collections.abc import Sequence
from typing import Any

from fourfold.metrics.requests import parse_request
from fourfold.results.tasks import Boxes
from fourfold.views.figures.canvas import Canvas, reference, stroke
from fourfold.views.figures.curves import square
from fourfold.views.figures.kinds import Models
from fourfold.views.figures.scores import wide
from fourfold.views.figures.series import POINTS
from fourfold.views.figures.text import name


def thresholds(canvas: Canvas, models: Models, label: Any = None, metrics: Sequence[str] = ()) -> None:
    result = _result(canvas, models, label)
    texts = [metrics] if isinstance(metrics, str) else [*(metrics or ("recall", "precision", "f1"))]
    curve = result.curve_columns(label, texts, None, POINTS)
    ax = wide(canvas, "Threshold: the lowest score that counts", "Value")
    declared = [parse_request(text)[0] for text in texts]
    for index, (text, metric) in enumerate(zip(texts, declared, strict=True)):
        (line,) = ax.plot(
            curve["threshold"], curve[text], drawstyle="steps-post", clip_on=False, **stroke(index)
        )
        canvas.key(line, text if "[" in text else metric.title.partition(" (")[0])
    assert result.threshold is not None
    canvas.key(ax.axvline(result.threshold, **reference()), f"Threshold {result.threshold:.4g}")
    if all(metric.bounds == (0, 1) for metric in declared):
        ax.set_ylim(0, 1)
    if ((curve["threshold"] >= 0) & (curve["threshold"] <= 1)).all():
        ax.set_xlim(0, 1)


def pr(canvas: Canvas, models: Models, label: Any = None) -> None:
    result = _result(canvas, models, label)
    assert result.threshold is not None
    ax = square(canvas, "Actual boxes that are found (recall)", "Predicted boxes that are right (precision)")
    curve, used = (
        result.curve_columns(label, ("recall", "precision"), at, POINTS) for at in (None, [result.threshold])
    )
    ax.plot(curve["recall"], curve["precision"], drawstyle="steps-pre", clip_on=False, **stroke(0))
    (point,) = ax.plot(used["recall"], used["precision"], "o", color=stroke(0)["color"], clip_on=False)
    canvas.key(point, f"Threshold {result.threshold:.4g}")


def _result(canvas: Canvas, models: Models, label: Any) -> Boxes:
    (result,) = models.values()
    assert isinstance(result, Boxes)
    which = "All classes together" if label is None else f"Class {name(label)}"
    canvas.caption(f"{which}, at an IoU of {result.analysis.options.iou:g}.")
    return result
