"""Tables that Polars scans, so that their rows need not fit in memory."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from fourfold.arrays import Ints
from fourfold.errors import InputError
from fourfold.inputs.coded import MAX_CLASSES, TooManyValuesError, most_values
from fourfold.inputs.list_items import holds_lists, names_to_choose_from
from fourfold.inputs.names import Asked, choose_columns
from fourfold.inputs.nested import add_items, flatten, items_of_schema
from fourfold.inputs.numbers import parse_numbers
from fourfold.inputs.roles import CLUSTER, UNSCORED, Role, names_of
from fourfold.inputs.rows import BATCH_ROWS, FIRST_ROWS, Frame, Rows, Wanted, title
from fourfold.inputs.shapes import shape_of_type
from fourfold.inputs.vectors import as_labels, row_at
from fourfold.wording import quote

type Query = Callable[[pl.LazyFrame], pl.LazyFrame]
ROW = "__row__"
_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
_FIRST_ROWS = 2000


def as_written(role: Role) -> str:
    return f"{role.name}_cell"


class Table:
    """A lazy frame, and which of its columns plays which role.

    A query sees a column with each role's name. Numbers are floats, null where the cell is no number, and
    `as_written` names another column that holds the cell itself.
    """

    text = False  # whether a cell's type has to be read from its spelling
    pushdown = True  # whether Polars may move the choice of columns and rows into its reader
    decimal_marks = "."

    def __init__(
        self, frame: pl.LazyFrame, asked: Asked, source: str = "", names: Sequence[str] | None = None
    ) -> None:
        self.frame = flatten(frame)
        self.source = source
        self.notes: list[str] = []
        self.orders: dict[Role, list[Any] | None] = {}
        items = items_of_schema(self.frame.collect_schema(), asked) if names is None else []
        try:
            self.frame = add_items(self.frame, items, self.place)
        except _FAILURES as error:
            raise unreadable(source, error) from error
        schema = self.frame.collect_schema()
        fields = schema.names()
        names = names_to_choose_from(fields, items, asked) if names is None else names
        self._all_names = list(names)
        self.positions = choose_columns(names, asked)
        self.columns = {role: names[position] for role, position in self.positions.items()}
        self.fields = {role: fields[position] for role, position in self.positions.items()}
        self.types = {role: schema[field] for role, field in self.fields.items()}
        self.label_roles = [role for role in self.fields if not role.holds_numbers]
        self.score_roles = [role for role in self.fields if role.holds_scores]
        for role, kind in self.types.items():
            if kind.is_nested():
                raise holds_lists(role, self.columns[role], shape_of_type(kind))

    @property
    def all_columns(self) -> Frame:
        """With only their first rows. Ask once the table has been read, and so repaired."""
        return self._all_names, lambda at: self._first_rows(self.frame.select(pl.nth(at)))

    def _first_rows(self, column: pl.LazyFrame) -> pl.Series:
        try:
            return column.head(FIRST_ROWS).collect(engine="streaming").to_series()
        except _FAILURES as error:
            raise unreadable(self.source, error) from error

    def summarise(self, query: Query) -> pl.DataFrame:
        """Run a query that keeps the labels of all rows. If it groups them, `lines` counts each group."""
        return self.run(query)

    def find_data_rows(self) -> None:
        """Read text through once, which shows the lines that are no rows, and whether it needs repair."""
        self.summarise(lambda rows: rows.group_by(names_of(self.label_roles)).len("lines"))

    def run(self, query: Query, *, numbered: bool = False) -> pl.DataFrame:
        try:
            return self._plan(query, numbered).collect(engine="streaming", optimizations=self.flags)
        except _FAILURES as error:
            if not self._repair():
                raise unreadable(self.source, error) from error
        return self.run(query, numbered=numbered)

    def batches(self, query: Query, size: int) -> Iterator[pl.DataFrame]:
        """For a table that has been read through once, and so needs no repair."""
        plan = self._plan(query, numbered=False)
        try:
            yield from plan.collect_batches(chunk_size=size, engine="streaming", optimizations=self.flags)
        except _FAILURES as error:
            raise unreadable(self.source, error) from error

    def scan(self, visit: Callable[[Rows, Ints], bool | None]) -> None:
        """Show `visit` each batch, without clusters, and the positions of its rows, until it returns True."""
        labels = [role for role in self.label_roles if role != CLUSTER]
        numbers = [role for role in self.fields if role.holds_numbers]

        def in_batches(rows: pl.LazyFrame) -> pl.LazyFrame:
            for batch in rows.select(ROW, *names_of(labels + numbers)).collect_batches(chunk_size=BATCH_ROWS):
                coded = {
                    role: as_labels(batch[role.name], title(role, self.columns), role) for role in labels
                }
                own = Rows(coded, {role: batch[role.name].to_numpy() for role in numbers}, self.columns)
                if visit(own, batch[ROW].to_numpy().astype(np.int64)):
                    break
            return pl.LazyFrame()

        self.run(in_batches, numbered=True)

    @property
    def first_number(self) -> int:
        """What messages call the first row: files count from 1, and frames from 0."""
        return 1 if self.source else 0

    def height(self) -> float:
        """The number of rows, blank ones included; infinite if it takes a repair to tell."""
        try:
            return int(self.frame.select(pl.len()).collect(engine="streaming").item())
        except _FAILURES:
            return math.inf

    def refuse_ids(self) -> None:
        """From the first rows, since grouping all of them by an id would take their size in memory."""
        for role in self.label_roles:
            if most_values(role) > MAX_CLASSES or not self._starts_distinct(role):
                continue
            if self._distinct(role, MAX_CLASSES * 5 // 4) > MAX_CLASSES:
                raise TooManyValuesError(title(role, self.columns), role)

    def _starts_distinct(self, role: Role) -> bool:
        return self._distinct(role, _FIRST_ROWS) > 0.99 * _FIRST_ROWS

    def _distinct(self, role: Role, length: int) -> int:
        return int(self.run(lambda rows: rows.head(length).select(pl.col(role.name).n_unique())).item())

    def first(self, condition: pl.Expr) -> dict[str, Any] | None:
        """The first row that meets a condition, with its position under `ROW`."""
        found = self.run(lambda rows: rows.filter(condition).head(1), numbered=True)
        return found.row(0, named=True) if len(found) else None

    def first_row(self, wanted: Wanted) -> str | None:
        """Where each of these roles first holds one of its values."""
        conditions = []
        for role, values in wanted.items():
            if role == UNSCORED:
                scores = (pl.col(each.name).cast(pl.Float64).fill_nan(None) for each in self.score_roles)
                conditions.append(pl.any_horizontal(score.is_null() for score in scores))
                continue
            kind = self.types[role]
            listed = pl.Series([v for v in values if v is not None], dtype=kind, strict=False).drop_nulls()
            conditions.append(pl.col(role.name).is_in(listed.implode()).fill_null(None in values))
        row = self.first(pl.all_horizontal(conditions))
        return None if row is None else self.place(row[ROW])

    def place(self, index: int) -> str:
        return f"row {index + 1:,} of {quote(self.source)}" if self.source else row_at(index)

    @property
    def flags(self) -> pl.QueryOptFlags:
        return pl.QueryOptFlags(projection_pushdown=self.pushdown, predicate_pushdown=self.pushdown)

    def _plan(self, query: Query, numbered: bool) -> pl.LazyFrame:
        columns = {ROW: pl.col(ROW)} if numbered else {}
        for role, field in self.fields.items():
            cell = pl.selectors.by_name(field).as_expr()  # pl.col would take "^a$" for a pattern
            if role.holds_numbers:
                columns |= {role.name: self._numbers(role, cell, self.types[role]), as_written(role): cell}
            else:
                columns[role.name] = cell
        rows = self._data_rows(self.frame.with_row_index(ROW) if numbered else self.frame)
        return query(rows.select(**columns))

    def _numbers(self, role: Role, cell: pl.Expr, kind: pl.DataType) -> pl.Expr:
        if role in self.score_roles and (kind.is_integer() or kind.is_float()):
            return cell  # a score meets its threshold in its own precision
        if kind.is_numeric() or kind == pl.Boolean:
            return cell.cast(pl.Float64)
        return parse_numbers(cell.cast(pl.String), self.decimal_marks)

    def _data_rows(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows

    def _repair(self) -> bool:
        """Make a source that Polars rejects readable, if there is a way that has not been tried."""
        return False


def unreadable(source: str, error: BaseException) -> InputError:
    cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
    return InputError(f"{quote(source) if source else 'The table'} cannot be read: {cause}.")
