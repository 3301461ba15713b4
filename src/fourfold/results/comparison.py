"""The result of comparing models on the same rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fourfold.errors import InputError, UnknownNameError
from fourfold.inference.question import Question
from fourfold.inference.shares import holm
from fourfold.metrics.catalogue import Metric
from fourfold.results import questions
from fourfold.results.checks import Check, Checks, conditions_in
from fourfold.results.decisions import CrossFitted
from fourfold.results.difference import Difference, Pairing, Subtraction
from fourfold.results.estimate import Answer
from fourfold.results.evaluation import Evaluation
from fourfold.results.recipe import Provenance, RowCount
from fourfold.results.result import Result
from fourfold.wording import listing, quote

if TYPE_CHECKING:
    import polars as pl

_MOST_REREAD = 1_000_000


class Change(NamedTuple):
    """The rows of one actual class that a model gets right and the baseline wrong, and the reverse."""

    label: Any
    fixed: float
    broken: float


class Comparison(Result, Mapping[str, Evaluation]):
    """Each model's evaluation by its name. The first is the baseline. `print()` it for the report."""

    def __init__(self, models: dict[str, Evaluation], provenance: Provenance) -> None:
        self._models, self.provenance = models, provenance
        self.baseline = next(iter(models))
        self._first = models[self.baseline]
        self._pairings: dict[tuple[str, str], Pairing] = {}

    def __getitem__(self, name: str) -> Evaluation:
        if name not in self._models:
            raise UnknownNameError(
                f"There is no model {quote(name)}. The models are {listing(self._models, 20)}."
            )
        return self._models[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)

    @property
    def rivals(self) -> list[str]:
        """The models other than the baseline."""
        return list(self)[1:]

    @property
    def labels(self) -> list[Any]:
        return self._first.labels

    @property
    def positive(self) -> Any:
        return self._first.positive

    @property
    def rows(self) -> RowCount:
        return self.provenance.rows

    @property
    def level(self) -> float:
        return self._first.level

    @property
    def files(self) -> tuple[str, ...]:
        return self.provenance.files

    @property
    def is_joined(self) -> bool:
        """Whether the rows are at hand, and were matched by `id=`."""
        return self.provenance.origin is not None and self.provenance.origin.id is not None

    @property
    def metrics(self) -> list[Metric]:
        """The declarations of the metrics that the baseline and some other model can give."""
        others = {metric for name in self.rivals for metric in self[name].metrics}
        return [metric for metric in self._first.metrics if metric in others]

    @property
    def objective(self) -> str:
        """The metric that the report leads with: the user's own, or else ROC AUC or accuracy."""
        names, decision = [metric.name for metric in self.metrics], self._first.model.decision
        tuned = [decision.tuning.goal.objective.metric.name] if isinstance(decision, CrossFitted) else []
        scores = self._first.model.scores
        is_testable = scores is not None and scores.bins is None  # bins lose the pairing of scores
        ranked = [
            "cost",
            *tuned,
            *["roc_auc"] * (self._first.threshold is not None and is_testable),
            "accuracy",
        ]
        return next((name for name in ranked if name in names), "roc_auc")

    @property
    def notes(self) -> list[str]:
        """A note that holds for only some models names them."""
        owners: dict[str, list[str]] = {}
        for name, result in self.items():
            for note in result.notes:
                owners.setdefault(note, []).append(name)
        return [n if len(set(own)) == len(self) else f"For {listing(own)}: {n}" for n, own in owners.items()]

    @cached_property
    def groups(self) -> Mapping[Any, Comparison]:
        """With `by=`, the comparison within each group."""
        return _GroupComparisons(self)

    def difference(
        self,
        name: str | Metric,
        model: str | None = None,
        baseline: str | None = None,
        *,
        label: Any = None,
        average: str | None = None,
        interval: str | None = None,
        resamples: int | None = None,
        **options: Any,
    ) -> Difference:
        """A metric of `model` less that of `baseline`, which is by default the first model.

        The other arguments are those of `Evaluation.metric`.
        """
        question = questions.one(self._first.model.classes, name, label, average, options)
        return self._difference(question, *self._pair(model, baseline), interval, resamples)

    def differences(self, name: str | Metric, **arguments: Any) -> list[Difference]:
        """Each other model against the baseline, with p-values adjusted by Holm's method."""
        return _adjusted([self.difference(name, model, **arguments) for model in self.rivals])

    def group_differences(
        self,
        name: str | Metric,
        model: str | None = None,
        *,
        groups: Iterable[Any] | None = None,
        **arguments: Any,
    ) -> dict[Any, Difference]:
        """A model against the baseline in each group, or in these, with Holm's adjusted p-values."""
        names = list(self.groups if groups is None else groups)
        found = _adjusted([self.groups[group].difference(name, model, **arguments) for group in names])
        return dict(zip(names, found, strict=True))

    def every_difference(self) -> Iterator[Difference]:
        """For each metric that has an interval: of the positive class, or else its macro average."""
        for metric in self.metrics:
            if metric.no_interval is None:
                yield from self.differences(metric, average=self._first.average_for(metric))

    def changes(self, model: str | None = None, baseline: str | None = None) -> list[Change]:
        """For each class in which the two differ, the largest change first; at the thresholds as shown."""
        pairing, sign = self._pairing(*self._pair(model, baseline))
        joint = (pairing.same_data or pairing).joint
        before, after = (joint.codes[role] == joint.codes["actual"] for role in ("first", "second")[::sign])
        amount, size = joint.filled(joint.amount), len(self.labels)
        fixed, broken = (
            np.bincount(joint.codes["actual"], amount * rows, size).astype(amount.dtype)
            for rows in (after & ~before, before & ~after)
        )
        order = np.lexsort((-(fixed + broken), -np.abs(fixed - broken)))
        changed, labels = order[(fixed + broken)[order] > 0].tolist(), self.labels
        return [Change(labels[at], fixed[at].item(), broken[at].item()) for at in changed]

    def examples(
        self,
        change: str,
        model: str | None = None,
        baseline: str | None = None,
        *,
        limit: int | None = None,
        columns: Sequence[str] | None = None,
    ) -> pl.DataFrame:
        """The rows that a model has "fixed" or "broken", read again from the file or frame."""
        from fourfold.results.examples import change_examples

        model, baseline = self._pair(model, baseline)
        return change_examples(self[baseline], self[model], change, limit, columns)

    def first_changed(self, model: str, limit: int) -> dict[str, list[Any]]:
        """The ids, or else the numbers, of some "fixed" and "broken" rows; none if that would be slow."""
        origin = self.provenance.origin
        if origin is None or self.rows.read > _MOST_REREAD:
            return {}
        from fourfold.results.examples import changed_examples

        pair = Comparison({self.baseline: self._first, model: self[model]}, self.provenance)
        try:
            found = changed_examples(pair, [origin.id] if origin.id else [], limit)
        except InputError:  # the rows came through a pipe, or have changed
            return {}
        return {change: rows[:, -1].to_list() for (_, change), rows in found.items()}

    def check(self, *conditions: str | Sequence[str]) -> Checks:
        """Test each model but the baseline. "recall.drop <= 0.02" limits how much worse one may be."""
        return Checks(
            Check.of(
                c,
                self[name].metric(c.metric, **c.arguments),
                self._first.metric(c.metric, **c.arguments),
                name,
            )
            for c in conditions_in(conditions)
            for name in self.rivals
        )

    def with_intervals(self, interval: str | None = None, resamples: int | None = None) -> Comparison:
        """The same comparison, using this kind of interval for every metric that it fits."""
        return Comparison(
            {name: each.with_intervals(interval, resamples) for name, each in self.items()}, self.provenance
        )

    def to_dict(self) -> dict[str, Any]:
        """Each model's results and the differences, as strict JSON holds them."""
        from fourfold.views.comparison_records import document
        from fourfold.views.records import whole

        return whole(document(self))

    def to_frame(self) -> pl.DataFrame:
        """The differences from the baseline as a Polars frame, with a row for each model and metric."""
        from fourfold.views.comparison_records import as_frame

        return as_frame(self)

    def __repr__(self) -> str:
        from fourfold.views.terminal import comparison_text

        return comparison_text(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Comparison, (self._models, self.provenance)

    def _pair(self, model: str | None, baseline: str | None) -> tuple[str, str]:
        baseline = self.baseline if baseline is None else baseline
        if model is None:
            model, *more = (name for name in self if name != baseline)
            if more:
                raise InputError(
                    f"Say which model to set against {quote(baseline)}: {listing([model, *more], 20, 'or')}."
                )
        if self[model] is self[baseline]:
            raise InputError(f"A difference needs two models, not {quote(model)} twice.")
        return model, baseline

    def _pairing(self, model: str, baseline: str) -> tuple[Pairing, int]:
        """Either order shares one pairing, so that it gives the same p-value."""
        first, second = (name for name in self if name in (model, baseline))
        if (first, second) not in self._pairings:
            self._pairings[first, second] = Pairing(self[first].model, self[second].model)
        return self._pairings[first, second], 1 if second == model else -1

    def _difference(
        self, question: Question, model: str, baseline: str, interval: str | None, resamples: int | None
    ) -> Difference:
        pairing, sign = self._pairing(model, baseline)
        pairing = pairing.for_metric(question.metric)
        estimator = Subtraction(pairing, (baseline, model) if sign > 0 else (model, baseline), sign)
        method = self._first.method.adapted(
            interval, resamples, lambda usual: estimator.fits(question, usual)
        )
        return Difference(Answer(question, method, estimator, self._first.model.classes), model, baseline)


def _adjusted(differences: list[Difference]) -> list[Difference]:
    adjusted = holm(np.array([each.p_value for each in differences]))
    for each, p_value in zip(differences, adjusted.tolist(), strict=True):
        each.adjusted_p_value = p_value
    return differences


class _GroupComparisons(Mapping[Any, Comparison]):
    def __init__(self, whole: Comparison) -> None:
        self._whole, self._names = whole, whole[whole.baseline].groups

    def __getitem__(self, name: Any) -> Comparison:
        models = {model: result.groups[name] for model, result in self._whole.items()}
        own = models[self._whole.baseline].provenance
        return Comparison(models, replace(own, columns=self._whole.provenance.columns))

    def __iter__(self) -> Iterator[Any]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
