"""An explanation in words."""

import math
import re
from collections.abc import Iterable
from typing import Any

from fourfold.metrics.catalogue import CATALOGUE, Metric
from fourfold.metrics.scales import Scale
from fourfold.metrics.working import Working
from fourfold.results.estimate import Estimate
from fourfold.results.explanation import Explanation, Update
from fourfold.views.blocks import Block, Bullets, Paragraph, Table
from fourfold.views.markdown import markdown
from fourfold.views.numbers import figures, format_figures, level_text, percent, title, visible, with_interval
from fourfold.views.terminal import lay_out, plain
from fourfold.views.view import View
from fourfold.wording import quote

SYMBOLS = {
    "TP": "the positives that were found",
    "FP": "the negatives that were flagged",
    "FN": "the positives that were missed",
    "TN": "the negatives that were cleared",
    "N": "all rows",
    "K": "the number of classes",
}
_FAMILIES = {
    "label_sets": "Several labels in a row",
    "ranking": "How scores rank the rows",
    "probabilities": "Probabilities and top classes",
    "risks": "Calibration of risks",
    "rows": "Probabilities and top classes",
}
_SIGNIFICANT = 4


def explanation_text(explanation: Explanation) -> str:
    return plain(lay_out(explanation_blocks(explanation), View.width))


def explanation_blocks(explanation: Explanation) -> list[Block]:
    metric, estimate = explanation.metric, explanation.estimate
    heading = f"{metric.title} [{metric.name}]" if estimate is None else _heading(estimate)
    working = explanation.working
    if working and estimate is not None:
        steps = list(_worked(explanation, working, estimate))
    else:
        steps = list(_formulas(explanation))
    return [
        Paragraph(heading, "bold"),
        *([Paragraph(metric.meaning)] if metric.meaning else ()),
        *([Bullets("How it is worked out", steps)] if steps else ()),
        Bullets("How to read it", [f"{name}: {text}" for name, text in facts_of(explanation).items()]),
    ]


def facts_of(explanation: Explanation) -> dict[str, str]:
    """All but the meaning and the formula, by heading."""
    metric, estimate, update = explanation.metric, explanation.estimate, explanation.update
    facts = {"Range": _range(metric), "Chance": _chance(explanation)}
    if estimate is not None and estimate.reason and (metric.kind != "count" or math.isnan(estimate.value)):
        facts["Undefined" if math.isnan(estimate.value) else "No interval"] = estimate.reason
    if update is not None:
        facts["Bayes' rule"] = _updated(update)
    elif estimate is None and metric.after_result:
        facts["Bayes' rule"] = (
            f"The prevalence is the prior. A {metric.after_result} "
            "result multiplies its odds by that result's likelihood ratio, which gives the posterior: the "
            "probability of being positive after the result."
        )
    if explanation.scale is not None:
        facts["Convention"] = _convention(explanation.scale, estimate)
    if estimate is None:
        facts |= _declared(metric)
    facts["Source"] = metric.source and f"{metric.source}."
    return {name: text for name, text in facts.items() if text}


def explanation_record(explanation: Explanation) -> dict[str, Any]:
    """For JSON: the words, and the numbers that are not among the metrics."""
    estimate, working = explanation.estimate, explanation.working
    return {
        "name": explanation.metric.name,
        "label": None if estimate is None else estimate.label,
        "average": None if estimate is None else estimate.average,
        "formula": (working and working.formula) or explanation.metric.formula,
        "arithmetic": working and _arithmetic(working),
        "chance": explanation.chance,
        "text": explanation_text(explanation),
    }


def families() -> dict[str, list[Metric]]:
    """The catalogue by what its metrics are about."""
    found: dict[str, list[Metric]] = {}
    for metric in CATALOGUE.values():
        of_labels = "Each class against the rest" if metric.per_class else "The whole matrix"
        found.setdefault(_FAMILIES.get(metric.needs, of_labels), []).append(metric)
    return found


def catalogue_blocks() -> list[Block]:
    tables = [
        Table([family, ""], [[metric.name, metric.title] for metric in metrics], text_columns=2)
        for family, metrics in families().items()
    ]
    return [*tables, Paragraph("For any one of them: fourfold explain NAME")]


def reference_markdown(metric: Metric) -> str:
    """A metric's section of the manual."""
    explanation = Explanation(metric)
    formulas = {"Formula": metric.formula, "For two classes": metric.two_class_formula}
    items = [f"{name}: `{formula}`" for name, formula in formulas.items() if formula]
    for name, text in facts_of(explanation).items():
        parts = text.split("`")
        parts[::2] = [markdown([Paragraph(part)]) for part in parts[::2]]
        items.append(f"{name}: {'`'.join(parts)}")
    return "\n".join(
        [f"### {metric.name}\n", f"**{metric.title}.** {metric.meaning}\n", *(f"- {i}" for i in items)]
    )


def _heading(estimate: Estimate) -> str:
    value, interval = figures(estimate)
    name = title(estimate, estimate.label)
    subject = name if estimate.label is None else f"{name} of {quote(estimate.label)}"
    return f"{subject}: {value}" + (f" ({level_text(estimate.level)} {interval})" if interval else "")


def _formulas(explanation: Explanation) -> Iterable[str]:
    metric = explanation.metric
    if metric.formula:
        yield f"Formula: {metric.formula}"
    if metric.two_class_formula:
        yield f"For two classes: {metric.two_class_formula}"
    if explanation.estimate is not None and explanation.estimate.average == "samples":
        yield "Each row or image has its own value, and this is the mean of those."
    words = re.findall(r"\w+", metric.formula)
    if used := [f"{symbol} is {meaning}" for symbol, meaning in SYMBOLS.items() if symbol in words]:
        in_turn = not metric.per_class and ("TP" in words or "FN" in words)
        yield "; ".join(used) + "." + (" Each class in turn is the positive one." if in_turn else "")


def _worked(explanation: Explanation, working: Working, estimate: Estimate) -> Iterable[str]:
    formula = working.formula or estimate.metric.formula
    if estimate.average in ("macro", "weighted") and formula != estimate.metric.formula:
        yield f"For each class: {estimate.metric.formula}"
    yield f"Formula: {formula}"
    if working.terms:
        yield "Here: " + ", ".join(f"{visible(term)} = {_number(n)}" for term, n in working.terms.items())
    yield "So: " + " = ".join(dict.fromkeys([_arithmetic(working), _number(estimate.value)]))
    if estimate.average == "micro":
        yield "The classes are pooled into one."
    if explanation.reweighted:
        yield "The rows are re-weighted to the given prevalence."


def _arithmetic(working: Working) -> str:
    return working.arithmetic.format(*(f"({_number(n)})" if n < 0 else _number(n) for n in working.numbers))


def _number(value: float) -> str:
    """As one would type it into a calculator."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else str(value)
    if abs(value - round(value)) < 1e-11 * max(1, abs(value)):
        return f"{round(value):.15g}"
    if abs(value) >= 1000:
        return f"{value:.1f}"
    texts = (f"{value:.{digits}g}" for digits in range(_SIGNIFICANT, 18))
    return next(text for text in texts if float(text) % 1)


def _value(metric: Metric, value: float) -> str:
    return format_figures(metric, value, math.nan, math.nan)[0]


def _range(metric: Metric) -> str:
    low, high = (
        f"{100 * limit:g}%" if metric.percent else f"{limit:g}".replace("inf", "infinity")
        for limit in metric.bounds
    )
    span = (
        "any number" if math.isinf(metric.bounds[0]) and math.isinf(metric.bounds[1]) else f"{low} to {high}"
    )
    direction = f"{metric.better} is better" if metric.better else "it describes, and does not grade"
    return f"{span}; {direction}."


def _chance(explanation: Explanation) -> str:
    metric, sentences = explanation.metric, []
    if not math.isnan(explanation.chance):
        how = (
            "Giving every row the same score, each class's share of the rows,"
            if metric.needs_scores
            else "Guessing at random, with each answer as often as it was given,"
        )
        sentences.append(f"{how} gives {_value(metric, explanation.chance)}.")
    if explanation.constant is not None and not math.isnan(explanation.constant[1]):
        answer, value = explanation.constant
        sentences.append(f"Always answering {quote(answer)} gives {_value(metric, value)}.")
    return " ".join(sentences)


def _updated(update: Update) -> str:
    label, (before, after) = quote(update.posterior.label), map(_number, update.odds)
    result = "positive" if update.after_positive else "negative"
    return (
        f"Before the result, the probability of {label} is the prevalence, {percent(update.prior)}: the "
        f"prior. A {result} result multiplies its odds, {before}, by the likelihood ratio, "
        f"{_number(update.likelihood_ratio.value)}, which gives {after}. So it moves the probability to "
        f"{with_interval(update.posterior)}: the posterior, which is "
        f"{'the positive' if update.after_positive else '100% minus the negative'} predictive value."
    )


def _convention(scale: Scale, estimate: Estimate | None) -> str:
    def band(word: str, low: float | None, high: float | None) -> str:
        if low is None or high is None:
            return f"{word} (below {high:g})" if low is None else f"{word} (above {low:g})"
        return f"{word} ({low:g} to {high:g})"

    bands = ", ".join(band(*each) for each in scale.bands())
    text = f"On the scale of {scale.source}, the {scale.subject} is {bands}."
    if estimate is not None and not math.isnan(estimate.value):
        text += f" This value is '{scale.word(estimate.value)}'"
        ends = [] if math.isnan(estimate.low) else [scale.word(estimate.low), scale.word(estimate.high)]
        text += f", and its interval runs from '{ends[0]}' to '{ends[1]}'." if len(set(ends)) > 1 else "."
    return f"{text} The limits are a convention: what is good enough depends on the use."


def _declared(metric: Metric) -> dict[str, str]:
    needs = {
        "costs": "`cost=`.",
        "ranking": "scores, in `score=`.",
        "labels": "",
        "validity": "",
        "abstentions": "`abstain=`.",
        "label_sets": "rows with several labels, in `ff.multilabel`.",
    }
    options = [
        f"`{name}`" if usual is None else f"`{name}` ({usual} unless set)"
        for name, usual in metric.options.items()
    ]
    return {
        "Prevalence": ("It does not depend on how common each class is." if metric.prevalence_free else ""),
        "Needs": needs.get(metric.needs, needs["ranking"]),
        "Options": ", ".join(options),
        "No interval": metric.no_interval or "",
        "Other names": ", ".join(f"`{alias}`" for alias in metric.aliases),
    }
