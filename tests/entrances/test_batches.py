"""Any split and order of the rows gives what one call does."""

import copy
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import pairwise
from multiprocessing import get_context

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier

import fourfold as ff
from fourfold.analysis import prepare
from tests.splits import CASES, assert_same, sample

ROWS = sample()


def accumulated(batches, **options):
    total = ff.Accumulator(**options)
    for batch in batches:
        total.update(**batch)
    return total


@pytest.mark.parametrize("case", CASES)
def test_any_split_and_order_gives_the_one_call_answer(case):
    columns, options = CASES[case]
    expected = ff.evaluate(ROWS, **columns, **options)
    # Sorted by class, so that classes come late; with an empty batch and one of a single row.
    ordered = ROWS.sort(columns["actual"], descending=True)
    edges = [0, 0, 1, 30, 31, 200, 390, len(ROWS)]
    batches = [dict(data=ordered[a:b], **columns) for a, b in pairwise(edges)]
    assert_same(accumulated(batches, **options).result(), expected)
    assert_same(sum(accumulated([batch], **options) for batch in batches[::-1]).result(), expected)
    first, second = (ff.evaluate(part, **columns, **options) for part in (ROWS[150:], ROWS[:150]))
    assert_same(first + second, expected)


def test_many_batches_agree_with_scikit_learn_and_stay_small():
    rng = np.random.default_rng(0)
    actual = rng.integers(2, size=(3000, 200))
    score = (rng.random(actual.shape) * 0.7 + 0.3 * actual).round(3)
    total = accumulated(dict(actual=a, score=s) for a, s in zip(actual, score, strict=True))
    assert repr(total) == "<Accumulator of 600,000 rows>"
    assert len(pickle.dumps(total)) < 16 * actual.size / 2
    result = total.result()
    assert result["roc_auc"].value == pytest.approx(metrics.roc_auc_score(actual.ravel(), score.ravel()))
    assert (
        np.asarray(result.matrix).tolist()
        == metrics.confusion_matrix(actual.flat, score.ravel() >= 0.5).tolist()
    )


def test_small_batches_of_integers_that_wait_to_be_counted_are_never_lost():
    rng, total = np.random.default_rng(0), ff.Accumulator()
    actual, predicted = rng.integers(-2, np.arange(1, 301)[:, None], (2, 300, 16))
    reused = np.empty(16, np.int16)
    for truth, reused[:] in zip(actual, predicted, strict=True):
        total.update(actual=truth, predicted=reused)
    with pytest.raises(ff.InputError, match="lengths differ"):
        total.update(actual=actual[0], predicted=reused[1:])
    expected = metrics.confusion_matrix(actual.ravel(), predicted.ravel())
    for each in pickle.loads(pickle.dumps(total)), total + ff.Accumulator(), total:
        assert (np.asarray(each.result().matrix) == expected).all()


def test_label_rules_run_on_the_merged_summary():
    batches = [(["Cat", "dog"], ["cat ", "NA"]), (["NA", None], ["DOG", "dog"])]
    result = accumulated((dict(actual=a, predicted=p) for a, p in batches), na="label").result()
    assert_same(
        result,
        ff.evaluate(actual=["Cat", "dog", "NA", None], predicted=["cat ", "NA", "DOG", "dog"], na="label"),
    )
    assert result.labels == ["Cat", "NA", "dog"]


def test_a_result_can_be_read_between_batches_and_the_caller_may_reuse_its_arrays():
    actual, score, total = np.array([0, 1]), np.array([0.2, 0.9]), ff.Accumulator()
    total.update(actual=actual, score=score)
    before = total.result()
    score[:] = 0.95, 0.1
    total.update(actual=actual, score=score)
    actual[:] = 7
    assert (before["roc_auc"].value, total.result()["roc_auc"].value) == (1, 0.25)
    total.reset()
    with pytest.raises(ff.InputError, match="nothing to evaluate"):
        total.result()


def test_score_columns_bind_by_name():
    names = ["ant", "bee", "cat"]
    batches = [
        dict(actual=part["species"], score={name: part[f"p_{name}"] for name in order})
        for part, order in ((ROWS[:200], names), (ROWS[200:], names[::-1]))
    ]
    expected = ff.evaluate(actual=ROWS["species"], score={name: ROWS[f"p_{name}"] for name in names})
    assert_same(accumulated(batches).result(), expected)
    assert_same(ff.evaluate(**batches[1]) + ff.evaluate(**batches[0]), expected)


def test_the_order_of_categories_survives_an_empty_batch():
    scale = pd.CategoricalDtype(["low", "mid", "high"], ordered=True)
    grades = pd.Series(["high", "low", "mid"], dtype=scale)
    batches = [dict(actual=[], predicted=[]), *[dict(actual=grades, predicted=grades)] * 2]
    assert accumulated(batches).result().labels == ["low", "mid", "high"]


GOOD = dict(actual=np.array([0, 1, 1]), predicted=np.array([0, 1, 0]))


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        (dict(actual=np.array([0, 1]), predicted=np.array([0])), "lengths differ"),
        (dict(actual=[0, 1], predicted=[0, None]), "missing prediction in row 1"),
        (dict(actual=np.array([0, 2]), predicted=np.array([0, 1])), "must be in `labels=`"),
        (dict(actual=[0, 1], predicted=[0, 1], count=[1, -1]), "`count=`"),
        (dict(actual=[0, 1], predicted=[0, 1], weight=[1, 2]), "differ in having `weight=`"),
        (dict(actual=[0, 1], predicted=[0, 1], by=["a", "b"]), "differ in having `by=`"),
        (dict(actual=[0, 1], score=[0.1, 0.8]), "differ in having `predicted=` and `score=`"),
        (dict(actual=[0, 1], score=[0.1, np.nan]), "missing score in row 1"),
    ],
)
def test_a_refused_batch_leaves_the_state_as_it_was(batch, message):
    total = accumulated([GOOD], labels=[0, 1])
    with pytest.raises(ff.InputError, match=message):
        total.update(**batch)
    assert_same(total.result(), ff.evaluate(**GOOD, labels=[0, 1]))


def test_rows_that_will_be_left_out_cause_no_refusal():
    batch = dict(actual=[None, "NA", "YES"], predicted=[None, None, "no"])
    assert accumulated([batch], labels=["no", "yes"]).result().rows == (3, 1)


def test_other_score_columns_are_refused():
    total = accumulated([dict(actual=["a", "b"], score={"a": [1, 0], "b": [0, 1]})])
    with pytest.raises(ff.InputError, match=r"scores for 'a' and 'c'.*scores for 'a' and 'b'"):
        total.update(actual=["a", "c"], score={"a": [1, 0], "c": [0, 1]})


def test_adding_or_copying_shares_no_state():
    first = accumulated([GOOD])
    for other in first + ff.Accumulator(), sum([first]), copy.copy(first):
        other.update(**GOOD)
        assert (first.result().rows.used, other.result().rows.used) == (3, 6)


def _in_a_process(start):
    part = ROWS[start : start + 200]
    total = accumulated([dict(data=part, actual="sick", score="risk")])
    return total, total.result()


def test_accumulators_and_results_cross_process_boundaries():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        totals, results = zip(*pool.map(_in_a_process, [0, 200]), strict=True)
    expected = ff.evaluate(ROWS, actual="sick", score="risk")
    assert_same(sum(totals).result(), expected)
    assert_same(sum(results), expected)


@pytest.mark.parametrize(
    "option",
    [dict(threshold=0.3), dict(positive=0), dict(level=0.9), dict(labels=[1, 0]), dict(prevalence=0.2)],
    ids=str,
)
def test_different_options_refuse_to_merge(option):
    columns, message = dict(actual="sick", score="risk"), f"`{next(iter(option))}=` is"
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate(ROWS, **columns) + ff.evaluate(ROWS, **columns, **option)
    with pytest.raises(ff.InputError, match=message):
        ff.Accumulator() + ff.Accumulator(**option)


def test_different_groupings_refuse_to_merge():
    first, second = (ff.evaluate(ROWS, actual="sick", predicted="flag", by=by) for by in ("site", "species"))
    with pytest.raises(ff.InputError, match="`by=` is 'site' for some and 'species' for others"):
        first + second


def test_derived_results_refuse_to_merge():
    whole = ff.evaluate(ROWS, actual="sick", score="risk", by="site", threshold="f1")
    validated = ff.validate(DummyClassifier(), np.zeros((40, 1)), [0, 1] * 20, method="cv")
    model = ff.compare(ROWS, actual="sick", score=["risk", "rival"])["risk"]
    for derived in whole.groups["north"], whole.same_data, validated, model:
        with pytest.raises(ff.InputError, match="cannot be added"):
            whole + derived
        with pytest.raises(ff.InputError, match="cannot be added"):
            derived + derived


def test_collapsed_results_and_typed_counts_add():
    def collapsed(rows):
        return ff.evaluate(rows, actual="species", predicted="guess").collapse({"insect": ["ant", "bee"]})

    assert_same(collapsed(ROWS[:99]) + collapsed(ROWS[99:]), collapsed(ROWS))
    with pytest.raises(ff.InputError, match="collapsed in different ways"):
        collapsed(ROWS) + ff.evaluate(ROWS, actual="species", predicted="guess")
    total = ff.from_counts(tp=1, fp=2, fn=0, tn=4) + ff.from_counts(tp=10, fp=0, fn=30, tn=40)
    assert_same(total, ff.from_counts(tp=11, fp=2, fn=30, tn=44))


def test_comparisons_add():
    def compared(rows, score=("risk", "rival")):
        return ff.compare(rows, actual="sick", score=list(score))

    assert_same(compared(ROWS[:99]) + compared(ROWS[99:]), compared(ROWS))
    with pytest.raises(ff.InputError, match="cannot be added"):
        compared(ROWS) + compared(ROWS, ["rival", "risk"])


def test_files_and_frames_add(tmp_path):
    ROWS[:100].write_csv(tmp_path / "first.csv")
    columns = dict(actual="sick", predicted="flag")
    total = ff.evaluate(tmp_path / "first.csv", **columns) + ff.evaluate(pl.LazyFrame(ROWS[100:]), **columns)
    assert_same(total, ff.evaluate(ROWS, **columns))


@pytest.mark.parametrize(
    "answers", [dict(predicted=np.array([0, 1])), dict(predicted=[0, 1]), dict(score=[0.2, 0.7])]
)
def test_threads_lose_no_rows(answers):
    total, before = ff.Accumulator(), sys.getswitchinterval()

    def feed(number):
        total.update(actual=np.array([0, 1]), **answers)
        return total.result().rows.read if number % 50 == 0 else 0

    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert max(pool.map(feed, range(3000))) <= 6000
    finally:
        sys.setswitchinterval(before)
    assert total.result().rows.read == 6000


@pytest.mark.parametrize("compared", [False, True])
def test_a_long_sum_of_scores_is_not_evaluated_at_each_step(monkeypatch, compared):
    def result_of(rows):
        if compared:
            return ff.compare(rows, actual="sick", score=["risk", "rival"])
        return ff.evaluate(rows, actual="sick", score="risk", cluster="person")

    classify, runs = prepare.classify, []
    terms, whole = [*map(result_of, ROWS.iter_slices(20))], result_of(ROWS)
    monkeypatch.setattr("fourfold.results.result._SMALL_SUM", 100)
    monkeypatch.setattr(prepare, "classify", lambda *arguments: runs.append(1) or classify(*arguments))
    half = sum(terms[:10])
    total = sum(terms[10:], half)
    assert_same(total, whole)
    assert len(runs) == 2
    assert (half.rows.read, (half + terms[0]).rows.read, terms[0].rows.read) == (200, 220, 20)
    assert_same(pickle.loads(pickle.dumps(sum(terms))), whole)


def test_what_the_rules_refuse_in_a_sum_is_refused_at_once():
    terms = [ff.evaluate(actual=[name, "x"], predicted=[name, "x"]) for name in ("us", "us", "us", "US")]
    with pytest.raises(ff.InputError, match="letter case"):
        sum(terms)
