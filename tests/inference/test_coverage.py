"""Quick runs of the simulations in benchmarks/. The limits allow for their few samples."""

import error_rates
import interval_coverage
import pytest
import score_coverage


@pytest.mark.parametrize(
    "setting",
    [
        "50 rows, 97% right",
        "1,000 rows, flagged ones reviewed more often",
        "40 clusters of very unequal size",
        "5 skewed classes, 100 rows, 97% right",
        "5 strata of a map, 500 rows",
    ],
)
def test_label_intervals_cover_and_are_tight(setting):
    found = interval_coverage.calibration(interval_coverage.SETTINGS[setting], 150, ("accuracy", "f1", "mcc"))
    assert all(each.coverage >= 0.89 and each.width < 1.45 for each in found.values()), found


@pytest.mark.parametrize(
    "setting", ["200 rows, 8% positive", "15 clusters of 20 rows", "1,000 rows, prevalence=0.02"]
)
def test_score_intervals_cover_and_are_tight(setting):
    names = "roc_auc", "average_precision", "ks", "brier"
    found = score_coverage.calibration(score_coverage.SETTINGS[setting], 120, names)
    assert all(each.coverage >= 0.87 and each.width < 1.45 for each in found.values()), found


@pytest.mark.parametrize("setting", ["150 rows", "40 clusters of very unequal size"])
def test_equal_models_are_rarely_called_different(setting):
    found = error_rates.differences(error_rates.MODELS[setting], 150, ("f1", "recall", "roc_auc"))
    assert max(called.mean() for _, called in found.values()) <= 0.09


@pytest.mark.parametrize("setting", ["200 rows", "5 classes, 200 rows, macro"])
def test_a_real_gain_is_found(setting):
    found = error_rates.differences(error_rates.GAINS[setting], 60, ("roc_auc", "average_precision"))
    assert min(called.mean() for _, called in found.values()) >= 0.55


def test_equal_groups_rarely_stand_out():
    figures = error_rates.group_figures(error_rates.GROUPS["20 groups, 2,000 rows"], 60)
    assert not any(each.miss for each in figures.values()), figures
