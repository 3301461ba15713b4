"""The result of comparing models on the same rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fourfold.analysis.answer import Answer
from fourfold.analysis.decisions import CrossFitted
from fourfold.analysis.pairing import FoldSubtraction, PairedSubtraction, Pairing
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.record import Analysis
from fourfold.analysis.refitted import RefittedPredictions
from fourfold.analysis.subtraction import Subtraction
from fourfold.errors import InputError, UnknownNameError
from fourfold.inference.differences import holm
from fourfold.inference.question import Question
from fourfold.metrics.catalogue import Metric
from fourfold.results.checks import Check, Checks, conditions_in
from fourfold.results.difference import Difference
from fourfold.results.evaluation import Evaluation
from fourfold.results.groups import Groups
from fourfold.results.multilabel import Multilabel
from fourfold.results.plan import Plan, plan_of
from fourfold.results.result import Result
from fourfold.results.tasks import Boxes, Masks, Spans
from fourfold.results.validation import Validation
from fourfold.tasks.boxes.curves import BoxPredictions
from fourfold.tasks.masks.predictions import MaskPredictions
from fourfold.tasks.multilabel.predictions import LabelSetPredictions
from fourfold.tasks.spans import SpanPredictions
from fourfold.wording import listing, quote

if TYPE_CHECKING:
    import polars as pl


class Change(NamedTuple):
    """The rows of one actual class that a model gets right and the baseline wrong, and the reverse."""

    label: Any
    fixed: float
    broken: float


class Comparison(Result, Mapping[str, Evaluation]):
    """Each model's evaluation by its name. The first is the baseline. `print()` it for the report."""

    @cached_property
    def _models(self) -> dict[str, Evaluation]:
        return {name: evaluation_of(self.analysis.of_model(name)) for name in self.analysis.predictions}

    @cached_property
    def _pairings(self) -> dict[tuple[str, str], Pairing]:
        return {}

    @property
    def baseline(self) -> str:
        return next(iter(self._models))

    @property
    def _first(self) -> Evaluation:
        return self._models[self.baseline]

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
    def is_joined(self) -> bool:
        """Whether the rows in `first_changed` go by the `id=` that matched them."""
        return any(rows.are_ids for rows in self.analysis.changed.values())

    @property
    def metrics(self) -> list[Metric]:
        """The declarations of the metrics that the baseline and some other model can give."""
        others = {metric for name in self.rivals for metric in self[name].metrics}
        return [metric for metric in self._first.metrics if metric in others]

    @property
    def objective(self) -> str:
        """The metric that the report leads with: the user's own, or else ROC AUC or accuracy."""
        first, candidates = self.analysis.first, ["cost"]
        if isinstance(first.decision, CrossFitted):
            candidates.append(first.decision.tuning.goal.objective.metric.name)
        if first.cut is not None and first.scores is not None and first.scores.bins is None:
            candidates.append("roc_auc")  # bins lose the pairing of scores, and so the test
        shared = {metric.name for metric in self.metrics}
        return next((name for name in (*candidates, "accuracy", "f1") if name in shared), "roc_auc")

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
        return Groups(self.analysis, Comparison)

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
        question, interval = self.analysis.first.questions.in_text(
            name, label=label, average=average, interval=interval, **options
        )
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

    def plan(
        self,
        name: str | Metric,
        model: str | None = None,
        *,
        margin: float | None = None,
        above: float | None = None,
        below: float | None = None,
        power: float | None = None,
        expect: float | None = None,
    ) -> Plan:
        """The rows that it takes to tell a model from the baseline, if this is the pilot.

        The arguments are those of `ff.plan`, for the model's metric less the baseline's. By default the aim
        is to detect the difference in `expect`, or else the pilot's own. With `power`, `margin` is the
        difference to detect.
        """
        if self.analysis.first.folds is not None:
            raise InputError("Folds share their training rows, so they are no pilot for a larger test set.")
        difference = self.difference(name, model, average=self._first.average_for(name))
        if margin is not None and power is not None and expect is None:
            margin, expect = None, margin
        if margin is None and above is None and below is None:
            is_lower = (expect if isinstance(expect, int | float) else difference.value) < 0
            above, below = (None, 0) if is_lower else (0, None)
        return plan_of(self, difference, expect, margin=margin, above=above, below=below, power=power)

    def every_difference(self) -> Iterator[Difference]:
        """For each metric that has an interval: of the positive class, or else its macro average."""
        asked = [
            (metric, self._first.average_for(metric)) for metric in self.metrics if not metric.no_interval
        ]
        if self.task.headline:
            asked += [(each.metric, each.average) for each in self._first.headline() if each.label is None]
        for metric, average in dict.fromkeys(asked):
            yield from self.differences(metric, average=average)

    def changes(self, model: str | None = None, baseline: str | None = None) -> list[Change]:
        """For each class in which the two differ, the largest change first; at the thresholds as shown."""
        pairing, sign = self._pairing(*self._pair(model, baseline))
        if self.analysis.encoding is None:
            raise InputError("These results were made apart, so it is not known which rows changed.")
        fixed, broken = pairing.changes()[::sign]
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
        from fourfold.analysis.examples import change_examples

        model, baseline = self._pair(model, baseline)
        return change_examples(self.analysis, baseline, model, change, limit, columns)

    def has_changes(self, model: str) -> bool:
        """Whether `changes` can say which rows a model has fixed and broken."""
        return self.analysis.encoding is not None and self[model].has_matrix and self._first.has_matrix

    def first_changed(self, model: str) -> dict[str, list[Any]]:
        """The ids, or else the numbers, of the first "fixed" and "broken" rows, if they were looked for."""
        group = self.analysis.group
        return {
            change: rows.first(group)
            for (name, change), rows in self.analysis.changed.items()
            if name == model
        }

    def check(self, *conditions: str | Sequence[str]) -> Checks:
        """Test each model but the baseline. "recall.drop <= 0.02" limits how much worse one may be."""
        return Checks(
            Check.of(
                c,
                self[name].metric(c.metric, **c.arguments),
                self._first.metric(c.metric, **c.arguments),
                name,
            )
            for c in conditions_in(conditions, self._first.averages)
            for name in self.rivals
        )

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
            self._pairings[first, second] = self.task.pairing(
                self.analysis.predictions[first], self.analysis.predictions[second]
            )
        return self._pairings[first, second], 1 if second == model else -1

    def _difference(
        self, question: Question, model: str, baseline: str, interval: str | None, resamples: int | None
    ) -> Difference:
        pairing, sign = self._pairing(model, baseline)
        estimator: Subtraction
        if self.analysis.first.folds is None:
            estimator = PairedSubtraction(
                pairing.for_metric(question.metric), (baseline, model)[::sign], sign
            )
        else:
            estimator = FoldSubtraction(pairing.models[::sign], (baseline, model))
        method = self.method.adapted(interval, resamples, lambda usual: estimator.fits(question, usual))
        return Difference(Answer(question, method, estimator, self.analysis.first.classes), model, baseline)


def _adjusted(differences: list[Difference]) -> list[Difference]:
    adjusted = holm(np.array([each.p_value for each in differences]))
    for each, p_value in zip(differences, adjusted.tolist(), strict=True):
        each.adjusted_p_value = p_value
    return differences


def evaluation_of(analysis: Analysis) -> Evaluation:
    """The kind of result that suits one model's predictions."""
    kinds = (kind for predictions, kind in _RESULTS.items() if isinstance(analysis.first, predictions))
    return next(kinds, Evaluation)(analysis)


_RESULTS: dict[type[Predictions], type[Evaluation]] = {
    RefittedPredictions: Validation,
    LabelSetPredictions: Multilabel,
    MaskPredictions: Masks,
    SpanPredictions: Spans,
    BoxPredictions: Boxes,
}
