"""Nested fields of a Polars frame as columns of their own, named as `output.intent`."""

import polars as pl

from fourfold.errors import InputError
from fourfold.wording import quote


def flatten(frame: pl.LazyFrame) -> pl.LazyFrame:
    while nested := {
        name: kind for name, kind in frame.collect_schema().items() if isinstance(kind, pl.Struct)
    }:
        inner = {f"{name}.{field.name}" for name, kind in nested.items() for field in kind.fields}
        for name in inner.intersection(frame.collect_schema()):
            raise InputError(f"A column and a nested field are both named {quote(name)}. Rename one.")
        frame = frame.unnest(list(nested), separator=".")
    return frame
