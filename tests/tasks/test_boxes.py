"""Detected boxes: matching as COCO does, the formats, and curves over the threshold."""

import contextlib
import copy
import io
import json

import numpy as np
import pytest
import scenes
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import fourfold as ff

ACTUAL, PREDICTED = scenes.detections(30, 3, 3)
NAMES = ["class 0", "class 1", "class 2"]
BOX, ELSEWHERE = [0, 0, 10, 10], [50, 50, 60, 60]


def matrix_of(actual=ACTUAL, predicted=PREDICTED, **options):
    return np.asarray(ff.boxes(actual=actual, predicted=predicted, **options).matrix).tolist()


def cells(actual, predicted, **options):
    result = ff.boxes(actual=[actual], predicted=[predicted], **options)
    return {(truth, answer): count for truth, answer, count in result.matrix.cells()}


EXPECTED = matrix_of()


# Matching


def crowded(seed, images, boxes):
    """On a coarse grid and with rounded scores, so that overlaps and scores tie. Some boxes are crowds."""
    rng = np.random.default_rng(seed)

    def image(**more):
        count = rng.poisson(boxes)
        corner = rng.integers(6, size=(count, 2))
        record = {"boxes": np.hstack([corner, corner + rng.integers(2, 6, (count, 2))])}
        return (
            record
            | {"labels": rng.integers(3, size=count)}
            | {key: make(count) for key, make in more.items()}
        )

    actual = [image(iscrowd=lambda count: (rng.random(count) < 0.1) * 1) for _ in range(images)]
    return actual, [image(scores=lambda count: rng.random(count).round(1)) for _ in range(images)]


def by_pycocotools(data_set, results, iou, threshold):
    """Each class's TP, FP and FN."""
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO()
        truth.dataset = copy.deepcopy(data_set)
        truth.createIndex()
        evaluation = COCOeval(truth, truth.loadRes(copy.deepcopy(results)), "bbox")
        evaluation.params.iouThrs, evaluation.params.maxDets = [iou], [10_000]
        evaluation.params.areaRng, evaluation.params.areaRngLbl = [[0, 1e10]], ["all"]
        evaluation.evaluate()
    counts = np.zeros((3, len(data_set["categories"])), int)
    for each in filter(None, evaluation.evalImgs):
        counted = (np.array(each["dtScores"]) >= threshold) & ~each["dtIgnore"][0].astype(bool)
        hits = np.count_nonzero(counted & (each["dtMatches"][0] > 0))
        counts[:, each["category_id"]] += (
            hits,
            counted.sum() - hits,
            np.count_nonzero(each["gtIgnore"] == 0) - hits,
        )
    return counts.tolist()


@pytest.mark.parametrize("iou", [0.1, 0.5, 0.75, 1])
@pytest.mark.parametrize(
    "scene",
    [crowded(0, 8, 5), crowded(1, 60, 12), crowded(2, 3, 250), scenes.detections(50, 15, 3, blur=8)],
)
def test_counts_equal_those_of_pycocotools(scene, iou):
    data_set, results = scenes.as_coco(*scene, 3)
    for sides in scene, (data_set, results):
        result = ff.boxes(actual=sides[0], predicted=sides[1], iou=iou, threshold=0.3, labels=NAMES)
        found = [[each.value for each in result.per_class(name).values()] for name in ("tp", "fp", "fn")]
        assert found == by_pycocotools(data_set, results, iou, 0.3)
    curves = [result.curve("thresholds", label=name, thresholds=[0.1]) for name in NAMES]
    assert [[curve[name][0] for curve in curves] for name in ("tp", "fp", "fn")] == by_pycocotools(
        data_set, results, iou, 0.1
    )


@pytest.mark.parametrize("seed", range(5))
def test_no_box_counts_twice_or_is_lost(seed):
    actual, predicted = crowded(seed, 20, 10)
    actual = [{key: each[key] for key in ("boxes", "labels")} for each in actual]
    matrix = np.array(matrix_of(actual, predicted, iou=0.3))
    given = np.concatenate([each["labels"][each["scores"] >= 0.25] for each in predicted])
    assert (
        matrix[:3].sum(axis=1).tolist()
        == np.bincount(np.concatenate([each["labels"] for each in actual])).tolist()
    )
    assert matrix[:, :3].sum(axis=0).tolist() == np.bincount(given).tolist()
    assert matrix[3, 3] == 0 < matrix[0, 1]


def test_a_box_under_the_threshold_leaves_its_match_to_another_class():
    found = {"boxes": [BOX, BOX], "labels": ["fox", "deer"], "scores": [0.1, 0.9]}
    assert cells({"boxes": [BOX], "labels": ["fox"]}, found) == {("fox", "deer"): 1}
    assert cells({"boxes": [BOX], "labels": ["fox"]}, found, threshold=0.1) == {
        ("fox", "fox"): 1,
        ("background", "deer"): 1,
    }


def test_without_scores_the_closer_box_is_matched():
    actual = {"boxes": [BOX], "labels": ["fox"]}
    found = {"boxes": [[0, 0, 10, 6], [0, 0, 10, 9]], "labels": ["deer", "boar"]}
    assert cells(actual, found) == {("fox", "boar"): 1, ("background", "deer"): 1}
    result = ff.boxes(actual=[actual], predicted=[found])
    assert result.threshold is None
    with pytest.raises(ff.InputError, match="no scores"):
        result.plot("thresholds")


def test_a_threshold_is_compared_in_the_scores_own_precision():
    actual = [{"boxes": [BOX], "labels": [1]}, {"boxes": [], "labels": []}]
    found = [
        {"boxes": [BOX], "labels": [1], "scores": np.float32([0.7])},
        {"boxes": [], "scores": np.zeros(0)},
    ]
    result = ff.boxes(actual=actual, predicted=found, threshold=0.7)
    assert result.matrix[1, 1] == result.curve("thresholds", thresholds=[0.7])["tp"][0] == 1


def test_an_ignored_class_excuses_what_is_predicted_inside_it():
    actual = {"boxes": [BOX, ELSEWHERE], "labels": ["DontCare", "car"]}
    found = {"boxes": [[1, 1, 3, 3], ELSEWHERE, [20, 20, 30, 30]], "labels": ["car", "car", "DontCare"]}
    assert cells(actual, found, ignore="DontCare") == {("car", "car"): 1}


def test_classes_are_settled_before_matching():
    actual = {"boxes": [BOX], "labels": ["fox"]}
    expected = {("fox", "fox"): 1, ("background", "deer"): 1}
    for labels, options in (
        (["deer", "Fox"], {}),
        ([1, 0], {"labels": ["fox", "deer"]}),
        ([2, 1], {"labels": ["fox", "deer"], "answers": {1: 0, 2: 1}}),
    ):
        assert (
            cells(actual, {"boxes": [BOX, BOX], "labels": labels, "scores": [0.9, 0.5]}, **options)
            == expected
        )


def test_boxes_of_no_area_and_far_apart_scales():
    point, huge = [5, 5, 5, 5], [-1e12, 0, 1e12, 1]
    boxes = {"boxes": [point, huge, [1e9, 0, 1e9 + 0.01, 1]]}
    assert cells(boxes, boxes) == {
        ("object", "object"): 2,
        ("object", "background"): 1,
        ("background", "object"): 1,
    }


# Forms


def test_tensors():
    torch = pytest.importorskip("torch")
    actual, predicted = (
        [{key: torch.tensor(own) for key, own in each.items()} for each in side]
        for side in (ACTUAL, PREDICTED)
    )
    predicted[0]["scores"].requires_grad_()
    assert matrix_of(actual, predicted) == EXPECTED


def test_lists_iterators_and_mappings():
    as_lists = [{key: own.tolist() for key, own in each.items()} for each in ACTUAL]
    assert matrix_of(as_lists, iter(PREDICTED)) == EXPECTED
    assert matrix_of(dict(enumerate(ACTUAL)), dict(reversed([*enumerate(PREDICTED)]))) == EXPECTED
    assert matrix_of(scenes.as_coco(ACTUAL, PREDICTED, 3)[0], dict(enumerate(PREDICTED))) == EXPECTED


def test_groups_are_values_or_the_names_of_fields():
    actual = [each | {"site": site} for each, site in zip(ACTUAL[-2:], "xy", strict=True)]
    for by in ["x", "y"], ["site"], "site":
        assert list(ff.boxes(actual=actual, predicted=PREDICTED[-2:], by=by).groups) == ["x", "y"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_coco_files(encoding, tmp_path):
    data_set, results = scenes.as_coco(ACTUAL, PREDICTED, 3)
    for image in data_set["images"]:
        image |= {"file_name": f"/home/private/{image['id']}.jpg", "camera": image["id"] % 2}
    for name, document in ("actual", data_set), ("predicted", results[::-1]):
        (tmp_path / f"{name}.json").write_text(json.dumps(document, indent=1), encoding)
    result = ff.boxes(actual=tmp_path / "actual.json", predicted=tmp_path / "predicted.json", by="camera")
    assert (np.asarray(result.matrix).tolist(), result.labels, result.units) == (
        EXPECTED,
        [*NAMES, "background"],
        30,
    )
    assert np.asarray(result.groups[1].matrix).tolist() == matrix_of(ACTUAL[1::2], PREDICTED[1::2])
    worst = ff.boxes(actual=ACTUAL, predicted=PREDICTED).worst(1)["image"][0]
    assert result.worst(1)["image"][0] == f"{worst}.jpg"


def test_two_coco_exports_may_number_images_and_classes_differently():
    data_set, results = scenes.as_coco(ACTUAL, PREDICTED, 3)
    data_set["images"] = [{"id": number, "file_name": f"{number}.jpg"} for number in range(30)]
    other = {
        "images": [{"id": 29 - number, "file_name": f"{number}.jpg"} for number in range(30)],
        "categories": [{"id": 2 - number, "name": name} for number, name in enumerate(NAMES)],
        "annotations": [
            each | {"image_id": 29 - each["image_id"], "category_id": 2 - each["category_id"]}
            for each in results
        ],
    }
    assert matrix_of(data_set, other) == EXPECTED


def test_a_list_of_cocos_own_names_only_sets_their_order():
    data_set, results = scenes.as_coco(ACTUAL, PREDICTED, 3)
    order = [2, 1, 0, 3]
    assert matrix_of(data_set, results, labels=NAMES[::-1]) == np.array(EXPECTED)[order][:, order].tolist()
    assert ff.boxes(actual=data_set, predicted=results, labels=list("abc")).labels[:3] == list("abc")


def test_a_model_that_finds_nothing():
    data_set, _ = scenes.as_coco(ACTUAL, PREDICTED, 3)
    result = ff.boxes(actual=data_set, predicted=[])
    assert result.metric("recall", average="micro").value == 0
    assert "gives no boxes" in str(result)


def write_yolo(folder, records, spell=lambda text: text):
    """As YOLO does, it writes no file for an image without boxes."""
    folder.mkdir()
    for number, each in enumerate(records):
        corners = each["boxes"].astype(float) / [1280, 720, 1280, 720]
        columns = [
            (corners[:, :2] + corners[:, 2:]) / 2,
            corners[:, 2:] - corners[:, :2],
            *([each["scores"]] if "scores" in each else []),
        ]
        lines = [
            " ".join(map(str, [label, *row]))
            for label, row in zip(each["labels"], np.column_stack(columns), strict=True)
        ]
        if lines:
            (folder / f"{number}.txt").write_bytes(spell("\n".join(lines)).encode())
    return folder


@pytest.mark.parametrize(
    "spell", [str, lambda text: "\ufeff" + text.replace(" ", "\t").replace("\n", " \r\n\r\n")]
)
def test_yolo_folders(spell, tmp_path):
    actual, predicted = (
        write_yolo(tmp_path / "a", ACTUAL, spell),
        write_yolo(tmp_path / "p", PREDICTED, spell),
    )
    assert matrix_of(actual, predicted) == EXPECTED
    (actual / "classes.txt").write_text("fox\nhare\nred deer\n")
    assert ff.boxes(actual=actual, predicted=predicted).labels == ["fox", "hare", "red deer", "background"]


def test_a_missing_yolo_file_is_an_image_without_boxes(tmp_path):
    nothing = {"boxes": np.zeros((0, 4)), "labels": []}
    actual, predicted = [nothing, *ACTUAL[1:]], [*PREDICTED[:-1], nothing]
    result = ff.boxes(
        actual=write_yolo(tmp_path / "a", actual), predicted=write_yolo(tmp_path / "p", predicted)
    )
    assert np.asarray(result.matrix).tolist() == matrix_of(actual, predicted)
    assert "1 image has no file in `predicted=`, and so no boxes there: '29'." in result.notes


@pytest.mark.parametrize(
    "line",
    [
        "0 0.5 0.5 0.1",
        "fox 0.5 0.5 0.1 0.1",
        "0.5 0.5 0.5 0.1 0.1",
        "0 " + "0.1 " * 8,
        "0 0,5 0,5 0,1 0,1",
        "0 .5 .5 .1 .1 .9",
    ],
)
def test_a_bad_yolo_line_is_named(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (write_yolo(tmp_path / "a", ACTUAL) / "5.txt").write_text(f"0 0.5 0.5 0.1 0.1\n{line}")
    with pytest.raises(ff.InputError, match=r"Line 2 of 'a.5\.txt'"):
        matrix_of("a", write_yolo(tmp_path / "p", PREDICTED))


def test_files_may_have_no_actual_box_at_all(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "29.txt").touch()
    result = ff.boxes(actual=tmp_path / "a", predicted=write_yolo(tmp_path / "p", PREDICTED))
    assert result["precision[micro]"] == 0


def test_a_folder_of_other_files_is_not_a_model_that_finds_nothing(tmp_path):
    (tmp_path / "p").mkdir()
    (tmp_path / "p" / "0.jpg").touch()
    with pytest.raises(ff.InputError, match="`predicted=` lacks"):
        matrix_of(write_yolo(tmp_path / "a", ACTUAL), tmp_path / "p")


# Refusals

DATA_SET, RESULTS = scenes.as_coco(ACTUAL, PREDICTED, 3)


def changed(**changes):
    return [*PREDICTED[:7], {"boxes": [BOX], "labels": [0], "scores": [0.5]} | changes, *PREDICTED[8:]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"predicted": changed(boxes=[[20, 20, 10, 10]])}, "negative width or height in image 7.*not widths"),
        ({"predicted": changed(boxes=[[0, 0, np.nan, 1]])}, "infinite side in image 7"),
        ({"predicted": changed(boxes=[[0, 0, 1, 1, 0.9]])}, "image 7.*four numbers"),
        ({"predicted": changed(boxes=BOX)}, "image 7.*four numbers"),
        ({"predicted": changed(boxes=None)}, "image 7.*must be a dictionary"),
        ({"predicted": changed(labels=[0, 1])}, "image 7.*1 box, but 2 `labels`"),
        ({"predicted": changed(labels=[None])}, "without a class in image 7"),
        ({"predicted": changed(scores=None)}, "image 7.*no list of `scores`"),
        ({"predicted": changed(scores=[np.nan])}, "score is missing or infinite in image 7"),
        ({"predicted": changed(labels=[3]), "labels": NAMES}, "3 in image 7.*`answers=`"),
        ({"predicted": [{"boxes": [BOX], "labels": [0], "conf": [0.1]}] * 30}, "by just these names"),
        ({"predicted": [each | {"boxes": each["boxes"] / 700} for each in PREDICTED]}, "between 0 and 1"),
        (
            {"predicted": [each | {"labels": np.array(NAMES)[each["labels"]]} for each in PREDICTED]},
            "their names",
        ),
        ({"predicted": PREDICTED[1:]}, "30 images, but `predicted=` has 29"),
        ({"predicted": PREDICTED[0]}, "for each image"),
        ({"predicted": RESULTS}, "Only one side names"),
        ({"actual": RESULTS, "predicted": DATA_SET}, "Is it the results"),
        ({"actual": DATA_SET, "predicted": [RESULTS[0] | {"image_id": 99}]}, "`actual=` lacks 1 image.*99"),
        ({"actual": DATA_SET, "predicted": [RESULTS[0] | {"category_id": 3}]}, "the class 3 in image"),
        ({"actual": DATA_SET, "predicted": [RESULTS[0], {"bbox": BOX}]}, "annotation 2 has no `image_id`"),
        ({"actual": DATA_SET, "predicted": [RESULTS[0] | {"bbox": [1, 2]}]}, "`bbox` of annotation 1"),
        ({"actual": DATA_SET | {"images": DATA_SET["images"] * 2}}, "more than once"),
        ({"actual": DATA_SET | {"images": []}}, "not among its images"),
        ({"actual": [{"boxes": []}], "predicted": [{"boxes": []}]}, "neither side has any boxes"),
        ({"actual": [], "predicted": []}, "no images"),
        ({"actual": [{"boxes": each["boxes"]} for each in ACTUAL]}, "Only one side's boxes"),
        (
            {"actual": [{"boxes": [], "image_id": 1}], "predicted": [{"boxes": [], "image_id": 2}]},
            "different orders",
        ),
        ({"iou": 50}, "at most 1"),
        ({"threshold": "f1"}, "must be a number"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ff.InputError, match=cause):
        ff.boxes(**{"actual": ACTUAL, "predicted": PREDICTED} | options)


# Over the threshold


def test_each_point_of_a_curve_is_the_evaluation_at_its_threshold():
    # One class is predicted only under the threshold, and one group has nothing else.
    rare = {"boxes": [BOX], "labels": [9], "scores": np.float32([0.05])}
    sides = {"actual": [*ACTUAL, {"boxes": []}], "predicted": [*PREDICTED, rare], "by": [0, 1] * 15 + [-1]}
    result = ff.boxes(**sides)
    assert (result.labels, list(result.groups)) == ([0, 1, 2, "background"], [0, 1])
    for threshold, *numbers in result.curve("thresholds", points=10).rows():
        alone = ff.boxes(**sides, threshold=threshold)
        assert numbers == [
            alone.metric(name, average="micro").value
            for name in ("tp", "fp", "fn", "precision", "recall", "f1")
        ]
        point = result.groups[1].curve("thresholds", label=2, thresholds=[threshold], metrics="fp")
        assert point["fp"][0] == alone.groups[1].metric("fp", label=2).value


def test_the_report_explains_the_background_and_shows_other_thresholds(tmp_path):
    result = ff.boxes(actual=ACTUAL, predicted=PREDICTED)
    result.save(tmp_path / "report.html")
    for text in " ".join(str(result).split()), (tmp_path / "report.html").read_text("utf-8"):
        assert "has the predicted boxes that match no actual one" in text
        assert "0.25 (in use)" in text
    assert len(result.plot("thresholds").lines) == 4
    with pytest.raises(ff.InputError, match="true negatives"):
        result.plot("roc")
