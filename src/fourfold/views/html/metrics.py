"""Tables of metrics, in which each number opens its formula."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fourfold.metrics.catalogue import Metric, find_metric
from fourfold.results.estimate import Estimate
from fourfold.results.evaluation import Evaluation
from fourfold.results.tasks import UnitEvaluation
from fourfold.views.blocks import Block, Bullets, Paragraph, Table
from fourfold.views.evaluation import estimates_table
from fourfold.views.explanation import explanation_blocks
from fourfold.views.numbers import amount, visible
from fourfold.views.terms import Terms
from fourfold.views.view import View

MOST_CLASSES = 1000
_FEW_CLASSES = 30  # beyond them, the table of classes keeps to three columns
_FEW_SCORES = 1_000_000
_SYMBOLS = ("TP", "FP", "FN", "TN")


@dataclass
class Sheet:
    """A table, with what each cell opens: by "row,column", or by "column" with each row's `symbols`."""

    table: Table
    workings: dict[str, list[Any]] = field(default_factory=dict)
    symbols: list[list[str]] = field(default_factory=list)
    bars: dict[int, list[float]] = field(default_factory=dict)
    links: list[tuple[int, int]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def data(self) -> dict[str, Any]:
        return {"workings": self.workings, "names": _SYMBOLS, "symbols": self.symbols}


def further_metrics(result: Evaluation, view: View) -> Sheet | None:
    """Every other metric: of the positive class, or else its macro average."""
    shown = {estimate.name for estimate in view.terms.estimates(result)}
    others = [metric for metric in result.metrics if metric.name not in shown and metric.kind != "count"]
    quick = [metric for metric in others if view.everything or not _is_slow(result, metric)]
    if not quick:
        return None
    estimates = [result.metric(metric, average=result.average_for(metric)) for metric in quick]
    sheet = metrics_sheet(result, estimates, view.terms)
    sheet.left_out = [metric.title for metric in others if metric not in quick]
    return sheet


def _is_slow(result: Evaluation, metric: Metric) -> bool:
    """Whether its interval would add noticeably to the time that a report takes."""
    is_average_of_rankings = metric.needs == "ranking" and result.positive is None
    return metric.needs_scores and (result.traits.score_count > _FEW_SCORES or is_average_of_rankings)


def metrics_sheet(result: Evaluation, estimates: Sequence[Estimate], terms: Terms) -> Sheet:
    sheet = Sheet(estimates_table(result, estimates, terms))
    for row, each in enumerate(estimates):
        sheet.workings[f"{row},0"] = _explained(result, each)
        if each.metric.bounds[1] == 1 and each.low >= 0:
            sheet.bars[row] = [round(number, 3) for number in (each.value, each.low, each.high)]
    return sheet


def _explained(result: Evaluation, estimate: Estimate) -> list[Any]:
    return _plain(explanation_blocks(result.explanation_of(estimate)))


def _plain(blocks: Iterable[Block]) -> list[Any]:
    """A paragraph as its text, and a list as its title and items."""
    return [
        b.text if isinstance(b, Paragraph) else [b.title, b.items] for b in blocks if not isinstance(b, Table)
    ]


def classes_sheet(result: Evaluation, terms: Terms, most: int = MOST_CLASSES) -> Sheet | None:
    """Of many classes, the weakest come first."""
    traits = result.traits
    labels = traits.classes.proper if terms.has_truth else result.labels
    size, c = len(labels), traits.outcomes
    few = size <= _FEW_CLASSES
    names = [] if c is None else list(terms.of_classes)
    if not terms.is_for_publication:
        if names and 2 < size <= _FEW_CLASSES and not isinstance(result, UnitEvaluation):
            names.append("specificity")
        if len(traits.scored_classes) == size > 2 and not traits.not_ranked and (few or not names):
            names += ["roc_auc"] if names else ["roc_auc", "average_precision"]
    if not names:
        return None
    if not few and c is not None:
        labels = list(dict.fromkeys([*result.weakest(most), *labels]))
    labels = labels[:most]
    places = {label: position for position, label in enumerate(result.labels)}
    positions = [places[label] for label in labels]
    metrics = [*map(find_metric, names)]
    columns = [[*result.per_class(metric, labels=labels).values()] for metric in metrics]
    totals = traits.totals[positions].tolist()
    rows = [
        [visible(label), amount(total), *map(terms.with_interval, row)]
        for label, total, *row in zip(labels, totals, *columns, strict=True)
    ]
    titles = [terms.column_title(metric.name) for metric in metrics]
    amounts = "Weight" if result.weighted else terms.case.many.capitalize()
    sheet = Sheet(Table([terms.category.one.capitalize(), amounts, *titles], rows))
    for column, (metric, estimates) in enumerate(zip(metrics, columns, strict=True), 2):
        if not metric.needs_scores:
            sheet.workings[str(column)] = _for_any_class(metric, result.prevalence is not None)
        elif few:
            sheet.workings |= {f"{row},{column}": _explained(result, e) for row, e in enumerate(estimates)}
    if c is not None:
        counts = np.column_stack([c.tp, c.fp, c.fn, c.tn])[positions, : 4 if few else 3]
        sheet.symbols = [
            [f"{count:.6g}" if count % 1 else f"{count:.0f}" for count in row] for row in counts.tolist()
        ]
    if result.has_matrix:
        sheet.links = [(position, position) for position in positions]
    return sheet


def _for_any_class(metric: Metric, reweighted: bool) -> list[Any]:
    """One text for a whole column keeps a report on a thousand classes small. The script fills the braces."""
    used = [symbol for symbol in _SYMBOLS if symbol in metric.formula]
    arithmetic = re.sub("|".join(_SYMBOLS), r"{\g<0>}", metric.formula)
    steps = [
        f"Formula: {metric.formula}",
        "Here: " + ", ".join(f"{symbol} = {{{symbol}}}" for symbol in used),
        f"So: {arithmetic} = {{value}}",
        "This class is the positive one, against all the others.",
    ]
    if reweighted:
        steps.append("The rows are re-weighted to the given prevalence.")
    heading = f"{metric.title.partition(' (')[0]} of {{class}}: {{figures}}"
    return _plain([Paragraph(heading), Paragraph(metric.meaning), Bullets("How it is worked out", steps)])
