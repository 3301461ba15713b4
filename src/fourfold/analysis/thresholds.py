"""Choosing a threshold, and judging the choice on rows that had no part in it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fourfold.analysis.share_limits import ShareLimit
from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.errors import InputError
from fourfold.inference.limits import percentiles
from fourfold.inference.question import Method, Question
from fourfold.inference.resampling import generator
from fourfold.inference.sample import Sample, tables_at
from fourfold.inference.score_interval import rescaling
from fourfold.inference.scores import Scores
from fourfold.inputs.roles import CLUSTER
from fourfold.metrics.catalogue import find_metric
from fourfold.metrics.outcomes import Cells, Outcomes
from fourfold.metrics.per_class import recall, specificity
from fourfold.metrics.requests import Condition, parse_request
from fourfold.summaries.keys import renumbered
from fourfold.summaries.ranking import Ranking
from fourfold.summaries.summary import Summary
from fourfold.wording import quote

FOLDS, REPEATS = 10, 20
MOST_CANDIDATES = 2000  # for the folds; the threshold on all rows is chosen among all scores
_AT_A_TIME = 1 << 16
_MOST_SHUFFLED = 50_000  # rows of a class; more are dealt independently, which stratifies as well


def as_float(scores: Array) -> Floats:
    """Scores as people would write them."""
    narrow = scores.dtype.kind == "f" and scores.dtype.itemsize < 8 and scores.size <= 100_000
    return scores.astype(str).astype(float) if narrow else scores.astype(float)


@dataclass
class Goal:
    """What a threshold is chosen for: the best value of a metric, perhaps under a condition."""

    text: str
    objective: Question
    condition: Condition | None

    @classmethod
    def parse(cls, text: str, has_costs: bool) -> Goal:
        condition = Condition.parse(text) if set(text) & set("<>\u2264\u2265") else None
        metric, options = (condition.metric, condition.arguments) if condition else parse_request(text)
        of_one_table = metric.varies_with_threshold and options.keys() <= metric.options.keys()
        if not of_one_table or not (condition or metric.better):
            raise InputError(
                f"`threshold=` cannot be chosen by {quote(text)}. Give a number, a metric of the positive "
                "class such as 'youden', 'f1' or 'cost', or a condition such as 'recall>=0.9'."
            )
        if metric.needs == "costs" and not has_costs:
            raise InputError(
                "A threshold of least cost needs `cost=`, with the cost of a miss (fn) and of a false "
                "alarm (fp)."
            )
        if condition is None:
            return cls(text, Question(metric, options), None)
        if condition.part == "drop" or (condition.part != "value" and not Question(metric, options).share):
            raise InputError(
                f"In `threshold=`, .low and .high are for shares of rows, such as recall, not {quote(text)}."
            )
        # A condition that a low threshold meets more easily calls for the highest one that does, and so on.
        lenient, strict = (Outcomes.from_dense(each) for each in ([[95, 5], [50, 50]], [[50, 50], [5, 95]]))
        eager = has_costs or condition.margin(
            np.ravel(metric(lenient, **options) - metric(strict, **options))[0]
        ) > condition.margin(0)
        return cls(
            text,
            Question(find_metric("cost") if has_costs else specificity if eager else recall, {}),
            condition,
        )

    def merits(self, tables: Floats, sample: Sample, limit: ShareLimit | None) -> tuple[Floats, Floats]:
        """The objective, or -inf where the condition fails; and the condition's margin."""
        position = np.array([1])
        with np.errstate(divide="ignore", invalid="ignore"):
            observed = tables
            tables = tables * rescaling(tables, None if sample.shares is None else float(sample.shares[1]))
            merit = replace(self.objective, classes=position).of_tables(tables, sample)
            merit = np.where(
                np.isnan(merit), -np.inf, -merit if self.objective.metric.better == "lower" else merit
            )
            if self.condition is None:
                return merit, merit
            asked = Question(self.condition.metric, self.condition.arguments, classes=position)
            value = asked.of_tables(tables, sample)
            if limit is not None:
                value = limit.of(value, observed)
        margin = np.where(np.isnan(value), -np.inf, self.condition.margin(value))
        return np.where(self.condition.holds(value), merit, -np.inf), margin


def _best(merit: Floats, margin: Floats) -> Ints:
    """Along the last axis, the highest of the best thresholds; or the nearest miss, if none will do."""
    merit = np.where((merit > -np.inf).any(axis=-1, keepdims=True), merit, margin)
    top = merit.max(axis=-1, keepdims=True)
    ties = merit >= top - 1e-13 * np.abs(np.where(np.isfinite(top), top, 0)) - 1e-15
    found: Ints = merit.shape[-1] - 1 - ties[..., ::-1].argmax(axis=-1)
    return found


class Tuning:
    """The best threshold for two classes, and how each row fares under thresholds chosen without it."""

    def __init__(self, goal: Goal, scores: Scores, sample: Sample, method: Method) -> None:
        """In `sample`, which carries the costs and the prevalence, class 1 is the positive one."""
        assert scores.positive is not None
        self.goal, self._sample, self._method = goal, sample, method
        self._scores, self._positive = scores, scores.positive
        ranking = scores.ranking(scores.positive)
        if not (ranking.positive.total and ranking.negative.total):
            raise InputError("Choosing a `threshold=` needs rows of both classes, but there is only one.")
        entries, (own, is_positive) = scores.entries, next(scores.sides(scores.positive, scores.entries))
        self._clustered = CLUSTER in entries.codes
        # Infinite scores stand in for missing ones, which no threshold may turn into right answers.
        candidates = ranking.distinct[np.isfinite(ranking.distinct)]
        self._limit = None
        if goal.condition and goal.condition.part != "value":
            self._limit = ShareLimit.for_condition(goal.condition, scores, sample, candidates, method)
        best = self._choose(candidates, ranking)
        self.cut = candidates[best] if best < len(candidates) else math.inf
        self.threshold = float(as_float(np.array([self.cut]))[0])
        self._knots = thinned(candidates, ranking, best, MOST_CANDIDATES)
        self._knot_places = np.append(candidates.searchsorted(self._knots), -1)
        self._own_bins = self._bins(own)
        cell = self._own_bins + (len(self._knots) + 1) * ~is_positive
        self._rng = generator(method.seed, "folds")
        (self._deal_clusters if self._clustered else self._deal_rows)(entries, cell)

    def shares(self, entries: Summary) -> Floats:
        """The share of each entry's rows that the cross-fitting calls positive."""
        own, is_positive = next(self._scores.sides(self._positive, entries))
        bins = self._own_bins if entries is self._scores.entries else self._bins(own)
        if not self._clustered:
            flagged: Floats = self._flagged[(~is_positive).view(np.uint8), bins]
            return flagged
        shares: Floats = (bins > self._chosen.max()).astype(float)
        close = np.flatnonzero((bins > self._chosen.min()) & (shares == 0))
        cluster = entries.codes[CLUSTER][close]
        votes = [
            bins[close] > chosen[folds[cluster]]
            for chosen, folds in zip(self._chosen, self._folds, strict=True)
        ]
        shares[close] = np.mean(votes, axis=0)
        return shares

    def other_matrices(self) -> Cells:
        """The matrix of all rows at each threshold that a random half of them chose."""
        tables = tables_at(self._scores.ranking(self._positive), self._knots)[:, self._on_halves]
        own, other = self._positive, 1 - self._positive
        return Cells(np.array([own, own, other, other]), np.array([own, other, own, other]), tables.T)

    def _choose(self, candidates: Array, ranking: Ranking) -> int:
        found = []
        for start in range(0, max(len(candidates), 1), _AT_A_TIME):
            tables = tables_at(ranking, candidates[start : start + _AT_A_TIME])
            found.append(np.array(self._merits(tables, slice(start, start + tables.shape[1]))))
        top = ranking.distinct[-1:]
        if len(top) and top[0] == np.inf:  # even an infinite threshold flags these rows
            found[-1][:, -1:] = self._merits(tables_at(ranking, top)[:, :1], slice(-1, None))
        merit, margin = np.hstack([*(each[:, :-1] for each in found), found[-1][:, -1:]])
        if (condition := self.goal.condition) and not (merit > -np.inf).any():
            nearest = condition.limit + margin.max() * (1 if condition.is_floor else -1)
            raise InputError(
                f"No threshold gives {condition.text} on this data. The nearest is {nearest:.4g}."
            )
        return int(_best(merit, margin))

    def _merits(self, tables: Floats, places: Ints | slice) -> tuple[Floats, Floats]:
        """For tables at these places among the candidates."""
        return self.goal.merits(tables, self._sample, self._limit and self._limit.at(places))

    def _bins(self, scores: Array) -> Ints:
        """A score in bin b is positive under the candidates before b. The last candidate flags no row."""
        return self._knots.searchsorted(scores, "right").astype(np.int16)

    def _deal_rows(self, entries: Summary, cell: Ints) -> None:
        size = 2 * (len(self._knots) + 1)
        rows, weight = (np.bincount(cell, a, size).reshape(2, -1) for a in (entries.rows, entries.amount))
        rows = rows.astype(np.int64)
        held = np.array([[self._deal(side) for side in rows] for _ in range(REPEATS)]).transpose(1, 0, 2, 3)
        share = held / np.maximum(rows, 1)[:, None, None]
        self._fit(share * weight[:, None, None])
        is_flagged = np.arange(size // 2) > self._chosen[..., None]
        self._flagged: Floats = (held * is_flagged).sum(axis=(1, 2)) / np.maximum(rows * REPEATS, 1)

    def _deal(self, rows: Ints) -> Ints:
        """One class's rows in each bin, by fold."""
        if rows.sum() > _MOST_SHUFFLED:
            return self._rng.multinomial(rows, np.full(FOLDS, 1 / FOLDS)).T
        fold = self._rng.permutation(FOLDS)[self._rng.permutation(rows.sum()) % FOLDS]
        index = fold * len(rows) + np.repeat(np.arange(len(rows)), rows)
        return np.bincount(index, minlength=FOLDS * len(rows)).reshape(FOLDS, -1)

    def _deal_clusters(self, entries: Summary, cell: Ints) -> None:
        codes, size = entries.codes[CLUSTER], 2 * (len(self._knots) + 1)
        cluster, count = renumbered(codes)
        if count < 2:
            raise InputError(
                "Choosing a `threshold=` needs at least two clusters, so that one can be held out."
            )
        has_positives: Mask = np.bincount(cluster, cell < size // 2) > 0
        self._folds = np.zeros((REPEATS, int(codes.max()) + 1), np.int8)
        present = np.flatnonzero(np.bincount(codes))
        sums = np.empty((REPEATS, FOLDS * size))
        for repeat in range(REPEATS):
            order = self._rng.permutation(count)
            fold = np.empty(count, np.intp)
            fold[order[np.argsort(has_positives[order], kind="stable")]] = np.arange(count) % FOLDS
            self._folds[repeat, present] = fold
            index = (fold * size)[cluster] + cell
            sums[repeat] = np.bincount(index, entries.amount, FOLDS * size)
        self._fit(sums.reshape(REPEATS, FOLDS, 2, -1).transpose(2, 0, 1, 3))

    def _fit(self, weight: Floats) -> None:
        """From amounts shaped (class, repeat, fold, bin), choose without each fold, and on random halves."""
        halves = np.array([self._rng.permutation(FOLDS) % 2 for _ in range(FOLDS // 2)])
        # A half varies about as much around the whole as the whole does around the population.
        included = np.vstack([1 - np.eye(FOLDS), 2 * halves, 2 * (1 - halves)])
        below = np.cumsum(included @ weight, axis=-1)
        above = below[..., -1:] - below
        chosen = _best(*self._merits(np.array([above[0], below[0], above[1], below[1]]), self._knot_places))
        self._chosen, self._on_halves = chosen[:, :FOLDS], chosen[:, FOLDS:].ravel()
        thresholds = np.append(as_float(self._knots), math.inf)[chosen[:, FOLDS:]]
        low, high = percentiles(thresholds.ravel(), self._method.tail)
        self.range = min(float(low[0]), self.threshold), max(float(high[0]), self.threshold)


def thinned(candidates: Array, ranking: Ranking, best: int, most: int) -> Array:
    """At even steps through all rows and through the positives, and ever closer around the best."""
    if len(candidates) <= most:
        return candidates
    count, last = most // 4, len(candidates) - 1
    steps = ranking.step_scores
    own = steps[np.linspace(0, len(steps) - 1, min(count, len(steps))).astype(int)]
    away = np.geomspace(1, last, count).astype(int)
    picked = [
        np.linspace(0, last, count).astype(int),
        candidates.searchsorted(own),
        best - away,
        np.array([best]),
        best + away,
    ]
    return candidates.take(np.unique(np.clip(np.concatenate(picked), 0, last)))
