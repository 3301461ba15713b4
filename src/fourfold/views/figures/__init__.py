"""Figures. Importing this package does not load Matplotlib; drawing does."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from fourfold.results.result import Result
from fourfold.views.figures.kinds import KINDS, kinds_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["KINDS", "image", "kinds_of", "plot", "svg"]


def plot(result: Result, kind: str | None = None, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw on `ax`, or else on a new pyplot figure, in the user's own Matplotlib style."""
    from fourfold.views.figures import render

    return render.plot(result, kind, ax, options)


def image(result: Result, kind: str | None, form: str, **options: Any) -> bytes:
    """The content of an "svg", "png" or "pdf" file."""
    from fourfold.views.figures import render

    return render.image(result, kind, form, options)


def svg(result: Result, kind: str, *, prefix: str | None = None, **options: Any) -> str:
    """An `<svg>` element for a page: the same for the same result, with no style sheet and no links.

    Every id starts with `prefix`, which by default differs from figure to figure. The plot area is the
    group `PREFIX-area`, of class `plot-area`; its `data-x` and `data-y` hold the values at its left and
    right, and at its bottom and top, and its `data-scale` is "linear" or "probit". What marks the
    result's own threshold has the class `operating-point`.
    """
    from fourfold.views.figures import render

    return render.inline(result, kind, prefix, options)
