"""The page on several models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fourfold.labels.grouping import single_name
from fourfold.results.comparison import Comparison
from fourfold.results.difference import Difference
from fourfold.results.estimate import one_for_each_group
from fourfold.views.blocks import Table, shorten
from fourfold.views.comparison import (
    comparison_notes,
    decisive,
    group_differences,
    heading,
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
from fourfold.views.numbers import amount, bracketed, level_text, p_value_text, visible
from fourfold.views.studies import terms_of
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
    groups: dict[str, Table] = field(default_factory=dict)  # by title
    rows: Embedded | None = None


def comparison_page(comparison: Comparison, view: View) -> str:
    differences = shown_differences(comparison, view)
    rivals = [_rival(comparison, own, view) for own in zip(*differences, strict=True)]
    embedded = changed_rows(comparison, view.show) if view.show else {}
    for rival in rivals:
        rival.rows = embedded.get(rival.leading.model)
    detailed = list(comparison)[:MOST_MODELS]

    def parts(name: str, number: int) -> ModelParts:
        model = comparison[name]
        asked = [model.metric(each.metric, **each.arguments) for each in one_for_each_group(view.extra)]
        own = replace(view, extra=asked, terms=terms_of(model, view.report))
        return ModelParts.of(model, own, own.terms.estimates(model), f"-{number}", len(detailed))

    return page(
        "comparison.html",
        title=page_title("Comparison", comparison.files).replace(" of ", " on ", 1),
        facts=heading(comparison),
        baseline=visible(comparison.baseline),
        verdicts=[(each.outcome, verdict(each, view.terms)) for each in decisive(differences, view)],
        failed=[visible(check) for check in view.checks if not check],
        passed=[visible(check) for check in view.checks if check],
        notes=comparison_notes(comparison),
        rivals=rivals,
        has_folds=bool(comparison[comparison.baseline].traits.folds),
        pictures=pictures(comparison, ["roc", "pr", "calibration"]),
        models={visible(name): parts(name, number) for number, name in enumerate(detailed)},
        hidden=len(comparison) - len(detailed),
        disclosure=next((each.disclosure for each in embedded.values()), None),
        methods=comparison_paragraph(comparison, [each[0] for each in differences], view.terms),
        reproduction=reproduction(comparison, view),
    )


def _rival(comparison: Comparison, differences: Sequence[Difference], view: View) -> Rival:
    leading, name = differences[0], differences[0].model
    rows = [(view.terms.title(each), comparison, each) for each in differences]
    rival = Rival(visible(name), leading, _table("Metric", rows))
    if comparison.has_changes(name):
        rival.summary, rival.changes = _changes(comparison, name)
    for caption, found in group_differences(comparison, differences, view).items():
        rows = [
            (visible(single_name(group)), comparison.groups[group], each) for group, each in found.items()
        ]
        rival.groups[caption] = _table("Group", rows)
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
