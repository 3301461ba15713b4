"""What a file holds, as far as can be told without evaluating it."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Preview(NamedTuple):
    columns: list[str]  # a blank cell of the header is ""
    rows: Sequence[Sequence[Any]]  # the first few
    sheets: Sequence[str] = ()  # of a workbook
    sheet: str | None = None  # the one that the columns and rows are from
