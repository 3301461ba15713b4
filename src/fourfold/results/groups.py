"""The groups that `by=` makes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fourfold.arrays import Floats, Ints, Mask
from fourfold.errors import InputError, UnknownNameError
from fourfold.inference.blocks import renumbered
from fourfold.inference.question import Method, Question
from fourfold.inference.shares import Shares, holm, membership
from fourfold.metrics.requests import parse_request
from fourfold.results import questions
from fourfold.results.estimate import Estimate
from fourfold.results.matrix import label_series
from fourfold.results.model import Model
from fourfold.results.tabulation import CELL
from fourfold.summaries.entries import Entries
from fourfold.wording import quote

if TYPE_CHECKING:
    import polars as pl

    from fourfold.results.evaluation import Evaluation

_GAPS = ("recall", "fpr", "detection_prevalence")
_MOST_REMEMBERED = 200


@dataclass
class GroupValues:
    """One metric for each group. An undefined value or a missing limit is NaN."""

    question: Question
    value: Floats
    low: Floats
    high: Floats
    methods: Sequence[str | None]


class Standout(NamedTuple):
    """A group whose rate differs from that of all the others together."""

    group: Any
    metric: str
    value: float
    rest: float
    p_value: float  # adjusted for the number of groups and rates


class Gap(NamedTuple):
    """The highest rate of any group less the lowest."""

    metric: str
    value: float
    low: float
    high: float
    highest: Any
    lowest: Any


class Groups(Mapping[Any, "Evaluation"]):
    """Each group's evaluation, with the classes and the threshold of the whole. Empty without `by=`."""

    def __init__(self, model: Model, method: Method, evaluation: Callable[[Model, int], Evaluation]) -> None:
        self._model, self._method, self._evaluation = model, method, evaluation
        self.level = method.level
        self._made: dict[int, Evaluation] = {}
        self._shares: dict[str, Shares] = {}
        self._names: list[Any] = []
        if model.grouping is not None:
            names = model.grouping.names
            # A group may have had only rows that were left out, or that have no weight.
            has_entries = np.bincount(model.entries.codes["group"], minlength=len(names)) > 0
            self._filled = np.flatnonzero(has_entries)
            self._rows = model.grouping.rows * has_entries
            self._names = [names[position] for position in self._filled.tolist()]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, name: Any) -> Evaluation:
        if self._model.grouping is None:
            raise UnknownNameError("There are no groups. Make them with `by=`.")
        position = self._model.grouping.position(name)
        if not self._rows[position]:
            raise UnknownNameError(f"All rows of the group {quote(name)} were left out, or have no weight.")
        found = self._made.get(position)
        if found is None:
            order, starts = self._sorted
            part = self._model.part(order[starts[position] : starts[position + 1]])
            found = self._evaluation(part, int(self._rows[position]))
            if len(self) <= _MOST_REMEMBERED:
                self._made[position] = found
        return found

    def __repr__(self) -> str:
        from fourfold.views.terminal import groups_text

        return groups_text(self)

    @property
    def rows(self) -> dict[Any, int]:
        return dict(zip(self, self._rows[self._filled].tolist(), strict=True)) if self else {}

    @property
    def usual_metrics(self) -> list[str]:
        if self._model.decision is None:
            return ["roc_auc" if self._model.classes.positive is not None else "roc_auc[macro]"]
        return ["accuracy"] if self._model.classes.positive is None else [*_GAPS, "precision", "accuracy"]

    def metric(self, name: str, **arguments: Any) -> dict[Any, Estimate]:
        """One metric for each group. It takes what `Evaluation.metric` does."""
        return {group: result.metric(name, **arguments) for group, result in self.items()}

    def defined(self, text: str) -> Mask:
        """Which groups have the rows that a metric needs."""
        if self._is_share(self._question(text)):
            return self._shares_of(text).whole > 0
        metric, arguments = parse_request(text)
        return ~np.isnan([result.metric(metric, **arguments).value for result in self.values()])

    def column(self, text: str, only: Sequence[int] | None = None) -> GroupValues:
        """A metric such as "recall" or "f1[macro]". Plain shares of rows are computed all at once.

        With `only`, it is for the groups at these positions.
        """
        chosen = list(range(len(self)) if only is None else only)
        metric, arguments = parse_request(text)
        question, model = self._question(text), self._model
        plain = model.same_data is None and "cluster" not in model.entries.codes and not model.moves(question)
        if (
            plain
            and self._method.interval is None
            and "interval" not in arguments
            and self._is_share(question)
        ):
            shares = self._shares_of(text)
            with np.errstate(divide="ignore", invalid="ignore"):
                values, bounds = shares.values, shares.bounds(self._method)
            methods = [bounds.method if defined else None for defined in (shares.whole[chosen] > 0).tolist()]
            return GroupValues(question, values[chosen], bounds.low[chosen], bounds.high[chosen], methods)
        each = [self[self._names[at]].metric(metric, **arguments) for at in chosen]
        value, low, high = np.array([(e.value, e.low, e.high) for e in each]).reshape(-1, 3).T
        return GroupValues(question, value, low, high, [e.method for e in each])

    def to_frame(self, metrics: Sequence[str] | None = None) -> pl.DataFrame:
        """A row for each group and metric: `group`, `rows`, `metric`, `value`, `low` and `high`."""
        import polars as pl

        if not self:
            raise InputError("There are no groups. Make them with `by=`.")
        names = {"group": label_series([*map(joined, self)]), "rows": self._rows[self._filled]}
        return pl.concat(
            pl.DataFrame({**names, "metric": text, "value": each.value, "low": each.low, "high": each.high})
            for text in ([metrics] if isinstance(metrics, str) else metrics or self.usual_metrics)
            for each in [self.column(text)]
        )

    def cells(self) -> Iterator[tuple[Any, Any, Any, float]]:
        """Group, actual class, predicted class and amount, for each cell that is not empty."""
        grouping, classes = self._model.grouping, self._model.classes
        if grouping is None or self._model.decision is None:
            return
        table, names = self._model.cells.cells(("group", *CELL)), [*classes.labels, classes.other]
        columns = (each.tolist() for each in (*table.codes.values(), table.filled(table.amount)))
        for group, actual, predicted, amount in zip(*columns, strict=True):
            yield grouping.names[group], names[actual], names[predicted], amount

    def standouts(self) -> list[Standout]:
        """The groups whose rates really differ from the rest, the clearest first."""
        if len(self) < 2 or self._model.decision is None:
            return []
        rates = ["accuracy"] if self._model.classes.positive is None else ["recall", "fpr"]
        with np.errstate(divide="ignore", invalid="ignore"):
            values = np.array([self._shares_of(rate).values for rate in rates])
            rest, p_values = np.array([self._shares_of(rate).against_rest() for rate in rates]).transpose(
                1, 0, 2
            )
        # Two groups differ from each other in one test, not two.
        adjusted = holm(p_values[:, :1].ravel()).repeat(2) if len(self) == 2 else holm(p_values.ravel())
        found = np.flatnonzero(adjusted < 1 - self._method.level)
        found = found[adjusted[found].argsort(kind="stable")]
        return [
            Standout(
                self._names[i % len(self)],
                rates[i // len(self)],
                *map(float, (values.flat[i], rest.flat[i], adjusted[i])),
            )
            for i in found.tolist()
        ]

    def gaps(self) -> list[Gap]:
        """In recall, false positive rate and selection rate; without a positive class, in accuracy."""
        if len(self) < 2 or self._model.decision is None:
            return []
        found = []
        for rate in ("accuracy",) if self._model.classes.positive is None else _GAPS:
            shares = self._shares_of(rate)
            if np.count_nonzero(shares.whole) > 1:
                with np.errstate(divide="ignore", invalid="ignore"):
                    values, limits = shares.values, shares.gap(self._method)
                top, bottom = int(np.nanargmax(values)), int(np.nanargmin(values))
                found.append(
                    Gap(
                        rate,
                        float(values[top] - values[bottom]),
                        *limits,
                        self._names[top],
                        self._names[bottom],
                    )
                )
        return found

    def _question(self, text: str) -> Question:
        metric, arguments = parse_request(text)
        arguments.pop("interval", None)
        label, average = arguments.pop("label", None), arguments.pop("average", None)
        return questions.one(self._model.classes, metric, label, average, arguments)

    def _is_share(self, question: Question) -> bool:
        return self._model.decision is not None and membership(question, *np.zeros((2, 1), int)) is not None

    def _shares_of(self, text: str) -> Shares:
        if text not in self._shares:
            question = self._question(text)
            model = self._model.for_metric(question.metric)
            cells = model.cells
            if model.shares is not None and model.moves(question):
                cells = _at_prevalence(cells, model.shares)
            with np.errstate(divide="ignore", invalid="ignore"):
                each = Shares.of(question, cells, len(self._rows), self._method)
            self._shares[text] = Shares(*(a[self._filled] for a in (each.part, each.whole, each.rows)))
        return self._shares[text]

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        """The entries in group order, and where each group starts."""
        group = self._model.entries.codes["group"]
        order = group.astype(np.min_scalar_type(len(self._rows))).argsort(kind="stable")
        return order, np.append(0, np.bincount(group, minlength=len(self._rows)).cumsum())


def _at_prevalence(cells: Entries, shares: Floats) -> Entries:
    """Each group weighted to these shares of the classes. One that lacks a class is left out."""
    group, actual, amount = cells.codes["group"], cells.codes["actual"], cells.filled(cells.amount)
    stratum, strata = renumbered(group * len(shares) + actual)
    scale = shares[actual] * np.bincount(group, amount)[group] / np.bincount(stratum, amount)[stratum]
    group_of_stratum = np.zeros(strata, np.intp)
    group_of_stratum[stratum] = group
    has_every_class = np.bincount(group_of_stratum) == np.count_nonzero(shares)
    weighted = replace(cells, weight=amount * scale, squares=cells.filled(cells.variance) * scale**2)
    return weighted.take(has_every_class[group])


def joined(name: Any) -> Any:
    """A group's name as one value, also where several columns make it."""
    return " / ".join(map(str, name)) if isinstance(name, tuple) else name
