"""The user's own rows, as far as they asked for them to be in the page."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.analysis.rereading import CHANGES
from fourfold.errors import InputError
from fourfold.results.comparison import Comparison
from fourfold.results.evaluation import Evaluation
from fourfold.results.result import Result
from fourfold.views.html.matrix import MatrixView
from fourfold.wording import counted, listing

if TYPE_CHECKING:
    import polars as pl

_LIMITS = (200, 100, 50, 20, 10, 5, 2)  # rows for each cell: the first that keeps to the total
_MOST_ROWS = 20_000
_LONGEST_TEXT = 2_000


@dataclass
class Embedded:
    data: dict[str, Any]
    disclosure: str


def cell_rows(result: Evaluation, matrix: MatrixView | None, show: Sequence[str]) -> Embedded:
    from fourfold.analysis.examples import cell_examples

    limit = _LIMITS[0]
    if matrix is None and result.has_matrix:
        raise InputError("`show=` gives the rows behind the matrix's cells, and this report has no matrix.")
    if matrix is not None and (cell_sizes := matrix.source.traits.cell_rows) is not None:
        sizes = cell_sizes[matrix.kept]
        limit = next((each for each in _LIMITS if np.minimum(sizes, each).sum() <= _MOST_ROWS), _LIMITS[-1])
    found = cell_examples(result.analysis, show, limit + 1)  # one more shows whether there are more
    assert matrix is not None  # without one, there were no examples either
    places = {label: at for at, label in enumerate([*result.labels, result.traits.classes.other])}
    cells = {(places[actual], places[predicted]): rows for (actual, predicted), rows in found.items()}
    sets = {
        f"{a},{p}": rows for (a, p), rows in cells.items() if not matrix.omitted or (a, p) in matrix.places
    }
    tuned = " They are sorted by the chosen threshold, so their number may differ from the cross-fitted cell."
    remark = "" if matrix.source.same_data is None else tuned
    return _embedded(sets, limit, result, "for each cell of the matrix", remark)


def changed_rows(comparison: Comparison, show: Sequence[str]) -> dict[str, Embedded]:
    """For each model but the baseline, the rows that it fixed and broke."""
    from fourfold.analysis.examples import changed_examples

    limit, scope = _LIMITS[0], "that each model fixed, and as many that it broke"
    found = changed_examples(comparison.analysis, show, limit + 1)
    return {
        name: _embedded({c: found[name, c] for c in CHANGES}, limit, comparison, scope)
        for name in comparison.rivals
    }


def _embedded(
    sets: Mapping[str, pl.DataFrame], limit: int, result: Result, scope: str, remark: str = ""
) -> Embedded:
    """The frames start with each row's number, after its file if there are several."""
    source = result.analysis.row_source
    has_files = source is not None and len(source.origin.stamps) > 1
    columns = next(iter(sets.values())).columns
    data = {}
    for key, frame in sets.items():
        rows = frame.rows()[:limit]
        if has_files:
            rows = [(os.path.basename(file), *rest) for file, *rest in rows]
        about = f"The first {limit:,} rows." if len(frame) > limit else f"All {len(rows):,} rows."
        about = about if len(rows) > 1 else f"{counted(len(rows), 'row')}."
        data[key] = {"about": about + remark, "rows": [[*map(_text, row)] for row in rows]}
    named = columns[2 if has_files else 1 :]
    disclosure = (
        f"This report holds rows of the data: up to {limit:,} {scope}, with their row numbers and the "
        f"{'columns' if len(named) > 1 else 'column'} {listing(named, len(named))}. Take care in sharing it."
    )
    return Embedded({"columns": columns, "sets": data}, disclosure)


def _text(value: Any) -> str:
    text = "" if value is None else str(value)
    return (
        text
        if len(text) <= _LONGEST_TEXT
        else f"{text[:_LONGEST_TEXT]}... [cut from {len(text):,} characters]"
    )
