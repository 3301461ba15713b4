"""Any set of rows, seen as the positive results of a test for one class."""

from dataclasses import replace

import numpy as np

from fourfold.analysis.decisions import Given
from fourfold.analysis.predictions import Predictions
from fourfold.arrays import Mask
from fourfold.inputs.roles import ACTUAL, CELL, PREDICTED, SAMPLING
from fourfold.summaries.summary import Summary


def flagging(predictions: Predictions, position: int, entries: Summary, is_flagged: Mask) -> Predictions:
    """Class 1 is the one at this position, and class 0 the rest. `entries` are the predictions' rows."""
    shares = predictions.shares
    if shares is not None and len(shares) > 2:  # the mix of the other classes matters too
        entries = entries.weighted_to(shares)
    codes = {ACTUAL: (entries.codes[ACTUAL] == position).view(np.uint8), PREDICTED: is_flagged.view(np.uint8)}
    return Predictions(
        replace(predictions.classes, positive=position).against_rest()[0],
        entries.with_codes(codes).cells((*CELL, *SAMPLING)),
        Given(PREDICTED),
        predictions.seed,
        shares=None if shares is None else np.array([1 - shares[position], shares[position]]),
        no_intervals=predictions.no_intervals,
        whole=predictions.design_of_all,
    )
