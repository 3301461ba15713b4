"""What a report says about groups."""

import math
from collections.abc import Mapping
from typing import Any

from fourfold.analysis.gaps import Gap
from fourfold.analysis.groups import GroupValues
from fourfold.labels.grouping import single_name
from fourfold.metrics.catalogue import find_with_average
from fourfold.metrics.requests import parse_request
from fourfold.results.groups import Groups
from fourfold.views.blocks import Block, Bullets, Paragraph, Table
from fourfold.views.numbers import bracketed, format_figures, level_text, p_phrase, percent, visible
from fourfold.wording import counted, listing, quote

MOST_GROUPS = 15
_MOST_STANDOUTS = 5
RATE_TITLES = {
    "answer_rate": "Answered",
    "recall": "Recall",
    "fpr": "False positive rate",
    "detection_prevalence": "Selection rate",
}


def rate_title(text: str, titles: Mapping[str, str] = {}) -> str:
    """`titles` are a task's own."""
    name, _, detail = text.removesuffix("]").partition("[")
    metric, average = find_with_average(name)
    usual = ", ".join(filter(None, [metric.title.partition(" (")[0], average, detail]))
    return titles.get(text) or RATE_TITLES.get(text) or usual


def group_blocks(groups: Groups[Any], most: int = MOST_GROUPS, titles: Mapping[str, str] = {}) -> list[Block]:
    """The groups that stand out come first, and then the largest."""
    names, rows, standouts = list(groups), groups.rows, groups.standouts()
    texts = groups.usual_metrics[:3]
    lacking = [i for i, value in enumerate(groups.point_values(texts[0]).tolist()) if math.isnan(value)]
    if len(lacking) == 1:  # which takes no more room in the table than in a sentence
        lacking = []
    shown = sorted(set(range(len(names))).difference(lacking))
    if len(shown) > most:
        rank = {each.group: place for place, each in reversed(list(enumerate(standouts)))}
        shown = sorted(shown, key=lambda i: (rank.get(names[i], len(standouts)), -rows[names[i]]))[:most]
    columns = [groups.column(text, shown) for text in texts]
    body = [
        [visible(single_name(names[i])), f"{rows[names[i]]:,}", *(_cell(each, row) for each in columns)]
        for row, i in enumerate(shown)
    ]
    header = ["Group", groups.noun.many.capitalize(), *(rate_title(text, titles) for text in texts)]
    blocks: list[Block] = [Table(header, body)] if body else []
    rest = []
    if lacking:
        cause = "no positives" if texts[0] == "recall" else "rows of one class only"
        some = listing([single_name(names[i]) for i in lacking], 3)
        rest.append(
            f"{rate_title(texts[0])} is undefined in {len(lacking):,} groups that have {cause}: {some}."
        )
    if hidden := len(names) - len(shown) - len(lacking):
        rest.append(f"{counted(hidden, 'more group is', 'more groups are')} not shown.")
    blocks += [Paragraph(" ".join(rest))] if rest else []
    findings = group_findings(groups, titles)
    return [*blocks, Bullets("Between groups", findings)] if findings else blocks


def group_findings(groups: Groups[Any], titles: Mapping[str, str] = {}) -> list[str]:
    standouts, gaps = groups.standouts(), groups.gaps()
    found = [
        f"{rate_title(each.metric, titles)} is {'higher' if each.value > each.rest else 'lower'} in "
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
    return found + [_gap_text(gap, groups.level, titles) for gap in gaps]


def _gap_text(gap: Gap, level: float, titles: Mapping[str, str]) -> str:
    metric, name = parse_request(gap.metric)[0], rate_title(gap.metric, titles)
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


def _cell(column: GroupValues, index: int) -> str:
    numbers = (float(each[index]) for each in (column.value, column.low, column.high))
    return bracketed(*format_figures(column.question.metric, *numbers))
