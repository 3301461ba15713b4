"""Batches of class scores wait, and are read late. The answers are those of columns that are read at once."""

import pickle

import numpy as np
import pytest

import fourfold as ff
from fourfold.entrances import backlog
from fourfold.summaries import conversion, deferred

NAMES = ["accuracy", "f1[macro]", "roc_auc[macro]", "log_loss", "top_k_accuracy", "brier"]


def sample(classes, rows=600, kind="logits"):
    rng = np.random.default_rng(classes)
    actual = rng.integers(classes, size=rows)
    logits = (rng.normal(size=(rows, classes)) + 2 * np.eye(classes)[actual]).round(1)  # with ties
    probabilities = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    kinds = dict(logits=logits, probabilities=probabilities, logs=np.log(probabilities))
    return actual, (kinds | {"short": 0.9 * probabilities})[kind].astype(np.float32)


def by_columns(actual, table, **options):
    columns = {str(at): column for at, column in enumerate(table.T)}
    return ff.evaluate(actual=actual, score=columns, labels=range(table.shape[1]), **options)


def in_batches(actual, table, size=50, convert=np.asarray, **options):
    """From two buffers, which each batch overwrites."""
    total = ff.Accumulator(labels=range(table.shape[1]), **options)
    labels, scores = actual[:size].copy(), table[:size].copy()
    for start in range(0, len(actual), size):
        labels[:], scores[:] = actual[start : start + size], table[start : start + size]
        total.update(actual=labels, score=convert(scores))
    labels[:], scores[:] = 0, 0
    return total


def assert_same(result, expected):
    for name in NAMES:
        (found,), (wanted,) = result.look_up(name), expected.look_up(name)
        assert found.value == pytest.approx(wanted.value, rel=1e-12, nan_ok=True), name
        assert np.isfinite(found.value) or found.reason == wanted.reason
    assert (result.rows, result.notes) == (expected.rows, expected.notes)


@pytest.mark.parametrize("classes", [3, deferred.FEWEST_COLUMNS])
@pytest.mark.parametrize("kind", ["logits", "probabilities", "logs", "short"])
@pytest.mark.parametrize("options", [{}, {"logits": True}, {"threshold": "top"}, {"ignore": 1}], ids=str)
def test_batches_give_what_columns_give(classes, kind, options, monkeypatch):
    monkeypatch.setattr(backlog, "_MOST_BATCHES", 4)
    actual, table = sample(classes, kind=kind)
    if "ignore" in options:
        actual, options = np.where(actual == 1, -100, actual), {"ignore": -100}
    assert_same(in_batches(actual, table, **options).result(), by_columns(actual, table, **options))


@pytest.mark.parametrize("classes", [3, 40])
def test_logits_give_the_answers_and_the_loss_of_their_softmax(classes):
    actual, logits = sample(classes)
    result = in_batches(actual, logits, logits=True).result()
    losses = np.log(np.exp(logits, dtype=float).sum(axis=1)) - logits[np.arange(len(actual)), actual]
    assert result["accuracy"].value == (logits.argmax(axis=1) == actual).mean()
    assert result["log_loss"].value == pytest.approx(losses.mean())


@pytest.mark.parametrize("classes", [3, 40])
def test_no_softmax_is_computed_until_a_metric_needs_it(classes, monkeypatch):
    calls, softmax = [], conversion._softmax
    monkeypatch.setattr(conversion, "_softmax", lambda block: calls.append(block.shape) or softmax(block))
    actual, logits = sample(classes)
    actual[:10] = -100
    result = in_batches(actual, logits, logits=True, ignore=-100).result()
    assert (result["accuracy"].value > 0, calls) == (True, [])
    assert (result["log_loss"].value > 0, result["brier"].value > 0) == (True, True)
    assert calls == [(classes, 600)]


def test_a_bad_batch_is_refused_at_once_and_spoils_nothing():
    actual, table = sample(20, kind="probabilities")
    total = in_batches(actual, table)
    gap = table[:5].copy()
    gap[3, 7] = np.nan
    for labels, scores, message in [
        (actual[:5], gap, "row 3"),
        (actual[:5] + 20, table[:5], "labels="),
        (actual[:4], table[:5], "lengths differ"),
        (actual[:5], table[:5, :19], "19 columns"),
    ]:
        with pytest.raises(ff.InputError, match=message):
            total.update(actual=labels, score=scores)
    assert_same(total.result(), by_columns(actual, table))


def test_a_gap_among_whole_batches_can_count_as_wrong():
    actual, table = sample(20, kind="probabilities")
    table[333, 2] = np.nan
    assert_same(
        in_batches(actual, table, missing="wrong").result(), by_columns(actual, table, missing="wrong")
    )


def test_answers_outside_the_labels_are_refused_at_once():
    total = ff.Accumulator(labels=range(3))
    for _ in range(3):
        total.update(actual=np.array([0, 1]), predicted=np.array([0, 2]))
    with pytest.raises(ff.InputError, match="labels="):
        total.update(actual=np.array([0, 3]), predicted=np.array([0, 2]))
    assert np.asarray(total.result().matrix).tolist() == [[3, 0, 0], [0, 0, 3], [0, 0, 0]]


def test_waiting_scores_are_read_added_pickled_and_saved(tmp_path):
    actual, table = sample(20)
    first, second = (in_batches(actual[at], table[at], logits=True) for at in (slice(300), slice(300, 550)))
    early = second.result()
    second.update(actual=actual[550:], score=table[550:].astype(np.float32, order="F"))
    expected = by_columns(actual, table, logits=True)
    assert_same((first + second).result(), expected)
    assert_same((pickle.loads(pickle.dumps(first)) + second).result(), expected)
    assert_same(pickle.loads(pickle.dumps((first + second).result())), expected)
    (first + second).save(tmp_path / "all.fourfold")
    assert_same(ff.load(tmp_path / "all.fourfold"), expected)
    assert_same(early, by_columns(actual[300:550], table[300:550], logits=True))


def test_a_wide_table_is_copied_and_has_groups():
    actual, table = sample(20)
    by = np.arange(len(actual)) % 2
    expected = by_columns(actual, table, logits=True, by=by)
    result = ff.evaluate(actual=actual, score=table, labels=range(20), logits=True, by=by)
    table[:] = 0
    assert_same(result.groups[1], expected.groups[1])


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["bfloat16", "float16", "float32", "float64"])
def test_tensors_of_any_precision_that_need_grad(precision):
    torch = pytest.importorskip("torch")

    def convert(scores):
        return torch.from_numpy(scores).requires_grad_().to(getattr(torch, precision))

    actual, table = sample(20)
    rounded = convert(table).detach().double().numpy()
    result = in_batches(actual, table, convert=convert, logits=True).result()
    assert_same(result, by_columns(actual, rounded, logits=True))


@pytest.mark.slow
@pytest.mark.parametrize("more", [{}, {"weight": np.ones(50)}], ids=["bare", "weighted"])
def test_a_tensor_on_another_device_is_transferred_once(more):
    torch = pytest.importorskip("torch")
    transfers = []

    class Elsewhere(torch.Tensor):
        device = "cuda:0"

        @classmethod
        def __torch_function__(cls, function, types, arguments=(), keywords=None):
            if function.__name__ in ("cpu", "copy_"):
                transfers.append(tuple(arguments[-1].shape))
            result = super().__torch_function__(function, types, arguments, keywords)
            return result.as_subclass(torch.Tensor).clone() if function.__name__ == "cpu" else result

    actual, table = sample(20, rows=50, kind="probabilities")
    for options, score in ({"labels": range(20)}, table), ({"positive": 1}, table[:, 1]):
        total = ff.Accumulator(**options)
        transfers.clear()
        for _ in range(3):
            labels, scores = (torch.from_numpy(each).as_subclass(Elsewhere) for each in (actual, score))
            total.update(actual=labels, score=scores, **more)
        assert total.result().rows.used == 150
        assert sorted(transfers) == sorted([actual.shape, score.shape] * 3)
