"""scikit-learn 1.10's classification metrics, with its signatures and conventions, on Fourfold's counting.

Labels are taken exactly as given, and scikit-learn need not be installed. Any other name is passed on to
`sklearn.metrics`. See docs/migrating.md.
"""

from importlib import import_module
from typing import Any

from fourfold.sklearn.areas import average_precision_score, roc_auc_score
from fourfold.sklearn.curves import det_curve, precision_recall_curve, roc_curve
from fourfold.sklearn.matrices import confusion_matrix, multilabel_confusion_matrix
from fourfold.sklearn.overall import (
    accuracy_score,
    balanced_accuracy_score,
    class_likelihood_ratios,
    cohen_kappa_score,
    hamming_loss,
    matthews_corrcoef,
    zero_one_loss,
)
from fourfold.sklearn.per_class import (
    f1_score,
    fbeta_score,
    jaccard_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
)
from fourfold.sklearn.probabilities import brier_score_loss, log_loss, top_k_accuracy_score
from fourfold.sklearn.problems import InvalidParameterError, UndefinedMetricWarning
from fourfold.sklearn.report import classification_report
from fourfold.sklearn.scoring import scorer

__all__ = [
    "InvalidParameterError",
    "UndefinedMetricWarning",
    "accuracy_score",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "class_likelihood_ratios",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "det_curve",
    "f1_score",
    "fbeta_score",
    "hamming_loss",
    "jaccard_score",
    "log_loss",
    "matthews_corrcoef",
    "multilabel_confusion_matrix",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "scorer",
    "top_k_accuracy_score",
    "zero_one_loss",
]


def __getattr__(name: str) -> Any:
    if not name.startswith("_"):  # which tools look for on every module
        try:
            metrics = import_module("sklearn.metrics")
        except ModuleNotFoundError as error:
            raise ImportError(
                f"fourfold.sklearn has no {name!r} of its own. For the rest of sklearn.metrics, install "
                "scikit-learn."
            ) from error
        if hasattr(metrics, name):
            return getattr(metrics, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
