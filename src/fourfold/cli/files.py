"""The commands that read rows from files: `evaluate`, `compare` and `multilabel`."""

import os
from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument

import fourfold
from fourfold.cli import console
from fourfold.cli.command import command_for, result_of_call
from fourfold.cli.display import Display
from fourfold.inputs.source import is_saved
from fourfold.results.building import result_of
from fourfold.results.result import Result

Files = Annotated[
    list[str],
    Argument(
        metavar="FILE...",
        help="CSV, TSV, Parquet, Arrow, JSON, ARFF or Excel; - is standard input. Or saved results.",
    ),
]


@command_for(fourfold.evaluate)
def evaluate(files: Files, options: dict[str, Any], display: Display) -> None:
    """Evaluate the predictions in a file.

    ```
    fourfold evaluate predictions.csv
    fourfold evaluate study.xlsx --actual biopsy --predicted test --positive yes
    fourfold evaluate loans.csv --score risk --threshold cost --cost fn=50,fp=1
    fourfold evaluate 'runs/*.parquet' --metric 'f1[weighted]' -o result.json
    fourfold evaluate monday.fourfold tuesday.fourfold
    ```
    """
    display.show(result_of_files(fourfold.evaluate, files, options), files)


@command_for(fourfold.compare, without=("explain", "normalize", "curve"))
def compare(
    files: Annotated[
        list[str],
        Argument(
            metavar="FILE...", help="The rows, with a column for each model; or with --id, a file for each."
        ),
    ],
    options: dict[str, Any],
    display: Display,
) -> None:
    """Say whether other models are really better than the first.

    ```
    fourfold compare results.csv --predicted old --predicted new
    fourfold compare results.csv --score old_risk --score new_risk --cost fn=50,fp=1
    fourfold compare old.csv new.csv --id case --check 'recall.drop <= 0.02'
    ```
    """
    display.show(result_of_files(fourfold.compare, files, options), files)


@command_for(fourfold.multilabel, without=("report", "normalize", "curve", "embedded"))
def multilabel(files: Files, options: dict[str, Any], display: Display) -> None:
    """Evaluate rows that have several labels each.

    ```
    fourfold multilabel articles.csv --actual topics --predicted guesses
    fourfold multilabel scans.parquet --actual 'true_*' --predicted 'pred_*'
    fourfold multilabel scans.parquet --actual 'true_*' --score 'p_*' --threshold f1
    fourfold multilabel tags.jsonl --check 'f1[samples] >= 0.8' -o result.json
    ```
    """
    display.show(result_of_files(fourfold.multilabel, files, options), files)


def result_of_files(entrance: Callable[..., Result], files: list[str], options: dict[str, Any]) -> Result:
    """Saved results are added up, and keep their own options in place of those that were not given."""
    with console.reading(files):
        if not (files and all(map(is_saved, files))):
            return result_of_call(entrance, files or None, **options)
        from fourfold.inputs.files import expand
        from fourfold.storage.archive import read_archive
        from fourfold.storage.loading import load_recipe, read_comparison

        paths = expand(files)
        read = read_comparison if entrance is fourfold.compare else read_archive
        loaded: Result = result_of(load_recipe(paths, options, read))
        return loaded.with_files([*map(os.path.realpath, paths)])
