"""Quick runs of the simulations in benchmarks/. The limits allow for their few samples."""

import error_rates
import interval_coverage
import pytest
import score_coverage


@pytest.mark.parametrize(
    "setting", ["50 rows, 97% right", "200 rows, weights by class", "5 skewed classes, 100 rows, 97% right"]
)
def test_label_intervals_cover(setting):
    found = interval_coverage.simulate(
        interval_coverage.SETTINGS[setting], 150, names=("recall", "f1", "mcc")
    )
    assert all(held >= 0.9 and width < 1.9 for held, width in found.values()), found


@pytest.mark.parametrize("setting", ["200 rows, 8% positive", "15 clusters of 20 rows"])
def test_score_intervals_cover(setting):
    held, width = score_coverage.coverage(
        score_coverage.SETTINGS[setting], 120, ("roc_auc", "brier", "recall")
    )
    assert min(held) >= 0.89
    assert max(width) < 1.7


@pytest.mark.parametrize("setting", ["150 rows", "12 clusters of 25 rows"])
def test_equal_models_are_rarely_called_different(setting):
    assert (
        max(error_rates.false_differences(error_rates.MODELS[setting], 150, ("f1", "recall", "roc_auc")))
        <= 0.09
    )


def test_equal_groups_rarely_stand_out():
    assert max(error_rates.false_standouts(error_rates.GROUPS["20 groups, 2,000 rows"], 150)) <= 0.08
