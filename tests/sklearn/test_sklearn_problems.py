"""Filters and handlers written for scikit-learn keep working, and nothing needs it."""

import pickle
import subprocess
import sys
import warnings

import pytest
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.utils._param_validation import InvalidParameterError

import fourfold as ff
from fourfold import sklearn as drop_in


@pytest.mark.parametrize("category", [UndefinedMetricWarning, drop_in.UndefinedMetricWarning])
def test_a_filter_on_either_class_catches_the_warning(category):
    with pytest.warns(category, match="Precision is ill-defined") as caught:
        drop_in.precision_score([0, 1], [0, 0])
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", category)
        assert drop_in.precision_score([0, 1], [0, 0]) == 0


def test_a_bad_parameter_is_every_kind_of_error_even_from_a_worker():
    with pytest.raises(InvalidParameterError, match="`average=` must be") as caught:
        drop_in.f1_score([0, 1], [0, 1], average="mean")
    returned = pickle.loads(pickle.dumps(caught.value))
    assert str(returned) == str(caught.value)
    for kind in (InvalidParameterError, drop_in.InvalidParameterError, ff.InputError, TypeError):
        assert isinstance(returned, kind)


def test_scikit_learn_is_never_imported():
    program = """
import sys, warnings
from fourfold.sklearn import *
warnings.simplefilter("error")
assert roc_auc_score([0, 1], [0.2, 0.7]) == 1
for options, problem in [({}, UndefinedMetricWarning), ({"average": 3}, InvalidParameterError)]:
    try:
        precision_score([0, 1], [0, 0], **options)
    except problem:
        print("caught")
print(sorted({"sklearn", "scipy", "pandas", "polars"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["caught", "caught", "[]"]
