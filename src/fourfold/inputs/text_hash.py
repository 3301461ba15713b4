"""Coding NumPy's fixed-width text without making a Python string of each row."""

import numpy as np

from fourfold.arrays import Array, Ints

SAMPLE_ROWS = 1 << 11
_BLOCK_BYTES = 1 << 19
_MULTIPLIER = 40503  # odd, and 2^16 over the golden ratio, which spreads near characters apart


def match_common_values(text: Array) -> tuple[list[str], Ints, Ints]:
    """The values in a sample of the rows, each row's position among them, and the rows that have none.

    A hash of a few characters picks a candidate for each row, and the whole text is then compared with it.
    So values that share a hash are never taken for each other.
    """
    sample = text[np.random.default_rng(0).integers(len(text), size=SAMPLE_ROWS)]
    values = list(dict.fromkeys(sample.tolist()))
    characters = _characters(np.array(values, text.dtype))
    places = _distinguishing_places(characters)
    candidates = np.zeros(1 << 16, np.min_scalar_type(len(values)))
    candidates[_hash(characters, places)] = np.arange(len(values))

    codes: Array = np.empty(len(text), candidates.dtype)
    unmatched = [np.zeros(0, np.intp)]
    step = max(_BLOCK_BYTES // text.itemsize, 1)
    for start in range(0, len(text), step):
        block = _characters(text[start : start + step])
        picked = candidates.take(_hash(block, places), out=codes[start : start + step], mode="clip")
        differs = characters.take(picked, axis=0) != block
        if differs.any():
            unmatched.append(start + np.flatnonzero(differs.any(axis=1)))
    return values, codes, np.concatenate(unmatched)


def _characters(text: Array) -> Array:
    return np.ascontiguousarray(text).view(np.uint32).reshape(len(text), -1)


def _hash(characters: Array, places: list[int]) -> Ints:
    hashed = np.zeros(len(characters), np.uint16)
    for place in places:
        hashed *= _MULTIPLIER
        hashed += characters[:, place].astype(np.uint16)
    return hashed


def _distinguishing_places(characters: Array) -> list[int]:
    """Positions whose characters tell the sampled values apart."""
    places: list[int] = []
    told_apart = 1
    for place in np.flatnonzero((characters != characters[0]).any(axis=0)).tolist():
        distinct = len(set(_hash(characters, [*places, place]).tolist()))
        if distinct > told_apart:
            places.append(place)
            told_apart = distinct
        if told_apart == len(characters):
            break
    return places
