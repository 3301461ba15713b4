"""Evaluating rows that come a batch at a time."""

import os
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import partial
from threading import RLock
from typing import Any

from fourfold.analysis.prepare import goal_of
from fourfold.analysis.recipe import Recipe, RecipeSum
from fourfold.containers import from_tensor
from fourfold.entrances.backlog import AnswerBacklog, ScoreBacklog, are_few_integers, precision_of_table
from fourfold.entrances.road import open_rows, recipe_of, with_found_count
from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL, PREDICTED, UNSCORED
from fourfold.inputs.source import SAVED_EXTENSION, Data, OpenRows, is_saved
from fourfold.labels import rules
from fourfold.labels.classify import refuse_unlisted
from fourfold.labels.columns import Columns
from fourfold.labels.meaning import named_values, read_answers
from fourfold.options import Options
from fourfold.results.building import result_of
from fourfold.results.evaluation import Evaluation
from fourfold.spelling import NA_WORDS, caseless, key_of, plain
from fourfold.storage.writing import target_of, write_whole
from fourfold.summaries.summary import Vocabulary
from fourfold.tasks import TASKS
from fourfold.wording import quote, require_choice


class Accumulator:
    """Takes rows batch by batch, and gives what one call to `evaluate` on all of them would.

    The options are those of `evaluate`, or with `task=` those of "masks", "spans", "boxes" or "multilabel".
    Scores are kept exactly unless `max_scores=` limits how many
    distinct ones may be; past that, they go into bins. Accumulators can be pickled, added with `+`, and
    updated from several threads.
    """

    def __init__(
        self,
        *,
        task: str | None = None,
        labels: Any = None,
        positive: Any = None,
        threshold: float | str | None = None,
        iou: float | None = None,
        match: str | None = None,
        cost: Any = None,
        prevalence: Any = None,
        sizes: Any = None,
        background: Any = None,
        ignore: Any = None,
        answers: Any = None,
        abstain: Any = None,
        direction: Any = None,
        logits: Any = None,
        missing: str | None = None,
        case: str | None = None,
        na: str | None = None,
        level: float = Options.level,
        seed: int = Options.seed,
        max_scores: int | None = None,
    ) -> None:
        require_choice("task", task, tuple(filter(None, TASKS)))
        self._options = Options.among(locals())
        TASKS[task].check(self._options)
        goal_of(self._options)
        own = self._options
        self._listed = {
            *map(key_of, [*own.listed, *own.names_of_codes, *(own.ignore or ())] if own.listed else ())
        }
        self._lock = RLock()
        self.reset()

    def reset(self) -> None:
        """Forget the rows, and keep the options."""
        with self._lock:
            self._total: RecipeSum | None = None
            self._backlog: AnswerBacklog | ScoreBacklog | None = None  # for batches like the last one

    def update(
        self,
        data: Any = None,
        *,
        actual: Any = None,
        predicted: Any = None,
        score: Any = None,
        confidence: Any = None,
        count: Any = None,
        weight: Any = None,
        by: Any = None,
        cluster: Any = None,
        strata: Any = None,
        fold: Any = None,
    ) -> None:
        """Add a batch, given as to `evaluate`. Every batch needs the same kinds of column.

        Raises:
            InputError: The batch is bad whatever comes later. Nothing of it has been added.
        """
        is_bare = data is confidence is count is weight is by is cluster is strata is fold is None
        if is_bare and self._backlog is not None:
            actual, predicted = from_tensor(actual), from_tensor(predicted)
            if self._put_off(actual, predicted, score):
                return
        recipe = self._screened(data, locals())
        with self._lock:  # only for the adding, so that threads count their batches side by side
            self._add(recipe)
            if is_bare and self._backlog is None:
                self._backlog = self._backlog_for(predicted, score)

    def result(self) -> Evaluation:
        """The evaluation of all rows so far. More batches may follow."""
        result: Evaluation = result_of(self._recipe())
        return result

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .fourfold file. No rule runs until it is loaded, so it may hold any share of the rows."""
        from fourfold.storage.archive import archive_of

        if not is_saved(path):
            raise InputError(
                f"{quote(path)} must end in {SAVED_EXTENSION}. For a report, save the `result()`."
            )
        write_whole(target_of(path, ()), [archive_of(self._recipe())])

    def __add__(self, other: Accumulator | int) -> Accumulator:
        if not isinstance(other, Accumulator) and other != 0:  # 0 is where sum() starts
            return NotImplemented
        total = copy(self)
        if isinstance(other, Accumulator):
            other = copy(other)
            total._options = self._options.plus(other._options)
            if other._total is not None:
                total._add(replace(other._recipe(), options=total._options))
        return total

    __radd__ = __add__

    def __copy__(self) -> Accumulator:
        twin = Accumulator.__new__(Accumulator)
        with self._lock:
            self._count_waiting()
            total = self._total and replace(self._total, merger=self._total.merger.copy())
            twin.__setstate__(vars(self) | {"_total": total, "_backlog": None})
        return twin

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            if self._total is not None:
                self._recipe()  # one summary travels faster than many
            return vars(copy(self)) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=RLock())

    def __repr__(self) -> str:
        with self._lock:
            self._count_waiting()
            return f"<Accumulator of {0 if self._total is None else self._total.merger.rows:,} rows>"

    def _add(self, recipe: Recipe) -> None:
        self._total = RecipeSum.of(recipe) if self._total is None else self._total.plus(recipe)

    def _recipe(self) -> Recipe:
        with self._lock:
            self._count_waiting()
            if self._total is None:
                raise InputError("There is nothing to evaluate. Add a batch with `update` first.")
            return self._total.recipe()

    def _screened(self, data: Any, columns: Mapping[str, Any]) -> Recipe:
        """The recipe of one batch."""
        options = self._options.with_data(columns)
        task = TASKS[options.task]
        with Data(data) as opened:
            task.check(options)
            rows = open_rows(opened, options)
            recipe = recipe_of(rows, options)
            if data is not None:
                rows, recipe = with_found_count(
                    rows, recipe, options, partial(open_rows, opened), is_batch=True
                )
            recipe = replace(recipe, options=self._options)
            if task.screens_batches:
                self._screen(recipe, rows)
        return recipe

    def _backlog_for(self, predicted: Any, score: Any) -> AnswerBacklog | ScoreBacklog | None:
        """For later batches like one that was just accepted."""
        if self._options.task is not None:
            return None
        if score is None:
            return AnswerBacklog()
        precision = precision_of_table(score)
        if precision is None or predicted is not None or self._options.max_scores:  # bins may refuse a batch
            return None
        return ScoreBacklog(score.shape[1], precision)

    def _put_off(self, actual: Any, predicted: Any, score: Any) -> bool:
        """Whether the batch is sure to be accepted, and now waits to be added with others."""
        if not are_few_integers(actual) or (self._listed and not self._listed.issuperset(actual.tolist())):
            return False
        with self._lock:
            backlog = self._backlog  # None if another thread has just reset it
            if backlog is None or not backlog.takes(len(actual), predicted, score):
                return False
            if not backlog.has_room(len(actual)):
                self._count_waiting()
            return backlog.keep(actual, predicted, score)

    def _count_waiting(self) -> None:
        if self._backlog is not None and (batch := self._backlog.as_one()):
            self._add(self._screened(None, batch))
            self._backlog.clear()

    def _screen(self, recipe: Recipe, rows: OpenRows) -> None:
        """Apply now the rules that no later batch could satisfy, so that one bad batch spoils nothing."""
        summary, missing, listed = recipe.summary, self._options.missing, self._listed
        has_gaps = summary.unscored() is not None
        for role, (values, order) in summary.vocabularies.items():
            if type(values) is not range and not role.is_from_binning:
                # A list of tensors would keep them all alive, each as a class of its own.
                summary.vocabularies[role] = own = Vocabulary([*map(_settled, values)], order)
                has_gaps |= role == PREDICTED and None in map(key_of, own.values)
        has_unlisted = listed and not listed.issuperset(map(key_of, summary.column(ACTUAL).used().values))
        if not (has_gaps or has_unlisted):
            return
        options = self._options
        columns = Columns(summary.without_scores(mark_unscored=True), recipe.source, options, rows.first_row)
        ignored = [*(options.ignore or ()), *named_values(options.ignore, options)]
        unknown = {key for key in columns.occurring(ACTUAL) if key is None or caseless(key) in NA_WORDS}
        columns.leave_out(ACTUAL, unknown | columns.named(ACTUAL, ignored).keys(), cause="no truth")
        if not columns.occurring(ACTUAL):
            return
        read_answers(columns, options)
        if missing is None:
            for role in [*columns.predictions, *columns.counts.codes.keys() & {UNSCORED}]:
                rules.settle_missing(columns, role, None)
        if listed:
            known = {*map(caseless, listed)}
            outside = {key for key in columns.occurring(ACTUAL) if caseless(key_of(key)) not in known}
            refuse_unlisted(columns, outside, options)


def _settled(value: Any) -> Any:
    value = plain(value)
    return None if value != value else value  # NaN is not equal to the NaN of another batch
