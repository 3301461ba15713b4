"""Coverage and width of the 95% intervals of `multilabel`, against a population of 200,000 rows."""

import numpy as np
from scipy import sparse
from simulating import Calibration, limits, table

import fourfold as ff

ASKED = [("exact_match", None), ("hamming_loss", None)]
ASKED += [("f1", how) for how in ("micro", "macro", "weighted", "samples")]
ASKED += [("recall", "macro"), ("precision", "macro"), ("precision", "micro")]

# The rows, each label's share of them, the share of labels that are missed, and of rows with errors.
SETTINGS = {
    "30 rows, 5 labels": (30, np.full(5, 0.3), 0.2, 1),
    "50 rows, 5 labels, few errors": (50, np.full(5, 0.3), 0.02, 1),
    "100 rows, 20 labels, errors in a tenth of rows": (100, np.full(20, 0.2), 0.08, 0.1),
    "200 rows, 20 skewed labels": (200, 0.5 / np.arange(1, 21), 0.25, 0.5),
    "300 rows, 200 labels, a long tail": (300, 0.5 / np.arange(1, 201), 0.3, 1),
    "5,000 rows, 50 skewed labels": (5000, 0.5 / np.arange(1, 51), 0.25, 0.5),
}
HELD_OUT = {
    "150 rows, 8 labels": (150, np.linspace(0.1, 0.5, 8), 0.15, 0.6),
    "2,500 rows, 40 skewed labels": (2500, 0.4 / np.arange(1, 41) ** 0.7, 0.3, 0.8),
}


def population(shares, missed, hard, rows=200_000):
    """All errors fall in the hard rows, and rarer labels are missed more."""
    rng = np.random.default_rng(0)
    is_hard, actual, predicted = rng.random(rows) < hard, [], []
    for share in shares:
        rate = is_hard * missed / hard * (share / shares.mean()) ** -0.2
        present, draw = rng.random(rows) < share, rng.random(rows)
        actual.append(present)
        predicted.append(np.where(present, draw >= rate, draw < rate * share))
    return sparse.csr_array(np.transpose(actual)), sparse.csr_array(np.transpose(predicted))


def estimates(actual, predicted):
    result = ff.multilabel(actual=actual, predicted=predicted)
    return {" ".join(filter(None, asked)): result.metric(asked[0], average=asked[1]) for asked in ASKED}


def calibration(rows, actual, predicted, samples):
    rng, found = np.random.default_rng(0), []
    for _ in range(samples):
        drawn = rng.integers(actual.shape[0], size=rows)
        found.append([*map(limits, estimates(actual[drawn], predicted[drawn]).values())])
    truth = estimates(actual, predicted)
    return {name: Calibration.of(np.array(found)[:, at], truth[name].value) for at, name in enumerate(truth)}


def figures(setting, samples):
    rows, *shape = setting
    return {
        name: each.figure(0.92, 0.985)
        for name, each in calibration(rows, *population(*shape), samples).items()
    }


if __name__ == "__main__":
    table("Several labels a row: coverage in percent (width over the ideal)", figures, SETTINGS, HELD_OUT)
