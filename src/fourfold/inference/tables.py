"""Intervals for 2 x 2 tables, of many classes, groups or thresholds at once. Outcomes run TP, FN, FP, TN."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.inference import procedures
from fourfold.inference.design import Design
from fourfold.inference.limits import NO_SPREAD, effective_rows, proportion_bounds, rows_behind, student
from fourfold.inference.question import NEGATIVES, POSITIVES, Bounds, Method, Share
from fourfold.inference.score_interval import (
    SAME_ACTUAL,
    SAME_PREDICTED,
    Counts,
    Statistic,
    at_prevalence,
    gradient,
    score_limits,
)
from fourfold.inputs.roles import ACTUAL, PREDICTED, Role
from fourfold.summaries.keys import sum_cells

TP, FN, FP, TN = range(4)
BY_ACTUAL = (ACTUAL,)  # also for a table of right and wrong, in which any row might have been wrong
ONE_CLUSTER = "The rows that it rests on are all in one cluster, so there is no telling how clusters differ."
_MOST_CELLS = 4_000_000  # strata times tables
_ROUNDING = 1e-9


class Members(NamedTuple):
    """Which entry counts in which table, and as what."""

    entry: Ints | slice
    table: Ints
    outcome: Ints
    tables: int
    rest_are_negatives: bool = False  # whether each table has all rows, and those not listed are TN

    @classmethod
    def of_one(cls, outcome: Ints) -> Members:
        """One table, given each entry's outcome."""
        return cls(slice(None), np.zeros(len(outcome), np.intp), outcome, 1)


def outcomes_for(position: int | Ints, actual: Ints, predicted: Ints) -> Ints:
    """Each entry's outcome in the table of one class against the rest."""
    outcome: Ints = 2 * (actual != position) + (predicted != position)
    return outcome


class ClusterTables(NamedTuple):
    """Each cluster's own part of each table in which it has a listed row."""

    table: Ints
    weight: Floats  # shaped (outcome, part)
    rest_count: Floats  # for each table, the other clusters, which are all TN
    rest_squares: Floats  # and the sum of their squared weights


@dataclass
class Tables:
    weight: Floats  # shaped (stratum, outcome, table)
    squares: Floats
    is_weighted: bool
    sampled_by: tuple[Role, ...]
    fixed_rows: Floats | None  # shaped (stratum, table): a stratum's rows if its size was fixed, or else 0
    clusters: ClusterTables | None
    prevalence: Floats | None = None  # of each table's population, if it is given

    @classmethod
    def of(cls, design: Design, members: Members, sampled_by: tuple[Role, ...] | None = None) -> Tables:
        entry, table, outcome, tables, rest_are_negatives = members
        has_strata = design.is_stratified and len(design.stratum_rows) * tables <= _MOST_CELLS
        strata = len(design.stratum_rows) if has_strata else 1
        stratum = design.stratum if has_strata else np.zeros(len(design.entries), np.intp)
        index = (stratum[entry] * np.intp(4) + outcome) * tables + table

        def totals(amount: Floats) -> Floats:
            found: Array = np.bincount(index, amount[entry], strata * 4 * tables).reshape(strata, 4, tables)
            if rest_are_negatives:
                everything = np.bincount(stratum, amount, strata)[:, None]
                rest = everything - found.sum(axis=1)
                found[:, TN] = np.where(rest > 1e-13 * everything, rest, 0)
            return found

        weight = totals(design.weight)
        squares = weight if design.squares is design.weight else totals(design.squares)
        fixed_rows = None
        if has_strata:
            rows = totals(design.entries.filled(design.entries.rows).astype(float)).sum(axis=1)
            fixed_rows = rows * design.is_fixed(rows)
        is_weighted = design.is_weighted or has_strata
        if sampled_by is None:
            sampled_by = design.sampled_by if is_weighted else ()
        clusters = _cluster_tables(design, members) if design.is_clustered else None
        return cls(weight, squares, is_weighted, sampled_by, fixed_rows, clusters)

    def take(self, tables: Ints) -> Tables:
        clusters = self.clusters
        if clusters is not None:
            starts, stops = (clusters.table.searchsorted(tables, side) for side in ("left", "right"))
            table = np.arange(len(tables)).repeat(stops - starts)
            parts = np.arange(len(table)) + (stops - (stops - starts).cumsum())[table]
            rest = clusters.rest_count[tables], clusters.rest_squares[tables]
            clusters = ClusterTables(table, clusters.weight[:, parts], *rest)
        return replace(
            self,
            weight=self.weight[..., tables],
            squares=self.squares[..., tables],
            fixed_rows=None if self.fixed_rows is None else self.fixed_rows[:, tables],
            clusters=clusters,
            prevalence=None if self.prevalence is None else self.prevalence[tables],
        )

    @property
    def totals(self) -> Floats:
        """Shaped (outcome, table)."""
        totals: Floats = self.weight.sum(axis=0)
        return totals

    # The intervals

    def share_bounds(self, share: Share, method: Method) -> Bounds:
        """Wilson's interval, or the score interval where the share's rows differ in weight."""
        effect = self._design_effect(share.of, [share.whole], method)
        bounds = proportion_bounds(share.of(self.totals), self._rows_of(share) / effect, method)
        if self.is_weighted and method.interval is None:
            uneven, limits = self._where_uneven(share, effect, method)
            bounds.low[uneven], bounds.high[uneven] = limits
            bounds.procedure = procedures.SCORE
        return self._over_clusters(bounds, effect)

    def ratio_bounds(self, statistic: Statistic, method: Method) -> Bounds:
        """The delta method on the log scale, which gives the textbook limits for each of the ratios."""
        if self.is_weighted:
            return self.score_bounds(statistic, [POSITIVES, NEGATIVES], method)

        def logarithm(tables: Floats) -> Floats:
            return np.log(statistic(tables))

        effect = self._design_effect(logarithm, [POSITIVES, NEGATIVES], method)
        rows = self._counts().rows[0, 0]
        rows = rows + 0.5 * (rows == 0).any(axis=0)
        nudges = np.exp(1e-5 * np.hstack([np.eye(4), -np.eye(4), np.zeros((4, 1))]))
        logs = logarithm(rows[:, None] * nudges[:, :, None])
        slopes = (logs[:4] - logs[4:8]) / 2e-5
        reach = method.z * np.sqrt(effect * (slopes**2 / rows).sum(axis=0))
        bounds = Bounds(np.exp(logs[8] - reach), np.exp(logs[8] + reach), procedures.LOG)
        return self._over_clusters(bounds, effect)

    def score_bounds(self, statistic: Statistic, carriers: list[Mask], method: Method) -> Bounds:
        """`carriers` has the sets of outcomes that the metric needs rows of."""
        effect = self._design_effect(statistic, carriers, method)
        limits = score_limits(statistic, self._counts(), method.z * np.sqrt(np.nan_to_num(effect, nan=1)))
        return self._over_clusters(Bounds(*limits, procedures.SCORE), effect)

    def effective_rows(self, share: Share, method: Method) -> Floats:
        """The independent rows of equal weight that a share is worth. NaN if it rests on one cluster.

        They are shaped (lower or upper limit, table), since unseen heavy rows may threaten only one side.
        """
        effect = self._design_effect(share.of, [share.whole], method)
        rows = np.tile(self._rows_of(share) / effect, (2, 1))
        if self.is_weighted:
            uneven, limits = self._where_uneven(share, effect, method)
            values = share.of(self.totals)[uneven]
            found = rows_behind(values, np.array(limits), method.z)
            rows[:, uneven] = np.where([values > 0, values < 1], found, rows[:, uneven])
        return rows

    def _where_uneven(
        self, share: Share, effect: Floats, method: Method
    ) -> tuple[Ints, tuple[Floats, Floats]]:
        """The tables in which the share's rows differ in weight, and its score limits in those."""
        counts = self._counts()
        uneven = np.flatnonzero(~counts.is_even(share.whole) & (share.whole @ self.totals * effect > 0))
        return uneven, score_limits(share.of, counts.take(uneven), method.z * np.sqrt(effect[uneven]))

    def _rows_of(self, share: Share) -> Floats:
        totals, squares = self.totals, self.squares.sum(axis=0)
        if self.squares is self.weight:
            rows: Floats = share.whole @ totals
            return rows
        return effective_rows(*(cells @ each for each in (totals, squares) for cells in share))

    # Weights

    def _counts(self) -> Counts:
        """Beside the rows that were seen, each outcome may have unseen ones that are heavier."""
        weight, squares = self.weight, self.squares
        typical = np.nan_to_num(squares.sum(axis=1, keepdims=True) / weight.sum(axis=1, keepdims=True))
        if not self.is_weighted:
            unit = np.broadcast_to(typical, weight.shape)
            return Counts((weight / unit)[:, None], unit[:, None], None, self.prevalence)
        seen = np.nan_to_num(squares / weight)
        unseen = np.zeros_like(seen)
        for others, applies in zip((SAME_ACTUAL, SAME_PREDICTED), self._weights_follow(), strict=True):
            of_class = np.nan_to_num((squares + squares[:, others]) / (weight + weight[:, others]))
            unseen = np.maximum(unseen, of_class * applies)
        unseen = np.where(unseen.any(axis=0), unseen, typical)
        rows = np.stack([np.nan_to_num(weight / seen), np.zeros_like(seen)], axis=1)
        unit = np.stack([seen, np.where(unseen > seen * (1 + _ROUNDING), unseen, 0)], axis=1)
        if self.fixed_rows is None:
            return Counts(rows, unit, None, self.prevalence)
        # A stratum's own shares are estimated from its rows, which costs one of them.
        drawn = self.fixed_rows[:, None, None]
        kept = np.where(drawn > 0, 1 - 1 / drawn, 1)
        return Counts(rows * kept, unit / kept, drawn > 0, self.prevalence)

    def _weights_follow(self) -> tuple[Mask | bool, Mask | bool]:
        """Whether an unseen row weighs what its actual class does, and what its predicted class does.

        Unless the design says, it is the one whose right answers the errors are closer to in weight.
        """
        if self.sampled_by:
            return ACTUAL in self.sampled_by, PREDICTED in self.sampled_by
        logs = np.log(self.squares.sum(axis=0) / self.totals)
        actual, predicted = (
            np.nansum(np.abs(logs - logs[others]), axis=0) for others in (SAME_ACTUAL, SAME_PREDICTED)
        )
        return actual <= predicted + _ROUNDING, predicted <= actual + _ROUNDING

    # Clusters

    def _design_effect(self, statistic: Statistic, carriers: list[Mask], method: Method) -> Floats:
        """How many times the variance of independent rows, by the jackknife over clusters, and at least 1.

        It includes Student's t. If the rows show no spread, each cluster counts as one row.
        """
        totals, squares, tables = self.totals, self.squares.sum(axis=0), self.weight.shape[-1]
        if self.clusters is None:
            return np.ones(tables)
        table, own, rest_count, rest_squares = self.clusters
        values, slopes = gradient(at_prevalence(statistic, self.prevalence), totals)
        of_part = at_prevalence(statistic, None if self.prevalence is None else self.prevalence[table])
        remaining = totals[:, table] - own
        changes = of_part(np.where(remaining > _ROUNDING * own, remaining, 0)) - values[table]
        changes = np.where(np.isfinite(changes), changes, (slopes[:, table] * own).sum(axis=0))
        clustered = np.bincount(table, changes**2, tables) + slopes[TN] ** 2 * rest_squares
        independent = (slopes**2 * squares).sum(axis=0)

        count, effective, cluster_size = np.full(tables, np.inf), np.full(tables, np.inf), np.ones(tables)
        for cells in carriers:
            held = cells @ own
            held_squares = np.bincount(table, held**2, tables) + cells[TN] * rest_squares
            count = np.minimum(count, np.bincount(table, held > 0, tables) + cells[TN] * rest_count)
            effective = np.fmin(effective, (cells @ totals) ** 2 / held_squares)
            cluster_size = np.fmax(cluster_size, held_squares / (cells @ squares))
        widening = (student(effective - 1, method.tail) / method.z) ** 2
        effect = clustered * (1 - 1 / np.maximum(count, 2)) / independent * widening
        has_spread = independent > 1e6 * NO_SPREAD**2
        return np.where(np.isnan(widening), np.nan, np.maximum(np.where(has_spread, effect, cluster_size), 1))

    def _over_clusters(self, bounds: Bounds, effect: Floats) -> Bounds:
        if self.clusters is None or bounds.procedure is None:
            return bounds
        low, high = (np.where(np.isnan(effect), np.nan, limit) for limit in (bounds.low, bounds.high))
        reason = ONE_CLUSTER if np.isnan(effect).any() else None
        return Bounds(low, high, bounds.procedure.over_clusters(), reason)


def _cluster_tables(design: Design, members: Members) -> ClusterTables:
    entry, table, outcome, tables, rest_are_negatives = members
    weight = design.weight[entry]
    amounts = [None, *(weight * (outcome == each) for each in range(4))]
    (table, cluster), (_, *sums) = sum_cells(
        [table, design.cluster[entry]], [tables, design.clusters], amounts
    )
    own, nothing = np.array(sums, float), np.zeros(tables)
    if not rest_are_negatives:
        return ClusterTables(table, own, nothing, nothing)
    sizes = np.bincount(design.cluster, design.weight)
    rest = sizes[cluster] - own.sum(axis=0)
    own[TN] = np.where(rest > _ROUNDING * sizes[cluster], rest, 0)
    count = design.clusters - np.bincount(table, minlength=tables).astype(float)
    squares = np.maximum(sizes @ sizes - np.bincount(table, sizes[cluster] ** 2, tables), 0)
    return ClusterTables(table, own, count, squares * (count > 0))
