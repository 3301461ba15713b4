"""The options that several commands share, and how their text is read."""

import csv
import re
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from fourfold.errors import InputError
from fourfold.views.figures import KINDS
from fourfold.views.output import EXTENSIONS
from fourfold.wording import quote

EVERY = "all"  # what --explain without a name stands for


def _column(text: str) -> Any:
    return Option(metavar="COL", help=text, rich_help_panel="Columns")


def _classes(text: str, metavar: str | None = None) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="Classes")


def _reading(text: str, metavar: str | None = None) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="Reading the file")


def _statistics(text: str, metavar: str | None = None) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="Statistics")


def _output(text: str, *flags: str, metavar: str | None = None) -> Any:
    return Option(*flags, metavar=metavar, help=text, rich_help_panel="Output")


Text = str | None
Actual = Annotated[Text, _column("The true classes. Usual names, such as y_true, are found.")]
Predicted = Annotated[Text, _column("The model's classes. Usual names, such as y_pred, are found.")]
Score = Annotated[
    Text, _column("A score that is higher for the positive class, or one for each class: 'p_*'.")
]
EachPredicted = Annotated[list[str] | None, _column("A model's classes. Repeat it for each model.")]
EachScore = Annotated[list[str] | None, _column("A model's score, or a pattern. Repeat it for each model.")]
Id = Annotated[Text, _column("Matches the rows of separate files.")]
By = Annotated[list[str] | None, _column("Also evaluate each of its groups. May repeat.")]
Cluster = Annotated[Text, _column("The patient or user, if one can have several rows.")]
Count = Annotated[Text, _column("How many identical rows each row stands for.")]
Weight = Annotated[Text, _column("How much each row matters.")]

Positive = Annotated[Text, _classes("The class that counts as positive.", "LABEL")]
Labels = Annotated[Text, _classes("The classes, in order. It never filters rows.", "A,B,C")]
Missing = Annotated[Literal["wrong", "drop"] | None, _classes("For rows that have no prediction.")]
Case = Annotated[Literal["merge", "keep"] | None, _classes("For classes that differ only in letter case.")]
Na = Annotated[Literal["missing", "label"] | None, _classes("What text such as NA means among words.")]

Sheet = Annotated[Text, _reading("A workbook's sheet, by name or by number from 1.", "NAME")]
Encoding = Annotated[Text, _reading("The text encoding, if it is guessed wrongly.", "NAME")]

Prevalence = Annotated[
    Text, _statistics("Describe another population: 0.02, 2%, or a=0.7,b=0.2,c=0.1.", "SHARE")
]
Threshold = Annotated[
    Text, _statistics("The lowest positive score, or a goal: cost, youden, f1, 'recall>=0.9'.", "VALUE")
]
Cost = Annotated[Text, _statistics("What mistakes cost: fn=50,fp=1, or cat:dog=2,dog:cat=5.", "COSTS")]
Level = Annotated[str, _statistics("The confidence level.", "SHARE")]
SavedLevel = Annotated[Text, _statistics("The confidence level: 0.95, or that of a saved result.", "SHARE")]
Interval = Annotated[
    Literal["wilson", "exact", "delong", "bootstrap"] | None,
    _statistics("Use this interval wherever it fits."),
]
Resamples = Annotated[int | None, _statistics("The number of random draws behind an interval.", "N")]
Seed = Annotated[int, _statistics("For the random draws.", "N")]
SavedSeed = Annotated[int | None, _statistics("For the random draws: 0, or that of a saved result.", "N")]
MaxScores = Annotated[
    int | None, _statistics("Distinct scores to keep exactly; more go into bins. 25 million by default.", "N")
]

Everything = Annotated[bool, _output("Show every metric and the tests.", "--all")]
Metrics = Annotated[list[str] | None, _output("Also show this one. May repeat.", "--metric", metavar="NAME")]
Explain = Annotated[
    list[str] | None,
    _output(
        "Work this metric out step by step; without a name, each of the main ones. May repeat.",
        metavar="[NAME]",
    ),
]
Normalize = Annotated[Literal["actual", "predicted", "all"] | None, _output("Show the matrix as shares.")]
Checks = Annotated[
    list[str] | None,
    _output("Exit with 1 unless this holds: 'recall.low >= 0.85'. May repeat.", "--check", metavar="TEXT"),
]
Curve = Annotated[
    Literal["roc", "pr", "det", "gain", "lift", "calibration", "decision", "thresholds", "scores"] | None,
    _output("Show a curve. In CSV and JSON, it is whole and takes the place of the metrics."),
]
Format = Annotated[
    Literal["text", "json", "csv", "markdown", "caret"], _output("For standard output.", "--format")
]
Outputs = Annotated[
    list[Path] | None,
    _output(f"Write a file: {', '.join(EXTENSIONS)}. May repeat.", "-o", "--output", metavar="FILE"),
]
Show = Annotated[
    list[str] | None,
    _output("Embed rows with this column in an .html report. May repeat.", "--show", metavar="COL"),
]
Plots = Annotated[
    list[str] | None,
    _output(f"The figure to write with -o, one for each file: {', '.join(KINDS)}.", "--plot", metavar="KIND"),
]


def completed(arguments: list[str]) -> list[str]:
    """Typer has no option whose value may be left out."""
    return [
        f"--explain={EVERY}" if word == "--explain" and following.startswith("-") else word
        for word, following in pairwise([*arguments, "-"])
    ]


def items(text: str | None) -> list[str] | None:
    """Items between commas. One that holds a comma goes in double quotes."""
    return None if text is None else next(csv.reader([text.replace("\n", " ")], skipinitialspace=True), [])


def number(option: str, text: str) -> float:
    bare = text.strip()
    try:
        return float(bare[:-1]) / 100 if bare.endswith("%") else float(bare)
    except ValueError:
        raise InputError(f"`{option}=` needs a number, not {quote(text)}.") from None


def numbers(option: str, text: str | None) -> float | dict[str, float] | None:
    """One number, or names with numbers as in a=1,b=2."""
    if text is None or "=" not in text:
        return None if text is None else number(option, text)
    pairs = [item.rpartition("=") for item in items(text) or ()]
    named = {name.strip(): number(option, value) for name, _, value in pairs}
    if len(named) < len(pairs) or "" in named:
        raise InputError(f"`{option}=` needs each name once, as in a=0.7,b=0.3, not {quote(text)}.")
    return named


def costs(text: str | None) -> Any:
    """As in fn=50,fp=1, or with the actual class before a colon and the predicted one after it."""
    named = numbers("cost", text)
    if isinstance(named, float):
        raise InputError(f"`cost=` needs names, as in fn=50,fp=1, not {quote(text)}.")
    if named and all(name.count(":") == 1 for name in named):
        return {tuple(name.split(":")): cost for name, cost in named.items()}
    return named


def threshold(text: str | None) -> float | str | None:
    """A number, or else a goal."""
    if text is None or re.match(r"\s*[+-]?([0-9.]|inf\s*$)", text) is None:
        return text
    return int(text) if re.fullmatch(r"\s*[+-]?[0-9]{1,19}\s*", text) else number("threshold", text)


def parsed(labels: Text, goal: Text, cost: Text, prevalence: Text, level: Text) -> dict[str, Any]:
    """The options whose text has a structure, as Python takes them."""
    return {
        "labels": items(labels),
        "threshold": threshold(goal),
        "cost": costs(cost),
        "prevalence": numbers("prevalence", prevalence),
        "level": None if level is None else number("level", level),
    }
