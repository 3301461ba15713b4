"""The rows behind a cell are the rows that were counted in it."""

import gzip
import io
import json
import os
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff
from fourfold.analysis.examples import cell_examples, changed_examples

ANIMALS = np.array(["cat", "dog", "fox"])


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    for module in "rows", "table":
        monkeypatch.setattr(f"fourfold.inputs.{module}.BATCH_ROWS", 64)


@pytest.fixture
def pets():
    rng = np.random.default_rng(0)
    actual, chances = rng.integers(0, 3, 200), rng.dirichlet([1, 1, 1], 200)
    return pl.DataFrame(
        {
            "id": [f"{i:04}" for i in range(200)],
            "actual": ANIMALS[actual],
            "old": ANIMALS[np.where(rng.random(200) < 0.6, actual, rng.integers(0, 3, 200))],
            "new": ANIMALS[np.where(rng.random(200) < 0.7, actual, rng.integers(0, 3, 200))],
            **{f"p_{name}": chances[:, i] for i, name in reversed([*enumerate(ANIMALS)])},
            "site": rng.choice(["north", "south"], 200),
            "n": rng.integers(0, 3, 200),
        }
    )


def ids(frame, *conditions, **equal):
    return (frame.filter(*conditions, **equal) if conditions or equal else frame)["id"].to_list()


def written(name, write):
    def make(frame, folder):
        write(frame, folder / name)
        return folder / name

    return make


SOURCES = {
    "polars": lambda frame, _: frame,
    "lazy": lambda frame, _: frame.lazy(),
    "pandas": lambda frame, _: frame.to_pandas(),
    "arrow": lambda frame, _: frame.to_arrow(),
    "lists": lambda frame, _: frame.to_dict(as_series=False),
    "arrays": lambda frame, _: {column.name: column.to_numpy() for column in frame},
    "records": lambda frame, _: frame.to_dicts(),
    "csv": written("a[1].csv", pl.DataFrame.write_csv),
    "gzip": written("a.csv.gz", lambda f, path: path.write_bytes(gzip.compress(f.write_csv().encode()))),
    "utf-16": written("a.tsv", lambda f, path: path.write_text(f.write_csv(separator="\t"), "utf-16")),
    "parquet": written("a.parquet", pl.DataFrame.write_parquet),
    "jsonl": written("a.jsonl", pl.DataFrame.write_ndjson),
    "json": written("a.json", lambda frame, path: path.write_text(json.dumps(frame.to_dicts()))),
    "xlsx": written("a.xlsx", pl.DataFrame.write_excel),
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_whole_rows(source, pets, tmp_path):
    data = SOURCES[source](pets, tmp_path)
    found = ff.evaluate(data, predicted="old").examples(actual="cat", predicted="dog")
    assert ids(found) == ids(pets, actual="cat", old="dog") != []
    assert sorted(found.columns) == sorted(["row", *pets.columns])
    first = {"parquet": 1, "jsonl": 1, "json": 1}.get(source, 2 if isinstance(data, os.PathLike) else 0)
    assert found["row"].to_list() == [int(each) + first for each in ids(found)]

    scored = ff.evaluate(data, score="p_*").examples(actual="fox", predicted="cat", columns=["id", "p_cat"])
    expected = pets.filter(pl.col("p_cat") > pl.max_horizontal("p_dog", "p_fox"), actual="fox")
    assert scored.columns == ["row", "id", "p_cat"]
    assert ids(scored) == ids(expected)
    np.testing.assert_allclose(scored["p_cat"], expected["p_cat"], rtol=1e-12)


def test_one_side_or_none_and_a_limit(pets):
    result = ff.evaluate(pets, predicted="old")
    assert ids(result.examples(actual="cat")) == ids(pets, actual="cat")
    assert ids(result.examples(predicted="cat", limit=40)) == ids(pets, old="cat")[:40]
    assert ids(result.examples()) == ids(pets, pl.col("actual") != pl.col("old"))
    assert result.examples(limit=0).columns == ["row", *pets.columns]


def test_label_rules_are_those_of_the_result(tmp_path):
    path = tmp_path / "messy.csv"
    path.write_text(
        "Export of Monday\n\n,actual,predicted,row\n"
        'a,yes,NO,x\nb, yes ,no,x\n\nc,NA,no,x\n,actual,predicted,row\nd,Yes,,x\ne,no,no,x\nf,yes, "no",x\n'
    )
    result = ff.evaluate(path, missing="wrong")
    missed = result.examples(actual="yes", predicted="no")
    assert missed.columns == ["(row)", "column 1", "actual", "predicted", "row"]
    assert missed.select("(row)", "column 1").rows() == [(4, "a"), (5, "b"), (9, "d"), (11, "f")]
    assert result.examples(predicted="(other)")["column 1"].to_list() == ["d"]
    assert ff.evaluate(path, missing="drop").examples(actual="yes")["column 1"].to_list() == ["a", "b", "f"]


@pytest.mark.parametrize(
    "options",
    [
        dict(predicted="old", count="n"),
        dict(predicted="old", weight="n", by="site", cluster="id"),
        dict(
            predicted="old",
            score="p_*",
            labels=["fox", "dog", "cat"],
            prevalence=dict(cat=0.5, dog=0.3, fox=0.2),
        ),
        dict(score="p_*", positive="dog", threshold=0.3),
        dict(score="p_dog", positive="dog", threshold="f1", by=["site", "n"]),
        dict(predicted="gappy", missing="wrong"),
        dict(score="holed", positive="dog", missing="wrong"),
        dict(score="holed", positive="dog", missing="drop", count="n"),
    ],
    ids=str,
)
def test_the_rows_add_up_to_the_matrix(options, pets):
    some = pl.int_range(pl.len()) % 7 > 0
    frame = pets.with_columns(gappy=pl.when(some).then("old"), holed=pl.when(some).then("p_dog"))
    whole = ff.evaluate(frame, **options)
    for result in whole, *whole.groups.values():
        amount = options.get("count", options.get("weight"))
        sums = {
            cell: rows[amount].sum() if amount else len(rows)
            for cell, rows in cell_examples(result.analysis).items()
        }
        assert sums == {(a, p): n for a, p, n in (result.same_data or result).matrix.cells()}


def test_a_score_meets_its_threshold_in_its_own_precision():
    frame = pl.DataFrame({"actual": [1, 1, 0], "score": np.array([0.7, 0.69, 0.1], np.float32)})
    assert ff.evaluate(frame, threshold=0.7).examples(predicted=1)["row"].to_list() == [0]


def test_groups_and_merged_classes_in_either_order(pets):
    result, merge = ff.evaluate(pets, score="p_*", predicted="old", by="site"), {"pet": ["cat", "dog"]}
    expected = ids(pets, pl.col("actual") != "fox", old="fox", site="south")
    for part in result.groups["south"].collapse(merge), result.collapse(merge).groups["south"]:
        assert ids(part.examples(actual="pet", predicted="fox")) == expected
        assert ids(part.collapse({"tame": ["pet"]}).examples(actual="tame", predicted="fox")) == expected


def test_some_rows_of_every_cell(pets):
    found = cell_examples(ff.evaluate(pets, predicted="old").analysis, ["id"], 5)
    assert len(found) == 9
    for (actual, predicted), rows in found.items():
        assert rows.columns == ["row", "id"]
        assert ids(rows) == ids(pets, actual=actual, old=predicted)[:5]


def test_rows_fixed_and_broken(pets):
    comparison = ff.compare(pets, predicted=["old", "new"], by="site")
    old, new = (pl.col(model) == pl.col("actual") for model in comparison)
    assert ids(comparison.examples("fixed")) == ids(pets, new & ~old)
    assert ids(comparison.examples("fixed", "old", "new")) == ids(pets, old & ~new)
    assert ids(comparison.groups["north"].examples("broken")) == ids(pets, old & ~new, site="north")
    assert ids(comparison["new"].examples()) == ids(pets, ~new)
    assert {key: ids(rows) for key, rows in changed_examples(comparison.analysis, ["id"], 7).items()} == {
        ("new", "fixed"): ids(pets, new & ~old)[:7],
        ("new", "broken"): ids(pets, old & ~new)[:7],
    }


def test_several_files_from_another_folder(pets, tmp_path, monkeypatch):
    pets[:120].write_csv(tmp_path / "a.csv")
    pets[120:].write_csv(tmp_path / "b.csv")
    monkeypatch.chdir(tmp_path)
    result = ff.evaluate("*.csv", predicted="old")
    monkeypatch.chdir(tmp_path.parent)
    found = result.examples(actual="cat")
    assert ids(found) == ids(pets, actual="cat")
    last = int(ids(found)[-1])
    assert found.select("file", "row").row(-1) == (str((tmp_path / "b.csv").resolve()), last - 120 + 2)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.parquet"])
def test_lists_and_nested_fields_come_along(name, tmp_path):
    frame = pl.DataFrame(
        {"actual": ["a", "b", "b"], "out": [{"label": "a", "why": "x"}] * 3, "tags": [["p"], ["q"], ["r"]]}
    )
    getattr(frame, {"a.json": "write_json", "a.jsonl": "write_ndjson"}.get(name, "write_parquet"))(
        tmp_path / name
    )
    found = ff.evaluate(tmp_path / name, predicted="out.label").examples()
    assert sorted(found.columns) == ["actual", "out.label", "out.why", "row", "tags"]
    assert found.select("row", "out.why").rows() == [(2, "x"), (3, "x")]
    assert "q" in found["tags"][0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("actual,predicted\n1,0\n1,1\n", {"row": [2], "actual": ["1"], "predicted": ["0"]}),
        (
            "actual;score;x;x\n1;0,9;1.5;a\n1;0,25;1,234.5;b\n0;0,1;007;c\n",
            {"row": [3], "actual": ["1"], "score": [0.25], "x": ["1,234.5"], "(x)": ["b"]},
        ),
    ],
)
def test_text_stays_as_written_but_for_the_scores(text, expected, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    assert ff.evaluate(tmp_path / "a.csv").examples().to_dict(as_series=False) == expected


def test_a_pandas_index_and_mixed_columns_come_along():
    frame = pd.DataFrame(
        {
            "actual": ["a", "a", "b"],
            "predicted": ["b", "b", "b"],
            "note": [1, "two", None],
            "tags": [[1], [], [2]],
        },
        pd.Index(["x", "y", "z"], name="patient"),
    )
    found = ff.evaluate(frame).examples()
    assert found.select("patient", "note", "tags").rows() == [("x", "1", [1]), ("y", "two", [])]


@pytest.mark.parametrize("hidden", [False, True])
def test_a_changed_file_is_refused(hidden, pets, tmp_path):
    path = tmp_path / "a.csv"
    pets.write_csv(path)
    result, before = ff.evaluate(path, predicted="old"), path.stat()
    path.write_text(path.read_text().replace(",cat,cat,", ",cat,dog,", 1) + "\n" * (not hidden))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(ff.InputError, match="has changed"):
        result.examples(limit=1)
    path.unlink()
    with pytest.raises(ff.InputError, match="has changed"):
        result.examples()


@pytest.mark.parametrize(
    ("column", "value"), [("actual", "owl"), ("old", "owl"), ("p_cat", 0.123), ("site", "east"), ("n", 9)]
)
def test_a_changed_frame_is_refused(column, value, pets):
    frame = pets.with_columns(n=1).to_pandas()
    result = ff.evaluate(frame, predicted="old", score="p_*", by="site", weight="n")
    frame.loc[150, column] = value
    with pytest.raises(ff.InputError, match="The frame has changed"):
        result.examples()


def test_refusals(pets):
    result = ff.evaluate(pets, predicted="old")
    rowless = [
        ff.from_counts(tp=1, fp=2, fn=3, tn=4),
        ff.evaluate(actual=[0, 1], predicted=[1, 1]),
        pickle.loads(pickle.dumps(result)),
    ]
    for each in rowless:
        with pytest.raises(ff.InputError, match="no rows"):
            each.examples()
    with pytest.raises(ff.InputError, match="stream"):
        ff.evaluate(io.StringIO(pets.write_csv()), predicted="old").examples()
    with pytest.raises(ff.InputError, match="threshold="):
        ff.evaluate(pets, score="n", positive="cat").examples()
    for options, word in [
        (dict(actual="owl"), "owl"),
        (dict(limit=-1), "limit="),
        (dict(columns=["age"]), "age"),
    ]:
        with pytest.raises(ff.InputError, match=word):
            result.examples(**options)


@pytest.mark.parametrize(("old", "new"), [(1e17, 3e17), (1e300, np.inf), (2**60, 2**60 + 1), (1e-30, 2e-30)])
def test_a_change_to_any_score_is_noticed(old, new):
    rows = {"actual": np.array([0, 1, 1]), "score": np.array([-5, 7, old])}
    result = ff.evaluate(rows, threshold=0)
    assert result.examples().is_empty()
    rows["score"][2] = new
    with pytest.raises(ff.InputError, match="has changed"):
        result.examples()
