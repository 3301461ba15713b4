"""Sample sizes, against statsmodels and the binomial, and by running the planned study."""

import json
import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint, samplesize_confint_proportion
from studies import PLANS, delivered

import fourfold as ff
from tests.samples import labelled, scored

PILOT = dict(tp=40, fp=10, fn=10, tn=140)
RATES = {"sensitivity": 0.9, "specificity": 0.95}


def half_width(share, rows):
    return np.ptp(proportion_confint(share * rows, rows, method="wilson")) / 2


@pytest.mark.parametrize(("share", "margin"), [(0.9, 0.05), (0.5, 0.03), (0.8, 0.1), (0.99, 0.002)])
def test_a_margin_takes_the_fewest_rows_that_give_it(share, margin):
    plan = ff.plan("sensitivity", expect=share, margin=margin, prevalence=0.1)
    assert half_width(share, plan.positives) <= margin < half_width(share, plan.positives - 1)
    assert plan.positives == pytest.approx(samplesize_confint_proportion(share, margin), rel=0.05)
    assert (plan.rows, plan.negatives) == (10 * plan.positives, 9 * plan.positives)


def test_buderer_s_formula_as_epir_has_it():
    """epiR 2.0.91: epi.ssdxsesp(se = 0.9, sp = 0.95, Py = 0.1, epsilon = 0.05, error = "absolute")."""
    plan = ff.plan("sensitivity", expect=RATES, margin=0.05, prevalence=0.1)
    assert plan.rows == pytest.approx(1383, rel=0.025)


@pytest.mark.parametrize(("share", "floor", "power"), [(0.9, 0.8, 0.8), (0.7, 0.5, 0.9), (0.95, 0.9, 0.95)])
def test_power_holds_from_the_planned_size_on(share, floor, power):
    def chance(rows):
        hits = np.arange(rows + 1)
        return stats.binom.pmf(hits, rows, share) @ (
            proportion_confint(hits, rows, method="wilson")[0] > floor
        )

    rows = ff.plan("sensitivity", expect=share, above=floor, power=power).positives
    assert chance(rows - 1) < power <= min(map(chance, range(rows, 2 * rows)))
    assert ff.plan("fnr", expect=1 - share, below=1 - floor, power=power).positives == rows


def test_sizes_on_both_sides_of_the_normal_approximation():
    for gap in 0.0061, 0.0058:
        normal = ((1.96 * math.sqrt((0.9 - gap) * (0.1 + gap)) + 0.8416 * 0.3) / gap) ** 2
        assert ff.plan("accuracy", expect=0.9, above=0.9 - gap).rows == pytest.approx(normal, rel=0.02)


def test_a_size_that_nothing_settles_is_none():
    sizes = ("rows", "positives", "negatives", "denominator")
    for name, known in dict(recall="positives", specificity="negatives", accuracy="rows", ppv="").items():
        plan = ff.plan(name, expect=0.9, margin=0.05)
        assert [getattr(plan, size) for size in sizes] == [
            141 if size in (known, "denominator") else None for size in sizes
        ]
    assert "Rows flagged" in str(plan)
    assert ff.plan("ppv", expect=0.9, margin=0.05, prevalence=0.1).rows is None


@pytest.mark.parametrize("name", ["f1", "mcc", "lr+", "kappa", "npv", "balanced_accuracy"])
def test_a_pilot_scaled_to_the_plan_has_the_margin(name):
    margin = 1 if name == "lr+" else 0.01
    pilot = ff.from_counts(**PILOT)
    rows = pilot.plan(name, margin=margin).rows
    estimate = ff.from_counts(**{cell: round(count * rows / 200) for cell, count in PILOT.items()})[name]
    assert (estimate.high - estimate.low) / 2 == pytest.approx(margin, rel=0.02)
    same_rates = dict(expect={"recall": 0.8, "specificity": 14 / 15}, prevalence=0.25)
    assert ff.plan(name, margin=margin, **same_rates).rows == pytest.approx(rows, rel=0.005)


def test_a_large_pilot_plans_a_small_study():
    plans = [ff.from_counts(**{cell: count * times for cell, count in PILOT.items()}) for times in (1, 10**6)]
    small, large = (each.plan("mcc", margin=0.05).rows for each in plans)
    assert large == pytest.approx(small, rel=0.03)


def test_roc_auc_against_the_binormal_variance():
    """Obuchowski (1994) gives the variance for normal scores, from `a`, the distance between their means."""
    a, odds = math.sqrt(2) * stats.norm.ppf(0.8), 4
    variance = 0.0099 * math.exp(-a * a / 2) * ((5 * a * a + 8) + (a * a + 8) / odds)
    plan = ff.plan("roc_auc", expect=0.8, margin=0.03, prevalence=0.2)
    assert 0.7 < plan.positives / (variance * (1.96 / 0.03) ** 2) < 1  # her formula allows for coarse ratings


def test_clusters_and_weights_are_planned_for():
    actual, predicted = labelled(2)
    plain = ff.evaluate(actual=actual, predicted=predicted).plan("recall", margin=0.02)
    doubled = ff.evaluate(actual=actual.repeat(2), predicted=predicted.repeat(2), cluster=np.arange(800) // 2)
    assert doubled.plan("recall", margin=0.02).clusters == pytest.approx(plain.rows, rel=0.03)
    heavy = ff.evaluate(actual=actual, predicted=predicted, weight=np.full(400, 7.0))
    assert heavy.plan("recall", margin=0.02).rows == plain.rows


def test_a_task_is_planned_in_its_own_units():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=(30, 8, 8))
    pilot = ff.masks(actual=truth, predicted=np.where(rng.random(truth.shape) < 0.2, 1 - truth, truth))
    miou = pilot["miou"]
    plan = pilot.plan("miou", margin=(miou.high - miou.low) / 2)
    assert plan.clusters in (30, 31)
    assert "Images" in str(plan)


def test_a_difference_in_accuracy_takes_connor_s_rows():
    """Connor (1987), with the 2 / difference rows more that an exact test needs."""
    cells = [700, 90, 60, 150]
    models = ff.compare(actual=[1] * 4, predicted={"old": [1, 0, 1, 0], "new": [1, 1, 0, 0]}, count=cells)
    rows = ((1.96 * math.sqrt(0.15) + 0.8416 * math.sqrt(0.15 - 0.03**2)) / 0.03) ** 2 + 2 / 0.03
    assert models.plan("accuracy").rows == pytest.approx(rows, rel=0.02)
    assert models.plan("error_rate").rows == models.plan("accuracy").rows
    smaller = models.plan("accuracy", expect=0.01)
    assert smaller.rows == models.plan("accuracy", margin=0.01, power=0.8).rows
    assert smaller.rows == pytest.approx(models.plan("accuracy", expect=0, above=-0.01).rows, abs=1)
    assert "'new' less 'old'" in str(smaller)


@pytest.mark.parametrize(
    "name",
    ["Sensitivity 90%, above 80%", "AUC 0.86, margin", "Pilot: a gain in accuracy", "Pilot: F1, margin"],
)
def test_the_planned_study_delivers(name):
    figures = delivered(PLANS[name], 300)
    assert [figure.miss for figure in figures.values()] == ["", ""]


def test_json():
    found = json.loads(json.dumps(ff.plan("sensitivity", expect=0.9, above=0.8).to_dict()))
    assert {"name": "recall", "power": 0.8, "positives": 112, "rows": None}.items() <= found.items()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (dict(expect=0.9), "what the study is for"),
        (dict(expect=0.9, margin=0.05, above=0.8), "what the study is for"),
        (dict(expect=90, margin=0.05), "90% as 0.9"),
        (dict(expect=1, margin=0.05), "below 1"),
        (dict(expect=0.9, margin="0.05"), "must be a number"),
        (dict(expect=None, margin=0.05, prevalence=0.1), "expect="),
        (dict(name="recall[negative]", expect=0.9, margin=0.05), "no label"),
        (dict(expect=0.9, margin=5), "5 points as 0.05"),
        (dict(expect=0.9, margin=1e-30), "margin="),
        (dict(expect=0.9, margin=0.05, power=0.9), "does not go with"),
        (dict(expect=0.9, above=0.9), "No study"),
        (dict(expect=0.9, above=0.8, power=80), "power="),
        (dict(expect=0.9, margin=0.05, prevalence=10), "prevalence="),
        (dict(expect={"recall": 0.9}, margin=0.05), "and a specificity"),
        (dict(name="f1", expect=0.8, margin=0.05, prevalence=0.1), "pilot"),
        (dict(name="f1", expect=RATES, margin=0.05), "prevalence="),
        (dict(name="roc_auc", expect=0.8, margin=0.05), "prevalence="),
    ],
)
def test_refusals(arguments, words):
    with pytest.raises(ff.InputError, match=words):
        ff.plan(**{"name": "sensitivity"} | arguments)


def test_pilots_that_cannot_serve():
    perfect = ff.from_counts(tp=20, fn=0, fp=3, tn=30)
    with pytest.raises(ff.InputError, match="expect="):
        perfect.plan("recall", margin=0.05)
    assert perfect.plan("recall", margin=0.05, expect=0.9).positives == 141
    with pytest.raises(ff.InputError, match="how it varies"):
        ff.from_counts(tp=20, fn=0, fp=0, tn=30).plan("f1", margin=0.05, expect=0.9)
    with pytest.raises(ff.InputError, match="has none"):
        ff.from_rates(**RATES, prevalence=0.1).plan("recall", margin=0.05)
    actual, score = scored()
    folds = ff.compare(actual=actual, score={"a": score, "b": score**2}, fold=np.arange(400) % 5)
    with pytest.raises(ff.InputError, match="Folds"):
        folds.plan("accuracy")
