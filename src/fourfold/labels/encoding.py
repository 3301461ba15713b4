"""What the input rules made of each raw value. A result keeps it, so the rules never need to run again."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.inputs.roles import ACTUAL, GROUP, MARGIN, SCORE, STRATA, Role
from fourfold.labels.classes import Classes
from fourfold.labels.confidence import Scale, as_probability, class_probabilities
from fourfold.labels.grouping import Grouping
from fourfold.spelling import key_as_typed
from fourfold.summaries.conversion import NO_CONVERSION, Conversion
from fourfold.summaries.deferred import DeferredScores
from fourfold.summaries.summary import CODE, Summary

LEFT_OUT = -1


class Lookup(NamedTuple):
    """The class, cluster or rank among groups of each raw value of one role, or `LEFT_OUT`."""

    values: Sequence[Any]
    positions: Ints

    def table_for(self, values: Sequence[Any]) -> Ints:
        """The positions of another list of raw values. One that the rules never saw is left out."""
        if values is self.values:
            return self.positions
        known = dict(zip(self.values, self.positions.tolist(), strict=True))
        if any(value not in known for value in values):  # as when a file is read again in other types
            by_key = {key_as_typed(value): position for value, position in known.items()}
            known |= {v: by_key.get(key_as_typed(v), LEFT_OUT) for v in values if v not in known}
        return np.array([known[value] for value in values], CODE)


@dataclass(slots=True)
class Encoding:
    classes: Classes
    lookups: dict[Role, Lookup]  # empty if the raw values are consecutive integers, which are the classes
    notes: list[str]
    left_out: int = 0  # rows
    groups: Grouping | None = None
    drops_unscored: bool = False  # whether a row that lacks a score is left out, and not counted as wrong
    # For each model, the raw column of each class that has a score, in class order.
    score_columns: dict[Role, dict[int, int]] = field(default_factory=dict)
    exclusions: dict[str, int] = field(default_factory=dict)  # the rows that were left out, by cause
    abstentions: dict[Role, Lookup] = field(default_factory=dict)  # 1 for each raw answer that declines
    abstained_rows: dict[Role, Ints] = field(default_factory=dict)  # by group, whatever their weight
    conversion: Conversion = NO_CONVERSION  # of scores that are exact; those in bins have had theirs
    scales: dict[Role, Scale] = field(default_factory=dict)  # what each confidence is written as
    stratum_weights: Floats | None = None  # with `sizes=`, what a row of each stratum stands for
    folds: list[Any] = field(default_factory=list)  # their names

    def apply(self, summary: Summary) -> Summary:
        """The entries that are kept, by class, group and cluster, with their scores in class order."""
        return self.apply_with_mask(summary)[0]

    def apply_with_mask(self, summary: Summary) -> tuple[Summary, Mask | None]:
        """Also says which entries are kept; None stands for all."""
        if self.conversion is not NO_CONVERSION:
            summary = replace(summary, scores=self.conversion.exactly(summary.scores))
        codes, conditions = {}, []
        for role, raw in summary.codes.items():
            table = self._table(role, summary)
            codes[role] = raw if table is None else table.take(raw)
            if table is not None and table.min(initial=0) == LEFT_OUT:
                conditions.append(codes[role] != LEFT_OUT)
        if self.groups is not None:
            codes[GROUP] = self.groups.number({role: codes.pop(role) for role in self.groups.lookup})
        if summary.amount is not None:
            conditions.append(summary.amount > 0)
        for role, lookup in self.abstentions.items():
            declines = lookup.table_for(summary.vocabularies[role].values) == 1
            codes[Role("abstained", role.model)] = declines.view(np.uint8)[summary.codes[role]]
        for role in self.score_columns:
            if (unscored := summary.unscored(role)) is not None:
                codes[Role("unscored", role.model)] = unscored.view(np.uint8)
        for role in codes if self.drops_unscored else ():
            if role.kind == "unscored":
                is_scored = codes[role] == 0 if summary.scores else ~summary.column(role).holds({True})
                conditions.append(is_scored | codes.get(Role("abstained", role.model), False))
        codes |= self._unscored_for_their_answer(codes)

        encoded = replace(summary, codes=codes)
        if self.stratum_weights is not None:
            encoded = encoded.weighted(self.stratum_weights[codes[STRATA]])
        if MARGIN not in codes and not self._leaves_deferred(summary):
            roles = [role for role in summary.scores if Role("score", role.model) in self.score_columns]
            encoded.scores = {role: self._in_class_order(encoded, role) for role in roles} | {
                role: self._of_confidence(encoded, role) for role in self.scales
            }
        kept = np.logical_and.reduce(conditions) if conditions else None
        return (encoded, None) if kept is None or kept.all() else (encoded.take(kept), kept)

    def positions_of(self, role: Role, values: Sequence[Any]) -> Ints:
        """Of some raw values of a role."""
        lookup = self.lookups.get(role) or Lookup(self.classes.keys, np.arange(len(self.classes.keys)))
        return lookup.table_for(values).astype(CODE, copy=False)

    def margins(self, encoded: Summary, role: Role) -> Summary:
        """One model's part of scores that were binned column by column, with classes as its `MARGIN`."""
        names = encoded.score_classes[role] or [""]
        positions = {
            (role.model, names[column]): position for position, column in self.score_columns[role].items()
        }
        table = np.array([positions.get(value, LEFT_OUT) for value in encoded.vocabularies[MARGIN].values])
        own = encoded.with_codes({MARGIN: table[encoded.codes[MARGIN]]})
        own = own.take(own.codes[MARGIN] != LEFT_OUT)
        own.scores = {role: _with_worst_scores(own.scores[SCORE], own.codes[MARGIN][None], own, role)}
        return own

    def against_rest(self) -> Encoding:
        """With two classes: all but the positive one, and the positive one, whose score alone is kept."""
        classes, moves = self.classes.against_rest()
        new_positions = np.array([*moves, len(classes.labels), LEFT_OUT], CODE)  # the last is at index -1
        lookups = {
            role: lookup._replace(positions=new_positions[lookup.positions]) if role.holds_classes else lookup
            for role, lookup in self.lookups.items()
        }
        assert self.classes.positive is not None
        score_columns = {
            role: {1: columns[self.classes.positive]} for role, columns in self.score_columns.items()
        }
        return replace(self, classes=classes, lookups=lookups, score_columns=score_columns)

    def _table(self, role: Role, summary: Summary) -> Ints | None:
        """The new code for each of a role's codes; None if they stay as they are."""
        if role not in self.lookups and not role.holds_classes:
            return None
        table = self.positions_of(role, summary.vocabularies[role].values)
        return None if (table == np.arange(len(table))).all() else table

    def _leaves_deferred(self, summary: Summary) -> bool:
        """Such scores have no gaps, so they need not be read if their columns are in class order."""
        if not isinstance(summary.scores, DeferredScores):
            return False
        return list(self.score_columns.get(SCORE, {}).values()) == list(range(summary.score_columns))

    def _in_class_order(self, encoded: Summary, role: Role) -> Array:
        block, columns = encoded.scores[role], self.score_columns[Role("score", role.model)]
        if list(columns.values()) != list(range(len(block))):
            block = block[list(columns.values())]
        return _with_worst_scores(block, np.array(list(columns))[:, None], encoded, role)

    def _of_confidence(self, encoded: Summary, role: Role) -> Array:
        confidence, columns = (
            as_probability(encoded.scores[role][0], self.scales[role]),
            self.score_columns[role],
        )
        block = class_probabilities(confidence, encoded.codes[Role("predicted", role.model)], columns)
        return _with_worst_scores(block, np.array([*columns] or [LEFT_OUT])[:, None], encoded, role)

    def _unscored_for_their_answer(self, codes: dict[Role, Array]) -> dict[Role, Array]:
        """The confidence in an answer that is neither of two classes says nothing of them."""
        found = {}
        for role in self.scales:
            unscored = Role("unscored", role.model)
            is_other = codes[Role("predicted", role.model)] == len(self.classes.labels)
            if self.score_columns[role] and is_other.any():
                found[unscored] = is_other | codes.get(unscored, False)
        return found


def _with_worst_scores(block: Array, scored_class: Ints, encoded: Summary, role: Role) -> Array:
    """A row that lacks a score gets the lowest there is for its own class, and the highest for others."""
    unscored = encoded.codes.get(Role("unscored", role.model))
    if unscored is None:
        return block
    worst = np.where(encoded.codes[ACTUAL] == scored_class, -np.inf, np.inf).astype(block.dtype)
    return np.where(unscored, worst, block)


def moved(entries: Summary, moves: Sequence[int], size: int) -> Summary:
    """With each class as the one of `size` new classes that it goes into."""
    new_positions = np.array([*moves, size], CODE)
    return entries.with_codes(
        {role: new_positions[own] for role, own in entries.codes.items() if role.holds_classes}
    )
