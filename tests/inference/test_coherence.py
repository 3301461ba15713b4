"""Limits that must agree with each other and with their tests, and data that can support neither."""

import math

import numpy as np
import pytest

import fourfold as ff
from fourfold.inference import bands
from tests.samples import labelled, numbers, scored, weights

DESIGNS = {
    "independent": {},
    "weighted": {"weight": weights(120)},
    "clustered": {"cluster": np.arange(120) // 4},
    "stratified": {"strata": np.arange(120) // 40, "sizes": {0: 100, 1: 900, 2: 4000}},
    "prevalence": {"prevalence": 0.05, "positive": 1},
}
designs = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)


def limits(estimate):
    return np.array([estimate.low, estimate.high])


@designs
@pytest.mark.parametrize("right", [0.6, 0.97, 1])
def test_metrics_of_two_classes_that_determine_each_other(design, right):
    actual, predicted = labelled(2, 120, right=right)
    result = ff.evaluate(actual=actual, predicted=predicted, **design)
    jaccard, balanced = limits(result["jaccard"]), limits(result["balanced_accuracy"])
    assert limits(result["f1"]) == pytest.approx(2 * jaccard / (1 + jaccard))
    assert limits(result["informedness"]) == pytest.approx(2 * balanced - 1, abs=1e-5)
    assert limits(result["fdr"]) == pytest.approx(1 - limits(result["precision"])[::-1], abs=1e-6)
    assert limits(result["error_rate"]) == pytest.approx(1 - limits(result["accuracy"])[::-1], abs=1e-5)


@designs
@pytest.mark.parametrize("classes", [2, 4, 22])
def test_averages_that_are_another_metric(design, classes):
    actual, predicted = labelled(classes, 120, right=0.9)
    actual[0] = 1
    result = ff.evaluate(actual=actual, predicted=predicted, labels=range(classes), **design)
    for name, average in ("f1", "micro"), ("precision", "micro"), ("recall", "weighted"):
        assert limits(result.metric(name, average=average)) == pytest.approx(limits(result["accuracy"]))
    if set(predicted) <= set(actual):
        assert limits(result.metric("recall", average="macro")) == pytest.approx(
            limits(result["balanced_accuracy"])
        )


@designs
@pytest.mark.parametrize("seed", range(3))
def test_an_interval_leaves_out_zero_exactly_when_its_test_says_so(design, seed):
    actual, old = scored(120, seed)
    new = old + 0.1 * (2 * actual - 1) + np.random.default_rng(9).normal(0, 0.1, 120)
    models = ff.compare(
        actual=actual, score={"old": old, "new": new.clip(0.01, 0.99)}, by=np.arange(120) % 2, **design
    )
    groups = models["old"].groups
    found = [*models.every_difference(), *models.with_intervals("bootstrap", 199).every_difference()]
    found += [groups.difference(name, 0, 1) for name in ("recall", "mcc", "lr_positive", "roc_auc", "brier")]
    for each in [*found, *groups.gaps()]:
        assert (each.p_value < 0.05) == (each.low > 0 or each.high < 0), each
    assert 0 < sum(each.p_value < 0.05 for each in found) < len(found)


@pytest.mark.parametrize("kind", ["independent", "weighted", "clustered", "stratified"])
@pytest.mark.parametrize("at_a_time", [100, 400_000])
def test_the_precision_band_is_its_interval_at_each_threshold(kind, at_a_time, monkeypatch):
    monkeypatch.setattr(bands, "_AT_A_TIME", at_a_time)
    design, (actual, score) = DESIGNS[kind], scored(120)
    curve = ff.evaluate(actual=actual, score=score, **design).curve("pr")
    for threshold, low, high in curve["threshold", "low", "high"][5:-5:8].iter_rows():
        precision = ff.evaluate(actual=actual, score=score, threshold=threshold, **design)["precision"]
        assert np.array([low, high]) == pytest.approx(limits(precision), abs=1e-5)


def test_micro_f1_has_the_test_of_accuracy():
    actual, old = labelled(5)
    models = ff.compare(actual=actual, predicted={"old": old, "new": labelled(5, right=0.65)[1]})
    micro, accuracy = models.difference("f1", average="micro"), models.difference("accuracy")
    assert (micro.p_value, *limits(micro)) == pytest.approx((accuracy.p_value, *limits(accuracy)))


def test_two_groups_that_stand_out_have_a_gap_that_leaves_out_zero():
    for found in range(60, 90, 3):
        rows = dict(
            actual=[1] * 4, predicted=[1, 0, 1, 0], by=list("aabb"), count=[90, 10, found, 100 - found]
        )
        groups = ff.evaluate(**rows).groups
        assert bool(groups.standouts()) == (groups.gaps("recall")[0].low > 0)


def test_one_positive_patient_gives_no_interval():
    actual = np.arange(600) < 20
    score = (np.arange(600) % 10 + actual) / 11
    result = ff.evaluate(actual=actual, score=score, cluster=np.arange(600) // 20)
    for name in "recall", "mcc", "lr_positive", "roc_auc", "ks":
        assert math.isnan(result[name].low), name
        assert "one cluster" in result[name].reason
    assert result["specificity"].low < result["specificity"].value
    assert result.verdict.outcome in ("untested", "no better")


@pytest.mark.parametrize("name", ["roc_auc", "average_precision", "ks", "mcc"])
def test_one_positive_row_gives_no_test(name):
    rng = np.random.default_rng(0)
    found = ff.compare(
        actual=np.arange(200) == 0, score={model: rng.random(200) for model in "ab"}
    ).difference(name)
    assert (found.outcome, found.method) == ("cannot tell", None)
    assert "single row" in found.reason


@pytest.mark.parametrize("weight", [None, np.full(60, 0.1), weights(60)], ids=["none", "equal", "unequal"])
def test_a_perfect_ranking_has_a_narrow_interval(weight):
    result = ff.evaluate(actual=np.arange(60) >= 30, score=np.arange(60) / 60, weight=weight)
    for name in "roc_auc", "average_precision", "pr_auc", "ks", "recall_at":
        assert 0.55 < result[name].low < 0.99, name
        assert result[name].high == pytest.approx(1)


def test_a_brier_interval_stays_under_one():
    assert ff.evaluate(actual=[1, 0, 1, 0], score=[0.01, 0.99, 0.02, 0.6])["brier"].high <= 1


@pytest.mark.parametrize("classes", [2, 4, 70])  # the last has too many cells to leave each out
@pytest.mark.parametrize("more", [{}, {"cluster": np.arange(6000) // 2}], ids=["rows", "clusters"])
def test_scaling_the_weights_and_shuffling_change_no_interval(classes, more):
    actual, predicted = labelled(classes, 6000, right=0.3)
    rows = dict(actual=actual, predicted=predicted, weight=weights(6000)) | more
    order = np.random.default_rng(0).permutation(6000)
    changed = {name: column[order] for name, column in (rows | {"weight": 0.37 * rows["weight"]}).items()}
    one, other = (
        {key: each for key, each in numbers(ff.evaluate(**given)).items() if key[-1] != "value"}
        for given in (rows, changed)
    )
    assert one == pytest.approx(other, rel=1e-6, nan_ok=True)


def test_the_common_metrics_need_no_draws():
    actual, score = scored()
    first, second = (ff.evaluate(actual=actual, score=score, seed=seed).headline() for seed in (0, 1))
    assert all(one.same_as(other) for one, other in zip(first, second, strict=True))


@pytest.mark.parametrize("rows", [1900, 2100])  # on both sides of the most clusters that are left out singly
def test_clusters_of_one_row_are_independent_rows(rows):
    actual, predicted = labelled(4, rows)
    plain, clustered = (
        ff.evaluate(actual=actual, predicted=predicted, cluster=c) for c in (None, np.arange(rows))
    )
    for name in "accuracy", "mcc", "krippendorff_alpha":
        assert limits(clustered[name]) == pytest.approx(limits(plain[name]), abs=1e-3)
