"""A multilabel result as a report, as JSON and as CSV."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from fourfold.errors import InputError
from fourfold.results.estimate import Estimate
from fourfold.results.multilabel import AVERAGES, Multilabel
from fourfold.views.blocks import Block, Bullets, Paragraph, Table
from fourfold.views.checks import failures, with_checks
from fourfold.views.markdown import markdown
from fourfold.views.numbers import amount, figures, level_text, percent, title, visible, with_interval
from fourfold.views.output import target_of, write_whole
from fourfold.views.records import FIELDS, FORMAT, estimate_rows, json_pieces, metrics_csv, record, strict
from fourfold.views.report import View, columns_line
from fourfold.views.terminal import lay_out, plain
from fourfold.wording import counted, listing, quote

EXTENSIONS = {".json": "json", ".csv": "csv", ".md": "markdown", ".txt": "text"}
_RATES = {"recall": "Recall", "precision": "Precision", "f1": "F1"}
_MOST_LABELS, _TOP, _MOST_PAIRS = 20, 5, 100


def report(result: Multilabel, view: View) -> list[Block]:
    rows, size = result.rows, len(result.labels)
    facts = f"{counted(rows.read, 'row')} read, {rows.used:,} used. {counted(size, 'label')}."
    is_cut = size > _MOST_LABELS and not view.everything
    labels = result.weakest(2 * _TOP) if is_cut else result.labels
    estimates = [result["exact_match"], result["hamming_loss"]]
    estimates += [estimate for estimate in view.extra if estimate not in estimates]
    blocks: list[Block] = [
        *failures(view.checks),
        Paragraph("\n".join(filter(None, [facts, columns_line(result.columns)]))),
        _labels_table(result, "Most errors" if is_cut else "Label", labels),
        _averages_table(result),
        *(_other_averages(result, hows) for hows in (AVERAGES[:2], AVERAGES[2:]) if view.everything),
        _estimates_table(result, estimates),
    ]
    if (pairs := _pairs_table(result, _TOP * (4 if view.everything else 1))).rows:
        blocks.append(pairs)
    notes = result.notes + [f"Undefined: {title(e)}. {e.reason}" for e in estimates if math.isnan(e.value)]
    return [*blocks, Bullets("Notes", notes)] if notes else blocks


def _labels_table(result: Multilabel, heading: str, labels: Sequence[Any]) -> Table:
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
    return Table([heading, "TP", "FN", "FP", "TN", *_RATES.values()], rows)


def _averages_table(result: Multilabel) -> Table:
    rows = [
        [how.capitalize(), *(with_interval(result.metric(name, average=how)) for name in _RATES)]
        for how in AVERAGES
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


def _pairs_table(result: Multilabel, most: int) -> Table:
    rows = [
        [visible(missed), visible(spurious), amount(count), amount(expected), percent(share)]
        for missed, spurious, count, expected, share in result.confusions(most).iter_rows()
        if count >= expected + 1
    ]
    return Table(["Missed", "Spurious", "Rows", "By chance", "Of its misses"], rows, text_columns=2)


def all_rows(result: Multilabel, extra: Sequence[Estimate] = ()) -> Iterator[tuple[Any, ...]]:
    """Every estimate, and then those asked for that are not among them."""
    seen = set()
    for row in estimate_rows(chain(result.answers(), dict.fromkeys(estimate.answer for estimate in extra))):
        key = (*row[:3], *row[3].values(), row[FIELDS.index("method")])
        if key not in seen:
            seen.add(key)
            yield row


def document(result: Multilabel, extra: Sequence[Estimate] = ()) -> dict[str, Any]:
    """The long lists are iterators, so that they can be written without being held."""
    return {
        "format": FORMAT,
        "rows": result.rows._asdict(),
        "labels": [strict(label) for label in result.labels],
        "level": result.level,
        "tables": ({"label": strict(label), **result.table(label)} for label in result.labels),
        "metrics": (record(dict(zip(FIELDS, row, strict=True))) for row in all_rows(result, extra)),
        "confusions": map(record, result.confusions(_MOST_PAIRS).iter_rows(named=True)),
        "columns": result.columns,
        "notes": result.notes,
    }


def render(result: Multilabel, form: str, view: View | None = None) -> Iterable[str]:
    view = view or View()
    if form == "json":
        return json_pieces(with_checks(document(result, view.extra), view.checks))
    if form == "csv":
        return metrics_csv(FIELDS, all_rows(result, view.extra))
    blocks = report(result, view)
    return [markdown(blocks) if form == "markdown" else plain(lay_out(blocks, view.width)), "\n"]


def format_of(path: str | os.PathLike[str]) -> str:
    form = EXTENSIONS.get(Path(path).suffix.lower())
    if form is None:
        raise InputError(f"{quote(path)} must end in {listing(EXTENSIONS, joiner='or')} for several labels.")
    return form


def save(result: Multilabel, path: str | os.PathLike[str], view: View | None = None) -> None:
    form, target = format_of(path), target_of(path, result.files)
    write_whole(target, (piece.encode(errors="backslashreplace") for piece in render(result, form, view)))
