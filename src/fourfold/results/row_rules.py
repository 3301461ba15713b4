"""What a result's rules and threshold make of single rows, when these are read again."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from fourfold.arrays import Array, Floats, Ints
from fourfold.inputs.coded import Coded
from fourfold.inputs.names import AMOUNTS
from fourfold.inputs.precision import in_one_type
from fourfold.inputs.rows import Rows
from fourfold.labels.apply import moved, score_columns
from fourfold.labels.spelling import key_as_typed
from fourfold.results.decisions import TopClass, lacking
from fourfold.results.model import Model
from fourfold.results.recipe import Origin
from fourfold.results.tabulation import CELL
from fourfold.summaries.counts import Counts
from fourfold.summaries.entries import Entries
from fourfold.summaries.margins import side_by_side
from fourfold.summaries.scored import stack

_ODD = np.uint64(0x9E3779B97F4A7C15)  # multiplying by it scatters small numbers


class RowRules:
    """For models that were evaluated on the same rows.

    The rules on labels need all the distinct values, so they run on the result's own summary, and each
    row is then looked up.
    """

    def __init__(self, origins: list[Origin], models: list[Model]) -> None:
        recipe = origins[0].recipe
        assert recipe is not None
        summary = recipe.summary
        self._bins = None if isinstance(summary, Counts) else summary.bins
        summary = summary if isinstance(summary, Counts) else side_by_side(summary)
        self._names = {} if isinstance(summary, Counts) else summary.classes
        counts, self._found = recipe.classified(summary)
        self._drops = recipe.options.labels.missing == "drop"
        self._merges = [origin.merges for origin in origins]
        self._models = [
            origin.merges[0].before if origin.merges else model
            for origin, model in zip(origins, models, strict=True)
        ]
        self._models = [model.same_data or model for model in self._models]
        self._group = origins[0].group
        lookup = self._found.lookup | (self._found.groups.lookup if self._found.groups else {})
        self._codes = {
            role: dict(
                zip(map(key_as_typed, each.values), lookup.get(role, range(len(each.values))), strict=True)
            )
            for role, each in counts.keys.items()
            if role.startswith(("actual", "predicted", "group"))
        }
        # With a threshold among many classes, they became the positive one and the rest.
        self._is_split = len(self._found.classes.labels) != len(self._models[0].classes.labels)
        self._seen: dict[str, tuple[object, Ints]] = {}

    def apply(self, rows: Rows) -> tuple[Ints, list[Entries]]:
        """The rows that the result counted, and those with each model's answer as `predicted`."""
        codes = {role: self._looked_up(role, rows.labels[role]) for role in self._codes}
        amount = np.ones(len(codes["actual"]))
        for role in rows.numbers.keys() & AMOUNTS:
            amount = amount * rows.numbers[role]
        scores = {role: self._scores(role, rows) for role in self._names}
        gaps = {role: np.isnan(block).any(axis=0) for role, block in scores.items()}
        usable = [amount > 0, *(each >= 0 for each in codes.values())]
        kept = np.flatnonzero(
            np.logical_and.reduce([*usable, *(~gap for gap in gaps.values() if self._drops)])
        )
        codes |= {lacking(role): np.asarray(gap, np.uint8) for role, gap in gaps.items()}
        entries = Entries(codes, amount, scores=scores).take(kept)
        if groups := self._found.groups:
            entries.codes["group"] = groups.number({role: entries.codes.pop(role) for role in groups.lookup})
        if self._group is not None:
            own = entries.codes["group"] == self._group
            kept, entries = kept[own], entries.take(own)
        if self._is_split:
            positive = self._found.classes.positive
            assert positive is not None
            entries.scores = {
                role: block[[*self._columns(role)].index(positive)][None]
                for role, block in entries.scores.items()
            }
            entries = moved(entries, self._found.classes.against_rest()[1], 2)
        # The top class is that of the exact scores, but thresholds and the tally are for their bins.
        exact = {model.decision.role for model in self._models if isinstance(model.decision, TopClass)}
        decided = self._decided([self._binned(entries, exact)] * len(self._models))
        return kept, [self._binned(each, ()) for each in decided]

    def expected(self) -> Tally:
        """Of the rows as they were when they were evaluated."""
        each = [model.entries for model in self._models]
        if self._group is not None:
            each = [entries.take(entries.codes["group"] == self._group) for entries in each]
        tally = Tally()
        tally.add(self._decided(each))
        return tally

    def _decided(self, each: list[Entries]) -> list[Entries]:
        decided = []
        for entries, model, merges in zip(each, self._models, self._merges, strict=True):
            entries = model.decide(entries)
            for merge in merges:
                classes, moves = merge.before.classes.collapse(merge.mapping, merge.positive)
                entries = moved(entries, moves, len(classes.labels))
            wide = {role: entries.codes[role].astype(np.int64) for role in CELL}
            decided.append(replace(entries, codes=entries.codes | wide))
        return decided

    def _binned(self, entries: Entries, spared: Collection[str]) -> Entries:
        if (bins := self._bins) is None:
            return entries
        return replace(
            entries, scores={r: s if r in spared else bins.floor(s) for r, s in entries.scores.items()}
        )

    def _looked_up(self, role: str, column: Coded) -> Ints:
        """A value that the result never saw is passed over here, and missed in the tally."""
        if self._seen.get(role, [None])[0] is not column.values:
            known = self._codes[role]
            self._seen[role] = (
                column.values,
                np.array([known.get(key_as_typed(v), -1) for v in column.values], int),
            )
        return self._seen[role][1][column.codes]

    def _columns(self, role: str) -> dict[int, int]:
        return dict(sorted(score_columns(self._names[role], self._found.classes, np.zeros(0, int)).items()))

    def _scores(self, role: str, rows: Rows) -> Array:
        block = stack([column for each, column in rows.numbers.items() if each.partition("_c")[0] == role])
        if self._bins is None:  # another file's scores may have been wider
            block = in_one_type([block, self._models[0].entries.scores[role][:, :0]])[0]
        return block[[*self._columns(role).values()]]


@dataclass
class Tally:
    """Sums that change with any row's class, group, amount or score, but not with the rows' order."""

    sums: list[Floats] = field(default_factory=list)

    def add(self, decided: list[Entries]) -> None:
        sums = []
        for entries in decided:
            cell = np.zeros(len(entries), np.uint64)
            for role in (*CELL, "group"):
                cell = _mixed(cell, np.asarray(entries.codes.get(role, 0)).astype(np.uint64))
            amount = entries.filled(entries.amount)
            sums.append((amount * _from_one_to_two(cell)).sum())
            for role, block in sorted(entries.scores.items()):
                known = amount * (entries.codes.get(lacking(role), 0) == 0)
                sums += [(known * _from_one_to_two(_mixed(cell, _bits(scores)))).sum() for scores in block]
        self.sums.append(np.array(sums))

    def matches(self, other: Tally) -> bool:
        return bool(np.allclose(sum(self.sums), sum(other.sums), rtol=1e-12, atol=0))


def _bits(scores: Array) -> Array:
    """Equal for equal scores of any type, and different for any others, however large."""
    bits = np.add(scores, 0, dtype=float).view(np.uint64)  # adding 0 makes -0.0 plain
    if scores.dtype.kind in "iu":  # a float loses the last digits of a large integer
        bits = bits + np.where(np.abs(scores) > 2**53, scores, 0).astype(np.uint64) * _ODD
    return bits


def _mixed(state: Array, numbers: Array) -> Array:
    state = state ^ numbers
    for _ in range(2):
        state = (state ^ (state >> np.uint64(31))) * _ODD + _ODD
    return state


def _from_one_to_two(hashes: Array) -> Floats:
    fractions: Floats = (hashes >> np.uint64(11)) / 2**53
    return 1 + fractions
