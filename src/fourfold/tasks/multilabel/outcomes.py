"""Rows with several labels each, as one sparse matrix of what became of each label in each row."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fourfold.arrays import Floats, Ints
from fourfold.summaries.keys import numbers_by_content, sum_cells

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

    @classmethod
    def of(cls, actual: Any, predicted: Any) -> LabelOutcomes:
        return cls(actual.astype(np.uint8) + predicted.astype(np.uint8) * np.uint8(SPURIOUS))

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def size(self) -> int:
        return int(self.matrix.shape[1])

    @cached_property
    def tables(self) -> Floats:
        """Shaped (4, label): TP, FN, FP and TN."""
        return self._tables(0, np.array([len(self)]))[:, 0]

    def row_numbers(self) -> Ints:
        """Numbers by each row's outcomes, so that draws are the same in any order of the rows."""
        row = np.arange(len(self)).repeat(np.diff(self.matrix.indptr))
        return numbers_by_content(row, [self.matrix.indices, self.matrix.data], len(self))

    def tables_by(self, block: Ints, blocks: int) -> Floats:
        """Shaped (4, block, label), given each row's block."""
        return self._tables(block.repeat(np.diff(self.matrix.indptr)), np.bincount(block, minlength=blocks))

    def _tables(self, block: Any, rows: Ints) -> Floats:
        index = (self.matrix.data * np.intp(len(rows)) + block) * self.size + self.matrix.indices
        counts = np.bincount(index, minlength=4 * len(rows) * self.size).reshape(4, len(rows), self.size)
        counts[0] = rows[:, None] - counts.sum(axis=0)
        return counts[[FOUND, MISSED, SPURIOUS, 0]].astype(float)

    @cached_property
    def kinds(self) -> tuple[Floats, Floats]:
        """The different tables that rows have over their labels, shaped (4, kind), and the rows of each."""
        data, starts = self.matrix.data, self.matrix.indptr
        found, missed = (np.diff(np.append(0, (data == each).cumsum())[starts]) for each in (FOUND, MISSED))
        each_row = [found, missed, np.diff(starts) - found - missed]
        counts, (rows,) = sum_cells(each_row, [int(count.max()) + 1 for count in each_row], [None])
        return np.array([*counts, self.size - sum(counts)], float), rows.astype(float)

    def pairs(self, most: int | None) -> Pairs:
        """The missed and spurious labels that share rows, by how many more than chance would give."""
        missed, spurious = (self.matrix == MISSED).T.tocsr(), (self.matrix == SPURIOUS).astype(np.int64)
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
            new = first, shared.col, shared.data, misses[first] * alarms[shared.col] / len(self)
            best = _leading(Pairs._make(np.concatenate(both) for both in zip(best, new, strict=True)), most)
        return best


def _leading(pairs: Pairs, most: int | None) -> Pairs:
    excess = pairs.rows - pairs.expected
    cut = np.partition(excess, -most)[-most] if most and most < len(excess) else -np.inf
    some = np.flatnonzero(excess >= cut)
    order = some[np.lexsort((pairs.spurious[some], pairs.missed[some], -excess[some]))[:most]]
    return Pairs._make(column[order] for column in pairs)
