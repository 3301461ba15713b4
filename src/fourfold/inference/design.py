"""How the rows were sampled: independently, with weights, in clusters, within strata, or a mix of those.

Every interval and test takes its units, its variance and its degrees of freedom from here.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.inference.resampling import Units, deal, generator
from fourfold.inputs.roles import ACTUAL, CELL, CLUSTER, PREDICTED, STRATA, Role
from fourfold.metrics.outcomes import sum_by
from fourfold.summaries.keys import combine_keys, renumbered
from fourfold.summaries.summary import Summary

# How much a unit of each entry's weight bears on an estimate; None if all do alike.
type Carrier = Array | None

_BUDGET = 4_000_000  # resampled units times cells
_FEWEST_UNITS, _MOST_UNITS = 30, 2000
_ROUNDING = 1e-9


@dataclass(eq=False)
class Design:
    """A unit is what was drawn independently: a cluster, or else a row."""

    entries: Summary  # encoded
    seed: int = 0
    whole: Design | None = None  # of all rows and their answers, if the entries are a group or have scores
    _units: dict[int, Units] = field(default_factory=dict, init=False)

    def of(self, entries: Summary) -> Design:
        """The same design, with its rows in other entries."""
        return replace(self, entries=entries)

    @cached_property
    def weight(self) -> Floats:
        return self.entries.filled(self.entries.amount).astype(float, copy=False)

    @cached_property
    def squares(self) -> Floats:
        """Each entry's sum of squared weights, which is the variance of its weight."""
        if self.entries.squares is None:
            return self.weight
        return self.entries.squares

    @cached_property
    def is_weighted(self) -> bool:
        """Whether some rows weigh more than others."""
        if self.entries.squares is None or not len(self.entries):
            return False
        typical = self.squares / self.weight
        return bool(np.ptp(typical) > _ROUNDING * typical.max())

    def is_weighted_by(self, role: Role) -> bool:
        """Whether rows that agree in this role have the same weight."""
        return _sets(self.entries.codes[role], self.squares / self.weight)

    @cached_property
    def has_heavy_rows(self) -> bool:
        """Whether some rows weigh more than others of their own actual class."""
        return self.is_weighted and not self.is_weighted_by(ACTUAL)

    @property
    def is_clustered(self) -> bool:
        return CLUSTER in self.entries.codes

    @property
    def is_stratified(self) -> bool:
        return STRATA in self.entries.codes

    @property
    def is_independent(self) -> bool:
        """Whether the rows are a simple random sample, as exact methods assume."""
        return not (self.is_clustered or self.is_stratified or self.is_weighted)

    # Clusters

    @cached_property
    def cluster(self) -> Ints:
        """Each entry's, numbered without gaps."""
        codes = self.entries.codes[CLUSTER]
        return renumbered(codes)[0] if len(codes) else codes

    @cached_property
    def clusters(self) -> int:
        return int(self.cluster.max(initial=-1)) + 1

    # Strata

    @cached_property
    def stratum(self) -> Ints:
        return self.entries.codes.get(STRATA, np.zeros(len(self.entries), np.intp))

    @cached_property
    def stratum_rows(self) -> Floats:
        """In the whole sample, which is how many were drawn."""
        if self.whole is not None and self.is_stratified:
            return self.whole.stratum_rows
        return np.bincount(self.stratum, self.entries.rows).astype(float)

    def is_fixed(self, rows: Array) -> Mask:
        """For the strata along the first axis, of which an estimate has these rows: whether it has them all.

        Only then does the design set their weight. A lone row shows no spread, so its stratum never counts.
        """
        drawn = self.stratum_rows.reshape(-1, *[1] * (rows.ndim - 1))
        return (rows > 1.5) & (rows > drawn - 0.5)

    @cached_property
    def sampled_by(self) -> tuple[Role, ...]:
        """The actual or the predicted class, if it sets a row's stratum or weight. Both, if either might."""
        if self.whole is not None:
            return self.whole.sampled_by
        roles = tuple(role for role in CELL if role in self.entries.codes and self.is_sampled_by(role))
        # Any other audit is stratified by what the model says, such as by bands of its score.
        return (PREDICTED,) if self.is_stratified and ACTUAL not in roles else roles

    def is_sampled_by(self, role: Role) -> bool:
        """Whether a row's stratum tells its code in this role, or without strata, that code its weight."""
        return (
            _sets(self.stratum, self.entries.codes[role]) if self.is_stratified else self.is_weighted_by(role)
        )

    @cached_property
    def is_audit(self) -> bool:
        """Whether a row's weight follows what the model said of it. Heavy misses may then go unseen."""
        if self.whole is not None:
            return self.whole.is_audit
        return self.is_weighted and PREDICTED in self.sampled_by

    def heaviest(self) -> tuple[Mask, float]:
        """The entries of the stratum that was sampled most thinly, and what one of its rows weighs."""
        typical = self.squares / self.weight
        if self.is_stratified:
            squares, weight = (np.bincount(self.stratum, each) for each in (self.squares, self.weight))
            typical = squares[self.stratum] / weight[self.stratum]
        return typical > typical.max() * (1 - _ROUNDING), float(typical.max())

    @cached_property
    def _fixed_stratum(self) -> Ints:
        """For each cluster, or else each entry: its stratum from 1 up, or 0 if its size was not fixed."""
        stratum, strata = self.stratum, len(self.stratum_rows)
        is_fixed = self.is_fixed(np.bincount(stratum, self.entries.rows, strata))
        if self.is_clustered:
            stratum = np.zeros(self.clusters, np.intp)
            stratum[self.cluster] = self.stratum
            is_fixed &= (np.bincount(stratum, minlength=strata) > 1) & _sets(self.cluster, self.stratum)
        numbers: Ints = is_fixed * is_fixed.cumsum()
        return numbers[stratum]

    # What follows for an estimate

    def effective_units(self, carrier: Carrier = None) -> float:
        """The units that carry an estimate, and fewer where their weights differ (Kish 1965)."""
        weight = self.weight if carrier is None else self.weight * carrier
        if self.is_clustered:
            totals = sum_by(self.cluster, weight, self.clusters)
            squares = totals @ totals
        else:
            squares = self.squares.sum() if carrier is None else (self.squares * carrier) @ carrier
        return float(weight.sum() ** 2 / squares) if squares else 0.0

    def degrees_of_freedom(self, carriers: Sequence[Carrier]) -> float:
        """Of an estimate that needs each of these. With none left, there is no interval and no test."""
        degrees = min(map(self.effective_units, carriers)) - 1
        if self.is_clustered and self.is_stratified:
            degrees = min(degrees, self.clusters - int(self._fixed_stratum.max()))
        return max(round(degrees, 6), 0.0)

    @np.errstate(divide="ignore", invalid="ignore")
    def leverage(self, side: Mask) -> Floats:
        """What turns each entry's effect on a mean over its side into the jackknife's."""
        side_of = side.view(np.uint8)
        totals = np.bincount(side_of, self.weight, 2)
        units: Array
        if self.is_clustered:
            part = combine_keys([self.cluster, side_of], [self.clusters, 2])
            held = np.bincount(part, self.weight, 2 * self.clusters).reshape(-1, 2)
            units, shares = np.count_nonzero(held, axis=0), held / totals
        else:
            part, units = side_of, totals**2 / np.bincount(side_of, self.squares, 2)
            shares = 1 / units
        factors: Floats = np.where(shares < 1 - _ROUNDING, np.sqrt(1 - 1 / units) / (1 - shares), 0)
        return factors.ravel()[part]

    @np.errstate(divide="ignore", invalid="ignore")
    def variance(self, effects: Floats) -> float:
        """Of an estimate to which a unit of each entry's weight adds its effect, `leverage` included."""
        totals = effects * self.weight
        if self.is_clustered:
            totals = sum_by(self.cluster, totals, self.clusters)
        squares = totals * totals if self.is_clustered else self.squares * effects * effects
        if not self.is_stratified:
            return float(squares.sum())
        stratum = self._fixed_stratum
        units = np.bincount(stratum, None if self.is_clustered else self.entries.rows)
        totals, squares = sum_by(stratum, totals, len(units)), sum_by(stratum, squares, len(units))
        within = (squares - totals**2 / units)[1:] * (units / (units - 1))[1:] * (1 - 1 / units.sum())
        return max(float(squares[0] + within.sum()), 0)

    def satterthwaite(self, effects: Floats) -> float:
        """Degrees of freedom for `variance`, which are few where a few heavy units make up most of it."""
        if self.is_clustered:
            squares = sum_by(self.cluster, effects * self.weight, self.clusters) ** 2
            fourths = squares @ squares
        else:  # with each row at a typical weight, since entries may hold rows of several
            actual, squares = self.entries.codes[ACTUAL], self.squares * effects**2
            kind = combine_keys([actual, self.stratum], [int(actual.max()) + 1, len(self.stratum_rows)])
            typical = np.bincount(kind, self.squares)[kind] / np.bincount(kind, self.weight)[kind]
            fourths = squares @ (typical * effects) ** 2
        return float(2 * squares.sum() ** 2 / fourths) if fourths else math.inf

    def units(self, cells: int) -> Units:
        """For resampling a table of this many cells. Too many units are dealt into random blocks."""
        most = int(np.clip(_BUDGET // cells, _FEWEST_UNITS, _MOST_UNITS))
        stratum = self._fixed_stratum
        most = min(most, len(stratum))
        if most not in self._units:
            self._units[most] = self._each_unit() if most == len(stratum) else self._blocks(most)
        return self._units[most]

    def _each_unit(self) -> Units:
        stratum = self._fixed_stratum
        ones = np.ones(len(stratum))
        if self.is_clustered:
            return Units(None, self.cluster, self.weight, ones, ones, stratum, self.seed)
        typical = self.squares / self.weight
        return Units(None, np.arange(len(stratum)), typical, self.weight / typical, ones, stratum, self.seed)

    def _blocks(self, most: int) -> Units:
        """The delete-a-group jackknife of Kott (2001). Each stratum has its own blocks if there is room."""
        stratum, rng = self._fixed_stratum, generator(self.seed, "blocks")
        strata = renumbered(stratum)[1]
        if most < _FEWEST_UNITS * strata:
            stratum, strata = np.ones_like(stratum), 1
        each = most // strata
        rows = np.maximum(np.round(self.weight**2 / self.squares), 1).astype(np.int64)
        owner: Ints  # the cluster or the entry of each piece that is dealt
        block: Ints
        if self.is_clustered or (rows == 1).all():
            owner, block, size = np.arange(len(stratum)), rng.permutation(len(stratum)) % each, None
            entry, amount = None, self.weight
        else:
            owner, block, size = deal(rows, each, rng)
            entry, amount = owner, size * (self.weight / rows)[owner]
        block, blocks = renumbered(combine_keys([stratum[owner], block], [int(stratum.max()) + 1, each]))
        stratum_of = np.zeros(blocks, np.intp)
        stratum_of[block] = stratum[owner]
        unit = block[self.cluster] if self.is_clustered else block
        sizes = np.bincount(block, size).astype(float)
        return Units(entry, unit, amount, np.ones(blocks), sizes, stratum_of, self.seed, each - 1)


def _sets(codes: Ints, values: Array) -> bool:
    """Whether entries that have the same code have the same value."""
    of_code = np.zeros(int(codes.max()) + 1)
    of_code[codes] = values
    return bool(np.allclose(of_code[codes], values, _ROUNDING, 0))
