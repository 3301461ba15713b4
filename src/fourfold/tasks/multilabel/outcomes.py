"""Rows with several labels each, as one sparse matrix of what became of each label in each row."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fourfold.arrays import Array, Floats, Ints
from fourfold.summaries.keys import combine_keys, renumbered

MISSED, SPURIOUS, FOUND = 1, 2, 3
_PAIRS_AT_A_TIME = 1 << 22


class Pairs(NamedTuple):
    missed: Ints
    spurious: Ints
    rows: Ints
    expected: Floats  # the rows that would have both errors if the two had nothing to do with each other


def indicators(rows: Ints, labels: Ints, shape: tuple[int, int]) -> Any:
    """A sparse matrix with these cells set. A cell that is repeated counts once."""
    from scipy.sparse import coo_array

    return coo_array((np.ones(len(rows), bool), (rows, labels)), shape).tocsr()


@dataclass(eq=False)
class LabelOutcomes:
    matrix: Any  # a SciPy matrix shaped (row, label) of MISSED, SPURIOUS and FOUND
    weight: Floats | None = None  # of each row

    @classmethod
    def of(cls, actual: Any, predicted: Any, weight: Floats | None) -> LabelOutcomes:
        return cls(actual.astype(np.uint8) + predicted.astype(np.uint8) * np.uint8(SPURIOUS), weight)

    def with_answers(self, predicted: Any) -> LabelOutcomes:
        """The same actual labels, with this sparse matrix of predicted ones."""
        actual = self.matrix.copy()
        actual.data &= MISSED  # which a label that was found has too
        return LabelOutcomes.of(actual, predicted, self.weight)

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def size(self) -> int:
        return int(self.matrix.shape[1])

    @property
    def total(self) -> float:
        return len(self) if self.weight is None else float(self.weight.sum())

    @cached_property
    def row(self) -> Ints:
        """Of each outcome that the matrix stores."""
        return np.arange(len(self), dtype=np.int32).repeat(np.diff(self.matrix.indptr))

    @cached_property
    def tables(self) -> Floats:
        """Shaped (4, label): TP, FN, FP and TN."""
        return self._tables(0, np.array([self.total]))[:, 0]

    def tables_by(self, unit: Ints, units: int) -> Floats:
        """Shaped (4, unit, label), given each row's unit."""
        return self._tables(unit[self.row], np.bincount(unit, self.weight, units))

    def _tables(self, unit: Any, totals: Array) -> Floats:
        index = (self.matrix.data * np.intp(len(totals)) + unit) * self.size + self.matrix.indices
        weight = None if self.weight is None else self.weight[self.row]
        counts = np.bincount(index, weight, 4 * len(totals) * self.size).reshape(4, len(totals), self.size)
        rest = totals[:, None] - counts.sum(axis=0)
        counts[0] = np.where(rest > 1e-13 * totals[:, None], rest, 0)
        return counts[[FOUND, MISSED, SPURIOUS, 0]].astype(float)

    @cached_property
    def kinds(self) -> tuple[Floats, Ints]:
        """The different tables that rows have over their labels, shaped (4, kind), and each row's kind."""
        data, starts = self.matrix.data, self.matrix.indptr
        found, missed = (np.diff(np.append(0, (data == each).cumsum())[starts]) for each in (FOUND, MISSED))
        each_row = np.array([found, missed, np.diff(starts) - found - missed])
        kind, kinds = renumbered(combine_keys(list(each_row), (each_row.max(axis=1) + 1).tolist()))
        one_row = np.zeros(kinds, np.intp)
        one_row[kind] = np.arange(len(self))
        counts = each_row[:, one_row]
        return np.array([*counts, self.size - counts.sum(axis=0)], float), kind

    def pairs(self, most: int | None) -> Pairs:
        """The missed and spurious labels that share rows, by how many more than chance would give."""
        missed, spurious = (self.matrix == MISSED).T.tocsr(), (self.matrix == SPURIOUS).astype(np.int64)
        if self.weight is not None:
            spurious = spurious.multiply(self.weight[:, None]).tocsr()
        _, misses, alarms, _ = self.tables
        order = np.argsort(-misses, kind="stable")
        work = np.minimum(missed @ np.diff(spurious.indptr).astype(float), self.size)[order].cumsum()
        best = Pairs(order[:0], order[:0], order[:0], misses[:0])
        for labels in np.split(order, np.flatnonzero(np.diff(work // _PAIRS_AT_A_TIME)) + 1):
            # No pair has more rows than its label has misses.
            if most and len(best.rows) == most and misses[labels[0]] < best.rows[-1] - best.expected[-1]:
                break
            shared = (missed[labels] @ spurious).tocoo()
            first = labels[shared.row]
            new = first, shared.col, shared.data, misses[first] * alarms[shared.col] / self.total
            best = _leading(Pairs._make(np.concatenate(both) for both in zip(best, new, strict=True)), most)
        return best


def _leading(pairs: Pairs, most: int | None) -> Pairs:
    excess = pairs.rows - pairs.expected
    cut = np.partition(excess, -most)[-most] if most and most < len(excess) else -np.inf
    some = np.flatnonzero(excess >= cut)
    order = some[np.lexsort((pairs.spurious[some], pairs.missed[some], -excess[some]))[:most]]
    return Pairs._make(column[order] for column in pairs)
