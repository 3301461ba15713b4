"""The file readers, for columns whose cells hold several labels."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from itertools import islice
from typing import Any

import polars as pl

from fourfold.errors import InputError
from fourfold.inputs.delimited import Delimited
from fourfold.inputs.files import JSON_START, WORKBOOK_STARTS, Files
from fourfold.inputs.grid import Grid
from fourfold.inputs.json_files import JsonLines, frame_of_document
from fourfold.inputs.names import NoSuchColumnError
from fourfold.inputs.rows import Frame, field_at
from fourfold.inputs.spool import Spool
from fourfold.inputs.table import Asked, Table, unreadable
from fourfold.inputs.tag_source import ROLES, Part, is_pattern, of_frame, with_empty_rows
from fourfold.wording import counted, quote

_COLUMNAR = (b"PAR1\x15", b"ARROW1", b"\xff\xff\xff\xff")
_AT_A_TIME = 10_000


def read_file(files: Files, index: int, asked: Asked) -> Part:
    """Typed files are opened without roles, since a `Table` refuses a role whose column holds lists."""
    source = files.sources[index]
    try:
        spool = files.spool(index)
        if spool.head(8).startswith(_COLUMNAR):
            return of_frame(_by_column(files.open(index, {})), asked, _places(spool.name, "row"))
        if not spool.head(8).startswith(WORKBOOK_STARTS) and files.sheet is None:
            spool.to_utf8(files.encoding)
            if JSON_START.match(spool.head(4096)):
                return of_frame(_of_json(spool, asked), asked, _places(spool.name, "record"))
        return _of_grid(lambda roles: files.open(index, roles), asked)
    except (OSError, EOFError, UnicodeError, RecursionError, pl.exceptions.PolarsError) as error:
        raise unreadable(source if isinstance(source, str) else "the stream", error) from error


def _places(source: str, noun: str) -> Callable[[int], str]:
    return lambda index: f"{noun} {index + 1:,} of {quote(source)}"


def _matched(opened: Callable[[Asked], Any], asked: Asked) -> Any:
    """A table with every column that is asked for. The readers know patterns as those of scores."""
    roles = {f"score_{n}" if is_pattern(asked[role]) else role: asked[role] for n, role in enumerate(ROLES)}
    try:
        return opened(roles)
    except NoSuchColumnError as error:
        raise InputError(str(error).replace(" for `score=`", "")) from None


def _of_grid(opened: Callable[[Asked], Table], asked: Asked) -> Part:
    table = _matched(opened, asked)
    if table.score_roles:
        names = dict.fromkeys(table.columns.values())
        table, empty = opened({f"actual_{n}" if n else "actual": name for n, name in enumerate(names)}), 0
    else:
        asked, empty = table.columns, _rows_of_two_blanks(table)
    rows = table.summarise(lambda rows: rows)
    frame = list(table.columns.values()), [rows[role] for role in table.columns].__getitem__
    part = of_frame(frame, asked, _places(table.source, "data row"))
    part.notes += table.notes
    if empty:
        blank = counted(empty, "row has two empty cells and was", "rows have two empty cells and were")
        part.notes.append(f"{blank} read as data, not skipped as blank.")
    return with_empty_rows(part, empty) if empty else part


def _rows_of_two_blanks(table: Table) -> int:
    """The readers skip blank rows. Where there is no other column, they are rows without labels."""
    if not isinstance(table, Grid) or len(table.cells) > 2:
        return 0
    if not isinstance(table, Delimited):
        return int(table.frame.select((~table.is_data).sum()).collect().item())
    line = re.compile(rb' *("")?%b *("")?\r?\n?' % re.escape(table.separator.encode()))
    with table.spool.path.open("rb") as file:
        return sum(1 for _ in filter(line.fullmatch, file))


def _by_column(table: Table) -> Frame:
    return (
        table.frame.collect_schema().names(),
        lambda at: table.frame.select(pl.nth(at)).collect().to_series(),
    )


def _of_json(spool: Spool, asked: Asked) -> Frame:
    with spool.open_text() as text:
        first, *more = (line.strip() for line in islice(filter(str.strip, text), 2))
    # One record of lists looks like a table by columns, so there the file's name decides.
    if first[0] + first[-1] != "{}" or not (more or re.search(r"\.(ndjson|jsonl)\b", spool.name.lower())):
        try:
            with spool.open_text() as text:
                return frame_of_document(json.load(text), spool.name, asked)
        except json.JSONDecodeError as error:
            raise InputError(f"{quote(spool.name)} is not valid JSON: {error}.") from None
    # Polars gives a list as text without its escapes, so Python reads the lines.
    lines = _matched(lambda roles: JsonLines(spool, roles), asked)
    columns: dict[tuple[str, ...], list[Any]] = {path: [] for path in lines.paths}
    records = lines.records()
    while batch := list(islice(records, _AT_A_TIME)):
        for path, column in columns.items():
            column += field_at(batch, path)
    return [".".join(path) for path in columns], list(columns.values()).__getitem__
