"""What all figures share: the axes, the colours, the legend and the caption."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend_handler import HandlerTuple
from matplotlib.transforms import Affine2D, ScaledTranslation, blended_transform_factory, offset_copy

from fourfold.errors import InputError
from fourfold.views.figures.text import literal, widest
from fourfold.wording import quote

# Okabe and Ito's colours for colour-blind readers, without the yellow that fades on white.
BLUE, VERMILION = "#0072b2", "#d55e00"
_COLOURS = (BLUE, VERMILION, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)))
_MARKERS = "osD^vPX"
GREY, FAINT = "#767676", "#76767630"
POINTS_PER_INCH = 72
_MARGIN = 0.08  # inches


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def marker(index: int) -> str:
    return _MARKERS[(index + index // len(_COLOURS)) % len(_MARKERS)]


def stroke(index: int) -> dict[str, Any]:
    """Dashes tell lines apart once the colours run out."""
    return dict(color=colour(index), linestyle=_DASHES[index // len(_COLOURS) % len(_DASHES)], linewidth=1.6)


def reference(**changes: Any) -> dict[str, Any]:
    """The look of a line that the results are held against."""
    return dict(color=GREY, linewidth=1, linestyle=(0, (3, 3)), zorder=1.5) | changes


def small() -> float:
    """The size of all text but the axis titles."""
    return 0.9 * FontProperties().get_size_in_points()


def require_count(option: str, value: Any, most: int) -> None:
    if not (isinstance(value, Integral) and 1 <= int(value) <= most):
        raise InputError(f"`{option}=` must be a whole number from 1 to {most:,}, not {quote(value)}.")


class Canvas:
    """The user's axes, or a new figure that grows around a plot area of the size that is asked for."""

    ax: Axes

    def __init__(self, ax: Axes | None, new_figure: Callable[..., Figure]) -> None:
        self._given, self._new_figure = ax, new_figure
        self._entries: list[tuple[Any, str]] = []
        self.sentences: list[str] = []
        self.is_full = False  # whether a legend would hide something anywhere in the plot area
        self.scale = "linear"
        self.headroom = 0.0  # points over the plot area that the caption must leave free

    def open(self, width: float, height: float) -> Axes:
        """The size is in points, for text of the usual size."""
        if self._given is None:
            inches = FontProperties().get_size_in_points() / 10 / POINTS_PER_INCH
            figure = self._new_figure(figsize=(width * inches, height * inches), layout="none")
            self.ax = figure.add_subplot()
            self.ax.set_position((0, 0, 1, 1))
        else:
            self.ax = self._given
        self.ax.spines[["top", "right"]].set_visible(False)
        self.ax.spines[["left", "bottom"]].set_color(GREY)
        self.ax.tick_params(color=GREY, labelsize=small(), length=3)
        self.ax.set_axisbelow(True)
        self.ax.patch.set_gid("area")
        return self.ax

    @property
    def room(self) -> tuple[float, float]:
        """The plot area's width and height in points."""
        box, points = self.ax.bbox, POINTS_PER_INCH / self.ax.figure.dpi
        return box.width * points, box.height * points

    def titles(self, x: str, y: str = "") -> None:
        self.ax.set_xlabel(x, **literal(x))
        self.ax.set_ylabel(y, **literal(y))

    def key(self, handle: Artist | tuple[Artist, ...], text: str) -> None:
        """Add a line to the legend."""
        self._entries.append((handle, text))

    def caption(self, sentence: str) -> None:
        """Say over the plot what a reader could not tell from it."""
        self.sentences.append(sentence)

    def beside(self, y: float, text: str, across: float = 8, **style: Any) -> None:
        """Text to the right of the plot area."""
        where = offset_copy(self.ax.get_yaxis_transform(), self._figure, across, units="points")
        self.ax.text(1, y, text, transform=where, va="center_baseline", **literal(text), **style)

    def finish(self) -> Axes:
        if self.sentences:
            self._write_caption()
        if self._entries:
            self._legend()
        if self._given is None:
            self._grow()
        return self.ax

    @property
    def _figure(self) -> Figure:
        figure = self.ax.get_figure(root=True)
        assert figure is not None
        return figure

    def _write_caption(self) -> None:
        """The title is left to the user. Matplotlib lifts it over inset axes, so empty ones go here."""
        ax, lines = self.ax, self._wrapped(" ".join(self.sentences))
        points = Affine2D().scale(1 / POINTS_PER_INCH) + self._figure.dpi_scale_trans
        corner = ScaledTranslation(0, 1, ax.transAxes)  # type: ignore[arg-type]
        over = blended_transform_factory(ax.transAxes, points + corner)
        top = self.headroom + 8 + 1.3 * small() * len(lines)
        for number, line in enumerate(lines, 1):
            ax.text(0, top - 1.3 * small() * number, line, transform=over, fontsize=small(), **literal(line))
        ax.inset_axes((0, 0, 1, top), transform=over).set_axis_off()

    def _wrapped(self, text: str) -> list[str]:
        lines, room = [""], max(self.room[0], 20 * small())
        for word in text.split(" "):
            longer = f"{lines[-1]} {word}".lstrip()
            lines[-1:] = [longer] if widest([longer], small()) <= room else [lines[-1], word]
        return [*filter(None, lines)]

    def _legend(self) -> None:
        """Under the plot, where it hides nothing, unless nothing would make room for it there."""
        handles, texts = (list(each) for each in zip(*self._entries, strict=True))
        place: dict[str, Any] = dict(loc="best", framealpha=0.85, edgecolor="none")
        if self._given is None or self.is_full or self._figure.get_layout_engine() is not None:
            axis = self.ax.xaxis.get_tightbbox()
            assert axis is not None
            drop = (self.ax.bbox.y0 - axis.y0) / self._figure.dpi
            under = offset_copy(self.ax.transAxes, self._figure, y=-drop)
            columns = max(1, int((self.room[0] + 2 * small()) // (widest(texts, small()) + 3.8 * small())))
            place = dict(loc="upper left", bbox_to_anchor=(0, 0), bbox_transform=under, ncols=columns)
            place |= dict(frameon=False, borderpad=0, borderaxespad=0.5, columnspacing=1.4)
        style: dict[str, Any] = dict(fontsize=small(), handlelength=1.8, handletextpad=0.6, labelspacing=0.4)
        if any(isinstance(handle, tuple) for handle in handles):
            style |= dict(handlelength=4.5, handler_map={tuple: HandlerTuple(None, 0)})
        # The texts come afterwards, since Matplotlib drops those that start with an underscore.
        legend = self.ax.legend(handles, ["-"] * len(texts), **style, **place)
        for slot, text in zip(legend.get_texts(), texts, strict=True):
            slot.set(text=text, **literal(text))

    def _grow(self) -> None:
        figure, whole = self._figure, self.ax.get_tightbbox()
        assert whole is not None
        whole = whole.padded(_MARGIN * figure.dpi)
        corner, size = (
            np.subtract(self.ax.bbox.p0, whole.p0) / whole.size,
            np.divide(self.ax.bbox.size, whole.size),
        )
        figure.set_size_inches(whole.width / figure.dpi, whole.height / figure.dpi)
        self.ax.set_position((corner[0], corner[1], size[0], size[1]))
        self.ax.set_in_layout(True)  # set_position took it out
