"""Bringing a file in version 1 of the .fourfold format up to date."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.labels.spelling import has_words, key_as_typed, key_of
from fourfold.results.merging import Shard

_FILE_WITH_FOLDER = re.compile(r""" of (['"])[^'"]*[/\\][^'"]*\1""")


def migrated(shard: Shard) -> Shard:
    recipe = shard.recipe
    notes = [_FILE_WITH_FOLDER.sub("", note) for note in recipe.source.notes]
    shard = shard._replace(recipe=replace(recipe, source=replace(recipe.source, remarks=notes)))
    return _with_numbers_as_one(shard) if _is_refused_as_typed(shard) else shard


def _is_refused_as_typed(shard: Shard) -> bool:
    """Version 1 read 1 and 1.0 as one class even among words, and its options may rely on that."""
    keys, labels = shard.recipe.summary.keys, shard.recipe.options.labels.labels or ()
    if not has_words(map(key_of, keys["actual"].values)):
        return False
    values = [*labels, *(value for role in _class_roles(shard) for value in keys[role].values)]
    if _respelled(values) == values:
        return False
    try:
        shard.result()
    except InputError:
        return True
    return False


def _with_numbers_as_one(shard: Shard) -> Shard:
    summary, options = shard.recipe.summary, shard.recipe.options
    keys = dict(summary.keys)
    for role in _class_roles(shard):
        order = keys[role].order
        keys[role] = Coded(_respelled(keys[role].values), keys[role].codes, order and _respelled(order))
    labels = options.labels.labels and _respelled(options.labels.labels)
    options = replace(options, labels=replace(options.labels, labels=labels))
    return shard._replace(recipe=replace(shard.recipe, summary=replace(summary, keys=keys), options=options))


def _class_roles(shard: Shard) -> list[str]:
    return [role for role in shard.recipe.summary.keys if role.startswith(("actual", "predicted"))]


def _respelled(values: Sequence[Any]) -> list[Any]:
    """Each number in its plainest form."""
    return [value if key_as_typed(value) == key_of(value) else str(key_of(value)) for value in values]
