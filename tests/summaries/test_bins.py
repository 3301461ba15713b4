"""Scores past `max_scores=`: what stays exact, and that the stated bounds hold."""

import math
import re

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from sklearn import metrics

import fourfold as ff
from fourfold.summaries.bins import LEVELS, Bins
from tests.splits import assert_same, sample

ROWS = sample(60_000)
AREAS = "roc_auc", "gini", "average_precision", "pr_auc"


def awkward_scores(kind):
    rng = np.random.default_rng(0)
    limits = np.finfo(kind)
    special = np.array([0, 0.5, 0.7, 1, 2, limits.smallest_subnormal, limits.max / 2, 2.0**-20], kind)
    near = [special, np.nextafter(special, kind(np.inf)), np.nextafter(special, kind(-np.inf)), [limits.max]]
    spread = [expit(rng.normal(0, 15, 2000)), np.exp(rng.normal(0, 9, 2000)), 0.7 + rng.normal(0, 1e-6, 99)]
    positive = np.concatenate([*near, *spread, [np.inf]]).astype(kind)
    return np.sort(np.concatenate([positive, -positive]))


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("bits", LEVELS)
def test_bins_keep_order_range_and_threshold_and_nest(bits, kind):
    scores, bins = awkward_scores(kind), Bins(bits, 0.7)
    low = bins.floor(scores)
    assert (low[1:] >= low[:-1]).all()
    assert ((low >= 0.7) == (scores >= kind(0.7))).all()
    for holds in (lambda s: s > 0), (lambda s: s < 0), (lambda s: s < 1), (lambda s: s > 1), np.isfinite:
        assert (holds(low) == holds(scores)).all()
    assert (bins.floor(Bins(bits + 3, 0.7).floor(scores)) == low).all()


def assert_within_bounds(binned, exact, names, **arguments):
    for name in names:
        own, true = binned.metric(name, **arguments), exact.metric(name, **arguments)
        assert abs(own.value - true.value) <= own.error_bound + 1e-12, name
        assert (true.error_bound, own.error_bound > 0) == (0, True)


@pytest.mark.parametrize(
    "options",
    [
        dict(score="risk"),
        dict(score="risk", threshold=0.3137, weight="mass", count="times", prevalence=0.02),
        dict(score="logit", threshold=-0.1, by="site"),
    ],
    ids=str,
)
def test_the_matrix_is_exact_and_the_bounds_hold(options):
    binned, exact = (ff.evaluate(ROWS, actual="sick", **options, max_scores=most) for most in (8000, None))
    assert len(binned.analysis.first.entries) <= 8000
    for own, true in [(binned, exact), *zip(binned.groups.values(), exact.groups.values(), strict=True)]:
        np.testing.assert_allclose(own.matrix, true.matrix, rtol=1e-12)
        assert_within_bounds(own, true, [*AREAS, *["log_loss", "brier"] * (options["score"] == "risk")])
        assert_within_bounds(own, true, ["roc_auc"], max_fpr=0.1)
        stated = re.search(r"ROC AUC by at most (\S+),", " ".join(own.notes))[1]
        assert own["roc_auc"].error_bound <= float(stated) <= 1.1 * own["roc_auc"].error_bound
    assert (math.isnan(binned["ks"].error_bound), binned["recall"].error_bound) == (True, 0)


@pytest.mark.parametrize("way", [1, -1])
def test_the_bound_holds_in_the_worst_case_and_is_reached(way):
    """In each bin, all rows of one class lie above all rows of the other."""
    rng = np.random.default_rng(0)
    actual, edges = rng.integers(2, size=4000), rng.integers(64, 128, 4000) / 256
    score = edges + (way * actual + 2 + rng.random(4000)) * 1e-13
    binned = ff.evaluate(actual=actual, score=score, max_scores=1000)
    area = binned["roc_auc"]
    assert metrics.roc_auc_score(actual, score) == pytest.approx(area.value + way * area.error_bound)
    assert_within_bounds(binned, ff.evaluate(actual=actual, score=score), AREAS)


@pytest.mark.parametrize(
    "shape",
    [expit, lambda x: expit(12 * x), lambda x: expit(x / 50), lambda x: x, lambda x: 600 + 50 * x],
    ids=["probabilities", "saturated", "bunched", "logits", "points"],
)
def test_ordinary_scores_have_a_bound_under_1e_5(shape):
    rng = np.random.default_rng(0)
    actual = rng.integers(2, size=700_000)
    score = shape(rng.normal(1.6 * actual - 0.8))
    assert 0 < ff.evaluate(actual=actual, score=score, max_scores=600_000)["roc_auc"].error_bound < 1e-5


def test_scores_that_repeat_stay_exact_whatever_their_number():
    options = dict(actual="sick", score="rounded", threshold=0.7)
    assert_same(ff.evaluate(ROWS.lazy(), **options, max_scores=1000), ff.evaluate(ROWS, **options))


def test_a_tuned_threshold_splits_the_real_scores_as_reported():
    result = ff.evaluate(ROWS, actual="sick", score="risk", threshold="f1", max_scores=5000)
    expected = metrics.confusion_matrix(ROWS["sick"], ROWS["risk"] >= result.threshold)
    assert np.asarray(result.same_data.matrix).tolist() == expected.tolist()


@pytest.mark.parametrize("columns", [dict(actual="sick", score="risk"), dict(actual="species", score="p_*")])
def test_bins_do_not_depend_on_the_split_the_order_or_the_source(columns, tmp_path):
    expected = ff.evaluate(ROWS, **columns, max_scores=20_000)
    totals = [ff.Accumulator(max_scores=20_000) for _ in range(2)]
    for number, batch in enumerate(ROWS.sort("risk").iter_slices(1500)):
        totals[number < 3].update(batch.select(batch.columns[:: -1 if number % 3 else 1]), **columns)
    assert_same(sum(totals).result(), expected)
    ROWS.write_csv(tmp_path / "rows.csv")
    assert_same(ff.evaluate(tmp_path / "rows.csv", **columns, max_scores=20_000), expected)
    expected.save(tmp_path / "run.fourfold")
    assert_same(ff.load(tmp_path / "run.fourfold"), expected)
    with pytest.raises(ff.InputError, match="`threshold=` cannot be changed"):
        ff.load(tmp_path / "run.fourfold", threshold=0.3)


def test_a_file_in_batches_meets_the_same_rules(tmp_path):
    path, lines = tmp_path / "rows.csv", ROWS[:3000].select("sick", "risk").write_csv().splitlines()
    options = dict(actual="sick", score="risk", max_scores=2000)
    path.write_text("\n".join([*lines, lines[0], "", "1,NA"]))
    result = ff.evaluate(path, **options, missing="wrong")
    assert result.rows == (3001, 3001)
    assert "1 row repeats the header and was skipped." in result.notes
    for last, message in ("1,high", "'high' in row 3,002"), ("1,0.5,7", "3 fields"), ("1,", "row 3,002"):
        path.write_text("\n".join([*lines, last]))
        with pytest.raises(ff.InputError, match=message):
            ff.evaluate(path, **options)


@pytest.mark.parametrize(
    "options", [{}, dict(threshold=0.21, positive="bee"), dict(labels=["cat", "bee", "ant"])]
)
def test_class_scores_keep_all_that_needs_one_column_at_a_time(options):
    # Some rows tie for the top class, and a few lack a score.
    rows = ROWS.with_columns(
        pl.when(pl.col("person") == 0).then(1 / 3).otherwise(c).alias(c)
        for c in ROWS.columns
        if c.startswith("p_")
    )
    rows = rows.with_columns(p_cat=pl.when(pl.col("mass") > 0.001).then("p_cat"))
    for missing in "drop", "wrong":
        columns = dict(actual="species", score="p_*", count="times", missing=missing)
        binned, exact = (ff.evaluate(rows, **columns, **options, max_scores=most) for most in (30_000, None))
        assert (binned.rows, np.asarray(binned.matrix).tolist()) == (
            exact.rows,
            np.asarray(exact.matrix).tolist(),
        )
        assert_within_bounds(binned, exact, AREAS, label="bee")
        if missing == "drop":
            assert_within_bounds(binned, exact, ["log_loss", "brier"])
        if "threshold" not in options:
            assert_within_bounds(binned, exact, AREAS, average="micro")
            assert_within_bounds(binned, exact, ["roc_auc"], pairs="ovo")


@pytest.mark.parametrize(
    "options", [dict(actual="species", score="p_*"), dict(actual="sick", score="narrow", threshold=0.7)]
)
def test_examples_are_the_same_rows(options):
    rows = ROWS.with_columns(narrow=pl.col("risk").round(4).cast(pl.Float32))
    binned, exact = (ff.evaluate(rows, **options, max_scores=most) for most in (10_000, None))
    assert binned.analysis.first.scores.bins is not None
    assert binned.examples(limit=None).equals(exact.examples(limit=None))


def test_what_needs_whole_rows_says_so():
    result = ff.evaluate(ROWS, actual="species", score="p_*", max_scores=30_000)
    macro = result.metric("roc_auc", average="macro")
    assert math.isnan(result["top_k_accuracy"].value + result["calibration_error"].value + macro.low)
    assert all("`max_scores=`" in each.reason for each in (result["top_k"], result["ece"], macro))
    assert result.metric("roc_auc", label="ant").low < result.metric("roc_auc", label="ant").value
    halved = ff.evaluate(
        ROWS.with_columns(pl.col("p_ant") / 2), actual="species", score="p_*", max_scores=30_000
    )
    assert "not probabilities" in halved["log_loss"].reason


def test_a_comparison_keeps_its_paired_answers_but_not_its_paired_scores():
    rows = ROWS.with_columns(pl.col("rival").round(1).cast(pl.Float32))
    options = dict(actual="sick", score=["risk", "rival"], threshold=0.7)
    binned, exact = (ff.compare(rows, **options, max_scores=most) for most in (20_000, None))
    assert binned.difference("recall").same_as(exact.difference("recall"))
    assert binned.changes() == exact.changes()
    assert (binned.objective, exact.objective) == ("accuracy", "roc_auc")
    area = binned.difference("roc_auc")
    assert abs(area.value - exact.difference("roc_auc").value) <= area.error_bound
    assert (math.isnan(area.p_value), "`max_scores=`" in area.reason) == (True, True)
    with pytest.raises(ff.InputError, match="tuned thresholds"):
        ff.compare(rows, **options | dict(threshold="f1"), max_scores=20_000)


def test_what_bins_cannot_hold_is_refused_and_spoils_nothing():
    with pytest.raises(ff.InputError, match="cannot keep a `weight=`"):
        ff.evaluate(ROWS, actual="species", score="p_*", weight="mass", max_scores=30_000)
    total, columns = ff.Accumulator(max_scores=1000), dict(actual="sick", score="risk", cluster="person")
    total.update(ROWS[:500], **columns)
    with pytest.raises(ff.InputError, match="even coarse ones are too many"):
        total.update(ROWS, **columns)
    assert_same(total.result(), ff.evaluate(ROWS[:500], **columns))
    with pytest.raises(ff.InputError, match="`max_scores=` must be"):
        ff.Accumulator(max_scores=0.5)
