"""The training rows' classes and clusters, after the label rules."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.arrays import Array, Ints
from fourfold.errors import InputError
from fourfold.inference.blocks import renumbered
from fourfold.inputs.rows import from_columns, is_name
from fourfold.inputs.source import Source
from fourfold.inputs.vectors import as_labels
from fourfold.labels.classes import Classes
from fourfold.labels.classify import LabelOptions, classify
from fourfold.labels.spelling import is_fractional, key_as_typed
from fourfold.summaries.counts import tally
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
    def of(cls, y: Any, cluster: Any, options: LabelOptions) -> Truth:
        if is_name(y) or is_name(cluster):
            raise InputError("y and `cluster=` must be the columns themselves, not their names.")
        given = {"actual": y} | ({} if cluster is None else {"cluster": cluster})
        rows = from_columns(given, {"actual": "y"})
        if not len(rows.labels["actual"]):
            raise InputError("There is nothing to validate: y has no rows.")
        keys = {role: column.used() for role, column in rows.labels.items()}
        found = classify(tally(keys), options, Source([rows], rows.columns))
        codes = {
            role: found.lookup[role][column.codes] if found.lookup else column.codes.astype(np.intp)
            for role, column in keys.items()
        }
        if options.labels is None and (fraction := next(filter(is_fractional, found.classes.keys), None)):
            raise InputError(
                f"y has fractional numbers, such as {quote(fraction)}, but a classifier learns classes. "
                "If these are classes, list them in `labels=`."
            )
        kept = np.flatnonzero(codes["actual"] >= 0)
        actual, raw = codes["actual"][kept], keys["actual"]
        spelling: dict[int, Any] = {}
        for code, value in enumerate(raw.values):
            position = int(found.lookup["actual"][code]) if found.lookup else code
            if position >= 0 and (position not in spelling or value == found.classes.labels[position]):
                spelling[position] = value
        unit = np.arange(len(kept)) if cluster is None else renumbered(codes["cluster"][kept])[0]
        spelling = dict(sorted(spelling.items()))
        return cls(found.classes, kept, actual, unit, cluster is not None, spelling, len(raw), found.notes)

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
