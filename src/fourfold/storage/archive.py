"""The .fourfold file: a ZIP archive of one JSON document and some NumPy arrays. See docs/scale.md.

Every version of the format must open in every later release. Nothing in a file is ever run.
"""

import io
import json
import re
import zipfile
import zlib
from typing import Any, cast, get_args

import numpy as np

from fourfold.analysis.recipe import Recipe
from fourfold.arrays import Array
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.roles import ACTUAL, MARGIN, SCORE, UNIT, Kind, Role
from fourfold.inputs.source import Source
from fourfold.options import SAVED, Options
from fourfold.storage import version1
from fourfold.storage.privacy import shareable
from fourfold.storage.values import decoded, encoded
from fourfold.summaries.bins import LEVELS, Bins
from fourfold.summaries.conversion import Conversion
from fourfold.summaries.summary import Summary
from fourfold.tasks import TASKS
from fourfold.wording import quote

VERSION = 2
OF_MERGED_CLASSES = ("positive", "cost", "prevalence")  # the options of `collapse`
_DOCUMENT = "fourfold.json"
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError)
_ROLE = re.compile(r"(pattern)_score(?:_(\d+))?|([a-z]+)(?:_(\d+))?(?:_c(\d+))?")


class _TooNewError(Exception):
    """The file holds something that only a later Fourfold knows."""


def archive_of(recipe: Recipe) -> bytes:
    """The names of the user's files stay out, and so do free-text answers and the order of the rows."""
    source = recipe.source
    description, arrays = _taken_apart(shareable(recipe))
    document = {
        "format": "fourfold",
        "version": VERSION,
        "models": recipe.models,
        "options": {name: encoded(value) for name, value in recipe.options.saved().items()},
        "collapses": [{name: encoded(value) for name, value in step.items()} for step in recipe.collapses],
        "source": {
            "columns": {_name_of(role): name for role, name in source.columns.items()},
            "file": source.is_file,
            "text": source.text,
            "notes": source.notes,
            "numbers_as_typed": source.numbers_as_typed,
            "refuses_doubts": source.doubts == "refuse",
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


def read_archive(path: str) -> Recipe:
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
            if version > VERSION:
                raise _TooNewError(
                    f"is in version {version} of the format, and this Fourfold reads up to version {VERSION}"
                )
            recipe = _recipe(document, archive)
            return version1.migrated(recipe) if version == 1 else recipe
    except _TooNewError as error:
        raise InputError(f"{quote(path)} {error}. Upgrade Fourfold to open it.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, *_MALFORMED) as error:
        raise InputError(f"{quote(path)} is damaged, or is not a saved result. Save it again.") from error


def _name_of(role: Role) -> str:
    if role.kind == "pattern":
        return f"pattern_{Role('score', role.model).name}"
    return "column" if role == MARGIN else role.name


def _role_named(name: str) -> Role:
    if name == "column":
        return MARGIN
    match = _ROLE.fullmatch(name)
    if match is None or (kind := match[1] or match[3]) not in get_args(Kind.__value__):
        raise ValueError(f"There is no role {name}.")
    number, column = (None if digits is None else int(digits) for digits in (match[2] or match[4], match[5]))
    return Role("group", column=number) if kind == "group" else Role(cast(Kind, kind), number, column)


def _taken_apart(summary: Summary) -> tuple[dict[str, Any], dict[str, Array]]:
    description: dict[str, Any] = {"scores": None, "bins": None}
    arrays: dict[str, Any] = {f"scores/{role.name}": block for role, block in summary.scores.items()}
    arrays |= {f"unit_scores/{role.name}": block for role, block in summary.unit_scores.items()}
    if summary.scores or summary.unit_scores:
        description["scores"] = {role.name: names for role, names in summary.score_classes.items()}
        description["bfloat16"] = sorted(role.name for role in summary.bfloat16)
    if summary.bins is not None:
        description["bins"] = {"bits": summary.bins.bits, "threshold": encoded(summary.bins.threshold)}
    description["keys"] = {}
    for role, (values, order) in summary.vocabularies.items():
        if role == MARGIN:
            values = [(Role("score", model).name, name) for model, name in values]
        description["keys"][_name_of(role)] = {
            "values": encoded(values),
            "order": None if order is None else encoded(list(order)),
        }
        arrays[f"codes/{_name_of(role)}"] = summary.codes[role].astype(np.min_scalar_type(len(values)))
    arrays["rows"] = np.ones(len(summary), np.int64) if summary.rows is None else summary.rows
    description["weighted"] = summary.weight is not None
    if summary.weight is not None:
        arrays |= {"weight": summary.weight, "squares": summary.squares}
    return description, arrays


def _recipe(document: dict[str, Any], archive: zipfile.ZipFile) -> Recipe:
    options, own, models = _options(document["options"]), document["source"], document["models"]
    columns = {_role_named(role): name for role, name in own["columns"].items()}
    source = Source(
        columns, own["file"], own["text"], (), tuple(own["notes"]), bool(own.get("numbers_as_typed", True))
    )
    source = source._replace(doubts="refuse" if own.get("refuses_doubts") else "note")
    collapses = tuple(
        {name: decoded(step.get(name)) for name in ("mapping", *OF_MERGED_CLASSES)}
        for step in document["collapses"]
    )
    summary = _summary(document, archive, Conversion.of(options, models))
    answering = {
        role.model
        for role in (*summary.codes, *summary.score_classes)
        if role.kind == "predicted" or role.holds_scores
    }
    _require(ACTUAL in summary.codes and answering == ({None} if models is None else set(range(len(models)))))
    return Recipe(summary, source, options, models, collapses)


def _options(saved: dict[str, Any]) -> Options:
    """An option that the file lacks has its default, so a new one needs no new version of the format."""
    for name, value in saved.items():
        if (name not in SAVED and value is not None) or (name == "task" and value not in TASKS):
            raise _TooNewError(f"was saved with {name}={quote(value)}, which this Fourfold does not know")
    return Options(**{name: decoded(value) for name, value in saved.items() if name in SAVED})


def _summary(document: dict[str, Any], archive: zipfile.ZipFile, conversion: Conversion) -> Summary:
    def array(name: str, kinds: str, *shape: int) -> Array:
        found: Array = np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
        _require(found.dtype.kind in kinds and found.shape == (shape or (found.size,)))
        return found.astype(found.dtype.newbyteorder("="), copy=False)

    rows = array("rows", "i").astype(np.int64, copy=False)
    size = len(rows)
    weights = [array(name, "f", size) for name in ("weight", "squares") if document["weighted"]]
    _require(all((each >= 0).all() for each in (rows, *weights)))
    columns = {}
    for name, key in document["keys"].items():
        role, values, codes = _role_named(name), decoded(key["values"]), array(f"codes/{name}", "u", size)
        _require(bool((codes < len(values)).all()) and (role != UNIT or len(values) <= size))
        if role == MARGIN:
            values = [(_role_named(score).model, label) for score, label in values]
        columns[role] = Coded(values, codes, decoded(key["order"]))
    if document["scores"] is None:
        return Summary.of_columns(columns, rows, *weights)

    summary = Summary.of_columns(columns, None if (rows == 1).all() else rows, *weights)
    summary.score_classes = {_role_named(name): classes for name, classes in document["scores"].items()}
    summary.bfloat16 = frozenset(map(_role_named, document.get("bfloat16", ())))
    widths = {role: len(classes or [""]) for role, classes in summary.score_classes.items()}
    for role, width in ({SCORE: 1} if MARGIN in columns else widths).items():
        if f"unit_scores/{role.name}.npy" in archive.namelist():
            units = len(columns[UNIT].values)
            summary.unit_scores[role] = array(f"unit_scores/{role.name}", "iuf", width, units)
        else:
            summary.scores = {**summary.scores, role: array(f"scores/{role.name}", "iuf", width, size)}
    if (bins := document["bins"]) is not None:
        _require(LEVELS[-1] <= bins["bits"] <= LEVELS[0])
        summary.bins = Bins(int(bins["bits"]), float(decoded(bins["threshold"])), conversion)
    return summary


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("The parts of the file do not fit together.")
