"""How a metric of one ranking, or an average over several, varies: by its rows' effects, or by resampling."""

import math
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from fourfold.arrays import Floats, Ints
from fourfold.inference.design import Design
from fourfold.inference.means import Mean
from fourfold.inference.outline import MOST_STEPS, Outline
from fourfold.inference.question import Question
from fourfold.inference.resampling import Units
from fourfold.inference.scores import POOLED, Scores
from fourfold.inputs.roles import ACTUAL
from fourfold.inputs.threads import thread_map
from fourfold.metrics.ranking import roc_auc
from fourfold.summaries.summary import Summary

_MOST_REMEMBERED = 1 << 27  # entries times classes


class RankingSpread:
    def __init__(self, scores: Scores, design: Design) -> None:
        self.scores, self.design = scores, design
        self._outlines: dict[tuple[int, bool], Outline] = {}
        self._cells_of: dict[Outline, list[Ints]] = {}
        self._cell_units: dict[int, tuple[Units, Floats]] = {}

    def lone_ranking(self, question: Question) -> int | None:
        """The class, if the cells of its ranking tell all. Then the entries need not be read again."""
        has_plain_rows = not (self.design.is_clustered or self.design.is_stratified)
        if question.classes is None or question.metric.needs != "ranking" or not has_plain_rows:
            return None
        return int(question.classes[0])

    # Smooth metrics

    def variance(self, question: Question) -> tuple[float, float]:
        """With it come the most degrees of freedom that it can have, since a few heavy rows may carry it."""
        degrees = math.inf
        if (target := self.lone_ranking(question)) is None:
            effects = self.effects(question)
            if self.design.has_heavy_rows:
                degrees = self.design.satterthwaite(effects)
            return self.design.variance(effects), degrees
        ranking, (outline, effects) = self.scores.ranking(target), self._cell_effects(question, target)
        if self.design.has_heavy_rows:
            degrees = self._of_cells(outline).satterthwaite(effects[outline.filled])
        terms = np.split(outline.squares * effects * effects, [outline.size])
        sides = zip((ranking.positive.rows, ranking.negative.rows), terms, strict=True)
        return sum(rows / (rows - 1) * float(own.sum()) for rows, own in sides), degrees

    def effects(self, question: Question) -> Floats:
        targets, weights = self.scores.targets(question)
        shares = np.ones(1) if weights is None else weights

        def of_some(indexes: Ints) -> Floats:
            total = np.zeros(len(self.scores.entries))
            for target, share in zip(np.take(targets, indexes).tolist(), shares[indexes], strict=True):
                outline, effects = self._cell_effects(question, target)
                sides = self.scores.sides(target, self.scores.entries)
                for cell, (_, is_positive) in zip(self._cell_of(outline, target), sides, strict=True):
                    total += (share * effects)[cell] * self.design.leverage(is_positive)
            return total

        parts = np.array_split(np.arange(len(targets)), min(len(targets), 8))
        effects: Floats = reduce(np.add, thread_map(of_some, parts, len(targets) * len(self.scores.entries)))
        if question.average == "weighted" and self.scores.shares is None:  # the classes' shares vary too
            values = np.zeros(self.scores.size)
            values[targets] = self.scores.values(replace(question, average=None, classes=np.array(targets)))
            # The mean is over the rows of the averaged classes, so a background row leaves it as it is.
            values[list(self.scores.background)] = values[targets] @ shares
            averaged = self.scores.totals[targets].sum() / self.scores.totals.sum()
            effects += Mean(values[self.scores.actual], self.design).effects / averaged
        return effects

    def _cell_effects(self, question: Question, target: int) -> tuple[Outline, Floats]:
        metric, steps = question.metric, self.scores.ranking(target).steps
        if metric.kind == "area" and question.options.get("max_fpr") is None:
            outline = self._outline(target, is_exact=True)
            span = metric.bounds[1] - metric.bounds[0]
            return outline, outline.placements(steps, float(roc_auc(steps))) * span
        outline = self._outline(target)
        return outline, outline.effects(partial(metric, **question.options))

    def cost_of_heavy_negative(self, question: Question) -> float:
        """What the metric would lose to one more negative at the very top, beyond one as light as a positive.

        At a low `prevalence=`, precision hangs on negatives that are so rare that most samples have none.
        """
        if question.metric.prevalence_free or question.classes is None or not self.design.is_weighted:
            return 0
        if self.scores.shares is None and self.design.has_heavy_rows:
            return 0
        target = int(question.classes[0])
        ranking, outline = self.scores.ranking(target), self._outline(target)
        positive, negative = (side.total / side.rows for side in (ranking.positive, ranking.negative))
        cells = np.tile(outline.weight, (2, 1))
        cells[1, outline.size] += max(negative - positive, 0)
        before, after = question.metric(outline.steps(cells), **question.options).tolist()
        return float(before - after)

    # The bootstrap

    def resampled(self, question: Question, design: Design, units: Units, resamples: int) -> Floats:
        """The values in resamples of the units, which are this design's."""

        def changes(target: int) -> Floats:
            outline, sides = self._outline(target), self.scores.sides(target, design.entries)
            tables = (units.table(outline.cell_of(*side), len(outline.weight)) for side in sides)
            return self._changes(question, outline, units, reduce(np.add, tables), resamples)

        targets, weights = self.scores.targets(question)
        shares = np.ones(1) if weights is None else weights
        first = changes(targets[0])  # which makes the draws before any thread needs them
        each = np.array([first, *thread_map(changes, targets[1:], len(targets) * len(design.entries))])
        known = np.isfinite(each)  # a resample may lack a rare class
        drawn: Floats = self.scores.values(question) + shares @ np.where(known, each, 0) / (shares @ known)
        return drawn

    def resampled_alone(self, question: Question, target: int, resamples: int) -> Floats:
        """The same for a `lone_ranking`, whose cells are drawn."""
        outline = self._outline(target)
        if target not in self._cell_units:
            units = self._of_cells(outline).units(len(outline.weight))
            self._cell_units = {target: (units, units.table(outline.filled, len(outline.weight)))}
        return self.scores.values(question) + self._changes(
            question, outline, *self._cell_units[target], resamples
        )

    def _changes(
        self, question: Question, outline: Outline, units: Units, table: Floats, resamples: int
    ) -> Floats:
        def of(cells: Floats) -> Floats:
            return question.metric(outline.steps(cells), **question.options)

        resampled: Floats = np.concatenate([of(cells) for cells in units.bootstrap(table, resamples)])
        return resampled - of(outline.weight)

    # Rankings as cells

    def _outline(self, target: int, *, is_exact: bool = False) -> Outline:
        ranking, shares = self.scores.ranking(target), self.scores.shares
        is_long = len(ranking.steps.gain) > MOST_STEPS
        key = target, is_long and not is_exact
        prevalence = None if shares is None or target == POOLED else float(shares[target])
        if is_long and is_exact:  # which is as large as the ranking, so it is not kept
            return Outline(ranking, prevalence, coarse=False)
        if key not in self._outlines:
            self._outlines[key] = Outline(ranking, prevalence, coarse=key[1])
        return self._outlines[key]

    def _of_cells(self, outline: Outline) -> Design:
        """The design of a `lone_ranking`, with its filled cells for entries."""
        filled = outline.filled
        cells = Summary({ACTUAL: filled}, None, outline.weight[filled], outline.squares[filled])
        return Design(cells, self.design.seed)

    def _cell_of(self, outline: Outline, target: int) -> list[Ints]:
        """Each entry's cell, for each of its scores that is in the ranking."""
        found = self._cells_of.get(outline)
        if found is None:
            found = [outline.cell_of(*side) for side in self.scores.sides(target, self.scores.entries)]
            if outline.size <= 2 * MOST_STEPS and self.scores.block.size <= _MOST_REMEMBERED:
                self._cells_of[outline] = found
        return found
