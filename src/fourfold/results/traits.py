"""What views need to know of an evaluation besides its numbers."""

from dataclasses import dataclass

from fourfold.analysis.decisions import TopClass
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.refitted import RefittedPredictions, Scheme
from fourfold.arrays import Array, Floats
from fourfold.inputs.roles import CLUSTER, FOLD, STRATA
from fourfold.labels.classes import Classes
from fourfold.metrics.outcomes import Outcomes
from fourfold.tasks.multilabel.predictions import LabelSetPredictions


@dataclass(frozen=True)
class Traits:
    classes: Classes
    totals: Floats  # the weight of each actual class
    outcomes: Outcomes | None  # each class's TP, FP, FN and TN; None for scores alone
    cell_rows: Array | None  # the rows in each of the matrix's cells that is not empty
    no_matrix: str  # the reason, if there is none
    has_row_count: bool  # false for a table of shares
    clusters: int  # 0 without `cluster=`, and so on
    strata: int
    folds: int
    has_repeats: bool  # whether cases are in several folds
    has_costs: bool
    is_on_a_scale: bool  # whether the classes have an order, and every answer is one of them

    invalid_answers: float  # the rows whose answer is missing or no class
    answers_with_top_class: bool
    scored_classes: list[int]  # the positions of those that have a score
    score_count: int  # how many scores are held
    is_binned: bool
    not_probabilities: str | None  # the reason, if there are scores and they are not
    not_ranked: str | None  # the reason, if there are scores and they rank no class
    abstentions: int  # rows
    scheme: Scheme | None  # how a validation's predictions were made
    has_label_sets: bool  # whether a row may have several labels

    @classmethod
    def of(cls, predictions: Predictions) -> Traits:
        scores, folds = predictions.scores, predictions.folds
        table = None if predictions.decision is None else predictions.table
        return cls(
            classes=predictions.classes,
            totals=predictions.totals,
            outcomes=predictions.outcomes,
            cell_rows=None if table is None else table.filled(table.rows),
            no_matrix=predictions.no_answers,
            has_row_count=not predictions.no_intervals,
            clusters=predictions.entries.distinct_codes(CLUSTER),
            strata=predictions.entries.distinct_codes(STRATA),
            folds=0 if folds is None else folds.predictions.entries.distinct_codes(FOLD),
            has_repeats=folds is not None and folds.has_repeats,
            has_costs=predictions.costs is not None,
            is_on_a_scale=table is not None and predictions.classes.ordered and not predictions.uses_other,
            invalid_answers=predictions.invalid_answers,
            answers_with_top_class=isinstance(predictions.decision, TopClass),
            scored_classes=[] if scores is None else list(scores.columns),
            score_count=0 if scores is None else scores.block.size,
            is_binned=scores is not None and scores.bins is not None,
            not_probabilities=None if scores is None else scores.not_probabilities,
            not_ranked=None if scores is None else scores.not_ranked,
            abstentions=predictions.abstentions,
            scheme=predictions.scheme if isinstance(predictions, RefittedPredictions) else None,
            has_label_sets=isinstance(predictions, LabelSetPredictions),
        )
