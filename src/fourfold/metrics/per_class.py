"""Metrics of one class against the rest."""

import math
from functools import partial
from numbers import Real

import numpy as np

from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.metrics.catalogue import metric
from fourfold.metrics.outcomes import Outcomes
from fourfold.metrics.scales import Scale
from fourfold.wording import quote

type Share = tuple[Floats, Floats]  # the part and the whole

FAWCETT = "Fawcett (2006), An introduction to ROC analysis"
POWERS = "Powers (2011), Evaluation: from precision, recall and F-measure to ROC"
ALTMAN = "Altman and Bland (1994), Diagnostic tests 1 and 2"
CARET = "Kuhn (2008), Building predictive models in R using the caret package"
DEEKS = "Deeks and Altman (2004), Diagnostic tests 4: likelihood ratios"
RIJSBERGEN = "van Rijsbergen (1979), Information Retrieval"

_JAESCHKE = "Jaeschke, Guyatt and Sackett (1994)"

per_class = partial(metric, per_class=True)
count = partial(per_class, kind="count", bounds=(0, math.inf), source=FAWCETT)
proportion = partial(per_class, kind="proportion")
ratio = partial(per_class, kind="ratio", bounds=(0, math.inf), prevalence_free=True)


@count(title="True positives", aliases=["true_positives"], formula="TP", better="higher")
def tp(c: Outcomes) -> Floats:
    """The rows of this class that were predicted as this class."""
    return c.tp


@count(title="False positives", aliases=["false_positives"], formula="FP", better="lower")
def fp(c: Outcomes) -> Floats:
    """The rows of other classes that were predicted as this class: the false alarms."""
    return c.fp


@count(title="False negatives", aliases=["false_negatives"], formula="FN", better="lower")
def fn(c: Outcomes) -> Floats:
    """The rows of this class that were predicted as something else: the misses."""
    return c.fn


@count(title="True negatives", aliases=["true_negatives"], formula="TN", better="higher")
def tn(c: Outcomes) -> Floats:
    """The rows of other classes that were not predicted as this class."""
    return c.tn


@count(formula="TP + FN")
def support(c: Outcomes) -> Floats:
    """The rows that actually belong to this class."""
    return c.actual


@proportion(
    title="Recall (sensitivity)",
    aliases=[
        *("sensitivity", "tpr", "true_positive_rate", "hit_rate"),
        *("ppa", "positive_percent_agreement", "producers_accuracy", "producer_accuracy"),
    ],
    formula="TP / (TP + FN)",
    better="higher",
    source=ALTMAN,
    prevalence_free=True,
    if_undefined=0,
)
def recall(c: Outcomes) -> Share:
    """The share of actual positives that were found."""
    return c.tp, c.actual


@proportion(
    aliases=["tnr", "true_negative_rate", "selectivity", "npa", "negative_percent_agreement"],
    formula="TN / (TN + FP)",
    better="higher",
    source=ALTMAN,
    prevalence_free=True,
)
def specificity(c: Outcomes) -> Share:
    """The share of actual negatives that were cleared."""
    return c.tn, c.tn + c.fp


@proportion(
    title="Precision (PPV)",
    aliases=["ppv", "positive_predictive_value", "users_accuracy", "user_accuracy", "consumers_accuracy"],
    formula="TP / (TP + FP)",
    better="higher",
    source=ALTMAN,
    if_undefined=0,
    after_result="positive",
)
def precision(c: Outcomes) -> Share:
    """The share of positive predictions that were right."""
    return c.tp, c.predicted


@proportion(
    title="Negative predictive value",
    aliases=["negative_predictive_value"],
    formula="TN / (TN + FN)",
    better="higher",
    source=ALTMAN,
    after_result="negative",
)
def npv(c: Outcomes) -> Share:
    """The share of negative predictions that were right."""
    return c.tn, c.tn + c.fn


@proportion(
    title="False positive rate",
    aliases=["false_positive_rate", "type_i_error", "type_1_error", "fall_out"],
    formula="FP / (FP + TN)",
    better="lower",
    source=FAWCETT,
    prevalence_free=True,
)
def fpr(c: Outcomes) -> Share:
    """The share of actual negatives that raised a false alarm."""
    return c.fp, c.fp + c.tn


@proportion(
    title="False negative rate",
    aliases=[
        *("false_negative_rate", "type_ii_error", "type_2_error", "miss_rate", "class_error_rate"),
        "omission_error",
    ],
    formula="FN / (TP + FN)",
    better="lower",
    source=POWERS,
    prevalence_free=True,
    if_undefined=1,
)
def fnr(c: Outcomes) -> Share:
    """The share of actual positives that were missed, which is this class's error rate."""
    return c.fn, c.actual


@proportion(
    title="False discovery rate",
    aliases=["false_discovery_rate", "commission_error"],
    formula="FP / (TP + FP)",
    better="lower",
    source=f"One minus the positive predictive value of {ALTMAN}",
    if_undefined=1,
    after_result="positive",
)
def fdr(c: Outcomes) -> Share:
    """The share of positive predictions that were false alarms."""
    return c.fp, c.predicted


@proportion(
    aliases=["for"],
    formula="FN / (TN + FN)",
    better="lower",
    source=f"One minus the negative predictive value of {ALTMAN}",
    after_result="negative",
)
def false_omission_rate(c: Outcomes) -> Share:
    """The share of negative predictions that were misses."""
    return c.fn, c.tn + c.fn


@per_class(
    aliases=["f1_score", "f_score", "f_measure", "dice", "positive_agreement", "specific_agreement"],
    formula="2 * TP / (2 * TP + FP + FN)",
    bounds=(0, 1),
    better="higher",
    source=RIJSBERGEN,
)
def f1(c: Outcomes) -> Floats:
    """The harmonic mean of precision and recall, which is high only when both are."""
    return c.tp / (c.tp + (c.fp + c.fn) / 2)


@per_class(
    formula="2 * TN / (2 * TN + FP + FN)",
    bounds=(0, 1),
    better="higher",
    source="Cicchetti and Feinstein (1990), High agreement but low kappa: II. Resolving the paradoxes",
)
def negative_agreement(c: Outcomes) -> Floats:
    """When either of two raters says negative, how often the other does too. For positives, that is F1."""
    return c.tn / (c.tn + (c.fp + c.fn) / 2)


@per_class(
    title="F-beta",
    aliases=["f_beta", "fbeta_score"],
    formula="(1 + beta^2) * TP / ((1 + beta^2) * TP + beta^2 * FN + FP)",
    bounds=(0, 1),
    better="higher",
    source=RIJSBERGEN,
)
def fbeta(c: Outcomes, beta: float = 2) -> Floats:
    """Like F1, but with recall beta times as important as precision."""
    if not (isinstance(beta, Real) and beta >= 0):
        raise InputError(f"`beta=` must be a number from 0 up, not {quote(beta)}.")
    of_precision = 1 / (1 + float(beta) * float(beta))
    return c.tp / (c.tp + of_precision * c.fp + (1 - of_precision) * c.fn)


@proportion(
    title="Jaccard index",
    aliases=["iou", "threat_score", "critical_success_index"],
    formula="TP / (TP + FP + FN)",
    better="higher",
    source="Jaccard (1912), The distribution of the flora in the alpine zone",
)
def jaccard(c: Outcomes) -> Share:
    """Of the rows that are actually positive or predicted positive, the share that are both."""
    return c.tp, c.tp + c.fp + c.fn


@per_class(
    title="Informedness (Youden's J)",
    aliases=["youden", "youden_j", "youdens_j", "youden_index"],
    formula="TP / (TP + FN) + TN / (TN + FP) - 1",
    bounds=(-1, 1),
    better="higher",
    source="Youden (1950), Index for rating diagnostic tests",
    prevalence_free=True,
)
def informedness(c: Outcomes) -> Floats:
    """How much more often a positive is flagged than a negative is; guessing gives 0."""
    return recall(c) - fpr(c)


@per_class(formula="TP / (TP + FP) + TN / (TN + FN) - 1", bounds=(-1, 1), better="higher", source=POWERS)
def markedness(c: Outcomes) -> Floats:
    """How much more often a flagged row is positive than a cleared row is; guessing gives 0."""
    return precision(c) - false_omission_rate(c)


@per_class(
    title="G-mean",
    aliases=["gmean", "geometric_mean"],
    formula="sqrt(TP / (TP + FN) * TN / (TN + FP))",
    bounds=(0, 1),
    better="higher",
    source="Kubat and Matwin (1997), Addressing the curse of imbalanced training sets",
    prevalence_free=True,
)
def g_mean(c: Outcomes) -> Floats:
    """The geometric mean of recall and specificity, which is 0 if either is."""
    return np.sqrt(recall(c) * specificity(c))


@ratio(
    title="Positive likelihood ratio",
    aliases=["lr+", "plr", "positive_likelihood_ratio"],
    formula="(TP / (TP + FN)) / (FP / (FP + TN))",
    better="higher",
    source=DEEKS,
    after_result="positive",
    scale=Scale(
        _JAESCHKE,
        "rise in the odds",
        (1, 2, 5, 10),
        ("none", "rarely important", "small", "moderate", "large"),
        closed=(1, 10),
    ),
)
def lr_positive(c: Outcomes) -> Floats:
    """What a positive prediction multiplies the odds of being positive by."""
    return recall(c) / fpr(c)


@ratio(
    title="Negative likelihood ratio",
    aliases=["lr-", "nlr", "negative_likelihood_ratio"],
    formula="(FN / (TP + FN)) / (TN / (FP + TN))",
    better="lower",
    source=DEEKS,
    after_result="negative",
    scale=Scale(
        _JAESCHKE,
        "fall in the odds",
        (0.1, 0.2, 0.5, 1),
        ("large", "moderate", "small", "rarely important", "none"),
        closed=(0.2, 0.5),
    ),
)
def lr_negative(c: Outcomes) -> Floats:
    """What a negative prediction multiplies the odds of being positive by."""
    return fnr(c) / specificity(c)


@ratio(
    aliases=["dor", "odds_ratio"],
    formula="(TP * TN) / (FP * FN)",
    better="higher",
    source="Glas and others (2003), The diagnostic odds ratio: a single indicator of test performance",
)
def diagnostic_odds_ratio(c: Outcomes) -> Floats:
    """The odds that a positive is flagged, over the odds that a negative is."""
    return c.tp * c.tn / (c.fp * c.fn)


@proportion(aliases=["base_rate"], formula="(TP + FN) / N", source=ALTMAN)
def prevalence(c: Outcomes) -> Share:
    """The share of all rows that are actually positive."""
    return c.actual, c.total


@proportion(formula="TP / N", better="higher", source=CARET)
def detection_rate(c: Outcomes) -> Share:
    """The share of all rows that are positives and were found."""
    return c.tp, c.total


@proportion(aliases=["selection_rate", "predicted_positive_rate"], formula="(TP + FP) / N", source=CARET)
def detection_prevalence(c: Outcomes) -> Share:
    """The share of all rows that were predicted positive."""
    return c.predicted, c.total


@per_class(
    formula="(TP / (TP + FP)) / ((TP + FN) / N)",
    bounds=(0, math.inf),
    better="higher",
    source="Brin and others (1997), Dynamic itemset counting and implication rules, as interest",
)
def lift(c: Outcomes) -> Floats:
    """How many times as common positives are among flagged rows as among all rows."""
    return precision(c) / prevalence(c)
