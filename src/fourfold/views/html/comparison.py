"""The page on several models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from fourfold.labels.grouping import single_name
from fourfold.results.comparison import Comparison
from fourfold.results.difference import Difference
from fourfold.views.blocks import Table, shorten
from fourfold.views.comparison import (
    comparison_notes,
    heading,
    largest_groups,
    own_figures,
    shown_differences,
    signed_figures,
    verdict,
)
from fourfold.views.html.document import page
from fourfold.views.html.evaluation import ModelParts, page_title
from fourfold.views.html.pictures import pictures
from fourfold.views.html.reproduce import reproduction
from fourfold.views.html.rows import Embedded, changed_rows
from fourfold.views.methods import comparison_paragraph
from fourfold.views.numbers import amount, bracketed, level_text, p_value_text, title, visible
from fourfold.views.view import View
from fourfold.wording import quote

MOST_MODELS = 4  # that get a matrix and a slider of their own
_MOST_CHANGES = 100
_LONGEST_NAME = 24
_TONES = {"better": "green", "worse": "red"}


@dataclass
class Rival:
    """One model against the baseline."""

    name: str
    leading: Difference
    differences: Table
    summary: str = ""
    changes: Table | None = None
    groups: Table | None = None
    groups_title: str = ""
    rows: Embedded | None = None


def comparison_page(comparison: Comparison, view: View) -> str:
    differences = shown_differences(comparison, view)
    rivals = [_rival(comparison, own, view) for own in zip(*differences, strict=True)]
    embedded = changed_rows(comparison, view.show) if view.show else {}
    for rival in rivals:
        rival.rows = embedded.get(rival.leading.model)
    detailed = list(comparison)[:MOST_MODELS]
    own_view = View(view.everything, normalize=view.normalize)
    return page(
        "comparison.html",
        title=page_title("Comparison", comparison.files).replace(" of ", " on ", 1),
        facts=heading(comparison),
        baseline=visible(comparison.baseline),
        verdicts=[(each.leading.outcome, verdict(each.leading)) for each in rivals],
        failed=[visible(check) for check in view.checks if not check],
        passed=[visible(check) for check in view.checks if check],
        notes=comparison_notes(comparison),
        rivals=rivals,
        has_folds=bool(comparison[comparison.baseline].traits.folds),
        pictures=pictures(comparison, ["roc", "pr", "calibration"]),
        models={
            visible(name): ModelParts.of(comparison[name], own_view, f"-{number}", len(detailed))
            for number, name in enumerate(detailed)
        },
        hidden=len(comparison) - len(detailed),
        disclosure=next((each.disclosure for each in embedded.values()), None),
        methods=comparison_paragraph(comparison, [each[0] for each in differences]),
        reproduction=reproduction(comparison, view),
    )


def _rival(comparison: Comparison, differences: Sequence[Difference], view: View) -> Rival:
    leading, name = differences[0], differences[0].model
    rows = [(title(each, comparison.positive), comparison, each) for each in differences]
    rival = Rival(visible(name), leading, _table("Metric", rows))
    if comparison.has_changes(name):
        rival.summary, rival.changes = _changes(comparison, name)
    if comparison.groups:
        rival.groups_title, found = largest_groups(comparison, leading, view)
        rival.groups = _table(
            "Group", [(visible(single_name(g)), comparison.groups[g], each) for g, each in found.items()]
        )
    return rival


def _table(corner: str, rows: Sequence[tuple[str, Comparison, Difference]]) -> Table:
    """Each row has its name, the comparison that it is part of, and its difference."""
    first = rows[0][2]
    models = [first.baseline, first.model]
    names = [shorten(visible(model), _LONGEST_NAME) for model in models]
    table = Table([corner, *names, "Change", level_text(first.level), "p", "Verdict"], [])
    for name, comparison, each in rows:
        own = [bracketed(*own_figures(comparison[model], each, interval=True)) for model in models]
        change, interval = signed_figures(each)
        p_value = "" if math.isnan(each.p_value) else p_value_text(each.adjusted_p_value)
        table.styles[len(table.rows), 6] = _TONES.get(each.outcome, "dim")
        unit = " points" if each.metric.percent and not math.isnan(each.value) else ""
        table.rows.append([name, *own, change + unit, interval, p_value, each.outcome if p_value else ""])
    return table


def _changes(comparison: Comparison, name: str) -> tuple[str, Table | None]:
    changes = comparison.changes(name)
    if not changes:
        return "Both are right on exactly the same rows.", None
    fixed, broken = sum(each.fixed for each in changes), sum(each.broken for each in changes)
    unit = "of the weight" if comparison[name].weighted else "row" if fixed == 1 else "rows"
    summary = (
        f"{quote(name)} fixed {amount(fixed)} {unit} that the baseline got wrong, and broke {amount(broken)}."
    )
    if len(changes) > _MOST_CHANGES:
        summary += f" These are the {_MOST_CHANGES} of {len(changes):,} classes that changed most."
    rows = [
        [visible(each.label), amount(each.fixed), amount(each.broken)] for each in changes[:_MOST_CHANGES]
    ]
    return summary, Table(["Actual class", "Fixed", "Broken"], rows)
