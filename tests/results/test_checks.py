"""Release gates."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff

ACTUAL = [1] * 10 + [0] * 10
OLD, NEW = [1] * 9 + [0] * 11, [1] * 7 + [0] * 13
RESULT = ff.evaluate(actual=ACTUAL, predicted=OLD)
COMPARISON = ff.compare(actual=ACTUAL, predicted={"old": OLD, "new": NEW})


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("recall >= 0.9", True),
        ("recall > 0.9", False),
        ("Sensitivity≥90%", True),
        ("recall.low >= 0.85", False),
        ("fnr <= 0.1", True),
        ("f1[macro] >= 0.7", True),
        ("recall[0] >= 1", True),
        ("fbeta[beta=0.5].high > 0.9", True),
        ("roc_auc >= 0", False),
        ("tp.low >= 0", False),
    ],
)
def test_conditions(text, passes):
    assert bool(RESULT.check(text)) is passes


def test_a_failure_says_by_how_much():
    checks = RESULT.check("recall >= 0.95", "precision >= 0.5")
    assert not checks
    assert [each.passed for each in checks] == [False, True]
    assert str(checks[0]) == "Failed: recall >= 0.95. It is 0.9, which misses by 0.05."


def test_drops():
    assert COMPARISON.check("recall.drop <= 0.2")
    assert not COMPARISON.check("recall.drop <= 0.1")
    assert not COMPARISON.check("fnr.drop <= 0.1")
    assert ff.compare(actual=ACTUAL, predicted={"new": NEW, "old": OLD}).check(
        "recall.drop < 0", "fnr.drop <= 0"
    )
    for result, text in (
        (RESULT, "recall.drop <= 0.1"),
        (COMPARISON, "recall.drop >= 0.1"),
        (RESULT, "recall >= 90"),
    ):
        with pytest.raises(ff.InputError):
            result.check(text)


PIECES = [
    "recall",
    "fbeta",
    "kappa",
    "roc_auc",
    "[",
    "]",
    "macro",
    "beta=",
    "weighting=",
    "interval=",
    "label=",
    ",",
]
PIECES += [
    ".",
    "low",
    "drop",
    ">=",
    "<",
    "=",
    " ",
    "0.5",
    "1e999",
    "-",
    "%",
    "nan",
    "__import__('os')",
    "\0",
    "exact",
]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=5).map("".join),
    st.sampled_from(["{}", "fbeta[{}] > 0", "recall{} <= 1"]),
)
def test_any_text_gives_a_result_or_an_input_error(text, frame):
    for result in RESULT, COMPARISON:
        with suppress(ff.InputError):
            assert len(result.check(frame.format(text))) == 1


@pytest.mark.parametrize(
    "text",
    ["recall.drop <= 2", "recall.drop < 1", "f1.drop <= 1.5", "mcc.drop <= 1", "fpr <= 1", "fnr.high < 1"],
)
def test_a_limit_that_would_let_anything_pass_is_refused(text):
    with pytest.raises(ff.InputError, match="anything pass"):
        COMPARISON.check(text)


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("recall.drop <= 2%", False),
        ("recall.drop <= 20 points", True),
        ("fn.drop <= 2", True),
        ("fnr < 100%", True),
    ],
)
def test_limits_in_percent_points_and_rows(text, passes):
    assert COMPARISON.check(text).passed == passes


@pytest.mark.parametrize("text", ["tp >= 90%", "fn <= 5%", "fn.drop <= 2 points"])
def test_a_share_is_no_limit_for_a_count(text):
    with pytest.raises(ff.InputError, match="number of rows"):
        COMPARISON.check(text)


def test_a_negative_drop_asks_for_a_gain():
    improved = ff.compare(actual=ACTUAL, predicted={"old": NEW, "new": OLD})
    assert [check.passed for check in improved.check("recall.drop <= -0.1", "recall.drop <= -0.3")] == [
        True,
        False,
    ]
