"""The verdict says what the model does, and only then how good that is."""

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, recall_score

import fourfold as ff
from tests.samples import labelled


def test_a_good_screening_test():
    verdict = ff.from_counts(tp=95, fn=5, fp=495, tn=9405).verdict
    assert verdict.outcome == "better"
    assert str(verdict) == (
        "The model finds 95% of the 'positive' rows and raises a false alarm on 5% of the rest; 16.1% of its "
        "alarms are right. That is better than guessing (balanced accuracy 95%, against 50%). Accuracy "
        "misleads here: always answering 'negative' is right 99% of the time, against the model's 95%."
    )
    assert ff.from_counts(tp=95, fn=5, fp=5, tn=95, prevalence=0.01).verdict.outcome == "better"
    assert "misleads" not in str(ff.from_counts(tp=95, fn=5, fp=5, tn=95).verdict)


@pytest.mark.parametrize("size", [2, 3, 70])
@pytest.mark.parametrize("answer", [0, 1])
def test_no_constant_answer_wins(size, answer):
    actual = np.append(np.arange(size), np.zeros(5000, int))
    assert ff.evaluate(actual=actual, predicted=np.full(len(actual), answer)).verdict.outcome == "no better"


def test_many_classes_lead_with_what_the_model_does():
    actual, predicted = labelled(70, rows=20_000)
    recalls = recall_score(actual, predicted, average=None)
    first = str(ff.evaluate(actual=actual, predicted=predicted).verdict).partition(" That is")[0]
    figures = np.mean(actual == predicted), balanced_accuracy_score(actual, predicted), recalls.min()
    right, mean, least = (f"{each:.1%}".replace(".0%", "%") for each in figures)
    assert first == (
        f"The model is right on {right} of the rows, and finds {mean} of each of the 70 classes on average, "
        f"down to {least} for {recalls.argmin()}."
    )


def test_costs_decide_where_they_are_given():
    counts = dict(tp=95, fn=5, fp=495, tn=9405)
    cheap_misses = ff.from_counts(**counts, cost={"fn": 2, "fp": 1}).verdict
    assert cheap_misses.outcome == "no better"
    assert "than always answering 'negative' (cost 0.051 per row, against 0.020)" in str(cheap_misses)
    assert ff.from_counts(**counts, cost={"fn": 100, "fp": 1}).verdict.outcome == "better"


@pytest.mark.parametrize("answers", [dict(predicted=[1, 1, 0]), dict(score=[3, 4, 5])], ids=list)
def test_one_class_is_not_judged(answers):
    verdict = ff.evaluate(actual=[1, 1, 1], **answers).verdict
    assert (verdict.outcome, "undefined" in str(verdict)) == ("untested", False)


@pytest.mark.parametrize(("size", "rows"), [(2, 40), (2, 2000), (10, 200), (70, 300)])
def test_guessing_is_rarely_called_better(size, rows):
    rng, shares = np.random.default_rng(0), 1 / np.arange(1, size + 1) ** 1.5
    samples = rng.choice(size, (150, 2, rows), p=shares / shares.sum())
    outcomes = [ff.evaluate(actual=actual, predicted=guess).verdict.outcome for actual, guess in samples]
    assert outcomes.count("better") <= 8  # 2.5% is expected, and 9 or more has a chance of 1.3%
