"""The main entrance: from rows to an evaluation."""

from dataclasses import replace
from typing import Any

from fourfold.errors import InputError
from fourfold.inference.question import Method
from fourfold.inputs.names import NoSuchColumnError
from fourfold.inputs.request import Request
from fourfold.inputs.source import Data, Source
from fourfold.labels.classify import LabelOptions
from fourfold.results.evaluation import Evaluation
from fourfold.results.found_scores import require_behind_predictions, require_score_for_each_answer
from fourfold.results.notes import may_be_confidence
from fourfold.results.prepare import prepare
from fourfold.results.recipe import Options, Origin, Recipe, stamps_of
from fourfold.results.score_rules import ConfidenceError
from fourfold.summaries.counts import Counts
from fourfold.summaries.summarise import summarise
from fourfold.wording import quote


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
    missing: str | None = None,
    case: str | None = None,
    na: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    level: float = 0.95,
    seed: int = 0,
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
    options = Options(
        LabelOptions(labels, positive, missing, case, na),
        Method(level, seed),
        threshold,
        cost,
        prevalence,
        max_scores,
    )
    request = request_for(actual, predicted, score, options).add(count, weight, by, cluster)
    with Data(data, sheet, encoding) as rows:
        stamps = stamps_of(rows)
        if predicted is None and score is None and threshold is None and data is not None:
            result, request = _of_found_columns(rows, request, options)
        else:
            result = _of_source(rows.source(request.given), request, options)
            if score is None and may_be_confidence(result.model):
                _refuse_found_confidence(rows, request, options)
    if data is not None:
        result.provenance.origin = Origin(data, request, sheet, encoding, stamps, result.provenance.recipe)
    return result


def request_for(actual: Any, predicted: Any, score: Any, options: Options) -> Request:
    """Predictions and scores are looked for only when neither is named."""
    request = Request({"actual": actual})
    if predicted is not None:
        options.refuse_threshold()
    if predicted is not None or (score is None and options.threshold is None):
        request.given["predicted"] = predicted
    if score is not None:
        request.add_score("score", score, options.labels.labels)
    elif predicted is None:
        request.given["score"] = None
    return request


def result_of(recipe: Recipe) -> Evaluation:
    """The recipe's source is let go of, once the rules no longer need it to point at a row."""
    models, provenance = prepare(recipe)
    recipe.source = recipe.source.detached()
    result = Evaluation(models[""], provenance, recipe.options.method)
    collapses, recipe.collapses = recipe.collapses, ()
    for arguments in collapses:
        result = result.collapse(**arguments)
    return result


def _of_source(source: Source, request: Request, options: Options) -> Evaluation:
    return result_of(Recipe(summarise(source, request, options.limit), source, options))


def _refuse_found_confidence(rows: Data, request: Request, options: Options) -> None:
    """A threshold has no use for found predictions, but they can show that a found score is a confidence."""
    both = Request(request.given | {"predicted": None})
    try:
        _of_source(rows.source(both.given), both, replace(options, threshold=None))
    except ConfidenceError:
        raise
    except InputError:
        pass


def _of_found_columns(rows: Data, request: Request, options: Options) -> tuple[Evaluation, Request]:
    """Found predictions are treated as if they were named. Only a found score may be left out."""
    without_score = Request({role: column for role, column in request.given.items() if role != "score"})
    source = Source()
    try:
        source = rows.source(request.given)
        recipe = Recipe(summarise(source, request, options.limit), source, options)
    except InputError as error:
        if source.parts and not source.columns.keys() >= {"predicted", "score"}:
            raise
        try:
            rest = rows.source(without_score.given)
        except NoSuchColumnError:
            raise error from None
        rest.remarks.append(_score_left_out(source.columns, rest.without_folders(str(error))))
        return _of_source(rest, without_score, options), without_score
    result = result_of_found(recipe)
    return result, request if result.has_scores else without_score


def result_of_found(recipe: Recipe) -> Evaluation:
    """For columns that were found by their names. Beside predictions, a score has to be theirs."""
    summary, source = recipe.summary, recipe.source
    if isinstance(summary, Counts) or "predicted" not in summary.keys:
        return result_of(recipe)
    try:
        result = result_of(recipe)
        require_behind_predictions(result.model)
        if recipe.options.labels.missing == "drop":
            require_score_for_each_answer(summary)
    except InputError as error:
        columns = {role: name for role, name in source.columns.items() if role != "score"}
        note = _score_left_out(source.columns, source.without_folders(str(error)))
        source = replace(source, columns=columns, remarks=[*source.remarks, note])
        return result_of(Recipe(summary.counts(unscored=False), source, recipe.options))
    return result


def _score_left_out(columns: dict[str, str], cause: str) -> str:
    subject = f"Column {quote(columns['score'])}" if "score" in columns else "Any column for `score=`"
    return f"{subject} was left out. {cause}"
