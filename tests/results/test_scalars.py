"""Plain floats for loggers, under keys that do not change between epochs."""

import json
import math
import re

import numpy as np
import pytest

import fourfold as ff
from fourfold.analysis.answer import Answer

RESULT = ff.evaluate(actual=list("aabbcc"), predicted=list("aabbca"))
LOGITS = np.random.default_rng(0).normal(size=(6, 3))


@pytest.mark.parametrize(
    "result",
    [
        RESULT,
        ff.from_counts(tp=5, fp=1, fn=2, tn=9),
        ff.evaluate(actual=[0, 1, 2] * 2, score=LOGITS, labels=range(3), logits=True),
        ff.multilabel(actual=[["a"], ["a", "b"]], predicted=[["a"], ["b"]]),
    ],
    ids=["classes", "counts", "scores", "multilabel"],
)
def test_the_headline_and_macro_averages_need_no_interval(result, monkeypatch):
    monkeypatch.setattr(Answer, "bounds", property(lambda self: pytest.fail("an interval was computed")))
    scalars = result.scalars()
    assert {type(value) for value in scalars.values()} == {float}
    assert json.loads(json.dumps(scalars, allow_nan=False)) == scalars
    for each in [*result.headline(), *(result[f"{name}[macro]"] for name in ("precision", "recall", "f1"))]:
        assert scalars["_".join(filter(None, [each.name, each.average]))] == each.value


@pytest.mark.parametrize("classes", [2, 3])
def test_keys_stay_the_same_when_a_batch_has_one_class(classes):
    epochs = [[0] * 6, [1] * 6, [0, 1, classes - 1] * 2]
    for given in dict(score=LOGITS[:, :classes], logits=True), dict(predicted=[0, 0, 1, 1, 1, 1]):
        keys = [[*ff.evaluate(actual=actual, labels=range(classes), **given).scalars()] for actual in epochs]
        assert keys[0] == keys[1] == keys[2]
    valid, invalid = (ff.evaluate(actual=["a", "b"], predicted=["a", last]) for last in "b?")
    assert valid.scalars().keys() == invalid.scalars().keys()


def test_an_undefined_value_is_nan_unless_something_stands_for_it():
    result = ff.evaluate(actual=[1, 1], score=[0.0, 0.9])
    assert math.isnan(result.scalars()["roc_auc"])
    expected = {"roc_auc": -1, "recall": 0.5, "log_loss": math.inf}
    assert result.scalars(list(expected), undefined=-1) == expected


def test_names_become_keys_as_they_were_typed():
    scalars = RESULT.scalars("miou", "sensitivity[c]", "fbeta[macro,beta=0.5]", "f1", prefix="val/")
    keys = ["miou", "sensitivity_c", "fbeta_macro_beta_0.5", "f1_macro", "f1_a", "f1_b", "f1_c"]
    assert list(scalars) == [f"val/{key}" for key in keys]
    assert (scalars["val/sensitivity_c"], scalars["val/f1_a"]) == (0.5, 0.8)


def test_any_class_gets_a_safe_key_of_its_own():
    labels = ["C", "C++", "C#", "a/../b: [x]", "long" * 100]
    scalars = ff.evaluate(actual=labels, predicted=labels).scalars("recall")
    assert len(scalars) == len(labels) + 1
    assert all(re.fullmatch(r"[\w.-]{1,210}", key) for key in scalars)


def test_what_no_epoch_could_give_is_refused_or_left_out():
    with pytest.raises(ff.InputError, match="needs scores"):
        RESULT.scalars("roc_auc[macro]")
    with pytest.raises(ff.InputError, match="logits=True"):
        ff.evaluate(actual=[0, 1, 2] * 2, score=LOGITS, labels=range(3)).scalars()
    result = ff.spans(actual=[["B-PER", "B-LOC"]], predicted=[["B-PER", "O"]])
    assert result.scalars().keys() == {
        f"{name}_{how}" for name in ("precision", "recall", "f1") for how in ("micro", "macro")
    }
    with pytest.raises(ff.InputError, match="true negatives"):
        result.scalars("specificity[PER]")
