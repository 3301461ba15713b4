"""Adding results. Their summaries are added, and the rules then run on the sum as on one call's."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import reduce
from typing import Any, NamedTuple

from fourfold.errors import InputError
from fourfold.inputs.names import option_of
from fourfold.inputs.source import Source
from fourfold.labels.spelling import key_of
from fourfold.results.compare import comparison_of
from fourfold.results.comparison import Comparison
from fourfold.results.evaluate import result_of
from fourfold.results.evaluation import Evaluation
from fourfold.results.recipe import Options, Recipe
from fourfold.summaries.pile import Pile
from fourfold.wording import listing, quote


class Shard(NamedTuple):
    """Some rows, summarised, and all that it takes to make a result of them."""

    recipe: Recipe
    models: list[str] | None = None  # the names of a comparison's

    @classmethod
    def of(cls, result: Evaluation | Comparison, verb: str) -> Shard:
        recipe = result.provenance.recipe
        if recipe is None:
            raise InputError(
                f"This result cannot be {verb}, since it has no rows of its own: it is a group, one model of "
                "a comparison, a validation, or a table of shares. Use the whole result instead."
            )
        models = list(result) if isinstance(result, Comparison) else None
        method = (result[result.baseline] if isinstance(result, Comparison) else result).method
        return cls(replace(recipe, options=replace(recipe.options, method=method)), models)

    def result(self) -> Any:
        recipe = replace(self.recipe)  # which making a result changes
        return result_of(recipe) if self.models is None else comparison_of(recipe, self.models)


@dataclass
class Total:
    """Shards as they are added up. The work for each does not grow with the sum."""

    pile: Pile
    source: Source
    options: Options
    collapses: tuple[dict[str, Any], ...]
    models: list[str] | None

    @classmethod
    def of(cls, shard: Shard) -> Total:
        recipe, pile = shard.recipe, pile_for(shard.recipe.options)
        pile.add(recipe.summary)
        return cls(pile, recipe.source, recipe.options, recipe.collapses, shard.models)

    def plus(self, shard: Shard) -> Total:
        recipe, models = shard
        if models != self.models:
            own, other = (
                "one model" if each is None else listing(each, 20) for each in (self.models, models)
            )
            raise InputError(f"A result for {own} cannot be added to one for {other}.")
        if recipe.collapses != self.collapses:
            raise InputError("These results were collapsed in different ways. Add them first.")
        options, pile = agreed(self.options, recipe.options), self.pile.copy()
        source = joined(self.source, recipe.source)
        pile.limit = options.max_scores or math.inf
        pile.add(recipe.summary)
        return replace(self, pile=pile, source=source, options=options)

    def shard(self) -> Shard:
        return Shard(Recipe(self.pile.total(), self.source, self.options, self.collapses), self.models)


class _Sum:
    """A sum that waits to be evaluated until it is read, so that sum() evaluates its rows once in all."""

    def __init__(self, total: Total) -> None:
        self.total = total

    def evaluate(self) -> None:
        vars(self).update(vars(self.total.shard().result()))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "provenance" in vars(self):
            raise AttributeError(f"The result has no attribute {name!r}.")
        self.evaluate()
        return getattr(self, name)


class EvaluationSum(_Sum, Evaluation):
    """The evaluation of several evaluations' rows together."""


class ComparisonSum(_Sum, Comparison):
    """The comparison on several comparisons' rows together."""


def add(first: Evaluation | Comparison, second: object) -> Any:
    """Two results are evaluated at once, so that what the rules refuse in their sum is refused here."""
    if isinstance(second, int) and second == 0:  # which is where sum() starts
        return first
    if not isinstance(second, Evaluation | Comparison):
        return NotImplemented
    total = first.total if isinstance(first, _Sum) else Total.of(Shard.of(first, "added to another"))
    total = total.plus(Shard.of(second, "added to another"))
    result = (EvaluationSum if total.models is None else ComparisonSum)(total)
    if not isinstance(first, _Sum):
        result.evaluate()
    return result


def merged(shards: Iterable[Shard]) -> Shard:
    """Only one shard need be in memory at a time, besides the sum."""
    rest = iter(shards)
    return reduce(Total.plus, rest, Total.of(next(rest))).shard()


def pile_for(options: Options) -> Pile:
    return Pile(options.limit.threshold, options.max_scores or math.inf)


def settings(options: Options) -> dict[str, Any]:
    """Every option by its public name."""
    nested = {
        f.name: getattr(part, f.name) for part in (options.labels, options.method) for f in fields(part)
    }
    shares = options.prevalence
    return nested | {
        "threshold": options.threshold,
        "cost": options.cost,
        "prevalence": dict(shares.items()) if hasattr(shares, "items") else shares,
        "max_scores": options.max_scores,
    }


def agreed(first: Options, second: Options) -> Options:
    """The options of a sum. Of two limits on memory, the lower holds."""
    theirs = settings(second)
    for name, own in settings(first).items():
        other = theirs[name]
        same = key_of(own) == key_of(other) if name == "positive" else own == other
        if not same and name != "max_scores":
            raise InputError(
                f"Results with different options cannot be added: `{name}=` is {_shown(own)} in one and "
                f"{_shown(other)} in another."
            )
    return replace(first, max_scores=min(filter(None, (first.max_scores, second.max_scores)), default=None))


def _shown(value: Any) -> str:
    return "not set" if value is None else listing(value, 20) if isinstance(value, list) else quote(value)


def joined(first: Source, second: Source) -> Source:
    """Where a sum came from. A column keeps its name if both agree on it."""
    columns = {}
    for role, name in first.columns.items():
        other = second.columns.get(role, name)
        if other == name or (role.startswith("score") and name in second.columns.values()):
            columns[role] = name
        elif role.startswith(("group", "cluster")):
            raise InputError(
                f"These rows cannot be added: `{option_of(role)}=` is {quote(name)} for some and "
                f"{quote(other)} for others."
            )
    return Source(
        [],
        columns,
        first.is_file or second.is_file,
        first.text or second.text,
        tuple(dict.fromkeys(first.paths + second.paths)),
        list(dict.fromkeys(first.notes + second.notes)),
        first.numbers_as_typed and second.numbers_as_typed,
    )
