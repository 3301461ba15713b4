"""Groups and clusters."""

import math

import numpy as np
import pytest

import fourfold as ff
from tests.samples import labelled, numbers, scored, weights

ACTUAL, SCORE = scored()
GROUP = np.array(["DE", "FR", "NA"])[np.arange(400) % 3]


@pytest.mark.parametrize("more", [{}, {"weight": weights()}, {"cluster": np.arange(400) // 6}], ids=list)
def test_a_group_is_evaluated_like_its_rows_alone(more):
    rows = {"actual": ACTUAL, "score": SCORE} | more
    groups = ff.evaluate(**rows, by=GROUP).groups
    assert list(groups) == ["DE", "FR", "NA"]
    alone = ff.evaluate(**{role: column[GROUP == "FR"] for role, column in rows.items()})
    assert groups["FR"].rows == alone.rows
    assert numbers(groups["FR"]) == pytest.approx(numbers(alone), nan_ok=True)
    for row in groups.to_frame().filter(group="FR").iter_rows(named=True):
        own = alone[row["metric"]]
        assert (row["value"], row["low"], row["high"]) == pytest.approx((own.value, own.low, own.high))


def test_groups_add_up_to_the_whole():
    result = ff.evaluate(actual=ACTUAL, score=SCORE, threshold="youden", by=[GROUP, np.arange(400) % 2])
    assert ("FR", 1) in result.groups
    assert ("FR", 2) not in result.groups
    np.testing.assert_allclose(sum(np.asarray(each.matrix) for each in result.groups.values()), result.matrix)
    assert sum(cell["count"] for cell in result.to_dict()["group_cells"]) == pytest.approx(400)


def test_a_group_without_positives_has_undefined_recall():
    result = ff.evaluate(actual=[1, 0, 0, 0, 0], predicted=[1, 0, 1, 0, 0], by=["a", "a", "b", "c", None])
    assert math.isnan(result.groups["b"]["recall"].value)
    assert "Recall is undefined in 3 groups that have no positives" in str(result)
    assert result.groups["(missing)"].rows.used == 1


def test_only_a_real_difference_stands_out():
    rng, group = np.random.default_rng(0), np.arange(60_000) % 300
    actual = rng.random(60_000) < 0.4
    missed = rng.random(60_000) < np.where(group == 7, 0.5, 0.1)
    result = ff.evaluate(actual=actual, predicted=actual & ~missed, by=group)
    assert [(each.group, each.metric) for each in result.groups.standouts()] == [(7, "recall")]
    gap = result.groups.gaps()[0]
    assert gap.lowest == 7
    assert 0 < gap.low < 0.4 < gap.high
    assert len([row for row in result.to_dict()["metrics"] if row["group"] == 7]) == 5
    assert len(str(result).splitlines()) < 60


@pytest.mark.parametrize("name", ["accuracy", "recall", "f1", "mcc", "roc_auc", "average_precision", "brier"])
def test_repeating_a_patient_adds_no_certainty(name):
    once = ff.evaluate(actual=ACTUAL, score=SCORE)[name]
    cluster = np.arange(400).repeat(7)
    repeated = ff.evaluate(actual=ACTUAL[cluster], score=SCORE[cluster], cluster=cluster)[name]
    assert repeated.high - repeated.low == pytest.approx(once.high - once.low, rel=0.15)
    assert repeated.method.startswith("cluster")


def test_tests_respect_clusters():
    actual, predicted = labelled(2, 100, right=0.15)
    cluster = np.arange(100).repeat(30)
    rows = dict(actual=actual[cluster], predicted=predicted[cluster])
    assert ff.evaluate(**rows).test("symmetry").p_value < 0.001
    once = ff.evaluate(actual=actual, predicted=predicted).test("symmetry").p_value
    assert ff.evaluate(**rows, cluster=cluster).test("symmetry").p_value == pytest.approx(once, abs=0.08)
    with pytest.raises(ff.InputError, match="cluster="):
        ff.evaluate(**rows, cluster=cluster).metric("recall", interval="exact")


def test_one_cluster_gives_no_interval():
    result = ff.evaluate(actual=ACTUAL, score=SCORE, cluster=np.zeros(400))
    assert "one cluster" in result["f1"].reason
    assert "one cluster" in result["roc_auc"].reason


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("more", [{}, {"weight": weights()}, {"cluster": np.arange(400) // 6}], ids=list)
def test_gaps_at_a_prevalence_are_those_of_the_table(size, more):
    actual, predicted = labelled(size)
    group = np.where(np.random.default_rng(1).random(400) < 0.3 + 0.4 * (actual == 1), "a", "b").astype(
        object
    )
    group[np.flatnonzero(actual == 0)[:5]] = "one class"
    groups = ff.evaluate(actual=actual, predicted=predicted, by=group, prevalence={1: 0.02}, **more).groups
    assert "has no rows here" in groups["one class"]["accuracy"].reason
    assert groups.gaps()
    for gap in groups.gaps():
        shown = groups.to_frame(gap.metric)["value"].drop_nans()
        assert gap.value == pytest.approx(shown.max() - shown.min())
        assert gap.low <= gap.value <= gap.high


def test_equal_groups_with_different_mixes_rarely_differ_at_one_prevalence():
    rng, group, false_alarms = np.random.default_rng(0), np.arange(600) % 2, 0
    for _ in range(200):
        actual = rng.random(600) < 0.1 + 0.6 * group
        groups = ff.evaluate(
            actual=actual, predicted=actual ^ (rng.random(600) < 0.1), by=group, prevalence=0.2
        ).groups
        false_alarms += groups.gaps()[2].low > 0
    assert false_alarms <= 10


def test_a_blank_group_and_its_name_are_one():
    assert ff.evaluate(actual=[0, 1, 1], predicted=[0, 1, 0], by=[None, "(missing)", "a"]).groups.rows == {
        "a": 1,
        "(missing)": 2,
    }


@pytest.mark.parametrize("by", [["1", "1.0"], ["1.0", "1"]])
def test_the_order_of_the_rows_does_not_name_a_group(by):
    assert ff.evaluate(actual=[0, 1], predicted=[0, 1], by=by).groups.rows == {"1": 2}
