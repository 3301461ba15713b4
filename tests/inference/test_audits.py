"""Samples in which a row's weight follows what the model said of it, so that heavy misses may go unseen."""

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn import metrics

import fourfold as ff
from tests.samples import numbers, scored
from tests.splits import assert_same

ROWS = 400
IS_FLAGGED = np.arange(ROWS) < ROWS // 2
WEIGHT = np.where(IS_FLAGGED, 1.0, 50.0)
DECLARED = {"strata": IS_FLAGGED, "weight": WEIGHT}
designs = pytest.mark.parametrize("design", [DECLARED, {"weight": WEIGHT}], ids=["strata", "weights"])


def audit(misses, seed=0):
    """Four in five of the flagged rows are positive, and so many of the others."""
    rng, row = np.random.default_rng(seed), np.arange(ROWS)
    actual = np.where(IS_FLAGGED, row % 5 > 0, row >= ROWS - misses).astype(int)
    return actual, 0.01 + 0.5 * IS_FLAGGED + 0.3 * rng.random(ROWS) + 0.1 * actual


def with_one_more_miss(metric, actual, score):
    """The row is spread evenly over the scores of the unflagged negatives."""
    alike = score[~IS_FLAGGED & (actual == 0)]
    return metric(
        np.append(actual, np.ones(len(alike), int)),
        np.append(score, alike),
        sample_weight=np.append(WEIGHT, np.full(len(alike), 50 / len(alike))),
    )


def mid_p_gamma(total, variance, unseen):
    """Fay and Kim (2017), by SciPy's distributions and a general root search."""
    parts = [
        stats.gamma(mean**2 / spread, scale=spread / mean)
        for mean, spread in ((total, variance), (total + unseen, variance + unseen**2))
    ]
    return np.array(
        [
            optimize.brentq(lambda x, p=p: (parts[0].cdf(x) + parts[1].cdf(x)) / 2 - p, 0, 5, xtol=1e-14)
            for p in (0.025, 0.975)
        ]
    )


def stratified_jackknife(metric, actual, score):
    variance = 0
    for stratum in IS_FLAGGED, ~IS_FLAGGED:
        size = stratum.sum()
        raised = np.where(stratum, WEIGHT * size / (size - 1), WEIGHT)
        values = [
            metric(actual, score, sample_weight=raised * (np.arange(ROWS) != row))
            for row in np.flatnonzero(stratum)
        ]
        variance += (size - 1) * np.var(values)
    return variance


@pytest.mark.parametrize("misses", [0, 6])
def test_the_brier_score_has_the_mid_p_gamma_interval(misses):
    actual, score = audit(misses)
    found = ff.evaluate(actual=actual, score=score, **DECLARED)["brier"]
    degrees = WEIGHT.sum() ** 2 / (WEIGHT**2).sum() - 1
    variance = stratified_jackknife(metrics.brier_score_loss, actual, score)
    variance *= (stats.t.ppf(0.975, degrees) / stats.norm.ppf(0.975)) ** 2
    unseen = with_one_more_miss(metrics.brier_score_loss, actual, score) - found.value
    assert found.method == "gamma"
    assert [found.low, found.high] == pytest.approx(mid_p_gamma(found.value, variance, unseen), rel=2e-3)


@designs
def test_a_sample_without_misses_does_not_prove_a_ranking_perfect(design):
    actual, score = audit(0)
    result = ff.evaluate(actual=actual, score=score, **design)
    for name, metric in ("roc_auc", metrics.roc_auc_score), ("ap", metrics.average_precision_score):
        assert result[name].low < with_one_more_miss(metric, actual, score) < 0.9 < result[name].value
    assert result["equal_error_rate"].high > 0.2
    assert result["equal_error_rate"].method == "bootstrap-gamma"
    assert result["ks"].low < 0.7
    assert not result.check("roc_auc.low >= 0.95")


def test_weights_that_follow_the_actual_class_make_no_audit():
    actual, score = scored()
    weighted = ff.evaluate(actual=actual, score=score, weight=np.where(actual, 1, 50))["roc_auc"]
    plain = ff.evaluate(actual=actual, score=score)["roc_auc"]
    assert weighted.method == plain.method
    assert (weighted.low, weighted.high) == pytest.approx((plain.low, plain.high))


@designs
def test_the_order_the_scale_and_saving_change_no_interval(design, tmp_path):
    actual, score = audit(2)
    rows = dict(actual=actual, score=score, by=np.arange(ROWS) % 3) | design
    result, order = ff.evaluate(**rows), np.random.default_rng(1).permutation(ROWS)
    changed = ff.evaluate(**{name: each[order] for name, each in (rows | {"weight": 0.37 * WEIGHT}).items()})
    one, other = (
        {key: number for key, number in numbers(each).items() if key[-1] != "value"}
        for each in (result, changed)
    )
    assert one == pytest.approx(other, rel=1e-6, nan_ok=True)
    result.save(tmp_path / "audit.fourfold")
    assert_same(ff.load(tmp_path / "audit.fourfold"), result)


@designs
@pytest.mark.parametrize("name", ["recall", "f1", "roc_auc", "average_precision"])
def test_a_rival_is_not_called_worse_for_misses_that_it_had_no_chance_to_find(design, name):
    """It drops 15 light positives. One heavy positive that only it flags would more than make up for them."""
    actual, score = audit(0)
    rival = score.copy()
    rival[np.flatnonzero(actual)[:15]] = 0.1
    found = ff.compare(actual=actual, score={"ours": score, "rival": rival}, **design).difference(name)
    assert found.low < found.value < 0 < found.high
    assert found.p_value > 0.05


@designs
def test_a_large_loss_is_still_found_and_a_copy_is_identical(design):
    actual, score = audit(0)
    scores = {"ours": score, "random": np.random.default_rng(1).random(ROWS), "copy": score}
    models = ff.compare(actual=actual, score=scores, **design)
    lost, same = (models.difference("average_precision", model=name) for name in ("random", "copy"))
    assert lost.high < 0
    assert lost.p_value < 0.05
    assert (same.method, same.low, same.high, same.p_value) == ("identical", 0, 0, 1)


@designs
def test_among_three_groups_one_without_a_miss_does_not_stand_out(design):
    actual, score = audit(3)
    by = np.where(~IS_FLAGGED & (actual == 1), 0, np.arange(ROWS) % 3)
    groups = ff.evaluate(actual=actual, score=score, by=by, **design).groups
    (recall,), (fpr,) = groups.gaps("recall"), groups.gaps("fpr")
    assert recall.value > 0.7
    assert recall.low < 0
    assert not groups.standouts()
    # Only light rows can be false alarms, so that gap is as narrow as allowing for three pairs leaves it.
    plain = groups.difference("fpr", fpr.highest, fpr.lowest)
    assert 1 < (fpr.high - fpr.low) / (plain.high - plain.low) < 1.4
