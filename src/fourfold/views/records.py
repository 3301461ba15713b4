"""Results as data: dictionaries for JSON, a Polars frame, and CSV."""

from __future__ import annotations

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from fourfold.analysis.answer import Answer
from fourfold.analysis.matrix import label_series
from fourfold.inference.significance import TESTS
from fourfold.labels.grouping import single_name
from fourfold.results.estimate import Estimate, distinct
from fourfold.results.evaluation import Evaluation
from fourfold.views.numbers import group_requests, options_text, request_text, visible

if TYPE_CHECKING:
    import polars as pl

FORMAT = 1
FIELDS = ("name", "label", "average", "options", "group", "value", "low", "high", "method", "reason")
MOST_FULL_GROUPS = 50
_AT_A_TIME = 10_000


def estimate_rows(answers: Iterable[Answer], group: Any = None) -> Iterator[tuple[Any, ...]]:
    """One tuple of `FIELDS` for each estimate."""
    for answer in answers:
        question, bounds, options = answer.question, answer.bounds, answer.options
        name, average = question.metric.name, question.average
        columns = zip(
            answer.labels, answer.values.tolist(), bounds.low.tolist(), bounds.high.tolist(), strict=True
        )
        for index, (label, value, low, high) in enumerate(columns):
            method, reason = (bounds.method, None) if low == low else (None, answer.reason(index))
            yield name, label, average, options, group, value, low, high, method, reason


def _answers(result: Evaluation, extra: Sequence[Estimate]) -> Iterator[Answer]:
    """Every metric that applies, and those asked for that are not among them."""
    asked = dict.fromkeys(estimate.answer for estimate in extra)
    return chain(result.answers(), (answer for answer in asked if not result.includes(answer)))


def all_rows(result: Evaluation, extra: Sequence[Estimate] = ()) -> Iterator[tuple[Any, ...]]:
    """The whole, and then each group. Of many groups, there are only the usual rates and those asked for."""
    yield from estimate_rows(_answers(result, extra))
    groups, has_few = result.groups, len(result.groups) <= MOST_FULL_GROUPS
    for name, group in groups.items() if has_few else ():
        yield from estimate_rows(group.answers(), single_name(name))
    lacking = [each for each in extra if not (has_few and result.includes(each.answer))]
    asked = group_requests(lacking, result.positive, result.method)
    for text in dict.fromkeys(asked if has_few else [*groups.usual_metrics, *asked]) if groups else ():
        column = groups.column(text)
        question = column.question
        label = None if question.classes is None else result.labels[question.classes[0]]
        head: tuple[Any, ...] = (question.metric.name, label, question.average, dict(question.options))
        numbers = (each.tolist() for each in (column.value, column.low, column.high))
        for name, value, low, high, method in zip(groups, *numbers, column.methods, strict=True):
            reason = None if method else "The group has no rows, or too few, of a kind that it needs."
            yield *head, single_name(name), value, low, high, method, reason


def strict(value: Any) -> Any:
    """A value as strict JSON can hold it."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return record(value)
    return strict(value.item()) if hasattr(value, "item") else str(value)


def document(result: Evaluation, extra: Sequence[Estimate] = ()) -> dict[str, Any]:
    """The long lists are iterators, so that they can be written without being held."""
    tests = (vars(result.test(name)) for name in TESTS if result.has_matrix)
    verdict, scheme = result.verdict, result.traits.scheme
    return {
        "format": FORMAT,
        "rows": result.rows._asdict(),
        "labels": [strict(label) for label in result.labels],
        "positive": strict(result.positive),
        "threshold": strict(result.threshold),
        "direction": result.direction,
        "threshold_range": result.threshold_range and [*map(strict, result.threshold_range)],
        "level": result.level,
        "prevalence": result.prevalence and list(result.prevalence.values()),
        "verdict": verdict and {"outcome": verdict.outcome, "text": str(verdict)},
        "cells": (
            {"actual": strict(actual), "predicted": strict(predicted), "count": count}
            for actual, predicted, count in (result.matrix.cells() if result.has_matrix else ())
        ),
        "metrics": metric_records(result, extra),
        "tests": [*map(record, tests)],
        "columns": result.columns,
        "notes": result.notes,
        **group_records(result, extra),
        **_design_records(result, extra),
        **_abstention_records(result),
        **({} if scheme is None else {"validation": dict(vars(scheme))}),
    }


def _abstention_records(result: Evaluation) -> dict[str, Any]:
    if (as_wrong := result.abstentions_as_wrong) is None:
        return {}
    return {"abstentions": result.traits.abstentions, "abstentions_as_wrong": metric_records(as_wrong, ())}


def metric_records(result: Evaluation, extra: Sequence[Estimate]) -> Iterator[dict[str, Any]]:
    for name, label, average, options, group, value, low, high, method, reason in all_rows(result, extra):
        yield {
            "name": name,
            "label": strict(label),
            "average": average,
            "options": {option: strict(each) for option, each in options.items()} if options else {},
            "group": strict(group),
            "value": strict(value),
            "low": strict(low),
            "high": strict(high),
            "method": method,
            "reason": reason,
        }


def record(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: strict(single_name(value)) for key, value in fields.items()}


def _design_records(result: Evaluation, extra: Sequence[Estimate]) -> dict[str, Any]:
    """For the leading metrics and those asked for, their values in each fold; or the classes' sizes."""
    if result.traits.strata and result.has_matrix:
        return {"class_sizes": map(record, result.class_sizes().iter_rows(named=True))}
    if not result.traits.folds or result.traits.scheme is not None:
        return {}

    def over_folds(each: Estimate) -> dict[str, Any]:
        found = result.over_folds(each.metric, **each.arguments)
        head = {"name": each.name, "label": each.label, "average": each.average, "options": each.options}
        summary = {"mean": found.mean, "sd": found.sd, "folds": found.folds}
        return record(head | summary) | {"values": {str(fold): strict(v) for fold, v in found.values.items()}}

    return {"folds": map(over_folds, distinct([*result.headline(), *extra]))}


def group_records(result: Evaluation, extra: Sequence[Estimate]) -> dict[str, Any]:
    """Of a few groups, there are also the gaps in the leading metrics and in those asked for."""
    if not (groups := result.groups):
        return {}
    more = [*result.headline(), *extra] if len(groups) <= MOST_FULL_GROUPS else []
    gaps = list(dict.fromkeys([*groups.usual_gaps, *(request_text(each, result.positive) for each in more)]))
    return {
        "groups": (record({"name": name, "rows": rows}) for name, rows in groups.rows.items()),
        "group_cells": (
            record(dict(zip(("group", "actual", "predicted", "count"), cell, strict=True)))
            for cell in groups.cells()
        ),
        "standouts": (record(each._asdict()) for each in groups.standouts()),
        "gaps": (record(each._asdict()) for each in groups.gaps(gaps)),
    }


def whole(parts: Mapping[str, Any]) -> dict[str, Any]:
    return {key: list(part) if isinstance(part, Iterator) else part for key, part in parts.items()}


def json_pieces(parts: Mapping[str, Any]) -> Iterator[str]:
    """One line for each key, cell and metric."""
    encode = json.JSONEncoder(allow_nan=False).encode
    for index, (key, part) in enumerate(parts.items()):
        yield f'{"," if index else "{"}\n  "{key}": '
        if not isinstance(part, Iterator):
            yield encode(part)
            continue
        yield "["
        separator = ""
        while batch := list(islice(part, _AT_A_TIME)):
            yield separator + ",".join("\n    " + encode(each) for each in batch)
            separator = ","
        yield "\n  ]"
    yield "\n}\n"


def frame_of(fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> pl.DataFrame:
    import polars as pl

    columns: dict[str, Any] = dict(zip(fields, zip(*rows, strict=True), strict=True))
    columns["options"] = list(map(options_text, columns["options"]))
    kinds: dict[str, Any] = {
        f: pl.Float64 if f.endswith(("value", "low", "high")) else pl.String for f in fields
    }
    for field in "label", "group":
        columns[field] = label_series(columns[field])
        kinds[field] = columns[field].dtype
    return pl.DataFrame(columns, schema=kinds)


def csv_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    value = strict(value)
    if not isinstance(value, str):
        return value
    text = visible(value)
    return "'" + text if re.match(r"\s*[=+\-@]", text) else text


def csv_pieces(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    remaining = chain([header], rows)
    while batch := list(islice(remaining, _AT_A_TIME)):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(csv_cell, row) for row in batch)
        yield text.getvalue()


def metrics_csv(fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    return csv_pieces(fields, ((*row[:3], options_text(row[3]), *row[4:]) for row in rows))


def frame_document(frame: pl.DataFrame) -> dict[str, Any]:
    """A table such as a curve."""
    return {"format": FORMAT, "rows": map(record, frame.iter_rows(named=True))}


def frame_csv(frame: pl.DataFrame) -> Iterator[str]:
    import polars as pl

    texts = [name for name, kind in frame.schema.items() if kind == pl.String]
    safe = [pl.col(name).replace({text: csv_cell(text) for text in frame[name].unique()}) for name in texts]
    frame = frame.with_columns(*safe, pl.selectors.float().fill_nan(None))
    for start in range(0, len(frame), 10 * _AT_A_TIME):
        yield frame.slice(start, 10 * _AT_A_TIME).write_csv(include_header=not start)
