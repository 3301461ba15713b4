"""The entrance that needs no data."""

from fourfold.metrics.catalogue import Metric, find_metric
from fourfold.results.explanation import Explanation


def explain(name: str | Metric) -> Explanation:
    """What a metric means, with its formula, range and source. `Evaluation.explain` adds the numbers."""
    return Explanation(name if isinstance(name, Metric) else find_metric(name))
