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


# The rows, each label's share of them, how far positives score above negatives in standard deviations,
# and the rows in a cluster.
SCORE_SETTINGS = {
    "50 rows, 5 labels": (50, np.full(5, 0.3), 1.5, 1),
    "200 rows, 20 skewed labels": (200, 0.5 / np.arange(1, 21), 1.5, 1),
    "300 rows, 10 labels, ROC AUC 0.98": (300, np.full(10, 0.15), 3, 1),
    "300 rows, 100 labels, a long tail": (300, 0.5 / np.arange(1, 101), 2, 1),
    "400 rows in 40 clusters, 8 labels": (400, np.linspace(0.1, 0.4, 8), 1.5, 10),
    "2,000 rows, 10 labels": (2000, np.linspace(0.05, 0.4, 10), 1.5, 1),
}
SCORES_HELD_OUT = {
    "150 rows, 8 labels, weak scores": (150, np.linspace(0.1, 0.5, 8), 0.7, 1),
    "1,000 rows, 30 skewed labels": (1000, 0.4 / np.arange(1, 31) ** 0.7, 2, 1),
}
TUNED_SETTINGS = {
    "100 rows, 4 labels": (100, np.full(4, 0.3), 1.5, 1),
    "400 rows, 6 labels": (400, np.linspace(0.05, 0.4, 6), 2, 1),
}
AREAS = [
    (name, how)
    for name in ("average_precision", "roc_auc")
    for how in ("macro", "weighted", "micro", "samples")
]
OF_ANSWERS = [("f1", "macro"), ("f1", "micro"), ("recall", "macro"), ("exact_match", None)]


def scored_population(shares, separation, size, rows=200_000):
    """A row's scores share an error and a difficulty, as do the rows of a cluster."""
    rng = np.random.default_rng(0)
    actual = rng.random((rows, len(shares))) < shares
    error, ease = rng.normal(size=(2, rows // size, 1)).repeat(size, axis=1)
    noise = 0.6 * error + 0.8 * rng.normal(size=actual.shape)
    return actual, separation * (1 + 0.25 * ease) * actual + noise


def score_figures(setting, samples):
    rows, *shape, size = setting
    (actual, score), rng, found = scored_population(*shape, size), np.random.default_rng(1), []
    for _ in range(samples):
        drawn = (size * rng.integers(len(actual) // size, size=(rows // size, 1)) + np.arange(size)).ravel()
        cluster = np.arange(rows) // size if size > 1 else None
        result = ff.multilabel(actual=actual[drawn], score=score[drawn], cluster=cluster)
        found.append([limits(result.metric(name, average=how)) for name, how in AREAS])
    whole = ff.multilabel(actual=actual, score=score)
    return {
        f"{name} {how}": Calibration.of(own, whole.metric(name, average=how).value).figure(0.9)
        for (name, how), own in zip(AREAS, np.swapaxes(found, 0, 1), strict=True)
    }


def tuned_figures(setting, samples):
    """The truth is what each sample's own thresholds do in the population."""
    rows, *shape = setting
    (actual, score), rng, found, truths = scored_population(*shape), np.random.default_rng(1), [], []
    for _ in range(samples):
        drawn = rng.integers(len(actual), size=rows)
        result = ff.multilabel(actual=actual[drawn], score=score[drawn], threshold="f1")
        deployed = ff.multilabel(actual=actual, predicted=score >= [*result.thresholds.values()])
        found.append([limits(result.metric(name, average=how)) for name, how in OF_ANSWERS])
        truths.append([deployed.metric(name, average=how).value for name, how in OF_ANSWERS])
    each = zip(OF_ANSWERS, np.swapaxes(found, 0, 1), np.transpose(truths), strict=True)
    return {
        " ".join(filter(None, asked)): Calibration.of(own, truth).figure(0.9) for asked, own, truth in each
    }


if __name__ == "__main__":
    table("Several labels a row: coverage in percent (width over the ideal)", figures, SETTINGS, HELD_OUT)
    table("Scores for several labels: the same", score_figures, SCORE_SETTINGS, SCORES_HELD_OUT)
    table("Thresholds tuned for F1: the same", tuned_figures, TUNED_SETTINGS)
