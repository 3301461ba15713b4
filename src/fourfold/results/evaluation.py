"""The result of evaluating one model."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.errors import InputError
from fourfold.inference import significance
from fourfold.inference.question import Method, Question
from fourfold.inference.significance import Significance
from fourfold.metrics.catalogue import CATALOGUE, Metric
from fourfold.metrics.per_class import f1
from fourfold.results import questions
from fourfold.results.checks import Check, Checks, conditions_in
from fourfold.results.collapse import collapsed
from fourfold.results.curves import curve
from fourfold.results.decisions import CrossFitted
from fourfold.results.estimate import Answer, Estimate
from fourfold.results.explanation import Explanation, explanation_of
from fourfold.results.groups import Groups
from fourfold.results.matrix import Matrix
from fourfold.results.model import Model
from fourfold.results.notes import model_notes
from fourfold.results.recipe import Merge, Provenance, RowCount
from fourfold.results.result import Result
from fourfold.results.tabulation import matrix_of
from fourfold.results.verdict import Verdict, verdict_of
from fourfold.wording import listing, quote

if TYPE_CHECKING:
    import polars as pl


class Evaluation(Result):
    """A confusion matrix and all that follows from it. `print()` it for the report.

    `model`, `provenance` and `method` are for Fourfold's own use, and may change.
    """

    def __init__(self, model: Model, provenance: Provenance, method: Method) -> None:
        self.model, self.provenance, self.method = model, provenance, method

    @property
    def labels(self) -> list[Any]:
        return list(self.model.classes.labels)

    @property
    def positive(self) -> Any:
        """The positive class, or None if there is none."""
        return (
            None
            if self.model.classes.positive is None
            else self.model.classes.labels[self.model.classes.positive]
        )

    @property
    def rows(self) -> RowCount:
        return self.provenance.rows

    @property
    def columns(self) -> dict[str, str]:
        """The name of the column that was used for each role."""
        return dict(self.provenance.columns)

    @property
    def files(self) -> tuple[str, ...]:
        """The full paths of the files that were read."""
        return self.provenance.files

    @property
    def level(self) -> float:
        return float(self.method.level)

    @property
    def weighted(self) -> bool:
        return self.model.entries.weight is not None

    @property
    def has_matrix(self) -> bool:
        """False for scores that are not probabilities and have no threshold."""
        return self.model.decision is not None

    @property
    def has_scores(self) -> bool:
        return self.model.scores is not None

    @property
    def threshold(self) -> float | None:
        """The lowest score that counts as positive. If it was tuned, the best one on all rows."""
        return None if self.model.cut is None else self.model.cut.threshold

    @property
    def threshold_range(self) -> tuple[float, float] | None:
        """If the threshold was tuned, where it might have fallen on another sample."""
        decision = self.model.decision
        return decision.tuning.range if isinstance(decision, CrossFitted) else None

    @property
    def threshold_goal(self) -> str | None:
        """If the threshold was tuned, what for."""
        decision = self.model.decision
        return decision.tuning.goal.text if isinstance(decision, CrossFitted) else None

    @cached_property
    def same_data(self) -> Evaluation | None:
        """If the threshold was tuned, the flattering evaluation at that very threshold."""
        model = self.model.same_data
        return (
            None if model is None else Evaluation(model, replace(self.provenance, recipe=None), self.method)
        )

    @property
    def prevalence(self) -> dict[Any, float] | None:
        """With `prevalence=`, each class's share of the population that the metrics describe."""
        shares = self.model.shares
        return None if shares is None else dict(zip(self.labels, shares.tolist(), strict=False))

    @property
    def shares(self) -> dict[Any, float]:
        """Each actual class's share of the rows, or with `prevalence=` of the population."""
        totals = self.model.totals
        return self.prevalence or dict(zip(self.labels, (totals / totals.sum()).tolist(), strict=True))

    @property
    def notes(self) -> list[str]:
        """Sentences about this data that its reader should know."""
        return self.provenance.notes + model_notes(self.model, self.method)

    @cached_property
    def matrix(self) -> Matrix:
        return matrix_of(self.model.table, self.model.classes)

    @cached_property
    def groups(self) -> Groups:
        """With `by=`, each group's evaluation by its name."""

        def of(model: Model, rows: int) -> Evaluation:
            whole, group = self.provenance, model.entries.codes["group"][:1].tolist()
            origin = whole.origin._replace(group=group[0]) if whole.origin and group else None
            own = Provenance(RowCount(rows, rows), whole.columns, [], whole.files, origin=origin)
            return Evaluation(model, own, self.method)

        return Groups(self.model, self.method, of)

    @property
    def verdict(self) -> Verdict:
        """What the model does, and whether that beats guessing or, with `cost=`, the cheapest answer."""
        return verdict_of(self)

    @property
    def metrics(self) -> list[Metric]:
        """The declarations of the metrics that this kind of data can give."""
        return [metric for metric in CATALOGUE.values() if questions.applies(self.model, metric)]

    def average_for(self, name: str | Metric) -> str | None:
        """What sums a metric up in one number: "macro" if it needs a class and none is positive."""
        return "macro" if self.positive is None and questions.declared(name, {}).per_class else None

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
            name: A metric's name or alias.
            label: The class to take against the rest; by default the positive class.
            average: "macro", "micro" or "weighted", for a metric that has a value for each class.
            interval: "wilson", "exact", "delong" or "bootstrap", instead of the metric's default.
            resamples: The number of random draws.
            **options: The metric's own, such as `beta=` or `weighting=`.
        """
        question = questions.one(self.model.classes, name, label, average, options)
        return Estimate(self.answer(question, interval, resamples))

    def __getitem__(self, name: str) -> Estimate:
        return self.metric(name)

    def explain(self, name: str | Metric, **arguments: Any) -> Explanation:
        """A metric's meaning, its formula with these numbers, and what guessing would score.

        It takes the arguments of `metric`. Without a class to go by, it explains the macro average.
        """
        if arguments.get("label") is None and arguments.get("average") is None:
            arguments["average"] = self.average_for(name)
        return explanation_of(self, self.metric(name, **arguments))

    def per_class(
        self,
        name: str | Metric,
        *,
        labels: Iterable[Any] | None = None,
        interval: str | None = None,
        resamples: int | None = None,
        **options: Any,
    ) -> dict[Any, Estimate]:
        """A metric for each class against the rest, or for each of `labels`."""
        answer = self.answer(questions.each_class(self.model, name, labels, options), interval, resamples)
        return dict(zip(answer.labels, answer, strict=True))

    def weakest(self, n: int = 5) -> list[Any]:
        """The n actual classes with the lowest F1, and of those that tie, the largest."""
        c = self.model.population.sample.outcomes
        ranked = np.lexsort((-c.actual, f1(c)))
        return [self.model.classes.labels[position] for position in ranked[c.actual[ranked] > 0][:n]]

    def test(self, name: str) -> Significance:
        """Test accuracy against the "no_information" rate, or the errors for "symmetry"."""
        if name not in significance.TESTS:
            raise InputError(f"There is no test {quote(name)}. The tests are {listing(significance.TESTS)}.")
        run = significance.symmetry if name == "symmetry" else significance.no_information
        if self.model.no_intervals:
            return Significance(name, np.nan, "none", reason=self.model.no_intervals)
        return run(self.model.observed)

    def check(self, *conditions: str | Sequence[str]) -> Checks:
        """Test conditions such as "recall.low >= 0.85". The result is true if all of them hold."""
        return Checks(Check.of(c, self.metric(c.metric, **c.arguments)) for c in conditions_in(conditions))

    def curve(
        self,
        kind: str,
        *,
        label: Any = None,
        metrics: Sequence[str] | None = None,
        thresholds: Sequence[float] | None = None,
        bins: int = 10,
        points: int | None = None,
    ) -> pl.DataFrame:
        """A curve as a Polars frame.

        Args:
            kind: "roc", "pr", "det", "gain", "lift", "calibration", "decision", "thresholds" or "scores".
            label: The class to take against the rest; by default the positive class, or else each in turn.
            metrics: The columns of "thresholds", such as ["recall", "fbeta[beta=0.5]"].
            thresholds: Only these, instead of every distinct score.
            bins: For "calibration" and "scores".
            points: Thin the curve to about this many, for drawing.
        """
        positions = questions.scored_classes(self.model, label)
        options = dict(metrics=metrics, thresholds=thresholds, bins=bins, points=points)
        return curve(self.model, kind, positions, self.method, **options)

    def confusions(self, n: int | None = 10) -> pl.DataFrame:
        """The n most common errors: `actual`, `predicted`, `count`, and `share` of the actual class."""
        if n is not None and not (isinstance(n, Integral) and n >= 0):
            raise InputError(f"`confusions` takes a number from 0 up, or None for all, not {quote(n)}.")
        return self.matrix.confusions(n).to_frame()

    def examples(
        self,
        *,
        actual: Any = None,
        predicted: Any = None,
        limit: int | None = None,
        columns: Sequence[str] | None = None,
    ) -> pl.DataFrame:
        """The rows behind a cell, read again from the file or frame. With neither class, all errors."""
        from fourfold.results.examples import examples

        return examples(self, actual, predicted, limit, columns)

    def collapse(
        self, mapping: Mapping[Any, Any], *, positive: Any = None, cost: Any = None, prevalence: Any = None
    ) -> Evaluation:
        """Merge classes, given as `{"pet": ["cat", "dog"]}` or `{"cat": "pet", "dog": "pet"}`.

        The options are those of `evaluate`, and name the merged classes.
        """
        model, notes = collapsed(self.model, mapping, positive, cost, prevalence)
        recipe = self.provenance.recipe
        step = deepcopy(dict(mapping=mapping, positive=positive, cost=cost, prevalence=prevalence))
        recipe = recipe and replace(recipe, collapses=(*recipe.collapses, step))
        provenance = replace(self.provenance, notes=self.provenance.notes + notes, recipe=recipe)
        if origin := provenance.origin:
            merge = Merge(self.model, step["mapping"], positive)
            provenance.origin = origin._replace(merges=(*origin.merges, merge))
        return Evaluation(model, provenance, self.method)

    def with_intervals(self, interval: str | None = None, resamples: int | None = None) -> Evaluation:
        """The same evaluation, using this kind of interval for every metric that it fits."""
        method = replace(self.method, interval=interval, resamples=resamples).check()
        return Evaluation(self.model, self.provenance, method)

    def answer(self, question: Question, interval: str | None = None, resamples: int | None = None) -> Answer:
        estimator = self.model.estimator(question)
        method = self.method.adapted(interval, resamples, lambda usual: estimator.fits(question, usual))
        return Answer(question, method, estimator, self.model.classes)

    def answers(self) -> Iterator[Answer]:
        """Every metric that applies, for each class and each average."""
        return map(self.answer, questions.every(self.model))

    def includes(self, answer: Answer) -> bool:
        """Whether `answers` gives these estimates too."""
        usual_method = answer.method.interval in (None, self.method.interval)
        return usual_method and questions.is_usual(self.model, answer.question)

    def to_dict(self) -> dict[str, Any]:
        """Everything, as strict JSON holds it: None for undefined and "inf" for infinite."""
        from fourfold.views.records import document, whole

        return whole(document(self))

    def to_frame(self) -> pl.DataFrame:
        """Every metric as a Polars frame, with one row for each estimate."""
        from fourfold.views.records import as_frame

        return as_frame(self)

    def __repr__(self) -> str:
        from fourfold.views.terminal import report_text

        return report_text(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluation, (self.model, self.provenance, self.method)
