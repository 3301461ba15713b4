"""Pairing two models that answered different rows of one sample."""

from dataclasses import replace
from typing import Literal

import numpy as np

from fourfold.arrays import Array, Floats, Mask
from fourfold.inference.design import Carrier, Design
from fourfold.inference.estimator import Inference
from fourfold.inference.question import Question
from fourfold.inference.resampling import Units
from fourfold.inputs.roles import Role
from fourfold.summaries.summary import Summary


def is_answered(entries: Summary, abstained: Role | None) -> Mask:
    return np.ones(len(entries), bool) if abstained is None else entries.codes[abstained] == 0


class OnAnsweredRows(Inference):
    """One model's inference, under the design of all rows. A row on which it abstains has no effect."""

    def __init__(self, own: Inference, design: Design, abstained: Role | None) -> None:
        """The entries of `own` are the answered ones among the design's, in the same order."""
        self.own, self.design, self.sample, self._abstained = own, design, own.sample, abstained
        self._answered = is_answered(design.entries, abstained)

    def values(self, question: Question) -> Floats:
        return self.own.values(question)

    def cells(self, question: Question) -> int:
        return self.own.cells(question)

    def spread_by(self, question: Question) -> Literal["effects", "jackknife", "bootstrap"]:
        return self.own.spread_by(question)

    def carriers(self, question: Question) -> list[Carrier]:
        return [self._on_all_rows(1 if each is None else each) for each in self.own.carriers(question)]

    def effects(self, question: Question) -> Floats:
        return self._on_all_rows(self.own.effects(question))

    def jackknifed(self, question: Question, units: Units) -> Floats:
        return self.own.jackknifed(question, _holding_only(self._answered, units))

    def resampled(self, question: Question, design: Design, units: Units, resamples: int) -> Floats:
        answered = is_answered(design.entries, self._abstained)
        own = design.of(design.entries.take(answered))
        return self.own.resampled(question, own, _holding_only(answered, units), resamples)

    def _on_all_rows(self, values: Array | float) -> Floats:
        filled = np.zeros(len(self._answered))
        filled[self._answered] = values
        return filled


def _holding_only(kept: Mask, units: Units) -> Units:
    """The same units, which are drawn as before, without the other entries' rows."""
    entry = np.arange(len(kept)) if units.entry is None else units.entry
    pieces = kept[entry]
    renumbered = (kept.cumsum() - 1)[entry[pieces]]
    return replace(units, entry=renumbered, unit=units.unit[pieces], amount=units.amount[pieces])
