"""Each format by name, and writing it to a file."""

import os
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from fourfold.errors import InputError
from fourfold.inputs.source import SAVED, is_saved
from fourfold.results.comparison import Comparison
from fourfold.results.evaluation import Evaluation
from fourfold.results.explanation import Explanation
from fourfold.results.merging import Shard
from fourfold.results.saved import content
from fourfold.results.validation import Validation
from fourfold.views import comparison_records, figures
from fourfold.views import records as evaluation_records
from fourfold.views.blocks import Block
from fourfold.views.caret import caret_report
from fourfold.views.checks import failures, with_checks
from fourfold.views.comparison import comparison_report, shown_differences
from fourfold.views.explanation import explanation_blocks, explanation_record
from fourfold.views.latex import latex
from fourfold.views.markdown import markdown, model_card
from fourfold.views.records import frame_csv, frame_document, json_pieces, metrics_csv, record
from fourfold.views.report import View, headline, report
from fourfold.views.terminal import lay_out, plain
from fourfold.wording import listing, quote

Result = Evaluation | Comparison

EXTENSIONS = {".json": "json", ".csv": "csv", ".md": "card", ".txt": "text", ".html": "html", ".tex": "latex"}
EXTENSIONS |= {f".{form}": form for form in figures.FORMATS} | {SAVED: "saved"}
_PAGE_WIDTH = 160


def render(result: Result, form: str, view: View, explained: Sequence[Explanation] = ()) -> Iterable[str]:
    """The pieces of a result's text in one format."""
    added = {"explanations": [record(explanation_record(each)) for each in explained]} if explained else {}
    if form == "html":
        from fourfold.views.html import html

        return [html(result, view)]
    if form == "caret":
        if not isinstance(result, Evaluation):
            raise InputError("caret's report is on one model. Use `fourfold evaluate`.")
        return [caret_report(result), "\n"]
    if isinstance(result, Evaluation) and view.curve is not None and form in ("json", "csv"):
        curve = result.curve(view.curve)
        if form == "csv":
            return frame_csv(curve)
        return json_pieces(with_checks(frame_document(curve), view.checks))
    records: Any = comparison_records if isinstance(result, Comparison) else evaluation_records
    if form == "json":
        scheme = {"validation": vars(result.scheme)} if isinstance(result, Validation) else {}
        return json_pieces(with_checks(records.document(result, view.extra) | scheme | added, view.checks))
    if form == "csv":
        return metrics_csv(records.FIELDS, records.all_rows(result, view.extra))
    if form == "latex":
        return [latex(explained_report(result, replace(view, width=View.width), explained)), "\n"]
    if form in ("markdown", "card"):
        blocks = explained_report(result, replace(view, width=_PAGE_WIDTH), explained)
        return [markdown(blocks) if form == "markdown" else model_card(blocks, _methods(result, view)), "\n"]
    return [plain(lay_out(explained_report(result, view, explained), view.width)), "\n"]


def explained_report(result: Result, view: View, explained: Sequence[Explanation]) -> list[Block]:
    own = comparison_report(result, view) if isinstance(result, Comparison) else report(result, view)
    return [
        *failures(view.checks),
        *own,
        *(block for each in explained for block in explanation_blocks(each)),
    ]


def _methods(result: Result, view: View) -> str:
    from fourfold.views.html import methods

    if isinstance(result, Comparison):
        return methods.comparison_paragraph(result, chain(*shown_differences(result, view)))
    return methods.methods_paragraph(result, [*headline(result), *view.extra])


def format_of(path: str | os.PathLike[str]) -> str:
    form = EXTENSIONS.get(Path(path).suffix.lower())
    if form is None:
        known = listing(EXTENSIONS, len(EXTENSIONS), "or")
        raise InputError(f"{quote(path)} must end in {known}, which says what to write.")
    return form


def save(
    result: Result,
    path: str | os.PathLike[str],
    view: View | None = None,
    explained: Sequence[Explanation] = (),
) -> None:
    form, target = format_of(path), target_of(path, result.files)
    view = view or View()
    if view.show and form != "html":
        raise InputError(f"`show=` embeds rows in an .html report, so it does not apply to {quote(path)}.")
    if form in figures.FORMATS:
        write_whole(target, [figures.image(result, view.plot, form, **view.plot_options)])
        return
    if view.plot is not None or view.plot_options:
        option = next(iter(view.plot_options), "plot")
        raise InputError(
            f"`{option}=` does not apply to {quote(path)}. A figure is an .svg, .png or .pdf file."
        )
    if form == "saved":
        save_shard(Shard.of(result, f"saved as {SAVED}"), path)
        return
    pieces = render(result, form, view, explained)
    write_whole(target, (piece.encode(errors="backslashreplace") for piece in pieces))


def save_shard(shard: Shard, path: str | os.PathLike[str]) -> None:
    if not is_saved(path):
        raise InputError(f"{quote(path)} must end in {SAVED}. For a report, save the `result()`.")
    write_whole(target_of(path, ()), [content(shard)])


def target_of(path: str | os.PathLike[str], inputs: Sequence[str]) -> Path:
    target = Path(os.path.expanduser(path)).resolve()  # Path.expanduser fails on a name such as ~draft.html
    files = ("/dev/stdin" if os.path.basename(file) == "-" else file for file in inputs)
    if target.exists() and any(os.path.exists(file) and target.samefile(file) for file in files):
        raise InputError(f"{quote(path)} is the input, and would be overwritten. Choose another name.")
    return target


def write_whole(target: Path, pieces: Iterable[bytes]) -> None:
    """The file is replaced in one step, so a failure leaves what was there before."""
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.writelines(pieces)
        draft.replace(target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, str(target)) from error
    finally:
        draft.unlink(missing_ok=True)
