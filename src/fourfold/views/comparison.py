"""What the report on several models says."""

import math
from collections.abc import Sequence
from typing import Any

from fourfold.analysis.record import MOST_CHANGED
from fourfold.labels.grouping import single_name
from fourfold.results.comparison import Comparison
from fourfold.results.difference import Difference
from fourfold.results.estimate import Estimate, one_for_each_group
from fourfold.results.evaluation import Evaluation
from fourfold.views.blocks import Block, Bullets, Paragraph, Table
from fourfold.views.evaluation import facts
from fourfold.views.groups import MOST_GROUPS
from fourfold.views.numbers import (
    amount,
    figures,
    format_figures,
    level_text,
    p_phrase,
    p_value_text,
    threshold_text,
    title,
    visible,
)
from fourfold.views.terms import Terms
from fourfold.views.view import View
from fourfold.wording import listing, quote

_MOST_CHANGES = 5
_MOST_LISTED = 8
_LONGEST_NAME = 6
_STYLES = {"better": "green", "worse": "red"}


def comparison_blocks(comparison: Comparison, view: View) -> list[Block]:
    differences = shown_differences(comparison, view)
    blocks: list[Block] = [
        Paragraph(heading(comparison)),
        Paragraph("\n".join(verdict(each, view.terms) for each in decisive(differences, view)), "bold"),
    ]
    for position, name in enumerate(comparison.rivals):
        own = [each[position] for each in differences]
        blocks += _differences(comparison, own, view.terms)
        if comparison.has_changes(name):
            blocks += _changes(comparison, name, view)
        for caption, found in group_differences(comparison, own, view).items():
            rows = [_cells(comparison.groups[group], each) for group, each in found.items()]
            table = _table("Group", [visible(single_name(group)) for group in found], rows, own[0])[-1]
            blocks += [Paragraph(f"{caption}, with p-values adjusted for their number:"), table]
    notes = comparison_notes(comparison)
    return [*blocks, Bullets("Notes", notes)] if notes else blocks


def comparison_notes(comparison: Comparison) -> list[str]:
    notes = comparison.notes
    if folds := comparison[comparison.baseline].traits.folds:
        notes.append(
            f"Figures are means over the {folds:,} held-out sets, with the corrected resampled t test."
        )
    if any(each.traits.abstentions for each in comparison.values()):
        notes.append(
            "Each model is judged on the rows that it answered, which may be the easy ones. In what was "
            "fixed and broken, an abstention is wrong."
        )
    if len(comparison) > 2:
        notes.append(f"The p-values are adjusted by Holm's method for {len(comparison.rivals)} comparisons.")
    return notes


def shown_differences(comparison: Comparison, view: View) -> list[list[Difference]]:
    """For each metric, each other model against the baseline. The objective comes first."""
    first, shared = comparison[comparison.baseline], [metric.name for metric in comparison.metrics]
    names = shared if view.everything else []
    if "invalid_rate" in shared and any(each.traits.invalid_answers for each in comparison.values()):
        names = [*names, "invalid_rate"]
    if any(each.traits.abstentions for each in comparison.values()):
        names = [*names, "answer_rate"]
    objective, *others = (
        first.metric(name, average=first.average_for(name)) for name in (comparison.objective, *names)
    )
    leading = [
        each
        for each in view.terms.estimates(first)
        if each.name in shared or each.metric.needs == "label_sets"
    ]
    if view.terms.leading and leading:  # a study's own order stands, without what no model can change
        objective, *leading = (each for each in leading if each.name != "prevalence" or len(leading) == 1)
    asked = [objective, *others, *leading] if view.everything else [objective, *leading, *others]
    distinct = {(e.name, e.label, e.average, repr(e.options)): e for e in (*asked, *view.extra)}
    return [comparison.differences(each.metric, **each.arguments) for each in distinct.values()]


def decisive(differences: list[list[Difference]], view: View) -> list[Difference]:
    """Those that get a verdict: the objective's, or in a study its first two metrics', which trade off."""
    return [each for by_model in differences[: 2 if view.terms.leading else 1] for each in by_model]


def heading(comparison: Comparison) -> str:
    lines = [
        facts(comparison[comparison.baseline], comparison.rows),
        f"Baseline: {quote(comparison.baseline)}.",
    ]
    for direction, words in ("higher", "from"), ("lower", "up to"):
        cuts = [
            f"{threshold_text(result.threshold, direction)} for {quote(name)}"
            for name, result in comparison.items()
            if result.threshold is not None and result.direction == direction
        ]
        lines += [f"Positive {words} a score of {', '.join(cuts)}."] if cuts else []
    if lower := [
        name for name, each in comparison.items() if each.direction == "lower" and each.threshold is None
    ]:
        lines.append(f"A lower score is more positive for {listing(lower)}.")
    return "\n".join(lines)


def verdict(difference: Difference, terms: Terms) -> str:
    model, baseline, name = (
        quote(difference.model),
        quote(difference.baseline),
        terms.title(difference, difference.label, short=True),
    )
    if math.isnan(difference.value):
        return f"{name}: cannot tell from this data. {difference.reason}"
    if difference.outcome == "cannot tell":
        return f"{name}: cannot tell from this data whether {model} is better or worse than {baseline}."
    return f"{name}: {model} is {difference.outcome} than {baseline}."


def signed_figures(difference: Difference) -> tuple[str, str]:
    """The difference and its interval; for a percentage, in points."""
    if math.isnan(difference.value):
        return "undefined", ""
    scale = 100 if difference.metric.percent else 1
    numbers = [scale * each for each in (difference.value, difference.low, difference.high)]
    size = max((abs(each) for each in numbers if math.isfinite(each)), default=0)
    decimals = 0 if difference.metric.kind == "count" else 1 if scale > 1 or size >= 10 else 3
    while decimals < 6 and 0 < size < 5 * 10.0**-decimals and difference.metric.kind != "count":
        decimals += 1
    value, low, high = (f"{each:+,.{decimals}f}" if each else "0" for each in numbers)
    return value, "" if math.isnan(difference.low) else f"{low} to {high}"


def describe_difference(difference: Difference) -> str:
    value, interval = signed_figures(difference)
    subject = f"{title(difference)}, {quote(difference.model)} less {quote(difference.baseline)}"
    if not interval:
        return f"{subject}: {value} ({str(difference.reason).rstrip('.')})"
    detail = f"{level_text(difference.level)} {interval}, {p_phrase(difference.p_value)}"
    return f"{subject}: {value}{' points' if difference.metric.percent else ''} ({detail})"


def own_figures(result: Evaluation, difference: Difference, interval: bool = False) -> tuple[str, str]:
    """One model's side of a difference: its value, or with folds its mean over them."""
    if (
        result.traits.folds
        and (found := result.over_folds(difference.metric, **difference.arguments)).folds > 1
    ):
        return format_figures(difference.metric, found.mean, math.nan, math.nan)
    return figures(result.metric(difference.metric, **difference.arguments), interval)


def _cells(comparison: Comparison, difference: Difference) -> list[str]:
    p_value = "" if math.isnan(difference.p_value) else p_value_text(difference.adjusted_p_value)
    outcome = difference.outcome.replace("cannot tell", "") if p_value else ""
    return [
        *(own_figures(comparison[name], difference)[0] for name in (difference.baseline, difference.model)),
        *signed_figures(difference),
        p_value,
        outcome,
    ]


def _table(
    corner: str, names: Sequence[str], rows: Sequence[list[str]], difference: Difference
) -> list[Block]:
    models = [visible(name) for name in (difference.baseline, difference.model)]
    over = ""
    if max(map(len, models)) > _LONGEST_NAME:
        over, models = f"A = {quote(difference.baseline)}, B = {quote(difference.model)}", ["A", "B"]
    header = [corner, *models, "Change", level_text(difference.level), "p", ""]
    body = [[name, *row] for name, row in zip(names, rows, strict=True)]
    styles = {(at, len(header) - 1): _STYLES.get(row[-1], "dim") for at, row in enumerate(body)}
    table = Table(header, body, styles=styles)
    return [Paragraph(over), table] if over else [table]


def _differences(comparison: Comparison, differences: Sequence[Difference], terms: Terms) -> list[Block]:
    names = [terms.title(each, short=True) for each in differences]
    return _table("Metric", names, [_cells(comparison, each) for each in differences], differences[0])


def _changes(comparison: Comparison, name: str, view: View) -> list[Block]:
    changes = comparison.changes(name)
    if not changes:
        return [Paragraph(f"{quote(name)} is right on exactly the same rows.")]
    fixed, broken = sum(each.fixed for each in changes), sum(each.broken for each in changes)
    unit = "of the weight" if comparison[name].weighted else "row" if fixed == 1 else "rows"
    shown = changes if view.everything else changes[:_MOST_CHANGES]
    rows = [[visible(each.label), amount(each.fixed), amount(each.broken)] for each in shown]
    lines = [f"{quote(name)} fixed {amount(fixed)} {unit} and broke {amount(broken)}."]
    most = MOST_CHANGED - 1 if view.everything else _MOST_LISTED
    for change, found in comparison.first_changed(name).items():
        if found:
            places = [*map(visible, found[:most]), "..."] if len(found) > most else map(visible, found)
            lines.append(
                f"{change.capitalize()}: {'id' if comparison.is_joined else 'row'} {', '.join(places)}"
            )
    if len(shown) < len(changes):
        lines.append(f"The {len(shown)} of {len(changes):,} classes that changed most:")
    return [Paragraph("\n".join(lines)), Table(["Actual class", "Fixed", "Broken"], rows)]


def group_differences(
    comparison: Comparison, own: Sequence[Difference], view: View
) -> dict[str, dict[Any, Difference]]:
    """By title: one model's differences within the groups that there is room for.

    They are in the metrics that were asked for, or else in those that get a verdict.
    """
    sizes = comparison[comparison.baseline].groups.rows
    names, which = list(sizes), "by group"
    if len(names) > MOST_GROUPS and not view.everything:
        names = sorted(names, key=lambda name: -sizes[name])[:MOST_GROUPS]
        which = f"in the {len(names)} largest of {len(sizes):,} groups"
    shown: Sequence[Estimate] = one_for_each_group(view.extra) or decisive([[each] for each in own], view)
    return {
        f"{view.terms.title(each)} {which}": comparison.group_differences(
            each.metric, own[0].model, groups=names, **each.arguments
        )
        for each in (shown if names else ())
    }
