"""From rows with several labels each to their evaluation."""

from typing import Any

from fourfold.entrances.calls import suggests_a_call
from fourfold.entrances.road import evaluate_data
from fourfold.options import Options
from fourfold.results.multilabel import Multilabel
from fourfold.tasks.multilabel import MultilabelTask


@suggests_a_call
def multilabel(
    data: Any = None,
    *,
    actual: Any = None,
    predicted: Any = None,
    score: Any = None,
    labels: Any = None,
    threshold: float | str | None = None,
    weight: Any = None,
    by: Any = None,
    cluster: Any = None,
    separator: str | None = None,
    answers: Any = None,
    logits: bool | None = None,
    missing: str | None = None,
    case: str | None = None,
    na: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    level: float = Options.level,
    seed: int = Options.seed,
) -> Multilabel:
    """Evaluate a classifier that gives each row any number of labels.

    Args:
        data: A file, a pattern of files, a list of files, "-" for standard input, or a frame. Leave it
            out to pass the columns themselves.
        actual: Each row's true labels: a column of lists, sets or text such as "cat;dog", or an indicator
            matrix. With `data`, a column's name, or a pattern such as "true_*" for a matrix's columns.
        predicted: The model's labels, in any of the same forms.
        score: The model's score for each row and label: a matrix, a frame or a mapping with a column for
            each label, or a column of lists. With `data`, a column's name or a pattern such as "p_*".
        threshold: The score from which a label is given, which for probabilities is 0.5 unless set. Or a
            goal such as "f1", "youden" or "recall>=0.9", which is tuned for each label and cross-fitted.
        logits: True takes the sigmoid of each score.
        labels: The labels, in order, or codes with their names. They name the columns of a bare matrix.
        answers: What the model's labels stand for: {"LABEL_0": "sport"}.
        by: A column, or a list of them, whose groups are also evaluated one by one.
        separator: What parts the labels in a cell of text. A semicolon, a bar or a comma is found.
        missing: Whether a row without a list is "empty", which is having no labels, or one to "drop".
            A row that lacks a score can only be dropped.

    The other options are those of `evaluate`.

    Raises:
        InputError: The data or an option is bad or ambiguous. The message says what settles it.
    """
    result: Multilabel = evaluate_data(data, Options.among(locals(), task=MultilabelTask.name))
    return result
