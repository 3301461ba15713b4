"""From a batch of masks or of scores to each pixel's class. Tensors stay on their device."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.containers import from_tensor, is_on_device, is_tensor
from fourfold.errors import InputError
from fourfold.inputs.coded import BLOCK
from fourfold.options import Options
from fourfold.spelling import key_of
from fourfold.wording import counted, quote

_SURELY_PICTURE = 16  # pixels along each side, from which a pattern is no chance


@dataclass
class MaskValues:
    options: Options
    place: Callable[[int], str]  # names an image of the batch

    def of_mask(self, masks: Any, option: str) -> Any:
        """As whole numbers."""
        if not _is_float(masks):
            return masks
        with np.errstate(invalid="ignore"):
            whole = masks.int() if is_tensor(masks) else masks.astype(np.int32)
        if (image := _first_image(whole != masks)) is not None:
            value = from_tensor(masks[image][whole[image] != masks[image]][0])
            remedy = (
                "Scores go in `score=`" if option == "predicted" else "Give such pixels a value in `ignore=`"
            )
            raise InputError(
                f"`{option}=` has {float(value):.4g} in {self.place(image)}, which is no class. {remedy}, "
                "and masks must be neither scaled nor blurred."
            )
        return whole

    def of_scores(self, scores: Any, actual: Any) -> tuple[Any, Sequence[int] | None]:
        """Each pixel's answer; and the class that each answer stands for, unless they are the classes."""
        if _extent(scores.shape[1:]) == _extent(actual.shape[1:]):
            return self._over_threshold(scores), None
        if scores.ndim < 2 or _extent(scores.shape[2:]) != _extent(actual.shape[1:]):
            raise self.shape_error(actual, scores, "score")
        if self.options.threshold is not None:
            raise InputError(
                "With a score for each class, the top one is the answer. Leave `threshold=` out."
            )
        top, highest = _top_class(scores)
        if _is_float(highest) and (image := _first_image(highest != highest)) is not None:
            raise InputError(f"`score=` has NaN in {self.place(image)}.")
        return top, self._classes_of_channels(scores.shape[1])

    def require_fit(self, actual: Any, predicted: Any) -> None:
        if _extent(actual.shape[1:]) != _extent(predicted.shape[1:]):
            raise self.shape_error(actual, predicted, "predicted")

    def shape_error(self, actual: Any, answers: Any, option: str) -> InputError:
        own, other = _extent(actual.shape[1:]), _extent(answers.shape[1:])
        remedy = "Resize the model's output to the actual mask's size."
        if other[1:] == own:
            remedy = "Scores for each class go in `score=`."
        elif other[:-1] == own:
            remedy = "`score=` takes scores for each class, with the class before the pixels."
        elif own[1:] == other or own[:-1] == other:
            remedy = "Each actual pixel needs its class's number, and no channels for classes or colours."
        return InputError(
            f"In {self.place(0)}, `actual=` has the shape {tuple(actual.shape[1:])}, but `{option}=` has "
            f"{tuple(answers.shape[1:])}. {remedy}"
        )

    def refuse_channels(self, masks: Any) -> None:
        """Channels for classes or colours would pass for the slices of a volume."""
        shape = tuple(masks.shape[1:])
        if len(shape) < 3 or math.prod(shape) < _SURELY_PICTURE**2:
            return
        first = masks[0]
        low, high = int(first.min()), int(first.max())
        for axis in (0, -1) if (low, high) == (0, 1) else ():
            if shape[axis] > 1 and bool((first.sum(axis) == 1).all()):
                raise InputError(
                    f"`actual=` is one-hot in {self.place(0)}, with the shape {shape}. Take the argmax over "
                    "the classes."
                )
        ignored = [*map(key_of, self.options.ignore or ())]
        is_picture = len(shape) == 3 and shape[-1] == 3 and min(shape[:2]) >= _SURELY_PICTURE
        if is_picture and 128 <= high <= 255 and high not in ignored and self.options.labels is None:
            raise InputError(
                f"`actual=` looks like a colour image in {self.place(0)}, with the shape {shape}. Give each "
                "pixel its class's number. If it is a volume, list its classes in `labels=`."
            )

    def _over_threshold(self, scores: Any) -> Any:
        """Whether they are logits is never guessed, since that could go another way in each batch."""
        threshold, logits = self.options.threshold, self.options.logits
        assert isinstance(threshold, int | float | None)
        if (image := _first_image(scores != scores)) is not None:
            raise InputError(f"`score=` has NaN in {self.place(image)}.")
        if (
            threshold is None
            and not logits
            and (image := _first_image((scores < 0) | (scores > 1))) is not None
        ):
            raise InputError(
                f"`score=` has one score for each pixel, and is outside 0 to 1 in {self.place(image)}. Set "
                "`logits=True` or `threshold=`. Classes go in `predicted=`.",
                {"logits": True},
            )
        threshold = 0.5 if threshold is None else threshold
        if not logits:
            return scores >= threshold
        if not 0 < threshold < 1:
            raise InputError(f"With `logits=True`, `threshold=` is a probability, not {quote(threshold)}.")
        return scores >= math.log(threshold / (1 - threshold))

    def _classes_of_channels(self, channels: int) -> Sequence[int] | None:
        """They count from 0, unless `labels=` has just as many other numbers."""
        codes = [*map(key_of, self.options.column_labels or ())]
        if not codes or self.options.answers is not None or set(codes) >= set(range(channels)):
            return None
        ignored = {*map(key_of, self.options.ignore or ())}
        codes = codes if len(codes) == channels else [code for code in codes if code not in ignored]
        if len(codes) != channels or {*map(type, codes)} != {int}:
            raise InputError(
                f"`score=` has {counted(channels, 'class', 'classes')}, so `labels=` must have as many "
                "numbers, in their order."
            )
        return codes


def _top_class(scores: Any) -> tuple[Any, Any]:
    """Along the second axis: the first of the highest scores, and that score, which is NaN if any is."""
    if is_on_device(scores):
        highest, top = scores.max(1)
        return top, highest
    # NumPy's and PyTorch's own argmax are slow across so long an axis.
    scores = from_tensor(scores)
    images, classes = scores.shape[:2]
    flat = scores.reshape(images, classes, -1)
    top = np.zeros(flat[:, 0].shape, np.min_scalar_type(classes))
    highest = flat[:, 0].copy()
    for start in range(0, flat.shape[2], BLOCK // 2):
        own = np.s_[..., start : start + BLOCK // 2]
        for position in range(1, classes):
            channel = flat[:, position][own]
            np.maximum(top[own], (channel > highest[own]) * top.dtype.type(position), out=top[own])
            np.maximum(highest[own], channel, out=highest[own])
    return top, highest


def _extent(shape: Sequence[int]) -> tuple[int, ...]:
    """Without axes of length 1, such as a lone channel."""
    return tuple(length for length in shape if length != 1)


def _is_float(array: Any) -> bool:
    return bool(array.is_floating_point() if is_tensor(array) else array.dtype.kind == "f")


def _first_image(flags: Any) -> int | None:
    """The first that has a flagged pixel."""
    if not flags.any():
        return None
    return int(from_tensor(flags.reshape(len(flags), -1).any(1)).argmax())
