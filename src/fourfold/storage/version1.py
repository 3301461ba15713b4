"""Bringing a file in version 1 of the .fourfold format up to date."""

import re
from dataclasses import replace

from fourfold.analysis.recipe import Recipe
from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL
from fourfold.spelling import has_words, key_of
from fourfold.tasks.task import Task

_FILE_WITH_FOLDER = re.compile(r""" of (['"])[^'"]*[/\\][^'"]*\1""")


def migrated(recipe: Recipe) -> Recipe:
    notes = tuple(_FILE_WITH_FOLDER.sub("", note) for note in recipe.source.notes)
    source = recipe.source._replace(notes=notes, numbers_as_typed=not _is_refused_as_typed(recipe))
    return replace(recipe, source=source)


def _is_refused_as_typed(recipe: Recipe) -> bool:
    """Version 1 read 1 and 1.0 as one class even among words, and its options may rely on that."""
    summary = recipe.summary
    if not has_words(map(key_of, summary.vocabularies[ACTUAL].values)):
        return False
    names = [*(recipe.options.listed or ())]
    names += [
        name for role, each in summary.vocabularies.items() if role.holds_classes for name in each.values
    ]
    names += [name for scored in summary.score_classes.values() for name in scored or ()]
    if not any(re.search(r"\d", str(name)) for name in names):
        return False
    try:
        Task().analyse(recipe)
    except InputError:
        return True
    return False
