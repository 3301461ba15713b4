"""Comparing results that were made apart: of `validate` on the same splits, or of `multilabel`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fourfold.analysis.refitted import on_same_splits
from fourfold.errors import InputError
from fourfold.inputs.roles import Role
from fourfold.results.comparison import Comparison
from fourfold.results.multilabel import Multilabel
from fourfold.results.result import Result
from fourfold.results.validation import Validation
from fourfold.tasks.multilabel.pairing import LUCK_UNKNOWN, on_same_rows
from fourfold.wording import quote

_MUST_AGREE = ("positive", "cost", "prevalence", "level")


def holds_results(data: Any) -> bool:
    values = data.values() if isinstance(data, Mapping) else data if isinstance(data, list | tuple) else ()
    return any(isinstance(each, Result) for each in values)


def compare_results(results: Mapping[str, Any]) -> Comparison:
    if not any(all(isinstance(each, kind) for each in results.values()) for kind in (Validation, Multilabel)):
        raise InputError(
            "Only results of `validate`, or only results of `multilabel`, can be compared. For others, give "
            "`compare` the rows, with a column for each model."
        )
    (baseline, first), *others = results.items()
    notes = list(first.analysis.notes)
    for name, other in others:
        notes += [
            f"For {quote(name)}: {note}" for note in other.analysis.notes if note not in first.analysis.notes
        ]
        for option in _MUST_AGREE:
            if getattr(first.analysis.options, option) != getattr(other.analysis.options, option):
                raise InputError(f"{quote(baseline)} and {quote(name)} were made with different `{option}=`.")
    if isinstance(first, Multilabel) and any(each.threshold_goal for each in results.values()):
        notes.append(LUCK_UNKNOWN)
    together = on_same_splits if isinstance(first, Validation) else on_same_rows
    predictions = together({name: each.analysis.first for name, each in results.items()})
    columns: dict[Role, str] = {}
    for model, each in enumerate(results.values()):
        for role, column in each.analysis.columns.items():
            is_own = role.kind in ("predicted", "score")
            columns.setdefault(role._replace(model=model) if is_own else role, column)
    return Comparison(
        replace(first.analysis, predictions=predictions, notes=notes, columns=columns, recipe=None)
    )
