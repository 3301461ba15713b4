"""Whatever holds masks, as pairs of batches that are each small enough for memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import zip_longest
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fourfold.containers import is_a, is_on_device, is_tensor
from fourfold.errors import InputError
from fourfold.tasks.masks.files import EXTENSIONS, load_array, load_mask, pixels_of
from fourfold.tasks.units.names import (
    IMAGE,
    UnitNames,
    existing,
    files_by_name,
    is_path,
    require_counterparts,
    require_distinct,
    without_folders,
)
from fourfold.wording import counted, listing, quote

_PIXELS, _PIXELS_ON_DEVICE = 1 << 18, 1 << 24  # in one batch of small images
_LACKING = object()


class Batch(NamedTuple):
    """Each side is a slice of an array, or a list of masks or files."""

    first: int  # the number of its first image
    actual: Any
    answers: Any


@dataclass
class MaskPairs:
    """The actual masks, and the model's masks or scores, in the same order."""

    actual: Any
    answers: Any
    option: str  # that the answers came in
    names: list[str] | None = None

    @classmethod
    def of(cls, actual: Any, answers: Any, option: str) -> MaskPairs:
        sides = [_opened(actual, "actual"), _opened(answers, option)]
        if not any(isinstance(side, dict) for side in sides):
            return cls(sides[0], sides[1], option)
        if not all(isinstance(side, dict) for side in sides):
            raise InputError(
                f"Only one of `actual=` and `{option}=` has names, so they cannot be paired. Give both as "
                "folders or mappings from name to mask, or both in the same order."
            )
        if all(isinstance(mask, Path) for side in sides for mask in side.values()) and is_path(actual):
            sides = without_folders(*sides)
        require_counterparts(sides[0], sides[1], "actual", option)
        require_counterparts(sides[1], sides[0], option, "actual")
        return cls(list(sides[0].values()), [sides[1][name] for name in sides[0]], option, list(sides[0]))

    @property
    def length(self) -> int | None:
        """None for an iterator, which can be read only once, and may give one buffer again and again."""
        return len(self.actual) if all(map(_is_indexed, (self.actual, self.answers))) else None

    def units(self, images: int) -> UnitNames:
        return UnitNames(IMAGE, self.names or range(images))

    def batches(self) -> Iterator[Batch]:
        if self.length is None:
            yield from self._one_by_one()
            return
        if len(self.answers) != self.length:
            raise InputError(
                f"`actual=` has {counted(self.length, *IMAGE)}, but `{self.option}=` has "
                f"{len(self.answers):,}. The first axis is the image."
            )
        start = 0
        while start < self.length:
            stop = self._end_of_batch(start)
            yield Batch(start, self.actual[start:stop], self.answers[start:stop])
            start = stop

    def _end_of_batch(self, start: int) -> int:
        """Small arrays go together, as far as they are alike."""
        first = self.actual[start]
        if not hasattr(first, "shape"):
            return start + 1
        pixels = _PIXELS_ON_DEVICE if is_on_device(first) else _PIXELS
        stop = min(start + max(pixels // max(prod(first.shape), 1), 1), len(self.actual))
        for side in (side for side in (self.actual, self.answers) if not hasattr(side, "shape")):
            if type(side[start]) is not np.ndarray:
                return start + 1
            kind = side[start].shape, side[start].dtype
            alike = (
                type(mask) is np.ndarray and (mask.shape, mask.dtype) == kind for mask in side[start:stop]
            )
            stop = next((at for at, is_alike in enumerate(alike, start) if not is_alike), stop)
        return stop

    def _one_by_one(self) -> Iterator[Batch]:
        for number, pair in enumerate(zip_longest(self.actual, self.answers, fillvalue=_LACKING)):
            for option, mask in zip(("actual", self.option), pair, strict=True):
                if mask is _LACKING:
                    raise InputError(
                        f"`{option}=` ends after {counted(number, *IMAGE)}, but the other has more."
                    )
            yield Batch(number, [pair[0]], [pair[1]])


def as_array(masks: Any, subject: str) -> Any:
    """One side of a batch as an array or a tensor whose first axis is the image."""
    if hasattr(masks, "shape"):
        return _array(masks, subject)
    return _array(masks[0], subject)[None] if len(masks) == 1 else np.stack(masks)


def _array(mask: Any, subject: str) -> Any:
    if is_tensor(mask):
        return mask.detach()
    if is_path(mask):
        return load_mask(Path(mask))
    if is_a(mask, "PIL.Image", "Image"):
        return pixels_of(mask, subject)
    if is_a(mask, "numpy.ma", "MaskedArray") and mask.mask.any():
        raise InputError(f"{subject} has masked pixels. Fill them with a value, and name that in `ignore=`.")
    try:
        array = np.asarray(mask)
    except ValueError:
        raise InputError(f"{subject} has rows of different lengths.") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{subject} must be an array of the classes' numbers, which `labels=` can name.")
    return array


def _is_indexed(masks: Any) -> bool:
    return isinstance(masks, list | tuple) or (hasattr(masks, "shape") and isinstance(masks, Sized))


def _opened(masks: Any, option: str) -> Any:
    """A dictionary by name, an array, or something that gives masks in turn."""
    if is_path(masks):
        path = existing(masks)
        if path.is_dir():
            found = files_by_name(path, EXTENSIONS)
            if not found:
                raise InputError(
                    f"{quote(masks)} has no file that ends in {listing(EXTENSIONS, joiner='or')}."
                )
            return found
        masks = load_array(path) if path.suffix.lower() == ".npy" else [path]
    if isinstance(masks, Mapping):
        require_distinct([*map(str, masks)], f"`{option}=`")
        return {str(name): mask for name, mask in masks.items()}
    if is_a(masks, "PIL.Image", "Image"):
        return [masks]
    if hasattr(masks, "iloc") and masks.ndim == 1:  # a pandas column of masks or of paths
        return masks.tolist()
    if isinstance(masks, np.ndarray) and masks.dtype == object:
        return masks.tolist()
    if (
        not isinstance(masks, Iterable | Sequence)
        or isinstance(masks, bytes | set)
        or getattr(masks, "ndim", 1) == 0
    ):
        raise InputError(f"`{option}=` must be an array, a list of masks or a folder, not {quote(masks)}.")
    return np.asarray(masks) if hasattr(masks, "columns") else masks
