"""The metrics that only rows with several labels have. Each is a mean over rows, of the row's own table."""

from functools import partial

from fourfold.metrics.catalogue import metric
from fourfold.metrics.outcomes import Outcomes
from fourfold.metrics.per_class import Share

of_label_sets = partial(
    metric,
    needs="label_sets",
    per_class=True,
    kind="proportion",
    source="Zhang and Zhou (2014), A review on multi-label learning algorithms",
)


@of_label_sets(
    title="Exact-match ratio",
    aliases=["exact_match_ratio", "subset_accuracy"],
    formula="rows without a wrong label / N",
    better="higher",
)
def exact_match(c: Outcomes) -> Share:
    """The share of rows whose labels were all right."""
    return c.total * (c.fp + c.fn == 0), c.total


@of_label_sets(aliases=["hamming"], formula="sum(FP + FN) / (N * labels)", better="lower")
def hamming_loss(c: Outcomes) -> Share:
    """The share of all yes/no answers, one for each row and label, that were wrong."""
    return c.fp + c.fn, c.total
