"""Arrays, series and frames; and the law that no container or file format changes a result."""

import datetime
import enum
import functools
import io
import math
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from sklearn.metrics import confusion_matrix

import fourfold as ff
from fourfold.inputs.coded import BLOCK
from tests.holders import EVERYWHERE, FILES, cells, evaluate_in

SCALE = ["low", "mid", "high"]
PROBABILITIES = [[0.9, 0.1], [0.2, 0.8], [0.6, 0.4]]


def sample(kind, rows=60):
    rng = np.random.default_rng(0)
    actual, predicted = rng.integers(3, size=(2, rows))
    words, shares = np.array(["cat", "bär", "dog"]), rng.dirichlet([1, 1, 1], rows).round(6)
    labelled = dict(actual=words[actual], predicted=words[predicted])
    columns = {
        "weighted": labelled | dict(weight=rng.integers(1, 99, rows) / 8, count=rng.integers(1, 5, rows)),
        "clustered": dict(actual=actual % 2, predicted=predicted % 2, cluster=rng.integers(25, size=rows)),
        "grouped-score": dict(actual=actual > 0, score=shares[:, 0].round(2), by=words[predicted % 2]),
        "class-scores": dict(actual=words[actual]) | {f"p_{w}": shares[:, i] for i, w in enumerate(words)},
    }[kind]
    return {name: column.tolist() for name, column in columns.items()}


KINDS = ["weighted", "clustered", "grouped-score", "class-scores"]


def essence(result):
    """Some values with their intervals, which rest on every column."""
    each = {} if result.positive is not None else {"average": "macro"}
    estimates = [result["accuracy"], result.metric("f1", **each), *(g["mcc"] for g in result.groups.values())]
    if result.threshold is not None or result.metric("log_loss").value > 0:
        estimates += [result.metric("roc_auc", **each), result["log_loss"]]
    numbers = [[estimate.value, estimate.low, estimate.high] for estimate in estimates]
    return [result.labels, list(result.groups), result.rows, cells(result)], np.ravel(numbers).tolist()


@functools.cache
def expected(kind):
    exact, numbers = essence(evaluate_in("list", sample(kind)))
    return exact, pytest.approx(numbers, rel=1e-9, nan_ok=True)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("holder", EVERYWHERE)
def test_neither_the_holder_nor_the_order_of_rows_changes_anything(holder, kind):
    order = np.random.default_rng(len(holder)).permutation(60)
    shuffled = {name: [values[i] for i in order] for name, values in sample(kind).items()}
    assert essence(evaluate_in(holder, shuffled)) == expected(kind)


@pytest.mark.parametrize("kind", KINDS)
def test_splitting_into_files_of_all_formats_changes_nothing(tmp_path, kind):
    columns = sample(kind)
    for start, (name, save) in enumerate(FILES.items()):
        (tmp_path / f"part.{name}").write_bytes(save({n: v[start :: len(FILES)] for n, v in columns.items()}))
    named = {name: name for name in columns if not name.startswith("p_")}
    named |= {"score": "p_*"} if len(named) < len(columns) else {}
    assert essence(ff.evaluate(tmp_path / "part.*", **named)) == expected(kind)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([0, 1], "?"),
        ([-1, 1], "i1"),
        ([-128, 0, 127], "i1"),
        ([0, 255], "u1"),
        ([-1, 3, 255], "i8"),
        (range(12), ">i4"),
        (range(0, 900, 3), "f4"),
        ([-(2**62), 5, 2**62], "i8"),
        (range(300), "U3"),
        (["a", "ab", "ba", "é" * 9], "U9"),
    ],
    ids=str,
)
@pytest.mark.parametrize("rows", [500, 2 * BLOCK + 1])
def test_every_way_of_counting_agrees_with_a_plain_count(values, kind, rows):
    classes = np.array(values).astype(kind)
    codes = np.sort(np.random.default_rng(0).integers(len(classes), size=(2, rows)))[:, ::-1]
    codes[1] = np.roll(codes[1], rows // 3)  # sorted, so that later blocks bring new values
    result = ff.evaluate(actual=classes[codes[0]], predicted=classes[codes[1]], labels=classes)
    assert (np.asarray(result.matrix) == confusion_matrix(*codes, labels=range(len(classes)))).all()


@pytest.mark.parametrize("classes", [2, 200, 300])
@pytest.mark.parametrize("wrap", [pl.Series, pa.array, pd.Series], ids=["polars", "arrow", "pandas"])
def test_long_text_columns_with_late_and_missing_values(wrap, classes):
    codes = np.random.default_rng(0).integers(classes, size=(2, BLOCK + 9))
    codes[:, -3:] = classes
    names = pl.Series([f"class {number:03} of several" for number in range(classes + 1)])
    actual, predicted = (names.gather(each).to_list() for each in codes)
    result = ff.evaluate(actual=wrap([*actual, None]), predicted=wrap([*predicted, "none"]), na="label")
    assert (np.asarray(result.matrix) == confusion_matrix(*codes)).all()


@pytest.mark.parametrize(
    "column",
    [
        (0, 1, 1),
        iter([0, 1, 1]),
        {5: 0, 6: 1, 7: 1}.values(),
        [np.int8(0), Decimal(1), np.True_],
        [[0], [1], [1]],
        np.array([[0], [1], [1]]),
        scipy.sparse.csr_matrix([[0], [1], [1]]),
        pd.Index([0, 1, 1]),
        pd.DataFrame({"only": [0, 1, 1]}),
        pd.Series([0, 1, 1], dtype="Sparse[int]"),
        pl.DataFrame({"only": [0, 1, 1]}),
        pl.Series([0, 1, 1], dtype=pl.Int128),
        pa.table({"only": [0, 1, 1]}),
    ],
    ids=lambda column: type(column).__name__,
)
def test_other_columns(column):
    assert cells(ff.evaluate(actual=column, predicted=[0, 1, 0])) == {(0, 0): 1, (1, 0): 1, (1, 1): 1}


def test_classes_that_are_neither_text_nor_whole_numbers():
    colour = enum.Enum("Colour", "RED BLUE")
    days = [datetime.datetime(2020, 1, 1), datetime.datetime(2021, 1, 1)]
    for actual, predicted in [
        (list(colour), list(colour)),
        (pd.Series(days), pl.Series(days)),
        (np.array([b"a", b"b"]), ["a", "b"]),
        (pl.Series([0.1, 0.2, None], dtype=pl.Float32), [0.1, 0.2, 0.1]),
    ]:
        result = ff.evaluate(actual=actual, predicted=predicted)
        assert (len(result.labels), result["accuracy"].value) == (2, 1)


def ordered(values, levels=SCALE):
    return pd.Series(pd.Categorical(values, levels, ordered=True))


@pytest.mark.parametrize(
    "wrap",
    [
        ordered,
        lambda values: pa.array(ordered(values)),
        lambda values: pd.arrays.ArrowExtensionArray(pa.array(ordered(values))),
        lambda values: pl.Series(values, dtype=pl.Enum(SCALE)),
    ],
)
def test_an_ordered_categorical_is_a_scale(wrap):
    result = ff.evaluate(actual=wrap(["high", "low", "high"]), predicted=["high", "low", "low"])
    assert result.labels == SCALE
    assert result.metric("kappa", weighting="linear").value == pytest.approx(0.4)


@pytest.mark.parametrize(
    "score",
    [
        PROBABILITIES,
        np.array(PROBABILITIES, order="F"),
        scipy.sparse.csr_array(PROBABILITIES),
        pd.Series(PROBABILITIES),
        pl.Series(PROBABILITIES),
        pl.Series(np.array(PROBABILITIES)),
        pa.array(PROBABILITIES),
        pd.DataFrame(PROBABILITIES, columns=["z", "a"])[["a", "z"]],
        pl.DataFrame(PROBABILITIES, ["p_z", "p_a"], orient="row"),
        {"a": [0.1, 0.8, 0.4], "z": np.array([0.9, 0.2, 0.6])},
        [dict(zip("za", row, strict=True)) for row in PROBABILITIES],
    ],
    ids=lambda score: type(score).__name__,
)
def test_a_score_for_each_class(score):
    result = ff.evaluate(actual=list("zaa"), score=score, labels=["z", "a"])
    assert result["log_loss"].value == pytest.approx(-math.log(0.9 * 0.8 * 0.4) / 3)


def _as_parquet(records):
    content = io.BytesIO()
    pl.DataFrame(records).write_parquet(content)
    return io.BytesIO(content.getvalue())


@pytest.mark.parametrize(
    "wrap", [list, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.RecordBatch.from_pylist, _as_parquet]
)
def test_nested_fields(wrap):
    records = [
        {"actual": "a", "output": {"best": "a", "p": {"a": 0.75, "b": 0.25}}},
        {"actual": "b", "output": {"best": "a", "p": {"a": 0.5, "b": 0.5}}},
    ]
    result = ff.evaluate(wrap(records), predicted="output.best", score="output.p")
    assert [result["accuracy"].value, result["log_loss"].value] == pytest.approx([0.5, -math.log(0.375) / 2])


def test_frames_name_their_columns_in_many_ways():
    rows = [[0, 0], [1, 1], [1, 0]]
    levels = pd.MultiIndex.from_product([["run"], ["y", "p"]])
    for frame, actual, predicted in [
        (pd.DataFrame(rows), 0, 1),
        (pd.DataFrame(rows, columns=levels), ("run", "y"), ("run", "p")),
        (pd.DataFrame(rows, columns=["Y True", "x"]), None, np.array([0, 1, 0])),
        (np.rec.fromrecords(rows, names="y_true,y_pred"), None, None),
        ({"gold": [0, 1, 1], "pred": [0, 1, 0]}, None, None),
    ]:
        assert ff.evaluate(frame, actual=actual, predicted=predicted)["recall"].value == 0.5


def test_tensors():
    torch = pytest.importorskip("torch")
    actual, score = torch.tensor([0, 1, 1]), torch.tensor([0.25, 0.75, 0.375], requires_grad=True)
    both = torch.stack([1 - score, score], 1)
    for options in [
        dict(score=score),
        dict(score=score.bfloat16()[:, None], weight=torch.ones(3)),
        dict(score=list(score)),
        dict(score=both, labels=torch.arange(2), positive=torch.tensor(1)),
        dict(predicted=list(both.argmax(1))),
    ]:
        assert cells(ff.evaluate(actual=actual, **options)) == {(0, 0): 1, (1, 0): 1, (1, 1): 1}


@pytest.mark.parametrize("wrap", [np.array, pd.Series, pl.Series, pa.array])
def test_a_score_meets_its_threshold_in_its_own_precision(wrap):
    assert ff.evaluate(actual=[0, 1], score=wrap(np.array([0.1, 0.7], "f4")), threshold=0.7)["tp"].value == 1


def test_a_result_keeps_nothing_that_the_caller_can_change():
    actual, score, weight = np.array([0, 1, 1]), np.array([0.1, 0.9, 0.4]), np.ones(3)
    result = ff.evaluate(actual=actual, score=score, weight=weight)
    actual[:], score[:], weight[:] = 0, 0, 7
    assert (result["roc_auc"].value, result["tp"].value) == (1, 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (dict(predicted=[0, 1]), "`actual` has 3 rows and `predicted` has 2"),
        (dict(predicted=[0, 1, 1], weight=[1]), "`weight` has 1"),
        (dict(predicted=pd.Series([0, 1, 1])[::-1]), "different pandas indexes"),
        (dict(score=pd.DataFrame(PROBABILITIES)[::-1]), "different pandas indexes"),
        (dict(predicted=np.eye(3)), "argmax"),
        (dict(predicted={0, 1, 2}), "must be a list"),
        (dict(predicted=[[0, 1], [1], [1]]), "holds lists"),
        (dict(predicted="guess"), "no file or frame"),
        (dict(score=PROBABILITIES), "`labels=` must name 2 classes"),
        (dict(score=np.ma.masked_less(PROBABILITIES, 0.15), labels=[0, 1]), "missing score in row 0"),
        (dict(score=["0.1", "NA", "0.9"]), "missing score in row 1"),
        (dict(score=[0.1, "high", 0.9]), "'high' in row 1"),
        (dict(score=np.array([1, 2, "NaT"], "m8[s]")), "real numbers"),
        (dict(actual=["a", "a"], score={"a": [1, 0.4]}), "`positive=`"),
        (dict(actual=ordered(SCALE), predicted=ordered(SCALE, SCALE[::-1])), "different orders"),
        (dict(actual=[], predicted=[]), "no rows"),
        (dict(data=np.zeros(3)), "must be a file or a frame"),
        (dict(data=pl.DataFrame({"a": [{"b": 1}], "a.b": [1]})), "both named 'a.b'"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ff.InputError, match=cause):
        ff.evaluate(**{"actual": pd.Series([0, 1, 1])} | options)


@pytest.mark.parametrize(
    "wrap",
    [
        list,
        lambda scores: np.ma.array(scores, mask=[0, 0, 1]),
        lambda scores: pd.Series([*scores[:2], None], dtype="Float32"),
        lambda scores: pd.Series([*scores[:2], None], dtype="float32[pyarrow]"),
        lambda scores: [*scores[:2], None],
    ],
    ids=["scalars", "masked", "nullable", "arrow", "scalars with a gap"],
)
def test_no_container_widens_a_score(wrap):
    score = wrap(np.array([0.1, 0.7, 0.2], "f4"))
    assert ff.evaluate(actual=[0, 1, 0], score=score, threshold=0.7, missing="drop")["tp"].value == 1


def test_scores_of_two_precisions_both_meet_the_threshold(tmp_path):
    for kind in pl.Float32, pl.Float64:
        pl.DataFrame({"actual": [0, 1], "score": pl.Series([0.1, 0.7], dtype=kind)}).write_parquet(
            tmp_path / f"{kind}.parquet"
        )
    result = ff.evaluate(tmp_path, threshold=0.7)
    assert (result["tp"].value, len(result.examples(actual=1, predicted=1))) == (2, 2)


@pytest.mark.parametrize("kind", ["bfloat16", "float16", "float32"])
@pytest.mark.parametrize("threshold", [0.1, 0.3, 0.7, 0.955])
def test_a_tensor_meets_the_threshold_as_it_does_in_pytorch(tmp_path, kind, threshold):
    torch = pytest.importorskip("torch")
    score = (torch.arange(1, 1000) / 1000).to(getattr(torch, kind)).requires_grad_()
    both, actual = torch.stack([1 - score, score], 1), np.ones(999, int)
    flagged = int((score >= torch.tensor(threshold, dtype=score.dtype)).sum())
    for form in score, list(score), both, list(both), [list(row) for row in both], {0: 1 - score, 1: score}:
        total = ff.Accumulator(labels=[0, 1], threshold=threshold)
        total.update(actual=actual, score=form)
        (total + total).save(tmp_path / "twice.fourfold")
        assert total.result()["tp"].value == flagged == ff.load(tmp_path / "twice.fourfold")["tp"].value / 2
    result = ff.evaluate({"actual": actual, "score": score}, threshold=threshold)
    assert (
        result.curve("thresholds", thresholds=[threshold])["tp"].item()
        == flagged
        == 999 - len(result.examples())
    )
    assert result["brier"].value == pytest.approx((1 - score.detach().double()).square().mean().item())
