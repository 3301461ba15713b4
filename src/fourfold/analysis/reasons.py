"""Why a value is undefined, and what else about a matrix its reader should know."""

from dataclasses import replace
from functools import partial

import numpy as np

from fourfold.inference.estimator import MetricEstimator
from fourfold.inference.question import Question
from fourfold.labels.classes import Classes
from fourfold.labels.digests import Digest
from fourfold.metrics.catalogue import UndefinedError
from fourfold.metrics.outcomes import Outcomes
from fourfold.wording import counted, listing, quote

SHARE_WITHOUT_ROWS = "A class that `prevalence=` gives a share has no rows here."
_UNEXPLAINED = "The formula gives 0/0 for this matrix."
_OVER_ACTUAL = "Such predictions are errors, and averages run over the actual classes."


def why_undefined(question: Question, index: int, estimator: MetricEstimator, classes: Classes) -> str:
    c = estimator.sample.outcomes
    margins = partial(_empty_margins, c, classes=classes, answered=not question.metric.needs_scores)
    if np.isnan(c.tp).any():
        return SHARE_WITHOUT_ROWS
    if question.classes is not None:
        return margins(int(question.classes[index]))
    if question.average is None:  # a whole-matrix metric fails when one class fills a margin
        filling = np.flatnonzero((c.fp + c.tn == 0) | (c.fn + c.tn == 0))
        return margins(int(filling[0])) if len(filling) else _UNEXPLAINED
    averaged = np.flatnonzero(c.averaged)
    if classes.background and not c.actual[averaged].any():
        return f"Every {classes.noun.one} is actually of the background class."
    try:
        undefined = averaged[np.isnan(estimator.values(replace(question, average=None, classes=averaged)))]
    except UndefinedError as error:
        return str(error)
    if not len(undefined):
        return _UNEXPLAINED
    names = listing([classes.labels[position] for position in undefined.tolist()], 3)
    return f"It is undefined for {names}. {margins(int(undefined[0]))}"


def _empty_margins(c: Outcomes, position: int, classes: Classes, answered: bool) -> str:
    name = quote(classes.labels[position] if position < len(classes.labels) else classes.other)
    tp, fp, fn, tn = c.tp[position], c.fp[position], c.fn[position], c.tn[position]
    row = classes.noun.one
    facts = {f"no {row} is actually {name}": tp + fn, f"every {row} is actually {name}": fp + tn}
    if answered:
        facts |= {f"no {row} is predicted as {name}": tp + fp, f"every {row} is predicted as {name}": fn + tn}
    text = ", and ".join(fact for fact, margin in facts.items() if margin == 0)
    return f"{text[0].upper()}{text[1:]}." if text else _UNEXPLAINED


def matrix_notes(c: Outcomes, classes: Classes) -> list[str]:
    """Classes that occur on one side only, and what the averages make of them."""
    size = len(classes.labels)
    actual, predicted = c.actual[:size] > 0, c.predicted[:size] > 0
    notes = []
    if classes.nothing is not None:
        actual[classes.nothing] = predicted[classes.nothing] = False
    if missed := [classes.labels[i] for i in np.flatnonzero(actual & ~predicted).tolist()]:
        notes.append(
            f"{counted(len(missed), 'class is', 'classes are')} never predicted: {listing(missed)}. "
            "In averages, the undefined precision counts as 0."
        )
    unmatched = [i for i in np.flatnonzero(predicted & ~actual).tolist() if i not in classes.background]
    if absent := [classes.labels[i] for i in unmatched if i not in classes.strays]:
        effect = "In averages, the undefined recall counts as 0." if classes.listed else _OVER_ACTUAL
        notes.append(
            f"{counted(len(absent), 'predicted class is', 'predicted classes are')} never the actual class: "
            f"{listing(absent)}. {effect}"
        )
    positions = [i for i in unmatched if i in classes.strays]
    positions.sort(key=lambda i: isinstance(classes.keys[i], Digest))  # those that can be read come first
    if strays := [classes.labels[i] for i in positions]:
        notes.append(
            f"{counted(len(strays), 'answer is', 'different answers are')} no actual class: "
            f"{listing(strays)}. {_OVER_ACTUAL}"
        )
        if classes.positive is not None:
            notes[-1] += " They are false alarms too only if `labels=` lists the classes without them."
    if np.count_nonzero(actual) == 1 and classes.nothing is None:
        only = quote(classes.labels[int(actual.argmax())])
        notes.append(
            f"Every {classes.noun.one} is actually {only}, so this data cannot show that the model tells "
            "classes apart."
        )
    return notes
