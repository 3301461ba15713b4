"""How much the out-of-bag matrix counts against the apparent one."""

import numpy as np

from fourfold.inputs.roles import ACTUAL, CELL, PREDICTED
from fourfold.summaries.summary import Summary

IN_BAG = 0.632  # the share of distinct rows in a resample, 1 - 1/e, as the papers round it


def error_rate(cells: Summary) -> float:
    return float(np.average(cells.codes[ACTUAL] != cells.codes[PREDICTED], weights=cells.rows))


def no_information_error(cells: Summary, size: int) -> float:
    """The error rate if the same answers were given to rows at random."""
    actual, predicted = (np.bincount(cells.codes[role], cells.rows, size) for role in CELL)
    return float(1 - actual @ predicted / actual.sum() ** 2)


def plus_weight(apparent: float, out_of_bag: float, no_information: float) -> float:
    """The weight that gives the .632+ error of Efron and Tibshirani (1997), equation 32.

    Up to the no-information rate it is their 0.632 / (1 - 0.368 R), where R is the relative overfitting.
    Past it, they cap the out-of-bag error in the correction, but not in the .632 estimate that it corrects.
    """
    capped = min(out_of_bag, no_information)
    if capped <= apparent:
        return IN_BAG
    overfitting = (capped - apparent) / (no_information - apparent)
    extra = IN_BAG / (1 - (1 - IN_BAG) * overfitting) - IN_BAG
    return min(IN_BAG + extra * (capped - apparent) / (out_of_bag - apparent), 1)
