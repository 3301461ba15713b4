"""The classification report, laid out to the character as programs that parse it expect."""

from numbers import Integral
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.metrics.per_class import f1, precision, recall
from fourfold.sklearn.counted import Counted, MultiLabel, count
from fourfold.sklearn.per_class import Averaging, require_zero_division, support_of
from fourfold.sklearn.problems import require, require_flags, warn
from fourfold.sklearn.reading import read_listed

_COLUMNS = ("precision", "recall", "f1-score", "support")
_CELL = 9

type Row = tuple[str, list[Any]]


def classification_report(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    target_names: Any = None,
    sample_weight: Any = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: str | float = "warn",
) -> Any:
    """Precision, recall, F1 and support of each class, and their averages, as text or as a dict."""
    require(isinstance(digits, Integral) and digits >= 0, "digits", digits, "a whole number from 0 up")
    require_flags(output_dict=output_dict)
    require_zero_division(zero_division)
    counted, listed = count(y_true, y_pred, sample_weight), read_listed(labels)
    names = _names(counted, listed, read_listed(target_names, "target_names"))
    c = counted.outcomes(listed)
    support = support_of(counted, c)
    columns = [*_scores(Averaging.over(c, None, zero_division)), support]
    classes = [(name, values) for name, *values in zip(names, *columns, strict=False)]

    averages = {f"{how} avg": Averaging.over(c, how, zero_division) for how in ("micro", "macro", "weighted")}
    if isinstance(counted, MultiLabel):
        averages["samples avg"] = Averaging.of(counted, listed, "samples", zero_division)
    elif listed is None or set(listed) >= set(counted.classes):
        averages = {"accuracy": averages.pop("micro avg"), **averages}
    summary = [(name, [*_scores(averaging), support.sum()]) for name, averaging in averages.items()]
    if not output_dict:
        return _text(classes, summary, digits, max(map(len, names), default=0))
    report: dict[str, Any] = {
        name: dict(zip(_COLUMNS, map(float, values), strict=True)) for name, values in classes + summary
    }
    if "accuracy" in averages:
        report["accuracy"] = report["accuracy"]["precision"]
    return report


def _scores(averaging: Averaging) -> list[Any]:
    return [averaging.score(metric) for metric in (precision, recall, f1)]


def _names(counted: Counted, listed: list[Any] | None, given: list[Any] | None) -> list[Any]:
    classes = np.array(counted.classes).tolist() if listed is None else listed  # in their common type
    if given is None:
        return [str(label) for label in classes]
    if len(given) != len(classes):
        mismatch = f"There are {len(classes)} classes, but `target_names=` has {len(given)} names."
        if listed is None:
            raise InputError(f"{mismatch} List the classes that they name in `labels=`.")
        warn(mismatch)
    return given


def _text(classes: list[Row], summary: list[Row], digits: int, longest_name: int) -> str:
    margin = max(longest_name, len("weighted avg"), digits)

    def line(name: str, cells: Any) -> str:
        return f"{name.rjust(margin)}  {' '.join(cell.rjust(_CELL) for cell in cells)}\n"

    def row(name: str, values: list[Any], blanks: int = 0) -> str:
        scores = [f"{value:.{digits}f}" for value in values[blanks:3]]
        return line(name, [""] * blanks + scores + [str(values[3])])

    body = "".join(row(*each) for each in classes)
    foot = "".join(row(name, values, 2 * (name == "accuracy")) for name, values in summary)
    return "\n".join([line("", _COLUMNS), body, foot])
