"""Races of `fourfold.sklearn` against the scikit-learn functions that it stands in for."""

from functools import partial

import numpy as np
from counting import MILLION, NAMES, labels
from harness import Peer, Race
from sklearn import metrics

from fourfold import sklearn as drop_in

MACRO = {"average": "macro"}
ON_LABELS = {
    "confusion_matrix": {},
    "multilabel_confusion_matrix": {},
    "classification_report": {"output_dict": True},
    "accuracy_score": {},
    "balanced_accuracy_score": {},
    "precision_score": MACRO,
    "recall_score": MACRO,
    "f1_score": MACRO,
    "fbeta_score": {"beta": 2, **MACRO},
    "precision_recall_fscore_support": {"average": None},
    "jaccard_score": MACRO,
    "matthews_corrcoef": {},
    "cohen_kappa_score": {},
    "class_likelihood_ratios": {},
    "hamming_loss": {},
    "zero_one_loss": {},
}
ON_ONE_SCORE = [
    "roc_curve",
    "roc_auc_score",
    "precision_recall_curve",
    "average_precision_score",
    "det_curve",
    "log_loss",
    "brier_score_loss",
]
ON_CLASS_SCORES = [
    ("roc_auc_score", {"multi_class": "ovr"}),
    ("roc_auc_score", {"multi_class": "ovo"}),
    ("average_precision_score", {}),
    ("top_k_accuracy_score", {}),
    ("log_loss", {}),
    ("brier_score_loss", {}),
]


def race(name, data, columns, target, options):
    def run(library):
        answer = getattr(library, name)(*columns, **options)
        if name.endswith("_curve"):
            return answer[1]  # the arrays can differ in length, and joining them would be timed
        return list(answer["macro avg"].values()) if isinstance(answer, dict) else answer

    work = " ".join(filter(None, [f"`{name}`", options.get("multi_class")]))
    rows = "1M" if len(columns[0]) == MILLION else len(columns[0])
    peer = Peer("scikit-learn", partial(run, metrics), target)
    return Race(f"{work}, {rows} {data}", partial(run, drop_in), [peer])


def label_races(rows, target, data, convert):
    two, ten = ([convert(column) for column in labels(rows, classes)] for classes in (2, 10))
    for name, options in ON_LABELS.items():
        yield race(name, data, two if name == "class_likelihood_ratios" else ten, target, options)


def score_races(rows, target):
    rng = np.random.default_rng(0)
    actual = rng.integers(2, size=rows)
    score = 1 / (1 + np.exp(0.5 - actual - rng.normal(size=rows)))
    for name in ON_ONE_SCORE:
        yield race(name, "scores", (actual, score), target, {})
    actual = rng.integers(5, size=rows)
    scores = np.exp(rng.normal(size=(rows, 5)) + np.eye(5)[actual])
    scores /= scores.sum(axis=1, keepdims=True)
    for name, options in ON_CLASS_SCORES:
        yield race(name, "x 5 scores", (actual, scores), target, options)


def drop_in_integers():
    return label_races(MILLION, 10, "integers", np.asarray)


def drop_in_strings():
    return label_races(MILLION, 10, "strings", NAMES.take)


def drop_in_scores():
    return score_races(MILLION, 5)


def drop_in_small():
    yield from label_races(100, 1, "integers", np.asarray)
    yield from label_races(100, 1, "strings", NAMES.take)
    yield from score_races(100, 1)


RACES = [drop_in_integers, drop_in_strings, drop_in_scores, drop_in_small]
