"""A paragraph for a paper's methods section."""

import re
from collections.abc import Iterable, Mapping

import fourfold
from fourfold.analysis.thresholds import FOLDS, REPEATS
from fourfold.inference import procedures
from fourfold.inference.procedures import Procedure
from fourfold.results.comparison import Comparison
from fourfold.results.estimate import Estimate
from fourfold.results.evaluation import Evaluation
from fourfold.results.tasks import UnitEvaluation
from fourfold.views.numbers import amount, percent, threshold_text, title
from fourfold.views.tasks import matching_sentence
from fourfold.views.validation import scheme_line
from fourfold.wording import counted, listing, quote

_CAUSES = {
    "ignored": "an actual value that was to be ignored",
    "no truth": "lacking an actual class",
    "no answer": "lacking a prediction",
}


def methods_paragraph(result: Evaluation, estimates: Iterable[Estimate]) -> str:
    sentences = [
        *_data_sentences(result, "The classifier was"),
        _abstentions_sentence({"": result}),
        _answers_sentence({"": result}),
        _decision_sentence(result),
        scheme_line(result),
        _interval_sentence(result, _titled(result, estimates) | _of_each_class(result)),
        _groups_sentence(result),
        _software_sentence(result),
    ]
    return " ".join(filter(None, sentences))


def comparison_paragraph(comparison: Comparison, differences: Iterable[Estimate]) -> str:
    first = comparison[comparison.baseline]
    decisions = {name: _decision_sentence(result) for name, result in comparison.items()}
    adjustment = f"P-values were adjusted for the number of models ({procedures.HOLM})."
    each_its_own = [
        f"For {quote(name)}, {text[0].lower()}{text[1:]}" for name, text in decisions.items() if text
    ]
    sentences = [
        *_data_sentences(first, f"Each of {len(comparison):,} classifiers was"),
        _abstentions_sentence(comparison),
        _answers_sentence(comparison),
        f"The baseline, {quote(comparison.baseline)}, was compared with {listing(comparison.rivals)} on the "
        "same observations.",
        _folds_sentence(comparison),
        *(each_its_own if len(set(decisions.values())) > 1 else [decisions[comparison.baseline]]),
        scheme_line(first),
        _interval_sentence(first, _titled(first, differences), " and two-sided tests of the differences"),
        adjustment if len(comparison) > 2 else "",
        _software_sentence(first),
    ]
    return " ".join(filter(None, sentences))


def _data_sentences(result: Evaluation, subject: str) -> list[str]:
    traits, used = result.traits, result.analysis.rows.used
    rows = counted(used, "observation") if traits.has_row_count else "a table of unknown size"
    if isinstance(result, UnitEvaluation):
        rows = f"{counted(result.units, result.task.unit)}, with {traits.classes.noun.many}"
    positive = "" if result.positive is None else f", with {quote(result.positive)} as the positive class"
    classes = f"in {counted(len(traits.classes.proper), 'class', 'classes')}"
    if traits.has_label_sets:
        classes = f"that may each have any of {counted(len(result.labels), 'label')}"
    sentences = [f"{subject} evaluated on {rows} {classes}{positive}."]
    if traits.has_row_count:
        sentences += [_exclusions_sentence(result), *_sampling_sentences(result)]
    if traits.classes.background and traits.classes.nothing is None:
        background = listing([result.labels[position] for position in sorted(traits.classes.background)])
        sentences.append(f"Averages over classes left out {background}.")
    if result.prevalence:
        share = "given" if result.positive is None else percent(result.prevalence[result.positive])
        sentences.append(
            f"Metrics that depend on prevalence were re-weighted to the {share} prevalence, taken as known."
        )
    return sentences


def _exclusions_sentence(result: Evaluation) -> str:
    (read, used), encoding = result.analysis.rows, result.analysis.encoding
    if read == used:
        is_silent = result.traits.abstentions or isinstance(result, UnitEvaluation)
        return "" if is_silent else "No observation was excluded."
    many = result.traits.classes.noun.many if isinstance(result, UnitEvaluation) else "observations"
    causes = {"no truth": read - used} if encoding is None else encoding.exclusions
    parts = [f"{causes[cause]:,} for {words}" for cause, words in _CAUSES.items() if causes.get(cause)]
    return f"Of {read:,} {many}, {counted(read - used, 'was', 'were')} excluded: {' and '.join(parts)}."


def _abstentions_sentence(models: Mapping[str, Evaluation]) -> str:
    """A lone model has no name."""
    counts = [
        f"{each.traits.abstentions:,}" + (f" for {quote(name)}" if name else "")
        for name, each in models.items()
        if each.traits.abstentions
    ]
    if not counts:
        return ""
    return f"Abstentions ({', '.join(counts)}) were left out of every metric but the share answered."


def _answers_sentence(models: Mapping[str, Evaluation]) -> str:
    """On missing and invalid answers. A lone model has no name."""
    first = next(iter(models.values()))
    if not first.traits.has_row_count:
        return ""
    if first.analysis.options.missing == "empty":
        return "A missing list of labels was read as having no labels."
    counts = []
    for name, each in models.items():
        if rows := each.traits.invalid_answers:
            counts.append(f"{amount(rows)} for {quote(name)}" if name else amount(rows))
    if counts:
        listed = ", ".join(counts)
        return f"Predictions that were missing or were none of the classes counted as wrong ({listed})."
    is_of_rows = first.has_matrix and not isinstance(first, UnitEvaluation)
    return "Every prediction that was used named one of the classes." if is_of_rows else ""


def _sampling_sentences(result: Evaluation) -> list[str]:
    traits, unit, sentences = result.traits, result.task.unit_of(result.analysis.first), []
    if traits.strata:
        weight = "a given weight"
        if result.analysis.options.sizes is not None:
            weight = "the weight of its stratum's size over the number sampled there"
        sentences.append(
            f"Observations were drawn within {counted(traits.strata, 'stratum', 'strata')}. Each had "
            f"{weight}, and no finite population correction was made ({procedures.STRATA})."
        )
    elif result.weighted:
        sentences.append(
            "Each observation had a given weight, and intervals allow for the weights being unequal."
        )
    if traits.clusters:
        sentences.append(
            f"The independent units were {counted(traits.clusters, unit)}: variances came from leaving out "
            f"one {unit} at a time, with degrees of freedom from the {unit}s that bear on each estimate "
            f"({procedures.CLUSTERS})."
        )
    elif traits.strata:
        sentences.append("Within strata, observations were treated as independent.")
    else:
        sentences.append(f"{'Cases' if traits.has_repeats else 'Observations'} were treated as independent.")
    if traits.folds and traits.scheme is None:
        once = ", with a case that was repeated counting once" if traits.has_repeats else ""
        sentences.append(f"Predictions from {traits.folds:,} folds of cross-validation were pooled{once}.")
    return sentences


def _folds_sentence(comparison: Comparison) -> str:
    folds = comparison[comparison.baseline].traits.folds
    return f"Each difference is the mean of those in {folds:,} held-out sets." if folds else ""


def _groups_sentence(result: Evaluation) -> str:
    if len(result.groups) < 2:
        return ""
    sentence = f"Gaps between the {len(result.groups):,} groups came from {_cited(procedures.MOVER)}"
    if len(result.groups) > 2:
        sentence += f", with exact limits for shares ({procedures.EXACT.source})"
        sentence += " and Bonferroni's adjustment for all pairs"
    return f"{sentence}. Tests against the other groups were adjusted for their number ({procedures.HOLM})."


def _decision_sentence(result: Evaluation) -> str:
    if isinstance(result, UnitEvaluation):
        return matching_sentence(result)
    is_lower = result.direction == "lower"
    if result.traits.answers_with_top_class:
        return f"The class with the {'lowest' if is_lower else 'highest'} score was taken as the prediction."
    if result.traits.has_label_sets and result.threshold_goal is not None:
        return (
            f"Each label's threshold was chosen for {quote(result.threshold_goal)} on all observations; the "
            f"metrics that depend on it were cross-fitted over {FOLDS} stratified folds, repeated {REPEATS} "
            "times. The repeats were reduced to one answer by systematic sampling, and "
            "intervals treat those answers as one sample."
        )
    if result.threshold is None:
        return "A lower score counted as more positive." if is_lower else ""
    limit = f"at {'most' if is_lower else 'least'} {threshold_text(result.threshold, result.direction)}"
    sentence = f"Scores of {limit} were called positive."
    if result.threshold_goal is None:
        return sentence
    return (
        f"{sentence} This threshold was chosen for {quote(result.threshold_goal)} on all observations; the "
        f"metrics that depend on it were cross-fitted over {FOLDS} stratified folds, repeated {REPEATS} "
        "times, and their intervals treat the cross-fitted counts as one sample."
    )


def _titled(result: Evaluation, estimates: Iterable[Estimate]) -> dict[str, Estimate]:
    return {title(each, result.positive, short=True): each for each in estimates}


def _of_each_class(result: Evaluation) -> dict[str, Estimate]:
    """What a table of classes shows. All classes get the same method, so the largest speaks for them."""
    traits = result.traits
    if result.positive is not None and len(traits.classes.proper) == 2:
        return {}
    names = {} if traits.outcomes is None else {"Recall": "recall", "Precision": "precision", "F1": "f1"}
    if len(traits.scored_classes) > 2 and not traits.not_ranked:
        names["ROC AUC"] = "roc_auc"
    if traits.strata and result.has_matrix and not result.prevalence:
        names["Size in the population"] = "prevalence"
    totals = dict(zip(result.labels, traits.totals.tolist(), strict=True))
    largest = max(traits.classes.proper, key=totals.__getitem__)
    kind = "label" if traits.has_label_sets else "class"
    return {
        f"{words}, each {kind}": result.per_class(name, labels=[largest])[largest]
        for words, name in names.items()
    }


def _interval_sentence(result: Evaluation, estimates: Mapping[str, Estimate], of: str = "") -> str:
    """Each method that the estimates themselves report, with the titles of those that it served."""
    served: dict[str, list[str]] = {}
    for name, each in estimates.items():
        if each.method is not None and (procedure := each.answer.bounds.procedure) is not None:
            served.setdefault(_cited(procedure), []).append(name)
    if not served:
        return ""
    parts = [f"{_joined(names)}: {method}." for method, names in served.items()]
    return " ".join([f"The {100 * result.level:.6g}% confidence intervals{of} were made as follows.", *parts])


def _joined(titles: list[str]) -> str:
    """As in "Recall, F1 (macro) and MCC"."""
    *others, last = (re.sub(r", (.*)", r" (\1)", each) for each in titles)
    return f"{', '.join(others)} and {last}" if others else last


def _cited(procedure: Procedure) -> str:
    return f"{procedure.words} ({procedure.source})" if procedure.source else procedure.words


def _software_sentence(result: Evaluation) -> str:
    return f"The analysis used Fourfold {fourfold.__version__} with the random seed {result.method.seed}."
