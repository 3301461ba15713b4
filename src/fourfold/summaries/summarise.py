"""Reduce a source to its summary."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.names import AMOUNTS
from fourfold.inputs.request import Request
from fourfold.inputs.rows import Rows, title
from fourfold.inputs.source import Source
from fourfold.summaries import amounts
from fourfold.summaries.bins import Limit
from fourfold.summaries.counts import Counts, tally
from fourfold.summaries.entries import Entries
from fourfold.summaries.pile import Pile, Summary
from fourfold.summaries.scored import Scored, by_model, stack

MOST_FROM_FILES = 25_000_000  # exact scores, unless `max_scores=` says otherwise
_MOST_FROM_WIDE_FILES = 100_000_000  # bins lose more with several columns, so those get more room
MOST_FROM_ENGINES = 10_000_000
_USUAL = Limit()


def summarise(source: Source, request: Request, limit: Limit = _USUAL) -> Summary:
    first = source.parts[0]
    summary: Summary
    if len(source.parts) == 1 and isinstance(first, Rows) and limit.scores is None:
        summary = _of_rows(first, request)
    else:
        pile = Pile(limit.threshold, _most_exact(first, limit))
        for part in source.parts:
            for piece in _pieces(part, request, limit):
                pile.add(piece)
        summary = pile.total()
    weight = summary.weight if isinstance(summary, Counts) else summary.entries.weight
    if weight is not None and 0 < weight.max(initial=0) < amounts.LIGHTEST:
        raise InputError(
            f"Every `weight=` is below {amounts.LIGHTEST:g}. Scale them up, which changes no rate."
        )
    return summary


def _most_exact(part: Any, limit: Limit) -> int:
    columns = sum(role.startswith("score") for role in part.columns)
    return limit.scores or min(MOST_FROM_FILES * max(columns, 1), _MOST_FROM_WIDE_FILES)


def _pieces(part: Any, request: Request, limit: Limit) -> Iterator[Summary]:
    if isinstance(part, Rows):
        yield _of_rows(part, request)
        return
    from fourfold.inputs.engines import Engine
    from fourfold.summaries.engines import summarise_in_engine
    from fourfold.summaries.tables import count_table, row_batches

    if isinstance(part, Engine):
        yield summarise_in_engine(part, request, limit.scores or MOST_FROM_ENGINES, limit.threshold)
    elif part.score_roles:
        yield from (_of_rows(rows, request) for rows in row_batches(part, _most_exact(part, limit)))
    else:
        yield count_table(part)


def _of_rows(rows: Rows, request: Request) -> Any:
    if not rows.numbers:
        return tally(rows.labels)
    count, weight = (_checked(rows, role) for role in AMOUNTS)
    columns = by_model(rows.numbers)
    if not columns:
        return tally(rows.labels, count, weight)
    # Everything is copied, since the caller may change the originals.
    keys = {role: Coded(key.values, key.codes.copy(), key.order) for role, key in rows.labels.items()}
    _, total, squares = amounts.sums(count, None if weight is None else weight.copy())
    entries = Entries(
        {role: key.codes for role, key in keys.items()},
        None if count is None else count.astype(np.int64),
        total,
        squares,
        {role: stack(each) for role, each in columns.items()},
    )
    classes = {role: request.score_classes(role, rows.columns) for role in columns}
    marks = by_model({role: role in rows.bfloat16 for role in rows.numbers})
    return Scored(keys, entries, classes, bfloat16=frozenset(role for role in marks if all(marks[role])))


def _checked(rows: Rows, role: str) -> Floats | None:
    if role not in rows.numbers:
        return None
    column = rows.numbers[role].astype(np.float64, copy=False)
    # Weights in a valid range are all valid, and finding the range takes less time than a mask.
    ends = np.array([column.min(initial=0), column.max(initial=0)]) if role == "weight" else column
    with np.errstate(invalid="ignore"):
        if not amounts.is_valid(role, ends).all():
            row = int(amounts.is_valid(role, column).argmin())
            value = rows.numbers[role][row].item()
            raise amounts.refusal(role, title(role, rows.columns), value, rows.place(row))
    return column
