"""Calibration of risks against statsmodels, and the curves that a risk model's validation shows."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss

import fourfold as ff
from tests.samples import class_scored, weights

NAMES = ("calibration_slope", "calibration_intercept", "oe_ratio")


def risks(rows=2000, mean=-2.5, spread=1.5):
    rng = np.random.default_rng(0)
    log_odds = rng.normal(mean, spread, rows)
    return (rng.random(rows) < expit(-0.4 + 0.8 * log_odds)).astype(int), expit(log_odds)


def regressions(actual, risk, weight=None, **errors):
    """The fit and the coefficient's position, for the slope and for the intercept."""
    options = dict(family=sm.families.Binomial(), var_weights=weight)
    slope = sm.GLM(actual, sm.add_constant(logit(risk)), **options).fit(tol=1e-12, **errors)
    intercept = sm.GLM(actual, np.ones(len(risk)), offset=logit(risk), **options).fit(tol=1e-12, **errors)
    return {"calibration_slope": (slope, 1), "calibration_intercept": (intercept, 0)}


@pytest.mark.parametrize("rows", [300, 70_000])  # under and over one block of rows
@pytest.mark.parametrize("weighted", [False, True])
def test_values_against_statsmodels(rows, weighted):
    actual, risk = risks(rows)
    weight = weights(rows) if weighted else None
    result = ff.evaluate(actual=actual, score=risk, weight=weight)
    for name, (fit, at) in regressions(actual, risk, weight).items():
        assert result[name] == pytest.approx(fit.params[at], rel=1e-8)
    observed, expected = (np.average(each, weights=weight) for each in (actual, risk))
    assert result["oe_ratio"] == pytest.approx(observed / expected)
    assert result["null_brier"] == pytest.approx(
        brier_score_loss(actual, np.full(rows, observed), sample_weight=weight)
    )


@pytest.mark.parametrize("clustered", [False, True])
def test_intervals_have_the_sandwich_variance(clustered):
    actual, risk = risks(20_000)
    cluster = np.arange(20_000) // 4
    errors = dict(cov_type="cluster", cov_kwds={"groups": cluster}) if clustered else dict(cov_type="HC0")
    result = ff.evaluate(actual=actual, score=risk, cluster=cluster if clustered else None)
    for name, (fit, at) in regressions(actual, risk, **errors).items():
        assert (result[name].low, result[name].high) == pytest.approx(fit.conf_int()[at], abs=2e-4)
    ratio = result["oe_ratio"]
    error = (actual - ratio * risk).std() / actual.mean() / math.sqrt(20_000)
    assert math.log(ratio.high / ratio) == pytest.approx(1.96 * error, rel=0.03)
    assert ratio.method.endswith("sandwich-log")


def test_logits_too_large_for_a_probability():
    rng = np.random.default_rng(1)
    log_odds = rng.normal(0, 300, 3000)
    actual = rng.random(3000) < expit(log_odds / 200)
    fit = sm.Logit(actual, sm.add_constant(log_odds)).fit(disp=0)
    result = ff.evaluate(actual=actual, score=log_odds, logits=True)
    assert result["calibration_slope"] == pytest.approx(fit.params[1])
    assert expit(log_odds + result["calibration_intercept"]).sum() == pytest.approx(actual.sum())


def test_risks_of_exactly_zero_and_one():
    actual, risk = risks(400)
    plain, right = (ff.evaluate(actual=[*actual, *more], score=[*risk, *more]) for more in ([], [0, 1]))
    wrong = ff.evaluate(actual=[*actual, 1], score=[*risk, 0])
    for name in NAMES[:2]:
        assert right[name] == pytest.approx(plain[name].value)
        assert "clip=" in wrong[name].reason
    (fit, at), _ = regressions(np.append(actual, 1), np.append(risk, 0).clip(0.001, 0.999)).values()
    assert wrong["calibration_slope[clip=0.001]"] == pytest.approx(fit.params[at])


@pytest.mark.parametrize(
    "score", [[0.1, 0.2, 0.7, 0.8], [0.3] * 4, [0.1, 0.5, 0.5, 0.8], [0.8, 0.7, 0.2, 0.1]]
)
def test_no_slope_fits_risks_that_do_not_overlap(score):
    assert "overlap" in ff.evaluate(actual=[0, 0, 1, 1], score=score)["calibration_slope"].reason


def test_each_of_many_classes_is_fitted_against_the_rest():
    actual, score = class_scored(3)
    result = ff.evaluate(actual=actual, score=score, labels=range(3))
    each = [ff.evaluate(actual=actual == at, score=score[:, at])["calibration_slope"] for at in range(3)]
    assert result["calibration_slope[1]"].low == pytest.approx(each[1].low)
    assert result["calibration_slope[macro]"] == pytest.approx(np.mean(each))
    assert "calibration_slope" not in {metric["name"] for metric in result.to_dict()["metrics"]}


def test_a_difference_is_paired():
    actual, risk = risks()
    models = ff.compare(actual=actual, score={"old": risk, "new": risk * 0.9, "copy": risk})
    assert models.difference("oe_ratio", "new").outcome == "higher"
    assert models["old"]["oe_ratio"].high > models["new"]["oe_ratio"].low
    assert models.difference("calibration_slope", "copy").p_value == 1
    assert models.with_intervals("bootstrap")["old"]["oe_ratio"].method == "sandwich-log"
    with pytest.raises(ff.InputError, match="bootstrap"):
        models.difference("oe_ratio", "new", interval="bootstrap")


def test_the_report_sets_the_brier_score_beside_a_constant():
    result = ff.evaluate(actual=[1, 0, 0, 0], score=[0.6, 0.3, 0.2, 0.1])
    assert "constant 0.188" in next(line for line in str(result).splitlines() if line.startswith("Brier"))


def test_bins_hold_equal_numbers_of_rare_events_rows():
    actual, risk = risks(5000, mean=-5)
    curve = ff.evaluate(actual=actual, score=risk).curve("calibration")
    assert curve["count"].to_list() == [500] * 10
    expected = calibration_curve(actual, risk, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(curve["observed", "predicted"], np.transpose(expected))
    limits = stats.binomtest(int(actual[risk.argsort()][-500:].sum()), 500).proportion_ci(method="wilson")
    assert curve.row(-1)[-2:] == pytest.approx(tuple(limits))


@pytest.mark.parametrize("more", [{}, {"weight": weights(2000)}, {"cluster": np.arange(2000) // 2}])
def test_equal_risks_share_a_bin_and_the_figure_shows_those_bins(more):
    from matplotlib.figure import Figure

    actual, risk = risks()
    risk = risk.round(2).astype(np.float32)
    result = ff.evaluate(actual=actual, score=risk, **more)
    curve = result.curve("calibration")
    bin_of = curve["start"].to_numpy().searchsorted(risk, "right") - 1
    np.testing.assert_allclose(curve["count"], np.bincount(bin_of, more.get("weight")))
    assert (curve["low"] <= curve["observed"]).all()
    drawn = result.plot("calibration", ax=Figure().subplots()).lines[0].get_xydata()
    np.testing.assert_allclose(drawn, curve["predicted", "observed"])


def test_edges_of_bins():
    result = ff.evaluate(actual=[0, 0, 1, 1], score=np.float32([0.01, 0.05, 0.2, 0.9]))
    assert result.curve("calibration", bins=[0.05, 0.2])["count"].to_list() == [1, 1, 2]
    for kind, bins in ("calibration", [5, 20]), ("calibration", []), ("scores", [0.5]):
        with pytest.raises(ff.InputError, match="bins="):
            result.curve(kind, bins=bins)


@pytest.mark.parametrize(("prevalence", "end"), [(0.001, 0.01), (0.01, 0.1), (0.05, 0.5), (0.3, 1)])
def test_a_decision_curve_suits_the_prevalence(prevalence, end):
    actual, risk = risks()
    curve = ff.evaluate(actual=actual, score=risk, prevalence=prevalence).curve("decision")
    np.testing.assert_allclose(curve["threshold"], np.arange(1, 100) * end / 100)
    assert curve["treat_all"][0] > 0 > curve["treat_all"][-1]
