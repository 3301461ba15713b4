"""A result as plain numbers, under keys that loggers accept and that every epoch has."""

import math
import re
from collections.abc import Iterator, Sequence

from fourfold.analysis.decisions import Given
from fourfold.analysis.predictions import Predictions
from fourfold.errors import InputError
from fourfold.inference.question import Method, Question
from fourfold.metrics.catalogue import Metric, find_metric
from fourfold.tasks.task import Task
from fourfold.wording import quote

type Named = tuple[list[str], Question]  # with a name for each of its values

_ALWAYS_MACRO = ("precision", "recall", "f1")
_LONGEST_KEY = 200  # MLflow allows 250 characters, with the prefix


def scalars_of(
    predictions: Predictions, task: Task, names: Sequence[str], undefined: float
) -> dict[str, float]:
    values: dict[str, float] = {}
    for own_names, question in _asked(predictions, names) if names else _usual(predictions, task):
        answer = predictions.answer(question, Method())
        if math.isnan(answer.values[0]) and _is_never_defined(predictions, question):
            if names:
                raise InputError(f"This kind of data gives no {quote(own_names[0])}. {answer.reason(0)}")
            continue
        for name, value in zip(own_names, answer.values.tolist(), strict=True):
            values[name] = float(undefined) if math.isnan(value) else value

    scalars: dict[str, float] = {}
    for name, value in values.items():
        key = re.sub(r"[^\w.-]+", "_", name).strip("_")[:_LONGEST_KEY]
        while key in scalars:  # as for the classes C and C++
            key += "_"
        scalars[key] = value
    return scalars


def _usual(predictions: Predictions, task: Task) -> Iterator[Named]:
    scores, questions = predictions.scores, predictions.questions
    if predictions.decision is None and scores is not None and scores.not_ranked:
        raise InputError(scores.not_ranked)
    usual = task.leading_questions(predictions)
    usual += [questions.one(name, None, "macro", {}) for name in _ALWAYS_MACRO]
    if not task.headline and isinstance(predictions.decision, Given):
        usual.append(Question(find_metric("invalid_rate"), {}))  # which a report has only if it is above 0
    classes = predictions.classes
    for question in usual:
        positions = [] if question.classes is None else question.classes.tolist()
        details = [classes.labels[at] for at in positions if at != classes.positive] or [question.average]
        yield [question.metric.name + ("" if each is None else f"[{each}]") for each in details], question


def _asked(predictions: Predictions, names: Sequence[str]) -> Iterator[Named]:
    """Under the names as they were typed. One that needs a class gives its averages, and then each class."""
    labels = predictions.classes.labels
    for name in names:
        text = name.name if isinstance(name, Metric) else name
        questions = [question for question, _ in predictions.questions.all_in_text(name)]
        for question in sorted(questions, key=lambda each: each.average is None):
            if len(questions) == 1:
                yield [text], question
            elif question.classes is None:
                yield [f"{text}[{question.average}]"], question
            else:
                yield [f"{text}[{labels[at]}]" for at in question.classes.tolist()], question


def _is_never_defined(predictions: Predictions, question: Question) -> bool:
    """Whether it takes another kind of data, and not merely other rows."""
    metric, scores = question.metric, predictions.scores
    if metric.needs_scores and scores is not None and not scores.serves(question):
        return True
    return not predictions.questions.applies(metric) or predictions.lacks_true_negatives_for(metric)
