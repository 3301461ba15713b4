"""Means over images: each image has its own value, and counts once however large its objects are."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.analysis.questions import Questions
from fourfold.analysis.tabulation import with_mistakes
from fourfold.arrays import Array, Floats, Mask
from fourfold.inference import procedures
from fourfold.inference.design import Design
from fourfold.inference.estimator import Inference, MetricEstimator, limits_by_variance
from fourfold.inference.limits import percentiles
from fourfold.inference.means import Mean
from fourfold.inference.of_labels import RESAMPLES
from fourfold.inference.question import Bounds, Method, Question
from fourfold.inference.sample import Sample
from fourfold.inputs.roles import CELL, CLUSTER, UNIT
from fourfold.metrics.averages import AVERAGES
from fourfold.metrics.catalogue import Metric, UndefinedError
from fourfold.metrics.per_class import f1, jaccard
from fourfold.summaries.keys import sum_cells
from fourfold.summaries.summary import Summary
from fourfold.tasks.units.predictions import UnitPredictions
from fourfold.wording import counted

OVER_IMAGES = "samples"


class _MaskQuestions(Questions):
    averages = (*AVERAGES, OVER_IMAGES)

    def one(
        self, name: str | Metric, label: Any, average: str | None, options: Mapping[str, Any]
    ) -> Question:
        """One class can be averaged over the images too."""
        if average == OVER_IMAGES and label is not None:
            return replace(super().one(name, label, None, options), average=average)
        return super().one(name, label, average, options)


@dataclass(eq=False, kw_only=True)
class MaskPredictions(UnitPredictions):
    @property
    def questions(self) -> Questions:
        return _MaskQuestions(self.classes, True, False, None)

    def estimator(self, question: Question) -> MetricEstimator:
        if question.average == OVER_IMAGES and question.metric.needs == "labels":
            return self.over_images
        return super().estimator(question)

    def has_working(self, question: Question) -> bool:
        return question.average != OVER_IMAGES

    def worst(self, n: int | None) -> dict[str, Array]:
        """The n images with the lowest mean IoU."""
        means = self.over_images
        (iou, has_class), (dice, _) = (means.each_image(Question(each, {})) for each in (jaccard, f1))
        imperfect = np.flatnonzero(has_class & (iou < 1))
        order = imperfect[iou[imperfect].argsort(kind="stable")][:n]
        return {"unit": means.images[order], "iou": iou[order], "dice": dice[order]}

    @cached_property
    def over_images(self) -> MeanOverImages:
        return MeanOverImages(with_mistakes(self.entries, self.classes), self.observed.sample, self.seed)


class MeanOverImages(Inference):
    """An image's value is the mean over the classes that are on either side in that image."""

    def __init__(self, entries: Summary, sample: Sample, seed: int) -> None:
        self.sample = sample
        self.images, first, image = np.unique(entries.codes[UNIT], return_index=True, return_inverse=True)
        self.design = Design(Summary({CLUSTER: entries.codes[CLUSTER][first]}), seed)
        # Each entry counts for its actual class, and again for its predicted one.
        actual, predicted = (entries.codes[role] for role in CELL)
        pixels, none = entries.filled(entries.rows), np.zeros(len(entries))
        right, wrong = pixels * (actual == predicted), pixels * (actual != predicted)
        amounts = [np.append(*halves) for halves in ((right, none), (wrong, none), (none, wrong))]
        keys = [np.tile(image, 2), np.append(actual, predicted)]
        (self._image, self._class), (_, *counts) = sum_cells(
            keys, [len(first), sample.size], [None, *amounts]
        )
        self._tables = np.array([*counts, np.bincount(image, pixels)[self._image] - sum(counts)])

    def each_image(self, question: Question) -> tuple[Floats, Mask]:
        """The values, and which images have one."""
        if question.classes is None:
            is_used = self.sample.outcomes.averaged[self._class]
        else:
            is_used = self._class == question.classes[0]
        values, image = question.of_tables(self._tables[:, is_used], self.sample), self._image[is_used]
        if (stand_in := question.metric.if_undefined) is not None:
            values = np.where(np.isnan(values), stand_in, values)
        classes = np.bincount(image, minlength=len(self.images))
        return np.bincount(image, values, len(classes)) / np.maximum(classes, 1), classes > 0

    def values(self, question: Question) -> Floats:
        return np.array([self._mean(question).value])

    def raw_bounds(self, question: Question, values: Floats, method: Method) -> Bounds:
        mean = self._mean(question)
        if not (degrees := self.design.degrees_of_freedom([mean.counted])):
            return self.no_interval(values)
        if method.interval == "bootstrap":
            drawn = mean.resampled(self.design.units(1), method.resamples or RESAMPLES)
            return Bounds(*percentiles(drawn, method.tail), self.named(procedures.BOOTSTRAP))
        variance = self.design.variance(mean.effects)
        low, high, procedure = limits_by_variance(mean.value, variance, degrees, self.ends(question), method)
        return Bounds(np.array([low]), np.array([high]), self.named(procedure))

    def _mean(self, question: Question) -> Mean:
        values, has_class = self.each_image(question)
        if not has_class.any():
            raise UndefinedError("No image has a pixel that it could be taken over.")
        if undefined := int(np.isnan(values).sum()):
            raise UndefinedError(f"The formula gives 0/0 for {counted(undefined, 'image')}.")
        with np.errstate(invalid="ignore"):
            return Mean(values, self.design, None if has_class.all() else has_class)
