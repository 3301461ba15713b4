"""What a saved summary must not give away: free-text answers, and the order of the rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis.recipe import Recipe
from fourfold.inputs.coded import Coded
from fourfold.inputs.roles import ACTUAL, CELL, UNIT, Role
from fourfold.labels.digests import Digest, private_answers
from fourfold.labels.finding import Finder
from fourfold.options import FIND
from fourfold.spelling import plain
from fourfold.summaries.keys import numbers_by_content, numbers_by_scores
from fourfold.summaries.summary import Summary
from fourfold.tasks import task_named


def shareable(recipe: Recipe) -> Summary:
    """Its summary, with digests for private answers, and with values and entries in sorted order."""
    summary = recipe.summary
    columns = {role: summary.column(role).used() for role in summary.codes}
    if digests := _digests(columns, recipe):
        for role, column in columns.items():
            if role.holds_classes:
                order = column.order and [digests.get(level, level) for level in column.order]
                columns[role] = Coded(
                    [digests.get(value, value) for value in column.values], column.codes, order
                )

    columns = {role: column if role == UNIT else _in_sorted_order(column) for role, column in columns.items()}
    if not task_named(recipe.options.task).saves_order_of_units:
        columns[UNIT], summary = _renumbered_units(columns, summary)
    if not summary.scores:
        return replace(
            Summary.counted(columns, summary.amounts),
            unit_scores=summary.unit_scores,
            score_classes=summary.score_classes,
            bfloat16=summary.bfloat16,
        )
    recoded = Summary.of_columns(columns)
    return replace(summary, codes=recoded.codes, vocabularies=recoded.vocabularies).compacted()


def _digests(columns: dict[Role, Coded], recipe: Recipe) -> dict[Any, Digest]:
    options = task_named(recipe.options.task).options_for_rules(recipe)
    answers = [
        value for role, column in columns.items() if role.kind == "predicted" for value in column.values
    ]
    if options.labels:  # a categorical may list answers that are in no row of this share
        answers += [
            level for role, column in columns.items() if role.holds_classes for level in column.order or ()
        ]
    classes = [*columns[ACTUAL].values, options.positive, options.background, *recipe.mentioned]
    classes += [*(options.listed or ()), *options.names_of_codes]
    if UNIT in columns:  # the columns of an indicator matrix are labels, whether they occur or not
        classes += [name for role in columns.keys() & CELL for name in columns[role].order or ()]
        classes += [name for names in recipe.summary.score_classes.values() for name in names or ()]
    digests = private_answers(answers, classes, bool(options.labels))
    if options.answers != FIND:
        return digests
    finder = Finder.of(columns[ACTUAL].values, options)
    return {answer: finder.with_finding(digest, answer) for answer, digest in digests.items()}


def _renumbered_units(columns: dict[Role, Coded], summary: Summary) -> tuple[Coded, Summary]:
    """Units are numbered as they came, so their labels could be joined to the table that they came from."""
    units = columns[UNIT]
    contents = [columns[role].codes for role in sorted(columns.keys() - {UNIT}, key=lambda role: role.name)]
    contents += [numbers_by_scores(block)[units.codes] for block in summary.unit_scores.values()]
    if summary.weight is not None:
        contents.append(numbers_by_scores([summary.weight]))
    numbers = numbers_by_content(units.codes, contents, len(units.values), summary.rows)
    scores = {role: block[:, numbers.argsort()] for role, block in summary.unit_scores.items()}
    return Coded(range(len(numbers)), numbers[units.codes]), replace(summary, unit_scores=scores)


def _in_sorted_order(column: Coded) -> Coded:
    """Values are numbered as they first appear, which would tell the order of the rows."""
    values = [*map(plain, column.values)]
    sort_keys = [(type(value).__name__, value if type(value) is int else str(value)) for value in values]
    order = sorted(range(len(values)), key=sort_keys.__getitem__)
    new_codes = np.argsort(order).astype(np.min_scalar_type(len(values)))
    return Coded([values[at] for at in order], new_codes[column.codes], column.order)
