"""Tables of numbers that are no confusion matrix: lists of examples or of cells, and reports of metrics."""

import re
from collections.abc import Sequence
from itertools import pairwise

from fourfold.errors import InputError
from fourfold.inputs.names import plain_name, usual_names
from fourfold.inputs.printout import SureError
from fourfold.inputs.printouts.axes import in_common, role_of, shared_role

_COUNT = re.compile(
    r"(?:\w{1,40}_)?counts?(?:\([\w*]{0,40}\)|_star\(\))?|cnt|freq|frequency|len|size|cases|n_?(?:obs|rows|cases)",
    re.IGNORECASE,
)
_REPORT_HEADER = re.compile(r"\W*+(?:\w++\W++)?precision\W++recall\b", re.IGNORECASE)
_REPORT = re.compile(
    r"precision(?:\W{1,80}+|['\"]: ?[0-9.]{1,30}+,\W{1,80}+)recall\b|\bmacro avg\b", re.IGNORECASE
)
_RATE = re.compile(r"[01][.,][0-9]")
_MOST_TITLES = 5
_LONGEST_SQUARE_LIST = 6


def header_of_examples(rows: Sequence[Sequence[str]]) -> Sequence[str] | None:
    """The row that heads a column of actual classes and one of predictions, which may well be numbers."""
    for header, below in pairwise(rows[:_MOST_TITLES]):
        classes = {row[0] for row in rows if row is not header}  # 'true' may be one
        filled = [name for name, cell in zip(header, below, strict=False) if cell and name not in classes]
        if all(any(_is_usual(name, role) for name in filled) for role in ("actual", "predicted")):
            return header
    return None


def refuse_examples(rows: Sequence[Sequence[str]]) -> None:
    if header := header_of_examples(rows):
        raise _a_list(header)


def _is_usual(name: str, role: str) -> bool:
    return plain_name(name).lstrip(".#") in usual_names(role)


def _count_column(header: Sequence[str]) -> str | None:
    """Anywhere but at the end, or among other single letters, "N" is more likely to be a class."""
    ends_in_n = [*header[-1:]] in (["n"], ["N"]) and any(len(name) > 1 for name in header)
    return next(filter(_COUNT.fullmatch, header), header[-1] if ends_in_n else None)


def _a_list(header: Sequence[str]) -> InputError:
    count = _count_column(header)
    counts = f'`count="{count}"`' if count else "`count=` if a column holds counts"
    return SureError(
        "This lists actual and predicted classes line by line, and is not a matrix. Use `fourfold evaluate` "
        f"or `ff.evaluate`, which read tables such as CSV files, with {counts}."
    )


def refuse_lookalike(rows: Sequence[str], columns: Sequence[str]) -> None:
    """By the labels of a table's axes, of which one or both may be empty."""
    if in_common(rows, columns) > 1:
        return
    if not in_common(rows, columns):
        refuse_report(" ".join([*rows, *columns]))
    fields = [name for name in columns if name not in rows]
    if any(_is_usual(name, "predicted") for name in fields):
        raise _a_list(fields)
    if in_common(rows, columns) or shared_role(columns) or len(columns) + bool(rows) < 3:
        return
    is_long = len(columns) == 2 or len(set(rows)) < len(rows) or all(map(str.isdecimal, rows))
    if is_long and (_count_column(fields) or "predicted" in map(role_of, fields)):
        raise _a_list(fields)


def refuse_square_list(cells: Sequence[Sequence[str]]) -> None:
    """A short list of cells may be square, with nothing but its numbers to give it away."""
    size = len(cells)
    if not 3 <= size <= _LONGEST_SQUARE_LIST or any(len(row) != size for row in cells):
        return
    if not all(re.fullmatch(r"-?[0-9]{1,18}(?:\.0)?", cell) for row in cells for cell in row):
        return
    keys, counts = [tuple(map(float, row[:-1])) for row in cells], [float(row[-1]) for row in cells]
    classes = {value for key in keys for value in key}
    is_binary = size == 3 and len(classes) == 2 and max(counts) > max(classes)
    if len(set(keys)) == size and (is_binary or (len(classes) <= size and min(counts) > max(classes))):
        raise SureError(
            f"This could be a {size} x {size} matrix, or a list of cells, with their classes first and their "
            "count last. If it is a matrix, start each row with the name of its class. If it is a list, name "
            "its columns, as 'actual', 'predicted' and 'count', and use `fourfold evaluate` or `ff.evaluate`."
        )


def without_reports(lines: list[str]) -> list[str]:
    """A classification report often stands beside the matrix."""
    kept, in_report = [], False
    for line in lines:
        goes_on = in_report and (not line.strip() or _RATE.search(line) is not None)
        in_report = goes_on or _REPORT_HEADER.match(line) is not None
        kept.append("" if in_report else line)
    return kept


def refuse_report(text: str) -> None:
    if _REPORT.search(text):
        raise SureError(
            "This is a classification report. It holds rates, and not the counts of a confusion matrix. Give "
            "the matrix instead: in scikit-learn, that is `confusion_matrix(y_true, y_pred)`."
        )
