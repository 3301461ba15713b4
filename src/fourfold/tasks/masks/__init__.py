"""Segmentation masks. The summary has each image's count of each pair of actual and predicted values."""

from typing import ClassVar

from fourfold.analysis.predictions import Predictions
from fourfold.analysis.recipe import Recipe
from fourfold.errors import InputError
from fourfold.inference.question import Question
from fourfold.inputs.roles import ACTUAL, PREDICTED
from fourfold.inputs.source import Data, OpenRows
from fourfold.labels.encoding import Encoding
from fourfold.options import Options
from fourfold.spelling import key_of
from fourfold.summaries.summary import Summary
from fourfold.tasks.masks.predictions import MaskPredictions
from fourfold.tasks.masks.reading import PIXEL, read_masks
from fourfold.tasks.units.task import SHARED_OPTIONS, UnitTask
from fourfold.wording import Noun


class MaskTask(UnitTask):
    name = "masks"
    unit = "image"
    kind = MaskPredictions
    headline = ("jaccard[macro]", "f1[macro]", "accuracy")
    titles: ClassVar = {
        "jaccard[macro]": "Mean IoU",
        "f1[macro]": "Mean Dice",
        "jaccard[samples]": "IoU, mean over images",
        "f1[samples]": "Dice, mean over images",
        "accuracy": "Pixel accuracy",
        "jaccard": "IoU",
        "f1": "Dice",
    }
    class_metrics = ("jaccard", "f1", "recall", "precision")
    fixed_on_reading = frozenset({"threshold", "logits"})
    takes = SHARED_OPTIONS | fixed_on_reading | {"score", "id", "positive", "background"}

    def noun(self, options: Options) -> Noun:
        return PIXEL

    def open(self, data: Data, options: Options) -> OpenRows:
        return read_masks(data, options)

    def encode(self, recipe: Recipe, summary: Summary, rows: OpenRows | None) -> Encoding:
        _refuse_two_scales(summary, recipe.options)
        encoding = super().encode(recipe, summary, rows)
        classes, options = encoding.classes, recipe.options
        # A model that answers with an ignored value is wrong there, but that value is no class to average.
        ignored = map(classes.find, options.ignore or ())
        classes.background |= {position for position in ignored if position is not None}
        if classes.labels == [0, 255] and options.positive is None and 1 not in classes.background:
            classes.positive = 1  # a binary mask, as it is saved to be seen
        return encoding

    def leading_questions(self, predictions: Predictions) -> list[Question]:
        """Of two classes, the means are flattered by the background, so the other has its own lines."""
        of_positive = () if predictions.classes.positive is None else ("jaccard", "f1")
        return [predictions.questions.in_text(text)[0] for text in (*self.headline, *of_positive)]


def _refuse_two_scales(summary: Summary, options: Options) -> None:
    """A binary mask is saved as 0 and 255 to be seen, and a model gives 0 and 1."""
    actual, predicted = ({*summary.column(role).used().values} for role in (ACTUAL, PREDICTED))
    is_settled = options.answers or options.labels or 255 in map(key_of, options.ignore or ())
    if not is_settled and (actual - {0}, predicted - {0}) in (({255}, {1}), ({1}, {255})):
        raise InputError(
            f"The actual masks mark their class with {max(actual)}, and the predicted ones with "
            f"{max(predicted)}. Say that it is the same with `answers=`.",
            {"answers": {max(predicted): max(actual)}, "positive": max(actual)},
        )
