"""Write the example masks and boxes: drawn pictures of cells, segmented by their smoothed brightness."""

import json
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

FOLDER = Path(__file__).parent / "cells"
NAMES = ("background", "live", "dead")
BRIGHTNESS = np.array([0, 1, 1.8])
PALETTE = [0, 0, 0, 0, 114, 178, 213, 94, 0]
IMAGES, HEIGHT, WIDTH, RIM = 24, 64, 96, 255


def drawn(rng):
    """A mask of round cells that do not touch."""
    mask, (down, across) = np.zeros((HEIGHT, WIDTH), np.uint8), np.ogrid[:HEIGHT, :WIDTH]
    for _ in range(rng.integers(3, 10)):
        distance = np.hypot(down - rng.uniform(10, HEIGHT - 10), across - rng.uniform(10, WIDTH - 10))
        radius = rng.uniform(2, 8)
        if not mask[distance < radius + 3].any():
            mask[distance < radius] = 1 if rng.random() < 0.7 else 2
    return mask


def segmented(mask, rng):
    """The model's mask, and how bright each pixel looks to it. Pictures differ in exposure and in noise."""
    picture = BRIGHTNESS[mask] * rng.normal(1, 0.15) + rng.normal(0, rng.uniform(0.4, 1.1), mask.shape)
    smooth = ndimage.gaussian_filter(picture, 1.5)
    cells, count = ndimage.label(smooth > 0.5)
    is_dead = ndimage.mean(smooth, cells, range(1, count + 1)) > 1.1
    return np.append(0, 1 + is_dead).astype(np.uint8)[cells], smooth


def boxes(mask, image, smooth=None):
    cells, _ = ndimage.label(mask)
    for number, (rows, columns) in enumerate(ndimage.find_objects(cells), 1):
        inside = cells == number
        sides = [columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start]
        box = {"image_id": image, "category_id": int(mask[inside][0]), "bbox": sides}
        yield box if smooth is None else box | {"score": round(1 - np.exp(-smooth[inside].sum() / 30), 3)}


def save(mask, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.fromarray(mask)
    image.putpalette([*PALETTE, *[200] * (768 - len(PALETTE))])
    image.save(path)


def main():
    rng, images, annotations, results = np.random.default_rng(0), [], [], []
    for number in range(1, IMAGES + 1):
        truth, name = drawn(rng), f"well{number:02}.png"
        output, smooth = segmented(truth, rng)
        images.append({"id": number, "file_name": name, "width": WIDTH, "height": HEIGHT})
        annotations += boxes(truth, number)
        results += boxes(output, number, smooth)
        save(np.pad(truth[1:-1, 1:-1], 1, constant_values=RIM), FOLDER / "truth" / name)
        save(output, FOLDER / "output" / name)
    data_set = {
        "images": images,
        "categories": [{"id": code, "name": NAMES[code]} for code in (1, 2)],
        "annotations": [{"id": number, **box} for number, box in enumerate(annotations, 1)],
    }
    for name, document in ("truth", data_set), ("output", results):
        (FOLDER / f"{name}.json").write_text(json.dumps(document) + "\n", "utf-8")
    (FOLDER / "classes.txt").write_text("\n".join(NAMES) + "\n", "utf-8")


if __name__ == "__main__":
    main()
