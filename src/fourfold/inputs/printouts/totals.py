"""Totals are removed only when they are named so and add up. Left in, they would pass for a class."""

import numpy as np

from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.inputs.printout import Printout
from fourfold.inputs.printouts.axes import is_total, likeness
from fourfold.wording import quote

# Five sums that all hold by chance are believable only among a handful of examples.
_LARGEST_COINCIDENCE = 9


def remove_totals(printout: Printout, rounding: Floats) -> tuple[list[int], list[int]]:
    """The rows and columns that stay. `rounding` is how far each cell may be from its exact value."""
    cells = printout.cells
    down, across = printout.row_labels or [], printout.column_labels or []
    row, column = _named(down, across, cells), _named(across, down, cells.T)
    rows = [i for i in range(cells.shape[0]) if i != row]
    columns = [j for j in range(cells.shape[1]) if j != column]
    if printout.row_labels and row is not None:
        _require_sums(cells, rounding, row, column, f"row {quote(printout.row_labels.pop(row))}")
    if printout.column_labels and column is not None:
        _require_sums(cells.T, rounding.T, column, row, f"column {quote(printout.column_labels.pop(column))}")
    printout.cells = cells[np.ix_(rows, columns)]
    return rows, columns


def _named(labels: list[str], others: list[str], cells: Floats) -> int | None:
    found = [index for index, label in enumerate(labels) if is_total(label)]
    # These may be classes too, so they are totals only on one axis, and where they add up.
    is_size = len(labels) > 2 and labels[-1].lower() in ("support", "n", "count") and labels[-1] not in others
    if not found and is_size and _ends_in_sums(cells):
        return len(labels) - 1
    if len(found) > 1:
        raise InputError(
            f"Both {quote(labels[found[0]])} and {quote(labels[found[1]])} look like totals. Delete them."
        )
    return found[0] if found and len(labels) > 1 else None


def _require_sums(cells: Floats, rounding: Floats, index: int, corner: int | None, name: str) -> None:
    stated, sums = cells[index], np.delete(cells, index, axis=0).sum(axis=0)
    wrong = np.abs(stated - sums) > rounding.sum(axis=0) + 1e-12 * sums
    if corner is not None and not stated[corner]:  # the grand total is often left empty
        wrong[corner] = False
    if wrong.any():
        at = int(wrong.argmax())
        raise InputError(
            f"The {name} is named like a total but does not add up: it has {stated[at]:,.10g} where the "
            f"cells sum to {sums[at]:,.10g}. Check that nothing is mistyped or cut off. If it is a class, "
            "rename it."
        )


def refuse_unnamed_totals(printout: Printout) -> None:
    _refuse_on_both_axes(printout)
    rows, columns = printout.row_labels or [], printout.column_labels or []
    for kind, cells, own, other in (
        ("row", printout.cells, rows, columns),
        ("column", printout.cells.T, columns, rows),
    ):
        is_extra = len(own) > len(other) > 1 and own[-1] and likeness(own[-1]) not in map(likeness, other)
        if is_extra and cells[-1].sum() > _LARGEST_COINCIDENCE and _ends_in_sums(cells):
            raise InputError(
                f"The {kind} {quote(own[-1])} is exactly the sum of the others, so it looks like totals. "
                "Delete it, or name it 'Total'. If it is a class, list it first."
            )


def _ends_in_sums(cells: Floats) -> bool:
    return np.allclose(cells[-1], cells[:-1].sum(axis=0), rtol=1e-9, atol=0)


def _refuse_on_both_axes(printout: Printout) -> None:
    cells = printout.cells
    if min(cells.shape) < 3 or not cells[-1, -1]:
        return
    if not (_ends_in_sums(cells) and _ends_in_sums(cells.T)):
        return
    sign = "The last row and the last column are exactly the sums of the others"
    if cells[-1, -1] > _LARGEST_COINCIDENCE or not cells[-1, -1].is_integer():
        raise InputError(
            f"{sign}, so they look like totals. Delete them, or name them 'Total'. If they are a class, "
            "list it first."
        )
    printout.notes.append(f"{sign}. They were read as a class; if they are totals, delete them.")
