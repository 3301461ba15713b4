"""What the reports on masks, spans and boxes say besides the usual."""

from collections.abc import Sequence
from typing import Any

from fourfold.metrics.catalogue import find_metric
from fourfold.results.estimate import Estimate
from fourfold.results.tasks import Boxes, Spans, UnitEvaluation, records_of
from fourfold.views.blocks import Block, Table
from fourfold.views.evaluation import columns_line
from fourfold.views.numbers import amount, format_figures, threshold_text, visible
from fourfold.views.records import document, record
from fourfold.views.view import View
from fourfold.wording import counted, quote

_WORST, _WORST_IN_JSON = 5, 100
_THRESHOLDS = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9)
_RATES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_MATCHES = {
    "exact": "An entity is right if its type and both of its boundaries are.",
    "overlap": "An entity is right if it overlaps one of its type.",
    "token": "Each token counts by itself.",
}
_HEADINGS = {"tp": "Found", "fn": "Missed", "fp": "Spurious", "iou": "Mean IoU", "dice": "Mean Dice"}


def task_heading(result: UnitEvaluation) -> str:
    classes, outcomes = result.traits.classes, result.traits.outcomes
    read, used = result.rows
    amounts = f"{counted(read, *classes.noun)} read, {used:,} used"
    if classes.nothing is not None and outcomes is not None:
        actual, predicted = (each @ outcomes.averaged for each in (outcomes.actual, outcomes.predicted))
        amounts = f"{actual:,.0f} actual and {predicted:,.0f} predicted {classes.noun.many}"
    facts = [
        counted(result.units, result.task.unit),
        amounts,
        counted(len(classes.proper), "class", "classes"),
    ]
    if result.positive is not None:
        facts.append(f"Positive class: {quote(result.positive)}")
    return "\n".join(filter(None, [". ".join(facts) + ".", columns_line(result), matching_rule(result)]))


def matching_rule(result: UnitEvaluation) -> str:
    options = result.analysis.options
    if isinstance(result, Boxes):
        rule = f"Boxes match from an IoU of {options.iou:g}"
        if result.threshold is not None:
            rule += f", and count from a score of {threshold_text(result.threshold, 'higher')}"
        return f"{rule}."
    return "" if options.match is None else _MATCHES[options.match]


def matching_sentence(result: UnitEvaluation) -> str:
    """For the methods paragraph."""
    if not isinstance(result, Boxes):
        return matching_rule(result)
    return (
        f"{matching_rule(result)} They were matched one to one within each class, in order of score, as for "
        "COCO (Lin and others 2014), and those left over then across classes."
    )


def findings(result: UnitEvaluation, view: View) -> dict[str, list[Block]]:
    """Under the titles that a page gives them."""
    found: dict[str, list[Block]] = {}
    if isinstance(result, Spans) and (errors := _error_rows(result)):
        rows = [
            [each["kind"].capitalize(), amount(each["actual"]), amount(each["predicted"])] for each in errors
        ]
        found["Kinds of error"] = [Table(["Entities", "Actual", "Predicted"], rows)]
    if isinstance(result, Boxes) and not result.no_curves:
        found["At other thresholds"] = [_thresholds_table(result)]
    if worst := result.worst_rows(_WORST * (4 if view.everything else 1)):
        found[f"The worst {result.task.unit}s"] = [_worst_table(worst)]
    return found


def task_document(result: UnitEvaluation, extra: Sequence[Estimate]) -> dict[str, Any]:
    options = result.analysis.options
    own: dict[str, Any] = {"task": options.task, "units": result.units}
    if isinstance(result, Spans):
        own |= {"match": options.match, "errors": _error_rows(result)}
    if isinstance(result, Boxes):
        own["iou"] = options.iou
    return document(result, extra) | own | {"worst": map(record, result.worst_rows(_WORST_IN_JSON))}


def _error_rows(result: Spans) -> list[dict[str, Any]]:
    return result.error_rows() if result.has_kinds_of_error else []


def _worst_table(worst: list[dict[str, Any]]) -> Table:
    unit, *columns = worst[0]
    is_numbered = not any(isinstance(each[unit], str) for each in worst)
    rows = [
        [
            visible(each[unit]),
            *(_rate(name, each[name]) if name in ("iou", "dice") else amount(each[name]) for name in columns),
        ]
        for each in worst
    ]
    corner = f"Worst {unit}s{', from 0' if is_numbered else ''}"
    return Table([corner, *(_HEADINGS.get(name, name.capitalize()) for name in columns)], rows)


def _thresholds_table(result: Boxes) -> Table:
    """At round scores within the range of those that occur, and at the one in use."""
    assert result.threshold is not None
    every = result.curve_columns(None, (), None, 10)["threshold"].tolist()
    inside = [each for each in _THRESHOLDS if every[-1] < each <= every[0]]
    cuts = inside if 0 <= every[-1] <= every[0] <= 1 else [float(f"{each:.3g}") for each in every[1:-1:2]]
    columns = result.curve_columns(None, list(_RATES), list({*cuts, result.threshold}), None)
    points = records_of({name: column[::-1].tolist() for name, column in columns.items()})
    rows = [[f"{each['threshold']:g}", *(_rate(name, each[name]) for name in _RATES)] for each in points]
    used = [each["threshold"] for each in points].index(result.threshold)
    rows[used][0] += " (in use)"
    styles = {(used, column): "bold" for column in range(len(rows[0]))}
    return Table(["From a score of", *_RATES.values()], rows, styles=styles)


def _rate(name: str, value: float) -> str:
    return format_figures(find_metric(name), value, float("nan"), float("nan"))[0]
