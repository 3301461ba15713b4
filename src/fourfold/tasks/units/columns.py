"""The groups and clusters of images and sentences: given as values, or as columns of a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import numpy as np

from fourfold.arrays import Array, Ints
from fourfold.containers import is_a
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.names import Asked, choose_columns, plain_name
from fourfold.inputs.request import Request
from fourfold.inputs.roles import ACTUAL, ID, UNIT, Role
from fourfold.inputs.rows import Frame, Rows, as_frame, is_name, title
from fourfold.inputs.source import Data
from fourfold.inputs.vectors import as_labels
from fourfold.options import Options
from fourfold.spelling import key_as_typed
from fourfold.tasks.units.names import UnitNames
from fourfold.wording import counted, listing, quote


@dataclass
class UnitTable:
    """A file or a frame that has a row for each unit."""

    frame: Frame  # with the columns that were asked for, and perhaps others
    all_columns: Frame
    is_text: bool = False  # whether a cell's type has to be read from its spelling
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, data: Data, asked: Asked, index: int = 0) -> UnitTable:
        if data.files is not None:
            from fourfold.inputs.whole_columns import read_whole_columns

            found = read_whole_columns(data.files, index, asked)
            return cls(found.frame, found.all_columns, found.text, found.notes)
        frame = as_frame(data.data.collect() if is_a(data.data, "polars", "LazyFrame") else data.data)
        if frame is None:
            raise InputError(
                f"The first argument must be a file or a frame, not {type(data.data).__name__}. Pass the "
                "rest by name: `actual=` and `predicted=`."
            )
        return cls(frame, frame)

    def choose(self, asked: Asked) -> tuple[dict[Role, Any], dict[Role, str]]:
        """Each role's cells, and its column's name."""
        names, column_at = self.frame
        chosen = choose_columns(names, asked)
        return {role: column_at(at) for role, at in chosen.items()}, {
            r: names[at] for r, at in chosen.items()
        }


def column_names(data: Data, index: int = 0) -> list[str]:
    return UnitTable.of(data, {}).frame[0] if data.files is None else data.files.preview(index).columns


def asked_of(options: Options, has_table: bool) -> dict[Role, Any]:
    """For each column of `by=` and for `cluster=`, its name or its values."""
    by = options.by
    is_by_name = isinstance(by, Mapping) and not any(np.ndim(value) for value in by.values())
    # A request takes a list of words for the names of columns only if `actual` is one too.
    request = Request({ACTUAL: None if has_table else ()})
    given = request.add_shared(options.replace(by=None) if is_by_name else options).given
    del given[ACTUAL]
    return given | ({Role("group", column=0): by} if is_by_name else {})


@dataclass
class UnitColumns:
    """Each unit's group and cluster."""

    units: UnitNames
    coded: dict[Role, Coded] = field(default_factory=dict)
    names: dict[Role, str] = field(default_factory=dict)  # of those that came from a table
    table: UnitTable | None = None

    @classmethod
    def of_images(
        cls, data: Data, options: Options, units: UnitNames, fields: Callable[[], Frame] | None = None
    ) -> UnitColumns:
        """`data` is a table of the images. Without one, `fields` may give what their own format says."""
        own = cls(units)
        asked = asked_of(options, data.data is not None or _names_fields(options.by, fields))
        named = {role: str(each) for role, each in asked.items() if is_name(each)}
        if data.data is not None:
            own._add_from_table(data, named, options.id)
        elif named and fields is not None:
            frame = fields()
            cells, own.names = UnitTable(frame, frame).choose(named)
            own.add(cells)
        own.add({role: each for role, each in asked.items() if role not in own.coded})
        return own

    def add(self, columns: Mapping[Role, Any]) -> None:
        """Each has the units' values in their order, or by their names."""
        noun, names = self.units
        for role, column in columns.items():
            subject = title(role, self.names)
            if is_name(column):
                raise InputError(
                    f"`{role.option}=` names a column, {quote(column)}, but no table of the {noun.many} was "
                    "given as the first argument."
                )
            if isinstance(column, Mapping):
                rows = self._rows_among(list(column), subject)
                column = np.fromiter(column.values(), object, len(column))[rows]
            self.coded[role] = as_labels(column, subject, role)
            if len(self.coded[role]) != len(names):
                raise InputError(
                    f"{subject} needs a value for each of {counted(len(names), *noun)}, but has "
                    f"{len(self.coded[role]):,}."
                )

    def rows(self, unit: Ints, labels: Mapping[Role, Coded], numbers: dict[Role, Array]) -> Rows:
        """Entries that each belong to a unit, with what that unit's columns say."""
        shared = {role: Coded(own.values, own.codes[unit], own.order) for role, own in self.coded.items()}
        columns = {UNIT: Coded(self.units.names, unit), **labels, **shared}
        rows = Rows(columns, numbers, self.names, lambda entry: self.units.place(int(unit[entry])))
        if self.table is not None:
            rows.text, rows.notes, rows.all_columns = (
                self.table.is_text,
                self.table.notes,
                self.table.all_columns,
            )
        return rows

    def _add_from_table(self, data: Data, named: dict[Role, str], id: str | None) -> None:
        if not named or (data.files is not None and len(data.files.sources) > 1):
            raise InputError(
                "The first argument is one table of the images, whose columns `by=` and `cluster=` name. "
                "The images themselves go in `actual=` and `predicted=`."
            )
        asked = named
        if self.units.are_given:
            others = (
                name for name in column_names(data) if plain_name(name) not in map(plain_name, named.values())
            )
            asked = {ID: id or next(filter(None, others), "name")} | named
        self.table = UnitTable.of(data, asked)
        cells, self.names = self.table.choose(asked)
        if ID not in cells:
            self.add(cells)
            return
        subject = f"Column {quote(self.names.pop(ID))}"
        ids = as_labels(cells.pop(ID), subject, ID)
        rows = self._rows_among([ids.values[code] for code in ids.codes.tolist()], subject)
        for role, column in cells.items():
            whole = as_labels(column, title(role, self.names), role)
            self.coded[role] = Coded(whole.values, whole.codes[rows], whole.order).used()

    def _rows_among(self, ids: Sequence[Any], subject: str) -> list[int]:
        """Where each unit is named, exactly or as a file with an extension."""
        exact: dict[Any, list[int]] = {}
        as_files: dict[Any, list[int]] = {}
        for row, name in enumerate(ids):
            exact.setdefault(key_as_typed(name), []).append(row)
            as_files.setdefault(key_as_typed(PurePath(str(name)).stem), []).append(row)
        found = []
        for name in self.units.names:
            rows = exact.get(key_as_typed(name)) or as_files.get(key_as_typed(name), [])
            if len(rows) != 1:
                raise InputError(
                    f"{subject} must name each {self.units.noun.one} once, but has {quote(name)} "
                    f"{counted(len(rows), 'time')}. It has {listing(ids, 3)}."
                )
            found += rows
        return found


def _names_fields(by: Any, fields: Callable[[], Frame] | None) -> bool:
    """A list of words may also be the groups of a few images."""
    if fields is None or not (isinstance(by, list | tuple) and by and isinstance(by[0], str)):
        return False
    return by[0] in fields()[0]
