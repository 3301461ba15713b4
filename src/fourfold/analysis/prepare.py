"""Run the input rules on a recipe, and make predictions of each model's answers or scores."""

from dataclasses import replace

import numpy as np

from fourfold.analysis.decisions import CrossFitted, Cut, Decision, Given, TopClass
from fourfold.analysis.folds import over_folds
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.recipe import Recipe
from fourfold.analysis.record import Analysis, RowCount
from fourfold.analysis.thresholds import Goal, Tuning
from fourfold.errors import InputError
from fourfold.inference.binned import NEEDS_ROWS, MarginalScores
from fourfold.inference.question import Method
from fourfold.inference.scores import Scores
from fourfold.inputs.roles import ACTUAL, MARGIN, Role
from fourfold.inputs.source import OpenRows
from fourfold.labels.classify import classify
from fourfold.labels.encoding import Encoding
from fourfold.labels.found_scores import fault_of_found_score, note_on_unscored
from fourfold.labels.scores import ScoreRange, bind_score_columns, confidence_error
from fourfold.options import TOP, Options
from fourfold.summaries.margins import Pattern, pattern_role
from fourfold.summaries.summary import Summary
from fourfold.wording import listing, quote

type Threshold = float | str | None


def prepare(recipe: Recipe, rows: OpenRows | None = None) -> Analysis:
    """While the `rows` are still open, a refusal can say which of them is at fault."""
    recipe, counts, encoding = encode(recipe, rows)
    if recipe.summary.scores:
        encoding, each = _of_scores(recipe, encoding)
    else:
        each = _of_labels(recipe, counts, encoding)
    if encoding.folds:
        each = over_folds(each, encoding)
    read = counts.row_count
    return Analysis(
        dict(zip(recipe.models or [""], each, strict=True)),
        recipe.options,
        RowCount(read, read - encoding.left_out),
        encoding.notes,
        recipe.source.columns,
        recipe.source.paths,
        encoding,
        recipe,
    )


def encode(recipe: Recipe, rows: OpenRows | None) -> tuple[Recipe, Summary, Encoding]:
    """The recipe, without a found score that is unfit; the counts of its labels; and their encoding."""
    summary, locate = recipe.summary, rows.first_row if rows else None
    counts = summary.without_scores(mark_unscored=not recipe.has_found_score)
    scored = next(filter(None, summary.score_classes.values()), ())
    encoding = classify(counts, recipe.options, recipe.source, locate, scored, recipe.mentioned)
    if recipe.models is not None:  # a class that only some models predict would lower only their averages
        encoding.classes.listed = False
    if recipe.has_found_score:
        recipe = _settle_found_score(recipe, counts, encoding, rows)
    if recipe.summary.scores:
        occurring = np.unique(encoding.apply(counts).codes[ACTUAL]) if scored else np.zeros(0, np.intp)
        encoding.score_columns = {
            role: bind_score_columns(names, encoding.classes, occurring)
            for role, names in recipe.summary.score_classes.items()
        }
    return recipe, counts, encoding


def goal_of(options: Options) -> Goal | None:
    """What a threshold is to be chosen for. Entrances ask first, to refuse a bad goal before a long read."""
    if isinstance(options.threshold, str) and options.threshold != TOP:
        return Goal.parse(options.threshold, options.cost is not None)
    return None


def _settle_found_score(recipe: Recipe, counts: Summary, encoding: Encoding, rows: OpenRows | None) -> Recipe:
    """Keep the score or leave it out, and say so in the encoding's notes."""
    summary = recipe.summary
    fault = fault_of_found_score(
        summary, encoding, recipe.options, recipe.source, rows.first_row if rows else None
    )
    if fault is not None:
        source = recipe.source.without_score(str(fault) if rows is None else rows.as_note(fault))
        encoding.notes.insert(0, source.notes[0])
        return replace(recipe, summary=counts, source=source, has_found_score=False)
    if recipe.options.missing == "wrong" and (note := note_on_unscored(summary, encoding)):
        encoding.notes.append(note)
    return replace(recipe, has_found_score=False)


def _model_numbers(recipe: Recipe) -> list[int | None]:
    return [None] if recipe.models is None else list(range(len(recipe.models)))


def _of_labels(recipe: Recipe, counts: Summary, encoding: Encoding) -> list[Predictions]:
    options, entries = recipe.options, encoding.apply(counts) if encoding.lookups else counts
    is_table = not encoding.lookups and recipe.models is None
    each = []
    for model in _model_numbers(recipe):
        decision = Given(Role("predicted", model))
        own = Predictions(
            encoding.classes, entries, decision, options.seed, grouping=encoding.groups, is_table=is_table
        )
        own.set_costs_and_prevalence(options.cost, options.prevalence)
        each.append(own)
    return each


def _of_scores(recipe: Recipe, encoding: Encoding) -> tuple[Encoding, list[Predictions]]:
    summary, options = recipe.summary, recipe.options
    entries = encoding.apply(summary)
    spans = {role: ScoreRange.of(role, summary, entries, encoding) for role in encoding.score_columns}
    deciding = {
        role: span for role, span in spans.items() if Role("predicted", role.model) not in entries.codes
    }
    thresholds = {role: _threshold(role, span, encoding, options) for role, span in deciding.items()}
    if summary.bins is not None and len(spans) > 1 and goal_of(options):
        raise InputError(f"Comparing models at tuned thresholds {NEEDS_ROWS}")
    for role, span in spans.items():
        if error := confidence_error(role, span, entries, encoding):
            raise error
    if len(encoding.classes.labels) != 2 and set(thresholds.values()) - {None, TOP}:
        encoding = encoding.against_rest()
        encoding.notes.append(
            f"A threshold gives two answers, so all other classes are {quote(encoding.classes.labels[0])}."
        )
        entries = encoding.apply(summary)
        thresholds = {role: _threshold(role, span, encoding, options) for role, span in deciding.items()}

    scores = {role: _scores(role, span, entries, encoding) for role, span in spans.items()}
    if MARGIN in entries.codes:
        entries = _each_row_once(entries, list(scores.values()))
    each = []
    for model in _model_numbers(recipe):
        role = Role("score", model)
        own = Predictions(
            encoding.classes,
            entries,
            Given(Role("predicted", model)),
            options.seed,
            scores.get(role),
            grouping=encoding.groups,
        )
        own.set_costs_and_prevalence(options.cost, options.prevalence)
        if role in thresholds:
            own.decision = _decision(own, thresholds[role], encoding, options)
        each.append(own)
    return encoding, each


def _scores(role: Role, span: ScoreRange, entries: Summary, encoding: Encoding) -> Scores:
    columns = {position: at for at, position in enumerate(encoding.score_columns[role])}
    is_marginal, classes = MARGIN in entries.codes, encoding.classes
    return (MarginalScores if is_marginal and len(columns) > 1 else Scores)(
        encoding.margins(entries, role) if is_marginal else entries,
        role,
        columns,
        len(classes.labels),
        classes.positive,
        span.no_probability_metrics,
        bins=entries.bins,
        bfloat16=role in entries.bfloat16,
    )


def _each_row_once(margins: Summary, scores: list[Scores]) -> Summary:
    """One margin, from which all answers follow: by the patterns, or by a lone model's positive score."""
    first = scores[0]
    if len(scores) == 1 and first.positive in first.columns:
        return first.of_class(first.positive).entries
    return margins.each_row_once()


def _threshold(role: Role, span: ScoreRange, encoding: Encoding, options: Options) -> Threshold:
    """What turns these scores into answers."""
    threshold, classes, columns = options.threshold, encoding.classes, encoding.score_columns[role]
    if threshold is None and span.not_probabilities is None:
        has_two_sides = len(columns) == 1 or (len(classes.labels) == 2 and classes.positive is not None)
        threshold = 0.5 if has_two_sides else TOP
    if threshold == TOP and len(columns) == 1:
        raise InputError('`threshold="top"` needs a score for each class, but there is only one.')
    if threshold not in (None, TOP) and classes.positive not in columns:
        raise InputError(
            "A `threshold=` applies to the score of the positive class. Say which that is with `positive=`: "
            f"{listing([classes.labels[position] for position in columns], 10, 'or')}."
        )
    return threshold


def _decision(
    predictions: Predictions, threshold: Threshold, encoding: Encoding, options: Options
) -> Decision | None:
    scores, entries = predictions.scores, predictions.entries
    if scores is None or threshold is None:
        return None
    role, patterns = scores.role, None
    raw_names = entries.score_classes[role] or [""]
    names = [raw_names[column] for column in encoding.score_columns[role].values()]
    if MARGIN in entries.codes:
        patterns = [Pattern(*each) for each in entries.vocabularies[pattern_role(role)].values]
    if threshold == TOP:
        tops = (
            np.array([min(map(names.index, each.top), default=0) for each in patterns]) if patterns else None
        )
        return TopClass(role, np.array(list(scores.columns)), scores.size, tops)

    assert scores.positive is not None
    positive, column = scores.positive, scores.columns[scores.positive]
    if goal := goal_of(options):
        tuning = Tuning(
            goal, scores.of_class(positive), predictions.against_rest(positive), Method.of(options)
        )
        return CrossFitted(tuning, Cut(role, column, positive, tuning.cut, tuning.threshold))
    cut = Cut(role, column, positive, scores.in_precision(threshold), float(threshold))
    if patterns and len(entries.score_classes) > 1:
        cut.flagged_by_pattern = np.array([names[column] in each.flagged for each in patterns])
    return cut
