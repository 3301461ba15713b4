"""A limit of a share's interval at every threshold, for conditions such as "recall.low>=0.9"."""

from dataclasses import dataclass, replace

import numpy as np

from fourfold.arrays import Array, Floats, Ints
from fourfold.errors import InputError
from fourfold.inference.bands import threshold_band
from fourfold.inference.design import Design
from fourfold.inference.limits import proportion_bounds, rows_behind
from fourfold.inference.question import Method, Question, Share
from fourfold.inference.sample import Sample, tables_at
from fourfold.inference.score_interval import rescaling
from fourfold.inference.scores import Scores
from fourfold.metrics.requests import Condition


@dataclass
class ShareLimit:
    """The design's own interval would be too slow for each fold, so it is found once, for all rows.

    It says how many independent rows a unit of weight is worth, and a fold's limit is Wilson's for those.
    """

    share: Share
    side: str  # "low" or "high"
    rows_per_weight: Floats  # at each rising threshold, and then with no row flagged
    method: Method

    @classmethod
    def for_condition(
        cls, condition: Condition, scores: Scores, sample: Sample, rising: Array, method: Method
    ) -> ShareLimit:
        """In `sample`, which carries any prevalence, class 1 is the positive one."""
        share, positive = Question(condition.metric, condition.arguments).share, scores.positive
        assert share is not None
        assert positive is not None
        design, method = Design(scores.entries, method.seed), replace(method, interval=None)
        shares = None if condition.metric.prevalence_free else sample.shares
        if design.is_independent and shares is None:
            each = np.broadcast_to(design.weight[0] / design.squares[0], len(rising) + 1)
            return cls(share, condition.part, each, method)

        tables = tables_at(scores.ranking(positive), rising)[:, ::-1]
        scale = rescaling(tables[:, :1], None if shares is None else float(shares[1]))
        if shares is not None:
            factors = np.where(scores.actual == positive, scale[0], scale[-1])
            scores = replace(scores, entries=scores.entries.weighted(factors), shares=shares)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            values = share.of(tables * scale)
            band = threshold_band(scores, design, positive, rising[::-1], tables, share, values, method)
            each = rows_behind(values, getattr(band, condition.part), method.z) / (share.whole @ tables)
        if band.procedure is None:
            raise InputError(f"No threshold gives {condition.text} on this data. {band.reason}")
        return cls(share, condition.part, each[::-1], replace(method, interval="wilson"))

    def at(self, places: Ints | slice) -> ShareLimit:
        """For only some of the thresholds."""
        return replace(self, rows_per_weight=self.rows_per_weight[places])

    def of(self, values: Floats, tables: Floats) -> Floats:
        """For the share's values in some of the rows, whose tables are shaped (4, ..., threshold)."""
        rows = tables[self.share.whole].sum(axis=0) * self.rows_per_weight
        limits: Floats = getattr(proportion_bounds(values, rows, self.method), self.side)
        return limits
