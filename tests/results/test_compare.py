"""Paired comparison of models."""

import json
import math
import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

import fourfold as ff
from tests.samples import class_scored, labelled, numbers, scored, weights

ACTUAL, OLD = scored(shift=1.5)
NEW = 1 / (
    1 + np.exp(-(np.log(OLD / (1 - OLD)) + ACTUAL - 0.5 + np.random.default_rng(5).normal(size=400) / 2))
)
SCORES = dict(actual=ACTUAL, score={"old": OLD, "new": NEW})


@pytest.mark.parametrize(
    ("name", "rows"), [("accuracy", ACTUAL >= 0), ("recall", ACTUAL == 1), ("fpr", ACTUAL == 0)]
)
def test_exact_mcnemar(name, rows):
    right = [((score >= 0.5) == ACTUAL)[rows] for score in (OLD, NEW)]
    expected = mcnemar(stats.contingency.crosstab(*right).count, exact=True).pvalue
    difference = ff.compare(**SCORES).difference(name)
    assert (difference.p_value, difference.method) == (pytest.approx(expected), "exact mcnemar")


def test_precision_has_no_mcnemar_test():
    assert ff.compare(**SCORES).difference("precision").method == "paired jackknife"
    with pytest.raises(ff.InputError, match="exact"):
        ff.compare(**SCORES).difference("precision", interval="exact")
    with pytest.raises(ff.InputError, match="weight="):
        ff.compare(**SCORES, weight=weights()).difference("accuracy", interval="exact")


def test_paired_delong_against_its_definition():
    old, new = ((np.sign(s[ACTUAL == 1][:, None] - s[ACTUAL == 0]) + 1) / 2 for s in (OLD, NEW))
    gain = new - old
    error = math.sqrt(sum(gain.mean(axis).var(ddof=1) / gain.shape[1 - axis] for axis in (0, 1)))
    found = ff.compare(**SCORES).difference("roc_auc")
    assert (found.low, found.high) == pytest.approx(stats.norm.interval(0.95, gain.mean(), error))
    assert found.p_value == pytest.approx(2 * stats.norm.sf(gain.mean() / error))


def test_a_mean_loss_gets_the_paired_t_test():
    expected = stats.ttest_rel((NEW - ACTUAL) ** 2, (OLD - ACTUAL) ** 2)
    found = ff.compare(**SCORES).difference("brier")
    assert (found.p_value, found.low, found.high) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )
    assert found.outcome == "better"


MORE = [{}, {"weight": weights()}, {"cluster": np.arange(400) // 4}, {"prevalence": 0.1}, {"threshold": "f1"}]


@pytest.mark.parametrize(
    "options", [*MORE, {key: each[key] for each in MORE for key in each}], ids=lambda o: "-".join(o)
)
def test_laws_for_every_metric(options):
    comparison = ff.compare(**SCORES, **options, cost={"fn": 3, "fp": 1})
    assert numbers(comparison["new"]) == pytest.approx(
        numbers(ff.evaluate(actual=ACTUAL, score=NEW, **options, cost={"fn": 3, "fp": 1})), nan_ok=True
    )
    for each in (each for each in comparison.every_difference() if each.name != "prevalence"):
        back = comparison.difference(each.name, "old", "new")
        assert each.value == pytest.approx(
            comparison["new"][each.name].value - comparison["old"][each.name].value
        )
        assert each.low <= each.value <= each.high, each
        assert (back.low, back.high, back.p_value) == (-each.high, -each.low, each.p_value)
        assert (each.p_value < 0.05) == (not each.low <= 0 <= each.high)


@pytest.mark.parametrize("name", ["f1", "mcc", "average_precision", "roc_auc", "log_loss"])
def test_the_bootstrap_agrees_with_the_default(name):
    comparison = ff.compare(**SCORES)
    usual, drawn = comparison.difference(name), comparison.difference(name, interval="bootstrap")
    assert "bootstrap" in drawn.method
    assert (drawn.low, drawn.high) == pytest.approx(
        (usual.low, usual.high), abs=0.15 * (usual.high - usual.low)
    )


def test_identical_models_do_not_differ():
    for each in ff.compare(actual=ACTUAL, score={"a": OLD, "b": OLD}).every_difference():
        assert (each.value, each.p_value, each.outcome) == (0, 1, "cannot tell"), each
        assert each.low < 0 < each.high if each.method == "exact mcnemar" else each.low == each.high == 0, (
            each
        )


@pytest.mark.parametrize("classes", [3, 300])
def test_many_classes(classes):
    actual, old = labelled(classes, 6000)
    new = np.where(np.arange(6000) % 10, old, actual)
    comparison = ff.compare(actual=actual, predicted={"old": old, "new": new})
    assert comparison.difference("f1", average="macro").outcome == "better"
    assert (
        comparison.difference("f1", label=classes - 1).low
        < comparison.difference("f1", label=classes - 1).value
    )
    assert sum(each.fixed for each in comparison.changes()) == (old != new).sum()
    assert sum(each.broken for each in comparison.changes("old", "new")) == (old != new).sum()


def test_a_score_for_each_class():
    actual, old = class_scored(3)
    new = 0.9 * old + 0.1 * np.eye(3)[actual]
    comparison = ff.compare(actual=actual, score={"old": old, "new": new}, labels=range(3))
    assert comparison.difference("roc_auc", average="macro").outcome == "better"
    assert comparison.difference("roc_auc", pairs="ovo").outcome == "better"


def test_holm_adjusts_a_table():
    rng = np.random.default_rng(0)
    models = {f"m{at}": ACTUAL ^ (rng.random(400) < 0.2 - at / 40) for at in range(5)}
    found = ff.compare(actual=ACTUAL, predicted=models).differences("accuracy")
    expected = multipletests([each.p_value for each in found], method="holm")[1]
    assert [each.adjusted_p_value for each in found] == pytest.approx(expected)


def test_the_report_leads_with_the_objective():
    comparison = ff.compare(**SCORES, cost={"fn": 5, "fp": 1}, by=np.arange(400) % 2)
    text = str(comparison)
    assert "Cost per row: 'new' is better than 'old'." in text
    assert max(map(len, text.splitlines())) <= 80
    assert str(pickle.loads(pickle.dumps(comparison))) == text
    document = json.loads(json.dumps(comparison.to_dict(), allow_nan=False))
    assert len(document["differences"]) == len(comparison.to_frame())
    even = ff.compare(actual=ACTUAL[::2], score={"old": OLD[::2], "new": NEW[::2]})
    assert comparison.groups[0].difference("f1").same_as(even.difference("f1"))


@pytest.fixture
def files(tmp_path):
    def write(change=lambda frame: frame):
        rows = {"id": [f"case {number}" for number in range(400)], "actual": ACTUAL}
        pl.DataFrame(rows | {"score": OLD}).write_csv(tmp_path / "old.csv")
        change(pl.DataFrame(rows | {"score": NEW}).reverse()).write_parquet(tmp_path / "new.parquet")
        return [tmp_path / "old.csv", tmp_path / "new.parquet"]

    return write


@pytest.mark.parametrize("change", [lambda frame: frame, lambda frame: frame.drop("actual")])
def test_files_are_matched_by_id(files, change):
    matched = ff.compare(files(change), id="id").difference("roc_auc")
    assert matched.same_as(ff.compare(**SCORES).difference("roc_auc"))


def test_the_report_lists_the_rows_that_changed(files):
    fixed = np.flatnonzero(((NEW >= 0.5) == ACTUAL) & ((OLD >= 0.5) != ACTUAL))
    joined = ff.compare(files(), id="id")
    assert joined.examples("fixed")["id"].to_list() == [f"case {row}" for row in fixed]
    assert f"Fixed: id case {fixed[0]}, case {fixed[1]}," in str(joined)
    assert f"Fixed: row {fixed[0]}, {fixed[1]}," in str(
        ff.compare(dict(y=ACTUAL, a=OLD, b=NEW), score=["a", "b"])
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: frame[3:], "3 ids are unmatched"),
        (lambda frame: pl.concat([frame, frame[:2]]), "2 ids are duplicates"),
        (lambda frame: frame.with_columns(actual=0), f"In {ACTUAL.sum()} rows"),
        (lambda frame: frame.drop("id"), "no column 'id'"),
    ],
)
def test_no_row_is_lost_in_a_join(files, change, cause):
    with pytest.raises(ff.InputError, match=cause):
        ff.compare(files(change), id="id")


@pytest.mark.parametrize("models", [None, [OLD], OLD, [0, 1, 1], {"a": OLD, "b": NEW[:5]}], ids=range(5))
def test_refusals(models):
    with pytest.raises(ff.InputError):
        ff.compare(actual=ACTUAL, score=models)


def test_the_command(files, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "fourfold", "compare", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True)

    saved = tmp_path / "both.fourfold"
    assert run(*files(), "--id", "id", "--check", "roc_auc.drop <= 0", "-o", saved).returncode == 0
    assert run(*files()[::-1], "--id", "id", "--check", "roc_auc.drop <= 0.01").returncode == 1
    document = json.loads(run(saved, "--format", "json").stdout)
    (auc,) = (row for row in document["differences"] if row["name"] == "roc_auc")
    assert auc["p_value"] == pytest.approx(ff.compare(**SCORES).difference("roc_auc").p_value)


@pytest.mark.parametrize("rows", [1, 2, 3])
@pytest.mark.parametrize("more", [None, "weight", "cluster", "by"])
@pytest.mark.parametrize("classes", [1, 2])
def test_a_tiny_comparison_neither_crashes_nor_warns(rows, more, classes):
    given = {"weight": [1, 2, 3][:rows]} | ({more: np.arange(1, rows + 1)} if more else {})
    score = {"a": [0.1, 0.2, 0.7][:rows], "b": [0.3, 0.1, 0.2][:rows]}
    models = ff.compare(actual=[1, classes % 2, 1][:rows], score=score, **(given if more else {}))
    assert "nan" not in str(models).split()
    assert json.dumps(models.to_dict(), allow_nan=False)
    assert math.isnan(models.difference("roc_auc").value) == (rows == 1 or classes == 1)


@pytest.mark.parametrize("direction", [None, {"b": "lower"}])
def test_each_model_has_its_own_threshold(direction, tmp_path):
    actual, score = scored()
    other, sign = np.roll(score, 1) + score, -1 if direction else 1
    thresholds = {"b": sign * 0.9, "a": 0.3}
    models = ff.compare(
        actual=actual, score={"a": score, "b": sign * other}, threshold=thresholds, direction=direction
    )
    by_hand = ff.compare(actual=actual, predicted={"a": score >= 0.3, "b": other >= 0.9})
    models.save(tmp_path / "models.fourfold")
    for each in models, ff.load(tmp_path / "models.fourfold"):
        assert {name: own.threshold for name, own in each.items()} == thresholds
        assert each.difference("recall").same_as(by_hand.difference("recall"))


def test_each_multilabel_model_has_its_own_threshold():
    scores = np.array([[0.2, 0.6], [0.4, 0.1]])
    models = ff.compare(
        actual=np.eye(2)[::-1],
        score={"a": scores, "b": scores},
        threshold={"a": 0.5, "b": 0.3},
        task="multilabel",
    )
    assert [each["recall[micro]"] for each in models.values()] == [0.5, 1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (dict(threshold={"a": 0.3}), "'b' is left out"),
        (dict(threshold={"a": 0.3, "c": 0.4}), "names the model 'c'"),
        (dict(threshold={"a": 0.3, "b": "f1"}), "must be a number"),
        (dict(threshold={"a": 0.3, "b": 0.4}, predicted={"a": np.ones(2000)}), "its own predictions"),
        (dict(threshold={"a": 0.3, "b": 0.4}, max_scores=1000), "max_scores="),
    ],
)
def test_thresholds_by_model_are_refused(options, words):
    actual, score = scored(2000)
    with pytest.raises(ff.InputError, match=words):
        ff.compare(actual=actual, score={"a": score, "b": score**2}, **options)
