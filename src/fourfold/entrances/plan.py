"""The size of a study from the rates that it is expected to find. They stand in for a pilot."""

import math
from collections.abc import Mapping
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np

from fourfold.entrances.calculator import from_counts
from fourfold.entrances.evaluate import evaluate
from fourfold.errors import InputError
from fourfold.inference.question import NEGATIVES, POSITIVES, Question
from fourfold.metrics.catalogue import Metric, find_metric
from fourfold.metrics.per_class import recall, specificity
from fourfold.metrics.ranking import roc_auc
from fourfold.metrics.requests import parse_request
from fourfold.options import Options
from fourfold.results.evaluation import Evaluation
from fourfold.results.plan import Plan
from fourfold.wording import require_share

_RARER_ROWS = 200  # of the made-up pilot: enough that no allowance for a small sample enters its intervals
_MOST_SCORES = 5000
_CELLS = {"rows": POSITIVES | NEGATIVES, "positives": POSITIVES, "negatives": NEGATIVES}


def plan(
    name: str | Metric,
    *,
    expect: float | Mapping[str, float],
    margin: float | None = None,
    above: float | None = None,
    below: float | None = None,
    power: float | None = None,
    prevalence: float | None = None,
    level: float = Options.level,
) -> Plan:
    """The rows that a study of independent rows needs. A result's own `plan` starts from a pilot instead.

    Args:
        name: A metric of two classes, such as "sensitivity", "f1" or "roc_auc".
        expect: Its true value, for a share of rows or for ROC AUC. Or, for any metric of a 2 x 2 table,
            {"sensitivity": 0.9, "specificity": 0.95}.
        margin: Half the width that its interval is to have.
        above: Instead, a floor that the interval's lower limit is to exceed.
        below: Or a ceiling for its upper limit.
        power: The chance of clearing `above` or `below`: 0.8.
        prevalence: The positives' share of the rows. Without it, a sensitivity's plan has only `positives`.
        level: The confidence level of the interval.
    """
    metric, arguments = parse_request(name)
    if "label" in arguments:
        raise InputError("A plan from expected rates is for the positive class, so it takes no label.")
    if prevalence is not None:
        prevalence = require_share("prevalence", prevalence)
    share = None if arguments.get("average") or metric.needs != "labels" else Question(metric, {}).share
    # The one size that a share's denominator is, if it is any of them.
    own_size = [size for size, cells in _CELLS.items() if share and np.array_equal(cells, share.whole)]
    mix = prevalence or 0.5  # without a prevalence any will do, since sizes that depend on it are withheld

    value, settled = None, list(_CELLS) if prevalence else own_size
    if isinstance(expect, Mapping):
        pilot = _table(*_rates_in(expect), mix, level)
        needs_prevalence = not (own_size and metric.prevalence_free)
    elif share is not None:  # whose own value sets its denominator, whatever the other rates are
        pilot, value = _table(0.5, 0.5, mix, level), require_share("expect", expect)
        needs_prevalence, settled = False, settled if own_size else []
    elif metric is roc_auc and not arguments:
        value = require_share("expect", expect)
        pilot, needs_prevalence = _scores(value, mix, level), True
    else:
        raise InputError(
            f"A plan for {metric.name} needs a pilot result, or else both a sensitivity and a specificity in "
            "`expect=`."
        )
    if needs_prevalence and prevalence is None:
        raise InputError(f"The rows that {metric.name} needs depend on the `prevalence=`, so give that too.")

    found = pilot.plan(name, expect=value, margin=margin, above=above, below=below, power=power)
    withheld: dict[str, Any] = {size: None for size in _CELLS if size not in settled}
    return replace(found, pilot_rows=None, **withheld)


def _rates_in(expect: Mapping[str, float]) -> tuple[float, float]:
    rates = {find_metric(name): require_share("expect", rate) for name, rate in expect.items()}
    if len(expect) != 2 or rates.keys() != {recall, specificity}:
        raise InputError("`expect=` is one number, or a sensitivity and a specificity by those names.")
    return rates[recall], rates[specificity]


def _table(sensitivity: float, specificity: float, prevalence: float, level: float) -> Evaluation:
    """It has exactly these rates, so its cells are fractions of rows."""
    ill, well = np.array([prevalence, 1 - prevalence]) * _RARER_ROWS / min(prevalence, 1 - prevalence)
    rows = [well * specificity, well * (1 - specificity), ill * (1 - sensitivity), ill * sensitivity]
    analysis = from_counts(tn=1, fp=1, fn=1, tp=1, level=level).analysis
    entries = analysis.first.table.scaled(np.array(rows))
    return Evaluation(replace(analysis, predictions={"": replace(analysis.first, entries=entries)}))


def _scores(area: float, prevalence: float, level: float) -> Evaluation:
    """Each class's scores are evenly spaced quantiles of a normal distribution, with the same variance."""
    from scipy.special import ndtri

    sides = []
    for actual, share in enumerate([1 - prevalence, prevalence]):
        rows = _RARER_ROWS * share / min(prevalence, 1 - prevalence)
        size = min(round(rows), _MOST_SCORES)
        score = ndtri((np.arange(size) + 0.5) / size) + actual * math.sqrt(2) * NormalDist().inv_cdf(area)
        sides.append([np.full(size, actual), score, np.diff(np.linspace(0, rows, size + 1).round())])
    actual_column, score, count = np.hstack(sides)
    return evaluate(actual=actual_column > 0, score=score, count=count, level=level)
