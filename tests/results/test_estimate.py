"""An estimate is its value wherever a number will do, and reports still tell estimates apart."""

import copy
import json
import math
import operator
import pickle
import statistics

import numpy as np
import pytest

import fourfold as ff
from fourfold.results.estimate import distinct
from fourfold.views.explanation import explanation_record
from fourfold.views.formats import FORMATS
from fourfold.views.reports import report_of
from fourfold.views.view import View

ACTUAL, PREDICTED = list("aabbcc"), list("aabbca")
RESULT = ff.evaluate(actual=ACTUAL, predicted=PREDICTED)
DIFFERENCE = ff.compare(actual=ACTUAL, predicted={"old": ACTUAL, "new": PREDICTED}).difference("accuracy")
each_kind = pytest.mark.parametrize(
    ("estimate", "value"),
    [(RESULT["accuracy"], 5 / 6), (DIFFERENCE, 5 / 6 - 1)],
    ids=["estimate", "difference"],
)


@each_kind
@pytest.mark.parametrize("other", [2, 0.5, np.float64(3), np.array([1.0, 2.0])], ids=repr)
def test_operators_on_either_side(estimate, value, other):
    for name in ["lt", "le", "gt", "ge", "eq", "ne", "add", "sub", "mul", "truediv", "floordiv", "mod"]:
        apply = getattr(operator, name)
        np.testing.assert_array_equal(apply(estimate, other), apply(value, other))
        np.testing.assert_array_equal(apply(other, estimate), apply(other, value))


@each_kind
def test_functions_of_numbers(estimate, value):
    for apply in round, abs, operator.neg, bool, int, hash, math.exp, math.floor, json.dumps, np.asarray:
        assert apply(estimate) == apply(value)
    for apply in sum, max, min, sorted, np.mean, statistics.mean, statistics.stdev:
        assert apply([estimate, estimate, 0.5]) == apply([value, value, 0.5])
    assert (round(estimate, 2), estimate**2, f"{estimate:.1%}") == (round(value, 2), value**2, f"{value:.1%}")
    assert estimate == pytest.approx(value)
    assert "interval" in f"{estimate}"


@each_kind
def test_a_copy_is_the_same_estimate(estimate, value):
    for twin in pickle.loads(pickle.dumps(estimate)), copy.deepcopy(estimate):
        assert (type(twin), twin + 0, str(twin)) == (type(estimate), value, str(estimate))
        assert twin.same_as(estimate)


def test_equality_goes_by_value_and_same_as_by_everything():
    accuracy, balanced = RESULT["accuracy"], RESULT["balanced_accuracy"]
    exact = RESULT["accuracy[interval=exact]"]
    assert accuracy == balanced == exact
    assert not accuracy.same_as(balanced)
    assert not accuracy.same_as(exact)
    kept = distinct([accuracy, balanced, RESULT["accuracy"], exact])
    assert [*map(id, kept)] == [*map(id, (accuracy, balanced, exact))]


def test_an_undefined_estimate_is_nan():
    result = ff.from_counts(tp=0, fp=0, fn=2, tn=3)
    assert math.isnan(result["precision"])
    assert result["precision"] != result["precision"]
    assert result["precision"].same_as(result["precision"])


@pytest.mark.parametrize("form", ["text", "html"])
def test_a_report_keeps_a_metric_whose_value_another_has(form):
    perfect = ff.from_counts(tp=5, fp=0, fn=0, tn=5)

    def mentions(*extra):
        report = report_of(perfect, View(extra=[perfect[name] for name in extra]))
        return "".join(map(str, FORMATS[form].write(report))).count("Jaccard index")

    assert mentions("jaccard") == mentions("jaccard", "iou") > mentions()


def test_json_keeps_the_folds_of_metrics_with_one_value():
    perfect = ff.evaluate(actual=[0, 1] * 6, predicted=[0, 1] * 6, fold=[0, 0, 1, 1, 2, 2] * 2)
    assert [each["name"] for each in perfect.to_dict()["folds"]] == [each.name for each in perfect.headline()]


def test_a_value_of_zero_is_explained_with_its_numbers():
    explanation = ff.evaluate(actual=["no", "yes", "yes"], predicted=["yes", "no", "no"]).explain("recall")
    assert "So: 0 / (0 + 2)" in str(explanation)
    assert (explanation_record(explanation)["label"], explanation_record(explanation)["average"]) == (
        "yes",
        None,
    )
