"""Run the rules on a summary, and make a model of each column of predictions or scores."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fourfold.errors import InputError
from fourfold.inference.binned import NEEDS_ROWS
from fourfold.inference.sample import Sample
from fourfold.inference.scores import Scores
from fourfold.inference.thresholds import Tuning
from fourfold.labels.apply import classified_cells, classified_rows, moved
from fourfold.labels.classes import Classes
from fourfold.labels.classify import Classified
from fourfold.metrics.outcomes import Cells, Costs
from fourfold.results.costs import costs_of
from fourfold.results.decisions import CrossFitted, Cut, Decision, Given, TopClass
from fourfold.results.model import Model
from fourfold.results.prevalence import population_shares
from fourfold.results.recipe import TOP, Options, Provenance, Recipe, RowCount
from fourfold.results.score_rules import ScoreColumns, read_scores, refuse_confidence
from fourfold.summaries.counts import Counts
from fourfold.summaries.margins import side_by_side
from fourfold.summaries.scored import Scored
from fourfold.wording import listing, quote


def prepare(recipe: Recipe) -> tuple[dict[str, Model], Provenance]:
    """The models go by what follows `predicted` or `score` in their roles: "" for a lone one."""
    summary, source, options = recipe.summary, recipe.source, recipe.options
    summary = summary if isinstance(summary, Counts) else side_by_side(summary)
    counts, found = recipe.classified(summary)
    if "predicted_0" in counts.keys or (isinstance(summary, Scored) and "score_0" in summary.classes):
        # A class that only some models predict would lower only their averages.
        found.classes.listed = False
    if isinstance(summary, Counts):
        models = _of_labels(counts, found, options)
    else:
        models = _of_scores(summary, counts, found, options)
    read = int(np.add.reduce(counts.rows))
    rows = RowCount(read, read - found.left_out)
    return models, Provenance(rows, source.columns, found.notes, source.paths, recipe)


def with_stakes(model: Model, options: Options) -> Model:
    if options.prevalence is not None:
        model.shares = population_shares(options.prevalence, model.classes, model.totals)
    if options.cost is not None:
        model.costs = costs_of(options.cost, model.classes)
    return model


def _of_labels(counts: Counts, found: Classified, options: Options) -> dict[str, Model]:
    entries, models = classified_cells(counts, found), {}
    is_table = not found.lookup and len(entries.codes) == 2
    for role in entries.codes:
        if role.startswith("predicted"):
            model = Model(
                found.classes,
                entries,
                Given(role),
                options.method.seed,
                grouping=found.groups,
                is_table=is_table,
            )
            models[role.removeprefix("predicted")] = with_stakes(model, options)
    return models


def _of_scores(scored: Scored, counts: Counts, found: Classified, options: Options) -> dict[str, Model]:
    classes, entries = found.classes, classified_rows(scored, counts, found, options.labels.missing == "drop")
    read = {role: read_scores(scored, role, entries, classes) for role in scored.classes}
    given = [role.removeprefix("predicted") for role in entries.codes if role.startswith("predicted")]
    suffixes = sorted({*given, *(role.removeprefix("score") for role in read)}, key=lambda s: (len(s), s))
    thresholds = {s: _threshold(read[f"score{s}"], classes, options) for s in suffixes if s not in given}
    if scored.bins is not None and len(read) > 1 and options.goal():
        raise InputError(f"Comparing models at tuned thresholds {NEEDS_ROWS}")
    for suffix in given:
        if (own := read.get(f"score{suffix}")) is not None:
            refuse_confidence(own, entries, f"predicted{suffix}", classes)
    if len(classes.labels) != 2 and set(thresholds.values()) - {None, TOP}:
        assert classes.positive is not None
        read = {role: own.only(classes.positive, entries) for role, own in read.items()}
        classes, moves = classes.against_rest()
        entries = moved(entries, moves, 2)
        found.notes.append(
            f"A threshold gives two answers, so all other classes are {quote(classes.labels[0])}."
        )

    models = {}
    for suffix in suffixes:
        own, size = read.get(f"score{suffix}"), len(classes.labels)
        scores = None
        if own is not None:
            scores = Scores(entries, own.role, own.columns, size, classes.positive, own.objection)
            scores.bins, scores.bfloat16 = scored.bins, own.role in scored.bfloat16
        model = Model(classes, entries, Given(f"predicted{suffix}"), options.method.seed, scores)
        model.grouping = found.groups
        models[suffix] = with_stakes(model, options)
        if suffix in thresholds:
            model.decision = _decision(model, thresholds[suffix], options, read[f"score{suffix}"])
    return models


def _threshold(own: ScoreColumns, classes: Classes, options: Options) -> float | str | None:
    """What turns these scores into answers."""
    threshold, single = options.threshold, len(own.columns) == 1
    if threshold is None and own.are_probabilities:
        threshold = 0.5 if single or (len(classes.labels) == 2 and classes.positive is not None) else TOP
    if threshold == TOP and single:
        raise InputError('`threshold="top"` needs a score for each class, but there is only one.')
    if threshold not in (None, TOP) and classes.positive not in own.columns:
        raise InputError(
            "A `threshold=` applies to the score of the positive class. Say which that is with `positive=`: "
            f"{listing([classes.labels[position] for position in own.columns], 10, 'or')}."
        )
    return threshold


def _decision(
    model: Model, threshold: float | str | None, options: Options, own: ScoreColumns
) -> Decision | None:
    scores = model.scores
    assert scores is not None
    if threshold is None:
        return None
    if threshold == TOP:
        return TopClass(scores.role, np.array(list(scores.columns)), scores.size, own.tops)
    assert scores.positive is not None
    place = scores.role, scores.columns[scores.positive], scores.positive
    goal = options.goal()
    if goal is None:
        return Cut(*place, scores.in_precision(threshold), float(threshold))
    tuning = Tuning(goal, scores, against_rest(model, scores.positive), options.method)
    return CrossFitted(tuning, Cut(*place, tuning.cut, tuning.threshold))


def against_rest(model: Model, position: int) -> Sample:
    """What a formula needs to know of the rows when class 1 is this one and class 0 the rest."""
    entries, both = model.entries, np.arange(2)
    side = (entries.codes["actual"] == position).view(np.uint8)
    weight = np.bincount(side, entries.amount, 2).astype(float)
    squares = None if entries.squares is None else np.bincount(side, entries.squares, 2).astype(float)
    sample = Sample(Cells(both, both, weight), squares, 2)
    if model.shares is not None:
        sample = replace(sample, shares=np.array([1 - model.shares[position], model.shares[position]]))
    if model.costs is not None and (len(model.classes.labels) == 2 or position == model.classes.positive):
        table, kinds = model.costs.against_rest(position)
        sample = replace(sample, costs=Costs(table, kinds[::-1]))
    return sample
