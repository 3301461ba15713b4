"""What a reader should know about how a model's numbers came about."""

import math

import numpy as np

from fourfold.analysis.predictions import Predictions
from fourfold.analysis.reasons import matrix_notes
from fourfold.analysis.thresholds import FOLDS, REPEATS
from fourfold.inference.design import Design
from fourfold.inference.question import Method, Question
from fourfold.inputs.roles import ACTUAL, PREDICTED
from fourfold.metrics.catalogue import Metric
from fourfold.metrics.ranking import average_precision, roc_auc
from fourfold.wording import counted

_FEW_CLUSTERS = _FEW_ROWS = 20


def notes_on(predictions: Predictions, method: Method, unit: str) -> list[str]:
    """`unit` is what a cluster is called."""
    notes = [predictions.no_answers] if predictions.decision is None else []
    notes += notes_on_matrix(predictions)
    if predictions.scores is not None and predictions.scores.bins is not None:
        notes.append(_on_bins(predictions))
    if ranks_backwards(predictions, method):
        other = "higher" if predictions.observed_scores.scores.sign < 0 else "lower"
        notes.append(f'ROC AUC is clearly under 0.5. Check `positive=`, or set `direction="{other}"`.')
    if may_be_confidence(predictions) and predictions.totals.sum() >= _FEW_ROWS:
        notes.append(
            "No score is below 0.5. If it is the confidence in the predicted class, give it as "
            "`confidence=`, beside `predicted=`."
        )
    notes += notes_on_clusters(predictions, unit)
    if predictions.shares is not None:
        notes.append(
            "Metrics that depend on prevalence describe the population given in `prevalence=`. "
            "The matrix, recall (sensitivity), specificity, likelihood ratios and tests are the sample's own."
        )
    return notes


def notes_on_matrix(predictions: Predictions) -> list[str]:
    """What is in its cells, and what is not."""
    notes = []
    if predictions.decision is not None:
        notes = matrix_notes(predictions.observed.sample.outcomes, predictions.classes)
        if predictions.cells is not predictions.answers:
            notes.append(_on_invalid_answers(predictions))
    if predictions.abstentions:
        rows = counted(predictions.abstentions, "row, which is", "rows, which are")
        notes.append(
            f"The model abstained on {rows} left out of the matrix and of every metric but the share "
            "answered."
        )
    if predictions.same_data is not None:
        notes.append(
            f"The matrix and its metrics are cross-fitted ({FOLDS} folds, {REPEATS} repeats): each row is "
            "judged at thresholds chosen without it, so cells may be fractions."
        )
    return notes


def notes_on_clusters(predictions: Predictions, unit: str) -> list[str]:
    design = Design(predictions.entries)
    if len(design.entries) and design.is_clustered and design.clusters < _FEW_CLUSTERS:
        return [f"With only {counted(design.clusters, unit)}, the intervals are rough."]
    return []


def _on_invalid_answers(predictions: Predictions) -> str:
    answers = predictions.answers
    invalid = answers.filled(answers.rows) * (answers.codes[PREDICTED] == len(predictions.classes.labels))
    is_positive = answers.codes[ACTUAL] == predictions.classes.positive
    misses = counted(invalid[is_positive].sum(), "miss", "misses")
    alarms = counted(invalid[~is_positive].sum(), "false alarm")
    return f"The matrix and its rates count invalid answers as mistakes: {misses} and {alarms}."


def may_be_confidence(predictions: Predictions) -> bool:
    """Whether answers were made from a single score that never leans against the positive class."""
    if predictions.scores is None or predictions.cut is None or len(predictions.scores.columns) > 1:
        return False
    (scores,) = predictions.scores.block
    return bool(
        scores[:1000].min() >= 0.5 and scores.min() >= 0.5 and scores.max() <= 1 and predictions.totals.all()
    )


def _overall(predictions: Predictions, metric: Metric) -> Question:
    """Of the positive class, or else the macro average."""
    if predictions.classes.positive in predictions.observed_scores.scores.columns:
        return Question(metric, {}, classes=np.array([predictions.classes.positive]))
    return Question(metric, {}, "macro")


def _on_bins(predictions: Predictions) -> str:
    if predictions.observed_scores.scores.not_ranked:
        return "There are too many distinct scores to keep, so they were put in bins."
    bounds = []
    for metric in roc_auc, average_precision:
        question = _overall(predictions, metric)
        found = predictions.estimator(question).error_bounds(question)
        bounds.append(_rounded_up(math.nan if found is None else float(found[0])))
    exact_part = "" if predictions.decision is None else ", but the matrix is exact"
    note = (
        "There are too many distinct scores to keep, so they were put in bins. That moves ROC AUC by at most "
        f"{bounds[0]}, and average precision and PR AUC by at most {bounds[1]}. Other metrics of the scores "
        f"are approximate too{exact_part}."
    )
    if len(predictions.observed_scores.scores.columns) > 1 or len(predictions.entries.score_classes) > 1:
        note += " Intervals that need whole rows of scores are left out; raise `max_scores=` for them."
    return note


def _rounded_up(bound: float) -> str:
    if not bound > 0:
        return "0"
    unit = 10 ** (math.floor(math.log10(bound)) - 1)
    return f"{math.ceil(bound / unit) * unit:.1e}"


def ranks_backwards(predictions: Predictions, method: Method) -> bool:
    """Whether the upper limit of ROC AUC is under 0.5."""
    if predictions.scores is None or predictions.scores.not_ranked or predictions.scores.role.kind != "score":
        return False
    inference, question = predictions.observed_scores, _overall(predictions, roc_auc)
    values = inference.values(question)
    return bool(values[0] < 0.5 and inference.bounds(question, values, Method(method.level)).high[0] < 0.5)
