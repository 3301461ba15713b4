"""The command, or the Python, that makes a report again."""

import os
import shlex
from collections.abc import Mapping
from typing import Any

import numpy as np

from fourfold.analysis.recipe import Recipe
from fourfold.analysis.record import Analysis
from fourfold.inputs.origin import Origin
from fourfold.inputs.request import Request
from fourfold.inputs.roles import CELL, PREDICTED, STRATA, Role
from fourfold.inputs.rows import is_name
from fourfold.options import OF_INTERVALS, SAVED
from fourfold.results.evaluation import Evaluation
from fourfold.results.result import Result
from fourfold.spelling import plain
from fourfold.summaries.summary import Summary
from fourfold.tasks import task_named
from fourfold.views.view import View
from fourfold.wording import file_name

_MOST_CLASSES = 20  # of a matrix that is written out
_OF_RAW_VALUES = ("ignore", "answers", "abstain", "direction", "logits")  # of which a matrix shows nothing


def reproduction(result: Result, view: View) -> tuple[str, str] | None:
    """A title and the code. None if no single call gives the result."""
    if view.command:
        return "The command that made this report", shlex.join(view.command)
    analysis, recipe = result.analysis, result.analysis.recipe
    if recipe is None or (analysis.row_source is None and (analysis.columns or analysis.files)):
        return None
    options = {name: value for name, value in recipe.options.saved().items() if value != SAVED[name].default}
    entrance = options.pop("task", "evaluate" if recipe.models is None else "compare")
    intervals = {name: options.pop(name, None) for name in OF_INTERVALS}
    if isinstance(result, Evaluation) and _is_all_in_matrix(result, recipe):
        entrance, data = "from_matrix", [repr(_rows_in_cells(result)), "rows='actual'"]
        rest = {
            name: value for name, value in options.items() if name not in ("labels", "positive", "max_scores")
        }
        options = {"labels": result.labels, "positive": result.positive, **rest}
    elif analysis.row_source is None:  # each array gets a variable of its option's name
        data = [f"{option}={option}" for option in _options_of_columns(recipe)]
    else:
        data = _named_data(analysis, recipe, analysis.row_source.origin)
    steps = [f"ff.{entrance}({', '.join([*data, *_keywords(options)])})"]
    steps += [f"collapse({', '.join(_keywords(each))})" for each in recipe.collapses]
    if chosen := _keywords(intervals):
        steps.append(f"with_intervals({', '.join(chosen)})")
    saving = ", ".join(
        [repr("report.html"), *_keywords({"report": view.report, "show": list(view.show) or None})]
    )
    code = f"import fourfold as ff\n\nresult = {'.'.join(steps)}\nresult.save({saving})"
    return "The Python that makes this report", code


def _is_all_in_matrix(result: Evaluation, recipe: Recipe) -> bool:
    summary, traits = recipe.summary, result.traits
    if recipe.options.names_of_codes or any(
        getattr(recipe.options, name) is not None for name in _OF_RAW_VALUES
    ):
        return False
    if result.columns or recipe.collapses or summary.scores or summary.weight is not None:
        return False
    if summary.codes.keys() != set(CELL) and not _is_stratified_by_answer(summary):
        return False
    if traits.invalid_answers or result.rows.read != result.rows.used:
        return False
    # Naming a class that never occurs would bring it into the averages.
    return bool(traits.totals.all()) and result.matrix.shape[0] == result.matrix.shape[1] <= _MOST_CLASSES


def _is_stratified_by_answer(summary: Summary) -> bool:
    """Whether the strata are the predicted classes, which is what `sizes=` means for a matrix."""
    if summary.codes.keys() != {*CELL, STRATA}:
        return False
    strata, answers = (
        [summary.vocabularies[role].values[code] for code in summary.codes[role].tolist()]
        for role in (STRATA, PREDICTED)
    )
    return strata == answers


def _rows_in_cells(result: Evaluation) -> Any:
    """With `sizes=`, the matrix itself holds estimates for the population."""
    assert result.traits.cell_rows is not None
    rows = np.zeros(result.matrix.shape, np.int64)
    rows[np.asarray(result.matrix) > 0] = result.traits.cell_rows
    return rows.tolist()


def _options_of_columns(recipe: Recipe) -> list[str]:
    options = dict.fromkeys(role.option for role in recipe.summary.roles_read)
    task, own = task_named(recipe.options.task), recipe.options
    if task.name == "masks" and (own.threshold is not None or own.logits is not None):
        options = {"score" if option == "predicted" else option: None for option in options}
    return [option for option in options if option in task.takes]


def _named_data(analysis: Analysis, recipe: Recipe, origin: Origin) -> list[str]:
    """Files go without their folders, since a report travels. A frame gets a variable."""
    data = "data"
    if analysis.files:
        paths = [origin.data] if isinstance(origin.data, str | os.PathLike) else origin.data
        names = [*map(file_name, paths if isinstance(paths, list | tuple) else analysis.files)]
        data = repr(names[0] if len(names) == 1 else names)
    named: dict[str, Any] = {}
    for option in dict.fromkeys(role.option for role in analysis.columns):
        own = {role: name for role, name in analysis.columns.items() if role.option == option}
        if option in ("predicted", "score", "confidence") and origin.id is None:
            named[option] = _of_models(own, recipe.models, origin.request)
        else:
            named[option] = next(iter(own.values())) if len(own) == 1 else list(own.values())
    named |= dict.fromkeys(origin.request.denied, False)
    return [data, *_keywords(named | {"id": origin.id, "sheet": origin.sheet, "encoding": origin.encoding})]


def _of_models(columns: Mapping[Role, str], models: list[str] | None, request: Request) -> Any:
    """The value of `predicted=` or `score=`."""
    each: dict[str, Any] = {}
    for whole in dict.fromkeys(role.whole for role in columns):
        names = [name for role, name in columns.items() if role.whole == whole]
        given = names[0] if len(names) == 1 else request.given.get(whole)
        model = "" if models is None or whole.model is None else models[whole.model]
        each[model] = given if is_name(given) else dict(zip(request.classes[whole], names, strict=True))
    if models is None:
        return each[""]
    return list(each) if list(each) == list(each.values()) == models else each


def _keywords(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}={plain(value)!r}" for name, value in values.items() if value is not None]
