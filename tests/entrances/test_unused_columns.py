"""Columns that no option names, and refusals that end with the call that works."""

import json
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff
from fourfold.inputs.rows import FIRST_ROWS
from tests.holders import FILES, FRAMES

CELLS = {"actual": [0, 0, 1, 1], "predicted": [0, 1, 0, 1]}
TWICE = {name: column * 2 for name, column in CELLS.items()}


@pytest.fixture(params=[*FRAMES, *FILES])
def hold(request, tmp_path):
    def hold(**columns):
        if request.param in FRAMES:
            return FRAMES[request.param](columns)
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.{request.param}"
        path.write_bytes(FILES[request.param](columns))
        return path

    return hold


def refusal_of(call, *arguments, **options):
    with pytest.raises(ff.InputError) as refusal:
        call(*arguments, **options)
    return refusal.value


@pytest.mark.parametrize("name", ["count", "N", "Freq", "frequency"])
def test_a_list_of_cells_is_counted(hold, name):
    result = ff.evaluate(hold(**CELLS, **{name: [50, 5, 10, 35]}))
    assert np.asarray(result.matrix).tolist() == [[50, 5], [10, 35]]
    assert (result.columns["count"], result.rows.read) == (name, 100)
    assert len(result.examples()) == 2


def test_where_pairs_repeat_a_count_is_asked_about(hold):
    data = hold(**TWICE, count=[3] * 8)
    assert refusal_of(ff.evaluate, data).remedy == {"count": "count"}
    assert [ff.evaluate(data, count=count).rows.read for count in ("count", False)] == [24, 8]
    assert ff.evaluate(hold(**TWICE, n=[3] * 8, case=[*range(8)]), cluster="case").rows.read == 8


def test_cells_by_group_are_asked_about():
    data = dict(TWICE, n=[3] * 8, site=[*"aaaabbbb"])
    assert refusal_of(ff.evaluate, data, by="site").remedy == {"count": "n"}


def test_counts_in_several_files_engines_batches_and_comparisons(tmp_path):
    cells = pl.DataFrame(CELLS | {"count": [50, 5, 10, 35]})
    batches = ff.Accumulator()
    for name in "ab":
        cells.write_csv(tmp_path / f"{name}.csv")
        batches.update(cells)
    assert ff.evaluate(tmp_path / "*.csv").rows.read == batches.result().rows.read == 200
    assert ff.evaluate(pytest.importorskip("duckdb").from_arrow(cells.to_arrow())).rows.read == 100
    assert ff.compare(cells.with_columns(other=1), predicted=["predicted", "other"]).rows.read == 100
    assert refusal_of(batches.update, cells.rename({"count": "n"})).remedy == {"count": "n"}


def test_a_column_of_words_is_no_count():
    assert refusal_of(ff.evaluate, dict(CELLS, frequency=["daily"] * 4)).remedy == {"count": False}


@pytest.mark.parametrize("ids", [[1, 2, 3, 4] * 2, [*"abcdefga"]])
def test_a_repeated_id_is_asked_about(hold, ids):
    data = hold(**TWICE, PatientID=ids)
    assert refusal_of(ff.evaluate, data).remedy == {"cluster": "PatientID"}
    assert ff.evaluate(data, cluster=False).traits.clusters == 0
    assert ff.evaluate(data, cluster="PatientID").traits.clusters == len({*ids})
    assert refusal_of(ff.multilabel, hold(actual=["a;b"] * 8, predicted=["a"] * 8, id=ids)).remedy == {
        "cluster": "id"
    }


def test_ids_that_are_distinct_or_missing_are_no_repeats(hold):
    assert ff.evaluate(hold(**TWICE, id=["a", None, "b", None, "NA", "NA", "c", "d"])).rows.read == 8


def test_ids_repeat_freely_between_files_and_in_batches(tmp_path):
    for name in "ab":
        pl.DataFrame(CELLS).with_row_index("id").write_csv(tmp_path / f"{name}.csv")
    assert ff.evaluate(tmp_path / "*.csv").rows.read == 8
    batches = ff.Accumulator()
    batches.update(dict(CELLS, id=[1] * 4))
    assert batches.result().rows.read == 4


@pytest.mark.parametrize("holder", [dict, pd.DataFrame, pl.LazyFrame])
def test_only_the_first_million_rows_are_searched(holder):
    classes, ids = np.arange(FIRST_ROWS + 1) % 2, np.arange(FIRST_ROWS + 1) % FIRST_ROWS
    assert ff.evaluate(holder(dict(actual=classes, predicted=classes, id=ids))).rows.read == FIRST_ROWS + 1
    ids[FIRST_ROWS - 1] = 7
    assert "first with 7" in str(
        refusal_of(ff.evaluate, holder(dict(actual=classes, predicted=classes, id=ids)))
    )


def test_the_id_of_tidymodels_is_its_fold():
    folds = dict(TWICE, id=["Fold1"] * 4 + ["Fold2"] * 4)
    assert refusal_of(ff.evaluate, folds | {".row": [*range(8)]}).remedy == {"fold": "id"}
    assert refusal_of(ff.evaluate, folds | {".row": [*range(4)] * 2}).remedy == {"cluster": ".row"}


def test_files_that_are_matched_by_id_are_asked_about_too():
    rows = dict(TWICE, case=[*range(8)], subject=[1, 2] * 4)
    assert refusal_of(ff.compare, [rows, rows], id="case").remedy == {"cluster": "subject"}


PIPELINE = {"paid": [0, 0, 1, 1, 1], "label": [0, 0, 1, 1, 0], "score": [0.95, 0.7, 0.8, 0.99, 0.6]}
SETTLED = {"predicted": "label", "confidence": "score", "score": None, "threshold": None}


def test_a_label_with_its_confidence_is_the_prediction():
    assert refusal_of(ff.evaluate, PIPELINE).remedy == {"actual": "paid", **SETTLED}
    assert refusal_of(ff.evaluate, PIPELINE, actual="paid").remedy == SETTLED
    assert ff.evaluate(PIPELINE, actual="label").has_scores


def test_all_missing_columns_are_named_at_once():
    refusal = refusal_of(ff.evaluate, dict(biopsy=[1], test=[1], sight=[1]), by="site")
    assert all(f"`{option}=`" in str(refusal) for option in ("actual", "predicted", "by"))
    assert str(refusal).endswith("ff.evaluate(data, by='sight', actual=COLUMN, predicted=COLUMN)")


TROUBLED = "id,count,actual,predicted\n" + "1,2,0,1\n2,2,1,2\n1,2,-100,2\n4,2,1,\n5,2,0,1\n"


def test_one_refusal_settles_several_causes_and_its_call_works(tmp_path):
    (path := tmp_path / "rows.csv").write_text(TROUBLED)
    refusal = refusal_of(ff.evaluate, path, level=0.9)
    assert refusal.remedy.keys() == {"count", "cluster", "missing", "ignore", "answers"}
    result = eval(str(refusal).splitlines()[-1])
    assert (result.rows, result["accuracy"].value, result.level) == ((10, 8), 0.75, 0.9)


@pytest.mark.parametrize(
    ("content", "flags", "right"),
    [
        (TROUBLED, [], 6),
        (pl.DataFrame(PIPELINE).write_csv(), ["--score=score", "--threshold", "0.5"], 4),
        ("actual,albumin\n1,2\n0,5\n", ["--score=-albumin", "--threshold", "3"], 2),
        ("actual,z_0,z_1\n1,2,3\n0,5,4\n", ["--score", "z_*", "--threshold", "0.5"], 2),
        ("actual,predicted\n<=50K,A\n>50K,B\n", [], 2),
    ],
    ids=["several", "pipeline", "minus", "logits", "signs"],
)
def test_the_command_that_ends_a_refusal_works(content, flags, right, tmp_path):
    def run(*words):
        command = [sys.executable, "-m", "fourfold", *words]
        return subprocess.run(command, capture_output=True, text=True, check=False, cwd=tmp_path)

    (tmp_path / "my rows.csv").write_text(content)
    refused = run("evaluate", "my rows.csv", *flags, "--format", "json")
    assert refused.returncode == 2
    cells = json.loads(run(*shlex.split(refused.stderr.splitlines()[-1])[1:]).stdout)["cells"]
    assert sum(cell["count"] for cell in cells if cell["actual"] == cell["predicted"]) == right
