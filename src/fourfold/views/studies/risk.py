"""The report on the validation of a risk model, after TRIPOD (Collins and others 2015)."""

import math
from dataclasses import replace
from typing import Any

from fourfold.errors import InputError
from fourfold.metrics.per_class import prevalence
from fourfold.results.estimate import Estimate
from fourfold.results.evaluation import Evaluation
from fourfold.views.blocks import Block, Table
from fourfold.views.numbers import amount, bracketed, format_figures, percent
from fourfold.views.records import record
from fourfold.views.studies import diagnostic
from fourfold.views.studies.study import PATIENT, Leading, Study, case_noun, named, require_positive
from fourfold.views.terms import Terms
from fourfold.wording import Noun, quote

_OF_RISKS = ("roc_auc", "oe_ratio", "calibration_intercept", "calibration_slope")
_AT_A_THRESHOLD = ("recall", "specificity", "precision", "npv")
_PERCENTILES = (1, 4, 9, 19, 29, 49, 74)  # the rows of the decision curve that the table shows
TERMS = Terms(
    heading="Validation of the risks",
    subject=Noun("model", "models"),
    unit=PATIENT.one,
    actual="Outcome",
    truth="an outcome",
    titles={**diagnostic.TERMS.titles, "roc_auc": "C statistic (AUC)"},
    is_for_publication=True,
)


def _terms(result: Evaluation) -> Terms:
    require_positive(result, "risk")
    traits = result.traits
    if traits.classes.positive not in traits.scored_classes or traits.not_probabilities:
        cause = traits.not_probabilities or "Give them with `score=`."
        raise InputError(f"The risk report needs each patient's probability of the outcome. {cause}")
    # A threshold of 0.5 that nobody chose says nothing about a risk model.
    has_decision = result.analysis.options.threshold is not None or result.threshold is None
    brier = "brier" if len(result.labels) == 2 else f"brier[label={result.positive}]"
    return replace(
        TERMS,
        positive=result.positive,
        case=case_noun(result, PATIENT),
        leading=[*_OF_RISKS, brier, *(_AT_A_THRESHOLD if has_decision else ())],
        of_groups=["roc_auc", "oe_ratio", "calibration_slope"],
        gaps=["roc_auc", "oe_ratio"],
        shows_matrix=has_decision,
    )


def _introduction(result: Evaluation, terms: Terms) -> str:
    risks, outcome = named("The risks", result, "score"), named("the observed outcome", result, "actual")
    return f"{risks} were compared with {outcome}, with {quote(result.positive)} as the event."


def _findings(result: Evaluation, terms: Terms) -> dict[str, list[Block]]:
    calibration = [
        [
            f"{_risk(start)} to {_risk(end)}",
            amount(count),
            percent(expected),
            bracketed(*format_figures(prevalence, *observed)),
        ]
        for start, end, count, expected, *observed in result.curve("calibration").iter_rows()
    ]
    size = "Weight" if result.weighted or result.prevalence else terms.case.many.capitalize()
    curve = result.curve("decision")[list(_PERCENTILES)]
    most_benefit = result.shares[result.positive] or 0.1
    decimals = 2 - math.floor(math.log10(most_benefit))
    benefit = [
        [_risk(at), f"{model:.{decimals}f}", f"{everyone:.{decimals}f}"]
        for at, model, everyone, _ in curve.iter_rows()
    ]
    return {
        "Calibration": [Table(["Predicted risk", size, "Expected", "Observed"], calibration)],
        "Net benefit": [
            Table(["Act from a risk of", "By the model", "On everyone"], benefit, over="Net benefit")
        ],
    }


def _risk(share: float) -> str:
    return f"{round(100 * share, 4):.{4 if share > 0.99 else 3}g}%"


def _conclusion(result: Evaluation, terms: Terms, leading: Leading) -> str:
    ratio, slope = leading["oe_ratio"], leading["calibration_slope"]
    sentences = []
    if not math.isnan(ratio.low):
        sentences.append(f"On the whole, the risks are {_judgement(ratio, 'too high', 'too low')}.")
    if not math.isnan(slope.low):
        sentences.append(f"The highest and lowest are {_judgement(slope, 'too extreme', 'too moderate')}.")
    return " ".join(sentences)


def _judgement(estimate: Estimate, if_under: str, if_over: str) -> str:
    """Of a metric whose ideal is 1."""
    if estimate.low <= 1 <= estimate.high:
        return f"not clearly {if_under} or {if_over}"
    return if_under if estimate.value < 1 else if_over


def _records(result: Evaluation, terms: Terms) -> dict[str, Any]:
    return {
        kind: map(record, result.curve(kind).iter_rows(named=True)) for kind in ("calibration", "decision")
    }


RISK = Study(_terms, _introduction, _findings, _conclusion, _records)
