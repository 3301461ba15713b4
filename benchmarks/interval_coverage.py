"""Coverage and width of the default 95% intervals on labels."""

from dataclasses import dataclass

import numpy as np
from simulating import Calibration, limits, table

import fourfold as ff

NAMES = ("recall", "specificity", "precision", "accuracy", "f1", "mcc", "kappa", "balanced_accuracy")


def binary(prevalence, recall, specificity):
    rates = np.array([[specificity, 1 - specificity], [1 - recall, recall]])
    return rates * [[1 - prevalence], [prevalence]]


def many(classes, accuracy, skew=0, neighbours=False):
    """Class shares fall off as rank^-skew. Errors go anywhere, or only to a class next door."""
    shares = np.arange(1.0, classes + 1) ** -skew
    right = np.eye(classes)
    wrong = np.eye(classes, k=1) + np.eye(classes, k=-1) if neighbours else 1 - right
    wrong /= wrong.sum(axis=1, keepdims=True)
    return (accuracy * right + (1 - accuracy) * wrong) * (shares / shares.sum())[:, None]


@dataclass
class Setting:
    population: np.ndarray
    rows: int
    prevalence: float | None = None
    weighted: bool = False  # at random
    thinned: str | None = None  # "actual" or "predicted": such classes are sampled equally often
    stratified: bool = False  # whether that is declared, and not only seen in the weights
    clusters: int = 0
    inequality: float = 0  # the standard deviation of the logarithms of the clusters' sizes
    extra: tuple = ()

    @property
    def target(self):
        p = self.population
        if self.prevalence is None:
            return p
        return p / p.sum(axis=1, keepdims=True) * [[1 - self.prevalence], [self.prevalence]]

    def draw(self, rng):
        p, size = self.population, len(self.population)
        given = {"prevalence": self.prevalence, "cost": {"fn": 20, "fp": 1} if "cost" in self.extra else None}
        if self.thinned:
            by_class = p if self.thinned == "actual" else p.T
            shares, each = by_class.sum(axis=1), self.rows // size
            counts = rng.multinomial(each, by_class / shares[:, None]).ravel()
            stratum, other = np.divmod(np.arange(size * size).repeat(counts), size)
            given |= {self.thinned: stratum, "predicted" if self.thinned == "actual" else "actual": other}
            return given | (
                {"strata": stratum, "sizes": dict(enumerate(shares))}
                if self.stratified
                else {"weight": shares[stratum]}
            )
        if self.clusters:
            # A cluster's cells are Dirichlet around the population's, which correlates its rows by 0.2.
            sizes = np.ceil(
                rng.lognormal(0, self.inequality, self.clusters) * self.rows / self.clusters
            ).astype(int)
            counts = rng.multinomial(sizes, rng.dirichlet(4 * p.ravel() + 1e-12, self.clusters))
            cluster, cell = counts.nonzero()
            given |= {"cluster": cluster, "count": counts[cluster, cell]}
        else:
            cell = np.cumsum(p).searchsorted(rng.random(self.rows))
        weight = rng.lognormal(size=len(cell)) if self.weighted else None
        return given | {"actual": cell // size, "predicted": cell % size, "weight": weight}


SETTINGS = {
    "20 rows": Setting(binary(0.5, 0.8, 0.8), 20, extra=("cost",)),
    "50 rows, no skill": Setting(binary(0.4, 0.5, 0.5), 50),
    "50 rows, 97% right": Setting(binary(0.5, 0.97, 0.97), 50),
    "200 rows, 5% positive": Setting(binary(0.05, 0.8, 0.97), 200, extra=("cost",)),
    "5,000 rows, 0.2% positive": Setting(binary(0.002, 0.6, 0.999), 5000),
    "2,000 rows": Setting(binary(0.3, 0.8, 0.9), 2000, extra=("cost",)),
    "200 rows, random weights": Setting(binary(0.3, 0.8, 0.9), 200, weighted=True),
    "200 rows, weights by actual class": Setting(binary(0.05, 0.85, 0.95), 200, thinned="actual"),
    "1,000 rows, flagged ones reviewed more often": Setting(
        binary(0.02, 0.7, 0.99), 1000, thinned="predicted"
    ),
    "200 rows, prevalence=0.02": Setting(binary(0.5, 0.9, 0.95), 200, prevalence=0.02),
    "15 clusters of 20 rows": Setting(binary(0.4, 0.8, 0.85), 300, clusters=15),
    "40 clusters of very unequal size": Setting(binary(0.4, 0.8, 0.85), 400, clusters=40, inequality=1.5),
    "3 classes, 30 rows": Setting(many(3, 0.7), 30),
    "5 grades, 50 rows": Setting(many(5, 0.7, neighbours=True), 50, extra=("quadratic kappa",)),
    "5 skewed classes, 100 rows, 97% right": Setting(many(5, 0.97, 1), 100),
    "5 strata of a map, 500 rows": Setting(
        many(5, 0.85, 1.5), 500, thinned="predicted", stratified=True, extra=("prevalence",)
    ),
    "5 classes, 30 clusters": Setting(
        many(5, 0.8, 1), 600, clusters=30, inequality=0.5, extra=("krippendorff_alpha",)
    ),
    "20 skewed classes, 300 rows": Setting(many(20, 0.8, 1), 300),
    "20 classes, 60 rows": Setting(many(20, 0.8), 60),
    "50 classes, 500 rows, errors next door": Setting(many(50, 0.7, neighbours=True), 500),
    "100 classes, 500 rows": Setting(many(100, 0.8), 500),
    "100 skewed classes, 2,000 rows": Setting(many(100, 0.8, 1), 2000),
    "1,000 classes, 3,000 rows": Setting(many(1000, 0.75), 3000),
}
HELD_OUT = {
    "35 rows, 20% positive": Setting(binary(0.2, 0.7, 0.9), 35),
    "600 rows, 99% right": Setting(binary(0.25, 0.98, 0.993), 600),
    "400 rows, prevalence=0.3": Setting(binary(0.1, 0.75, 0.85), 400, prevalence=0.3),
    "600 rows in two declared strata": Setting(
        binary(0.05, 0.6, 0.97), 600, thinned="predicted", stratified=True
    ),
    "80 unequal clusters, 10% positive": Setting(binary(0.1, 0.7, 0.95), 800, clusters=80, inequality=1),
    "4 grades, 120 rows": Setting(many(4, 0.6, 0.7, neighbours=True), 120, extra=("quadratic kappa",)),
    "8 classes, 400 rows, random weights": Setting(many(8, 0.75, 0.5), 400, weighted=True),
    "10 classes, 3,000 rows": Setting(many(10, 0.9, 0.3), 3000),
    "30 skewed classes, 1,000 rows, 95% right": Setting(many(30, 0.95, 1), 1000),
    "300 classes, 3,000 rows": Setting(many(300, 0.6, 0.3), 3000),
}


def true_values(p):
    """From the textbook formulas, not Fourfold's: for class 1 of two, or as macro averages."""
    p = p / p.sum()
    hits, actual, predicted = np.diag(p), p.sum(axis=1), p.sum(axis=0)
    right, chance, steps = hits.sum(), actual @ predicted, np.arange(len(p))
    squared = (steps - steps[:, None]) ** 2
    by_class = {
        "recall": hits / actual,
        "specificity": (1 - actual - predicted + hits) / (1 - actual),
        "precision": hits / predicted,
        "f1": 2 * hits / (actual + predicted),
    }
    return {name: values[1] if len(p) == 2 else values.mean() for name, values in by_class.items()} | {
        "accuracy": right,
        "mcc": (right - chance) / np.sqrt((1 - actual @ actual) * (1 - predicted @ predicted)),
        "kappa": (right - chance) / (1 - chance),
        "balanced_accuracy": (hits / actual).mean(),
        "cost": 20 * (actual - hits)[1] + (predicted - hits)[1],
        "quadratic kappa": 1 - (p * squared).sum() / (actual @ squared @ predicted),
        "krippendorff_alpha": 1 - (1 - right) / (1 - (((actual + predicted) / 2) ** 2).sum()),
        "prevalence": actual[-1],
    }


def _estimate(result, name):
    if name == "quadratic kappa":
        return result.metric("kappa", weighting="quadratic")
    if name == "prevalence":
        return result.metric(name, label=result.labels[-1])
    return result.metric(name, average=result.average_for(name))


def calibration(setting, samples, names=NAMES):
    rng, found = np.random.default_rng(0), {name: [] for name in (*names, *setting.extra)}
    while len(found[names[0]]) < samples:
        given = setting.draw(rng)
        if len(np.unique(given["actual"])) > 1:
            result = ff.evaluate(**given)
            for name, estimates in found.items():
                estimates.append(limits(_estimate(result, name)))
    truth = true_values(setting.target)
    return {name: Calibration.of(estimates, truth[name]) for name, estimates in found.items()}


def figures(setting, samples):
    p = setting.population
    is_plain = not (setting.weighted or setting.thinned or setting.clusters)
    is_large = is_plain and setting.rows * p.sum(axis=1).min() >= 100 and setting.rows * (1 - p.trace()) >= 30
    return {
        name: each.figure(0.92, 0.985, 1.1 if is_large else 1.4)
        for name, each in calibration(setting, samples).items()
    }


if __name__ == "__main__":
    table("Labels: coverage in percent (width over the ideal)", figures, SETTINGS, HELD_OUT)
