"""Detected boxes. The summary has an entry for each predicted box, with its score, and for each miss."""

from dataclasses import replace

import numpy as np

from fourfold.analysis.predictions import Predictions
from fourfold.inference.question import Method
from fourfold.inputs.roles import DETAIL, PREDICTED, SCORE
from fourfold.inputs.source import Data, OpenRows
from fourfold.labels.encoding import LEFT_OUT, Encoding
from fourfold.options import Options
from fourfold.summaries.summary import Summary, Vocabulary
from fourfold.tasks.boxes.curves import ANSWER, BoxPredictions
from fourfold.tasks.boxes.matching import DETAILS, IGNORED, IN_REGION, LOW_HIT, LOW_OTHER, REGION
from fourfold.tasks.boxes.reading import BOX, read_boxes
from fourfold.tasks.units.matched import MatchedTask
from fourfold.wording import Noun, counted


class BoxTask(MatchedTask):
    name = "boxes"
    unit = "image"
    kind = BoxPredictions
    details = DETAILS
    fixed_on_reading = MatchedTask.fixed_on_reading | {"iou", "threshold"}
    takes = MatchedTask.takes | {"id", "iou", "threshold"}

    def noun(self, options: Options) -> Noun:
        return BOX

    def open(self, data: Data, options: Options) -> OpenRows:
        return read_boxes(data, options)

    def in_cells(self, summary: Summary) -> Summary:
        """A box under the threshold is kept only for the curves."""
        is_low = summary.column(DETAIL).holds({DETAILS[LOW_HIT], DETAILS[LOW_OTHER]})
        values = list(summary.vocabularies[PREDICTED].values)
        values += [] if None in values else [None]
        codes = np.where(is_low, np.int32(values.index(None)), summary.codes[PREDICTED])
        vocabularies = summary.vocabularies | {PREDICTED: Vocabulary(values)}
        return replace(summary, codes=summary.codes | {PREDICTED: codes}, vocabularies=vocabularies)

    def encoded(self, raw: Summary, summary: Summary, encoding: Encoding) -> Summary:
        found = [
            None if each is None else encoding.classes.find(each)
            for each in raw.vocabularies[PREDICTED].values
        ]
        positions = np.array([LEFT_OUT if position is None else position for position in found], np.int32)
        entries = (
            super().encoded(raw, summary, encoding).with_codes({ANSWER: positions[raw.codes[PREDICTED]]})
        )
        return replace(entries, scores={SCORE: raw.scores[SCORE]})

    def notes(self, predictions: Predictions, method: Method) -> list[str]:
        notes = []
        regions, within, ignored = (
            self.count_of(DETAILS[each], predictions) for each in (REGION, IN_REGION, IGNORED)
        )
        if regions:
            notes.append(
                f"{counted(regions, 'crowd or ignored region is', 'crowd or ignored regions are')} left out, "
                f"with {counted(within, 'predicted box', 'predicted boxes')} inside."
            )
        if ignored:
            notes.append(
                f"{counted(ignored, 'predicted box is', 'predicted boxes are')} of an ignored class."
            )
        return notes + super().notes(predictions, method)
