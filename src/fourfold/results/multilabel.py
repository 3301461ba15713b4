"""The result of evaluating rows that have several labels each."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.arrays import Ints
from fourfold.errors import InputError
from fourfold.inference.estimator import Estimator
from fourfold.inference.intervals import Inference
from fourfold.inference.multilabel import OverLabels, OverRows, sample_of_labels
from fourfold.inference.question import Method, Question
from fourfold.labels.classes import Classes
from fourfold.metrics import averages
from fourfold.metrics.catalogue import CATALOGUE, Metric
from fourfold.metrics.multilabel import OF_ROWS, exact_match, find_multilabel_metric, hamming_loss
from fourfold.results.checks import Check, Checks
from fourfold.results.estimate import Answer, Estimate
from fourfold.results.matrix import label_series
from fourfold.results.multilabel_requests import conditions
from fourfold.results.recipe import Provenance, RowCount
from fourfold.summaries.tagged import Tagged
from fourfold.wording import counted, listing, quote, require_choice

if TYPE_CHECKING:
    import polars as pl

AVERAGES = (*averages.AVERAGES, "samples")


class _Estimate(Estimate):
    @cached_property
    def metric(self) -> Metric:
        return find_multilabel_metric(self.name)


class Multilabel:
    """A 2 x 2 table for each label, and all that follows. `print()` it for the report.

    `classes`, `tagged`, `provenance` and `method` are for Fourfold's own use, and may change.
    """

    def __init__(self, classes: Classes, tagged: Tagged, provenance: Provenance, method: Method) -> None:
        self.classes, self.tagged, self.provenance, self.method = classes, tagged, provenance, method

    @property
    def labels(self) -> list[Any]:
        return list(self.classes.labels)

    @property
    def rows(self) -> RowCount:
        return self.provenance.rows

    @property
    def columns(self) -> dict[str, str]:
        """The name of the column, or the pattern, that was used for each role."""
        return dict(self.provenance.columns)

    @property
    def files(self) -> tuple[str, ...]:
        return self.provenance.files

    @property
    def level(self) -> float:
        return float(self.method.level)

    @property
    def tables(self) -> Ints:
        """Shaped (label, 2, 2). Each is [[TN, FP], [FN, TP]], with the actual answer in its rows."""
        return self.tagged.tables[::-1].T.reshape(-1, 2, 2).astype(np.int64)

    def table(self, label: Any) -> dict[str, int]:
        """One label's `tp`, `fn`, `fp` and `tn`."""
        counts = self.tagged.tables[:, self.classes.position(label, "`table`")]
        return dict(zip(("tp", "fn", "fp", "tn"), map(int, counts), strict=True))

    @property
    def notes(self) -> list[str]:
        """Sentences about this data that its reader should know."""
        tp, fn, fp, _ = self.tagged.tables
        actual, predicted, zero = tp + fn > 0, tp + fp > 0, "In averages, the undefined {} counts as 0."
        strays = zero.format("recall") if self.classes.listed else "Macro averages pass over such labels."
        notes = list(self.provenance.notes)
        for chosen, fact, effect in (
            (actual & ~predicted, "never predicted", zero.format("precision")),
            (predicted & ~actual, "predicted but never actual", strays),
            (~actual & ~predicted, "in no row at all", "Macro averages pass over such labels."),
        ):
            if names := [self.classes.labels[position] for position in np.flatnonzero(chosen).tolist()]:
                notes.append(
                    f"{counted(len(names), 'label is', 'labels are')} {fact}: {listing(names)}. {effect}"
                )
        kinds, rows = self.tagged.kinds
        if empty := rows[kinds[3] == self.tagged.size].sum():
            notes.append(
                f"{counted(empty, 'row rightly has', 'rows rightly have')} no labels. That is an exact "
                "match, and has no part in the samples averages of recall, precision and F1."
            )
        return notes

    @property
    def metrics(self) -> list[Metric]:
        """The declarations of the metrics that reports hold for each label and each average."""
        return [metric for metric in CATALOGUE.values() if metric.per_class and metric.needs == "labels"]

    def metric(
        self,
        name: str | Metric,
        *,
        label: Any = None,
        average: str | None = None,
        interval: str | None = None,
        resamples: int | None = None,
        **options: Any,
    ) -> Estimate:
        """One metric with its interval.

        Args:
            name: "exact_match", "hamming_loss", or any metric of a 2 x 2 table.
            label: The label whose table it is.
            average: Or "macro", "weighted" or "micro" over the labels, or "samples" over the rows.
            interval: "wilson", "exact" or "bootstrap", instead of the metric's default.
            resamples: The number of random draws.
            **options: The metric's own, such as `beta=`.
        """
        metric = self._declared(name, options)
        require_choice("average", average, AVERAGES)
        if metric.name in OF_ROWS:
            if label is not None or average is not None:
                raise InputError(f"{metric.name} is of whole rows, so it takes no `label=` or `average=`.")
        elif (label is None) == (average is None):
            raise InputError(
                f"{metric.name} has a value for each label. Give either `label=`, or `average=` with one of "
                f"{listing(AVERAGES, joiner='or')}. For whole rows, there are exact_match and hamming_loss."
            )
        positions = None if label is None else np.array([self.classes.position(label, "`label=`")])
        return _Estimate(self.answer(Question(metric, options, average, positions), interval, resamples))

    def __getitem__(self, name: str) -> Estimate:
        return self.metric(name)

    def per_label(
        self,
        name: str | Metric,
        *,
        labels: Iterable[Any] | None = None,
        interval: str | None = None,
        resamples: int | None = None,
        **options: Any,
    ) -> dict[Any, Estimate]:
        """A metric for each label, or for each of `labels`."""
        metric, positions = self._declared(name, options), np.arange(self.tagged.size)
        if metric.name in OF_ROWS:
            raise InputError(f"{metric.name} is of whole rows, so it has no value for each label.")
        if labels is not None:
            positions = np.array([self.classes.position(each, "`labels=`") for each in labels], int)
        answer = self.answer(Question(metric, options, None, positions), interval, resamples)
        return dict(zip(answer.labels, answer, strict=True))

    def weakest(self, n: int = 5) -> list[Any]:
        """The n labels with the most errors."""
        order = np.argsort(-self.tagged.tables[1:3].sum(axis=0), kind="stable")
        return [self.classes.labels[position] for position in order[:n].tolist()]

    def confusions(self, n: int | None = 10) -> pl.DataFrame:
        """Which `missed` label comes with which `spurious` one, by how far `count` is above `expected`.

        `expected` is the count if the two errors were unrelated, and `share` is of the label's misses.
        """
        import polars as pl

        if n is not None and not (isinstance(n, Integral) and n >= 0):
            raise InputError(f"`confusions` takes a number from 0 up, or None for all, not {quote(n)}.")
        pairs, names = self.tagged.pairs(n), label_series(self.classes.labels)
        share = pairs.rows / self.tagged.tables[1, pairs.missed]
        labels = {"missed": names[pairs.missed], "spurious": names[pairs.spurious]}
        return pl.DataFrame(labels | {"count": pairs.rows, "expected": pairs.expected, "share": share})

    def check(self, *texts: str | Sequence[str]) -> Checks:
        """Test conditions such as "f1[micro].low >= 0.8". The result is true if all of them hold."""
        return Checks(Check.of(c, self.metric(c.metric, **c.arguments)) for c in conditions(texts))

    def with_intervals(self, interval: str | None = None, resamples: int | None = None) -> Multilabel:
        """The same evaluation, using this kind of interval for every metric that it fits."""
        method = Method(self.method.level, self.method.seed, interval, resamples).check()
        return Multilabel(self.classes, self.tagged, self.provenance, method)

    def answer(self, question: Question, interval: str | None = None, resamples: int | None = None) -> Answer:
        over_labels = question.average in averages.AVERAGES
        estimator = self._estimators[0 if question.classes is not None else 1 if over_labels else 2]
        method = self.method.adapted(interval, resamples, lambda usual: estimator.fits(question, usual))
        return Answer(question, method, estimator, self.classes)

    def answers(self) -> Iterator[Answer]:
        """Every metric, for each label and each average."""
        yield from (self.answer(Question(metric, {})) for metric in (exact_match, hamming_loss))
        for metric in self.metrics:
            yield self.answer(Question(metric, {}, None, np.arange(self.tagged.size)))
            yield from (self.answer(Question(metric, {}, how)) for how in AVERAGES if metric.kind != "count")

    def to_dict(self) -> dict[str, Any]:
        """Everything, as strict JSON holds it: None for undefined and "inf" for infinite."""
        from fourfold.views.multilabel import document
        from fourfold.views.records import whole

        return whole(document(self))

    def to_frame(self) -> pl.DataFrame:
        """Every metric as a Polars frame, with one row for each estimate."""
        from fourfold.views.multilabel import all_rows
        from fourfold.views.records import FIELDS, frame_of

        return frame_of(FIELDS, all_rows(self))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .json, .csv, .md or .txt file."""
        from fourfold.views.multilabel import save

        save(self, path)

    def __repr__(self) -> str:
        from fourfold.views.multilabel import render

        return "".join(render(self, "text")).rstrip()

    def __reduce__(self) -> tuple[Any, ...]:
        return Multilabel, (self.classes, self.tagged, self.provenance, self.method)

    @cached_property
    def _estimators(self) -> tuple[Estimator, Estimator, Estimator]:
        """For one label, for averages over labels, and for means over rows."""
        tagged, seed, listed = self.tagged, self.method.seed, self.classes.listed
        sample = sample_of_labels(tagged, listed)
        return (
            Inference(sample, seed),
            OverLabels(tagged, sample, seed, listed),
            OverRows(tagged, sample, seed),
        )

    def _declared(self, name: str | Metric, options: dict[str, Any]) -> Metric:
        metric = find_multilabel_metric(name)
        metric.check_options(options)
        if metric.needs != "labels":
            needs = {"costs": "costs", "validity": "one answer a row"}.get(metric.needs, "scores")
            raise InputError(f"{metric.name} needs {needs}. Give evaluate one label at a time.")
        return metric
