"""What a result is made from. Recipes can be added and saved, since no rule has run on their summaries."""

import math
from dataclasses import dataclass, replace
from typing import Any

from fourfold.errors import InputError
from fourfold.inputs.source import Source
from fourfold.labels.classes import merges_in
from fourfold.labels.costs import classes_in_costs
from fourfold.options import Options
from fourfold.summaries.merging import SummaryMerger
from fourfold.summaries.summary import Summary
from fourfold.wording import listing


@dataclass(slots=True)
class Recipe:
    summary: Summary
    source: Source
    options: Options
    models: list[str] | None = None  # the names in a comparison
    collapses: tuple[dict[str, Any], ...] = ()  # the arguments of each `collapse` since
    has_found_score: bool = False  # beside predictions; the rules leave such a score out unless it is theirs

    @property
    def mentioned(self) -> list[Any]:
        """The classes that the costs and the merges name."""
        names = [] if self.options.cost is None else classes_in_costs(self.options.cost)
        for step in self.collapses:
            merged = [old for old, _ in merges_in(step["mapping"])]
            names += [*merged, step["positive"], *classes_in_costs(step["cost"])]
        return names


@dataclass
class RecipeSum:
    """Recipes as they are added up. The work for each does not grow with the sum."""

    merger: SummaryMerger
    source: Source
    options: Options
    models: list[str] | None = None
    collapses: tuple[dict[str, Any], ...] = ()
    has_found_score: bool = False

    @classmethod
    def of(cls, recipe: Recipe) -> RecipeSum:
        merger = SummaryMerger.of(recipe.options, recipe.models, recipe.options.max_scores or math.inf)
        merger.add(recipe.summary)
        return cls(
            merger, recipe.source, recipe.options, recipe.models, recipe.collapses, recipe.has_found_score
        )

    def plus(self, recipe: Recipe) -> RecipeSum:
        """A new sum. This one stays as it is, also if the recipe is refused."""
        if recipe.models != self.models:
            raise InputError(
                f"A result for {_named(self.models)} cannot be added to one for {_named(recipe.models)}."
            )
        if recipe.collapses != self.collapses:
            raise InputError("These results were collapsed in different ways. Add them first.")
        options = self.options if recipe.options is self.options else self.options.plus(recipe.options)
        source, merger = self.source.plus(recipe.source), self.merger.copy()
        merger.limit = options.max_scores or math.inf
        merger.add(recipe.summary)
        has_found_score = self.has_found_score and recipe.has_found_score
        return replace(self, merger=merger, source=source, options=options, has_found_score=has_found_score)

    def recipe(self) -> Recipe:
        return Recipe(
            self.merger.total(), self.source, self.options, self.models, self.collapses, self.has_found_score
        )


def _named(models: list[str] | None) -> str:
    return "one model" if models is None else listing(models, 20)
