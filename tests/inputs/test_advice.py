"""A column of the wrong shape is refused with the task that fits it."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import fourfold as ff

MASKS, TAGS, IDS = np.zeros((2, 4, 4), int), [["O"], ["B-PER", "O"]], np.array([[1, 2, -100], [0, 1, 2]])
BOXES, FLAGS = [{"boxes": [[0, 0, 1, 1]], "labels": [1]}], np.eye(3, dtype=int)
CASES = {
    "masks": (dict(actual=MASKS, predicted=MASKS), "ff.masks"),
    "masks of two sizes": (dict(actual=[MASKS[0], MASKS[1, :2]], predicted=list(MASKS)), "ff.masks"),
    "scores of pixels": (dict(actual=MASKS, score=np.zeros((2, 3, 4, 4))), "ff.masks"),
    "tags": (dict(actual=TAGS, predicted=TAGS), "ff.spans"),
    "tags in pandas": (dict(actual=pd.Series(TAGS), predicted=pd.Series(TAGS)), "ff.spans"),
    "tags in Polars": (dict(actual=pl.Series(TAGS), predicted=pl.Series(TAGS)), "ff.spans"),
    "offsets": (dict(actual=[[(0, 3, "PER")], []], predicted=[[], []]), "ff.spans"),
    "padded ids": (dict(actual=IDS, predicted=IDS), "ff.spans"),
    "scores of tokens": (dict(actual=FLAGS, score=np.zeros((3, 3, 5))), "ff.spans"),
    "boxes": (dict(actual=BOXES, predicted=BOXES), "ff.boxes"),
    "indicators": (dict(actual=FLAGS, predicted=FLAGS), "ff.multilabel"),
    "sparse indicators": (dict(actual=sparse.csr_array(FLAGS), predicted=FLAGS), "ff.multilabel"),
    "indicators and scores": (dict(actual=FLAGS, score=FLAGS / 2), "ff.multilabel"),
    "logits": (dict(actual=[0, 1, 2], predicted=FLAGS - 0.5), "score="),
    "logits in lists": (dict(actual=[0, 1, 2], predicted=(FLAGS - 0.5).tolist()), "score="),
    "ragged": (dict(actual=[[[1, 2], [3]], [[1]]], predicted=[0, 1]), "ff.masks"),
    "no axis": (dict(actual=np.array(1), predicted=np.array(1)), "ff.multilabel"),
}


@pytest.mark.parametrize(("columns", "first_advice"), CASES.values(), ids=CASES)
def test_the_first_advice_is_the_task_that_fits(columns, first_advice):
    for entrance in ff.evaluate, ff.Accumulator().update:
        with pytest.raises(ff.InputError) as refusal:
            entrance(**columns)
        assert re.search(r"`(ff\.\w+|score=)`", str(refusal.value))[1] == first_advice


def test_bare_class_scores_get_the_labels_that_work():
    with pytest.raises(ff.InputError, match=re.escape("`labels=range(3)`")):
        ff.evaluate(actual=[0, 1, 2], score=FLAGS)
    assert ff.evaluate(actual=[0, 1, 2], score=FLAGS, labels=range(3))["accuracy"] == 1
