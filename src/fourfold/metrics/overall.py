"""Metrics of the whole matrix. In their formulas, sum, mean and max run over the classes."""

import numpy as np

from fourfold.arrays import Floats
from fourfold.metrics.averages import mean_over
from fourfold.metrics.catalogue import UndefinedError, metric
from fourfold.metrics.outcomes import Outcomes
from fourfold.metrics.per_class import CARET, FAWCETT, Share, recall
from fourfold.metrics.scales import Scale
from fourfold.metrics.working import Working, sum_of_products
from fourfold.wording import require_choice

_PICKED = "The largest class is picked after seeing the data, which biases it; see each class's prevalence."


def _sum(values: Floats) -> Floats:
    total: Floats = values.sum(axis=-1)
    return total


@metric(
    aliases=["acc", "overall_accuracy", "oa", "overall_agreement", "overall_percent_agreement", "opa"],
    formula="sum(TP) / N",
    kind="proportion",
    better="higher",
    source=FAWCETT,
    two_class_formula="(TP + TN) / N",
)
def accuracy(c: Outcomes) -> Share:
    """The share of all predictions that were right."""
    right = _sum(c.tp)
    return right, right + _sum(c.fn)


@metric(
    aliases=["error", "misclassification_rate"],
    formula="sum(FN) / N",
    kind="proportion",
    better="lower",
    source=FAWCETT,
    two_class_formula="(FP + FN) / N",
)
def error_rate(c: Outcomes) -> Share:
    """The share of all predictions that were wrong."""
    wrong = _sum(c.fn)
    return wrong, wrong + _sum(c.tp)


@metric(
    needs="validity",
    title="Invalid answers",
    formula="answers that are missing or no class / N",
    kind="proportion",
    better="lower",
    source="Bossuyt and others (2015), STARD 2015, items 15 and 16 on indeterminate and missing results",
    working=lambda c, value: Working.of("{} / {}", {"invalid answers": c.fn.sum(), "N": c.n}),
)
def invalid_rate(c: Outcomes) -> Share:
    """The share of all predictions that were missing or were none of the classes."""
    share: Share = error_rate.function(c)  # here any class counts as a right answer
    return share


@metric(
    needs="abstentions",
    title="Share answered",
    formula="rows that were answered / N",
    kind="proportion",
    better="higher",
    source="El-Yaniv and Wiener (2010), On the foundations of noise-free selective classification",
    working=lambda c, value: Working.of("{} / {}", {"rows that were answered": c.tp.sum(), "N": c.n}),
)
def answer_rate(c: Outcomes) -> Share:
    """The share of all rows that were answered, and not abstained on."""
    share: Share = accuracy.function(c)  # here any answer counts as a right one
    return share


@metric(
    aliases=["mean_recall"],
    formula="mean(TP / (TP + FN))",
    percent=True,
    bounds=(0, 1),
    better="higher",
    source="Brodersen and others (2010), The balanced accuracy and its posterior distribution",
    prevalence_free=True,
    two_class_formula="(TP / (TP + FN) + TN / (TN + FP)) / 2",
)
def balanced_accuracy(c: Outcomes) -> Floats:
    """The mean of the classes' recalls, so that a rare class counts as much as a common one."""
    return mean_over(recall(c), c.actual != 0)


@metric(
    title="MCC",
    aliases=["matthews", "matthews_corrcoef", "phi"],
    formula="sum(TP * TN - FP * FN) / sqrt(sum((TP + FN) * (FP + TN)) * sum((TP + FP) * (FN + TN)))",
    bounds=(-1, 1),
    better="higher",
    source="Matthews (1975); Gorodkin (2004) for more than two classes",
    two_class_formula="(TP * TN - FP * FN) / sqrt((TP + FP) * (TP + FN) * (TN + FP) * (TN + FN))",
)
def mcc(c: Outcomes) -> Floats:
    """The correlation between actual and predicted classes: 1 is perfect, and guessing gives 0."""
    covariance = _sum(c.tp * c.tn - c.fp * c.fn)
    actual, predicted = _sum(c.actual * (c.fp + c.tn)), _sum(c.predicted * (c.fn + c.tn))
    return covariance / actual * np.sqrt(actual / predicted)  # exactly 1 when perfect, and no overflow


def _weighted_kappa_working(c: Outcomes, value: float, weighting: str | None = None) -> Working | None:
    if weighting is None:
        return None
    name = "mean squared distance" if weighting == "quadratic" else "mean distance"
    observed, expected = _mean_distances(c, weighting)
    terms = {f"{name} between actual and predicted class": observed, "when guessing": expected}
    return Working.of("1 - {} / {}", terms, f"1 - {name} / {name} when guessing")


@metric(
    title="Cohen's kappa",
    aliases=["cohen_kappa", "cohens_kappa"],
    formula="1 - sum(FN) / sum((TP + FN) * (FN + TN) / N)",
    bounds=(-1, 1),
    better="higher",
    source="Cohen (1960); Cohen (1968) for the weights",
    two_class_formula="2 * (TP * TN - FP * FN) / ((TP + FP) * (FP + TN) + (TP + FN) * (FN + TN))",
    working=_weighted_kappa_working,
    scale=Scale(
        "Landis and Koch (1977)",
        "agreement",
        (0, 0.2, 0.4, 0.6, 0.8),
        ("poor", "slight", "fair", "moderate", "substantial", "almost perfect"),
        closed=(0.2, 0.4, 0.6, 0.8),
    ),
)
def kappa(c: Outcomes, weighting: str | None = None) -> Floats:
    """The share of the errors expected from guessing that are avoided."""
    require_choice("weighting", weighting, ("linear", "quadratic"))
    if weighting is None:
        return 1 - c.n * _sum(c.fn) / _sum(c.actual * (c.fn + c.tn))
    if not c.ordered:
        raise UndefinedError(
            "Weighted kappa needs every answer to lie on a scale. Give the classes' order with `labels=`."
        )
    observed, expected = _mean_distances(c, weighting)
    return 1 - observed / expected


def _mean_distances(c: Outcomes, weighting: str) -> tuple[Floats, Floats]:
    """Between the actual and the predicted class: as observed, and as expected from guessing."""
    cells, steps = c.cells(), _steps(c)
    distance = np.abs(steps[cells.actual] - steps[cells.predicted])
    actual, predicted = c.actual / c.n[..., None], c.predicted / c.n[..., None]
    # The expected distance comes from the margins alone, so no classes-by-classes table is built.
    if weighting == "linear":
        crossings = _below(actual) * _above(predicted) + _below(predicted) * _above(actual)
        expected = _sum(crossings * np.diff(steps))
    else:
        distance *= distance
        means = [_sum(shares * steps)[..., None] for shares in (actual, predicted)]
        spread = actual * (steps - means[0]) ** 2 + predicted * (steps - means[1]) ** 2
        expected = _sum(spread) + (means[0] - means[1])[..., 0] ** 2
    return _sum(cells.weight * distance) / c.n, expected


def _steps(c: Outcomes) -> Floats:
    """How far along the scale each class is: numbers by their values, and other classes one step apart."""
    size = c.tp.shape[-1]
    if len(c.grades) == size > 2 and all(isinstance(grade, int | float) for grade in c.grades):
        values: Floats = np.array([grade - c.grades[0] for grade in c.grades], float)
        rises = np.diff(values)
        if np.isfinite(values).all() and ((rises > 0).all() or (rises < 0).all()):
            return np.abs(values)
    return np.arange(size, dtype=float)


def _below(shares: Floats) -> Floats:
    return np.cumsum(shares, axis=-1)[..., :-1]


def _above(shares: Floats) -> Floats:
    return _below(shares[..., ::-1])[..., ::-1]


@metric(
    formula="1 - max(TP + FN) / N",
    bounds=(0, 1),
    percent=True,
    source=f"One minus the no-information rate of {CARET}",
    no_interval=_PICKED,
)
def null_error_rate(c: Outcomes) -> Floats:
    """How often always answering the most common class would be wrong."""
    return 1 - no_information_rate(c)


@metric(
    title="No-information rate",
    aliases=["nir", "baseline_accuracy"],
    formula="max(TP + FN) / N",
    percent=True,
    bounds=(0, 1),
    source=CARET,
    no_interval=_PICKED,
)
def no_information_rate(c: Outcomes) -> Floats:
    """How often always answering the most common class would be right."""
    largest: Floats = c.actual.max(axis=-1)
    return largest / _sum(c.actual)


def _cost_working(c: Outcomes, value: float) -> Working:
    assert c.costs is not None
    cells = c.cells()
    prices = c.costs.of(cells.actual, cells.predicted)
    total, numbers = sum_of_products(cells.weight[prices != 0], prices[prices != 0])
    return Working(f"{total} / {{}}", [*numbers, float(c.n)], {"N": float(c.n)})


@metric(
    needs="costs",
    title="Cost per row",
    aliases=["expected_cost"],
    formula="sum(cell * its cost) / N",
    better="lower",
    source="Elkan (2001), The foundations of cost-sensitive learning",
    working=_cost_working,
)
def cost(c: Outcomes) -> Floats:
    """The mean cost of an answer, with the costs given in `cost=`."""
    if c.costs is None:
        raise UndefinedError("No costs were given. Set `cost=`.")
    cells = c.cells()
    per_row: Floats = cells.weight @ c.costs.of(cells.actual, cells.predicted) / c.n
    return per_row


def _pooled_disagreement(c: Outcomes) -> Floats:
    """The chance that two labels drawn from both columns together differ."""
    return _sum((c.actual + c.predicted) * (c.fp + c.fn + 2 * c.tn)) / (2 * c.n) ** 2


@metric(
    title="Gwet's AC1",
    aliases=["ac1", "gwets_ac1"],
    formula="1 - sum(FN) / N / (1 - (1 - sum(((2 * TP + FP + FN) / (2 * N))^2)) / (K - 1))",
    bounds=(-1, 1),
    better="higher",
    source="Gwet (2008), Computing inter-rater reliability and its variance",
)
def gwet_ac1(c: Outcomes) -> Floats:
    """Agreement beyond chance that, unlike kappa, stays high when one class dominates."""
    chance: Floats = _pooled_disagreement(c) / (c.tp.shape[-1] - 1)
    return 1 - error_rate(c) / (1 - chance)


@metric(
    title="Krippendorff's alpha",
    aliases=["krippendorffs_alpha"],
    formula="1 - (1 - 1 / (2 * N)) * sum(FN) / N / (1 - sum(((2 * TP + FP + FN) / (2 * N))^2))",
    bounds=(-1, 1),
    better="higher",
    source="Krippendorff (2011), Computing Krippendorff's alpha-reliability, for nominal data",
    weighted_formula=(
        "1 - (1 - 1 / (2 * effective_N)) * sum(FN) / N / (1 - sum(((2 * TP + FP + FN) / (2 * N))^2))"
    ),
    scale=Scale("Krippendorff (2004)", "agreement", (0.667, 0.8), ("unreliable", "tentative", "reliable")),
)
def krippendorff_alpha(c: Outcomes) -> Floats:
    """Agreement beyond chance when truth and prediction are treated as two raters alike."""
    return 1 - (1 - 1 / (2 * c.rows)) * error_rate(c) / _pooled_disagreement(c)
