"""What a saved summary must not give away: free-text answers, and the order of the rows."""

from dataclasses import replace

import numpy as np

from fourfold.inputs.coded import Coded
from fourfold.labels.digests import private_answers
from fourfold.labels.spelling import plain
from fourfold.results.recipe import Recipe
from fourfold.summaries.counts import Counts, add_up
from fourfold.summaries.pile import Summary


def shareable(recipe: Recipe) -> Summary:
    """Its summary, with digests for private answers, and with values and entries in sorted order."""
    summary, options = recipe.summary, recipe.options.labels
    keys = {role: column.used() for role, column in summary.keys.items()}
    class_roles = [role for role in keys if role.startswith(("actual", "predicted"))]
    answers = [value for role in class_roles if role != "actual" for value in keys[role].values]
    if options.labels:  # a categorical may list answers that are in no row of this share
        answers += [level for role in class_roles for level in keys[role].order or ()]
    classes = [*keys["actual"].values, *(options.labels or ()), options.positive, *recipe.mentioned]
    digests = private_answers(answers, classes, bool(options.labels))
    for role in class_roles if digests else ():
        values, order = keys[role].values, keys[role].order
        keys[role] = Coded(
            [digests.get(value, value) for value in values],
            keys[role].codes,
            order and [digests.get(level, level) for level in order],
        )
    keys = {role: _in_sorted_order(column) for role, column in keys.items()}
    if isinstance(summary, Counts):
        weights = [] if summary.weight is None else [summary.weight, summary.squares]
        return add_up(keys, [summary.rows, *weights])
    entries = replace(summary.entries, codes={role: column.codes for role, column in keys.items()})
    return replace(summary, keys=keys, entries=entries).compacted()


def _in_sorted_order(column: Coded) -> Coded:
    """Values are numbered as they first appear, which would tell the order of the rows."""
    values = [*map(plain, column.values)]
    sort_keys = [(type(value).__name__, value if type(value) is int else str(value)) for value in values]
    order = sorted(range(len(values)), key=sort_keys.__getitem__)
    new_codes = np.argsort(order).astype(np.min_scalar_type(len(values)))
    return Coded([values[at] for at in order], new_codes[column.codes], column.order)
