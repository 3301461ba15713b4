"""One file for each model, with rows matched by an id. No row may be lost or matched twice."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fourfold.arrays import Ints
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.names import NoSuchColumnError
from fourfold.inputs.request import Request
from fourfold.inputs.rows import Rows
from fourfold.inputs.source import Data, Source
from fourfold.labels.spelling import Key, folded, key_of
from fourfold.results.recipe import Options, Origin
from fourfold.summaries.tables import load_rows
from fourfold.wording import counted, file_name, listing, quote


def joined_source(
    data: Any,
    id: str,
    request: Request,
    predicted: Any,
    score: Any,
    options: Options,
    sheet: str | int | None,
    encoding: str | None,
) -> tuple[list[str], Source, Origin]:
    """The models' names and their rows. All else comes from the first file. `request` gains their roles."""
    tables = _tables(data)
    if predicted is not None:
        options.refuse_threshold()
    named = {
        r: _one_each(r, each, len(tables)) for r, each in (("predicted", predicted), ("score", score)) if each
    }
    whole, shared, ids = Source(), dict(request.given), {}
    for number, (name, table) in enumerate(tables.items()):
        own = {role: columns[number] for role, columns in named.items()}
        given = (shared if not number else {"actual": shared["actual"]}) | {"id": id}
        with Data(table, sheet, encoding) as opened:
            source, rows = _read(opened, given, own, options, needs_actual=not number)
            whole.remarks += [f"In {quote(name)}: {note}" for note in source.notes]
        whole.is_file, whole.text = whole.is_file or source.is_file, whole.text or source.text
        whole.paths += source.paths
        numbered = _ids(rows.labels.pop("id"), name)
        if not number:
            ids, joined = numbered, Rows({}, {}, whole.columns, rows.place, rows.text)
            order: Ints | slice = slice(None)
        else:
            order = _matched(ids, numbered, next(iter(tables)), name)
        columns: dict[str, Any] = {**rows.labels, **rows.numbers}
        for role, column in columns.items():
            taken: Any = (
                Coded(column.values, column.codes[order], column.order)
                if isinstance(column, Coded)
                else column[order]
            )
            if role == "actual" and number:
                _require_same_truth(joined.labels[role], taken, ids, name)
                continue
            kind, _, rest = role.partition("_")
            new = (
                "_".join(filter(None, [kind, str(number), rest])) if kind in ("predicted", "score") else role
            )
            taken = taken if isinstance(taken, Coded) else taken.copy()
            (joined.labels if isinstance(taken, Coded) else joined.numbers)[new] = taken
            whole.columns[new] = source.columns[role]
        request.given |= {f"{role}_{number}": column for role, column in own.items()}
    whole.parts = [joined]
    return list(tables), whole, _origin(joined, {id: list(ids)}, list(tables))


def _origin(rows: Rows, frame: dict[str, Any], models: list[str]) -> Origin:
    """The matched rows as one frame, in which examples can be looked up."""
    labels = {
        r: np.fromiter(each.values, object, len(each.values))[each.codes] for r, each in rows.labels.items()
    }
    given = {}
    for role, column in (labels | rows.numbers).items():
        name = rows.columns[role]
        if role.startswith(("predicted", "score")):
            name = f"{models[int(role.split('_')[1])]}: {name}"
        given[role], frame[name] = name, column
    return Origin(frame, Request(given), None, None, [], id=next(iter(frame)))


def _tables(data: Any) -> dict[str, Any]:
    if isinstance(data, list | tuple) and all(isinstance(each, str | os.PathLike) for each in data):
        is_repeated = len({*map(os.path.realpath, data)}) < len(data)
        tables = {} if is_repeated else dict(zip(_model_names(data), data, strict=True))
    elif isinstance(data, list | tuple):
        tables = {f"model {number + 1}": each for number, each in enumerate(data)}
    else:
        tables = {str(name): each for name, each in data.items()} if isinstance(data, Mapping) else {}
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


def _one_each(role: str, columns: Any, count: int) -> list[str]:
    names = [columns] if isinstance(columns, str) else list(columns)
    if len(names) not in (1, count) or not all(isinstance(name, str) for name in names):
        raise InputError(f"With `id=`, `{role}=` names one column for all files, or one for each.")
    return names * (count // len(names))


def _read(
    data: Data, given: dict[str, Any], own: dict[str, Any], options: Options, needs_actual: bool
) -> tuple[Source, Rows]:
    """Without a named column, predictions serve if there are any, and otherwise scores."""
    usual = [{"score": None}] if options.threshold is not None else [{"predicted": None}, {"score": None}]
    shared = [given] if needs_actual else [given, {"id": given["id"]}]
    errors = []
    for asked in (each | columns for columns in ([own] if own else usual) for each in shared):
        try:
            source = data.source(asked)
        except NoSuchColumnError as error:
            errors.append(error)
            continue
        if len(source.parts) > 1:
            raise InputError("With `id=`, each model has one file, so a pattern must not match several.")
        part = source.parts[0]
        return source, part if isinstance(part, Rows) else load_rows(part)
    raise errors[len(shared) - 1]


def _ids(column: Coded, name: str) -> dict[Key, int]:
    """The row of each id."""
    keys = np.fromiter(map(key_of, column.values), object, len(column.values))[column.codes].tolist()
    rows = dict(zip(keys, range(len(keys)), strict=True))
    if None in rows:
        raise InputError(f"In {quote(name)}, {counted(keys.count(None), 'row has', 'rows have')} no `id=`.")
    if len(rows) < len(keys):
        repeated = dict.fromkeys(key for row, key in enumerate(keys) if rows[key] != row)
        raise InputError(
            f"In {quote(name)}, {counted(len(repeated), 'id is a duplicate', 'ids are duplicates')}: "
            f"{listing(repeated, 3)}. Each row needs its own `id=`."
        )
    return rows


def _matched(first: dict[Key, int], other: dict[Key, int], first_name: str, name: str) -> Ints:
    if first.keys() != other.keys():
        sides = (first, other, first_name), (other, first, name)
        alone = [([key for key in own if key not in rest], owner) for own, rest, owner in sides]
        found = "; ".join(
            f"{len(keys):,} only in {quote(owner)} ({listing(keys, 3)})" for keys, owner in alone if keys
        )
        total = counted(sum(len(keys) for keys, _ in alone), "id is", "ids are")
        raise InputError(f"{total} unmatched: {found}. Models are compared on the very same rows.")
    return np.fromiter(map(other.__getitem__, first), np.intp, len(first))


def _require_same_truth(first: Coded, other: Coded, ids: dict[Key, int], name: str) -> None:
    numbering: dict[Key, int] = {}
    codes = [
        np.array([numbering.setdefault(folded(key_of(raw)), len(numbering)) for raw in each.values])[
            each.codes
        ]
        for each in (first, other)
    ]
    if len(differing := np.flatnonzero(codes[0] != codes[1])):
        raise InputError(
            f"In {counted(len(differing), 'row')}, {quote(name)} has another actual class than the first "
            f"file, first for the id {quote(list(ids)[differing[0]])}. Is `id=` the right column?"
        )
