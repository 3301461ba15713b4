"""The table of formats, each with its writer."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from fourfold.errors import InputError
from fourfold.inputs.source import SAVED_EXTENSION
from fourfold.storage.writing import target_of, write_whole
from fourfold.views import figures
from fourfold.views.blocks import Block
from fourfold.views.caret import caret_report
from fourfold.views.checks import failures, with_checks
from fourfold.views.explanation import explanation_blocks, explanation_record
from fourfold.views.latex import latex
from fourfold.views.markdown import markdown, model_card
from fourfold.views.records import frame_csv, frame_document, json_pieces, metrics_csv, record
from fourfold.views.reports import Report, report_of
from fourfold.views.terminal import lay_out, plain
from fourfold.views.view import View
from fourfold.wording import listing, quote

_PAGE_WIDTH = 160


@dataclass(frozen=True)
class Format:
    write: Callable[[Report], Iterable[str] | Iterable[bytes]]
    extension: str | None = None  # if it can be saved
    is_printable: bool = False  # whether `--format` offers it
    holds_words: bool = True  # if not, the command prints notes and explanations to standard error
    is_utf8: bool = False  # whether it is data, which is not printed in the system's own encoding
    takes: Literal["show", "plot"] | None = None  # the option of `save` that applies to it


def all_blocks(report: Report, width: int | None = None) -> list[Block]:
    """Failed checks, the report itself, and any explanations."""
    view = report.view
    own = report.blocks() if width is None else report_of(report.result, replace(view, width=width)).blocks()
    return [
        *failures(view.checks),
        *own,
        *(block for each in view.explained for block in explanation_blocks(each)),
    ]


def _text(report: Report) -> list[str]:
    return [plain(lay_out(all_blocks(report), report.view.width)), "\n"]


def _markdown(report: Report) -> list[str]:
    return [markdown(all_blocks(report, _PAGE_WIDTH)), "\n"]


def _model_card(report: Report) -> list[str]:
    return [model_card(all_blocks(report, _PAGE_WIDTH), report.methods()), "\n"]


def _latex(report: Report) -> list[str]:
    return [latex(all_blocks(report, View.width)), "\n"]


def _json(report: Report) -> Iterable[str]:
    view, model = report.view, report.only_model()
    if view.curve is not None and model is not None:
        document = frame_document(model.curve(view.curve))
    else:
        document = report.document()
        if view.explained:
            document["explanations"] = [record(explanation_record(each)) for each in view.explained]
    return json_pieces(with_checks(document, view.checks))


def _csv(report: Report) -> Iterable[str]:
    model = report.only_model()
    if report.view.curve is not None and model is not None:
        return frame_csv(model.curve(report.view.curve))
    return metrics_csv(*report.rows())


def _caret(report: Report) -> list[str]:
    model = report.only_model()
    if model is None:
        raise InputError("caret's report is on one model. Use `fourfold evaluate`.")
    return [caret_report(model), "\n"]


def _figure(form: str, report: Report) -> list[bytes]:
    return [figures.image(report.result, report.view.plot, form, **report.view.plot_options)]


def _archive(report: Report) -> list[bytes]:
    from fourfold.storage.archive import archive_of

    return [archive_of(report.result.recipe(f"saved as {SAVED_EXTENSION}"))]


FORMATS = {
    "text": Format(_text, ".txt", is_printable=True),
    "json": Format(_json, ".json", is_printable=True),
    "csv": Format(_csv, ".csv", is_printable=True, holds_words=False, is_utf8=True),
    "markdown": Format(_markdown, is_printable=True, is_utf8=True),
    "caret": Format(_caret, is_printable=True, holds_words=False),
    "card": Format(_model_card, ".md"),
    "html": Format(lambda report: [report.page()], ".html", takes="show"),
    "latex": Format(_latex, ".tex"),
    "svg": Format(partial(_figure, "svg"), ".svg", takes="plot"),
    "png": Format(partial(_figure, "png"), ".png", takes="plot"),
    "pdf": Format(partial(_figure, "pdf"), ".pdf", takes="plot"),
    "saved": Format(_archive, SAVED_EXTENSION),
}
EXTENSIONS = {form.extension: form for form in FORMATS.values() if form.extension}


def format_of(path: str | os.PathLike[str]) -> Format:
    form = EXTENSIONS.get(Path(path).suffix.lower())
    if form is None:
        known = listing(EXTENSIONS, len(EXTENSIONS), "or")
        raise InputError(f"{quote(path)} must end in {known}, which says what to write.")
    return form


def save_report(report: Report, path: str | os.PathLike[str]) -> None:
    view, form, target = report.view, format_of(path), target_of(path, report.result.files)
    if view.show and form.takes != "show":
        raise InputError(f"`show=` embeds rows in an .html report, so it does not apply to {quote(path)}.")
    if (view.plot is not None or view.plot_options) and form.takes != "plot":
        option = next(iter(view.plot_options), "plot")
        raise InputError(
            f"`{option}=` does not apply to {quote(path)}. A figure is an .svg, .png or .pdf file."
        )
    pieces = form.write(report)
    write_whole(
        target, (each.encode(errors="backslashreplace") if isinstance(each, str) else each for each in pieces)
    )
