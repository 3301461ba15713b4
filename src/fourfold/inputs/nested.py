"""Nested fields of a Polars frame as columns of their own, named as `output.intent` or `output.0.label`."""

from collections.abc import Callable, Sequence

import polars as pl

from fourfold.errors import InputError
from fourfold.inputs.class_records import ClassRecords
from fourfold.inputs.list_items import Item, items_asked
from fourfold.inputs.names import Asked
from fourfold.inputs.shapes import dotted, shape_of_type
from fourfold.wording import quote

_SCORES = "__scores__"


def flatten(frame: pl.LazyFrame) -> pl.LazyFrame:
    while nested := {
        name: kind for name, kind in frame.collect_schema().items() if isinstance(kind, pl.Struct)
    }:
        inner = {f"{name}.{field.name}" for name, kind in nested.items() for field in kind.fields}
        for name in inner.intersection(frame.collect_schema()):
            raise InputError(f"A column and a nested field are both named {quote(name)}. Rename one.")
        frame = frame.unnest(list(nested), separator=".")
    return frame


def items_of_schema(schema: pl.Schema, asked: Asked) -> list[Item]:
    kinds = schema.dtypes()
    return items_asked(schema.names(), asked, lambda at: shape_of_type(kinds[at]))


def add_items(frame: pl.LazyFrame, items: Sequence[Item], place: Callable[[int], str]) -> pl.LazyFrame:
    """With the items' columns after its own."""
    for item in items:
        cell = pl.nth(item.column)
        for step in item.steps:
            if isinstance(step, int):
                cell = _as_list(frame, cell).list.get(step, null_on_oob=True)
            else:
                cell = cell.struct.field(step)
        if item.classes is None:
            frame = frame.with_columns(cell.alias(item.name))
        else:
            scores = _class_scores(frame, _as_list(frame, cell), item.classes, place)
            fields = [dotted(item.name, label) for label in item.classes.labels]
            # In two steps, or Polars would sort the records again for each class.
            frame = frame.with_columns(scores.list.to_struct(fields=fields).alias(_SCORES)).unnest(_SCORES)
    return frame


def _as_list(frame: pl.LazyFrame, cell: pl.Expr) -> pl.Expr:
    (kind,) = frame.select(cell).collect_schema().dtypes()
    return cell.arr.to_list() if isinstance(kind, pl.Array) else cell


def _class_scores(
    frame: pl.LazyFrame, records: pl.Expr, classes: ClassRecords, place: Callable[[int], str]
) -> pl.Expr:
    """Each row's scores in the order of the labels, once all rows are known to have the same labels."""
    if classes.depth == 2:
        records = records.list.eval(pl.element().explode(empty_as_null=False))
    records = records.list.drop_nulls()
    label = pl.element().struct.field(classes.label_key).cast(pl.String)
    rows = frame.select(labels=records.list.eval(label.sort())).with_row_index()
    rows = rows.filter(pl.col("labels").list.len() > 0)
    for _ in "the first row", "the first that differs":
        differing = rows.filter(pl.col("labels") != pl.lit(classes.labels, pl.List(pl.String)))
        for index, labels in differing.head(1).collect(engine="streaming").rows():
            classes.check(labels, place(index))
    if not classes.labels:
        raise InputError(f"{classes.title} has no record in any row, so its classes are not known.")
    return records.list.eval(pl.element().struct.field(classes.score_key).sort_by(label))
