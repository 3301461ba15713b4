"""All that a result holds."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from fourfold.analysis.decisions import Given
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.recipe import Recipe
from fourfold.arrays import Array, Ints
from fourfold.inputs.origin import Origin
from fourfold.inputs.roles import PREDICTED, Role
from fourfold.labels.encoding import Encoding
from fourfold.options import Options

MOST_CHANGED = 161  # one more than a report lists


class RowCount(NamedTuple):
    read: int
    used: int


class RowSource(NamedTuple):
    """What it takes to sort the original rows into a result's cells, when `examples` opens them again."""

    origin: Origin
    encoding: Encoding
    predictions: dict[str, Predictions]  # on all rows, before any `collapse`
    # Of each `collapse`: where the classes went, and among how many.
    moves: tuple[tuple[list[int], int], ...] = ()


class ChangedRows(NamedTuple):
    """The first few rows of each group that a model has fixed, or broken."""

    names: Array  # their ids, or else their numbers
    groups: Ints
    are_ids: bool

    def first(self, group: int | None) -> list[Any]:
        """Of one group, or with None of all rows."""
        return list(
            (self.names if group is None else self.names[self.groups == group])[:MOST_CHANGED].tolist()
        )


@dataclass(slots=True)
class Analysis:
    predictions: dict[str, Predictions]  # by the models' names, with "" for a lone one
    options: Options
    rows: RowCount
    notes: list[str]  # from reading and from the input rules
    columns: Mapping[Role, str] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    encoding: Encoding | None = None
    recipe: Recipe | None = None  # None for a part of another result, a validation and a table of shares
    row_source: RowSource | None = None  # None unless the rows came from a frame or files
    group: int | None = None  # the position of the one group that it is of
    # By model, and "fixed" or "broken".
    changed: dict[tuple[str, str], ChangedRows] = field(default_factory=dict)

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        """A pickled result does not carry the user's rows along."""
        return None, {name: getattr(self, name) for name in self.__slots__} | {"row_source": None}

    @property
    def first(self) -> Predictions:
        """Of the only model, or of the baseline."""
        return next(iter(self.predictions.values()))

    def with_origin(self, origin: Origin) -> Analysis:
        assert self.encoding is not None
        return replace(self, row_source=RowSource(origin, self.encoding, self.predictions))

    def with_options(self, **changes: Any) -> Analysis:
        """For options that change only how intervals are made."""
        options = self.options.replace(**changes)
        return replace(self, options=options, recipe=self.recipe and replace(self.recipe, options=options))

    def of_model(self, name: str) -> Analysis:
        number = list(self.predictions).index(name)
        columns = {role: column for role, column in self.columns.items() if role.model in (None, number)}
        return replace(self, predictions={name: self.predictions[name]}, columns=columns, recipe=None)

    def of_group(self, group: int, rows: int) -> Analysis:
        parts = {name: each.of_group(group) for name, each in self.predictions.items()}
        return replace(self, predictions=parts, rows=RowCount(rows, rows), notes=[], recipe=None, group=group)

    def on_same_data(self) -> Analysis:
        """At the thresholds that are best on these very rows."""
        own = {name: each.same_data or each for name, each in self.predictions.items()}
        return replace(self, predictions=own, recipe=None)

    def as_counted(self) -> Analysis:
        """For one model's answers: the rows in each cell, unweighted, and at a tuned threshold itself."""
        ((name, own),) = self.predictions.items()
        cells = replace((own.same_data or own).table, weight=None, squares=None)
        counted = Predictions(own.classes, cells, Given(PREDICTED), own.seed)
        return replace(self, predictions={name: counted}, recipe=None, row_source=None)

    def with_abstentions_wrong(self) -> Analysis:
        """For one model's answers. A row without an answer may have no score, so the scores are left out."""
        ((name, answered),) = self.predictions.items()
        own = replace(answered.on_all_rows, scores=None, abstained=None)
        return replace(self, predictions={name: own}, recipe=None, row_source=None)

    def collapsed(self, **step: Any) -> Analysis:
        """For one model. It takes the arguments of `Evaluation.collapse`."""
        ((name, before),) = self.predictions.items()
        after, moves = before.collapsed(**step)
        notes = list(self.notes)
        if before.scores is not None:
            notes.append("The scores are for the classes before merging, so they were left out.")
        if before.costs is not None and after.costs is None:
            notes.append("The costs are for the classes before merging. Give `collapse` its own `cost=`.")
        recipe, source = self.recipe, self.row_source
        return replace(
            self,
            predictions={name: after},
            notes=notes,
            recipe=recipe and replace(recipe, collapses=(*recipe.collapses, deepcopy(step))),
            row_source=source and source._replace(moves=(*source.moves, (moves, len(after.classes.labels)))),
        )
