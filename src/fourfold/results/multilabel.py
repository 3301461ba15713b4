"""The result of evaluating rows that have several labels each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.analysis.matrix import label_series
from fourfold.arrays import Array
from fourfold.results.evaluation import Evaluation
from fourfold.tasks.multilabel.outcomes import LabelOutcomes
from fourfold.tasks.multilabel.predictions import LabelSetPredictions

if TYPE_CHECKING:
    import polars as pl


class Multilabel(Evaluation):
    """A 2 x 2 table for each label, and all that follows. `print()` it for the report.

    `metric` takes "exact_match", "hamming_loss", or any metric of a 2 x 2 table with `label=` or `average=`.
    `confusions` says which `missed` label comes with which `spurious` one, by how far `count` is above
    `expected`, which is the count if the two errors were unrelated. Its `share` is of the label's misses.
    """

    per_label = Evaluation.per_class

    @property
    def tables(self) -> Array:
        """Shaped (label, 2, 2). Each is [[TN, FP], [FN, TP]], with the actual answer in its rows."""
        return self._outcomes.tables[::-1].T.reshape(-1, 2, 2).astype(float if self.weighted else np.int64)

    def table(self, label: Any) -> dict[str, float]:
        """One label's `tp`, `fn`, `fp` and `tn`."""
        counts = self._outcomes.tables[:, self._predictions.classes.position(label, "`table`")]
        return dict(zip(("tp", "fn", "fp", "tn"), map(float if self.weighted else int, counts), strict=True))

    @property
    def _outcomes(self) -> LabelOutcomes:
        assert isinstance(self._predictions, LabelSetPredictions)
        return self._predictions.label_outcomes

    def _confusions(self, n: int | None) -> pl.DataFrame:
        import polars as pl

        pairs, names = self._outcomes.pairs(n), label_series(self.labels)
        _, misses, _, _ = self._outcomes.tables
        return pl.DataFrame(
            {
                "missed": names[pairs.missed],
                "spurious": names[pairs.spurious],
                "count": pairs.rows,
                "expected": pairs.expected,
                "share": pairs.rows / misses[pairs.missed],
            }
        )
