"""The way in: whatever the user passed, as parts that can be counted."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError
from fourfold.inputs.names import option_of
from fourfold.inputs.rows import Rows, as_frame, from_columns, from_frame, is_name
from fourfold.inputs.vectors import is_a
from fourfold.wording import file_name, quote

if TYPE_CHECKING:
    from fourfold.inputs.engines import Engine
    from fourfold.inputs.table import Table

SAVED = ".fourfold"
_ENGINES = {
    "DuckDB": ("duckdb", "DuckDBPyRelation"),
    "Dask": ("dask.dataframe", "DataFrame"),
    "Spark": ("pyspark.sql", "DataFrame"),
}


@dataclass(slots=True)
class Source:
    """The rows of one call: one part, or one for each file. Once they are summarised, no part is kept."""

    parts: list[Rows | Table | Engine] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    is_file: bool = False
    text: bool = False  # whether a cell's type has to be read from its spelling
    paths: tuple[str, ...] = ()  # of the files that were named
    remarks: list[str] = field(default_factory=list)  # notes, besides those that the parts hold
    numbers_as_typed: bool = True  # among words; False only where an old saved result needs 1.0 to be 1

    @property
    def notes(self) -> list[str]:
        return [*self.remarks, *{note: None for part in self.parts for note in part.notes}]

    def first_row(self, wanted: Mapping[str, Collection[Any]]) -> str | None:
        """Where each of these roles first holds one of its values."""
        return next(filter(None, (part.first_row(wanted) for part in self.parts)), None)

    def without_folders(self, message: str) -> str:
        """A refusal, fit to be a note in a report that others will read."""
        for path in (getattr(part, "source", "") for part in self.parts):
            message = message.replace(quote(path), quote(file_name(path))) if path else message
        return message

    def detached(self) -> Source:
        return replace(self, parts=[], remarks=self.notes)


class Data:
    """The first argument of a call. Temporary copies of its files last until the `with` block ends."""

    def __init__(self, data: Any, sheet: str | int | None = None, encoding: str | None = None) -> None:
        self.data, self.files = data, None
        if files := _files(data):
            from fourfold.inputs.files import Files

            if saved := next(filter(is_saved, files), None):
                raise InputError(
                    f"{quote(saved)} is a saved result, not rows. Open it with fourfold.load, or give the "
                    "evaluate command only saved results."
                )
            self.files = Files(files, sheet, encoding)
        elif sheet is not None or encoding is not None:
            raise InputError("`sheet=` and `encoding=` apply only to files.")

    def __enter__(self) -> Data:
        return self

    def __exit__(self, *error: object) -> None:
        if self.files is not None:
            self.files.close()

    def source(self, given: Mapping[str, Any]) -> Source:
        """`given` maps each role to a column, to a column's name, or to None to look for a usual name."""
        if self.files is None:
            only = _in_memory(self.data, given)
            return Source([only], only.columns)
        parts = self.files.open_all(names_only(given))
        return Source([*parts], parts[0].columns, True, any(part.text for part in parts), self.files.paths)


def is_saved(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and os.fspath(path).lower().endswith(SAVED)


def _files(data: Any) -> list[Any]:
    if data is None:
        return []
    if isinstance(data, str | os.PathLike) or callable(getattr(type(data), "read", None)):
        return [data]
    if isinstance(data, list | tuple) and all(isinstance(item, str | os.PathLike) for item in data):
        return list(data)
    return []


def _in_memory(data: Any, given: Mapping[str, Any]) -> Rows | Table | Engine:
    if data is None:
        for role, column in given.items():
            if column is None:
                needed = "`predicted=` or `score=`" if role == "predicted" else f"`{option_of(role)}=`"
                raise InputError(f"{needed} is needed, or else a file or a frame as the first argument.")
            if is_name(column):
                raise InputError(
                    f"`{option_of(role)}=` names a column, {quote(column)}, but no file or frame was given."
                )
        return from_columns(given, {})
    if is_a(data, "polars", "LazyFrame"):
        from fourfold.inputs.table import Table

        return Table(data, names_only(given))
    for name, kind in _ENGINES.items():
        if is_a(data, *kind):
            from fourfold.inputs.engines import Engine

            return Engine(name, data, names_only(given))
    frame = as_frame(data)
    if frame is None:
        raise InputError(
            f"The first argument must be a file or a frame, not {type(data).__name__}. "
            "Pass separate columns by name: evaluate(actual=..., predicted=...)."
        )
    return from_frame(frame, given)


def names_only(given: Mapping[str, Any]) -> dict[str, str | None]:
    for role, column in given.items():
        if column is not None and not is_name(column):
            raise InputError(
                f"With a file or a lazy frame, `{option_of(role)}=` must be the name of a column."
            )
    return {role: column if column is None else str(column) for role, column in given.items()}
