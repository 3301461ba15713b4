"""Races on segmentation masks, entity spans and detected boxes."""

import contextlib
import io
import json
import tempfile
import warnings
from pathlib import Path

import numpy as np
import scenes
from harness import Peer, Race
from scenes import IGNORED

import fourfold as ff

CLASSES = 19


def our_iou(**masks):
    return ff.masks(**masks, ignore=IGNORED)["miou"].value


def by_bincount(actual, predicted):
    """The recipe of most training scripts."""
    matrix = np.zeros((CLASSES, CLASSES), np.int64)
    for truth, answer in zip(actual, predicted, strict=True):
        kept = truth != IGNORED
        cells = CLASSES * truth[kept].astype(np.int64) + answer[kept]
        matrix += np.bincount(cells, minlength=CLASSES**2).reshape(CLASSES, CLASSES)
    return np.nanmean(matrix.diagonal() / (matrix.sum(axis=0) + matrix.sum(axis=1) - matrix.diagonal()))


def by_torchmetrics(actual, predicted, batch=1):
    from torchmetrics.classification import MulticlassJaccardIndex

    metric = MulticlassJaccardIndex(CLASSES, ignore_index=IGNORED, validate_args=False)
    for truth, answer in zip(actual.split(batch), predicted.split(batch), strict=True):
        metric.update(answer, truth)
    return float(metric.compute())


def masks():
    import torch
    from PIL import Image

    def race(work, actual, predicted, targets=(None, None), batch=1):
        tensors = torch.from_numpy(actual).long(), torch.from_numpy(predicted).long()
        peers = [
            Peer("`np.bincount`", lambda: by_bincount(actual, predicted), targets[0]),
            Peer("torchmetrics, unchecked", lambda: by_torchmetrics(*tensors, batch), targets[1], 1e-6),
        ]
        return Race(work, lambda: our_iou(actual=actual, predicted=predicted), peers)

    actual, predicted = scenes.masks(20, (1024, 2048), CLASSES)
    yield race("Mean IoU, 20 masks of 1024 x 2048 in regions", actual, predicted, (3, 8))
    yield race("The same, 64-bit", actual.astype(np.int64), predicted.astype(np.int64))
    yield race("The same, as noise", *scenes.noise(20, (1024, 2048), CLASSES), (1.5, None))
    yield race("5,000 masks of 64 x 64", *scenes.masks(5000, (64, 64), CLASSES), batch=32)

    truth = torch.from_numpy(scenes.masks(16, (256, 512), CLASSES)[0]).long()
    logits = torch.randn(16, CLASSES, 256, 512, generator=torch.Generator().manual_seed(0))
    peer = Peer("torchmetrics, unchecked", lambda: by_torchmetrics(truth, logits, 4), tolerance=1e-6)
    yield Race("Logits of 16 images of 256 x 512", lambda: our_iou(actual=truth, score=logits), [peer])

    with tempfile.TemporaryDirectory() as folder:
        sides = [Path(folder, name) for name in ("actual", "predicted")]
        for side, images in zip(sides, (actual, predicted), strict=True):
            side.mkdir()
            for number, mask in enumerate(images):
                Image.fromarray(mask).save(side / f"{number}.png")

        def by_pillow():
            return by_bincount(
                *((np.asarray(Image.open(path)) for path in sorted(side.iterdir())) for side in sides)
            )

        peer = Peer("Pillow and `np.bincount`", by_pillow)
        yield Race("The 20 masks as PNG files", lambda: our_iou(actual=sides[0], predicted=sides[1]), [peer])


def spans():
    from seqeval.metrics import classification_report

    def theirs(actual, predicted):
        with warnings.catch_warnings(action="ignore"):  # of NumPy, on how seqeval calls it
            report = classification_report(actual, predicted, output_dict=True, zero_division=0)
        return [report[name][rate] for rate in ("precision", "recall", "f1-score") for name in scenes.TYPES]

    def ours(**sides):
        result = ff.spans(**sides)
        rates = [result.per_class(rate) for rate in ("precision", "recall", "f1")]
        return [rate[name].value for rate in rates for name in scenes.TYPES]

    ids = scenes.tag_ids(50_000, 20)
    actual, predicted = map(scenes.as_tags, ids)
    peer = Peer("seqeval", lambda: theirs(actual, predicted), 40)
    yield Race(
        "Entity scores by type, 1M tags in lists", lambda: ours(actual=actual, predicted=predicted), [peer]
    )
    yield Race(
        "The same, from ids", lambda: ours(actual=ids[0], predicted=ids[1], labels=scenes.TAGS), [peer]
    )
    few = actual[:100], predicted[:100]
    yield Race(
        "100 sentences",
        lambda: ours(actual=few[0], predicted=few[1]),
        [Peer("seqeval", lambda: theirs(*few))],
    )


def boxes():
    import hotcoco

    with warnings.catch_warnings(action="ignore"):  # that OpenCV, which it draws with, is missing
        from supervision.metrics.detection import ConfusionMatrix

    def margins(matrix):
        """The boxes of each class. The peers match them by other rules, so their cells differ a little."""
        matrix = np.asarray(matrix)
        return [*matrix[:-1].sum(axis=1), *matrix[:, :-1].sum(axis=0)]

    def ours(actual, predicted):
        return margins(ff.boxes(actual=actual, predicted=predicted).matrix)

    def race(work, actual, predicted, classes, target=None):
        targets = [np.column_stack([each["boxes"], each["labels"]]).astype(np.float32) for each in actual]
        found = [
            np.column_stack([each["boxes"], each["labels"], each["scores"]]).astype(np.float32)
            for each in predicted
        ]
        names = [*map(str, range(classes))]
        peer = Peer(
            "supervision",
            lambda: margins(ConfusionMatrix.from_tensors(found, targets, names, 0.25).matrix),
            target,
        )
        return Race(work, lambda: ours(actual, predicted), [peer])

    actual, predicted = scenes.detections(5000, 20, 80)
    yield race("Detection matrix, 5,000 images, 200,000 boxes", actual, predicted, 80, 5)
    yield race("50 images of 2,000 boxes a side", *scenes.detections(50, 2000, 3), 3)
    yield race("20 images", *scenes.detections(20, 20, 5), 5)

    with tempfile.TemporaryDirectory() as folder:
        paths = [str(Path(folder, name)) for name in ("actual.json", "predicted.json")]
        for path, document in zip(paths, scenes.as_coco(actual, predicted, 80), strict=True):
            Path(path).write_text(json.dumps(document), "utf-8")

        def by_hotcoco():
            with contextlib.redirect_stdout(io.StringIO()):
                truth = hotcoco.COCO(paths[0])
                evaluation = hotcoco.COCOeval(truth, truth.load_res(paths[1]), "bbox")
                return margins(evaluation.confusion_matrix(iou_thr=0.5, min_score=0.25)["matrix"])

        def from_files():
            names = [f"class {label}" for label in range(80)]
            return margins(ff.boxes(actual=paths[0], predicted=paths[1], labels=names).matrix)

        yield Race("The 5,000 images from COCO files", from_files, [Peer("hotcoco (Rust)", by_hotcoco)])


RACES = [masks, spans, boxes]
