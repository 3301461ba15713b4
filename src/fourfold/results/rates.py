"""The result of `from_rates`."""

from fourfold.results.evaluation import Evaluation


class PublishedRates(Evaluation):
    """A test whose sensitivity and specificity were given. `print()` it for the diagnostic report."""

    usual_report = "diagnostic"
