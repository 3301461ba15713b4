"""Metrics of how scores order one class against the rest. Tied scores form one step."""

from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.metrics.catalogue import metric
from fourfold.metrics.per_class import FAWCETT
from fourfold.metrics.scales import Scale
from fourfold.metrics.working import Working
from fourfold.summaries.ranking import Steps
from fourfold.wording import quote, require_choice

ranked = partial(metric, needs="ranking", per_class=True, bounds=(0, 1), better="higher")


def _rate(option: str, value: Any) -> float:
    if not (isinstance(value, Real) and 0 < float(value) <= 1):
        raise InputError(f"`{option}=` must be above 0 and at most 1, not {quote(value)}.")
    return float(value)


def _dot(first: Floats, second: Floats) -> Floats:
    total: Floats = np.einsum("...i,...i->...", first, second)
    return total


def _rates(s: Steps) -> tuple[Floats, Floats, Floats]:
    """Each step's share of the positives, and the false positive rate before and after it."""
    negatives = s.negatives[..., None]
    return s.gain / s.positives[..., None], s.fp_before / negatives, s.fp / negatives


def _mean_shortfall(limit: Any, before: Floats, after: Floats) -> Floats:
    """The mean of max(limit - x, 0) as x runs evenly from `before` to `after`."""
    near, far = np.maximum(limit - before, 0), np.maximum(limit - after, 0)
    inside = np.where(far > 0, 1, near / (after - before))
    shortfall: Floats = np.where(near > 0, np.minimum(inside, 1) * (near + far) / 2, 0)
    return shortfall


def _over_positives(numerator: str) -> Callable[..., Working]:
    """The working of a metric that is some amount over the number of positives."""

    def working(s: Steps, value: float, **options: Any) -> Working:
        return Working.of("{} / {}", {numerator: value * s.positives, "positives": s.positives})

    return working


def _roc_auc_working(s: Steps, value: float, max_fpr: float | None = None, **options: Any) -> Working:
    if max_fpr is None:
        terms = {
            "pairs in which the positive scores higher": s.gain @ (s.negatives - s.fp),
            "tied pairs": s.gain @ (s.fp - s.fp_before),
            "positives": s.positives,
            "negatives": s.negatives,
        }
        return Working.of("({} + {} / 2) / ({} * {})", terms)
    chance = max_fpr * max_fpr / 2
    area = chance + (2 * value - 1) * (max_fpr - chance)
    return Working(
        "(1 + ({} - {}) / ({} - {})) / 2",
        [area, chance, max_fpr, chance],
        {"area under the ROC curve up to max_fpr": area, "max_fpr": max_fpr},
        "(1 + (area - max_fpr^2 / 2) / (max_fpr - max_fpr^2 / 2)) / 2",
    )


@ranked(
    title="ROC AUC",
    aliases=["auc", "auroc", "roc_auc_score", "c_statistic"],
    formula="P(score of a positive > score of a negative) + P(tie) / 2",
    source=f"{FAWCETT}; McClish (1989) for the partial area; Hand and Till (2001) for pairs",
    kind="area",
    prevalence_free=True,
    working=_roc_auc_working,
    scale=Scale(
        "Hosmer, Lemeshow and Sturdivant (2013)",
        "discrimination",
        (0.5, 0.7, 0.8, 0.9),
        ("none", "poor", "acceptable", "excellent", "outstanding"),
        closed=(0.5,),
    ),
)
def roc_auc(s: Steps, max_fpr: float | None = None, pairs: str | None = None) -> Floats:
    """The chance that a random positive scores higher than a random negative; guessing gives 0.5."""
    require_choice("pairs", pairs, ("ovr", "ovo"))  # the caller picks the rankings
    if max_fpr is None:
        above = _dot(s.gain, s.fp)
        ahead = above if s.fp is s.fp_before else (above + _dot(s.gain, s.fp_before)) / 2
        return np.maximum(1 - ahead / s.positives / s.negatives, 0)
    limit = _rate("max_fpr", max_fpr)
    share, before, after = _rates(s)
    area = _dot(share, _mean_shortfall(limit, before, after))
    chance = limit * limit / 2
    return np.where(s.positives * s.negatives > 0, (1 + (area - chance) / (limit - chance)) / 2, np.nan)


@ranked(
    title="Average precision",
    aliases=["ap", "average_precision_score"],
    formula="sum(rise in recall * precision)",
    source="Manning, Raghavan and Schütze (2008), Introduction to Information Retrieval",
    kind="smooth",
    working=_over_positives("sum over the positives of the precision at which each is found"),
)
def average_precision(s: Steps) -> Floats:
    """The mean of the precisions at which the positives are found; guessing gives the prevalence."""
    precision = s.tp / np.maximum(s.tp + s.fp, np.finfo(float).tiny)
    return np.minimum(_dot(s.gain, precision) / s.positives, 1)


@ranked(
    title="PR AUC",
    aliases=["auprc", "auc_pr"],
    formula="integral of precision over recall",
    source="Davis and Goadrich (2006); Keilwagen, Grosse and Grau (2014) for the exact integral",
    kind="smooth",
    working=_over_positives("sum over the positives of the precision while each is found"),
)
def pr_auc(s: Steps) -> Floats:
    """The area under the precision-recall curve; guessing gives the prevalence."""
    # Within a step, TP and FP grow in proportion, so precision has a closed integral.
    found, width = s.tp - s.gain, s.gain + s.fp - s.fp_before
    flagged, own = found + s.fp_before, s.gain / width
    bend = np.where(flagged > 0, (found - own * flagged) * np.log1p(width / flagged), 0)
    area: Floats = np.where(s.gain > 0, own * (s.gain + bend), 0).sum(axis=-1)
    return np.minimum(area / s.positives, 1)


@ranked(
    title="Gini coefficient",
    aliases=["somers_d", "accuracy_ratio"],
    formula="2 * AUC - 1",
    bounds=(-1, 1),
    source="Hand and Till (2001), A simple generalisation of the area under the ROC curve",
    kind="area",
    prevalence_free=True,
    working=lambda s, value: Working.of("2 * {} - 1", {"AUC": roc_auc(s)}),
)
def gini(s: Steps) -> Floats:
    """ROC AUC on a scale where guessing gives 0."""
    return 2 * roc_auc(s) - 1


def ks_gaps(s: Steps) -> Floats:
    """How far the positives lead after each step, and then how far the negatives lead before each."""
    share, before, after = _rates(s)
    recall = s.tp / s.positives[..., None]
    return np.concatenate([recall - after, before - recall + share], axis=-1)


def _ks_working(s: Steps, value: float) -> Working:
    tp, fp, at = np.append(s.tp, s.tp - s.gain), np.append(s.fp, s.fp_before), ks_gaps(s).argmax()
    terms = {"TP at the widest gap": tp[at], "positives": s.positives, "FP": fp[at], "negatives": s.negatives}
    return Working.of("abs({} / {} - {} / {})", terms)


@ranked(
    title="KS statistic",
    aliases=["kolmogorov_smirnov"],
    formula="max(abs(TPR - FPR))",
    source="Smirnov (1939), the two-sample Kolmogorov-Smirnov statistic",
    kind="maximum",
    prevalence_free=True,
    working=_ks_working,
)
def ks(s: Steps) -> Floats:
    """The widest gap between the score distributions of the positives and the negatives."""
    widest = ks_gaps(s).max(axis=-1, initial=0)
    return np.where(s.positives * s.negatives > 0, np.minimum(widest, 1), np.nan)


@ranked(
    aliases=["eer"],
    formula="FPR where FPR = FNR",
    better="lower",
    percent=True,
    source="Martin and others (1997), The DET curve in assessment of detection task performance",
    prevalence_free=True,
    working=lambda s, value: Working.of(
        "{} / {}", {"FP where the rates cross": value * s.negatives, "negatives": s.negatives}
    ),
)
def equal_error_rate(s: Steps) -> Floats:
    """The error rate at the threshold where false alarms are as likely as misses."""
    share, before, after = _rates(s)
    missed = 1 - s.tp / s.positives[..., None] + share
    # The part of each step that lies before the crossing.
    passed = np.clip((missed - before) / (share + after - before), 0, 1)
    rate = 1 - np.where(share > 0, share * passed, 0).sum(axis=-1)
    return np.where(s.positives * s.negatives > 0, np.maximum(rate, 0), np.nan)


@ranked(
    title="Recall at",
    aliases=["sensitivity_at"],
    formula="max(TP / (TP + FN)) where the specificity or precision is met",
    percent=True,
    source=f"A point on the curves in {FAWCETT}",
    working=_over_positives("TP at the best such threshold"),
)
def recall_at(s: Steps, specificity: float | None = None, precision: float | None = None) -> Floats:
    """The highest recall of any threshold that reaches a given precision or specificity (0.9 unless set)."""
    if specificity is not None and precision is not None:
        raise InputError("recall_at takes either `specificity=` or `precision=`, not both.")
    if precision is None:
        allowed = (1 - _rate("specificity", 0.9 if specificity is None else specificity)) * s.negatives
        room, room_before = (allowed[..., None] - fp for fp in (s.fp, s.fp_before))
    else:
        odds = 1 / _rate("precision", precision) - 1
        room, room_before = odds * s.tp - s.fp, odds * (s.tp - s.gain) - s.fp_before
    met = room >= -1e-12 * s.fp
    reached = np.where(met, s.tp, 0)
    if s.coarse:
        crossing = s.tp + s.gain * room / (room_before - room)
        reached = np.where(~met & (room_before > 0), crossing, reached)
    recall = reached.max(axis=-1, initial=0) / s.positives
    return np.where(s.negatives > 0, np.minimum(recall, 1), np.nan)
