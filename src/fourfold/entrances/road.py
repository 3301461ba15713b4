"""The road that every call takes: a task opens the rows, they are summarised, and a result is made."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from fourfold.analysis.prepare import goal_of
from fourfold.analysis.recipe import Recipe
from fourfold.analysis.record import Analysis
from fourfold.entrances.unused_columns import count_column, unnamed_prediction
from fourfold.errors import InputError
from fourfold.inputs.names import COUNTS, plain_name
from fourfold.inputs.source import Data, OpenRows
from fourfold.inputs.telling_names import repeated_id
from fourfold.options import Options
from fourfold.results.comparison import evaluation_of
from fourfold.summaries.summarise import summarise
from fourfold.tasks import task_named
from fourfold.wording import quote

type Opener = Callable[[Options], OpenRows]


def evaluate_data(data: Any, options: Options) -> Any:
    """For one model, on any task."""
    if data is None and options.task == "spans":  # whose two sides may be files
        return evaluate_opened(Data(None), options)
    with Data(data, options.sheet, options.encoding) as opened:
        return evaluate_opened(opened, options)


def evaluate_opened(data: Data, options: Options) -> Any:
    analysis, _ = analyse(data, options, partial(open_rows, data))
    return evaluation_of(analysis)


def open_rows(data: Data, options: Options) -> OpenRows:
    goal_of(options)
    return task_named(options.task).open(data, options)


def analyse(
    data: Data, options: Options, opener: Opener, models: list[str] | None = None
) -> tuple[Analysis, OpenRows]:
    """All that a table's other columns and the input rules ask about is asked in one refusal."""
    task, rows = task_named(options.task), opener(options)
    recipe = recipe_of(rows, options, models)
    if data.data is None:
        return task.analyse(recipe, rows), rows
    refusals = []
    try:
        rows, recipe = with_found_count(rows, recipe, options, opener)
    except InputError as refusal:
        refusals.append(refusal)
    if options.cluster is None and (repeat := repeated_id(rows.tables, rows.used_names)):
        refusals.append(repeat)
    try:
        if misread := unnamed_prediction(data, rows, recipe, options):
            raise misread
        analysis = task.analyse(recipe, rows)
    except InputError as refusal:
        refusals.append(refusal)
    if refusals:
        raise InputError.of_all(refusals)
    return analysis, rows


def with_found_count(
    rows: OpenRows, recipe: Recipe, options: Options, opener: Opener, *, is_batch: bool = False
) -> tuple[OpenRows, Recipe]:
    """A table of cells is short, so it is simply read again."""
    name = None if options.task else count_column(rows, recipe, options, is_batch)
    if name is None:
        return rows, recipe
    try:
        rows = opener(options.replace(count=name))
        recipe = recipe_of(rows, options, recipe.models)
    except InputError as error:
        # A column named count more likely has a bad cell than another meaning, so no call passes over it.
        remedy = None if plain_name(name) in COUNTS else {"count": False}
        raise InputError(f"{error} If it is no count, set `count=False`.", remedy) from None
    note = f"Column {quote(name)} was read as the number of rows that each line stands for."
    return rows, replace(recipe, source=recipe.source._replace(notes=(note, *recipe.source.notes)))


def recipe_of(rows: OpenRows, options: Options, models: list[str] | None = None) -> Recipe:
    summary = summarise(rows, options, models)
    if rows.score_fault is not None:
        return Recipe(summary.without_scores(), rows.source(), options.without_data(), models)
    return Recipe(
        summary, rows.source(), options.without_data(), models, has_found_score=rows.has_found_score
    )
