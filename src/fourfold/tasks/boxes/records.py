"""Boxes as torchvision holds them: for each image, a dictionary of `boxes`, `labels` and perhaps `scores`."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from fourfold.arrays import Array, Ints
from fourfold.containers import from_tensor, is_tensor
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.rows import Frame
from fourfold.inputs.vectors import as_labels, as_numbers
from fourfold.spelling import key_of
from fourfold.tasks.boxes.box_set import BoxSet
from fourfold.tasks.units.names import IMAGE, UnitNames
from fourfold.wording import counted, quote

_EXPECTED = "a dictionary of `boxes`, `labels` and perhaps `scores`"
_OTHER_NAMES = {
    "labels": ("label", "classes", "class_labels", "class_id", "class_ids", "cls", "category", "category_id"),
    "scores": ("score", "conf", "confidence", "confidences"),
}


def of_records(records: Sequence[Any], names: Sequence[Any], option: str) -> BoxSet:
    reader = _Reader(records, UnitNames(IMAGE, names), option)
    corners, labels = reader.corners(), reader.labels()
    scores = reader.numbers("scores") if option == "predicted" else None
    crowds = reader.numbers("iscrowd", missing=0) if option == "actual" else None
    image = np.arange(len(records)).repeat(reader.lengths)
    is_crowd = None if crowds is None else crowds != 0
    one_class = Coded(["object"], np.zeros(len(image), np.intp))
    boxes = BoxSet(option, names, image, corners, one_class if labels is None else labels, scores, is_crowd)
    boxes.has_labels, boxes.fields = labels is not None, lambda: _fields(records)
    if records and "image_id" in records[0]:
        boxes.stated_ids = lambda: [key_of(record.get("image_id")) for record in records]
    return boxes.check()


class _Reader:
    """All images' values are joined in one step, and looked at one by one only to name a fault."""

    def __init__(self, records: Sequence[Any], units: UnitNames, option: str) -> None:
        self.records, self.units, self.option = records, units, option
        try:
            self.boxes = [record["boxes"] for record in records]
            self.lengths: Ints = np.fromiter(map(len, self.boxes), np.intp, len(records))
        except TypeError, LookupError:
            at = next(
                at
                for at, each in enumerate(records)
                if not isinstance(each, Mapping) or not _is_list(each.get("boxes"))
            )
            raise self._refusal(at, f"must be {_EXPECTED}, not {quote(records[at])}") from None
        self.filled = np.flatnonzero(self.lengths).tolist()  # an empty list has no type to go by

    def corners(self) -> Array:
        boxes = [self.boxes[at] for at in self.filled]
        for at, own in zip(self.filled, boxes, strict=True) if "torchvision" in sys.modules else ():
            if (form := getattr(getattr(own, "format", None), "name", "XYXY")) != "XYXY":
                raise self._refusal(at, f"has boxes as {form}. Convert them to XYXY")
        corners = _as_table(boxes) if boxes else np.zeros((0, 4))
        if corners is None:
            at = next(at for at in self.filled if _as_table([self.boxes[at]]) is None)
            raise self._refusal(at, "must have `boxes` as rows of four numbers: left, top, right and bottom")
        return np.ascontiguousarray(corners.T, float)

    def labels(self) -> Coded | None:
        values = self._values("labels")
        return None if values is None else as_labels(values, f"`labels` of `{self.option}=`")

    def numbers(self, key: str, missing: int | None = None) -> Array | None:
        values = self._values(key, missing)
        return None if values is None else as_numbers(values, f"`{key}` of `{self.option}=`")

    def _values(self, key: str, missing: int | None = None) -> Any:
        """One for each box, or None if no image has them. `missing` stands in where only some have."""
        lists, lengths = [self.records[at].get(key) for at in self.filled], self.lengths[self.filled].tolist()
        if all(each is None for each in lists):
            self._refuse_other_name(key)
            return None
        if missing is not None:
            lists = [[missing] * n if each is None else each for each, n in zip(lists, lengths, strict=True)]
        with suppress(TypeError):
            if [*map(len, lists)] == lengths and str not in map(type, lists):
                return _joined(lists)
        for image, own, length in zip(self.filled, lists, lengths, strict=True):
            if not _is_list(own) or len(own) != length:
                found = f"{len(own):,}" if _is_list(own) else "no list of"
                raise self._refusal(image, f"has {counted(length, 'box', 'boxes')}, but {found} `{key}`")
        raise InputError(f"In `{self.option}=`, the `{key}` are of kinds that cannot be joined.")

    def _refuse_other_name(self, key: str) -> None:
        """Or else the boxes would be taken to have no classes, or no scores."""
        for image in self.filled[:1]:
            if any(name in self.records[image] for name in _OTHER_NAMES.get(key, ())):
                raise self._refusal(image, f"must be {_EXPECTED}, by just these names")

    def _refusal(self, image: int, problem: str) -> InputError:
        return InputError(f"In `{self.option}=`, {self.units.place(image)} {problem}.")


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or len(getattr(value, "shape", ())) > 0


def _joined(lists: list[Any]) -> Any:
    """Tensors are joined on their device, and copied once."""
    kinds = set(map(type, lists))
    if kinds == {np.ndarray}:
        return np.concatenate(lists)
    if all(map(is_tensor, kinds)):
        return from_tensor(sys.modules["torch"].cat([each.to(lists[0].device) for each in lists]))
    return list(chain.from_iterable(map(from_tensor, lists)))


def _as_table(boxes: list[Any]) -> Array | None:
    """None unless they are rows of four numbers."""
    try:
        table = np.asarray(_joined(boxes))
    except ValueError, RuntimeError:
        return None
    return table if table.ndim == 2 and table.shape[1] == 4 and table.dtype.kind in "iuf" else None


def _fields(records: Sequence[Any]) -> Frame:
    names = list(dict.fromkeys(str(key) for record in records for key in record))
    return names, lambda at: [record.get(names[at]) for record in records]
