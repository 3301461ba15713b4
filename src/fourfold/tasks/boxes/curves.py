"""Precision, recall and F1 at each score threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fourfold.analysis.thresholds import as_float
from fourfold.arrays import Array, Floats
from fourfold.errors import InputError
from fourfold.inference.question import Question
from fourfold.inputs.roles import DETAIL, SCORE, Role
from fourfold.metrics.requests import parse_request
from fourfold.tasks.boxes.matching import HIT, LOW_HIT, LOW_OTHER
from fourfold.tasks.units.predictions import UnitPredictions
from fourfold.wording import quote

ANSWER = Role("predicted", column=0)  # a predicted box's class, also under the threshold
USUAL_METRICS = ("tp", "fp", "fn", "precision", "recall", "f1")


@dataclass(eq=False, kw_only=True)
class BoxPredictions(UnitPredictions):
    @cached_property
    def no_curves(self) -> str | None:
        """The reason, if there are none."""
        if self.is_collapsed:
            return "The boxes were matched within the classes before merging, so there are no curves."
        has_all = len(self._scores) and np.isfinite(self._scores).all()
        return None if has_all else "The predicted boxes have no scores."

    @property
    def has_box_scores(self) -> bool:
        return bool(np.isfinite(self._scores).any())

    @cached_property
    def _scores(self) -> Array:
        """A box that came without one has an infinite score, and so counts at any threshold."""
        scores: Array = self.all_entries.scores[SCORE][0][self._is_ranked]
        return scores

    def curve(
        self,
        position: int | None,
        metrics: Sequence[str],
        thresholds: Sequence[float] | None,
        points: int | None,
    ) -> dict[str, Array]:
        """Of one class, or of all together. Rows run from the strictest threshold to the most lenient."""
        if self.no_curves:
            raise InputError(self.no_curves)
        entries, outcomes = self.all_entries, self.observed.sample.outcomes
        own = np.flatnonzero(self._is_ranked & (position is None or entries.codes[ANSWER] == position))
        own = own[entries.scores[SCORE][0][own].argsort()]
        scores, boxes = entries.scores[SCORE][0][own], entries.filled(entries.rows)[own]
        hits = boxes * np.isin(entries.codes[DETAIL][own], (HIT, LOW_HIT))
        if thresholds is None:
            cuts = np.unique(scores)
            if points is not None and points < len(cuts):
                cuts = cuts[np.linspace(0, len(cuts) - 1, points).astype(int)]
            shown = as_float(cuts)
        else:
            shown = np.sort(np.array(thresholds, float))
            cuts = shown.astype(scores.dtype) if scores.dtype.kind == "f" else shown
        tp, given = (_from_each(each)[scores.searchsorted(cuts[::-1])] for each in (hits, boxes))
        actual = outcomes.actual @ outcomes.averaged if position is None else outcomes.actual[position]
        tables = np.array([tp, actual - tp, given - tp, np.zeros(len(tp))])
        return {"threshold": shown[::-1], **{text: self._metric(text, tables) for text in metrics}}

    @property
    def _is_ranked(self) -> Array:
        return self.all_entries.codes[DETAIL] <= LOW_OTHER

    def _metric(self, text: str, tables: Floats) -> Floats:
        metric, options = parse_request(text)
        if not self.questions.applies(metric) or options.keys() - metric.options.keys():
            raise InputError(f"{quote(text)} is not a metric of true positives, false positives and misses.")
        return Question(metric, options).of_tables(tables, self.observed.sample)


def _from_each(amounts: Array) -> Floats:
    """The sum from each position on, and from past the last."""
    return np.append(amounts[::-1].cumsum()[::-1], 0).astype(float)
