"""The results of evaluating masks, spans and boxes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from fourfold.analysis.curves import check_curve_options
from fourfold.analysis.matrix import label_series
from fourfold.analysis.predictions import NO_TRUE_NEGATIVES
from fourfold.errors import InputError
from fourfold.inference.significance import TESTS, Significance
from fourfold.results.evaluation import Evaluation
from fourfold.tasks.boxes.curves import USUAL_METRICS, BoxPredictions
from fourfold.tasks.spans import SpanPredictions
from fourfold.tasks.units.predictions import UnitPredictions
from fourfold.wording import require_choice, require_limit

if TYPE_CHECKING:
    import polars as pl


class UnitEvaluation(Evaluation):
    """An evaluation whose intervals take the image or the sentence as their unit."""

    @property
    def _predictions(self) -> UnitPredictions:
        assert isinstance(self.analysis.first, UnitPredictions)
        return self.analysis.first

    @property
    def units(self) -> int:
        """The number of images or sentences."""
        return len(self._predictions.units)

    def worst(self, n: int | None = 10) -> pl.DataFrame:
        """The n images or sentences that went worst, by name or else by number from 0. None gives all."""
        import polars as pl

        require_limit("worst", n)
        columns = self._predictions.worst(n)
        names = label_series(self._predictions.names_of(columns.pop("unit")))
        return pl.DataFrame({self.task.unit: names, **columns})

    def test(self, name: str) -> Significance:
        if name in TESTS and self.traits.classes.nothing is not None:
            return Significance(name, math.nan, "none", reason=NO_TRUE_NEGATIVES)
        return super().test(name)

    # For Fourfold's own views, which print a report without loading Polars.

    def worst_rows(self, n: int) -> list[dict[str, Any]]:
        columns = self._predictions.worst(n)
        names = self._predictions.names_of(columns.pop("unit"))
        return records_of({self.task.unit: names} | {name: each.tolist() for name, each in columns.items()})


class Masks(UnitEvaluation):
    """A matrix of pixels and all that follows from it. `print()` it for the report.

    `metric` also takes `average="samples"`, the mean over images: of all classes, or with `label=` of one.
    """


class Spans(UnitEvaluation):
    """A matrix of entity types, with a background for those that were missed or are spurious."""

    def errors(self) -> pl.DataFrame:
        """How many `actual` and `predicted` entities are of each `kind`, such as "wrong boundaries"."""
        import polars as pl

        return pl.DataFrame(self.error_rows())

    @property
    def has_kinds_of_error(self) -> bool:
        return self.traits.classes.nothing is not None and not self._predictions.is_collapsed

    def error_rows(self) -> list[dict[str, Any]]:
        assert isinstance(self._predictions, SpanPredictions)
        return records_of({name: each.tolist() for name, each in self._predictions.errors().items()})


class Boxes(UnitEvaluation):
    """A matrix of boxes' classes, with a background for those that were missed or are spurious."""

    @property
    def _predictions(self) -> BoxPredictions:
        assert isinstance(self.analysis.first, BoxPredictions)
        return self.analysis.first

    @property
    def threshold(self) -> float | None:
        """The score from which a box counts, or None if the boxes have no scores."""
        threshold = self.analysis.options.threshold
        return threshold if isinstance(threshold, int | float) and self._predictions.has_box_scores else None

    def curve(
        self,
        kind: str,
        *,
        label: Any = None,
        metrics: Sequence[str] | None = None,
        thresholds: Sequence[float] | None = None,
        bins: int | Sequence[float] = 10,
        points: int | None = None,
    ) -> pl.DataFrame:
        """Counts, precision, recall and F1 at each score threshold, of all classes together or of one.

        Args:
            kind: "thresholds", or "pr" for only recall and precision.
            metrics: Other columns, such as ["fbeta[beta=0.5]"].
            thresholds: Only these, instead of every distinct score.
            points: Thin the curve to this many, for drawing.
        """
        import polars as pl

        require_choice("curve", str(kind), ("thresholds", "pr"))
        metrics = [metrics] if isinstance(metrics, str) else metrics or USUAL_METRICS
        names = ("recall", "precision") if kind == "pr" else metrics
        return pl.DataFrame(self.curve_columns(label, names, thresholds, points))

    def curve_columns(
        self, label: Any, metrics: Sequence[str], thresholds: Sequence[float] | None, points: int | None
    ) -> dict[str, Any]:
        check_curve_options(thresholds=thresholds, points=points)
        classes = self._predictions.classes
        position = None if label is None else classes.position(label, "`label=`")
        if position == classes.nothing:
            raise InputError("The background is no class, so it has no curve.")
        return self._predictions.curve(position, metrics, thresholds, points)

    @property
    def no_curves(self) -> str | None:
        """The reason, if there are none."""
        return self._predictions.no_curves


def records_of(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
