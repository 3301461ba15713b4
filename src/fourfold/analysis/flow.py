"""What became of the rows that were read, as the flow diagram of STARD 2015 counts them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fourfold.analysis.record import Analysis
from fourfold.inputs.roles import ACTUAL, CLUSTER, PREDICTED


class Stage(NamedTuple):
    rows: int
    clusters: int | None  # None without `cluster=`


class Flow(NamedTuple):
    """The stages after `read` add up to it. A cluster is analysed if any of its rows is."""

    read: Stage
    excluded: Stage
    indeterminate: Stage  # the abstentions
    analysed: Stage
    causes: Mapping[str, int]  # the excluded rows: "ignored", "no truth" and "no answer"
    positives: int | None  # the analysed rows of the positive class
    unusable: int  # the analysed rows whose answer is missing or is none of the classes


def exclusions_of(analysis: Analysis) -> dict[str, int]:
    """The rows that were left out, by cause."""
    (read, used), encoding = analysis.rows, analysis.encoding
    if read == used:
        return {}
    causes = {"no truth": read - used} if encoding is None else encoding.exclusions
    return {cause: rows for cause, rows in causes.items() if rows}


def flow_of(analysis: Analysis) -> Flow:
    """Of one model. In cross-validation, a case counts each time that it is repeated."""
    first, (read, used) = analysis.first, analysis.rows
    answered = first if first.folds is None else first.folds.predictions
    rows = read, read - used, first.abstentions, used - first.abstentions
    clusters: tuple[int | None, ...] = (None,) * 4
    if CLUSTER in answered.entries.codes:
        kept, analysed = (each.entries.distinct_codes(CLUSTER) for each in (answered.on_all_rows, answered))
        everyone = kept if read == used else _clusters_read(analysis)
        clusters = everyone, everyone - kept, kept - analysed, analysed
    entries, positive = answered.entries, first.classes.positive
    positives = None if positive is None else int(entries.rows_in(entries.codes[ACTUAL] == positive) + 0.5)
    unusable = 0
    if answered.decision is not None:
        answers = (answered.same_data or answered).answers
        unusable = int(answers.rows_in(answers.codes[PREDICTED] == len(first.classes.labels)) + 0.5)
    at_read, excluded, indeterminate, in_table = map(Stage, rows, clusters, strict=True)
    return Flow(at_read, excluded, indeterminate, in_table, exclusions_of(analysis), positives, unusable)


def _clusters_read(analysis: Analysis) -> int:
    """The rules number every cluster that was read, also one whose rows were all left out."""
    if analysis.encoding is None or CLUSTER not in analysis.encoding.lookups:
        return analysis.first.on_all_rows.entries.distinct_codes(CLUSTER)
    lookup = analysis.encoding.lookups[CLUSTER]
    if analysis.recipe is None:
        return len(set(lookup.positions.tolist()))
    return len(np.unique(lookup.positions[analysis.recipe.summary.codes[CLUSTER]]))
