"""An explanation's arithmetic gives the value, and its chance level is what guessing scores."""

import json
import math
import runpy
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

import fourfold as ff
from fourfold.metrics.catalogue import CATALOGUE
from tests.entrances.test_calculator import COUNTS, FLAGS, run

BUILT_IN = [
    name
    for name, metric in CATALOGUE.items()
    if metric.function.__module__.startswith("fourfold.") and metric.needs != "label_sets"
]
DOCS = Path(__file__).parents[2] / "docs"


def scored(classes, weighted=False, **options):
    rng = np.random.default_rng(classes)
    actual = rng.choice(classes, 300, p=rng.dirichlet([9] * classes))
    score = np.exp(rng.integers(0, 4, (300, classes)) / 2 + 0.9 * np.eye(classes)[actual])
    score /= score.sum(axis=1, keepdims=True)
    cost = {a: {p: abs(a - p) for p in range(classes)} for a in range(classes)}
    weight = rng.uniform(0.5, 2, 300) if weighted else None
    return ff.evaluate(actual=actual, score=score, labels=range(classes), cost=cost, weight=weight, **options)


RESULTS = {
    "two": scored(2),
    "three": scored(3),
    "nine": scored(9),
    "weighted": scored(2, weighted=True),
    "population": scored(2, prevalence=0.05),
    "tuned": scored(2, threshold="f1"),
}


def calculated(working):
    text = working.arithmetic.format(*(f"({float(number)!r})" for number in working.numbers))
    return eval(text.replace("^", "**"), {"sqrt": math.sqrt})


FITTED = ("calibration_slope", "calibration_intercept")  # by regression, which is no arithmetic


def words(explanation):
    return " ".join(str(explanation).split())


@pytest.mark.parametrize("data", RESULTS)
@pytest.mark.parametrize("name", [name for name in BUILT_IN if name not in FITTED])
def test_the_arithmetic_gives_the_value(name, data):
    result, metric = RESULTS[data], CATALOGUE[name]
    scopes = [{"label": 0}] * (name not in ("cost", "top_k_accuracy")) + [{}]
    scopes += [{"average": how} for how in ("macro", "micro", "weighted") if metric.per_class]
    for scope in scopes:
        if metric.needs == "risks" and scope.get("average") == "micro":
            continue
        explanation = result.explain(name, **scope)
        assert calculated(explanation.working) == pytest.approx(explanation.estimate.value, abs=1e-12), scope
        assert metric.meaning in words(explanation)
        assert math.isnan(explanation.chance) == (
            metric.better is None or name in ("invalid_rate", "answer_rate")
        )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("fbeta", dict(beta=0.5, label=1)),
        ("kappa", dict(weighting="linear")),
        ("kappa", dict(weighting="quadratic")),
        ("roc_auc", dict(max_fpr=0.2, label=1)),
        ("roc_auc", dict(pairs="ovo")),
        ("recall_at", dict(precision=0.5, label=1)),
        ("log_loss", dict(clip=0.2)),
    ],
)
def test_options_are_in_the_arithmetic(name, options):
    value = RESULTS["three"].metric(name, **options).value
    assert calculated(RESULTS["three"].explain(name, **options).working) == pytest.approx(value)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_metric_is_explained_without_data_and_on_awkward_data(name):
    metric = CATALOGUE[name]
    assert all(part in words(ff.explain(name)) for part in (metric.meaning, metric.formula, metric.source))
    awkward = [
        ff.from_counts(tp=0, fp=0, fn=10, tn=90),
        ff.from_counts(tp=5, fp=0, fn=0, tn=0),
        ff.from_counts(tp=0.5, fp=0, fn=0, tn=0.5),
        ff.evaluate(actual=[1, 1], score=[0.0, 0.7]),
        ff.evaluate(actual=[0, 1, 1], score=[-3, 2, 9]),
        ff.evaluate(actual=["a", "b", "b"], predicted=["a", "c", None], missing="wrong"),
    ]
    for result in awkward:
        explanation = result.explain(name)
        undefined = math.isnan(explanation.estimate.value)
        assert ("Undefined: " in words(explanation)) == undefined
        assert "nan" not in words(explanation).split()


def test_textbook_arithmetic():
    result = ff.from_counts(**COUNTS)
    assert "(100 * 50 - 10 * 5) / sqrt((100 + 10) * (100 + 5) * (50 + 10) * (50 + 5)) = 0.8018" in words(
        result.explain("mcc")
    )
    assert "100 / (100 + 5) = 0.9524" in words(result.explain("sensitivity"))


def test_chance_is_what_shuffled_predictions_score():
    rng = np.random.default_rng(0)
    actual, predicted = rng.choice(3, 200_000, p=[0.6, 0.3, 0.1]), rng.choice(3, 200_000, p=[0.3, 0.3, 0.4])
    good = ff.evaluate(actual=np.sort(actual), predicted=np.sort(predicted))
    expected = {
        "accuracy": metrics.accuracy_score(actual, predicted),
        "f1": metrics.f1_score(actual, predicted, average="macro"),
        "balanced_accuracy": metrics.balanced_accuracy_score(actual, predicted),
        "mcc": metrics.matthews_corrcoef(actual, predicted),
    }
    assert {name: good.explain(name).chance for name in expected} == pytest.approx(expected, abs=0.005)
    assert good.explain("accuracy").constant == (0, pytest.approx((actual == 0).mean()))


def test_chance_for_scores():
    result = ff.evaluate(actual=[0, 0, 0, 1], score=[0.1, 0.2, 0.6, 0.5])
    entropy = -(0.25 * math.log(0.25) + 0.75 * math.log(0.75))
    expected = {"roc_auc": 0.5, "gini": 0, "average_precision": 0.25, "brier": 0.1875, "log_loss": entropy}
    assert {name: result.explain(name).chance for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(("name", "ratio"), [("ppv", 0.9 / 0.05), ("npv", 0.1 / 0.95)])
@pytest.mark.parametrize("prevalence", [None, 0.01])
def test_bayes(name, ratio, prevalence):
    explanation = ff.from_counts(tp=90, fp=45, fn=10, tn=855, prevalence=prevalence).explain(name)
    prior, update = prevalence or 0.1, explanation.update
    odds = prior / (1 - prior) * ratio
    assert (update.prior, update.odds[1]) == pytest.approx((prior, odds))
    assert update.posterior.value == pytest.approx(odds / (1 + odds))
    assert f"the prevalence, {prior:.1%}: the prior" in words(explanation)


def test_a_scale_is_named_as_a_convention():
    text = words(ff.from_counts(tp=40, fp=10, fn=10, tn=40).explain("kappa"))  # exactly 0.6
    assert all(part in text for part in ("Landis and Koch", "This value is 'moderate'", "a convention"))
    assert [CATALOGUE["kappa"].scale.word(value) for value in (-0.01, 0, 0.2, 0.21)] == [
        "poor",
        "slight",
        "slight",
        "fair",
    ]
    assert RESULTS["two"].explain("auc", max_fpr=0.1).scale is None


@pytest.mark.parametrize(
    ("formula", "shown"), [("TP - 2 * FP", True), ("TP - FP", False), ("hits less alarms", False)]
)
def test_a_users_formula_gets_numbers_only_if_it_is_right(formula, shown, monkeypatch):
    for registry in "CATALOGUE", "_BY_ALIAS":
        monkeypatch.setattr(f"fourfold.metrics.catalogue.{registry}", {})
    gain = ff.metric(name="gain", formula=formula, per_class=True, better="higher")(lambda c: c.tp - 2 * c.fp)
    text = words(ff.from_counts(**COUNTS).explain(gain))
    assert formula in text
    assert ("100 - 2 * 10 = 80" in text) == shown


def test_the_reference_page_is_current():
    """If this fails, run `make docs`."""
    page = runpy.run_path(str(DOCS / "metric_reference.py"))["page"]()
    assert (DOCS / "metrics.md").read_text(encoding="utf-8") == page + "\n"


def test_explain_command():
    assert set(BUILT_IN) <= set(run("explain").stdout.split())
    assert "TP / (TP + FP)" in run("explain", "Positive", "predictive", "value").stdout
    wrong = run("explain", "kapa")
    assert (wrong.returncode, wrong.stdout) == (2, "")
    assert "Did you mean 'kappa'?" in wrong.stderr


def test_explain_option(tmp_path):
    done = run("counts", *FLAGS, "--explain", "-o", tmp_path / "report.md")
    assert (
        done.stdout.count("How to read it")
        == (tmp_path / "report.md").read_text().count("How to read it")
        == 8
    )
    done = run("counts", *FLAGS, "--explain", "fbeta[beta=3]", "--format", "json")
    (record,) = json.loads(done.stdout)["explanations"]
    assert record["arithmetic"] == "(1 + 3^2) * 100 / ((1 + 3^2) * 100 + 3^2 * 5 + 10)"
