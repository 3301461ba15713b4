"""The commands for people who have counts and no rows: `counts`, `rates` and `matrix`."""

import os
import sys
from typing import Annotated, Any, Literal

from typer import Argument, Option

import fourfold
from fourfold.cli import console
from fourfold.cli.command import command_for, result_of_call
from fourfold.cli.display import Display
from fourfold.entrances.tables import four_counts, of_table
from fourfold.errors import InputError
from fourfold.options import Options
from fourfold.options.text import number
from fourfold.results.evaluation import Evaluation

_NEED_ROWS = ("curve", "embedded")


def _count(text: str) -> Any:
    return Option(metavar="N", help=text, rich_help_panel="Counts")


TP = _count("True positives: positives that were found.")
FP = _count("False positives: negatives that were flagged.")
FN = _count("False negatives: positives that were missed.")
TN = _count("True negatives: negatives that were cleared.")


@command_for(fourfold.from_counts, without=_NEED_ROWS)
def counts(
    tp: Annotated[str, TP],
    fp: Annotated[str, FP],
    fn: Annotated[str, FN],
    tn: Annotated[str, TN],
    *,
    options: dict[str, Any],
    display: Display,
) -> None:
    """Evaluate a test or a model from its four counts.

    ```
    fourfold counts --tp 100 --fp 10 --fn 5 --tn 50
    fourfold counts --tp 90 --fp 45 --fn 10 --tn 855 --prevalence 1% --explain ppv
    fourfold counts --tp 90 --fp 45 --fn 10 --tn 855 --report diagnostic
    ```
    """
    display.show(of_typed_counts({"tp": tp, "fp": fp, "fn": fn, "tn": tn}, options))


def of_typed_counts(typed: dict[str, str], options: dict[str, Any]) -> Evaluation:
    checked = Options(**options)
    numbers = {name: number(name, text) for name, text in typed.items()}
    percentages = {"%" in typed[name] for name, value in numbers.items() if value}
    if len(percentages) > 1:
        raise InputError("Some of the four are counts and some are percentages. Give only one of the two.")
    table = four_counts(numbers)
    table.shares = any(percentages)
    return of_table(table, None, checked, text=True)


@command_for(fourfold.from_rates, without=_NEED_ROWS)
def rates(
    sensitivity: Annotated[str, Option(metavar="SHARE", help="As it was printed: 95.2% or 0.952.")],
    specificity: Annotated[str, Option(metavar="SHARE", help="The same.")],
    positives: Annotated[int | None, _count("How many in the study had the condition.")] = None,
    negatives: Annotated[int | None, _count("How many did not.")] = None,
    *,
    options: dict[str, Any],
    display: Display,
) -> None:
    """Evaluate a test from its published sensitivity and specificity.

    ```
    fourfold rates --sensitivity 90% --specificity 95% --prevalence 1%
    fourfold rates --sensitivity 95.2% --specificity 83.3% --positives 105 --negatives 60
    ```
    """
    given = dict(sensitivity=sensitivity, specificity=specificity, positives=positives, negatives=negatives)
    display.show(result_of_call(fourfold.from_rates, **given, **options))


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
