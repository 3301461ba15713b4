"""The .fourfold file: a ZIP archive of one JSON document and some NumPy arrays. See docs/scale.md.

Every version of the format must open in every later release. Nothing in a file is ever run.
"""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.arrays import Array
from fourfold.errors import InputError
from fourfold.inference.question import Method
from fourfold.inputs.coded import Coded
from fourfold.inputs.source import Source
from fourfold.labels.classify import LabelOptions
from fourfold.results.merging import Shard, merged, settings
from fourfold.results.recipe import Options, Recipe
from fourfold.results.saved_privacy import shareable
from fourfold.results.saved_values import decoded, encoded
from fourfold.results.saved_version1 import migrated
from fourfold.summaries.bins import LEVELS, Bins
from fourfold.summaries.counts import Counts
from fourfold.summaries.entries import Entries
from fourfold.summaries.margins import COLUMN
from fourfold.summaries.pile import Summary
from fourfold.summaries.scored import Scored
from fourfold.wording import listing, quote

if TYPE_CHECKING:
    import zipfile

VERSION = 2
_DOCUMENT = "fourfold.json"
_OF_MERGED_CLASSES = ("positive", "cost", "prevalence")  # the options of `collapse`
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError)


def load(*paths: Any, **options: Any) -> Any:
    """Open a saved evaluation or comparison. Several files, a list of them or a pattern are added up.

    Args:
        **options: Options of `evaluate` that replace the saved ones, such as `threshold=` or `level=`.

    Raises:
        InputError: A file is damaged or from a newer Fourfold, or the files cannot be added.
    """
    from fourfold.inputs.files import expand

    listed = [path for each in paths for path in (each if isinstance(each, list | tuple) else [each])]
    if not listed or not all(isinstance(path, str | os.PathLike) for path in listed):
        raise InputError("Name the .fourfold files to load.")
    return _added_up(map(_read, expand(listed)), options)


def load_comparisons(paths: list[str], **options: Any) -> Any:
    """Like `load`, but refuses evaluations. They would be added up, and a gate would then test their sum."""
    return _added_up(map(_read_comparison, paths), options)


def _added_up(shards: Iterable[Shard], changes: dict[str, Any]) -> Any:
    return merged(_changed(shard, changes) for shard in shards).result()


def _read_comparison(path: str) -> Shard:
    shard = _read(path)
    if shard.models is None:
        raise InputError(
            f"{quote(path)} is a saved evaluation of one model, and those cannot be compared. Compare "
            "the files of predictions, with `id=` if each model has its own."
        )
    return shard


def _changed(shard: Shard, changes: dict[str, Any]) -> Shard:
    recipe = shard.recipe
    saved = settings(recipe.options)
    if unknown := [f"`{name}=`" for name in changes if name not in saved]:
        raise InputError(
            f"A saved result has no rows to read again, so it does not take {', '.join(unknown)}. "
            f"It takes {listing(saved, len(saved))}."
        )
    if changes.get("threshold") is not None:
        summary = recipe.summary
        if isinstance(summary, Counts) or all(
            r.replace("score", "predicted") in summary.keys for r in summary.classes
        ):
            raise InputError("This result was saved with its predictions, so `threshold=` does not apply.")
    if recipe.collapses:  # its user sees the merged classes, so those are the ones that these options name
        *earlier, last = recipe.collapses
        last = last | {name: changes[name] for name in _OF_MERGED_CLASSES if name in changes}
        changes = {n: value for n, value in changes.items() if n not in _OF_MERGED_CLASSES or value is None}
        recipe = replace(recipe, collapses=(*earlier, last))
    return shard._replace(recipe=replace(recipe, options=_options(saved | changes)))


def _options(named: dict[str, Any]) -> Options:
    return Options(
        LabelOptions(*(named[name] for name in ("labels", "positive", "missing", "case", "na"))),
        Method(*(named[name] for name in ("level", "seed", "interval", "resamples"))),
        *(named[name] for name in ("threshold", "cost", "prevalence", "max_scores")),
    )


def content(shard: Shard) -> bytes:
    """The names of the user's files stay out, and so do free-text answers and the order of the rows."""
    import zipfile

    recipe, source = shard.recipe, shard.recipe.source
    description, arrays = _taken_apart(shareable(recipe))
    document = {
        "format": "fourfold",
        "version": VERSION,
        "models": shard.models,
        "options": {name: encoded(value) for name, value in settings(recipe.options).items()},
        "collapses": [{name: encoded(value) for name, value in step.items()} for step in recipe.collapses],
        "source": {
            "columns": source.columns,
            "file": source.is_file,
            "text": source.text,
            "notes": source.notes,
            "numbers_as_typed": source.numbers_as_typed,
        },
        **description,
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(_DOCUMENT, "w") as member:
            member.write(json.dumps(document, allow_nan=False).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return packed.getvalue()


def _taken_apart(summary: Summary) -> tuple[dict[str, Any], dict[str, Array]]:
    description: dict[str, Any] = {"scores": None, "bins": None}
    arrays: dict[str, Any] = {}
    amounts: Any = summary
    if isinstance(summary, Scored):
        amounts, bins = summary.entries, summary.bins
        description["scores"], description["bfloat16"] = summary.classes, sorted(summary.bfloat16)
        description["bins"] = bins and {"bits": bins.bits, "threshold": encoded(bins.threshold)}
        arrays = {f"scores/{role}": block for role, block in amounts.scores.items()}
    description["keys"] = {}
    for role, column in summary.keys.items():
        order = None if column.order is None else [*map(encoded, column.order)]
        description["keys"][role] = {"values": [*map(encoded, column.values)], "order": order}
        arrays[f"codes/{role}"] = column.codes.astype(np.min_scalar_type(len(column.values)))
    arrays["rows"] = np.ones(len(amounts), np.int64) if amounts.rows is None else amounts.rows
    description["weighted"] = amounts.weight is not None
    if amounts.weight is not None:
        arrays |= {"weight": amounts.weight, "squares": amounts.squares}
    return description, arrays


def _read(path: str) -> Shard:
    import zipfile
    import zlib

    try:
        with open(path, "rb") as file:
            packed = io.BytesIO(file.read())
    except OSError as error:
        raise InputError(f"{quote(path)} cannot be read: {error.strerror}.") from None
    try:
        with zipfile.ZipFile(packed) as archive:
            document = json.loads(archive.read(_DOCUMENT))
            version = document["version"]
            _require(document["format"] == "fourfold" and version >= 1)
            if version <= VERSION:
                shard = _shard(document, archive)
                return migrated(shard) if version == 1 else shard
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, *_MALFORMED) as error:
        raise InputError(f"{quote(path)} is damaged, or is not a saved result. Save it again.") from error
    raise InputError(
        f"{quote(path)} is in version {version} of the format, and this Fourfold reads up to version "
        f"{VERSION}. Upgrade Fourfold to open it."
    )


def _shard(document: dict[str, Any], archive: zipfile.ZipFile) -> Shard:
    own, models = document["source"], document["models"]
    source = Source([], dict(own["columns"]), own["file"], own["text"], (), list(own["notes"]))
    source.numbers_as_typed = bool(own.get("numbers_as_typed", True))
    options = _options({name: decoded(value) for name, value in document["options"].items()})
    collapses = tuple(
        {name: decoded(step.get(name)) for name in ("mapping", *_OF_MERGED_CLASSES)}
        for step in document["collapses"]
    )
    summary = _summary(document, archive)
    roles = [*summary.keys, *(document["scores"] or ())]
    numbers = {role.partition("_")[2] for role in roles if role.startswith(("predicted", "score"))}
    _require("actual" in roles and numbers == ({""} if models is None else {*map(str, range(len(models)))}))
    return Shard(Recipe(summary, source, options, collapses), models)


def _summary(document: dict[str, Any], archive: zipfile.ZipFile) -> Summary:
    def array(name: str, kinds: str, *shape: int) -> Array:
        found: Array = np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
        _require(found.dtype.kind in kinds and found.shape == (shape or (found.size,)))
        return found.astype(found.dtype.newbyteorder("="), copy=False)

    rows = array("rows", "i").astype(np.int64, copy=False)
    size = len(rows)
    weights = [array(name, "f", size) for name in ("weight", "squares") if document["weighted"]]
    _require(all((each >= 0).all() for each in (rows, *weights)))
    keys = {}
    for role, key in document["keys"].items():
        values, codes = [*map(decoded, key["values"])], array(f"codes/{role}", "u", size)
        _require(bool((codes < len(values)).all()))
        order = None if key["order"] is None else [*map(decoded, key["order"])]
        keys[role] = Coded(values, codes.astype(np.intp) if len(values) > 255 else codes, order)
    classes, bins = document["scores"], document["bins"]
    if classes is None:
        return Counts(keys, rows, *weights)
    if bins is not None:
        _require(LEVELS[-1] <= bins["bits"] <= LEVELS[0])
        bins = Bins(int(bins["bits"]), float(decoded(bins["threshold"])))
    widths = {"score": 1} if COLUMN in keys else {role: len(names or [""]) for role, names in classes.items()}
    scores = {role: array(f"scores/{role}", "iuf", width, size) for role, width in widths.items()}
    entries = Entries({role: key.codes for role, key in keys.items()}, None if (rows == 1).all() else rows)
    entries.scores = scores
    if weights:
        entries.weight, entries.squares = weights
    return Scored(keys, entries, classes, bins, frozenset(document.get("bfloat16", ())))


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("The parts of the file do not fit together.")
