"""ROC AUC and average precision, for two classes, many classes or many labels."""

import math
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.errors import InputError
from fourfold.inputs.threads import thread_map
from fourfold.metrics.averages import mean_over
from fourfold.metrics.ranking import average_precision, roc_auc
from fourfold.sklearn.columns import column_classes, row_sums
from fourfold.sklearn.counted import column_sums
from fourfold.sklearn.curves import rank
from fourfold.sklearn.per_class import require_among
from fourfold.sklearn.problems import is_between, require, require_label, require_one_of, warn, warn_undefined
from fourfold.sklearn.reading import Indicators, Label, Labels, read_numbers, read_target, read_weights
from fourfold.summaries.ranking import Ranking, Side
from fourfold.summaries.sorting import sort

type Area = Callable[[Ranking], float]

_AVERAGES = ("micro", "macro", "weighted", "samples", None)
_SUM_TOLERANCE = 1e-5 + 1e-8


def roc_auc_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    sample_weight: Any = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: Any = None,
) -> Any:
    """The area under the ROC curve. Of two classes the greater is positive; more need `multi_class`."""
    require_one_of("average", average, *_AVERAGES)
    require_one_of("multi_class", multi_class, "raise", "ovr", "ovo")
    require(max_fpr is None or (is_between(max_fpr, 0, 1) and max_fpr), "max_fpr", max_fpr, "in (0, 1]")
    actual, scores, weights = _read(y_true, y_score, sample_weight)
    area = partial(_roc_area, max_fpr=None if max_fpr == 1 else max_fpr)
    if isinstance(actual, Indicators):
        return _over_labels(area, actual.zeros_and_ones(), scores, weights, average)
    if len(actual.classes) <= 2 and (scores.ndim == 1 or scores.shape[1] <= 2):
        if len(actual.classes) == 1 and scores.ndim == 2:
            scores = scores[:, 1]  # undefined, whichever column is meant
        return area(rank(scores, actual.equals(actual.classes[-1]), weights))

    if max_fpr not in (None, 1):
        raise InputError("`max_fpr=` needs two classes, or an indicator matrix.")
    if multi_class == "raise":
        raise InputError('With more than two classes, choose `multi_class="ovr"` or `"ovo"`.')
    classes = column_classes(actual, scores, labels)
    if np.abs(row_sums(scores) - 1).max() > _SUM_TOLERANCE:
        raise InputError(
            "With more than two classes, each row of y_score must be probabilities that sum to 1."
        )
    if average == "samples" or (multi_class, average) == ("ovo", "micro"):
        raise InputError(f'`average="{average}"` does not apply with `multi_class="{multi_class}"`.')
    positions = actual.positions(classes)
    if multi_class == "ovr":
        return _over_labels(area, _one_hot(positions, len(classes)), scores, weights, average)
    if average is None:
        raise NotImplementedError('`multi_class="ovo"` needs `average="macro"` or `"weighted"`.')
    if weights is not None:
        raise InputError('`sample_weight=` does not apply with `multi_class="ovo"`.')
    return _over_pairs(positions, scores, average)


def average_precision_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    pos_label: Label = 1,
    sample_weight: Any = None,
) -> Any:
    """The mean of the precisions at which the positives are found, without interpolation."""
    require_one_of("average", average, *_AVERAGES)
    require_label(pos_label)
    actual, scores, weights = _read(y_true, y_score, sample_weight)
    if isinstance(actual, Labels) and len(actual.classes) <= 2:
        require_among(pos_label, actual.classes)
        return _precision_area(rank(scores, actual.equals(pos_label), weights))
    if pos_label != 1:
        raise InputError("`pos_label=` applies only to two classes. Leave it at 1.")
    if isinstance(actual, Indicators):
        return _over_labels(_precision_area, actual.zeros_and_ones(), scores, weights, average)
    is_positive = _one_hot(actual.positions(actual.classes), len(actual.classes))
    return _over_labels(_precision_area, is_positive, scores, weights, average)


def _read(y_true: Any, y_score: Any, sample_weight: Any) -> tuple[Labels | Indicators, Array, Array | None]:
    actual = read_target("y_true", y_true)
    return actual, read_numbers("y_score", y_score, len(actual)), read_weights(sample_weight, len(actual))


def _roc_area(ranking: Ranking, max_fpr: float | None = None) -> float:
    if ranking.positive.total <= 0 or ranking.negative.total <= 0:
        warn_undefined("ROC AUC is ill-defined, and is NaN: y_true has only one of the two classes.")
        return math.nan
    return float(roc_auc(ranking.steps, max_fpr=max_fpr))


def _precision_area(ranking: Ranking) -> float:
    if not ranking.positive.total:
        warn("y_true has no positives, so average precision counts as 0.")
        return 0.0
    return float(average_precision(ranking.steps))


def _one_hot(positions: Ints, size: int) -> Mask:
    """Stored by column, as it is read."""
    by_class: Mask = positions == np.arange(size, dtype=np.min_scalar_type(size))[:, None]
    return by_class.T


def _over_labels(area: Area, is_positive: Mask, scores: Array, weights: Array | None, average: Any) -> Any:
    if scores.shape != is_positive.shape:
        raise InputError(f"y_score must have the shape {is_positive.shape}, not {scores.shape}.")
    if average == "micro":
        repeated = None if weights is None else np.repeat(weights, scores.shape[1])
        return area(rank(scores.ravel(), is_positive.ravel(), repeated))
    if average == "samples":
        areas = np.array([area(rank(*row, None)) for row in zip(scores, is_positive, strict=True)])
        return float(areas.mean() if weights is None else mean_over(areas, weights))
    support = column_sums(is_positive, weights) if average == "weighted" else np.ones(scores.shape[1])
    if not support.sum():
        return 0.0

    def ranked(column: int) -> Ranking:
        return rank(scores[:, column].copy(), np.ascontiguousarray(is_positive[:, column]), weights)

    # A class is far smaller than the rest, so whole columns share the cores more evenly than sides do.
    rankings = thread_map(ranked, range(scores.shape[1]), scores.size)
    areas = np.array([area(rankings.pop(0)) for _ in range(scores.shape[1])])
    return areas if average is None else float(mean_over(areas, support))


def _over_pairs(positions: Ints, scores: Array, average: str) -> float:
    """Hand and Till's mean over the pairs of classes that occur. Each class's scores are sorted once."""
    sizes = np.bincount(positions)
    present = np.flatnonzero(sizes).tolist()
    if len(present) < 2:
        return _roc_area(rank(scores[:, present[0]], positions == present[0], None))

    def sorted_columns(own: int) -> list[Array]:
        return [*map(sort, scores.compress(positions == own, axis=0).T.copy())]

    sides = dict(zip(present, thread_map(sorted_columns, present, scores.size), strict=True))

    def against(own: int, other: int) -> float:
        return _roc_area(Ranking(Side(sides[own][own]), Side(sides[other][own])))

    pairs = list(combinations(present, 2))
    areas: Floats = np.array([(against(a, b) + against(b, a)) / 2 for a, b in pairs])
    return float(np.average(areas, weights=sizes[pairs].sum(axis=1) if average == "weighted" else None))
