"""From masks to each image's counts."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from fourfold.containers import from_tensor, is_on_device
from fourfold.errors import InputError
from fourfold.inputs.coded import TooManyValuesError, encode
from fourfold.inputs.progress import Progress
from fourfold.inputs.request import Request
from fourfold.inputs.roles import ACTUAL, COUNT, PREDICTED
from fourfold.inputs.source import Data, OpenRows
from fourfold.inputs.threads import thread_map
from fourfold.options import Options
from fourfold.tasks.masks.batches import Batch, MaskPairs, as_array
from fourfold.tasks.masks.counting import PixelCounts, count_on_device, count_pixels
from fourfold.tasks.masks.values import MaskValues
from fourfold.tasks.units.columns import UnitColumns
from fourfold.tasks.units.names import IMAGE, full_paths, is_path
from fourfold.wording import Noun

PIXEL = Noun("pixel", "pixels")
_PIXELS_IN_A_FILE = 1 << 18  # a guess, which only decides on threads
_ONE_ROW_EACH = (
    "The first axis is the image, so each image here is one row of pixels. If that was a single image, its "
    "rows are not independent: give it as `[mask]`."
)


def read_masks(data: Data, options: Options) -> OpenRows:
    if options.actual is None or (options.predicted is None) == (options.score is None):
        raise InputError("Masks need `actual=`, and either `predicted=` or `score=`.")
    if options.score is None and (options.threshold is not None or options.logits is not None):
        raise InputError("`threshold=` and `logits=` are for `score=`, and do not go with `predicted=`.")
    option = "predicted" if options.score is None else "score"
    pairs = MaskPairs.of(options.actual, getattr(options, option), option)
    # Groups that do not fit are refused before the long read, where that can be told.
    columns = (
        None if pairs.length is None else UnitColumns.of_images(data, options, pairs.units(pairs.length))
    )
    counts = _Counter(pairs, options, Progress(IMAGE, pairs.length)).count_all()
    columns = columns or UnitColumns.of_images(data, options, pairs.units(int(counts.image.max()) + 1))
    labels = {ACTUAL: encode(counts.actual), PREDICTED: encode(counts.predicted)}
    rows = columns.rows(counts.image, labels, {COUNT: counts.pixels})
    if getattr(pairs.actual, "ndim", None) == 2:
        rows.notes.append(_ONE_ROW_EACH)
    paths = full_paths(data, options.actual, getattr(options, option))
    return OpenRows([rows], Request({}), paths, noun=PIXEL)


@dataclass
class _Counter:
    pairs: MaskPairs
    options: Options
    progress: Progress

    def count_all(self) -> PixelCounts:
        if self.pairs.length is None:
            counts = [self.count(batch) for batch in self.pairs.batches()]
        else:
            batches = list(self.pairs.batches())
            counts = thread_map(self.count, batches, sum(map(_work_for_threads, batches)))
        if not counts:
            raise InputError("There is nothing to evaluate: there are no images.")
        return PixelCounts._make(np.concatenate(column) for column in zip(*counts, strict=True))

    def count(self, batch: Batch) -> PixelCounts:
        def place(image: int) -> str:
            return self.pairs.units(0).place(batch.first + image)

        actual = as_array(batch.actual, f"`actual=` in {place(0)}")
        answers = as_array(batch.answers, f"`{self.pairs.option}=` in {place(0)}")
        if actual.ndim < 2:
            raise InputError(
                "`actual=` has one value for each image. Masks have the image as their first axis, and then "
                "its pixels. For flat rows, use `ff.evaluate`."
            )
        if not prod(actual.shape):
            raise InputError(f"`actual=` has no pixels in {place(0)}.")
        values, classes = MaskValues(self.options, place), None
        actual = values.of_mask(actual, "actual")
        if batch.first == 0:
            values.refuse_channels(actual)
        if self.options.score is None:
            values.require_fit(actual, answers)
            predicted = values.of_mask(answers, "predicted")
        else:
            predicted, classes = values.of_scores(answers, actual)
        try:
            counts = _count(actual.reshape(len(actual), -1), predicted.reshape(len(actual), -1))
        except TooManyValuesError, OverflowError:
            raise InputError(f"The values in {place(0)} are too many or too large to be classes.") from None
        self.progress.advance(len(actual))
        answered = counts.predicted if classes is None else np.array(classes)[counts.predicted]
        return counts._replace(image=counts.image + batch.first, predicted=answered)


def _count(actual: Any, predicted: Any) -> PixelCounts:
    if is_on_device(actual) and is_on_device(predicted):
        return count_on_device(actual, predicted.to(actual.device))
    return count_pixels(from_tensor(actual), from_tensor(predicted))


def _work_for_threads(batch: Batch) -> int:
    """In pixels. A device has a queue of its own for each thread, so tensors that are on one stay here."""
    if is_on_device(batch.answers[0]) or is_on_device(batch.actual[0]):
        return 0
    if is_path(batch.actual[0]):
        return _PIXELS_IN_A_FILE
    return len(batch.actual) * prod(getattr(batch.actual[0], "shape", ()))
