"""JSON, JSON Lines, workbooks and columnar files."""

import io
import json
import math

import pandas as pd
import polars as pl
import pytest

import fourfold as ff
from tests.holders import cells, workbook

COLUMNS = {"actual": ["a", "b", "a"], "predicted": ["a", "b", "b"]}
ROWS = [list(COLUMNS), *zip(*COLUMNS.values(), strict=True)]
CELLS = {("a", "a"): 1, ("a", "b"): 1, ("b", "b"): 1}
LINE = '{"actual": 1, "predicted": 1}\n'


def read(content, **options):
    return ff.evaluate(io.StringIO(content) if isinstance(content, str) else io.BytesIO(content), **options)


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


either_json = pytest.mark.parametrize("save", [json.dumps, lines], ids=["json", "jsonl"])


@pytest.mark.parametrize("layout", ["records", "columns", "index", "split", "table"])
def test_the_layouts_of_pandas(layout):
    assert cells(read(pd.DataFrame(COLUMNS).to_json(orient=layout))) == CELLS


def test_a_table_among_other_keys():
    assert cells(read(json.dumps({"model": "m", "classes": ["a", "b"], **COLUMNS}))) == CELLS
    assert cells(read(json.dumps({"model": "m", "rows": pl.DataFrame(COLUMNS).to_dicts()}))) == CELLS


@either_json
def test_a_nested_field_is_missing_where_its_record_is(save):
    outputs = ["timed out", {"intent": "a"}, None, {}, {"intent": "b", "other": [1]}]
    records = [{"actual": "a", "output": output} for output in outputs]
    result = read(save(records), predicted="output.intent", missing="wrong")
    assert cells(result) == {("a", "a"): 1, ("a", "b"): 1, ("a", "(other)"): 3}


@either_json
def test_a_field_may_change_its_type_or_first_appear_far_down(save):
    records = [{"actual": 1}] * 1500 + [{"actual": "1", "predicted": True}, {"actual": 0.0, "predicted": "0"}]
    assert cells(read(save(records), missing="drop")) == {(1, 1): 1, (0, 0): 1}


@either_json
def test_scores_as_text_and_as_nan(save):
    scores = [math.nan, "n/a", "0.25", "75%", 1]
    result = read(save([{"actual": 1, "score": score} for score in scores]), missing="drop")
    assert (result.rows.used, result["brier"].value) == (3, pytest.approx((0.75**2 + 0.25**2) / 3))


@either_json
def test_a_list_is_no_class(save):
    with pytest.raises(ff.InputError, match="'predicted' holds lists"):
        read(save([{"actual": "a", "predicted": "a"}, {"actual": "a", "predicted": ["a", "b"]}]))
    assert read(save([{"actual": "[a]", "predicted": "[a]"}] * 2)).labels == ["[a]"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LINE * 2 + LINE[:12], "Line 3 .* not one whole JSON object"),
        (LINE * 2000 + LINE.strip() + LINE, "Line 2,001"),
        ('[{"actual": 1, "predicted": 1},]', "not valid JSON"),
        ('{"actual": [1, 0], "predicted": [1]}', "lengths"),
        ('{"columns": ["actual", "predicted"], "data": [[7, 1, 1]]}', "one value for each column"),
        ('{"train": [{"actual": 1}], "test": [{"actual": 1}]}', "several tables: 'train' and 'test'"),
    ],
    ids=["cut-off", "two-on-a-line", "trailing-comma", "lengths", "long-row", "two-tables"],
)
def test_broken_json_is_refused_with_its_cause(text, cause):
    with pytest.raises(ff.InputError, match=cause):
        read(text)


def test_json_lines_from_windows():
    assert read((LINE * 2 + "\n" + LINE).replace("\n", "\r\n").encode("utf-8-sig")).rows.read == 3


def test_the_sheet_with_the_columns_is_found():
    result = read(workbook(Notes=[["Read me"]], Empty=[], Results=ROWS))
    assert (cells(result), result.notes) == (
        CELLS,
        ["Sheet 'Results' was read, since no other has these columns."],
    )


def test_one_of_several_sheets_must_be_chosen():
    book = workbook(Train=ROWS[:3], Test=ROWS)
    assert [read(book, sheet=sheet).rows.read for sheet in ("train", "Test", 1, "2")] == [2, 3, 2, 3]
    for sheet in None, "Validation", 0:
        with pytest.raises(ff.InputError, match=r"(?=.*`sheet=`).*'Train' and 'Test'"):
            read(book, sheet=sheet)
    with pytest.raises(ff.InputError, match="is for workbooks"):
        read("actual,predicted\n1,1\n", sheet="Test")


def test_a_sheet_keeps_a_late_word_and_every_digit_of_a_score():
    rows = [ROWS[0], *[[1, 1], [2, 2]] * 600, ["other", "other"], ["other", 1]]
    assert read(workbook(Results=rows)).labels == ["1", "2", "other"]
    scored = workbook(Results=[["actual", "score"], [0, 1e-12], [1, 2e-12], [1, "90%"]])
    assert read(scored)["roc_auc"].value == 1


def test_rows_of_a_sheet_have_the_numbers_that_it_shows():
    rows = [[], [None, "Title"], [], *([None, *row] for row in ROWS), [None, "a"]]
    with pytest.raises(ff.InputError, match="missing prediction in row 8 "):
        read(workbook(Results=rows))


@pytest.mark.parametrize(
    "writer", ["to_parquet", "to_feather", "write_parquet", "write_ipc", "write_ipc_stream"]
)
def test_columnar_files_keep_the_order_of_categories(writer):
    columns, scale = dict.fromkeys(COLUMNS, ("high", "low", "mid")), ["low", "mid", "high"]
    if writer.startswith("to_"):
        frame = pd.DataFrame(columns, dtype=pd.CategoricalDtype(scale, ordered=True))
    else:
        frame = pl.DataFrame(columns).cast(pl.Enum(scale))
    content = io.BytesIO()
    getattr(frame, writer)(content)
    assert read(content.getvalue()).labels == scale


@pytest.mark.parametrize("before", [10, 999, 1000, 30_000])
def test_a_field_that_first_appears_late_is_not_lost(before):
    early = [{"actual": "a", "c": "x: y", "p": {"a": 0.6, "b": 0.4}}] * before
    late = [{"actual": "a", "c": ["z:"], "p": {"a": 0.15, "b": 0.05, "c": 0.8}}]
    for score in "p", "p.*":
        with pytest.raises(ff.InputError, match="missing score"):
            read(lines(early + late), score=score, threshold="top")
    scored = [{"actual": 1, "score": 0.9}] * before + [{"actual": 1, "score": 0.9, "Y Pred": 0}]
    with pytest.raises(ff.InputError, match="missing prediction"):
        read(lines(scored))
    predicted = [{"actual": 1, "predicted": 1}] * before + [{"actual": 1, "predicted": 1, "Score": 0.9}]
    assert "Column 'Score' was left out" in read(lines(predicted)).notes[0]


@pytest.mark.parametrize("orient", ["columns", "index"])
@pytest.mark.parametrize("index", [["x", "y", "z"], [-1, 0.5, 2], [0, 1, 2]], ids=str)
@pytest.mark.parametrize("width", [0, 5])
def test_pandas_json_with_any_index(orient, index, width):
    frame = pd.DataFrame(COLUMNS | {f"x{n}": 0 for n in range(width)}, index=index)
    assert cells(read(frame.to_json(orient=orient))) == CELLS
    renamed = frame.rename(columns={"actual": "biopsy", "predicted": "scan"})
    assert cells(read(renamed.to_json(orient=orient), actual="biopsy", predicted="scan")) == CELLS
