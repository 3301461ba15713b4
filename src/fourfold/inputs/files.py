"""From paths and patterns to tables. A file's content decides its format, so pipes work too."""

import copy
import glob
import os
import re
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import polars as pl

from fourfold.errors import InputError
from fourfold.inputs.boxed import Boxed
from fourfold.inputs.coded import MAX_CLASSES
from fourfold.inputs.delimited import Delimited
from fourfold.inputs.folders import parquet_files, partition_values
from fourfold.inputs.list_items import with_first_items
from fourfold.inputs.names import Asked, plain_name
from fourfold.inputs.preview import Preview
from fourfold.inputs.rules_and_bars import find_box
from fourfold.inputs.spool import Spool
from fourfold.inputs.table import Table, unreadable
from fourfold.inputs.vectors import arrow_order
from fourfold.wording import listing, quote

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARCHIVES = (".zip", ".bz2", ".xz", ".zst", ".7z", ".tar", ".tar.gz", ".tgz")
_ARFF_START = re.compile(rb"(\xef\xbb\xbf)?(\s*+%[^\r\n]*+)*+\s*+@relation\s", re.IGNORECASE)
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*[{\]])')


type Format = Literal["workbook", "parquet", "ipc", "ipc stream", "json", "arff", "delimited"]


def expand(paths: Sequence[str | os.PathLike[str]]) -> list[str]:
    """The files that these paths, folders and patterns name. A path that exists is never a pattern."""
    files: dict[str, str] = {}
    for path in (os.path.expanduser(os.fspath(path)) for path in paths):
        if os.path.isdir(path):
            found = parquet_files(path)
        else:
            found = [path] if path == "-" or os.path.exists(path) else _matches(path)
        if not found:
            raise InputError(f"There is no file {quote(path)}.")
        files |= {os.path.realpath(file): file for file in found}  # overlapping patterns count a file once
    return list(files.values())


def _matches(pattern: str) -> list[str]:
    root = next((folder for folder in Path(pattern).parents if folder.is_dir()), Path())
    found = glob.glob(str(Path(pattern).relative_to(root)), root_dir=root, recursive=True)
    return sorted(str(root / name) for name in found if (root / name).is_file())


class Files:
    """Files that can be opened more than once, for other columns, even if they came through a pipe."""

    def __init__(self, sources: list[Any], sheet: str | int | None, encoding: str | None) -> None:
        self.sources = sources if hasattr(sources[0], "read") else expand(sources)
        self.sheet, self.encoding = sheet, encoding
        self.paths = tuple(os.path.realpath(each) for each in self.sources if isinstance(each, str))
        self._folder = tempfile.TemporaryDirectory(prefix="fourfold-")
        self._spools: dict[int, Spool] = {}
        self._failures: dict[int, Exception] = {}

    def open_all(self, asked: Asked) -> list[Table]:
        """Later files must have the columns that were found in the first, and no scores for other classes."""
        first = self.open(0, asked)
        known = {plain_name(name) for name in first.columns.values()}
        patterns = {
            r: name for r, name in asked.items() if r.column is None and r._replace(column=0) in first.columns
        }
        tables = [first]
        for index in range(1, len(self.sources)):
            tables.append(self.open(index, first.columns))
            fixed = {role: name for role, name in first.columns.items() if role in asked}
            found = self.open(index, fixed | patterns).columns.values() if patterns else ()
            if extra := [name for name in found if plain_name(name) not in known]:
                name = quote(tables[-1].source)
                raise InputError(f"{name} has scores that {quote(first.source)} lacks: {listing(extra)}.")
        return tables

    def open(self, index: int, asked: Asked) -> Table:
        with self.reading(index) as (spool, form):
            part = open_table(spool, form, asked, self.sheet)
            spool.notes += part.notes
            part.notes = spool.notes  # shared, since a late byte may yet show that the text needs recoding
            if index == 0 and spool.path.stat().st_size > MAX_CLASSES:  # a smaller file has too few rows
                part.refuse_ids()
            return part

    def preview(self, index: int = 0, rows: int = 5) -> Preview:
        """A file's sheets, columns and first rows. The first items of lists are columns too."""
        return with_first_items(self._preview(index, rows))

    def _preview(self, index: int, rows: int) -> Preview:
        with self.reading(index) as (spool, form):
            if form == "workbook":
                from fourfold.inputs.workbook import preview_workbook

                return preview_workbook(spool, self.sheet, rows)
            if form == "json":
                from fourfold.inputs.json_files import preview_json

                return preview_json(spool, rows)
            table = open_table(spool, form, {}, None)
            if isinstance(table, Delimited):
                return Preview(table.names, table.body[:rows])
            head = table.frame.head(rows).collect()
            return Preview(head.columns, head.rows())

    @contextmanager
    def reading(self, index: int) -> Iterator[tuple[Spool, Format]]:
        """A file's bytes, as UTF-8 if they are text, and their format. What fails within names the file."""
        source = self.sources[index]
        try:
            spool = self._spool(index)
            yield spool, _format_of(spool, self.sheet, self.encoding)
        except (
            OSError,
            EOFError,
            UnicodeError,
            RecursionError,
            zlib.error,
            pl.exceptions.PolarsError,
            pl.exceptions.PanicException,
        ) as error:
            raise unreadable(source if isinstance(source, str) else "the stream", error) from error
        except InputError as error:
            if len(self.sources) == 1 or quote(source) in str(error):
                raise
            raise InputError(f"In {quote(source)}: {error}") from None

    def close(self) -> None:
        self._folder.cleanup()

    def _spool(self, index: int) -> Spool:
        """Each reader gets its own, since it may repair it."""
        if index in self._failures:  # a second try at a stream would read only the rest of it
            raise self._failures[index]
        if index not in self._spools:
            try:
                self._spools[index] = Spool(self.sources[index], Path(self._folder.name))
            except Exception as error:
                self._failures[index] = error
                raise
        spool = copy.copy(self._spools[index])
        spool.notes = []
        return spool


def _format_of(spool: Spool, sheet: str | int | None, encoding: str | None) -> Format:
    start, name = spool.head(8), spool.name.lower()
    if name.endswith(_ARCHIVES):
        raise InputError(f"{quote(spool.name)} is packed, and only gzip is read. Unpack it, or pipe it in.")
    if start.startswith(WORKBOOK_STARTS):
        return "workbook"
    if sheet is not None:
        raise InputError(f"`sheet=` is for workbooks, and {quote(spool.name)} is not one.")
    if start.startswith(b"PAR1\x15") or name.endswith(".parquet"):
        return "parquet"
    if start.startswith(b"ARROW1"):
        return "ipc"
    if start.startswith(b"\xff\xff\xff\xff"):
        return "ipc stream"
    spool.to_utf8(encoding)
    if _ARFF_START.match(spool.head()):
        return "arff"
    is_json = _JSON_START.match(spool.head(4096)) or re.search(r"\.(nd)?jsonl?(\.gz)?$", name)
    return "json" if is_json else "delimited"


def open_table(spool: Spool, form: Format, asked: Asked, sheet: str | int | None) -> Table:
    match form:
        case "workbook":
            from fourfold.inputs.workbook import open_sheet

            return open_sheet(spool, asked, sheet)
        case "parquet":
            return _columnar(pl.scan_parquet(spool.path, glob=False), spool, asked, form)
        case "ipc":
            return _columnar(pl.scan_ipc(spool.path, glob=False), spool, asked, form)
        case "ipc stream":
            return Table(pl.read_ipc_stream(spool.path.read_bytes()).lazy(), asked, spool.name)
        case "json":
            from fourfold.inputs.json_files import open_json

            return open_json(spool, asked)
        case "arff":
            from fourfold.inputs.arff_files import Arff

            return Arff(spool, asked)
        case "delimited":
            box = find_box(spool)
            return Delimited(spool, asked) if box is None else Boxed(spool, asked, box)


def _columnar(frame: pl.LazyFrame, spool: Spool, asked: Asked, kind: str) -> Table:
    schema = frame.collect_schema()
    partitions = {name: value for name, value in partition_values(spool.name).items() if name not in schema}
    if partitions:
        frame = frame.with_columns(
            pl.lit(value, pl.Int64 if isinstance(value, int) else pl.String).alias(name)
            for name, value in partitions.items()
        )
    table = Table(frame, asked, spool.name)
    categorical = {role: name for role, name in table.fields.items() if schema.get(name) == pl.Categorical}
    # Polars forgets the order of pandas' categories. PyArrow, which wrote the file, does not.
    if categorical and find_spec("pyarrow"):
        from pyarrow.dataset import dataset

        first = dataset(spool.path, format=kind).head(1, columns=list(set(categorical.values())))
        table.orders = {role: arrow_order(first[name]) for role, name in categorical.items() if len(first)}
    return table
