"""A name with brackets means the same as its arguments, wherever a metric is named."""

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

import fourfold as ff
from fourfold.sklearn import scorer

ROWS = np.arange(60)
ACTUAL, PREDICTED = ROWS % 3, np.where(ROWS % 7 < 2, 0, ROWS % 3)
RESULT = ff.evaluate(actual=ACTUAL, predicted=PREDICTED, by=ROWS % 2)
FOLDS = ff.evaluate(actual=ACTUAL, predicted=PREDICTED, fold=ROWS % 4)
MODELS = ff.compare(actual=ACTUAL, predicted={"old": PREDICTED, "new": ACTUAL}, by=ROWS % 2)
TAGS = ff.multilabel(actual=np.eye(3)[ACTUAL], predicted=np.eye(3)[PREDICTED])
DUMMY = DummyClassifier().fit(ROWS, ACTUAL)
PLACES = {
    "metric": RESULT.metric,
    "explain": RESULT.explain,
    "over_folds": FOLDS.over_folds,
    "groups.metric": RESULT.groups.metric,
    "groups.difference": lambda name, **more: RESULT.groups.difference(name, 0, 1, **more),
    "differences": MODELS.differences,
    "group_differences": MODELS.group_differences,
    "multilabel": TAGS.metric,
    "scorer": lambda name, **more: scorer(name, **more)(DUMMY, ROWS, ACTUAL),
}
each_place = pytest.mark.parametrize("ask", PLACES.values(), ids=PLACES)


@each_place
@pytest.mark.parametrize(
    ("text", "name", "arguments"),
    [
        ("dice[macro]", "f1", dict(average="macro")),
        ("recall[1]", "recall", dict(label=1)),
        ("fbeta[micro, beta=0.5]", "fbeta", dict(average="micro", beta=0.5)),
        ("mIoU", "jaccard", dict(average="macro")),
        ("mean_iou", "jaccard", dict(average="macro")),
    ],
)
def test_brackets_hold_the_arguments(ask, text, name, arguments):
    assert repr(ask(text)) == repr(ask(name, **arguments)) == repr(ask(text, **arguments))


@each_place
@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("f1[macro]", dict(average="micro")),
        ("recall[1]", dict(label=0)),
        ("fbeta[macro,beta=2]", dict(beta=1)),
        ("miou[micro]", {}),
        ("f1[macro,micro]", {}),
        ("miou", dict(label=1)),
    ],
)
def test_a_conflict_is_refused(ask, text, arguments):
    with pytest.raises(ff.InputError, match=r"Leave one out|either `label=`"):
        ask(text, **arguments)


def test_per_class_takes_options_and_a_class_but_no_average():
    assert repr(RESULT.per_class("fbeta[beta=0.5]")) == repr(RESULT.per_class("fbeta", beta=0.5))
    found = RESULT.per_class("recall[1,interval=exact]")
    assert repr(found) == repr(RESULT.per_class("recall", labels=[1], interval="exact"))
    with pytest.raises(ff.InputError, match="'jaccard' alone"):
        RESULT.per_class("miou")
    with pytest.raises(ff.InputError, match="not both"):
        RESULT.per_class("recall[1]", labels=[2])


def test_miou_in_checks_groups_and_explanations():
    expected = RESULT.metric("jaccard", average="macro")
    assert RESULT.check("miou.low >= 0.1")[0].value == expected.low
    assert RESULT.groups.gaps(["miou"])[0].value == RESULT.groups.gaps(["jaccard[macro]"])[0].value
    assert ff.explain("miou").metric is ff.explain("iou[macro]").metric is expected.metric
    assert TAGS["f1[samples]"].average == "samples"
