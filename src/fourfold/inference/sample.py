"""A confusion matrix, seen as a sample from a population."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.arrays import Array, Floats, Ints
from fourfold.labels.costs import Costs
from fourfold.metrics.outcomes import Cells, Outcomes, sum_by
from fourfold.summaries.ranking import Ranking


@dataclass(eq=False)
class Sample:
    """Each cell occurs once. There are `size` classes, which may include empty ones."""

    cells: Cells
    squares: Floats | None  # each cell's sum of squared weights; None if the rows have no weights
    size: int
    listed: int = 0  # with labels=, how many of the classes were listed
    ordered: bool = True
    shares: Floats | None = None  # with prevalence=, each actual class's share of the population
    costs: Costs | None = None
    whole: bool = False  # whether the cells hold whole numbers
    background: tuple[int, ...] = ()  # the classes that no average runs over
    grades: Sequence[Any] = ()  # the classes themselves, which as numbers say how a scale is spaced

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def rows(self) -> float:
        """Kish's effective number of rows, which is the plain number without weights."""
        total = float(np.add.reduce(self.cells.weight))
        return total if self.squares is None else total * (total / float(self.squares.sum()))

    @cached_property
    def outcomes(self) -> Outcomes:
        return self.outcomes_of(self.cells, whole=self.whole)

    def outcomes_of(self, cells: Cells, *, whole: bool = False) -> Outcomes:
        """The outcomes of this or of resampled matrices, in the population."""
        if self.shares is not None:
            cells, whole = cells._replace(weight=cells.weight * self._scale(cells)), False
        c = Outcomes.from_cells(cells, self.size, self.rows, whole=whole)
        c.ordered, c.grades, c.costs = self.ordered, self.grades, self.costs
        if self.listed:
            c.averaged = c.actual + c.fp > 0
            c.averaged[..., self.listed :] = False
        if self.background:
            c.averaged[..., self.background] = False
        return c

    def resampled(self, cells: Cells) -> Outcomes:
        """No class joins an average by chance, and one that a resample lacks is passed over, not scored 0."""
        if self.shares is not None:  # a class that has a share of the population cannot go missing
            is_missing = sum_by(cells.actual, cells.weight, self.size)[..., cells.actual] == 0
            cells = cells._replace(weight=np.where(is_missing, self.cells.weight, cells.weight))
        c = self.outcomes_of(cells)
        c.averaged &= self.outcomes.averaged
        return c

    def _scale(self, cells: Cells) -> Floats:
        assert self.shares is not None
        totals = sum_by(cells.actual, cells.weight, self.size)
        with np.errstate(divide="ignore", invalid="ignore"):
            scale = np.where(self.shares > 0, self.shares * self.cells.weight.sum() / totals, 0)
            return np.where(np.isfinite(scale), scale, np.nan)[..., cells.actual]


def tables_of(c: Outcomes, classes: Ints) -> Floats:
    """These classes' fourfold tables, shaped (4, ..., class): TP, FN, FP and TN."""
    return np.array([count.take(classes, axis=-1) for count in (c.tp, c.fn, c.fp, c.tn)])


def tables_at(ranking: Ranking, rising: Array) -> Floats:
    """TP, FN, FP and TN at each threshold, and then with no row positive."""
    tp, fp = (np.append(each, 0) for each in ranking.at(rising))
    return np.array([tp, ranking.positive.total - tp, fp, ranking.negative.total - fp])
