"""What the report on rows with several labels says."""

import math
from collections.abc import Sequence
from typing import Any

from fourfold.results.estimate import Estimate, distinct
from fourfold.results.multilabel import Multilabel
from fourfold.views.blocks import Block, Paragraph, Table
from fourfold.views.evaluation import closing_blocks, heading
from fourfold.views.numbers import (
    amount,
    figures,
    level_text,
    percent,
    threshold_text,
    title,
    visible,
    with_interval,
)
from fourfold.views.records import FORMAT, group_records, metric_records, record, strict
from fourfold.views.view import View
from fourfold.wording import quote

_RATES = {"recall": "Recall", "precision": "Precision", "f1": "F1"}
_AREAS = {"average_precision": "Average precision", "roc_auc": "ROC AUC"}
_MOST_LABELS, _TOP, _MOST_PAIRS = 20, 5, 100


def multilabel_blocks(result: Multilabel, view: View) -> list[Block]:
    blocks: list[Block] = [Paragraph(multilabel_heading(result))]
    if result.has_answers:
        if len(result.labels) > _MOST_LABELS and not view.everything:
            blocks.append(_labels_table(result, "Most errors", result.weakest(2 * _TOP)))
        else:
            blocks.append(_labels_table(result, "Label", result.labels))
        blocks.append(_averages_table(result, _RATES))
    if result.has_scores:
        blocks += [*score_blocks(result, view), _averages_table(result, _AREAS)]
    if view.everything:
        blocks += [_other_averages(result, hows) for hows in (result.averages[:2], result.averages[2:])]
    estimates = [result["exact_match"], result["hamming_loss"]] if result.has_answers else []
    estimates = distinct([*estimates, *view.extra])
    if estimates:
        blocks.append(_estimates_table(result, estimates))
    return blocks + pair_blocks(result, view) + closing_blocks(result, estimates, result.notes, view)


def multilabel_heading(result: Multilabel) -> str:
    if result.threshold_goal is None:
        return heading(result)
    return f"{heading(result)}\nEach label has its own threshold, chosen for {quote(result.threshold_goal)}."


def score_blocks(result: Multilabel, view: View) -> list[Block]:
    """How well the scores rank each label's rows, with any tuned threshold."""
    if not result.has_scores:
        return []
    precisions = result.per_label("average_precision")
    corner, labels = "Label", list(precisions)
    if len(labels) > _MOST_LABELS and not view.everything:
        labels.sort(key=lambda label: (math.isnan(precisions[label].value), precisions[label].value))
        corner, labels = "Worst ranked", labels[: 2 * _TOP]
    columns = {corner: [*map(visible, labels)]}
    for name, words in _AREAS.items():
        estimates = result.per_label(name, labels=labels).values()
        columns[words] = [with_interval(each).replace("undefined", "-") for each in estimates]
    if result.threshold_goal is not None:
        thresholds = result.thresholds
        columns["Threshold"] = [_threshold_cell(thresholds[label]) for label in labels]
    return [Table(list(columns), [list(row) for row in zip(*columns.values(), strict=True)])]


def _threshold_cell(threshold: float) -> str:
    if math.isinf(threshold):
        return "never" if threshold > 0 else "always"
    return threshold_text(threshold, "higher")


def _labels_table(result: Multilabel, corner: str, labels: Sequence[Any]) -> Table:
    columns = [result.per_label(name, labels=labels).values() for name in _RATES]
    rows = [
        [
            visible(label),
            *map(amount, result.table(label).values()),
            *(figures(rate, interval=False)[0].replace("undefined", "-") for rate in rates),
            with_interval(f1).replace("undefined", "-"),
        ]
        for label, *rates, f1 in zip(labels, *columns, strict=True)
    ]
    return Table([corner, "TP", "FN", "FP", "TN", *_RATES.values()], rows)


def _averages_table(result: Multilabel, titles: dict[str, str]) -> Table:
    rows = [
        [how.capitalize(), *(with_interval(result.metric(name, average=how)) for name in titles)]
        for how in result.averages
    ]
    return Table(["Average", *titles.values()], rows)


def _other_averages(result: Multilabel, hows: Sequence[str]) -> Table:
    others = [
        metric for metric in result.metrics if metric.kind != "count" and metric.name not in _RATES | _AREAS
    ]
    rows = [[m.name, *(with_interval(result.metric(m, average=how)) for how in hows)] for m in others]
    return Table(["Average", *map(str.capitalize, hows)], rows)


def _estimates_table(result: Multilabel, estimates: Sequence[Estimate]) -> Table:
    rows = [[title(e), *figures(e), "/".join(map(amount, e.counts or ()))] for e in estimates]
    styles = {(row, 1): "bold" for row in range(len(rows))}
    return Table(["Metric", "Value", level_text(result.level), "Count"], rows, styles=styles)


def pair_blocks(result: Multilabel, view: View) -> list[Block]:
    """The errors that come together more often than by chance, if any do."""
    if not result.has_answers:
        return []
    pairs = result.confusions(_TOP * (4 if view.everything else 1))
    rows = [
        [visible(missed), visible(spurious), amount(count), amount(expected), percent(share)]
        for missed, spurious, count, expected, share in pairs.iter_rows()
        if count >= expected + 1
    ]
    return (
        [Table(["Missed", "Spurious", "Rows", "By chance", "Of its misses"], rows, text_columns=2)]
        if rows
        else []
    )


def multilabel_document(result: Multilabel, extra: Sequence[Estimate]) -> dict[str, Any]:
    labels = result.labels if result.has_answers else []
    pairs = result.confusions(_MOST_PAIRS).iter_rows(named=True) if result.has_answers else ()
    return {
        "format": FORMAT,
        "rows": result.rows._asdict(),
        "labels": [strict(label) for label in result.labels],
        "level": result.level,
        **_threshold_records(result),
        "tables": ({"label": strict(label), **result.table(label)} for label in labels),
        "metrics": metric_records(result, extra),
        "confusions": map(record, pairs),
        "columns": result.columns,
        "notes": result.notes,
        **group_records(result, extra),
    }


def _threshold_records(result: Multilabel) -> dict[str, Any]:
    ranges, records = result.threshold_ranges, []
    for label, value in result.thresholds.items():
        low, high = ranges.get(label, (None, None))
        records.append(record({"label": label, "value": value, "low": low, "high": high}))
    return {"threshold_goal": result.threshold_goal, "thresholds": records} if records else {}
