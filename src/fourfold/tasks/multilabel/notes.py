"""What a reader should know about the averages and the thresholds of rows with several labels."""

import numpy as np

from fourfold.analysis.thresholds import FOLDS, REPEATS
from fourfold.arrays import Mask
from fourfold.tasks.multilabel.predictions import NO_THRESHOLD, LabelSetPredictions
from fourfold.wording import counted, listing

_COUNTS_AS_ZERO = "In averages, the undefined {} counts as 0."
_PASSED_OVER = "Macro averages pass over such labels."


def notes_on_answers(predictions: LabelSetPredictions) -> list[str]:
    if not predictions.has_answers:
        return [NO_THRESHOLD]
    outcomes = predictions.label_outcomes
    tp, fn, fp, _ = outcomes.tables
    actual, predicted = tp + fn > 0, tp + fp > 0
    if_never_actual = _COUNTS_AS_ZERO.format("recall") if predictions.classes.listed else _PASSED_OVER
    notes = [
        *_on_labels(predictions, actual & ~predicted, "never predicted", _COUNTS_AS_ZERO.format("precision")),
        *_on_labels(predictions, predicted & ~actual, "predicted but never actual", if_never_actual),
        *_on_labels(predictions, ~actual & ~predicted, "in no row at all", _PASSED_OVER),
    ]
    if empty := int(np.count_nonzero(np.diff(outcomes.matrix.indptr) == 0)):
        notes.append(
            f"{counted(empty, 'row rightly has', 'rows rightly have')} no labels. That is an exact "
            "match, and has no part in the samples averages of recall, precision and F1."
        )
    if predictions.goal is not None:
        notes.append(
            f"The tables and their metrics are cross-fitted ({FOLDS} folds, {REPEATS} repeats): each row is "
            "judged at thresholds chosen without it."
        )
    return notes


def notes_on_scores(predictions: LabelSetPredictions) -> list[str]:
    if (scores := predictions.scores) is None:
        return []
    is_scored, notes = np.isin(np.arange(scores.size), list(scores.columns)), []
    for chosen, fact, metrics in (
        (is_scored & (scores.totals == 0), "scored but never actual", "ROC AUC and average precision"),
        (scores.in_every_row, "actual in every row", "ROC AUC"),
    ):
        effect = f"The macro and weighted averages of {metrics} pass over such labels."
        notes += _on_labels(predictions, chosen, fact, effect)
    if predictions.goal is not None and predictions.thresholds is not None:
        is_untuned = np.zeros(scores.size, bool)
        is_untuned[list(scores.columns)] = [each.range is None for each in predictions.thresholds]
        effect = "A label that no row has is never given, and one that every row has always is."
        notes += _on_labels(predictions, is_untuned, "without a tuned threshold", effect)
    for is_undefined, fact, metrics in (
        (~scores.truth.any(axis=0), "no actual label", "averages of ROC AUC and average precision pass"),
        (scores.truth.all(axis=0), "every label", "average of ROC AUC passes"),
    ):
        if rows := int(np.count_nonzero(is_undefined)):
            notes.append(
                f"{counted(rows, 'row has', 'rows have')} {fact}. The samples {metrics} over such rows."
            )
    return notes


def _on_labels(predictions: LabelSetPredictions, chosen: Mask, fact: str, effect: str) -> list[str]:
    names = [predictions.classes.labels[position] for position in np.flatnonzero(chosen).tolist()]
    if not names:
        return []
    return [f"{counted(len(names), 'label is', 'labels are')} {fact}: {listing(names)}. {effect}"]
