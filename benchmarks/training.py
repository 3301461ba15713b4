"""Races in a validation loop: batches of class scores, then accuracy and macro F1."""

from functools import partial

import torch
from harness import Peer, Race
from torchmetrics.classification import MulticlassAccuracy, MulticlassF1Score

import fourfold as ff

BATCHES = 100


def batches_of(rows, classes):
    """Each batch's classes and logits."""
    torch.manual_seed(0)
    targets = torch.randint(classes, (BATCHES, rows))
    return [(each, torch.randn(rows, classes) + 3 * torch.eye(classes)[each]) for each in targets]


def ours(batches, classes, *, argmax=False, **options):
    total = ff.Accumulator(labels=range(classes), **options)
    for actual, scores in batches:
        if argmax:
            total.update(actual=actual, predicted=scores.argmax(1))
        else:
            total.update(actual=actual, score=scores)
    return list(total.result().scalars("accuracy", "f1[macro]").values())


def theirs(batches, classes):
    metrics = MulticlassAccuracy(classes, average="micro"), MulticlassF1Score(classes, average="macro")
    for actual, scores in batches:
        for metric in metrics:
            metric.update(scores, actual)
    return [metric.compute().item() for metric in metrics]


def race(work, batches, classes, own_batches=None, **options):
    peer = Peer("torchmetrics", partial(theirs, batches, classes), target=1, tolerance=1e-6)
    return Race(work, partial(ours, own_batches or batches, classes, **options), [peer])


def training():
    logits = batches_of(256, 1000)
    shares = [(actual, scores.softmax(1)) for actual, scores in logits]
    arrays = [(actual.numpy(), scores.numpy()) for actual, scores in shares]
    yield race("Accuracy and macro F1, 100 batches of 256 x 1,000 probabilities", shares, 1000)
    yield race("The same, from NumPy arrays", shares, 1000, arrays)
    yield race("The same, from logits", logits, 1000, logits=True)
    yield race("The same, from their argmax", logits, 1000, argmax=True)
    for rows, classes in (32, 1000), (256, 100), (32, 10):
        work = f"100 batches of {rows} x {classes:,} logits"
        yield race(work, batches_of(rows, classes), classes, logits=True)


RACES = [training]
