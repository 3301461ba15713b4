"""COCO's JSON: a data set of `images`, `annotations` and `categories`, or a list of results."""

import json
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.inputs.coded import encode
from fourfold.inputs.rows import from_records
from fourfold.inputs.source import Data
from fourfold.inputs.vectors import as_labels, as_numbers
from fourfold.spelling import key_as_typed, key_of
from fourfold.tasks.boxes.box_set import BoxSet
from fourfold.tasks.units.names import require_distinct
from fourfold.wording import quote

_NEEDED = ("image_id", "category_id", "bbox")


def load_json(path: Any) -> Any:
    with Data(path) as data:
        assert data.files is not None
        with data.files.reading(0) as (spool, form):
            if form != "json":
                raise InputError(f"{quote(path)} is neither COCO's JSON nor a folder of YOLO labels.")
            spool.to_utf8(whole=True)
            try:
                with spool.open_text() as text:
                    return json.load(text)
            except json.JSONDecodeError as error:
                raise InputError(f"{quote(path)} is not valid JSON: {error}.") from None


def is_data_set(document: Any) -> bool:
    return isinstance(document, Mapping) and isinstance(document.get("annotations"), list)


def is_results(document: Any) -> bool:
    return (
        isinstance(document, list)
        and bool(document)
        and isinstance(document[0], Mapping)
        and "bbox" in document[0]
    )


def of_results(results: Sequence[Any], option: str) -> BoxSet:
    """They name only the images in which something was found."""
    boxes = _of_annotations(results, None, option)
    boxes.form = "coco results"
    return boxes


def of_data_set(document: Mapping[str, Any], option: str) -> BoxSet:
    if "images" not in document:
        return of_results(document["annotations"], option)
    images, categories = document["images"], document.get("categories") or []
    ids = [*map(key_as_typed, _column(images, "id", "image", option))]
    require_distinct(ids, f"The list of images in `{option}=`")
    boxes = _of_annotations(document["annotations"], ids, option)
    codes, names = (_column(categories, key, "category", option) for key in ("id", "name"))
    # Two categories of one name stay apart, as they do for COCO.
    names = [
        f"{name} ({code})" if names.count(name) > 1 else name for code, name in zip(codes, names, strict=True)
    ]
    boxes.class_names = dict(zip(map(key_of, codes), names, strict=True))
    files = [PurePath(str(image.get("file_name", "")).replace("\\", "/")).name for image in images]
    boxes.file_names = files if all(files) and len(set(files)) == len(files) else None
    boxes.fields = lambda: from_records(images)
    return boxes.check()


def _of_annotations(annotations: Sequence[Any], ids: list[Any] | None, option: str) -> BoxSet:
    image_ids, categories, sides = (_column(annotations, key, "annotation", option) for key in _NEEDED)
    try:
        coded = encode(image_ids)
    except TypeError:
        raise InputError(f"In `{option}=`, an `image_id` is a list or a record.") from None
    coded = coded.used()
    keys = [*map(key_as_typed, coded.values)]
    positions = {key: position for position, key in enumerate(dict.fromkeys(keys) if ids is None else ids)}
    if (unknown := next((key for key in keys if key not in positions), None)) is not None:
        raise InputError(f"`{option}=` has a box in image {quote(unknown)}, which is not among its images.")
    image = np.array([positions[key] for key in keys], np.intp)[coded.codes]
    left, top, width, height = _table(sides, option).T
    boxes = BoxSet(
        option,
        list(positions),
        image,
        np.array([left, top, left + width, top + height]),
        as_labels(categories, f"`category_id` of `{option}=`"),
        areas=width * height,
        form="coco",
    )
    if option == "actual":
        boxes.is_crowd = np.array([each.get("iscrowd") not in (None, 0, "0") for each in annotations], bool)
    elif any("score" in each for each in annotations):
        boxes.scores = as_numbers([each.get("score") for each in annotations], f"`score` of `{option}=`")
    return boxes.check()


def _column(records: Any, key: str, noun: str, option: str) -> list[Any]:
    try:
        return [record[key] for record in records]
    except TypeError, LookupError:
        listed = records if isinstance(records, list) else [records]
        at = next(
            at
            for at, each in enumerate(listed)
            if not isinstance(each, Mapping) or key not in each or listed is not records
        )
        raise InputError(f"In `{option}=`, {noun} {at + 1:,} has no `{key}`: {quote(listed[at])}.") from None


def _table(sides: list[Any], option: str) -> Any:
    def as_table(rows: list[Any]) -> Any:
        try:
            table = np.array(rows, float)
        except TypeError, ValueError:
            return None
        return table if table.shape == (len(rows), 4) else None

    table = as_table(sides) if sides else np.zeros((0, 4))
    if table is None:
        at = next(at for at, each in enumerate(sides) if as_table([each]) is None)
        raise InputError(
            f"In `{option}=`, the `bbox` of annotation {at + 1:,} is {quote(sides[at])}, and not [left, top, "
            "width, height]."
        )
    return table
