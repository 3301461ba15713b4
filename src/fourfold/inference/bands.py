"""Limits along a curve: for a share at each threshold, or in each bin of scores."""

import math

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.inference.design import Design
from fourfold.inference.limits import proportion_bounds
from fourfold.inference.question import RIGHT, Bounds, Method, Share
from fourfold.inference.scores import Scores
from fourfold.inference.tables import BY_ACTUAL, FN, TP, Members, Tables
from fourfold.inputs.roles import ACTUAL, GROUP, SAMPLING, Role
from fourfold.metrics.calibration_bins import calibration_bins
from fourfold.summaries.keys import combine_keys, renumbered
from fourfold.summaries.summary import Summary

_FEWEST_KNOTS, _MOST_KNOTS = 12, 200
_BUDGET, _AT_A_TIME = 100_000, 400_000  # knots times clusters


def threshold_band(
    scores: Scores,
    design: Design,
    position: int,
    cuts: Array,
    tables: Floats,
    share: Share,
    values: Floats,
    method: Method,
) -> Bounds:
    """`tables` and the share's `values` are at the falling `cuts`, and perhaps first with no row flagged.

    Unless the rows are independent, limits are found at some thresholds, and their reach is interpolated.
    """
    design = design.of(scores.entries)
    if design.is_independent:
        return proportion_bounds(
            values, share.whole @ tables * (design.weight[0] / design.squares[0]), method
        )
    unit, units = _units(design)
    knots = _knots(tables[share.part][0], int(np.clip(_BUDGET // units, _FEWEST_KNOTS, _MOST_KNOTS)))
    at_cuts = knots - (len(values) - len(cuts))
    rising = cuts[at_cuts[at_cuts >= 0]][::-1]
    own, is_positive = next(scores.sides(position, scores.entries))
    first_flagged = len(knots) - rising.searchsorted(own, "right")

    reaches, step = np.empty((2, len(knots))), max(1, _AT_A_TIME // units)
    for start in range(0, len(knots), step):
        some = knots[start : start + step]
        found = _tables_at_knots(design, unit, is_positive, first_flagged - start, len(some))
        if scores.shares is not None:  # which outweighs whatever set the rows' own weights
            found.sampled_by = ()
        bounds = found.share_bounds(share, method)
        reaches[:, start : start + step] = values[some] - bounds.low, bounds.high - values[some]
    known = ~np.isnan(reaches[0])
    if not known.any():
        return Bounds.absent(values, bounds.reason)
    below, above = (np.interp(np.arange(len(values)), knots[known], reach[known]) for reach in reaches)
    return Bounds(np.maximum(values - below, 0), np.minimum(values + above, 1), bounds.procedure)


def calibration_band(scores: Scores, design: Design, position: int, starts: Array, method: Method) -> Bounds:
    """For the share of positives from each of these probabilities up to the next."""
    design = design.of(scores.entries)
    if design.is_independent:
        hits, weight, _ = calibration_bins(scores.ranking(position), starts)
        return proportion_bounds(hits / weight, weight * (design.weight[0] / design.squares[0]), method)
    own, is_positive = next(scores.sides(position, scores.entries))
    edges = starts[1:].astype(own.dtype if own.dtype.kind == "f" else float)
    codes: dict[Role, Ints] = {ACTUAL: is_positive.view(np.uint8), GROUP: edges.searchsorted(own, "right")}
    cells = scores.entries.with_codes(codes).cells((ACTUAL, GROUP, *SAMPLING))
    members = Members(slice(None), cells.codes[GROUP], np.where(cells.codes[ACTUAL], TP, FN), len(starts))
    return Tables.of(design.of(cells), members, BY_ACTUAL).share_bounds(RIGHT, method)


def _units(design: Design) -> tuple[Ints, int]:
    """A number for each entry's cluster within its stratum, and how many there are."""
    if not design.is_clustered:
        return renumbered(design.stratum)
    strata = len(design.stratum_rows)
    return renumbered(combine_keys([design.cluster, design.stratum], [design.clusters, strata]))


def _tables_at_knots(
    design: Design, unit: Ints, is_positive: Mask, first_flagged: Ints, knots: int
) -> Tables:
    """Each entry is flagged from its own knot on, so a unit's tables are running totals over the knots."""
    entries, shape = design.entries, (int(unit.max()) + 1, 2, knots + 1)
    index = combine_keys([unit, (~is_positive).view(np.uint8), first_flagged.clip(0, knots)], shape)

    def running(amount: Array | None) -> Floats:
        """Shaped (unit, outcome, knot)."""
        each = np.bincount(index, amount, math.prod(shape)).reshape(shape)
        flagged, passed = each.cumsum(axis=-1)[..., :-1], each[..., ::-1].cumsum(axis=-1)[..., -2::-1]
        return np.stack([flagged, passed], axis=2, dtype=float).reshape(-1, 4, knots)

    amounts = [running(amount) for amount in entries.amounts]
    owner, outcome, knot = filled = amounts[-1].nonzero()
    an_entry_of = np.empty(shape[0], np.intp)
    an_entry_of[unit] = np.arange(len(unit))
    codes = {role: entries.codes[role][an_entry_of][owner] for role in SAMPLING if role in entries.codes}
    cells = Summary({GROUP: knot, **codes}, *(each[filled] for each in amounts))  # type: ignore[arg-type]
    return Tables.of(Design(cells, whole=design), Members(slice(None), knot, outcome, knots))


def _knots(part: Floats, most: int) -> Ints:
    """Evenly through the thresholds and through the share's rising part, and ever closer towards the ends."""
    if len(part) <= most:
        return np.arange(len(part))
    last = len(part) - 1
    near_ends = np.geomspace(1, last, most // 4).astype(int)
    by_part = part.searchsorted(np.linspace(0, part[-1], most // 4) * (1 - 1e-9))
    return np.unique(np.r_[np.linspace(0, last, most // 4).astype(int), by_part, near_ends, last - near_ends])
