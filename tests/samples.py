"""Seeded data that several test files share."""

from pathlib import Path

import numpy as np

from fourfold.results.estimate import estimates_in

EXAMPLES = Path(__file__).parents[1] / "examples"


def labelled(classes, rows=400, seed=0, right=0.6):
    rng = np.random.default_rng(seed)
    actual = rng.choice(classes, rows, p=np.arange(2, classes + 2) / np.arange(2, classes + 2).sum())
    return actual, np.where(rng.random(rows) < right, actual, rng.integers(classes, size=rows))


def scored(rows=400, seed=0, decimals=None, shift=1.5, prevalence=0.3):
    """Probabilities; rounding them makes ties."""
    rng = np.random.default_rng(seed)
    actual = (rng.random(rows) < prevalence).astype(int)
    score = 1 / (1 + np.exp(1 - rng.normal(size=rows) - shift * actual))
    return actual, score if decimals is None else score.round(decimals).clip(0.01, 0.99)


def class_scored(classes=4, rows=400, seed=0):
    rng = np.random.default_rng(seed)
    actual = labelled(classes, rows, seed)[0]
    odds = np.exp(rng.normal(size=(rows, classes)) + 1.5 * np.eye(classes)[actual])
    return actual, odds / odds.sum(axis=1, keepdims=True)


def weights(rows=400, seed=1):
    return np.random.default_rng(seed).lognormal(size=rows)


def numbers(result, *, limits=True):
    """Every estimate of a result, by what it is."""
    fields = ("value", "low", "high") if limits else ("value",)
    return {
        (each.name, str(each.label), each.average, field): getattr(each, field)
        for answer in result.answers()
        for each in estimates_in(answer)
        for field in fields
    }
