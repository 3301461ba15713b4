"""The label rules, for rows that have several labels each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fourfold.arrays import Ints
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.rows import title
from fourfold.inputs.source import Source
from fourfold.inputs.tag_source import ROLES, Part
from fourfold.inputs.tags import Tags, flag
from fourfold.labels import rules
from fourfold.labels.classes import Classes
from fourfold.labels.classify import LabelOptions
from fourfold.labels.columns import Columns
from fourfold.labels.digests import Digest, private_answers, shown
from fourfold.labels.spelling import Key, in_order, is_fractional, key_of, numeric_value, plain, tidy
from fourfold.summaries.counts import Counts, concatenate
from fourfold.summaries.tagged import Tagged, indicators
from fourfold.wording import counted, listing, quote


def classify_tags(
    parts: Sequence[Part], options: LabelOptions, missing: str | None, is_file: bool
) -> tuple[Classes, Tagged, list[str]]:
    """The labels, the rows that are kept, and notes."""
    source = Source([], parts[0].columns, is_file, remarks=[*{n: None for p in parts for n in p.notes}])
    for part in parts:
        _name_columns(part.tags, options.labels)
        _refuse_missing(part, missing)
    tags = {role: _joined([part.tags[role] for part in parts]) for role in ROLES}
    tags = _without_missing(tags, missing, source.remarks)
    if not len(tags["actual"]):
        raise InputError("There is nothing to evaluate: there are no rows, or all were left out.")

    items = {role: each.items if each.is_matrix else each.items.used() for role, each in tags.items()}
    columns = Columns(_counts(items), source, options.labels)
    listed = columns.listed
    if not all(each.is_matrix for each in tags.values()):
        words = [key for key in columns.everywhere() if type(key) is str]
        rules.read_na_words(columns, words, options.na, listed)
        _refuse_other_things(columns, tags, listed)
    rules.merge_letter_case(columns, options.case, listed)
    public = [*listed, *columns.keys["actual"]]
    if not tags["predicted"].is_matrix:
        columns.rename(private_answers(columns.keys["predicted"], public, bool(listed)))
    classes = _classes(columns, tags, listed)

    matrices = []
    for role, each in tags.items():
        lookup = np.array([classes.positions.get(key, -1) for key in columns.keys[role]], np.int32)
        if each.is_matrix and len(np.unique(lookup)) < len(lookup):  # the last value is the blank
            raise InputError(f"`{role}=` has a column without a name, or two columns for one label.")
        positions = lookup[items[role].codes]
        matrices.append(indicators(positions, each.lengths, len(classes.keys)))
        if repeats := int(np.count_nonzero(positions >= 0)) - matrices[-1].nnz:
            repeated = counted(repeats, "label is repeated in its row", "labels are repeated in their rows")
            columns.notes.append(f"{columns.title(role)}: {repeated}, and counted once.")
    return classes, Tagged.of(*matrices), columns.notes


def _name_columns(tags: Mapping[str, Tags], labels: list[Any] | None) -> None:
    """Columns without names go by `labels=`, or else by the other matrix's names, or else by number."""
    matrices = {role: each.items for role, each in tags.items() if each.is_matrix}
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
                raise InputError(f"`{role}=` has {widths[0]:,} columns, but `labels=` names {len(labels):,}.")
            items.values = named[0].values if named else labels or items.values


def _same_names(one: Coded, other: Coded) -> bool:
    return {*map(key_of, one.values)} == {*map(key_of, other.values)}


def _refuse_missing(part: Part, missing: str | None) -> None:
    unknown, unanswered = (part.tags[role].missing for role in ROLES)
    if missing is None and unanswered is not None:
        rows = np.flatnonzero(unanswered if unknown is None else unanswered & ~unknown)
        if len(rows):
            raise InputError(
                f"{title('predicted', part.columns)} has no list in {counted(len(rows), 'row')}, first in "
                f'{part.place(int(rows[0]))}. Read that as no labels with `missing="empty"`, or leave such '
                'rows out with `missing="drop"`, which flatters the model.'
            )


def _joined(parts: Sequence[Tags]) -> Tags:
    if len(parts) == 1:
        return parts[0]
    missing = [np.zeros(len(each), bool) if each.missing is None else each.missing for each in parts]
    lengths, is_matrix = np.concatenate([each.lengths for each in parts]), all(p.is_matrix for p in parts)
    return Tags(concatenate([each.items for each in parts]), lengths, np.concatenate(missing), is_matrix)


def _without_missing(tags: dict[str, Tags], missing: str | None, notes: list[str]) -> dict[str, Tags]:
    kept = np.ones(len(tags["actual"]), bool)
    for role, each in tags.items():
        if each.missing is not None and (rows := int(np.count_nonzero(each.missing & kept))):
            subject = counted(rows, f"row has no {role} list and was", f"rows have no {role} list and were")
            notes.append(f"{subject} {'read as having no labels' if missing == 'empty' else 'left out'}.")
            kept &= ~each.missing | (missing == "empty")
    return tags if kept.all() else {role: each.take(np.flatnonzero(kept)) for role, each in tags.items()}


def _counts(items: Mapping[str, Coded]) -> Counts:
    """The rules look at pairs of labels, so each label is paired with a blank."""
    rows = [np.bincount(each.codes, minlength=len(each.values)) for each in items.values()]
    actual, predicted = map(len, rows)
    codes: list[Ints] = [
        np.append(np.arange(actual), np.full(predicted + 1, actual)),
        np.append(np.full(actual, predicted), np.arange(predicted + 1)),
    ]
    keys = {role: Coded([*items[role].values, None], own) for role, own in zip(ROLES, codes, strict=True)}
    return Counts(keys, np.concatenate([*rows, [0]]))


def _refuse_other_things(columns: Columns, tags: Mapping[str, Tags], listed: Mapping[Key, Any]) -> None:
    """Scores, uneven rows of a matrix, and names against numbers would all pass for wrong labels."""
    actual, predicted = (columns.occurring(role) - {None} for role in ROLES)
    for role, keys in zip(ROLES, (actual, predicted), strict=True):
        if fractions := {key for key in keys - (actual & predicted) - listed.keys() if is_fractional(key)}:
            raise columns.refusal(
                role,
                fractions,
                f"fractional numbers, such as {quote(min(fractions, key=str))},",
                "Compare scores with a threshold first. If these are labels, list them in `labels=`.",
            )
        if (
            not tags[role].is_matrix
            and tags[role].lengths.max() > 2
            and min(map(flag, keys), default=-1) >= 0
        ):
            raise InputError(f"{columns.title(role)} holds rows of 0 and 1, but they differ in length.")
    kinds = [{numeric_value(key) is None for key in keys} for keys in (actual, predicted)]
    if kinds in ([{True}, {False}], [{False}, {True}]) and not predicted <= listed.keys():
        raise InputError(
            f"The actual labels are {listing(in_order(actual), 3)}, but the predicted ones are "
            f"{listing(in_order(predicted), 3)}. Convert one, or name a matrix's columns with `labels=`."
        )


def _classes(columns: Columns, tags: Mapping[str, Tags], listed: Mapping[Key, Any]) -> Classes:
    if listed and (outside := columns.occurring("actual") - listed.keys() - {None}):
        remedy = "Every actual label must be in `labels=`, which sets the order and never filters."
        raise columns.refusal("actual", outside, listing(in_order(outside)), remedy)
    of_matrices = [key for role in ROLES if tags[role].is_matrix for key in columns.keys[role]]
    declared = dict.fromkeys(key for key in listed or of_matrices if key is not None)
    keys = [*declared, *in_order(columns.everywhere() - declared.keys())]
    if not keys:
        raise InputError("There is nothing to evaluate: no row has a label.")
    # A number is text if it came as text, unless a file has only numbers.
    raws = {key: plain(raw) for role in ROLES[::-1] for raw, key in columns.spellings(role)} | dict(listed)
    as_read = not columns.source.is_file or any(isinstance(key, str) for key in keys)
    texts = {key: tidy(raw) for key, raw in raws.items() if as_read and isinstance(raw, str)}
    names = [shown(key) if isinstance(key, str | Digest) else texts.get(key, key) for key in keys]
    return Classes(names, keys, listed=bool(declared))
