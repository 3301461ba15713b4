"""The entrance that needs no data."""

from fourfold.metrics.catalogue import Metric
from fourfold.metrics.requests import parse_request
from fourfold.results.explanation import Explanation


def explain(name: str | Metric) -> Explanation:
    """What a metric means, with its formula, range and source. `Evaluation.explain` adds the numbers."""
    return Explanation(parse_request(name)[0])
