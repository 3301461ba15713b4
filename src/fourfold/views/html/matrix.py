"""The matrix that a reader explores: whole if it is small, and otherwise a few classes at a time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from rich.cells import cell_len

from fourfold.analysis.matrix import NORMALIZATIONS
from fourfold.arrays import Array, Ints
from fourfold.results.evaluation import Evaluation
from fourfold.summaries.keys import combine_keys
from fourfold.views.blocks import Table, shorten
from fourfold.views.evaluation import rate_texts
from fourfold.views.matrix import Layout, background_sentence, confusions_table
from fourfold.views.numbers import amount, percent, visible
from fourfold.views.terms import Terms

MOST_WHOLE = 14  # classes
WINDOW = 10
MOST_CELLS = 10_000
SHADES = 20
_CONFUSIONS = 30
_LONGEST_HEADING = 40
_ROOM = 90  # characters that fit side by side over the columns


@dataclass
class MatrixView:
    """Cells are listed with the errors first, from the largest down."""

    result: Evaluation
    terms: Terms
    mode: str = "count"
    most_cells: int = MOST_CELLS

    def __post_init__(self) -> None:
        self.source = self.terms.tabulated(self.result)
        self.matrix = self.source.matrix
        self.layout = Layout.of(self.matrix, self.terms)
        self.size = self.matrix.shape[0]
        self.zooms = self.size > MOST_WHOLE
        self.names = [visible(label) for label in self.matrix.columns]
        # Two classes have room to wrap their names.
        self.short = [shorten(name, _LONGEST_HEADING * (2 if self.size <= 2 else 1)) for name in self.names]
        cells = self.matrix.cells()
        self._actual, self._predicted, self._count = cells.actual, cells.predicted, cells.amounts["count"]
        self.data = self._data()

    @cached_property
    def confusions(self) -> Table:
        return confusions_table(self.matrix, _CONFUSIONS, self.terms)

    @cached_property
    def confused(self) -> list[tuple[int, int]]:
        top = self.matrix.confusions(_CONFUSIONS)
        return list(zip(top.actual.tolist(), top.predicted.tolist(), strict=True))

    @cached_property
    def shown(self) -> list[int]:
        """The classes that the page opens with: all, or those of the largest errors."""
        if not self.zooms:
            return self.layout.order
        ranked = dict.fromkeys([*(each for pair in self.confused for each in pair), *range(WINDOW)])
        return [each for each in ranked if each < self.size][:WINDOW]

    @property
    def background(self) -> str:
        return background_sentence(self.result.traits.classes)

    @property
    def columns(self) -> list[int]:
        return self.shown + list(range(self.size, self.matrix.shape[1]))

    @property
    def upright(self) -> bool:
        """Whether the columns' names are too long to lie side by side."""
        return self.size > 2 and (max(map(cell_len, self.short)) + 2) * len(self.columns) > _ROOM

    @property
    def omitted(self) -> int:
        return len(self._count) - len(self.kept)

    @property
    def axes(self) -> tuple[str, str]:
        """The titles of the rows and of the columns."""
        return self.layout.turned(self.terms.actual, self.terms.predicted)

    @property
    def wholes(self) -> dict[str, str]:
        """What a cell can be a share of."""
        if not self.terms.is_for_publication:
            return {"actual": "actual class", "predicted": "prediction"}
        actual, predicted = self.layout.turned("row", "column")
        return {"actual": actual, "predicted": predicted}

    def cell(self, row: int, column: int) -> tuple[str, int]:
        """Its text and its shade."""
        actual, predicted = self.layout.turned(row, column)
        at, data = self.places.get((actual, predicted)), self.data
        if at is None:
            return data["empty"][self.mode][actual if self.omitted else 0], 0
        return data["texts"][data["values"][self.mode][at]], data["shade"][at]

    def outcome(self, row: int, column: int) -> str:
        actual, predicted = self.layout.turned(row, column)
        positive = self.result.traits.classes.positive
        if self.size != 2 or positive is None or predicted >= 2 or not self.terms.has_truth:
            return ""
        return f"{actual == predicted} {'positive' if predicted == positive else 'negative'}".capitalize()

    def rate_name(self, position: int, rate: str) -> str:
        """What a class's recall or precision is called where there is a positive class and one other."""
        positive = self.result.traits.classes.positive
        if self.size != 2 or positive is None:
            return ""
        return {"recall": ("Specificity", "Sensitivity"), "precision": ("NPV", "PPV")}[rate][
            position == positive
        ]

    @cached_property
    def places(self) -> dict[tuple[int, int], int]:
        return {
            pair: at for at, pair in enumerate(zip(self.data["actual"], self.data["predicted"], strict=True))
        }

    @cached_property
    def kept(self) -> Ints:
        """Of too many cells: the diagonal, the ranked confusions, and each class's own largest errors."""
        right = self._actual == self._predicted
        kept = np.arange(len(right))
        if len(kept) > self.most_cells:
            order = np.lexsort((-self._count, self._actual))
            in_order = self._actual[order]
            place = kept - in_order.searchsorted(np.arange(self.size))[in_order]
            cells = combine_keys([self._actual, self._predicted], self.matrix.shape)
            ranked = np.isin(cells, [a * self.matrix.shape[1] + p for a, p in self.confused])
            kept = np.union1d(
                order[place < max(2, self.most_cells // self.size)], np.flatnonzero(right | ranked)
            )
        return kept[np.lexsort((-self._count[kept], right[kept]))]

    def _data(self) -> dict[str, Any]:
        """What the script needs. Each distinct text is given once, and cells point to it."""
        kept, matrix, texts = self.kept, self.matrix, dict[str, int]()
        amounts = {"count": self._count} | {
            by: matrix.normalize(by).cells().amounts["share"] for by in NORMALIZATIONS
        }
        values = {
            mode: [texts.setdefault(text, len(texts)) for text in _texts(mode, each[kept])]
            for mode, each in amounts.items()
        }
        row_totals, column_totals = self.layout.turned(matrix.actual_totals, matrix.predicted_totals)
        rates = () if self.terms.is_for_publication else ("recall", "precision")
        return {
            "size": self.size,
            "names": self.names,
            "short": None if self.short == self.names else self.short,
            "actual": self._actual[kept].tolist(),
            "predicted": self._predicted[kept].tolist(),
            "values": values,
            "texts": list(texts),
            # The root makes an error of a few percent visible.
            "shade": np.ceil(SHADES * np.sqrt(amounts["actual"][kept])).astype(int).tolist(),
            "empty": self._empty(),
            "isTurned": self.layout.has_answers_in_rows,
            "axes": [
                self.terms.actual,
                self.terms.predicted if self.terms.is_for_publication else "predicted",
            ],
            "wholes": self.wholes,
            "rowTotal": _texts("count", row_totals),
            "columnTotal": _texts("count", column_totals),
            "total": _amount(matrix.total),
            **{name: rate_texts(self.result, name, "\u2013") for name in rates},
        }

    def _empty(self) -> dict[str, list[str]]:
        """What stands in a cell that is not listed: zero, or for each class the most that it can hold."""
        if not self.omitted:
            return {"count": ["0"]} | {by: ["0"] for by in NORMALIZATIONS}
        rest = np.ones(len(self._count), bool)
        rest[self.kept] = False
        most = np.zeros(self.size, self._count.dtype)
        np.maximum.at(most, self._actual[rest], self._count[rest])
        limits = [f"\u2264{amount(each)}" if each else "0" for each in most.tolist()]
        return {"count": limits} | {
            by: ["?" if each else "0" for each in most.tolist()] for by in NORMALIZATIONS
        }


def _texts(mode: str, values: Array) -> list[str]:
    distinct, places = np.unique(values, return_inverse=True)
    texts = [*map(_amount if mode == "count" else percent, distinct.tolist())]
    return [texts[place] for place in places.tolist()]


def _amount(value: float) -> str:
    """Cross-fitted cells add up to a whole number only as nearly as floats allow."""
    return amount(float(f"{value:.12g}") if value % 1 else value)
