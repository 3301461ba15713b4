"""The commands for people who have counts and no rows: `counts` and `matrix`."""

import os
import sys
from typing import Annotated, Any, Literal

from typer import Argument, Option

import fourfold
from fourfold.cli import console
from fourfold.cli.command import command_for
from fourfold.cli.display import Display
from fourfold.entrances.tables import four_counts, of_table
from fourfold.errors import InputError
from fourfold.options import Options
from fourfold.options.text import number

_NEED_ROWS = ("curve", "embedded")


def _count(text: str) -> Any:
    return Option(metavar="N", help=text, rich_help_panel="Counts")


@command_for(fourfold.from_counts, without=_NEED_ROWS)
def counts(
    tp: Annotated[str, _count("True positives: positives that were found.")],
    fp: Annotated[str, _count("False positives: negatives that were flagged.")],
    fn: Annotated[str, _count("False negatives: positives that were missed.")],
    tn: Annotated[str, _count("True negatives: negatives that were cleared.")],
    *,
    options: dict[str, Any],
    display: Display,
) -> None:
    """Evaluate a test or a model from its four counts.

    ```
    fourfold counts --tp 100 --fp 10 --fn 5 --tn 50
    fourfold counts --tp 90 --fp 45 --fn 10 --tn 855 --prevalence 1% --explain ppv
    ```
    """
    checked, typed = Options(**options), {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    numbers = {name: number(name, text) for name, text in typed.items()}
    percentages = {"%" in typed[name] for name, value in numbers.items() if value}
    if len(percentages) > 1:
        raise InputError("Some of the four are counts and some are percentages. Give only one of the two.")
    table = four_counts(numbers)
    table.shares = any(percentages)
    display.show(of_table(table, None, checked, text=True))


@command_for(fourfold.from_matrix, also=("sheet", "encoding"), without=_NEED_ROWS)
def matrix(
    file: Annotated[
        str,
        Argument(metavar="FILE", help="A printout, Markdown, CSV, TSV, JSON or Excel; - is standard input."),
    ],
    rows: Annotated[
        Literal["actual", "predicted"] | None,
        Option(help="What the rows are, unless the matrix says so.", rich_help_panel="Classes"),
    ] = None,
    *,
    options: dict[str, Any],
    display: Display,
) -> None:
    """Evaluate a confusion matrix, such as one that Weka, R, Stata, Spark, NumPy or pandas printed.

    ```
    fourfold matrix weka.txt
    fourfold matrix table.xlsx --rows predicted --positive ill
    echo '[[50, 10], [5, 100]]' | fourfold matrix - --rows actual --labels no,yes
    ```
    """
    from fourfold.inputs.printouts import read_matrix_file

    checked = Options(**options)
    if file == "-" and sys.stdin.isatty():
        console.complain(
            "Paste the matrix, and end with Ctrl-D on a new line (on Windows, Ctrl-Z and Enter)."
        )
    console.let_ctrl_c_end_reads()
    table = read_matrix_file(file, checked.sheet, checked.encoding)
    paths = () if file == "-" else (os.path.realpath(os.path.expanduser(file)),)
    display.show(of_table(table, rows, checked, text=True, paths=paths), [file])
