"""From saved files to one recipe."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import reduce
from typing import Any

from fourfold.analysis.recipe import Recipe, RecipeSum
from fourfold.errors import InputError
from fourfold.inputs.roles import Role
from fourfold.options import SAVED
from fourfold.storage.archive import OF_MERGED_CLASSES, read_archive
from fourfold.tasks import task_named
from fourfold.wording import listing, quote


def load_recipe(
    paths: Iterable[str], changes: Mapping[str, Any], read: Callable[[str], Recipe] = read_archive
) -> Recipe:
    """The files added up, with some options changed. Only one is in memory at a time, besides the sum."""
    recipes = (_with_changes(read(path), changes) for path in paths)
    return reduce(RecipeSum.plus, recipes, RecipeSum.of(next(recipes))).recipe()


def read_comparison(path: str) -> Recipe:
    """Evaluations are refused. They would be added up, and a gate would then test their sum."""
    recipe = read_archive(path)
    if recipe.models is None:
        raise InputError(
            f"{quote(path)} is a saved evaluation of one model, and those cannot be compared. Compare "
            "the files of predictions, with `id=` if each model has its own."
        )
    return recipe


def _with_changes(recipe: Recipe, changes: Mapping[str, Any]) -> Recipe:
    task = task_named(recipe.options.task)
    changeable = [name for name in SAVED if name in task.takes - task.fixed_on_reading - {"task"}]
    if unknown := [f"`{name}=`" for name in changes if name not in changeable]:
        raise InputError(
            f"A saved result has no rows to read again, so it does not take {', '.join(unknown)}. "
            f"It takes {listing(changeable, len(changeable))}."
        )
    summary = recipe.summary
    has_predictions = all(Role("predicted", role.model) in summary.codes for role in summary.score_classes)
    if has_predictions and changes.get("threshold") is not None:
        raise InputError("This result was saved with its predictions, so `threshold=` does not apply.")
    if recipe.collapses:  # its user sees the merged classes, so those are the ones that these options name
        *earlier, last = recipe.collapses
        last = last | {name: changes[name] for name in OF_MERGED_CLASSES if name in changes}
        changes = {
            name: value for name, value in changes.items() if name not in OF_MERGED_CLASSES or value is None
        }
        recipe = replace(recipe, collapses=(*earlier, last))
    return replace(recipe, options=recipe.options.replace(**changes))
