"""How often each actual value meets each predicted one, in each of a few images."""

from typing import Any, NamedTuple

import numpy as np

from fourfold.arrays import Array, Ints
from fourfold.containers import from_tensor
from fourfold.inputs.coded import BLOCK, Coded, encode
from fourfold.summaries.keys import sum_cells

_SAMPLES, _SAMPLE_PIXELS = 8, 512
_SHORTEST_RUNS = 8  # pixels, on average, from which counting runs is quicker than counting pixels
_MOST_KEYS = 1 << 62


class PixelCounts(NamedTuple):
    image: Ints
    actual: Ints
    predicted: Ints
    pixels: Ints


def count_pixels(actual: Array, predicted: Array) -> PixelCounts:
    """Both hold whole numbers, and are shaped (image, pixel)."""
    images, size = actual.shape
    actual, predicted = actual.ravel(), predicted.ravel()
    if _comes_in_runs(actual, predicted):
        starts = _starts_of_runs(actual, predicted, size)
        lengths = np.diff(starts, append=len(actual))
        return _counted(Coded(range(images), starts // size), actual[starts], predicted[starts], lengths)
    image = None if images == 1 else Coded(range(images), np.arange(images, dtype=np.int32).repeat(size))
    return _counted(image, actual, predicted, None)


def count_on_device(actual: Any, predicted: Any) -> PixelCounts:
    """The same for two tensors, of which only the counts are copied."""
    actual, predicted = actual.long(), predicted.long()
    ends = [int(end) for each in (actual, predicted) for end in each.aminmax()]
    low, span = min(ends), max(ends) - min(ends) + 1
    if len(actual) * span * span > _MOST_KEYS:
        return count_pixels(from_tensor(actual), from_tensor(predicted))
    image = actual.new_tensor(range(len(actual)))[:, None]
    keys, pixels = ((image * span + (actual - low)) * span + (predicted - low)).unique(return_counts=True)
    image, row, column = np.unravel_index(from_tensor(keys), (len(actual), span, span))
    return PixelCounts(image, row + low, column + low, from_tensor(pixels))


def _comes_in_runs(actual: Array, predicted: Array) -> bool:
    if len(actual) <= _SAMPLES * _SAMPLE_PIXELS:
        return False
    step = len(actual) // _SAMPLES
    first, second = (
        each[: step * _SAMPLES].reshape(_SAMPLES, step)[:, :_SAMPLE_PIXELS] for each in (actual, predicted)
    )
    changes = (first[:, 1:] != first[:, :-1]) | (second[:, 1:] != second[:, :-1])
    return bool(np.count_nonzero(changes) * _SHORTEST_RUNS < changes.size)


def _starts_of_runs(actual: Array, predicted: Array, size: int) -> Ints:
    """Where either mask changes or an image begins. It goes by blocks that stay in the processor's cache."""
    starts = [np.zeros(1, np.intp)]
    for start in range(1, len(actual), 2 * BLOCK):
        stop = min(start + 2 * BLOCK, len(actual))
        changes = actual[start:stop] != actual[start - 1 : stop - 1]
        changes |= predicted[start:stop] != predicted[start - 1 : stop - 1]
        changes[-start % size :: size] = True
        starts.append(changes.nonzero()[0] + start)
    return np.concatenate(starts)


def _counted(image: Coded | None, actual: Array, predicted: Array, lengths: Ints | None) -> PixelCounts:
    sides = [_coded(actual), _coded(predicted)]
    columns = sides if image is None else [*sides, image]
    codes, (pixels,) = sum_cells(
        [own.codes for own in columns], [len(own.values) for own in columns], [lengths]
    )
    rows, answers = (np.array(side.values, np.int64)[own] for side, own in zip(sides, codes, strict=False))
    return PixelCounts(
        np.zeros_like(rows) if image is None else codes[2], rows, answers, pixels.astype(np.int64)
    )


def _coded(pixels: Array) -> Coded:
    """255 goes before 0, so that a few classes beside it still make a small table."""
    coded = encode(pixels)
    if coded.values != range(256) or coded.codes.dtype != np.uint8:
        return coded
    codes = coded.codes + np.uint8(1)
    return Coded([255, *range(codes.max())], codes)
