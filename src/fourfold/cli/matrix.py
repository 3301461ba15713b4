"""`fourfold matrix`: a confusion matrix in a file, or pasted in."""

import os
import sys
from typing import Annotated, Literal

from typer import Argument, Option

from fourfold.cli import console
from fourfold.cli import options as o
from fourfold.cli.show import Display
from fourfold.inference.question import Method
from fourfold.labels.classify import LabelOptions
from fourfold.results.recipe import Options
from fourfold.results.tables import of_table


def matrix(
    file: Annotated[
        str,
        Argument(metavar="FILE", help="A printout, Markdown, CSV, TSV, JSON or Excel; - is standard input."),
    ],
    rows: Annotated[
        Literal["actual", "predicted"] | None,
        Option(help="What the rows are, unless the matrix says so.", rich_help_panel="Classes"),
    ] = None,
    positive: o.Positive = None,
    labels: o.Labels = None,
    missing: o.Missing = None,
    case: o.Case = None,
    na: o.Na = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    cost: o.Cost = None,
    prevalence: o.Prevalence = None,
    level: o.Level = "0.95",
    interval: o.Interval = None,
    resamples: o.Resamples = None,
    seed: o.Seed = 0,
    everything: o.Everything = False,
    metrics: o.Metrics = None,
    explain: o.Explain = None,
    normalize: o.Normalize = None,
    checks: o.Checks = None,
    form: o.Format = "text",
    outputs: o.Outputs = None,
    plots: o.Plots = None,
) -> None:
    """Evaluate a confusion matrix, such as one that Weka, caret, R, NumPy or pandas printed.

    ```
    fourfold matrix weka.txt
    fourfold matrix table.xlsx --rows predicted --positive ill
    echo '[[50, 10], [5, 100]]' | fourfold matrix - --rows actual --labels no,yes
    ```
    """
    from fourfold.inputs.printouts import read_matrix_file

    display = Display(
        form,
        outputs or [],
        metrics or [],
        everything,
        normalize,
        checks or (),
        explain=explain or (),
        plots=plots or (),
    )
    options = Options(
        LabelOptions(o.items(labels), positive, missing, case, na),
        Method(o.number("level", level), seed),
        cost=o.costs(cost),
        prevalence=o.numbers("prevalence", prevalence),
    )
    if file == "-" and sys.stdin.isatty():
        console.complain(
            "Paste the matrix, and end with Ctrl-D on a new line (on Windows, Ctrl-Z and Enter)."
        )
    console.let_ctrl_c_end_reads()
    table = read_matrix_file(file, sheet, encoding)
    paths = () if file == "-" else (os.path.realpath(os.path.expanduser(file)),)
    display.show(
        of_table(table, rows, options, text=True, paths=paths).with_intervals(interval, resamples), [file]
    )
