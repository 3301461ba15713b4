"""The original rows behind the cells of a matrix."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import polars as pl

from fourfold.arrays import Array, Ints
from fourfold.errors import InputError
from fourfold.inputs.rows import Rows
from fourfold.results.originals import ChangedError, Originals, reopened
from fourfold.results.recipe import Origin
from fourfold.results.row_rules import RowRules, Tally
from fourfold.results.tabulation import as_mistakes
from fourfold.wording import quote, require_choice

if TYPE_CHECKING:
    from fourfold.results.comparison import Comparison
    from fourfold.results.evaluation import Evaluation

# From the rows' actual classes and each model's answers, a pile for each row, or -1 to pass it over.
Sorter: TypeAlias = Callable[[Ints, Sequence[Ints]], Ints]
CHANGES = ("fixed", "broken")


def examples(
    result: Evaluation, actual: Any, predicted: Any, limit: int | None, columns: Sequence[str] | None
) -> pl.DataFrame:
    """A side that is None may be any class. If both are, the rows are the errors."""
    classes = result.model.classes
    row = None if actual is None else classes.position(actual, "`actual=`")
    if isinstance(predicted, str) and predicted == classes.other:
        column: int | None = len(classes.labels)
    else:
        column = None if predicted is None else classes.position(predicted, "`predicted=`")

    def sorter(truth: Ints, answers: Sequence[Ints]) -> Ints:
        if row is None and column is None:
            return np.where(truth != answers[0], 0, -1)
        asks_for_other = column == len(classes.labels)
        answer = answers[0] if asks_for_other else as_mistakes(truth, answers[0], classes)
        sides = [side == at for side, at in ((truth, row), (answer, column)) if at is not None]
        return np.where(np.logical_and.reduce(sides), 0, -1)

    return _piles([result], [sorter], limit, columns)[0][1]


def cell_examples(
    result: Evaluation, columns: Sequence[str] | None = None, limit: int | None = None
) -> dict[tuple[Any, Any], pl.DataFrame]:
    """The first `limit` rows of every cell that has any, by (actual, predicted), in one reading."""
    classes = result.model.classes
    names = [*classes.labels, classes.other]

    def cell_of(truth: Ints, answers: Sequence[Ints]) -> Ints:
        return truth * len(names) + as_mistakes(truth, answers[0], classes)

    (found,) = _piles([result], [cell_of], limit, columns)
    return {
        (names[pile // len(names)], names[pile % len(names)]): rows for pile, rows in _split(*found).items()
    }


def changed_examples(
    comparison: Comparison, columns: Sequence[str] | None = None, limit: int | None = None
) -> dict[tuple[str, str], pl.DataFrame]:
    """The first `limit` rows that each model has "fixed" and "broken", by (model, change), in one reading."""
    rivals = comparison.rivals
    found = _piles([*comparison.values()], [*map(_changes_of, range(1, len(comparison)))], limit, columns)
    return {
        (model, change): rows.filter(piles == pile)
        for model, (piles, rows) in zip(rivals, found, strict=True)
        for pile, change in enumerate(CHANGES)
    }


def change_examples(
    baseline: Evaluation, model: Evaluation, change: str, limit: int | None, columns: Sequence[str] | None
) -> pl.DataFrame:
    require_choice("change", str(change), CHANGES)
    either, pile = _changes_of(1), CHANGES.index(change)
    return _piles([baseline, model], [lambda *rows: np.where(either(*rows) == pile, 0, -1)], limit, columns)[
        0
    ][1]


def _changes_of(model: int) -> Sorter:
    def sorter(truth: Ints, answers: Sequence[Ints]) -> Ints:
        before, after = answers[0] == truth, answers[model] == truth
        return np.where(before == after, -1, before)

    return sorter


@dataclass
class _Picked:
    """Rows in the order of reading: their pile, part and position, and the numbers read from them."""

    limit: int | None
    batches: list[pl.DataFrame] = field(default_factory=list)

    def add(self, batch: pl.DataFrame) -> None:
        self.batches.append(batch)
        if self.limit is not None:
            rank = pl.int_range(pl.len()).over("pile")
            self.batches = [self.whole.filter(rank < min(self.limit, 1 << 62))]

    @property
    def whole(self) -> pl.DataFrame:
        return pl.concat(self.batches, how="diagonal_relaxed")


def _piles(
    results: list[Evaluation], sorters: list[Sorter], limit: int | None, columns: Sequence[str] | None
) -> list[tuple[Ints, pl.DataFrame]]:
    """For each sorter, the rows that it picks and their piles."""
    if limit is not None and not (isinstance(limit, Integral) and limit >= 0):
        raise InputError(f"`limit=` must be a number from 0 up, or None for all rows, not {quote(limit)}.")
    origins = [_origin(result) for result in results]
    rules = RowRules(origins, [result.model for result in results])
    tally, picked = Tally(), [_Picked(limit) for _ in sorters]
    with reopened(origins[0]) as originals:
        for index, part in enumerate(originals.parts):

            def visit(rows: Rows, positions: Ints, index: int = index, is_text: bool = part.text) -> None:
                kept, decided = rules.apply(rows)
                tally.add(decided)
                truth, answers = decided[0].codes["actual"], [each.codes["predicted"] for each in decided]
                for sorter, own in zip(sorters, picked, strict=True):
                    piles = sorter(truth, answers)
                    at = kept[piles >= 0]
                    numbers: dict[str, Array] = {r: n[at] for r, n in rows.numbers.items() if is_text}
                    found = pl.DataFrame({"pile": piles[piles >= 0], "position": positions[at], **numbers})
                    own.add(found.with_columns(part=index))

            originals.scan(index, visit)
        if not tally.matches(rules.expected()):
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
        read = {name: role for role, name in part.columns.items() if part.text and role in own.columns}
        parts.append(
            rows.with_columns(
                own[read[name]].alias(name).fill_nan(None) for name in rows.columns if name in read
            )
        )
    rows = pl.concat(parts, how="diagonal_relaxed")
    places = [(each["part"].cast(pl.Int64) * 2**40 + each["position"]).to_numpy() for each in (every, *picks)]
    return [
        (pick["pile"].to_numpy(), rows[places[0].searchsorted(own)])
        for pick, own in zip(picks, places[1:], strict=True)
    ]


def _split(piles: Ints, rows: pl.DataFrame) -> dict[int, pl.DataFrame]:
    ordered = rows[piles.argsort(kind="stable")]
    found, sizes = np.unique(piles, return_counts=True)
    spans = zip(found.tolist(), (sizes.cumsum() - sizes).tolist(), sizes.tolist(), strict=True)
    return {pile: ordered.slice(start, size) for pile, start, size in spans}


def _origin(result: Evaluation) -> Origin:
    if result.provenance.origin is None:
        raise InputError(
            "This result has no rows to show. They are known only if a file or a frame was the first "
            "argument of `evaluate` or `compare`, and not once results are added or loaded."
        )
    if not result.has_matrix:
        raise InputError(result.model.no_answers)
    return result.provenance.origin
