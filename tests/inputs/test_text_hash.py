"""Text is coded quickly, and never by its hash alone."""

import numpy as np
import polars as pl
import pytest

from fourfold.inputs import text_hash
from fourfold.inputs.vectors import as_labels

RNG = np.random.default_rng(0)


def decoded(column):
    coded = as_labels(column, "The column")
    return [coded.values[code] for code in coded.codes.tolist()]


@pytest.mark.parametrize("container", [np.array, pl.Series])
@pytest.mark.parametrize("rows", [100, 2 * text_hash.SAMPLE_ROWS, 60_001])
@pytest.mark.parametrize("classes", [2, 255, 257, 3000])
def test_rare_values_keep_their_text(container, rows, classes):
    text = [f"class {number}" for number in RNG.integers(classes, size=rows)]
    text[rows // 2 + 1] = "class 1, but for its end"
    assert decoded(container(text)) == text


def test_values_that_share_a_hash_stay_apart(monkeypatch):
    monkeypatch.setattr(text_hash, "_hash", lambda characters, places: np.zeros(len(characters), np.uint16))
    text = RNG.choice(["cat", "dog", "eel"], 10_000)
    assert decoded(text) == text.tolist()
