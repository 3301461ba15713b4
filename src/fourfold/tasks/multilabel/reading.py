"""The actual labels of each row, and its predicted labels or its scores, from columns, a frame or files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from fourfold.containers import is_a
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.names import Asked, Wildcard, choose_columns, wildcard
from fourfold.inputs.request import Request, refuse_threshold
from fourfold.inputs.roles import ACTUAL, CELL, PREDICTED, SCORE, UNIT, WEIGHT, Role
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
from fourfold.tasks.multilabel.score_columns import ScoreColumns
from fourfold.tasks.multilabel.text import split_cells
from fourfold.wording import counted, listing, quote

NO_LIST = ()  # in the summary, stands for a row's missing list, which is not the same as an empty one
_AS_TEXT = Role("predicted", 1)  # a role whose cells the readers leave as they are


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
    scores: ScoreColumns | None = None


def read_label_lists(data: Data, options: Options) -> OpenRows:
    request = _request(options)
    parts = [_in_memory(data.data, request.given)] if data.files is None else _of_files(data, request.given)
    each_part, notes = _split(parts, options.separator)
    for part, lists in zip(parts, each_part, strict=True):
        require_one_length({**lists, **part.shared})
        if WEIGHT in part.shared:  # while a refusal can still name the row
            checked_amounts(Rows({}, {WEIGHT: part.shared[WEIGHT]}, part.columns, part.place), WEIGHT)
        _find_matrices(lists, part.scores)
        _refuse_tag_sequences(lists)
        _name_columns(lists, part.scores, options.column_labels)
        if options.missing is None and PREDICTED in lists:
            _refuse_missing(lists, part)
        if part.scores is not None:
            require_one_length({ACTUAL: lists[ACTUAL], SCORE: part.scores})
            if options.missing != "drop":
                part.scores.refuse_gaps(~lists[ACTUAL].lacks_list, part.place)
    whole = {role: _concatenated([lists[role] for lists in each_part]) for role in each_part[0]}
    shared = {role: [part.shared[role] for part in parts] for role in parts[0].shared}
    weights = shared.pop(WEIGHT, None)
    entries = _entries(whole, {role: concatenate_columns(each) for role, each in shared.items()})
    numbers = {} if weights is None else {WEIGHT: np.concatenate(weights)[entries[UNIT].codes]}
    notes = [*parts[0].notes, *notes, *(note for part in parts[1:] for note in part.notes)]
    rows = Rows(entries, numbers, parts[0].columns, text=any(part.text for part in parts), notes=notes)
    if SCORE in request.given:
        scores = ScoreColumns.concatenated([part.scores for part in parts if part.scores is not None])
        rows.numbers[SCORE], rows.scores_by_unit = scores.table, True
        rows.bfloat16 = {SCORE} if scores.bfloat16 else set()
        request.classes[SCORE] = [*map(str, scores.names)]
    tables = [part.all_columns for part in parts if part.all_columns]
    return OpenRows([rows], request, data.files.paths if data.files else None, sources=tables)


def _request(options: Options) -> Request:
    """Scores are looked for under their usual names only if an option speaks of them."""
    given = {ACTUAL: options.actual}
    wants_scores = any(each is not None for each in (options.score, options.threshold, options.logits))
    if options.predicted is not None:
        refuse_threshold(options)
    if options.predicted is not None or not wants_scores:
        given[PREDICTED] = options.predicted
    if wants_scores:
        given[SCORE] = options.score
    return Request(given).add_shared(options)


def _entries(lists: Mapping[Role, LabelLists], groups: Mapping[Role, Coded]) -> dict[Role, Coded]:
    """The actual labels, the predicted ones, and an entry for each row that has none or lacks a list."""
    sides, numbers = lists.values(), np.arange(len(lists[ACTUAL]), dtype=np.int32)
    is_empty = np.logical_and.reduce([each.lengths == 0 for each in sides])
    bare = numbers[is_empty | np.logical_or.reduce([each.lacks_list for each in sides])]
    rows = np.concatenate([*(numbers.repeat(each.lengths) for each in sides), bare])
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
        part = _Part({}, {})
        for role, column in given.items():
            _add_column(part, role, column)
        return part
    frame = as_frame(data.collect() if is_a(data, "polars", "LazyFrame") else data)
    if frame is None:
        raise InputError(
            f"The first argument must be a file or a frame, not {type(data).__name__}. "
            "Pass separate columns by name: multilabel(actual=..., predicted=...)."
        )
    if not all(column is None or is_name(column) for column in given.values()):
        raise InputError("With a frame, columns are given by their names, or by patterns.")
    return _of_frame(frame, names_only(given), row_at)


def _add_column(part: _Part, role: Role, column: Any) -> None:
    name = title(role, part.columns)
    if role in CELL:
        part.raw[role] = as_label_lists(column, name)
    elif role == SCORE:
        part.scores = ScoreColumns.of(column, name)
    else:
        part.shared[role] = as_numbers(column, name) if role == WEIGHT else as_labels(column, name, role)


def _of_files(data: Data, given: Mapping[Role, Any]) -> list[_Part]:
    from fourfold.inputs.whole_columns import read_whole_columns

    assert data.files is not None
    parts: list[_Part] = []
    for index in range(len(data.files.sources)):
        asked = parts[0].columns if parts else names_only(given)
        found = read_whole_columns(data.files, index, _with_wildcards(asked))
        if found.text and asked.get(SCORE) in found.frame[0]:  # one column, so of lists and not of numbers
            as_text = {_AS_TEXT if role == SCORE else role: name for role, name in asked.items()}
            found = read_whole_columns(data.files, index, _with_wildcards(as_text))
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
    """The longer of two patterns takes its columns first, as `label_*_score` before `label_*`."""
    longest_first = sorted(asked.items(), key=lambda item: -len(item[1] or ""))
    return {role: Wildcard(name) if name and role in CELL else name for role, name in longest_first}


def _of_frame(frame: Frame, asked: Asked, place: Callable[[int], str]) -> _Part:
    """Each side is one column, or a pattern such as true_* for the columns of an indicator matrix."""
    names, column_at = with_items(frame, asked, place)
    if asked[ACTUAL] is not None and asked[ACTUAL] == asked.get(PREDICTED):
        raise InputError(f"`actual=` and `predicted=` are both {quote(asked[ACTUAL])}.")
    chosen = choose_columns(names, _with_wildcards(asked))
    columns = {role: names[chosen[role]] if role in chosen else str(name) for role, name in asked.items()}
    part = _Part({}, {}, columns, place, all_columns=frame)
    for role, name in columns.items():
        matched = [at for each, at in chosen.items() if each.whole == role]
        if role in chosen:
            _add_column(part, role, column_at(chosen[role]))
        elif role == SCORE:
            pattern = name if "*" in name else f"{name}.*"  # or else it names a record
            labels = [str(wildcard(pattern, names[at])) for at in matched]
            part.scores = ScoreColumns.of_columns(labels, [*map(column_at, matched)])
        else:
            flags = [as_labels(column_at(at), f"Column {quote(names[at])}") for at in matched]
            labels = [str(wildcard(name, names[at])) for at in matched]
            part.raw[role] = of_columns(labels, flags, f"`{role.option}=`", place)
    return part


def _split(parts: Sequence[_Part], separator: str | None) -> tuple[list[dict[Role, LabelLists]], list[str]]:
    """Each part's lists, and notes. All text is split alike, since a file may show no separator."""

    def title_of(number: int, role: Role) -> str:
        column = title(role, parts[number].columns)
        return column if len(parts) == 1 else f"{column} of file {number + 1}"

    roles = list(parts[0].raw)
    raw = {title_of(number, role): part.raw[role] for number, part in enumerate(parts) for role in roles}
    lists, notes = split_cells(
        {name: each for name, each in raw.items() if isinstance(each, Coded)}, separator
    )
    lists |= {name: each for name, each in raw.items() if isinstance(each, LabelLists)}
    return [{role: lists[title_of(number, role)] for role in roles} for number in range(len(parts))], notes


def _find_matrices(lists: dict[Role, LabelLists], scores: ScoreColumns | None) -> None:
    """[1, 0, 1] is a matrix's row. So is [0, 1], unless beside lists of labels or more than two scores."""
    widths = {role: each.flag_width() for role, each in lists.items()}
    both = all(widths[role] or each.is_matrix for role, each in lists.items())
    both &= scores is None or len(scores.names) == 2
    for role, width in widths.items():
        if width > 2 or (width and both):
            lists[role] = lists[role].as_matrix()


def _refuse_tag_sequences(lists: Mapping[Role, LabelLists]) -> None:
    """A tag for each token means nothing without its place, which sets of labels do not keep."""
    if PREDICTED not in lists or any(each.is_matrix or each.are_sets for each in lists.values()):
        return
    actual, predicted = lists.values()
    is_known = ~(actual.lacks_list | predicted.lacks_list)
    if not np.array_equal(actual.lengths[is_known], predicted.lengths[is_known]):
        return
    tags = [str(value) for each in lists.values() for value in each.items.used().values]
    are_spans = all(any(tag.startswith(start) for tag in tags) for start in ("B-", "I-"))
    if are_spans or actual.repeats_a_label() or predicted.repeats_a_label():
        raise InputError(
            "Both columns have lists of the same lengths, which look like a tag for each token, as for "
            "entity spans. As sets of labels they would lose their order. Use `ff.spans` or "
            "`fourfold spans`. If they are labels, give each only once in a row, or as sets."
        )


def _name_columns(
    lists: Mapping[Role, LabelLists], scores: ScoreColumns | None, labels: list[Any] | None
) -> None:
    """Columns without names go by another matrix's names, or else by `labels=`, or else by number."""
    columns = {role: each.items.values for role, each in lists.items() if each.is_matrix}
    if scores is not None:
        columns[SCORE] = scores.names
    named = {role: names for role, names in columns.items() if not isinstance(names, range)}
    if _differing(named, _as_keys):
        named = {role: Classes([], []).stripped(names) for role, names in named.items()}
    if pair := _differing(named, _as_keys):
        each = " and ".join(f"`{role.option}` has {listing(named[role])}" for role in pair)
        raise InputError(f"The matrices have different columns: {each}.")
    if pair := _differing(columns, len):
        one, other = pair
        raise InputError(
            f"The widths differ: `{one.option}` has {len(columns[one]):,} columns and `{other.option}` "
            f"{len(columns[other]):,}."
        )
    for role, own in columns.items():
        if labels is not None and not named and len(labels) != len(own):
            raise InputError(
                f"`{role.option}=` has {len(own):,} columns, but `labels=` names {len(labels):,}."
            )
        names = named.get(role) or next(iter(named.values()), labels or own)
        if role in lists:
            lists[role].items.values = names
        elif scores is not None:
            scores.names = names


def _differing(
    columns: Mapping[Role, Sequence[Any]], trait: Callable[[Sequence[Any]], Any]
) -> tuple[Role, Role] | None:
    """Two matrices whose columns differ in this trait, if any do."""
    return next(((a, b) for a, b in pairwise(columns) if trait(columns[a]) != trait(columns[b])), None)


def _as_keys(names: Sequence[Any]) -> set[Any]:
    return {*map(key_of, names)}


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
