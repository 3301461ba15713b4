"""Segmentation masks: their forms, their counts, and means over images."""

import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scenes
from PIL import Image
from sklearn import metrics

import fourfold as ff
from fourfold.tasks.masks.counting import count_on_device, count_pixels

ACTUAL, PREDICTED = scenes.masks(6, (24, 32), 5)
BINARY = (ACTUAL == 1).astype(np.uint8), (PREDICTED == 1).astype(np.uint8)
RNG = np.random.default_rng(0)
LOGITS = (
    (3 * np.eye(5)[PREDICTED] + RNG.random((*PREDICTED.shape, 5))).transpose(0, 3, 1, 2).astype(np.float32)
)


def matrix_of(actual=ACTUAL, **options):
    return np.asarray(ff.masks(actual=actual, **{"ignore": 255} | options).matrix).tolist()


def by_hand(actual, predicted):
    actual, predicted = (np.concatenate([np.ravel(each) for each in side]) for side in (actual, predicted))
    return metrics.confusion_matrix(actual[actual != 255], predicted[actual != 255]).tolist()


EXPECTED = by_hand(ACTUAL, PREDICTED)


def save(folder, masks, extension="png", convert=lambda image: image):
    folder.mkdir(parents=True, exist_ok=True)
    for number, mask in enumerate(masks):
        if extension == "npy":
            np.save(folder / f"scan{number}.npy", mask)
        else:
            convert(Image.fromarray(mask)).save(folder / f"scan{number}.{extension}")
    return folder


# Counts


@pytest.mark.parametrize("kind", [np.uint8, np.int16, np.int64, np.uint64, np.float32])
@pytest.mark.parametrize("make", [scenes.masks, scenes.noise])
@pytest.mark.parametrize(
    ("images", "shape", "classes"),
    [(3, (8, 9), 3), (300, (40, 50), 19), (2, (601, 503), 40), (2, (1030, 1021), 200)],
)
def test_counts_on_each_side_of_every_fast_path(images, shape, classes, make, kind):
    actual, predicted = (side.astype(kind) for side in make(images, shape, classes))
    result = ff.masks(actual=actual, predicted=predicted, ignore=255, by=np.arange(images) % 2)
    for group, own in result.groups.items():
        kept = actual[group::2] != 255
        cells = actual[group::2][kept].astype(int) * 256 + predicted[group::2][kept].astype(int)
        expected = np.bincount(cells, minlength=256 * 256).reshape(256, 256)
        assert (np.asarray(own.matrix) == expected[np.ix_(result.labels, result.labels)]).all()
    assert result.rows == (actual.size, np.count_nonzero(actual != 255))


def test_a_run_ends_with_its_image():
    flat = np.zeros((7, 100, 100), np.uint8)
    counts = count_pixels(flat.reshape(7, -1), flat.reshape(7, -1))
    assert (counts.image.tolist(), counts.pixels.tolist()) == ([*range(7)], [10_000] * 7)


@pytest.mark.parametrize("values", [[-1, 0, 3], [0, 1000, 65535], [-100, 7, 2**40]])
def test_classes_may_be_any_whole_numbers(values):
    actual, predicted = np.array(values)[RNG.integers(3, size=(2, 4, 9, 9))]
    assert matrix_of(actual, predicted=predicted) == by_hand(actual, predicted)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("ignored", [255, 0])
def test_values_equal_those_of_torchmetrics(ignored, seed):
    torch = pytest.importorskip("torch")
    from torchmetrics.functional import classification

    rng = np.random.default_rng(seed)
    # One class is only predicted, one is only actual, and one is neither.
    actual = torch.tensor(rng.choice([0, 1, 2, 4, ignored], (5, 12, 10)))
    logits = torch.tensor(rng.normal(size=(5, 6, 12, 10)) + np.array([0, 0, 0, 0, -50, -50])[:, None, None])
    result, options = ff.masks(actual=actual, score=logits, ignore=ignored), {"ignore_index": ignored}
    for how in "macro", "weighted":
        iou = classification.multiclass_jaccard_index(logits, actual, 6, average=how, **options)
        assert result.metric("iou", average=how).value == pytest.approx(float(iou), abs=1e-6)
    accuracy = classification.multiclass_accuracy(logits, actual, 6, average="micro", **options)
    assert result["accuracy"].value == pytest.approx(float(accuracy))
    if ignored == 255:
        dice = classification.multiclass_f1_score(logits, actual, 6, **options)
        assert result.metric("dice", average="macro").value == pytest.approx(float(dice))


def test_a_class_that_is_only_predicted_is_averaged_also_beside_0_and_1():
    result = ff.masks(actual=[[[0, 1], [1, 1]]], predicted=[[[0, 1], [1, 2]]])
    assert result.labels == [0, 1, 2]
    assert result.metric("iou", average="macro").value == pytest.approx((1 + 2 / 3 + 0) / 3)


def test_an_ignored_value_that_is_predicted_is_wrong_but_no_class_to_average():
    result = ff.masks(actual=[[[0, 1], [1, 255]]], predicted=[[[0, 1], [255, 255]]], ignore=255)
    assert result.metric("iou", average="macro").value == 0.75
    assert result["accuracy"].value == pytest.approx(2 / 3)


def test_of_0_and_255_the_positive_class_is_255():
    scaled, plain = (ff.masks(actual=top * BINARY[0], predicted=top * BINARY[1]) for top in (255, 1))
    assert (scaled.positive, scaled["dice"], scaled["dice"].low) == (255, plain["dice"], plain["dice"].low)


def test_a_model_may_miss_every_class():
    assert ff.masks(actual=[[[0, 1]]], predicted=[[[2, 3]]])["accuracy"].value == 0


# Forms


def reused(masks):
    buffer = np.empty_like(masks[0])
    for mask in masks:
        buffer[:] = mask
        yield buffer


@pytest.mark.parametrize(
    "form",
    [
        list,
        tuple,
        reused,
        np.ndarray.tolist,
        np.asfortranarray,
        lambda masks: masks[:, None],
        lambda masks: pd.Series(list(masks)),
        lambda masks: [*map(Image.fromarray, masks)],
        lambda masks: [mask.astype(kind) for mask, kind in zip(masks, "BhqfBB", strict=True)],
    ],
)
def test_every_form_gives_the_same(form):
    assert matrix_of(form(ACTUAL), predicted=form(PREDICTED)) == EXPECTED
    assert matrix_of(form(ACTUAL), predicted=PREDICTED) == EXPECTED
    assert matrix_of(form(ACTUAL), score=LOGITS) == EXPECTED


def test_masks_may_differ_in_size_and_in_dimensions():
    shapes = [(4, 5), (4, 5), (7, 3), (2, 3, 4), (9,)]
    actual, predicted = ([RNG.integers(3, size=shape) for shape in shapes] for _ in range(2))
    assert matrix_of(actual, predicted=predicted) == by_hand(actual, predicted)


def test_mappings_are_paired_by_name():
    actual, predicted = (dict(zip("abcdef", side, strict=True)) for side in (ACTUAL, PREDICTED))
    assert matrix_of(actual, predicted=dict(reversed(predicted.items()))) == EXPECTED


def test_a_matrix_is_taken_for_rows_of_pixels_and_says_so():
    result = ff.masks(actual=ACTUAL[0], predicted=PREDICTED[0], ignore=255)
    assert result.units == 24
    assert "`[mask]`" in result.notes[0]


def test_memory_holds_a_few_masks():
    def stream(side):
        return (scenes.regions(np.random.default_rng(number), (500, 500), 3) for number in range(100))

    ff.masks(actual=ACTUAL, predicted=PREDICTED, ignore=255)
    tracemalloc.start()
    ff.masks(actual=stream(0), predicted=stream(1), ignore=255)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * 500 * 500


# Scores


def test_scores_answer_with_the_first_of_their_top_classes():
    tied = RNG.integers(3, size=(2, 300, 200, 400)).astype(np.float16)
    actual = tied.argmax(axis=1)
    assert ff.masks(actual=actual, score=tied)["accuracy"].value == 1


def test_labels_name_the_channels():
    codes = np.array([7, 8, 11, 12, 20])
    actual = np.where(ACTUAL == 255, 255, codes[ACTUAL % 5])
    names = dict(zip(codes.tolist(), "abcde", strict=True))
    assert matrix_of(actual, score=LOGITS, labels=names) == EXPECTED
    assert matrix_of(actual, score=LOGITS, answers=dict(enumerate(codes))) == EXPECTED
    assert ff.masks(actual=ACTUAL, score=LOGITS, labels=list("abcde"), ignore=255).labels == list("abcde")


@pytest.mark.parametrize("shape", [(6, 24, 32), (6, 1, 24, 32)])
def test_a_single_score_is_cut_at_a_threshold(shape):
    logits = RNG.normal(size=shape)
    probabilities = 1 / (1 + np.exp(-logits))
    for options, cut in ({}, 0.5), ({"threshold": 0.8}, 0.8):
        expected = by_hand(BINARY[0], probabilities >= cut)
        assert matrix_of(BINARY[0], score=probabilities, **options) == expected
        assert matrix_of(BINARY[0], score=logits, logits=True, **options) == expected
    with pytest.raises(ff.InputError, match=r"outside 0 to 1 in image 0(?s:.*)logits=True\)"):
        matrix_of(BINARY[0], score=logits)


@pytest.mark.parametrize("kind", ["float32", "bfloat16", "float16"])
def test_tensors_that_need_gradients(kind):
    torch = pytest.importorskip("torch")
    logits = torch.tensor(LOGITS, dtype=getattr(torch, kind), requires_grad=True)
    assert matrix_of(torch.tensor(ACTUAL), score=logits) == EXPECTED
    assert matrix_of(list(torch.tensor(ACTUAL)), score=list(logits)) == EXPECTED


@pytest.mark.parametrize("values", [[0, 1, 255], [-100, 0, 4], [0, 5, 2**40]])
def test_a_device_counts_as_the_processor_does(values):
    torch = pytest.importorskip("torch")
    sides = np.array(values)[RNG.integers(3, size=(2, 5, 40))]
    found = count_on_device(*torch.tensor(sides)), count_pixels(*sides)
    assert sorted(np.transpose(found[0]).tolist()) == sorted(np.transpose(found[1]).tolist())


# Files


def with_palette(image):
    image.putpalette(RNG.integers(256, size=768).tolist())
    return image


@pytest.mark.parametrize(
    ("extension", "convert"),
    [
        ("png", lambda image: image),
        ("PNG", with_palette),
        ("png", lambda image: image.convert("LA")),
        ("png", lambda image: image.convert("I;16")),
        ("tif", with_palette),
        ("tiff", lambda image: image.convert("I")),
        ("tif", lambda image: image.convert("F")),
        ("npy", None),
    ],
)
def test_files_are_paired_by_name_whatever_their_format(extension, convert, tmp_path):
    actual, predicted = (
        save(tmp_path / "a", ACTUAL, extension, convert),
        save(tmp_path / "p" / "city", PREDICTED),
    )
    for clutter in "notes.txt", ".DS_Store", "._scan0.png":
        (actual / clutter).write_text("no mask")
    assert matrix_of(actual, predicted=str(predicted.parent)) == EXPECTED


def test_other_kinds_of_file(tmp_path):
    assert matrix_of(save(tmp_path / "a", ACTUAL), score=save(tmp_path / "s", LOGITS, "npy")) == EXPECTED
    bits = save(tmp_path / "bits", BINARY[0].astype(bool))
    assert matrix_of(bits, predicted=save(tmp_path / "p", BINARY[1])) == by_hand(*BINARY)
    np.save(tmp_path / "all.npy", ACTUAL)
    assert matrix_of(tmp_path / "all.npy", predicted=PREDICTED) == EXPECTED
    first, *others = map(Image.fromarray, ACTUAL)
    first.save(tmp_path / "volume.tif", save_all=True, append_images=others)
    assert matrix_of(tmp_path / "volume.tif", predicted=[PREDICTED]) == EXPECTED


def test_files_of_one_name_in_several_folders_go_by_their_paths(tmp_path):
    for side, masks in ("a", ACTUAL), ("p", PREDICTED):
        save(tmp_path / side / "first", masks[:3])
        save(tmp_path / side / "second", masks[3:])
    assert matrix_of(tmp_path / "a", predicted=tmp_path / "p") == EXPECTED


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: Image.open(path).convert("RGB").save(path), "scan2.png.* is a colour image"),
        (lambda path: Image.open(path).copy().save(path, "JPEG"), "scan2.png.* is a JPEG"),
        (lambda path: Image.open(path).resize((5, 5)).save(path), "In image 'scan2'.*Resize"),
        (lambda path: path.write_bytes(path.read_bytes()[:70]), "scan2.png.* cannot be read"),
        (lambda path: path.write_text("text"), "no PNG or TIFF"),
        (lambda path: path.unlink(), "lacks 1 image that `actual=` has: 'scan2'"),
        (lambda path: path.rename(path.with_stem("scan2_pred")), "It has 'scan2_pred' instead"),
        (lambda path: np.save(path.with_name("extra.npy"), ACTUAL[0]), "`actual=` lacks 1 image.*'extra'"),
        (lambda path: np.save(path.with_suffix(".npy"), ACTUAL[0]), "the same name"),
    ],
)
def test_a_bad_file_is_named(spoil, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "a", ACTUAL)
    spoil(save(tmp_path / "p", PREDICTED) / "scan2.png")
    with pytest.raises(ff.InputError, match=cause):
        matrix_of("a", predicted="p")


def test_a_table_gives_the_images_their_groups_and_patients(tmp_path):
    sides = {
        "actual": save(tmp_path / "a", ACTUAL),
        "predicted": save(tmp_path / "p", PREDICTED),
        "ignore": 255,
    }
    files, sites, patients = [f"scan{number}.png" for number in range(6)], list("xxyyyy"), [1, 1, 2, 2, 3, 4]
    table = pd.DataFrame({"site": sites, "file": files, "patient": patients})[::-1]
    table.to_csv(tmp_path / "scans.csv", index=False)
    expected = ff.masks(**sides, by=sites, cluster=patients).to_frame()
    for data in table, tmp_path / "scans.csv":
        assert ff.masks(data, **sides, by="site", cluster="patient").to_frame().equals(expected)
    by_name = {"by": dict(zip(files, sites, strict=True)), "cluster": dict(zip(files, patients, strict=True))}
    assert ff.masks(**sides, **by_name).to_frame().equals(expected)
    with pytest.raises(ff.InputError, match="'patient' repeats"):
        ff.masks(table, **sides, by="site")
    with pytest.raises(ff.InputError, match="has 'scan5' 0 times"):
        ff.masks(table[1:], **sides, by="site", cluster="patient")


# Refusals


def spoiled(array, value):
    array = array.astype(float)
    array[4].flat[7] = value
    return array


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (
            {"ignore": None},
            r"255, which is never predicted, in [\d,]+ pixels, first in image 0(?s:.*)ignore=\[255\]",
        ),
        ({"predicted": PREDICTED[1:]}, "6 images, but `predicted=` has 5"),
        ({"predicted": iter(PREDICTED[1:])}, "`predicted=` ends after 5 images"),
        ({"predicted": PREDICTED.transpose(0, 2, 1)}, r"\(24, 32\), but `predicted=` has \(32, 24\)"),
        ({"predicted": LOGITS}, "go in `score=`"),
        ({"predicted": None, "score": LOGITS.transpose(0, 2, 3, 1)}, "class before the pixels"),
        ({"predicted": spoiled(PREDICTED, 0.3)}, "0.3 in image 4.*`score=`"),
        ({"actual": spoiled(ACTUAL, np.nan)}, "nan in image 4"),
        ({"predicted": None, "score": spoiled(LOGITS, np.nan)}, "NaN in image 4"),
        ({"predicted": None, "score": LOGITS, "threshold": 0.3}, "Leave `threshold=` out"),
        ({"predicted": None, "score": LOGITS, "labels": ["a", "b"]}, "has 5 classes"),
        ({"threshold": 0.3}, "do not go with `predicted=`"),
        ({"score": LOGITS}, "either"),
        ({"labels": ["a", "b"]}, "first in image 1.*must be in `labels=`"),
        ({"actual": ACTUAL.ravel(), "predicted": PREDICTED.ravel()}, "ff.evaluate"),
        ({"actual": [], "predicted": []}, "no images"),
        ({"actual": ACTUAL[:, :0], "predicted": PREDICTED[:, :0]}, "no pixels"),
        ({"actual": ACTUAL.astype(str)}, "numbers"),
        ({"actual": np.ma.masked_equal(ACTUAL, 255)}, "masked pixels"),
        ({"actual": np.full_like(ACTUAL, 255)}, "leaves out every pixel"),
        ({"actual": dict(enumerate(ACTUAL))}, "Only one of"),
        ({"actual": "nowhere"}, "no file or folder"),
        (
            {"actual": np.eye(5)[PREDICTED].transpose(0, 3, 1, 2), "predicted": None, "score": LOGITS},
            "one-hot",
        ),
        (dict.fromkeys(["actual", "predicted"], np.stack([60 * PREDICTED] * 3, axis=-1)), "colour image"),
        ({"actual": 255 * BINARY[0], "predicted": BINARY[1], "ignore": None}, "answers={1: 255}"),
        ({"actual": BINARY[0], "predicted": 255 * BINARY[1], "ignore": None}, "answers={255: 1}"),
        ({"by": [1, 2]}, "each of 6 images"),
        ({"by": "site"}, "no table"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ff.InputError, match=cause):
        ff.masks(**{"actual": ACTUAL, "predicted": PREDICTED, "ignore": 255} | options)


# Means over images


def each_image(score, actual=ACTUAL, predicted=PREDICTED, **options):
    pairs = zip(actual, predicted, strict=True)
    return [score(truth[truth != 255], answer[truth != 255], **options) for truth, answer in pairs]


@pytest.mark.parametrize(("name", "score"), [("iou", metrics.jaccard_score), ("dice", metrics.f1_score)])
def test_the_mean_over_images(name, score):
    result = ff.masks(actual=ACTUAL, predicted=PREDICTED, ignore=255)
    values = each_image(score, average="macro")
    estimate = result.metric(name, average="samples")
    assert estimate.value == pytest.approx(np.mean(values))
    reach = 2.571 * np.std(values, ddof=1) / math.sqrt(6)  # Student's t
    assert estimate.high - estimate.low == pytest.approx(2 * reach, rel=0.1)
    drawn = result.metric(name, average="samples", interval="bootstrap")
    assert estimate.low < drawn.low < drawn.value < drawn.high < estimate.high
    worst = result.worst(3)
    assert (
        worst["image"].to_list()
        == np.argsort(each_image(metrics.jaccard_score, average="macro"))[:3].tolist()
    )
    assert worst[name].to_list() == pytest.approx([values[image] for image in worst["image"]])


def test_an_image_without_the_class_on_either_side_has_no_part_in_its_mean():
    actual, predicted = [[[1, 1, 0]], [[0, 0, 0]], [[0, 0, 0]]], [[[1, 0, 0]], [[0, 0, 0]], [[0, 0, 1]]]
    result = ff.masks(actual=actual, predicted=predicted)
    assert result.metric("dice", label=1, average="samples").value == pytest.approx((2 / 3 + 0) / 2)
    without = ff.masks(actual=actual, predicted=predicted, background=0)
    assert without.metric("dice", average="samples").value == pytest.approx(1 / 3)


def test_one_image_gives_no_interval():
    result = ff.masks(actual=ACTUAL[:1], predicted=PREDICTED[:1], ignore=255)
    for estimate in *result.headline(), result.metric("iou", average="samples"):
        assert math.isnan(estimate.low)
        assert "one cluster" in estimate.reason


def test_the_report_leads_with_the_fields_own_words():
    report = str(ff.masks(actual=BINARY[0], predicted=BINARY[1]))
    places = [
        report.index(words)
        for words in ("6 images", "Mean IoU", "Mean Dice", "Pixel accuracy", "Dice, class 1")
    ]
    assert places == sorted(places)
    assert "Worst images" in report
    assert "row" not in report
