"""Bringing a file in version 1 of the .fourfold format up to date."""

import re
from dataclasses import replace

from fourfold.errors import InputError
from fourfold.labels.spelling import has_words, key_of
from fourfold.results.merging import Shard
from fourfold.summaries.scored import Scored

_FILE_WITH_FOLDER = re.compile(r""" of (['"])[^'"]*[/\\][^'"]*\1""")


def migrated(shard: Shard) -> Shard:
    notes = [_FILE_WITH_FOLDER.sub("", note) for note in shard.recipe.source.notes]
    source = replace(shard.recipe.source, remarks=notes, numbers_as_typed=not _is_refused_as_typed(shard))
    return shard._replace(recipe=replace(shard.recipe, source=source))


def _is_refused_as_typed(shard: Shard) -> bool:
    """Version 1 read 1 and 1.0 as one class even among words, and its options may rely on that."""
    summary, labels = shard.recipe.summary, shard.recipe.options.labels.labels or []
    if not has_words(map(key_of, summary.keys["actual"].values)):
        return False
    names = [*labels]
    for role, column in summary.keys.items():
        names += column.values if role.startswith(("actual", "predicted")) else ()
    for scored in summary.classes.values() if isinstance(summary, Scored) else ():
        names += scored or ()
    if not any(re.search(r"\d", str(name)) for name in names):
        return False
    try:
        shard.result()
    except InputError:
        return True
    return False
