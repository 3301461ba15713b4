"""A share among unlabelled rows, corrected for the errors in labelled ones."""

import math
import pickle

import numpy as np
import pytest
from studies import Survey, prevalence

import fourfold as ff
from tests.samples import labelled

COUNTS = dict(tp=90, fn=10, fp=20, tn=80)


def test_the_value_is_epir_s():
    """epiR 2.0.91: epi.prev(pos = 23, tested = 150, se = 0.96, sp = 0.89, method = "wilson")."""
    known = ff.from_rates(sensitivity=0.96, specificity=0.89, prevalence=0.5).true_prevalence(
        flagged=23, rows=150
    )
    assert known == pytest.approx(0.0509803921569)
    assert "positives=" in known.reason
    # With all but certain rates, only the unlabelled sample's spread is left, as in epiR.
    certain = ff.from_counts(tp=96e8, fn=4e8, fp=11e8, tn=89e8).true_prevalence(flagged=23, rows=150)
    assert (certain.low, certain.high) == pytest.approx((0, 0.128917449086), abs=1e-3)


def test_the_limits_are_lang_and_reiczigel_s():
    z = 1.959963984540054
    flagged, found, cleared = (410 + z * z / 2) / (1000 + z * z), 91 / 102, 81 / 102
    share = (flagged + cleared - 1) / (found + cleared - 1)
    of_found, of_cleared = found * (1 - found) / 102, cleared * (1 - cleared) / 102
    variance = flagged * (1 - flagged) / (1000 + z * z) + share**2 * of_found + (1 - share) ** 2 * of_cleared
    centre = share + 2 * z * z * (share * of_found - (1 - share) * of_cleared)
    reach = z * math.sqrt(variance) / (found + cleared - 1)
    estimate = ff.from_counts(**COUNTS).true_prevalence(flagged=410, rows=1000)
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx(
        (0.3, centre - reach, centre + reach)
    )
    assert pickle.loads(pickle.dumps(estimate)).same_as(estimate)
    assert ff.from_counts(**COUNTS, prevalence=0.01).true_prevalence(flagged=410, rows=1000).same_as(estimate)


@pytest.mark.parametrize("design", ["", "clusters", "weights"])
def test_coverage(design):
    assert not prevalence(Survey(0.3, 0.9, 0.85, 400, 5000, design), 300)["True prevalence"].miss


@pytest.mark.parametrize("options", [dict(abstain="?"), dict(labels=["no", "yes"])])
def test_only_the_class_itself_is_a_flag(options):
    """So the labelled rows' own flags give back their own prevalence."""
    cells = dict(
        actual=["yes"] * 3 + ["no"] * 3, predicted=["yes", "no", "?"] * 2, count=[60, 10, 30, 20, 270, 10]
    )
    assert ff.evaluate(**cells, **options).true_prevalence(flagged=80, rows=400) == pytest.approx(0.25)


def test_one_of_many_classes():
    actual, predicted = labelled(4)
    result = ff.evaluate(actual=actual, predicted=predicted)
    found = result.true_prevalence(flagged=np.sum(predicted == 2), rows=400, label=2)
    assert (found.label, found.value) == (2, pytest.approx(np.mean(actual == 2)))
    with pytest.raises(ff.InputError, match="positive="):
        result.true_prevalence(flagged=1, rows=2)


def test_what_the_error_rates_cannot_explain():
    result = ff.from_counts(**COUNTS)
    near, under, over = (result.true_prevalence(flagged=each, rows=1000) for each in (190, 20, 1000))
    assert near.value == near.low == 0 < near.high
    assert (under.value, over.value) == (0, 1)
    assert "do not hold" in under.reason
    assert "do not hold" in over.reason
    useless = ff.from_counts(tp=20, fn=80, fp=20, tn=80).true_prevalence(flagged=5, rows=10)
    assert math.isnan(useless)
    assert "tell nothing" in useless.reason


@pytest.mark.parametrize(("flagged", "rows"), [(11, 10), (-1, 10), (0, 0), (0.4, 10), ("4", 10), (True, 10)])
def test_bad_counts(flagged, rows):
    with pytest.raises(ff.InputError, match=r"flagged=|rows="):
        ff.from_counts(**COUNTS).true_prevalence(flagged=flagged, rows=rows)
