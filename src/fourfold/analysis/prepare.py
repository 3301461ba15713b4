"""Run the input rules on a recipe, and make predictions of each model's answers or scores."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from fourfold.analysis.decisions import CrossFitted, Cut, Decision, Given, TopClass
from fourfold.analysis.folds import over_folds
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.recipe import Recipe
from fourfold.analysis.record import Analysis, RowCount
from fourfold.analysis.score_meaning import bind_scores, settle_meaning
from fourfold.analysis.thresholds import Goal, Tuning
from fourfold.errors import InputError
from fourfold.inference.binned import NEEDS_ROWS, MarginalScores
from fourfold.inference.confidences import Confidences
from fourfold.inference.question import Method
from fourfold.inference.scores import Scores
from fourfold.inputs.roles import MARGIN, Role
from fourfold.inputs.source import OpenRows
from fourfold.labels.classify import classify
from fourfold.labels.encoding import Encoding
from fourfold.labels.found_scores import fault_of_found_score, note_on_unscored
from fourfold.labels.meaning import classes_of_scores
from fourfold.labels.scores import MAY_BE_LOGITS, ScoreRange
from fourfold.options import TOP, Options
from fourfold.summaries.conversion import Conversion, for_each_model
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
    if encoding.abstentions:
        each = [
            _without_abstentions(*own, encoding) for own in zip(each, _model_numbers(recipe), strict=True)
        ]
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
    names = {
        role: own and classes_of_scores(own, recipe.options) for role, own in summary.score_classes.items()
    }
    scored = next(filter(None, names.values()), ())
    encoding = classify(counts, recipe.options, recipe.source, locate, scored, recipe.mentioned)
    if recipe.models is not None:  # a class that only some models predict would lower only their averages
        encoding.classes.listed = False
    if summary.scores and summary.bins is None:
        encoding.conversion = Conversion.of(recipe.options, recipe.models)
    if recipe.has_found_score:
        recipe = _settle_found_score(recipe, counts, encoding, rows)
    if recipe.summary.scores:
        bind_scores(recipe, names, counts, encoding)
    return recipe, counts, encoding


def _without_abstentions(predictions: Predictions, model: int | None, encoding: Encoding) -> Predictions:
    role = Role("abstained", model)
    if role not in predictions.entries.codes:  # a model that has only scores
        return predictions
    for each in predictions, *([predictions.folds.predictions] if predictions.folds else []):
        each.abstained = role
    predictions.abstained_rows = encoding.abstained_rows[Role("predicted", model)]
    answered = predictions.without_abstentions()
    if not len(answered.entries):
        who = "The model" if model is None else f"Model {model + 1}"
        raise InputError(f"There is nothing to evaluate. {who} abstains on every row.")
    return answered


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
    for role, span in spans.items():
        settle_meaning(role, span, recipe, entries, encoding)
    deciding = {
        role: span for role, span in spans.items() if Role("predicted", role.model) not in entries.codes
    }
    given = _given_thresholds(recipe, deciding)
    thresholds = {role: _threshold(given[role], role, span, encoding) for role, span in deciding.items()}
    if len(encoding.classes.labels) != 2 and set(thresholds.values()) - {None, TOP}:
        if encoding.scales:
            raise InputError("Among more than two classes, a `threshold=` does not go with `confidence=`.")
        encoding = encoding.against_rest()
        encoding.notes.append(
            f"A threshold gives two answers, so all other classes are {quote(encoding.classes.labels[0])}."
        )
        entries = encoding.apply(summary)
        thresholds = {role: _threshold(given[role], role, span, encoding) for role, span in deciding.items()}

    scores = {role.model: _scores(role, span, entries, encoding) for role, span in spans.items()}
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
            scores.get(model),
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
    conversion = encoding.conversion if entries.bins is None else entries.bins.conversion
    kind = Confidences if not columns else MarginalScores if is_marginal and len(columns) > 1 else Scores
    return kind(
        encoding.margins(entries, role) if is_marginal else entries,
        role,
        columns,
        len(classes.labels),
        classes.positive,
        span.no_probability_metrics,
        bins=entries.bins,
        bfloat16=role in entries.bfloat16 - conversion.logits,
        sign=-1 if role in conversion.negated else 1,
        not_ranked=MAY_BE_LOGITS if span.may_be_logits else kind.not_ranked,
        background=classes.background,
    )


def _each_row_once(margins: Summary, scores: list[Scores]) -> Summary:
    """One margin, from which all answers follow: by the patterns, or by a lone model's positive score."""
    first = scores[0]
    if len(scores) == 1 and first.positive in first.columns:
        return first.of_class(first.positive).entries
    return margins.each_row_once()


def _given_thresholds(recipe: Recipe, deciding: Collection[Role]) -> dict[Role, Threshold]:
    """`threshold=` for each model. `deciding` has the scores of those that lack predictions."""
    options, summary = recipe.options, recipe.summary
    given = for_each_model("threshold", options, recipe.models)
    is_by_model = isinstance(options.threshold, dict)
    if summary.bins is not None and (is_by_model or (len(summary.score_classes) > 1 and goal_of(options))):
        raise InputError(
            f"Comparing models at {'their own' if is_by_model else 'tuned'} thresholds {NEEDS_ROWS}"
        )
    for name, (role, threshold) in zip(recipe.models or (), given.items(), strict=False):
        if is_by_model and (threshold is None) == (role in deciding):
            fault = "has its own predictions" if threshold is not None else "is left out"
            raise InputError(
                f"`threshold=` must name each model that has only scores, but {quote(name)} {fault}."
            )
    return given


def _threshold(threshold: Threshold, role: Role, span: ScoreRange, encoding: Encoding) -> Threshold:
    """What turns these scores into answers: the given threshold, or else the usual one."""
    classes, columns = encoding.classes, encoding.score_columns[role]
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
    assert not isinstance(threshold, str)
    threshold = scores.sign * threshold
    cut = Cut(role, column, positive, scores.in_precision(threshold), float(threshold))
    if patterns and len(entries.score_classes) > 1:
        cut.flagged_by_pattern = np.array([names[column] in each.flagged for each in patterns])
    return cut
