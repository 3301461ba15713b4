"""Saved results."""

import json
import os
import subprocess
import sys
import uuid
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff
from tests.fixtures import version1, version2
from tests.splits import CASES, assert_same, sample

ROWS = sample()
FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.fourfold"


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "fourfold", *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("case", CASES)
def test_a_loaded_result_is_the_saved_one(case, path):
    columns, options = CASES[case]
    result = ff.evaluate(ROWS, **columns, **options)
    result.save(path)
    assert_same(ff.load(path), result)
    assert ff.load(path).columns == result.columns


@pytest.mark.parametrize(
    "classes",
    [
        [3, 2**70],
        [False, True],
        [0.5, np.inf],
        ["007", "7"],
        ["caf\xe9", "\udcff"],
        [date(2024, 2, 29), date(2025, 1, 1)],
        [datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 1, 0, 0, 0, 1, tzinfo=UTC)],
        [time(9), time(17, 30)],
        [timedelta(days=-1), timedelta(microseconds=1)],
        [Decimal("1.5"), Decimal("2.5")],
        [uuid.UUID(int=1), uuid.UUID(int=2)],
        [("a", 1), ("a", 2)],
        np.array([0.1, 0.2], np.float32),
    ],
    ids=ascii,
)
def test_label_types_survive(classes, path):
    actual = [classes[0], classes[1], classes[1], None, np.nan]
    result = ff.evaluate(actual=actual, predicted=[classes[0]] * 5, positive=classes[1], labels=classes)
    result.save(path)
    loaded = ff.load(path)
    assert [(type(label), label) for label in loaded.labels] == [(type(x), x) for x in result.labels]
    assert (loaded.positive, loaded.rows) == (result.positive, (5, 3))
    assert np.asarray((loaded + result).matrix).tolist() == [[2, 0], [4, 0]]


def test_a_type_that_would_be_lost_is_refused(path):
    colours = list(Enum("Colour", "red blue"))
    with pytest.raises(ff.InputError, match="its type, Colour, would be lost"):
        ff.evaluate(actual=colours, predicted=colours).save(path)
    assert not path.exists()


def test_order_costs_collapses_and_intervals_survive(path):
    grades = pd.Series(["mid", "low", "high"] * 9, dtype=pd.CategoricalDtype(["low", "mid", "high"], True))
    shares = pd.Series({"low": 0.5, "mid": 0.3, "high": 0.2})
    whole = ff.evaluate(actual=grades, predicted=grades.sort_values().to_numpy(), prevalence=shares)
    cost = {("low", "up"): np.int64(1), ("up", "low"): 2.5}
    for result in whole, whole.collapse({"up": {"mid", "high"}}, cost=cost).with_intervals("bootstrap", 200):
        result.save(path)
        assert_same(ff.load(path), result)
        assert (ff.load(path) + result).rows.used == 54


@pytest.mark.parametrize("name", version1.FILES)
def test_version_1_files_open(name):
    assert_same(ff.load(FIXTURES / name), version1.FILES[name]())


@pytest.mark.parametrize("name", version2.FILES)
def test_version_2_files_open(name):
    assert_same(ff.load(FIXTURES / name), version2.FILES[name]())


def test_bfloat16_in_version_2():
    """It holds the bfloat16 scores 0.1 and 0.7, of the classes 0 and 1."""
    assert ff.load(FIXTURES / "version2_bfloat16.fourfold", threshold=0.7)["tp"].value == 1


@pytest.mark.parametrize(("name", "expected"), version1.AT_ODDS_WITH_LATER_RULES.items())
def test_later_rules_refuse_no_version_1_file(name, expected, path):
    ff.load(FIXTURES / name).save(path)
    for result in ff.load(FIXTURES / name), ff.load(path):
        assert {metric: result[metric].value for metric in expected} == pytest.approx(expected)
        assert "private" not in str(result)


@pytest.mark.parametrize("name", version2.AT_ODDS_WITH_LATER_RULES)
def test_later_rules_refuse_no_version_2_file(name, path):
    before, options, after = version2.AT_ODDS_WITH_LATER_RULES[name]
    ff.load(FIXTURES / name).save(path)
    for result in ff.load(FIXTURES / name), ff.load(path), ff.load(FIXTURES / name, path):
        assert result["accuracy"].value == before
        assert any("would now be refused" in note for note in result.notes)
    settled = ff.load(path, **options)
    assert settled["accuracy"].value == after
    assert "refused" not in str(settled)


def test_a_new_shard_meets_the_rules_when_it_is_loaded(path):
    shard = ff.Accumulator()
    shard.update(actual=[0, 1, -100], predicted=[0, 1, 1])
    shard.save(path)
    with pytest.raises(ff.InputError, match="ignore="):
        ff.load(path)


def test_options_for_a_collapsed_result_name_its_merged_classes(path):
    animals, mapping = ff.evaluate(ROWS, actual="species", predicted="guess"), {"insect": ["ant", "bee"]}
    animals.collapse(mapping, positive="insect").save(path)
    options = dict(positive="cat", cost={"fn": 5, "fp": 1}, prevalence=0.1)
    merged = ROWS.with_columns(pl.col("species", "guess").replace(dict(ant="insect", bee="insect")))
    expected = ff.evaluate(merged, actual="species", predicted="guess", **options)
    ff.load(path, **options).save(path)
    for name in "recall", "precision", "cost":
        assert ff.load(path)[name].value == pytest.approx(expected[name].value)


@pytest.mark.parametrize("more", [{}, {"cluster": "person"}], ids=list)
def test_rows_of_no_weight_change_no_tuned_result(path, more):
    rows = ROWS.with_columns(mass=pl.col("times") * pl.col("mass"))
    options = dict(actual="sick", score="rounded", weight="mass", by="site", threshold="f1", **more)
    ff.evaluate(rows, **options).save(path)
    assert_same(ff.load(path), ff.evaluate(rows, **options))
    np.testing.assert_allclose(
        ff.load(path).matrix, ff.evaluate(rows.filter(pl.col("mass") > 0), **options).matrix
    )
    assert ff.load(path).groups.rows == dict(rows.group_by("site").len().rows())


def test_a_comparison_survives(path):
    result = ff.compare(ROWS, actual="sick", score=["risk", "rival"])
    result.save(path)
    assert_same(ff.load(path), result)


def test_shards_merge_in_python_and_on_the_command_line(tmp_path):
    columns = dict(actual="sick", score="risk")
    for sick, part in ROWS.partition_by("sick", as_dict=True).items():
        shard = ff.Accumulator(threshold="f1")  # one class alone has no best threshold
        shard.update(part, **columns)
        shard.save(tmp_path / f"{sick[0]}.fourfold")
    assert_same(ff.load(tmp_path / "*.fourfold"), ff.evaluate(ROWS, **columns, threshold="f1"))
    both, merged = sorted(tmp_path.iterdir()), tmp_path / "all.fourfold"
    done = command("evaluate", *both, "--threshold", "0.3", "--format", "json", "-o", merged)
    expected = ff.evaluate(ROWS, **columns, threshold=0.3)
    assert json.loads(done.stdout)["cells"] == expected.to_dict()["cells"]
    assert_same(ff.load(merged), expected)
    refused = command("evaluate", *both, "--by", "site")
    assert (refused.returncode, "does not take --by" in refused.stderr) == (2, True)


def test_options_that_need_the_rows_are_refused(path):
    ff.evaluate(ROWS, actual="sick", predicted="flag", score="risk").save(path)
    with pytest.raises(ff.InputError, match="`threshold=` does not apply"):
        ff.load(path, threshold=0.3)
    with pytest.raises(ff.InputError, match="is a saved result, not rows"):
        ff.evaluate(path)
    with pytest.raises(ff.InputError, match="cannot be saved as"):
        ff.evaluate(ROWS, actual="sick", predicted="flag", by="site").groups["north"].save(path)


def test_a_file_holds_no_path_and_no_trace_of_the_order_of_rows(tmp_path, path):
    contents = []
    for rows in ROWS, ROWS.reverse():
        rows.write_parquet(tmp_path / "private.parquet")
        ff.evaluate(tmp_path / "private.parquet", actual="sick", score="risk").save(path)
        contents.append(path.read_bytes())
    assert contents[0] == contents[1]
    with zipfile.ZipFile(path) as archive:
        assert not any(b"private" in archive.read(name) for name in archive.namelist())


def test_no_damage_passes_unseen(path):
    result = ff.evaluate(ROWS[:20], actual="sick", score="risk", weight="mass")
    result.save(path)
    whole, refused = path.read_bytes(), 0
    flipped = [whole[:at] + bytes([whole[at] ^ 0x11]) + whole[at + 1 :] for at in range(0, len(whole), 3)]
    for content in (*flipped, *(whole[:at] for at in range(0, len(whole), 50)), b"actual,predicted\n1,1\n"):
        path.write_bytes(content)
        try:
            assert ff.load(path)["brier"].value == pytest.approx(result["brier"].value)  # a time stamp, say
        except ff.InputError as error:
            refused += "is damaged" in str(error)
    assert refused > len(flipped) / 2


def rewrite(path, document=None, arrays=None):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["fourfold.json"] = json.dumps(json.loads(members["fourfold.json"]) | (document or {})).encode()
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            with archive.open(name, "w") as member:
                np.save(member, arrays[name]) if name in (arrays or ()) else member.write(content)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (dict(document={"version": 3}), "version 3 of the format.*Upgrade"),
        (dict(document={"keys": {}}), "damaged"),
        (dict(document={"models": ["a", "b"]}), "damaged"),
        (dict(arrays={"rows.npy": np.array([1, -1])}), "damaged"),
        (dict(arrays={"rows.npy": np.array([1, 1], object)}), "damaged"),
        (dict(arrays={"codes/actual.npy": np.array([0, 9], np.uint8)}), "damaged"),
    ],
)
def test_a_newer_or_inconsistent_file_is_refused(change, message, path):
    ff.evaluate(actual=[0, 1], predicted=[0, 1]).save(path)
    rewrite(path, **change)
    with pytest.raises(ff.InputError, match=message):
        ff.load(path)


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    ff.from_counts(tp=1, fp=2, fn=3, tn=4).save(path)

    def fail(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", fail)
    with pytest.raises(OSError, match="No space"):
        ff.from_counts(tp=9, fp=9, fn=9, tn=9).save(path)
    assert (ff.load(path).rows.used, list(path.parent.iterdir())) == (10, [path])
