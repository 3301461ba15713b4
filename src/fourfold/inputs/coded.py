"""A column of labels as small integers beside its distinct values."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np

from fourfold.arrays import Array, Ints, Mask
from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL, Role
from fourfold.inputs.text_hash import SAMPLE_ROWS, match_common_values

MAX_CLASSES = 1_000_000
MAX_CLUSTERS = 100_000_000
SURELY_IDS = 1000  # rows that all differ
_IDS = ("cluster", "id", "unit")
BLOCK = 1 << 17  # rows that are worked on at a time, so that they stay in the processor's cache
_OBJECT_BLOCK = 1 << 12


class TooManyValuesError(InputError):
    """A column has more distinct values than any set of classes would."""

    def __init__(self, column: str = "A column", role: Role = ACTUAL) -> None:
        if role.kind == "group":
            what, remedy = "groups", "For several rows of each patient or user, use `cluster=`."
        else:
            what, remedy = "classes", "Scores go in `score=`."
        problem = f"{column} has more than {most_values(role):,} different values"
        if role.kind in _IDS:
            super().__init__(f"{problem}, which is past the limit.")
        else:
            super().__init__(f"{problem}, too many to be {what}. Is it an id or a score? {remedy}")


def most_values(role: Role) -> int:
    return MAX_CLUSTERS if role.kind in _IDS else MAX_CLASSES


@dataclass(slots=True)
class Coded:
    """Row i holds `values[codes[i]]`. Values are raw, and some may be unused."""

    values: Sequence[Any]
    codes: Ints
    order: Sequence[Any] | None = None  # the levels of an ordered categorical

    def __len__(self) -> int:
        return len(self.codes)

    def holds(self, wanted: Collection[Any]) -> Mask:
        """Which rows hold one of these values."""
        is_wanted: Mask = np.array([value in wanted for value in self.values], bool)
        return is_wanted[self.codes]

    def used(self) -> Coded:
        """The same column without its unused values."""
        occurs = np.bincount(self.codes).nonzero()[0]
        if len(occurs) == len(self.values):
            return self
        if len(occurs) and occurs[-1] == len(occurs) - 1:
            return Coded(self.values[: len(occurs)], self.codes, self.order)
        renumbered = np.empty(len(self.values), np.intp)
        renumbered[occurs] = np.arange(len(occurs))
        return Coded([self.values[i] for i in occurs.tolist()], renumbered[self.codes], self.order)


def encode(labels: Array | Sequence[Any], most: int = MAX_CLASSES) -> Coded:
    """Code a vector without sorting its rows, where its type allows."""
    if isinstance(labels, list) and labels and type(labels[0]) is int:
        with suppress(TypeError, ValueError):  # the quickest way from small integers to an array
            labels = np.frombuffer(bytearray(labels), np.uint8)
    if isinstance(labels, np.ndarray) and labels.dtype.kind == "U" and len(labels) >= 2 * SAMPLE_ROWS:
        return _encode_text(labels, most)
    if not isinstance(labels, np.ndarray) or labels.dtype.kind not in "biuf" or not len(labels):
        return _encode_objects(labels, most)
    if labels.dtype.kind == "b":
        return Coded((False, True), labels.view(np.uint8))
    return _encode_bytes(labels) or _encode_numbers(labels, most)


def _encode_text(text: Array, most: int) -> Coded:
    values, codes, unmatched = match_common_values(text)
    if not len(unmatched):
        return Coded(values, codes)
    rest = _encode_objects(text[unmatched], most)
    numbering = {value: code for code, value in enumerate(values)}
    new_codes = np.array([numbering.setdefault(value, len(numbering)) for value in rest.values])
    if len(numbering) > most:
        raise TooManyValuesError
    codes = codes.astype(np.uint8 if len(numbering) <= 256 else np.int32, copy=False)
    codes[unmatched] = new_codes[rest.codes]
    return Coded(list(numbering), codes)


def _encode_bytes(numbers: Array) -> Coded | None:
    """Whole numbers from 0 to 255, or from -1 to 254, are nearly their own codes: one pass over memory."""
    if len(numbers) <= _OBJECT_BLOCK and numbers.dtype.kind != "f":
        bits = int(np.bitwise_or.reduce(numbers))
        if 0 <= bits < 64:  # too few rows to be worth narrowing
            return Coded(range(bits + 1), numbers.astype(np.intp, copy=False))
    codes = np.empty(len(numbers), np.uint8)
    signed = False
    for start in range(0, len(numbers), BLOCK):
        block, narrow = numbers[start : start + BLOCK], codes[start : start + BLOCK]
        if numbers.dtype.kind == "f":
            with np.errstate(invalid="ignore"):
                whole = block.astype(np.int16)
            if not (whole == block).all():
                return None
            block = whole
        bits = int(np.bitwise_or.reduce(block))  # bounds every value, and is cheaper than min and max
        if bits < 0 or signed:
            if block.min() < -1 or block.max() > 254 or (not signed and start and codes[:start].max() > 254):
                return None
            signed = True
        elif bits > 255:
            return None
        narrow[:] = block
    if signed:
        codes += 1
    return Coded(range(-signed, int(codes.max()) + 1 - signed), codes)


def _encode_numbers(numbers: Array, most: int) -> Coded:
    if numbers.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            whole = numbers.astype(np.int64)
        if not (whole == numbers).all():
            return _encode_by_search(numbers, most)
        numbers = whole
    low, high = int(numbers.min()), int(numbers.max())
    if high - low > min(most, 4 * len(numbers)):
        return _encode_by_search(numbers, most)
    # The subtraction wraps in 32 bits, which is exact because the differences fit.
    codes = numbers.astype(np.int32)
    codes -= np.array(low, numbers.dtype).astype(np.int32)
    return Coded(range(low, high + 1), codes)


def _encode_by_search(numbers: Array, most: int) -> Coded:
    """Look each block up among the values seen so far, which soon are all of them."""
    known = np.unique(numbers[:BLOCK])
    for start in range(BLOCK, len(numbers), 8 * BLOCK):
        known = np.union1d(known, np.unique(numbers[start : start + 8 * BLOCK], return_counts=True)[0])
        if len(known) > most:
            raise TooManyValuesError
    # A 32-bit 0.1 is the class 0.1, not 0.10000000149.
    narrow = numbers.dtype.kind == "f" and numbers.dtype.itemsize < 8
    values = known.astype(str).astype(float) if narrow else known
    return Coded(values.tolist(), np.searchsorted(known, numbers))


def _encode_objects(labels: Array | Sequence[Any], most: int) -> Coded:
    numbering: dict[Any, int] = defaultdict(count().__next__)
    codes: Ints = np.empty(len(labels), np.uint8)
    for start in range(0, len(labels), _OBJECT_BLOCK):
        block = labels[start : start + _OBJECT_BLOCK]
        items = block.tolist() if isinstance(block, np.ndarray) else block
        # One itemgetter call looks up a whole block without returning to the interpreter.
        found = itemgetter(*items)(numbering) if len(items) > 1 else (numbering[items[0]],)
        if len(numbering) <= 256:
            codes[start : start + len(items)] = np.frombuffer(bytearray(found), np.uint8)
            continue
        codes = codes.astype(np.int32, copy=False)
        codes[start : start + len(items)] = found
        if len(numbering) > most:
            raise TooManyValuesError
    return Coded(list(numbering), codes)
