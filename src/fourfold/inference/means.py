"""A metric that is the mean of a value for each row, such as the Brier score."""

import numpy as np

from fourfold.arrays import Floats, Ints, Mask
from fourfold.inference.design import Design
from fourfold.inference.resampling import Units


class Mean:
    def __init__(
        self, values: Floats, design: Design, counted: Mask | None = None, classes: Ints | None = None
    ) -> None:
        """Only the `counted` entries are in it. With `classes`, each one's share of the weight is fixed."""
        self.design, self.counted = design, np.ones(len(values), bool) if counted is None else counted
        weight = design.weight if counted is None else design.weight * counted
        values = values if counted is None else np.where(counted, values, 0)
        self._total = float(weight.sum())
        self.value = float(weight @ values) / self._total
        if classes is None:
            self._residuals = values - self.value
        else:
            means = np.bincount(classes, weight * values) / np.bincount(classes, weight)
            self._residuals = values - means[classes]
        if counted is not None:
            self._residuals *= counted

    @property
    def effects(self) -> Floats:
        return self._residuals * (self.design.leverage(self.counted) / self._total)

    def resampled(self, units: Units, resamples: int) -> Floats:
        only = np.zeros(len(self.counted), np.intp)
        table = np.hstack([units.table(only, 1, each) for each in (self._residuals, self.counted)])
        residuals, weight = np.concatenate(list(units.bootstrap(table, resamples))).T
        drawn: Floats = self.value + residuals / weight
        return drawn
