"""One declaration of each option, and all that is derived from it."""

import inspect
import io
import json
import zipfile
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from typer.main import get_command

import fourfold as ff
from fourfold.cli.app import app
from fourfold.options import DECLARED, SAVED, Options
from fourfold.web.form import FIELDS

ROWS = dict(actual=[0, 1, 1, 0, 1], score=[0.1, 0.9, 0.4, 0.6, 0.7])
ENTRANCES = [ff.evaluate, ff.compare, ff.multilabel, ff.from_counts, ff.from_matrix, ff.parse, ff.Accumulator]
OTHER_VALUES = dict(
    labels=[1, 0],
    positive=0,
    background=0,
    ignore=[7],
    answers={"Y": 1},
    abstain=["?"],
    direction="lower",
    logits=True,
    missing="drop",
    case="keep",
    na="label",
    threshold=0.3,
    cost={"fn": 3, "fp": 1},
    prevalence=0.2,
    sizes={"a": 10, "b": 300},
    level=0.9,
    interval="bootstrap",
    resamples=50,
    seed=4,
    max_scores=2000,
)


def evaluated(**options):
    intervals = {name: options.pop(name, None) for name in ("interval", "resamples")}
    options |= {"strata": list("aabbb")} if "sizes" in options else {}
    options |= {"predicted": [0, 1, 0, 1, 1]} if "abstain" in options else {}
    return ff.evaluate(**ROWS, **options).with_intervals(**intervals)


def with_saved_options(path, change):
    evaluated().save(path)
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        document = json.loads(old.read("fourfold.json"))
        document["options"] = change(document["options"])
        for name in old.namelist():
            new.writestr(name, json.dumps(document) if name == "fourfold.json" else old.read(name))
    return path


def test_these_tests_have_a_value_for_every_option():
    assert OTHER_VALUES.keys() == SAVED.keys() - {"task", "iou", "match"}  # which tests/tasks has


@pytest.mark.parametrize("entrance", ENTRANCES)
def test_signatures_have_the_declared_defaults(entrance):
    parameters = inspect.signature(entrance).parameters
    defaults = {name: each.default for name, each in parameters.items() if name in DECLARED}
    assert defaults == {name: DECLARED[name].default for name in defaults}
    assert parameters.keys() - defaults.keys() <= {"data", "matrix", "text", "rows", "tp", "fp", "fn", "tn"}


@pytest.mark.parametrize("name", ["evaluate", "compare", "multilabel", "masks", "spans", "boxes"])
def test_a_command_has_a_flag_for_each_option_of_its_entrance(name):
    flags = {flag for parameter in get_command(app).commands[name].params for flag in parameter.opts}
    wanted = inspect.signature(getattr(ff, name)).parameters.keys() - {"data"}
    assert {"--" + option.replace("_", "-") for option in wanted} <= flags


def test_the_page_has_a_field_for_each_option_with_a_title():
    assert set(FIELDS["file"]) == {name for name, option in DECLARED.items() if option.title}


@pytest.mark.parametrize("name", OTHER_VALUES)
def test_each_option_is_saved_reproduced_and_checked_in_a_sum(name, tmp_path):
    result = evaluated(**{name: OTHER_VALUES[name]})
    result.save(tmp_path / "result.fourfold")
    assert getattr(ff.load(tmp_path / "result.fourfold").analysis.options, name) == OTHER_VALUES[name]
    result.save(tmp_path / "report.html")
    assert f"{name}=" in (tmp_path / "report.html").read_text("utf-8").partition("import fourfold")[2]
    if name == "max_scores":
        assert (evaluated() + result).analysis.options.max_scores == 2000
    else:
        with pytest.raises(ff.InputError, match=f"`{name}=` is"):
            evaluated() + result


@pytest.mark.parametrize("change", [lambda options: {}, lambda options: options | {"of_tomorrow": None}])
def test_a_file_may_lack_an_option_or_leave_a_later_one_unset(change, tmp_path):
    loaded = ff.load(with_saved_options(tmp_path / "r.fourfold", change))
    assert loaded.analysis.options.saved() == Options().saved()
    assert str(loaded) == str(evaluated())


@pytest.mark.parametrize("later", [{"of_tomorrow": 3}, {"task": "of_tomorrow"}])
def test_a_later_option_that_is_set_is_never_passed_over(later, tmp_path):
    with pytest.raises(ff.InputError, match=r"of_tomorrow.*Upgrade"):
        ff.load(with_saved_options(tmp_path / "r.fourfold", lambda options: options | later))


def test_options_are_frozen_and_a_result_keeps_none_of_the_data():
    with pytest.raises(FrozenInstanceError):
        Options().level = 0.5
    cost = {"fn": 3, "fp": 1}
    options = ff.evaluate(actual=np.array([0, 1]), predicted=np.array([0, 1]), cost=cost).analysis.options
    cost["fn"] = 99
    assert (options.actual, options.predicted, options.cost) == (None, None, {"fn": 3, "fp": 1})


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("classes.txt", "\ufeffcat\r\nhot dog\r\n\r\n", {0: "cat", 1: "hot dog"}),
        ("classes.txt", "3\n1\n", ["3", "1"]),
        ("classes.txt", "7=cat\n9 = dog\n", {"7": "cat", "9": "dog"}),
        ("config.json", '{"id2label": {"0": "cat"}, "layers": 2}', {"0": "cat"}),
        ("classes.json", '["cat", "dog"]', ["cat", "dog"]),
    ],
)
def test_labels_from_a_file(name, content, expected, tmp_path):
    (tmp_path / name).write_text(content, "utf-8", newline="")
    assert DECLARED["labels"].from_text("labels", f"@{tmp_path / name}") == expected


@pytest.mark.parametrize("text", ["<=50K,>=50K", "y=0,y=1", "a=b,c", "@home,@work"])
def test_classes_that_only_look_like_codes_or_a_file(text):
    assert DECLARED["labels"].from_text("labels", text) == text.split(",")
