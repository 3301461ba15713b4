"""Choosing a threshold, and judging it honestly."""

import pickle

import numpy as np
import pytest
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff
from tests.samples import scored, weights

ACTUAL, SCORE = scored(150, decimals=2)
CUTS = np.unique(SCORE)
ROWS = dict(actual=ACTUAL, score=SCORE)


@pytest.mark.parametrize("weight", [None, weights(150)])
@pytest.mark.parametrize(
    ("goal", "merit"),
    [
        ("f1", sk.f1_score),
        ("youden", sk.balanced_accuracy_score),
        ("mcc", sk.matthews_corrcoef),
        ("cost", lambda a, p, sample_weight: -np.average(9 * (a > p) + (a < p), weights=sample_weight)),
    ],
)
def test_the_threshold_is_the_best_of_all(goal, merit, weight):
    result = ff.evaluate(**ROWS, threshold=goal, weight=weight, cost={"fn": 9, "fp": 1})
    merits = np.array([merit(ACTUAL, cut <= SCORE, sample_weight=weight) for cut in CUTS])
    assert result.threshold == CUTS[merits > merits.max() - 1e-12].max()
    assert result.threshold_range[0] <= result.threshold <= result.threshold_range[1]
    expected = sk.confusion_matrix(ACTUAL, result.threshold <= SCORE, sample_weight=weight)
    np.testing.assert_allclose(result.same_data.matrix, expected)
    np.testing.assert_allclose(result.matrix.actual_totals, expected.sum(axis=1))


def test_constraints():
    hits, alarms = (np.array([(SCORE[side == ACTUAL] >= cut).sum() for cut in CUTS]) for side in (1, 0))
    positives, negatives = hits[0], alarms[0]
    low = proportion_confint(hits, positives, method="wilson")[0]
    precise = hits / (hits + alarms) >= 0.7
    for goal, expected in {
        "recall>=0.9": CUTS[hits / positives >= 0.9].max(),
        "recall.low >= 70%": CUTS[low >= 0.7].max(),
        "fnr<=0.1": CUTS[hits / positives >= 0.9].max(),
        "specificity>=0.9": CUTS[hits == hits[alarms / negatives <= 0.1].max()].max(),
        "fpr<=0.1": CUTS[hits == hits[alarms / negatives <= 0.1].max()].max(),
        "precision>=0.7": CUTS[precise & (hits == hits[precise].max())].max(),
    }.items():
        assert ff.evaluate(**ROWS, threshold=goal).threshold == expected, goal


def test_the_first_class_may_be_the_positive_one():
    usual = ff.evaluate(**ROWS, threshold="cost", cost={"fn": 5, "fp": 1})
    names = np.array(["well", "ill"])[ACTUAL]
    cost = {"ill": {"well": 5}, "well": {"ill": 1}}
    named = ff.evaluate(actual=names, score=SCORE, positive="ill", threshold="cost", cost=cost)
    assert (named.threshold, named["cost"].value) == (usual.threshold, pytest.approx(usual["cost"].value))


def test_prevalence_moves_the_threshold_of_least_cost():
    weight = np.where(ACTUAL, 0.02 / ACTUAL.mean(), 0.98 / (1 - ACTUAL.mean()))
    options = dict(threshold="cost", cost={"fn": 20, "fp": 1}, **ROWS)
    rare = ff.evaluate(**options, prevalence=0.02).threshold
    assert rare == ff.evaluate(**options, weight=weight).threshold > ff.evaluate(**options).threshold


@pytest.mark.parametrize("repeats", [1, 5])
def test_noise_is_not_flattered(repeats):
    """With repeated rows, only folds that keep a cluster together are honest."""
    rng, cluster = np.random.default_rng(0), np.arange(60).repeat(repeats)
    results = [
        ff.evaluate(
            actual=cluster % 2,
            score=rng.random(60)[cluster],
            threshold="youden",
            cluster=cluster if repeats > 1 else None,
        )
        for _ in range(80)
    ]
    assert np.mean([each["balanced_accuracy"].value for each in results]) == pytest.approx(0.5, abs=0.025)
    assert np.mean([each.same_data["balanced_accuracy"].value for each in results]) > 0.56


def test_intervals_are_those_of_the_cross_fitted_matrix():
    result = ff.evaluate(**ROWS, threshold="youden")
    own, flattering = result["balanced_accuracy"], result.same_data["balanced_accuracy"]
    assert own.value < flattering.value
    (part, whole), recall = result["recall"].counts, result.metric("recall", interval="wilson")
    assert (recall.low, recall.high) == pytest.approx(proportion_confint(part, whole, method="wilson"))
    assert "cross-fitted" in str(result)
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_row_order_and_counts_change_nothing():
    count = np.arange(150) % 3
    index = np.random.default_rng(0).permutation(np.arange(150).repeat(count))
    repeated = ff.evaluate(actual=ACTUAL[index], score=SCORE[index], threshold="f1")
    np.testing.assert_allclose(ff.evaluate(**ROWS, count=count, threshold="f1").matrix, repeated.matrix)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (dict(threshold="recall.low>=0.999"), "No threshold gives"),
        (dict(threshold="cost"), "cost="),
        (dict(threshold="roc_auc"), "cannot be chosen"),
        (dict(threshold="yuden"), "Did you mean"),
        (dict(threshold=float("nan")), "number"),
        (dict(threshold=0.5, predicted=ACTUAL), "predicted="),
        (dict(threshold="top"), "each class"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ff.InputError, match=cause):
        ff.evaluate(**ROWS, **options)


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"weight": weights(150)},
        {"cluster": np.arange(150) // 3},
        {"strata": np.arange(150) % 2, "sizes": {0: 100, 1: 900}},
        {"prevalence": 0.1},
    ],
    ids=["independent", "weighted", "clustered", "stratified", "prevalence"],
)
@pytest.mark.parametrize(("name", "floor"), [("recall", 0.6), ("specificity", 0.7)])
def test_a_condition_on_a_limit_is_one_on_the_designs_own_interval(design, name, floor):
    chosen = ff.evaluate(**ROWS, **design, threshold=f"{name}.low>={floor}").threshold
    stricter = CUTS[CUTS.searchsorted(chosen) + (3 if name == "recall" else -3)]
    low, beyond = (ff.evaluate(**ROWS, **design, threshold=cut)[name].low for cut in (chosen, stricter))
    assert beyond < floor <= low


def test_no_threshold_proves_a_recall_that_unseen_heavy_misses_could_undo():
    row = np.arange(400)
    audit = dict(actual=row < 160, score=1 - row / 400, strata=row < 200, sizes={True: 200, False: 10_000})
    assert ff.evaluate(**audit, threshold="recall>=0.9").same_data["recall"].value >= 0.9
    with pytest.raises(ff.InputError, match=r"The nearest is 0\.4"):
        ff.evaluate(**audit, threshold="recall.low>=0.9")
