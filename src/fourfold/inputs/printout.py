"""What every reader of a matrix gives, its limits, and the refusals that the readers share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.wording import counted, quote

type Side = Literal["actual", "predicted"]

MOST_CHARACTERS = 20_000_000
MOST_CLASSES = 2_000
MOST_LINES = 100_000  # a thousand classes, wrapped at 80 columns, take about half as many
ROWS_OF_DATA = (
    "If each line is one example, or one cell and its count, use `fourfold evaluate` or `ff.evaluate`."
)


@dataclass
class Printout:
    """A matrix as it was printed, without its totals.

    The labels are None for a bare matrix. Otherwise the two axes may differ in order and in membership.
    `rows` is None unless the printout says what they are. With `shares`, the cells are percentages.
    With `outcomes`, they were given as TP, FP, FN and TN, so the labels and `rows` are made up.
    """

    cells: Floats
    row_labels: list[str] | None = None
    column_labels: list[str] | None = None
    rows: Side | None = None
    positive: str | None = None
    shares: bool = False
    notes: list[str] = field(default_factory=list)
    outcomes: bool = False


class SureError(InputError):
    """A refusal that stands, though another way of splitting the text into cells might give numbers."""


def require_size(amount: int, most: int, unit: str) -> None:
    if amount > most:
        raise InputError(f"This is past the limit of {most:,} {unit} for a printed matrix. {ROWS_OF_DATA}")


def cut_off(sign: str, remedy: str = "Paste all of it.") -> InputError:
    return InputError(f"The matrix is truncated: {sign}. {remedy}")


def ragged(row: Sequence[str], found: int, expected: int) -> InputError:
    return InputError(
        f"The row {quote(' '.join(row).strip())} has {counted(found, 'number')} where {expected:,} are "
        "expected, so the matrix is ragged or cut off. Give every cell, with 0 for an empty one."
    )


def no_matrix() -> InputError:
    return InputError(
        "No confusion matrix was found. Give a table of counts, as a program prints it or as CSV, or four "
        f"counts named TP, FP, FN and TN. {ROWS_OF_DATA}"
    )


def several() -> InputError:
    return SureError("There is more than one matrix here. Give only the one to evaluate.")
