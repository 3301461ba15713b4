"""From what was typed or uploaded to a report, through the functions that Python users call."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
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
from fourfold.results.evaluation import Evaluation
from fourfold.views.html.document import page
from fourfold.views.plan import plan_blocks
from fourfold.views.reports import report_of
from fourfold.views.true_prevalence import true_prevalence_blocks
from fourfold.views.view import View
from fourfold.web.form import FIELDS, FieldError, Form
from fourfold.wording import quote

MOST_TYPED_CLASSES = 12


def of_counts(form: Form, upload: Path) -> str:
    options: dict[str, Any] = {name: form.count(name) for name in ("tp", "fn", "fp", "tn")}
    options |= form.options(FIELDS["counts"])
    return _page(fourfold.from_counts(**options), form, _command(["counts"], options, form))


def of_rates(form: Form, upload: Path) -> str:
    options: dict[str, Any] = {name: form.printed_rate(name) for name in ("sensitivity", "specificity")}
    options |= {name: form.number(name) for name in ("positives", "negatives")} | form.options(
        FIELDS["rates"]
    )
    return report_of(fourfold.from_rates(**options), View(command=_command(["rates"], options, form))).page()


def of_plan(form: Form, upload: Path) -> str:
    aims: dict[str, Any] = {name: form.share(name) for name in ("expect", "margin", "above", "power")}
    if aims["expect"] is None:
        raise FieldError("expect", "Enter the value that you expect, such as 90%.")
    if (aims["margin"] is None) == (aims["above"] is None):
        raise FieldError("margin", "Enter either a margin or a floor.")
    found = fourfold.plan(form.text("metric") or "", **aims, **form.options(FIELDS["rates"]))
    return page("answer.html", title="The size of a study", blocks=plan_blocks(found))


def of_prevalence(form: Form, upload: Path) -> str:
    counts: dict[str, Any] = {
        name: form.count(name) for name in ("tp", "fn", "fp", "tn", "flagged", "tested")
    }
    flagged, rows = counts.pop("flagged"), counts.pop("tested")
    if rows % 1 or rows < max(flagged, 1):
        raise FieldError("tested", "Enter how many were tested in all, those flagged included.")
    labelled = fourfold.from_counts(**counts, **form.options(["level"]))
    found = labelled.true_prevalence(flagged=flagged, rows=rows)
    return page("answer.html", title="True prevalence", blocks=true_prevalence_blocks(found))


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
    return _page(result, form)


def of_printout(form: Form, upload: Path) -> str:
    text = upload.read_bytes().decode(errors="replace")
    result = fourfold.parse(text, rows=form.text("rows"), **form.options(FIELDS["printout"]))
    return _page(result, form)


def of_file(form: Form, upload: Path) -> str:
    """The name that the browser gives is only ever shown."""
    options = form.options(FIELDS["file"])
    name, show = form.text("name") or "predictions", form.fields.getlist("show")
    result = fourfold.evaluate(upload, **options).with_files([name])
    command = [*_command(["evaluate", name], options, form), *(f"--show={column}" for column in show)]
    return report_of(result, View(form.text("report"), show=show, command=command)).page()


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


def _page(result: Evaluation, form: Form, command: Sequence[str] = ()) -> str:
    """A table is quick to work out, so its general report has every metric."""
    report = form.text("report")
    return report_of(result, View(report, everything=report is None, command=command)).page()


def _command(start: list[str], options: Mapping[str, Any], form: Form) -> list[str]:
    flags = [
        "=".join(DECLARED[name].words(name, value)) if name in DECLARED else f"--{name}={typed(value)}"
        for name, value in {**options, "report": form.text("report")}.items()
        if value is not None
    ]
    return ["fourfold", *start, *flags, "-o", "report.html"]
