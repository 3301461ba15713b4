"""Tables that stay in DuckDB, Dask or Spark. Only aggregates of them are ever fetched."""

from collections.abc import Iterator
from typing import Any

import narwhals as nw

from fourfold.errors import InputError
from fourfold.inputs.list_items import Item, holds_lists, items_asked
from fourfold.inputs.names import Asked, choose_columns
from fourfold.inputs.roles import AMOUNTS, Role
from fourfold.inputs.rows import Frame, Wanted, as_frame, title
from fourfold.inputs.shapes import shape_of_type
from fourfold.wording import quote

Lazy = nw.LazyFrame[Any]
type Field = tuple[str, nw.Expr, Any]  # a name, its cells and their type


class Engine:
    """`rows` has one column for each role. Amounts are 64-bit floats, and scores keep their precision."""

    text = False
    first_number = None  # the rows have no order

    def __init__(self, name: str, native: Any, asked: Asked) -> None:
        self.name = name
        self.notes: list[str] = []
        frame: Lazy = nw.from_native(_numbered(name, native))
        fields = [
            field
            for own, (number, kind) in zip(native.columns, frame.collect_schema().items(), strict=True)
            for field in _fields(str(own), nw.col(number), kind)
        ]
        items = items_asked([f[0] for f in fields], asked, lambda at: shape_of_type(fields[at][2]))
        fields += [self._item(fields[item.column], item) for item in items]
        chosen = {role: fields[at] for role, at in choose_columns([f[0] for f in fields], asked).items()}
        self.columns = {role: own for role, (own, _, _) in chosen.items()}
        self.all_columns: Frame = [own for own, _, _ in fields], lambda at: []  # no rows are fetched
        self.label_roles = [role for role in chosen if not role.holds_numbers]
        self.score_roles = [role for role in chosen if role.holds_scores]
        self.amounts = [role for role in AMOUNTS if role in chosen]
        self.float32_roles = {role for role in self.score_roles if chosen[role][2] == nw.Float32}
        self.orders = {
            role: list(kind.categories) for role, (_, _, kind) in chosen.items() if isinstance(kind, nw.Enum)
        }
        rows = frame.select(**{role.name: self._typed(role, *field[1:]) for role, field in chosen.items()})
        texts = [role.name for role in self.label_roles if chosen[role][2] == nw.String]
        self.rows: Lazy = (
            nw.from_native(_without_collations(name, rows.to_native(), texts)) if texts else rows
        )

    def first_row(self, wanted: Wanted) -> None:
        """The rows have no order."""

    def keeps_rows(self) -> InputError:
        return InputError(
            f"This needs the rows themselves, which stay in {self.name}. Select or join them there."
        )

    def _item(self, field: Field, item: Item) -> Field:
        own, cell, kind = field
        if item.classes or self.name == "Dask":  # whose lists fail where one is too short
            wanted = "each class's score" if item.classes else "the item"
            raise InputError(
                f"Column {quote(own)} holds lists, which cannot be read like this in {self.name}. Put "
                f"{wanted} in a column of its own there, or save the table as Parquet and pass the file."
            )
        for step in item.steps:
            if isinstance(step, int):  # Spark fails on a position beyond the end
                cell, kind = nw.when(cell.list.len() > step).then(cell.list.get(step)), kind.inner
            else:
                cell, kind = cell.struct.field(step), kind.to_schema()[step]
        return item.name, cell, kind

    def _typed(self, role: Role, cell: nw.Expr, kind: nw.dtypes.DType) -> nw.Expr:
        if kind.is_nested():
            raise holds_lists(role, self.columns[role], shape_of_type(kind))
        if not role.holds_numbers:
            return cell
        if role in self.score_roles and (kind.is_float() or kind in (nw.Int32, nw.Int64)):
            return cell
        if kind.is_numeric() or kind == nw.Boolean:
            return cell.cast(nw.Float64)
        remedy = "Cast it" if kind == nw.String else "Put each number in a column of its own"
        raise InputError(
            f"{title(role, self.columns)} is the `{role.option}=`, but its type is not a number. "
            f"{remedy} in {self.name} first."
        )


def fetch(frame: Lazy) -> dict[str, Any]:
    """Run a query, and return its columns in the engine's own container."""
    found = as_frame(frame.collect().to_native())
    assert found is not None
    names, column_at = found
    return {name: column_at(position) for position, name in enumerate(names)}


def height(frame: Lazy) -> int:
    return int(frame.select(nw.len()).collect().item())


def _numbered(engine: str, native: Any) -> Any:
    """With plain column names, so that none of the user's is ever read as part of a query."""
    names = [f"c{position}" for position in range(len(native.columns))]
    if engine == "Spark":
        return native.toDF(*names)
    if engine == "DuckDB":
        return native.project(", ".join(f"#{at + 1} AS {name}" for at, name in enumerate(names)))
    return native.rename(columns=dict(zip(native.columns, names, strict=True)))


def _without_collations(engine: str, native: Any, names: list[str]) -> Any:
    """A collation would have the engine merge US and us before the rules on labels can see them."""
    if engine == "Spark":
        from pyspark.sql.functions import collate

        return native.withColumns({name: collate(name, "UTF8_BINARY") for name in names})
    if engine == "DuckDB":
        replacements = ", ".join(f'"{name}" COLLATE "binary" AS "{name}"' for name in names)
        return native.project(f"* REPLACE ({replacements})")
    return native


def _fields(name: str, cell: nw.Expr, kind: Any) -> Iterator[Field]:
    """A column, or the fields inside it, named as `output.intent`."""
    if not isinstance(kind, nw.Struct):
        yield name, cell, kind
        return
    for field in kind.fields:
        yield from _fields(f"{name}.{field.name}", cell.struct.field(field.name), field.dtype)
