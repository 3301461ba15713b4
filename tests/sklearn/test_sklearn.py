"""The drop-in against the installed scikit-learn: same values, types, warnings and kinds of error."""

import inspect
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics

from fourfold import sklearn as drop_in

FUNCTIONS = [name for name in drop_in.__all__ if hasattr(metrics, name)]
AVERAGED = [
    "precision_score",
    "recall_score",
    "f1_score",
    "fbeta_score",
    "jaccard_score",
    "precision_recall_fscore_support",
]
ROW_WISE = ["accuracy_score", "zero_one_loss", "hamming_loss"]
TABLES = ["multilabel_confusion_matrix", "classification_report"]
ONE_CLASS_A_ROW = [
    "confusion_matrix",
    "balanced_accuracy_score",
    "matthews_corrcoef",
    "cohen_kappa_score",
    "class_likelihood_ratios",
]
CURVES = ["roc_curve", "precision_recall_curve", "det_curve"]
AREAS = ["roc_auc_score", "average_precision_score"]
LOSSES = ["log_loss", "brier_score_loss"]
POOLS = [
    [0, 1, 2, 3, 4],
    [1, -1, 0, 700, 10**12],
    [False, True],
    [1.0, 0.0, 5.0, -3.0, 2.0],
    ["b", "a", " a", "A", "NA"],  # apart here, though `evaluate` would merge or refuse some
]
CONTAINERS = [
    list,
    tuple,
    np.array,
    lambda values: pd.Series(values, index=range(len(values), 0, -1)),
    lambda values: pd.Series(values, dtype=None if isinstance(values[0], bool) else "category"),
    lambda values: pd.Series(values).convert_dtypes(),
    lambda values: np.array(values, object if isinstance(values[0], str) else None),
    pl.Series,
]
MATRICES = [list, np.array, np.float32, np.bool_, pd.DataFrame, sparse.csr_array, sparse.coo_matrix]

quick = settings(max_examples=50, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


def outcome(library, name, columns, options):
    """The answer and the kinds of warning, or else the kinds of error."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            answer = getattr(library, name)(*columns, **options)
        except (ValueError, TypeError, NotImplementedError) as error:
            return None, {kind for kind in (ValueError, TypeError, RuntimeError) if isinstance(error, kind)}
    # NumPy's own complaints about 0/0 are no part of the interface.
    return answer, {each.category.__name__ for each in caught} - {"RuntimeWarning"}


def assert_same(ours, theirs, tolerance):
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs)
        ours, theirs = tuple(ours.values()), tuple(theirs.values())
    if isinstance(theirs, tuple):
        assert type(ours) is tuple
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair, tolerance)
    elif isinstance(theirs, np.ndarray):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)
    elif isinstance(theirs, str | None):
        assert ours == theirs
    else:
        assert type(ours) in (float, type(theirs))
        assert ours == pytest.approx(theirs, rel=tolerance, abs=tolerance, nan_ok=True)


def agree(name, *columns, tolerance=1e-11, **options):
    if options.get("max_fpr") and "sample_weight" in options:
        # If zero weights leave one class, scikit-learn trips over its own NaN, where we return it.
        options["sample_weight"] = [weight or 1 for weight in options["sample_weight"]]
    ours, our_kinds = outcome(drop_in, name, columns, options)
    theirs, their_kinds = outcome(metrics, name, columns, options)
    assert our_kinds == their_kinds, (name, columns, options)
    assert_same(ours, theirs, tolerance)
    return ours


def column(values, rows):
    return st.lists(st.sampled_from(values), min_size=rows, max_size=rows)


def draw_options(data, name, rows, pool, **overrides):
    """Some of the options that this function takes."""
    choices = {
        "sample_weight": (column([1, 0, 2, 5], rows) | column([0.25, 0.0, 1.5, 8.0], rows)).filter(any),
        "labels": st.lists(st.sampled_from(pool), min_size=1, unique=True),
        "pos_label": st.sampled_from(pool[:3]),
        "zero_division": st.sampled_from([0, 1.0] if name == "jaccard_score" else [0, 1.0, np.nan]),
        "normalize": st.sampled_from(["true", "pred", "all"]) if "matrix" in name else st.booleans(),
        "weights": st.sampled_from(["linear", "quadratic"]),
        "replace_undefined_by": st.sampled_from([1.0, 0.5, {"LR+": np.inf, "LR-": 0}]),
        "digits": st.integers(0, 5),
        "max_fpr": st.sampled_from([0.1, 0.5, 1]),
        "k": st.integers(1, 4),
        **dict.fromkeys(
            ["adjusted", "output_dict", "samplewise", "drop_intermediate", "scale_by_half"], st.booleans()
        ),
    }
    always = {
        "average": st.sampled_from(["macro", "weighted", None, "micro", "binary", "samples"]),
        "beta": st.sampled_from([2, 0.5, 1, 0, np.inf]),
        "multi_class": st.sampled_from(["ovr", "ovo"]),
        **overrides,
    }
    takes = inspect.signature(getattr(metrics, name)).parameters
    return data.draw(
        st.fixed_dictionaries(
            {key: value for key, value in always.items() if key in takes},
            optional={key: value for key, value in choices.items() if key in takes and key not in always},
        )
    )


def test_signatures_are_scikit_learns():
    def parameters(function):
        return [(p.name, p.kind, repr(p.default)) for p in inspect.signature(function).parameters.values()]

    assert len(FUNCTIONS) == 24
    for name in FUNCTIONS:
        assert parameters(getattr(drop_in, name)) == parameters(getattr(metrics, name))


@pytest.mark.parametrize("name", AVERAGED + ROW_WISE + TABLES + ONE_CLASS_A_ROW)
@quick
@given(data=st.data())
def test_one_class_a_row(name, data):
    pool, rows = data.draw(st.sampled_from(POOLS)), data.draw(st.integers(1, 12))
    used = pool[: data.draw(st.sampled_from([2, 4]))]
    wrap = data.draw(st.sampled_from([*CONTAINERS, lambda values: np.array(values)[:, None]]))
    columns = [wrap(data.draw(column(used, rows))) for _ in range(2)]
    agree(name, *columns, **draw_options(data, name, rows, pool))


@pytest.mark.parametrize("name", AVERAGED + ROW_WISE + TABLES)
@quick
@given(data=st.data())
def test_indicator_matrices(name, data):
    rows, width = data.draw(st.integers(1, 6)), data.draw(st.integers(2, 4))
    cells = st.lists(column([0, 1], width), min_size=rows, max_size=rows)
    columns = [data.draw(st.sampled_from(MATRICES))(data.draw(cells)) for _ in range(2)]
    options = draw_options(data, name, rows, [1, 0, 2])
    if name == "classification_report" and "sample_weight" in options:
        options["output_dict"] = True  # scikit-learn prints an empty weighted support now as 0, now as 0.0
    agree(name, *columns, **options)


@pytest.mark.parametrize("name", ["precision_recall_fscore_support", *ROW_WISE, *TABLES])
@pytest.mark.parametrize("weights", [None, np.arange(1, 41) / 4])
@pytest.mark.parametrize("second", [sparse.csc_matrix, lambda matrix: matrix.toarray()])
def test_wide_sparse_matrices(name, weights, second):
    rng = np.random.default_rng(0)
    cells = rng.random((40, 300))
    actual, predicted = (sparse.csr_array(1 * (cells < share)) for share in (0.004, 0.006))
    assert agree(name, actual, second(predicted), sample_weight=weights) is not None


@pytest.mark.parametrize("width", [2, 300])
def test_a_stored_zero_is_no_label(width):
    """scikit-learn counts it as one, so it answers differently for a sparse matrix and its dense copy."""
    actual = sparse.csr_array(([0, 1], ([0, 1], [0, 1])), shape=(2, width))
    predicted = sparse.csr_array(np.eye(2, width))
    expected = metrics.multilabel_confusion_matrix(actual.toarray(), predicted.toarray())
    np.testing.assert_array_equal(drop_in.multilabel_confusion_matrix(actual, predicted), expected)
    assert actual.data.tolist() == [0, 1]


@pytest.mark.parametrize("name", [*CURVES, *AREAS, *LOSSES, "top_k_accuracy_score"])
@quick
@given(data=st.data())
def test_one_score(name, data):
    pool, rows = data.draw(st.sampled_from(POOLS))[:2], data.draw(st.integers(1, 14))
    actual = data.draw(st.sampled_from(CONTAINERS))(data.draw(column(pool, rows)))
    levels = data.draw(st.sampled_from([[0.5, 0.0, 1.0], np.linspace(0, 1, 50).tolist(), [-2, 0, 1, 7]]))
    scores = np.array(data.draw(column(levels, rows)), data.draw(st.sampled_from([None, np.float32])))
    options = draw_options(data, name, rows, pool, labels=st.sampled_from([None, pool, pool[::-1]]))
    agree(name, actual, scores, tolerance=1e-6 if scores.dtype == np.float32 else 1e-11, **options)


@pytest.mark.parametrize("name", [*AREAS, *LOSSES, "top_k_accuracy_score"])
@pytest.mark.parametrize("indicators", [False, True])
@quick
@given(data=st.data())
def test_a_score_for_each_class(name, indicators, data):
    width = data.draw(st.integers(2, 4))
    pool = sorted(data.draw(st.sampled_from([each for each in POOLS if len(each) > 2]))[:width])
    rows = data.draw(st.integers(width, 12))
    scores = np.reshape(data.draw(column([1.0, 2.0, 0.0, 3.0], rows * width)), (rows, width))
    scores[scores.sum(axis=1) == 0] = 1
    scores /= scores.sum(axis=1, keepdims=True)
    if indicators:
        actual = np.reshape(data.draw(column([0, 1], rows * width)), (rows, width))
    else:
        actual = pool[data.draw(st.integers(0, 1)) :] + data.draw(column(pool, rows))
        actual = data.draw(st.sampled_from(CONTAINERS))(actual[:rows])
    listed = st.none() if indicators else st.sampled_from([None, pool, None, pool[::-1]])
    options = draw_options(data, name, rows, pool, labels=listed, pos_label=st.just(1))
    agree(name, actual, np.asarray(scores, order=data.draw(st.sampled_from("CF"))), **options)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_long_columns_and_uneven_weights(name, weighted):
    rng = np.random.default_rng(0)
    rows, classes = 40_001, 2 if name in [*CURVES, "class_likelihood_ratios"] else 4
    actual = rng.integers(classes, size=rows)
    scores = rng.random((rows, classes)).round(2) + np.eye(classes)[actual] / 3 + 0.01
    scores /= scores.sum(axis=1, keepdims=True)
    options = {"sample_weight": rng.random(rows)} if weighted else {}
    usual = {"average": "weighted", "beta": 0.3, "multi_class": "ovr", "output_dict": True}
    takes = inspect.signature(getattr(metrics, name)).parameters
    options |= {key: value for key, value in usual.items() if key in takes}
    on_scores = "y_score" in takes or "y_proba" in takes
    second = scores[:, 1] if name in CURVES else scores if on_scores else scores.argmax(axis=1)
    assert agree(name, actual, second, tolerance=1e-9, **options) is not None


@pytest.mark.parametrize("name", ["confusion_matrix", "accuracy_score"])
@pytest.mark.parametrize("classes", [1, 3, 900])
def test_long_text_with_rare_and_nearly_equal_labels(name, classes):
    rng = np.random.default_rng(0)
    names = np.array([f"class {number}" for number in range(classes)], "U12")
    actual, predicted = names[rng.integers(classes, size=(2, 60_000))]
    # The third has the same low 16 bits as a common label.
    actual[[4, 30_000, 30_002, -2]] = ["Class 0", "class 0 ", "class \U00010030", ""]
    assert agree(name, actual[::2], predicted[::2]) is not None


@pytest.mark.parametrize("name", ["confusion_matrix", "accuracy_score", "matthews_corrcoef", *TABLES])
def test_negative_weights(name):
    assert agree(name, [0, 1, 2, 2, 1], [0, 1, 2, 1, 0], sample_weight=[3, 4, -1, 2, -0.5]) is not None


@pytest.mark.parametrize("name", ["accuracy_score", "confusion_matrix", "f1_score", "classification_report"])
@pytest.mark.parametrize(
    ("actual", "predicted"),
    [
        ([], []),
        (np.array([], int), np.array([], int)),
        ([0, 1], [0]),
        (np.array([0, 1]), np.array([0])),
        ([0, 1], ["0", "1"]),
        (np.array([0, 1]), np.array(["0", "1"])),
        ([0, 1], [0.2, 0.9]),
        ([0, np.nan], [0, 1]),
        ([0, np.inf], [0, 1]),
        ([0, 1j], [0, 1]),
        (["a", None], ["a", "b"]),
        ([b"a", b"b"], [b"a", b"b"]),
        (pd.Series(["a", None]), ["a", "b"]),
        (pd.Series([1, None], dtype="Int64"), [0, 1]),
        (np.array([0, 1], object), [0, 1]),
        ([[0, 1], [1]], [[0, 1], [1]]),
        ([[], []], [[], []]),
        ([[0, 1], [1, 1]], [0, 1]),
        ([[0, 1], [1, 2]], [[0, 1], [1, 1]]),
        ([[0, 1], [1, 1]], [[0, 1, 1], [1, 1, 1]]),
        (np.zeros((2, 2, 2)), np.zeros((2, 2, 2))),
        ("ab", "ab"),
        (None, None),
    ],
)
def test_bad_labels_raise_the_same_kind_of_error(name, actual, predicted):
    assert agree(name, actual, predicted) is None


@pytest.mark.parametrize("name", ["accuracy_score", "confusion_matrix", "f1_score", "classification_report"])
def test_none_among_numbers_is_a_value_error(name):
    with pytest.raises(ValueError, match="objects that are not text"):
        getattr(drop_in, name)([0, None], [0, 1])


@pytest.mark.parametrize("name", [*CURVES, *AREAS, *LOSSES, "top_k_accuracy_score"])
@pytest.mark.parametrize("scores", [[0.1, np.nan], [0.1, np.inf], [0.1], 0.5, np.zeros((2, 2, 2))])
def test_bad_scores_raise_the_same_kind_of_error(name, scores):
    assert agree(name, [0, 1], scores) is None


@pytest.mark.parametrize("weights", [[0, 0], [1], [1, np.nan], 2, [[1, 2], [3, 4]]])
@pytest.mark.parametrize("name", ["accuracy_score", "f1_score", "roc_curve", "log_loss"])
def test_bad_weights_raise_the_same_kind_of_error(name, weights):
    assert agree(name, [0, 1], [0, 1], sample_weight=weights) is None


@pytest.mark.parametrize(
    ("actual", "predicted", "options"),
    [
        (["a", 1], ["a", "1"], {}),
        ([0, 1], [0.0, 2.0], {}),
        ([True, False], [0, 1], {}),
        ([0, 1], [0, 1], {"target_names": ["no", "a name wider than the margin"], "digits": 14}),
        ([0, 1], [0, 1], {"target_names": ["no"], "labels": [0, 1]}),
    ],
)
def test_report_names_its_rows_alike(actual, predicted, options):
    assert "macro avg" in agree("classification_report", actual, predicted, **options)


def test_log_loss_takes_its_old_keyword():
    assert agree("log_loss", [0, 1], y_pred=[0.2, 0.7]) > 0
    assert agree("log_loss", [0, 1], [0.2, 0.7], y_pred=[0.2, 0.7]) is None


def test_the_auc_of_one_class_is_undefined_whatever_the_scores():
    assert np.isnan(agree("roc_auc_score", [1, 1], [[0.5, 0.5], [0.2, 0.8]]))
