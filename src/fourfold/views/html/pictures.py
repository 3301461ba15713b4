"""The figures that a report holds, each with a line on how to read it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from markupsafe import Markup

from fourfold.results.result import Result
from fourfold.views.figures import kinds_of, svg

_CAPTIONS = {
    "matrix": ("Overview", "Blocks of orange are classes that the model mixes up."),
    "roc": ("ROC curve", "Nearer to the top left is better."),
    "pr": ("Precision and recall", "Nearer to the top right is better."),
    "thresholds": ("Over the threshold", "A higher threshold gives up recall for precision."),
    "scores": ("Scores", "The less the two sides overlap, the better."),
    "calibration": ("Calibration", "On the diagonal, a probability means what it says."),
    "decision": (
        "Decision curve",
        "Acting on the risks helps where their line lies above both simple rules.",
    ),
    "groups": ("Groups", "Each group's value, with its interval."),
    "metrics": ("Metrics", "Each model's value with its own interval. Overlap does not mean equality."),
}


class Picture(NamedTuple):
    kind: str
    title: str
    caption: str
    svg: Markup


def pictures(result: Result, kinds: Iterable[str], **options: Any) -> list[Picture]:
    """Those of these kinds that the result can draw."""
    possible = kinds_of(result)
    return [
        Picture(kind, *_CAPTIONS[kind], Markup(svg(result, kind, **options)))
        for kind in kinds
        if kind in possible
    ]
