"""Counting by one group-by, run where the table is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import narwhals as nw
import polars as pl

from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.engines import Engine
from fourfold.inputs.names import AMOUNTS, NA_WORDS
from fourfold.inputs.rows import Rows, title
from fourfold.inputs.table import ROW, Table
from fourfold.inputs.vectors import as_labels
from fourfold.summaries import amounts
from fourfold.summaries.counts import Counts, add_up
from fourfold.wording import quote

_BATCH = 1 << 20  # scores


def count_table(table: Table) -> Counts:
    numbers = [role for role in AMOUNTS if role in table.fields]
    cells = table.summarise(
        lambda rows: group_cells(nw.from_native(rows), table.label_roles, numbers).to_native()
    )
    for role in numbers:
        if cells[f"bad_{role}"].sum():
            raise _refusal(table, role)
    return add_up(_keys(table, cells), [cells[name].to_numpy() for name in summed_columns(numbers)])


def load_rows(table: Table | Engine) -> Rows:
    """Each row's labels, as small integers, and its numbers."""
    if isinstance(table, Engine):
        raise table.keeps_rows()
    columns, bad = _selection(table)
    found = table.summarise(lambda rows: rows.select(*columns, bad=bad))
    if found["bad"].any():
        raise _first_refusal(table)
    return _rows(table, found)


def row_batches(table: Table, most: int) -> Iterator[Rows]:
    """All rows at once if they have at most so many scores, and otherwise a batch at a time."""
    width = len(table.score_roles)
    if table.height() * width <= most:
        yield load_rows(table)
        return
    # The checks come first and on their own, since they may repair the file and start again.
    columns, bad = _selection(table)
    cells = table.summarise(
        lambda rows: rows.with_columns(bad=bad).group_by(table.label_roles).agg(pl.any("bad"), lines=pl.len())
    )
    if cells["bad"].any():
        raise _first_refusal(table)
    yield _rows(table, table.run(lambda rows: rows.select(columns).clear()))  # in case there is no batch
    for batch in table.batches(lambda rows: rows.select(columns), max(_BATCH // width, 1)):
        yield _rows(table, batch)


def _selection(table: Table) -> tuple[list[pl.Expr], pl.Expr]:
    """The columns to load, and whether a row has a number that must be refused."""
    columns = [
        pl.col(role).cast(pl.Categorical(pl.Categories.random()))
        if role in table.label_roles and _is_text(table, role)
        else pl.col(role)
        for role in table.fields
    ]
    return columns, pl.any_horizontal(False, *map(_is_bad, _checked(table)))


def _is_text(table: Table, role: str) -> bool:
    return table.types[role] == pl.String


def _checked(table: Table) -> list[str]:
    numbers = (role for role in table.fields if role not in table.label_roles)
    return [role for role in numbers if role in AMOUNTS or _is_text(table, role)]


def _first_refusal(table: Table) -> InputError:
    return _refusal(table, next(role for role in _checked(table) if table.first(_is_bad(role))))


def _rows(table: Table, found: pl.DataFrame) -> Rows:
    numbers = {role: found[role].to_numpy() for role in table.fields if role not in table.label_roles}
    return Rows(_keys(table, found), numbers, table.columns, text=table.text)


def _keys(table: Table, found: pl.DataFrame) -> dict[str, Coded]:
    keys = {role: as_labels(found[role], title(role, table.columns), role) for role in table.label_roles}
    for role, key in keys.items():
        key.order = table.orders.get(role) or key.order
    return keys


def _is_bad(role: str) -> pl.Expr:
    if role in AMOUNTS:
        return ~amounts.is_valid(role, pl.col(role)).fill_null(False)
    unread = pl.when(pl.col(role).is_null()).then(f"{role}_cell").str.strip_chars().str.to_lowercase()
    return ~unread.is_in(["", *NA_WORDS]).fill_null(True)


def _refusal(table: Table, role: str) -> InputError:
    row = table.first(_is_bad(role))
    assert row is not None
    name, value, place = title(role, table.columns), row[f"{role}_cell"], table.place(row[ROW])
    if role in AMOUNTS:
        return amounts.refusal(role, name, value, place)
    return InputError(
        f"{name} is the `score=` and has {quote(value)} in {place}. A score is a number, written without "
        "thousands separators. Classes go in `predicted=`."
    )


def summed_columns(numbers: Sequence[str]) -> list[str]:
    """The columns of `group_cells` that hold the rows, and any weights and their squares."""
    return ["rows" if "count" in numbers else "lines", *(["weights", "squares"] * ("weight" in numbers))]


def group_cells(rows: nw.LazyFrame[Any], keys: Sequence[str], numbers: Sequence[str]) -> nw.LazyFrame[Any]:
    """The sums for each cell. Sums skip nulls, so bad amounts are counted in the same pass."""
    count, weight = (nw.col(role) if role in numbers else None for role in ("count", "weight"))
    terms = dict(zip(("rows", "weights", "squares"), amounts.sums(count, weight), strict=True))
    for role in numbers:
        terms[f"bad_{role}"] = (~amounts.is_valid(role, nw.col(role)).fill_null(False)).cast(nw.Int64)
    summed = {name: term for name, term in terms.items() if term is not None}
    rows = rows.with_columns(**summed) if summed else rows
    return rows.group_by(*keys).agg(nw.len().alias("lines"), *(nw.col(name).sum() for name in summed))
