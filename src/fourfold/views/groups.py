"""What a report says about groups."""

import math
from collections.abc import Iterator
from typing import Any

from fourfold.analysis.gaps import Gap
from fourfold.analysis.predictions import MOST_GROUPS_KEPT
from fourfold.labels.grouping import single_name
from fourfold.metrics.requests import parse_request
from fourfold.results.groups import Groups
from fourfold.views.blocks import GAP, Block, Bullets, Paragraph, Table
from fourfold.views.numbers import (
    amount,
    bracketed,
    format_figures,
    group_requests,
    level_text,
    p_phrase,
    percent,
    visible,
)
from fourfold.views.terms import Terms
from fourfold.views.view import View
from fourfold.wording import counted, listing, quote

MOST_GROUPS = 15
_MOST_STANDOUTS = 5


def group_metrics(groups: Groups[Any], view: View) -> list[str]:
    """Those that were asked for, or else those that the report declares. Empty for the usual ones."""
    return group_requests(view.extra, view.terms.positive, groups.method) or list(view.terms.of_groups)


def group_blocks(groups: Groups[Any], view: View, most: int = MOST_GROUPS) -> list[Block]:
    """Of too many groups, those that stand out and then the largest."""
    names, rows, terms, texts = list(groups), groups.rows, view.terms, group_metrics(groups, view)
    lacking = []
    if not texts:
        texts = groups.usual_metrics[:3]
        lacking = [i for i, value in enumerate(groups.point_values(texts[0]).tolist()) if math.isnan(value)]
    if len(lacking) == 1:  # which takes no more room in the table than in a sentence
        lacking = []
    shown = sorted(set(range(len(names))).difference(lacking))
    if len(shown) > most:
        standouts = groups.standouts()
        rank = {each.group: place for place, each in reversed(list(enumerate(standouts)))}
        shown = sorted(shown, key=lambda i: (rank.get(names[i], len(standouts)), -rows[names[i]]))[:most]
    blocks: list[Block] = [*_tables(groups, texts, shown, view)] if shown else []
    rest = []
    if lacking:
        cause = "no positives" if texts[0] == "recall" else "rows of one class only"
        some = listing([single_name(names[i]) for i in lacking], 3)
        rest.append(
            f"{terms.column_title(texts[0])} is undefined in {len(lacking):,} groups that have {cause}: "
            f"{some}."
        )
    if hidden := len(names) - len(shown) - len(lacking):
        rest.append(f"{counted(hidden, 'more group is', 'more groups are')} not shown.")
    blocks += [Paragraph(" ".join(rest))] if rest else []
    findings = _findings(groups, terms)
    return [*blocks, Bullets("Between groups", findings)] if findings else blocks


def _tables(groups: Groups[Any], texts: list[str], shown: list[int], view: View) -> Iterator[Table]:
    """Beyond three metrics, those that there is no room for go on in another table."""
    names = [groups.names[i] for i in shown]
    labels = [visible(single_name(name)) for name in names]
    # A table for publication counts those that were analysed, so that its cells add up.
    rows = (groups[name].rows.used if view.terms.is_for_publication else groups.rows[name] for name in names)
    sizes = [f"{each:,}" for each in rows]
    table = Table.of_columns({"Group": labels, view.terms.case.many.capitalize(): sizes})
    for text in texts:
        title, cells = view.terms.column_title(text), _cells(groups, text, shown, view.terms)
        if len(texts) > 3 and table.width() + GAP + max(map(len, [title, *cells])) > view.width:
            yield table
            table = Table.of_columns({"Group": labels})
        table.header.append(title)
        for row, cell in zip(table.rows, cells, strict=True):
            row.append(cell)
    yield table


def _cells(groups: Groups[Any], text: str, shown: list[int], terms: Terms) -> list[str]:
    if terms.is_for_publication and parse_request(text)[0].kind == "count":
        results = (groups[groups.names[i]] for i in shown)
        return [amount(each.as_counted[text].value if each.has_matrix else 0) for each in results]
    column = groups.column(text, shown)
    metric, numbers = terms.as_shown(column.question.metric), (column.value, column.low, column.high)
    return [bracketed(*format_figures(metric, *map(float, each))) for each in zip(*numbers, strict=True)]


def _findings(groups: Groups[Any], terms: Terms) -> list[str]:
    if terms.gaps:
        is_few = len(groups) <= MOST_GROUPS_KEPT
        return [_gap_text(gap, groups.level, terms) for gap in groups.gaps(terms.gaps if is_few else [])]
    standouts, gaps = groups.standouts(), groups.gaps()
    found = [
        f"{terms.column_title(each.metric)} is {'higher' if each.value > each.rest else 'lower'} in "
        f"{quote(single_name(each.group))}: {percent(each.value)} against {percent(each.rest)} in the rest "
        f"(adjusted {p_phrase(each.p_value)})."
        for each in standouts[: len(standouts) if len(groups) == 2 else _MOST_STANDOUTS]
        if len(groups) > 2 or each.value < each.rest
    ]
    if len(standouts) > _MOST_STANDOUTS:
        found.append(
            f"{counted(len(standouts) - _MOST_STANDOUTS, 'more rate differs', 'more rates differ')} too."
        )
    if not standouts and any(gap.metric in ("recall", "fpr", "accuracy") for gap in gaps):
        found.append("No group's error rates clearly differ from the rest, allowing for the number of tests.")
    return found + [_gap_text(gap, groups.level, terms) for gap in gaps]


def _gap_text(gap: Gap, level: float, terms: Terms) -> str:
    metric, name = parse_request(gap.metric)[0], terms.column_title(gap.metric)
    if (
        name[1].islower() and "'" not in name and not name.startswith(("IoU", "Dice"))
    ):  # nor ROC AUC, nor Cohen's
        name = name[0].lower() + name[1:]
    value, interval = format_figures(metric, gap.value, gap.low, gap.high)
    detail = (
        f"{level_text(level)} {interval}, {p_phrase(gap.p_value)}"
        if interval
        else "too few rows or clusters for an interval"
    )
    return (
        f"Gap in {name}: {value.replace('%', ' points')} ({detail}), from "
        f"{quote(single_name(gap.lowest))} to {quote(single_name(gap.highest))}."
    )
