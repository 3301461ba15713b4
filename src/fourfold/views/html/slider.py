"""The stops of the threshold slider, each with every number that the page shows there."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from fourfold.metrics.catalogue import find_metric
from fourfold.results.evaluation import Evaluation
from fourfold.views.blocks import shorten
from fourfold.views.numbers import amount, format_figures, threshold_text, visible
from fourfold.views.terms import Terms

_STOPS, _LONGEST_NAME = 160, 26
_COUNTS = ("tp", "fn", "fp", "tn")
_OF_A_STUDY = ("recall", "specificity", "precision", "npv")
_METRICS = (*_OF_A_STUDY, "f1", "accuracy", "mcc", "detection_prevalence")


@dataclass
class Slider:
    """The stops run from the most lenient threshold to the strictest."""

    positive: str
    reach: str  # "from" or "up to" a score
    sides: list[tuple[str, bool]]  # each name, and whether it is the positive one, in the matrix's order
    is_turned: bool  # whether the answers are in the rows
    axes: list[str]  # the titles of the rows and of the columns
    titles: dict[str, str]
    texts: dict[str, list[str]]
    start: int
    is_reported: bool  # whether it starts at the threshold of the report
    is_binned: bool
    rates: dict[str, list[float | None]]  # that place the markers on the curves

    def data(self) -> dict[str, Any]:
        return {"texts": self.texts, "start": self.start, "rates": self.rates}


def slider_of(result: Evaluation, terms: Terms) -> Slider | None:
    traits, positive = result.traits, result.traits.classes.positive
    if positive not in traits.scored_classes or traits.not_ranked:
        return None
    usual_metrics = _OF_A_STUDY if terms.is_for_publication else _METRICS
    names = ["cost", *usual_metrics] if traits.has_costs else list(usual_metrics)
    table = result.curve("thresholds", metrics=[*_COUNTS, *names, "fpr"], thresholds=_stops(result)).reverse()
    stops = table["threshold"].to_list()
    texts = {"threshold": [_stop_text(stop, result) for stop in stops]} | {
        name: [*map(amount, table[name])] for name in _COUNTS
    }
    for metric in map(find_metric, names):
        texts[metric.name] = [
            format_figures(metric, each, math.nan, math.nan)[0] for each in table[metric.name]
        ]
    usual = 0.5 if traits.not_probabilities is None else stops[len(stops) // 2]
    others = [label for at, label in enumerate(result.labels) if at != positive]
    sides = [(others[0] if len(others) == 1 else f"not {result.positive}", False), (result.positive, True)]
    titles = {name: terms.titles.get(name) or find_metric(name).title for name in names}
    if "detection_prevalence" in titles:
        titles["detection_prevalence"] = "Predicted positive"
    is_turned = terms.is_for_publication
    return Slider(
        visible(result.positive),
        "up to" if result.direction == "lower" else "from",
        [
            (shorten(visible(name), _LONGEST_NAME), side)
            for name, side in sides[:: 1 if positive and not is_turned else -1]
        ],
        is_turned,
        [terms.actual, terms.predicted][:: -1 if is_turned else 1],
        titles,
        texts,
        stops.index(usual if result.threshold is None else result.threshold),
        result.threshold is not None,
        traits.is_binned,
        {name: table[name].round(4).fill_nan(None).to_list() for name in ("fpr", "recall", "precision")},
    )


def _stops(result: Evaluation) -> list[float]:
    """Spread over the rows and over the positives; for probabilities, also every hundredth."""
    found = result.curve("thresholds", metrics=["tp"], points=_STOPS)["threshold"].reverse().to_list()
    sign = -1 if result.direction == "lower" else 1  # so that they rise as they get stricter
    found = [sign * each for each in found if math.isfinite(each)]
    stops = {*found[:1], *(_shortest(low, high) for low, high in pairwise(found)), math.inf}
    if result.traits.not_probabilities is None:
        stops |= {step / 100 for step in range(101)}
    return sorted(
        {sign * stop for stop in stops} | ({result.threshold} if result.threshold is not None else set())
    )


def _shortest(low: float, high: float) -> float:
    """A number of few digits that is above `low` and at most `high`, so that it can be typed in again."""
    rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(2, 17))
    return next((each for each in rounded if low < each <= high), high)


def _stop_text(stop: float, result: Evaluation) -> str:
    if stop == (-math.inf if result.direction == "lower" else math.inf):
        return f"{'below' if result.direction == 'lower' else 'above'} every score"
    text = threshold_text(stop, result.direction)
    return text if stop in (result.threshold, float(text)) else repr(stop)
