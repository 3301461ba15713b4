"""Rows that are read again, with the classes and the answers that a result gave them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fourfold.analysis.decisions import TopClass
from fourfold.analysis.record import MOST_CHANGED, Analysis, ChangedRows, RowSource
from fourfold.arrays import Array, Floats, Ints
from fourfold.inputs.precision import in_one_type
from fourfold.inputs.roles import ACTUAL, GROUP, PREDICTED, Role
from fourfold.inputs.rows import Rows
from fourfold.inputs.source import OpenRows
from fourfold.labels.encoding import moved
from fourfold.summaries.summarise import entry_for_each_row
from fourfold.summaries.summary import Summary

CHANGES = ("fixed", "broken")
_MOST_SEARCHED = 1_000_000  # rows, for those that a report on a comparison lists

_ODD = np.uint64(0x9E3779B97F4A7C15)  # multiplying by it scatters small numbers


class Answered(NamedTuple):
    """Those rows of a batch that a result counted."""

    kept: Ints  # their positions in the batch
    entries: Summary  # encoded, with the scores as the result holds them
    actual: Ints  # after any `collapse`, like the answers
    answers: list[Ints]  # of each model; an abstention is `(other)`


def answered(rows: Rows, source: RowSource, models: Sequence[str]) -> Answered:
    """At the thresholds that the result shows, which for a tuned one is the best on all rows."""
    each = [source.predictions[name].same_data or source.predictions[name].on_all_rows for name in models]
    raw = entry_for_each_row(rows, source.origin.request)
    held = each[0].entries
    if held.bins is None:  # another file's scores may have been wider
        for role in raw.scores.keys() - source.encoding.scales.keys():
            if not source.encoding.conversion.converts(role):
                widened, _ = in_one_type([raw.scores[role], held.scores[role][:, :0]])
                raw.scores = {**raw.scores, role: widened}
        exact, kept = source.encoding.apply_with_mask(raw)
        entries = exact
    else:
        raw.scores = held.bins.conversion.for_bins(raw.scores)
        exact, kept = source.encoding.apply_with_mask(raw)
        floored = {role: held.bins.floor(block) for role, block in raw.scores.items()}
        entries = source.encoding.apply(replace(raw, scores=floored))
    actual, answers = entries.codes[ACTUAL], []
    for own in each:
        # The top class is that of the exact scores, but a threshold is an edge of their bins.
        decided = _collapsed(own.decide(exact if isinstance(own.decision, TopClass) else entries), source)
        actual = decided.codes[ACTUAL]
        answers.append(decided.codes[PREDICTED])
    return Answered(np.arange(len(raw)) if kept is None else np.flatnonzero(kept), entries, actual, answers)


def change_of_each(actual: Ints, before: Ints, after: Ints) -> Ints:
    """Each row's index in `CHANGES`, or -1 if both answers are right or both are wrong."""
    was_right, is_right = before == actual, after == actual
    return np.where(was_right == is_right, -1, was_right)


def first_changed_rows(
    analysis: Analysis, rows: OpenRows, ids: Array | None = None
) -> dict[tuple[str, str], ChangedRows]:
    """What a report on a comparison lists. It is found while the rows are open, unless that would be slow."""
    source = analysis.row_source
    models = [name for name, each in analysis.predictions.items() if each.decision is not None]
    if source is None or analysis.rows.read > _MOST_SEARCHED or analysis.first.decision is None:
        return {}
    part = rows.parts[0]
    if len(rows.parts) > 1 or part.first_number is None:  # a row's number would not say where it is
        return {}
    grouping, none = analysis.first.grouping, np.zeros(0, np.int64)
    room = MOST_CHANGED * (1 if grouping is None else len(grouping.names))
    found: dict[tuple[str, str], tuple[Ints, Ints]] = {
        (name, change): (none, none) for name in models[1:] for change in CHANGES
    }

    def visit(some: Rows, positions: Ints) -> bool:
        batch = answered(some, source, models)
        groups = batch.entries.codes.get(GROUP, np.zeros(len(batch.kept), np.int64))
        for name, answers in zip(models[1:], batch.answers[1:], strict=True):
            changes = change_of_each(batch.actual, batch.answers[0], answers)
            for index, change in enumerate(CHANGES):
                new = np.flatnonzero(changes == index)
                places = np.append(found[name, change][0], positions[batch.kept[new]])
                own_groups = np.append(found[name, change][1], groups[new])
                is_early = _rank_within(own_groups) < MOST_CHANGED
                found[name, change] = places[is_early], own_groups[is_early]
        return all(len(places) == room for places, _ in found.values())

    part.scan(visit)
    return {
        key: ChangedRows(places + part.first_number if ids is None else ids[places], groups, ids is not None)
        for key, (places, groups) in found.items()
    }


def _rank_within(groups: Ints) -> Ints:
    """How many earlier items are in each one's group."""
    order, rank = groups.argsort(kind="stable"), np.empty(len(groups), np.intp)
    rank[order] = np.arange(len(groups)) - groups[order].searchsorted(groups[order])
    return rank


class Checksum:
    """Sums that change with any row's class, answer, group, amount or score, but not with the rows' order."""

    def __init__(self, source: RowSource, models: Sequence[str]) -> None:
        self._source, self._each = source, [source.predictions[name].on_all_rows for name in models]
        self._sums: Floats | float = 0

    def add(self, batch: Answered) -> None:
        sums = []
        for own, answers in zip(self._each, batch.answers, strict=True):
            sums.append(_sum(batch.entries, batch.actual, answers))
            if own.scores is not None:
                sums += [
                    _sum_of_scores(batch.entries, own.scores.role, at) for at in own.scores.columns.values()
                ]
        self._sums = self._sums + np.array(sums)

    def matches_the_result(self) -> bool:
        sums = []
        for own in self._each:
            decided = _collapsed((own.same_data or own).decide(own.entries), self._source)
            sums.append(_sum(decided, decided.codes[ACTUAL], decided.codes[PREDICTED]))
            for position in own.scores.columns if own.scores else ():
                assert own.scores is not None
                scores = own.scores.of_class(position)
                sums.append(_sum_of_scores(scores.entries, scores.role, scores.columns[position]))
        return bool(np.allclose(self._sums, sums, rtol=1e-12, atol=0))


def _collapsed(entries: Summary, source: RowSource) -> Summary:
    for moves, size in source.moves:
        entries = moved(entries, moves, size)
    return entries


def _sum_of_scores(entries: Summary, role: Role, column: int) -> float:
    # How probabilities near 0 and 1 are kept apart depends on the other rows, but their log odds do not.
    scores = entries.scores.get(Role("log_odds", role.model), entries.scores[role])[column]
    bits = np.add(scores, 0, dtype=float).view(np.uint64)  # adding 0 makes -0.0 plain
    if scores.dtype.kind in "iu":  # a float loses the last digits of a large integer
        bits = bits + np.where(np.abs(scores) > 2**53, scores, 0).astype(np.uint64) * _ODD
    return _sum(entries, entries.codes[ACTUAL], bits)


def _sum(entries: Summary, *columns: Array) -> float:
    """Of each entry's amount times a number from 1 to 2, which is a hash of its group and these columns."""
    hashes = np.zeros(len(entries), np.uint64)
    for column in (*columns, np.asarray(entries.codes.get(GROUP, 0))):
        hashes ^= column.astype(np.uint64)
        for _ in range(2):
            hashes = (hashes ^ (hashes >> np.uint64(31))) * _ODD + _ODD
    return float((entries.filled(entries.amount) * (1 + (hashes >> np.uint64(11)) / 2**53)).sum())
