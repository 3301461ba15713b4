"""The views' side of `results/seam.py`: how what users hold prints, draws and saves itself."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fourfold.results.difference import Difference
from fourfold.results.estimate import Estimate
from fourfold.results.explanation import Explanation
from fourfold.results.groups import Groups
from fourfold.results.matrix import Matrix
from fourfold.results.plan import Plan
from fourfold.results.result import Result
from fourfold.results.seam import ReportText
from fourfold.results.verdict import Verdict
from fourfold.views import figures
from fourfold.views.blocks import Block
from fourfold.views.comparison import describe_difference
from fourfold.views.explanation import explanation_text
from fourfold.views.formats import save_report
from fourfold.views.groups import group_blocks
from fourfold.views.matrix import matrix_blocks
from fourfold.views.notebook import blocks_as_html
from fourfold.views.numbers import describe
from fourfold.views.plan import plan_blocks
from fourfold.views.plan import plan_document as plan_document
from fourfold.views.records import frame_of, whole
from fourfold.views.reports import report_of
from fourfold.views.terminal import lay_out, plain
from fourfold.views.terms import Terms
from fourfold.views.verdict import verdict_text
from fourfold.views.view import View

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

_WIDE = 120


def _laid_out(blocks: list[Block], width: int = View.width) -> str:
    return plain(lay_out(blocks, width))


_TEXTS: dict[type, Callable[[Any], str]] = {
    Result: lambda result: _laid_out(report_of(result).blocks()),
    Matrix: lambda matrix: _laid_out(matrix_blocks(matrix, _WIDE), _WIDE),
    Groups: lambda groups: (
        _laid_out(group_blocks(groups, View(terms=Terms(case=groups.noun))))
        if groups
        else "No groups. Make them with by=."
    ),
    Difference: describe_difference,
    Estimate: describe,
    Explanation: explanation_text,
    Verdict: verdict_text,
    Plan: lambda plan: _laid_out(plan_blocks(plan)),
}


def text(subject: Any) -> str:
    return next(write for kind, write in _TEXTS.items() if isinstance(subject, kind))(subject)


def notebook_html(subject: Result | Matrix) -> str:
    if isinstance(subject, Matrix):
        return blocks_as_html(matrix_blocks(subject, 2 * _WIDE))
    return blocks_as_html(report_of(subject, View(width=_WIDE)).blocks())


def document(result: Result) -> dict[str, Any]:
    return whole(report_of(result).document())


def report(result: Result, kind: str | None, metrics: Sequence[str]) -> ReportText:
    model = report_of(result).leading_model()
    view = View(kind, extra=[estimate for text in metrics for estimate in model.look_up(text)])
    own = report_of(result, view)
    text = ReportText(_laid_out(own.blocks()))
    text.write_methods = own.methods
    text._repr_html_ = lambda: blocks_as_html(report_of(result, replace(view, width=_WIDE)).blocks())
    return text


def frame(result: Result) -> pl.DataFrame:
    return frame_of(*report_of(result).rows())


def plot(result: Result, kind: str | None, ax: Axes | None, options: Mapping[str, Any]) -> Axes:
    return figures.plot(result, kind, ax, **options)


def save(
    result: Result,
    path: str | os.PathLike[str],
    report: str | None,
    show: Sequence[str],
    plot: str | None,
    options: Mapping[str, Any],
) -> None:
    save_report(report_of(result, View(report, show=show, plot=plot, plot_options=options)), path)
