"""Two models on the same rows: the difference in a metric, with its interval and its test."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from fourfold.analysis.decisions import CrossFitted
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.subtraction import Subtraction
from fourfold.analysis.tabulation import as_mistakes, has_other
from fourfold.arrays import Array, Floats
from fourfold.errors import InputError
from fourfold.inference import procedures
from fourfold.inference.binned import NEEDS_ROWS
from fourfold.inference.design import Design
from fourfold.inference.differences import Contrast, Pair, corrected_t
from fourfold.inference.estimator import Inference
from fourfold.inference.of_labels import LabelInference
from fourfold.inference.of_scores import in_any_order, suits_interval
from fourfold.inference.question import Method, Question
from fourfold.inference.subsets import OnAnsweredRows, is_answered
from fourfold.inputs.roles import ACTUAL, PREDICTED, SAMPLING, Role
from fourfold.metrics.catalogue import Metric
from fourfold.summaries.summary import Summary

JOINT = (ACTUAL, Role("predicted", 0), Role("predicted", 1))


class Pairing:
    """Two models on the same entries."""

    def __init__(self, first: Predictions, second: Predictions) -> None:
        self.models = first, second
        self._of_labels: dict[bool, list[Inference]] = {}
        self._in_any_order: dict[Design, Design] = {}

    @cached_property
    def answer_other_rows(self) -> bool:
        """Whether one model abstains on a row that the other answers. They are then paired on all rows."""
        if all(model.with_abstentions is None for model in self.models):
            return False
        entries = self.models[0].on_all_rows.entries
        first, second = (is_answered(entries, model.abstained) for model in self.models)
        return not np.array_equal(first, second)

    @property
    def _paired(self) -> list[Predictions]:
        return [model.on_all_rows if self.answer_other_rows else model for model in self.models]

    @cached_property
    def joint(self) -> Summary:
        entries = self._paired[0].entries
        for role, model in zip(JOINT[1:], self._paired, strict=True):
            entries = model.decide(entries)
            answers = entries.codes[PREDICTED]
            if has_other(entries, model.classes):
                answers = as_mistakes(entries.codes[ACTUAL], answers, model.classes)
            entries = entries.with_codes({role: answers})
        return entries.cells((*JOINT, *SAMPLING, *(each.abstained for each in self.models if each.abstained)))

    @cached_property
    def same_data(self) -> Pairing | None:
        first, second = self.models
        tuned = first.same_data or second.same_data
        return None if tuned is None else Pairing(first.same_data or first, second.same_data or second)

    def changes(self) -> tuple[Array, Array]:
        """For each actual class, the rows that only the second model gets right, and only the first."""
        joint = (self.same_data or self).joint
        before, after = (joint.codes[role] == joint.codes[ACTUAL] for role in JOINT[1:])
        amount, size = joint.filled(joint.amount), len(self.models[0].classes.labels)
        fixed, broken = (
            np.bincount(joint.codes[ACTUAL], amount * rows, size).astype(amount.dtype)
            for rows in (after & ~before, before & ~after)
        )
        return fixed, broken

    def for_metric(self, metric: Metric) -> Pairing:
        """The pairing of the models whose matrices the metric's formula takes."""
        first, second = (model.for_metric(metric) for model in self.models)
        return self if (first, second) == self.models else Pairing(first, second)

    def sides(self, question: Question) -> Sequence[Inference]:
        """Each model's inference, on entries that the two share."""
        is_reweighted = self.models[0].is_reweighted(question)
        if question.metric.needs_scores:
            each = (
                model.population_scores if is_reweighted else model.observed_scores for model in self.models
            )
            sides: list[Inference] = [own.for_question(question) for own in each]
            return self._on_all_rows(sides, self._paired[0].observed_scores.design)
        if is_reweighted not in self._of_labels:
            design, sides = self._paired[0].design.of(self.joint), []
            for model, role in zip(self.models, JOINT[1:], strict=True):
                own = design
                if self.answer_other_rows:
                    own = design.of(self.joint.take(is_answered(self.joint, model.abstained)))
                sides.append(
                    LabelInference((model.population if is_reweighted else model.observed).sample, own, role)
                )
            self._of_labels[is_reweighted] = self._on_all_rows(sides, design)
        return self._of_labels[is_reweighted]

    def _on_all_rows(self, sides: list[Inference], design: Design) -> list[Inference]:
        if not self.answer_other_rows:
            return sides
        return [
            OnAnsweredRows(own, design, model.abstained)
            for own, model in zip(sides, self.models, strict=True)
        ]

    def contrast(self, question: Question, value: float, method: Method) -> Contrast:
        """Of the second model less the first."""
        if question.metric.needs_scores and self.models[0].observed_scores.scores.bins is not None:
            return Contrast.none(f"A paired interval {NEEDS_ROWS}")
        first, second = self.sides(question)
        if method.interval is None and (same := _linear_source(first, second, question)):
            return self.contrast(same[0], value / same[1], method).times(same[1])
        # Equally good scores get different thresholds by chance, and so different recalls.
        luck = 0.0 if question.metric.needs_scores else sum(_luck(model, question) for model in self.models)
        for_resampling = partial(self.for_resampling, first.design, question)
        is_audit = any(model.design_of_all and model.design_of_all.is_audit for model in self.models)
        found = Pair(first, second, question, method, for_resampling, luck, is_audit).contrast(value)
        if found.procedure is None and found.p_value == 1 and self.are_copies(question):
            return Contrast.of(0, 0, 1, procedures.COPIES)
        return found

    def are_copies(self, question: Question) -> bool:
        if question.metric.needs_scores:
            first, second = (model.observed_scores.scores.block for model in self.models)
            return np.array_equal(first, second)
        joint = (self.same_data or self).joint
        return np.array_equal(joint.codes[JOINT[1]], joint.codes[JOINT[2]])

    def for_resampling(self, design: Design, question: Question) -> Design:
        """The sides' design, such that the order of the rows changes no draw."""
        if not question.metric.needs_scores:
            return design
        if design not in self._in_any_order:
            roles = [model.observed_scores.scores.role for model in self.models]
            self._in_any_order[design] = in_any_order(design, roles)
        return self._in_any_order[design]


def _linear_source(first: Inference, second: Inference, question: Question) -> tuple[Question, float] | None:
    """A metric of which this one is a multiple plus a constant, and the multiple. They have one test."""
    sources = [each.source_of(question) for each in (first, second) if isinstance(each, LabelInference)]
    if not sources or sources[0] is None or sources[1] is None:
        return None
    rises = np.diff([source.transform(np.array([0.25, 0.5, 0.75])) for source in sources if source])
    is_linear = abs(rises[0, 0]) > 1e-12 and np.allclose(rises, rises[0, 0], 1e-9, 0)
    return (sources[0].question, 4 * float(rises[0, 0])) if is_linear else None


def _luck(model: Predictions, question: Question) -> float:
    """The variance of a metric over the thresholds that other samples might have given."""
    if not isinstance(model.decision, CrossFitted):
        return 0
    sample = model.estimator(question).sample
    values = question.of(sample.outcomes_of(model.decision.tuning.other_matrices()), sample)
    return float(values[np.isfinite(values)].var()) if np.isfinite(values).any() else 0


class PairedSubtraction(Subtraction):
    """The pairing's second model less its first, or with a `sign` of -1 the other way round."""

    def __init__(self, pairing: Pairing, names: Sequence[str], sign: int) -> None:
        super().__init__(pairing.models[::sign], names[::sign])
        self.pairing, self.sign = pairing, sign

    def fits(self, question: Question, interval: str) -> bool:
        if interval == "exact" and not question.metric.needs_scores and self.parts[0].outcomes is not None:
            return self.pairing.sides(question)[0].shared_rows(question) is not None
        return suits_interval(question, interval)

    def is_exact(self, question: Question) -> bool:
        return self.pairing.same_data is None and super().is_exact(question)

    def contrast(self, question: Question, value: float, method: Method) -> Contrast:
        weighs_classes = self.parts[0].is_reweighted(question) or question.options.get("pairs") == "ovo"
        if question.metric.needs_scores and weighs_classes and self.pairing.answer_other_rows:
            return super().contrast(question, value, method)  # each model gives a row another weight
        return self.pairing.contrast(question, self.sign * value, method).times(self.sign)


class FoldSubtraction(Subtraction):
    """The mean over the folds of a cross-validation, of the second model less the first."""

    def values(self, question: Question) -> Floats:
        pooled, differences = super().values(question), self._differences(question)
        return pooled if len(differences) < 2 else np.array([differences.mean()])

    def check(self, question: Question, method: Method) -> None:
        if method.interval is not None:
            raise InputError(
                "Across folds, models are compared by the corrected resampled t test. Leave out `interval=`."
            )

    def fits(self, question: Question, interval: str) -> bool:
        return False

    def contrast(self, question: Question, value: float, method: Method) -> Contrast:
        differences, folds = self._differences(question), self.parts[0].folds
        if len(differences) < 2 or folds is None:
            return Contrast.none("Fewer than two folds have the rows that it needs.")
        return corrected_t(differences, folds.test_to_training, method)

    def _differences(self, question: Question) -> Floats:
        """In the folds where both values are finite."""
        first, second = (part.folds.values(question)[:, 0] for part in self.parts if part.folds)
        with np.errstate(invalid="ignore"):
            return (second - first)[np.isfinite(second - first)]
