"""The size that a study needs."""

import math
from dataclasses import dataclass
from typing import Any

from fourfold.analysis.planning import Aim, denominator_for, is_binomial, times_the_pilot
from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL
from fourfold.results.difference import Difference
from fourfold.results.estimate import Estimate
from fourfold.results.result import Result
from fourfold.results.seam import views

SIZES = ("rows", "positives", "negatives", "clusters", "denominator")


@dataclass(frozen=True, repr=False)
class Plan:
    """`print()` it for the words. A size is None where it does not apply, or nothing says what it is."""

    rows: int | None
    positives: int | None
    negatives: int | None
    clusters: int | None  # or images, or sentences
    denominator: int | None  # for a share of independent rows, those that it is a share of
    aim: Aim
    estimate: Estimate  # says which metric it is for
    pilot_rows: int | None = None
    unit: str = "cluster"

    def to_dict(self) -> dict[str, Any]:
        """As JSON holds it."""
        return views().plan_document(self)

    def __repr__(self) -> str:
        return views().text(self)


def plan_of(pilot: Result, estimate: Estimate, expect: float | None, **aims: float | None) -> Plan:
    """For a study that is sampled as the pilot was. `aims` are the other arguments of `plan`."""
    is_difference = isinstance(estimate, Difference)
    if math.isnan(estimate.low) or math.isinf(estimate.high - estimate.low):
        reason = estimate.reason or "It has no upper limit."
        raise InputError(f"A plan goes by the pilot's interval, and {estimate.name} has none. {reason}")
    is_share = is_binomial(estimate.answer)
    if not is_difference and estimate.value in estimate.metric.bounds and (expect is None or not is_share):
        remedy = (
            "Give the value to plan for with `expect=`." if is_share else "Plan from expected rates instead."
        )
        raise InputError(
            f"In the pilot, {estimate.name} is {estimate.value:g}, which shows nothing of how it varies. "
            f"{remedy}"
        )
    aim = Aim.of(estimate.metric, is_difference, expect=estimate.value if expect is None else expect, **aims)
    denominator = denominator_for(aim, estimate.answer.method) if is_share else None
    predictions = pilot.analysis.first.on_all_rows
    entries, design = predictions.entries, predictions.design
    if denominator is None or estimate.counts is None:
        times = times_the_pilot(estimate.answer, aim)
    else:
        times = denominator / estimate.counts[1] * float(design.squares[0] / design.weight[0])

    def scaled(amount: float) -> int:
        return max(math.ceil(times * amount * (1 - 1e-12)), 1)

    rows = float(entries.filled(entries.rows).sum()) if pilot.task.is_plain else pilot.rows.used
    total, positives = scaled(rows), None
    if predictions.classes.positive is not None and pilot.task.is_plain:
        positives = scaled(entries.rows_in(entries.codes[ACTUAL] == predictions.classes.positive))
    negatives = None if positives is None else total - positives
    clusters = scaled(design.clusters) if design.is_clustered else None
    unit = pilot.task.unit_of(predictions)
    return Plan(total, positives, negatives, clusters, denominator, aim, estimate, round(rows), unit)
