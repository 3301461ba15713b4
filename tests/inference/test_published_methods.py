"""Each method against an implementation that shares no code with it."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import expit, logit
from sklearn import metrics
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import fourfold as ff
from tests.samples import class_scored, labelled, scored

R = json.loads((Path(__file__).parents[1] / "fixtures" / "from_r.json").read_text())
ROWS = {name: np.array(column) for name, column in R["rows"].items()}
DESIGNS = {
    "independent": {},
    "clustered": {"cluster": ROWS["cluster"]},
    "stratified": {"strata": ROWS["stratum"], "weight": ROWS["weight"]},
    "both": {"strata": ROWS["stratum"], "weight": ROWS["weight"], "cluster": ROWS["cluster"]},
}
Z = stats.norm.ppf(0.975)


def limits(estimate):
    return [estimate.low, estimate.high]


def wilson(share, variance, degrees):
    rows = share * (1 - share) / variance * (Z / stats.t.ppf(0.975, degrees)) ** 2
    return np.array(proportion_confint(share * rows, rows, method="wilson"))


def kish(weights):
    return weights.sum() ** 2 / (weights**2).sum()


def left_out(statistic, units):
    return np.array([statistic(units != unit) for unit in np.unique(units)])


def jackknife_variance(values):
    return (len(values) - 1) * values.var()


FORMULAS = {
    "mcc": lambda tp, fn, fp, tn: (
        (tp * tn - fp * fn) / np.sqrt((tp + fn) * (tp + fp) * (tn + fp) * (tn + fn))
    ),
    "kappa": lambda tp, fn, fp, tn: 2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
    "informedness": lambda tp, fn, fp, tn: tp / (tp + fn) - fp / (fp + tn),
    "markedness": lambda tp, fn, fp, tn: tp / (tp + fp) - fn / (fn + tn),
}


def pearson_at(value, formula, counts):
    """Of the most likely table that has this value, by a general optimiser."""
    counts = np.array(counts, float)
    fit = optimize.minimize(
        lambda p: -counts @ np.log(p) / counts.sum(),
        (counts + 1) / (counts + 1).sum(),
        method="SLSQP",
        bounds=[(1e-12, 1)] * 4,
        constraints={"type": "eq", "fun": lambda p: [p.sum() - 1, formula(*p) - value]},
        options={"ftol": 1e-15, "maxiter": 500},
    )
    return ((counts - fit.x * counts.sum()) ** 2 / (fit.x * counts.sum())).sum()


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.parametrize("counts", [(45, 5, 3, 97), (8, 2, 30, 160), (12, 0, 4, 20), (3, 9, 7, 4)])
def test_at_a_score_limit_pearsons_test_just_rejects(name, counts):
    estimate = ff.from_counts(**dict(zip(("tp", "fn", "fp", "tn"), counts, strict=True)))[name]
    assert estimate.method == "score"
    found = [pearson_at(limit, FORMULAS[name], counts) for limit in limits(estimate) if limit < 1]
    assert found == pytest.approx([Z**2] * len(found), rel=2e-3)


def test_the_score_interval_of_a_declared_share_is_wilsons():
    @ff.metric(name="found_share", per_class=True, bounds=(0, 1))
    def found_share(c):
        return c.tp / c.actual

    from fourfold.metrics import catalogue

    del catalogue.CATALOGUE["found_share"], catalogue._BY_ALIAS["found_share"]
    for tp, fn in (45, 5), (1, 0), (0, 30), (10**7, 3):
        estimate = ff.from_counts(tp=tp, fn=fn, fp=4, tn=9).metric(found_share)
        assert limits(estimate) == pytest.approx(proportion_confint(tp, tp + fn, method="wilson"), abs=1e-7)


def test_predictive_values_at_a_prevalence_are_mercaldos():
    result, sensitivity, specificity = ff.from_counts(tp=45, fn=5, fp=3, tn=97, prevalence=0.01), 0.9, 0.97
    ppv = (1 - sensitivity) / sensitivity / 50 + specificity / (1 - specificity) / 100
    npv = sensitivity / (1 - sensitivity) / 50 + (1 - specificity) / specificity / 100
    for name, variance in ("ppv", ppv), ("npv", npv):
        expected = expit(logit(result[name].value) + np.array([-Z, Z]) * np.sqrt(variance))
        assert limits(result[name]) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_jackknife_is_that_of_rs_survey_package(design):
    given, errors = DESIGNS[design], R["standard_errors"][design]
    weight = given.get("weight", np.ones(192))
    degrees = kish(np.bincount(given["cluster"], weight) if "cluster" in given else weight) - 1
    kappa = ff.evaluate(actual=ROWS["grade"], predicted=ROWS["graded"], **given)["kappa"]
    expected = 2 * wilson((1 + kappa.value) / 2, errors["kappa"] ** 2 / 4, degrees) - 1
    assert limits(kappa) == pytest.approx(expected, abs=2e-5)
    # With strata the interval is the gamma one, which on so many rows is close to Wilson's.
    brier = ff.evaluate(actual=ROWS["actual"], score=ROWS["score"], **given)["brier"]
    tolerance = 1e-7 if "strata" not in given else 0.1 * (brier.high - brier.low)
    assert limits(brier) == pytest.approx(wilson(brier.value, errors["brier"] ** 2, degrees), abs=tolerance)


def test_a_share_with_clusters_is_svyciprops():
    found = ff.evaluate(actual=ROWS["actual"], score=ROWS["score"], cluster=ROWS["cluster"])["accuracy"]
    assert limits(found) == pytest.approx(R["clustered_accuracy"], abs=1e-6)


def test_roc_auc_has_procs_variance_on_the_logit_scale():
    area = ff.evaluate(actual=ROWS["actual"], score=ROWS["score"])["roc_auc"]
    reach = stats.t.ppf(0.975, 95) * np.sqrt(R["delong_variance"]) / (area.value * (1 - area.value))
    assert limits(area) == pytest.approx(expit(logit(area.value) + np.array([-reach, reach])), rel=1e-9)


def test_a_few_heavy_positives_leave_roc_auc_few_degrees_of_freedom():
    rng = np.random.default_rng(0)
    is_flagged = np.arange(600) < 300
    actual = rng.random(600) < np.where(is_flagged, 0.7, 0.03)
    score, weight = rng.normal(size=600) + 2.5 * actual, np.where(is_flagged, 1, 40)
    score[np.flatnonzero(actual)[-1]] = -1  # one heavy positive that ranks badly
    area = ff.evaluate(actual=actual, score=score, weight=weight)["roc_auc"]

    wins = score[actual, None] > score[~actual]
    positive, negative = (weight[side] / weight[side].sum() for side in (actual, ~actual))
    effects = np.append(positive * (wins @ negative - area.value), negative * (positive @ wins - area.value))
    degrees = 2 * (effects @ effects) ** 2 / (effects**4).sum()
    assert degrees < kish(positive) / 3
    reach = stats.t.ppf(0.975, degrees) * np.sqrt(effects @ effects) / (area.value * (1 - area.value))
    assert logit(area.high) - logit(area.value) == pytest.approx(reach, rel=0.05)


@pytest.mark.parametrize("case", R["mcnemar"], ids=lambda case: f"{case['lost']}-{case['gained']}")
def test_a_paired_share_is_exact2x2s(case):
    count = [case["lost"], case["gained"], case["rows"] - case["lost"] - case["gained"], 0]
    models = ff.compare(actual=[1, 1, 1, 0], predicted={"a": [1, 0, 1, 0], "b": [0, 1, 1, 0]}, count=count)
    found = models.difference("accuracy")
    assert found.p_value == pytest.approx(case["p"], rel=1e-9)
    assert limits(found) == pytest.approx(case["limits"], abs=2e-4)  # R stops its search at about 1e-4


def test_macro_f1_is_the_bias_corrected_jackknife():
    actual, predicted = labelled(6, 120)
    values = left_out(
        lambda kept: metrics.f1_score(actual[kept], predicted[kept], average="macro"), np.arange(120)
    )
    found = ff.evaluate(actual=actual, predicted=predicted).metric("f1", average="macro")
    degrees = kish(1 / np.bincount(actual)[actual]) - 1
    rows = (
        found.value * (1 - found.value) / jackknife_variance(values) * (Z / stats.t.ppf(0.975, degrees)) ** 2
    )
    corrected = 120 * found.value - 119 * values.mean()
    assert limits(found) == pytest.approx(
        proportion_confint(corrected * rows, rows, method="wilson"), rel=1e-6
    )


@pytest.mark.parametrize(("rows", "tolerance"), [(150, 1e-9), (800, 5e-4)])  # the longer ranking is coarsened
def test_average_precision_is_the_jackknife_on_the_logit_scale(rows, tolerance):
    actual, score = scored(rows)
    found = ff.evaluate(actual=actual, score=score)["average_precision"]
    values = left_out(
        lambda kept: metrics.average_precision_score(actual[kept], score[kept]), np.arange(rows)
    )
    variance = (1 - 1 / np.bincount(actual)[actual]) @ (values - found.value) ** 2
    reach = stats.t.ppf(0.975, actual.sum() - 1) * np.sqrt(variance) / (found.value * (1 - found.value))
    assert limits(found) == pytest.approx(
        expit(logit(found.value) + np.array([-reach, reach])), abs=tolerance
    )


def test_ks_has_newcombes_limits_at_its_threshold():
    actual, score = scored()
    fpr, tpr, _ = metrics.roc_curve(actual, score, drop_intermediate=False)
    best, positives, negatives = (tpr - fpr).argmax(), actual.sum(), (1 - actual).sum()
    counts = round(tpr[best] * positives), positives, round(fpr[best] * negatives), negatives
    expected = confint_proportions_2indep(*counts, method="newcomb")
    assert limits(ff.evaluate(actual=actual, score=score)["ks"]) == pytest.approx(expected)
    assert limits(ff.evaluate(actual=actual, score=-score)["ks"]) == pytest.approx(expected)


@pytest.mark.parametrize("clustered", [False, True])
def test_a_difference_in_mcc_is_its_jackknife(clustered):
    actual, first, second = ROWS["actual"], ROWS["score"] >= 0.5, ROWS["rival"] >= 0.5
    units = ROWS["cluster"] if clustered else np.arange(192)

    def gain(kept):
        return np.subtract(*(metrics.matthews_corrcoef(actual[kept], each[kept]) for each in (second, first)))

    error, degrees = np.sqrt(jackknife_variance(left_out(gain, units))), 23 if clustered else 95
    models = ff.compare(
        actual=actual, predicted={"a": first * 1, "b": second * 1}, cluster=units if clustered else None
    )
    found = models.difference("mcc")
    assert found.p_value == pytest.approx(2 * stats.t.sf(abs(found.value) / error, degrees))
    assert limits(found) == pytest.approx(stats.t.interval(0.95, degrees, found.value, error))


@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
def test_an_averaged_area_is_close_to_its_jackknife(average):
    actual, score = class_scored(3, 150)
    truth = np.eye(3)[actual]
    values = left_out(
        lambda kept: metrics.roc_auc_score(truth[kept], score[kept], average=average), np.arange(150)
    )
    found = ff.evaluate(actual=actual, score=score, labels=range(3)).metric("roc_auc", average=average)
    assert found.high - found.low == pytest.approx(2 * 1.98 * np.sqrt(jackknife_variance(values)), rel=0.04)


def test_two_groups_have_newcombes_interval():
    rows = dict(actual=[1] * 4, predicted=[1, 0, 1, 0], by=list("aabb"), count=[56, 14, 48, 32])
    groups = ff.evaluate(**rows).groups
    expected = confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    assert expected == pytest.approx((0.0524, 0.3339), abs=1e-4)  # Newcombe (1998), Table II, example (a)
    difference, (gap,) = groups.difference("recall", "a", "b"), groups.gaps("recall")
    assert limits(difference) == limits(gap) == pytest.approx(expected)
    at_p = confint_proportions_2indep(56, 70, 48, 80, method="newcomb", alpha=difference.p_value)
    assert at_p[0] == pytest.approx(0, abs=1e-6)
