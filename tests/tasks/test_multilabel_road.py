"""What multilabel results have from the common road: adding, saving, groups, figures and the page."""

import html
import pickle
import re
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics

import fourfold as ff
from tests.tasks.test_multilabel import command

RNG = np.random.default_rng(0)
NAMES = ["art", "law", "tax", "<b>"]
ACTUAL = RNG.random((120, 4)) < 0.35
PREDICTED = ACTUAL ^ (RNG.random((120, 4)) < 0.15)
ACTUAL[:60, 2] = PREDICTED[:60, 2] = False  # so that the first half never has this label
DESKS = RNG.choice(["city", "world"], 120)


def lists(matrix):
    return [[NAMES[at] for at in np.flatnonzero(row)] for row in matrix]


def texts(matrix):
    return [";".join(row) for row in lists(matrix)]


FORMS = {
    "matrix": lambda matrix: matrix,
    "frame": lambda matrix: pd.DataFrame(matrix, columns=NAMES),
    "lists": lists,
    "text": texts,
}


def of(form, rows=slice(None), **options):
    return ff.multilabel(actual=FORMS[form](ACTUAL[rows]), predicted=FORMS[form](PREDICTED[rows]), **options)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("grouped", [False, True])
def test_a_sum_and_a_saved_file_equal_the_whole(form, grouped, tmp_path):
    def part(rows):
        return of(form, rows, by=DESKS[rows] if grouped else None)

    whole, parts = part(slice(None)), [part(slice(start, start + 40)) for start in (0, 40, 80)]
    for number, each in enumerate(parts):
        each.save(tmp_path / f"{number}.fourfold")
    expected = whole.to_dict()
    for total in sum(parts), ff.load(tmp_path / "*.fourfold"), pickle.loads(pickle.dumps(sum(parts))):
        assert isinstance(total, ff.Multilabel)
        assert total.to_dict() == expected


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("copies", [1, 6])  # up to 500 rows are each a block
def test_the_order_of_the_rows_is_in_no_number_and_no_file(form, copies, tmp_path):
    rows, documents, files = np.tile(np.arange(120), copies), [], []
    for order in rows, np.random.default_rng(1).permutation(rows):
        result = of(form, order, by=DESKS[order])
        result.save(tmp_path / "r.fourfold")
        documents.append(result.to_dict())
        files.append((tmp_path / "r.fourfold").read_bytes())
    assert documents[0] == documents[1]
    assert files[0] == files[1]


def test_columns_bind_by_name_in_a_sum():
    actual, predicted = (pd.DataFrame(each, columns=NAMES) for each in (ACTUAL, PREDICTED))
    actual["art"] = False  # as a matrix's column, it still counts in macro averages
    total = ff.multilabel(actual=actual[:50], predicted=predicted[:50])
    total += ff.multilabel(actual=actual[50:][NAMES[::-1]], predicted=predicted[50:][NAMES[::-1]])
    expected = metrics.f1_score(actual, predicted, average="macro")
    assert (total.labels, total.metric("f1", average="macro").value) == (NAMES, pytest.approx(expected))


def test_the_rules_run_on_the_sum():
    first = ff.multilabel(actual=[["cat"], []], predicted=[["cat"], []])
    second = ff.multilabel(actual=[["dog"]], predicted=[["Cat", "dog", "dog"]])
    assert (first + second).table("cat") == {"tp": 1, "fn": 0, "fp": 1, "tn": 1}
    assert "repeated in its row" in " ".join((first + second).notes)


def test_missing_lists_are_saved(tmp_path):
    result = ff.multilabel(
        actual=[["a"], None, ["b"], []], predicted=[["a"], ["b"], None, []], missing="drop"
    )
    result.save(tmp_path / "r.fourfold")
    assert ff.load(tmp_path / "r.fourfold").to_dict() == result.to_dict()
    assert ((result + result).rows, ff.load(tmp_path / "r.fourfold", missing="empty").rows) == (
        (8, 4),
        (4, 4),
    )
    with pytest.raises(ff.InputError, match="no list in 1 row"):
        ff.load(tmp_path / "r.fourfold", missing=None)
    with pytest.raises(ff.InputError, match="does not take"):
        ff.load(tmp_path / "r.fourfold", positive="a")


@pytest.mark.parametrize("labels", [None, ["a"]])
def test_a_saved_file_holds_no_free_text(labels, tmp_path):
    secret = "the patient in bed four asked that nobody be told"
    result = ff.multilabel(
        actual=[["a"], []], predicted=[["a", secret], None], labels=labels, missing="empty"
    )
    result.save(tmp_path / "r.fourfold")
    with zipfile.ZipFile(tmp_path / "r.fourfold") as archive:
        assert b"patient" not in archive.read("fourfold.json")
    loaded = ff.load(tmp_path / "r.fourfold")
    assert loaded.to_dict() == result.to_dict()
    assert (loaded + result).tables.tolist() == (2 * result.tables).tolist()


@pytest.mark.parametrize("holder", ["columns", "frame", "csv", "parquet", "jsonl"])
def test_groups_against_scikit_learn(holder, tmp_path):
    make = texts if holder == "csv" else lists
    rows = pl.DataFrame(
        {"actual": make(ACTUAL), "predicted": make(PREDICTED), "desk": DESKS, "year": np.arange(120) % 2}
    )
    if holder == "columns":
        result = of("lists", by=[DESKS, np.arange(120) % 2])
    else:
        path = tmp_path / f"rows.{holder}"
        if holder != "frame":
            getattr(rows, f"write_{holder.replace('jsonl', 'ndjson')}")(path)
        result = ff.multilabel(rows if holder == "frame" else path, by=["desk", "year"])
    assert list(result.groups) == [("city", 0), ("city", 1), ("world", 0), ("world", 1)]
    for (desk, year), group in result.groups.items():
        own = np.logical_and(desk == DESKS, np.arange(120) % 2 == year)
        assert group.rows.used == own.sum()
        assert group["exact_match"].value == pytest.approx(
            metrics.accuracy_score(ACTUAL[own], PREDICTED[own])
        )
        assert group.metric("f1", average="micro").value == pytest.approx(
            metrics.f1_score(ACTUAL[own], PREDICTED[own], average="micro")
        )
    assert result.groups.to_frame(["f1[samples]"])["rows"].sum() == 120


def test_a_group_whose_rows_were_all_left_out():
    result = ff.multilabel(actual=[["a"], None, []], predicted=[["a"], ["a"], ["a"]], by=["x", "y", "z"])
    assert result.groups.rows == {"x": 1, "z": 1}
    assert result.groups["z"].table("a")["fp"] == 1


def test_the_page_and_its_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    of("lists", by=DESKS, level=0.9).save("first.html")
    page = (tmp_path / "first.html").read_text("utf-8")
    assert all(text in page for text in ("Exact-match ratio", "&lt;b&gt;", "world", "<svg"))
    code = html.unescape(re.search(r"import fourfold as ff.*?save\(.*?\)", page, re.DOTALL)[0])
    exec(code, {"actual": lists(ACTUAL), "predicted": lists(PREDICTED), "by": DESKS})
    assert (tmp_path / "report.html").read_text("utf-8") == page


def test_figures(tmp_path):
    result = of("lists", by=DESKS)
    for kind, text in (None, "F1, samples"), ("groups", "world"):
        result.save(tmp_path / "figure.svg", plot=kind)
        assert text in (tmp_path / "figure.svg").read_text("utf-8")
    with pytest.raises(ff.InputError, match="no one matrix"):
        result.plot("matrix")


def test_an_explanation_has_this_label_s_numbers():
    result = of("lists")
    table, explanation = result.table("law"), result.explain("recall", label="law")
    assert explanation.working.numbers == [table["tp"], table["tp"], table["fn"]]
    assert np.isnan(explanation.chance)


def test_the_command_saves_and_adds(tmp_path):
    rows = pl.DataFrame({"actual": texts(ACTUAL), "predicted": texts(PREDICTED), "desk": DESKS}).write_csv()
    for name in "a", "b":
        assert command("-", "--by", "desk", "-o", tmp_path / f"{name}.fourfold", text=rows).returncode == 0
    done = command(tmp_path / "a.fourfold", tmp_path / "b.fourfold", "--check", "f1[samples] > 0.99")
    assert (done.returncode, "240 rows read" in done.stdout, "world" in done.stdout) == (1, True, True)
