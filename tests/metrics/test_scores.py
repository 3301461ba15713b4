"""Score metrics and curves against scikit-learn, SciPy and their definitions."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression

import fourfold as ff
from tests.samples import class_scored, scored, weights

shapes = pytest.mark.parametrize(
    ("decimals", "weight"), [(None, None), (1, None), (None, weights()), (1, weights())]
)


@shapes
def test_metrics_of_one_score(decimals, weight):
    actual, score = scored(decimals=decimals)
    result, given = ff.evaluate(actual=actual, score=score, weight=weight), {"sample_weight": weight}
    fpr, tpr, _ = sk.roc_curve(actual, score, drop_intermediate=False, **given)
    precision, recall, _ = sk.precision_recall_curve(actual, score, **given)
    brier, share = sk.brier_score_loss(actual, score, **given), np.average(actual, weights=weight)
    refitted = sk.brier_score_loss(
        actual, IsotonicRegression().fit_transform(score, actual, **given), **given
    )
    expected = {
        "roc_auc": sk.roc_auc_score(actual, score, **given),
        "gini": 2 * sk.roc_auc_score(actual, score, **given) - 1,
        "average_precision": sk.average_precision_score(actual, score, **given),
        "ks": np.abs(tpr - fpr).max(),
        "equal_error_rate": np.interp(0, fpr + tpr - 1, fpr),
        "recall_at": tpr[fpr <= 0.1].max(),
        "log_loss": sk.log_loss(actual, score, **given),
        "brier": brier,
        "miscalibration": brier - refitted,
        "discrimination": share * (1 - share) - refitted,
        "accuracy": sk.accuracy_score(actual, score >= 0.5, **given),
    }
    assert {name: result[name].value for name in expected} == pytest.approx(expected)
    assert result.metric("recall_at", precision=0.7).value == pytest.approx(recall[precision >= 0.7].max())
    partial = sk.roc_auc_score(actual, score, max_fpr=0.15, **given)
    assert result.metric("roc_auc", max_fpr=0.15).value == pytest.approx(partial)


@pytest.mark.parametrize("by_polars", [False, True])
@pytest.mark.parametrize("decimals", [None, 3])
def test_many_rows_with_either_sort(monkeypatch, by_polars, decimals):
    monkeypatch.setattr("fourfold.summaries.sorting._is_zen_4", lambda: by_polars)
    actual, score = scored(1_000_001, decimals=decimals)
    result = ff.evaluate(actual=actual, score=score - 0.5)
    assert result["roc_auc"].value == pytest.approx(sk.roc_auc_score(actual, score), abs=1e-12)


def test_pr_auc_is_the_integral_of_the_interpolated_curve():
    actual, score = scored(60, decimals=1)
    fp, tp, _ = (np.asarray(each) for each in sk.roc_curve(actual, score, drop_intermediate=False))
    tp, fp = tp * actual.sum(), fp * (1 - actual).sum()

    def precision(t, step):
        hits, alarms = (each[step] + t * (each[step + 1] - each[step]) for each in (tp, fp))
        return hits / (hits + alarms)

    area = sum(rise * integrate.quad(precision, 0, 1, (step,))[0] for step, rise in enumerate(np.diff(tp)))
    assert ff.evaluate(actual=actual, score=score)["pr_auc"].value == pytest.approx(area / tp[-1])


@pytest.mark.parametrize("decimals", [None, 1])
def test_delong_against_its_definition(decimals):
    actual, score = scored(150, decimals=decimals)
    wins = (np.sign(score[actual == 1][:, None] - score[actual == 0]) + 1) / 2
    error = math.sqrt(sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1)))
    auc = ff.evaluate(actual=actual, score=score).metric("roc_auc", interval="delong")
    assert (auc.low, auc.high) == pytest.approx(stats.norm.interval(0.95, wins.mean(), error))


@pytest.mark.parametrize("weight", [None, weights()])
def test_metrics_of_a_score_for_each_class(weight):
    actual, score = class_scored()
    result, given = (
        ff.evaluate(actual=actual, score=score, labels=range(4), weight=weight),
        {"sample_weight": weight},
    )
    for average in "macro", "weighted", "micro":
        expected = sk.roc_auc_score(actual, score, multi_class="ovr", average=average, **given)
        assert result.metric("roc_auc", average=average).value == pytest.approx(expected)
        expected = sk.average_precision_score(actual, score, average=average, **given)
        assert result.metric("average_precision", average=average).value == pytest.approx(expected)
    assert result["log_loss"].value == pytest.approx(sk.log_loss(actual, score, **given))
    assert result["brier"].value == pytest.approx(sk.brier_score_loss(actual, score, **given))
    assert result.metric("top_k_accuracy", k=3).value == pytest.approx(
        sk.top_k_accuracy_score(actual, score, k=3, **given)
    )
    assert result["accuracy"].value == pytest.approx(sk.accuracy_score(actual, score.argmax(axis=1), **given))
    if weight is None:
        assert result.metric("roc_auc", pairs="ovo").value == pytest.approx(
            sk.roc_auc_score(actual, score, multi_class="ovo")
        )


def test_score_columns_bind_by_name():
    actual, score = class_scored(3)
    names = np.array(["cat", "ant", "bee"])
    frame = pd.DataFrame({f"p_{name}": score[:, at] for at, name in enumerate(names)}).assign(
        truth=names[actual]
    )
    for result in (
        ff.evaluate(frame, score="p_*"),
        ff.evaluate(frame, score={"bee": "p_bee", "cat": "p_cat", "ant": "p_ant"}),
        ff.evaluate(actual=names[actual], score=pd.DataFrame(score, columns=names)),
        ff.evaluate(actual=names[actual], score=score, labels=names),
    ):
        assert result["log_loss"].value == pytest.approx(sk.log_loss(actual, score))
        assert result.metric("roc_auc", label="ant").value == pytest.approx(
            sk.roc_auc_score(actual == 1, score[:, 1])
        )


@shapes
def test_curves_match_scikit_learn(decimals, weight):
    actual, score = scored(decimals=decimals)
    result = ff.evaluate(actual=actual, score=score, weight=weight)
    fpr, tpr, cuts = sk.roc_curve(actual, score, drop_intermediate=False, sample_weight=weight)
    roc, pr = result.curve("roc"), result.curve("pr")
    np.testing.assert_allclose(roc["threshold", "fpr", "tpr"], np.c_[cuts, fpr, tpr])
    np.testing.assert_allclose(result.curve("det")["fnr"], 1 - tpr, atol=1e-12)
    precision, recall, cuts = sk.precision_recall_curve(actual, score, sample_weight=weight)
    np.testing.assert_allclose(
        pr["threshold", "precision", "recall"], np.c_[cuts, precision[:-1], recall[:-1]][::-1]
    )
    np.testing.assert_allclose(
        result.curve("lift")["lift"], pr["precision"] / np.average(actual, weights=weight)
    )
    assert result.curve("gain").row(-1)[1:] == pytest.approx((1, 1))
    for curve, name in (roc, "tpr"), (pr, "precision"), (result.curve("calibration"), "observed"):
        assert (curve["low"] <= curve[name] + 1e-12).all()
        assert (curve["high"] >= curve[name] - 1e-12).all()


@pytest.mark.parametrize("options", [{}, {"prevalence": 0.02}, {"weight": weights()}], ids=list)
def test_the_threshold_table_agrees_with_a_fixed_threshold(options):
    actual, score = scored(decimals=1)
    given = dict(actual=actual, score=score, cost={"fn": 4, "fp": 1}, **options)
    names = [metric.name for metric in ff.evaluate(**given).metrics if metric.needs in ("labels", "costs")]
    for row in ff.evaluate(**given).curve("thresholds", metrics=names).iter_rows(named=True):
        at = ff.evaluate(**given, threshold=row.pop("threshold"))
        assert row == pytest.approx({name: at[name].value for name in names}, nan_ok=True, abs=1e-9)


def test_calibration_and_net_benefit():
    actual, score = scored()
    result = ff.evaluate(actual=actual, score=score)
    curve = result.curve("calibration", bins=np.arange(11) / 10)
    np.testing.assert_allclose(
        curve["observed", "predicted"],
        np.transpose(calibration_curve(actual, score, n_bins=10, strategy="uniform")),
    )
    gap = (curve["count"] * (curve["observed"] - curve["predicted"]).abs()).sum() / 400
    assert result["calibration_error"].value == pytest.approx(gap)
    flagged = score >= 0.2
    expected = (flagged @ actual - flagged @ (1 - actual) / 4) / 400, actual.mean() - (1 - actual.mean()) / 4
    assert result.curve("decision").row(19)[1:3] == pytest.approx(expected)
    assert (
        result.curve("scores")["positives"].to_list()
        == np.histogram(score[actual == 1], 10, (0, 1))[0].tolist()
    )


def test_many_classes_have_a_curve_each():
    actual, score = class_scored(3)
    result = ff.evaluate(actual=actual, score=score, labels=range(3))
    assert result.curve("roc").filter(label=2).drop("label").equals(result.curve("roc", label=2))


def test_other_scores_only_rank():
    result = ff.evaluate(actual=[0, 0, 1, 1], score=[-math.inf, 3, 2, math.inf])
    assert (result["roc_auc"].value, result.threshold, result.to_dict()["cells"]) == (0.75, None, [])
    assert "threshold=" in result["accuracy"].reason
    assert "not probabilities" in result["brier"].reason
    assert "ROC AUC" in str(result)
    with pytest.raises(ff.InputError, match="threshold="):
        np.asarray(result.matrix)
    actual, score = class_scored(3)
    logits = dict(actual=actual, score=np.log(score), labels=range(3))
    assert not ff.evaluate(**logits).has_matrix
    assert ff.evaluate(**logits, threshold="top")["accuracy"].value == np.mean(score.argmax(axis=1) == actual)


@pytest.mark.parametrize(
    "score", [np.float32([0.6, 0.7]), np.float16([0.6, 0.7]), [0, 1], [False, True]], ids=str
)
def test_a_score_meets_the_threshold_in_its_own_precision(score):
    assert ff.evaluate(actual=[0, 1], score=score, threshold=0.7)["accuracy"].value == 1


def test_large_whole_scores_do_not_tie():
    result = ff.evaluate(actual=[0, 1], score=[2**60, 2**60 + 1], threshold=2**60 + 1)
    assert (result["roc_auc"].value, result["accuracy"].value) == (1, 1)


def test_a_backwards_score_is_noted_and_not_flipped():
    actual, score = scored()
    result = ff.evaluate(actual=actual, score=1 - score)
    assert result["roc_auc"].value < 0.3
    assert "under 0.5" in result.notes[-1]


def test_missing_scores():
    rows = dict(actual=[0, 0, 1, 1, 1], score=[0.1, 0.6, 0.8, 0.7, math.nan])
    with pytest.raises(ff.InputError, match="missing="):
        ff.evaluate(**rows)
    dropped, wrong = ff.evaluate(**rows, missing="drop"), ff.evaluate(**rows, missing="wrong")
    assert (dropped.rows, dropped["roc_auc"].value, dropped["brier"].value) == (
        (5, 4),
        1,
        pytest.approx(0.125),
    )
    assert (wrong.rows, wrong["roc_auc"].value, wrong["recall"].value) == (
        (5, 5),
        pytest.approx(2 / 3),
        2 / 3,
    )
    assert np.asarray(wrong.matrix).tolist() == [[1, 1], [1, 2]]
    assert math.isnan(wrong["brier"].value)


def test_one_score_among_many_classes():
    rows = dict(actual=list("abcc"), score=[0.1, 0.6, 0.4, 0.9], positive="c")
    alone, beside = ff.evaluate(**rows), ff.evaluate(**rows, predicted=list("acbc"))
    assert (alone.labels, np.asarray(alone.matrix).tolist()) == (["not c", "c"], [[1, 1], [1, 1]])
    assert (beside.labels, beside["roc_auc"].value, alone["roc_auc"].value) == (list("abc"), 0.75, 0.75)
    assert math.isnan(beside.metric("roc_auc", average="macro").value)


def test_only_a_found_score_is_left_out():
    rows = {"actual": [0, 0, 1, 1], "predicted": [0, 0, 1, 1], "score": [0.99, 0.6, 0.7, 0.9]}
    with pytest.raises(ff.InputError, match="confidence"):
        ff.evaluate(**rows)
    with pytest.raises(ff.InputError, match="confidence"):
        ff.evaluate(rows, threshold=0.7)
    assert "confidence" in ff.evaluate(actual=rows["actual"] * 5, score=rows["score"] * 5).notes[-1]
    result = ff.evaluate(rows)
    assert not result.has_scores
    assert "'score' was left out" in result.notes[0]
    with pytest.raises(ff.InputError, match="'predicted' has fractional numbers"):
        ff.evaluate(rows | {"predicted": [0.1, 0.2, 0.8, 0.9]})
    assert ff.evaluate(rows | {"score": [0.1, 0.2, 0.8, 0.9]}).columns.keys() == rows.keys()


def test_a_lone_probability_of_another_class_than_the_positive_is_refused():
    with pytest.raises(ff.InputError, match="score of the positive class"):
        ff.evaluate(actual=["a", "a"], score={"a": [0.2, 0.9]}, labels=["a", "b", "c"], positive="b")
