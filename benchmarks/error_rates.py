"""How often equal models or groups are called different, and how often a real gain is found."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, ndtri, softmax
from simulating import FALSE_ALARMS, POWER, WIDEST, Figure, error_of, table

import fourfold as ff

LABELS = ("accuracy", "recall", "precision", "f1", "mcc", "kappa", "balanced_accuracy", "lr_positive")
SCORES = ("roc_auc", "average_precision", "ks", "brier", "log_loss")


@dataclass
class Setting:
    """Two models whose noise is partly shared and partly each cluster's. The second is better by `gain`."""

    rows: int
    prevalence: float = 0.4
    shift: float = 1.8
    gain: float = 0
    classes: int = 2
    scored: bool = True
    weighted: bool = False
    clusters: int = 0
    inequality: float = 0  # the standard deviation of the logarithms of the clusters' sizes
    options: dict | None = None
    groups: int = 0
    flagged: float = 0  # in an audit, the share of all rows that the first model flags: half of the sample

    def units(self, rng):
        if not self.clusters:
            return np.arange(self.rows)
        sizes = rng.lognormal(0, self.inequality, self.clusters)
        return np.arange(self.clusters).repeat(np.ceil(sizes / sizes.sum() * self.rows - 1e-9).astype(int))

    def draw(self, rng):
        if not self.flagged:
            return self.population(rng)
        rows = replace(self, rows=round(self.rows / self.flagged / 2)).population(rng)
        cut = np.quantile(rows["score"]["a"], 1 - self.flagged)
        is_flagged = rows["score"]["a"] >= cut
        chosen = np.concatenate(
            [np.flatnonzero(side)[: self.rows // 2] for side in (is_flagged, ~is_flagged)]
        )
        return {
            "actual": rows["actual"][chosen],
            "score": {name: score[chosen] for name, score in rows["score"].items()},
            "threshold": cut,
            "strata": is_flagged[chosen],
            "sizes": {True: self.flagged, False: 1 - self.flagged},
        }

    def population(self, rng):
        unit = self.units(rng)
        rows = len(unit)

        def noise(*shape):
            own = rng.normal(size=(rows, *shape))
            return (own + rng.normal(size=own.shape)[unit]) / np.sqrt(2) if self.clusters else own

        given = dict(self.options or {}) | ({"cluster": unit} if self.clusters else {})
        given |= {"weight": rng.lognormal(size=rows)} if self.weighted else {}
        shape = (self.classes,) if self.classes > 2 and self.scored else ()
        shared, shifts = noise(*shape), {"a": self.shift, "b": self.shift + self.gain}
        each = {name: (shared + noise(*shape)) / np.sqrt(2) for name in shifts}
        if self.classes == 2:
            actual = noise() < ndtri(self.prevalence)
            score = {
                name: expit(self.shift * (z + shifts[name] * (actual - 0.5))) for name, z in each.items()
            }
            return given | {"actual": actual, "score": score}
        actual = (self.classes * rng.random(rows) ** 1.5).astype(int)
        if self.scored:
            score = {
                name: softmax(z + shifts[name] * np.eye(self.classes)[actual], axis=1)
                for name, z in each.items()
            }
            return given | {"actual": actual, "score": score, "labels": range(self.classes)}
        guesses = rng.integers(self.classes, size=(2, rows))
        predicted = {
            name: np.where(each[name] < shifts[name] - 1.1, actual, guess)
            for name, guess in zip(each, guesses, strict=True)
        }
        return given | {"actual": actual, "predicted": predicted}


MODELS = {
    "30 rows": Setting(30),
    "150 rows": Setting(150),
    "200 rows, 97% right": Setting(200, shift=3.8),
    "200 rows, 3% positive": Setting(200, 0.03, 1.2),
    "400 rows, 5% positive": Setting(400, 0.05, 1.2),
    "3,000 rows": Setting(3000),
    "300 rows, random weights": Setting(300, weighted=True),
    "300 rows, prevalence=0.02": Setting(300, options={"prevalence": 0.02}),
    "200 rows, tuned thresholds": Setting(200, options={"threshold": "youden"}),
    "12 clusters of 25 rows": Setting(300, clusters=12),
    "40 clusters of very unequal size": Setting(600, clusters=40, inequality=1.5),
    "1,000 rows, flagged ones reviewed more often": Setting(1000, 0.04, 2.4, flagged=0.04),
    "An audit of 400 rows that often sees no miss": Setting(400, 0.015, 2.7, flagged=0.02),
    "5 classes, 200 rows, macro": Setting(200, classes=5),
    "200 classes, 6,000 rows, macro": Setting(6000, classes=200, scored=False),
}
MODELS_HELD_OUT = {
    "60 rows, weak models": Setting(60, 0.3, 0.7),
    "1,000 rows, 8% positive": Setting(1000, 0.08, 2.2),
    "80 unequal clusters, random weights": Setting(800, clusters=80, inequality=1, weighted=True),
    "12 classes, 500 rows, macro": Setting(500, classes=12),
    "An audit of 700 rows, 3% positive": Setting(700, 0.03, 3, flagged=0.035),
}
GAINS = {
    "200 rows": Setting(200, gain=0.6),
    "600 rows, 8% positive": Setting(600, 0.08, gain=0.6),
    "3,000 rows": Setting(3000, gain=0.15),
    "5 classes, 200 rows, macro": Setting(200, classes=5, gain=0.4),
    "30 clusters of 10 rows": Setting(300, clusters=30, gain=0.9),
    "2,000 rows, flagged ones reviewed more often": Setting(2000, 0.08, 2, 0.4, flagged=0.08),
}
GAINS_HELD_OUT = {
    "100 rows, weak models": Setting(100, 0.5, 0.8, 0.8),
    "500 rows, random weights": Setting(500, gain=0.6, weighted=True),
    "10 classes, 1,000 rows, macro": Setting(1000, classes=10, gain=0.2),
}
GROUPS = {
    "2 groups, 100 rows": Setting(100, groups=2),
    "2 groups, 5,000 rows": Setting(5000, groups=2),
    "20 groups, 2,000 rows": Setting(2000, groups=20),
    "1,000 groups, 50,000 rows": Setting(50_000, groups=1000),
    "20 groups, random weights": Setting(2000, weighted=True, groups=20),
    "10 groups, 200 clusters": Setting(2000, clusters=200, groups=10),
    "3 groups, flagged rows reviewed more often": Setting(1200, 0.04, 2.4, groups=3, flagged=0.04),
}
GROUPS_HELD_OUT = {
    "2 groups, 60 unequal clusters": Setting(900, clusters=60, inequality=1, groups=2),
    "5 groups, 600 rows, 97% right": Setting(600, shift=3.8, groups=5),
    "2 groups in an audit of 600 rows": Setting(600, 0.02, 2.8, groups=2, flagged=0.03),
    "12 groups in an audit of 4,000 rows": Setting(4000, 0.1, 2, groups=12, flagged=0.1),
}


def differences(setting, samples, names=LABELS + SCORES, seed=0):
    """For each metric: its difference in each sample, and whether the models were called different."""
    rng, found = np.random.default_rng(seed), {}
    for _ in range(samples):
        given = setting.draw(rng)
        if len(np.unique(given["actual"])) == 1:
            continue
        comparison = ff.compare(**given)
        shared = {metric.name for metric in comparison.metrics}
        for name in filter(shared.__contains__, names):
            difference = comparison.difference(name, average=comparison["a"].average_for(name))
            found.setdefault(name, []).append((difference.value, difference.outcome != "cannot tell"))
    return {name: np.array(each).T for name, each in found.items()}


def _false_alarms(called):
    share = np.mean(called)
    is_missed = share > FALSE_ALARMS + error_of(FALSE_ALARMS, len(called))
    return Figure(f"{100 * share:.1f}", "too many false alarms" if is_missed else "")


def false_alarm_figures(setting, samples):
    return {name: _false_alarms(called) for name, (_, called) in differences(setting, samples).items()}


def power_figures(setting, samples):
    """Beside an ideal test, which knows the difference's true spread. No real test can count on that."""
    figures = {}
    for name, (values, called) in differences(setting, samples).items():
        values = values[np.isfinite(values)]
        power, ideal = called.mean(), np.mean(np.abs(values) > 1.96 * values.std())
        is_exact = name in ("accuracy", "recall") and not (setting.weighted or setting.clusters)
        is_missed = not is_exact and power < POWER * ideal - error_of(ideal, samples)
        figures[name] = Figure(
            f"{100 * power:.0f} / {100 * ideal:.0f}", "too little power" if is_missed else ""
        )
    return figures


def group_figures(setting, samples):
    """A gap's width is over that of the two groups' plain difference, with Bonferroni's quantile for 1.96."""
    rng, standouts, called, widths = np.random.default_rng(0), [], {}, []
    widening = ndtri(0.025 / math.comb(setting.groups, 2)) / ndtri(0.025)
    for _ in range(samples):
        given = setting.draw(rng)
        group_of = (setting.groups * rng.random(len(given["actual"])) ** 1.5).astype(int)
        by = group_of[given["cluster"]] if setting.clusters else group_of
        groups = ff.evaluate(**given | {"score": given["score"]["a"]}, by=by).groups
        standouts.append(bool(groups.standouts()))
        for gap in groups.gaps():
            called.setdefault(gap.metric, []).append(gap.low > 0)
            if gap.metric == "fpr":
                plain = groups.difference("fpr", gap.highest, gap.lowest)
                widths.append((gap.high - gap.low) / (plain.high - plain.low) / widening)
    width = np.nanmedian(widths)
    return {
        "Any standout": _false_alarms(standouts),
        **{f"Gap in {name}": _false_alarms(each) for name, each in called.items()},
        "Width of the gap in fpr": Figure(f"{width:.2f}", "too wide" if width > WIDEST else ""),
    }


if __name__ == "__main__":
    table("Equal models: false alarms in percent", false_alarm_figures, MODELS, MODELS_HELD_OUT)
    table("A better model: power in percent / an ideal test's", power_figures, GAINS, GAINS_HELD_OUT)
    table("Equal groups: false alarms in percent", group_figures, GROUPS, GROUPS_HELD_OUT)
