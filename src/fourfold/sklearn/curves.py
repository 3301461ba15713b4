"""ROC, precision-recall and DET curves."""

from bisect import bisect_left, bisect_right
from typing import Any

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.errors import InputError
from fourfold.sklearn.problems import require_flags, require_label, warn, warn_undefined
from fourfold.sklearn.reading import Label, Labels, read_labels, read_numbers, read_weights
from fourfold.summaries.ranking import Ranking, Side
from fourfold.wording import listing

type Curve = tuple[Floats, Floats, Array]


def roc_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Label | None = None,
    sample_weight: Any = None,
    drop_intermediate: bool = True,
) -> Curve:
    """False positive rates, true positive rates and their thresholds, which fall from infinity."""
    require_flags(drop_intermediate=drop_intermediate)
    tp, fp, thresholds = _counts(read_labels("y_true", y_true), y_score, pos_label, sample_weight)
    if drop_intermediate:
        tp, fp, thresholds = _thin(_bends(tp[1:]) | _bends(fp[1:]), tp, fp, thresholds)
    return _rate(fp, "false", "negatives"), _rate(tp, "true", "positives"), _from_infinity(thresholds)


def _rate(counts: Floats, name: str, among: str) -> Floats:
    if counts[-1] > 0:
        rate: Floats = np.divide(counts, counts[-1], dtype=float)
        return rate
    warn_undefined(f"The {name} positive rate is ill-defined, and is NaN: y_true has no {among}.")
    return np.full(len(counts), np.nan)


def precision_recall_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Label | None = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> Curve:
    """Precisions, recalls and their rising thresholds. The last point, (1, 0), has no threshold."""
    require_flags(drop_intermediate=drop_intermediate)
    tp, fp, thresholds = _counts(read_labels("y_true", y_true), y_score, pos_label, sample_weight)
    if drop_intermediate:
        tp, fp, thresholds = _thin(_recall_moves(tp[1:]), tp, fp, thresholds)
    precision = np.add(tp, fp, dtype=float)
    precision[precision == 0] = np.inf  # at the start, or through negative weights
    np.divide(tp, precision, out=precision)
    if not tp[-1]:
        warn("y_true has no positives, so recall counts as 1 at every threshold.")
    recall = tp / tp[-1] if tp[-1] else np.ones(len(tp))
    precision[0], recall[0] = 1, 0
    return precision[::-1], recall[::-1], thresholds[::-1]


def det_curve(
    y_true: Any,
    y_score: Any,
    pos_label: Label | None = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> Curve:
    """False positive rates, false negative rates and their rising thresholds, while both rates matter."""
    require_flags(drop_intermediate=drop_intermediate)
    actual = read_labels("y_true", y_true)
    tp, fp, thresholds = _counts(actual, y_score, pos_label, sample_weight)
    if len(actual.classes) != 2:
        raise InputError(f"A DET curve needs two classes, but y_true has {listing(actual.classes)}.")
    if drop_intermediate:
        tp, fp, thresholds = _thin(_recall_moves(tp), tp, fp, thresholds)
    # From the last threshold with no false alarm to the first with no miss.
    start, stop = max(bisect_right(fp, 0) - 1, 0), bisect_left(tp, tp[-1]) + 1
    missed = np.subtract(tp[-1], tp[start:stop], dtype=float)
    missed /= tp[-1]
    shown = thresholds[start - 1 : stop - 1] if start else _from_infinity(thresholds[: stop - 1])
    return fp[start:stop][::-1] / fp[-1], missed[::-1], shown[::-1].astype(float, copy=False)


def usual_positive(classes: list[Any]) -> int:
    """1, where the classes leave no doubt that it is the positive one."""
    if not ({0, 1}.issuperset(classes) or {-1, 1}.issuperset(classes)):
        raise InputError(f"y_true has {listing(classes)}, so name the positive class with `pos_label=`.")
    return 1


def rank(scores: Array, is_positive: Mask, weights: Array | None) -> Ranking:
    if scores.ndim != 1:
        raise InputError(f"With two classes, y_score must be the positive one's column, not {scores.shape}.")
    return Ranking.of(scores, is_positive, None if weights is None else weights.astype(float, copy=False))


def _counts(actual: Labels, y_score: Any, pos_label: Any, sample_weight: Any) -> Curve:
    """TP and FP at infinity and then at each distinct score, and those scores, from the highest down."""
    require_label(pos_label)
    is_positive = actual.equals(usual_positive(actual.classes) if pos_label is None else pos_label)
    scores = read_numbers("y_score", y_score, len(actual))
    ranking = rank(scores, is_positive, read_weights(sample_weight, len(actual)))
    return _merge(ranking.positive, ranking.negative)


def _merge(positive: Side, negative: Side) -> Curve:
    """Twice as fast as `Ranking.at(distinct)`, which searches both sides for each score.

    Fresh memory costs more here than the arithmetic, so arrays are narrow and are reused.
    """
    scores = np.concatenate([positive.scores, negative.scores])
    order = scores.argsort(kind="stable")  # which merges the two sorted runs
    scores = scores.take(order, mode="clip")
    below = np.arange(len(scores) + 1, dtype=np.min_scalar_type(-2 * len(scores) - 1))
    # A positive's old position counts the positives below it, and a negative's counts the negatives.
    positives = np.full_like(below, len(positive.scores))
    positives[:-1] += below[:-1]
    np.subtract(positives[:-1], order, out=positives[:-1], casting="unsafe")
    np.minimum(positives[:-1], order, out=positives[:-1], casting="unsafe")
    differs = scores[1:] != scores[:-1]
    if not differs.all():
        starts = np.flatnonzero(np.concatenate([[True], differs, [True]]))
        scores, below, positives = scores[starts[:-1]], below[starts], positives[starts]
    below -= positives
    return _from_index(positive, positives)[::-1], _from_index(negative, below)[::-1], scores[::-1]


def _from_index(side: Side, index: Ints) -> Array:
    """Counts stay narrow integers until they are divided."""
    return np.subtract(len(side.scores), index, out=index) if side.weight is None else side.from_index(index)


def _from_infinity(thresholds: Array) -> Floats:
    return np.concatenate([[np.inf], thresholds], dtype=float)


def _bends(counts: Floats) -> Mask:
    steps = np.diff(counts)
    bends: Mask = steps[1:] != steps[:-1]
    return bends


def _recall_moves(tp: Floats) -> Mask:
    moves: Mask = tp[1:] != tp[:-1]
    return moves[1:] | moves[:-1]


def _thin(inner: Mask, tp: Floats, fp: Floats, thresholds: Array) -> Curve:
    """`inner` chooses among the points before the last. Any that it does not reach are kept."""
    kept = np.ones(len(tp), bool)
    kept[-1 - len(inner) : -1] = inner
    at = np.flatnonzero(kept)
    tp, fp = tp[at], fp[at]
    at -= 1
    return tp, fp, thresholds[at[1:]]
