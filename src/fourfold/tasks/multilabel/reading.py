"""The actual and the predicted labels of each row, from columns, a frame or files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fourfold.containers import is_a
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.names import Asked, Wildcard, choose_columns, wildcard
from fourfold.inputs.request import Request
from fourfold.inputs.roles import ACTUAL, CELL, PREDICTED, UNIT, WEIGHT, Role
from fourfold.inputs.rows import (
    Frame,
    Rows,
    as_frame,
    is_name,
    require_one_index,
    require_one_length,
    title,
    with_items,
)
from fourfold.inputs.source import Data, OpenRows, names_only
from fourfold.inputs.vectors import as_labels, as_numbers, row_at
from fourfold.labels.classes import Classes
from fourfold.options import Options
from fourfold.spelling import key_of
from fourfold.summaries.concatenation import concatenate_columns
from fourfold.summaries.summarise import checked_amounts
from fourfold.tasks.multilabel.lists import LabelLists, as_label_lists, of_columns
from fourfold.tasks.multilabel.text import split_cells
from fourfold.wording import counted, listing, quote

NO_LIST = ()  # in the summary, stands for a row's missing list, which is not the same as an empty one


@dataclass
class _Part:
    """The rows of one file, or all that are in memory."""

    raw: dict[Role, LabelLists | Coded]  # text is only coded, since how it splits depends on all of it
    shared: dict[Role, Any]  # groups and clusters, coded, and weights
    columns: dict[Role, str] = field(default_factory=dict)
    place: Callable[[int], str] = row_at
    text: bool = False
    notes: list[str] = field(default_factory=list)
    all_columns: Frame | None = None  # of the file or the frame


def read_label_lists(data: Data, options: Options) -> OpenRows:
    request = Request({ACTUAL: options.actual, PREDICTED: options.predicted}).add_shared(options)
    parts = [_in_memory(data.data, request.given)] if data.files is None else _of_files(data, request.given)
    each_part, notes = _split(parts, options.separator)
    for part, lists in zip(parts, each_part, strict=True):
        require_one_length({**lists, **part.shared})
        if WEIGHT in part.shared:  # while a refusal can still name the row
            checked_amounts(Rows({}, {WEIGHT: part.shared[WEIGHT]}, part.columns, part.place), WEIGHT)
        _find_matrices(lists)
        _refuse_tag_sequences(lists)
        _name_columns(lists, options.column_labels)
        if options.missing is None:
            _refuse_missing(lists, part)
    whole = {role: _concatenated([lists[role] for lists in each_part]) for role in CELL}
    shared = {role: [part.shared[role] for part in parts] for role in parts[0].shared}
    weights = shared.pop(WEIGHT, None)
    entries = _entries(whole, {role: concatenate_columns(each) for role, each in shared.items()})
    numbers = {} if weights is None else {WEIGHT: np.concatenate(weights)[entries[UNIT].codes]}
    notes = [*parts[0].notes, *notes, *(note for part in parts[1:] for note in part.notes)]
    rows = Rows(entries, numbers, parts[0].columns, text=any(part.text for part in parts), notes=notes)
    tables = [part.all_columns for part in parts if part.all_columns]
    return OpenRows([rows], request, data.files.paths if data.files else None, sources=tables)


def _entries(lists: Mapping[Role, LabelLists], groups: Mapping[Role, Coded]) -> dict[Role, Coded]:
    """The actual labels, the predicted ones, and an entry for each row that has none or lacks a list."""
    actual, predicted = lists[ACTUAL], lists[PREDICTED]
    numbers = np.arange(len(actual), dtype=np.int32)
    bare = numbers[(actual.lengths + predicted.lengths == 0) | actual.lacks_list | predicted.lacks_list]
    rows = np.concatenate([numbers.repeat(actual.lengths), numbers.repeat(predicted.lengths), bare])
    columns, start = {UNIT: Coded(range(len(numbers)), rows)}, 0
    for role, own in lists.items():
        values = list(own.items.values)
        codes = np.full(len(rows), len(values), np.int32)
        codes[start : start + len(own.items)] = own.items.codes
        codes[len(rows) - len(bare) :] += own.lacks_list[bare]
        columns[role] = Coded([*values, None, NO_LIST], codes, values if own.is_matrix else None)
        start += len(own.items)
    return columns | {role: Coded(each.values, each.codes[rows], each.order) for role, each in groups.items()}


def _in_memory(data: Any, given: Mapping[Role, Any]) -> _Part:
    if data is None:
        for role, column in given.items():
            if column is None or is_name(column):
                wanted = "labels" if role in CELL else "values"
                raise InputError(
                    f"`{role.option}=` needs its rows' {wanted}, or a file or a frame as first argument."
                )
        require_one_index(given)
        raw = {role: as_label_lists(given[role], title(role, {})) for role in CELL}
        return _Part(
            raw,
            {role: _shared_column(given[role], title(role, {}), role) for role in given if role not in CELL},
        )
    frame = as_frame(data.collect() if is_a(data, "polars", "LazyFrame") else data)
    if frame is None:
        raise InputError(
            f"The first argument must be a file or a frame, not {type(data).__name__}. "
            "Pass separate columns by name: multilabel(actual=..., predicted=...)."
        )
    if not all(column is None or is_name(column) for column in given.values()):
        raise InputError("With a frame, columns are given by their names, or by patterns.")
    return _of_frame(frame, _with_wildcards(names_only(given)), row_at)


def _shared_column(column: Any, name: str, role: Role) -> Any:
    return as_numbers(column, name) if role == WEIGHT else as_labels(column, name, role)


def _of_files(data: Data, given: Mapping[Role, Any]) -> list[_Part]:
    from fourfold.inputs.whole_columns import read_whole_columns

    assert data.files is not None
    parts: list[_Part] = []
    for index in range(len(data.files.sources)):
        asked = _with_wildcards(parts[0].columns if parts else names_only(given))
        found = read_whole_columns(data.files, index, asked)
        parts.append(
            replace(
                _of_frame(found.frame, asked, found.place),
                text=found.text,
                notes=found.notes,
                all_columns=found.all_columns,
            )
        )
    return parts


def _with_wildcards(asked: Asked) -> Asked:
    return {role: Wildcard(name) if name and role in CELL else name for role, name in asked.items()}


def _of_frame(frame: Frame, asked: Asked, place: Callable[[int], str]) -> _Part:
    """Each side is one column, or a pattern such as true_* for the columns of an indicator matrix."""
    names, column_at = with_items(frame, asked, place)
    if asked[ACTUAL] is not None and asked[ACTUAL] == asked[PREDICTED]:
        raise InputError(f"`actual=` and `predicted=` are both {quote(asked[ACTUAL])}.")
    chosen = choose_columns(names, asked)
    columns = {role: names[chosen[role]] if role in chosen else str(name) for role, name in asked.items()}
    part = _Part({}, {}, columns, place, all_columns=frame)
    for role, name in columns.items():
        if role not in CELL:
            part.shared[role] = _shared_column(column_at(chosen[role]), title(role, columns), role)
        elif role in chosen:
            part.raw[role] = as_label_lists(column_at(chosen[role]), title(role, columns))
        else:
            matched = [at for each, at in chosen.items() if each.whole == role]
            flags = [as_labels(column_at(at), f"Column {quote(names[at])}") for at in matched]
            labels = [str(wildcard(name, names[at])) for at in matched]
            part.raw[role] = of_columns(labels, flags, f"`{role.option}=`", place)
    return part


def _split(parts: Sequence[_Part], separator: str | None) -> tuple[list[dict[Role, LabelLists]], list[str]]:
    """Each part's lists, and notes. All text is split alike, since a file may show no separator."""

    def title_of(number: int, role: Role) -> str:
        column = title(role, parts[number].columns)
        return column if len(parts) == 1 else f"{column} of file {number + 1}"

    raw = {title_of(number, role): part.raw[role] for number, part in enumerate(parts) for role in CELL}
    lists, notes = split_cells(
        {name: each for name, each in raw.items() if isinstance(each, Coded)}, separator
    )
    lists |= {name: each for name, each in raw.items() if isinstance(each, LabelLists)}
    return [{role: lists[title_of(number, role)] for role in CELL} for number in range(len(parts))], notes


def _find_matrices(lists: dict[Role, LabelLists]) -> None:
    """[1, 0, 1] is a matrix's row. So is [0, 1], unless the other column has lists of labels."""
    widths = {role: each.flag_width() for role, each in lists.items()}
    both = all(widths[role] or each.is_matrix for role, each in lists.items())
    for role, width in widths.items():
        if width > 2 or (width and both):
            lists[role] = lists[role].as_matrix()


def _refuse_tag_sequences(lists: Mapping[Role, LabelLists]) -> None:
    """A tag for each token means nothing without its place, which sets of labels do not keep."""
    actual, predicted = lists.values()
    if any(each.is_matrix or each.are_sets for each in lists.values()):
        return
    is_known = ~(actual.lacks_list | predicted.lacks_list)
    if not np.array_equal(actual.lengths[is_known], predicted.lengths[is_known]):
        return
    tags = [str(value) for each in lists.values() for value in each.items.used().values]
    are_spans = all(any(tag.startswith(start) for tag in tags) for start in ("B-", "I-"))
    if are_spans or actual.repeats_a_label() or predicted.repeats_a_label():
        raise InputError(
            "Both columns have lists of the same lengths, which look like a tag for each token, as for "
            "entity spans. As sets of labels they would lose their order. Give `evaluate` one row for each "
            "token, with the sentence as `cluster=`. If they are labels, give each only once in a row, or "
            "as sets."
        )


def _name_columns(lists: Mapping[Role, LabelLists], labels: list[Any] | None) -> None:
    """Columns without names go by `labels=`, or else by the other matrix's names, or else by number."""
    matrices = {role: each.items for role, each in lists.items() if each.is_matrix}
    named = [items for items in matrices.values() if not isinstance(items.values, range)]
    if len(named) == 2 and not _same_names(*named):
        for items in named:
            items.values = Classes([], []).stripped(items.values)
        if not _same_names(*named):
            raise InputError(
                f"The matrices have different columns: `actual` has {listing(named[0].values)}, and "
                f"`predicted` has {listing(named[1].values)}."
            )
    widths = [len(items.values) for items in matrices.values()]
    if len(set(widths)) > 1:
        raise InputError(
            f"The widths differ: `actual` has {widths[0]:,} columns and `predicted` {widths[1]:,}."
        )
    for role, items in matrices.items():
        if isinstance(items.values, range):
            if labels is not None and not named and len(labels) != len(items.values):
                raise InputError(
                    f"`{role.option}=` has {widths[0]:,} columns, but `labels=` names {len(labels):,}."
                )
            items.values = named[0].values if named else labels or items.values


def _same_names(one: Coded, other: Coded) -> bool:
    return {*map(key_of, one.values)} == {*map(key_of, other.values)}


def _refuse_missing(lists: Mapping[Role, LabelLists], part: _Part) -> None:
    rows = np.flatnonzero(lists[PREDICTED].lacks_list & ~lists[ACTUAL].lacks_list)
    if len(rows):
        raise missing_lists(part.columns, f"{counted(len(rows), 'row')}, first in {part.place(int(rows[0]))}")


def missing_lists(columns: Mapping[Role, str], place: str) -> InputError:
    return InputError(
        f"{title(PREDICTED, columns)} has no list in {place}. Read that as no labels with "
        '`missing="empty"`, or leave such rows out with `missing="drop"`, which flatters the model.'
    )


def _concatenated(parts: Sequence[LabelLists]) -> LabelLists:
    if len(parts) == 1:
        return parts[0]
    return LabelLists(
        concatenate_columns([each.items for each in parts]),
        np.concatenate([each.lengths for each in parts]),
        np.concatenate([each.lacks_list for each in parts]),
        all(each.is_matrix for each in parts),
    )
