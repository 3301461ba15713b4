"""The main entrance: from rows to an evaluation."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from fourfold.analysis.notes import may_be_confidence
from fourfold.analysis.prepare import encode
from fourfold.entrances.road import evaluate_data, open_rows, recipe_of
from fourfold.errors import InputError
from fourfold.inputs.origin import Origin, stamps_of
from fourfold.inputs.request import Request
from fourfold.inputs.roles import PREDICTED, SCORE
from fourfold.inputs.source import Data
from fourfold.labels.scores import ScoreRange, confidence_error
from fourfold.options import Options
from fourfold.results.building import result_of
from fourfold.results.evaluation import Evaluation


def evaluate(
    data: Any = None,
    *,
    actual: Any = None,
    predicted: Any = None,
    score: Any = None,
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
        labels: The classes, in order. It never filters rows.
        positive: The class that counts as positive. It is known for 0/1, -1/1, booleans and yes/no words.
        threshold: The lowest score that counts as positive; or what to choose it by, such as "cost",
            "youden", "f1" or "recall>=0.9"; or "top" for the class that scores highest.
        cost: What mistakes cost: {"fn": 50, "fp": 1}, or {actual: {predicted: cost}}.
        prevalence: The positive class's share of the population that the metrics should describe,
            or a mapping with each class's share.
        count: How many identical rows each row stands for.
        weight: How much each row matters. Scaling all weights changes no rate and no interval.
        by: A column, or a list of them, whose groups are also evaluated one by one.
        cluster: The patient or user that each row belongs to, if one can have several rows.
        strata: The stratum that each row was sampled from, as in an audit that reviews flagged rows more
            often. It needs `sizes=` or `weight=`.
        sizes: Each stratum's number of rows, or its area, in the population: {True: 2_000, False: 98_000}.
        fold: Each row's fold, if the predictions are cross-validated. If the cross-validation was
            repeated, `cluster=` names the case, which then counts once.
        missing: What to do with a row that has no prediction: count it as "wrong", or "drop" it.
        case: Whether to "merge" or "keep" classes that differ only in letter case.
        na: Whether text such as NA is "missing" or a "label".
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
        rows = open_rows(opened, options)
        result = result_of(recipe_of(rows, options), rows)
        if score is None and threshold is not None and may_be_confidence(result.analysis.first):
            _refuse_found_confidence(opened, rows.request, options)
    request = rows.request if result.has_scores else rows.request.without_score()
    return Evaluation(result.analysis.with_origin(Origin(data, request, sheet, encoding, stamps)))


def _refuse_found_confidence(data: Data, request: Request, options: Options) -> None:
    """A threshold has no use for found predictions, but they can show that a found score is a confidence."""
    error = None
    with suppress(InputError):  # predictions that are absent or unfit show nothing
        rows = data.open(Request(request.given | {PREDICTED: None}))
        recipe, _, encoding = encode(replace(recipe_of(rows, options), has_found_score=False), rows)
        if recipe.summary.scores:
            entries = encoding.apply(recipe.summary)
            error = confidence_error(
                SCORE, ScoreRange.of(SCORE, recipe.summary, entries, encoding), entries, encoding
            )
    if error is not None:
        raise error
