"""Coverage and width of the intervals for masks, spans and boxes, on units of unequal difficulty."""

import numpy as np
import scenes
from simulating import Calibration, limits, table

import fourfold as ff

POPULATION = 6000
OF_MASKS = ("iou[macro]", "dice[macro]", "accuracy", "iou[1]", "iou[samples]")
OF_MATCHES = ("f1[micro]", "f1[macro]", "precision[micro]", "recall[micro]")


def masks(classes, presence):
    """Each class is in only some images, as an object of any size. A hard image may lose it whole."""
    rng = np.random.default_rng(0)
    actual, predicted = np.zeros((2, POPULATION, 1, 1200), np.uint8)
    for truth, answer, hardness in zip(
        actual[:, 0], predicted[:, 0], rng.beta(1, 4, POPULATION), strict=True
    ):
        for label in np.flatnonzero(rng.random(classes - 1) < presence / np.arange(1, classes) ** 0.5) + 1:
            size = int(np.clip(rng.lognormal(4, 0.8), 4, 500))
            start = rng.integers(1200 - size)
            truth[start : start + size] = label
            start = max(start + int(rng.normal(0, 1 + hardness * size)), 0)
            answer[start : start + size] = label if rng.random() > hardness / 2 else rng.integers(classes)
    return ff.masks, actual, predicted, {}, OF_MASKS


def spans(tokens):
    """Some sentences are so hard that half of their tags are lost."""
    rng = np.random.default_rng(0)
    actual, predicted = scenes.tag_ids(POPULATION, tokens)
    is_lost = (rng.random((POPULATION, 1)) < 0.15) & (rng.random(actual.shape) < 0.5)
    return ff.spans, actual, predicted * ~is_lost, {"labels": scenes.TAGS}, OF_MATCHES


def boxes(classes):
    """A tenth of the images are crowded and blurred."""
    parts = [
        scenes.detections(POPULATION * 9 // 10, 3, classes),
        scenes.detections(POPULATION // 10, 15, classes, 1, 9),
    ]
    actual, predicted = (np.array([*easy, *hard]) for easy, hard in zip(*parts, strict=True))
    return ff.boxes, actual, predicted, {}, OF_MATCHES


def figures(setting, samples):
    units, make, *shape = setting
    task, actual, predicted, options, names = make(*shape)
    rng, found = np.random.default_rng(1), []
    for drawn in rng.integers(POPULATION, size=(samples, units)):
        result = task(actual=actual[drawn], predicted=predicted[drawn], **options)
        found.append([limits(result[name]) for name in names])
    whole = task(actual=actual, predicted=predicted, **options)
    pairs = zip(names, np.swapaxes(found, 0, 1), strict=True)
    return {name: Calibration.of(own, whole[name].value).figure(0.92, 0.985) for name, own in pairs}


MASKS = {
    "20 images, one object": (20, masks, 2, 0.9),
    "30 images, 5 classes": (30, masks, 5, 0.9),
    "100 images, 19 classes": (100, masks, 19, 0.9),
    "500 images, 19 classes": (500, masks, 19, 0.9),
}
MASKS_HELD_OUT = {
    "60 images, one rare object": (60, masks, 2, 0.3),
    "200 images, 40 rare classes": (200, masks, 40, 0.3),
}
MATCHES = {
    "50 sentences": (50, spans, 20),
    "500 sentences": (500, spans, 20),
    "30 images of boxes, one class": (30, boxes, 1),
    "200 images of boxes, 20 classes": (200, boxes, 20),
}
MATCHES_HELD_OUT = {"150 short sentences": (150, spans, 6), "60 images of boxes, 4 classes": (60, boxes, 4)}

if __name__ == "__main__":
    table("Masks: coverage in percent (width over the ideal)", figures, MASKS, MASKS_HELD_OUT)
    table("Spans and boxes: the same", figures, MATCHES, MATCHES_HELD_OUT)
