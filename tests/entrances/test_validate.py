import json
import pickle
from typing import ClassVar

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from validation_coverage import SETTINGS, Discriminant, Nearest, estimates, trial

import fourfold as ff
from fourfold.entrances.validation import blend, pooling


def data(rows=90, classes=2, distance=1.5, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) % classes)
    return rng.normal(size=(rows, 4)) + distance * np.eye(4)[y], y


class Spy(Discriminant):
    """Takes the rows' numbers as its last feature, and logs what it is trained and judged on."""

    log: ClassVar = []

    def fit(self, X, y):
        self.train = X[:, -1].astype(int)
        return super().fit(X[:, :-1], y)

    def predict_proba(self, X):
        return super().predict_proba(X[:, :-1])

    def predict(self, X):
        answers = super().predict(X[:, :-1])
        self.log.append((self.train, X[:, -1].astype(int), answers, self.predict_proba(X)))
        return answers


def spied(X, y, **options):
    Spy.log.clear()
    return ff.validate(Spy(), np.column_stack([X, np.arange(len(y))]), y, **options), list(Spy.log)


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize("distance", [0, 1.5])
def test_errors_follow_the_paper(distance):
    X, y = data(classes=3, distance=distance)
    _, [(_, _, fitted, _), *resamples] = spied(X, y, resamples=30)
    losses = np.full((30, len(y)), np.nan)
    for each, (_, test, answers, _) in zip(losses, resamples, strict=True):
        each[test] = answers != y[test]
    apparent, held_out, chance = (
        np.mean(fitted != y),
        np.nanmean(losses, 0).mean(),
        np.mean(y[:, None] != fitted),
    )
    plain, capped = 0.368 * apparent + 0.632 * held_out, min(held_out, chance)
    rate = (capped - apparent) / (chance - apparent)
    plus = plain + (capped - apparent) * 0.368 * 0.632 * rate / (1 - 0.368 * rate)
    for method, error in ("oob", held_out), (".632", plain), (".632+", plus):
        result, _ = spied(X, y, resamples=30, method=method)
        assert 1 - result["accuracy"].value == pytest.approx(error)
        assert result.matrix.actual_totals.tolist() == [30, 30, 30]
        assert result.scheme.no_information_error == pytest.approx(chance)


@pytest.mark.parametrize(
    ("errors", "expected"),
    [((0, 0.5, 0.5), 0.5), ((0, 0.6, 0.5), 0.5632), ((0.2, 0.1, 0.5), 0.1368), ((0.5, 0.6, 0.5), 0.5632)],
)
def test_plus_at_its_edges(errors, expected):
    weight = blend.plus_weight(*errors)
    assert (1 - weight) * errors[0] + weight * errors[1] == pytest.approx(expected)


@pytest.mark.parametrize(("method", "expected"), [("oob", 0.5), (".632", 0.684), (".632+", 0.5), ("cv", 0.5)])
def test_memorising_noise(method, expected):
    result = ff.validate(Nearest(), *data(600, distance=0), method=method, resamples=30)
    assert result["accuracy"].value == pytest.approx(expected, abs=0.05)
    assert result["accuracy"].low < 0.5 < result["accuracy"].high
    assert any("flatters" in note for note in result.notes) == (method == ".632")


def test_scores_are_pooled_and_not_averaged():
    X, y = data()
    result, (_, *resamples) = spied(X, y, resamples=20)
    rows, scores = (np.concatenate([each[part] for each in resamples]) for part in (1, 3))
    pooled = dict(y_true=y[rows], sample_weight=1 / np.bincount(rows)[rows])
    assert result["roc_auc"].value == pytest.approx(metrics.roc_auc_score(y_score=scores[:, 1], **pooled))
    assert result["log_loss"].value == pytest.approx(metrics.log_loss(y_proba=scores, **pooled))


def test_kept_scores_are_bounded(monkeypatch):
    X, y = data(300)
    whole = ff.validate(Discriminant(), X, y, resamples=60)
    monkeypatch.setattr(pooling, "MOST_SCORES", 900)
    thinned = ff.validate(Discriminant(), X, y, resamples=60)
    assert len(thinned.analysis.first.scores.entries) == 900
    assert thinned.analysis.first.scores.totals == pytest.approx([150, 150])
    assert thinned["roc_auc"].value == pytest.approx(whole["roc_auc"].value, abs=0.01)
    assert thinned["accuracy"].same_as(whole["accuracy"])


def test_leaving_one_out_matches_scikit_learn():
    X, y = data(30, 3)
    result = ff.validate(GaussianNB(), X, y, method="cv", folds=30)
    scores = cross_val_predict(GaussianNB(), X, y, cv=LeaveOneOut(), method="predict_proba")
    assert result.scheme.resamples == 30
    np.testing.assert_array_equal(result.matrix, metrics.confusion_matrix(y, scores.argmax(axis=1)))
    area = metrics.roc_auc_score(y, scores, multi_class="ovr")
    assert result.metric("roc_auc", average="macro").value == pytest.approx(area)


def test_folds_are_stratified_and_repeated():
    X, _ = data(100)
    y = (np.arange(100) < 15).astype(int)
    _, log = spied(X, y, method="cv", folds=5, resamples=8)
    assert [(len(test), y[test].sum()) for _, test, *_ in log] == [(20, 3)] * 10
    assert len({tuple(test) for _, test, *_ in log}) == 10


@pytest.mark.parametrize("method", ["oob", "cv"])
def test_clusters_stay_whole(method):
    X, y = data()
    cluster = np.array([f"patient {i % 23}" for i in range(len(y))])
    result, log = spied(X, y, method=method, resamples=20, cluster=cluster)
    for train, test, *_ in log[method == "oob" :]:
        assert not set(cluster[train]) & set(cluster[test])
        assert set(train) | set(test) == set(range(len(y)))
    assert "cluster" in result["recall"].method


def test_copies_in_a_cluster_add_no_certainty():
    X, y = data(100, distance=0)
    once = ff.validate(Nearest(), X, y, resamples=30)
    cluster = np.arange(100).repeat(5)
    copied = ff.validate(Nearest(), X[cluster], y[cluster], resamples=30, cluster=cluster)
    assert copied["accuracy"].value == pytest.approx(once["accuracy"].value)
    assert width(copied["accuracy"]) > 0.6 * width(once["accuracy"])


@pytest.mark.parametrize("method", [".632+", "cv"])
def test_intervals_do_not_shrink_with_resamples(method):
    few, many = (ff.validate(Discriminant(), *data(), method=method, resamples=n) for n in (20, 300))
    for one, other in zip(estimates(few), estimates(many), strict=True):
        assert width(other) == pytest.approx(width(one), rel=0.15)

        assert "cluster" not in other.method


def test_intervals_cover():
    trials = [trial(SETTINGS[0], seed, ["cv"]) for seed in range(40)]
    held = [[e.low <= t <= e.high for e, t in zip(estimates(r), truth, strict=True)] for truth, [r] in trials]
    assert np.mean(held, axis=0).min() >= 0.85


def test_every_row_is_judged_however_few_the_resamples():
    result = ff.validate(Discriminant(), *data(500), resamples=5, method="oob")
    assert (result.matrix.total, result.scheme.resamples) == (500, 6)


def test_only_the_seed_decides():
    forest = make_pipeline(ExtraTreeClassifier())
    one, two, other = (
        ff.validate(forest, *data(), resamples=8, **options) for options in ({}, {"n_jobs": 2}, {"seed": 1})
    )
    assert one.to_dict() == two.to_dict()
    assert not one["accuracy"].same_as(other["accuracy"])
    assert forest[0].random_state is None
    assert not hasattr(forest[0], "classes_")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_stay_frames(frame):
    table = frame({"colour": ["red", "blue"] * 20, "status": ["yes", "no"] * 20})
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["colour"])), GaussianNB())
    result = ff.validate(pipeline, table, table["status"], resamples=5)
    assert (result.positive, result["recall"].value) == ("yes", 1)


@pytest.mark.parametrize("container", [sparse.coo_array, np.ndarray.tolist])
def test_other_containers(container):
    X, y = data()
    one, other = (ff.validate(DecisionTreeClassifier(), each, y, resamples=5) for each in (X, container(X)))
    np.testing.assert_array_equal(one.matrix, other.matrix)


def test_precomputed_kernel():
    X, y = data()
    linear = ff.validate(SVC(kernel="linear"), X, y, resamples=5)
    given = ff.validate(SVC(kernel="precomputed"), X @ X.T, y, resamples=5)
    assert given["roc_auc"].value == pytest.approx(linear["roc_auc"].value)


def test_label_rules_run_before_the_fits():
    X, y = data()
    words = np.array(["no", "yes"], object)[y]
    words[np.flatnonzero(y)[:9]], words[-1] = " yes", None
    model = LogisticRegression(class_weight={"no": 1, "yes": 3})
    result = ff.validate(model, X, words, resamples=5)
    clean = ff.validate(model.set_params(class_weight={0: 1, 1: 3}), X[:-1], y[:-1], resamples=5)
    assert (result.labels, tuple(result.rows)) == (["no", "yes"], (90, 89))
    np.testing.assert_array_equal(result.matrix, clean.matrix)


@pytest.mark.parametrize("model", [GaussianNB(), RidgeClassifier()])
def test_scores_bind_to_classes_by_name(model):
    X, y = data()
    words = np.array(["sick", "well"])[y]
    areas = [
        ff.validate(model, X, words, resamples=5, **options).metric("roc_auc", label="sick").value
        for options in ({}, {"positive": "sick"}, {"labels": ["well", "unseen", "sick"]})
    ]
    assert areas == pytest.approx([areas[0]] * 3)
    assert areas[0] > 0.75


@pytest.mark.parametrize("model", [LogisticRegression(), RidgeClassifier()])
def test_resamples_may_lack_a_class(model):
    X, y = data(40)
    y[0] = 2
    result = ff.validate(model, X, y, resamples=10, method="oob")
    assert result.metric("recall", label=2).value == 0
    assert result.metric("roc_auc", label=2).value < 0.5
    assert "single row" in result.notes[0]
    json.dumps(result.to_dict(), allow_nan=False)


def test_resamples_of_one_class_are_drawn_again():
    result = ff.validate(LogisticRegression(), data(30)[0], np.arange(30) < 2, resamples=30)
    assert (result.scheme.resamples, result.labels) == (30, [False, True])
    assert "drawn again" in result.notes[0]


def test_estimators_without_usable_scores():
    result = ff.validate(SVC(decision_function_shape="ovo"), *data(classes=3), resamples=5)
    assert not result.has_scores
    assert "predict_proba" in result.metric("roc_auc", average="macro").reason
    assert "not a probability" in ff.validate(RidgeClassifier(), *data(), resamples=5)["brier"].reason


def test_a_fitted_forest_is_not_refitted(monkeypatch):
    X, y = data()
    forest = RandomForestClassifier(30, oob_score=True, random_state=0).fit(X, y)
    clustered = ff.validate(forest, X, y, method="oob", resamples=5, cluster=np.arange(90) // 9)
    assert "refitted" in clustered.notes[0]
    monkeypatch.setattr(RandomForestClassifier, "fit", None)
    result = ff.validate(forest, X, y, method="oob")
    assert result["accuracy"].value == pytest.approx(forest.oob_score_)
    assert result["roc_auc"].value == pytest.approx(
        metrics.roc_auc_score(y, forest.oob_decision_function_[:, 1])
    )
    assert "ensemble's own" in repr(result)
    for rows in slice(50), slice(None, None, -1):
        with pytest.raises(ff.InputError, match="was fitted to"):
            ff.validate(forest, X[rows], y[rows], method="oob")


def test_stakes():
    result = ff.validate(Discriminant(), *data(), resamples=10, cost={"fn": 5, "fp": 1}, prevalence=0.1)
    missed, alarms = 0.1 * result["fnr"].value, 0.9 * result["fpr"].value
    assert result["cost"].value == pytest.approx(5 * missed + alarms)
    assert result["cost"].low < result["cost"].value < result["cost"].high


def test_it_is_an_evaluation(tmp_path):
    result = ff.validate(Discriminant(), *data(classes=3), resamples=25)
    assert isinstance(result, ff.Evaluation)
    assert result.analysis.recipe is None
    assert result.check("accuracy.low >= 0.4")
    merged = result.collapse({"low": [0, 1]})
    for same in result, pickle.loads(pickle.dumps(result)), result.with_intervals("bootstrap"), merged:
        assert ".632+ bootstrap, 25 resamples" in repr(same)
        assert "approximate" in repr(same)
    assert merged.metric("recall", label=2).low == pytest.approx(result.metric("recall", label=2).low)
    result.save(tmp_path / "result.json")
    assert json.loads((tmp_path / "result.json").read_text()) == result.to_dict()
    assert result.to_dict()["validation"]["method"] == ".632+"
    assert np.isnan(result.test("no_information").p_value)
    with pytest.raises(ff.InputError, match="independent"):
        result.metric("accuracy", interval="exact")


def test_pages_and_explanations(tmp_path):
    result = ff.validate(Discriminant(), *data(), resamples=25)
    assert f"{result['roc_auc']:.3f}" in str(result.explain("roc_auc"))
    for name in "page.html", "card.md":
        result.save(tmp_path / name)
        assert ".632+ bootstrap" in (tmp_path / name).read_text(encoding="utf-8")


def test_inner_cross_validation_gets_a_note():
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=2)
    assert "both sides" in ff.validate(search, *data(), resamples=5).notes[0]


def test_an_estimators_error_says_where_it_came_from():
    with pytest.raises(ValueError, match=r"fit 1 of fourfold\.validate"):
        ff.validate(KNeighborsClassifier(500), *data())


X, Y = data(20)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"method": "632"}, "must be 'oob'"),
        ({"resamples": 2.5}, "resamples"),
        ({"folds": 5}, "goes with"),
        ({"method": "cv", "folds": 21}, "only 20 rows"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"estimator": GaussianNB}, "instance"),
        ({"estimator": OneHotEncoder()}, "fit and predict"),
        ({"estimator": LinearRegression()}, "regressor"),
        ({"estimator": FrozenEstimator(GaussianNB().fit(X, Y))}, "frozen"),
        ({"X": X[1:]}, "lengths differ"),
        ({"X": "data.csv"}, "X must be"),
        ({"X": pd.DataFrame(X), "y": pd.Series(Y)[::-1]}, "indexes"),
        ({"X": [], "y": []}, "no rows"),
        ({"y": X[:, 0]}, "fractional"),
        ({"y": np.arange(20) == 0}, "two classes need two rows"),
        ({"cluster": Y}, "two clusters"),
        ({"cluster": "patient"}, "not their names"),
        ({"cluster": [None, *range(19)]}, "no cluster"),
        ({"positive": "yes"}, "not a class"),
    ],
)
def test_refusals(changes, cause):
    with pytest.raises(ff.InputError, match=cause):
        ff.validate(**{"estimator": GaussianNB(), "X": X, "y": Y} | changes)
