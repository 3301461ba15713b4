"""A comparison as data."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from fourfold.labels.grouping import single_name
from fourfold.results.comparison import Comparison
from fourfold.results.estimate import Estimate, distinct, one_for_each_group
from fourfold.views import records
from fourfold.views.records import FORMAT, record, strict

FIELDS = (*records.FIELDS, "model", "baseline", "p_value", "adjusted_p_value", "outcome")


def all_rows(comparison: Comparison, extra: Sequence[Estimate] = ()) -> Iterator[tuple[Any, ...]]:
    """One tuple of `FIELDS` for each difference. In groups, there are the objective and those asked for."""
    first, objective = comparison[comparison.baseline], comparison.objective
    asked = [each for e in extra for each in comparison.differences(e.metric, **e.arguments)]
    found = [(None, each) for each in distinct([*comparison.every_difference(), *asked])]
    in_groups = [first.metric(objective, average=first.average_for(objective)), *one_for_each_group(extra)]
    for model, own in product(comparison.rivals, distinct(in_groups)) if comparison.groups else ():
        by_group = comparison.group_differences(own.metric, model, **own.arguments)
        found += [(single_name(group), each) for group, each in by_group.items()]
    for group, each in found:
        yield tuple(group if field == "group" else getattr(each, field) for field in FIELDS)


def document(comparison: Comparison, extra: Sequence[Estimate] = ()) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "rows": comparison.rows._asdict(),
        "labels": [strict(label) for label in comparison.labels],
        "positive": strict(comparison.positive),
        "level": comparison.level,
        "baseline": comparison.baseline,
        "objective": comparison.objective,
        "differences": (record(dict(zip(FIELDS, row, strict=True))) for row in all_rows(comparison, extra)),
        "changes": (
            record({"model": name, **change._asdict()})
            for name in filter(comparison.has_changes, comparison.rivals)
            for change in comparison.changes(name)
        ),
        "models": {name: result.to_dict() for name, result in comparison.items()},
        "notes": comparison.notes,
    }
