"""Metrics of whole rows of scores: most need them to be probabilities."""

import math
from functools import partial
from numbers import Integral, Real

import numpy as np

from fourfold.arrays import Array, Floats
from fourfold.errors import InputError
from fourfold.metrics.calibration_bins import calibration_bins, require_bins
from fourfold.metrics.catalogue import UndefinedError, metric
from fourfold.metrics.forecasts import Forecasts, top_class
from fourfold.metrics.working import Working, sum_of_products
from fourfold.summaries.ranking import Ranking
from fourfold.wording import quote

_CORP = "Dimitriadis, Gneiting and Jordan (2021), Stable reliability diagrams for probabilistic classifiers"

fitted = partial(
    metric,
    needs="probabilities",
    bounds=(0, 2),
    no_interval="It is fitted to this sample, so chance alone raises it by more than its spread.",
)


def squared_error(p: Array, y: Array) -> Floats:
    error: Floats = np.subtract(p, y, dtype=float)
    error *= error
    return error


def surprise(p_true: Array, clip: float | None) -> Floats:
    """Minus the log of the probability that the actual class was given."""
    return 0 - np.log(p_true if clip is None else np.clip(p_true, clip, 1 - clip), dtype=float)


def require_clip(clip: float | None) -> None:
    if clip is not None and not (isinstance(clip, Real) and 0 < clip < 0.5):
        raise InputError(f"`clip=` must be a small probability, such as 1e-15, not {quote(clip)}.")


def top_k_credit(above: Array, tied: Array, k: int) -> Floats:
    """`above` classes score higher than the actual one, and `tied` as high, itself included."""
    credit: Floats = np.clip((k - above) / tied, 0, 1)
    return credit


@metric(
    needs="rows",
    title="Top-k accuracy",
    aliases=["top_k"],
    formula="mean(the actual class is among the k highest scores)",
    bounds=(0, 1),
    better="higher",
    percent=True,
    source="Russakovsky and others (2015), ImageNet large scale visual recognition challenge",
)
def top_k_accuracy(f: Forecasts, k: int = 2) -> Floats:
    """How often the actual class is among the k that score highest; ties share the credit."""
    if not isinstance(k, Integral) or k < 1:
        raise InputError(f"`k=` must be a whole number from 1 up, not {quote(k)}.")
    if f.is_single:
        raise UndefinedError("It needs a score for each class.")
    above, tied = (
        compare(f.scores, f.of_truth).sum(axis=0, dtype=np.int32) for compare in (np.greater, np.equal)
    )
    return top_k_credit(above, tied, k)


@metric(
    needs="rows",
    aliases=["cross_entropy", "logloss"],
    formula="mean(-log(probability given to the actual class))",
    bounds=(0, math.inf),
    better="lower",
    source="Good (1952), Rational decisions",
)
def log_loss(f: Forecasts, clip: float | None = None) -> Floats:
    """How surprised the model is by the truth, on average; confident errors cost the most."""
    require_clip(clip)
    first = f.probabilities[0]
    if f.log_odds is not None and clip is None:  # which tell how sure a probability that rounds to 1 was
        (odds,) = f.log_odds if f.is_single else f.log_odds[None, f.truth, np.arange(len(f.truth))]
        loss: Floats = np.logaddexp(0, np.where(f.is_single & ~f.is_positive, odds, -odds))
        return loss
    given = (
        np.abs(np.subtract(first, ~f.is_positive, dtype=float)) if f.is_single else f.of_truth.astype(float)
    )
    return surprise(given, clip)


@metric(
    needs="rows",
    title="Brier score",
    aliases=["brier_score"],
    formula="mean((probability - outcome)^2), summed over the classes if there are more than two",
    bounds=(0, 2),
    better="lower",
    source="Brier (1950), Verification of forecasts expressed in terms of probability",
)
def brier(f: Forecasts) -> Floats:
    """The mean squared error of the probabilities."""
    total: Floats = sum(squared_error(p, f.truth == at) for at, p in enumerate(f.probabilities))  # type: ignore[assignment]
    return total / 2 if len(f.scores) == 2 else total


@fitted(
    title="Brier score of a constant",
    aliases=["reference_brier"],
    formula="prevalence * (1 - prevalence), summed over the classes if there are more than two",
    source=_CORP,
    no_interval="It follows from the classes' shares alone; see each class's prevalence.",
    working=lambda f, value: _null_brier_working(f),
)
def null_brier(f: Forecasts) -> float:
    """The Brier score of giving every row the prevalence, which useful probabilities stay under."""
    return _over_classes(f, [share * (1 - share) for share in _shares(f)])


def _shares(f: Forecasts) -> list[float]:
    return [float(np.average(f.truth == at, weights=f.weight)) for at in range(len(f.probabilities))]


def _null_brier_working(f: Forecasts) -> Working:
    shares = np.array(_shares(f))
    total, numbers = sum_of_products(shares, 1 - shares)
    return Working(f"{total} / 2" if len(shares) == 2 else total, numbers)


def _recalibrated(ranking: Ranking) -> float:
    """The Brier score after the best rising map from scores to probabilities."""
    from scipy.optimize import isotonic_regression

    s = ranking.steps
    # From the highest score down: the negatives before each step, and then the step itself.
    hits, weight = np.zeros((2, 2 * len(s.gain)))
    hits[1::2], weight[1::2] = s.gain, s.gain + s.fp - s.fp_before
    weight[::2] = s.fp_before - np.append(0, s.fp)[:-1]
    hits, weight = hits[weight > 0], weight[weight > 0]
    rates = isotonic_regression(hits / weight, weights=weight, increasing=False).x if len(hits) else hits
    return float(weight @ (rates * (1 - rates)) / (s.positives + s.negatives))


def _over_classes(f: Forecasts, values: list[float]) -> float:
    return sum(values) / (2 if len(f.probabilities) == 2 else 1)


def _recalibration_working(start: str, f: Forecasts, value: float) -> Working:
    """For a metric that is some Brier score, named `start`, less that after recalibration."""
    best = _over_classes(f, [*map(_recalibrated, f.rankings())])
    return Working.of("{} - {}", {start: best + value, "Brier after recalibration": best})


@fitted(
    aliases=["mcb", "reliability"],
    formula="Brier - Brier after recalibration",
    better="lower",
    source=_CORP,
    working=partial(_recalibration_working, "Brier"),
)
def miscalibration(f: Forecasts) -> float:
    """The part of the Brier score that recalibrating the probabilities would remove."""
    own = float(np.average(brier(f), weights=f.weight))
    return max(own - _over_classes(f, [*map(_recalibrated, f.rankings())]), 0)


@fitted(
    aliases=["dsc", "resolution"],
    formula="Brier of always giving the prevalence - Brier after recalibration",
    better="higher",
    source=_CORP,
    working=partial(_recalibration_working, "Brier of always giving the prevalence"),
)
def discrimination(f: Forecasts) -> float:
    """How far the recalibrated probabilities beat always giving the prevalence, in Brier score."""

    def gain(ranking: Ranking) -> float:
        share = ranking.positive.total / (ranking.positive.total + ranking.negative.total)
        return share * (1 - share) - _recalibrated(ranking)

    return max(_over_classes(f, [*map(gain, f.rankings())]), 0)


@fitted(
    aliases=["ece", "expected_calibration_error"],
    formula="sum over bins of (share of rows * abs(mean probability - share that came true))",
    bounds=(0, 1),
    better="lower",
    source="Guo and others (2017), On calibration of modern neural networks",
    working=lambda f, value, bins: Working.of(
        "{} / {}", {"sum over the bins of rows * gap": value * f.total, "N": f.total}
    ),
)
def calibration_error(f: Forecasts, bins: int = 10) -> float:
    """The mean gap between a probability and how often it comes true; for many classes, the top one."""
    if len(f.probabilities) == 1:
        (ranking,) = f.rankings()
    else:
        ranking = Ranking.of(f.scores.max(axis=0), top_class(f.scores) == f.truth, f.weight)
    require_bins(bins)
    hits, weight, expected = calibration_bins(ranking, np.arange(bins) / bins)
    return float(np.abs(hits - expected).sum() / weight.sum())
