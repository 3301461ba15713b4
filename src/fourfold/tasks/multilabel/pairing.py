"""Two models on the same rows, each of which has several labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.analysis.pairing import Pairing
from fourfold.analysis.predictions import Predictions
from fourfold.errors import InputError
from fourfold.inference.design import Design
from fourfold.inference.question import Question
from fourfold.labels.classes import Classes
from fourfold.tasks.multilabel.inference import LabelSetInference, in_any_order
from fourfold.tasks.multilabel.outcomes import MISSED, LabelOutcomes
from fourfold.tasks.multilabel.predictions import LabelSetPredictions
from fourfold.wording import quote


class LabelSetPairing(Pairing):
    models: tuple[LabelSetPredictions, LabelSetPredictions]

    def sides(self, question: Question) -> Sequence[LabelSetInference]:
        return [model.inference for model in self.models]

    def are_copies(self, question: Question) -> bool:
        first, second = (model.label_outcomes.matrix for model in self.models)
        return not (first != second).nnz

    def for_resampling(self, design: Design, question: Question) -> Design:
        return self._rows_in_any_order

    @cached_property
    def _rows_in_any_order(self) -> Design:
        return in_any_order(self.models[0].inference.design, [model.label_outcomes for model in self.models])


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
    aligned = {name: _with_classes(own, classes) for name, own in models.items()}
    (baseline, first), *others = aligned.items()
    for name, own in others:
        if not _have_same_rows(first, own):
            raise InputError(
                f"{quote(baseline)} and {quote(name)} are not of the same rows. Both need the same "
                "actual labels, weights, groups and clusters, in the same order, with the same rows left out."
            )
    return dict(aligned)


def _with_classes(own: LabelSetPredictions, classes: Classes) -> LabelSetPredictions:
    from scipy.sparse import csr_array

    matrix, positions = (
        own.label_outcomes.matrix,
        np.array([classes.positions[key] for key in own.classes.keys]),
    )
    moved = csr_array(
        (matrix.data, positions[matrix.indices], matrix.indptr), (matrix.shape[0], len(classes.keys))
    )
    return replace(
        own, classes=classes, label_outcomes=LabelOutcomes(moved.sorted_indices(), own.label_outcomes.weight)
    )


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
