"""Label metrics against scikit-learn, statsmodels and exact fractions."""

import math
import pickle
from fractions import Fraction as F

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats.contingency_tables import SquareTable, Table2x2, mcnemar
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff
from fourfold.metrics import catalogue
from fourfold.metrics.catalogue import CATALOGUE
from tests.samples import labelled, weights

TP, FN, FP, TN = 100, 5, 10, 50
N, RECALL, SPECIFICITY = 165, F(100, 105), F(50, 60)
CHANCE, POOLED = F(105 * 110 + 60 * 55, N * N), F(215, 330)
# A new metric of labels needs one line here.
WORKED = {
    **dict(tp=TP, fp=FP, fn=FN, tn=TN, support=105, recall=RECALL, specificity=SPECIFICITY),
    **dict(precision=F(100, 110), npv=F(50, 55), fpr=F(10, 60), fnr=F(5, 105), fdr=F(10, 110)),
    **dict(false_omission_rate=F(5, 55), f1=F(200, 215), fbeta=F(500, 530), jaccard=F(100, 115)),
    "negative_agreement": F(100, 115),
    "informedness": RECALL + SPECIFICITY - 1,
    "markedness": F(100, 110) + F(50, 55) - 1,
    "g_mean": math.sqrt(RECALL * SPECIFICITY),
    "lr_positive": RECALL / (1 - SPECIFICITY),
    "lr_negative": (1 - RECALL) / SPECIFICITY,
    "diagnostic_odds_ratio": 100,
    **dict(prevalence=F(105, N), detection_rate=F(100, N), detection_prevalence=F(110, N)),
    "lift": F(100, 110) / F(105, N),
    "invalid_rate": 0,  # test_invalid_answers.py has tables in which it is more
    **dict(accuracy=F(150, N), error_rate=F(15, N), null_error_rate=F(60, N), no_information_rate=F(105, N)),
    "balanced_accuracy": (RECALL + SPECIFICITY) / 2,
    "mcc": (TP * TN - FP * FN) / math.sqrt(105 * 110 * 60 * 55),
    "kappa": (F(150, N) - CHANCE) / (1 - CHANCE),
    "cost": F(7 * FN + 2 * FP, N),
    "gwet_ac1": (F(150, N) - 2 * POOLED * (1 - POOLED)) / (1 - 2 * POOLED * (1 - POOLED)),
    "krippendorff_alpha": 1 - F(329 * 15, 215 * 115),
}


def table(tp=TP, fn=FN, fp=FP, tn=TN, **options):
    return ff.evaluate(actual=[1, 1, 0, 0], predicted=[1, 0, 1, 0], count=[tp, fn, fp, tn], **options)


@pytest.mark.parametrize(
    "name", [name for name, each in CATALOGUE.items() if each.needs in ("labels", "costs", "validity")]
)
def test_each_metric_has_a_worked_example(name):
    assert table(cost={"fn": 7, "fp": 2})[name].value == pytest.approx(float(WORKED[name]))


@pytest.mark.parametrize("classes", [2, 3, 12])
@pytest.mark.parametrize("weighted", [False, True])
def test_against_scikit_learn(classes, weighted):
    actual, predicted = labelled(classes)
    weight = weights() if weighted else None
    result, given = ff.evaluate(actual=actual, predicted=predicted, weight=weight), {"sample_weight": weight}
    np.testing.assert_allclose(result.matrix, sk.confusion_matrix(actual, predicted, **given))
    for ours, theirs in ("actual", "true"), ("predicted", "pred"), ("all", "all"):
        expected = sk.confusion_matrix(actual, predicted, normalize=theirs, **given)
        np.testing.assert_allclose(result.matrix.normalize(ours), expected)
    overall = dict(
        accuracy=sk.accuracy_score, balanced_accuracy=sk.balanced_accuracy_score, mcc=sk.matthews_corrcoef
    )
    for name, theirs in overall.items():
        assert result[name].value == pytest.approx(theirs(actual, predicted, **given))
    for weighting in None, "linear", "quadratic":
        expected = sk.cohen_kappa_score(actual, predicted, weights=weighting, **given)
        assert result.metric("kappa", weighting=weighting).value == pytest.approx(expected)
    for name in "precision", "recall", "f1", "jaccard":
        theirs = getattr(sk, f"{name}_score")
        each = [estimate.value for estimate in result.per_class(name).values()]
        assert each == pytest.approx(theirs(actual, predicted, average=None, **given))
        for average in "macro", "micro", "weighted":
            expected = theirs(actual, predicted, average=average, **given)
            assert result.metric(name, average=average).value == pytest.approx(expected)


@pytest.mark.parametrize(("ours", "theirs"), [("wilson", "wilson"), ("exact", "beta")])
@pytest.mark.parametrize("missed", [0, 1, 5, 40])
def test_intervals_of_shares_match_statsmodels(ours, theirs, missed):
    recall = table(fn=missed, level=0.9).metric("recall", interval=ours)
    assert (recall.low, recall.high) == pytest.approx(proportion_confint(TP, TP + missed, 0.1, theirs))


def test_ratios_use_the_log_method():
    theirs, result = Table2x2([[TP, FN], [FP, TN]]), table()
    assert (result["dor"].low, result["dor"].high) == pytest.approx(theirs.oddsratio_confint())
    assert (result["lr_positive"].low, result["lr_positive"].high) == pytest.approx(
        theirs.riskratio_confint()
    )


def test_tests_match_scipy_and_statsmodels():
    expected = stats.binomtest(150, N, 105 / N, alternative="greater").pvalue
    assert table().test("no_information").p_value == pytest.approx(expected)
    assert table().test("symmetry").p_value == pytest.approx(
        mcnemar([[TP, FN], [FP, TN]], exact=False).pvalue
    )
    actual, predicted = labelled(4)
    expected = SquareTable(sk.confusion_matrix(actual, predicted)).symmetry().pvalue
    assert ff.evaluate(actual=actual, predicted=predicted).test("symmetry").p_value == pytest.approx(expected)


def test_undefined_values_say_why():
    result = table(tp=0, fp=0, fn=10, tn=90)
    assert (result["recall"].value, result["f1"].value, result.verdict.outcome) == (0, 0, "no better")
    assert math.isnan(result["precision"].value)
    assert result["precision"].reason == "No row is predicted as 1."
    assert table(fp=0)["lr_positive"].value == math.inf
    assert "score=" in result["roc_auc"].reason
    assert "cost=" in result["cost"].reason


def test_prevalence_follows_bayes_and_leaves_the_rates_alone():
    plain, rare = table(), table(prevalence=0.02)
    flagged = 0.02 * RECALL + 0.98 * (1 - SPECIFICITY)
    assert rare["ppv"].value == pytest.approx(0.02 * RECALL / flagged)
    assert rare["accuracy"].value == pytest.approx(0.02 * RECALL + 0.98 * SPECIFICITY)
    for name in "recall", "specificity", "lr_positive", "tp":
        assert rare[name].same_as(plain[name])
    assert rare.verdict.answer == 0


def test_a_cost_for_each_mistake():
    rows = dict(actual=list("aabbc"), predicted=list("abbca"))
    cost = {"a": {"b": 1, "c": 2}, "b": {"a": 3, "c": 4}, "c": {"a": 10, "b": 6}}
    pairs = {(actual, predicted): each for actual, row in cost.items() for predicted, each in row.items()}
    for form in cost, pairs:
        result = ff.evaluate(**rows, cost=form)
        assert result["cost"].value == pytest.approx((1 + 4 + 10) / 5)
        assert (result.verdict.answer, result.verdict.baseline) == ("b", pytest.approx((2 * 1 + 6) / 5))


@pytest.mark.parametrize(
    ("cost", "cause"),
    [
        ({"fn": 5}, "fn and fp"),
        ({"fn": "x", "fp": 1}, "number"),
        ({0: {1: 2}}, "lacks"),
        ([[0, 1], [1, 0]], "outside"),
    ],
)
def test_bad_costs_are_refused(cost, cause):
    with pytest.raises(ff.InputError, match=cause):
        table(cost=cost)


def test_collapsing_is_relabelling():
    actual, predicted = labelled(4)
    merged = ff.evaluate(actual=actual, predicted=predicted).collapse(
        {"low": [0, 1], "high": [2, 3]}, positive="high"
    )
    direct = ff.evaluate(actual=actual > 1, predicted=predicted > 1)
    np.testing.assert_array_equal(merged.matrix, direct.matrix)
    assert (merged["f1"].low, merged["f1"].high) == (direct["f1"].low, direct["f1"].high)


def test_confusions_rank_the_errors():
    result = ff.evaluate(actual=list("aaaabbc"), predicted=list("abbcabc"))
    assert result.confusions(2).rows() == [("a", "b", 2, 0.5), ("b", "a", 1, 0.5)]


@pytest.mark.parametrize("classes", [2, 15, 16, 64, 65, 300, 600, 1000, 1100, 70_000])
@pytest.mark.parametrize("weighted", [False, True])
def test_every_way_of_counting_many_rows(classes, weighted):
    rng = np.random.default_rng(0)
    actual, predicted = rng.integers(classes, size=(2, 1_000_001))
    weight = rng.random(len(actual)) if weighted else None
    matrix = ff.evaluate(actual=actual, predicted=predicted, weight=weight).matrix
    np.testing.assert_allclose(matrix.actual_totals, np.bincount(actual, weight))
    np.testing.assert_allclose(matrix.predicted_totals, np.bincount(predicted, weight))
    assert matrix[1, 0] == pytest.approx(
        ((actual == 1) & (predicted == 0)) @ (weight if weighted else actual * 0 + 1)
    )


def test_many_classes_stay_sparse():
    actual = np.arange(100_000).repeat(2)
    result = ff.evaluate(actual=actual, predicted=np.roll(actual, 1))
    assert result.metric("f1", average="macro").value == 0.5
    with pytest.raises(ff.InputError, match="dense"):
        np.asarray(result.matrix)


def test_a_declared_metric_gets_intervals(monkeypatch):
    monkeypatch.setattr("fourfold.metrics.catalogue.CATALOGUE", dict(CATALOGUE))
    monkeypatch.setattr("fourfold.metrics.catalogue._BY_ALIAS", dict(catalogue._BY_ALIAS))

    @ff.metric(per_class=True, bounds=(0, 1), better="higher")
    def dice_again(c):
        return 2 * c.tp / (2 * c.tp + c.fp + c.fn)

    own, usual = table()["dice_again"], table()["f1"]
    assert (own.value, own.low, own.high) == pytest.approx((usual.value, usual.low, usual.high))


def test_a_declared_metric_may_have_annotations_that_only_a_type_checker_can_read(monkeypatch):
    monkeypatch.setattr("fourfold.metrics.catalogue.CATALOGUE", dict(CATALOGUE))
    monkeypatch.setattr("fourfold.metrics.catalogue._BY_ALIAS", dict(catalogue._BY_ALIAS))

    @ff.metric(per_class=True, bounds=(0, 1), better="higher")
    def recall_again(c: NotImported):  # noqa: F821
        return c.tp / (c.tp + c.fn)

    assert table()["recall_again"].value == table()["recall"].value


def test_results_survive_pickling():
    result = table(cost={"fn": 7, "fp": 2}, prevalence=0.1)
    text = str(result)
    assert str(pickle.loads(pickle.dumps(result))) == text
    assert pickle.loads(pickle.dumps(result["mcc"])).same_as(result["mcc"])
