"""A paragraph for a paper's methods section."""

from __future__ import annotations

from collections.abc import Iterable

import fourfold
from fourfold.inference.thresholds import FOLDS, REPEATS
from fourfold.results.comparison import Comparison
from fourfold.results.estimate import Estimate
from fourfold.results.evaluation import Evaluation
from fourfold.views.numbers import percent, threshold_text, title
from fourfold.views.validation import scheme_line
from fourfold.wording import counted, listing, quote

_METHODS = {
    "exact mcnemar": "paired resampling, with p-values from McNemar's exact test",
    "paired delong": "DeLong's paired method",
    "paired dirichlet": "paired Dirichlet draws",
    "wilson": "Wilson's score method",
    "exact": "the exact method of Clopper and Pearson",
    "log": "the log method",
    "dirichlet": "Dirichlet draws",
    "jackknife": "the jackknife",
    "bootstrap": "the percentile bootstrap",
    "delong": "DeLong's method",
    "delong-logit": "DeLong's method on the logit scale, widened to hold Newcombe's score interval",
}


def methods_paragraph(result: Evaluation, estimates: Iterable[Estimate]) -> str:
    sentences = [*_data_sentences(result, "The classifier was"), _decision_sentence(result)]
    sentences += [scheme_line(result), _interval_sentence(result, estimates), _software_sentence(result)]
    return " ".join(filter(None, sentences))


def comparison_paragraph(comparison: Comparison, differences: Iterable[Estimate]) -> str:
    first = comparison[comparison.baseline]
    decisions = {name: _decision_sentence(result) for name, result in comparison.items()}
    each_its_own = [
        f"For {quote(name)}, {text[0].lower()}{text[1:]}" for name, text in decisions.items() if text
    ]
    sentences = [
        *_data_sentences(first, f"Each of {len(comparison):,} classifiers was"),
        f"The baseline, {quote(comparison.baseline)}, was compared with {listing(comparison.rivals)} on the "
        "same observations.",
        *(each_its_own if len(set(decisions.values())) > 1 else [decisions[comparison.baseline]]),
        _interval_sentence(first, differences, " of the differences"),
        "P-values were adjusted for the number of models by Holm's method." if len(comparison) > 2 else "",
        _software_sentence(first),
    ]
    return " ".join(filter(None, sentences))


def _data_sentences(result: Evaluation, subject: str) -> list[str]:
    traits, (read, used) = result.traits, result.rows
    rows = counted(used, "observation") if traits.has_row_count else "a table of unknown size"
    positive = "" if result.positive is None else f", with {quote(result.positive)} as the positive class"
    classes = f"in {counted(len(traits.classes.proper), 'class', 'classes')}"
    if not (result.has_matrix or result.has_scores):
        classes = f"that may each have any of {counted(len(result.labels), 'label')}"
    sentences = [f"{subject} evaluated on {rows} {classes}{positive}."]
    if used < read:
        sentences.append(f"Of {read:,} observations, {counted(read - used, 'was', 'were')} left out.")
    if result.weighted and traits.has_row_count:
        sentences.append("Observations were weighted.")
    if traits.is_clustered:
        sentences.append(f"Intervals allow for observations that belong to the same {result.task.unit}.")
    if result.prevalence:
        share = "given" if result.positive is None else percent(result.prevalence[result.positive])
        sentences.append(f"Metrics that depend on prevalence were re-weighted to the {share} prevalence.")
    return sentences


def _decision_sentence(result: Evaluation) -> str:
    if result.traits.answers_with_top_class:
        return "The class with the highest score was taken as the prediction."
    if result.threshold is None:
        return ""
    sentence = f"Scores of at least {threshold_text(result.threshold)} were called positive."
    if result.threshold_goal is None:
        return sentence
    return (
        f"{sentence} This threshold was chosen for {quote(result.threshold_goal)} on all observations; the "
        f"metrics that depend on it were cross-fitted over {FOLDS} stratified folds, repeated {REPEATS} "
        "times, and their intervals span the cross-fitted and the same-data interval."
    )


def _interval_sentence(result: Evaluation, estimates: Iterable[Estimate], of: str = "") -> str:
    """Each method by the name that the estimates themselves report."""
    users: dict[str, list[str]] = {}
    for each in estimates:
        if each.method is not None:
            users.setdefault(each.method, []).append(title(each, result.positive, short=True))
    if not users:
        return ""
    parts = [
        f"{_method(method, result)} ({'; '.join(dict.fromkeys(names))})" for method, names in users.items()
    ]
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    return f"The {100 * result.level:.6g}% intervals{of} come from {listed}."


def _method(name: str, result: Evaluation) -> str:
    if name == "wilson" and result.method.interval is None:
        return f"{_METHODS[name]} with the boundary correction of Brown, Cai and DasGupta"
    return _METHODS.get(name, f"the {name} method")


def _software_sentence(result: Evaluation) -> str:
    return f"The analysis used Fourfold {fourfold.__version__} with the random seed {result.method.seed}."
