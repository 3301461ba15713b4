"""Two models on the same rows, each of which has several labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from fourfold.analysis.pairing import Pairing
from fourfold.analysis.predictions import Predictions
from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.inference import of_scores
from fourfold.inference.design import Design
from fourfold.inference.differences import Contrast, Pair
from fourfold.inference.estimator import Inference
from fourfold.inference.question import Method, Question
from fourfold.labels.classes import Classes
from fourfold.tasks.multilabel.inference import in_any_order, is_of_rows
from fourfold.tasks.multilabel.outcomes import MISSED, LabelOutcomes
from fourfold.tasks.multilabel.predictions import LabelSetPredictions
from fourfold.wording import quote

LUCK_UNKNOWN = (
    "Tuned thresholds add chance of their own, so differences in exact match, Hamming loss and samples "
    "averages of the answers have no interval."
)


class LabelSetPairing(Pairing):
    models: tuple[LabelSetPredictions, LabelSetPredictions]

    def sides(self, question: Question) -> Sequence[Inference]:
        return [
            each.observed_scores if question.metric.needs_scores else each.inference for each in self.models
        ]

    def contrast(self, question: Question, value: float, method: Method) -> Contrast:
        tuned = [model for model in self.models if model.goal is not None]
        if question.metric.needs_scores or not tuned:
            return super().contrast(question, value, method)
        if is_of_rows(question):
            return Contrast.none(LUCK_UNKNOWN)
        # Equally good scores get different thresholds by chance, and so different recalls.
        luck = sum(model.inference.variance_over(question, _other_tables(model)) for model in tuned)
        first, second = self.sides(question)
        for_resampling = partial(self.for_resampling, first.design, question)
        return Pair(first, second, question, method, for_resampling, luck).contrast(value)

    def are_copies(self, question: Question) -> bool:
        if question.metric.needs_scores:
            return super().are_copies(question)
        first, second = (model.label_outcomes.matrix for model in self.models)
        return not (first != second).nnz

    def for_resampling(self, design: Design, question: Question) -> Design:
        return self._scores_in_any_order if question.metric.needs_scores else self._rows_in_any_order

    @cached_property
    def _scores_in_any_order(self) -> Design:
        first, second = (model.observed_scores.design for model in self.models)
        blocks = {**first.entries.scores, **second.entries.scores}
        return of_scores.in_any_order(first.of(replace(first.entries, scores=blocks)), list(blocks))

    @cached_property
    def _rows_in_any_order(self) -> Design:
        return in_any_order(self.models[0].inference.design, [model.label_outcomes for model in self.models])


def _other_tables(model: LabelSetPredictions) -> Floats:
    """Shaped (4, draw, label): at the thresholds that other samples might have given."""
    tables = list(model.label_outcomes.tables.T)
    for position, each in zip(model.observed_scores.scores.columns, model.thresholds or (), strict=True):
        if each.other_tables is not None:
            tables[position] = each.other_tables
    return np.array(np.broadcast_arrays(*map(np.atleast_2d, tables))).T


def on_same_rows(models: Mapping[str, Any]) -> dict[str, Predictions]:
    """With the labels of all the models, if they agree on every row's truth, weight, group and cluster."""
    names: dict[Any, Any] = {}
    for own in models.values():
        names |= {
            key: label
            for key, label in zip(own.classes.keys, own.classes.labels, strict=True)
            if key not in names
        }
    # They are not `listed`, or a label that only some models predict would lower only their averages.

    classes = Classes(list(names.values()), list(names))
    aligned = {name: _with_classes(own, classes, model) for model, (name, own) in enumerate(models.items())}
    (baseline, first), *others = aligned.items()
    for name, own in others:
        if not _have_same_rows(first, own):
            raise InputError(
                f"{quote(baseline)} and {quote(name)} are not of the same rows. Both need the same "
                "actual labels, weights, groups and clusters, in the same order, with the same rows left out."
            )
    return dict(aligned)


def _with_classes(own: LabelSetPredictions, classes: Classes, model: int) -> LabelSetPredictions:
    from scipy.sparse import csr_array

    matrix, positions = (
        own.label_outcomes.matrix,
        np.array([classes.positions[key] for key in own.classes.keys]),
    )
    moved = csr_array(
        (matrix.data, positions[matrix.indices], matrix.indptr), (matrix.shape[0], len(classes.keys))
    )
    outcomes = LabelOutcomes(moved.sorted_indices(), own.label_outcomes.weight)
    scores = own.scores and own.scores.of_model(model, positions, len(classes.keys))
    return replace(own, classes=classes, label_outcomes=outcomes, scores=scores)


def _have_same_rows(first: LabelSetPredictions, second: LabelSetPredictions) -> bool:
    def truth(own: LabelSetPredictions) -> list[Any]:
        outcomes, entries = own.label_outcomes, own.entries
        is_actual = outcomes.matrix.data & MISSED > 0  # which a label that was found has too
        shared = [entries.codes[role] for role in sorted(entries.codes, key=str)]
        return [
            outcomes.row[is_actual],
            outcomes.matrix.indices[is_actual],
            entries.filled(entries.weight),
            *shared,
        ]

    return first.entries.codes.keys() == second.entries.codes.keys() and all(
        map(np.array_equal, truth(first), truth(second), strict=True)
    )
