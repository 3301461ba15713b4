"""Counting by one group-by, run where the table is."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw

from fourfold.inputs import amounts
from fourfold.inputs.loading import coded_labels, first_bad_number
from fourfold.inputs.roles import AMOUNTS, COUNT, WEIGHT, Role, names_of
from fourfold.inputs.table import Table
from fourfold.summaries.summary import Summary


def count_table(table: Table) -> Summary:
    numbers, keys = [role for role in AMOUNTS if role in table.fields], names_of(table.label_roles)
    cells = table.summarise(lambda rows: group_cells(nw.from_native(rows), keys, numbers).to_native())
    for role in numbers:
        if cells[bad_rows(role)].sum() and (error := first_bad_number(table, role)):
            raise error
    return Summary.counted(
        coded_labels(table, cells), [cells[name].to_numpy() for name in summed_columns(numbers)]
    )


def group_cells(rows: nw.LazyFrame[Any], keys: Sequence[str], numbers: Sequence[Role]) -> nw.LazyFrame[Any]:
    """The sums for each cell. Sums skip nulls, so bad amounts are counted in the same pass."""
    count, weight = (nw.col(role.name) if role in numbers else None for role in AMOUNTS)
    terms = dict(zip(("rows", "weights", "squares"), amounts.sums(count, weight), strict=True))
    for role in numbers:
        terms[bad_rows(role)] = (~amounts.is_valid(role, nw.col(role.name)).fill_null(False)).cast(nw.Int64)
    summed = {name: term for name, term in terms.items() if term is not None}
    rows = rows.with_columns(**summed) if summed else rows
    return rows.group_by(*keys).agg(nw.len().alias("lines"), *(nw.col(name).sum() for name in summed))


def summed_columns(numbers: Sequence[Role]) -> list[str]:
    """The columns of `group_cells` that hold the rows, and any weights and their squares."""
    rows = "rows" if COUNT in numbers else "lines"
    return [rows, "weights", "squares"] if WEIGHT in numbers else [rows]


def bad_rows(role: Role) -> str:
    """The column of `group_cells` that counts the rows whose amount must be refused."""
    return f"bad_{role.name}"
