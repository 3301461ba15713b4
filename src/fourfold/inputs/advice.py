"""Which task fits columns that have more than one value in a row."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from fourfold.containers import from_tensor
from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL, Role

_FIRST_ROWS = 100
_TAG = re.compile(r"[BI]-.")

_MULTILABEL = (
    "For several labels in a row, use `ff.multilabel` or `fourfold multilabel`, or compare models with "
    '`task="multilabel"`.'
)
_SPANS = "For each sentence's tags, use `ff.spans`."
_MASKS = (
    "For masks shaped (image, height, width) and scores shaped (image, class, height, width), use `ff.masks`."
)
_BOXES = "For each image's boxes, use `ff.boxes`."
_SCORES = (
    "A score for each class goes in `score=`, with `labels=`, and for logits with `logits=True`. Or take the "
    "argmax of each row."
)
_PADDED = (
    "For tag ids shaped (sentence, token), or scores shaped (sentence, token, tag), use `ff.spans`, with "
    "`ignore=` for the padding. For one mask, add an axis for the image and use `ff.masks`."
)


class ShapeError(InputError):
    """A row has several values. Whoever can see the other columns may give better advice."""

    def __init__(self, problem: str, advice: str = f"{_MULTILABEL} {_SPANS}") -> None:
        super().__init__(f"{problem} {advice}")
        self.problem = problem

    def advised(self, given: Mapping[Role, Any]) -> InputError:
        """With the task that fits these columns, if one does."""
        advice = _advice(given)
        return self if advice is None else InputError(f"{self.problem} {advice}")


def axes_of(column: Any) -> int:
    """How deep its values lie, going by the first and the last item of each list."""
    if isinstance(column, list | tuple):
        return 1 + max(map(axes_of, [*column[:1], *column[-1:]]), default=0)
    return len(getattr(column, "shape", ()))


def _advice(given: Mapping[Role, Any]) -> str | None:
    actual = given[ACTUAL]
    outputs = [column for role, column in given.items() if role.kind == "predicted" or role.holds_scores]
    axes, output_axes = axes_of(actual), max(map(axes_of, outputs), default=0)
    rows = [row for column in (actual, *outputs) for row in _first_items(column)]
    items = [item for row in rows for item in _first_items(row)]
    if any(isinstance(row, Mapping) and "boxes" in row for row in rows):
        return _BOXES + _in_batches("boxes")
    if any(map(_marks_a_span, items)):
        return _SPANS + _in_batches("spans")
    if axes > 2 or output_axes > 3:
        return _MASKS + _in_batches("masks")
    if output_axes == 3:
        return _PADDED + _in_batches("spans")
    if axes == 2:
        return _of_table(_numbers(actual))
    if any(_numbers(column).ndim == 2 for role, column in given.items() if role.kind == "predicted"):
        return _SCORES
    return None


def _of_table(actual: Any) -> str | None:
    if actual.ndim != 2:
        return None
    if set(np.unique(actual).tolist()) in ({0}, {1}, {0, 1}, {-1, 1}):
        return f"{_MULTILABEL} For one-hot rows, take the argmax of each."
    if actual.dtype.kind == "f":
        return "For a probability of each class, take the argmax of each row."
    return f"{_PADDED} {_MULTILABEL}"


def _in_batches(task: str) -> str:
    return f' An Accumulator takes `task="{task}"`.'


def _first_items(column: Any) -> list[Any]:
    if hasattr(column, "to_list") and hasattr(column, "head"):  # a pandas or Polars series
        column = column.head(_FIRST_ROWS).to_list()
    is_of_objects = isinstance(column, np.ndarray) and column.dtype.kind in "OU" and column.ndim > 0
    return list(column[:_FIRST_ROWS]) if isinstance(column, list | tuple) or is_of_objects else []


def _marks_a_span(item: Any) -> bool:
    """A tag such as B-PER, or offsets such as (0, 5, "PER") or {"start": 0, ...}."""
    if isinstance(item, list | tuple):
        return len(item) == 3 and isinstance(item[2], str)
    return "start" in item if isinstance(item, Mapping) else isinstance(item, str) and bool(_TAG.match(item))


def _numbers(column: Any) -> Any:
    """The first rows as an array, which has no axes unless they are numbers and of one length."""
    try:
        rows = column[:_FIRST_ROWS]
        rows = [*map(from_tensor, rows)] if isinstance(rows, list) else from_tensor(rows)
        table = np.asarray(rows.toarray() if hasattr(rows, "toarray") else rows)
    except TypeError, ValueError, LookupError, RuntimeError:
        return np.array(0)
    return table if table.dtype.kind in "biuf" else np.array(0)
