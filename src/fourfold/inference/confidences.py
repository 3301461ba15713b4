"""A confidence among more than two classes. It shows calibration, but ranks no class against the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fourfold.arrays import Array, Mask
from fourfold.inference.question import Question
from fourfold.inference.scores import Scores
from fourfold.inputs.roles import ACTUAL, Role
from fourfold.metrics.forecasts import Forecasts
from fourfold.metrics.probabilities import calibration_error
from fourfold.summaries.summary import Summary


@dataclass(eq=False)
class Confidences(Scores):
    """There is one ranking, whatever class is asked for. Its positives are the rows whose answer is right."""

    not_ranked: str | None = "Among more than two classes, a confidence gives only the calibration."

    def serves(self, question: Question) -> bool:
        return question.metric is calibration_error and question.classes is None

    def sides(self, target: int, entries: Summary) -> Iterator[tuple[Array, Mask]]:
        predicted = entries.codes[Role("predicted", self.role.model)]
        yield entries.scores[self.role][0], entries.codes[ACTUAL] == predicted

    def forecasts(self, position: int | None, entries: Summary | None = None) -> Forecasts:
        confidence, is_right = next(self.sides(0, self.entries))
        truth = (~is_right).view(np.uint8)
        return Forecasts(
            confidence[None], truth, self.amounts[0], lambda: [self.ranking(0)], self.not_probabilities
        )
