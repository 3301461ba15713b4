"""From a result to the screen and to files."""

import os
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from fourfold.analysis.curves import CURVES
from fourfold.analysis.matrix import NORMALIZATIONS
from fourfold.cli import console
from fourfold.errors import InputError
from fourfold.metrics.requests import parse_request
from fourfold.results.checks import Checks, conditions_in
from fourfold.results.estimate import Estimate
from fourfold.results.evaluation import Evaluation
from fourfold.results.explanation import Explanation
from fourfold.results.result import Result
from fourfold.views.blocks import Block, Bullets, Paragraph
from fourfold.views.figures.kinds import KINDS, require_known
from fourfold.views.formats import EXTENSIONS, FORMATS, all_blocks, format_of, save_report
from fourfold.views.numbers import visible
from fourfold.views.reports import report_of
from fourfold.views.studies import REPORTS
from fourfold.views.terminal import lay_out, plain
from fourfold.views.terms import Terms
from fourfold.views.view import View
from fourfold.wording import file_name

FAILED_CHECK = 1
_EVERY = "all"  # what --explain without a name stands for
_PRINTABLE = tuple(name for name, form in FORMATS.items() if form.is_printable)


def _flag(kind: Any, default: Any, help: str, *names: str, metavar: str | None = None) -> Any:
    option = Option(*names, metavar=metavar, help=help, rich_help_panel="Output")
    return field(default=default, metadata={"flag": Annotated[kind | None, option]})


def with_explain_completed(arguments: list[str]) -> list[str]:
    """Typer has no option whose value may be left out."""
    return [
        f"--explain={_EVERY}" if word == "--explain" and following.startswith("-") else word
        for word, following in pairwise([*arguments, "-"])
    ]


@dataclass
class Display:
    """The flags for output. They are checked when it is made, before any long read."""

    report: str | None = _flag(Literal[REPORTS], None, "Write it for this kind of study.")
    everything: bool = _flag(bool, False, "Show every metric and the tests.", "--all")
    metrics: Sequence[str] = _flag(
        list[str],
        (),
        "Also show this one, and make it a column for --by. May repeat.",
        "--metric",
        metavar="NAME",
    )
    explain: Sequence[str] = _flag(
        list[str],
        (),
        "Work this metric out step by step; without a name, each of the main ones. May repeat.",
        metavar="[NAME]",
    )
    normalize: str | None = _flag(Literal[NORMALIZATIONS], None, "Show the matrix as shares.")
    curve: str | None = _flag(
        Literal[tuple(CURVES)],
        None,
        "Show a curve. In CSV and JSON, it is whole and takes the place of the metrics.",
    )
    checks: Sequence[str] = _flag(
        list[str],
        (),
        "Exit with 1 unless this holds: 'recall.low >= 0.85'. May repeat.",
        "--check",
        metavar="TEXT",
    )
    form: str = _flag(Literal[_PRINTABLE], "text", "For standard output.", "--format")
    outputs: Sequence[Path] = _flag(
        list[Path],
        (),
        f"Write a file: {', '.join(EXTENSIONS)}. May repeat.",
        "-o",
        "--output",
        metavar="FILE",
    )
    embedded: Sequence[str] = _flag(
        list[str], (), "Embed rows with this column in an .html report. May repeat.", "--show", metavar="COL"
    )
    plots: Sequence[str] = _flag(
        list[str],
        (),
        f"The figure to write with -o, one for each file: {', '.join(KINDS)}.",
        "--plot",
        metavar="KIND",
    )

    def __post_init__(self) -> None:
        self._figures = [path for path in self.outputs if format_of(path).takes == "plot"]
        self._pages = [path for path in self.outputs if format_of(path).takes == "show"]
        if self.embedded and not self._pages:
            raise InputError("`show=` embeds rows in a report, so it needs -o with an .html file.")
        for kind in self.plots:
            require_known(kind)
        if self.plots and (not self._figures or len(self.plots) not in (1, len(self._figures))):
            raise InputError(
                "Each `plot=` needs its own -o with an .svg, .png or .pdf file, in the same order."
            )
        for text in [*self.metrics, *(text for text in self.explain if text != _EVERY)]:
            parse_request(text)
        if self.checks:
            conditions_in(self.checks)

    def show(self, result: Result, inputs: Sequence[str] = ()) -> None:
        """Exits with its own status if a check fails. `inputs` are the files as they were typed."""
        self._paths = {*self.outputs, *map(Path, inputs)}
        if FORMATS[self.form].is_utf8:
            console.redirect_as_utf8()
        checks = result.check(self.checks) if self.checks else Checks()
        try:
            self._show(result, checks)
            sys.stdout.flush()
        except BrokenPipeError:  # a reader that has seen enough must not turn a failure into a pass
            console.discard_output()
        for check in checks:
            print(visible(console.as_flags(str(check))), file=sys.stderr)
        if not checks:
            sys.exit(FAILED_CHECK)

    def _show(self, result: Result, checks: Checks) -> None:
        with console.progress("Computing intervals"):
            usual = report_of(result, View(self.report))
            first = usual.leading_model()
            extra = [estimate for text in self.metrics for estimate in first.look_up(text)]
            view = View(
                report=self.report,
                everything=self.everything,
                extra=extra,
                explained=self._explained(first, extra, usual.view.terms),
                normalize=self.normalize,
                curve=self.curve,
                checks=checks,
                command=["fourfold", *map(self._without_folder, sys.argv[1:])],
            )
            self._write_files(result, view)
            report = report_of(result, replace(view, width=console.width()))
            blocks = all_blocks(report) if self.form == "text" else []
        if blocks:
            print_blocks(blocks)
            return
        sys.stdout.writelines(map(str, FORMATS[self.form].write(report)))
        if not FORMATS[self.form].holds_words:
            for note in result.notes:
                console.complain(note)
            for explanation in view.explained:
                print(f"\n{console.as_flags(str(explanation))}", file=sys.stderr)

    def _write_files(self, result: Result, view: View) -> None:
        kinds = dict(zip(self._figures, cycle(self.plots)))
        with warnings.catch_warnings(record=True) as caught:
            for path in self.outputs:
                own = replace(view, show=self.embedded) if path in self._pages else view
                save_report(report_of(result, self._drawing(own, kinds.get(path))), path)
        for warning in caught:
            console.complain(str(warning.message))

    def _without_folder(self, word: str) -> str:
        """A word of the command, as a report that others will read may show it."""
        for flag in "", "-o", "".join(word.partition("=")[:2]):
            path = word.removeprefix(flag)
            if path.startswith("@") and os.path.isfile(os.path.expanduser(path[1:])):  # of --labels
                return f"{flag}@{file_name(path[1:])}"
            if path and Path(path) in self._paths:
                return flag + ("FOLDER" if file_name(path) == "." else file_name(path))
        return word

    def _drawing(self, view: View, kind: str | None) -> View:
        """`--metric` says what the figures of intervals show."""
        options: dict[str, Any] = {}
        if self.metrics and kind in ("metrics", "groups"):
            options = {"metrics": self.metrics} if kind == "metrics" else {"metric": self.metrics[0]}
        return replace(view, plot=kind, plot_options=options)

    def _explained(self, result: Evaluation, extra: list[Estimate], terms: Terms) -> list[Explanation]:
        explained: list[Explanation] = []
        for text in dict.fromkeys(self.explain):
            if text == _EVERY:
                explained += map(result.explanation_of, extra or terms.estimates(result))
            else:
                metric, arguments = parse_request(text, result.averages)
                explained.append(result.explain(metric, **arguments))
        return explained


def print_blocks(blocks: list[Block]) -> None:
    for block in blocks:
        if isinstance(block, Bullets):
            block.items = [console.as_flags(item) for item in block.items]
        elif isinstance(block, Paragraph):
            block.text = console.as_flags(block.text)
    lines = lay_out(blocks, console.width())
    if console.wants_styles():
        console.print_styled(lines)
    else:
        print(plain(lines))
