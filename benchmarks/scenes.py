"""Random masks, tags and boxes, with the kinds of error that models make."""

import numpy as np

IGNORED = 255
TYPES = ("PER", "LOC", "ORG", "MISC")
TAGS = ["O", *(f"{prefix}-{name}" for name in TYPES for prefix in "BI")]


def regions(rng, shape, classes):
    """A mask of patches with ragged edges, of which some are ignored."""
    height, width = shape
    down, across = (max(length // 85, 4) for length in shape)
    coarse = rng.integers(classes + 1, size=(down, across + 1)).astype(np.uint8)
    coarse[coarse == classes] = IGNORED
    sway = np.abs(rng.integers(-1, 2, height).cumsum()) % max(width // across, 1)
    return coarse[
        np.arange(height)[:, None] * down // height, (np.arange(width) + sway[:, None]) * across // width
    ]


def masks(images, shape, classes, seed=0):
    """The predictions have their edges a little off, and some patches of other classes."""
    rng = np.random.default_rng(seed)
    actual = np.array([regions(rng, shape, classes) for _ in range(images)])
    others = np.array([regions(rng, shape, classes) for _ in range(images)])
    predicted = np.where(others < 3, others, np.roll(actual, 3, axis=2))
    return actual, np.where(predicted == IGNORED, np.uint8(0), predicted)


def noise(images, shape, classes, seed=0):
    rng = np.random.default_rng(seed)
    actual, predicted = rng.integers(classes, size=(2, images, *shape), dtype=np.uint8)
    actual[rng.random(actual.shape, np.float32) < 0.05] = IGNORED
    return actual, predicted


def tag_ids(sentences, tokens, seed=0):
    """Positions in `TAGS`, shaped (sentence, token). About one token in six is in an entity."""
    rng, size = np.random.default_rng(seed), sentences * tokens
    actual, starts = np.zeros(size, np.int64), np.flatnonzero(rng.random(size - 1) < 0.11)
    types, is_long = rng.integers(len(TYPES), size=len(starts)), rng.random(len(starts)) < 0.5
    actual[starts[is_long] + 1] = 2 * types[is_long] + 2
    actual[starts] = 2 * types + 1
    predicted = np.where(rng.random(size) < 0.02, rng.integers(len(TAGS), size=size), actual)
    predicted[rng.random(size) < 0.05] = 0
    return actual.reshape(sentences, tokens), predicted.reshape(sentences, tokens)


def as_tags(ids):
    return np.array(TAGS, object)[ids].tolist()


def detections(images, boxes, classes, seed=0, blur=4):
    """Dictionaries as torchvision has them. Some boxes are found twice, and some with the wrong class."""
    rng, actual, predicted = np.random.default_rng(seed), [], []
    for count in rng.poisson(boxes, images):
        corner = rng.uniform(0, 500, (count, 2))
        corners = np.hstack([corner, corner + rng.uniform(20, 140, (count, 2))]).astype(np.float32)
        labels = rng.integers(classes, size=count)
        seen = np.where(rng.random(count) < 0.85, np.arange(count), rng.integers(max(count, 1), size=count))
        found = corners[seen] + rng.normal(0, blur, (count, 4)).astype(np.float32)
        found[:, 2:] = np.maximum(found[:, 2:], found[:, :2] + 1)
        answers = np.where(rng.random(count) < 0.85, labels[seen], rng.integers(classes, size=count))
        actual.append({"boxes": corners, "labels": labels})
        predicted.append(
            {"boxes": found, "labels": answers, "scores": rng.beta(3, 2, count).astype(np.float32)}
        )
    return actual, predicted


def as_coco(actual, predicted, classes):
    """A data set and a list of results."""

    def annotations(records):
        for image, record in enumerate(records):
            for at, (left, top, right, bottom) in enumerate(np.asarray(record["boxes"], float).tolist()):
                width, height = right - left, bottom - top
                box = {"image_id": image, "category_id": int(record["labels"][at]), "area": width * height}
                box |= {"bbox": [left, top, width, height], "iscrowd": 0}
                yield box | {
                    name: np.asarray(record[key])[at].item() for key, name in _EXTRAS if key in record
                }

    data_set = {
        "info": {},
        "images": [{"id": image, "width": 640, "height": 640} for image in range(len(actual))],
        "categories": [{"id": label, "name": f"class {label}"} for label in range(classes)],
        "annotations": [box | {"id": number} for number, box in enumerate(annotations(actual), 1)],
    }
    return data_set, list(annotations(predicted))


_EXTRAS = (("scores", "score"), ("iscrowd", "iscrowd"))
