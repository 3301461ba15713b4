"""A score for each row and label, from a matrix, a frame or a column of lists."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.arrays import Array
from fourfold.containers import is_a
from fourfold.errors import InputError
from fourfold.inputs.precision import in_one_type, is_bfloat16
from fourfold.inputs.rows import as_frame
from fourfold.inputs.vectors import Block, as_numbers
from fourfold.wording import counted, listing, quote


@dataclass
class ScoreColumns:
    table: Array  # shaped (row, column)
    names: Sequence[Any]  # a range if the columns have none
    bfloat16: bool = False

    def __len__(self) -> int:
        return len(self.table)

    @classmethod
    def of(cls, score: Any, title: str) -> ScoreColumns:
        if (frame := as_frame(score)) is not None:
            names, column_at = frame
            columns = [*map(column_at, range(len(names)))]
            block = Block.of(columns[0]) if len(columns) == 1 else None  # a frame around a column of lists
            if block is None:
                return cls.of_columns(names, columns)
        elif tuple(getattr(score, "shape", ()))[1:] == (1,):
            return cls.of_columns(["0"], [score])
        elif (block := Block.of(_parsed(score))) is None:
            raise InputError(
                f"{title} must have a score for each row and label: a matrix shaped (row, label), a frame, a "
                "column of lists, or with a table a pattern such as 'p_*'."
            )
        return cls(block.values, range(block.values.shape[1]), block.bfloat16)

    @classmethod
    def of_columns(cls, names: Sequence[str], columns: Sequence[Any]) -> ScoreColumns:
        numbers = [
            as_numbers(column, f"The score for {quote(name)}")
            for name, column in zip(names, columns, strict=True)
        ]
        if len({*map(len, numbers)}) != 1:
            raise InputError("`score=` needs a column for each label, all of one length.")
        is_unnamed = names == [str(number) for number in range(len(names))]  # pandas' numbers
        table = np.array(in_one_type(numbers)).T
        return cls(table, range(len(names)) if is_unnamed else names, all(map(is_bfloat16, columns)))

    @classmethod
    def concatenated(cls, parts: Sequence[ScoreColumns]) -> ScoreColumns:
        """Of several files, whose columns bind by name."""
        if len(parts) == 1:
            return parts[0]
        names, tables = list(parts[0].names), []
        for part in parts:
            if sorted(map(str, part.names)) != sorted(map(str, names)):
                raise InputError(
                    f"One file has scores for {listing(names)}, and another for {listing(part.names)}."
                )
            tables.append(part.table[:, [*map(list(part.names).index, names)]])
        return cls(np.concatenate(in_one_type(tables)), names)

    def refuse_gaps(self, has_truth: Array, place: Callable[[int], str]) -> None:
        if not np.isnan(self.table.min(initial=0)):
            return
        rows = np.flatnonzero(np.isnan(self.table).any(axis=1) & has_truth)
        if len(rows):
            label = quote(self.names[int(np.isnan(self.table[rows[0]]).argmax())])
            raise missing_scores(f"{counted(len(rows), 'row')}, first for {label} in {place(int(rows[0]))}")


def _parsed(column: Any) -> Any:
    """Text such as [0.1, 0.9] or [0.1 0.9] as lists, with a null for what is no number."""
    if not is_a(column, "polars", "Series"):
        return column
    import polars as pl

    if column.dtype != pl.String or not column.str.starts_with("[").all():
        return column
    return column.str.extract_all(r"[^\s,\[\]]+").cast(pl.List(pl.Float64), strict=False)


def missing_scores(place: str) -> InputError:
    return InputError(
        f"A score is missing or is no number in {place}. Fill it in, or leave such rows out with "
        '`missing="drop"`, which flatters the model.'
    )
