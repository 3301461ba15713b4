"""A class's share of unlabelled rows, from the share that was flagged and a labelled sample's error rates."""

import math

import numpy as np

from fourfold.arrays import Floats
from fourfold.inference import procedures
from fourfold.inference.estimator import MetricEstimator, PointsOnly
from fourfold.inference.of_labels import LabelInference
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inference.tables import ONE_CLUSTER
from fourfold.metrics.catalogue import UndefinedError
from fourfold.metrics.per_class import recall, specificity

_RATES = [Question(metric, {}, classes=np.array([1])) for metric in (recall, specificity)]


class TruePrevalence(MetricEstimator):
    def __init__(self, labelled: MetricEstimator, flagged: int, rows: int) -> None:
        """`labelled` has two classes, of which the second is the one that is flagged."""
        self.labelled, self.sample, self.flagged, self.rows = labelled, labelled.sample, flagged, rows
        self.sensitivity, self.specificity = (float(labelled.values(rate)[0]) for rate in _RATES)

    def values(self, question: Question) -> Floats:
        """Rogan and Gladen (1978), kept between 0 and 1."""
        youden = self.sensitivity + self.specificity - 1
        if math.isnan(youden):
            raise UndefinedError("The labelled rows must hold both positives and negatives.")
        if youden < 1e-12:
            raise UndefinedError("Positives are flagged no more often than negatives, so flags tell nothing.")
        return np.clip([(self.flagged / self.rows + self.specificity - 1) / youden], 0, 1)

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        if isinstance(self.labelled, PointsOnly):
            return Bounds.absent(values, self.labelled.reason)
        sizes = np.array([self._effective_rows(rate, method) for rate in _RATES])
        if np.isnan(sizes).any():
            return Bounds.absent(values, ONE_CLUSTER)
        rates = np.array([self.sensitivity, self.specificity])
        low, high = lang_reiczigel(self.flagged, self.rows, rates, sizes, method.z)
        if high <= 0 or low >= 1:
            cause = (
                "Fewer rows were flagged than false alarms alone"
                if high <= 0
                else "More rows were flagged than even a prevalence of 100%"
            )
            return Bounds.absent(
                values, f"{cause} would explain, so the error rates do not hold for these rows."
            )
        return Bounds(np.array([low]), np.array([high]), procedures.LANG_REICZIGEL)

    def _effective_rows(self, rate: Question, method: Method) -> float:
        """The independent rows that a rate is worth: fewer with weights or clusters."""
        assert isinstance(self.labelled, LabelInference)
        found = self.labelled.share_tables(rate)
        assert found is not None
        return float(found[0].effective_rows(found[1], method).min())


def lang_reiczigel(flagged: int, rows: int, rates: Floats, sizes: Floats, z: float) -> tuple[float, float]:
    """The limits. `rates` are sensitivity and specificity, and `sizes` the rows behind each."""
    apparent = (flagged + z * z / 2) / (rows + z * z)
    adjusted = (rates * sizes + 1) / (sizes + 2)
    variances, youden = adjusted * (1 - adjusted) / (sizes + 2), adjusted.sum() - 1
    if youden <= 0:
        return 0, 1
    prevalence = (apparent + adjusted[1] - 1) / youden
    parts = np.array([prevalence, prevalence - 1])
    error = math.sqrt(apparent * (1 - apparent) / (rows + z * z) + parts**2 @ variances) / youden
    centre = prevalence + 2 * z * z * (parts @ variances)
    return centre - z * error, centre + z * error
