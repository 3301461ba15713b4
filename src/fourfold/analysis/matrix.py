"""The confusion matrix: sparse, with labelled axes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from fourfold.arrays import Array, Ints
from fourfold.errors import InputError
from fourfold.labels.classes import Classes
from fourfold.wording import counted, require_choice

if TYPE_CHECKING:
    import polars as pl

MAX_DENSE_CLASSES = 12_000
NORMALIZATIONS = ("actual", "predicted", "all")


class SparseMatrix:
    """Actual classes in rows and predicted classes in columns, held as the cells that are not empty."""

    def __init__(
        self,
        classes: Classes,
        actual: Ints,
        predicted: Ints,
        values: Array,
        has_other: bool,
        normalized: str | None = None,
    ) -> None:
        self._classes, self._actual, self._predicted, self._values = classes, actual, predicted, values
        self.normalized = normalized
        self.shape = (len(classes.labels), len(classes.labels) + has_other)

    @property
    def rows(self) -> list[Any]:
        """The actual classes."""
        return list(self._classes.labels)

    @property
    def columns(self) -> list[Any]:
        """The predicted classes."""
        return self.rows + [self._classes.other] * (self.shape[1] - self.shape[0])

    @property
    def extent(self) -> str:
        """How many classes there are, and how many other answers have a column."""
        strays = len(self._classes.strays)
        classes = counted(self.shape[0] - strays, "class", "classes")
        return f"{classes} and {counted(strays, 'other answer')}" if strays else classes

    @property
    def actual_totals(self) -> Array:
        return np.bincount(self._actual, self._values, self.shape[0]).astype(self._values.dtype)

    @property
    def predicted_totals(self) -> Array:
        return np.bincount(self._predicted, self._values, self.shape[1]).astype(self._values.dtype)

    @property
    def total(self) -> float:
        total: float = self._values.sum().item()
        return total

    def normalize(self, by: str = "actual") -> Self:
        """Each cell as a share of its "actual" class, of its "predicted" class, or of "all" rows."""
        require_choice("normalize", by, NORMALIZATIONS)
        if by == "all":
            totals: Any = self.total
        else:
            totals = (
                self.actual_totals[self._actual] if by == "actual" else self.predicted_totals[self._predicted]
            )
        has_other = self.shape[1] > self.shape[0]
        return type(self)(self._classes, self._actual, self._predicted, self._values / totals, has_other, by)

    def cells(self) -> CellList:
        """The non-empty cells, row by row."""
        amount = "share" if self.normalized else "count"
        return CellList(self.columns, self._actual, self._predicted, {amount: self._values})

    def confusions(self, most: int | None) -> CellList:
        """The largest wrong cells, each with its share of the actual class."""
        wrong = np.flatnonzero(self._actual != self._predicted)
        if most is not None and 0 < most < len(wrong):
            wrong = wrong[self._values[wrong] >= np.partition(self._values[wrong], -most)[-most]]
        shares = self._values[wrong] / self.actual_totals[self._actual[wrong]]
        order = np.lexsort((-shares, -self._values[wrong]))[:most]
        top = wrong[order]
        amounts = {"count": self._values[top], "share": shares[order]}
        return CellList(self.columns, self._actual[top], self._predicted[top], amounts)

    def to_frame(self) -> pl.DataFrame:
        """The non-empty cells as a Polars frame: `actual`, `predicted`, and `count` or `share`."""
        return self.cells().to_frame()

    def __getitem__(self, pair: tuple[Any, Any]) -> float:
        """`matrix[actual, predicted]`, by label."""
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError("Look a cell up by its labels, as in matrix[actual, predicted].")
        row = self._classes.position(pair[0], "The row")
        column = self._classes.answer_position(pair[1], "The column")
        value: float = self._values[(self._actual == row) & (self._predicted == column)].sum().item()
        return value

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if self.shape[0] > MAX_DENSE_CLASSES:
            raise InputError(
                f"A dense matrix of {self.shape[0]:,} classes is past the limit of {MAX_DENSE_CLASSES:,}. "
                "Use matrix.to_frame() or confusions()."
            )
        dense = np.zeros(self.shape, dtype or self._values.dtype)
        dense[self._actual, self._predicted] = self._values
        return dense


@dataclass
class CellList:
    """Some cells of a matrix. Each is (actual, predicted, *amounts)."""

    names: list[Any]
    actual: Ints
    predicted: Ints
    amounts: dict[str, Array]

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        labels = (map(self.names.__getitem__, side.tolist()) for side in (self.actual, self.predicted))
        return zip(*labels, *(amount.tolist() for amount in self.amounts.values()), strict=True)

    def to_frame(self) -> pl.DataFrame:
        import polars as pl

        names = label_series(self.names)
        return pl.DataFrame(
            {"actual": names[self.actual], "predicted": names[self.predicted], **self.amounts}
        )


def label_series(labels: Sequence[Any]) -> pl.Series:
    """Labels in their own type where Polars has one for them all, and otherwise as text."""
    import polars as pl

    kinds = {type(label) for label in labels if label is not None}
    if kinds in ({bool}, {float}) or (kinds == {int} and all(abs(label or 0) < 2**63 for label in labels)):
        return pl.Series(labels)
    return pl.Series([label if label is None else str(label) for label in labels], dtype=pl.String)
