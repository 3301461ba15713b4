"""A matrix that is already in memory: nested lists, an array, a tensor, or a frame with its labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fourfold.arrays import Floats
from fourfold.containers import from_tensor, is_a
from fourfold.errors import InputError
from fourfold.inputs.printout import MOST_CLASSES, Printout, require_size
from fourfold.inputs.printouts import lookalikes, outcomes
from fourfold.inputs.printouts.axes import in_common, role_of, shared_role
from fourfold.inputs.printouts.cells import is_cell, is_number
from fourfold.inputs.printouts.draft import Draft
from fourfold.inputs.printouts.orientation import split_corner
from fourfold.wording import counted, quote


def read_matrix(matrix: Any) -> Printout:
    if isinstance(matrix, str | bytes):
        raise InputError("`ff.from_matrix` takes numbers. For printed text, use `ff.parse`.")
    if is_a(matrix, "pandas", "DataFrame") or is_a(matrix, "polars", "DataFrame"):
        require_size(max(matrix.shape) - 2, MOST_CLASSES, "classes")
        draft = _of_pandas(matrix) if hasattr(matrix, "iloc") else _of_columns(matrix.columns, matrix.rows())
    elif isinstance(matrix, Mapping) and all(isinstance(row, Mapping) for row in matrix.values()):
        columns = list(dict.fromkeys(key for row in matrix.values() for key in row))
        cells = [_texts([row.get(key, 0) for key in columns]) for row in matrix.values()]
        draft = Draft(cells, _texts(matrix), _texts(columns))
    elif named := _of_named_counts(matrix):
        draft = named
    else:
        return Printout(_bare(matrix))
    draft.decimal = "."
    return draft.finish()


def _of_named_counts(matrix: Any) -> Draft | None:
    if not isinstance(matrix, Mapping) and not is_a(matrix, "pandas", "Series"):
        return None
    lookalikes.refuse_report(str(matrix))
    return Draft.of_outcomes(outcomes.in_table([_texts(item) for item in matrix.items()]))


def _texts(values: Any) -> list[str]:
    return ["" if value is None else str(value).strip() for value in values]


def _of_pandas(frame: Any) -> Draft:
    if frame.index.nlevels > 1 or frame.columns.nlevels > 1:
        raise InputError("The frame has several levels of labels. Keep the one that names the classes.")
    rows = frame.astype(object).to_numpy().tolist()
    # An index that only counts positions names no class.
    down, across = (
        None if is_a(axis, "pandas", "RangeIndex") and axis.name is None and axis.start == 0 else _texts(axis)
        for axis in frame.axes
    )
    if down is None and across is not None:
        return _of_columns(across, rows)
    return Draft(
        [*map(_texts, rows)], down, across, str(frame.index.name or ""), str(frame.columns.name or "")
    )


def _of_columns(names: list[str], rows: list[Any]) -> Draft:
    """Without an index, the rows' classes may stand in the first column."""
    cells = [*map(_texts, rows)]
    if names == [f"column_{position}" for position in range(len(names))]:  # Polars, given no names
        return Draft(cells)
    if named := Draft.of_outcomes(outcomes.in_table([names, *cells])):
        return named
    lookalikes.refuse_examples([names, *cells[:1]])
    first = [row[0] for row in cells]
    if len(names) == len(cells) and all(map(is_cell, first)) and not _names_rows(names, first):
        lookalikes.refuse_lookalike([], names)
        lookalikes.refuse_square_list(cells)
        return Draft(cells, None, names)
    return Draft([row[1:] for row in cells], first, names[1:], *(split_corner(names[0]) or (names[0], "")))


def _names_rows(names: list[str], first: list[str]) -> bool:
    """Whether the first column holds the rows' classes, though they are numbers."""
    if is_number(names[0]) or shared_role(names) or "false" in map(str.lower, names):  # all are classes
        return False
    return role_of(names[0]) is not None or in_common(first, names[1:]) == len(names) - 1 > 0


def _bare(matrix: Any) -> Floats:
    try:
        cells = np.array(matrix.toarray() if hasattr(matrix, "toarray") else from_tensor(matrix), float)
    except TypeError, ValueError, OverflowError:
        raise InputError("A matrix is rows of numbers, each as long as there are rows.") from None
    if cells.ndim != 2 or not cells.size:
        raise InputError(f"A matrix has rows and columns of numbers, and this has the shape {cells.shape}.")
    if len(cells) != cells.shape[1]:
        raise InputError(
            f"The matrix has {counted(len(cells), 'row')} and {counted(cells.shape[1], 'column')}. It must "
            "be square, or else a frame that names the classes on both axes."
        )
    for row, column in np.argwhere(~(np.isfinite(cells) & (cells >= 0)))[:1].tolist():
        cell = cells[row, column].item()
        raise InputError(
            f"The cell {quote(int(cell) if cell.is_integer() else cell)} in row {row + 1}, column "
            f"{column + 1} is {'negative, which a count cannot be' if cell < 0 else 'not a count'}."
        )
    return cells
