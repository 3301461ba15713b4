"""What a result is made from. Recipes can be added and saved, since no rule has run on their summaries."""

from __future__ import annotations

import math
import os
from copy import deepcopy
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple

from fourfold.errors import InputError
from fourfold.inference.question import Method
from fourfold.inference.thresholds import Goal
from fourfold.inputs.request import Request
from fourfold.inputs.source import Data, Source
from fourfold.labels.classes import merges_in
from fourfold.labels.classify import Classified, LabelOptions, classify
from fourfold.results.costs import classes_in_costs
from fourfold.summaries.bins import Limit
from fourfold.summaries.counts import Counts
from fourfold.summaries.pile import Summary
from fourfold.wording import quote

if TYPE_CHECKING:
    from fourfold.results.model import Model

FEWEST_SCORES = 1000
TOP = "top"  # the threshold that stands for the class with the highest score


@dataclass(slots=True)
class Options:
    """All options but those that name the data. They are checked as far as they can be without it."""

    labels: LabelOptions
    method: Method
    threshold: float | str | None = None
    cost: Any = None
    prevalence: Any = None
    max_scores: int | None = None

    def __post_init__(self) -> None:
        self.method.check()
        if self.cost is not None or self.prevalence is not None:
            self.cost, self.prevalence = deepcopy((self.cost, self.prevalence))
        most = self.max_scores
        if most is not None and not (isinstance(most, Integral) and most >= FEWEST_SCORES):
            raise InputError(
                f"`max_scores=` must be a whole number from {FEWEST_SCORES:,} up, not {quote(most)}."
            )
        threshold: Any = self.threshold
        if isinstance(threshold, str):
            self.goal()
        elif threshold is not None:
            threshold = threshold.item() if getattr(threshold, "shape", None) == () else threshold
            if isinstance(threshold, bool) or not isinstance(threshold, Real) or math.isnan(threshold):
                raise InputError(
                    f"`threshold=` must be a number or a goal such as 'f1', not {quote(threshold)}."
                )
            self.threshold = threshold if isinstance(threshold, int) else float(threshold)

    @property
    def limit(self) -> Limit:
        if self.threshold is None or isinstance(self.threshold, str):
            return Limit(self.max_scores)
        return Limit(self.max_scores, float(self.threshold))

    def refuse_threshold(self) -> None:
        """For a call in which every model has its predictions already."""
        if self.threshold is not None:
            raise InputError(
                "`threshold=` makes predictions from `score=`, so it does not go with `predicted=`. "
                "Leave one out."
            )

    def goal(self) -> Goal | None:
        is_goal = isinstance(self.threshold, str) and self.threshold != TOP
        return Goal.parse(str(self.threshold), self.cost is not None) if is_goal else None


@dataclass(slots=True)
class Recipe:
    summary: Summary
    source: Source
    options: Options
    collapses: tuple[dict[str, Any], ...] = ()  # the arguments of each `collapse` since

    def classified(self, summary: Summary) -> tuple[Counts, Classified]:
        """The counts of the summary, with any bins side by side, and what the rules make of them."""
        counts = summary if isinstance(summary, Counts) else summary.counts()
        scored = () if isinstance(summary, Counts) else next(filter(None, summary.classes.values()), ())
        return counts, classify(counts, self.options.labels, self.source, scored, self.mentioned)

    @property
    def mentioned(self) -> list[Any]:
        """The classes that the costs and the merges name."""
        names = classes_in_costs(self.options.cost)
        for step in self.collapses:
            merged = [old for old, _ in merges_in(step["mapping"])]
            names += [*merged, step["positive"], *classes_in_costs(step["cost"])]
        return names


class RowCount(NamedTuple):
    read: int
    used: int


Stamp = tuple[int, int] | None


def stamp(path: str) -> Stamp:
    """A file's size and time of change; None for what cannot be read twice."""
    status = os.stat(path) if os.path.isfile(path) else None
    return status and (status.st_size, status.st_mtime_ns)


def stamps_of(data: Data) -> list[tuple[str, Stamp]]:
    sources = data.files.sources if data.files else []
    paths = (os.path.abspath(each) if isinstance(each, str) and each != "-" else "" for each in sources)
    return [(path, stamp(path)) for path in paths]


class Merge(NamedTuple):
    """A `collapse`, with the model that it was called on."""

    before: Model
    mapping: Any
    positive: Any


class Origin(NamedTuple):
    """How to read the rows again."""

    data: Any
    request: Request
    sheet: str | int | None
    encoding: str | None
    stamps: list[tuple[str, Stamp]]  # of each file, from before it was read
    recipe: Recipe | None = None
    group: int | None = None  # the position of the one group that the result is of
    merges: tuple[Merge, ...] = ()
    id: str | None = None  # the column by which files were matched


@dataclass(slots=True)
class Provenance:
    """Where a result came from."""

    rows: RowCount
    columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    files: tuple[str, ...] = ()
    recipe: Recipe | None = None  # None for a part of another result, and for a validation
    origin: Origin | None = None  # None unless the rows came from a frame or files

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled result does not carry the user's rows along."""
        return Provenance, (self.rows, self.columns, self.notes, self.files, self.recipe)
