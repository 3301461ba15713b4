"""Coverage and width of the 95% intervals of `validate`, on a third as many samples as are asked for.

The truth is how the estimator, fitted to all of a trial's rows, does on 20,000 new ones.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import softmax
from simulating import Calibration, Figure, limits, table
from sklearn.tree import DecisionTreeClassifier

import fourfold as ff

METHODS = (".632+", "cv")  # the other bootstraps have the same held-out predictions
METRICS = ("accuracy", "recall", "f1", "mcc", "roc_auc", "brier")
RESAMPLES = 50


class Discriminant:
    """Linear discriminant analysis, without the input checks that would take most of the time."""

    def fit(self, X, y):
        self.classes_, y, sizes = np.unique(y, return_inverse=True, return_counts=True)
        means = np.array([X[y == each].mean(axis=0) for each in range(len(sizes))])
        spread = np.cov((X - means[y]).T) + 0.1 * np.eye(X.shape[1])
        self.slopes = np.linalg.solve(spread, means.T)
        self.offsets = np.log(sizes) - (means * self.slopes.T).sum(axis=1) / 2
        return self

    def predict_proba(self, X):
        return softmax(X @ self.slopes + self.offsets, axis=1)

    def predict(self, X):
        return self.classes_[(X @ self.slopes + self.offsets).argmax(axis=1)]


class Nearest(Discriminant):
    def fit(self, X, y):
        self.tree, self.y, self.classes_ = KDTree(X), y, np.unique(y)
        return self

    def predict_proba(self, X):
        return (self.predict(X)[:, None] == self.classes_).astype(float)

    def predict(self, X):
        return self.y[self.tree.query(X)[1]]


@dataclass
class Setting:
    name: str
    estimator: object
    rows: int
    features: int
    distance: float  # between the classes' means, in standard deviations
    shares: tuple = (0.5, 0.5)
    per_cluster: int = 1

    def draw(self, rng, rows):
        """A cluster has one class, and half of the variance in its features is its own."""
        cluster = np.arange(rows) // self.per_cluster
        y = rng.choice(len(self.shares), rows, p=self.shares)[cluster]
        own, shared = rng.normal(size=(2, rows, self.features))
        X = (own + shared[cluster] + self.distance * np.eye(self.features)[y]) / np.sqrt(2)
        return X, y, cluster if self.per_cluster > 1 else None


SETTINGS = [
    Setting("Linear, 50 rows", Discriminant(), 50, 5, 2),
    Setting("Linear, 500 rows", Discriminant(), 500, 5, 2),
    Setting("Linear, 100 rows of noise", Discriminant(), 100, 10, 0),
    Setting("Linear, 100 rows, 40 features", Discriminant(), 100, 40, 2.5),
    Setting("Linear, 200 rows, 10% positive", Discriminant(), 200, 5, 2, (0.9, 0.1)),
    Setting("Linear, 150 rows, 4 classes", Discriminant(), 150, 8, 2.5, (0.4, 0.3, 0.2, 0.1)),
    Setting("Linear, 40 clusters of 5", Discriminant(), 200, 5, 1.5, per_cluster=5),
    Setting("Nearest neighbour, 100 rows", Nearest(), 100, 3, 1.5),
    Setting("Tree, 200 rows", DecisionTreeClassifier(random_state=0), 200, 5, 1.5),
]


def estimates(result):
    return [result.metric(name, average=result.average_for(name)) for name in METRICS]


def trial(setting, seed, methods=METHODS):
    """The true values, and each method's result."""
    rng = np.random.default_rng(seed)
    X, y, cluster = setting.draw(rng, setting.rows)
    new_X, new_y, _ = setting.draw(rng, 20_000)
    model = setting.estimator.fit(X, y)
    score = dict(zip(model.classes_.tolist(), model.predict_proba(new_X).T, strict=True))
    truth = [
        e.value for e in estimates(ff.evaluate(actual=new_y, predicted=model.predict(new_X), score=score))
    ]
    options = dict(resamples=RESAMPLES, cluster=cluster, seed=seed, progress=False)
    return truth, [ff.validate(model, X, y, method=method, **options) for method in methods]


def figures(case, samples):
    (setting, method), truths, found = case, [], []
    for seed in range(samples // 3):
        truth, (result,) = trial(setting, seed, [method])
        truths.append(truth)
        found.append([*map(limits, estimates(result))])
    truths, found = np.array(truths), np.array(found)
    each = {name: Calibration.of(found[:, at], truths[:, at]).figure(0.9) for at, name in enumerate(METRICS)}
    return each | {"Accuracy's bias": Figure(f"{np.mean(found[:, 0, 0] - truths[:, 0]):+.3f}")}


if __name__ == "__main__":
    cases = {f"{setting.name}, {method}": (setting, method) for setting in SETTINGS for method in METHODS}
    table("Validation: coverage in percent (width over the ideal)", figures, cases)
