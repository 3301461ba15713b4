"""Metrics of the whole matrix."""

import math
from typing import Any

import numpy as np

from fourfold.arrays import Array
from fourfold.errors import InputError
from fourfold.metrics.overall import balanced_accuracy, kappa, mcc
from fourfold.metrics.per_class import lr_negative, lr_positive
from fourfold.sklearn.counted import MultiLabel, count, count_single
from fourfold.sklearn.problems import (
    is_between,
    is_nan,
    require,
    require_flags,
    require_one_of,
    warn,
    warn_undefined,
)
from fourfold.sklearn.reading import is_vector, mean_of_rows, read_listed, read_weights

type Totals = tuple[float, float]

_SETTLE = "`replace_undefined_by=` sets what is returned."


def accuracy_score(y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None) -> float:
    """The share of rows that are wholly right, or without `normalize` their number."""
    require_flags(normalize=normalize)
    right, wrong = _right_and_wrong(y_true, y_pred, sample_weight)
    return right / (right + wrong) if normalize else right


def zero_one_loss(y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None) -> float:
    """The share of rows with any mistake, or without `normalize` their number."""
    require_flags(normalize=normalize)
    right, wrong = _right_and_wrong(y_true, y_pred, sample_weight)
    return 1 - right / (right + wrong) if normalize else wrong


def hamming_loss(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The share of single labels that are wrong."""
    right, wrong = _right_and_wrong(y_true, y_pred, sample_weight, each_label=True)
    return wrong / (right + wrong)


def _right_and_wrong(y_true: Any, y_pred: Any, sample_weight: Any, each_label: bool = False) -> Totals:
    """The weight of the right rows and of the wrong ones, or with `each_label` of the single labels."""
    kinds = {column.dtype.kind if is_vector(column) else "" for column in (y_true, y_pred)}
    if (kinds <= {"b", "i"} or kinds in ({"u"}, {"U"})) and len(y_true) == len(y_pred) > 0:
        # Every value of these types is a valid class, so there is nothing to check or to code.
        wrong = np.asarray(y_true) != np.asarray(y_pred)
        return _split(wrong, 1, read_weights(sample_weight, len(wrong)))
    counted = count(y_true, y_pred, sample_weight)
    if not isinstance(counted, MultiLabel):
        return _split(counted.cells.actual != counted.cells.predicted, 1, counted.cells.weight)
    if each_label:
        return _split(counted.mistakes(), len(counted.classes), counted.weights)
    return _split(counted.mistakes() > 0, 1, counted.weights)


def _split(wrong: Array, out_of: int, weights: Array | None) -> Totals:
    right = ~wrong if wrong.dtype == bool else out_of - wrong
    return mean_of_rows(right, weights, normalize=False), mean_of_rows(wrong, weights, normalize=False)


def balanced_accuracy_score(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, adjusted: bool = False
) -> float:
    """The mean recall of the actual classes. `adjusted` rescales it so that guessing gives 0."""
    require_flags(adjusted=adjusted)
    counted = count_single(y_true, y_pred, sample_weight)
    c = counted.outcomes_of(*counted.square())
    c.averaged = c.actual != 0
    if not c.averaged.all():
        warn("Some predicted classes never occur in y_true, and are left out of the mean.")
    score, chance = balanced_accuracy(c), 1 / c.averaged.sum()
    return float((score - chance) / (1 - chance) if adjusted else score)


def matthews_corrcoef(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The correlation of actual and predicted classes, or 0 if either is constant."""
    counted = count_single(y_true, y_pred, sample_weight)
    value = float(mcc(counted.outcomes_of(*counted.square())))
    return value if math.isfinite(value) else 0.0


def cohen_kappa_score(
    y1: Any,
    y2: Any,
    *,
    labels: Any = None,
    weights: str | None = None,
    sample_weight: Any = None,
    replace_undefined_by: float = np.nan,
) -> float:
    """Agreement beyond chance. `weights` counts a disagreement by its distance in the order of classes."""
    require_one_of("weights", weights, "linear", "quadratic", None)
    valid = is_nan(replace_undefined_by) or is_between(replace_undefined_by, -1, 1)
    require(valid, "replace_undefined_by", replace_undefined_by, "NaN or a number from -1 to 1")
    counted = count_single(y1, y2, sample_weight, ("y1", "y2"))
    c = counted.outcomes_of(*counted.square(read_listed(labels)))
    if np.count_nonzero((c.actual != 0) | (c.predicted != 0)) < 2 or not c.n:
        warn_undefined(f"Kappa is ill-defined: y1 and y2 use fewer than two of the labels. {_SETTLE}")
        return replace_undefined_by
    return float(kappa(c, weighting=weights))


def class_likelihood_ratios(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    replace_undefined_by: float | dict[str, float] = np.nan,
) -> tuple[float, float]:
    """LR+ and LR- of two classes, of which the greater, or the second in `labels`, is positive."""
    stand_in = _stand_ins(replace_undefined_by)
    counted = count_single(y_true, y_pred, sample_weight)
    cells, size = counted.square(read_listed(labels))
    if size != 2 or len(counted.classes) > 2:
        raise InputError("Likelihood ratios need two classes, given as `labels=[negative, positive]`.")
    c = counted.outcomes_of(cells, size)
    plus, minus = float(lr_positive(c)[1]), float(lr_negative(c)[1])
    if not c.actual[1]:
        warn_undefined("Both likelihood ratios are ill-defined: y_true has no positives.")
    if not c.fp[1]:
        warn_undefined(f"LR+ is ill-defined: there are no false positives. {_SETTLE}")
        plus = float(stand_in["LR+"])
    if not c.tp[0]:  # the true negatives, free of rounding
        warn_undefined(f"LR- is ill-defined: there are no true negatives. {_SETTLE}")
        minus = float(stand_in["LR-"])
    return plus, minus


def _stand_ins(given: Any) -> dict[str, float]:
    if not isinstance(given, dict):
        require(is_nan(given) or is_between(given, 1, 1), "replace_undefined_by", given, "NaN, 1 or a dict")
        return {"LR+": given, "LR-": given}
    ranges = {"LR+": (1, math.inf), "LR-": (0, 1)}
    if given.keys() != ranges.keys() or not all(
        is_nan(given[key]) or is_between(given[key], *within) for key, within in ranges.items()
    ):
        raise InputError('`replace_undefined_by=` needs an "LR+" from 1 up and an "LR-" from 0 to 1, or NaN.')
    return given
