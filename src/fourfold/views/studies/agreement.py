"""The report on two raters, or on a test and a comparator that is no gold standard."""

import math
from dataclasses import replace

from fourfold.errors import InputError
from fourfold.inference.significance import Significance
from fourfold.results.evaluation import Evaluation
from fourfold.views.blocks import Block, Paragraph, Table, shorten
from fourfold.views.numbers import level_text, p_phrase, p_value_text, percent, visible
from fourfold.views.studies.study import Leading, Study, case_noun, column_name
from fourfold.views.terms import Terms
from fourfold.wording import Noun, counted, quote

_CASE = Noun("case", "cases")
_ON_A_SCALE = ("kappa[weighting=linear]", "kappa[weighting=quadratic]")
_OF_TWO = ("f1", "negative_agreement", "recall", "specificity")
_TESTS = {"mcnemar": "McNemar's", "bowker": "Bowker's", "cluster permutation": "By swapping clusters"}
_LONGEST_NAME = 24
TERMS = Terms(
    heading="Agreement",
    subject=Noun("rater", "raters"),
    unit=_CASE.one,
    category=Noun("category", "categories"),
    truth="a first rating",
    answer=Noun("second rating", "second ratings"),
    abstentions="Indeterminate results",
    right="Agree",
    wrong="Differ",
    mistakes="disagreements",
    titles={
        "accuracy": "Overall agreement",
        "f1": "Positive agreement",
        "recall": "Positive percent agreement (PPA)",
        "specificity": "Negative percent agreement (NPA)",
        "kappa[weighting=linear]": "Linear weighted kappa",
        "kappa[weighting=quadratic]": "Quadratic weighted kappa",
    },
    percentages=("f1", "negative_agreement"),
    has_truth=False,
    is_for_publication=True,
)


def _columns(result: Evaluation) -> dict[str, str | None]:
    first, second = column_name(result, "actual"), column_name(result, "predicted", "score")
    return {"first rater": first, "second rater": second}


def _raters(result: Evaluation) -> list[str]:
    """As a sentence names them."""
    return [f"the {rater}" if name is None else quote(name) for rater, name in _columns(result).items()]


def _terms(result: Evaluation) -> Terms:
    if not result.has_matrix:
        raise InputError(f"The agreement report needs two ratings of each case. {result.traits.no_matrix}")
    size = len(result.labels)
    has_positive = result.positive is not None and size == 2
    weighted = _ON_A_SCALE if size > 2 and result.traits.is_on_a_scale else ()
    first, second = (name or rater.capitalize() for rater, name in _columns(result).items())
    return replace(
        TERMS,
        positive=result.positive if has_positive else None,
        case=case_noun(result, _CASE),
        actual=shorten(visible(first), _LONGEST_NAME),
        predicted=shorten(visible(second), _LONGEST_NAME),
        titles=TERMS.titles if has_positive else {**TERMS.titles, "f1": "Specific agreement"},
        leading=["accuracy", *(_OF_TWO if has_positive else ()), "kappa", *weighted, "gwet_ac1"],
        of_classes=() if has_positive else ["f1"],
        of_groups=["accuracy", *(_OF_TWO[:2] if has_positive else ()), "kappa", *weighted[1:], "gwet_ac1"],
        gaps=["accuracy", "kappa"],
    )


def _introduction(result: Evaluation, terms: Terms) -> str:
    first, second = _raters(result)
    categories = counted(len(result.labels), "category", "categories")
    positive = f", with {quote(result.positive)} as positive" if terms.positive is not None else ""
    return f"Agreement between {first} and {second} was measured in {categories}{positive}."


def _findings(result: Evaluation, terms: Terms) -> dict[str, list[Block]]:
    blocks: list[Block] = []
    if not math.isnan((test := result.test("symmetry")).p_value):
        row = ["Symmetry of the disagreements", _TESTS[test.method], p_value_text(test.p_value)]
        blocks.append(Table(["Test", "Method", "p"], [row], text_columns=2))
    if terms.positive is not None:
        first, _ = _raters(result)
        blocks.append(
            Paragraph(
                f"Positive and negative agreement treat both alike. PPA and NPA take {first} as the "
                "comparator."
            )
        )
    return {"Symmetry": blocks}


def _conclusion(result: Evaluation, terms: Terms, leading: Leading) -> str:
    sentences = [f"The two agree on {percent(leading['accuracy'].value)} of the {terms.case.many}."]
    kappa = leading.get(_ON_A_SCALE[1], leading["kappa"])
    if not math.isnan(kappa.value):
        value, interval = terms.figures(kappa)
        detail = f" ({level_text(result.level)} {interval})" if interval else ""
        sentences.append(
            f"{terms.title(kappa)} is {value}{detail}, where chance gives 0 and full agreement 1."
        )
    test = result.test("symmetry")
    if test.p_value < 1 - result.level:
        sentences.append(_on_asymmetry(result, terms, test))
    return " ".join(sentences)


def _on_asymmetry(result: Evaluation, terms: Terms, test: Significance) -> str:
    if terms.positive is None:
        return f"Their disagreements lean one way ({p_phrase(test.p_value)})."
    first, second = _raters(result)
    more, less = (second, first) if result["fp"] > result["fn"] else (first, second)
    rating = quote(terms.positive)
    return f"The rating {rating} comes more often from {more} than from {less} ({p_phrase(test.p_value)})."


AGREEMENT = Study(_terms, _introduction, _findings, _conclusion, lambda result, terms: {})
