"""The commands for studies give what Python does."""

import json
import shlex
import subprocess
import sys

import pytest

import fourfold as ff
from tests.samples import EXAMPLES

CANCER = EXAMPLES / "breast_cancer.csv"
COUNTS = "--tp 90 --fp 45 --fn 10 --tn 855"


def run(line, *files):
    command = [sys.executable, "-m", "fourfold", *shlex.split(line), *map(str, files)]
    return subprocess.run(command, capture_output=True, text=True)


def as_json(line, *files):
    return json.loads(run(f"{line} --format json", *files).stdout)


def test_rates():
    found = as_json("rates --sensitivity 95.2% --specificity 0.833 --positives 105 --negatives 60")
    assert [cell["count"] for cell in found["cells"]] == [50, 10, 5, 100]
    assert found["report"] == "diagnostic"


def test_plans(tmp_path):
    expected = ff.plan(
        "f1", expect={"recall": 0.9, "specificity": 0.95}, prevalence=0.1, above=0.7, level=0.9
    )
    assert expected.to_dict() == as_json(
        "plan f1 --expect sensitivity=90%,specificity=0.95 --prevalence 10% --above 0.7 --level 90%"
    )
    assert as_json(f"plan recall --margin 5% {COUNTS}")["positives"] == 141
    pilot = ff.evaluate(CANCER, score="risk", positive="malignant").plan("roc_auc", margin=0.002)
    assert as_json("plan auc --margin 0.002 --score risk --positive malignant", CANCER) == pilot.to_dict()
    models = ff.compare(CANCER, predicted=["naive_bayes", "predicted"])
    models.save(tmp_path / "pilot.fourfold")
    assert as_json("plan accuracy", tmp_path / "pilot.fourfold") == models.plan("accuracy").to_dict()


def test_true_prevalence():
    expected = ff.evaluate(CANCER, positive="malignant").true_prevalence(flagged=412, rows=5000)
    found = as_json("true-prevalence --flagged 412 --rows 5000 --positive malignant", CANCER)
    assert (found["value"], found["low"], found["label"]) == (expected.value, expected.low, "malignant")


@pytest.mark.parametrize(
    ("threshold", "expected"), [("risk=0.3,naive_bayes_risk=0.9", [0.3, 0.9]), ("0.2", [0.2, 0.2])]
)
def test_a_threshold_for_each_model(threshold, expected):
    line = f"compare --score risk --score naive_bayes_risk --positive malignant --threshold {threshold}"
    assert [model["threshold"] for model in as_json(line, CANCER)["models"].values()] == expected


@pytest.mark.parametrize("goal", ["recall>=0.9", "fbeta[beta=0.5]"])
def test_a_goal_with_an_equals_sign_is_no_list_of_models(goal):
    line = f"compare --score risk --score naive_bayes_risk --positive malignant --threshold '{goal}'"
    assert run(line, CANCER).returncode == 0


@pytest.mark.parametrize("by", ["nuclei", "id"])  # under and over the groups that get every metric
def test_a_metric_with_options_is_given_for_each_group(by):
    found = as_json(f"evaluate --positive malignant --by {by} --metric fbeta[beta=0.5]", CANCER)
    groups = {each["group"] for each in found["metrics"] if each["options"] == {"beta": 0.5}}
    assert groups == {None, *(group["name"] for group in found["groups"])}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("plan recall --margin 5%", "--expect"),
        ("plan recall --margin 5% --expect 0.9 --cluster id", "pilot's file: --cluster"),
        ("plan recall --margin 5% --tp 3", "all four"),
        ("true-prevalence --flagged 4 --rows 50", "labelled rows"),
        (f"true-prevalence --flagged 60 --rows 50 {COUNTS}", "--flagged is 60"),
        ("rates --sensitivity 90 --specificity 95 --prevalence 1%", "95.2%"),
        (f"counts {COUNTS} --report risk", "--score"),
    ],
)
def test_refusals(line, words):
    done = run(line)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


@pytest.mark.parametrize("asked", ["recall[interval=exact]", "recall --interval exact"])
def test_a_group_gets_the_interval_that_was_asked_for_once(asked):
    found = as_json(f"evaluate --positive malignant --by nuclei --metric {asked}", CANCER)
    wanted = {"name": "recall", "label": "malignant", "group": "large"}.items()
    methods = [each["method"] for each in found["metrics"] if wanted <= each.items()]
    assert methods.count("exact") == 1
    assert len(set(methods)) == len(methods)
