"""`fold=`, and validations that are compared split by split."""

import math

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import fourfold as ff
from tests.samples import scored
from tests.splits import assert_same

ACTUAL, SCORE = scored(200)


def repeated(repeats=3):
    """As caret saves its predictions."""
    rng = np.random.default_rng(0)
    case = np.concatenate([rng.permutation(200) for _ in range(repeats)])
    scores = {
        name: (SCORE + gain * ACTUAL)[case] + rng.normal(0, 0.05, len(case))
        for name, gain in (("old", 0), ("new", 0.04))
    }
    names = [f"Fold{row // 40 % 5 + 1}.Rep{row // 200 + 1}" for row in range(len(case))]
    columns = {name: each.clip(0.01, 0.99) for name, each in scores.items()}
    return pl.DataFrame(
        {"obs": ACTUAL[case], **columns, "Resample": names, "rowIndex": case, "site": case % 2}
    )


ROWS = repeated()
FOLDS = dict(actual="obs", fold="Resample", cluster="rowIndex")


def in_folds(column):
    return np.array(
        [metrics.roc_auc_score(fold["obs"], fold[column]) for fold in ROWS.partition_by("Resample")]
    )


def corrected_p(gains, test_to_training):
    error = math.sqrt((1 / len(gains) + test_to_training) * gains.var(ddof=1))
    return 2 * stats.t.sf(abs(gains.mean()) / error, len(gains) - 1)


def test_values_are_pooled_with_their_mean_and_spread_over_folds():
    result = ff.evaluate(ROWS, score="old", **FOLDS)
    assert result["roc_auc"].value == pytest.approx(metrics.roc_auc_score(ROWS["obs"], ROWS["old"]))
    found, expected = result.over_folds("roc_auc"), in_folds("old")
    assert (found.mean, found.sd, found.folds) == pytest.approx((expected.mean(), expected.std(ddof=1), 15))
    assert found.values["Fold2.Rep1"] == pytest.approx(expected[1])
    assert f"{found.mean:.3f} ({found.sd:.3f})" in str(result)
    assert {each["name"]: each["mean"] for each in result.to_dict()["folds"]}["roc_auc"] == found.mean


def test_a_case_that_repeats_counts_once():
    case = np.tile(np.arange(200), 10)
    result = ff.evaluate(actual=ACTUAL[case], score=SCORE[case], fold=np.arange(2000) // 20, cluster=case)
    once = ff.evaluate(actual=ACTUAL, score=SCORE)
    np.testing.assert_allclose(result.matrix, once.matrix)
    for own, plain in zip(result.headline(), once.headline(), strict=True):
        assert (own.value, own.low, own.high) == pytest.approx((plain.value, plain.low, plain.high)), own


def test_a_patient_whose_rows_fall_in_several_folds_is_no_repeat():
    result = ff.evaluate(actual=ACTUAL, score=SCORE, fold=np.arange(200) % 5, cluster=np.arange(200) // 4)
    assert np.asarray(result.matrix).sum() == 200
    clustered = ff.evaluate(actual=ACTUAL, score=SCORE, cluster=np.arange(200) // 4)
    assert result["accuracy"].same_as(clustered["accuracy"])


def test_patients_that_are_held_out_together_in_each_repeat_count_once():
    row = np.tile(np.arange(200), 3)
    fold = (row // 4 + np.arange(600) // 200) % 5 + np.arange(600) // 200 * 5
    result = ff.evaluate(actual=ACTUAL[row], score=SCORE[row], fold=fold, cluster=row // 4)
    once = ff.evaluate(actual=ACTUAL, score=SCORE, cluster=np.arange(200) // 4)
    assert result["accuracy"].low == pytest.approx(once["accuracy"].low)


def test_models_are_compared_by_the_corrected_resampled_t_test():
    models = ff.compare(ROWS, score=["old", "new"], **FOLDS)
    found, gains = models.difference("roc_auc"), in_folds("new") - in_folds("old")
    assert (found.value, found.p_value) == pytest.approx((gains.mean(), corrected_p(gains, 40 / 160)))
    assert found.method == "corrected t"
    assert models.difference("roc_auc", "old", "new").high == pytest.approx(-found.low)
    with pytest.raises(ff.InputError, match="corrected resampled t"):
        models.difference("roc_auc", interval="delong")


def test_folds_go_with_groups_thresholds_merging_and_saving(tmp_path):
    result = ff.evaluate(ROWS, score="old", by="site", threshold="youden", **FOLDS)
    assert np.asarray(result.matrix).sum() == pytest.approx(200)
    assert result.groups[1].over_folds("recall").folds == 15
    assert result.same_data.over_folds("informedness").mean > result.over_folds("informedness").mean
    result.save(tmp_path / "folds.fourfold")
    assert_same(ff.load(tmp_path / "folds.fourfold"), result)
    merged = ff.evaluate(
        actual=np.arange(60) % 3, predicted=np.arange(60) % 2, fold=np.arange(60) // 12
    ).collapse({1: [1, 2]})
    assert merged.over_folds("accuracy").mean == pytest.approx(merged["accuracy"].value)


def test_leaving_one_out_gives_no_test_of_a_ranking():
    models = ff.compare(ROWS[:40], actual="obs", score=["old", "new"], fold="rowIndex")
    area = models.difference("roc_auc")
    assert area.value == pytest.approx(models["new"]["roc_auc"].value - models["old"]["roc_auc"].value)
    assert "Fewer than two folds" in area.reason
    assert models.difference("brier").method == "corrected t"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fold": "Resample"}, 'cluster="rowIndex"'),
        ({"fold": ["one"] * 600}, "from 2 to 10,000 folds"),
        ({"fold": np.arange(600) // 200, "cluster": "rowIndex"}, "Every fold holds every case"),
        ({"fold": [None] + [1, 2] * 299 + [1]}, "no fold in row"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate(ROWS, actual="obs", score="old", **options)


def validated(**options):
    X = np.random.default_rng(0).normal(size=(200, 3)) + ACTUAL[:, None]
    models = {"tree": DecisionTreeClassifier(), "linear": LogisticRegression()}
    return {name: ff.validate(model, X, ACTUAL, resamples=20, **options) for name, model in models.items()}


@pytest.mark.parametrize("method", ["cv", ".632+"])
def test_validations_on_the_same_splits_compare_likewise(method, tmp_path):
    results = validated(method=method)
    models = ff.compare(results)
    tree, linear = (np.array([*each.over_folds("roc_auc").values.values()]) for each in results.values())
    expected = corrected_p(linear - tree, 1 / 9 if method == "cv" else 0.368 / 0.632)
    assert math.log(models.difference("roc_auc").p_value) == pytest.approx(
        math.log(expected), rel=1e-9 if method == "cv" else 0.05
    )
    if method == "cv":
        assert results["tree"].over_folds("accuracy").mean == pytest.approx(results["tree"]["accuracy"].value)
    models.save(tmp_path / "report.html")
    assert models.to_dict()["models"]["tree"]["validation"]["method"] == method


def test_results_that_cannot_be_paired_are_refused():
    first, other = validated(method="cv"), validated(method="cv", seed=1)
    with pytest.raises(ff.InputError, match="same splits"):
        ff.compare({"tree": first["tree"], "linear": other["linear"]})
    with pytest.raises(ff.InputError, match="leave out `level=`"):
        ff.compare(first, level=0.9)
    with pytest.raises(ff.InputError, match="Only results of `validate`"):
        ff.compare({"tree": first["tree"], "plain": ff.evaluate(actual=ACTUAL, score=SCORE)})
