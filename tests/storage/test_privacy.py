"""A file that is shared holds no free-text answer, no folder's name, and not the order of the rows."""

import json
import zipfile

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from tests.cli.test_cli import run  # noqa: F401
from tests.splits import assert_same, sample

EXTENSIONS = ["html", "json", "md", "tex", "txt", "csv", "fourfold"]
LONG = "Secret: the customer at 4 Elm Road wants money back"
ANSWERS = ["refund", "Cancel", "Secret 1", "secret 1", "5550100999", LONG, LONG.upper()]
ROWS = pl.DataFrame({"actual": ["refund", "cancel"] * 7, "predicted": ANSWERS * 2})


def content(path):
    if path.suffix == ".fourfold":
        return zipfile.ZipFile(path).read("fourfold.json").decode().lower()
    return path.read_text().lower()


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("positive", [None, "refund"])
def test_no_answer_outside_the_labels_is_written(tmp_path, extension, positive):
    options = dict(labels=["refund", "cancel"], positive=positive)
    levels = pl.Enum(sorted({*ANSWERS, "cancel", "secret of another share"}))
    results = [
        ff.evaluate(ROWS, **options),
        ff.evaluate(ROWS.cast(levels), **options),
        ff.compare(ROWS, actual="actual", predicted={"a": "actual", "b": "predicted"}, **options),
    ]
    for result in results:
        result.save(path := tmp_path / f"report.{extension}")
        assert not any(word in content(path) for word in ("secret", "5550100999"))


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("positive", [None, "refund"])
def test_without_labels_no_long_answer_is_written(tmp_path, extension, positive):
    ff.evaluate(ROWS, positive=positive).save(path := tmp_path / f"report.{extension}")
    assert "customer" not in content(path)


def test_several_labels_keep_the_same_rule():
    rows = dict(actual=[["a"], ["b"]], predicted=[["a", "secret"], [LONG]])
    assert "secret" not in json.dumps(ff.multilabel(**rows, labels=["a", "b"]).to_dict()).lower()
    result = ff.multilabel(**rows)
    assert ("secret" in result.labels, "customer" in str(result), result.table(LONG)["fp"]) == (
        True,
        False,
        1,
    )


def test_the_answers_are_there_when_they_are_asked_for(tmp_path):
    ff.evaluate(ROWS, labels=["refund", "cancel"]).save(path := tmp_path / "report.html", show=["predicted"])
    assert "elm road" in content(path)
    assert ff.evaluate(ROWS).matrix["cancel", LONG] == 1


@pytest.mark.parametrize("labels", [None, ["refund", "cancel"]])
def test_hashed_answers_give_the_same_result(tmp_path, labels):
    result = ff.evaluate(ROWS, labels=labels)
    result.save(tmp_path / "rows.fourfold")
    assert_same(ff.load(tmp_path / "rows.fourfold"), result)
    assert_same(ff.load(tmp_path / "rows.fourfold") + result, result + result)


@pytest.mark.parametrize(("case", "right"), [(None, 3), ("keep", 2)])
def test_a_hash_matches_the_class_that_another_shard_has(tmp_path, case, right):
    ff.evaluate(actual=["a", "a"], predicted=[LONG, LONG.upper()], case=case).save(tmp_path / "1.fourfold")
    ff.evaluate(actual=[LONG], predicted=[LONG], case=case).save(tmp_path / "2.fourfold")
    total = ff.load(tmp_path / "*.fourfold")
    assert total.matrix.predicted_totals[total.labels.index(LONG)] == right


def test_a_hash_matches_the_class_that_an_option_names(tmp_path):
    ff.evaluate(ROWS, labels=["refund", "cancel"]).save(path := tmp_path / "rows.fourfold")
    labels = ["refund", "cancel", "SECRET 1", 5550100999]
    assert np.array_equal(ff.load(path, labels=labels).matrix, ff.evaluate(ROWS, labels=labels).matrix)


@pytest.mark.parametrize("answers", [dict(predicted="flag"), dict(score="risk")], ids=list)
def test_a_saved_file_is_the_same_for_any_order_of_the_rows(tmp_path, answers):
    rows, saved = sample().with_columns(person=pl.format("P{}", "person")), []
    for seed in 1, 2:
        shuffled = rows.sample(fraction=1, shuffle=True, seed=seed)
        ff.evaluate(shuffled, actual="sick", by="site", cluster="person", **answers).save(
            tmp_path / "r.fourfold"
        )
        with zipfile.ZipFile(tmp_path / "r.fourfold") as archive:
            saved.append({name: archive.read(name) for name in archive.namelist()})
    assert saved[0] == saved[1]
    ids = json.loads(saved[0]["fourfold.json"])["keys"]["cluster"]["values"]
    assert ids == sorted(ids)


@pytest.fixture
def private(tmp_path):
    """Files whose reading makes notes that name them."""
    text = "a,b,c,d\ne,f,g,h\nid,actual,predicted,score\n1,1,1,high\n2,0,0,low\n3,1,0,low\n"
    for model in "old", "new":
        (folder := tmp_path / "private" / f"private-{model}").mkdir(parents=True)
        (folder / "rows.csv").write_text(text)
    (tmp_path / "private" / "private-table").mkdir()
    ROWS.write_parquet(tmp_path / "private" / "private-table" / "part.parquet")
    return tmp_path / "private"


@pytest.mark.parametrize("extension", ["html", "json", "md", "tex", "fourfold"])
def test_no_folder_is_named(run, private, monkeypatch, extension):  # noqa: F811
    monkeypatch.chdir(private.parent)
    files, path = (
        [f"private/private-{model}/rows.csv" for model in ("old", "new")],
        private / f"r.{extension}",
    )
    for arguments in (
        ["evaluate", files[0], "-o", str(path)],
        ["evaluate", "private/*/rows.csv", f"--output={path}"],
        ["evaluate", "private/private-table/", f"-o./private/{path.name}"],
        ["compare", *files, "--id", "id", "-o", str(path)],
    ):
        assert run(*arguments)[0] == 0
        assert "private" not in content(path)
    for result in ff.evaluate(files), ff.evaluate("private/private-table"), ff.compare(files, id="id"):
        result.save(path)
        assert "private" not in content(path)
