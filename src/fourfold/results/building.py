"""From a recipe to the kind of result that it makes."""

from typing import Any

from fourfold.analysis.recipe import Recipe
from fourfold.inputs.source import OpenRows
from fourfold.results.comparison import Comparison
from fourfold.results.evaluation import Evaluation
from fourfold.results.multilabel import Multilabel
from fourfold.tasks import task_named
from fourfold.tasks.multilabel import MultilabelTask


def result_of(recipe: Recipe, rows: OpenRows | None = None) -> Any:
    """With the `rows` still open, a refusal can point at one."""
    analysis = task_named(recipe.options.task).analyse(recipe, rows)
    if recipe.models is not None:
        return Comparison(analysis)
    return Multilabel(analysis) if recipe.options.task == MultilabelTask.name else Evaluation(analysis)
