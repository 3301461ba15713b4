"""Small batches that can break no rule wait here, since many are added in the time of one."""

from typing import Any

import numpy as np

from fourfold.arrays import Array
from fourfold.containers import copy_into, is_a
from fourfold.inputs.vectors import Block

_FEW_ROWS, _MOST_BATCHES = 4096, 128
_MOST_BYTES = 1 << 24
_HELD_AS = {"bfloat16": np.float32, "float16": np.float16, "float32": np.float32, "float64": np.float64}


def are_few_integers(column: Any) -> bool:
    if type(column) is not np.ndarray:
        return False
    return column.dtype.kind == "i" and column.ndim == 1 and 0 < len(column) <= _FEW_ROWS


def precision_of_table(score: Any) -> str | None:
    """The name of the float type of an array or a tensor that has several columns. None for all else."""
    if not (type(score) is np.ndarray or is_a(score, "torch", "Tensor")):
        return None
    name = str(score.dtype).removeprefix("torch.")
    return name if name in _HELD_AS and score.ndim == 2 and score.shape[1] > 1 else None


class AnswerBacklog:
    """Batches of integers in `actual=` and `predicted=`."""

    def __init__(self) -> None:
        self._batches: list[tuple[Array, Array]] = []

    def takes(self, rows: int, predicted: Any, score: Any) -> bool:
        return score is None and are_few_integers(predicted) and len(predicted) == rows

    def has_room(self, rows: int) -> bool:
        return len(self._batches) < _MOST_BATCHES

    def keep(self, actual: Array, predicted: Any, score: Any) -> bool:
        self._batches.append((actual.copy(), predicted.copy()))
        return True

    def as_one(self) -> dict[str, Any] | None:
        """All batches as one, in the arguments of `update`."""
        if not self._batches:
            return None
        actual, predicted = map(np.concatenate, zip(*self._batches, strict=True))
        return {"actual": actual, "predicted": predicted}

    def clear(self) -> None:
        self._batches = []


class ScoreBacklog:
    """Batches of integers in `actual=`, and in `score=` of tables of one width and precision.

    They are copied into one large array, which the system provides three times as fast as many small ones.
    """

    def __init__(self, width: int, precision: str) -> None:
        self._width, self._precision = width, precision
        self._table: Array = np.empty((0, width), _HELD_AS[precision])
        self._most_rows = _MOST_BYTES // (self._width * self._table.itemsize)
        self._actual: list[Array] = []
        self._rows = 0

    def takes(self, rows: int, predicted: Any, score: Any) -> bool:
        is_alike = precision_of_table(score) == self._precision and score.shape == (rows, self._width)
        return is_alike and predicted is None and 2 * rows <= self._most_rows

    def has_room(self, rows: int) -> bool:
        return self._rows + rows <= len(self._table)

    def keep(self, actual: Array, predicted: Any, score: Any) -> bool:
        """False if a score is missing."""
        if not self._actual:
            rows = min(_MOST_BATCHES * len(actual), self._most_rows)
            self._table = np.empty((rows, self._width), self._table.dtype)
        place = self._table[self._rows : self._rows + len(actual)]
        copy_into(place, score)
        if np.isnan(place).any():
            return False
        self._actual.append(actual.copy())
        self._rows += len(actual)
        return True

    def as_one(self) -> dict[str, Any] | None:
        """The summary may keep the array, unless most of it is unused."""
        if not self._actual:
            return None
        is_mostly_used = 2 * self._rows > len(self._table)
        score = Block(self._table[: self._rows], self._precision == "bfloat16", is_own=is_mostly_used)
        return {"actual": np.concatenate(self._actual), "score": score}

    def clear(self) -> None:
        self._table, self._actual, self._rows = self._table[:0].copy(), [], 0
