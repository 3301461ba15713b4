"""From a table of counts to an evaluation, by the path that rows with `count=` take."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis.record import RowCount
from fourfold.arrays import Floats
from fourfold.entrances.road import recipe_of
from fourfold.errors import InputError
from fourfold.inputs.amounts import MOST_ROWS
from fourfold.inputs.coded import Coded
from fourfold.inputs.printout import Printout
from fourfold.inputs.request import Request
from fourfold.inputs.roles import ACTUAL, COUNT, PREDICTED, STRATA, WEIGHT
from fourfold.inputs.rows import Rows
from fourfold.inputs.source import OpenRows
from fourfold.labels.classes import Classes
from fourfold.labels.doubts import MARKERS
from fourfold.options import Options
from fourfold.results.evaluation import Evaluation
from fourfold.spelling import answer_pair, caseless, key_of, plain
from fourfold.tasks.task import Task
from fourfold.wording import counted, listing, quote, require_choice

_ROUNDING = 0.021  # how far rounded shares may be from adding up to 1


def four_counts(counts: dict[str, Any]) -> Printout:
    counts = {name: plain(count) for name, count in counts.items()}
    for name, count in counts.items():
        if isinstance(count, bool) or not isinstance(count, int | float) or not 0 <= count < math.inf:
            raise InputError(f"`{name}=` is a count, so it must be a number from 0 up, not {quote(count)}.")
        _require_countable(count)
    cells = np.array([[counts["tn"], counts["fp"]], [counts["fn"], counts["tp"]]], float)
    return Printout(cells, rows="actual", outcomes=True)


def _negative_and_positive(options: Options) -> list[Any]:
    """Codes stand for their names where only they show which class is positive."""
    positive, keys = plain(options.positive), [*map(key_of, options.listed or ())]
    goes_by_names = answer_pair(keys or [None]) or key_of(positive) in keys
    labels = options.listed if goes_by_names else options.column_labels
    if labels is None:
        if positive is None:
            return ["negative", "positive"]
        key = key_of(positive)
        if key is None:
            raise InputError("`positive=` is blank.")
        pair = answer_pair([key])
        if pair is None:
            return [f"not {positive}", positive]
        other = pair[pair[0] == key]
        return [type(positive)(other) if isinstance(positive, int) else str(other), positive]
    if len(labels) != 2:
        raise InputError(f"Four counts have two classes, but `labels=` names {len(labels):,}.")
    classes = Classes(labels, [*map(key_of, labels)])
    if positive is None:
        pair = answer_pair(classes.keys)
        if pair is None:
            raise InputError(f"Say which class is positive with `positive=`: {listing(labels, joiner='or')}.")
        positive = pair[1]
    at = classes.position(positive, "`positive=`")
    return [labels[1 - at], labels[at]]


def of_table(
    table: Printout,
    rows: str | None,
    options: Options,
    no_intervals: str | None = None,
    *,
    text: bool = False,
    paths: tuple[str, ...] = (),
) -> Evaluation:
    """With `text`, a label's type is read from its spelling, as in a text file.

    `no_intervals` is the reason, if the cells are known not to count rows.
    """
    if table.outcomes:  # such counts have no rows, and no names for their classes
        names = _negative_and_positive(options)
        table, rows = replace(table, row_labels=names, column_labels=names, positive=names[1]), None
    table = _with_actual_rows(table, rows)
    notes = list(table.notes)
    actual, predicted = _names(table, options, notes)
    if options.positive is None:
        options = options.replace(positive=table.positive)
    cells = table.cells
    _require_countable(cells.max())
    _require_countable(cells.sum())
    if not cells.any():
        raise InputError("There is nothing to evaluate: every count is 0.")
    reason = no_intervals or _why_no_intervals(table)
    if reason:
        notes += [reason, *_lost_margins(cells, options)]

    down, across = cells.nonzero()
    keys = {
        ACTUAL: Coded(actual, down, _order(actual, predicted, cells)),
        PREDICTED: Coded(predicted, across),
    }
    if options.sizes is not None:
        options = options.replace(sizes=_sizes_by_name(options.sizes, predicted, reason))
        keys[STRATA] = Coded(predicted, across)
    amounts = {WEIGHT if reason else COUNT: cells[down, across]}

    def place(at: int) -> str:
        return f"the cell for {quote(actual[down[at]])} predicted as {quote(predicted[across[at]])}"

    cell_rows = OpenRows([Rows(keys, amounts, {}, place, text, notes)], Request({}), paths if text else None)
    analysis = Task().analyse(recipe_of(cell_rows, options), cell_rows)
    if reason:
        # Shares cannot be added to counts, and a recipe would bring them back as weighted rows.
        analysis.first.no_intervals, analysis.recipe, analysis.rows = reason, None, RowCount(0, 0)
    return Evaluation(analysis)


def _sizes_by_name(sizes: Any, predicted: list[Any], no_intervals: str | None) -> Any:
    if no_intervals:
        raise InputError("`sizes=` needs the sample's whole counts, but the table holds shares.")
    if isinstance(sizes, list) and len(sizes) != len(predicted):
        raise InputError(
            f"The matrix has {counted(len(predicted), 'predicted class', 'predicted classes')}, but `sizes=` "
            f"gives {len(sizes):,}."
        )
    return dict(zip(predicted, sizes, strict=True)) if isinstance(sizes, list) else sizes


def _require_countable(amount: Any) -> None:
    if amount > MOST_ROWS:
        raise InputError(f"The counts come to more than {MOST_ROWS:,.0f}, the most that are held exactly.")


def _with_actual_rows(table: Printout, rows: str | None) -> Printout:
    require_choice("rows", rows, ("actual", "predicted"))
    if rows is None and table.rows is None:
        raise InputError(
            "Nothing says which way round the matrix is, and tools disagree. If each row is an actual class, "
            'as in scikit-learn and Weka, set `rows="actual"`. If it is a predicted class, as in caret and '
            'most medical tables, set `rows="predicted"`.'
        )
    if table.rows is not None and rows not in (None, table.rows):
        raise InputError(
            f'The matrix says that its rows are the {table.rows} classes, against `rows="{rows}"`. Leave '
            "that out, or correct the matrix's headings."
        )
    if (rows or table.rows) == "actual":
        return table
    return replace(table, cells=table.cells.T, row_labels=table.column_labels, column_labels=table.row_labels)


def _names(table: Printout, options: Options, notes: list[str]) -> tuple[list[Any], list[Any]]:
    """The class of each row and of each column."""
    labels, size = options.column_labels, len(table.cells)
    actual, predicted = table.row_labels, table.column_labels
    if actual is None or predicted is None:
        if labels is not None and len(labels) != size:
            raise InputError(
                f"The matrix has {counted(size, 'class', 'classes')}, but `labels=` names {len(labels):,}."
            )
        if labels is None and options.positive is None and size == 2:
            notes.append(
                "The matrix names no classes, so its first is 0 and its second is 1, the positive one. If "
                'the first is positive, set `positive="0"`.'
            )
        return (labels or list(range(size)),) * 2
    # A name or an answer may stand for a class that the other axis spells in another way.
    known = _likenesses([*options.names_of_codes, *options.names_of_codes.values()])
    is_explained = options.answers is not None or known >= _likenesses([*actual, *predicted])
    if is_explained or not _likenesses(actual).isdisjoint(_likenesses(predicted)):
        return actual, predicted
    if labels is None or not len(labels) == len(actual) == len(predicted):
        raise InputError(
            f"The actual classes, {listing(actual, 3)}, share no name with the predicted ones, "
            f"{listing(predicted, 3)}. Say which class each stands for with `answers=`. Or, if both list "
            "the classes in the same order, name them in that order with `labels=`."
        )
    # An axis that has these very names still binds by name.
    names = next((axis for axis in (actual, predicted) if _likenesses(axis) == _likenesses(labels)), labels)
    pairs = [f"{quote(first)} with {quote(second)}" for first, second in zip(actual, predicted, strict=True)]
    notes.append(
        f"Rows and columns were paired in order: {', '.join(pairs if size <= 3 else [*pairs[:3], '...'])}."
    )
    return names, names


def _likenesses(labels: list[Any]) -> set[Any]:
    return {caseless(key_of(label)) for label in labels}


def _order(actual: list[Any], predicted: list[Any], cells: Floats) -> list[Any] | None:
    """A table keeps its order and its empty classes. But an alphabetical order is no scale."""
    names = max(actual, predicted, key=len)
    if not _likenesses(names) >= _likenesses([*actual, *predicted]):
        return None
    if not MARKERS.isdisjoint(_likenesses(actual) - _likenesses(predicted)):  # a row that may be no class
        return None
    words = [name for name in names if isinstance(key_of(name), str)]
    alphabetical = words in (sorted(words), sorted(words, key=str.casefold)) and len(words) == len(names) > 2
    down, across = np.flatnonzero(cells.any(axis=1)), np.flatnonzero(cells.any(axis=0))
    occurring = [actual[at] for at in down] + [predicted[at] for at in across]
    return None if alphabetical and len(_likenesses(occurring)) == len(names) else names


def _why_no_intervals(table: Printout) -> str | None:
    if not table.shares and not (table.cells % 1).any():
        return None
    return (
        f"The table holds {'percentages' if table.shares else 'fractions'}, so the number of rows behind it "
        "is unknown, and there are no intervals or tests. Give whole counts to get them."
    )


def _lost_margins(cells: Floats, options: Options) -> list[str]:
    """A table that was normalised along one axis no longer says how large that axis's classes are."""

    def is_normalised(totals: Floats) -> bool:
        totals = totals[totals > 0]
        return len(totals) > 1 and any(np.allclose(totals, whole, _ROUNDING, 0) for whole in (1, 100))

    by_actual, by_predicted = is_normalised(cells.sum(axis=1)), is_normalised(cells.sum(axis=0))
    if by_actual and options.prevalence is None:
        return [
            "Each actual class adds up to 100%, so the classes' sizes are lost. Accuracy, precision and the "
            "like are for classes of equal size, unless `prevalence=` gives the true shares."
        ]
    if by_predicted and not by_actual:
        return [
            "Each predicted class adds up to 100%, so how often each was predicted is lost. Only each "
            "class's precision is the model's own: recall, accuracy and the rest need the counts."
        ]
    return []
