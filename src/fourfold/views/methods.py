"""A paragraph for a paper's methods section."""

import re
from collections.abc import Iterable, Mapping

import fourfold
from fourfold.analysis.flow import exclusions_of, flow_of
from fourfold.analysis.thresholds import FOLDS, REPEATS
from fourfold.inference import procedures
from fourfold.inference.procedures import Procedure
from fourfold.results.comparison import Comparison
from fourfold.results.estimate import Estimate
from fourfold.results.evaluation import Evaluation
from fourfold.results.tasks import UnitEvaluation
from fourfold.views.numbers import amount, percent, threshold_text, title
from fourfold.views.tasks import matching_sentence
from fourfold.views.terms import OBSERVATION, Terms
from fourfold.views.validation import scheme_line
from fourfold.wording import Noun, counted, listing, quote


def methods_paragraph(result: Evaluation, estimates: Iterable[Estimate], terms: Terms) -> str:
    subject = f"The {terms.subject.one} was" if terms.has_truth else "It was"
    sentences = [
        *_data_sentences(result, subject, terms),
        _abstentions_sentence({"": result}, terms),
        _answers_sentence({"": result}, terms),
        _decision_sentence(result) if terms.shows_matrix or not result.has_matrix else "",
        scheme_line(result),
        _interval_sentence(result, _titled(estimates, terms) | _of_each_class(result, terms)),
        _groups_sentence(result, terms),
        _software_sentence(result),
    ]
    return " ".join(filter(None, sentences))


def comparison_paragraph(comparison: Comparison, differences: Iterable[Estimate], terms: Terms) -> str:
    first = comparison[comparison.baseline]
    decisions = {name: _decision_sentence(result) for name, result in comparison.items()}
    adjustment = f"P-values were adjusted for the number of models ({procedures.HOLM})."
    each_its_own = [
        f"For {quote(name)}, {text[0].lower()}{text[1:]}" for name, text in decisions.items() if text
    ]
    sentences = [
        *_data_sentences(first, f"Each of {len(comparison):,} {terms.subject.many} was", terms),
        _abstentions_sentence(comparison, terms),
        _answers_sentence(comparison, terms),
        f"The baseline, {quote(comparison.baseline)}, was compared with {listing(comparison.rivals)} on the "
        "same observations.",
        _folds_sentence(comparison),
        *(each_its_own if len(set(decisions.values())) > 1 else [decisions[comparison.baseline]]),
        scheme_line(first),
        _interval_sentence(first, _titled(differences, terms), " and two-sided tests of the differences"),
        adjustment if len(comparison) > 2 else "",
        _software_sentence(first),
    ]
    return " ".join(filter(None, sentences))


def _data_sentences(result: Evaluation, subject: str, terms: Terms) -> list[str]:
    traits, used = result.traits, result.analysis.rows.used
    case = terms.case if terms.is_for_publication else OBSERVATION
    rows = counted(used, *case) if traits.has_row_count else "a table of unknown size"
    if isinstance(result, UnitEvaluation):
        rows = f"{counted(result.units, result.task.unit)}, with {traits.classes.noun.many}"
    positive = "" if result.positive is None else f", with {quote(result.positive)} as the positive class"
    classes = f"in {counted(len(traits.classes.proper), 'class', 'classes')}"
    if traits.has_label_sets:
        classes = f"that may each have any of {counted(len(result.labels), 'label')}"
    sentences = [f"{subject} evaluated on {rows} {classes}{positive}."]
    if terms.is_for_publication:  # whose introduction has said what the classes are
        sentences = [f"{subject} evaluated on {rows}."]
    if traits.has_row_count:
        sentences += [_exclusions_sentence(result, case, terms), *_sampling_sentences(result, case, terms)]
    if traits.classes.background and traits.classes.nothing is None:
        background = listing([result.labels[position] for position in sorted(traits.classes.background)])
        sentences.append(f"Averages over classes left out {background}.")
    if result.prevalence:
        share = "given" if result.positive is None else percent(result.prevalence[result.positive])
        sentences.append(
            f"Metrics that depend on prevalence were re-weighted to the {share} prevalence, taken as known."
        )
    return sentences


def _exclusions_sentence(result: Evaluation, case: Noun, terms: Terms) -> str:
    read, used = result.analysis.rows
    if read == used:
        is_silent = result.traits.abstentions or isinstance(result, UnitEvaluation)
        return "" if is_silent else f"No {case.one} was excluded."
    many = terms.case.many if isinstance(result, UnitEvaluation) else case.many
    causes = exclusions_of(result.analysis)
    parts = [f"{causes[cause]:,} for {words}" for cause, words in terms.causes().items() if cause in causes]
    return f"Of {read:,} {many}, {counted(read - used, 'was', 'were')} excluded: {' and '.join(parts)}."


def _abstentions_sentence(models: Mapping[str, Evaluation], terms: Terms) -> str:
    """A lone model has no name."""
    counts = [
        f"{each.traits.abstentions:,}" + (f" for {quote(name)}" if name else "")
        for name, each in models.items()
        if each.traits.abstentions
    ]
    if not counts:
        return ""
    subject = f"{terms.abstentions} ({', '.join(counts)})"
    if terms.is_for_publication:
        return f"{subject} were left out of the table and its rates."
    return f"{subject} were left out of every metric but the share answered."


def _answers_sentence(models: Mapping[str, Evaluation], terms: Terms) -> str:
    """On missing and invalid answers. A lone model has no name."""
    first = next(iter(models.values()))
    if not first.traits.has_row_count:
        return ""
    if first.analysis.options.missing == "empty":
        return "A missing list of labels was read as having no labels."
    counts = []
    for name, each in models.items():
        # A category that only the second rater uses is no invalid answer.
        if rows := each.traits.invalid_answers if terms.has_truth else flow_of(each.analysis).unusable:
            counts.append(f"{amount(rows)} for {quote(name)}" if name else amount(rows))
    if counts and terms.shows_matrix:
        return (
            f"{terms.answer.many.capitalize()} that were missing or were none of the {terms.category.many} "
            f"counted as {'wrong' if terms.has_truth else terms.mistakes} ({', '.join(counts)})."
        )
    is_worth_saying = first.has_matrix and not (isinstance(first, UnitEvaluation) or terms.is_for_publication)
    return "Every prediction that was used named one of the classes." if is_worth_saying else ""


def _sampling_sentences(result: Evaluation, case: Noun, terms: Terms) -> list[str]:
    traits, unit, sentences = result.traits, terms.unit or result.task.unit_of(result.analysis.first), []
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
        sentences.append(
            f"{'Cases' if traits.has_repeats else case.many.capitalize()} were treated as independent."
        )
    if traits.folds and traits.scheme is None:
        once = ", with a case that was repeated counting once" if traits.has_repeats else ""
        sentences.append(f"Predictions from {traits.folds:,} folds of cross-validation were pooled{once}.")
    return sentences


def _folds_sentence(comparison: Comparison) -> str:
    folds = comparison[comparison.baseline].traits.folds
    return f"Each difference is the mean of those in {folds:,} held-out sets." if folds else ""


def _groups_sentence(result: Evaluation, terms: Terms) -> str:
    if len(result.groups) < 2:
        return ""
    sentence = f"Gaps between the {len(result.groups):,} groups came from {_cited(procedures.MOVER)}"
    if len(result.groups) > 2:
        sentence += f", with exact limits for shares ({procedures.EXACT.source})"
        sentence += " and Bonferroni's adjustment for all pairs"
    if terms.gaps:  # which take the place of tests against the rest
        return f"{sentence}."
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


def _titled(estimates: Iterable[Estimate], terms: Terms) -> dict[str, Estimate]:
    if terms.is_for_publication:
        return {terms.title(each): each for each in estimates}
    return {title(each, terms.positive, short=True): each for each in estimates}


def _of_each_class(result: Evaluation, terms: Terms) -> dict[str, Estimate]:
    """What a table of classes shows. All classes get the same method, so the largest speaks for them."""
    traits = result.traits
    if not terms.of_classes or (result.positive is not None and len(traits.classes.proper) == 2):
        return {}
    names = {} if traits.outcomes is None else {"Recall": "recall", "Precision": "precision", "F1": "f1"}
    if terms.is_for_publication:
        names = {terms.column_title(name): name for name in terms.of_classes}
    if len(traits.scored_classes) > 2 and not traits.not_ranked:
        names["ROC AUC"] = "roc_auc"
    if traits.strata and result.has_matrix and not result.prevalence:
        names["Size in the population"] = "prevalence"
    totals = dict(zip(result.labels, traits.totals.tolist(), strict=True))
    largest = max(traits.classes.proper, key=totals.__getitem__)
    kind = "label" if traits.has_label_sets else terms.category.one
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
