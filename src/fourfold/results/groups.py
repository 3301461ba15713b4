"""The groups that `by=` makes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from fourfold.analysis.answer import Answer
from fourfold.analysis.gaps import GroupDifferences
from fourfold.analysis.matrix import label_series
from fourfold.analysis.record import Analysis
from fourfold.errors import InputError
from fourfold.inference.question import Method
from fourfold.labels.grouping import single_name
from fourfold.metrics.catalogue import Metric
from fourfold.results.difference import Difference
from fourfold.results.estimate import Estimate
from fourfold.results.seam import views
from fourfold.tasks import task_named

if TYPE_CHECKING:
    import polars as pl


class Groups[Part](GroupDifferences, Mapping[Any, Part]):
    """Each group's result, with the classes and the threshold of the whole. Empty without `by=`."""

    def __init__(self, analysis: Analysis, result_of: Callable[[Analysis], Part]) -> None:
        super().__init__(
            analysis.first, Method.of(analysis.options), task_named(analysis.options.task).headline
        )
        self._analysis, self._result_of = analysis, result_of

    def __iter__(self) -> Iterator[Any]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, name: Any) -> Part:
        return self._result_of(self._analysis.of_group(*self.position(name)))

    def __repr__(self) -> str:
        return views().text(self)

    def metric(self: Groups[Any], name: str, **arguments: Any) -> dict[Any, Estimate]:
        """One metric for each group. It takes what `Evaluation.metric` does."""
        return {group: result.metric(name, **arguments) for group, result in self.items()}

    def difference(
        self,
        name: str | Metric,
        group: Any,
        baseline: Any,
        *,
        label: Any = None,
        average: str | None = None,
        interval: str | None = None,
        resamples: int | None = None,
        **options: Any,
    ) -> Difference:
        """A metric in `group` less that in `baseline`. The other arguments are `Evaluation.metric`'s."""
        first, estimator = self._analysis.first, self.subtraction(group, baseline)
        question, interval = first.questions.in_text(
            name, label=label, average=average, interval=interval, **options
        )
        method = self.method.adapted(interval, resamples, partial(estimator.fits, question))
        return Difference(Answer(question, method, estimator, first.classes), group, baseline)

    def to_frame(self, metrics: Sequence[str] | None = None) -> pl.DataFrame:
        """A row for each group and metric: `group`, `rows`, `metric`, `value`, `low` and `high`."""
        import polars as pl

        if not self:
            raise InputError("There are no groups. Make them with `by=`.")
        groups = {"group": label_series([*map(single_name, self)]), "rows": list(self.rows.values())}
        frames = []
        for text in [metrics] if isinstance(metrics, str) else metrics or self.usual_metrics:
            column = self.column(text)
            frames.append(
                pl.DataFrame(
                    {**groups, "metric": text, "value": column.value, "low": column.low, "high": column.high}
                )
            )
        return pl.concat(frames)
