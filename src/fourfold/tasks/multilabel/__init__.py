"""Rows that have any number of labels. Each label has a 2 x 2 table, and there is no one matrix.

The summary has an entry for each label of each row, with the row as its `UNIT`. The label is the entry's
actual or its predicted value, and the other is blank: only the rules can tell which labels are the same.
Scores are kept once for each row, as the summary's `unit_scores`.
"""

from dataclasses import replace

from fourfold.analysis.notes import notes_on_clusters
from fourfold.analysis.pairing import Pairing
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.prepare import goal_of
from fourfold.analysis.recipe import Recipe
from fourfold.analysis.record import Analysis, RowCount
from fourfold.errors import InputError
from fourfold.inference.question import Method, Question
from fourfold.inputs.roles import PREDICTED, UNIT
from fourfold.inputs.source import Data, OpenRows
from fourfold.options import Options
from fourfold.tasks.multilabel.notes import notes_on_answers, notes_on_scores
from fourfold.tasks.multilabel.pairing import LabelSetPairing
from fourfold.tasks.multilabel.predictions import LabelSetPredictions
from fourfold.tasks.multilabel.reading import read_label_lists
from fourfold.tasks.multilabel.rules import classify_label_lists
from fourfold.tasks.multilabel.scores import LabelScores
from fourfold.tasks.multilabel.thresholds import Threshold, answers_at, cross_fitted
from fourfold.tasks.task import Task

SCORE_HEADLINE = ("average_precision[macro]", "roc_auc[macro]")


class MultilabelTask(Task):
    name = "multilabel"
    takes = frozenset(
        {"task", "actual", "predicted", "score", "by", "weight", "cluster", "separator", "sheet", "encoding"}
        | {"labels", "answers", "logits", "missing", "case", "na"}
        | {"threshold", "level", "interval", "resamples", "seed"}
    )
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
        encoding, each_row, outcomes, scores = classify_label_lists(recipe.summary, options, source)
        predictions = LabelSetPredictions(
            encoding.classes,
            each_row,
            None,
            options.seed,
            grouping=encoding.groups,
            label_outcomes=outcomes,
            scores=scores,
        )
        if scores is not None and PREDICTED not in recipe.summary.codes:
            predictions = _with_answers(predictions, scores, options)
        read = len(recipe.summary.vocabularies[UNIT].values)
        count = RowCount(read, read - encoding.left_out)
        return Analysis(
            {"": predictions}, options, count, encoding.notes, source.columns, source.paths, encoding, recipe
        )

    def pairing(self, first: Predictions, second: Predictions) -> Pairing:
        return LabelSetPairing(first, second)

    def notes(self, predictions: Predictions, method: Method) -> list[str]:
        assert isinstance(predictions, LabelSetPredictions)
        notes = notes_on_answers(predictions) + notes_on_scores(predictions)
        return notes + notes_on_clusters(predictions, self.unit)

    def leading_questions(self, predictions: Predictions) -> list[Question]:
        assert isinstance(predictions, LabelSetPredictions)
        texts: tuple[str, ...] = self.headline if predictions.has_answers else ()
        if predictions.scores is not None:
            texts += SCORE_HEADLINE
        return [predictions.questions.in_text(text)[0] for text in texts]


def _with_answers(own: LabelSetPredictions, scores: LabelScores, options: Options) -> LabelSetPredictions:
    """Those that the scores give, if a threshold is set or they are probabilities."""
    goal, threshold = goal_of(options), options.threshold
    if goal is not None:
        thresholds, answers = cross_fitted(goal, scores, own.classes.labels, Method.of(options))
    elif threshold is None and scores.not_probabilities:
        return replace(own, has_answers=False)
    elif isinstance(threshold, dict):
        raise InputError('Here `threshold=` is one number for all labels, or a goal such as "f1".')
    elif isinstance(threshold, str):
        raise InputError(
            '`threshold="top"` gives each row one class. For labels, give a number or a goal such as "f1".'
        )
    else:
        threshold = 0.5 if threshold is None else threshold
        thresholds = [Threshold(float(threshold), scores.in_precision(threshold))] * len(scores.columns)
        answers = answers_at(thresholds, scores)
    outcomes = own.label_outcomes.with_answers(answers)
    return replace(own, label_outcomes=outcomes, thresholds=thresholds, goal=goal.text if goal else None)
