"""The summary: all that is kept of the rows. Summaries of different rows can be added."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.roles import ACTUAL, MARGIN, WEIGHT, Role
from fourfold.inputs.threads import map_large
from fourfold.summaries.bins import Bins
from fourfold.summaries.deferred import DeferredScores
from fourfold.summaries.keys import Amounts, Expand, sum_cells
from fourfold.summaries.sorting import argsort

CODE = np.dtype(np.int32)
_MOST_ROWS = 1e18  # which are added as 64-bit integers


class Vocabulary(NamedTuple):
    """What a role's codes stand for: code i is `values[i]`, as it was read. Some values may be unused."""

    values: Sequence[Any]
    order: Sequence[Any] | None = None  # the levels of an ordered categorical, or a matrix's columns


@dataclass(eq=False)
class Summary:
    """A table of entries. An entry stands for one row, or for many that agree in every code and score.

    As it is read, its codes point into `vocabularies`. Once the input rules have encoded it, they are the
    positions of classes, groups and clusters.
    """

    codes: dict[Role, Ints]  # always of the type `CODE`
    rows: Array | None = None  # None if each entry is one row
    weight: Floats | None = None  # the sum of the rows' weights, if they have any
    squares: Floats | None = None  # the sum of their squares
    scores: Mapping[Role, Array] = field(default_factory=dict)  # each model's, shaped (column, entry)
    vocabularies: dict[Role, Vocabulary] = field(default_factory=dict)
    # What each model's score columns are named for; None for a single score.
    score_classes: dict[Role, list[str] | None] = field(default_factory=dict)
    bins: Bins | None = None  # None while the scores are exact
    bfloat16: frozenset[Role] = frozenset()  # the scores that came in that precision
    # In place of `scores`, where all entries of a `UNIT` share theirs. Shaped (column, unit).
    unit_scores: dict[Role, Array] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for role, codes in self.codes.items():
            if codes.dtype is not CODE:
                self.codes[role] = codes.astype(CODE)

    @classmethod
    def of_columns(cls, columns: Mapping[Role, Coded], *amounts: Array | None) -> Summary:
        """One entry for each row of these columns, with any `rows`, `weight` and `squares`."""
        codes, vocabularies = {}, {}
        for role, column in columns.items():
            codes[role], vocabularies[role] = (
                column.codes.astype(CODE),
                Vocabulary(column.values, column.order),
            )
        return cls(codes, *amounts, vocabularies=vocabularies)  # type: ignore[arg-type, misc]

    @classmethod
    def counted(
        cls, columns: Mapping[Role, Coded], amounts: Amounts, expand: Expand | None = None
    ) -> Summary:
        """One entry for each combination of values that occurs. The amounts are as for `sum_cells`."""
        codes = [column.codes for column in columns.values()]
        sizes = [len(column.values) for column in columns.values()]
        found, (rows, *weights) = sum_cells(codes, sizes, amounts, expand)
        if amounts[0] is not None and rows.sum(dtype=float) > _MOST_ROWS:
            raise InputError(f"The counts add up to more than {_MOST_ROWS:g}. Other amounts go in `weight=`.")
        has_every_cell, cells = len(rows) == math.prod(sizes), {}
        for (role, column), own in zip(columns.items(), found, strict=True):
            counted = Coded(column.values, own, column.order)
            cells[role] = counted if has_every_cell else counted.used()
        return cls.of_columns(cells, rows.astype(np.int64, copy=False), *weights)

    def __len__(self) -> int:
        return len(next(iter(self.codes.values())))

    @property
    def amount(self) -> Array | None:
        """What each entry adds to a matrix; None if that is 1."""
        return self.rows if self.weight is None else self.weight

    @property
    def variance(self) -> Array | None:
        """Of each entry's amount, were the number of rows random too; None if that is 1."""
        return self.rows if self.squares is None else self.squares

    @property
    def amounts(self) -> list[Array | None]:
        """What is summed when entries become one."""
        return [self.rows] if self.weight is None else [self.rows, self.weight, self.squares]

    @property
    def row_count(self) -> int:
        """How many rows the entries stand for."""
        return len(self) if self.rows is None else int(np.add.reduce(self.rows))

    @property
    def has_whole_rows(self) -> bool:
        """False where rows were split between answers, as by cross-fitting."""
        return self.rows is None or self.rows.dtype.kind != "f" or not (self.rows % 1).any()

    @property
    def roles_read(self) -> list[Role]:
        """Those of the columns that it was made from, apart from a count."""
        coded = [role for role in self.codes if not role.is_from_binning]
        return [*coded, *self.score_classes, *([] if self.weight is None else [WEIGHT])]

    def filled(self, amounts: Array | None) -> Array:
        return np.ones(len(self)) if amounts is None else amounts

    def rows_in(self, chosen: Mask) -> float:
        """How many rows these entries stand for, whatever they weigh."""
        return float(np.count_nonzero(chosen) if self.rows is None else self.rows @ chosen)

    def distinct_codes(self, role: Role) -> int:
        """How many of this role's codes occur; 0 if it has no such role."""
        return int(np.count_nonzero(np.bincount(self.codes[role]))) if role in self.codes else 0

    def column(self, role: Role) -> Coded:
        values, order = self.vocabularies[role]
        return Coded(values, self.codes[role], order)

    @property
    def score_columns(self) -> int:
        """How many scores a row has, of all models together."""
        return sum(len(names or [None]) for names in self.score_classes.values())

    @cached_property
    def score_ranges(self) -> dict[Role, tuple[float, float]]:
        """The least and the greatest score of each model; NaN if one is missing."""
        return {role: score_range(block) for role, block in self.scores.items()}

    def known_range(self, role: Role) -> tuple[float, float]:
        """The same, of the scores that are there."""
        low, high = self.score_ranges[role]
        block = self.scores[role]
        return score_range(block[:, ~np.isnan(block).any(axis=0)]) if math.isnan(low) else (low, high)

    def unscored(self, role: Role | None = None) -> Mask | None:
        """The entries that lack a score of this model, or of any. None if there are none."""
        if isinstance(self.scores, DeferredScores):
            return None
        gaps: list[Any] = []
        for each in self.score_classes if role is None else [role]:
            if MARGIN in self.codes:
                pattern = Role("pattern", each.model)
                has_no_top = np.array([not top for top, *_ in self.vocabularies[pattern].values], bool)
                gaps.append(has_no_top[self.codes[pattern]])
            elif math.isnan(self.score_ranges[each][0]):
                gaps.append(np.isnan(self.scores[each]).any(axis=0))
        gaps = [gap for gap in gaps if gap.any()]
        return np.logical_or.reduce(gaps) if gaps else None

    def with_codes(self, codes: Mapping[Role, Ints]) -> Summary:
        """With these codes added, or in place of the present ones."""
        return replace(self, codes={**self.codes, **codes})

    def take(self, index: Array) -> Summary:
        rows, weight, squares = (
            None if a is None else a[index] for a in (self.rows, self.weight, self.squares)
        )
        codes = {role: each[index] for role, each in self.codes.items()}
        scores: Mapping[Role, Array]
        if isinstance(self.scores, DeferredScores):
            scores = self.scores.take(index)
        else:
            scores = {role: block[:, index] for role, block in self.scores.items()}
        return replace(self, codes=codes, rows=rows, weight=weight, squares=squares, scores=scores)

    def where(self, role: Role, code: int) -> Summary:
        """The entries of one group or fold. They are sorted once, so that all of them take linear time."""
        if role not in self._sorted_by:
            sizes = np.bincount(self.codes[role])
            order: Ints = self.codes[role].astype(np.min_scalar_type(len(sizes))).argsort(kind="stable")
            self._sorted_by[role] = order, np.append(0, sizes.cumsum())
        order, starts = self._sorted_by[role]
        return self.take(order[starts[code] : starts[code + 1]])

    def each_row_once(self) -> Summary:
        """Score columns that were binned one by one each have all the rows, so this keeps one of them."""
        if MARGIN not in self.codes or not len(self):
            return self
        return self.take(self.codes[MARGIN] == self.codes[MARGIN][0])

    def scaled(self, share: Floats) -> Summary:
        """With this share of each entry's rows."""
        weight, squares = (None if each is None else each * share for each in (self.weight, self.squares))
        return replace(self, rows=self.filled(self.rows) * share, weight=weight, squares=squares)

    def weighted(self, factor: Floats) -> Summary:
        """With the weight of each entry's rows multiplied by its factor."""
        weight, squares = self.filled(self.amount) * factor, self.filled(self.variance) * factor**2
        return replace(self, weight=weight, squares=squares)

    def weighted_to(self, shares: Floats) -> Summary:
        """An encoded summary in which the actual classes have these shares of the weight."""
        totals = np.bincount(self.codes[ACTUAL], self.amount, len(shares))
        scale = np.divide(shares * totals.sum(), totals, where=totals > 0, out=np.zeros(len(shares)))
        return self.weighted(scale[self.codes[ACTUAL]])

    def cells(self, roles: Iterable[Role]) -> Summary:
        """An encoded summary added up by those of these roles that it has, in order."""
        codes = {role: self.codes[role] for role in roles if role in self.codes}
        sizes = [int(column.max(initial=0)) + 1 for column in codes.values()]
        found, (rows, *weights) = sum_cells(list(codes.values()), sizes, self.amounts)
        rows = rows if self.rows is None else rows.astype(self.rows.dtype, copy=False)
        return Summary(dict(zip(codes, found, strict=True)), rows, *weights)  # type: ignore[arg-type]

    def without_scores(self, *, mark_unscored: bool = False) -> Summary:
        """The counts of the labels. If marked, the rows that lack a score have entries of their own."""
        if not self.scores:
            return self
        once = self.each_row_once()
        columns = {role: once.column(role) for role in once.codes if not role.is_from_binning}
        for role in self.score_classes if mark_unscored else ():
            if (unscored := once.unscored(role)) is not None:
                columns[Role("unscored", role.model)] = Coded((False, True), unscored.view(np.uint8))
        counts = Summary.counted(columns, once.amounts)
        if any(role.kind == "unscored" for role in columns):  # so that a refusal can say what is missing
            counts.score_classes = self.score_classes
        return counts

    def compacted(self) -> Summary:
        """Equal entries as one, in an order that does not depend on that of the rows."""
        if not any(math.isnan(low) for low, _ in self.score_ranges.values()):
            return self._compacted()
        # NaN equals nothing, so while entries are compared, a code stands for it. A row that lacks one of a
        # model's scores then lacks them all.
        gaps: dict[Role, Any] = {role: np.isnan(block).any(axis=0) for role, block in self.scores.items()}
        scores = {role: np.where(gaps[role], 0, block) for role, block in self.scores.items()}
        compacted = replace(self, codes=self.codes | gaps, scores=scores)._compacted()
        for role, block in compacted.scores.items():
            if (lacking := compacted.codes.pop(role) > 0).any():
                block[:, lacking] = np.nan
        return compacted

    def _compacted(self) -> Summary:
        hashes = np.zeros(len(self), np.uint64)
        for column in self._identity():
            hashes ^= np.add(column, 0, dtype=float).view(np.uint64)  # adding 0 makes -0.0 plain
            hashes ^= hashes >> np.uint64(29)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
        ordered = self.take(argsort(hashes))
        differs = np.zeros(max(len(self) - 1, 0), bool)
        for column in ordered._identity():
            differs |= column[1:] != column[:-1]
        if differs.all():
            return ordered
        starts = np.flatnonzero(np.append(True, differs))
        merged = ordered.take(starts)
        merged.rows = np.add.reduceat(
            np.ones(len(self), np.int64) if ordered.rows is None else ordered.rows, starts
        )
        if ordered.weight is not None and ordered.squares is not None:
            merged.weight = np.add.reduceat(ordered.weight, starts)
            merged.squares = np.add.reduceat(ordered.squares, starts)
        return merged

    def _identity(self) -> list[Array]:
        """The columns in which equal entries agree.

        Rows of no weight stay apart, since folds and resamples deal rows, and must not deal those.
        """
        columns = [*self.codes.values(), *(column for block in self.scores.values() for column in block)]
        return columns if self.weight is None else [self.weight == 0, *columns]

    @cached_property
    def _sorted_by(self) -> dict[Role, tuple[Ints, Ints]]:
        """For a role: the entries in its order, and where each code starts."""
        return {}


def score_range(block: Array) -> tuple[float, float]:
    if not block.size:
        return 0, 0
    low, high = map_large(lambda find: float(find(block)), (np.min, np.max), block[0])
    return low, high
