"""From rows that several models have answered to a comparison."""

import inspect
from collections.abc import Collection, Mapping
from typing import Any

from fourfold.analysis.prepare import goal_of
from fourfold.analysis.record import Analysis
from fourfold.analysis.rereading import first_changed_rows
from fourfold.arrays import Array
from fourfold.entrances.calls import suggests_a_call
from fourfold.entrances.multilabel import multilabel
from fourfold.entrances.of_results import compare_results, holds_results
from fourfold.entrances.road import analyse, evaluate_opened, recipe_of
from fourfold.errors import InputError
from fourfold.inputs.origin import Origin, stamps_of
from fourfold.inputs.request import Request, refuse_score_and_confidence, refuse_threshold
from fourfold.inputs.roles import ACTUAL, Role
from fourfold.inputs.rows import as_frame, is_name
from fourfold.inputs.source import Data, OpenRows
from fourfold.options import Options
from fourfold.results.comparison import Comparison
from fourfold.summaries.conversion import for_each_model
from fourfold.tasks.multilabel import MultilabelTask
from fourfold.tasks.task import Task
from fourfold.wording import listing, require_choice

MAX_MODELS = 200


@suggests_a_call
def compare(
    data: Any = None,
    *,
    actual: Any = None,
    predicted: Any = None,
    score: Any = None,
    confidence: Any = None,
    id: str | None = None,
    task: str | None = None,
    labels: Any = None,
    positive: Any = None,
    threshold: float | str | Mapping[str, float] | None = None,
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
    separator: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    level: float = Options.level,
    seed: int = Options.seed,
    max_scores: int | None = None,
) -> Comparison:
    """Compare two or more models on the same rows. The first is the baseline.

    Args:
        data: As for `evaluate`. With `id=`, a list of files or frames, or a mapping from each model's
            name to its own. Or a mapping from names to results of `validate` on the same splits, or of
            `multilabel` on the same rows.
        predicted: A list of columns, one for each model, or a mapping from each model's name to its column.
        score: The same for scores. With both, lists pair up by position and mappings by name.
        confidence: The same for confidences, beside `predicted`.
        direction: As for `evaluate`, or a mapping by the models' names. So is `logits`.
        threshold: As for `evaluate`, or a mapping from the models' names to a number for each.
        id: The column that matches the rows of separate files.
        task: "multilabel", if rows have several labels each. The options are then those of `multilabel`.

    The other options are those of `evaluate`, and hold for every model.
    """
    options = Options.among(locals())
    goal_of(options)
    if holds_results(data):
        _refuse_options(options, (), "Results keep their own options")
        return compare_results(_models_of(data))
    require_choice("task", task, (MultilabelTask.name,))
    if task is not None:
        _refuse_options(
            options, ("task", *inspect.signature(multilabel).parameters), "Rows have several labels"
        )
        columns = _models(predicted=predicted, score=score)
        logits_of, threshold_of = (
            dict(zip(columns, for_each_model(option, options, list(columns)).values(), strict=True))
            for option in ("logits", "threshold")
        )
        each = {
            name: options.replace(
                predicted=own.get("predicted"),
                score=own.get("score"),
                logits=logits_of[name],
                threshold=threshold_of[name],
            )
            for name, own in columns.items()
        }
        with Data(data, sheet, encoding) as opened:
            return compare_results({name: evaluate_opened(opened, own) for name, own in each.items()})
    if separator is not None:
        raise InputError('`separator=` parts several labels, so it goes with `task="multilabel"`.')
    if id is not None:
        from fourfold.inputs.joining import join_by_id

        models, rows, origin, ids = join_by_id(data, options)
        return _comparison(Task().analyse(recipe_of(rows, options, models), rows), rows, origin, ids)
    columns = _models(predicted=predicted, score=score, confidence=confidence)
    with Data(data, sheet, encoding) as opened:
        stamps = stamps_of(opened)
        analysis, rows = analyse(
            opened, options, lambda own: opened.open(_request(columns, own)), list(columns)
        )
        return _comparison(
            analysis, rows, None if data is None else Origin(data, rows.request, sheet, encoding, stamps)
        )


def _refuse_options(options: Options, taken: Collection[str], cause: str) -> None:
    if given := [f"`{name}=`" for name in vars(options) if name not in taken]:
        raise InputError(f"{cause}, so leave out {', '.join(given)}.")


def _models_of(results: Any) -> dict[str, Any]:
    if not isinstance(results, Mapping):
        results = {f"model {number + 1}": each for number, each in enumerate(results)}
    if not 2 <= len(results) <= MAX_MODELS:
        raise InputError(f"A comparison needs from 2 to {MAX_MODELS} results, not {len(results):,}.")
    return {str(name): each for name, each in results.items()}


def _comparison(
    analysis: Analysis, rows: OpenRows, origin: Origin | None, ids: Array | None = None
) -> Comparison:
    if origin is not None:
        analysis = analysis.with_origin(origin)
        analysis.changed = first_changed_rows(analysis, rows, ids)
    return Comparison(analysis)


def _request(models: dict[str, dict[str, Any]], options: Options) -> Request:
    if all("predicted" in own for own in models.values()):
        refuse_threshold(options)
    request = Request({ACTUAL: options.actual}).add_shared(options)
    for number, own in enumerate(models.values()):
        if "predicted" in own:
            request.given[Role("predicted", number)] = own["predicted"]
        if "score" in own:
            request.add_score(Role("score", number), own["score"], options.column_labels)
        if "confidence" in own:
            refuse_score_and_confidence(own.get("score"))
            if "predicted" not in own:
                raise InputError("A model that has a `confidence=` needs its `predicted=` too.")
            request.given[Role("confidence", number)] = own["confidence"]
    return request


def _models(**named: Any) -> dict[str, dict[str, Any]]:
    """Each model's `predicted`, and its `score` or `confidence`, by its name."""
    given = {option: _named(option, each) for option, each in named.items() if each is not None}
    for option in given.keys() - {"predicted"} if "predicted" in given else ():
        if isinstance(named["predicted"], Mapping) and isinstance(named[option], Mapping):
            continue
        if len(given["predicted"]) != len(given[option]):
            raise InputError(
                f"With both `predicted=` and `{option}=`, each model needs one of each, in the same order. "
                "In Python, mappings by the models' names may leave some out."
            )
        given[option] = dict(zip(given["predicted"], given[option].values(), strict=True))
    models: dict[str, dict[str, Any]] = {}
    for option, columns in given.items():
        for name, column in columns.items():
            models.setdefault(name, {})[option] = column
    if not 2 <= len(models) <= MAX_MODELS:
        raise InputError(
            f"A comparison needs from 2 to {MAX_MODELS} models, not {len(models):,}. Name each one's column "
            "with `predicted=` or `score=`, or match the rows of one file for each with `id=`."
        )
    return models


def _named(option: str, columns: Any) -> dict[str, Any]:
    if is_name(columns):
        return {str(columns): columns}
    if (frame := as_frame(columns)) is not None:
        names, columns = frame[0], [*map(frame[1], range(len(frame[0])))]
    elif isinstance(columns, list | tuple) and all(
        isinstance(c, str) or hasattr(c, "__len__") for c in columns
    ):
        names = [each if isinstance(each, str) else f"model {at + 1}" for at, each in enumerate(columns)]
    else:
        raise InputError(f"`{option}=` needs a column for each model: a list, or a mapping from their names.")
    if len(set(names)) < len(names):
        raise InputError(f"`{option}=` names a model twice: {listing(names, 20)}.")
    return dict(zip(names, columns, strict=True))
