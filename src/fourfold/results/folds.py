"""A metric over the folds of a cross-validation."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.analysis.predictions import Folds
from fourfold.inference.question import Question


@dataclass(frozen=True)
class OverFolds:
    """`mean` and `sd` are over the folds in which the metric is defined, and `folds` is their number."""

    mean: float
    sd: float
    folds: int
    values: dict[Any, float]  # by the folds' names, with NaN where it is undefined

    @classmethod
    def of(cls, folds: Folds, question: Question) -> OverFolds:
        values = folds.values(question)[:, 0]
        defined = values[~np.isnan(values)]
        with np.errstate(invalid="ignore"):
            mean = float(defined.mean()) if len(defined) else math.nan
            sd = float(defined.std(ddof=1)) if len(defined) > 1 else math.nan
        return cls(mean, sd, len(defined), dict(zip(folds.each, values.tolist(), strict=True)))
