"""Four counts, a matrix or a printout give what the rows behind them would."""

import json
import math
import pickle
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

import fourfold as ff
from tests.inputs.printouts.test_printouts import SAME_TABLE
from tests.inputs.printouts.test_printouts_round_trips import damaged

COUNTS = dict(tp=100, fp=10, fn=5, tn=50)
FLAGS = [f"--{name}={count}" for name, count in COUNTS.items()]
CELLS = [[5, 2, 0], [1, 7, 3], [0, 4, 9]]
PETS = ["cat", "dog", "fox"]


def run(*arguments, stdin=""):
    command = [sys.executable, "-m", "fourfold", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


def cells(result):
    return {(actual, predicted): count for actual, predicted, count in result.matrix.cells()}


def rows_of(matrix, labels):
    actual, predicted = (axis.ravel().repeat(np.ravel(matrix)) for axis in np.indices(np.shape(matrix)))
    return {"actual": np.array(labels)[actual], "predicted": np.array(labels)[predicted]}


def test_worked_example():
    result = ff.from_counts(**COUNTS)
    expected = {"accuracy": 150 / 165, "null_error_rate": 60 / 165, "recall": 100 / 105, "npv": 50 / 55}
    assert {name: result[name].value for name in expected} == pytest.approx(expected)
    assert (result.rows.used, result.positive, result.notes) == (165, "positive", [])


def test_a_model_that_never_says_yes():
    result = ff.from_counts(tp=0, fp=0, fn=10, tn=90)
    assert (result["accuracy"].value, result["recall"].value) == (0.9, 0)
    assert math.isnan(result["precision"].value)
    assert result.verdict.outcome == "no better"


def test_prevalence_and_cost():
    result = ff.from_counts(tp=90, fp=45, fn=10, tn=855, prevalence=0.01, cost={"fn": 50, "fp": 1})
    assert result["ppv"].value == pytest.approx(0.9 * 0.01 / (0.9 * 0.01 + 0.05 * 0.99))
    assert result["cost"].value == pytest.approx(50 * 0.1 * 0.01 + 0.05 * 0.99)


@pytest.mark.parametrize(
    ("options", "labels", "positive"),
    [
        (dict(positive="ill"), ["not ill", "ill"], "ill"),
        (dict(positive=1), [0, 1], 1),
        (dict(positive=0), [1, 0], 0),
        (dict(positive=True), [False, True], True),
        (dict(positive="Yes"), ["No", "Yes"], "Yes"),
        (dict(labels=["yes", "no"]), ["yes", "no"], "yes"),
        (dict(labels=["ill", "well"], positive="ill"), ["ill", "well"], "ill"),
        (dict(labels=np.array([3, 7]), positive=np.int64(7)), [3, 7], 7),
    ],
)
def test_names_never_move_the_counts(options, labels, positive):
    result = ff.from_counts(**COUNTS, **options)
    assert repr((result.labels, result.positive)) == repr((labels, positive))
    assert {name: result[name].value for name in COUNTS} == COUNTS


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *((dict(fp=bad), "`fp=` is a count") for bad in (-1, math.nan, math.inf, "10", None, True, [1])),
        (dict(tp=10**400), "held exactly"),
        (dict(tp=0, fp=0, fn=0, tn=0), "every count is 0"),
        (dict(labels=["ill", "well"]), "`positive=`"),
        (dict(labels=PETS), "two classes"),
        (dict(labels=["a", "b"], positive="c"), "not a class"),
    ],
)
def test_bad_counts(options, cause):
    with pytest.raises(ff.InputError, match=cause):
        ff.from_counts(**COUNTS | options)


@pytest.mark.parametrize("size", [2, 3, 6])
def test_a_matrix_gives_what_its_rows_give(size):
    matrix = np.random.default_rng(size).integers(0, 9, (size, size)) + np.eye(size, dtype=int)
    rows = rows_of(matrix, range(size))
    expected = ff.evaluate(**rows).to_dict()["metrics"]
    assert ff.from_matrix(matrix, rows="actual").to_dict()["metrics"] == expected
    result = ff.from_matrix(matrix.T.tolist(), rows="predicted")
    assert result.to_dict()["metrics"] == expected
    assert result["mcc"].value == pytest.approx(metrics.matthews_corrcoef(*rows.values()))


def test_the_matrix_is_not_kept():
    matrix = np.array(CELLS, float)
    result = ff.from_matrix(matrix, rows="actual")
    matrix[:] = 0
    assert np.asarray(result.matrix).tolist() == CELLS


FRAME = pd.DataFrame(CELLS, PETS, PETS)
ROWS = pd.DataFrame(rows_of(CELLS, PETS))


@pytest.mark.parametrize(
    ("frame", "rows"),
    [
        (FRAME.iloc[[2, 0, 1], [1, 2, 0]], "actual"),
        (FRAME.T, "predicted"),
        (FRAME.reset_index(drop=True), "actual"),
        (FRAME.to_dict("index"), "actual"),
        (pd.crosstab(ROWS.predicted, ROWS.actual, margins=True), None),
        (pd.crosstab(ROWS.actual, ROWS.predicted).reset_index(), None),
        (
            pl.from_pandas(ROWS[::-1])
            .with_columns(n=1)
            .pivot("predicted", index="actual", aggregate_function="sum"),
            None,
        ),
        (pl.from_pandas(FRAME), "actual"),
    ],
)
def test_frames_bind_by_name(frame, rows):
    assert np.asarray(ff.from_matrix(frame, rows=rows, labels=PETS).matrix).tolist() == CELLS


@pytest.mark.parametrize("frame", [pd.DataFrame(CELLS), pl.DataFrame(np.array(CELLS), orient="row")])
def test_frames_without_names_are_bare(frame):
    assert cells(ff.from_matrix(frame, rows="actual", labels=PETS))["dog", "fox"] == 3


def test_a_class_missing_on_one_axis():
    result = ff.from_matrix(pd.crosstab(pd.Series([0, 1, 2, 2]), pd.Series([0.0, 2, 2, 2])), rows="actual")
    assert cells(result) == {(0, 0): 1, (1, 2): 1, (2, 2): 2}


@pytest.mark.parametrize(
    ("matrix", "options", "cause"),
    [
        (CELLS, dict(rows=None), "`rows="),
        (FRAME, dict(rows=None), "`rows="),
        (CELLS, dict(rows="true"), "must be"),
        (pd.crosstab(ROWS.predicted, ROWS.actual), {}, "says that its rows are the predicted"),
        (CELLS, dict(labels=["a", "b"]), "names 2"),
        (FRAME, dict(labels=["cat", "dog", "cow"]), "never filters"),
        ([[1, -2], [3, 4]], {}, "-2 in row 1, column 2 is negative"),
        (-FRAME, {}, "negative"),
        ([[1, None], [3, 4]], {}, "row 1, column 2"),
        ([[1, 2], [3]], {}, "rows of numbers"),
        (CELLS[:2], {}, "square"),
        ([1, 2, 3, 4], {}, "shape"),
        ("1 2\n3 4", {}, "ff.parse"),
        (ROWS, {}, "ff.evaluate"),
        (FRAME.add_prefix("a "), {}, "share no name"),
    ],
)
def test_bad_matrices(matrix, options, cause):
    with pytest.raises(ff.InputError, match=cause):
        ff.from_matrix(matrix, **{"rows": "actual"} | options)


def test_axes_with_different_words_are_paired_only_on_request():
    text = ",Disease,No disease\nTest +,90,45\nTest -,10,855"
    for labels in ["ill", "well"], ["No disease", "Disease"]:
        positive = "ill" if "ill" in labels else "Disease"
        result = ff.parse(text, rows="predicted", labels=labels, positive=positive)
        assert result["recall"].counts == (90, 100)
        assert "'Disease' with 'Test +'" in result.notes[0]


def test_label_rules_hold():
    result = ff.parse("actual,YES,NO\nyes,100,5\nno,10,50")
    assert (result.labels, result["recall"].counts) == (["yes", "no"], (100, 105))
    text = "actual,0,1,NA\n0,5,1,2\n1,1,6,0"
    with pytest.raises(ff.InputError, match="predicted as 'NA'"):
        ff.parse(text)
    assert ff.parse(text, missing="wrong")["accuracy"].counts == (11, 15)


def test_a_printed_order_is_a_scale_unless_it_is_alphabetical():
    grades = ["low", "medium", "high"]
    result = ff.parse(pd.DataFrame(CELLS, grades, grades).to_string(), rows="actual")
    expected = metrics.cohen_kappa_score(*rows_of(CELLS, range(3)).values(), weights="linear")
    assert (result.labels, result.metric("kappa", weighting="linear").value) == (
        grades,
        pytest.approx(expected),
    )
    assert "`labels=`" in ff.from_matrix(FRAME, rows="actual").metric("kappa", weighting="linear").reason


def test_an_empty_class_stays_and_dilutes_no_average():
    result = ff.from_matrix([[4, 1, 0], [1, 4, 0], [0, 0, 0]], rows="actual")
    assert (result.labels, result.metric("recall", average="macro").value) == ([0, 1, 2], 0.8)


@pytest.mark.parametrize(
    "result",
    [
        ff.from_counts(tp=0.45, fp=0.1, fn=0.05, tn=0.4),
        ff.parse("actual,no,yes\nno,40%,10%\nyes,5%,45%"),
        pickle.loads(pickle.dumps(ff.from_matrix([[2, 0.5], [0.25, 2.25]], rows="actual"))),
    ],
)
def test_shares_give_values_and_no_intervals(result):
    assert (result["recall"].value, result["accuracy"].value) == pytest.approx((0.9, 0.85))
    assert "number of rows" in result["recall"].reason
    record = result.with_intervals("bootstrap").to_dict()
    assert {(each["low"], each["high"]) for each in record["metrics"]} == {(None, None)}
    assert math.isnan(result.test("no_information").p_value)


def test_a_normalised_table_says_what_it_has_lost():
    shares = [[0.95, 0.05], [0.1, 0.9]]
    assert "`prevalence=`" in ff.from_matrix(shares, rows="actual").notes[-1]
    assert "Only each class's precision" in ff.from_matrix(shares, rows="predicted").notes[-1]
    restored = ff.from_matrix(shares, rows="actual", prevalence=0.1)
    assert restored["precision"].value == pytest.approx(90 / 135)


@pytest.mark.parametrize("rows", ["actual", "predicted"])
def test_printouts_are_read_the_right_way_round(rows):
    for text in SAME_TABLE[rows]:
        assert ff.parse(text)["fp"].value == (10 if rows == "actual" else 5), text


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(damaged(), st.sampled_from([None, "actual"]))
def test_any_text_gives_a_report_or_a_refusal(text, rows):
    with suppress(ff.InputError):
        result = ff.parse(text, rows=rows)
        assert 0 <= result["accuracy"].value <= 1
        assert "Accuracy" in repr(result)


def test_counts_command():
    done = run("counts", *FLAGS, "--prevalence", "2%", "--cost", "fn=5,fp=1", "--format", "json")
    assert (
        json.loads(done.stdout) == ff.from_counts(**COUNTS, prevalence=0.02, cost=dict(fn=5, fp=1)).to_dict()
    )


def test_counts_command_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "fourfold", "counts", *FLAGS]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"polars", "scipy", "matplotlib", "narwhals"}


@pytest.mark.parametrize(
    ("count", "cause"), [("-1", "--tp is a count"), ("x", "needs a number"), ("5%", "percentages")]
)
def test_counts_command_refuses(count, cause):
    done = run("counts", *FLAGS, "--tp", count)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_matrix_command(tmp_path):
    refused = run("matrix", "-", stdin=str(CELLS))
    assert refused.returncode == 2
    assert "--rows actual" in refused.stderr
    done = run("matrix", "-", "--rows=predicted", "--labels=cat,dog,fox", "--format=json", stdin=str(CELLS))
    assert {"actual": "dog", "predicted": "cat", "count": 2} in json.loads(done.stdout)["cells"]
    FRAME.to_csv(path := tmp_path / "matrix.csv")
    assert "overwritten" in run("matrix", path, "--rows=actual", "-o", path).stderr


@pytest.mark.parametrize(("limit", "status"), [(0.5, 0), (0.99, 1)])
def test_checks_are_in_the_json_whether_they_hold_or_not(limit, status):
    done = run("counts", *FLAGS, "--check", f"recall >= {limit}", "--format", "json")
    assert (done.returncode, len(json.loads(done.stdout)["checks"])) == (status, 1)
