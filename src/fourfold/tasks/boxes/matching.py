"""Matching predicted boxes to actual ones: within each class as COCO does, and then across classes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.tasks.boxes.box_set import BoxSet
from fourfold.tasks.units.matching import UNMATCHED, Matching, pairs_in_windows

DETAILS = (
    "hit",  # a predicted box that has matched one of its own class
    "other",  # any other at or above the threshold
    "hit under the threshold",
    "other under the threshold",
    "in a region",
    "of an ignored class",
    "missed",
    "region",  # a crowd, or an actual box of an ignored class
    "empty",  # stands for an image that has nothing else
)
HIT, OTHER, LOW_HIT, LOW_OTHER, IN_REGION, IGNORED, MISSED, REGION, EMPTY = range(len(DETAILS))
_ALMOST_ONE = 1 - 1e-10  # so that rounding does not part two equal boxes
_SLACK = 1e-9


class Overlaps(NamedTuple):
    actual: Ints
    predicted: Ints
    share: Floats

    def take(self, index: Array) -> Overlaps:
        return Overlaps._make(column[index] for column in self)


@dataclass
class Side:
    boxes: BoxSet
    identity: Ints  # of each box's class
    is_ignored: Mask


class BoxMatches(NamedTuple):
    partner: Ints  # for each predicted box, the actual one that it shares a cell with, or `UNMATCHED`
    detail: Ints  # of each predicted box
    is_region: Mask  # for each actual box
    is_missed: Mask


def match_boxes(actual: Side, predicted: Side, iou: float, threshold: float) -> BoxMatches:
    """A box's match within its class does not depend on those that score lower, so all are matched."""
    scores, least = predicted.boxes.scores, min(iou, _ALMOST_ONE)
    is_region = (
        actual.is_ignored if actual.boxes.is_crowd is None else actual.is_ignored | actual.boxes.is_crowd
    )
    is_high = np.ones(len(predicted.boxes), bool) if scores is None else scores >= threshold
    pairs = _overlapping(actual.boxes, np.flatnonzero(~is_region), predicted.boxes, least)
    pairs = _in_order(pairs.take(~predicted.is_ignored[pairs.predicted]), scores)
    is_own_class = actual.identity[pairs.actual] == predicted.identity[pairs.predicted]

    matching = Matching(len(actual.boxes), len(predicted.boxes))
    matching.add(pairs.actual[is_own_class], pairs.predicted[is_own_class])
    is_hit = matching.of_predicted != UNMATCHED
    is_in_region = _in_regions(actual, np.flatnonzero(is_region), predicted, least) & ~is_hit

    # The matrix has only the boxes at or above the threshold, so the others give theirs back.
    matching.release(np.flatnonzero(is_hit & ~is_high))
    across = ~is_own_class & (is_high & ~is_in_region)[pairs.predicted]
    matching.add(pairs.actual[across], pairs.predicted[across])

    detail = np.where(is_hit, np.int32(HIT), np.int32(OTHER)) + np.int32(LOW_HIT - HIT) * ~is_high
    detail[is_in_region] = IN_REGION
    detail[predicted.is_ignored] = IGNORED
    return BoxMatches(
        matching.of_predicted, detail, is_region, (matching.of_actual == UNMATCHED) & ~is_region
    )


def _in_order(pairs: Overlaps, scores: Array | None) -> Overlaps:
    """COCO's: by falling score, and then the greater overlap first, or of two equal ones the later box."""
    is_contested = (np.bincount(pairs.actual)[pairs.actual] > 1) | (
        np.bincount(pairs.predicted)[pairs.predicted] > 1
    )
    contested = np.flatnonzero(is_contested)
    own = pairs.take(contested)
    keys = (
        [-own.actual, -own.share]
        if scores is None
        else [-own.actual, -own.share, own.predicted, -scores[own.predicted].astype(float)]
    )
    return pairs.take(np.append(np.flatnonzero(~is_contested), contested[np.lexsort(keys)]))


def _overlapping(actual: BoxSet, some: Ints, predicted: BoxSet, least: float) -> Overlaps:
    """The pairs within an image whose IoU is at least this, of `some` actual boxes.

    Their left sides are then close, so the actual boxes are sorted by image and left side, and each predicted
    box looks only into a window of those.
    """
    left, width = predicted.corners[0], predicted.corners[2] - predicted.corners[0]
    sides = actual.corners[0, some]
    low = sides.min(initial=0)
    span = sides.max(initial=0) - low + 1

    def along(image: Ints, side: Floats) -> Floats:
        key: Floats = 2.0 * image + np.clip((side - low) / span, -0.25, 1.25)
        return key

    keys = along(actual.image[some], sides)
    order = keys.argsort(kind="stable")
    keys, some, slack = keys[order], some[order], (1 - least) + _SLACK
    starts = keys.searchsorted(along(predicted.image, left - width * (slack / least)))
    stops = keys.searchsorted(along(predicted.image, left + width * slack), "right")
    found, areas = [], (actual.area(), predicted.area())
    tops, bottoms = actual.corners[1, some], actual.corners[3, some]
    for second, at in pairs_in_windows(starts, stops):
        near = np.flatnonzero(
            (tops[at] < predicted.corners[3, second]) & (bottoms[at] > predicted.corners[1, second])
        )
        first, second = some[at[near]], second[near]
        shared = _intersections(actual, first, predicted, second)
        with np.errstate(invalid="ignore"):  # two boxes of no area have nothing in common
            share = shared / (areas[1][second] + areas[0][first] - shared)
        found.append(Overlaps(first, second, share).take(share >= least))
    return Overlaps._make(np.concatenate(column) for column in zip(*found, strict=True))


def _in_regions(actual: Side, regions: Ints, predicted: Side, least: float) -> Mask:
    """The predicted boxes that have this share of their area in a crowd of their class or an ignored box."""
    is_inside = np.zeros(len(predicted.boxes), bool)
    if not len(regions):
        return is_inside
    regions = regions[actual.boxes.image[regions].argsort(kind="stable")]
    images, areas = actual.boxes.image[regions], predicted.boxes.area()
    windows = (images.searchsorted(predicted.boxes.image, side) for side in ("left", "right"))
    for second, at in pairs_in_windows(*windows):
        first = regions[at]
        with np.errstate(invalid="ignore"):
            share = _intersections(actual.boxes, first, predicted.boxes, second) / areas[second]
        applies = actual.is_ignored[first] | (actual.identity[first] == predicted.identity[second])
        is_inside[second[applies & (share >= least)]] = True
    return is_inside


def _intersections(actual: BoxSet, first: Ints, predicted: BoxSet, second: Ints) -> Floats:
    one, other = actual.corners.take(first, axis=1), predicted.corners.take(second, axis=1)
    width, height = np.maximum(np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2]), 0)
    areas: Floats = width * height
    return areas
