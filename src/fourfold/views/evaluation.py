"""What the report on one model says."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from fourfold.analysis.record import RowCount
from fourfold.inference.significance import TESTS
from fourfold.metrics.averages import AVERAGES
from fourfold.results.estimate import Estimate, distinct
from fourfold.results.evaluation import Evaluation
from fourfold.views.blocks import Block, Bullets, Paragraph, Table
from fourfold.views.contents import Contents
from fourfold.views.groups import MOST_GROUPS, group_blocks
from fourfold.views.matrix import MOST_CLASSES, background_sentence, confusions_table, matrix_table
from fourfold.views.numbers import (
    amount,
    figures,
    format_figures,
    level_text,
    p_value_text,
    percent,
    positive_scores,
    visible,
    with_interval,
)
from fourfold.views.terms import Terms
from fourfold.views.validation import scheme_line
from fourfold.views.view import View
from fourfold.wording import counted, listing, quote

WORST_CASE = "Worst case"  # over the values in which every abstention is wrong
_FEW_CLASSES = 4
_LISTED_CLASSES = 25  # where papers list each class, as those on masks or on raters do
_TOP = 5
_TEST_TITLES = {"no_information": "Accuracy above the no-information rate", "symmetry": "Errors lean one way"}


def evaluation_blocks(result: Evaluation, view: View, contents: Contents) -> list[Block]:
    blocks: list[Block] = [Paragraph(contents.facts), *chain(*contents.opening.values())]
    if view.terms.shows_matrix:
        blocks += _errors(result, view)
    estimates = contents.estimates
    if view.everything:
        blocks += _everything(result, view.terms)
        estimates = estimates if view.terms.leading else distinct(view.extra)
    if estimates:
        blocks.append(estimates_table(result, estimates, view.terms))
    if result.traits.strata and result.has_matrix:
        blocks.append(population_table(result, view.terms))
    blocks += chain(*contents.findings.values())
    if contents.conclusion:
        blocks.append(Paragraph(contents.conclusion, "bold"))
    if view.curve is not None:
        blocks.append(_curve_table(result, view.curve))
    return blocks + closing_blocks(result, estimates, contents.notes, view)


def closing_blocks(
    result: Evaluation, shown: Iterable[Estimate], notes: list[str], view: View
) -> list[Block]:
    """The groups, and the notes with the reason for each undefined estimate that is shown."""
    blocks = []
    if result.groups:
        blocks = group_blocks(result.groups, view, len(result.groups) if view.everything else MOST_GROUPS)
    notes = with_undefined(notes, shown, view.terms)
    return [*blocks, Bullets("Notes", notes)] if notes else blocks


def with_undefined(notes: list[str], shown: Iterable[Estimate], terms: Terms) -> list[str]:
    undefined: dict[str | None, list[str]] = {}
    for estimate in shown:
        if math.isnan(estimate.value):
            undefined.setdefault(estimate.reason, []).append(terms.title(estimate))
    reasons = [f"Undefined: {'; '.join(names)}. {reason}" for reason, names in undefined.items()]
    return [note for note in notes if note not in undefined] + reasons


def heading(result: Evaluation) -> str:
    lines = [facts(result), columns_line(result), threshold_line(result), scheme_line(result)]
    return "\n".join(filter(None, lines))


def facts(result: Evaluation, rows: RowCount | None = None) -> str:
    """A comparison has its own `rows`, since each model may answer others."""
    read, used = rows or result.rows
    facts = [f"{counted(read, 'row')} read, {used:,} used"]
    facts = facts if result.rows.read else ["The number of rows is unknown"]
    if result.positive is not None:
        facts.append(f"Positive class: {quote(result.positive)}")
    classes = len(result.traits.classes.proper)
    if result.positive is None or classes > 2:
        has_one_class = not result.traits.has_label_sets
        facts.append(counted(classes, "class", "classes") if has_one_class else counted(classes, "label"))
    if result.traits.folds and result.traits.scheme is None:
        facts.append(counted(result.traits.folds, "fold"))
    if result.traits.strata:
        facts.append(
            f"{counted(result.traits.strata, 'stratum', 'strata')}. Cells are estimates for the population"
        )
    elif result.weighted and result.rows.read:
        facts.append("Cells are sums of weights")
    if result.prevalence and result.positive is not None:
        facts.append(f"At a prevalence of {percent(result.prevalence[result.positive])}")
    return ". ".join(facts) + "."


def columns_line(result: Evaluation) -> str:
    by_option: dict[str, list[str]] = {}
    for role, name in result.analysis.columns.items():
        by_option.setdefault(role.option, []).append(name)
    named = ", ".join(f"{option} = {listing(names, 2)}" for option, names in by_option.items())
    return named and f"Columns: {named}."


def threshold_line(result: Evaluation) -> str:
    if result.threshold is None:
        return "A lower score is more positive." if result.direction == "lower" else ""
    line = f"Positive {positive_scores(result.threshold, result.direction)}"
    if result.threshold == (-math.inf if result.direction == "lower" else math.inf):
        line = "No score counts as positive"
    if result.threshold_range is None:
        return line + "."
    low, high = result.threshold_range
    goal = quote(result.threshold_goal)
    return f"{line}, chosen for {goal}. Another sample might give {low:.3g} to {high:.3g}."


def _errors(result: Evaluation, view: View) -> list[Block]:
    """The matrix, or the worst of it, and how each class does."""
    terms, size = view.terms, len(result.labels)
    matrix = terms.tabulated(result).matrix
    table = matrix_table(matrix.normalize(view.normalize) if view.normalize else matrix, view.width, terms)
    blocks: list[Block] = [] if table is None else [table]
    if table is None:
        confusions = confusions_table(matrix, _TOP * (4 if view.everything else 1), terms)
        blocks += [confusions] if confusions.rows else []
    if sentence := background_sentence(result.traits.classes):
        blocks.append(Paragraph(sentence))
    if not terms.of_classes:
        return blocks
    if result.task.is_plain and not terms.is_for_publication:
        is_few = result.positive is None and size <= _FEW_CLASSES and table is not None
        lists_each = is_few or (view.everything and size > 2)
    else:
        lists_each = view.everything or size <= _LISTED_CLASSES
    if lists_each:
        labels = result.traits.classes.proper if terms.has_truth else result.labels
        return [*blocks, _classes_table(result, terms.category.one.capitalize(), labels, view)]
    if table is None:
        return [*blocks, _classes_table(result, f"Weakest {terms.category.many}", result.weakest(_TOP), view)]
    if size > 2:
        _add_rates(result, table, view.width)
    return blocks


def population_table(result: Evaluation, terms: Terms) -> Table:
    """With `sizes=`, the rows or the area of each class, or of the largest."""
    frame = result.class_sizes()
    if len(frame) > MOST_CLASSES:
        frame = frame.top_k(MOST_CLASSES, by="size").sort("size", descending=True)
    rows = [
        [visible(label), _size_text(size), "" if math.isnan(low) else f"{_size_text(low)}-{_size_text(high)}"]
        for label, size, low, high in frame.iter_rows()
    ]
    corner = terms.actual if terms.is_for_publication else "Actual class"
    return Table([corner, "In the population", level_text(result.level)], rows)


def _size_text(size: float) -> str:
    return amount(round(size) if size >= 1000 else size)


def _curve_table(result: Evaluation, kind: str) -> Table:
    """A few points; CSV and JSON have them all."""
    few = {"metrics": ("recall", "specificity", "precision", "f1")} if kind == "thresholds" else {}
    frame = result.curve(kind, points=24, **few)  # type: ignore[arg-type]
    rows = frame.gather_every(5 if kind == "decision" else 1, 4 if kind == "decision" else 0).rows()
    body = [[f"{cell:.4g}" if isinstance(cell, float) else visible(cell) for cell in row] for row in rows]
    return Table(frame.columns, body, text_columns=int("label" in frame.columns))


def _add_rates(result: Evaluation, table: Table, width: int) -> None:
    for name, heading in ("recall", "Recall"), ("precision", "Precision"):
        rates = rate_texts(result, name, "-")
        if table.width() + 2 + max(map(len, [heading, *rates])) <= width:
            table.header.append(heading)
            for row, rate in zip(table.rows, [*rates, ""], strict=False):
                row.append(rate)


def rate_texts(result: Evaluation, name: str, undefined: str) -> list[str]:
    """One for each row of the matrix."""
    rates = {label: estimate.value for label, estimate in result.per_class(name).items()}
    return [percent(rates.get(label, math.nan)).replace("undefined", undefined) for label in result.labels]


def _classes_table(result: Evaluation, heading: str, labels: Sequence[Any], view: View) -> Table:
    """Beyond three metrics, only those that there is room for."""
    terms = view.terms
    columns = [result.per_class(name, labels=labels).values() for name in terms.of_classes]
    rows = [
        [visible(label), *map(terms.with_interval, row)] for label, *row in zip(labels, *columns, strict=True)
    ]
    table = Table([heading, *map(terms.column_title, terms.of_classes)], rows)
    while len(table.header) > 4 and table.width() > view.width:
        table = Table(table.header[:-1], [row[:-1] for row in table.rows])
    return table


def estimates_table(
    result: Evaluation,
    estimates: Iterable[Estimate],
    terms: Terms,
    heading: str = "Metric",
    label: Any = None,
) -> Table:
    estimates = list(estimates)
    shown = [*map(terms.figures, estimates)]
    columns = {
        heading: [terms.title(e, label) for e in estimates],
        "Value": [value for value, _ in shown],
        level_text(result.level): [interval for _, interval in shown],
    }
    if result.same_data is not None:
        columns["Same data"] = [_value_in(result.same_data, e, terms) for e in estimates]
    if result.abstentions_as_wrong is not None and result.traits.abstentions:
        title = WORST_CASE if terms.is_for_publication else "Abstentions wrong"
        columns[title] = [_value_in(result.abstentions_as_wrong, e, terms) for e in estimates]
    if result.traits.folds and result.traits.scheme is None:
        columns["Folds: mean (SD)"] = [over_folds_text(result, e) for e in estimates]
    counts = [_counts(result, e, terms) for e in estimates]
    basis = ""
    if any(counts):
        rows = "Count" if result.traits.has_label_sets else terms.case.many.capitalize()
        basis = "Weights" if result.weighted else rows
    columns[basis] = [own or _to_beat(result, e) for own, e in zip(counts, estimates, strict=True)]
    table = Table.of_columns(columns).without_empty_columns()
    table.styles = {(row, 1): "bold" for row in range(len(table.rows))}
    return table


def over_folds_text(result: Evaluation, estimate: Estimate) -> str:
    found = result.over_folds(estimate.metric, **estimate.arguments)
    mean, sd = (
        format_figures(estimate.metric, each, math.nan, math.nan)[0] for each in (found.mean, found.sd)
    )
    text = mean if math.isnan(found.sd) else f"{mean} ({sd.removesuffix('%')})"
    return text if found.folds in (0, len(found.values)) else f"{text} in {found.folds:,}"


def _counts(result: Evaluation, estimate: Estimate, terms: Terms) -> str:
    """The rows behind a share. For publication they are whole, or else left out."""
    counts = estimate.counts
    if counts and terms.is_for_publication:
        if result.weighted:
            return ""
        if result.same_data is not None:
            counts = result.same_data.metric(estimate.metric, **estimate.arguments).counts
    return "/".join(map(amount, counts or ()))


def _to_beat(result: Evaluation, estimate: Estimate) -> str:
    """For a score that depends on prevalence, what comes of giving every row the same one."""
    if estimate.name == "brier" and not math.isnan(estimate.value):
        return f"constant {figures(result.metric('null_brier', label=estimate.label))[0]}"
    if estimate.name in ("average_precision", "pr_auc") and estimate.label is not None:
        return f"chance {result.shares[estimate.label]:.3g}"
    return ""


def _value_in(other: Evaluation, estimate: Estimate, terms: Terms) -> str:
    """The same metric of other answers to these rows."""
    if not estimate.metric.varies_with_threshold:
        return ""
    value = other.metric(estimate.metric, **estimate.arguments).value
    return format_figures(terms.as_shown(estimate.metric), value, math.nan, math.nan)[0]


def _everything(result: Evaluation, terms: Terms) -> list[Block]:
    per_class = [metric for metric in result.metrics if metric.per_class]
    overall = [result.metric(metric) for metric in result.metrics if not metric.per_class]
    shown = result.traits.classes.proper if result.positive is None else [result.positive]
    blocks: list[Block] = [
        estimates_table(
            result, (result.metric(m, label=label) for m in per_class), terms, f"Class {quote(label)}", label
        )
        for label in (shown if len(shown) <= MOST_CLASSES else ())
    ]
    if result.positive is None or len(result.labels) > 2:
        rates = [metric for metric in per_class if metric.kind != "count"]
        rows = [[m.name, *(with_interval(result.metric(m, average=how)) for how in AVERAGES)] for m in rates]
        blocks.append(Table(["Average", *map(str.capitalize, AVERAGES)], rows))
    blocks += [estimates_table(result, overall, terms, "Overall")] if overall else []
    tests = [result.test(name) for name in TESTS if result.has_matrix]
    rows = [[_TEST_TITLES[test.name], test.method, p_value_text(test.p_value)] for test in tests]
    rows = rows if result.traits.classes.nothing is None else []
    return [*blocks, Table(["Test", "Method", "p"], rows, 2)] if rows else blocks
