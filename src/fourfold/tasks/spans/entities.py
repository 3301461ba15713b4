"""Matching predicted entities to actual ones, and saying how each went right or wrong."""

from typing import NamedTuple

import numpy as np

from fourfold.arrays import Array, Ints
from fourfold.tasks.spans.sequences import sentence_at
from fourfold.tasks.units.matching import UNMATCHED, Matching, pairs_in_windows
from fourfold.tasks.units.naming import NOTHING

KINDS = ("right", "wrong type", "wrong boundaries", "wrong type and boundaries", "missed or spurious")
RIGHT, WRONG_TYPE, WRONG_BOUNDARIES, WRONG_BOTH, ALONE = range(len(KINDS))
IGNORED_TOKENS, IGNORED_ENTITIES, EMPTY = "ignored tokens", "ignored entities", "empty"
DETAILS = (*KINDS, IGNORED_TOKENS, IGNORED_ENTITIES, EMPTY)


class Entities(NamedTuple):
    """In order of their starts. Positions run on from sentence to sentence, and an end is just outside."""

    sentence: Ints
    start: Ints
    end: Ints
    label: Ints

    def take(self, index: Array) -> Entities:
        return Entities._make(column[index] for column in self)

    def place(self, entity: int) -> str:
        return sentence_at(int(self.sentence[entity]))


class Entries(NamedTuple):
    sentence: Ints
    actual: Ints
    predicted: Ints
    detail: Ints


def match_entities(
    actual: Entities, predicted: Entities, identity: Ints, forgives_boundaries: bool
) -> Entries:
    """`identity` is the same for the labels of one type. Each entity is in one entry."""
    first, second = _overlapping(actual, predicted)
    has_other_type = identity[actual.label[first]] != identity[predicted.label[second]]
    has_other_boundaries = (actual.start[first] != predicted.start[second]) | (
        actual.end[first] != predicted.end[second]
    )
    kind = has_other_type * WRONG_TYPE + has_other_boundaries * WRONG_BOUNDARIES

    matching = Matching(len(actual.start), len(predicted.start))
    for each in (
        (RIGHT, WRONG_BOUNDARIES, WRONG_TYPE, WRONG_BOTH) if forgives_boundaries else (RIGHT, WRONG_TYPE)
    ):
        own = np.flatnonzero(kind == each)
        if each >= WRONG_BOUNDARIES:  # going by the earliest ends leaves room for the most pairs
            own = own[np.lexsort((predicted.end[second[own]], actual.end[first[own]]))]
        matching.add(first[own], second[own])

    pairs = np.flatnonzero(matching.of_actual[first] == second)
    missed, spurious = (
        np.flatnonzero(side == UNMATCHED) for side in (matching.of_actual, matching.of_predicted)
    )
    near = np.flatnonzero(has_other_boundaries)
    paired = Entries(
        actual.sentence[first[pairs]], actual.label[first[pairs]], predicted.label[second[pairs]], kind[pairs]
    )
    only_actual = Entries(
        actual.sentence[missed],
        actual.label[missed],
        np.full(len(missed), NOTHING),
        _nearest_kind(first[near], kind[near], len(actual.start))[missed],
    )
    only_predicted = Entries(
        predicted.sentence[spurious],
        np.full(len(spurious), NOTHING),
        predicted.label[spurious],
        _nearest_kind(second[near], kind[near], len(predicted.start))[spurious],
    )
    return joined(paired, only_actual, only_predicted)


def joined(*parts: Entries) -> Entries:
    return Entries._make(np.concatenate(column) for column in zip(*parts, strict=True))


def _overlapping(actual: Entities, predicted: Entities) -> tuple[Ints, Ints]:
    """All pairs that share a position. In each, one starts within the other."""
    starts_later = pairs_in_windows(
        predicted.start.searchsorted(actual.start), predicted.start.searchsorted(actual.end)
    )
    starts_earlier = pairs_in_windows(
        actual.start.searchsorted(predicted.start, "right"), actual.start.searchsorted(predicted.end)
    )
    pairs = [*starts_later, *((first, second) for second, first in starts_earlier)]
    first, second = (np.concatenate(side) for side in zip(*pairs, strict=True))
    return first, second


def _nearest_kind(entity: Ints, kind: Ints, entities: int) -> Ints:
    """For an entity without a partner: how it differs from the most alike of those that overlap it."""
    kinds = np.full(entities, ALONE)
    np.minimum.at(kinds, entity, kind)
    return kinds
