"""Names that reach into lists, and lists of {label, score} records."""

import io
import json
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fourfold as ff
from fourfold.inputs.files import Files
from tests.holders import FILES, FRAMES, cells

CONTAINERS = FRAMES | {
    "columns": dict,
    "pandas-from-arrow": lambda columns: pa.table(columns).to_pandas(),
    "pandas-arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
}
SAVERS = {name: FILES[name] for name in ("json", "jsonl", "parquet", "arrow")} | {
    "by-column.json": lambda columns: json.dumps(columns).encode()
}


@pytest.fixture(params=[*CONTAINERS, *SAVERS])
def hold(request, tmp_path):
    def hold(**columns):
        if request.param in CONTAINERS:
            return CONTAINERS[request.param](columns)
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.{request.param}"
        path.write_bytes(SAVERS[request.param](columns))
        return path

    return hold


def ranked(scores):
    """As a pipeline gives them: the highest first."""
    return [
        {"label": label, "score": scores[label]} for label in sorted(scores, key=scores.get, reverse=True)
    ]


ACTUAL = ["owl", "bat", "elk", "owl"]
SCORES = [
    {"owl": 0.7, "bat": 0.2, "elk": 0.1},
    {"owl": 0.1, "bat": 0.6, "elk": 0.3},
    {"owl": 0.2, "bat": 0.3, "elk": 0.5},
    {"owl": 0.4, "bat": 0.1, "elk": 0.5},
]
OUTPUT = [*map(ranked, SCORES)]
CELLS = {("owl", "owl"): 1, ("bat", "bat"): 1, ("elk", "elk"): 1, ("owl", "elk"): 1}
LOG_LOSS = -np.log([0.7, 0.6, 0.5, 0.4]).mean()


def test_a_position_names_an_item(hold):
    rows = hold(actual=ACTUAL, output=OUTPUT)
    assert cells(ff.evaluate(rows, predicted="output.0.label")) == CELLS
    assert cells(ff.evaluate(rows, predicted="Output.1.Label")) == {
        ("owl", "bat"): 1,
        ("bat", "elk"): 1,
        ("elk", "bat"): 1,
        ("owl", "owl"): 1,
    }


def test_lists_and_records_inside_each_other(hold):
    replies = [{"choices": [{"message": {"content": each[0]["label"]}}]} for each in OUTPUT]
    name = "reply.choices.0.message.content"
    assert cells(ff.evaluate(hold(actual=ACTUAL, reply=replies), predicted=name)) == CELLS


def test_a_score_by_position(hold):
    rows = hold(actual=[1, 0, 1], probs=[[0.25, 0.75], [0.5, 0.5], [1.0, 0.0]])
    assert ff.evaluate(rows, score="probs.1")["brier"].value == pytest.approx((0.25**2 + 0.5**2 + 1) / 3)


def test_a_list_that_is_too_short_or_null_gives_a_missing_value(hold):
    rows = hold(actual=["a", "a", "b", "b"], guesses=[None, ["b", "a"], ["b"], []])
    with pytest.raises(ff.InputError, match=r"'guesses\.1' has .*missing prediction"):
        ff.evaluate(rows, predicted="guesses.1")
    result = ff.evaluate(rows, predicted="guesses.1", missing="wrong")
    assert cells(result) == {("a", "a"): 1, ("a", "(other)"): 1, ("b", "(other)"): 2}


def test_lists_of_one_length():
    probs = np.array([[0.25, 0.75], [0.5, 0.5]])
    for rows in {"actual": [1, 0], "probs": probs}, pl.LazyFrame({"actual": [1, 0], "probs": probs}):
        assert ff.evaluate(rows, score="probs.1")["brier"].value == (0.25**2 + 0.5**2) / 2


def test_the_refusal_of_a_list_names_what_would_work(hold):
    rows = hold(actual=ACTUAL, prediction=OUTPUT, probs=[[0.5, 0.5]] * 4)
    with pytest.raises(ff.InputError, match=r'holds lists.*`predicted="prediction\.0\.label"`'):
        ff.evaluate(rows)
    with pytest.raises(ff.InputError, match=r'holds lists.*`score="probs\.1"`'):
        ff.evaluate(rows, score="probs")
    for slip in "prediction.label", "prediction.0.lable":
        with pytest.raises(ff.InputError, match=r"Did you mean 'prediction\.0\.label'"):
            ff.evaluate(rows, predicted=slip)
    with pytest.raises(ff.InputError, match=r'`score="scores"`'):
        ff.evaluate(hold(actual=ACTUAL, scores=OUTPUT))


@pytest.mark.parametrize("wrap", [False, True])
def test_class_records_bind_by_label(hold, wrap):
    rows = hold(actual=ACTUAL, output=[[each] for each in OUTPUT] if wrap else OUTPUT)
    for score in "output", "output.*":
        result = ff.evaluate(rows, score=score)
        assert (cells(result), result["log_loss"].value) == (CELLS, pytest.approx(LOG_LOSS))


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("kind", [int, str])
def test_digit_labels_are_no_positions(hold, kind, wrap):
    output = [ranked({kind(0): 1 - p, kind(1): p}) for p in (0.75, 0.25, 0.875)]
    rows = hold(actual=[*map(kind, [1, 0, 0])], output=[[each] for each in output] if wrap else output)
    top = "output.0.0" if wrap else "output.0"
    loss = pytest.approx(-np.log([0.75, 0.75, 0.125]).mean())
    assert (
        ff.evaluate(rows, score="output", predicted=f"{top}.label", positive=kind(1))["log_loss"].value
        == loss
    )
    assert ff.evaluate(rows, score="output.1", positive=kind(1))["log_loss"].value == loss


@pytest.mark.parametrize("column", [list, pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize("wrap", [False, True])
def test_class_records_that_are_passed_themselves(column, wrap):
    score = column([[each] for each in OUTPUT] if wrap else OUTPUT)
    assert ff.evaluate(actual=ACTUAL, score=score)["log_loss"].value == pytest.approx(LOG_LOSS)
    with pytest.raises(ff.InputError, match="`predicted=` and their scores as `confidence=`"):
        ff.evaluate(actual=ACTUAL, score=column([each[:2] for each in OUTPUT]))


@pytest.mark.parametrize("top", [1, 2])
def test_the_top_classes_alone_are_refused(hold, top):
    remedy = r'`predicted="output\.0\.label"` with `confidence="output\.0\.score"`'
    with pytest.raises(ff.InputError, match=remedy):
        ff.evaluate(hold(actual=ACTUAL, output=[each[:top] for each in OUTPUT]), score="output")


def test_a_lone_record_is_not_two_classes(hold):
    with pytest.raises(ff.InputError, match=r'`predicted="output\.label"` with `confidence="output\.score"`'):
        ff.evaluate(hold(actual=ACTUAL, output=[each[0] for each in OUTPUT]), score="output")


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (OUTPUT[0][:2], "(row 1,200 .counting|1,201 of).* has no record for 'elk'"),
        (ranked(SCORES[0] | {"yak": 0.0}), "has a record for 'yak'"),
        (OUTPUT[0][:2] + OUTPUT[0][:1], "repeated or missing"),
    ],
    ids=["fewer", "more", "twice"],
)
def test_a_late_row_with_other_classes_is_refused(hold, last, cause):
    with pytest.raises(ff.InputError, match=cause):
        ff.evaluate(hold(actual=[*ACTUAL * 300, "owl"], output=[*OUTPUT * 300, last]), score="output")


def test_a_row_without_records_has_no_score(hold):
    rows = hold(actual=["owl", *ACTUAL, "bat"], output=[None, *OUTPUT, []])
    with pytest.raises(ff.InputError, match="missing="):
        ff.evaluate(rows, score="output")
    assert ff.evaluate(rows, score="output", missing="drop")["log_loss"].value == pytest.approx(LOG_LOSS)


def test_typed_lists_without_any_record():
    with pytest.raises(ff.InputError, match="'output' has no record in any row"):
        ff.evaluate(pl.LazyFrame({"actual": ACTUAL, "output": OUTPUT}).head(0), score="output")


@pytest.mark.parametrize("labels", [[0, 1, 10], [-1, 0, 1], [0.5, 1.5, 5.0], ["v1.0", "v1.1", "^a*$"]])
def test_labels_that_look_like_paths(hold, labels):
    named = dict(zip(SCORES[0], labels, strict=True))
    output = [ranked({named[key]: score for key, score in scores.items()}) for scores in SCORES]
    result = ff.evaluate(hold(actual=[*map(named.get, ACTUAL)], output=output), score="output")
    assert result["log_loss"].value == pytest.approx(LOG_LOSS)


def test_batches_and_comparisons(hold):
    batches = ff.Accumulator()
    for span in slice(2), slice(2, 4):
        batches.update(hold(actual=ACTUAL[span], output=OUTPUT[span]), score="output")
    assert batches.result()["log_loss"].value == pytest.approx(LOG_LOSS)
    rows = hold(actual=ACTUAL, output=OUTPUT, again=OUTPUT[::-1])
    compared = ff.compare(rows, predicted=["output.0.label", "output.1.label"])
    assert compared["output.1.label"]["accuracy"].value == 0.25
    assert ff.compare(rows, score=["output", "again"])["output"]["log_loss"].value == pytest.approx(LOG_LOSS)


def test_several_files_of_digit_labels(tmp_path):
    for name, p in ("jsonl", 0.75), ("parquet", 0.25), ("json", 0.5):
        columns = {"actual": [1, 0], "output": [ranked({"0": 1 - p, "1": p}), ranked({"0": p, "1": 1 - p})]}
        (tmp_path / f"part.{name}").write_bytes(FILES[name](columns))
    result = ff.evaluate(tmp_path / "part.*", score="output")
    assert result["log_loss"].value == pytest.approx(-np.log([0.75, 0.25, 0.5]).mean())


@pytest.mark.parametrize("named", [{"predicted": "output.0.label"}, {"score": "output"}])
def test_examples_show_items(hold, named):
    result = ff.evaluate(hold(actual=ACTUAL, output=OUTPUT, text=list("wxyz")), **named)
    assert result.examples(columns=["text", "output.1.label"]).row(0)[1:] == ("z", "owl")
    assert {"actual", "output", "text"} < set(result.examples().columns)


def test_json_lines_whose_lists_are_irregular_or_first_appear_far_down():
    outputs = [None] * 1500 + ["timed out", [{"label": "a"}], ["a"], [{"label": "b", "extra": [1]}]]
    text = "".join(json.dumps({"actual": "a", "output": each}) + "\n" for each in outputs)
    result = ff.evaluate(io.StringIO(text), predicted="output.0.label", labels=["a", "b"], missing="drop")
    assert cells(result) == {("a", "a"): 1, ("a", "b"): 1}


@pytest.mark.parametrize("form", SAVERS)
def test_a_preview_offers_the_first_items_but_no_embedding(form):
    content = SAVERS[form]({"output": OUTPUT, "probs": [[0.25, 0.75]] * 4, "vector": [[0.5] * 64] * 4})
    with closing(Files([io.BytesIO(content)], None, None)) as files:
        preview = files.preview()
    assert preview.columns[3:] == ["output.0.label", "output.0.score", "probs.0", "probs.1"]
    assert preview.rows[1][3:] == ("bat", 0.6, 0.25, 0.75)


def test_lists_of_labels_inside_a_list(hold):
    columns = {"actual": [["a", "b"], ["b"]], "runs": [[{"tags": ["a", "b"]}], [{"tags": ["a"]}]]}
    result = ff.multilabel(hold(**columns), predicted="runs.0.tags")
    assert result.metric("recall", average="micro").value == pytest.approx(2 / 3)
