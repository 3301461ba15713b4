"""Rows with several labels: weights, clusters and comparison."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from typer.testing import CliRunner

import fourfold as ff
from fourfold.cli.app import app

RNG = np.random.default_rng(0)
TRUTH = RNG.random((120, 4)) < 0.35
OLD, NEW = (TRUTH ^ (RNG.random(TRUTH.shape) < wrong) for wrong in (0.2, 0.1))
WEIGHT = RNG.lognormal(size=120) * (np.arange(120) > 2)


def figures(result):
    return np.array([(each.value, each.low, each.high) for each in result.headline()])


def as_text(matrix):
    return [";".join(np.array(["art", "law", "tax", "war"])[row]) or "none" for row in matrix]


@pytest.mark.parametrize("average", ["micro", "macro", "weighted"])
def test_weights_are_scikit_learns(average):
    result = ff.multilabel(actual=TRUTH, predicted=OLD, weight=WEIGHT)
    expected = metrics.f1_score(TRUTH, OLD, average=average, sample_weight=WEIGHT)
    assert result.metric("f1", average=average).value == pytest.approx(expected)
    assert result["exact_match"].value == pytest.approx(
        metrics.accuracy_score(TRUTH, OLD, sample_weight=WEIGHT)
    )
    assert result["hamming_loss"].value == pytest.approx(
        metrics.hamming_loss(TRUTH, OLD, sample_weight=WEIGHT)
    )
    np.testing.assert_allclose(
        result.tables, metrics.multilabel_confusion_matrix(TRUTH, OLD, sample_weight=WEIGHT)
    )
    assert result.rows == (120, 120)


@pytest.mark.parametrize("more", [{"weight": WEIGHT}, {"cluster": np.arange(120) // 5}], ids=list)
def test_one_label_is_a_problem_of_two_classes(more):
    result = ff.multilabel(actual=TRUTH, predicted=OLD, **more)
    alone = ff.evaluate(actual=TRUTH[:, 2], predicted=OLD[:, 2], **more)
    for name in "recall", "f1", "mcc":
        own = result.metric(name, label=2)
        assert (own.low, own.high) == pytest.approx((alone[name].low, alone[name].high), abs=2e-3)


def test_copies_within_a_cluster_add_nothing():
    row = np.arange(120).repeat(5)
    copied = ff.multilabel(actual=TRUTH[row], predicted=OLD[row], cluster=row)
    np.testing.assert_allclose(
        figures(copied), figures(ff.multilabel(actual=TRUTH, predicted=OLD)), atol=2e-3
    )


def test_weights_and_clusters_survive_order_adding_and_saving(tmp_path):
    rows = dict(
        actual=TRUTH, predicted=OLD, weight=WEIGHT, cluster=np.arange(120) % 30, by=np.arange(120) % 2
    )
    whole = ff.multilabel(**rows)
    parts = [
        ff.multilabel(**{name: each[some] for name, each in rows.items()})
        for some in np.array_split(RNG.permutation(120), 2)
    ]
    sum(parts).save(tmp_path / "labels.fourfold")
    loaded = ff.load(tmp_path / "labels.fourfold")
    np.testing.assert_allclose(figures(loaded), figures(whole))
    np.testing.assert_allclose(figures(loaded.groups[1]), figures(whole.groups[1]))


@pytest.mark.parametrize(
    ("more", "message"), [({"weight": -WEIGHT}, "row 3"), ({"cluster": [None] + [1] * 119}, "no cluster")]
)
def test_bad_weights_and_clusters_are_refused(more, message):
    with pytest.raises(ff.InputError, match=message):
        ff.multilabel(actual=TRUTH, predicted=OLD, **more)


def test_two_models_are_paired_by_row():
    models = ff.compare(actual=TRUTH, predicted={"old": OLD, "new": NEW}, task="multilabel")
    old, new = (each == TRUTH for each in (OLD, NEW))
    table = metrics.confusion_matrix(old.all(axis=1), new.all(axis=1))
    assert models.difference("exact_match").p_value == pytest.approx(mcnemar(table).pvalue)
    assert models.difference("hamming_loss").p_value == pytest.approx(
        stats.ttest_rel(old.mean(axis=1), new.mean(axis=1)).pvalue
    )

    def gain(kept):
        return np.subtract(
            *(metrics.f1_score(TRUTH[kept], each[kept], average="micro") for each in (NEW, OLD))
        )

    error = np.sqrt(119 * np.var([gain(np.arange(120) != row) for row in range(120)]))
    found = models.difference("f1", average="micro")
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 119, found.value, error))
    assert models.check("f1[samples].drop <= 0")
    results = {
        name: ff.multilabel(actual=TRUTH, predicted=each) for name, each in (("old", OLD), ("new", NEW))
    }
    assert ff.compare(results).to_dict() == models.to_dict()


def test_the_command_compares_columns_whose_labels_differ(tmp_path):
    new = [f"{text};extra" if row % 9 == 0 else text for row, text in enumerate(as_text(NEW))]
    rows = {"tags": as_text(TRUTH), "old": as_text(OLD), "new": new, "w": WEIGHT, "user": np.arange(120) // 3}
    pl.DataFrame(rows).write_csv(tmp_path / "tags.csv")
    arguments = "--task multilabel --actual tags --predicted old --predicted new --weight w --cluster user"
    done = CliRunner().invoke(
        app, ["compare", str(tmp_path / "tags.csv"), *arguments.split(), "-o", str(tmp_path / "r.html")]
    )
    assert done.exit_code == 0, done.output
    assert "F1, macro:" in done.output
    assert "39 clusters" in (tmp_path / "r.html").read_text("utf-8")  # the first has no weight


def test_results_on_other_rows_are_refused():
    first = ff.multilabel(actual=TRUTH, predicted=OLD)
    for other in (
        dict(actual=TRUTH[::-1]),
        dict(actual=TRUTH, weight=WEIGHT + 1),
        dict(actual=TRUTH, by=TRUTH[:, 0]),
    ):
        with pytest.raises(ff.InputError, match="same rows"):
            ff.compare({"old": first, "new": ff.multilabel(predicted=NEW, **other)})
    with pytest.raises(ff.InputError, match="`threshold=` makes predictions"):
        ff.compare(actual=TRUTH, predicted={"old": OLD, "new": NEW}, task="multilabel", threshold=0.5)
