"""Summaries by group-bys that DuckDB, Dask or Spark runs. No query brings back more than the limit."""

import math
from dataclasses import replace
from functools import reduce
from itertools import chain
from operator import add, or_
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.arrays import Array
from fourfold.errors import InputError
from fourfold.inputs import amounts
from fourfold.inputs.coded import Coded
from fourfold.inputs.engines import Engine, Lazy, fetch, height
from fourfold.inputs.precision import stack_scores
from fourfold.inputs.request import Request
from fourfold.inputs.roles import MARGIN, SCORE, WEIGHT, Role, by_model, names_of
from fourfold.inputs.rows import title
from fourfold.inputs.source import OpenRows
from fourfold.inputs.vectors import as_labels, as_numbers
from fourfold.summaries.bins import LEVELS, USUAL_BITS, Bins, most_entries
from fourfold.summaries.conversion import LARGEST_LOGIT
from fourfold.summaries.margins import SUM_TOLERANCE, margins_of, pattern_role, patterns
from fourfold.summaries.merging import TooManyScoresError, coarser, require_separable
from fourfold.summaries.queries import bad_rows, group_cells, summed_columns
from fourfold.summaries.summary import Summary
from fourfold.wording import counted

_PLAIN = 1e290  # scores that are further from 1 than this factor are not rounded, which could overflow


def summarise_in_engine(engine: Engine, rows: OpenRows, limit: int, finest: Bins) -> Summary:
    if engine.score_roles:
        try:
            return _with_scores(engine, rows.request, limit, finest)
        except TooManyScoresError as error:
            rows.reject_score(error)
    _, labels, sums = _fetch_cells(
        engine, group_cells(engine.rows, names_of(engine.label_roles), engine.amounts)
    )
    return Summary.counted(labels, sums)


def _with_scores(engine: Engine, request: Request, limit: int, finest: Bins) -> Summary:
    models, width = by_model(engine.score_roles), len(engine.score_roles)
    classes = {role: request.score_classes(role, engine.columns) for role in models}
    exact = group_cells(engine.rows, names_of(engine.label_roles + engine.score_roles), engine.amounts)
    bins = None
    if height(exact) * width <= limit:
        cells, labels, sums = _fetch_cells(engine, exact)
        scores = {
            role: stack_scores([as_numbers(cells[name], name) for name in names_of(columns)])
            for role, columns in models.items()
        }
    else:
        require_separable(width, WEIGHT in engine.amounts, limit)
        bins, binned = _finest_bins(engine, limit, finest)
        cells, labels, sums = _fetch_cells(engine, binned)
        scores = {
            SCORE if width > 1 else next(iter(models)): bins.floor(as_numbers(cells["low"], "low"))[None]
        }
    if bins is not None and width > 1:
        for role, names in classes.items():
            labels[pattern_role(role)] = patterns(np.asarray(cells[pattern_role(role).name]), names)
        margins = dict(zip(names_of(chain(*models.values())), margins_of(classes), strict=True))
        margin = as_labels(cells[MARGIN.name], MARGIN.name)
        labels[MARGIN] = Coded([margins.get(name) for name in margin.values], margin.codes).used()
    summary = Summary.of_columns(labels, sums[0].astype(np.int64), *sums[1:])
    return replace(summary, scores=scores, score_classes=classes, bins=bins)


def _fetch_cells(engine: Engine, query: Lazy) -> tuple[dict[str, Any], dict[Role, Coded], list[Array]]:
    """What a group-by gives: its columns, its labels and its sums."""
    cells = fetch(query)
    for role in engine.amounts:
        if as_numbers(cells[bad_rows(role)], role.name).any():
            raise _bad_amount(engine, role)
    labels = {}
    for role in engine.label_roles:
        labels[role] = as_labels(cells[role.name], title(role, engine.columns), role)
        labels[role].order = engine.orders.get(role)
    return cells, labels, [as_numbers(cells[name], name) for name in summed_columns(engine.amounts)]


def _bad_amount(engine: Engine, role: Role) -> InputError:
    bad = engine.rows.filter(~amounts.is_valid(role, nw.col(role.name)).fill_null(False)).select(role.name)
    value, rows = float(as_numbers(fetch(bad.head(1))[role.name], role.name)[0]), height(bad)
    place = "1 row" if rows == 1 else f"one of {counted(rows, 'bad row')}"
    return amounts.refusal(role, title(role, engine.columns), None if math.isnan(value) else value, place)


def _finest_bins(engine: Engine, limit: int, finest: Bins) -> tuple[Bins, Lazy]:
    """The bins that there is room for, and their query. One more bit at most doubles the entries."""
    width = len(engine.score_roles)
    rows, keys = _single_scores(engine, finest)

    def query(bits: int) -> Lazy:
        return group_cells(_floored(rows, replace(finest, bits=bits)), [*keys, "low"], engine.amounts)

    size = height(query(USUAL_BITS))
    spare_bits = max(math.floor(math.log2(most_entries(LEVELS[0], limit, width) / size)), 0)
    bits = min(USUAL_BITS + spare_bits, LEVELS[0])
    while (excess := size / most_entries(min(bits, USUAL_BITS), limit, width)) > 1:
        bits = coarser(bits - math.ceil(math.log2(excess)), limit)
        size = height(query(bits))
    return replace(finest, bits=bits), query(bits)


def _single_scores(engine: Engine, bins: Bins) -> tuple[Lazy, list[str]]:
    """A row for each row and score column, as `as_margins` makes them, and its keys."""
    models, score_names = by_model(engine.score_roles), names_of(engine.score_roles)
    pattern_numbers, widened = {}, {}
    for role, columns in models.items():
        is_narrow = engine.float32_roles.issuperset(columns) and role not in bins.conversion.logits
        edge = bins.edge(np.dtype("f4" if is_narrow else "f8"))
        if len(score_names) > 1:
            pattern_numbers[pattern_role(role).name] = _pattern_number(
                names_of(columns), edge if len(models) > 1 else None
            )
        for name in names_of(columns):
            score = nw.col(name)
            # A 32-bit 0.7 is at the threshold 0.7, though it is less in 64 bits.
            raised = ((score >= edge) & (score < bins.threshold)).fill_null(False)
            widened[name] = nw.when(raised).then(nw.lit(bins.threshold, nw.Float64())).otherwise(score)
    rows = engine.rows.with_columns(nw.col(score_names).cast(nw.Float64).fill_nan(None))
    for role, columns in models.items():
        if role in bins.conversion.negated:
            rows = rows.with_columns(nw.col(names_of(columns)) * -1)
        elif role in bins.conversion.logits:
            rows = _softmax(rows, names_of(columns))
    rows = rows.with_columns(**pattern_numbers, **widened)
    keys = [*names_of(engine.label_roles), *pattern_numbers]
    if not pattern_numbers:
        return rows.rename({score_names[0]: "exact"}), keys
    rows = rows.with_columns(nw.col(score_names).fill_null(0.0))  # the pattern says what is missing
    kept = [*keys, *names_of(engine.amounts)]
    return rows.unpivot(score_names, index=kept, variable_name=MARGIN.name, value_name="exact"), [
        *keys,
        MARGIN.name,
    ]


def _softmax(rows: Lazy, columns: list[str]) -> Lazy:
    """Probabilities in place of these logits. A lone column is set against a logit of 0."""
    bounded = {
        name: nw.when(~nw.col(name).is_null()).then(nw.col(name).clip(-LARGEST_LOGIT, LARGEST_LOGIT))
        for name in columns
    }
    every = columns if len(columns) > 1 else [*columns, "zero"]
    rows = rows.with_columns(**bounded, zero=nw.lit(0, nw.Float64()))
    rows = rows.with_columns(top=nw.max_horizontal(every))
    rows = rows.with_columns(**{name: (nw.col(name) - nw.col("top")).exp() for name in every})
    rows = rows.with_columns(total=reduce(add, map(nw.col, every)))
    return rows.with_columns(**{name: nw.col(name) / nw.col("total") for name in columns})


def _pattern_number(columns: list[str], edge: float | None) -> nw.Expr:
    """The number that `Pattern.of` reads, and 0 for a row that lacks a score."""
    scores = [*map(nw.col, columns)]
    highest, flags = scores[0], []
    if len(scores) > 1:
        highest = nw.max_horizontal(columns)
        flags.append(((reduce(add, scores) - 1).abs() <= SUM_TOLERANCE, 1))
    for at, score in enumerate(scores):
        flags.append((score == highest, 2 << 2 * at))
        if edge is not None:
            flags.append((score >= edge, 4 << 2 * at))
    number = reduce(add, (flag.fill_null(False).cast(nw.Int64) * bit for flag, bit in flags))
    scored: nw.Expr = (~reduce(or_, (score.is_null() for score in scores))).cast(nw.Int64) * number
    return scored


def _floored(rows: Lazy, bins: Bins) -> Lazy:
    """`Bins.floor` of `exact`, as `low`.

    Logarithms are inexact, so next to a power of 2 this errs towards finer bins, which `floor` then joins.
    """
    exact, distance, step, low = map(nw.col, ("exact", "distance", "step", "low"))
    origin = ((exact >= 0.5) & (exact <= 2)).fill_null(False).cast(nw.Int32).cast(nw.Float64)
    is_plain = ((distance.abs() > 1 / _PLAIN) & (distance.abs() < _PLAIN)).fill_null(False)
    safe = nw.when(is_plain).then(distance).otherwise(1.0)
    straddles = ((exact >= bins.threshold) & (low < bins.threshold)).fill_null(False)
    return (
        rows.with_columns(distance=exact - origin)
        .with_columns(step=2.0 ** ((safe.abs().log(2) - 1e-9).floor() - bins.bits).cast(nw.Float64))
        .with_columns(low=nw.when(is_plain).then((safe / step).floor() * step + origin).otherwise(exact))
        .with_columns(low=nw.when(straddles).then(nw.lit(bins.threshold, nw.Float64())).otherwise(low))
    )
