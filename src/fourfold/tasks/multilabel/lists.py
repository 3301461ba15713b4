"""A column in which each row has any number of labels: lists, or an indicator matrix."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from fourfold.arrays import Array, Ints, Mask
from fourfold.containers import from_tensor, is_a
from fourfold.errors import InputError
from fourfold.inputs.coded import BLOCK, Coded
from fourfold.inputs.roles import ID
from fourfold.inputs.rows import as_frame
from fourfold.inputs.vectors import as_labels, row_at
from fourfold.spelling import key_of
from fourfold.wording import quote

_LISTS = (list, tuple, Set, np.ndarray, range)


@dataclass(slots=True)
class LabelLists:
    """The rows' raw labels, end to end. A matrix's values are its columns' names, or else a range."""

    items: Coded
    lengths: Ints
    missing: Mask | None = None  # the rows that have no list at all, not even an empty one
    is_matrix: bool = False
    are_sets: bool = False  # which hold labels, whatever those look like

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def lacks_list(self) -> Mask:
        return np.zeros(len(self), bool) if self.missing is None else self.missing

    def take(self, rows: Ints) -> LabelLists:
        lengths = self.lengths[rows]
        shift = (self.lengths.cumsum() - self.lengths)[rows] - (lengths.cumsum() - lengths)
        items = Coded(self.items.values, self.items.codes[np.arange(lengths.sum()) + shift.repeat(lengths)])
        return LabelLists(
            items,
            lengths,
            None if self.missing is None else self.missing[rows],
            self.is_matrix,
            self.are_sets,
        )

    def repeats_a_label(self) -> bool:
        keys = np.arange(len(self)).repeat(self.lengths) * len(self.items.values) + self.items.codes
        keys.sort()
        return bool((keys[1:] == keys[:-1]).any())

    def flag_width(self) -> int:
        """If every list is as long as the others and holds only flags, as a matrix's rows do, how long."""
        lengths = self.lengths if self.missing is None else self.lengths[~self.missing]
        if self.is_matrix or self.are_sets or not len(lengths) or lengths.min() < max(int(lengths.max()), 2):
            return 0
        return int(lengths[0]) if min(flags_of(self.items.used().values)) >= 0 else 0

    def as_matrix(self) -> LabelLists:
        flags = np.array([flag(value) == 1 for value in self.items.values])[self.items.codes]
        matrix = _of_dense(flags.reshape(-1, self.flag_width()), "")
        lengths = np.zeros_like(self.lengths)
        lengths[self.lengths > 0] = matrix.lengths
        return replace(matrix, lengths=lengths, missing=self.missing)


def flag(value: Any) -> int:
    """0 or 1, however it is written, and -1 for anything else."""
    return {"0": 0, "0.0": 0, "0.": 0, "false": 0, "1": 1, "1.0": 1, "1.": 1, "true": 1}.get(
        str(value).strip().lower(), -1
    )


def flags_of(values: Sequence[Any]) -> list[int]:
    """Of a matrix's values. Where there is no 0, -1 takes its place."""
    flags = [*map(flag, values)]
    return flags if 0 in flags else [0 if key_of(v) == -1 else f for v, f in zip(values, flags, strict=True)]


def as_label_lists(column: Any, title: str) -> LabelLists | Coded:
    """A column of text is only coded, since how it splits depends on the other column too."""
    column = from_tensor(column)
    if is_a(column, "pyarrow", "Array", "ChunkedArray"):
        import polars as pl

        column = pl.Series(column)
    if is_a(column, "polars", "Series") and not column.dtype.is_object():
        return _of_polars(column, title) if column.dtype.is_nested() else as_labels(column, title, ID)
    if is_a(column, "scipy.sparse", "sparray", "spmatrix") and column.ndim == 2:
        return _of_sparse(column, title)
    if (frame := as_frame(column)) is not None and not isinstance(column, list | tuple):
        names, column_at = frame
        only = as_label_lists(column_at(0), title) if len(names) == 1 else None
        if isinstance(only, LabelLists) or (only is not None and max(map(flag, only.values), default=0) < 0):
            return only  # a frame around a column of lists
        return of_columns(names, [as_labels(column_at(i), title) for i in range(len(names))], title)
    if is_a(column, "numpy.ma", "MaskedArray"):
        column = column.astype(float).filled(np.nan)
    if len(shape := getattr(column, "shape", (0,))) > 1:
        matrix = np.asarray(column)
        if matrix.ndim > 2:
            raise InputError(f"{title} must have two dimensions at most, but has the shape {tuple(shape)}.")
        return _of_dense(matrix, title) if matrix.dtype.kind in "biuf" else of_lists(matrix.tolist(), title)
    if isinstance(column, str | bytes | Mapping | Set) or not isinstance(column, Iterable) or not shape:
        raise InputError(f"{title} must be a matrix or a column of lists, not {quote(column)}.")
    rows = column.tolist() if hasattr(column, "tolist") else list(column)
    if rows and hasattr(rows[0], "detach"):
        rows = [from_tensor(row) for row in rows]
    if any(issubclass(kind, (*_LISTS, Mapping)) for kind in set(map(type, rows))):
        return of_lists(rows, title)
    return as_labels(rows, title, ID)


def of_lists(rows: Sequence[Any], title: str) -> LabelLists:
    missing, kinds = None, set(map(type, rows))
    if not all(issubclass(kind, _LISTS) for kind in kinds):
        missing = np.array([not isinstance(row, _LISTS) for row in rows])
        for index in np.flatnonzero(missing).tolist():
            row = rows[index]
            if not (row is None or is_a(row, "pandas.api.typing", "NAType") or row != row):
                raise InputError(
                    f"{title} has {quote(row)} in {row_at(index)}, but each row needs a list of labels."
                )
        rows = [row if isinstance(row, _LISTS) else () for row in rows]
    lengths = np.fromiter(map(len, rows), np.intp, len(rows))
    return LabelLists(
        _items(list(chain.from_iterable(rows)), title),
        lengths,
        missing,
        are_sets=any(issubclass(kind, Set) for kind in kinds),
    )


def _items(items: Any, title: str) -> Coded:
    if len(items) and isinstance(items[0], _LISTS):
        raise InputError(f"{title} has lists within its lists, but a label is a single value.")
    return as_labels(items, f"A list in {title[0].lower()}{title[1:]}")


def _of_polars(series: Any, title: str) -> LabelLists:
    import polars as pl

    if series.dtype == pl.Struct:
        raise InputError(f"{title} holds records, but each row needs a list of labels.")
    lists = series.arr.to_list() if series.dtype == pl.Array else series
    lengths = lists.list.len().fill_null(0).to_numpy().astype(np.intp)
    items = _items(lists.explode(empty_as_null=False, keep_nulls=False), title)
    return LabelLists(items, lengths, lists.is_null().to_numpy() if lists.has_nulls() else None)


def _of_dense(matrix: Array, title: str) -> LabelLists:
    rows, width = matrix.shape
    # Where there is no 0, -1 takes its place. The first row nearly always shows one.
    off = -1 if matrix.dtype.kind in "if" and matrix[:1].all() and matrix.all() else 0
    step, lengths, codes = max(1, BLOCK // max(width, 1)), np.zeros(rows, np.intp), [np.zeros(0, np.int32)]
    for start in range(0, rows, step):
        block = matrix[start : start + step]
        ones = block if block.dtype == bool else block == 1
        row, code = np.divmod(np.flatnonzero(ones).astype(np.int32), np.int32(width))
        if block is not ones and np.count_nonzero(block != off) > len(code):
            at = tuple(np.argwhere((block != off) & ~ones)[0].tolist())
            raise _not_a_flag(title, block[at].item(), f"{row_at(start + at[0])}, column {at[1]:,}")
        lengths[start : start + step] = np.bincount(row, minlength=len(block))
        codes.append(code)
    return LabelLists(Coded(range(width), np.concatenate(codes)), lengths, is_matrix=True)


def _of_sparse(matrix: Any, title: str) -> LabelLists:
    matrix = matrix.tocsr(copy=True)
    matrix.sum_duplicates()
    if not matrix.data.all():
        matrix.eliminate_zeros()
    if (wrong := matrix.data != 1).any():
        at = int(wrong.argmax())
        place = f"{row_at(int(matrix.indptr.searchsorted(at, 'right')) - 1)}, column {matrix.indices[at]:,}"
        raise _not_a_flag(title, matrix.data[at].item(), place)
    return LabelLists(Coded(range(matrix.shape[1]), matrix.indices), np.diff(matrix.indptr), is_matrix=True)


def of_columns(names: list[str], columns: Sequence[Coded], title: str, place: Any = row_at) -> LabelLists:
    """An indicator matrix from one column for each label."""
    if not columns:
        raise InputError(f"{title} has no columns.")
    matrix = np.empty((len(columns), len(columns[0])), bool)
    values = list({value: None for column in columns for value in column.used().values})
    flag_of = dict(zip(values, flags_of(values), strict=True))
    for name, column, ones in zip(names, columns, matrix, strict=True):
        if len(column) != len(ones):
            raise InputError(f"The columns of {title} differ in length.")
        flags = np.array([flag_of.get(value, -1) for value in column.values], np.int8)[column.codes]
        if (flags < 0).any():
            row = int(flags.argmin())
            raise _not_a_flag(title, column.values[column.codes[row]], f"{place(row)}, under {quote(name)}")
        ones[:] = flags
    lists = _of_dense(matrix.T, title)
    if names != [str(number) for number in range(len(names))]:  # pandas' numbers for unnamed columns
        lists.items.values = names
    return lists


def _not_a_flag(title: str, value: Any, place: str) -> InputError:
    return InputError(
        f"{title} has {'nothing' if value is None else quote(value)} in {place}, but an indicator matrix "
        "holds only 0 and 1, or -1 and 1. Give a model's scores as `score=`, and labels' numbers as lists."
    )
