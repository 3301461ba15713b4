"""Answers that are no class, and the classes that averages run over."""

import math

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff
from tests.holders import cells
from tests.splits import assert_same

ROWS = pl.DataFrame(
    {
        "actual": ["ill"] * 3 + ["well"] * 3,
        "predicted": ["ill", "well", "equivocal"] * 2,
        "count": [80, 10, 10, 5, 50, 45],
    }
)
TABLE = {("ill", "ill"): 80, ("ill", "well"): 20, ("well", "ill"): 50, ("well", "well"): 50}
LEVELS = pl.Enum(["ill", "equivocal", "well"])


def evaluate(rows=ROWS, **options):
    return ff.evaluate(rows, count="count", **options)


@pytest.mark.parametrize(
    "make",
    [
        lambda: evaluate(positive="ill"),
        lambda: evaluate(positive="ill", labels=["ill", "well"]),
        lambda: evaluate(ROWS.cast({"actual": LEVELS, "predicted": LEVELS}), positive="ill"),
        lambda: evaluate(
            ROWS.with_columns(pl.col("predicted").replace("equivocal", None)), positive="ill", missing="wrong"
        ),
        lambda: evaluate().collapse({"ill": "ill"}, positive="ill"),
        lambda: ff.from_matrix(
            {
                "ill": {"ill": 80, "well": 10, "equivocal": 10},
                "well": {"ill": 5, "well": 50, "equivocal": 45},
            },
            rows="actual",
            positive="ill",
        ),
        lambda: ff.compare(
            ROWS, actual="actual", predicted={"a": "predicted", "b": "actual"}, count="count", positive="ill"
        )["a"],
    ],
    ids=["found", "listed", "categories", "missing", "collapsed", "table", "compared"],
)
def test_a_third_answer_is_wrong_and_the_rates_come_from_the_matrix(make):
    result = make()
    assert cells(result) == TABLE
    assert [
        result[name].counts for name in ("recall", "specificity", "precision", "npv", "invalid_rate")
    ] == [
        (80, 100),
        (50, 100),
        (80, 130),
        (50, 70),
        (55, 200),
    ]
    assert "10 misses and 45 false alarms" in " ".join(result.notes)
    assert "Invalid answers" in str(result)


@pytest.mark.parametrize(("no", "yes", "other"), [(0, 1, 2), (-1, 1, 0), ("No", "Yes", "I cannot tell")])
def test_a_third_answer_does_not_hide_the_positive_class(no, yes, other):
    result = ff.evaluate(actual=[no, no, yes, yes], predicted=[no, other, yes, yes])
    assert (result.labels, result.positive, result["specificity"].value) == ([no, yes], yes, 0.5)


def test_a_class_that_is_declared_is_a_valid_answer():
    by_labels = evaluate(labels=["ill", "equivocal", "well"], positive="ill")
    names = ["ill", "equivocal", "well"]
    by_costs = evaluate(cost={(a, p): 1 for a in names for p in names if a != p}, positive="ill")
    for result in by_labels, by_costs:
        assert (len(result.labels), result["invalid_rate"].value, result["specificity"].value) == (3, 0, 0.95)
    by_scores = ff.evaluate(actual=[0, 1], score=np.eye(3)[[0, 2]], labels=[0, 1, 2])
    assert (by_scores.positive, by_scores["invalid_rate"].value) == (None, 0)


def test_one_actual_class_takes_its_second_from_the_answers():
    result = ff.evaluate(actual=["ill"] * 3, predicted=["ill", "ill", "well"], positive="ill")
    assert (result.labels, result["invalid_rate"].value) == (["ill", "well"], 0)
    with pytest.raises(ff.InputError, match="not a class"):
        ff.evaluate(actual=["well"] * 2, predicted=["ill", "well"], positive="il")


def test_the_rows_behind_a_cell_include_its_invalid_answers():
    result = evaluate(positive="ill")
    assert result.examples(actual="well", predicted="ill")["predicted"].to_list() == ["ill", "equivocal"]
    assert result.examples(predicted="(other)")["count"].to_list() == [10, 45]


def test_strays_among_many_classes_are_not_counted_and_change_no_value(tmp_path):
    rng = np.random.default_rng(0)
    actual = rng.choice(list("abcde"), 300)
    predicted = np.where(
        rng.random(300) < 0.7, actual, [f"junk {n % 29} " * (n % 29 + 1) + "." for n in range(300)]
    )
    result, invalid = ff.evaluate(actual=actual, predicted=predicted), (actual != predicted).sum()
    assert str(result).startswith("300 rows read, 300 used. 5 classes.")
    result.save(tmp_path / "card.md")
    assert "in 5 classes" in (tmp_path / "card.md").read_text()
    assert result["mcc"].value == pytest.approx(metrics.matthews_corrcoef(actual, predicted))
    rate = result["invalid_rate"]
    assert rate.counts == (invalid, 300)
    assert (rate.low, rate.high) == pytest.approx(proportion_confint(invalid, 300, method="wilson"))


def test_the_invalid_rate_in_groups_comparisons_and_populations():
    actual = [0, 1] * 20
    models = {"a": [2] * 12 + actual[12:], "b": [1, 0] * 19 + [2, 2]}
    comparison = ff.compare(actual=actual, predicted=models, by=["x"] * 20 + ["y"] * 20)
    change = comparison.difference("invalid_rate")
    assert change.value == pytest.approx(-10 / 40)
    assert change.p_value == pytest.approx(mcnemar([[0, 12], [2, 26]]).pvalue)
    assert comparison["a"].groups.to_frame("invalid_rate")["value"].to_list() == [0.6, 0]
    assert evaluate(positive="ill", prevalence=0.2)["invalid_rate"].value == pytest.approx(
        0.2 * 0.1 + 0.8 * 0.45
    )
    assert math.isnan(ff.evaluate(actual=[0, 1], score=[3, 4])["invalid_rate"].value)


def test_a_batch_of_invalid_answers_gives_what_one_call_does():
    total = ff.Accumulator(positive="ill")
    for row in ROWS.iter_slices(1):
        total.update(row, count="count")
    assert_same(total.result(), evaluate(positive="ill"))


@pytest.mark.parametrize("labels", [None, [0, 1, 2, 3]])
def test_compared_models_are_averaged_over_the_actual_classes(labels):
    actual = np.arange(300) % 3
    models = {"old": np.where(np.arange(300) < 3, 3, actual), "new": np.where(np.arange(300) < 30, 0, actual)}
    comparison = ff.compare(actual=actual, predicted=models, labels=labels)
    for name, predicted in models.items():
        expected = metrics.f1_score(actual, predicted, labels=[0, 1, 2], average="macro")
        assert comparison[name].metric("f1", average="macro").value == pytest.approx(expected)
    assert not comparison.check("f1[macro].drop <= 0")


def test_balanced_accuracy_runs_over_the_actual_classes():
    result = ff.evaluate(actual=[0] * 50 + [1] * 50, predicted=[0] * 50 + [1] * 49 + [2], labels=[0, 1, 2])
    balanced = result["balanced_accuracy"]
    assert balanced.value == pytest.approx(0.99)
    assert 0.9 < balanced.low < 0.99
    assert result.explain("balanced_accuracy").working.numbers == [1, 0.98, 2]
