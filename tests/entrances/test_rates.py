"""From a published sensitivity and specificity."""

import math
from fractions import Fraction as F

import numpy as np
import pytest

import fourfold as ff


def words(result):
    return " ".join(str(result).split())


def test_predictive_values_follow_bayes_rule_and_have_no_interval():
    result = ff.from_rates(sensitivity=0.8, specificity="90.4%", prevalence=0.01, positive="ill")
    assert result["ppv"] == pytest.approx(float(F(8, 1000) / (F(8, 1000) + F(99, 100) * F(96, 1000))))
    assert result["npv"] == pytest.approx(0.99 * 0.904 / (0.99 * 0.904 + 0.002))
    assert math.isnan(result["ppv"].low)
    assert "Of 1,000 people, 10 have the condition: 8 test positive and 2 are missed." in words(result)
    assert "Of the other 990, 95 test positive. So 7.8% of" in words(result)


def test_whole_frequencies_are_still_no_sample():
    result = ff.from_rates(sensitivity=0.9, specificity=0.8, prevalence=0.5)
    assert np.asarray(result.matrix).tolist() == [[400, 100], [50, 450]]
    assert math.isnan(result["recall"].low)


def test_a_rare_condition_is_counted_among_more_people():
    text = words(ff.from_rates(sensitivity=0.99, specificity=0.999, prevalence=0.0001))
    assert "Of 100,000 people, 10 have the condition: 10 test positive and fewer than one is missed" in text


@pytest.mark.parametrize("decimals", [2, 3, 17])
def test_any_small_table_comes_back_from_its_rounded_rates(decimals):
    rng = np.random.default_rng(0)
    for tp, fn, fp, tn in rng.integers(1, 48, (60, 4)).tolist():
        rates = dict(
            sensitivity=f"{tp / (tp + fn):.{decimals}f}", specificity=round(tn / (tn + fp), decimals)
        )
        result = ff.from_rates(**rates, positives=tp + fn, negatives=tn + fp)
        assert np.asarray(result.matrix).tolist() == [[tn, fp], [fn, tp]]


def test_a_rebuilt_table_is_like_four_counts():
    options = dict(prevalence=0.02, level=0.9, labels=["well", "ill"], positive="ill")
    rebuilt = ff.from_rates(sensitivity="95.2%", specificity=0.833, positives=105, negatives=60, **options)
    assert rebuilt["ppv"].same_as(ff.from_counts(tp=100, fn=5, fp=10, tn=50, **options)["ppv"])
    assert "Several" not in words(rebuilt)
    assert "MCC" in rebuilt.report("general")


def test_several_tables_fit_unless_the_digits_say_more():
    given = dict(specificity=0.5, positives=1000, negatives=10)
    assert "any of 895 to 905 true positives" in words(ff.from_rates(sensitivity=0.9, **given))
    assert "Several" not in words(ff.from_rates(sensitivity="90.0%", **given))


def test_a_half_may_have_been_rounded_either_way():
    for rate in "12%", "13%":
        assert ff.from_rates(sensitivity=rate, specificity=1, positives=8, negatives=3)["tp"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (dict(sensitivity=0.87, positives=10, negatives=10), "8 gives 80.0% and 9 gives 90.0%"),
        (dict(), "prevalence="),
        (dict(positives=10, prevalence=0.1), "both"),
        (dict(positives=0, negatives=10), "positives="),
        (dict(prevalence=0), "prevalence="),
        (dict(prevalence=5), "prevalence="),
        *(
            (dict(sensitivity=each, prevalence=0.1), "from 0 to 1")
            for each in (90, -0.1, math.nan, "x", None, True, "1e9999999%")
        ),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ff.InputError, match=message):
        ff.from_rates(**dict(sensitivity=0.9, specificity=0.9) | arguments)
