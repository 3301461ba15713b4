"""From a result to the screen and to files."""

import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from typing import Any

from fourfold.cli import console
from fourfold.cli.options import EVERY
from fourfold.errors import InputError
from fourfold.metrics.requests import parse_request
from fourfold.results.checks import Checks, conditions_in
from fourfold.results.comparison import Comparison
from fourfold.results.estimate import Estimate
from fourfold.results.evaluation import Evaluation
from fourfold.results.explanation import Explanation, explanation_of
from fourfold.results.lookup import look_up
from fourfold.views.blocks import Block, Bullets
from fourfold.views.figures import FORMATS
from fourfold.views.figures.kinds import require_known
from fourfold.views.numbers import visible
from fourfold.views.output import Result, explained_report, format_of, render, save
from fourfold.views.report import View, headline
from fourfold.views.terminal import lay_out, plain
from fourfold.wording import file_name

FAILED_CHECK = 1


@dataclass
class Display:
    """The output options. They are checked when it is made, before any long read."""

    form: str
    outputs: list[Path]
    metrics: list[str]
    everything: bool
    normalize: str | None
    checks: Sequence[str] = ()
    curve: str | None = None
    explain: Sequence[str] = ()
    plots: Sequence[str] = ()
    columns: Sequence[str] = ()  # to embed in HTML

    def __post_init__(self) -> None:
        self._figures = [path for path in self.outputs if format_of(path) in FORMATS]
        self._pages = [path for path in self.outputs if format_of(path) == "html"]
        if self.columns and not self._pages:
            raise InputError("`show=` embeds rows in a report, so it needs -o with an .html file.")
        for kind in self.plots:
            require_known(kind)
        if self.plots and (not self._figures or len(self.plots) not in (1, len(self._figures))):
            raise InputError(
                "Each `plot=` needs its own -o with an .svg, .png or .pdf file, in the same order."
            )
        for text in [*self.metrics, *(text for text in self.explain if text != EVERY)]:
            parse_request(text)
        if self.checks:
            conditions_in(self.checks)

    def show(self, result: Result, inputs: Sequence[str] = ()) -> None:
        """Exits with its own status if a check fails. `inputs` are the files as they were typed."""
        self._paths = {*self.outputs, *map(Path, inputs)}
        if self.form in ("csv", "markdown"):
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
            first = result[result.baseline] if isinstance(result, Comparison) else result
            extra = [estimate for text in self.metrics for estimate in look_up(first, text)]
            view = View(self.everything, extra, self.normalize, self.curve, checks)
            view = replace(view, command=["fourfold", *map(self._without_folder, sys.argv[1:])])
            explained = self._explained(first, extra)
            kinds = dict(zip(self._figures, cycle(self.plots)))
            with warnings.catch_warnings(record=True) as caught:
                for path in self.outputs:
                    own = replace(view, show=self.columns) if path in self._pages else view
                    save(result, path, self._drawing(own, kinds.get(path)), explained)
            for warning in caught:
                console.complain(str(warning.message))
            view = replace(view, width=console.width())
            blocks = explained_report(result, view, explained) if self.form == "text" else []
        if self.form == "text":
            print_blocks(blocks)
            return
        sys.stdout.writelines(render(result, self.form, view, explained))
        if self.form in ("csv", "caret"):  # they have no place for words
            for note in result.notes:
                console.complain(note)
            for explanation in explained:
                print(f"\n{console.as_flags(str(explanation))}", file=sys.stderr)

    def _without_folder(self, word: str) -> str:
        """A word of the command, as a report that others will read may show it."""
        for flag in "", "--output=", "-o":
            path = word.removeprefix(flag)
            if path and Path(path) in self._paths:
                return flag + file_name(path)
        return word

    def _drawing(self, view: View, kind: str | None) -> View:
        """`--metric` says what the figures of intervals show."""
        options: dict[str, Any] = {}
        if self.metrics and kind in ("metrics", "groups"):
            options = {"metrics": self.metrics} if kind == "metrics" else {"metric": self.metrics[0]}
        return replace(view, plot=kind, plot_options=options)

    def _explained(self, result: Evaluation, extra: list[Estimate]) -> list[Explanation]:
        explained = []
        for text in dict.fromkeys(self.explain):
            if text == EVERY:
                explained += [explanation_of(result, estimate) for estimate in extra or headline(result)]
            else:
                metric, arguments = parse_request(text)
                explained.append(result.explain(metric, **arguments))
        return explained


def print_blocks(blocks: list[Block]) -> None:
    for block in blocks:
        if isinstance(block, Bullets):
            block.items = [console.as_flags(item) for item in block.items]
    lines = lay_out(blocks, console.width())
    if console.wants_styles():
        console.print_styled(lines)
    else:
        print(plain(lines))
