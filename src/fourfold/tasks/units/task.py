"""From the summary of images or sentences to predictions."""

import numpy as np

from fourfold.analysis.decisions import Given
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.recipe import Recipe
from fourfold.analysis.record import Analysis, RowCount
from fourfold.inputs.roles import CELL, CLUSTER, DETAIL, PREDICTED, UNIT
from fourfold.inputs.source import OpenRows
from fourfold.labels.classify import classify
from fourfold.labels.encoding import Encoding
from fourfold.options import OF_INTERVALS, Options
from fourfold.summaries.keys import numbers_by_content
from fourfold.summaries.summary import Summary
from fourfold.tasks.task import Task
from fourfold.tasks.units.predictions import UnitPredictions
from fourfold.wording import Noun

# The options that all three tasks take.
SHARED_OPTIONS = frozenset(
    {"task", "actual", "predicted", "labels", "ignore", "answers", "by", "cluster", "sheet", "encoding"}
    | {"level", "seed", *OF_INTERVALS}
)


class UnitTask(Task):
    """Its summary has a `UNIT` for each entry, and an entry for each unit."""

    kind: type[UnitPredictions] = UnitPredictions

    def noun(self, options: Options) -> Noun:
        """What the matrix counts."""
        raise NotImplementedError

    def prepare(self, recipe: Recipe, rows: OpenRows | None) -> Analysis:
        encoding = self.encode(recipe, recipe.summary, rows)
        entries = encoding.apply(recipe.summary)
        read = recipe.summary.row_count
        return self.analysis_of(recipe, encoding, entries, entries, RowCount(read, read - encoding.left_out))

    def encode(self, recipe: Recipe, summary: Summary, rows: OpenRows | None) -> Encoding:
        """The input rules, which need to see neither the units nor their details."""
        roles = [role for role in summary.codes if role not in (UNIT, DETAIL)]
        counts = Summary.counted({role: summary.column(role) for role in roles}, summary.amounts)
        source = recipe.source._replace(noun=self.noun(recipe.options))
        options = self.options_for_rules(recipe)
        encoding = classify(counts, options, source, rows.first_row if rows else None, (), recipe.mentioned)
        encoding.classes.listed, encoding.classes.noun = True, source.noun
        return encoding

    def analysis_of(
        self, recipe: Recipe, encoding: Encoding, entries: Summary, all_entries: Summary, rows: RowCount
    ) -> Analysis:
        names, source = recipe.summary.vocabularies[UNIT].values, recipe.source
        predictions = self.kind(
            encoding.classes,
            entries if CLUSTER in entries.codes else _with_units_as_clusters(entries, len(names)),
            Given(PREDICTED),
            recipe.options.seed,
            grouping=encoding.groups,
            unit_names=names,
            all_entries=all_entries,
        )
        return Analysis(
            {"": predictions},
            recipe.options,
            rows,
            encoding.notes,
            source.columns,
            source.paths,
            encoding,
            recipe,
        )

    def unit_of(self, predictions: Predictions) -> str:
        assert isinstance(predictions, UnitPredictions)
        return Task.unit if CLUSTER in predictions.all_entries.codes else self.unit


def _with_units_as_clusters(entries: Summary, units: int) -> Summary:
    """They are numbered by what they hold, so that their order changes no random draw."""
    unit = entries.codes[UNIT]
    numbers = numbers_by_content(unit, [entries.codes[role] for role in CELL], units, entries.rows)
    return entries.with_codes({CLUSTER: numbers.astype(np.int32)[unit]})
