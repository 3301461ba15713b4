"""From the actual and the predicted boxes, in any format, to the entries of the summary."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from fourfold.arrays import Ints
from fourfold.containers import is_a
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.request import Request
from fourfold.inputs.roles import ACTUAL, DETAIL, PREDICTED, SCORE
from fourfold.inputs.rows import Rows
from fourfold.inputs.source import Data, OpenRows
from fourfold.options import Options
from fourfold.spelling import key_as_typed, key_of
from fourfold.tasks.boxes import coco, yolo
from fourfold.tasks.boxes.box_set import BoxSet
from fourfold.tasks.boxes.matching import (
    DETAILS,
    EMPTY,
    IGNORED,
    IN_REGION,
    MISSED,
    REGION,
    Side,
    match_boxes,
)
from fourfold.tasks.boxes.records import of_records
from fourfold.tasks.units.columns import UnitColumns
from fourfold.tasks.units.names import (
    IMAGE,
    existing,
    full_paths,
    is_path,
    require_counterparts,
    require_distinct,
    without_folders,
)
from fourfold.tasks.units.naming import NOTHING, Naming
from fourfold.wording import Noun, counted, listing, quote

BOX = Noun("box", "boxes")
_MOSTLY = 0.9


def read_boxes(data: Data, options: Options) -> OpenRows:
    if options.actual is None or options.predicted is None:
        raise InputError("Boxes need `actual=` and `predicted=`.")
    notes: list[str] = []
    if any(is_path(each) and existing(each).is_dir() for each in (options.actual, options.predicted)):
        actual, predicted = _of_folders(options.actual, options.predicted, notes)
    else:
        actual = _of_document(options.actual, "actual")
        predicted = _on_same_images(actual, _of_document(options.predicted, "predicted"))
    if not len(actual.images):
        raise InputError("There is nothing to evaluate: there are no images.")
    if len(actual) and len(predicted):
        _refuse_two_scales(actual, predicted)
        if actual.has_labels != predicted.has_labels:
            raise InputError(
                "Only one side's boxes have `labels`. For a single class, leave them out of both."
            )
    rows = _rows(
        actual, predicted, UnitColumns.of_images(data, options, actual.units, actual.fields), options
    )
    rows.notes += notes
    paths = full_paths(data, options.actual, options.predicted)
    return OpenRows([rows], Request({}), paths, noun=BOX)


def _of_document(given: Any, option: str) -> BoxSet:
    document = coco.load_json(existing(given)) if is_path(given) else given
    document = document.dataset if is_a(document, "pycocotools.coco", "COCO") else document
    if coco.is_data_set(document):
        return coco.of_data_set(document, option)
    if coco.is_results(document):
        return coco.of_results(document, option)
    if isinstance(document, Mapping) and "boxes" not in document:
        names = [*map(key_as_typed, document)]
        require_distinct(names, f"`{option}=`")
        return of_records(list(document.values()), names, option)
    if isinstance(document, Mapping | bytes | str) or not isinstance(document, Iterable):
        raise InputError(
            f"`{option}=` must be a list with a dictionary of `boxes` and `labels` for each image, COCO's "
            f"JSON or a folder of YOLO labels, not {quote(document)}."
        )
    records = list(document)
    return of_records(records, range(len(records)), option)


def _of_folders(actual: Any, predicted: Any, notes: list[str]) -> tuple[BoxSet, BoxSet]:
    """YOLO writes no file for an image without boxes, so either side may lack some."""
    if not all(is_path(each) and existing(each).is_dir() for each in (actual, predicted)):
        raise InputError("YOLO labels are shares of an image's size, so both sides must be folders of them.")
    truths, answers = without_folders(*(yolo.label_files(existing(each)) for each in (actual, predicted)))
    if not truths:
        raise InputError(f"{quote(actual)} has no .txt files of YOLO labels.")
    if truths.keys().isdisjoint(answers) and (answers or any(existing(predicted).iterdir())):
        require_counterparts(truths, answers, "actual", "predicted")
    for own, other, option in (truths, answers, "predicted"), (answers, truths, "actual"):
        if lacking := [name for name in own if name not in other]:
            subject = counted(len(lacking), "image has", "images have")
            notes.append(f"{subject} no file in `{option}=`, and so no boxes there: {listing(lacking, 3)}.")
    first, second = yolo.of_files(truths, "actual"), yolo.of_files(answers, "predicted")
    first.images, first.class_names = list(truths | answers), yolo.class_names(existing(actual))
    positions = {name: position for position, name in enumerate(first.images)}
    return first, second.among(first, [positions[name] for name in answers])


def _on_same_images(actual: BoxSet, predicted: BoxSet) -> BoxSet:
    if not len(predicted.images) and actual.form == "coco":  # a list of results without any
        return predicted.among(actual, [])
    if actual.form == "coco results":
        raise InputError(
            "`actual=` lists no `images`, so those without boxes are unknown. Is it the results?"
        )
    if isinstance(actual.images, range) or isinstance(predicted.images, range):
        if not (isinstance(actual.images, range) and isinstance(predicted.images, range)):
            raise InputError(
                "Only one side names its images, so they cannot be paired. Give both as lists in the same "
                "order, or give the dictionaries as a mapping from each image's id."
            )
        if len(actual.images) != len(predicted.images):
            raise InputError(
                f"`actual=` has {counted(len(actual.images), *IMAGE)}, but `predicted=` has "
                f"{len(predicted.images):,}."
            )
        if actual.stated_ids and predicted.stated_ids and actual.stated_ids() != predicted.stated_ids():
            raise InputError("The two lists have their `image_id` in different orders. Sort both by it.")
        return predicted
    own, others = actual.images, predicted.images
    if actual.file_names and predicted.file_names:  # two exports may number the same images differently
        own, others = actual.file_names, predicted.file_names
    positions = {name: position for position, name in enumerate(own)}
    require_counterparts(others, positions, "predicted", "actual")
    if predicted.form != "coco results":
        require_counterparts(own, set(others), "actual", "predicted")
    return predicted.among(actual, [positions[name] for name in others])


def _refuse_two_scales(actual: BoxSet, predicted: BoxSet) -> None:
    """Shares of an image's size would match no box that is in pixels."""
    small = [np.mean(np.abs(side.corners[2:, :1000]).max(axis=0) <= 1.5) for side in (actual, predicted)]
    if max(small) == 1 and min(small) < 1 - _MOSTLY and min(len(actual), len(predicted)) > 1:
        shares, pixels = ("actual", "predicted") if small[0] > small[1] else ("predicted", "actual")
        raise InputError(
            f"The boxes of `{shares}=` lie between 0 and 1, but those of `{pixels}=` are in pixels. Scale "
            "one."
        )


def _labels(boxes: BoxSet, naming: Naming, names: Mapping[Any, Any], options: Options) -> Ints:
    """Their codes in the naming. `names` are the classes that the files list."""
    labels, is_answer = boxes.labels.used(), boxes.option == "predicted"
    meanings = [naming.meaning(value, is_answer, names) for value in labels.values]
    for code, meaning in enumerate(meanings):
        key = key_of(meaning)
        if key is None:
            raise boxes.refusal(labels.codes == code, "a box without a class")
        if (
            names
            and not isinstance(key, str)
            and key not in map(key_of, names.values())
            and options.labels is None
        ):
            remedy = (
                f"The classes' numbers are {listing(names)}. Say what a model's stand for with `answers=`."
            )
            raise boxes.refusal(labels.codes == code, f"the class {quote(meaning)}", remedy)
    return naming.codes(meanings)[labels.codes]


def _rows(actual: BoxSet, predicted: BoxSet, columns: UnitColumns, options: Options) -> Rows:
    naming = Naming(options, options.listed)
    truth = _labels(actual, naming, actual.class_names, options)
    answer = _labels(predicted, naming, predicted.class_names or actual.class_names, options)
    ignored = {
        naming.identity(naming.meaning(each, False, actual.class_names)) for each in options.ignore or ()
    }
    is_ignored = np.array([naming.identity(each) in ignored for each in naming.values])
    sides = []
    for boxes, labels in (actual, truth), (predicted, answer):
        naming.refuse_unlisted(np.where(is_ignored[labels], NOTHING, labels), boxes.option, boxes.place)
        sides.append(Side(boxes, naming.identities()[labels], is_ignored[labels]))
    assert options.iou is not None
    assert isinstance(options.threshold, int | float)
    found = match_boxes(sides[0], sides[1], options.iou, options.threshold)

    # The predicted boxes, then the actual ones that are in no pair, and then the images that have neither.
    alone = np.flatnonzero(found.is_missed | found.is_region)
    image = np.append(predicted.image, actual.image[alone])
    empty = np.flatnonzero(np.bincount(image, minlength=len(actual.images)) == 0)
    paired = np.concatenate([truth, [NOTHING]])[found.partner]  # `UNMATCHED` points at the last position
    is_left_out = (found.detail == IN_REGION) | (found.detail == IGNORED)
    others = len(alone) + len(empty)
    scores = np.full(len(predicted), np.inf, np.float32) if predicted.scores is None else predicted.scores
    codes = {
        ACTUAL: [
            paired,
            np.where(found.is_region[alone], NOTHING, truth[alone]),
            np.full(len(empty), NOTHING),
        ],
        PREDICTED: [np.where(is_left_out, NOTHING, answer), np.full(others, NOTHING)],
        DETAIL: [found.detail, np.where(found.is_region[alone], REGION, MISSED), np.full(len(empty), EMPTY)],
    }
    coded = {
        role: Coded(DETAILS if role == DETAIL else naming.values, np.concatenate(parts, dtype=np.int32))
        for role, parts in codes.items()
    }
    return columns.rows(
        np.append(image, empty), coded, {SCORE: np.append(scores, np.zeros(others, scores.dtype))}
    )
