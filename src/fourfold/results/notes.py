"""What a reader should know about how a model's numbers came about."""

import math

import numpy as np

from fourfold.inference.blocks import renumbered
from fourfold.inference.question import Method, Question
from fourfold.inference.thresholds import FOLDS, REPEATS
from fourfold.metrics.catalogue import Metric
from fourfold.metrics.ranking import average_precision, roc_auc
from fourfold.results.model import Model
from fourfold.results.reasons import matrix_notes
from fourfold.wording import counted

_FEW_CLUSTERS = _FEW_ROWS = 20


def model_notes(model: Model, method: Method) -> list[str]:
    notes = [model.no_answers] if model.decision is None else []
    notes += [] if notes else matrix_notes(model.observed.sample.outcomes, model.classes)
    if model.decision is not None and model.cells is not model.answers:
        notes.append(_on_invalid_answers(model))
    if model.same_data is not None:
        notes.append(
            f"The matrix and its metrics are cross-fitted ({FOLDS} folds, {REPEATS} repeats): each row is "
            "judged at thresholds chosen without it, so cells may be fractions."
        )
    if model.scores is not None and model.scores.bins is not None:
        notes.append(_on_bins(model))
    if model.scores is not None and _ranks_backwards(model, method):
        notes.append(
            "ROC AUC is clearly under 0.5, so higher scores go with the other class. Check `positive=`, "
            "and whether the score runs the other way."
        )
    if may_be_confidence(model) and model.totals.sum() >= _FEW_ROWS:
        notes.append(
            "No score is below 0.5. If it is the confidence in the predicted class, convert it to the "
            "probability of the positive class first."
        )
    if (
        "cluster" in model.entries.codes
        and (count := renumbered(model.entries.codes["cluster"])[1]) < _FEW_CLUSTERS
    ):
        notes.append(f"With only {counted(count, 'cluster')}, the intervals are rough.")
    if model.shares is not None:
        notes.append(
            "Metrics that depend on prevalence describe the population given in `prevalence=`. "
            "The matrix, recall, specificity, likelihood ratios and tests are the sample's own."
        )
    return notes


def _on_invalid_answers(model: Model) -> str:
    answers = model.answers
    invalid = answers.filled(answers.rows) * (answers.codes["predicted"] == len(model.classes.labels))
    is_positive = answers.codes["actual"] == model.classes.positive
    misses = counted(invalid[is_positive].sum(), "miss", "misses")
    alarms = counted(invalid[~is_positive].sum(), "false alarm")
    return f"The matrix and its rates count invalid answers as mistakes: {misses} and {alarms}."


def may_be_confidence(model: Model) -> bool:
    """Whether answers were made from a single score that never leans against the positive class."""
    if model.scores is None or model.cut is None or len(model.scores.block) > 1:
        return False
    (scores,) = model.scores.block
    return bool(
        scores[:1000].min() >= 0.5 and scores.min() >= 0.5 and scores.max() <= 1 and model.totals.all()
    )


def _overall(model: Model, metric: Metric) -> Question:
    """Of the positive class, or else the macro average."""
    if model.classes.positive in model.observed_scores.scores.columns:
        return Question(metric, {}, classes=np.array([model.classes.positive]))
    return Question(metric, {}, "macro")


def _on_bins(model: Model) -> str:
    bounds = []
    for metric in roc_auc, average_precision:
        question = _overall(model, metric)
        found = model.estimator(question).error_bounds(question)
        bounds.append(_rounded_up(math.nan if found is None else float(found[0])))
    scores = model.observed_scores.scores
    is_alone = len(scores.columns) == len(scores.entries.scores) == 1
    return (
        "There are too many distinct scores to keep, so they were put in bins. That moves ROC AUC by at most "
        f"{bounds[0]}, and average precision and PR AUC by at most {bounds[1]}. Other metrics of the scores "
        f"are approximate too{', but the matrix is exact' * (model.decision is not None)}."
    ) + " Intervals that need whole rows of scores are left out; raise `max_scores=` for them." * (
        not is_alone
    )


def _rounded_up(bound: float) -> str:
    if not bound > 0:
        return "0"
    unit = 10 ** (math.floor(math.log10(bound)) - 1)
    return f"{math.ceil(bound / unit) * unit:.1e}"


def _ranks_backwards(model: Model, method: Method) -> bool:
    inference, question = model.observed_scores, _overall(model, roc_auc)
    values = inference.values(question)
    return bool(values[0] < 0.5 and inference.bounds(question, values, Method(method.level)).high[0] < 0.5)
