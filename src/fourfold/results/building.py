"""From a recipe to the kind of result that it makes."""

from typing import Any

from fourfold.analysis.recipe import Recipe
from fourfold.inputs.source import OpenRows
from fourfold.results.comparison import Comparison, evaluation_of
from fourfold.tasks import task_named


def result_of(recipe: Recipe, rows: OpenRows | None = None) -> Any:
    """With the `rows` still open, a refusal can point at one."""
    analysis = task_named(recipe.options.task).analyse(recipe, rows)
    return evaluation_of(analysis) if recipe.models is None else Comparison(analysis)
