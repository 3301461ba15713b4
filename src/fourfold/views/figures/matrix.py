"""The confusion matrix: right answers in blue and errors in red, by their share of the actual class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.colors import Colormap, LinearSegmentedColormap
from matplotlib.patches import Patch

from fourfold.analysis.class_order import Excerpt, confusion_order, most_confused
from fourfold.analysis.matrix import NORMALIZATIONS
from fourfold.arrays import Floats, Ints
from fourfold.errors import InputError
from fourfold.results.evaluation import Evaluation
from fourfold.views.figures.canvas import FAINT, GREY, Canvas, require_count, small
from fourfold.views.figures.kinds import Models
from fourfold.views.figures.text import literal, names, widest
from fourfold.views.matrix import MOST_CLASSES
from fourfold.views.numbers import amount, percent
from fourfold.wording import quote, require_choice, suggestion

_RIGHT = LinearSegmentedColormap.from_list("right", ["#f1f7fb", "#6fb1d8", "#005a8f"])
_WRONG = LinearSegmentedColormap.from_list("wrong", ["#fef4ec", "#f3a263", "#a63c00"])
_ALL_UP_TO, _OF_MORE, _LIMIT = 80, 30, 2000
_MOST_NUMBERS = 450
_LEAST_SHARES = (0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5)
_MOST_SHAPES = 1200
_SMALLEST_TEXT = 4.5
_DIGIT = 0.64  # of the font size
_LARGEST_SIDE = 800
_REST = "(the rest)"
_WHOLES = {"actual": "the actual class", "predicted": "the predicted class", "all": "all rows"}


def matrix(
    canvas: Canvas,
    models: Models,
    labels: Sequence[Any] | None = None,
    most: int | None = None,
    order: str | None = None,
    normalize: str | None = None,
    cmap: str | Colormap | None = None,
) -> None:
    """In a comparison, each actual class has a row for each model."""
    require_choice("normalize", normalize, NORMALIZATIONS)
    shades = _colour_map(cmap)
    results = [*models.values()]
    first, matrices = results[0], [result.matrix for result in results]
    shown = _classes(canvas, first, len(models), labels, most, order)
    columns = max((each.columns for each in matrices), key=len)
    other = columns[len(first.labels) :]
    rest = [_REST] if len(shown) < len(first.labels) else []
    parts = [Excerpt.of(each, shown, bool(other)) for each in matrices]
    own = names(columns[position] for position in shown)
    grid = _Grid(canvas, parts, len(shown), own + rest, [*own, *names(other), *rest], normalize, shades)
    canvas.is_full = True
    grid.paint()
    grid.write_axes()
    if grid.size >= _SMALLEST_TEXT:
        grid.write_totals(names(models, 20))
    if not grid.write_cells():
        grid.colour_key()
    if normalize:
        canvas.caption(f"Cells are shares of {_WHOLES[normalize]}.")
    else:
        canvas.caption("Shaded by share of the actual class.")
    if grid.least_share:
        canvas.caption(f"Cells under {100 * grid.least_share:g}% have no number.")
    counts = "Totals" if normalize else "Numbers"
    if first.weighted:
        canvas.caption(f"{counts} are sums of weights.")
    if first.same_data is not None:
        canvas.caption(f"{counts} are means over folds.")
    canvas.titles("Predicted class", "Actual class")


def _colour_map(cmap: Any) -> Colormap | None:
    if cmap is None or isinstance(cmap, Colormap):
        return cmap
    if not (isinstance(cmap, str) and cmap in colormaps):
        raise InputError(
            f"`cmap=` must be a Matplotlib colour map or its name, such as 'Blues', not {quote(cmap)}."
            + suggestion(str(cmap), colormaps)
        )
    return colormaps[cmap]


def _shares(part: Excerpt, normalize: str | None) -> Floats:
    if normalize in (None, "actual"):
        return part.shares
    totals = part.predicted_totals if normalize == "predicted" else part.actual_totals.sum()
    shares: Floats = part.counts / np.where(totals > 0, totals, 1)
    return shares


def _classes(
    canvas: Canvas, result: Evaluation, models: int, labels: Any, most: int | None, order: str | None
) -> Ints:
    size = len(result.labels)
    require_choice("order", order, ("labels", "confusion"))
    if most is None:
        most = size if size * models <= _ALL_UP_TO else max(_OF_MORE // models, 2)
    require_count("most", most, _LIMIT)
    shown: Ints = np.arange(size)
    if labels is not None:
        listed = [labels] if isinstance(labels, str) or not np.iterable(labels) else labels
        shown = np.array(
            [*dict.fromkeys(result.traits.classes.position(each, "`labels=`") for each in listed)]
        )
        if not 0 < len(shown) <= _LIMIT:
            raise InputError(f"`labels=` must name from 1 to {_LIMIT:,} classes.")
    elif most < size:
        shown = most_confused(result.matrix, most)
        canvas.caption(f"The {most:,} with the largest confusions, of {result.matrix.extent}.")
    if order == "confusion" or (order is None and labels is None and size > MOST_CLASSES):
        ordered = confusion_order(result.matrix, shown)
        if (ordered != np.sort(shown)).any():
            canvas.caption("Confused classes sit together.")
        return ordered
    return shown


class _Grid:
    """A cell is one unit wide and high, and the first has its corner at the origin."""

    def __init__(
        self,
        canvas: Canvas,
        parts: list[Excerpt],
        classes: int,
        rows: list[str],
        columns: list[str],
        normalize: str | None,
        cmap: Colormap | None,
    ) -> None:
        self.canvas, self.parts, self.classes, self.rows, self.columns = canvas, parts, classes, rows, columns
        self.models, self.normalize, self.cmap = len(parts), normalize, cmap
        self.counts, self.shares = (
            np.stack(each, axis=1).reshape(-1, len(columns))
            for each in ([part.counts for part in parts], [_shares(part, normalize) for part in parts])
        )
        self.numbers = self.shares.copy() if normalize else self.counts
        self.as_text = percent if normalize else amount
        self.shares[classes * self.models :] = 0  # the rest is no class, so it has no shade
        self.darkest = (normalize == "all" and self.shares.max()) or 1  # the share that has the last colour
        self.least_share = 0.0  # of a cell that has its number written
        self.is_small = len(columns) <= MOST_CLASSES
        self.has_shares = len(columns) <= 6
        digits = len(self.as_text(self.numbers[: classes * self.models].max()))
        self.ax = canvas.open(*self._wanted(digits))
        # Half a cell of margin would be too much for two classes, so the totals lie outside the axes.
        self.ax.set(xlim=(0, len(columns)), ylim=(len(self.counts), 0))
        self.width, self.height = canvas.room[0] / len(columns), canvas.room[1] / len(self.counts)
        self.size = min(small(), 0.72 * self.height, 0.72 * self.width)

    def _wanted(self, digits: int) -> tuple[float, float]:
        across = len(self.columns)
        if self.is_small:
            width = max(190 / across, 46 if self.has_shares else 28, 6.2 * digits + 12)
            height = (
                max(190 / across, 28 + 8 * self.has_shares)
                if self.models == 1
                else max(150 / len(self.counts), 15)
            )
            return max(width, 78 * (self.has_shares and self.models > 1)) * across, height * len(self.counts)
        side = min(max(480 / across, 11), 24, _LARGEST_SIDE / across)
        width = max(side, min(4.6 * digits + 2, _LARGEST_SIDE / across))
        return width * across, min(side, 15 if self.models > 1 else side) * len(self.counts)

    def paint(self) -> None:
        ax, (row, column) = self.ax, np.nonzero(self.shares)
        corners = np.column_stack([column, row])[:, None] + np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        colours, is_tiny = self._colours(row, column), self.width < 2
        cells = PolyCollection(
            list(corners),
            facecolors=colours,
            edgecolors=colours if is_tiny else "none",  # an outline keeps a speck from vanishing
            linewidths=0.8 * is_tiny,
            rasterized=len(row) > _MOST_SHAPES,
        )
        ax.add_collection(cells, autolim=False)
        ax.grid(False)
        if self.cmap is not None:
            ax.set_facecolor(self.cmap(0.0))  # of the empty cells
        ax.spines[:].set(visible=True, color=FAINT)
        if self.size >= _SMALLEST_TEXT:
            step = 1 if len(self.columns) <= _OF_MORE + 2 else 5
            look: dict[str, Any] = dict(color=FAINT, linewidth=0.6)
            ax.vlines(range(step, len(self.columns), step), 0, len(self.counts), **look)
            step *= self.models
            ax.hlines(range(step, len(self.counts), step), 0, len(self.columns), **look)

    def write_axes(self) -> None:
        ax, size = self.ax, self.size
        ax.tick_params(length=0, pad=5)
        if size < _SMALLEST_TEXT:
            ax.set(xticks=[], yticks=[])
            return
        style = dict(fontsize=size, **literal(*self.columns))
        ax.set_yticks((np.arange(len(self.rows)) + 0.5) * self.models, self.rows, **style)
        if widest(self.columns, size) > self.width - 4:
            slant = 40 if self.width >= 2.2 * size else 90
            style |= dict(rotation=slant, ha="right", va="center", rotation_mode="anchor")
        ax.set_xticks(np.arange(len(self.columns)) + 0.5, self.columns, **style)

    def write_totals(self, models: list[str]) -> None:
        """Of each actual class on the right and, where they fit, of each predicted class on top."""
        canvas = self.canvas
        look: dict[str, Any] = dict(fontsize=self.size, color=GREY)
        totals = [*map(amount, self.parts[0].actual_totals.tolist())]
        start = 8 + (widest(models, self.size) + 10) * (self.models > 1)
        end = start + _DIGIT * self.size * max(4, *map(len, totals))
        for row, total in enumerate(totals):
            canvas.beside((row + 0.5) * self.models, total, end, ha="right", **look)
        for row in range(len(self.counts) * (self.models > 1)):
            canvas.beside(row + 0.5, models[row % self.models], fontsize=self.size)
        line = 1.35 * self.size / self.height
        below = [[*map(amount, part.predicted_totals.tolist())] for part in self.parts]
        longest = _DIGIT * self.size * max(len(text) for each in below for text in each)
        is_upright = longest > self.width - 2
        canvas.headroom = 4 + (longest + 2 if is_upright else 1.35 * self.size * self.models)
        if is_upright and self.models > 1:
            below, canvas.headroom = [], 4 + 1.35 * self.size
        for index, texts in enumerate(below):
            y = -line * (self.models - index - 0.4)
            place: dict[str, Any] = dict(y=y, ha="center", va="center_baseline")
            if is_upright:
                place = dict(y=-4 / self.height, ha="left", va="center", rotation=90, rotation_mode="anchor")
            for column, text in enumerate(texts):
                self.ax.text(column + 0.5, s=text, **place, **look)
            if self.models > 1:
                canvas.beside(y, models[index], **look)
        canvas.beside(-0.6 * line, "Total", end, ha="right", **look)

    def write_cells(self) -> bool:
        """Each count that fits its cell, or of too many those with the largest shares.

        True if each has its share too.
        """
        row, column = np.nonzero(np.ones_like(self.counts) if self.has_shares else self.counts)
        if self.size < _SMALLEST_TEXT:
            return False
        shares = self.shares[row, column]
        self.least_share = next((s for s in _LEAST_SHARES if (shares >= s).sum() <= _MOST_NUMBERS), 1)
        row, column = row[shares >= self.least_share], column[shares >= self.least_share]
        usual = min(small() * (1.35 if self.height > 6 * small() else 1), 0.6 * self.height)
        usual = min(usual, self.width / (2 * _DIGIT + 0.5))
        has_both = self.has_shares and not self.normalize
        stacked = has_both and self.height >= 2.6 * small() and self.width >= 4.4 * small()
        inline = has_both and not stacked and self.width >= 8 * small()
        texts = [*map(self.as_text, self.numbers[row, column].tolist())]
        for y, x, text, fill in zip(row, column, texts, self._colours(row, column), strict=True):
            share = self.shares[y, x]
            text += f" ({percent(share)})" if inline and share else ""
            size = min(usual, (self.width - 1.5) / (_DIGIT * len(text)))
            if size < _SMALLEST_TEXT:
                continue
            ink = GREY if not share and self.cmap is None else "white" if _is_dark(fill) else "black"
            look: dict[str, Any] = dict(color=ink, ha="center", va="center_baseline", in_layout=False)
            lift = 0.65 * small() / self.height if stacked and share else 0
            self.ax.text(x + 0.5, y + 0.5 - lift, text, fontsize=size, usetex=False, **look)
            if lift:
                self.ax.text(
                    x + 0.5,
                    y + 0.5 + lift,
                    percent(share),
                    fontsize=min(0.9 * small(), size),
                    usetex=False,
                    **look,
                )
        return stacked or inline or (self.has_shares and bool(self.normalize))

    def colour_key(self) -> None:
        depths = np.array([0.01, 0.1, 0.5, 1])
        shares = ", ".join(f"{float(f'{100 * self.darkest * depth:.2g}'):g}" for depth in depths)
        maps = {" right": _RIGHT, " wrong": _WRONG} if self.cmap is None else {"": self.cmap}
        for word, shades in maps.items():
            self.canvas.key(tuple(map(_swatch, shades(np.sqrt(depths)))), f"{shares}%{word}")

    def _colours(self, row: Ints, column: Ints) -> Floats:
        """By the square root, so that an error of a few percent shows."""
        depth = np.sqrt(self.shares[row, column] / self.darkest)
        if self.cmap is not None:
            return np.asarray(self.cmap(depth))
        colours: Floats = np.where((row // self.models == column)[:, None], _RIGHT(depth), _WRONG(depth))
        return colours


def _swatch(shade: Floats) -> Patch:
    return Patch(facecolor=tuple(shade), linewidth=0)


def _is_dark(fill: Floats) -> bool:
    """Whether white reads better on it than black, by WCAG's relative luminance."""
    return bool(fill[:3] ** 2.2 @ (0.2126, 0.7152, 0.0722) < 0.18)
