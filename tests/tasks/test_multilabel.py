import itertools
import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from multilabel_coverage import SETTINGS, calibration, population
from scipy import sparse
from sklearn import metrics

import fourfold as ff

NAMES = ["art", "law", "tax"]
ACTUAL = [["art", "law"], ["tax"], [], ["law", "tax"], [], ["art"]]
PREDICTED = [["art"], ["law"], ["art"], ["tax", "law"], [], []]
TABLES = [[[3, 1], [1, 1]], [[3, 1], [1, 1]], [[4, 0], [1, 1]]]


def matrices(rows=300, labels=6, seed=0):
    rng = np.random.default_rng(seed)
    actual = rng.random((rows, labels)) < np.linspace(0.1, 0.5, labels)
    return actual, actual ^ (rng.random(actual.shape) < 0.15)


def of(actual, predicted, **options):
    return ff.multilabel(actual=actual, predicted=predicted, **options)


def flags(lists):
    return np.array([[name in row for name in NAMES] for row in lists], int)


def joined(lists, mark=";"):
    return [mark.join(row) for row in lists]


def assert_is_the_example(result):
    assert (result.labels, result.tables.tolist(), result.rows.used) == (NAMES, TABLES, 6)
    assert result["exact_match"].counts == (2, 6)


@pytest.mark.parametrize("seed", range(4))
def test_values_match_scikit_learn(seed):
    actual, predicted = matrices(seed=seed)
    predicted[:, 0] &= bool(seed % 2)
    actual[:, 1] &= seed < 2
    result = of(actual, predicted)
    np.testing.assert_array_equal(result.tables, metrics.multilabel_confusion_matrix(actual, predicted))
    assert result["exact_match"].value == pytest.approx(metrics.accuracy_score(actual, predicted))
    assert result["hamming_loss"].value == pytest.approx(metrics.hamming_loss(actual, predicted))
    some = (actual | predicted).any(axis=1)
    for name, options in (
        ("recall", {}),
        ("precision", {}),
        ("f1", {}),
        ("jaccard", {}),
        ("fbeta", {"beta": 3}),
    ):
        theirs = getattr(metrics, f"{name}_score")
        for how in "macro", "micro", "weighted", "samples":
            expected = theirs(actual[some], predicted[some], average=how, zero_division=0, **options)
            estimate = result.metric(name, average=how, **options)
            assert estimate.value == pytest.approx(expected)
            assert 0 <= estimate.low < estimate.value < estimate.high <= 1


def test_each_label_is_a_binary_evaluation():
    actual, predicted = matrices()
    result, alone = of(actual, predicted), ff.evaluate(actual=actual[:, 2], predicted=predicted[:, 2])
    for name in [*(metric.name for metric in result.metrics), "mcc", "accuracy"]:
        ours, theirs = result.metric(name, label=2), alone.metric(name, label=True)
        np.testing.assert_allclose([ours.value, ours.low, ours.high], [theirs.value, theirs.low, theirs.high])
    each = [metrics.matthews_corrcoef(*pair) for pair in zip(actual.T, predicted.T, strict=True)]
    assert result.metric("mcc", average="macro").value == pytest.approx(np.mean(each))


FORMS = {
    "lists": lambda rows: rows,
    "sets": lambda rows: [*map(set, rows)],
    "generator": lambda rows: map(tuple, rows),
    "pandas": pd.Series,
    "pandas arrays": lambda rows: pa.array(rows).to_pandas(),
    "polars": pl.Series,
    "frame of lists": lambda rows: pd.DataFrame({"tags": rows}),
    "frame of text": lambda rows: pl.DataFrame({"tags": joined(rows)}),
    "arrow": lambda rows: pa.chunked_array([rows[:2], rows[2:]]),
    "text": joined,
    "spaced text": lambda rows: pl.Series(joined(rows, " ; ")),
    "text with nulls": lambda rows: pd.Series([cell or None for cell in joined(rows)]),
    "json text": lambda rows: [*map(json.dumps, rows)],
    "python text": lambda rows: [str(set(row)) for row in rows],
    "numpy text": lambda rows: [str(np.array(row)) for row in rows],
    "postgres text": lambda rows: [f"{{{cell}}}" for cell in joined(rows, ",")],
    "array": flags,
    "floats": lambda rows: np.asfortranarray(flags(rows), float),
    "nested flags": lambda rows: flags(rows).tolist(),
    "polars array": lambda rows: pl.Series(flags(rows)),
    "flags as text": lambda rows: [*map(str, flags(rows))],
    "sparse": lambda rows: sparse.coo_matrix(flags(rows)),
    "frame": lambda rows: pd.DataFrame(flags(rows), columns=NAMES)[NAMES[::-1]],
    "boolean frame": lambda rows: pl.DataFrame(flags(rows) > 0, NAMES, orient="row"),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_containers(form):
    assert_is_the_example(of(form(ACTUAL), form(PREDICTED), labels=NAMES))
    assert_is_the_example(of(ACTUAL, form(PREDICTED), labels=NAMES))


def test_columns_bind_by_name():
    actual = pd.DataFrame(flags(ACTUAL), columns=NAMES)
    predicted = pd.DataFrame(flags(PREDICTED), columns=NAMES)[NAMES[::-1]]
    assert_is_the_example(of(actual, predicted))
    assert_is_the_example(of(actual, flags(PREDICTED)))
    assert_is_the_example(of(actual.add_prefix("true_"), predicted.add_prefix("pred_")))
    whole = actual.join(predicted.add_suffix("_hat"))
    assert_is_the_example(ff.multilabel(whole, actual="*", predicted="*_hat"))


def write(frame, path):
    if path.suffix in (".csv", ".xlsx"):
        frame = frame.with_columns(pl.col(pl.List(pl.String)).list.join("|"))
    writers = {".xlsx": "excel", ".jsonl": "ndjson", ".arrow": "ipc"}
    getattr(frame, f"write_{writers.get(path.suffix, path.suffix[1:])}")(path)
    return path


SUFFIXES = [".csv", ".xlsx", ".parquet", ".arrow", ".json", ".jsonl"]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("others", [{}, {"id": range(6)}])
def test_files_of_lists(tmp_path, suffix, others):
    frame = pl.DataFrame({**others, "y_true": ACTUAL, "y_pred": PREDICTED})
    assert_is_the_example(ff.multilabel(write(frame, tmp_path / f"all{suffix}")))
    assert_is_the_example(ff.multilabel(frame.lazy()))
    write(frame[:1], tmp_path / f"part1{suffix}")
    write(frame[1:], tmp_path / f"part2{suffix}")
    assert_is_the_example(ff.multilabel(tmp_path / f"part*{suffix}"))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_files_of_indicators(tmp_path, suffix):
    names = [f"{side}_{name}" for side in ("true", "pred") for name in NAMES]
    frame = pl.DataFrame(np.hstack([flags(ACTUAL), flags(PREDICTED)]), names, orient="row")
    path = write(
        frame.with_columns(pl.col("pred_law") > 0, guess=pl.Series(PREDICTED)), tmp_path / f"a{suffix}"
    )
    assert_is_the_example(ff.multilabel(path, actual="true_*", predicted="pred_*"))
    assert_is_the_example(ff.multilabel(path, actual="true_*", predicted="guess"))
    with pytest.raises(ff.InputError, match=r"No column matches 'p_\*'(?! for `score)"):
        ff.multilabel(path, actual="true_*", predicted="p_*")


@pytest.mark.parametrize("suffix", [".parquet", ".json", ".jsonl"])
def test_awkward_labels_in_files(tmp_path, suffix):
    labels = ["007", "7", 'a "b", c', "café", "it's; [x]", "o\\n"]
    frame = pl.DataFrame({"actual": [labels, None, labels], "predicted": [labels, labels, []]})
    result = ff.multilabel(write(frame, tmp_path / f"a{suffix}"))
    assert (result.labels, tuple(result.rows)) == (labels, (3, 2))


def test_spelling():
    result = of([["Cat", " dog", "dog"], ["1", None]], [["cat"], ["dog ", 1.0]])
    assert result.labels == ["1", "Cat", "dog"]
    assert result.table("dog") == {"tp": 0, "fn": 1, "fp": 1, "tn": 0}
    assert result.table("cat")["tp"] == result.table(1)["tp"] == 1
    assert any("counted once" in note for note in result.notes)
    assert of(["New York", "Rome"], ["Rome", ""], separator=";").labels == ["New York", "Rome"]
    assert of(["a b", "b"], ["a", "NA"], separator=" ", na="missing").labels == ["a", "b"]


def test_lists_of_numbers_are_labels_unless_they_are_flags():
    assert of([[0, 1], [1, 0]], [[1], [0, 1]]).table(0) == {"tp": 1, "fn": 1, "fp": 0, "tn": 0}
    assert of([[0, 1], [1, 0]], [[1, 1], [0, 0]]).table(0) == {"tp": 0, "fn": 1, "fp": 1, "tn": 0}


def test_missing_lists():
    actual, predicted = [["a"], None, ["a"], ["b"]], [["a"], ["a"], np.nan, ["b"]]
    with pytest.raises(ff.InputError, match="first in row 2"):
        of(actual, predicted)
    assert of(actual, predicted, missing="drop")["exact_match"].counts == (2, 2)
    assert of(actual, predicted, missing="empty")["exact_match"].counts == (2, 4)


def test_a_stray_label_is_an_error_but_does_not_dilute_the_macro_average():
    result = of([["a"], ["b"]], [["a", "junk"], ["b"]])
    assert result.metric("f1", average="macro").value == 1
    assert result.metric("precision", average="micro").value == pytest.approx(2 / 3)
    assert "never actual" in result.notes[0]


def test_input_is_not_kept_or_changed():
    actual, predicted = (sparse.csr_array(each) for each in matrices())
    before, result = actual.copy(), of(actual, predicted)
    assert (actual != before).nnz == 0
    actual.indices[:] = 0
    np.testing.assert_array_equal(result.tables, of(before, predicted).tables)


@pytest.mark.parametrize("at_a_time", [5, 1 << 22])
def test_confusions(monkeypatch, at_a_time):
    monkeypatch.setattr("fourfold.tasks.multilabel.outcomes._PAIRS_AT_A_TIME", at_a_time)
    actual, predicted = matrices(600)
    actual[:200, [0, 3]], predicted[:200, [0, 3]] = [True, False], [False, True]
    missed, spurious, result = actual & ~predicted, predicted & ~actual, of(actual, predicted)
    counts = {(i, j): (missed[:, i] & spurious[:, j]).sum() for i, j in itertools.permutations(range(6), 2)}
    every = result.confusions(None)
    assert {row[:2]: row[2] for row in every.rows()} == {pair: n for pair, n in counts.items() if n}
    first = 0, 3, counts[0, 3], missed[:, 0].sum() * spurious[:, 3].mean(), counts[0, 3] / missed[:, 0].sum()
    assert every.row(0) == pytest.approx(first)
    for n in 0, 1, 7:
        assert result.confusions(n).equals(every.head(n))


@pytest.mark.parametrize("interval", [None, "bootstrap"])
def test_copied_labels_add_no_certainty(interval):
    once = matrices(labels=2)
    results = of(*once), of(*(np.tile(each, 20) for each in once))
    for name, how in ("f1", "micro"), ("f1", "macro"), ("recall", "samples"), ("hamming_loss", None):
        one, other = (each.metric(name, average=how, interval=interval) for each in results)
        assert other.high - other.low == pytest.approx(one.high - one.low, rel=0.1)


def test_bootstrap_is_that_of_rows():
    actual, predicted = matrices()
    rows = np.random.default_rng(0).integers(300, size=(4000, 300))
    drawn = 2 * (actual & predicted).sum(1)[rows].sum(1) / (actual.sum(1) + predicted.sum(1))[rows].sum(1)
    estimate = of(actual, predicted).metric("f1", average="micro", interval="bootstrap")
    assert [estimate.low, estimate.high] == pytest.approx(np.quantile(drawn, [0.025, 0.975]), abs=0.004)


def test_intervals_cover():
    rows, *shape = SETTINGS["50 rows, 5 labels, few errors"]
    found = calibration(rows, *population(*shape, rows=20_000), 100)
    assert min(each.coverage for each in found.values()) >= 0.9


def test_a_perfect_sample_is_not_certain():
    actual, _ = matrices(40)
    result = of(actual, actual)
    assert result["hamming_loss"].high > 0.01
    assert all(result.metric("f1", average=how).low < 0.98 for how in ("micro", "macro", "samples"))


@pytest.mark.parametrize(
    "pair",
    [
        ([["a"]], [["a"]]),
        ([[], []], [["a"], []]),
        ([["a"], ["a"]], [[], []]),
        (np.zeros((3, 2)), np.zeros((3, 2))),
        (np.ones((3, 2)), np.ones((3, 2))),
    ],
)
def test_edges_have_a_value_or_a_reason(pair):
    result = of(*pair)
    assert "Exact-match" in repr(result)
    for each in json.loads(json.dumps(result.to_dict(), allow_nan=False))["metrics"]:
        assert each["reason"] or float(each["low"]) <= float(each["value"]) <= float(each["high"])


def test_results_travel():
    result = of(*matrices())
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    assert repr(pickle.loads(pickle.dumps(result["hamming"]))) == repr(result["Hamming loss"])
    assert len(result.to_frame()) == len(result.to_dict()["metrics"])
    assert result.check("exact_match.low >= 20%", "f1[samples] > 0.5", "hamming_loss <= 0.2")
    assert not result.check("recall[0] >= 0.99")


@pytest.mark.parametrize(
    ("actual", "predicted", "options", "cause"),
    [
        (np.eye(3), np.eye(3) * 0.7, {}, r"0\.7 in row 0"),
        (np.eye(2), sparse.csr_array([[0, 0], [0, 2]]), {}, "2 in row 1"),
        (np.eye(2), np.full((2, 2), np.nan), {}, "nan in row 0"),
        (np.eye(2), pd.DataFrame({"a": [1, None], "b": [0, 1]}), {}, "under 'a'"),
        (np.eye(2), [[0.9, 0.2], [0.1, 0.8]], {}, "`score=`"),
        (np.eye(2), np.eye(3), {}, "lengths differ"),
        (np.eye(2), np.eye(2, 3), {}, "widths differ"),
        (np.eye(2), np.eye(2), {"labels": NAMES}, "names 3"),
        (np.ones((2, 2, 2)), np.eye(2), {}, "two dimensions"),
        ([[1, 0, 1], [0, 1]], np.eye(2, 3), {}, "differ in length"),
        (ACTUAL, flags(PREDICTED), {}, "Convert one"),
        (ACTUAL, PREDICTED, {"labels": ["art"]}, "must be in"),
        (pd.DataFrame({"a": [1], "b": [1]}), pd.DataFrame({"a": [1], "c": [1]}), {}, "different columns"),
        (pd.Series(ACTUAL), pd.Series(PREDICTED)[::-1], {}, "indexes"),
        ([["a"], "b"], [["a"], ["b"]], {}, "needs a list"),
        ([[["a"]]], [["a"]], {}, "within"),
        ([{"a": 1}], [["a"]], {}, "needs a list"),
        (["a;b", "a,b"], ["a", "b"], {}, "separator"),
        (["a b"], ["a"], {}, "one label or several"),
        (["['a', 'b']", "a"], ["a", "b"], {}, "both lists"),
        (["['a' ... 'z']"], ["a"], {}, "not a whole list"),
        (["a", "NA"], ["a", "a"], {}, "missing value or a class"),
        ([["Cat"], ["cat"]], [[], []], {}, "letter case"),
        ([], [], {}, "nothing to evaluate"),
        ([[]], [[]], {}, "no row has a label"),
        ("tags", "guesses", {}, "a file or a frame"),
        (ACTUAL, PREDICTED, {"missing": "wrong"}, "'empty' or 'drop'"),
    ],
)
def test_refusals(actual, predicted, options, cause):
    with pytest.raises(ff.InputError, match=cause):
        of(actual, predicted, **options)


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("accuracy", {}, "exact_match"),
        ("roc_auc", {"average": "macro"}, "needs scores"),
        ("exact_match", {"label": "art"}, "whole rows"),
        ("f1", {"label": "sport"}, "not a class"),
        ("recall", {"average": "micro", "interval": "exact"}, "plain share"),
    ],
)
def test_bad_questions(name, arguments, cause):
    with pytest.raises(ff.InputError, match=cause):
        of(ACTUAL, PREDICTED).metric(name, **arguments)


def command(*arguments, text=None):
    line = [sys.executable, "-m", "fourfold", "multilabel", *map(str, arguments)]
    return subprocess.run(line, input=text, capture_output=True, text=True)


def test_command(tmp_path):
    text = "id,actual,predicted\n1,=a;<b>,=a\n2,<b>,=a\n3,,\n"
    outputs = [word for kind in ("json", "csv", "md") for word in ("-o", tmp_path / f"out.{kind}")]
    done = command(
        "-", "--metric", "fbeta[samples,beta=3]", "--check", "exact_match>=0.5", *outputs, text=text
    )
    assert done.returncode == 1
    assert "F-beta, samples, beta 3" in done.stdout
    assert "Failed: exact_match>=0.5" in done.stderr
    document = json.loads((tmp_path / "out.json").read_text())
    assert document["tables"][0] == {"label": "<b>", "tp": 0, "fn": 2, "fp": 0, "tn": 1}
    assert document["metrics"][-1]["options"] == {"beta": 3}
    assert "\nrecall,'=a," in (tmp_path / "out.csv").read_text()
    assert "<b>" not in (tmp_path / "out.md").read_text()


def test_command_keeps_its_input(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("actual,predicted\na;b,a\n")
    done = command(path, "-o", path)
    assert (done.returncode, path.read_text()) == (2, "actual,predicted\na;b,a\n")
    assert "is the input" in done.stderr


@pytest.mark.parametrize(
    "rows", [[["a", "b"], ["a"]], np.array([[1, 1], [0, 1]])], ids=["lists", "indicators"]
)
def test_evaluate_points_here(rows):
    with pytest.raises(ff.InputError, match="multilabel"):
        ff.evaluate(actual=rows, predicted=rows)
