"""The training rows' classes and clusters, after the label rules."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.arrays import Array, Ints
from fourfold.errors import InputError
from fourfold.inputs.request import Request
from fourfold.inputs.roles import ACTUAL, CLUSTER
from fourfold.inputs.rows import from_columns, is_name
from fourfold.inputs.source import OpenRows
from fourfold.inputs.vectors import as_labels
from fourfold.labels.classes import Classes
from fourfold.labels.classify import classify
from fourfold.labels.encoding import LEFT_OUT
from fourfold.options import Options
from fourfold.spelling import is_fractional, key_as_typed
from fourfold.summaries.keys import renumbered
from fourfold.summaries.summarise import summarise_rows
from fourfold.summaries.summary import Summary
from fourfold.wording import quote


@dataclass(eq=False)
class Truth:
    """Rows are numbered among those that are kept."""

    classes: Classes
    kept: Ints  # where each row is in X
    actual: Ints
    unit: Ints  # what is resampled: the row's cluster, or else the row itself
    clustered: bool
    spelling: dict[int, Any]  # what the estimator calls each class that occurs: a value of y
    read: int
    notes: list[str]

    @classmethod
    def of(cls, y: Any, cluster: Any, options: Options) -> Truth:
        if is_name(y) or is_name(cluster):
            raise InputError("y and `cluster=` must be the columns themselves, not their names.")
        given = {ACTUAL: y} if cluster is None else {ACTUAL: y, CLUSTER: cluster}
        rows = from_columns(given, {ACTUAL: "y"})
        if not len(rows):
            raise InputError("There is nothing to validate: y has no rows.")
        opened = OpenRows([rows], Request(given))
        source = opened.source()._replace(doubts="pass")  # the estimator will learn whatever y holds
        found = classify(summarise_rows(rows, opened.request), options, source, opened.first_row)
        entries, is_kept = found.apply_with_mask(Summary.of_columns(rows.labels))
        if options.labels is None and (fraction := next(filter(is_fractional, found.classes.keys), None)):
            raise InputError(
                f"y has fractional numbers, such as {quote(fraction)}, but a classifier learns classes. "
                "If these are classes, list them in `labels=`."
            )
        kept = np.arange(len(rows)) if is_kept is None else np.flatnonzero(is_kept)
        raw = rows.labels[ACTUAL].used()
        positions = found.positions_of(ACTUAL, raw.values).tolist()
        spelling: dict[int, Any] = {}
        for value, position in zip(raw.values, positions, strict=True):
            if position != LEFT_OUT and (position not in spelling or value == found.classes.labels[position]):
                spelling[position] = value
        unit = np.arange(len(kept)) if cluster is None else renumbered(entries.codes[CLUSTER])[0]
        actual, spelling = entries.codes[ACTUAL].astype(np.intp), dict(sorted(spelling.items()))
        return cls(found.classes, kept, actual, unit, cluster is not None, spelling, len(rows), found.notes)

    def __len__(self) -> int:
        return len(self.actual)

    @cached_property
    def units(self) -> int:
        return int(self.unit.max()) + 1

    @property
    def noun(self) -> str:
        return "cluster" if self.clustered else "row"

    def targets(self) -> Array:
        """y with one spelling for each class, and still the user's own, which `class_weight` may name."""
        values = list(self.spelling.values())
        return np.array(values)[np.searchsorted(list(self.spelling), self.actual)]

    def positions(self, answers: Any) -> Ints:
        """The classes of an estimator's answers."""
        coded = as_labels(answers, "The estimator's prediction").used()
        known = {key_as_typed(value): position for position, value in self.spelling.items()}
        found = [known.get(key_as_typed(value), self.classes.find(value)) for value in coded.values]
        if None in found:
            raise InputError(
                f"The estimator predicted {quote(coded.values[found.index(None)])}, which is not a class "
                "of y. It must be a classifier, not a regressor or a clusterer."
            )
        positions: Ints = np.array(found, np.intp)[coded.codes]
        return positions
