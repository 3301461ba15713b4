"""Loading a table's rows, and refusing the cells that should hold a number and do not."""

from collections.abc import Callable, Iterator

import polars as pl

from fourfold.errors import InputError
from fourfold.inputs import amounts
from fourfold.inputs.coded import Coded
from fourfold.inputs.roles import AMOUNTS, Role, names_of
from fourfold.inputs.rows import Rows, title
from fourfold.inputs.table import ROW, Table, as_written
from fourfold.inputs.vectors import as_labels
from fourfold.spelling import NA_WORDS
from fourfold.wording import quote

_BATCH_SCORES = 1 << 20

# If it returns, a score that is no number is loaded as missing.
type RejectScore = Callable[[InputError], None]


def load_rows(table: Table, reject_score: RejectScore) -> Rows:
    """Each row's labels, as small integers, and its numbers."""
    found = table.summarise(lambda rows: rows.select(*_selection(table), bad=_has_bad_number(table)))
    if found["bad"].any():
        _refuse_bad_numbers(table, reject_score)
    return _rows(table, found)


def row_batches(table: Table, most_scores: int, reject_score: RejectScore) -> Iterator[Rows]:
    """All rows at once if they have at most so many scores, and otherwise a batch at a time."""
    width = len(table.score_roles)
    if table.height() * width <= most_scores:
        yield load_rows(table, reject_score)
        return

    # The checks come first and on their own, since they may repair the file and start again.
    def checks(rows: pl.LazyFrame) -> pl.LazyFrame:
        cells = rows.with_columns(bad=_has_bad_number(table)).group_by(names_of(table.label_roles))
        return cells.agg(pl.any("bad"), lines=pl.len())

    if table.summarise(checks)["bad"].any():
        _refuse_bad_numbers(table, reject_score)
    columns = _selection(table)
    yield _rows(table, table.run(lambda rows: rows.select(columns).clear()))  # in case there is no batch
    for batch in table.batches(lambda rows: rows.select(columns), max(_BATCH_SCORES // width, 1)):
        yield _rows(table, batch)


def coded_labels(table: Table, found: pl.DataFrame) -> dict[Role, Coded]:
    """The label columns of a query's result."""
    labels = {}
    for role in table.label_roles:
        labels[role] = column = as_labels(found[role.name], title(role, table.columns), role)
        column.order = table.orders.get(role) or column.order
    return labels


def first_bad_number(table: Table, role: Role) -> InputError | None:
    row = table.first(_is_bad(role))
    if row is None:
        return None
    name, value, place = title(role, table.columns), row[as_written(role)], table.place(row[ROW])
    if role in AMOUNTS:
        return amounts.refusal(role, name, value, place)
    return InputError(
        f"{name} is the `{role.option}=` and has {quote(value)} in {place}. A score is a number, written "
        "without thousands separators. Classes go in `predicted=`."
    )


def _refuse_bad_numbers(table: Table, reject_score: RejectScore) -> None:
    for role in _checked_roles(table):
        if error := first_bad_number(table, role):
            if role in AMOUNTS:
                raise error
            reject_score(error)


def _selection(table: Table) -> list[pl.Expr]:
    columns = []
    for role, kind in table.types.items():
        column = pl.col(role.name)
        is_text_label = kind == pl.String and not role.holds_numbers
        columns.append(column.cast(pl.Categorical(pl.Categories.random())) if is_text_label else column)
    return columns


def _checked_roles(table: Table) -> list[Role]:
    return [
        role
        for role, kind in table.types.items()
        if role in AMOUNTS or (role.holds_scores and kind == pl.String)
    ]


def _has_bad_number(table: Table) -> pl.Expr:
    return pl.any_horizontal(False, *map(_is_bad, _checked_roles(table)))


def _is_bad(role: Role) -> pl.Expr:
    if role in AMOUNTS:
        return ~amounts.is_valid(role, pl.col(role.name)).fill_null(False)
    unread = pl.when(pl.col(role.name).is_null()).then(as_written(role)).str.strip_chars().str.to_lowercase()
    return ~unread.is_in(["", *NA_WORDS]).fill_null(True)


def _rows(table: Table, found: pl.DataFrame) -> Rows:
    numbers = {role: found[role.name].to_numpy() for role in table.fields if role.holds_numbers}
    return Rows(coded_labels(table, found), numbers, table.columns, text=table.text)
