"""The road that every call takes: a task opens the rows, they are summarised, and a result is made."""

from typing import Any

from fourfold.analysis.prepare import goal_of
from fourfold.analysis.recipe import Recipe
from fourfold.inputs.source import Data, OpenRows
from fourfold.options import Options
from fourfold.results.building import result_of
from fourfold.summaries.summarise import summarise
from fourfold.tasks import task_named


def evaluate_data(data: Any, options: Options) -> Any:
    """For one model, on any task."""
    with Data(data, options.sheet, options.encoding) as opened:
        return evaluate_opened(opened, options)


def evaluate_opened(data: Data, options: Options) -> Any:
    rows = open_rows(data, options)
    return result_of(recipe_of(rows, options), rows)


def open_rows(data: Data, options: Options) -> OpenRows:
    goal_of(options)
    return task_named(options.task).open(data, options)


def recipe_of(rows: OpenRows, options: Options, models: list[str] | None = None) -> Recipe:
    summary = summarise(rows, options)
    if rows.score_fault is not None:
        return Recipe(summary.without_scores(), rows.source(), options.without_data(), models)
    return Recipe(
        summary, rows.source(), options.without_data(), models, has_found_score=rows.has_found_score
    )
