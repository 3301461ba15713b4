"""The report on a diagnostic accuracy study, after STARD 2015 (Bossuyt and others 2015)."""

from dataclasses import replace
from typing import Any

from fourfold.analysis.flow import flow_of
from fourfold.analysis.frequencies import Frequencies
from fourfold.analysis.notes import ranks_backwards
from fourfold.results.evaluation import Evaluation
from fourfold.results.levels import Level
from fourfold.views.blocks import Block, Paragraph, Table
from fourfold.views.numbers import level_text, percent, visible
from fourfold.views.records import record
from fourfold.views.studies.study import PATIENT, Leading, Study, case_noun, named, require_positive
from fourfold.views.terms import Terms
from fourfold.wording import Noun, counted, quote

_RATES = ("recall", "specificity", "precision", "npv", "lr_positive", "lr_negative", "prevalence")
_PROBABILITIES = {
    "prevalence": "Before the test",
    "precision": "After a positive result",
    "false_omission_rate": "After a negative result",
}
TERMS = Terms(
    heading="Diagnostic accuracy",
    subject=Noun("test", "tests"),
    unit=PATIENT.one,
    actual="Reference standard",
    predicted="Test",
    truth="a reference standard result",
    answer=Noun("test result", "test results"),
    abstentions="Indeterminate results",
    mistakes="errors",
    titles={
        "recall": "Sensitivity",
        "precision": "Positive predictive value (PPV)",
        "npv": "Negative predictive value (NPV)",
        "lr_positive": "Positive likelihood ratio (LR+)",
        "lr_negative": "Negative likelihood ratio (LR-)",
        "answer_rate": "Conclusive results",
        "roc_auc": "Area under the ROC curve (AUC)",
        "tp": "True positives (TP)",
        "fp": "False positives (FP)",
        "fn": "False negatives (FN)",
        "tn": "True negatives (TN)",
    },
    is_for_publication=True,
)


def _terms(result: Evaluation) -> Terms:
    require_positive(result, "diagnostic")
    flow = flow_of(result.analysis)
    # Results such as "low" and "high" make no 2 x 2 table until it is said which of them are positive.
    has_table = (result.has_matrix and flow.unusable < flow.analysed.rows) or not result.traits.has_row_count
    rates = list(_RATES) if has_table else []
    area = ["roc_auc"] if result.has_scores and not result.traits.not_ranked else []
    optional = {"answer_rate": result.abstentions_as_wrong is not None, "cost": result.traits.has_costs}
    more = [name for name, applies in optional.items() if applies and has_table]
    return replace(
        TERMS,
        positive=result.positive,
        case=case_noun(result, PATIENT),
        leading=[*rates, *area, *more] or ["prevalence"],
        of_groups=["tp", "fp", "fn", "tn", *rates, *area] if has_table else area or ["prevalence"],
        gaps=rates[:2] + area or ["prevalence"],
        shows_matrix=has_table,
    )


def _introduction(result: Evaluation, terms: Terms) -> str:
    if not result.traits.has_row_count:
        return f"The target condition is {quote(result.positive)}."
    test = named("The test", result, "predicted", "score")
    reference = named("the reference standard", result, "actual")
    rest = ", against all other classes" if len(result.traits.classes.proper) > 2 else ""
    return (
        f"{test} was compared with {reference}, with {quote(result.positive)} as the target condition{rest}."
    )


def _findings(result: Evaluation, terms: Terms) -> dict[str, list[Block]]:
    findings: dict[str, list[Block]] = {}
    if terms.shows_matrix:
        rows = [[words, *terms.figures(result[name])] for name, words in _PROBABILITIES.items()]
        table = Table([f"Probability of {quote(result.positive)}", "Value", level_text(result.level)], rows)
        findings["Before and after the test"] = [table.without_empty_columns()]
    if levels := result.levels():
        findings["Each level of the test"] = [_levels_table(levels, terms)]
    if result.has_matrix and not terms.shows_matrix:
        hint = "For sensitivity and specificity, say which class each result stands for with `answers=`."
        findings.setdefault("Each level of the test", []).append(Paragraph(hint))
    return findings


def _levels_table(levels: list[Level], terms: Terms) -> Table:
    rows = [
        [
            visible(level.result),
            f"{level.positives:,}",
            f"{level.negatives:,}",
            terms.with_interval(level.likelihood_ratio),
            terms.with_interval(level.probability),
        ]
        for level in levels
    ]
    return Table(["Result", "Condition", "No condition", "Likelihood ratio", "Probability after it"], rows)


def _frequencies(result: Evaluation) -> Frequencies | None:
    c, positive = result.traits.outcomes, result.traits.classes.positive
    if c is None or positive is None or not 0 < c.actual[positive] < c.total[positive]:
        return None
    return Frequencies.of(c, positive)


def _conclusion(result: Evaluation, terms: Terms, leading: Leading) -> str:
    if ranks_backwards(result.analysis.first, result.method):
        return "The scores run backwards. Check `positive=`, or set `direction=`."
    f = _frequencies(result) if terms.shows_matrix else None
    if f is None:
        return ""
    who = "people with a conclusive result" if result.traits.abstentions else "people"

    def some(outcome: str, one: str, many: str) -> str:
        """Rounding must not say that something never happens."""
        people = getattr(f, outcome)
        return f"fewer than one {one}" if not people and result[outcome] else counted(people, one, many)

    text = (
        f"Of {f.people:,} {who}, {f.tp + f.fn:,} have the condition: "
        f"{some('tp', 'tests positive', 'test positive')} and {some('fn', 'is missed', 'are missed')}. "
        f"Of the other {f.fp + f.tn:,}, {some('fp', 'tests positive', 'test positive')}."
    )
    if not f.tp + f.fp:
        return text
    return f"{text} So {percent(leading['precision'].value)} of those who test positive have the condition."


def _records(result: Evaluation, terms: Terms) -> dict[str, Any]:
    frequencies = _frequencies(result) if terms.shows_matrix else None
    levels = [
        {
            name: {"value": part.value, "low": part.low, "high": part.high} if hasattr(part, "low") else part
            for name, part in level._asdict().items()
        }
        for level in result.levels()
    ]
    return {"natural_frequencies": frequencies and frequencies._asdict(), "levels": [*map(record, levels)]}


DIAGNOSTIC = Study(_terms, _introduction, _findings, _conclusion, _records)
