"""Coverage of the intervals for calibration and true prevalence, and whether a planned study delivers.

python benchmarks/studies.py [SAMPLES] [WORD...]
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from simulating import Calibration, Figure, error_of, limits, table

import fourfold as ff

POPULATION = 2_000_000
CALIBRATION = {"Slope": "calibration_slope", "Intercept": "calibration_intercept", "O/E": "oe_ratio"}


def sampled(rng, actual, design):
    """Options that say how these rows were drawn, and which of them are kept."""
    if design == "weights":
        return {"weight": rng.lognormal(0, 0.7, len(actual))}, slice(None)
    if design == "case-control":
        return {}, actual | (rng.random(len(actual)) < 0.2)
    return ({"cluster": np.arange(len(actual)) // 10} if design == "clusters" else {}), slice(None)


class Risks(NamedTuple):
    rows: int
    mean: float  # of the log odds that the model gives
    spread: float = 1.2
    slope: float = 0.8
    design: str = ""

    def draw(self, rng, rows):
        log_odds = rng.normal(self.mean, self.spread, rows)
        shared = rng.normal(0, 0.7 * (self.design == "clusters"), rows // 10).repeat(10)
        return rng.random(rows) < expit(-0.2 + self.slope * log_odds + shared), expit(log_odds)


def calibration(setting, samples):
    rng = np.random.default_rng(0)
    actual, score = setting.draw(rng, POPULATION)
    truth, found = ff.evaluate(actual=actual, score=score), []
    known = {"prevalence": actual.mean()} if setting.design == "case-control" else {}
    for _ in range(samples):
        actual, score = setting.draw(rng, setting.rows)
        options, kept = sampled(rng, actual, setting.design)
        result = ff.evaluate(actual=actual[kept], score=score[kept], positive=True, **options, **known)
        found.append([limits(result[name]) for name in CALIBRATION.values()])
    return {
        title: Calibration.of([each[at] for each in found if np.isfinite(each[at][0])], truth[name]).figure(
            0.9
        )
        for at, (title, name) in enumerate(CALIBRATION.items())
    }


class Survey(NamedTuple):
    prevalence: float
    sensitivity: float
    specificity: float
    labelled: int  # half of them positive
    unlabelled: int
    design: str = ""


def prevalence(setting, samples):
    rng, found = np.random.default_rng(0), []
    actual = np.arange(setting.labelled) < setting.labelled // 2
    flagged = setting.prevalence * setting.sensitivity + (1 - setting.prevalence) * (1 - setting.specificity)
    for _ in range(samples):
        luck = rng.random(len(actual))
        if setting.design == "clusters":  # in which half of the rows fare as the first does
            luck = np.where(rng.random(len(actual)) < 0.5, luck[::10].repeat(10), luck)
        predicted = np.where(actual, luck < setting.sensitivity, luck > setting.specificity)
        result = ff.evaluate(actual=actual, predicted=predicted, **sampled(rng, actual, setting.design)[0])
        estimate = result.true_prevalence(
            flagged=rng.binomial(setting.unlabelled, flagged), rows=setting.unlabelled
        )
        # An estimate that lacks an interval for lying far outside 0 to 1 has missed.
        found.append(limits(estimate) if estimate.method else (estimate.value,) * 3)
    return {"True prevalence": Calibration.of(found, setting.prevalence).figure(0.92)}


def of_table(prevalence, sensitivity, specificity, rng, rows):
    rates = np.array([[specificity, 1 - specificity], [1 - sensitivity, sensitivity]])
    cells = rng.multinomial(rows, (rates * [[1 - prevalence], [prevalence]]).ravel())
    return ff.from_matrix(cells.reshape(2, 2), rows="actual", labels=[0, 1])


def of_classes(classes, rng, rows):
    actual = rng.choice(classes, rows, p=(shares := 1 / np.arange(1, classes + 1)) / shares.sum())
    predicted = np.where(rng.random(rows) < 0.7, actual, rng.integers(classes, size=rows))
    return ff.evaluate(actual=actual, predicted=predicted)


def of_scores(prevalence, shift, rng, rows):
    actual = rng.random(rows) < prevalence
    return ff.evaluate(actual=actual, score=rng.normal(size=rows) + shift * actual)


def of_clusters(rng, rows):
    cluster = np.arange(rows) // 5
    actual, skill = rng.random(rows) < 0.4, rng.beta(4, 1, cluster[-1] + 1)[cluster]
    return ff.evaluate(actual=actual, predicted=actual == (rng.random(rows) < skill), cluster=cluster)


def of_two_models(kind, rng, rows):
    actual, shared = rng.random(rows) < 0.3, rng.normal(size=rows)
    scores = {
        name: 0.8 * shared + 0.6 * rng.normal(size=rows) + shift * (actual - 0.5)
        for name, shift in (("old", 1.6), ("new", 1.9))
    }
    if kind == "score":
        return ff.compare(actual=actual, score=scores)
    return ff.compare(actual=actual, predicted={name: score > 0 for name, score in scores.items()})


class Study(NamedTuple):
    """It is planned from `expect`, or else from each of some pilots of so many rows."""

    draw: partial
    metric: str
    aim: dict
    expect: dict | None = None
    pilot: int = 0


def delivered(study, samples):
    rng = np.random.default_rng(0)

    def estimate(result):
        return result.difference(study.metric) if isinstance(result, ff.Comparison) else result[study.metric]

    if study.expect is None:
        truth = estimate(study.draw(rng, POPULATION)).value
        # Power is for a stated true value, which a pilot does not know.
        aim = study.aim if "margin" in study.aim else study.aim | {"expect": truth}
        plans = [study.draw(rng, study.pilot).plan(study.metric, **aim) for _ in range(50)]
    else:
        plans = [ff.plan(study.metric, **study.expect, **study.aim)]
    found = [estimate(study.draw(rng, plans[at % len(plans)].rows)) for at in range(samples)]
    figures = {"Rows": Figure(f"{np.median([plan.rows for plan in plans]):,.0f}")}
    if "margin" in study.aim:
        ratio = np.median([(each.high - each.low) / 2 for each in found]) / study.aim["margin"]
        return figures | {
            "Margin, over the one planned": Figure(f"{ratio:.2f}", "too wide" if ratio > 1.05 else "")
        }
    power, wanted = np.mean([each.low > study.aim["above"] for each in found]), study.aim.get("power", 0.8)
    is_short = power < wanted - error_of(wanted, samples)
    return figures | {
        "Power": Figure(f"{100 * power:.0f} of {100 * wanted:.0f}", "too little" if is_short else "")
    }


SCREEN = partial(of_table, 0.1, 0.9, 0.95)
RATES = {"expect": {"sensitivity": 0.9, "specificity": 0.95}, "prevalence": 0.1}
AREA = {"expect": 0.8556, "prevalence": 0.2}  # of two normal distributions that are 1.5 apart
PLANS = {
    "Sensitivity 90%, margin": Study(SCREEN, "recall", {"margin": 0.05}, RATES),
    "Sensitivity 90%, above 80%": Study(SCREEN, "recall", {"above": 0.8}, RATES),
    "Specificity 95%, above 93%": Study(SCREEN, "specificity", {"above": 0.93, "power": 0.9}, RATES),
    "PPV 67%, above 55%": Study(SCREEN, "ppv", {"above": 0.55}, RATES),
    "F1 0.77, above 0.7": Study(SCREEN, "f1", {"above": 0.7}, RATES),
    "LR+ 18, above 10": Study(SCREEN, "lr+", {"above": 10}, RATES),
    "MCC, margin": Study(SCREEN, "mcc", {"margin": 0.05}, RATES),
    "AUC 0.86, margin": Study(partial(of_scores, 0.2, 1.5), "roc_auc", {"margin": 0.04}, AREA),
    "AUC 0.86, above 0.8": Study(partial(of_scores, 0.2, 1.5), "roc_auc", {"above": 0.8}, AREA),
    "Pilot: F1, margin": Study(SCREEN, "f1", {"margin": 0.02}, pilot=300),
    "Pilot: macro F1 of 10 classes, margin": Study(
        partial(of_classes, 10), "f1[macro]", {"margin": 0.02}, pilot=300
    ),
    "Pilot: AUC, above 0.82": Study(partial(of_scores, 0.2, 1.5), "roc_auc", {"above": 0.82}, pilot=200),
    "Pilot: recall in clusters, margin": Study(of_clusters, "recall", {"margin": 0.03}, pilot=300),
    "Pilot: a gain in accuracy": Study(partial(of_two_models, "labels"), "accuracy", {"above": 0}, pilot=300),
    "Pilot: a gain in AUC": Study(partial(of_two_models, "score"), "roc_auc", {"above": 0}, pilot=300),
}
HELD_OUT_PLANS = {
    "Pilot: KS, margin": Study(partial(of_scores, 0.3, 1), "ks", {"margin": 0.04}, pilot=300),
    "Pilot: kappa of 4 classes, above 0.62": Study(
        partial(of_classes, 4), "kappa", {"above": 0.62}, pilot=200
    ),
    "Pilot: a gain in F1": Study(
        partial(of_two_models, "labels"), "f1", {"above": 0, "power": 0.9}, pilot=400
    ),
    "NPV 98.8%, above 98%": Study(SCREEN, "npv", {"above": 0.98}, RATES),
}

if __name__ == "__main__":
    table(
        "Calibration",
        calibration,
        {
            "200 rows, 30 events": Risks(200, -2.2),
            "1,000 rows, 20 events": Risks(1000, -5.2),
            "1,000 rows, 280 events": Risks(1000, -1.2),
            "500 rows, AUC 0.98": Risks(500, -1, spread=8, slope=1),
            "100 clusters of 10": Risks(1000, -1.2, design="clusters"),
            "Unequal weights": Risks(1000, -2.2, design="weights"),
        },
        {
            "60 rows, 25 events": Risks(60, 0),
            "Case-control, at the true prevalence": Risks(3000, -3.5, design="case-control"),
        },
    )
    table(
        "True prevalence",
        prevalence,
        {
            "30%, 200 labelled rows": Survey(0.3, 0.9, 0.8, 200, 1000),
            "2%, a very specific test": Survey(0.02, 0.85, 0.995, 600, 3000),
            "A judge's pass rate of 75%": Survey(0.75, 0.95, 0.7, 100, 10_000),
            "40 clusters of 10": Survey(0.3, 0.9, 0.85, 400, 5000, "clusters"),
            "Unequal weights": Survey(0.3, 0.9, 0.85, 400, 5000, "weights"),
        },
        {"10%, 40 labelled rows": Survey(0.1, 0.8, 0.95, 40, 200)},
    )
    table("Plans", delivered, PLANS, HELD_OUT_PLANS)
