"""What a result says about rows that have no labels."""

from dataclasses import replace
from typing import Any

from fourfold.analysis.answer import Answer
from fourfold.analysis.flagging import flagging
from fourfold.errors import InputError
from fourfold.inference.true_prevalence import TruePrevalence
from fourfold.inputs.roles import PREDICTED
from fourfold.results.estimate import Estimate
from fourfold.results.result import Result
from fourfold.wording import listing, require_count


def true_prevalence_of(result: Result, flagged: int, rows: int, label: Any) -> Estimate:
    flagged, rows = require_count("flagged", flagged), require_count("rows", rows, least=1)
    if flagged > rows:
        raise InputError(f"`flagged=` is {flagged:,}, which is more than the {rows:,} in `rows=`.")
    if not result.task.is_plain:
        raise InputError("A true prevalence is for rows that have one class each.")
    predictions, classes = result.analysis.first.on_all_rows, result.analysis.first.classes
    position = classes.positive if label is None else classes.position(label, "`label=`")
    if position is None:
        raise InputError(
            f"Say which class was flagged, with `positive=`: {listing(classes.proper, joiner='or')}."
        )
    # The matrix counts an invalid answer as a false alarm, but only the class itself is a flag.
    answers = predictions.answers
    test = flagging(predictions, position, answers, answers.codes[PREDICTED] == position)
    test.shares = None
    question = test.questions.one("prevalence", None, None, {})
    estimator = TruePrevalence(test.estimator(question), flagged, rows)
    return Estimate(Answer(question, replace(result.method, interval=None), estimator, test.classes))
