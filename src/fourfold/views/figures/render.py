"""From a kind of figure to axes, or to the bytes of a file."""

import inspect
import io
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.text import Text

from fourfold.errors import InputError
from fourfold.results.result import Result
from fourfold.results.tasks import Boxes
from fourfold.views.figures import boxes, curves, matrix, rows, scores
from fourfold.views.figures.canvas import Canvas
from fourfold.views.figures.inline import for_page
from fourfold.views.figures.kinds import chosen_kind, models_of
from fourfold.views.figures.text import undrawable
from fourfold.wording import listing, quote

_DRAW: dict[str, Callable[..., None]] = {
    "matrix": matrix.matrix,
    "confusions": rows.confusions,
    "roc": curves.roc,
    "pr": curves.pr,
    "det": curves.det,
    "gain": curves.gain,
    "calibration": scores.calibration,
    "decision": scores.decision,
    "thresholds": scores.thresholds,
    "scores": scores.scores,
    "metrics": rows.metrics,
    "groups": rows.groups,
}
_DRAW_BOXES: dict[str, Callable[..., None]] = {"pr": boxes.pr, "thresholds": boxes.thresholds}
# Text stays text that can be searched and edited, and a file depends on nothing but the result.
_FOR_FILES: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "fourfold", "pdf.fonttype": 42}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_DPI = 200
_SETTINGS = threading.Lock()  # Matplotlib has one set of them for all threads


def plot(result: Result, kind: str | None, ax: Axes | None, options: dict[str, Any]) -> Axes:
    if ax is not None:
        if not isinstance(ax, Axes):
            raise InputError(f"`ax=` must be one Matplotlib Axes, not a {type(ax).__name__}.")
        return _draw(result, kind, Canvas(ax, Figure), options)
    from matplotlib import pyplot

    ax = _draw(result, kind, Canvas(None, pyplot.figure), options)
    _figure_of(ax).set_layout_engine("constrained")  # so that a title which the user adds finds room
    return ax


def image(result: Result, kind: str | None, form: str, options: dict[str, Any]) -> bytes:
    return _rendered(result, kind, form, options)[1]


def inline(result: Result, kind: str, prefix: str | None, options: dict[str, Any]) -> str:
    canvas, content = _rendered(result, kind, "svg", options)
    return for_page(content, kind, prefix, canvas)


def _rendered(result: Result, kind: str | None, form: str, options: dict[str, Any]) -> tuple[Canvas, bytes]:
    content, canvas = io.BytesIO(), Canvas(None, _svg_figure if form == "svg" else Figure)
    with _own_settings():
        figure = _figure_of(_draw(result, kind, canvas, options))
        texts = [] if form == "svg" else figure.findobj(Text)  # in SVG, the reader's fonts draw the text
        lacking = undrawable("".join(text.get_text() for text in texts))
        if any(len(text.get_fontfamily()) > 1 for text in texts):
            matplotlib.rcParams["pdf.fonttype"] = 3  # a fallback may be OpenType, which type 42 cannot hold
        figure.savefig(content, format=form, dpi=_DPI, metadata=_UNDATED[form])
    if lacking:
        warnings.warn(f"No installed font has {listing(lacking)}. Install one, or write SVG.", stacklevel=2)
    return canvas, content.getvalue()


def _svg_figure(**arguments: Any) -> Figure:
    """At the resolution of SVG, so that text is measured once for both the layout and the drawing."""
    return FigureCanvasSVG(Figure(dpi=72, **arguments)).figure


@contextmanager
def _own_settings() -> Iterator[None]:
    usual = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with _SETTINGS, matplotlib.rc_context(usual | _FOR_FILES), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def _draw(result: Result, kind: str | None, canvas: Canvas, options: dict[str, Any]) -> Axes:
    kind = chosen_kind(result, kind)
    draw = _DRAW_BOXES.get(kind, _DRAW[kind]) if isinstance(result, Boxes) else _DRAW[kind]
    known = [*inspect.signature(draw).parameters][2:]
    if unknown := [option for option in options if option not in known]:
        raise InputError(
            f"The figure {quote(kind)} has no option {quote(unknown[0])}, only {listing(known)}."
        )
    draw(canvas, models_of(result), **options)
    return canvas.finish()


def _figure_of(ax: Axes) -> Figure:
    assert isinstance(ax.figure, Figure)
    return ax.figure
