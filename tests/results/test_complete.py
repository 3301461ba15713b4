"""A result has all that it needs when it is made, and the input rules run once."""

import pickle

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.analysis import prepare
from fourfold.inputs.table import Table

RNG = np.random.default_rng(0)
SICK = RNG.integers(2, size=3000)
RISK = 1 / (1 + np.exp(-RNG.normal(2 * SICK - 1)))
ROWS = pl.DataFrame(
    {
        "actual": SICK,
        "predicted": (RISK >= 0.5).astype(int),
        "rival": RNG.integers(2, size=3000),
        "score": RISK,
        "site": np.arange(3000) % 3,
    }
)


@pytest.fixture
def runs(monkeypatch):
    classify, found = prepare.classify, []
    monkeypatch.setattr(prepare, "classify", lambda *arguments: found.append(1) or classify(*arguments))
    return found


@pytest.mark.parametrize("batch", [64, 1 << 16])
def test_a_comparison_lists_its_rows_after_the_file_is_gone(batch, tmp_path, monkeypatch):
    monkeypatch.setattr("fourfold.inputs.table.BATCH_ROWS", batch)
    ROWS.write_csv(path := tmp_path / "rows.csv")
    comparison = ff.compare(path, predicted=["predicted", "rival"], by="site")
    path.unlink()
    fixed = ROWS.with_row_index(offset=2).filter(pl.col("rival") == SICK, pl.col("predicted") != SICK)
    assert comparison.first_changed("rival")["fixed"] == fixed["index"].head(161).to_list()
    assert (
        comparison.groups[2].first_changed("rival")["fixed"]
        == fixed.filter(site=2)["index"].head(161).to_list()
    )
    assert f"Fixed: row {fixed['index'][0]}, " in str(comparison)
    assert str(pickle.loads(pickle.dumps(comparison))) == str(comparison)


def test_examples_use_the_kept_encoding(runs):
    result = ff.evaluate(ROWS, by="site")
    assert len(result.groups[1].examples()) == len(ROWS.filter(pl.col("predicted") != SICK, site=1))
    assert len(runs) == 1


UNFIT_SCORES = {
    "is the `score=` and has 'high'": (
        pl.when(pl.col("site") == 2).then(pl.lit("high")).otherwise(pl.col("score").cast(str)),
        {},
    ),
    "missing score in 1,000 rows, first in row 4 of 'rows.csv'": (
        pl.when(pl.col("site") < 2).then("score"),
        {},
    ),
    "would be dropped": (pl.when(pl.col("site") < 2).then("score"), {"missing": "drop"}),
    "confidence": (pl.max_horizontal("score", 1 - pl.col("score")), {}),
    "another model's": (pl.col("score").reverse(), {}),
    "need bins": (pl.col("score"), {"max_scores": 1000, "cluster": "patient"}),
}


@pytest.mark.parametrize("cause", UNFIT_SCORES)
def test_a_found_score_is_left_out_without_a_second_run(cause, runs, tmp_path, monkeypatch):
    score, options = UNFIT_SCORES[cause]
    rows = ROWS.with_columns(score=score, patient=pl.int_range(3000))
    rows.write_csv(tmp_path / "rows.csv")
    opened, start = [], Table.__init__
    monkeypatch.setattr(Table, "__init__", lambda *arguments: opened.append(1) or start(*arguments))
    result = ff.evaluate(tmp_path / "rows.csv", **options)
    assert (len(opened), len(runs)) == (1, 1)
    assert not result.has_scores
    assert result.notes[0].startswith("Column 'score' was left out.")
    assert cause in result.notes[0]
    np.testing.assert_array_equal(result.matrix, ff.evaluate(ROWS, predicted="predicted").matrix)
    assert len(result.examples()) == (ROWS["predicted"] != SICK).sum()


def test_a_score_that_is_unfit_only_in_a_later_file(tmp_path):
    ROWS.write_csv(tmp_path / "1.csv")
    ROWS.with_columns(score=pl.lit("high")).write_csv(tmp_path / "2.csv")
    result = ff.evaluate(tmp_path / "*.csv")
    assert (result.has_scores, result.rows.used, len(result.examples())) == (
        False,
        6000,
        2 * (ROWS["predicted"] != SICK).sum(),
    )


def test_a_note_on_a_found_score_counts_gaps_of_any_weight():
    rows = {
        "actual": [0, 0, 1, 1, 1],
        "predicted": [0, 1, 1, 1, 0],
        "score": [0.1, None, 0.9, None, 0.2],
        "w": [1, 0, 1, 1, 1],
    }
    assert "a missing score in 2 rows" in ff.evaluate(pl.DataFrame(rows), weight="w").notes[0]
