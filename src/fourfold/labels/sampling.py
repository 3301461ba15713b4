"""The rules for `strata=`, `sizes=` and `fold=`."""

import re
from typing import Any, NamedTuple

import numpy as np

from fourfold.arrays import Array, Floats, Ints
from fourfold.errors import InputError
from fourfold.inputs.roles import CLUSTER, FOLD, STRATA, Role
from fourfold.labels.classes import Classes
from fourfold.labels.columns import Columns
from fourfold.labels.grouping import names_of_keys
from fourfold.spelling import in_order, keys_of
from fourfold.wording import counted, listing, quote

MOST_FOLDS = 10_000
_CARET_REPEAT = re.compile(r"Fold\d+\.(Rep\d+)|(Resample\d+)")


class Named(NamedTuple):
    """The strata or the folds, in sorted order."""

    classes: Classes  # their names, which are looked up as those of classes are
    positions: Ints  # of each raw value

    @classmethod
    def of(cls, columns: Columns, role: Role, noun: str) -> Named:
        values = columns.values(role)
        keys = keys_of(values)
        if None in keys and columns.holding(role, {None}).any():
            raise columns.refusal(role, {None}, f"no {noun}", "Every row needs one.")
        spelled, order = names_of_keys(values, keys, columns.source), in_order(set(keys) - {None})
        classes = Classes([spelled[key] for key in order], order)
        return cls(classes, np.array([classes.positions.get(key, 0) for key in keys]))

    def rows(self, columns: Columns, role: Role) -> Array:
        """Of each, without those that were left out."""
        position = self.positions[columns.counts.codes[role]]
        return np.bincount(position, columns.cell_rows * ~columns.dropped, len(self.classes.keys))


def stratum_weights(columns: Columns, strata: Named | None, sizes: Any) -> Floats | None:
    """With `sizes=`, what a row of each stratum stands for."""
    is_weighted = columns.counts.weight is not None
    if strata is None:
        if sizes is not None:
            raise InputError("`sizes=` needs `strata=`: the column that says which stratum each row is from.")
        return None
    if is_weighted == (sizes is not None):
        raise InputError(
            "`strata=` needs either `sizes=`, with each stratum's size in the population, or `weight=`, with "
            f"what each row stands for{', but not both' if is_weighted else ''}."
        )
    if sizes is None:
        return None
    names, rows = strata.classes.labels, strata.rows(columns, STRATA)
    if not isinstance(sizes, dict):
        raise InputError(f"`sizes=` needs the strata's names: {listing(names)}.")
    given = np.full(len(names), np.nan)
    for name, size in sizes.items():
        position = strata.classes.find(name)
        if size and (position is None or not rows[position]):
            raise InputError(
                f"`sizes=` names {quote(name)}, but no row in use is from there, so nothing is known of "
                f"that part of the population. The rows are from {listing(_among(names, rows > 0))}."
            )
        if position is not None:
            if not np.isnan(given[position]):
                raise InputError(f"`sizes=` names {quote(names[position])} twice.")
            given[position] = size
    if lacking := _among(names, (rows > 0) & ~(given > 0)):
        raise InputError(f"`sizes=` needs a size above 0 for {listing(lacking)}.")
    weights: Floats = np.divide(given, rows, where=rows > 0, out=np.zeros(len(names)))
    return weights


def _among(names: list[Any], chosen: Any) -> list[Any]:
    return [names[position] for position in np.flatnonzero(chosen).tolist()]


def named_folds(columns: Columns) -> Named:
    folds = Named.of(columns, FOLD, "fold")
    count = np.count_nonzero(folds.rows(columns, FOLD))
    if not 2 <= count <= MOST_FOLDS:
        raise InputError(
            f"`fold=` needs from 2 to {MOST_FOLDS:,} folds, not {count:,}. Leave it out to pool the rows."
        )
    if STRATA in columns.counts.codes:
        raise InputError("`fold=` does not go with `strata=`. Give each row's `weight=` instead.")
    repeats = {
        match.group(1, 2) for name in folds.classes.labels if (match := _CARET_REPEAT.fullmatch(str(name)))
    }
    if len(repeats) > 1 and CLUSTER not in columns.counts.codes:
        raise InputError(
            f"The folds' names show {counted(len(repeats), 'repeat')}, so a case would count many times. "
            'Name the case with `cluster=`, which in caret is `cluster="rowIndex"`.'
        )
    return folds
