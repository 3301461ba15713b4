"""Evaluating rows that come a batch at a time."""

from __future__ import annotations

import os
from copy import copy
from threading import RLock
from typing import Any

import numpy as np

from fourfold.arrays import Array
from fourfold.errors import InputError
from fourfold.inference.question import Method
from fourfold.inputs.coded import Coded, encode
from fourfold.inputs.names import NA_WORDS
from fourfold.inputs.source import Data, Source
from fourfold.inputs.vectors import from_tensor
from fourfold.labels import rules
from fourfold.labels.classify import LabelOptions, refuse_unlisted
from fourfold.labels.columns import Columns
from fourfold.labels.spelling import folded, key_of, plain
from fourfold.results.evaluate import request_for, result_of, result_of_found
from fourfold.results.evaluation import Evaluation
from fourfold.results.merging import Shard, agreed, joined, pile_for
from fourfold.results.recipe import Options, Recipe
from fourfold.summaries.counts import Counts, tally
from fourfold.summaries.pile import Pile, Summary
from fourfold.summaries.summarise import summarise

_FEW_ROWS, _MOST_WAITING = 4096, 128


class Accumulator:
    """Takes rows batch by batch, and gives what one call to `evaluate` on all of them would.

    The options are those of `evaluate`. Scores are kept exactly unless `max_scores=` limits how many
    distinct ones may be; past that, they go into bins. Accumulators can be pickled, added with `+`, and
    updated from several threads.
    """

    def __init__(
        self,
        *,
        labels: Any = None,
        positive: Any = None,
        threshold: float | str | None = None,
        cost: Any = None,
        prevalence: Any = None,
        missing: str | None = None,
        case: str | None = None,
        na: str | None = None,
        level: float = 0.95,
        seed: int = 0,
        max_scores: int | None = None,
    ) -> None:
        of_labels = LabelOptions(labels, positive, missing, case, na)
        self._options = Options(of_labels, Method(level, seed), threshold, cost, prevalence, max_scores)
        self._listed = {key_of(label) for label in of_labels.labels or ()}
        self._lock = RLock()
        self.reset()

    def reset(self) -> None:
        """Forget the rows, and keep the options."""
        with self._lock:
            self._pile, self._source = pile_for(self._options), Source()
            self._waiting: list[tuple[Array, Array]] = []
            self._takes_any_integers = False
            self._has_named_columns = False  # whether a batch has named its predictions or its scores

    def update(
        self,
        data: Any = None,
        *,
        actual: Any = None,
        predicted: Any = None,
        score: Any = None,
        count: Any = None,
        weight: Any = None,
        by: Any = None,
        cluster: Any = None,
    ) -> None:
        """Add a batch, given as to `evaluate`. Every batch needs the same kinds of column.

        Raises:
            InputError: The batch is bad whatever comes later. Nothing of it has been added.
        """
        options = self._options
        is_bare = data is score is count is weight is by is cluster is None
        if (
            is_bare
            and self._takes_any_integers
            and self._put_off(from_tensor(actual), from_tensor(predicted))
        ):
            return
        request = request_for(actual, predicted, score, options).add(count, weight, by, cluster)
        with Data(data) as rows:
            source = rows.source(request.given)
            summary = summarise(source, request, options.limit)
            self._screen(summary, source)
        with self._lock:  # only for the adding, so that threads count their batches side by side
            whole = self._source if data is None else self._joined(source.detached())
            self._pile.add(summary)
            self._source, self._takes_any_integers = whole, is_bare and not self._listed
            self._has_named_columns |= predicted is not None or score is not None

    def result(self) -> Evaluation:
        """The evaluation of all rows so far. More batches may follow."""
        recipe = self._shard().recipe
        return result_of(recipe) if self._has_named_columns else result_of_found(recipe)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .fourfold file. No rule runs until it is loaded, so it may hold any share of the rows."""
        from fourfold.views.output import save_shard

        save_shard(self._shard(), path)

    def __add__(self, other: Accumulator | int) -> Accumulator:
        if not isinstance(other, Accumulator) and other != 0:  # 0 is where sum() starts
            return NotImplemented
        total = copy(self)
        if not isinstance(other, Accumulator):
            return total
        other = copy(other)
        total._options = agreed(self._options, other._options)
        total._pile.limit = pile_for(total._options).limit
        total._has_named_columns |= other._has_named_columns
        if other._pile.parts:
            total._source = total._joined(other._source)
            total._pile.add(other._pile.total())
        return total

    __radd__ = __add__

    def __copy__(self) -> Accumulator:
        twin = Accumulator.__new__(Accumulator)
        with self._lock:
            twin.__setstate__(vars(self) | {"_pile": self._counted().copy(), "_waiting": []})
        return twin

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            if self._pile.parts:
                self._counted().total()  # one summary travels faster than many
            return vars(copy(self)) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=RLock())

    def __repr__(self) -> str:
        with self._lock:
            return f"<Accumulator of {self._counted().rows:,} rows>"

    def _shard(self) -> Shard:
        with self._lock:
            if not self._pile.parts:
                raise InputError("There is nothing to evaluate. Add a batch with `update` first.")
            return Shard(Recipe(self._counted().total(), self._source, self._options))

    def _put_off(self, actual: Any, predicted: Any) -> bool:
        """A few integers break no rule, and many such batches are counted in the time of one."""
        if not (
            type(actual) is type(predicted) is np.ndarray
            and actual.dtype.kind == predicted.dtype.kind == "i"
            and actual.shape == predicted.shape == (actual.size,)
            and actual.size <= _FEW_ROWS
        ):
            return False
        with self._lock:
            if not self._takes_any_integers:  # another thread has just reset it
                return False
            self._waiting.append((actual.copy(), predicted.copy()))
            if len(self._waiting) == _MOST_WAITING:
                self._counted()
        return True

    def _counted(self) -> Pile:
        if self._waiting:
            actual, predicted = map(np.concatenate, zip(*self._waiting, strict=True))
            self._pile.add(tally({"actual": encode(actual), "predicted": encode(predicted)}))
            self._waiting = []
        return self._pile

    def _joined(self, source: Source) -> Source:
        return joined(self._source, source) if self._pile.parts else source

    def _screen(self, summary: Summary, source: Source) -> None:
        """Apply now the rules that no later batch could satisfy, so that one bad batch spoils nothing."""
        options, listed = self._options.labels, self._listed
        doubtful = not isinstance(summary, Counts) and summary.unscored is not None
        for role, column in summary.keys.items():
            if type(column.values) is not range:
                # A list of tensors would keep them all alive, each as a class of its own.
                summary.keys[role] = column = Coded(
                    [*map(_settled, column.values)], column.codes, column.order
                )
                doubtful |= role == "predicted" and None in map(key_of, column.values)
        if not (doubtful or (listed and not listed.issuperset(map(key_of, summary.keys["actual"].values)))):
            return
        columns = Columns(summary if isinstance(summary, Counts) else summary.counts(), source)
        unknown = {key for key in columns.occurring("actual") if key is None or folded(key) in NA_WORDS}
        columns.leave_out("actual", unknown)
        if options.missing is None:
            for role in columns.predictions:
                rules.settle_missing(columns, role, None)
            if not isinstance(summary, Counts) and summary.unscored is not None:
                rules.settle_unscored(columns, None)
        if listed:
            known = {*map(folded, listed)}
            outside = {key for key in columns.occurring("actual") if folded(key_of(key)) not in known}
            refuse_unlisted(columns, outside)


def _settled(value: Any) -> Any:
    value = plain(value)
    return None if value != value else value  # NaN is not equal to the NaN of another batch
