"""The quick sorts give NumPy's order."""

import numpy as np
import pytest

from fourfold.summaries import sorting

RNG = np.random.default_rng(0)
NORMAL = RNG.normal(size=50_000)
KINDS = {
    "signed": np.append(NORMAL, [np.inf, -np.inf, 0.0, -0.0, 5e-324, -5e-324]),
    "negative": -np.abs(NORMAL),
    "tied": NORMAL.round(1),
    "bunched": 1 + NORMAL * 1e-13,
    "float32": NORMAL.astype(np.float32),
    "past floats": 2**60 + RNG.integers(-(10**4), 10**4, len(NORMAL)),
    "signed integers": RNG.integers(-5, 5, len(NORMAL)),
    "hashes": RNG.integers(2**64, size=len(NORMAL), dtype=np.uint64),
}


@pytest.mark.parametrize("is_zen_4", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_order(monkeypatch, kind, is_zen_4):
    monkeypatch.setattr(sorting, "_is_zen_4", lambda: is_zen_4)
    values = KINDS[kind]
    np.testing.assert_array_equal(sorting.sort(values.copy()), np.sort(values))
    order = sorting.argsort(values)
    np.testing.assert_array_equal(values[order], np.sort(values))
    assert len(np.unique(order)) == len(values)
