"""JSON documents, which are loaded whole, and JSON Lines, which are scanned."""

import glob
import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import batched, islice, zip_longest
from typing import Any

import polars as pl

from fourfold.errors import InputError
from fourfold.inputs.list_items import holds_lists, names_to_choose_from
from fourfold.inputs.names import USUAL_NAMES, Asked, choose_columns, plain_name, usual_names
from fourfold.inputs.nested import flatten
from fourfold.inputs.preview import Preview
from fourfold.inputs.roles import Role
from fourfold.inputs.rows import (
    FIRST_ROWS,
    Frame,
    add_items,
    field_paths,
    from_records,
    items_of_frame,
    with_items,
)
from fourfold.inputs.shapes import shape_of_values, values_at
from fourfold.inputs.spool import Spool
from fourfold.inputs.table import Query, Table
from fourfold.wording import listing, quote

_HEAD_RECORDS = 1000
_PLAIN_VALUE = r""":\s*("([^"\\]|\\.)*"|[^"{\[,}]+|\[[^"{\]]*\])"""


class _Records(Table):
    """Values are read as text, so that a field may change its type from record to record."""

    text = True

    def place(self, index: int) -> str:
        return _place(self.source, index)


def _place(source: str, index: int, start: int = 0) -> str:
    return f"record {start + index + 1:,} of {quote(source)}"


class Document(_Records):
    def __init__(self, frame: Frame, asked: Asked, source: str) -> None:
        names, column_at = with_items(frame, asked, partial(_place, source))
        columns = {}
        for role, at in choose_columns(names, asked).items():
            columns[names[at]] = column_at(at)
            _refuse_nested(role, names[at], columns[names[at]])
        if len({*map(len, columns.values())}) > 1:
            lengths = ", ".join(f"{quote(name)} has {len(values):,}" for name, values in columns.items())
            raise InputError(f"The lengths of the lists in {quote(source)} differ: {lengths}.")
        texts = [pl.Series(name, values, pl.String, strict=False) for name, values in columns.items()]
        super().__init__(pl.DataFrame(texts).lazy(), asked, source)
        self._document = frame

    @property
    def all_columns(self) -> Frame:
        return self._document


class _ChosenFields:
    """The fields of JSON Lines that are asked for, and how Python reads them."""

    def __init__(self, spool: Spool, asked: Asked) -> None:
        self.spool = copy(spool)  # a repair replaces the reader's file with one of the chosen fields
        sample = _sample(spool, asked)
        self.paths = field_paths(sample)
        self.items = items_of_frame(self._frame(sample), asked)
        frames = self._frames() if self.items else iter([self._frame(sample)])
        names, self.first_cells = next(frames)
        while any(item.classes and not item.classes.labels for item in self.items):  # which name columns
            names, self.first_cells = next(frames)
        self.names = names_to_choose_from(names, self.items, asked)
        self.positions = choose_columns(self.names, asked)

    def batches(self) -> Iterator[dict[str, Sequence[Any]]]:
        for _, column_at in self._frames():
            yield {self.names[at]: column_at(at) for at in self.positions.values()}

    def all_columns(self, *, by_polars: bool = False) -> Frame:
        """With only their first rows. Polars is quicker, but cannot read every file."""

        def first_cells(at: int) -> Any:
            if not by_polars:
                return [
                    values_at([each], self.paths[at])[0] for each in islice(_records(self.spool), FIRST_ROWS)
                ]
            return (
                flatten(_scan(self.spool, _schema([self.paths[at]]))).head(FIRST_ROWS).collect().to_series()
            )

        return _dotted(self.paths), first_cells

    def _frames(self) -> Iterator[Frame]:
        for number, batch in enumerate(_batches(self.spool)):
            place = partial(_place, self.spool.name, start=number * _HEAD_RECORDS)
            yield add_items(self._frame(batch), self.items, place)

    def _frame(self, records: Sequence[Any]) -> Frame:
        return _dotted(self.paths), lambda at: values_at(records, self.paths[at])


class JsonLines(_Records):
    def __init__(self, spool: Spool, asked: Asked) -> None:
        self.spool = spool
        self.rewritten = False
        self.chosen = chosen = _ChosenFields(spool, asked)
        for role, at in chosen.positions.items():
            if role.holds_numbers:  # `summarise` sees to the labels
                _refuse_nested(role, chosen.names[at], chosen.first_cells(at))
        if chosen.items:  # Polars would need each list to have one type in all records
            self._repair()
        else:
            self.frame = _scan(self.spool, _schema([chosen.paths[at] for at in chosen.positions.values()]))
        super().__init__(self.frame, asked, spool.name)

    @property
    def all_columns(self) -> Frame:
        return self.chosen.all_columns(by_polars=not self.rewritten)

    def summarise(self, query: Query) -> pl.DataFrame:
        cells = self.run(query)
        for role in self.label_roles:
            # Polars writes a list or an object out as text, so only the file can tell them from text.
            if cells[role.name].unique().cast(pl.String).str.contains(r"^[\[{]").any():
                for batch in _batches(self.spool):
                    names, column_at = from_records(batch)
                    if (name := self.columns[role]) in names:
                        _refuse_nested(role, name, column_at(names.index(name)))
        return cells

    def _repair(self) -> bool:
        """Polars takes neither NaN, nor a byte-order mark, nor text where other lines have an object."""
        if self.rewritten:
            return False
        self.chosen.spool.to_utf8(whole=True)
        path = self.spool.new_path()
        with path.open("w", encoding="utf-8") as rewritten:
            for columns in self.chosen.batches():
                rows = zip(*columns.values(), strict=True)
                rewritten.writelines(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
        self.spool.path, self.rewritten = path, True
        self.frame = _scan(
            self.spool, {self.chosen.names[at]: pl.String for at in self.chosen.positions.values()}
        )
        return True


def _scan(spool: Spool, schema: dict[str, Any]) -> pl.LazyFrame:
    # There is no glob=False here, so brackets in a name are escaped.
    return pl.scan_ndjson(glob.escape(str(spool.path)), schema=schema)


def _refuse_nested(role: Role, name: str, values: Sequence[Any]) -> None:
    if {*map(type, values)} & {list, dict}:
        raise holds_lists(role, name, shape_of_values(values))


def _sample(spool: Spool, asked: Asked | None) -> list[Any]:
    """Records with the fields that may be asked for, or with None all. One may first appear far down."""
    sample = list(islice(_records(spool), _HEAD_RECORDS))
    clue = "" if asked is None else _clue_to_more(asked, _dotted(field_paths(sample)))
    if len(sample) == _HEAD_RECORDS and clue is not None:
        sample += _one_of_each_shape(spool, clue)
    if not any(sample):
        raise InputError(f"{quote(spool.name)} is empty.")
    return sample


def _dotted(paths: list[tuple[str, ...]]) -> list[str]:
    return [".".join(path) for path in paths]


def _one_of_each_shape(spool: Spool, clue: str) -> Iterator[Any]:
    """Of the lines that match a pattern, one record for each arrangement of keys."""
    lines = pl.scan_csv(
        spool.path,
        glob=False,
        has_header=False,
        separator="\0",
        quote_char=None,
        schema={"line": pl.String},
        encoding="utf8-lossy",
        truncate_ragged_lines=True,
    )
    line = pl.col("line")
    # What is left of a line without its values is its keys and brackets.
    shape = line.str.replace_all(_PLAIN_VALUE, "").hash().alias("shape")
    found = lines.with_row_index().filter(line.str.contains(clue)).group_by(shape).first()
    for text in found.collect(engine="streaming").sort("index")["line"]:
        with suppress(ValueError):  # reading the rows will refuse it, with its place
            yield json.loads(text.lstrip("\ufeff"), parse_constant=str)


def _records(spool: Spool) -> Iterator[dict[str, Any]]:
    with spool.open_text() as text:
        for number, line in enumerate(text, 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line.lstrip("\ufeff"), parse_constant=str)
            except ValueError:
                record = None
            if not isinstance(record, dict):
                raise InputError(
                    f"Line {number:,} of {quote(spool.name)} is not one whole JSON object: "
                    f"{quote(line.strip())}."
                )
            yield record


def _batches(spool: Spool) -> Iterator[Sequence[dict[str, Any]]]:
    return batched(_records(spool), _HEAD_RECORDS, strict=False)


def _clue_to_more(asked: Asked, names: list[str]) -> str | None:
    """A pattern for the lines that could add to the fields that are asked for. None if no line could."""
    known = set(map(plain_name, names))
    if any(name is not None and plain_name(name) not in known for name in asked.values()):
        return ""  # a pattern, a record of scores, or a name that has not appeared yet
    usual = {name for role, named in asked.items() if named is None for name in usual_names(role.kind)}
    spellings = (r"[\s_-]*".join(name) for name in sorted(usual - known))
    return rf"""(?i-u)"[.#]*({"|".join(spellings)})"\s*:""" if usual else None


def _schema(paths: list[tuple[str, ...]]) -> dict[str, Any]:
    inner = {key: [path[1:] for path in paths if path[0] == key and path[1:]] for key, *_ in paths}
    return {key: pl.Struct(_schema(rest)) if rest else pl.String for key, rest in inner.items()}


def open_json(spool: Spool, asked: Asked) -> Table:
    if _is_json_lines(spool):
        return JsonLines(spool, asked)
    return Document(read_document(spool, asked), asked, spool.name)


def read_json_columns(spool: Spool, asked: Asked) -> tuple[Frame, Frame]:
    """The columns that are asked for and perhaps others, with their lists as lists; and all columns."""
    # One record of lists looks like a table by columns, so there the file's name decides.
    if not _is_json_lines(spool, one_is_enough=bool(re.search(r"\.(ndjson|jsonl)\b", spool.name.lower()))):
        return (read_document(spool, asked),) * 2
    # Polars gives a list as text without its escapes, so Python reads the lines.
    chosen, columns = _ChosenFields(spool, asked), dict[str, list[Any]]()
    for batch in chosen.batches():
        for name, values in batch.items():
            columns.setdefault(name, []).extend(values)
    return (list(columns), list(columns.values()).__getitem__), chosen.all_columns()


def field_names(spool: Spool, asked: Asked) -> list[str]:
    """Of all the fields of JSON Lines, and of the items of lists that are asked for."""
    frame = from_records(_sample(spool, None))
    return [*frame[0], *(item.name for item in items_of_frame(frame, asked) if not item.classes)]


def preview_json(spool: Spool, rows: int) -> Preview:
    if _is_json_lines(spool):
        paths, head = field_paths(_sample(spool, None)), list(islice(_records(spool), rows))
        names, columns = _dotted(paths), [values_at(head, path) for path in paths]
    else:
        names, column_at = read_document(spool, {})
        columns = [column_at(position)[:rows] for position in range(len(names))]
    return Preview(names, list(zip_longest(*columns)))


def _is_json_lines(spool: Spool, one_is_enough: bool = False) -> bool:
    """Either kind goes by either extension, so the content decides."""
    with spool.open_text() as text:
        start = [line.strip() for line in islice(filter(str.strip, text), 2)]
    if not start:
        raise InputError(f"{quote(spool.name)} is empty.")
    return (len(start) == 2 or one_is_enough) and start[0].startswith("{") and start[0].endswith("}")


def read_document(spool: Spool, asked: Asked) -> Frame:
    try:
        with spool.open_text() as text:
            document = json.load(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{quote(spool.name)} is not valid JSON: {error}.") from None
    return _frame_of_document(document, spool.name, asked)


def _frame_of_document(document: Any, source: str, asked: Asked) -> Frame:
    """A list of records, alone or under one key; lists by column; or one of pandas' other layouts."""
    if isinstance(document, list):
        if {*map(type, document)} != {dict}:
            raise InputError(f"{quote(source)} must hold one JSON object for each row.")
        return from_records(document)
    if not isinstance(document, dict) or not document:
        raise InputError(f"{quote(source)} holds no table.")
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if {"columns", "data"} <= lists.keys() and all(isinstance(row, list) for row in lists["data"]):
        names, rows = [str(name) for name in lists["columns"]], lists["data"]
        if any(len(row) != len(names) for row in rows):
            raise InputError(f"A row of {quote(source)} does not have one value for each column.")
        return names, lambda position: [row[position] for row in rows]
    tables = [key for key, value in lists.items() if value and isinstance(value[0], dict)]
    named = {name.partition(".")[0] for name in asked.values() if name}
    # A list of records that an option names is a column, and not the table.
    tables = [key for key in tables if key not in named or key in lists[key][0]]
    if len(tables) > 1:
        raise InputError(f"{quote(source)} holds several tables: {listing(tables)}. Save one on its own.")
    if tables:
        return _frame_of_document(lists[tables[0]], source, asked)
    if lists:
        return list(lists), list(lists.values()).__getitem__
    if not all(isinstance(value, dict) for value in document.values()):
        return from_records([document])
    index = dict.fromkeys(row for column in document.values() for row in column)
    if not _is_by_column(document, index, asked):
        return from_records(list(document.values()))
    return from_records([{name: column.get(row) for name, column in document.items()} for row in index])


def _is_by_column(outer: Collection[str], inner: Collection[str], asked: Asked) -> bool:
    """pandas writes {column: {row: value}} or {row: {column: value}}. The columns' names tell which."""
    wanted = {plain_name(name) for name in asked.values() if name}.union(*map(usual_names, USUAL_NAMES))
    in_outer, in_inner = (sum(plain_name(key) in wanted for key in keys) for keys in (outer, inner))
    if in_outer != in_inner:
        return in_outer > in_inner
    is_numbered = [all(map(str.isdecimal, keys)) for keys in (outer, inner)]
    return is_numbered[1] if any(is_numbered) else len(outer) < len(inner)
