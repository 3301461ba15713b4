"""The result of validating an estimator without a test set."""

import math

from fourfold.analysis.refitted import RefittedPredictions, Scheme
from fourfold.inference.significance import Significance
from fourfold.results.evaluation import Evaluation

_NO_TESTS = "The rows have trained each other's models, so they are not independent. Read the intervals."


class Validation(Evaluation):
    """An evaluation of predictions for held-out rows. `scheme` says how they were made."""

    @property
    def scheme(self) -> Scheme:
        assert isinstance(self._predictions, RefittedPredictions)
        return self._predictions.scheme

    def test(self, name: str) -> Significance:
        return Significance(super().test(name).name, math.nan, "none", reason=_NO_TESTS)
