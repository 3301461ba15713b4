"""The results that a test can give, where they are more than positive and negative."""

from typing import Any

import numpy as np

from fourfold.analysis.flagging import flagging
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.record import Analysis
from fourfold.inputs.roles import PREDICTED
from fourfold.labels.classes import Classes
from fourfold.labels.digests import private_answers, shown
from fourfold.metrics.per_class import lr_positive
from fourfold.spelling import key_of

MOST_LEVELS = 12


def levels_of(analysis: Analysis) -> dict[Any, Predictions]:
    """If there are 3 to 12: each level, from the most positive, as a test that flags just its rows."""
    positive = analysis.first.classes.positive
    if positive is None:
        return {}
    return _of_scores(analysis.first, positive) or _of_answers(analysis, positive)


def _of_scores(predictions: Predictions, positive: int) -> dict[Any, Predictions]:
    """A grade, such as 1 to 5."""
    scores = predictions.scores
    if scores is None or positive not in scores.columns or scores.bins or scores.not_ranked:
        return {}
    grades = scores.ranking(positive).distinct[::-1]
    # In a small sample a continuous score has few values too, but they do not repeat.
    if not 2 < len(grades) <= min(MOST_LEVELS, scores.entries.row_count / 2) or not np.isfinite(grades).all():
        return {}
    own, _ = next(scores.sides(positive, scores.entries))
    return {
        key_of(str(scores.sign * grade)): flagging(predictions, positive, scores.entries, own == grade)
        for grade in grades
    }


def _of_answers(analysis: Analysis, positive: int) -> dict[Any, Predictions]:
    """Words such as "low" and "high", as they were read. The matrix has only what they stand for."""
    predictions, source, encoding = analysis.first.on_all_rows, analysis.recipe, analysis.encoding
    if source is None or encoding is None or source.collapses or predictions.folds is not None:
        return {}
    summary = source.summary
    if PREDICTED not in summary.codes or summary.bins is not None:
        return {}
    entries, kept = encoding.apply_with_mask(summary)
    raw = summary.codes[PREDICTED] if kept is None else summary.codes[PREDICTED][kept]
    used = np.flatnonzero(np.bincount(raw))
    answers = [summary.vocabularies[PREDICTED].values[code] for code in used.tolist()]
    codes_by_name: dict[Any, list[int]] = {}
    for code, name in zip(used.tolist(), _names(answers, analysis), strict=True):
        codes_by_name.setdefault(name, []).append(code)
    if not 2 < len(codes_by_name) <= MOST_LEVELS:
        return {}
    levels = {
        name: flagging(predictions, positive, entries, np.isin(raw, codes))
        for name, codes in codes_by_name.items()
    }
    ratios = {name: lr_positive(each.observed.sample.outcomes)[1] for name, each in levels.items()}
    return {name: levels[name] for name in sorted(levels, key=lambda name: (-ratios[name], str(name)))}


def _names(answers: list[Any], analysis: Analysis) -> list[Any]:
    """Each answer as an option spells it, or else as its class, or as itself if a report may quote it."""
    options, classes = analysis.options, analysis.first.classes
    assert analysis.encoding is not None
    listed = [*(options.answers if isinstance(options.answers, dict) else ()), *(options.abstain or ())]
    named = Classes(listed, [*map(key_of, listed)])
    private = private_answers(answers, classes.labels, options.labels is not None)
    names = []
    for answer, position in zip(
        answers, analysis.encoding.positions_of(PREDICTED, answers).tolist(), strict=True
    ):
        if key_of(answer) is None:
            names.append("(missing)")
        elif (found := named.find(answer)) is not None:
            names.append(listed[found])
        elif 0 <= position < len(classes.labels):
            names.append(classes.labels[position])
        else:
            names.append(classes.other if answer in private else shown(key_of(answer)))
    return names
