"""The main entrance: from rows to an evaluation."""

from functools import partial
from typing import Any

from fourfold.entrances.calls import suggests_a_call
from fourfold.entrances.road import analyse, evaluate_data, open_rows
from fourfold.inputs.origin import Origin, stamps_of
from fourfold.inputs.source import Data
from fourfold.options import Options
from fourfold.results.evaluation import Evaluation


@suggests_a_call
def evaluate(
    data: Any = None,
    *,
    actual: Any = None,
    predicted: Any = None,
    score: Any = None,
    confidence: Any = None,
    labels: Any = None,
    positive: Any = None,
    threshold: float | str | None = None,
    cost: Any = None,
    prevalence: Any = None,
    count: Any = None,
    weight: Any = None,
    by: Any = None,
    cluster: Any = None,
    strata: Any = None,
    sizes: Any = None,
    fold: Any = None,
    background: Any = None,
    ignore: Any = None,
    answers: Any = None,
    abstain: Any = None,
    direction: Any = None,
    logits: Any = None,
    missing: str | None = None,
    case: str | None = None,
    na: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    level: float = Options.level,
    seed: int = Options.seed,
    max_scores: int | None = None,
) -> Evaluation:
    """Evaluate a classifier's predictions, its scores, or both.

    Args:
        data: A file, a pattern such as "runs/*.csv", a list of files, a folder of Parquet files, "-"
            for standard input, or a frame. Leave it out to pass the columns themselves.
        actual: The true classes, or their column's name. Usual names such as `y_true` are found.
        predicted: The model's classes, or their column's name.
        score: A number that is higher for the positive class. Or one for each class: a pattern such
            as "p_*", a mapping from class to column, a frame, or a 2-D array with `labels=`.
        confidence: Beside `predicted`, the probability of the predicted class, whichever that is.
        labels: The classes in order, or codes with their names: {0: "cat", 1: "dog"}. It drops no row.
        positive: The class that counts as positive. It is known for 0/1, -1/1, booleans and yes/no words.
        by: A column, or a list of them, whose groups are also evaluated one by one.

    What the data means:
        background: A class that stays in the matrix, but out of every average.
        ignore: An actual value, or a list of them, whose rows are left out, such as -100.
        answers: What the model's answers stand for: {"LABEL_0": "ham"}. With "find", free text that names
            exactly one class, as whole words, is that class.
        abstain: An answer that declines, or a list of them. It stays out of the matrix, and lowers
            `answer_rate`.
        direction: "lower" if a low score means positive, and then one at or below the threshold is.
        logits: True turns scores into probabilities, by the softmax or for one column the sigmoid. False
            ranks each column as it is.
        missing: What to do with a row that has no prediction: count it as "wrong", or "drop" it.
        case: Whether to "merge" or "keep" classes that differ only in letter case.
        na: Whether text such as NA is "missing" or a "label".

    Decisions:
        threshold: The score from which a row is positive; or what to choose it by, such as "cost",
            "youden", "f1" or "recall>=0.9"; or "top" for the class that scores highest.
        cost: What mistakes cost: {"fn": 50, "fp": 1}, or {actual: {predicted: cost}}.
        prevalence: The positive class's share of the population that the metrics should describe,
            or a mapping with each class's share.

    How the rows were sampled:
        count: How many identical rows each row stands for. False passes over a column named like a count.
        weight: How much each row matters. Scaling all weights changes no rate and no interval.
        cluster: The patient or user that each row belongs to, if one can have several rows. False says that
            rows with the same id are unrelated.
        strata: The stratum that each row was sampled from, as in an audit that reviews flagged rows more
            often. It needs `sizes=` or `weight=`.
        sizes: Each stratum's number of rows, or its area, in the population: {True: 2_000, False: 98_000}.
        fold: Each row's fold, if the predictions are cross-validated. If the cross-validation was
            repeated, `cluster=` names the case, which then counts once.

    Files and intervals:
        sheet: A workbook's sheet, by name or by its number from 1.
        encoding: A text file's encoding, if it is guessed wrongly.
        level: The confidence level of the intervals.
        seed: For the random draws behind some intervals, and for the folds.
        max_scores: How many distinct scores to keep exactly; more go into fine bins. By default all that
            are in memory, 25 million from files, and 10 million from DuckDB, Dask or Spark.

    Raises:
        InputError: The data or an option is bad or ambiguous. The message says what settles it.
    """
    options = Options.among(locals())
    if data is None:
        result: Evaluation = evaluate_data(None, options)
        return result
    with Data(data, sheet, encoding) as opened:
        stamps = stamps_of(opened)
        analysis, rows = analyse(opened, options, partial(open_rows, opened))
    request = rows.request if analysis.first.on_all_rows.scores else rows.request.without_score()
    return Evaluation(analysis.with_origin(Origin(data, request, sheet, encoding, stamps)))
