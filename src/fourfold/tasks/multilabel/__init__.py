"""Rows that have any number of labels. Each label has a 2 x 2 table, and there is no one matrix.

The summary has an entry for each label of each row, with the row as its `UNIT`. The label is the entry's
actual or its predicted value, and the other is blank: only the rules can tell which labels are the same.
"""

import numpy as np

from fourfold.analysis.notes import notes_on_clusters
from fourfold.analysis.pairing import Pairing
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.recipe import Recipe
from fourfold.analysis.record import Analysis, RowCount
from fourfold.errors import InputError
from fourfold.inference.question import Method
from fourfold.inputs.roles import UNIT
from fourfold.inputs.source import Data, OpenRows
from fourfold.options import Options
from fourfold.tasks.multilabel.pairing import LabelSetPairing
from fourfold.tasks.multilabel.predictions import LabelSetPredictions
from fourfold.tasks.multilabel.reading import read_label_lists
from fourfold.tasks.multilabel.rules import classify_label_lists
from fourfold.tasks.task import Task
from fourfold.wording import counted, listing

_FOR_ONE_LABEL = ("positive", "cost", "prevalence", "sizes", "background", "ignore", "abstain")


class MultilabelTask(Task):
    name = "multilabel"

    saves_order_of_units = False
    screens_batches = False
    headline = (
        "exact_match",
        "hamming_loss",
        "f1[micro]",
        "f1[macro]",
        "f1[samples]",
        "recall[micro]",
        "precision[micro]",
    )

    def open(self, data: Data, options: Options) -> OpenRows:
        return read_label_lists(data, options)

    def prepare(self, recipe: Recipe, rows: OpenRows | None) -> Analysis:
        source, options = recipe.source, recipe.options
        if given := [f"`{name}=`" for name in _FOR_ONE_LABEL if getattr(options, name) is not None]:
            raise InputError(f"These options do not apply to several labels in a row: {', '.join(given)}.")
        encoding, each_row, outcomes = classify_label_lists(recipe.summary, options, source)
        predictions = LabelSetPredictions(
            encoding.classes, each_row, None, options.seed, grouping=encoding.groups, label_outcomes=outcomes
        )
        read = len(recipe.summary.vocabularies[UNIT].values)
        count = RowCount(read, read - encoding.left_out)
        return Analysis(
            {"": predictions}, options, count, encoding.notes, source.columns, source.paths, encoding, recipe
        )

    def pairing(self, first: Predictions, second: Predictions) -> Pairing:
        return LabelSetPairing(first, second)

    def notes(self, predictions: Predictions, method: Method) -> list[str]:
        assert isinstance(predictions, LabelSetPredictions)
        outcomes, classes = predictions.label_outcomes, predictions.classes
        tp, fn, fp, _ = outcomes.tables
        actual, predicted = tp + fn > 0, tp + fp > 0
        counts_as_zero, passed_over = (
            "In averages, the undefined {} counts as 0.",
            "Macro averages pass over such labels.",
        )
        notes = []
        for chosen, fact, effect in (
            (actual & ~predicted, "never predicted", counts_as_zero.format("precision")),
            (
                predicted & ~actual,
                "predicted but never actual",
                counts_as_zero.format("recall") if classes.listed else passed_over,
            ),
            (~actual & ~predicted, "in no row at all", passed_over),
        ):
            if names := [classes.labels[position] for position in np.flatnonzero(chosen).tolist()]:
                notes.append(
                    f"{counted(len(names), 'label is', 'labels are')} {fact}: {listing(names)}. {effect}"
                )
        if empty := int(np.count_nonzero(np.diff(outcomes.matrix.indptr) == 0)):
            notes.append(
                f"{counted(empty, 'row rightly has', 'rows rightly have')} no labels. That is an exact "
                "match, and has no part in the samples averages of recall, precision and F1."
            )
        return notes + notes_on_clusters(predictions, self.unit)
