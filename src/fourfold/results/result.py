"""What every result can do: say what it is of, and be shown, drawn, saved and added."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from fourfold.analysis.recipe import Recipe, RecipeSum
from fourfold.analysis.record import Analysis, RowCount
from fourfold.errors import InputError
from fourfold.inference.question import Method
from fourfold.results.checks import Checks
from fourfold.results.seam import ReportText, views
from fourfold.summaries.merging import size_of
from fourfold.tasks import task_named
from fourfold.tasks.task import Task

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

_SMALL_SUM = 4096  # entries or scores


class _Sum:
    """The rows of results that were added, kept so that adding one more does not go through them again."""

    def __init__(self, total: RecipeSum) -> None:
        self.total = total

    @cached_property
    def analysis(self) -> Analysis:
        return task_named(self.total.options.task).analyse(self.total.recipe())


class Result:
    """`analysis`, `method` and `task` are for Fourfold's own use, and may change."""

    usual_report: str | None = None  # the one that it prints, if not the general one

    def __init__(self, basis: Analysis | _Sum) -> None:
        self._basis = basis

    @property
    def analysis(self) -> Analysis:
        return self._basis if isinstance(self._basis, Analysis) else self._basis.analysis

    @property
    def method(self) -> Method:
        return Method.of(self.analysis.options)

    @property
    def task(self) -> Task:
        return task_named(self.analysis.options.task)

    @property
    def labels(self) -> list[Any]:
        return list(self.analysis.first.classes.labels)

    @property
    def positive(self) -> Any:
        """The positive class, or None if there is none."""
        classes = self.analysis.first.classes
        return None if classes.positive is None else classes.labels[classes.positive]

    @property
    def rows(self) -> RowCount:
        return self.analysis.rows

    @property
    def columns(self) -> dict[str, str]:
        """The name of the column that was used for each role."""
        return {role.name: name for role, name in self.analysis.columns.items()}

    @property
    def files(self) -> tuple[str, ...]:
        """The full paths of the files that were read."""
        return self.analysis.files

    @property
    def level(self) -> float:
        return float(self.analysis.options.level)

    @property
    def notes(self) -> list[str]:
        """Sentences about this data that its reader should know."""
        raise NotImplementedError

    def check(self, *conditions: str | Sequence[str]) -> Checks:
        raise NotImplementedError

    def with_intervals(self, interval: str | None = None, resamples: int | None = None) -> Self:
        """The same result, using this kind of interval for every metric that it fits."""
        return type(self)(self.analysis.with_options(interval=interval, resamples=resamples))

    def with_files(self, files: Sequence[str]) -> Self:
        """The same result, said to be from these files. Reports are named for them, and spare them."""
        return type(self)(replace(self.analysis, files=tuple(files)))

    def recipe(self, purpose: str) -> Recipe:
        """What it is made from. `purpose` is for the refusal, as in "added to another"."""
        recipe = self._basis.total.recipe() if isinstance(self._basis, _Sum) else self._basis.recipe
        if recipe is None:
            raise InputError(
                f"This result cannot be {purpose}, since it has no rows of its own: it is a group, one model "
                "of a comparison, a comparison of results, a validation, or a table of shares. Use the whole "
                "result instead, or each of those compared."
            )
        return recipe

    def to_dict(self) -> dict[str, Any]:
        """Everything, as strict JSON holds it: None for undefined and "inf" for infinite."""
        return views().document(self)

    def to_frame(self) -> pl.DataFrame:
        """A Polars frame with a row for each estimate, or in a comparison for each difference."""
        return views().frame(self)

    def plot(self, kind: str | None = None, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw a figure with Matplotlib, on `ax` or on new axes. A comparison overlays its models.

        The kinds are "matrix", "confusions", "roc", "pr", "det", "gain", "calibration", "decision",
        "thresholds", "scores", "metrics" and "groups".
        """
        return views().plot(self, kind, ax, options)

    def report(self, kind: str | None = None, metrics: Sequence[str] = ()) -> ReportText:
        """The report as text: a study's "diagnostic", "agreement" or "risk" one, or else the usual one.

        `metrics` are shown too, and are the columns of the table of groups.
        """
        return views().report(self, kind, [metrics] if isinstance(metrics, str) else metrics)

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        report: str | None = None,
        show: Sequence[str] = (),
        plot: str | None = None,
        **options: Any,
    ) -> None:
        """Write a file in the format that its extension names.

        `report` is a kind that the method of that name takes. An .html report embeds rows of the columns in
        `show`. A figure takes `plot`'s kind and options.
        """
        views().save(self, path, report, [show] if isinstance(show, str) else list(show), plot, options)

    def __repr__(self) -> str:
        return views().text(self)

    def _repr_html_(self) -> str:
        return views().notebook_html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.analysis,)

    def __add__(self, other: Self | int) -> Self:
        """The result on the rows of both."""
        if isinstance(other, int) and other == 0:  # which is where sum() starts
            return self
        if not isinstance(other, Result):
            return NotImplemented
        earlier = (
            self._basis.total
            if isinstance(self._basis, _Sum)
            else RecipeSum.of(self.recipe("added to another"))
        )
        term = other.recipe("added to another")
        total = _Sum(earlier.plus(term))
        # Evaluating every step of a long sum of scores would take quadratic time. So a sum that has grown
        # far larger than its latest term waits until it is read.
        has_outgrown_term = total.total.merger.size > max(_SMALL_SUM, 4 * size_of(term.summary))
        if not (isinstance(self._basis, _Sum) and has_outgrown_term):
            _ = total.analysis
        return type(self)(total)

    __radd__ = __add__
