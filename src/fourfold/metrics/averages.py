"""One number from a metric's values for each class."""

from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.arrays import Floats
from fourfold.metrics.catalogue import Metric
from fourfold.metrics.outcomes import Outcomes

AVERAGES = ("macro", "micro", "weighted")


def pooled(c: Outcomes) -> Outcomes:
    """The averaged classes' outcomes, added up into one class."""
    tp, fp, fn, tn = ((count * c.averaged).sum(axis=-1, keepdims=True) for count in (c.tp, c.fp, c.fn, c.tn))
    return replace(c, tp=tp, fp=fp, fn=fn, tn=tn)


def average(metric: Metric, c: Outcomes, how: str, **options: Any) -> Floats:
    if how == "micro":
        values = metric(pooled(c), **options)[..., 0]
        return (
            values if metric.if_undefined is None else np.where(np.isnan(values), metric.if_undefined, values)
        )
    values = metric(c, **options)
    if metric.if_undefined is not None:
        values = np.where(np.isnan(values), metric.if_undefined, values)
    return mean_over(values, c.averaged if how == "macro" else c.actual * c.averaged)


@np.errstate(invalid="ignore")
def mean_over(values: Floats, weights: Any) -> Floats:
    """A weighted mean over the last axis, in which a class of no weight cannot spread its NaN."""
    terms = np.where(weights, values, 0)
    mean: Floats = np.vecdot(terms, weights) / np.add.reduce(weights, axis=-1, dtype=float)
    return mean
