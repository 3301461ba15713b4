"""A task that only reads its input and declares its traits gets all the rest."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.entrances.road import evaluate_data
from fourfold.inputs.request import Request
from fourfold.inputs.roles import ACTUAL, PREDICTED, UNIT
from fourfold.inputs.rows import from_columns
from fourfold.inputs.source import OpenRows
from fourfold.options import Options
from fourfold.tasks import TASKS, Task

RNG = np.random.default_rng(0)
TRUTH = [RNG.choice(["noun", "verb", "other"], RNG.integers(2, 9)) for _ in range(16)]
GUESSES = [np.where(RNG.random(len(tags)) < 0.3, "noun", tags) for tags in TRUTH]
SENTENCES = np.repeat(np.arange(len(TRUTH)), [*map(len, TRUTH)])


class Words(Task):
    name = "words"
    unit = "sentence"
    headline = ("accuracy", "f1[macro]")
    has_true_negatives = False

    def open(self, data, options):
        numbers = np.repeat(np.arange(len(options.actual)), [*map(len, options.actual)])
        columns = {
            ACTUAL: np.concatenate(options.actual),
            PREDICTED: np.concatenate(options.predicted),
            UNIT: numbers,
        }
        request = Request(columns).add_shared(options)
        return OpenRows([from_columns(request.given, {})], request)


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    monkeypatch.setitem(TASKS, Words.name, Words())


def words(*, actual=TRUTH, predicted=GUESSES, by=None):
    return evaluate_data(None, Options.among(locals(), task=Words.name))


def test_its_units_are_clusters():
    flat = ff.evaluate(actual=np.concatenate(TRUTH), predicted=np.concatenate(GUESSES), cluster=SENTENCES)
    assert words()["accuracy"].same_as(flat["accuracy"])
    assert "With only 16 sentences, the intervals are rough." in words().notes


def test_its_headline_leads_the_report():
    assert [(each.name, each.average) for each in words().headline()] == [("accuracy", None), ("f1", "macro")]
    assert "Cohen's kappa" not in str(words())


@pytest.mark.parametrize(
    ("name", "is_defined"), [("recall", True), ("jaccard", True), ("specificity", False), ("mcc", False)]
)
def test_metrics_that_need_true_negatives(name, is_defined):
    estimate = words().metric(name, label="verb")
    assert np.isfinite(estimate.value) == is_defined
    assert is_defined or "true negatives" in estimate.reason


def test_units_are_renumbered_on_adding_and_saving(tmp_path):
    total = words(actual=TRUTH[:7], predicted=GUESSES[:7]) + words(actual=TRUTH[7:], predicted=GUESSES[7:])
    total.save(tmp_path / "words.fourfold")
    assert ff.load(tmp_path / "words.fourfold").to_dict() == total.to_dict() == words().to_dict()
    with pytest.raises(ff.InputError, match="`task=`"):
        total + ff.evaluate(actual=TRUTH[0], predicted=GUESSES[0])


def test_groups_figures_and_the_page(tmp_path):
    result = words(by=SENTENCES % 2)
    assert (
        result.groups[1]["accuracy"].value
        == words(actual=TRUTH[1::2], predicted=GUESSES[1::2])["accuracy"].value
    )
    result.save(tmp_path / "matrix.svg")
    result.save(tmp_path / "report.html")
    assert "verb" in (tmp_path / "matrix.svg").read_text("utf-8")
    assert "leaving out one sentence at a time" in (tmp_path / "report.html").read_text("utf-8")
