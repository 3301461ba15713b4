"""Reduce rows to their summary."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from fourfold.arrays import Array, Floats
from fourfold.errors import InputError
from fourfold.inputs import amounts
from fourfold.inputs.precision import stack_scores
from fourfold.inputs.request import Request
from fourfold.inputs.roles import COUNT, SCORE, UNIT, WEIGHT, Role, by_model
from fourfold.inputs.rows import Rows, title
from fourfold.inputs.source import OpenRows
from fourfold.options import Options
from fourfold.summaries.bins import Bins
from fourfold.summaries.deferred import ScoreTables
from fourfold.summaries.merging import SummaryMerger, TooManyScoresError
from fourfold.summaries.summary import Summary

if TYPE_CHECKING:
    from fourfold.inputs.engines import Engine
    from fourfold.inputs.table import Table

# Exact scores, unless `max_scores=` says otherwise.
MOST_FROM_FILES = 25_000_000
_MOST_FROM_WIDE_FILES = 100_000_000  # bins lose more with several columns, so those get more room
MOST_FROM_ENGINES = 10_000_000


def summarise(rows: OpenRows, options: Options, models: list[str] | None = None) -> Summary:
    first = rows.parts[0]
    if len(rows.parts) == 1 and isinstance(first, Rows) and options.max_scores is None:
        summary = summarise_rows(first, rows.request)
    else:
        merger = SummaryMerger.of(options, models, _most_exact(first, options))
        for part in rows.parts:
            for piece in _pieces(part, rows, options, merger.bins):
                _add(piece, merger, rows)
        summary = merger.total()
    if summary.weight is not None and 0 < summary.weight.max(initial=0) < amounts.LIGHTEST:
        raise InputError(
            f"Every `weight=` is below {amounts.LIGHTEST:g}. Scale them up, which changes no rate."
        )
    return summary


def summarise_rows(rows: Rows, request: Request) -> Summary:
    """Rows with labels alone are counted. With scores or units, hardly any two are alike, so all are kept."""
    if not rows.numbers and UNIT not in rows.labels:
        return Summary.counted(rows.labels, [None])
    if UNIT in rows.labels or by_model(rows.numbers):
        return entry_for_each_row(rows, request)
    count, weight = checked_amounts(rows, COUNT), checked_amounts(rows, WEIGHT)
    if weight is None:
        return Summary.counted(rows.labels, [count])
    return Summary.counted(rows.labels, [count, weight], lambda block: amounts.sums(*block))


def entry_for_each_row(rows: Rows, request: Request) -> Summary:
    """Everything is copied, since the caller may change the originals."""
    count, weight = checked_amounts(rows, COUNT), checked_amounts(rows, WEIGHT)
    _, total, squares = amounts.sums(count, None if weight is None else weight.copy())
    summary = Summary.of_columns(
        rows.labels, None if count is None else count.astype(np.int64), total, squares
    )
    models = by_model(rows.numbers)
    if rows.scores_by_unit:
        summary.unit_scores = _stacked(rows, models)
    else:
        is_lone = models == {SCORE: [SCORE]}
        tables = ScoreTables.of(rows.numbers[SCORE], SCORE in rows.own) if is_lone else None
        summary.scores = tables or _stacked(rows, models)
    for role, columns in models.items():
        summary.score_classes[role] = request.score_classes(role, rows.columns)
        if rows.bfloat16.issuperset(columns):
            summary.bfloat16 |= {role}
    return summary


def _stacked(rows: Rows, models: dict[Role, list[Role]]) -> dict[Role, Array]:
    return {role: stack_scores([rows.numbers[each] for each in columns]) for role, columns in models.items()}


def _add(piece: Summary, merger: SummaryMerger, rows: OpenRows) -> None:
    """Once a score has been left out, only the labels are added."""
    if rows.score_fault is None:
        try:
            merger.add(piece)
            return
        except TooManyScoresError as error:
            rows.reject_score(error)
    merger.drop_scores()
    merger.add(piece.without_scores())


def _most_exact(part: Rows | Table | Engine, options: Options) -> int:
    columns = sum(role.holds_scores for role in part.columns)
    return options.max_scores or min(MOST_FROM_FILES * max(columns, 1), _MOST_FROM_WIDE_FILES)


def _pieces(part: Rows | Table | Engine, rows: OpenRows, options: Options, bins: Bins) -> Iterator[Summary]:
    if isinstance(part, Rows):
        yield summarise_rows(part, rows.request)
        return
    from fourfold.inputs.engines import Engine
    from fourfold.inputs.loading import row_batches
    from fourfold.summaries.engines import summarise_in_engine
    from fourfold.summaries.queries import count_table

    if isinstance(part, Engine):
        limit = options.max_scores or MOST_FROM_ENGINES
        yield summarise_in_engine(part, rows, limit, bins)
    elif part.score_roles:
        for batch in row_batches(part, _most_exact(part, options), rows.reject_score):
            yield summarise_rows(batch, rows.request)
    else:
        yield count_table(part)


def checked_amounts(rows: Rows, role: Role) -> Floats | None:
    if role not in rows.numbers:
        return None
    column = rows.numbers[role].astype(np.float64, copy=False)
    # Weights in a valid range are all valid, and finding the range takes less time than a mask.
    ends = np.array([column.min(initial=0), column.max(initial=0)]) if role == WEIGHT else column
    with np.errstate(invalid="ignore"):
        if not amounts.is_valid(role, ends).all():
            row = int(amounts.is_valid(role, column).argmin())
            value = rows.numbers[role][row].item()
            raise amounts.refusal(role, title(role, rows.columns), value, rows.place(row))
    return column
