"""The original rows behind the cells of a matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from fourfold.analysis.record import Analysis, RowSource
from fourfold.analysis.rereading import CHANGES, Checksum, answered, change_of_each
from fourfold.analysis.tabulation import as_mistakes
from fourfold.arrays import Ints
from fourfold.errors import InputError
from fourfold.inference.subsets import is_answered
from fourfold.inputs.origin import ChangedError
from fourfold.inputs.originals import Originals, reopened
from fourfold.inputs.roles import GROUP
from fourfold.inputs.rows import Rows
from fourfold.labels.meaning import named_values
from fourfold.spelling import key_of
from fourfold.summaries.keys import combine_keys
from fourfold.wording import quote, require_choice

# From the rows' actual classes and each model's answers, the set that each row goes into, or -1 for none.
type Sorter = Callable[[Ints, Sequence[Ints]], Ints]
type Columns = Sequence[str] | None


def examples(
    analysis: Analysis, actual: Any, predicted: Any, limit: int | None, columns: Columns
) -> pl.DataFrame:
    """A side that is None may be any class. If both are, the rows are the errors."""
    classes = analysis.first.classes
    row = None if actual is None else classes.position(actual, "`actual=`")
    declining = named_values(analysis.options.abstain, analysis.options)
    asks_for_abstentions = predicted is not None and key_of(predicted) in map(key_of, declining)
    column = (
        None
        if predicted is None or asks_for_abstentions
        else classes.answer_position(predicted, "`predicted=`")
    )
    asks_for_other = column == len(classes.labels)

    def sorter(truth: Ints, answers: Sequence[Ints]) -> Ints:
        if asks_for_abstentions:
            return np.where((truth == row) | (row is None), 0, -1)
        if row is None and column is None:
            return np.where(truth != answers[0], 0, -1)
        answer = answers[0] if asks_for_other else as_mistakes(truth, answers[0], classes)
        sides = [side == at for side, at in ((truth, row), (answer, column)) if at is not None]
        return np.where(np.logical_and.reduce(sides), 0, -1)

    ((_, rows),) = _sorted_rows(
        analysis, list(analysis.predictions), [sorter], limit, columns, asks_for_abstentions
    )
    return rows


def cell_examples(
    analysis: Analysis, columns: Columns = None, limit: int | None = None
) -> dict[tuple[Any, Any], pl.DataFrame]:
    """The first `limit` rows of every cell that has any, by (actual, predicted), in one reading."""
    classes = analysis.first.classes
    names = [*classes.labels, classes.other]

    def cell_of(truth: Ints, answers: Sequence[Ints]) -> Ints:
        return combine_keys([truth, as_mistakes(truth, answers[0], classes)], [len(names)] * 2)

    (found,) = _sorted_rows(analysis, list(analysis.predictions), [cell_of], limit, columns)
    return {
        (names[cell // len(names)], names[cell % len(names)]): rows for cell, rows in _split(*found).items()
    }


def changed_examples(
    analysis: Analysis, columns: Columns = None, limit: int | None = None
) -> dict[tuple[str, str], pl.DataFrame]:
    """The first `limit` rows that each model has "fixed" and "broken", by (model, change), in one reading."""
    models = list(analysis.predictions)
    found = _sorted_rows(analysis, models, [*map(_changes_of, range(1, len(models)))], limit, columns)
    return {
        (model, change): rows.filter(sets == index)
        for model, (sets, rows) in zip(models[1:], found, strict=True)
        for index, change in enumerate(CHANGES)
    }


def change_examples(
    analysis: Analysis, baseline: str, model: str, change: str, limit: int | None, columns: Columns
) -> pl.DataFrame:
    require_choice("change", str(change), CHANGES)

    def sorter(truth: Ints, answers: Sequence[Ints]) -> Ints:
        return np.where(change_of_each(truth, *answers) == CHANGES.index(change), 0, -1)

    ((_, rows),) = _sorted_rows(analysis, [baseline, model], [sorter], limit, columns)
    return rows


def _changes_of(model: int) -> Sorter:
    return lambda truth, answers: change_of_each(truth, answers[0], answers[model])


@dataclass
class _Picked:
    """Rows in the order of reading: their set, part and position, and the numbers read from them."""

    limit: int | None
    batches: list[pl.DataFrame] = field(default_factory=list)

    def add(self, batch: pl.DataFrame) -> None:
        self.batches.append(batch)
        if self.limit is not None:
            rank = pl.int_range(pl.len()).over("set")
            self.batches = [self.whole.filter(rank < min(self.limit, 1 << 62))]

    @property
    def whole(self) -> pl.DataFrame:
        return pl.concat(self.batches, how="diagonal_relaxed")


def _sorted_rows(
    analysis: Analysis,
    models: list[str],
    sorters: list[Sorter],
    limit: int | None,
    columns: Columns,
    abstentions: bool = False,
) -> list[tuple[Ints, pl.DataFrame]]:
    """For each sorter, the rows that it picks, after the set of each.

    Of a lone model, those are rows that it answered, or else its `abstentions`.
    """
    if limit is not None and not (isinstance(limit, Integral) and limit >= 0):
        raise InputError(f"`limit=` must be a number from 0 up, or None for all rows, not {quote(limit)}.")
    source = _row_source(analysis, models)
    checksum, picked = Checksum(source, models), [_Picked(limit) for _ in sorters]

    def visit(part: int, is_text: bool, rows: Rows, positions: Ints) -> None:
        batch = answered(rows, source, models)
        checksum.add(batch)
        for sorter, own in zip(sorters, picked, strict=True):
            sets = sorter(batch.actual, batch.answers)
            if len(models) == 1:
                is_in_matrix = is_answered(batch.entries, source.predictions[models[0]].abstained)
                sets = np.where(is_in_matrix != abstentions, sets, -1)
            if analysis.group is not None:
                sets = np.where(batch.entries.codes[GROUP] == analysis.group, sets, -1)
            at = batch.kept[sets >= 0]
            numbers = {role.name: column[at] for role, column in rows.numbers.items() if is_text}
            own.add(
                pl.DataFrame({"set": sets[sets >= 0], "position": positions[at], **numbers}).with_columns(
                    part=part
                )
            )

    with reopened(source.origin) as originals:
        for index, part in enumerate(originals.parts):
            part.scan(partial(visit, index, part.text))
        if not checksum.matches_the_result():
            raise ChangedError(originals.title)
        return _fetched(
            originals, [each.whole for each in picked], [columns] if isinstance(columns, str) else columns
        )


def _fetched(
    originals: Originals, picks: list[pl.DataFrame], columns: Sequence[str] | None
) -> list[tuple[Ints, pl.DataFrame]]:
    every = pl.concat(picks).unique(["part", "position"]).sort("part", "position")
    parts = []
    for index, part in enumerate(originals.parts):
        own = every.filter(part=index)
        rows = originals.fetch(index, own["position"].to_numpy(), columns)
        # Text stays as it was written, but for the numbers that the evaluation read from it.
        read = {
            name: role.name for role, name in part.columns.items() if part.text and role.name in own.columns
        }
        parts.append(
            rows.with_columns(
                own[read[name]].alias(name).fill_nan(None) for name in rows.columns if name in read
            )
        )
    rows = pl.concat(parts, how="diagonal_relaxed")
    places = [(each["part"].cast(pl.Int64) * 2**40 + each["position"]).to_numpy() for each in (every, *picks)]
    return [
        (pick["set"].to_numpy(), rows[places[0].searchsorted(own)])
        for pick, own in zip(picks, places[1:], strict=True)
    ]


def _split(sets: Ints, rows: pl.DataFrame) -> dict[int, pl.DataFrame]:
    ordered = rows[sets.argsort(kind="stable")]
    found, sizes = np.unique(sets, return_counts=True)
    spans = zip(found.tolist(), (sizes.cumsum() - sizes).tolist(), sizes.tolist(), strict=True)
    return {each: ordered.slice(start, size) for each, start, size in spans}


def _row_source(analysis: Analysis, models: list[str]) -> RowSource:
    if analysis.row_source is None:
        raise InputError(
            "This result has no rows to show. They are known only if a file or a frame was the first "
            "argument of `evaluate` or `compare`, and not once results are added or loaded."
        )
    for name in models:
        if analysis.predictions[name].decision is None:
            raise InputError(analysis.predictions[name].no_answers)
    return analysis.row_source
