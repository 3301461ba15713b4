"""From scores to labels: by one threshold, or by one that is tuned for each label and cross-fitted."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fourfold.analysis.tabulation import sample_of_sides
from fourfold.analysis.thresholds import Goal, Tuning
from fourfold.arrays import Floats, Ints, Mask
from fourfold.errors import InputError
from fourfold.inference.question import Method
from fourfold.inference.sample import Sample
from fourfold.inputs.roles import CLUSTER, GROUP
from fourfold.summaries.keys import numbers_by_scores
from fourfold.tasks.multilabel.outcomes import indicators
from fourfold.tasks.multilabel.scores import LabelScores
from fourfold.wording import quote


class Threshold(NamedTuple):
    value: float  # from which the label is given; if it is tuned, the best on all rows
    cut: Any  # the same in the scores' own precision
    range: tuple[float, float] | None = None  # if it is tuned, where another sample might have put it
    # And shaped (draw, 4), the table of all rows at each threshold that a random half of them chose.
    other_tables: Floats | None = None


def answers_at(thresholds: Sequence[Threshold], scores: LabelScores) -> Any:
    """A sparse matrix shaped (row, label), given a threshold for each score column."""
    return _as_matrix((own >= each.cut for own, each in zip(scores.block, thresholds, strict=True)), scores)


def cross_fitted(
    goal: Goal, scores: LabelScores, labels: Sequence[Any], method: Method
) -> tuple[list[Threshold], Any]:
    """Each column's best threshold, and a sparse matrix of answers at thresholds chosen without their row."""
    entries, order, thresholds, flags = scores.entries, _by_content(scores, labels), [], []
    for position in scores.columns:
        own, is_positive = next(scores.sides(position, entries))
        if is_positive.all() or not is_positive.any():  # every fold would choose the answer that is right
            cut = -math.inf if is_positive[0] else math.inf
            thresholds.append(Threshold(cut, cut))
            flags.append(own >= cut)
            continue
        try:
            tuning = Tuning(goal, replace(scores, positive=position), against_rest(scores, position), method)
        except InputError as refusal:
            raise InputError(f"For the label {quote(labels[position])}: {refusal}") from None
        thresholds.append(
            Threshold(tuning.threshold, tuning.cut, tuning.range, tuning.other_matrices().weight)
        )
        flags.append(_whole_rows(tuning.shares(entries), is_positive, order))
    return thresholds, _as_matrix(flags, scores)


def against_rest(scores: LabelScores, position: int) -> Sample:
    """What a formula needs to know of the rows, with those that have this label as class 1."""
    return sample_of_sides(scores.entries, scores.truth[scores.columns[position]])


def _by_content(scores: LabelScores, labels: Sequence[Any]) -> Ints:
    """The rows in an order that depends neither on how they came, nor on how their columns did."""
    entries, by_name = scores.entries, sorted(scores.columns, key=lambda position: str(labels[position]))
    columns = [each for position in by_name for each in next(scores.sides(position, entries))]
    shared = [entries.codes[role] for role in (GROUP, CLUSTER) if role in entries.codes]
    return np.lexsort((entries.filled(entries.weight), *shared, numbers_by_scores(columns)))


def _whole_rows(shares: Floats, is_positive: Mask, order: Ints) -> Mask:
    """Flag each row with the chance that the folds give it, by systematic sampling.

    Exact match needs whole answers. This keeps each cell of the table within half a row of its mean.
    """
    flagged: Mask = shares >= 1
    undecided = order[((shares > 0) & ~flagged)[order]]
    for rows in undecided[is_positive[undecided]], undecided[~is_positive[undecided]]:
        flagged[rows] = np.diff(np.floor(shares[rows].cumsum() + 0.5), prepend=0) > 0
    return flagged


def _as_matrix(flags: Iterable[Mask], scores: LabelScores) -> Any:
    rows = [np.flatnonzero(each).astype(np.int32) for each in flags]
    labels = np.array(list(scores.columns), np.int32).repeat([*map(len, rows)])
    return indicators(np.concatenate(rows), labels, (len(scores.entries), scores.size))
