"""Coverage and width of the default 95% intervals on scores, at tuned thresholds, and in the ROC band."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr, ndtri, softmax
from simulating import Calibration, Figure, error_of, limits, table

import fourfold as ff

NAMES = ("roc_auc", "average_precision", "pr_auc", "ks", "equal_error_rate", "recall_at", "brier", "log_loss")
POPULATION = 1_000_000


@dataclass
class Setting:
    """Normal scores, `shift` apart. Rows of a cluster share half their noise and, mostly, their class."""

    rows: int
    auc: float = 0.85
    prevalence: float = 0.4
    classes: int = 2
    weighted: bool = False
    cluster_size: int = 1
    decimals: int | None = None
    options: dict | None = None
    audited: bool = False  # whether rows that score 0.5 or more make up half of the sample
    sites: tuple = ()  # the sizes of strata that give equally many rows, whatever their scores

    @property
    def shift(self):
        return np.sqrt(2) * ndtri(self.auc)

    def draw(self, rng):
        if self.sites:
            strata = {"strata": np.arange(self.rows) % len(self.sites), "sizes": dict(enumerate(self.sites))}
            return self.population(rng, self.rows) | strata
        if not self.audited:
            return self.population(rng, self.rows)
        rows = self.population(rng, 100 * self.rows)
        flagged = rows["score"] >= 0.5
        chosen = np.concatenate([np.flatnonzero(side)[: self.rows // 2] for side in (flagged, ~flagged)])
        sizes = {True: flagged.sum(), False: (~flagged).sum()}
        return {name: column[chosen] for name, column in (rows | {"strata": flagged}).items()} | {
            "sizes": sizes
        }

    def population(self, rng, rows):
        cluster = np.arange(rows) // self.cluster_size

        def noise(*shape):
            own = rng.normal(size=(rows, *shape))
            return own if self.cluster_size == 1 else (own + rng.normal(size=own.shape)[cluster]) / np.sqrt(2)

        given = dict(self.options or {}) | ({"cluster": cluster} if self.cluster_size > 1 else {})
        given |= {"weight": rng.lognormal(size=rows)} if self.weighted else {}
        if self.classes > 2:
            actual = rng.integers(self.classes, size=rows)
            score = softmax(
                self.shift * (noise(self.classes) + self.shift * np.eye(self.classes)[actual]), axis=1
            )
            return given | {"actual": actual, "score": score, "labels": range(self.classes)}
        actual = noise() < ndtri(self.prevalence)
        odds = np.log(self.prevalence / (1 - self.prevalence))
        score = expit(self.shift * (noise() + self.shift * (actual - 0.5)) + odds)
        return given | {
            "actual": actual,
            "score": score if self.decimals is None else score.round(1).clip(0.02, 0.98),
        }


SETTINGS = {
    "40 rows": Setting(40, 0.75),
    "50 rows, AUC 0.97": Setting(50, 0.97),
    "200 rows, no skill": Setting(200, 0.51, 0.5),
    "200 rows, 8% positive": Setting(200, 0.9, 0.08),
    "5,000 rows, 0.5% positive": Setting(5000, 0.95, 0.005),
    "2,000 rows": Setting(2000),
    "300 rows, 11 distinct scores": Setting(300, decimals=1),
    "300 rows, random weights": Setting(300, weighted=True),
    "1,000 rows, prevalence=0.02": Setting(1000, 0.9, options={"prevalence": 0.02}),
    "1,000 rows, flagged ones reviewed more often": Setting(1000, 0.95, 0.03, audited=True),
    "An audit of 400 rows that often sees no miss": Setting(400, 0.97, 0.015, audited=True),
    "An audit of 2,000 rows that sees many misses": Setting(2000, 0.85, 0.1, audited=True),
    "300 rows from three sites of unequal size": Setting(300, sites=(1000, 5000, 20_000)),
    "15 clusters of 20 rows": Setting(300, cluster_size=20),
    "100 clusters of 5 rows": Setting(500, cluster_size=5),
    "4 classes, 150 rows, macro": Setting(150, classes=4),
    "20,000 rows, AUC 0.99": Setting(20_000, 0.99, 0.05),
}
HELD_OUT = {
    "70 rows, 25% positive": Setting(70, 0.8, 0.25),
    "300 rows, AUC 0.93": Setting(300, 0.93, 0.5),
    "1,000 rows, AUC 0.65": Setting(1000, 0.65, 0.15),
    "40 clusters of 10 rows, random weights": Setting(400, 0.8, cluster_size=10, weighted=True),
    "8 classes, 1,000 rows, macro": Setting(1000, 0.8, classes=8),
    "An audit of 600 rows, AUC 0.99": Setting(600, 0.99, 0.02, audited=True),
    "An audit of 200 rows, 15% positive": Setting(200, 0.9, 0.15, audited=True),
    "400 rows from two sites, 10% positive": Setting(400, 0.93, 0.1, sites=(1000, 3000)),
}
TUNED = {
    "80 rows, youden": (Setting(80, 0.75), "youden", "balanced_accuracy"),
    "300 rows, 10% positive, f1": (Setting(300, 0.9, 0.1), "f1", "f1"),
    "300 rows, recall>=0.9": (Setting(300), "recall>=0.9", "recall"),
    "2,000 rows, youden": (Setting(2000), "youden", "balanced_accuracy"),
}
TUNED_HELD_OUT = {
    "150 rows, mcc": (Setting(150, 0.85, 0.3), "mcc", "mcc"),
    "500 rows, youden, recall": (Setting(500, 0.8), "youden", "recall"),
}


def _estimates(given, names):
    result = ff.evaluate(**given)
    return [result.metric(name, average=result.average_for(name)) for name in names]


def calibration(setting, samples, names=NAMES):
    """The true values are those of a million rows, which the tests check against scikit-learn."""
    rng = np.random.default_rng(0)
    drawn = setting.population(rng, POPULATION)
    truth = _estimates({key: each for key, each in drawn.items() if key not in ("cluster", "weight")}, names)
    found = np.array([[*map(limits, _estimates(setting.draw(rng), names))] for _ in range(samples)])
    return {true.name: Calibration.of(found[:, at], true.value) for at, true in enumerate(truth)}


def figures(setting, samples):
    rarest = setting.rows * (setting.prevalence if setting.classes == 2 else 1 / setting.classes)
    is_large = rarest >= 100 and setting.cluster_size == 1 and not (setting.weighted or setting.options)
    least, widest = (0.93, 1.1) if is_large else (0.9, 1.4)
    return {name: each.figure(least, 1, widest) for name, each in calibration(setting, samples).items()}


def tuned_figures(case, samples):
    """Against what the chosen threshold would give on new rows."""
    (setting, goal, name), rng, found, truths, flattered = case, np.random.default_rng(0), [], [], []
    population = ff.evaluate(**setting.population(rng, POPULATION))
    for _ in range(samples):
        result = ff.evaluate(**setting.draw(rng), threshold=goal)
        truths.append(population.curve("thresholds", metrics=[name], thresholds=[result.threshold])[name][0])
        found.append(limits(result[name]))
        flattered.append(result.same_data[name].value)
    return {
        "Metric": Figure(name),
        "Coverage (width)": Calibration.of(found, truths).figure(0.92, 0.985),
        "Bias, cross-fitted": Figure(f"{np.mean(np.array(found)[:, 0] - truths):+.3f}"),
        "Bias, same data": Figure(f"{np.mean(np.subtract(flattered, truths)):+.3f}"),
    }


def band_figures(setting, samples):
    """Of the ROC band, at the curve's points nearest to three false positive rates."""
    rng, held, rates = np.random.default_rng(0), [], [0.05, 0.2, 0.5]
    for _ in range(samples):
        curve = ff.evaluate(**setting.draw(rng)).curve("roc")
        fpr, low, high = curve[curve["fpr"].to_numpy().searchsorted(rates)]["fpr", "low", "high"]
        truth = ndtr(setting.shift + ndtri(fpr.to_numpy()))
        held.append((low.to_numpy() <= truth) & (truth <= high.to_numpy()))
    return {
        f"FPR {rate}": Figure(
            f"{100 * share:.1f}", "too little coverage" if share < 0.9 - error_of(0.9, samples) else ""
        )
        for rate, share in zip(rates, np.mean(held, axis=0), strict=True)
    }


if __name__ == "__main__":
    table("Scores: coverage in percent (width over the ideal)", figures, SETTINGS, HELD_OUT)
    table("Tuned thresholds", tuned_figures, TUNED, TUNED_HELD_OUT)
    banded = "40 rows", "2,000 rows", "300 rows, random weights", "15 clusters of 20 rows"
    table("The ROC band: coverage in percent", band_figures, {name: SETTINGS[name] for name in banded})
