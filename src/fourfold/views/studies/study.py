"""What a study's report declares, and the parts that all of them have."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from fourfold.analysis.flow import Stage, flow_of
from fourfold.analysis.notes import notes_on_matrix
from fourfold.analysis.thresholds import FOLDS, REPEATS
from fourfold.errors import InputError
from fourfold.results.estimate import Estimate
from fourfold.results.evaluation import Evaluation
from fourfold.views.blocks import Block, Table
from fourfold.views.contents import Contents
from fourfold.views.evaluation import WORST_CASE, threshold_line
from fourfold.views.numbers import percent
from fourfold.views.terms import OBSERVATION, Terms
from fourfold.views.validation import scheme_line
from fourfold.wording import Noun, listing, quote

PATIENT = Noun("patient", "patients")
type Leading = Mapping[str, Estimate]  # the estimates of `Terms.leading`, by those names


class Study(NamedTuple):
    terms: Callable[[Evaluation], Terms]  # it refuses a result that the report cannot describe
    introduction: Callable[[Evaluation, Terms], str]  # opens the report, and its methods paragraph
    findings: Callable[[Evaluation, Terms], dict[str, list[Block]]]  # by title
    conclusion: Callable[[Evaluation, Terms, Leading], str]
    records: Callable[[Evaluation, Terms], dict[str, Any]]  # what the findings add to JSON


def study_contents(study: Study, result: Evaluation, terms: Terms, estimates: list[Estimate]) -> Contents:
    lines = [
        study.introduction(result, terms),
        threshold_line(result) if terms.shows_matrix or not result.has_matrix else "",
        scheme_line(result),
    ]
    if result.prevalence and result.positive is not None:
        lines.append(f"At a prevalence of {percent(result.prevalence[result.positive])}.")
    said = notes_on_matrix(result.analysis.first)  # by the flow, and by the words on the counts
    notes = [*_on_counts(result, terms), *(note for note in result.notes if note not in said)]
    return Contents(
        "\n".join(filter(None, lines)),
        estimates,
        study.conclusion(result, terms, dict(zip(terms.leading, estimates, strict=False))),
        "plain",
        notes,
        {"Flow": _flow_blocks(result, terms)},
        study.findings(result, terms),
    )


def case_noun(result: Evaluation, unit: Noun) -> Noun:
    """What a row is: one of the study's units, unless those have several."""
    return OBSERVATION if result.traits.clusters or result.traits.has_repeats else unit


def require_positive(result: Evaluation, report: str) -> None:
    if result.positive is None:
        raise InputError(
            f"The {report} report needs to know which class is the condition to find. Name it with "
            f"`positive=`: {listing(result.traits.classes.proper, joiner='or')}."
        )


def column_name(result: Evaluation, *options: str) -> str | None:
    """Of the one column that was read for the first of these options that has any."""
    for option in options:
        names = [name for role, name in result.analysis.columns.items() if role.option == option]
        if names:
            return names[0] if len(names) == 1 else None
    return None


def named(words: str, result: Evaluation, *options: str) -> str:
    """As in "the test 'line'", or without a column only the words."""
    name = column_name(result, *options)
    return words if name is None else f"{words} {quote(name)}"


def _flow_blocks(result: Evaluation, terms: Terms) -> list[Block]:
    """From what was read to what was analysed."""
    if not result.traits.has_row_count:
        return []
    flow = flow_of(result.analysis)
    stages = {"Read": flow.read, "Excluded": flow.excluded}
    stages |= {
        f"of those, for {terms.causes()[cause]}": Stage(rows, None) for cause, rows in flow.causes.items()
    }
    if result.abstentions_as_wrong is not None:
        stages[terms.abstentions] = flow.indeterminate
    stages["Analysed"] = flow.analysed
    if flow.positives is not None and terms.has_truth:
        stages[f"of those, with {quote(result.positive)}"] = Stage(flow.positives, None)
        stages["of those, without"] = Stage(flow.analysed.rows - flow.positives, None)
    if flow.unusable and terms.shows_matrix:
        stages[f"of those, with no usable {terms.answer.one}"] = Stage(flow.unusable, None)
    columns = {"Flow": list(stages)}
    if flow.read.clusters is not None:
        columns[f"{terms.unit}s".capitalize()] = [
            "" if s.clusters is None else f"{s.clusters:,}" for s in stages.values()
        ]
    columns[terms.case.many.capitalize()] = [f"{stage.rows:,}" for stage in stages.values()]
    return [Table.of_columns(columns)]


def flow_record(result: Evaluation) -> dict[str, Any] | None:
    if not result.traits.has_row_count:
        return None
    flow = flow_of(result.analysis)._asdict()
    return {name: part._asdict() if isinstance(part, Stage) else part for name, part in flow.items()}


def _on_counts(result: Evaluation, terms: Terms) -> list[str]:
    """Why the values do not follow from the whole counts that the tables hold, if they do not."""
    notes = []
    if result.same_data is not None:
        notes.append(
            f"The counts and 'Same data' are at the chosen threshold, which flatters the {terms.case.many} "
            f"that chose it. The values and their intervals are cross-fitted ({FOLDS} folds, {REPEATS} "
            "repeats), and so are what to expect in a new study."
        )
    if result.weighted and result.traits.has_row_count:
        notes.append("The counts are the sample's own, and the values are weighted.")
    if result.traits.abstentions:
        notes.append(
            f"{terms.abstentions} are left out of the table and its values. '{WORST_CASE}' counts each of "
            f"them in the {terms.mistakes}."
        )
    return notes if terms.shows_matrix else []
