"""`scorer` inside scikit-learn's own model selection."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context, metrics
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import fourfold as ff
from fourfold.metrics.catalogue import CATALOGUE
from fourfold.sklearn import UndefinedMetricWarning, scorer

X, TWO = make_classification(150, n_informative=4, weights=[0.7], flip_y=0.2, random_state=0)
WORDS = np.array(["bad", "good"])[TWO]
THREE = np.array(["cat", "Cat", "NA"])[TWO + (X[:, 0] > 0)]
BUILT_IN = [
    name
    for name, each in CATALOGUE.items()
    if each.function.__module__.startswith("fourfold.") and each.needs != "label_sets"
]


@pytest.mark.parametrize(
    ("ours", "theirs", "y"),
    [
        (scorer("specificity"), metrics.make_scorer(metrics.recall_score, pos_label=0), TWO),
        (scorer("ppv", positive="bad"), metrics.make_scorer(metrics.precision_score, pos_label="bad"), WORDS),
        (scorer("fbeta", beta=0.5), metrics.make_scorer(metrics.fbeta_score, beta=0.5), TWO),
        (scorer("error_rate"), metrics.make_scorer(metrics.zero_one_loss, greater_is_better=False), THREE),
        (scorer("f1", average="macro"), "f1_macro", THREE),
        (scorer("auc"), "roc_auc", TWO),
        (scorer("auc", average="weighted"), "roc_auc_ovr_weighted", THREE),
        (scorer("average_precision"), "average_precision", TWO),
        (
            scorer("average_precision", label="bad"),
            metrics.make_scorer(
                metrics.average_precision_score, response_method="decision_function", pos_label="bad"
            ),
            WORDS,
        ),
        (scorer("log_loss"), "neg_log_loss", WORDS),
        (scorer("brier"), "neg_brier_score", TWO),
        (scorer("brier"), "neg_brier_score", THREE),
        (scorer("top_k", k=2), "top_k_accuracy", THREE),
    ],
    ids=lambda value: repr(value)[:40] if callable(value) else "",
)
def test_scores_match_scikit_learns_own(ours, theirs, y):
    model = LogisticRegression()
    found, expected = (
        cross_val_score(model, X, pd.Series(y), scoring=each, cv=3, error_score="raise")
        for each in (ours, theirs)
    )
    np.testing.assert_allclose(found, expected)


def test_a_model_without_probabilities_is_ranked_by_its_margin():
    model = RidgeClassifier().fit(X, WORDS)
    expected = metrics.roc_auc_score(WORDS, model.decision_function(X))
    for positive in model.classes_:
        assert scorer("auc", positive=positive)(model, X, WORDS) == pytest.approx(expected)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_metric_scores_with_higher_better(name):
    metric, model = CATALOGUE[name], LogisticRegression().fit(X, TWO)
    cost = {"cost": {"fn": 5, "fp": 1}} if metric.needs == "costs" else {}
    given = {"predicted": model.predict(X), "score": model.predict_proba(X), "labels": [0, 1], **cost}
    value = ff.evaluate(actual=TWO, **given)[name].value
    score = pickle.loads(pickle.dumps(scorer(name, **cost)))(model, X, TWO)
    assert score == pytest.approx(-value if metric.better == "lower" else value)


def test_a_weighted_search_in_worker_processes_picks_the_same_model():
    weights = np.random.default_rng(0).random(len(X))
    scoring = {"ours": scorer("recall"), "theirs": "recall"}
    search = GridSearchCV(
        LogisticRegression(), {"alpha": [100, 1]}, scoring=scoring, refit="ours", cv=2, n_jobs=2
    )
    results = search.fit(X, TWO, sample_weight=weights).cv_results_
    np.testing.assert_allclose(results["mean_test_ours"], results["mean_test_theirs"])
    assert search.best_params_ == {"alpha": 1}


def test_a_metric_declared_in_a_script_reaches_the_workers_and_can_be_saved():
    program = """
import pickle
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_val_score
import fourfold as ff
from fourfold.sklearn import scorer

@ff.metric(per_class=True, better="lower")
def doubled_misses(c):
    return 2 * c.fn

assert not doubled_misses.needs_true_negatives  # which it caches beside its declaration
scoring = pickle.loads(pickle.dumps(scorer("doubled_misses")))
print(cross_val_score(DummyClassifier(), [[0]] * 6, [0, 0, 1] * 2, scoring=scoring, cv=2, n_jobs=2))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "[-2. -2.]"


def test_an_undefined_score_is_nan_with_the_reason():
    with pytest.warns(UndefinedMetricWarning, match="predicted"):
        assert np.isnan(scorer("precision")(DummyClassifier().fit(X, TWO), X, TWO))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("specifity", {}, "Did you mean"),
        ("f1", {"beta": 2}, "no option 'beta'"),
        ("f1", {"average": "mean"}, "must be"),
        ("mcc", {"average": "macro"}, "no average"),
        ("auc", {"labels": [0, 1]}, "from the estimator"),
    ],
)
def test_mistakes_are_refused_before_the_search(name, options, message):
    with pytest.raises(ff.InputError, match=message):
        scorer(name, **options)


@pytest.mark.parametrize("alias", [True, "importance"])
def test_routed_weights_reach_the_scorer(alias):
    weights = {"sample_weight" if alias is True else alias: np.where(TWO, 1.0, 9.0)}
    with config_context(enable_metadata_routing=True):
        model = LogisticRegression().set_fit_request(sample_weight=False)
        ours, theirs = (
            cross_val_score(model, X, TWO, scoring=each, params=weights, error_score="raise")
            for each in (
                pickle.loads(pickle.dumps(scorer("f1").set_score_request(sample_weight=alias))),
                metrics.get_scorer("f1").set_score_request(sample_weight=alias),
            )
        )
    np.testing.assert_allclose(ours, theirs)


def test_routed_weights_that_nobody_asked_for_are_not_dropped():
    with config_context(enable_metadata_routing=True):
        search = GridSearchCV(
            LogisticRegression().set_fit_request(sample_weight=True), {"alpha": [1]}, scoring=scorer("f1")
        )
        with pytest.raises(UnsetMetadataPassedError, match="set_score_request"):
            search.fit(X, TWO, sample_weight=np.ones(len(X)))


@pytest.mark.parametrize(
    ("ours", "theirs", "y"),
    [
        (scorer("f1"), "f1", TWO),
        (scorer("mcc"), "matthews_corrcoef", TWO),
        (scorer("error_rate"), "accuracy", WORDS),
        (scorer("f1", positive="bad"), metrics.make_scorer(metrics.f1_score, pos_label="bad"), WORDS),
    ],
)
def test_a_tuned_threshold_is_scikit_learns_own(ours, theirs, y):
    found, expected = (
        TunedThresholdClassifierCV(LogisticRegression(), scoring=each).fit(X, y) for each in (ours, theirs)
    )
    assert found.best_threshold_ == pytest.approx(expected.best_threshold_)


def test_a_metric_of_scores_cannot_tune_a_threshold():
    with pytest.raises(ff.InputError, match="No threshold changes"):
        TunedThresholdClassifierCV(LogisticRegression(), scoring=scorer("auc")).fit(X, TWO)


def test_a_probability_of_zero_does_not_decide_a_search():
    ours, theirs = (
        GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3, 9]}, scoring=each).fit(X, TWO)
        for each in (scorer("log_loss"), "neg_log_loss")
    )
    np.testing.assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])


def test_a_ratio_with_an_empty_cell_is_finite():
    y, answers = [1, 1, 1, 0, 0], [[1], [1], [0], [0], [0]]
    echo = KNeighborsClassifier(1).fit([[0], [1]], [0, 1])
    assert scorer("lr_positive")(echo, answers, y) == pytest.approx((2.5 / 4) / (0.5 / 3))
