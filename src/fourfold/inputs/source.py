"""The way in: whatever the user passed, as parts that can be counted."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from fourfold.containers import is_a
from fourfold.errors import InputError
from fourfold.inputs.names import NoSuchColumnError
from fourfold.inputs.request import Request
from fourfold.inputs.roles import PREDICTED, SCORE, Role
from fourfold.inputs.rows import Frame, Rows, Wanted, as_frame, from_columns, from_frame, is_name
from fourfold.wording import ROW, Noun, file_name, quote

if TYPE_CHECKING:
    from fourfold.inputs.engines import Engine
    from fourfold.inputs.table import Table

SAVED_EXTENSION = ".fourfold"
_ENGINES = {
    "DuckDB": ("duckdb", "DuckDBPyRelation"),
    "Dask": ("dask.dataframe", "DataFrame"),
    "Spark": ("pyspark.sql", "DataFrame"),
}

# What becomes of data that could mean two things. Rows that an earlier release saved get only a note.
type Doubts = Literal["refuse", "note", "pass"]


class Source(NamedTuple):
    """What a result remembers of where its rows came from."""

    columns: Mapping[Role, str]
    is_file: bool = False
    text: bool = False  # whether a cell's type has to be read from its spelling
    paths: tuple[str, ...] = ()  # of the files that were named
    notes: tuple[str, ...] = ()
    numbers_as_typed: bool = True  # whether 1 and 1.0 are two classes where they stand among words
    doubts: Doubts = "refuse"
    noun: Noun = ROW  # what messages call a row

    def doubt(self, error: InputError) -> list[str]:
        """Refuse the rows, or return the notes that stand in for that."""
        if self.doubts == "refuse":
            raise error
        return [f"These rows would now be refused. {error}"] if self.doubts == "note" else []

    def plus(self, other: Source) -> Source:
        """Where a sum came from. A column keeps its name if both agree on it."""
        columns = {}
        for role, name in self.columns.items():
            other_name = other.columns.get(role, name)
            if other_name == name or (role.holds_scores and name in other.columns.values()):
                columns[role] = name
            elif role.kind in ("group", "cluster", "strata", "fold"):
                raise InputError(
                    f"These rows cannot be added: `{role.option}=` is {quote(name)} for some and "
                    f"{quote(other_name)} for others."
                )
        return Source(
            columns,
            self.is_file or other.is_file,
            self.text or other.text,
            tuple(dict.fromkeys(self.paths + other.paths)),
            tuple(dict.fromkeys(self.notes + other.notes)),
            self.numbers_as_typed and other.numbers_as_typed,
            other.doubts if self.doubts == "refuse" else self.doubts,
        )

    def without_score(self, cause: str) -> Source:
        """With a note on why the score that was found is left out."""
        subject = (
            f"Column {quote(self.columns[SCORE])}" if SCORE in self.columns else "Any column for `score=`"
        )
        columns = {role: name for role, name in self.columns.items() if role != SCORE}
        return self._replace(columns=columns, notes=(f"{subject} was left out. {cause}", *self.notes))


@dataclass(slots=True)
class OpenRows:
    """The rows of one call while they can be read: one part, or one for each file. No result keeps it."""

    parts: Sequence[Rows | Table | Engine]
    request: Request
    paths: tuple[str, ...] | None = None  # None unless they come from files
    score_fault: str | None = None  # why a score that was found beside the predictions cannot be read
    sources: Sequence[Frame] | None = None  # the tables that the parts were made from, if they are not those
    noun: Noun = ROW

    @property
    def tables(self) -> Sequence[Frame]:
        """All columns of each file or frame, with at least their `FIRST_ROWS`. An engine's have no cells."""
        return [part.all_columns for part in self.parts] if self.sources is None else self.sources

    @property
    def used_names(self) -> set[str]:
        return {name for part in self.parts for name in part.columns.values()}

    @property
    def has_found_score(self) -> bool:
        """Whether there is a score that nobody named, beside predictions. Only such a one may be left out."""
        columns = self.parts[0].columns
        return self.request.seeks_both and PREDICTED in columns and SCORE in columns

    def reject_score(self, error: InputError) -> None:
        """Refuse the rows for a fault in their score, unless the score may be left out."""
        if not self.has_found_score:
            raise error
        self.score_fault = self.score_fault or self.as_note(error)

    def source(self) -> Source:
        """Ask for it once the rows have been read, since reading adds notes."""
        notes: dict[str, None] = {}
        is_text = False
        for part in self.parts:
            notes |= dict.fromkeys(part.notes)
            is_text |= part.text
        source = Source(
            self.parts[0].columns,
            self.paths is not None,
            is_text,
            self.paths or (),
            tuple(notes),
            noun=self.noun,
        )
        return source if self.score_fault is None else source.without_score(self.score_fault)

    def first_row(self, wanted: Wanted) -> str | None:
        """Where each of these roles first holds one of its values."""
        return next(filter(None, (part.first_row(wanted) for part in self.parts)), None)

    def as_note(self, error: InputError) -> str:
        """A refusal without the names of folders, which a report that others will read must not show."""
        message = str(error)
        for path in filter(None, (getattr(part, "source", "") for part in self.parts)):
            message = message.replace(quote(path), quote(file_name(path)))
        return message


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

    def open(self, request: Request) -> OpenRows:
        """Find the columns. A score that nobody named, and whose column is unfit, is left out."""
        try:
            return self._open(request)
        except InputError as fault:
            if self.data is None or not request.seeks_both:
                raise
            try:
                rows = self._open(request.without_score())
            except NoSuchColumnError:  # there are no predictions, so the score was needed
                raise fault from None
            rows.score_fault = rows.as_note(fault)
            return rows

    def _open(self, request: Request) -> OpenRows:
        if self.files is None:
            return OpenRows([_in_memory(self.data, request.given)], request)
        return OpenRows(self.files.open_all(names_only(request.given)), request, self.files.paths)


def is_saved(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and os.fspath(path).lower().endswith(SAVED_EXTENSION)


def _files(data: Any) -> list[Any]:
    if data is None:
        return []
    if isinstance(data, str | os.PathLike) or callable(getattr(type(data), "read", None)):
        return [data]
    if isinstance(data, list | tuple) and all(isinstance(item, str | os.PathLike) for item in data):
        return list(data)
    return []


def _in_memory(data: Any, given: Mapping[Role, Any]) -> Rows | Table | Engine:
    if data is None:
        for role, column in given.items():
            if column is None:
                needed = (
                    "`predicted=` or `score=`"
                    if role == PREDICTED and SCORE in given
                    else f"`{role.option}=`"
                )
                raise InputError(f"{needed} is needed, or else a file or a frame as the first argument.")
            if is_name(column):
                raise InputError(
                    f"`{role.option}=` names a column, {quote(column)}, but no file or frame was given."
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


def names_only(given: Mapping[Role, Any]) -> dict[Role, str | None]:
    for role, column in given.items():
        if column is not None and not is_name(column):
            raise InputError(f"With a file or a lazy frame, `{role.option}=` must be the name of a column.")
    return {role: column if column is None else str(column) for role, column in given.items()}
