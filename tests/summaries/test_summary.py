"""The one summary: its codes, its keys, and score columns that are binned one by one."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import fourfold as ff
from fourfold.inputs.roles import MARGIN
from fourfold.summaries.keys import combine_keys

RNG = np.random.default_rng(0)
ACTUAL = RNG.integers(3, size=12_000)


def probabilities():
    odds = np.exp(RNG.normal(size=(len(ACTUAL), 3)) + 1.5 * np.eye(3)[ACTUAL])
    return odds / odds.sum(axis=1, keepdims=True)


FIRST, SECOND = probabilities(), probabilities()
ROWS = pl.DataFrame(
    {"actual": ACTUAL, "site": RNG.choice(["x", "y"], len(ACTUAL))}
    | {f"{model}_{at}": scores[:, at] for model, scores in (("a", FIRST), ("b", SECOND)) for at in range(3)}
)


@pytest.mark.parametrize("kind", [bool, np.uint8, np.int64, str])
@pytest.mark.parametrize("scored", [False, True])
def test_codes_have_one_width(kind, scored):
    labels = (ACTUAL == 1).astype(kind)
    result = ff.evaluate(
        actual=labels, predicted=labels, score=FIRST[:, 1] if scored else None, by=ACTUAL, cluster=ACTUAL
    )
    predictions = result.analysis.first
    for summary in result.analysis.recipe.summary, predictions.entries, predictions.cells:
        assert {codes.dtype for codes in summary.codes.values()} == {np.dtype(np.int32)}


def test_keys_are_combined_in_64_bits():
    codes = np.array([99_999], np.int32)
    assert combine_keys([codes, codes], [100_000, 100_000]).tolist() == [9_999_999_999]


def test_clusters_among_more_classes_than_32_bits_could_pair():
    actual = np.arange(50_000).repeat(2)
    predicted = np.where(np.arange(len(actual)) % 4, actual, actual[::-1])
    accuracy = ff.evaluate(actual=actual, predicted=predicted, cluster=np.arange(len(actual)) % 500)[
        "accuracy"
    ]
    assert accuracy.low < accuracy.value == 0.75 < accuracy.high


def test_each_margin_holds_the_scores_of_real_rows():
    result = ff.evaluate(ROWS, score="a_*", max_scores=20_000)
    scores = result.analysis.first.scores
    assert MARGIN in scores.entries.codes
    for position in range(3):
        own = scores.of_class(position)
        held = np.column_stack([own.actual, own.block[0]]).repeat(own.entries.rows, axis=0)
        real = np.column_stack([ACTUAL, scores.bins.floor(FIRST[:, position])])
        assert sorted(map(tuple, held.tolist())) == sorted(map(tuple, real.tolist()))


@pytest.mark.parametrize("prevalence", [None, {0: 0.7, 1: 0.2, 2: 0.1}])
def test_margins_give_the_values_and_intervals_of_whole_rows(prevalence):
    exact, binned = (
        ff.evaluate(ROWS, score="a_*", by="site", prevalence=prevalence, max_scores=most)
        for most in (None, 30_000)
    )
    assert binned.traits.is_binned
    for one, other in (exact, binned), (exact.groups["y"], binned.groups["y"]):
        np.testing.assert_array_equal(one.matrix, other.matrix)
        for text in "log_loss", "brier", "miscalibration", "roc_auc[micro]", "roc_auc[2]", "brier[1]":
            (wanted,), (found,) = one.look_up(text), other.look_up(text)
            assert found.value == pytest.approx(wanted.value, abs=2e-3)
            if text in ("log_loss", "roc_auc[2]", "brier[1]"):
                room = 2 * found.error_bound + 2e-3  # the value moves by the bound, and so does each limit
                assert [found.low, found.high] == pytest.approx([wanted.low, wanted.high], abs=room)


@pytest.mark.parametrize("threshold", [0.3, "f1"])
def test_examples_of_binned_columns_at_a_threshold(threshold):
    rows = ROWS.select(actual=pl.col("actual") == 1, p_False=1 - pl.col("a_1"), p_True="a_1")
    result = ff.evaluate(rows, score="p_*", threshold=threshold, max_scores=10_000)
    assert result.traits.is_binned
    assert len(result.examples()) == ((FIRST[:, 1] >= result.threshold) != (ACTUAL == 1)).sum()


@pytest.mark.parametrize("max_scores", [None, 40_000])
def test_a_model_with_all_scores_beside_one_with_a_single_score(max_scores):
    comparison = ff.compare(ROWS, score={"one": "a_1", "all": "b_*"}, positive=1, max_scores=max_scores)
    for name, scores in ("one", FIRST), ("all", SECOND):
        np.testing.assert_array_equal(
            comparison[name].matrix, metrics.confusion_matrix(ACTUAL == 1, scores[:, 1] >= 0.5)
        )
