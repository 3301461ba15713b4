"""Cross-validated predictions that were made elsewhere."""

from dataclasses import replace

import numpy as np

from fourfold.analysis.predictions import Folds, Predictions
from fourfold.arrays import Ints
from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL, CLUSTER, FOLD
from fourfold.labels.encoding import Encoding
from fourfold.summaries.summary import Summary
from fourfold.wording import counted


def over_folds(each: list[Predictions], encoding: Encoding) -> list[Predictions]:
    """Each model with its folds, and with a case that repeats counted once in the pooled values."""
    entries = each[0].entries
    repeats, are_rows = _repeats(entries)
    most = 1 if repeats is None else int(repeats.max())
    # Once a lone row counts once, it needs no cluster, unless thresholds have to be fitted without it.
    drops_cluster = are_rows and all(own.same_data is None for own in each)

    def once(own: Summary) -> Summary:
        if repeats is not None and most > 1:
            own = own.scaled(1 / repeats[own.codes[CLUSTER]])
        return (
            replace(own, codes={r: c for r, c in own.codes.items() if r != CLUSTER}) if drops_cluster else own
        )

    pooled = once(entries)
    cases = float(pooled.filled(pooled.rows).sum())
    in_fold = entries.row_count / entries.distinct_codes(FOLD)
    if cases - in_fold < 0.5:
        raise InputError("Every fold holds every case, so `fold=` is no cross-validation. Leave it out.")
    if most > 1:
        encoding.notes.append(
            f"The rows repeat {counted(round(cases), 'case')}, up to {most:,} times each. A case counts "
            "once, so cells may be fractions."
        )
    found = []
    for own in each:
        scores = own.scores
        if scores is not None:
            scores = replace(scores, entries=pooled if scores.entries is entries else once(scores.entries))
        folds = Folds(own, encoding.folds, in_fold / (cases - in_fold), most > 1)
        found.append(replace(own, entries=pooled, scores=scores, folds=folds))
    return found


def _repeats(entries: Summary) -> tuple[Ints | None, bool]:
    """In how many folds each cluster is, and whether it is a single row in each.

    There is no number if a cluster's folds hold different rows of it, such as a patient's visits.
    """
    if CLUSTER not in entries.codes:
        return None, False
    cells = entries.cells((CLUSTER, ACTUAL, FOLD))
    cluster, rows = cells.codes[CLUSTER], cells.filled(cells.rows)
    repeats = np.bincount(cells.cells((CLUSTER, FOLD)).codes[CLUSTER])
    # Cells are sorted, so those of one cluster and class are neighbours.
    is_first = np.append(True, (np.diff(cluster) != 0) | (np.diff(cells.codes[ACTUAL]) != 0))
    run = is_first.cumsum() - 1
    are_alike = (rows == rows[is_first][run]).all() and (np.bincount(run)[run] == repeats[cluster]).all()
    are_rows = bool((np.bincount(cluster, rows) == repeats).all())
    are_whole_repeats = (repeats[cluster] == repeats.max()).all()
    return (repeats, are_rows) if are_alike and (are_rows or are_whole_repeats) else (None, False)
