"""`fourfold explain`: what a metric means, without any data."""

from typing import Annotated

from typer import Argument

import fourfold
from fourfold.cli.display import print_blocks
from fourfold.views.explanation import catalogue_blocks, explanation_blocks


def explain(
    name: Annotated[
        list[str] | None, Argument(metavar="[NAME]", help="Any of a metric's names. Without one, list them.")
    ] = None,
) -> None:
    """Say what a metric means, with its formula, range and source.

    ```
    fourfold explain mcc
    fourfold explain positive predictive value
    ```
    """
    print_blocks(explanation_blocks(fourfold.explain(" ".join(name))) if name else catalogue_blocks())
