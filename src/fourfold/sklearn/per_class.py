"""Precision, recall, F-scores and the Jaccard index, for each class or averaged."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fourfold.arrays import Array, Floats
from fourfold.errors import InputError
from fourfold.metrics.averages import pooled
from fourfold.metrics.catalogue import Metric
from fourfold.metrics.outcomes import Outcomes
from fourfold.metrics.per_class import f1, fbeta, jaccard, precision, recall
from fourfold.sklearn.counted import Counted, MultiLabel, count, outcomes_by_row
from fourfold.sklearn.problems import (
    is_between,
    is_nan,
    require,
    require_label,
    require_one_of,
    warn,
    warn_undefined,
)
from fourfold.sklearn.reading import Label, read_listed
from fourfold.wording import listing, quote

# The name in a warning, and what a class lacks when the metric is 0/0.
_UNDEFINED = {
    precision: ("Precision", "predicted"),
    recall: ("Recall", "actual"),
    f1: ("F-score", "actual or predicted"),
    fbeta: ("F-score", "actual or predicted"),
    jaccard: ("Jaccard", "actual or predicted"),
}


@dataclass
class Averaging:
    """The outcomes that one `average=` runs over, and their weights in it."""

    outcomes: Outcomes
    average: str | None
    weights: Array | None
    zero_division: Any

    @classmethod
    def of(
        cls, counted: Counted, labels: list[Any] | None, average: str | None, zero_division: Any
    ) -> Averaging:
        if average == "samples":
            return cls(outcomes_by_row(counted, labels), average, counted.weights, zero_division)
        return cls.over(counted.outcomes(labels), average, zero_division)

    @classmethod
    def over(cls, c: Outcomes, average: str | None, zero_division: Any) -> Averaging:
        if average == "micro":
            everywhere = replace(c, averaged=np.ones(len(c.tp), bool))
            return cls(pooled(everywhere), average, None, zero_division)
        return cls(c, average, c.actual if average == "weighted" else None, zero_division)

    def score(self, metric: Metric, *, quiet: bool = False, **options: Any) -> Any:
        """An array with a value for each class if there is no average, and otherwise a float."""
        values = metric(self.outcomes, **options)
        undefined = ~np.isfinite(values)
        if undefined.any():
            values[undefined] = 0 if self.zero_division == "warn" else self.zero_division
            if self.zero_division == "warn" and not quiet:
                title, lacking = _UNDEFINED[metric]
                unit = "sample" if self.average == "samples" else "class"
                warn_undefined(
                    f"{title} is ill-defined for a {unit} with no {lacking} positives, and counts as 0. "
                    "`zero_division=` sets another value."
                )
        return values if self.average is None else _mean(values, self.weights)


def _mean(values: Floats, weights: Array | None) -> float:
    """NaN is left out, and weights that sum to zero are ignored."""
    kept = ~np.isnan(values)
    if not kept.all():
        values, weights = values[kept], None if weights is None else weights[kept]
    if not len(values):
        return math.nan
    if weights is None or not weights.sum():
        return float(values.sum() / len(values))
    return float((values * weights).sum() / weights.sum())


def require_zero_division(value: Any) -> None:
    valid = is_nan(value) or (np.isscalar(value) and value in ("warn", 0, 1))
    require(valid, "zero_division", value, '"warn", 0, 1 or NaN')


def _require_beta(beta: Any) -> None:
    require(is_between(beta, 0, math.inf), "beta", beta, "a number from 0 up")


def _prepare(
    y_true: Any, y_pred: Any, labels: Any, pos_label: Any, average: Any, weights: Any, zero_division: Any
) -> tuple[Counted, Averaging]:
    require_one_of("average", average, "binary", "micro", "macro", "weighted", "samples", None)
    require_label(pos_label)
    require_zero_division(zero_division)
    counted, listed = count(y_true, y_pred, weights), read_listed(labels)
    if average == "binary":
        if isinstance(counted, MultiLabel) or len(counted.classes) > 2:
            kind = "multilabel" if isinstance(counted, MultiLabel) else "multiclass"
            raise InputError(f'The data is {kind}, so choose an `average=` such as "macro", or None.')
        require_among(pos_label, counted.classes)
        listed = [pos_label]
    elif pos_label not in (None, 1):
        warn('`pos_label=` counts only with `average="binary"`. To score one class, list it in `labels=`.')
    return counted, Averaging.of(counted, listed, average, zero_division)


def require_among(pos_label: Any, classes: list[Any]) -> None:
    """Beside a single class, any other may be the positive one."""
    if len(classes) == 2 and pos_label not in classes:
        raise InputError(f"`pos_label=` must be {listing(classes, joiner='or')}, not {quote(pos_label)}.")


def _fscore(averaging: Averaging, beta: float, quiet: bool = False) -> Any:
    """At either end of beta's range it is precision or recall, and scikit-learn gives no warning."""
    return averaging.score(fbeta, quiet=quiet or beta in (0, math.inf), beta=beta)


def support_of(counted: Counted, c: Outcomes) -> Array:
    return c.actual.astype(np.int64) if counted.counts_are_whole else c.actual


def precision_recall_fscore_support(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float = 1.0,
    labels: Any = None,
    pos_label: Label | None = 1,
    average: str | None = "warn",
    warn_for: Collection[str] = ("precision", "recall", "f-score"),
    sample_weight: Any = None,
    zero_division: str | float = "warn",
) -> tuple[Any, Any, Any, Any]:
    """Four arrays with a value for each class, or with an `average` three floats and None."""
    if average == "warn":
        warn(
            'Pass `average=`: its default, None, becomes "binary" in scikit-learn 1.12.',
            FutureWarning,
        )
        average = None
    _require_beta(beta)
    require(isinstance(warn_for, list | tuple | set), "warn_for", warn_for, "a list, a tuple or a set")
    counted, averaging = _prepare(y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)
    return (
        averaging.score(precision, quiet="precision" not in warn_for),
        averaging.score(recall, quiet="recall" not in warn_for),
        _fscore(averaging, beta, quiet="f-score" not in warn_for),
        support_of(counted, averaging.outcomes) if average is None else None,
    )


def precision_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Label | None = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: str | float = "warn",
) -> Any:
    """TP / (TP + FP), of `pos_label` unless there is another `average`."""
    _, averaging = _prepare(y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)
    return averaging.score(precision)


def recall_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Label | None = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: str | float = "warn",
) -> Any:
    """TP / (TP + FN), of `pos_label` unless there is another `average`."""
    _, averaging = _prepare(y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)
    return averaging.score(recall)


def f1_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Label | None = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: str | float = "warn",
) -> Any:
    """The harmonic mean of precision and recall, of `pos_label` unless there is another `average`."""
    _, averaging = _prepare(y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)
    return averaging.score(f1)


def fbeta_score(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float,
    labels: Any = None,
    pos_label: Label | None = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: str | float = "warn",
) -> Any:
    """Like `f1_score`, with recall `beta` times as important as precision."""
    _require_beta(beta)
    _, averaging = _prepare(y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)
    return _fscore(averaging, beta)


def jaccard_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Label | None = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: str | float = "warn",
) -> Any:
    """TP / (TP + FP + FN), of `pos_label` unless there is another `average`."""
    _, averaging = _prepare(y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)
    return averaging.score(jaccard)
