"""Binned scores of several columns. Whole rows of them are nearly all distinct, so each is binned alone.

Such a summary has a single score, and holds every row once for each column: that column's *margin*. Its code
`MARGIN` says which model and class a score is for. Each model also has a code for the `Pattern` of the row's
scores, from which its answer follows exactly. How the columns vary together is not kept.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fourfold.arrays import Array
from fourfold.inputs.coded import Coded
from fourfold.inputs.precision import nearest_bfloat16
from fourfold.inputs.roles import MARGIN, SCORE, Role
from fourfold.summaries.bins import Bins
from fourfold.summaries.summary import Summary, Vocabulary

MOST_COLUMNS = 30  # two bits for each must fit in a pattern's number
SUM_TOLERANCE = 0.01 + 1e-6


class Pattern(NamedTuple):
    """What only a whole row of one model's scores can tell. Columns go by name, so patterns can be added."""

    top: tuple[str, ...]  # the columns with the highest score; none if a score is missing
    flagged: tuple[str, ...]  # in a comparison, those at or above the threshold
    sums_to_one: bool

    @classmethod
    def of(cls, number: int, names: list[str]) -> Pattern:
        """From one bit for the sum, and then two for each column."""
        top, flagged = (
            tuple(sorted(name for at, name in enumerate(names) if number >> (2 * at + shift) & 1))
            for shift in (1, 2)
        )
        return cls(top, flagged, bool(number & 1))


def patterns(numbers: Array, names: list[str] | None) -> Coded:
    found, codes = np.unique(numbers, return_inverse=True)
    return Coded([Pattern.of(number, names or [""]) for number in found.tolist()], codes)


def pattern_role(score: Role) -> Role:
    return Role("pattern", score.model)


def margins_of(score_classes: Mapping[Role, list[str] | None]) -> list[tuple[int | None, str]]:
    """The model and the class of each score column. These are the values of the code `MARGIN`."""
    return [(role.model, name) for role, names in score_classes.items() for name in names or [""]]


def as_margins(summary: Summary, bins: Bins) -> Summary:
    columns, scores = {role: summary.column(role) for role in summary.codes}, []
    is_comparison = len(summary.score_classes) > 1
    for role, names in summary.score_classes.items():
        block = summary.scores[role]
        lacking = np.isnan(block).any(axis=0)
        edge = bins.edge(block.dtype)
        if role in summary.bfloat16 - bins.conversion.logits:
            edge = min(edge, float(nearest_bfloat16(edge)))
        numbers = _pattern_numbers(block, edge if is_comparison else None) * ~lacking
        columns[pattern_role(role)] = patterns(numbers, names)
        scores.append(bins.floor(np.where(lacking, 0, block)))
    margins = margins_of(summary.score_classes)
    tiled = Summary.of_columns(columns, summary.rows).take(np.tile(np.arange(len(summary)), len(margins)))
    return replace(
        summary,
        codes=tiled.codes | {MARGIN: np.arange(len(margins), dtype=np.int32).repeat(len(summary))},
        rows=tiled.rows,
        scores={SCORE: np.concatenate(scores, axis=None)[None]},
        vocabularies=tiled.vocabularies | {MARGIN: Vocabulary(margins)},
        bins=bins,
    )


def _pattern_numbers(block: Array, edge: float | None) -> Any:
    with np.errstate(invalid="ignore", over="ignore"):
        numbers = (np.abs(block.sum(axis=0, dtype=float) - 1) <= SUM_TOLERANCE).astype(np.int64)
    numbers &= len(block) > 1
    highest = block.max(axis=0)
    for at, scores in enumerate(block):
        numbers += (scores == highest) * (2 << 2 * at)
        if edge is not None:
            numbers += (scores >= edge) * (4 << 2 * at)
    return numbers
