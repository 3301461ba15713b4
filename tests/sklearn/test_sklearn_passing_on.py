"""Names that the drop-in lacks come from scikit-learn."""

import subprocess
import sys

import pytest
from sklearn import metrics

import fourfold.sklearn


def test_other_names_are_passed_on():
    from fourfold.sklearn import ConfusionMatrixDisplay, auc, f1_score, make_scorer

    assert (ConfusionMatrixDisplay, auc) == (metrics.ConfusionMatrixDisplay, metrics.auc)
    assert make_scorer is metrics.make_scorer
    assert f1_score is not metrics.f1_score
    assert not hasattr(fourfold.sklearn, "no_such_score")


def test_scikit_learn_is_loaded_only_then():
    script = (
        "import sys, fourfold.sklearn as m; m.f1_score, hasattr(m, '__x__'); print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_without_scikit_learn_the_error_says_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.metrics", None)
    with pytest.raises(ImportError, match="install scikit-learn"):
        from fourfold.sklearn import auc  # noqa: F401
