"""What the report on one model says."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from fourfold.analysis.record import RowCount
from fourfold.inference.significance import TESTS
from fourfold.metrics.averages import AVERAGES
from fourfold.results.estimate import Estimate, distinct
from fourfold.results.evaluation import Evaluation
from fourfold.views.blocks import Block, Bullets, Paragraph, Table
from fourfold.views.groups import MOST_GROUPS, group_blocks, rate_title
from fourfold.views.matrix import MOST_CLASSES, background_sentence, confusions_table, matrix_table
from fourfold.views.numbers import (
    amount,
    figures,
    format_figures,
    level_text,
    p_value_text,
    percent,
    positive_scores,
    title,
    visible,
    with_interval,
)
from fourfold.views.validation import scheme_line
from fourfold.views.view import View
from fourfold.wording import counted, listing, quote

_FEW_CLASSES = 4
_CLASSES_OF_A_TASK = 25  # papers on those list each class
_TOP = 5
_TEST_TITLES = {"no_information": "Accuracy above the no-information rate", "symmetry": "Errors lean one way"}


def evaluation_blocks(result: Evaluation, view: View, facts: str, findings: Sequence[Block]) -> list[Block]:
    """`findings` are what a task has to add."""
    blocks: list[Block] = [Paragraph(facts), *(_errors(result, view) if result.has_matrix else ())]
    if view.everything:
        blocks += _everything(result)
    estimates = [] if view.everything else result.headline()
    estimates = distinct([*estimates, *view.extra])
    if estimates:
        blocks.append(estimates_table(result, estimates))
    if result.traits.strata and result.has_matrix:
        blocks.append(population_table(result))
    blocks += findings
    if verdict := result.verdict:
        blocks.append(Paragraph(str(verdict), "bold"))
    if view.curve is not None:
        blocks.append(_curve_table(result, view.curve))
    return blocks + closing_blocks(result, estimates, view)


def closing_blocks(result: Evaluation, shown: Iterable[Estimate], view: View) -> list[Block]:
    """The groups, and the notes with the reason for each undefined estimate that is shown."""
    blocks = []
    if result.groups:
        most = len(result.groups) if view.everything else MOST_GROUPS
        blocks = group_blocks(result.groups, most, result.task.titles)
    undefined: dict[str | None, list[str]] = {}
    for estimate in shown:
        if math.isnan(estimate.value):
            undefined.setdefault(estimate.reason, []).append(title(estimate, result.positive))
    notes = [note for note in result.notes if note not in undefined]
    notes += [f"Undefined: {'; '.join(names)}. {reason}" for reason, names in undefined.items()]
    return [*blocks, Bullets("Notes", notes)] if notes else blocks


def heading(result: Evaluation) -> str:
    lines = [facts(result), columns_line(result), _threshold_line(result), scheme_line(result)]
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


def _threshold_line(result: Evaluation) -> str:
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
    matrix, size = result.matrix, len(result.labels)
    table = matrix_table(matrix.normalize(view.normalize) if view.normalize else matrix, view.width)
    blocks: list[Block] = [] if table is None else [table]
    if table is None and (confusions := confusions_table(matrix, _TOP * (4 if view.everything else 1))).rows:
        blocks.append(confusions)
    if sentence := background_sentence(result.traits.classes):
        blocks.append(Paragraph(sentence))
    if result.task.name is not None and (size <= _CLASSES_OF_A_TASK or view.everything):
        return [*blocks, _classes_table(result, "Class", result.traits.classes.proper, view.width)]
    if view.everything and size > 2:
        return [*blocks, _classes_table(result, "Class", result.traits.classes.proper, view.width)]
    if table is None:
        return [*blocks, _classes_table(result, "Weakest classes", result.weakest(_TOP), view.width)]
    if result.positive is None and size <= _FEW_CLASSES:
        return [*blocks, _classes_table(result, "Class", result.traits.classes.proper, view.width)]
    if size > 2:
        _add_rates(result, table, view.width)
    return blocks


def population_table(result: Evaluation) -> Table:
    """With `sizes=`, the rows or the area of each class, or of the largest."""
    frame = result.class_sizes()
    if len(frame) > MOST_CLASSES:
        frame = frame.top_k(MOST_CLASSES, by="size").sort("size", descending=True)
    rows = [
        [visible(label), _size_text(size), "" if math.isnan(low) else f"{_size_text(low)}-{_size_text(high)}"]
        for label, size, low, high in frame.iter_rows()
    ]
    return Table(["Actual class", "In the population", level_text(result.level)], rows)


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


def _classes_table(result: Evaluation, heading: str, labels: Sequence[Any], width: int) -> Table:
    """Beyond three metrics, only those that there is room for."""
    names = result.task.class_metrics
    columns = [result.per_class(name, labels=labels).values() for name in names]
    rows = [[visible(label), *map(with_interval, row)] for label, *row in zip(labels, *columns, strict=True)]
    table = Table([heading, *(rate_title(name, result.task.titles) for name in names)], rows)
    while len(table.header) > 4 and table.width() > width:
        table = Table(table.header[:-1], [row[:-1] for row in table.rows])
    return table


def estimates_table(
    result: Evaluation, estimates: Iterable[Estimate], heading: str = "Metric", label: Any = None
) -> Table:
    estimates = list(estimates)
    columns = {
        heading: [title_in(result, e, label) for e in estimates],
        "Value": [figures(e)[0] for e in estimates],
        level_text(result.level): [figures(e)[1] for e in estimates],
    }
    if result.same_data is not None:
        columns["Same data"] = [_value_in(result.same_data, e) for e in estimates]
    if result.abstentions_as_wrong is not None and result.traits.abstentions:
        columns["Abstentions wrong"] = [_value_in(result.abstentions_as_wrong, e) for e in estimates]
    if result.traits.folds and result.traits.scheme is None:
        columns["Folds: mean (SD)"] = [over_folds_text(result, e) for e in estimates]
    basis = ""
    if any(e.counts for e in estimates):
        basis = "Weights" if result.weighted else rows_title(result) if result.has_matrix else "Count"
    columns[basis] = [_basis(result, e) for e in estimates]
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Table(list(columns), rows, styles={(i, 1): "bold" for i in range(len(rows))})


def rows_title(result: Evaluation) -> str:
    return result.traits.classes.noun.many.capitalize()


def title_in(result: Evaluation, estimate: Estimate, label: Any = None) -> str:
    """In the words of the result's task. A table of one class gives that as its `label`."""
    request = estimate.name if estimate.average is None else f"{estimate.name}[{estimate.average}]"
    own = result.task.titles.get(request)
    if own is None or estimate.options:
        return title(estimate, result.positive if label is None else label)
    return own if estimate.label in (None, label) else f"{own}, class {visible(estimate.label)}"


def over_folds_text(result: Evaluation, estimate: Estimate) -> str:
    found = result.over_folds(estimate.metric, **estimate.arguments)
    mean, sd = (
        format_figures(estimate.metric, each, math.nan, math.nan)[0] for each in (found.mean, found.sd)
    )
    text = mean if math.isnan(found.sd) else f"{mean} ({sd.removesuffix('%')})"
    return text if found.folds in (0, len(found.values)) else f"{text} in {found.folds:,}"


def _basis(result: Evaluation, estimate: Estimate) -> str:
    """The rows behind a share; or for a score that depends on prevalence, what it is to beat."""
    if estimate.name == "brier" and not math.isnan(estimate.value):
        return f"constant {figures(result.metric('null_brier', label=estimate.label))[0]}"
    if estimate.name in ("average_precision", "pr_auc") and estimate.label is not None:
        return f"chance {result.shares[estimate.label]:.3g}"
    return "/".join(map(amount, estimate.counts or ()))


def _value_in(other: Evaluation, estimate: Estimate) -> str:
    """The same metric of other answers to these rows."""
    if not estimate.metric.varies_with_threshold:
        return ""
    return figures(other.metric(estimate.metric, **estimate.arguments), interval=False)[0]


def _everything(result: Evaluation) -> list[Block]:
    per_class = [metric for metric in result.metrics if metric.per_class]
    overall = [result.metric(metric) for metric in result.metrics if not metric.per_class]
    shown = result.traits.classes.proper if result.positive is None else [result.positive]
    blocks: list[Block] = [
        estimates_table(
            result, (result.metric(m, label=label) for m in per_class), f"Class {quote(label)}", label
        )
        for label in (shown if len(shown) <= MOST_CLASSES else ())
    ]
    if result.positive is None or len(result.labels) > 2:
        rates = [metric for metric in per_class if metric.kind != "count"]
        rows = [[m.name, *(with_interval(result.metric(m, average=how)) for how in AVERAGES)] for m in rates]
        blocks.append(Table(["Average", *map(str.capitalize, AVERAGES)], rows))
    blocks += [estimates_table(result, overall, "Overall")] if overall else []
    tests = [result.test(name) for name in TESTS if result.has_matrix]
    rows = [[_TEST_TITLES[test.name], test.method, p_value_text(test.p_value)] for test in tests]
    rows = rows if result.traits.classes.nothing is None else []
    return [*blocks, Table(["Test", "Method", "p"], rows, 2)] if rows else blocks
