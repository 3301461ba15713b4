"""What a report says about how a validation was made."""

from fourfold.results.evaluation import Evaluation
from fourfold.views.numbers import percent
from fourfold.wording import counted


def scheme_line(result: Evaluation) -> str:
    """Empty unless the result is a validation."""
    scheme, closing = result.traits.scheme, "Intervals are approximate."
    if scheme is None:
        return ""
    if not scheme.resamples:
        return f"Validated by the ensemble's own out-of-bag predictions. {closing}"
    clusters = " of whole clusters" if result.traits.clusters else ""
    if scheme.folds is not None:
        repeats = counted(scheme.resamples // scheme.folds, "repeat")
        return f"Validated by {scheme.folds}-fold cross-validation{clusters}, {repeats}. {closing}"
    name = "out-of-bag" if scheme.method == "oob" else scheme.method
    line = f"Validated by the {name} bootstrap, {counted(scheme.resamples, 'resample')}{clusters}."
    if scheme.method != "oob" and scheme.apparent_error is not None:
        line += (
            f" The matrix blends the out-of-bag predictions (error {percent(scheme.held_out_error)}, weight "
            f"{scheme.weight:.3f}) with those on the training rows (error {percent(scheme.apparent_error)})."
        )
        line += " Score metrics are out-of-bag." if result.has_scores else ""
    return f"{line} {closing}"
