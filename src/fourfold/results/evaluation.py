"""The result of evaluating one model."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from fourfold.analysis.answer import Answer
from fourfold.analysis.curves import curve
from fourfold.analysis.decisions import CrossFitted
from fourfold.analysis.matrix import label_series
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.record import RowCount
from fourfold.errors import InputError
from fourfold.inference import significance
from fourfold.inference.question import Question
from fourfold.inference.significance import Significance
from fourfold.inputs.roles import ACTUAL, PREDICTED
from fourfold.metrics.catalogue import Metric
from fourfold.metrics.requests import parse_request
from fourfold.results.checks import Check, Checks, conditions_in
from fourfold.results.estimate import Estimate, estimates_in
from fourfold.results.explanation import Explanation, explanation_of
from fourfold.results.folds import OverFolds
from fourfold.results.groups import Groups
from fourfold.results.levels import Level, levels_in
from fourfold.results.matrix import Matrix
from fourfold.results.plan import Plan, plan_of
from fourfold.results.result import Result
from fourfold.results.scalars import scalars_of
from fourfold.results.traits import Traits
from fourfold.results.true_prevalence import true_prevalence_of
from fourfold.results.verdict import Verdict, verdict_of
from fourfold.wording import listing, quote, require_limit

if TYPE_CHECKING:
    import polars as pl


class Evaluation(Result):
    """A confusion matrix and all that follows from it. `print()` it for the report."""

    @property
    def _predictions(self) -> Predictions:
        return self.analysis.first

    @property
    def weighted(self) -> bool:
        return self._predictions.entries.weight is not None

    @property
    def has_matrix(self) -> bool:
        """False for scores that are not probabilities and have no threshold."""
        return self._predictions.decision is not None

    @property
    def has_scores(self) -> bool:
        return self._predictions.scores is not None

    @property
    def threshold(self) -> float | None:
        """The score from which a row is positive, in `direction`. If it was tuned, the best on all rows."""
        cut = self._predictions.cut
        return None if cut is None else self._as_read(cut.threshold)

    @property
    def direction(self) -> str:
        """Whether a "higher" or a "lower" score means positive."""
        scores = self._predictions.scores
        return "lower" if scores is not None and scores.sign < 0 else "higher"

    @property
    def threshold_range(self) -> tuple[float, float] | None:
        """If the threshold was tuned, where it might have fallen on another sample."""
        decision = self._predictions.decision
        if not isinstance(decision, CrossFitted):
            return None
        low, high = sorted(map(self._as_read, decision.tuning.range))
        return low, high

    def _as_read(self, score: float) -> float:
        return 0 - score if self.direction == "lower" else score

    @property
    def threshold_goal(self) -> str | None:
        """If the threshold was tuned, what for."""
        decision = self._predictions.decision
        return decision.tuning.goal.text if isinstance(decision, CrossFitted) else None

    @cached_property
    def same_data(self) -> Evaluation | None:
        """If the threshold was tuned, the flattering evaluation at that very threshold."""
        return None if self._predictions.same_data is None else Evaluation(self.analysis.on_same_data())

    @property
    def rows(self) -> RowCount:
        """A row on which the model abstains is read, but not used."""
        read, used = self.analysis.rows
        return RowCount(read, used - self._predictions.abstentions)

    @cached_property
    def abstentions_as_wrong(self) -> Evaluation | None:
        """With `abstain=`, the evaluation of the answers on all rows, in which an abstention is a mistake."""
        if self._predictions.with_abstentions is None:
            return None
        return Evaluation(self.analysis.with_abstentions_wrong())

    @property
    def prevalence(self) -> dict[Any, float] | None:
        """With `prevalence=`, each class's share of the population that the metrics describe."""
        shares = self._predictions.on_all_rows.shares
        return None if shares is None else dict(zip(self.labels, shares.tolist(), strict=True))

    @property
    def shares(self) -> dict[Any, float]:
        """Each actual class's share of the rows, or with `prevalence=` of the population."""
        return dict(zip(self.labels, self._predictions.class_shares.tolist(), strict=True))

    @property
    def notes(self) -> list[str]:
        """Sentences about this data that its reader should know."""
        return self.analysis.notes + self.task.notes(self._predictions, self.method)

    @cached_property
    def matrix(self) -> Matrix:
        predictions = self._predictions
        table = predictions.table
        cells = table.codes[ACTUAL], table.codes[PREDICTED], table.filled(table.amount)
        return Matrix(predictions.classes, *cells, predictions.uses_other)

    @cached_property
    def groups(self) -> Groups[Self]:
        """With `by=`, each group's evaluation by its name."""
        return Groups(self.analysis, type(self))

    @property
    def verdict(self) -> Verdict | None:
        """What the model does, and whether that beats guessing or, with `cost=`, the cheapest answer.

        It is None for rows that have several labels each, and for a group in which no row was answered.
        """
        has_output = self.has_matrix or self.has_scores
        return verdict_of(self._predictions, self.metric, self.method) if has_output else None

    @property
    def metrics(self) -> list[Metric]:
        """The declarations of the metrics that this kind of data can give."""
        return self._predictions.questions.metrics()

    def average_for(self, name: str | Metric) -> str | None:
        """What sums a metric up in one number: "macro" if it needs a class and none is positive."""
        metric, arguments = parse_request(name, self.averages)
        usual = None if "label" in arguments else self._predictions.questions.average_for(metric)
        average: str | None = arguments.get("average", usual)
        return average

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
            name: A metric's name or alias. Brackets may hold the other arguments, as in "f1[macro]",
                "recall[cat]" or "fbeta[beta=0.5]".
            label: The class to take against the rest; by default the positive class.
            average: "macro", "micro" or "weighted", for a metric that has a value for each class. Rows
                with several labels also have "samples", the mean over rows.
            interval: "wilson", "exact", "delong" or "bootstrap", instead of the metric's default.
            resamples: The number of random draws.
            **options: The metric's own, such as `beta=` or `weighting=`.
        """
        predictions = self._predictions
        question, interval = predictions.questions.in_text(
            name, label=label, average=average, interval=interval, **options
        )
        return Estimate(predictions.answer(question, self.method, interval, resamples))

    def __getitem__(self, name: str) -> Estimate:
        return self.metric(name)

    def scalars(
        self, *names: str | Sequence[str], prefix: str = "", undefined: float = math.nan
    ) -> dict[str, float]:
        """Plain floats for a logger, such as {"f1_macro": 0.71}. No interval is computed.

        Args:
            *names: Metrics, as for `metric`. By default the report's own, and macro precision, recall and F1.
            prefix: The start of every key, such as "val/".
            undefined: What stands for an undefined value, whose key is still there.
        """
        flat: list[Any] = [
            name for each in names for name in (each if isinstance(each, list | tuple) else [each])
        ]
        found = scalars_of(self._predictions, self.task, flat, undefined)
        return {f"{prefix}{key}": value for key, value in found.items()}

    def explain(self, name: str | Metric, **arguments: Any) -> Explanation:
        """A metric's meaning, its formula with these numbers, and what guessing would score.

        It takes the arguments of `metric`. Without a class to go by, it explains the macro average.
        """
        if arguments.get("label") is None and arguments.get("average") is None:
            arguments["average"] = self.average_for(name)
        return self.explanation_of(self.metric(name, **arguments))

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
        questions = self._predictions.questions
        question, interval = questions.each_class_in_text(name, labels, interval=interval, **options)
        answer = self._answer(question, interval, resamples)
        return dict(zip(answer.labels, estimates_in(answer), strict=True))

    def over_folds(
        self, name: str | Metric, *, label: Any = None, average: str | None = None, **options: Any
    ) -> OverFolds:
        """With `fold=`, a metric in each fold, with its mean and spread. `metric` pools the folds."""
        predictions = self._predictions
        if predictions.folds is None:
            raise InputError("There are no folds. Name their column with `fold=`.")
        question, interval = predictions.questions.in_text(name, label=label, average=average, **options)
        if interval is not None:
            raise InputError("`over_folds` gives no interval, so it takes no `interval=`.")
        return OverFolds.of(predictions.folds, question)

    def class_sizes(self) -> pl.DataFrame:
        """From a stratified sample, each actual class's rows or area: `label`, `size`, `low` and `high`."""
        import polars as pl

        predictions = self._predictions.on_all_rows
        if not (self.traits.strata and self.has_matrix):
            raise InputError(
                "The classes' sizes in a population need predictions, and `strata=` or `sizes=`."
            )
        question = predictions.questions.each_class("prevalence", predictions.classes.proper, {})
        sample = predictions.observed  # whatever `prevalence=` says
        method = self.method.adapted(None, None, lambda usual: usual == "bootstrap")
        answer = Answer(question, method, sample, predictions.classes)
        shares = {"size": answer.values, "low": answer.bounds.low, "high": answer.bounds.high}
        sizes = {name: each * predictions.totals.sum() for name, each in shares.items()}
        return pl.DataFrame({"label": label_series(answer.labels), **sizes})

    def weakest(self, n: int = 5) -> list[Any]:
        """The n actual classes with the lowest F1; or of several labels a row, those with the most errors."""
        labels = self._predictions.classes.labels
        return [labels[position] for position in self._predictions.weakest(n).tolist()]

    def levels(self) -> list[Level]:
        """For a test with 3 to 12 results, such as grades, each one's likelihood ratio. Otherwise empty."""
        return levels_in(self.analysis, self.method) if self.task.is_plain else []

    def true_prevalence(self, *, flagged: int, rows: int, label: Any = None) -> Estimate:
        """The share of positives among other, unlabelled rows, corrected for the errors found here.

        Args:
            flagged: How many of those rows were given the positive class, or the one in `label`.
            rows: How many there are.
        """
        return true_prevalence_of(self, flagged, rows, label)

    def plan(
        self,
        name: str | Metric,
        *,
        margin: float | None = None,
        above: float | None = None,
        below: float | None = None,
        power: float | None = None,
        expect: float | None = None,
    ) -> Plan:
        """The rows that a study needs, if this is its pilot. The arguments are those of `ff.plan`.

        `expect` is by default the pilot's own value.
        """
        estimate = self.metric(name, average=self.average_for(name))
        return plan_of(self, estimate, expect, margin=margin, above=above, below=below, power=power)

    def test(self, name: str) -> Significance:
        """Test accuracy against the "no_information" rate, or the errors for "symmetry"."""
        if name not in significance.TESTS:
            raise InputError(f"There is no test {quote(name)}. The tests are {listing(significance.TESTS)}.")
        run = significance.symmetry if name == "symmetry" else significance.no_information
        if self._predictions.no_intervals:
            return Significance(name, np.nan, "none", reason=self._predictions.no_intervals)
        return run(self._predictions.observed)

    def check(self, *conditions: str | Sequence[str]) -> Checks:
        """Test conditions such as "recall.low >= 0.85". The result is true if all of them hold."""
        parsed = conditions_in(conditions, self.averages)
        return Checks(Check.of(each, self.metric(each.metric, **each.arguments)) for each in parsed)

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
        """A curve as a Polars frame.

        Args:
            kind: "roc", "pr", "det", "gain", "lift", "calibration", "decision", "thresholds" or "scores".
            label: The class to take against the rest; by default the positive class, or else each in turn.
            metrics: The columns of "thresholds", such as ["recall", "fbeta[beta=0.5]"].
            thresholds: Only these, instead of every distinct score.
            bins: How many, for "scores" and for "calibration", whose bins hold equal numbers of rows.
                Or for "calibration", their edges.
            points: Thin the curve to about this many, for drawing.
        """
        positions = self._predictions.scored_classes(label)
        options = dict(metrics=metrics, thresholds=thresholds, bins=bins, points=points)
        return curve(self._predictions, kind, positions, self.method, **options)

    def confusions(self, n: int | None = 10) -> pl.DataFrame:
        """The n most common errors: `actual`, `predicted`, `count`, and `share` of the actual class."""
        require_limit("confusions", n)
        return self._confusions(n)

    def examples(
        self,
        *,
        actual: Any = None,
        predicted: Any = None,
        limit: int | None = None,
        columns: Sequence[str] | None = None,
    ) -> pl.DataFrame:
        """The rows behind a cell, read again from the file or frame. With neither class, all errors."""
        from fourfold.analysis.examples import examples

        return examples(self.analysis, actual, predicted, limit, columns)

    def collapse(
        self, mapping: Mapping[Any, Any], *, positive: Any = None, cost: Any = None, prevalence: Any = None
    ) -> Self:
        """Merge classes, given as `{"pet": ["cat", "dog"]}` or `{"cat": "pet", "dog": "pet"}`.

        The options are those of `evaluate`, and name the merged classes.
        """
        return type(self)(
            self.analysis.collapsed(mapping=mapping, positive=positive, cost=cost, prevalence=prevalence)
        )

    # The rest is for Fourfold's own views, and may change.

    @cached_property
    def traits(self) -> Traits:
        return Traits.of(self._predictions)

    @cached_property
    def as_counted(self) -> Evaluation:
        """The whole counts that a table for publication holds, if the number of rows is known."""
        return self if self._predictions.no_intervals else Evaluation(self.analysis.as_counted())

    @property
    def averages(self) -> tuple[str, ...]:
        """What `average=` can be."""
        return self._predictions.questions.averages

    def headline(self) -> list[Estimate]:
        """The estimates that a report leads with."""
        return [
            Estimate(self._answer(question)) for question in self.task.leading_questions(self._predictions)
        ]

    def look_up(self, text: str) -> list[Estimate]:
        """What a request such as "f1[macro]" stands for. Without the class that it needs, that is several."""
        asked = self._predictions.questions.all_in_text(text)
        return [
            each for question, interval in asked for each in estimates_in(self._answer(question, interval))
        ]

    def explanation_of(self, estimate: Estimate) -> Explanation:
        return explanation_of(estimate, self._predictions, self.metric)

    def scored_labels(self, label: Any) -> list[Any]:
        """The classes that `curve` gives for this `label=`. None stands for whichever is predicted."""
        labels, positions = self._predictions.classes.labels, self._predictions.scored_classes(label)
        return [labels[position] if self.traits.scored_classes else None for position in positions]

    def answers(self) -> Iterator[Answer]:
        """Every metric that applies, for each class and each average."""
        return map(self._answer, self._predictions.questions.every())

    def includes(self, answer: Answer) -> bool:
        """Whether `answers` gives these estimates too."""
        is_usual_method = answer.method.interval in (None, self.method.interval)
        return is_usual_method and self._predictions.questions.is_usual(answer.question)

    def _answer(
        self, question: Question, interval: str | None = None, resamples: int | None = None
    ) -> Answer:
        return self._predictions.answer(question, self.method, interval, resamples)

    def _confusions(self, n: int | None) -> pl.DataFrame:
        return self.matrix.confusions(n).to_frame()
