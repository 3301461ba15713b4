"""caret's report, against SciPy and scikit-learn."""

import re

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import fourfold as ff
from fourfold.views.caret import caret_report
from tests.entrances.test_calculator import COUNTS, FLAGS, rows_of, run

BY_CLASS = [
    *("Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value", "Precision", "Recall", "F1"),
    *("Prevalence", "Detection Rate", "Detection Prevalence", "Balanced Accuracy"),
]


def fields(result):
    return dict(re.findall(r"^ *(\S.*?) : (.*?) *$", caret_report(result), re.MULTILINE))


def test_two_classes():
    """The table of the example in caret's help for confusionMatrix."""
    result = ff.from_counts(tp=231, fp=32, fn=27, tn=54, labels=["abnormal", "normal"], positive="abnormal")
    accuracy = stats.binomtest(285, 344, 0.75, alternative="greater")
    low, high = stats.binomtest(285, 344).proportion_ci()
    kappa = metrics.cohen_kappa_score(*rows_of([[231, 27], [32, 54]], [0, 1]).values())
    recall, specificity, precision = 231 / 258, 54 / 86, 231 / 263
    rates = [recall, specificity, precision, 54 / 81, precision, recall, 462 / 521]
    rates += [258 / 344, 231 / 344, 263 / 344, (recall + specificity) / 2]
    assert list(fields(result).items()) == [
        ("Accuracy", "0.8285"),
        ("95% CI", f"({low:.4f}, {high:.4f})"),
        ("No Information Rate", "0.75"),
        ("P-Value [Acc > NIR]", f"{accuracy.pvalue:.4g}"),
        ("Kappa", f"{kappa:.4f}"),
        ("Mcnemar's Test P-Value", f"{stats.chi2.sf((32 - 27 - 1) ** 2 / 59, 1):.7f}"),
        *((name, f"{rate:.4f}") for name, rate in zip(BY_CLASS, rates, strict=True)),
        ("'Positive' Class", "abnormal"),
    ]
    assert "Prediction abnormal normal\n  abnormal      231     32\n" in caret_report(result)


def test_many_classes():
    matrix = [[50, 4, 2], [7, 30, 5], [1, 6, 20]]
    report = caret_report(ff.from_matrix(matrix, rows="actual"))
    header, *lines = report.partition("Statistics by Class:\n\n")[2].splitlines()
    table = {name: [*map(float, values)] for name, *values in (line.rsplit(None, 3) for line in lines)}
    assert (re.findall(r"Class: (\d)", header), list(table)) == (["0", "1", "2"], BY_CLASS)
    expected = metrics.precision_recall_fscore_support(*rows_of(matrix, range(3)).values(), average=None)[:3]
    np.testing.assert_allclose([table[name] for name in ("Precision", "Recall", "F1")], expected, atol=5e-5)


def test_undefined_values_are_spelled_as_in_r():
    found = fields(ff.from_counts(tp=0, fp=0, fn=10, tn=90))
    assert [found[name].strip() for name in ("Pos Pred Value", "Precision", "F1")] == ["NaN", "NA", "NA"]


def test_prevalence_moves_only_the_predictive_values():
    own, moved = (fields(ff.from_counts(**COUNTS, prevalence=share)) for share in (None, 0.25))
    assert {name for name in own if own[name] != moved[name]} == {
        "Pos Pred Value",
        "Neg Pred Value",
        "Prevalence",
    }


def test_shares_get_no_interval_and_no_test():
    for result in (
        ff.from_counts(tp=0.45, fp=0.1, fn=0.05, tn=0.4),
        ff.parse("actual,a,b\na,40%,10%\nb,5%,45%"),
    ):
        found = fields(result)
        assert (found["Accuracy"], found["95% CI"], found["P-Value [Acc > NIR]"]) == (
            "0.85",
            "(NA, NA)",
            "NA",
        )


def test_weights_and_clusters_get_no_exact_interval():
    rows = rows_of([[8, 2], [1, 9]], [0, 1])
    for option in dict(weight=np.arange(20) / 7), dict(cluster=np.arange(20) // 2):
        assert fields(ff.evaluate(**rows, **option))["95% CI"] == "(NA, NA)"


def test_scores_alone_are_refused():
    with pytest.raises(ff.InputError, match="`threshold=`"):
        caret_report(ff.evaluate(actual=[0, 1], score=[-2, 3]))


def test_the_command_prints_a_report_that_reads_back():
    result = ff.parse(run("counts", *FLAGS, "--format", "caret").stdout)
    assert {name: result[name].value for name in COUNTS} == COUNTS
