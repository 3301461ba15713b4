"""One file for each model, with rows matched by an id. No row may be lost or matched twice."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from fourfold.arrays import Array, Ints
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.engines import Engine
from fourfold.inputs.loading import load_rows
from fourfold.inputs.names import COUNTS, NoSuchColumnError
from fourfold.inputs.origin import Origin
from fourfold.inputs.request import Request, refuse_score_and_confidence, refuse_threshold
from fourfold.inputs.roles import ACTUAL, CONFIDENCE, ID, PREDICTED, SCORE, Role
from fourfold.inputs.rows import Rows
from fourfold.inputs.source import Data, OpenRows, Source
from fourfold.inputs.telling_names import count_error, repeated_id, unused_columns
from fourfold.options import Options
from fourfold.spelling import Key, caseless, key_of
from fourfold.wording import counted, file_name, listing, quote


class Joined(NamedTuple):
    models: list[str]
    rows: OpenRows
    origin: Origin  # of one frame of the matched rows, in which examples can be looked up
    ids: Array  # of each row


@dataclass
class _ModelFile:
    name: str
    rows: Rows
    source: Source
    ids: Array
    id_table: pl.DataFrame  # each row's `id`, as text, and its `row`


def join_by_id(data: Any, options: Options) -> Joined:
    """The rows are in the first file's order, and all but predictions and scores comes from that file."""
    tables = _tables(data)
    if options.predicted is not None:
        refuse_threshold(options)
    named: dict[Role, Sequence[str | None]] = {
        role: _one_for_each(role, columns, len(tables))
        for role in (PREDICTED, SCORE, CONFIDENCE)
        if (columns := getattr(options, role.option))
    }
    if CONFIDENCE in named:
        refuse_score_and_confidence(options.score)
        refuse_threshold(options)
        named.setdefault(PREDICTED, [None] * len(tables))
    request = Request({ACTUAL: options.actual}).add_shared(options)
    shared_by_first = [request.given | {ID: options.id}]
    shared_by_others = [{ACTUAL: options.actual, ID: options.id}, {ID: options.id}]
    files = []
    for model, (name, table) in enumerate(tables.items()):
        own = {role: columns[model] for role, columns in named.items()}
        files.append(_read(name, table, shared_by_others if model else shared_by_first, own, options))
        request.given |= {role._replace(model=model): column for role, column in own.items()}

    first = files[0]
    joined = Rows({}, {}, {}, first.rows.place, any(each.source.text for each in files))
    for model, file in enumerate(files):
        _add_columns(joined, file, model, first)
        joined.notes += [f"In {quote(file.name)}: {note}" for note in file.source.notes]
    paths = tuple(path for each in files for path in each.source.paths)
    rows = OpenRows([joined], request, paths if any(each.source.is_file for each in files) else None)
    return Joined(
        list(tables),
        rows,
        _origin(joined, str(options.id), first.ids, list(tables), request.denied),
        first.ids,
    )


def _add_columns(joined: Rows, file: _ModelFile, model: int, first: _ModelFile) -> None:
    order = _matching_rows(first, file)

    def role_in_join(role: Role) -> Role:
        return role._replace(model=model) if role.kind == "predicted" or role.holds_scores else role

    for role, labels in file.rows.labels.items():
        column = Coded(labels.values, labels.codes[order], labels.order)
        if role == ACTUAL and model:
            _require_same_truth(joined.labels[ACTUAL], column, first.ids, file.name)
        else:
            joined.labels[role_in_join(role)] = column
            joined.columns[role_in_join(role)] = file.source.columns[role]
    for role, numbers in file.rows.numbers.items():
        joined.numbers[role_in_join(role)] = numbers[order]
        joined.columns[role_in_join(role)] = file.source.columns[role]


def _origin(rows: Rows, id: str, ids: Array, models: list[str], denied: tuple[str, ...]) -> Origin:
    labels = {role: _objects(column.values)[column.codes] for role, column in rows.labels.items()}
    frame: dict[str, Any] = {id: ids.tolist() if ids.dtype == object else ids}
    given = {}
    for role, column in (labels | rows.numbers).items():
        name = rows.columns[role] if role.model is None else f"{models[role.model]}: {rows.columns[role]}"
        given[role], frame[name] = name, column
    return Origin(frame, Request(given, denied=denied), id=id)


def _objects(values: Sequence[Any]) -> Array:
    return np.fromiter(values, object, len(values))


def _tables(data: Any) -> dict[str, Any]:
    """Each model's file or frame, by the model's name."""
    tables = {}
    if isinstance(data, Mapping):
        tables = {str(name): each for name, each in data.items()}
    elif isinstance(data, list | tuple):
        if not all(isinstance(each, str | os.PathLike) for each in data):
            tables = {f"model {number}": each for number, each in enumerate(data, 1)}
        elif len({*map(os.path.realpath, data)}) == len(data):
            tables = dict(zip(_model_names(data), data, strict=True))
    if len(tables) < 2:
        raise InputError(
            "`id=` matches the rows of separate files, so it needs a different one for each model."
        )
    return tables


def _model_names(paths: Sequence[Any]) -> list[str]:
    """From the files' names, or else their order. Reports show these, so they name no folder."""
    names = [*map(file_name, paths)]
    stems = [name.partition(".")[0] for name in names]
    for choice in stems, names:
        if all(stems) and len(set(choice)) == len(choice):
            return choice
    return [f"{stem or 'model'} {number}" for number, stem in enumerate(stems, 1)]


def _one_for_each(role: Role, columns: Any, files: int) -> list[str]:
    names = [columns] if isinstance(columns, str) else list(columns)
    if len(names) not in (1, files) or not all(isinstance(name, str) for name in names):
        raise InputError(f"With `id=`, `{role.option}=` names one column for all files, or one for each.")
    return names * (files // len(names))


def _read(
    name: str, table: Any, shared: list[dict[Role, Any]], own: dict[Role, Any], options: Options
) -> _ModelFile:
    """`shared` lists the sets of columns that will do, best first. `own` has the model's, if named."""
    usual: list[dict[Role, Any]] = (
        [{PREDICTED: None}, {SCORE: None}] if options.threshold is None else [{SCORE: None}]
    )
    with Data(table, options.sheet, options.encoding) as data:
        opened = _first_that_is_there(data, [own] if own else usual, shared)
        if len(opened.parts) > 1:
            raise InputError("With `id=`, each model has one file, so a pattern must not match several.")
        (part,) = opened.parts
        if isinstance(part, Engine):
            raise part.keeps_rows()
        rows = part if isinstance(part, Rows) else load_rows(part, opened.reject_score)
        if len(shared) == 1:  # the first file, which says how all rows are counted
            _refuse_telling_names(opened, options)
        ids = _ids(rows.labels.pop(ID))
        return _ModelFile(name, rows, opened.source(), ids, _id_table(ids, name))


def _refuse_telling_names(rows: OpenRows, options: Options) -> None:
    if options.count is None and (counts := unused_columns(rows.tables, rows.used_names, COUNTS)):
        raise count_error(counts)
    if options.cluster is None and (repeat := repeated_id(rows.tables, rows.used_names)):
        raise repeat


def _ids(column: Coded) -> Array:
    """Each row's id, tidied like a label."""
    if isinstance(column.values, range) and column.values.stop < 2**63:
        return column.codes + np.int64(column.values.start)
    return _objects([*map(key_of, column.values)])[column.codes]


def _first_that_is_there(data: Data, own: list[dict[Role, Any]], shared: list[dict[Role, Any]]) -> OpenRows:
    """The columns decide which sheet and which header row are meant, so each choice is looked for in turn."""
    errors = []
    for own_columns, shared_columns in product(own, shared):
        try:
            return data.open(Request(shared_columns | own_columns))
        except NoSuchColumnError as error:
            errors.append(error)
    raise errors[len(shared) - 1]  # for the fewest shared columns, beside the first choice of the model's


def _id_table(ids: Array, name: str) -> pl.DataFrame:
    keys = [None if key is None else str(key) for key in ids.tolist()] if ids.dtype == object else ids
    texts = pl.Series("id", keys).cast(pl.String)
    if texts.has_nulls():
        raise InputError(f"In {quote(name)}, {counted(texts.null_count(), 'row has', 'rows have')} no `id=`.")
    if texts.n_unique() < len(texts):
        repeated = ids[(texts.is_duplicated() & texts.is_first_distinct()).to_numpy()].tolist()
        raise InputError(
            f"In {quote(name)}, {counted(len(repeated), 'id is a duplicate', 'ids are duplicates')}: "
            f"{listing(repeated, 3)}. Each row needs its own `id=`."
        )
    return texts.to_frame().with_row_index("row")


def _matching_rows(first: _ModelFile, other: _ModelFile) -> Ints:
    """For each row of the first file, the other's row that has its id."""
    if other is first:
        return np.arange(len(first.ids))
    matched = first.id_table.join(other.id_table, on="id", maintain_order="left")
    if len(matched) == len(first.ids) == len(other.ids):
        return matched["row_right"].to_numpy()
    findings = []
    for own, rest in (first, other), (other, first):
        alone = own.id_table.join(rest.id_table, on="id", how="anti", maintain_order="left")["row"]
        if len(alone):
            findings.append(
                f"{len(alone):,} only in {quote(own.name)} ({listing(own.ids[alone.to_numpy()].tolist(), 3)})"
            )
    total = counted(len(first.ids) + len(other.ids) - 2 * len(matched), "id is", "ids are")
    raise InputError(f"{total} unmatched: {'; '.join(findings)}. Models are compared on the very same rows.")


def _require_same_truth(first: Coded, other: Coded, ids: Array, name: str) -> None:
    numbering: dict[Key, int] = {}

    def classes_of(column: Coded) -> Ints:
        numbers = [numbering.setdefault(caseless(key_of(value)), len(numbering)) for value in column.values]
        return np.array(numbers, np.intp)[column.codes]

    differing = np.flatnonzero(classes_of(first) != classes_of(other))
    if len(differing):
        raise InputError(
            f"In {counted(len(differing), 'row')}, {quote(name)} has another actual class than the first "
            f"file, first for the id {quote(ids.item(differing[0]))}. Is `id=` the right column?"
        )
