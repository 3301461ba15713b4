"""Races on rows that have several labels each."""

from functools import partial

import numpy as np
import polars as pl
from harness import Peer, Race
from scipy import sparse
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

import fourfold as ff

MILLION = 1_000_000
AVERAGES = ("macro", "micro", "weighted", "samples")


def tagged(rows, labels, each=3):
    """Each row's labels by number, the first ones most common. A fifth of the predictions are random."""
    rng = np.random.default_rng(0)
    actual, random = (labels * rng.random((2, rows, each)) ** 2).astype(int)
    return actual, np.where(rng.random(actual.shape) < 0.2, random, actual)


def as_sparse(numbers, labels):
    rows = np.arange(len(numbers)).repeat(numbers.shape[1])
    return sparse.csr_array((np.ones(numbers.size, bool), (rows, numbers.ravel())), (len(numbers), labels))


def ours(actual, predicted):
    result = ff.multilabel(actual=actual, predicted=predicted)
    scores = [result.metric("f1", average=how) for how in AVERAGES]
    return [each.value for each in (*scores, result["exact_match"], result["hamming_loss"])]


def theirs(actual, predicted):
    scores = [metrics.f1_score(actual, predicted, average=how, zero_division=0) for how in AVERAGES]
    return [*scores, metrics.accuracy_score(actual, predicted), metrics.hamming_loss(actual, predicted)]


def theirs_of_lists(actual, predicted):
    binarizer = MultiLabelBinarizer(sparse_output=True)
    return theirs(binarizer.fit_transform(actual), binarizer.transform(predicted))


def multilabel():
    dense = [as_sparse(each, 20).toarray() for each in tagged(MILLION, 20)]
    work = "Four F1 averages, exact match and Hamming loss, 1M rows by 20 labels"
    yield Race(work, lambda: ours(*dense), [Peer("scikit-learn", lambda: theirs(*dense))])
    numbers = tagged(MILLION, 10_000)
    wide = [as_sparse(each, 10_000) for each in numbers]
    yield Race(
        "The same, 10,000 labels, sparse", lambda: ours(*wide), [Peer("scikit-learn", lambda: theirs(*wide))]
    )
    yield Race(
        "Their whole report, with intervals and pairs",
        lambda: repr(ff.multilabel(actual=wide[0], predicted=wide[1])),
        [Peer("scikit-learn, no intervals", lambda: metrics.classification_report(*wide), tolerance=None)],
    )
    names = np.array([f"tag_{number}" for number in range(10_000)], object)
    lists = [names[each].tolist() for each in numbers]
    peer = Peer("scikit-learn, Python lists", lambda: theirs_of_lists(*lists))
    yield Race("The six metrics, Python lists of text", lambda: ours(*lists), [peer])
    series = [pl.Series(each) for each in lists]
    yield Race("The same, Polars lists", lambda: ours(*series), [peer])


def scored(rows, labels):
    rng = np.random.default_rng(0)
    actual = rng.random((rows, labels)) < 0.5 / np.arange(1, labels + 1) ** 0.5
    return actual, 1 / (1 + np.exp(-rng.normal(2 * actual - 1.5)))


def our_areas(actual, score, average):
    result = ff.multilabel(actual=actual, score=score)
    return [result.metric(name, average=average).value for name in ("average_precision", "roc_auc")]


def their_areas(actual, score, average):
    areas = metrics.average_precision_score, metrics.roc_auc_score
    return [area(actual, score, average=average) for area in areas]


def multilabel_scores():
    for rows, labels, average in (200_000, 50, "macro"), (200_000, 50, "micro"), (100, 5, "macro"):
        data = *scored(rows, labels), average
        work = f"Average precision and ROC AUC, {average}, {rows:,} rows by {labels} labels"
        yield Race(work, partial(our_areas, *data), [Peer("scikit-learn", partial(their_areas, *data), 2)])


RACES = [multilabel, multilabel_scores]
