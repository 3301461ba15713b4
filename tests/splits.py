"""Rows with every kind of column, the ways to evaluate them, and a check that two results are the same."""

import numpy as np
import polars as pl
import pytest

SPECIES = ["ant", "bee", "cat"]


def sample(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    actual, species = rng.integers(2, size=rows), rng.integers(3, size=rows)
    logit = rng.normal(1.6 * actual - 0.8)
    odds = np.exp(rng.normal(1.5 * (species == np.arange(3)[:, None])))
    chances = odds / odds.sum(axis=0)
    risk = 1 / (1 + np.exp(-logit))
    return pl.DataFrame(
        {
            "sick": actual,
            "flag": (logit > 0).astype(int),
            "risk": risk,
            "rival": 1 / (1 + np.exp(-logit - rng.normal(size=rows))),
            "rounded": risk.round(1).astype(np.float32),
            "logit": logit,
            "species": np.array(SPECIES)[species],
            "guess": np.array(SPECIES)[chances.argmax(axis=0)],
            **{f"p_{name}": own for name, own in zip(SPECIES, chances, strict=True)},
            "times": rng.integers(4, size=rows),
            "mass": rng.random(rows),
            "site": rng.choice(["north", "south"], rows),
            "person": rng.integers(40, size=rows),
        }
    )


# The columns, and then the other options.
CASES = {
    "classes": (dict(actual="species", predicted="guess"), {}),
    "counted and weighted": (dict(actual="sick", predicted="flag", count="times", weight="mass"), {}),
    "groups and clusters": (dict(actual="sick", predicted="flag", by="site", cluster="person"), {}),
    "score": (dict(actual="sick", score="risk", by="site"), dict(prevalence=0.1, level=0.9)),
    "ties in 32 bits": (dict(actual="sick", score="rounded", count="times"), dict(threshold=0.7)),
    "tuned": (dict(actual="sick", score="risk"), dict(threshold="cost", cost={"fn": 5, "fp": 1})),
    "weighted logits": (dict(actual="sick", score="logit", weight="mass", cluster="person"), {}),
    "class scores": (dict(actual="species", predicted="guess", score="p_*"), {}),
}


def flattened(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, each in items for at, leaf in flattened(each, f"{path}/{key}").items()}


def assert_same(found, expected):
    """Every value, interval, note and cell, and the types of the labels."""
    assert [(type(label), label) for label in found.labels] == [(type(x), x) for x in expected.labels]
    close = {
        at: pytest.approx(leaf, rel=1e-9, abs=1e-12) if isinstance(leaf, float) else leaf
        for at, leaf in flattened(expected.to_dict()).items()
    }
    own = flattened(found.to_dict())
    differing = [
        (at, own.get(at), close.get(at)) for at in own | close if own.get(at, ...) != close.get(at, ...)
    ]
    assert not differing, differing[:9]
