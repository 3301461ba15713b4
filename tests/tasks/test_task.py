"""What holds of masks, spans and boxes alike, since they share one road."""

import inspect
import json
import math
import pickle
import re
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest
import scenes
from PIL import Image

import fourfold as ff
from fourfold.inputs.progress import watcher
from fourfold.options import OF_INTERVALS, Options
from fourfold.tasks import TASKS
from fourfold.views.figures import kinds_of

UNITS = 44
NUMBERS = np.arange(UNITS)
NAMES = ["<b>$x$", "=1+1", "c\x1b[2J"]


class Case(NamedTuple):
    task: str
    actual: list
    predicted: list
    options: dict

    def data(self, units=NUMBERS, **columns):
        sides = {"actual": self.actual, "predicted": self.predicted} | columns
        return {name: [column[unit] for unit in units] for name, column in sides.items()}

    def run(self, units=NUMBERS, **columns):
        return getattr(ff, self.task)(**self.data(units, **columns), **self.options)


TAGS = [*map(scenes.as_tags, scenes.tag_ids(UNITS, 9))]
CASES = {
    "masks": Case("masks", *scenes.masks(UNITS, (16, 16), 3), {"ignore": 255, "labels": NAMES}),
    "binary masks": Case("masks", *(side == 1 for side in scenes.masks(UNITS, (16, 16), 3)), {}),
    "spans": Case("spans", *TAGS, {}),
    "overlap": Case("spans", *scenes.tag_ids(UNITS, 9), {"match": "overlap", "labels": scenes.TAGS}),
    "token": Case("spans", *TAGS, {"match": "token"}),
    "boxes": Case("boxes", *scenes.detections(UNITS, 2, 3), {"labels": NAMES, "iou": 0.6}),
    "one class": Case("boxes", *scenes.detections(UNITS, 2, 1), {"threshold": 0.4}),
}
DESIGNS = {"plain": {}, "groups and clusters": {"by": NUMBERS % 2, "cluster": NUMBERS // 4}}
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
each_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
each_matched = pytest.mark.parametrize("name", ["spans", "overlap", "boxes", "one class"])


def numbers_of(result):
    estimates = [*result.headline(), *result.per_class("recall").values()]
    return pytest.approx(
        [number for each in estimates for number in (each.value, each.low, each.high)], nan_ok=True
    )


@pytest.mark.parametrize("name", ["masks", "spans", "boxes", "multilabel"])
def test_a_task_takes_the_options_of_its_entrance(name):
    parameters = inspect.signature(getattr(ff, name)).parameters.keys() - {"data"}
    assert TASKS[name].takes == parameters | {"task", *OF_INTERVALS}
    defaults = inspect.signature(getattr(ff, name)).parameters
    assert all(defaults[each].default == getattr(Options(task=name), each) for each in parameters)


@each_design
@each_case
def test_batches_sums_saving_and_pickling_change_nothing(case, design, tmp_path):
    whole, batches = case.run(**design), np.split(NUMBERS, [1, 20])
    total = ff.Accumulator(task=case.task, **case.options)
    for units in batches:
        total.update(**case.data(units, **design))
    whole.save(tmp_path / "whole.fourfold")
    total.save(tmp_path / "total.fourfold")
    added = case.run(NUMBERS[:20], **design) + case.run(NUMBERS[20:], **design)
    loaded = [ff.load(tmp_path / f"{name}.fourfold") for name in ("whole", "total")]
    for same in total.result(), added, *loaded, pickle.loads(pickle.dumps(whole)):
        assert type(same) is type(whole)
        assert str(same) == str(whole)
        assert same.worst(None).equals(whole.worst(None))


@each_case
def test_the_order_of_units_changes_no_draw(case):
    shuffled = case.run(np.random.default_rng(0).permutation(UNITS)).with_intervals("bootstrap")
    assert numbers_of(shuffled).expected == numbers_of(case.run().with_intervals("bootstrap"))


@each_case
def test_copies_within_a_cluster_add_no_certainty(case):
    once, thrice = (case.run(units, cluster=NUMBERS).headline()[0] for units in (NUMBERS, NUMBERS.repeat(3)))
    assert thrice.high - thrice.low > 0.8 * (once.high - once.low)
    apart = case.run(NUMBERS.repeat(3)).headline()[0]
    assert apart.high - apart.low < 0.7 * (once.high - once.low)


@each_case
def test_a_group_is_its_own_units(case):
    result, alone = case.run(by=NUMBERS % 2), case.run(NUMBERS[1::2])
    group = result.groups[1]
    assert numbers_of(group).expected == numbers_of(alone)
    assert (group.units, group.rows.used) == (alone.units, alone.rows.used)
    assert [each.metric for each in result.groups.gaps()] == [result.task.headline[0]]


@each_case
def test_every_format_and_figure(case, tmp_path):
    result = case.run(by=NUMBERS % 2)
    for extension in "txt", "md", "tex", "csv", "json", "html":
        result.save(tmp_path / f"report.{extension}")
        text = (tmp_path / f"report.{extension}").read_text("utf-8")
        assert "\x1b" not in text
        assert not re.search(r"\bnan\b", text.partition("<script")[0])
    assert "<b>$x$" not in (tmp_path / "report.html").read_text("utf-8")
    assert f"one {result.task.unit} at a time" in (tmp_path / "report.html").read_text("utf-8")
    document = json.loads((tmp_path / "report.json").read_text("utf-8"))
    assert (document["task"], document["units"]) == (case.task, UNITS)
    for kind in kinds_of(result):
        result.save(tmp_path / "figure.svg", plot=kind)
    assert all(repr(result.explanation_of(each)) for each in result.headline())


@each_case
def test_gates(case):
    result = case.run()
    assert result.check("f1[macro].low > 0.1")
    assert not result.check("f1[macro] > 0.999")


@each_case
def test_the_page_has_the_call_that_makes_it_again(case, tmp_path, monkeypatch):
    from fourfold.views.html.reproduce import reproduction
    from fourfold.views.view import View

    monkeypatch.chdir(tmp_path)
    variables = case.data(by=NUMBERS % 2)
    result = case.run(by=NUMBERS % 2)
    exec(reproduction(result, View())[1], variables)
    assert str(variables["result"]) == str(result)


@each_matched
def test_what_needs_true_negatives_is_undefined(name):
    result = CASES[name].run()
    label = result.labels[0]
    undefined = [result.metric("specificity", label=label), result.metric("npv", average="macro")]
    undefined += [result[each] for each in ("accuracy", "balanced_accuracy", "kappa", "mcc")]
    for each in *undefined, result.test("no_information"):
        assert "true negatives" in each.reason
    assert math.isnan(result.metric("recall", label="background").value)
    assert "background" not in result.per_class("f1")
    assert "specificity" not in [each.name for each in result.metrics]
    assert all(each.low < each.value < each.high for each in result.headline())


def test_one_class_has_its_intervals_though_one_image_has_all_false_alarms():
    hit, miss = {"boxes": [[0, 0, 9, 9]]}, {"boxes": [[20, 20, 29, 29]]}
    result = ff.boxes(actual=[hit] * 30, predicted=[hit] * 29 + [miss])
    own = result.metric("f1", label="object")
    for how in "micro", "macro":
        assert (result.metric("f1", average=how).low, result.metric("f1", average=how).high) == (
            own.low,
            own.high,
        )


@each_case
def test_classes_can_be_merged(case):
    result = case.run()
    proper = result.traits.classes.proper
    merged = result.collapse({"all": proper})
    assert merged.matrix["all", "all"] == np.asarray(result.matrix)[: len(proper), : len(proper)].sum()
    assert "all" in str(merged)
    if len(proper) < len(result.labels):
        with pytest.raises(ff.InputError, match="merges with no class"):
            result.collapse({"rest": result.labels[-2:]})


def test_names_are_kept_and_never_merged_on_adding():
    masks = CASES["masks"]
    named = ff.masks(actual={"a": masks.actual[0]}, predicted={"a": masks.predicted[0]}, **masks.options)
    total = named + masks.run([1]) + named
    assert (total.units, sorted(total.worst()["image"])) == (3, ["1", "a", "a"])


def test_options_that_shaped_the_counts_stay_as_they_were(tmp_path):
    CASES["boxes"].run().save(tmp_path / "a.fourfold")
    for option in {"iou": 0.7}, {"threshold": 0.5}, {"answers": {1: 2}}, {"cost": {"fn": 1}}:
        with pytest.raises(ff.InputError, match="does not take"):
            ff.load(tmp_path / "a.fourfold", **option)
    assert ff.load(tmp_path / "a.fourfold", level=0.9).level == 0.9
    with pytest.raises(ff.InputError, match="`iou=` is"):
        CASES["boxes"].run() + ff.boxes(**CASES["boxes"].data(), labels=NAMES)
    with pytest.raises(ff.InputError, match="`task=` is"):
        CASES["spans"].run() + CASES["masks"].run()


def test_an_accumulator_refuses_what_is_for_other_data_and_a_bad_batch_spoils_nothing():
    for options in {"task": "masks", "iou": 0.5}, {"task": "boxes", "positive": 1}, {"match": "exact"}:
        with pytest.raises(ff.InputError, match="do not apply"):
            ff.Accumulator(**options)
    with pytest.raises(ff.InputError, match="'masks'"):
        ff.Accumulator(task="segmentation")
    total = ff.Accumulator(task="masks", labels=["a", "b"])
    total.update(actual=[[[0, 1]]], predicted=[[[0, 1]]])
    for batch in {"actual": [[[0, 2]]]}, {"weight": [1]}, {"by": ["x"]}:
        with pytest.raises(ff.InputError):
            total.update(**{"actual": [[[0, 1]]], "predicted": [[[1, 1]]]} | batch)
    assert total.result()["accuracy"].value == 1


def test_a_batch_may_hold_nothing():
    total = ff.Accumulator(task="boxes")
    total.update(actual=[{"boxes": []}], predicted=[{"boxes": []}])
    total.update(**CASES["one class"].data())
    assert total.result().units == UNITS + 1
    total = ff.Accumulator(task="spans")
    for batch in {"actual": [[]], "predicted": [[]]}, CASES["spans"].data():
        total.update(**batch)
    assert numbers_of(total.result()).expected == numbers_of(CASES["spans"].run())


@pytest.fixture
def folders(tmp_path):
    for name, side in ("truth", CASES["masks"].actual), ("output", CASES["masks"].predicted):
        (tmp_path / "private" / name).mkdir(parents=True)
        for number, mask in enumerate(side):
            Image.fromarray(mask).save(tmp_path / "private" / name / f"{number}.png")
    return tmp_path / "private" / "truth", tmp_path / "private" / "output"


def test_a_long_read_tells_how_far_it_is(folders):
    told = []
    with watcher.set(told.append):
        ff.masks(actual=folders[0], predicted=folders[1], ignore=255)
    assert told == [f"Read {number} of {UNITS} images" for number in range(1, UNITS + 1)]


def command(*words):
    return subprocess.run(
        [sys.executable, "-m", "fourfold", *map(str, words)], capture_output=True, text=True
    )


def test_the_command_gates_saves_and_names_no_folder(folders, tmp_path):
    sides = ["masks", f"--actual={folders[0]}", "--predicted", folders[1]]
    refused = command(*sides)
    assert refused.returncode == 2
    assert refused.stderr.strip().endswith("--ignore 255")
    (folders[0].parent / "classes.txt").write_text("road\ncar\nsky\n")
    sides += ["--labels", f"@{folders[0].parent / 'classes.txt'}"]
    outputs = [tmp_path / f"report.{extension}" for extension in ("fourfold", "html", "json", "md")]
    done = command(
        *sides, "--ignore", 255, "--check", "iou[samples] > 0.99", *(f"-o{each}" for each in outputs)
    )
    assert (done.returncode, "Mean IoU" in done.stdout) == (1, True)
    assert all("private" not in each.read_text("utf-8") for each in outputs[1:])
    assert done.stdout.endswith("\n" + command("masks", outputs[0]).stdout)
