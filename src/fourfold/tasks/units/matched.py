"""Entities and boxes: things that are matched one to one, and whose matrix has a background for the rest.

In the summary, None on one side is the background. An entry that has None on both is in no cell.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis.predictions import Predictions
from fourfold.analysis.recipe import Recipe
from fourfold.analysis.record import Analysis, RowCount
from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL, CELL, CLUSTER, DETAIL, GROUP, PREDICTED, UNIT
from fourfold.inputs.source import OpenRows
from fourfold.labels.encoding import Encoding
from fourfold.options import Options
from fourfold.spelling import Key, caseless, in_order, key_of, numeric_value
from fourfold.summaries.summary import Summary, Vocabulary
from fourfold.tasks.units.predictions import UnitPredictions
from fourfold.tasks.units.task import SHARED_OPTIONS, UnitTask
from fourfold.wording import listing


class MatchedTask(UnitTask):
    headline = ("f1[micro]", "precision[micro]", "recall[micro]", "f1[macro]")
    fixed_on_reading = frozenset({"labels", "ignore", "answers"})
    takes = SHARED_OPTIONS | {"case"}
    screens_batches = False
    details: tuple[str, ...] = ()  # the values of `DETAIL`, whose positions are its codes once it is encoded

    def listed(self, options: Options) -> Sequence[Any] | None:
        """The classes that `labels=` names."""
        return options.listed

    def background(self, recipe: Recipe) -> Any:
        """A name that no class has."""
        classes = [value for role in CELL for value in recipe.summary.vocabularies[role].values]
        taken = {caseless(key_of(each)) for each in (*classes, *(self.listed(recipe.options) or ()))}
        name = "background"
        while name in taken:
            name = f"({name})"
        return name

    def options_for_rules(self, recipe: Recipe) -> Options:
        listed, labels = self.listed(recipe.options), None
        if listed is not None:
            labels = [*listed, self.background(recipe)] if self.has_nothing(recipe.options) else listed
        # A class may well be called NA, and a missing one was refused on reading.
        return Options(labels=labels, case=recipe.options.case, na="label")

    def has_nothing(self, options: Options) -> bool:
        """Whether the background stands for nothing at all. If not, it is a class, with a cell of its own."""
        return True

    def prepare(self, recipe: Recipe, rows: OpenRows | None) -> Analysis:
        summary = self.in_cells(recipe.summary)
        is_in_cell = ~(summary.column(ACTUAL).holds({None}) & summary.column(PREDICTED).holds({None}))
        if not is_in_cell.any():
            many = self.noun(recipe.options).many
            raise InputError(f"There is nothing to evaluate: neither side has any {many}.")
        name, has_nothing = self.background(recipe), self.has_nothing(recipe.options)
        summary = _with_background(summary, name, has_nothing)
        encoding = self.encode(recipe, summary, rows)
        if (position := encoding.classes.find(name)) is not None:
            encoding.classes.background = frozenset({position})
            encoding.classes.nothing = position if has_nothing else None
        all_entries = self.encoded(recipe.summary, summary, encoding)
        codes = {
            role: own for role, own in all_entries.codes.items() if role in (*CELL, UNIT, GROUP, CLUSTER)
        }
        entries = Summary(codes, all_entries.rows).take(is_in_cell)
        if (groups := encoding.groups) is not None:  # which were counted with the entries that are in no cell
            groups.rows = np.bincount(entries.codes[GROUP], entries.rows, len(groups.names)).astype(np.int64)
        used = entries.row_count
        return self.analysis_of(recipe, encoding, entries, all_entries, RowCount(used, used))

    def count_of(self, detail: str, predictions: Predictions) -> int:
        assert isinstance(predictions, UnitPredictions)
        entries = predictions.all_entries
        return int(entries.filled(entries.rows)[entries.codes[DETAIL] == self.details.index(detail)].sum())

    def in_cells(self, summary: Summary) -> Summary:
        """As the matrix is to count it."""
        return summary

    def encoded(self, raw: Summary, summary: Summary, encoding: Encoding) -> Summary:
        """No rule leaves an entry out, so they stay in line with the `raw` ones."""
        details = np.array([*map(self.details.index, summary.vocabularies[DETAIL].values)], np.int32)
        return encoding.apply(summary).with_codes({DETAIL: details[summary.codes[DETAIL]]})


def _with_background(summary: Summary, name: Any, has_nothing: bool) -> Summary:
    """It comes last, and takes the place of None. If there is none, only entries in no cell have None."""
    actual, predicted = ({*summary.column(role).used().values} for role in CELL)
    _refuse_numbers_against_names(actual - {None, name}, predicted - {None, name})
    order = in_order((actual | predicted) - {None, name})
    if has_nothing or name in actual | predicted:
        order.append(name)
    named = {
        role: Vocabulary(
            [order[-1] if each is None else each for each in summary.vocabularies[role].values], order
        )
        for role in CELL
    }
    return replace(summary, vocabularies=summary.vocabularies | named, scores={}, score_classes={})


def _refuse_numbers_against_names(actual: set[Key], predicted: set[Key]) -> None:
    """No prediction could then be right."""
    kinds = [{numeric_value(key) is None for key in keys} for keys in (actual, predicted)]
    if kinds in ([{True}, {False}], [{False}, {True}]):
        raise InputError(
            f"The actual classes are {listing(in_order(actual), 3)}, but the predicted ones are "
            f"{listing(in_order(predicted), 3)}. Give the numbers their names with `labels=`."
        )
