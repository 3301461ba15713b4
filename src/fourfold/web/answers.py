"""From what was typed or uploaded to a report, through the functions that Python users call."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import fourfold
from fourfold.errors import InputError
from fourfold.inputs.files import Files
from fourfold.inputs.names import usual_columns
from fourfold.inputs.roles import ACTUAL, PREDICTED, SCORE
from fourfold.options import DECLARED
from fourfold.options.text import typed
from fourfold.views.reports import report_of
from fourfold.views.view import View
from fourfold.web.form import FIELDS, FieldError, Form
from fourfold.wording import quote

MOST_TYPED_CLASSES = 12


def of_counts(form: Form, upload: Path) -> str:
    options: dict[str, Any] = {name: form.count(name) for name in ("tp", "fn", "fp", "tn")}
    options |= form.options(FIELDS["counts"])
    view = View(everything=True, command=_command(["counts"], options))
    return report_of(fourfold.from_counts(**options), view).page()


def of_table(form: Form, upload: Path) -> str:
    size = form.count("size")
    if size not in range(2, MOST_TYPED_CLASSES + 1):
        raise FieldError("size", f"A table has from 2 to {MOST_TYPED_CLASSES} classes. Paste a larger one.")
    places, labels = range(int(size)), list[str]()
    for field in (f"label-{at}" for at in places):
        label = form.text(field)
        if label is None or label in labels:
            raise FieldError(field, "Each class needs a name of its own.")
        labels.append(label)
    cells = [[form.count(f"cell-{row}-{column}") for column in places] for row in places]
    result = fourfold.from_matrix(cells, rows="actual", labels=labels, **form.options(FIELDS["table"]))
    return report_of(result, View(everything=True)).page()


def of_printout(form: Form, upload: Path) -> str:
    text = upload.read_bytes().decode(errors="replace")
    result = fourfold.parse(text, rows=form.text("rows"), **form.options(FIELDS["printout"]))
    return report_of(result, View(everything=True)).page()


def of_file(form: Form, upload: Path) -> str:
    """The name that the browser gives is only ever shown."""
    options = form.options(FIELDS["file"])
    name, show = form.text("name") or "predictions", form.fields.getlist("show")
    result = fourfold.evaluate(upload, **options).with_files([name])
    command = [*_command(["evaluate", name], options), *(f"--show={column}" for column in show)]
    return report_of(result, View(show=show, command=command)).page()


def columns_of(form: Form, upload: Path) -> dict[str, Any]:
    """The file's columns, the patterns that could be a score for each class, and the usual names found."""
    with closing(Files([upload], form.text("sheet"), form.text("encoding"))) as files:
        names = [name for name in files.preview().columns if name]
    if len(names) < 2:
        raise InputError("The file needs a column of actual classes, and one of predictions or scores.")
    usual = {role.option: usual_columns(names, role) for role in (ACTUAL, PREDICTED, SCORE)}
    found = {option: candidates[0] for option, candidates in usual.items() if len(candidates) == 1}
    starts = Counter(match[0] for name in names if (match := re.match(r".+?[_. ](?=.)", name)))
    return {
        "columns": names,
        "patterns": [f"{start}*" for start, n in starts.items() if n > 1],
        "found": found,
    }


def with_name(error: InputError, upload: Path, name: str) -> InputError:
    """A message that speaks of the user's file, and not of its temporary copy."""
    message = error.message
    for path in str(upload), os.path.realpath(upload):
        message = message.replace(quote(path), quote(name))
    error.args = (message,)
    return error


def _command(start: list[str], options: Mapping[str, Any]) -> list[str]:
    flags = [
        "=".join(DECLARED[name].words(name, value)) if name in DECLARED else f"--{name}={typed(value)}"
        for name, value in options.items()
        if value is not None
    ]
    return ["fourfold", *start, *flags, "-o", "report.html"]
