"""The difference between two models' scores on the same rows."""

import math
from dataclasses import replace

import numpy as np

from fourfold.inference.binned import NEEDS_ROWS
from fourfold.inference.clusters import ONE_CLUSTER
from fourfold.inference.paired import Contrast
from fourfold.inference.question import Method, Question
from fourfold.inference.score_intervals import HIDDEN_SPREAD, ScoreInference, is_whole_area, variance_of_sum
from fourfold.inference.scores import Scores


class PairedScores:
    def __init__(self, first: Scores, second: Scores, seed: int) -> None:
        roles = first.role, second.role
        leading = ScoreInference(first, seed, None, roles)
        self._sides = leading, ScoreInference(second, seed, leading, roles)
        self.independent = self._sides[0].independent

    def contrast(self, question: Question, value: float, method: Method) -> Contrast:
        if self._sides[0].scores.bins is not None:
            return Contrast.absent(f"A paired interval {NEEDS_ROWS}")
        first, second = (side.for_question(question) for side in self._sides)
        prefix, of_rows = "cluster " * first.clustered + "paired ", question.metric.needs == "rows"
        if first.clustered and first.blocks.count < 2:
            return Contrast.absent(ONE_CLUSTER)
        if method.interval == "bootstrap":
            changes = ScoreInference.mean_changes if of_rows else ScoreInference.changes
            drawn = value + changes(second, question, method) - changes(first, question, method)
            found = Contrast.resampled(drawn, method, prefix + "bootstrap")
        elif of_rows or is_whole_area(question):
            effects = second.row_effects(question) - first.row_effects(question)
            variance, units = variance_of_sum(effects, first.scores.entries)
            if of_rows or first.clustered:
                error = math.sqrt(variance * units / max(units - 1, 1e-9))
                found = Contrast.normal(value, error, method, prefix + ("t" if of_rows else "delong"), units)
            else:  # DeLong, DeLong and Clarke-Pearson (1988)
                found = Contrast.normal(value, math.sqrt(variance), method, prefix + "delong")
        else:
            drawn = second.changes(question, method) - first.changes(question, method)
            if np.isnan(drawn).all():
                return Contrast.absent("It is undefined in every resample.")
            rankings = first.scores.rankings(first.scores.targets(question)[0])
            rarer = sum(min(each.positive.rows, each.negative.rows) for each in rankings)
            count, name = max(min(first.blocks.count, rarer), 2), prefix + "dirichlet"
            error = float(np.nanstd(drawn)) * math.sqrt((count + 1) / max(count - 1, 1))
            error *= HIDDEN_SPREAD if question.metric.kind == "maximum" else 1
            found = Contrast.normal(value, error, method, name, count)
        return found if found.high - found.low > 1e-12 else self._unpaired(question, value, found, method)

    def _unpaired(self, question: Question, value: float, found: Contrast, method: Method) -> Contrast:
        """Where no row tells how the difference varies, it comes from the models' own intervals."""
        reaches = []
        for side in self._sides:
            values = side.values(question)
            bounds = side.bounds(question, values, replace(method, interval=None))
            reaches.append((float((values - bounds.low)[0]), float((bounds.high - values)[0])))
        (first_down, first_up), (second_down, second_up) = reaches
        down, up = math.hypot(second_down, first_up), math.hypot(second_up, first_down)
        error = (down if value > 0 else up) / method.z
        return Contrast(
            value - down, value + up, Contrast.normal(value, error, method, "").p_value, found.method
        )
