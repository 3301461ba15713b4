"""The command, or the Python, that makes a report again."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping
from typing import Any

import numpy as np

from fourfold.inputs.names import option_of
from fourfold.inputs.rows import is_name
from fourfold.labels.spelling import plain
from fourfold.results.evaluation import Evaluation
from fourfold.results.recipe import Provenance, Recipe
from fourfold.views.report import View
from fourfold.wording import file_name

_MOST_CLASSES = 20  # of a matrix that is written out


def reproduction(models: Mapping[str, Evaluation], whole: Provenance, view: View) -> tuple[str, str] | None:
    """A title and the code. A lone model is named "". None if no single call gives the result."""
    if view.command:
        return "The command that made this report", shlex.join(view.command)
    if whole.recipe is None or (whole.origin is None and (whole.columns or whole.files)):
        return None
    first = next(iter(models.values()))
    call, data = _data(models, whole)
    arguments = [*data, *_keywords(_options(whole.recipe, first, call))]
    steps = [f"ff.{call}({', '.join(arguments)})"]
    if call != "from_matrix":
        steps += [f"collapse({', '.join(_keywords(each))})" for each in whole.recipe.collapses]
    if chosen := _keywords({"interval": first.method.interval, "resamples": first.method.resamples}):
        steps.append(f"with_intervals({', '.join(chosen)})")
    saving = ", ".join([repr("report.html"), *_keywords({"show": list(view.show) or None})])
    return (
        "The Python that makes this report",
        f"import fourfold as ff\n\nresult = {'.'.join(steps)}\nresult.save({saving})",
    )


def _data(models: Mapping[str, Evaluation], whole: Provenance) -> tuple[str, list[str]]:
    """Files go without their folders, since a report travels. What is in memory gets a variable."""
    first = next(iter(models.values()))
    if "" in models and not whole.columns and _is_all_in_matrix(first, whole):
        return "from_matrix", [repr(np.asarray(first.matrix).tolist()), "rows='actual'"]
    data = ["data"] * (whole.origin is not None)
    if whole.files:
        paths = whole.origin and whole.origin.data
        if isinstance(paths, str | os.PathLike):
            paths = [paths]
        names = [*map(file_name, paths if isinstance(paths, list | tuple) else whole.files)]
        data = [repr(names[0] if len(names) == 1 else names)]
    given = {
        option: _named(option, models, whole) if data else option
        for option in dict.fromkeys(map(option_of, whole.columns if data else _roles(first)))
    }
    reading = {} if whole.origin is None else {"sheet": whole.origin.sheet, "encoding": whole.origin.encoding}
    arguments = [*data, *(f"{option}={text}" for option, text in given.items()), *_keywords(reading)]
    return "evaluate" if "" in models else "compare", arguments


def _is_all_in_matrix(result: Evaluation, whole: Provenance) -> bool:
    model = result.model
    if model.scores is not None or result.weighted or model.entries.codes.keys() - {"actual", "predicted"}:
        return False
    if model.has_invalid_answers:
        return False
    assert whole.recipe is not None
    is_whole = whole.rows.read == whole.rows.used and not whole.recipe.collapses
    # Naming a class that never occurs would bring it into the averages.
    return (
        is_whole
        and bool(model.totals.all())
        and result.matrix.shape[0] == result.matrix.shape[1] <= _MOST_CLASSES
    )


def _roles(result: Evaluation) -> list[str]:
    entries = result.model.entries
    roles = [role for role in (*entries.codes, *entries.scores) if not role.startswith(("lacks", "pattern"))]
    return roles + ["weight"] * result.weighted


def _named(option: str, models: Mapping[str, Evaluation], whole: Provenance) -> str:
    if option not in ("predicted", "score"):
        names = [name for role, name in whole.columns.items() if option_of(role) == option]
        return repr(names[0] if len(names) == 1 else names)
    each = {model: found for model, own in models.items() if (found := _of_model(option, own, whole))}
    return repr(each.get("", list(each) if list(each) == list(each.values()) else each))


def _of_model(option: str, result: Evaluation, whole: Provenance) -> Any:
    columns = {role: name for role, name in result.columns.items() if option_of(role) == option}
    if len(columns) <= 1 or whole.origin is None:
        return next(iter(columns.values()), None)
    request, role = whole.origin.request, next(iter(columns)).rpartition("_c")[0]
    pattern = request.given.get(role)
    return pattern if is_name(pattern) else dict(zip(request.classes[role], columns.values(), strict=True))


def _options(recipe: Recipe, result: Evaluation, call: str) -> dict[str, Any]:
    options, rules = recipe.options, recipe.options.labels
    is_matrix = call == "from_matrix"
    return {
        "labels": result.labels if is_matrix else rules.labels,
        "positive": result.positive if is_matrix else rules.positive,
        **{name: getattr(rules, name) for name in ("missing", "case", "na")},
        **{name: getattr(options, name) for name in ("threshold", "cost", "prevalence", "max_scores")},
        "level": None if result.level == 0.95 else result.level,
        "seed": result.method.seed or None,
    }


def _keywords(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}={plain(value)!r}" for name, value in values.items() if value is not None]
