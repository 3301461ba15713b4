"""The summary of several summaries' rows together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.arrays import Array
from fourfold.inputs.coded import Coded
from fourfold.inputs.precision import in_one_type
from fourfold.inputs.roles import UNIT, Role
from fourfold.summaries.deferred import ScoreTables
from fourfold.summaries.summary import CODE, Summary


def concatenate(parts: Sequence[Summary]) -> Summary:
    """The parts must have the same roles and bins, and the same score columns in the same order."""
    first = parts[0]
    if len(parts) == 1:
        return first
    columns = {role: _column(role, parts) for role in first.codes}
    amounts = [_amount(parts, each) for each in zip(*(part.amounts for part in parts), strict=True)]
    if not first.scores and UNIT not in columns:
        return Summary.counted(columns, amounts)
    return replace(
        Summary.of_columns(columns, *amounts),
        scores=_scores([part.scores for part in parts]),
        unit_scores={
            role: np.hstack(in_one_type([part.unit_scores[role] for part in parts]))
            for role in first.unit_scores
        },
        score_classes=first.score_classes,
        bins=first.bins,
        bfloat16=frozenset.intersection(*(part.bfloat16 for part in parts)),
    )


def concatenate_columns(columns: Sequence[Coded]) -> Coded:
    """Equal values get one code. An order holds only if all columns have it."""
    numbering: dict[Any, int] = {}
    codes = []
    for column in columns:
        new_codes = [numbering.setdefault(value, len(numbering)) for value in column.values]
        codes.append(np.array(new_codes, CODE)[column.codes])
    order = columns[0].order if all(column.order == columns[0].order for column in columns) else None
    return Coded(list(numbering), np.concatenate(codes), order)


def _column(role: Role, parts: Sequence[Summary]) -> Coded:
    columns = [part.column(role) for part in parts]
    if role == UNIT:  # the first row, image or sentence of one part is not that of another
        starts = np.cumsum([0, *(len(column.values) for column in columns)]).tolist()
        codes = [column.codes + start for column, start in zip(columns, starts, strict=False)]
        if all(isinstance(column.values, range) for column in columns):
            return Coded(range(starts[-1]), np.concatenate(codes))
        names = [name if isinstance(name, str) else None for column in columns for name in column.values]
        return Coded(names, np.concatenate(codes))
    whole = concatenate_columns(columns)
    if UNIT in parts[0].codes and role.holds_classes and all(column.order for column in columns):
        # These are the columns of indicator matrices, which bind by name.
        whole.order = list({name: None for column in columns for name in column.order or ()})
    return whole


def _scores(parts: Sequence[Mapping[Role, Array]]) -> Mapping[Role, Array]:
    tables = [part for part in parts if isinstance(part, ScoreTables)]
    if len(tables) == len(parts):
        return ScoreTables.joined(tables)
    return {role: np.hstack(in_one_type([part[role] for part in parts])) for role in parts[0]}


def _amount(parts: Sequence[Summary], amounts: Sequence[Array | None]) -> Array | None:
    if all(amount is None for amount in amounts):
        return None
    pairs = zip(parts, amounts, strict=True)
    return np.concatenate([np.ones(len(part), np.int64) if own is None else own for part, own in pairs])
