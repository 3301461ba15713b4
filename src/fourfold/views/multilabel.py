"""What the report on rows with several labels says."""

from collections.abc import Sequence
from typing import Any

from fourfold.results.estimate import Estimate, distinct
from fourfold.results.multilabel import Multilabel
from fourfold.views.blocks import Block, Paragraph, Table
from fourfold.views.evaluation import closing_blocks, heading
from fourfold.views.numbers import amount, figures, level_text, percent, title, visible, with_interval
from fourfold.views.records import FORMAT, group_records, metric_records, record, strict
from fourfold.views.view import View

_RATES = {"recall": "Recall", "precision": "Precision", "f1": "F1"}
_MOST_LABELS, _TOP, _MOST_PAIRS = 20, 5, 100


def multilabel_blocks(result: Multilabel, view: View) -> list[Block]:
    blocks: list[Block] = [Paragraph(heading(result))]
    if len(result.labels) > _MOST_LABELS and not view.everything:
        blocks.append(_labels_table(result, "Most errors", result.weakest(2 * _TOP)))
    else:
        blocks.append(_labels_table(result, "Label", result.labels))
    blocks.append(_averages_table(result))
    if view.everything:
        blocks += [_other_averages(result, hows) for hows in (result.averages[:2], result.averages[2:])]
    estimates = [result["exact_match"], result["hamming_loss"]]
    estimates = distinct([*estimates, *view.extra])
    blocks += [_estimates_table(result, estimates), *pair_blocks(result, view)]
    return blocks + closing_blocks(result, estimates, view)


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


def _averages_table(result: Multilabel) -> Table:
    rows = [
        [how.capitalize(), *(with_interval(result.metric(name, average=how)) for name in _RATES)]
        for how in result.averages
    ]
    return Table(["Average", *_RATES.values()], rows)


def _other_averages(result: Multilabel, hows: Sequence[str]) -> Table:
    others = [metric for metric in result.metrics if metric.kind != "count" and metric.name not in _RATES]
    rows = [[m.name, *(with_interval(result.metric(m, average=how)) for how in hows)] for m in others]
    return Table(["Average", *map(str.capitalize, hows)], rows)


def _estimates_table(result: Multilabel, estimates: Sequence[Estimate]) -> Table:
    rows = [[title(e), *figures(e), "/".join(map(amount, e.counts or ()))] for e in estimates]
    styles = {(row, 1): "bold" for row in range(len(rows))}
    return Table(["Metric", "Value", level_text(result.level), "Count"], rows, styles=styles)


def pair_blocks(result: Multilabel, view: View) -> list[Block]:
    """The errors that come together more often than by chance, if any do."""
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
    return {
        "format": FORMAT,
        "rows": result.rows._asdict(),
        "labels": [strict(label) for label in result.labels],
        "level": result.level,
        "tables": ({"label": strict(label), **result.table(label)} for label in result.labels),
        "metrics": metric_records(result, extra),
        "confusions": map(record, result.confusions(_MOST_PAIRS).iter_rows(named=True)),
        "columns": result.columns,
        "notes": result.notes,
        **group_records(result, extra),
    }
