"""The report of R's `confusionMatrix(mode = "everything")`, for checking a move from R line by line.

The layout, the number formats and the conventions are those of caret 7.0 on R 4.5.
"""

import math
import sys
from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from fourfold.arrays import Array
from fourfold.entrances.calculator import from_matrix
from fourfold.errors import InputError
from fourfold.results.evaluation import Evaluation
from fourfold.views.numbers import visible

MOST_CLASSES = 1000
_WIDTH = 80
_DIGITS = 4
_TABLE_DIGITS = 7

type Value = float | None  # R prints None as NA, and keeps it apart from NaN


def caret_report(result: Evaluation) -> str:
    names = [visible(label) for label in result.matrix.columns]
    if not 2 <= len(names) <= MOST_CLASSES:
        raise InputError(
            f"caret's report takes from 2 to {MOST_CLASSES:,} classes, and there are {len(names):,}. "
            "List them with `labels=`, or choose another format."
        )
    # caret's table is square, so an (other) column gets an empty row.
    cells = np.pad(np.asarray(result.matrix), ((0, len(names) - len(result.labels)), (0, 0)))
    whole = bool((cells == np.round(cells)).all())
    # The table alone, as caret sees it: `prevalence=` moves none of these values.
    sample = from_matrix(cells, rows="actual", labels=range(len(cells)))
    overall = _overall(sample, cells, exact=whole and not (result.weighted or result.traits.clusters))
    by_class = _by_class(sample, result)
    counts = cells.T.ravel().tolist()
    shown = [f"{count:.0f}" for count in counts] if whole else _together(counts, _TABLE_DIGITS)
    lines = ["Confusion Matrix and Statistics", "", *_table(names, shown)]
    if len(names) == 2:
        positive = 0 if result.positive is None else result.labels.index(result.positive)
        fields = zip(by_class[positive], _together(list(by_class[positive].values())), strict=True)
        lines += _fields(
            [*overall, ("", ""), *fields, ("", ""), ("'Positive' Class", names[positive]), ("", "")]
        )
    else:
        columns = [
            [f"Class: {name}", *_together(list(values.values()))]
            for name, values in zip(names, by_class, strict=True)
        ]
        lines += ["", "Overall Statistics", *_fields(overall), "", "Statistics by Class:", ""]
        lines += _wrapped(["", *by_class[0]], columns)
    return "\n".join(lines)


def _overall(sample: Evaluation, cells: Array, exact: bool) -> list[tuple[str, str]]:
    low = high = above_baseline = symmetry = None
    if exact:
        accuracy = sample.metric("accuracy", interval="exact")
        low, high, above_baseline = accuracy.low, accuracy.high, sample.test("no_information").p_value
        if (cells + cells.T + np.eye(len(cells))).all():  # caret needs errors between every pair of classes
            symmetry = sample.test("symmetry").p_value
    above_baseline_text, symmetry_text = _p_values([above_baseline, symmetry])
    return [
        ("Accuracy", _rounded(sample["accuracy"].value)),
        ("95% CI", f"({_rounded(low)}, {_rounded(high)})"),
        ("No Information Rate", _rounded(sample["no_information_rate"].value)),
        ("P-Value [Acc > NIR]", above_baseline_text),
        ("", ""),
        ("Kappa", _rounded(sample["kappa"].value)),
        ("", ""),
        ("Mcnemar's Test P-Value", symmetry_text),
    ]


def _by_class(sample: Evaluation, result: Evaluation) -> list[dict[str, Value]]:
    def values(source: Evaluation, name: str) -> list[float]:
        found = [estimate.value for estimate in source.per_class(name).values()]
        return found + [0.0] * (len(sample.labels) - len(found))  # the (other) class

    def defined(name: str) -> list[Value]:
        return [None if math.isnan(value) else value for value in values(sample, name)]

    recall, specificity, precision = defined("recall"), defined("specificity"), defined("precision")
    population = sample if result.prevalence is None else result
    columns: dict[str, Sequence[Value]] = {
        "Sensitivity": recall,
        "Specificity": specificity,
        "Pos Pred Value": _given(values(population, "precision"), recall, specificity),
        "Neg Pred Value": _given(values(population, "npv"), recall, specificity),
        "Precision": precision,
        "Recall": recall,
        "F1": _given([value or math.nan for value in values(sample, "f1")], precision, recall),
        "Prevalence": values(population, "prevalence"),
        "Detection Rate": values(sample, "detection_rate"),
        "Detection Prevalence": values(sample, "detection_prevalence"),
        # The mean of sensitivity and specificity is informedness on a scale from 0 to 1.
        "Balanced Accuracy": [None if j is None else (j + 1) / 2 for j in defined("informedness")],
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _given(values: Sequence[float], *sources: Sequence[Value]) -> list[Value]:
    """caret derives these from other rates, and NA carries through."""
    return [None if None in inputs else value for value, *inputs in zip(values, *sources, strict=True)]


def _together(values: Sequence[Value], digits: int = _DIGITS) -> list[str]:
    """As R's format() does: one width, and as many decimals as any value needs for its significant digits."""
    decimals = mantissa = 0
    finite = {value for value in values if value is not None and math.isfinite(value)}
    for value in finite:
        figures, _, exponent = f"{abs(value):.{digits - 1}e}".partition("e")
        places = len(figures[2:].rstrip("0"))
        decimals, mantissa = max(decimals, places - int(exponent)), max(mantissa, places)
    style = min(
        (f".{decimals}f", f".{mantissa}e"),
        key=lambda style: max((len(format(value, style)) for value in finite), default=0),
    )
    texts = ["NA" if v is None else "NaN" if math.isnan(v) else format(v + 0.0, style) for v in values]
    width = max(map(len, texts))
    return [text.rjust(width) for text in texts]


def _rounded(value: Value) -> str:
    return _together([None if value is None else round(value, _DIGITS)], 15)[0]


def _p_values(values: list[Value]) -> list[str]:
    """As R's format.pval() does: values of like size share a format, and the floor fits their width."""
    floor = sys.float_info.epsilon
    texts: dict[Value, str] = {None: "NA"}
    printable = [p for p in values if p is not None and p >= floor]
    for group in ([p for p in printable if p >= 1e-4], [p for p in printable if p < 1e-4]):
        if group:
            texts.update(zip(group, _together(group), strict=True))
    widest = max((len(texts[p]) for p in printable), default=8)
    smallest = "< 2.2e-16" if widest >= 8 else "< 2e-16" if widest == 7 else "<2e-16"
    return [texts.get(p, smallest) for p in values]


def _table(names: list[str], cells: list[str]) -> list[str]:
    """`cells` runs row by row, with predictions in the rows."""
    width = max(map(len, cells))
    indent = " " * max(2, len("Prediction") - max(map(cell_len, names)))
    columns = [
        [name, *(cell.rjust(width) for cell in cells[j :: len(names)])] for j, name in enumerate(names)
    ]
    return _wrapped(["Prediction", *(indent + name for name in names)], columns, "Reference")


def _fields(fields: list[tuple[str, str]]) -> list[str]:
    left, right = (max(cell_len(field[side]) for field in fields) for side in (0, 1))
    return [
        f" {name:>{left}} {':' if name else ' '} {value}{' ' * (right - cell_len(value))}"
        for name, value in [("", ""), *fields]
    ]


def _wrapped(labels: list[str], columns: list[list[str]], over: str = "") -> list[str]:
    """As R prints a matrix: the columns that fit on the screen, and then the labels again with the next."""
    margin = max(map(cell_len, labels))
    blocks: list[list[list[str]]] = []
    used = _WIDTH
    for column in columns:
        width = max(map(cell_len, column)) + 1
        if used + width >= _WIDTH:
            blocks.append([[label + " " * (margin - cell_len(label)) for label in labels]])
            used = margin
        blocks[-1].append([" " * (width - cell_len(cell)) + cell for cell in column])
        used += width
    heading = [" " * margin + over] if over else []
    return [line for block in blocks for line in (*heading, *map("".join, zip(*block, strict=True)))]
