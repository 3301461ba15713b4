"""Curves over all thresholds, as tables. A row's threshold is the last score that counts as positive."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.analysis.matrix import label_series
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.thresholds import as_float, thinned
from fourfold.arrays import Array, Floats
from fourfold.errors import InputError
from fourfold.inference.bands import calibration_band, threshold_band
from fourfold.inference.design import Design
from fourfold.inference.question import Method, Question, Share
from fourfold.inference.sample import Sample, tables_at
from fourfold.inference.score_interval import rescaling
from fourfold.inference.scores import Scores
from fourfold.inference.tables import FN, FP, TN, TP
from fourfold.metrics.calibration_bins import (
    MOST_BINS,
    calibration_bins,
    require_bins,
    starts_of_equal_groups,
)
from fourfold.metrics.requests import parse_request
from fourfold.summaries.ranking import Ranking
from fourfold.wording import quote, require_choice

if TYPE_CHECKING:
    import polars as pl

type Columns = dict[str, Array]
USUAL_METRICS = (
    *("tp", "fp", "fn", "tn", "recall", "specificity", "precision", "npv"),
    *("f1", "accuracy", "balanced_accuracy", "informedness", "mcc"),
)

_AT_A_TIME = 1 << 16


@dataclass(eq=False)
class Curves:
    """Of one class against the rest. Rows run from the strictest threshold to the most lenient."""

    predictions: Predictions
    position: int
    method: Method
    metrics: Sequence[str] | None = None
    bins: int | Sequence[float] = 10
    points: int | None = None
    thresholds: Sequence[float] | None = None

    def roc(self) -> Columns:
        """The band is for recall at a given false positive rate, so it allows for the error of both rates."""
        (tpr, *tpr_limits), (fpr, *fpr_limits) = self._share(TP, FN), self._share(FP, TN)
        ends = np.r_[0, fpr, 1], np.r_[0, tpr, 1]
        below = ends[1][np.maximum(ends[0].searchsorted(fpr_limits[0], "right") - 1, 0)]
        above = ends[1][np.minimum(ends[0].searchsorted(fpr_limits[1]), len(fpr) + 1)]
        low = tpr - np.hypot(tpr - tpr_limits[0], np.where(fpr > 0, np.maximum(tpr - below, 0), tpr))
        high = tpr + np.hypot(tpr_limits[1] - tpr, np.maximum(above - tpr, 0))
        return self._with_thresholds(fpr=fpr, tpr=tpr, low=np.maximum(low, 0), high=np.minimum(high, 1))

    def pr(self) -> Columns:
        precision, low, high = self._share(TP, FP)
        columns = self._with_thresholds(
            recall=self._metric("recall"), precision=precision, low=low, high=high
        )
        return self._where_flagged(columns)

    def det(self) -> Columns:
        return self._with_thresholds(fpr=self._metric("fpr"), fnr=self._metric("fnr"))

    def gain(self) -> Columns:
        return self._with_thresholds(
            selected=self._metric("detection_prevalence"), gain=self._metric("recall")
        )

    def lift(self) -> Columns:
        columns = self._with_thresholds(
            selected=self._metric("detection_prevalence"), lift=self._metric("lift")
        )
        return self._where_flagged(columns)

    def table(self) -> Columns:
        usual = USUAL_METRICS if self._sample.costs is None else (*USUAL_METRICS, "cost")
        names = [self.metrics] if isinstance(self.metrics, str) else self.metrics or usual
        return self._with_thresholds(**{name: self._metric(name) for name in names})

    def scores(self) -> Columns:
        """How the scores of each side are spread, in equal bins."""
        if isinstance(self.bins, Sequence):
            raise InputError("Only the calibration curve takes edges in `bins=`. Give their number.")
        finite = self._ranking.distinct[np.isfinite(self._ranking.distinct)].astype(float)
        ends = (
            (0, 1) if self._scores.not_probabilities is None or not len(finite) else (finite[0], finite[-1])
        )
        edges = np.linspace(ends[0], ends[1] if ends[1] > ends[0] else ends[0] + 1, self.bins + 1)
        inner = np.array([self._scores.in_precision(edge) for edge in edges[1:-1].tolist()])
        tp, _, fp, _ = tables_at(self._ranking, inner)
        sides = {"positives": (self._ranking.positive, tp), "negatives": (self._ranking.negative, fp)}
        amounts = {name: 0 - np.diff(above, prepend=side.total) for name, (side, above) in sides.items()}
        if self._scores.sign < 0:
            edges, amounts = 0 - edges[::-1], {name: each[::-1] for name, each in amounts.items()}
        return {"start": edges[:-1], "end": edges[1:], **amounts}

    def calibration(self) -> Columns:
        """Bins of equal numbers of rows, or between given edges. Those without rows are left out."""
        scores = self._probabilities
        ranking = scores.ranking(self.position)
        if isinstance(self.bins, Sequence):
            edges = np.unique([0, *self.bins, 1]).astype(float)
            starts = self._in_precision(edges[:-1]) if scores.block.dtype.kind == "f" else edges[:-1]
        else:
            starts = starts_of_equal_groups(ranking, self.bins)
            edges = np.append(starts, ranking.distinct[-1]).astype(float)
        hits, weight, expected = calibration_bins(ranking, starts)
        bounds = calibration_band(scores, self._design, self.position, starts, self.method)
        columns = dict(start=edges[:-1], end=edges[1:], count=weight, predicted=expected / weight)
        columns |= dict(observed=hits / weight, low=bounds.low, high=bounds.high)
        return {name: each[weight > 0] for name, each in columns.items()}

    def decision(self) -> Columns:
        """Net benefit (Vickers and Elkin 2006): the threshold sets what a false alarm weighs."""
        scores = self._probabilities
        if self.thresholds is None:
            risks = decision_range(float(self.predictions.class_shares[self.position]))
        else:
            risks = np.sort(np.array(self.thresholds, float))
        tables = tables_at(scores.ranking(self.position), self._in_precision(risks))[:, :-1]
        (tp, fn, fp, tn), odds = tables / tables.sum(axis=0), risks / (1 - risks)
        return {
            "threshold": risks,
            "net_benefit": tp - odds * fp,
            "treat_all": tp + fn - odds * (fp + tn),
            "treat_none": np.zeros(len(risks)),
        }

    @property
    def _scores(self) -> Scores:
        return self.predictions.observed_scores.scores.of_class(self.position)

    @property
    def _probabilities(self) -> Scores:
        if self._scores.not_probabilities:
            raise InputError(f"This curve needs probabilities. {self._scores.not_probabilities}")
        return self.predictions.population_scores.scores.of_class(self.position)

    @property
    def _ranking(self) -> Ranking:
        return self._scores.ranking(self.position)

    @cached_property
    def _sample(self) -> Sample:
        return self.predictions.against_rest(self.position)

    def _in_precision(self, thresholds: Floats) -> Array:
        return np.array([self._scores.in_precision(each) for each in thresholds.tolist()])

    @cached_property
    def _cuts(self) -> Array:
        if self.thresholds is not None:
            return self._in_precision(self._given_thresholds)
        every = self._ranking.distinct
        return every if self.points is None else thinned(every, self._ranking, len(every) - 1, self.points)

    def _tables_of(self, ranking: Ranking) -> Floats:
        """Unless the thresholds were given, the first flags no row."""
        return tables_at(ranking, self._cuts)[:, -1 if self.thresholds is None else -2 :: -1]

    @cached_property
    def _tables(self) -> Floats:
        return self._tables_of(self._ranking)

    @cached_property
    def _scale(self) -> Any:
        shares = self._sample.shares
        return rescaling(self._tables[:, :1], None if shares is None else float(shares[1]))

    @property
    def _design(self) -> Design:
        return self.predictions.observed_scores.design

    def _share(self, part: int, rest: int) -> tuple[Floats, Floats, Floats]:
        """One cell of the tables over it and another, with its limits."""
        share = Share(np.arange(4) == part, np.isin(np.arange(4), [part, rest]))
        values = share.of(self._tables * self._scale)
        scores = self._scores
        if self._sample.shares is not None and rest == FP:  # only precision depends on the prevalence
            scores = self.predictions.population_scores.scores.of_class(self.position)
        cuts = self._cuts[::-1]
        bounds = threshold_band(
            scores, self._design, self.position, cuts, self._tables, share, values, self.method
        )
        return values, np.minimum(bounds.low, values), np.maximum(bounds.high, values)

    def _metric(self, text: str) -> Floats:
        metric, options = parse_request(text)
        if not metric.varies_with_threshold or options.keys() - metric.options.keys():
            raise InputError(f"{quote(text)} is not a metric of one class at one threshold.")
        if metric.needs == "costs" and self._sample.costs is None:
            raise InputError("The cost at each threshold needs `cost=`, for fn and fp.")
        question = Question(metric, options, classes=np.array([1]))
        scale = 1 if metric.kind == "count" else self._scale
        starts = range(0, self._tables.shape[1], _AT_A_TIME)
        return np.concatenate(
            [question.of_tables(self._tables[:, s : s + _AT_A_TIME] * scale, self._sample) for s in starts]
        )

    @property
    def _given_thresholds(self) -> Floats:
        """As the scores are held, from the most lenient."""
        return np.sort(self._scores.sign * np.array(self.thresholds, float))

    def _with_thresholds(self, **columns: Array) -> Columns:
        held = np.append(as_float(self._cuts), np.inf) if self.thresholds is None else self._given_thresholds
        return {"threshold": held[::-1] if self._scores.sign > 0 else 0 - held[::-1], **columns}

    def _where_flagged(self, columns: Columns) -> Columns:
        flagged = self._tables[TP] + self._tables[FP] > 0
        return {name: column[flagged] for name, column in columns.items()}


def decision_range(prevalence: float) -> Floats:
    """99 risks, up to the next round one past ten times the prior odds. Few rows have a risk above that."""
    risk = max(10 * prevalence / (1 + 9 * prevalence), 1e-9) if prevalence else 1
    ends = ((digit, 10**power) for power in range(9, -1, -1) for digit in (1, 2, 5))
    digit, scale = next((digit, scale) for digit, scale in ends if digit / scale >= risk)
    risks: Floats = np.arange(1, 100) * digit / (100 * scale)
    return risks


def check_curve_options(**options: Any) -> None:
    bins, points = options.get("bins", 10), options.get("points")
    if not isinstance(bins, list):
        require_bins(bins)
    elif not (0 < len(bins) <= MOST_BINS and all(isinstance(e, Real) and 0 <= float(e) <= 1 for e in bins)):
        raise InputError(
            f"The edges in `bins=` must be up to {MOST_BINS:,} probabilities, not {quote(bins)}."
        )
    if points is not None and not (isinstance(points, Integral) and 10 <= int(points) <= 10**9):
        raise InputError(f"`points=` must be a whole number from 10 to {10**9:,}, not {quote(points)}.")
    at = options.get("thresholds")
    if at is not None and not (
        np.ndim(at) == 1 and len(at) and all(isinstance(t, Real) and t == t for t in at)
    ):
        raise InputError(f"`thresholds=` must be a list of numbers, not {quote(at)}.")


def curve(
    predictions: Predictions, kind: str, positions: list[int], method: Method, **options: Any
) -> pl.DataFrame:
    """For several classes, one curve after another, with a `label` column."""
    import polars as pl

    require_choice("curve", str(kind), tuple(CURVES))
    scores = predictions.observed_scores.scores
    if scores.not_ranked and (scores.columns or kind != "calibration"):
        raise InputError(f"There is no curve {quote(kind)}. {scores.not_ranked}")
    if np.ndim(options["bins"]) == 1:
        options["bins"] = list(options["bins"])
    check_curve_options(**options)
    with np.errstate(divide="ignore", invalid="ignore"):
        each = [
            pl.DataFrame(CURVES[kind](Curves(predictions, p, Method(method.level), **options)))
            for p in positions
        ]
    if len(each) == 1:
        return each[0]
    names = label_series([predictions.classes.labels[position] for position in positions])
    label = names.gather(np.repeat(np.arange(len(each)), [*map(len, each)])).alias("label")
    return pl.concat(each).insert_column(0, label)


CURVES: dict[str, Callable[[Curves], Columns]] = {
    "roc": Curves.roc,
    "pr": Curves.pr,
    "det": Curves.det,
    "gain": Curves.gain,
    "lift": Curves.lift,
    "calibration": Curves.calibration,
    "decision": Curves.decision,
    "thresholds": Curves.table,
    "scores": Curves.scores,
}
