"""The commands `masks`, `spans` and `boxes`."""

from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument

import fourfold
from fourfold.cli.command import command_for
from fourfold.cli.display import Display
from fourfold.cli.files import result_of_files
from fourfold.results.result import Result

ImageTable = Annotated[
    list[str] | None,
    Argument(metavar="[FILE]", help="A table of the images, for --by and --cluster. Or saved results."),
]


@command_for(fourfold.masks, without=("report", "curve", "embedded"))
def masks(options: dict[str, Any], display: Display, files: ImageTable = None) -> None:
    """Evaluate segmentation masks: mean IoU, Dice and the worst images.

    ```
    fourfold masks --actual truth/ --predicted output/ --ignore 255 --labels @classes.txt
    fourfold masks --actual truth/ --predicted output/ --metric 'dice[samples]' -o report.html
    fourfold masks scans.csv --actual truth/ --predicted output/ --by site --cluster patient
    ```
    """
    _show(fourfold.masks, files, options, display)


@command_for(fourfold.spans, without=("report", "curve", "embedded"))
def spans(
    options: dict[str, Any],
    display: Display,
    files: Annotated[
        list[str] | None,
        Argument(
            metavar="[FILE...]", help="CoNLL, or a row for each sentence as in JSON Lines. Or saved results."
        ),
    ] = None,
) -> None:
    """Evaluate named entities, from tags or offsets.

    ```
    fourfold spans output.conll
    fourfold spans --actual gold.conll --predicted output.conll --match overlap
    fourfold spans sentences.jsonl --actual tags --predicted guesses --check 'f1[micro] >= 0.9'
    ```
    """
    _show(fourfold.spans, files, options, display)


@command_for(fourfold.boxes, without=("report", "embedded"))
def boxes(options: dict[str, Any], display: Display, files: ImageTable = None) -> None:
    """Evaluate detected boxes, from COCO's JSON or YOLO folders.

    ```
    fourfold boxes --actual instances.json --predicted results.json
    fourfold boxes --actual labels/val/ --predicted runs/labels/ --labels @classes.txt --threshold 0.4
    ```
    """
    _show(fourfold.boxes, files, options, display)


def _show(
    entrance: Callable[..., Result], files: list[str] | None, options: dict[str, Any], display: Display
) -> None:
    sides = [options[name] for name in ("actual", "predicted", "score") if name in options]
    display.show(result_of_files(entrance, files or [], options), [*(files or ()), *sides])
