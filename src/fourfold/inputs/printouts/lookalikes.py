"""Tables of numbers that are no confusion matrix: lists of examples or of cells, and reports of metrics."""

import re
from collections.abc import Sequence
from itertools import pairwise

from fourfold.errors import InputError
from fourfold.inputs.names import plain_name, usual_names
from fourfold.inputs.printout import SureError
from fourfold.inputs.printouts.axes import in_common, role_of, shared_role

_COUNT = re.compile(
    r"(?-i:n)|counts?(?:\([\w*]{0,40}\)|_star\(\))?|cnt|freq|frequency|len|size", re.IGNORECASE
)
_REPORT = re.compile(
    r"precision\W{1,80}+[0-9. ,\"']{0,80}+recall\W{1,80}+[0-9. ,\"']{0,80}+f1", re.IGNORECASE
)
_REPORT_HEADER = re.compile(rf"\W*+(?:\w++\W++)?{_REPORT.pattern}", re.IGNORECASE)
_RATE = re.compile(r"[01][.,][0-9]")
_MOST_TITLES = 5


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


def _a_list(header: Sequence[str]) -> InputError:
    count = next((name for name in header if _COUNT.fullmatch(name)), None)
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
    if is_long and any(_COUNT.fullmatch(name) or role_of(name) == "predicted" for name in fields):
        raise _a_list(fields)


def refuse_three_cells(cells: Sequence[Sequence[str]]) -> None:
    """A list of three cells of a 2 x 2 matrix is square, and nothing but its numbers may give it away."""
    if len(cells) != 3 or any(len(row) != 3 for row in cells):
        return
    actual, predicted, counts = zip(*cells, strict=True)
    classes = {*actual, *predicted}
    if len(classes) == 2 and len({*zip(actual, predicted, strict=True)}) == 3 and not classes >= {*counts}:
        raise SureError(
            "This could be a 3 x 3 matrix, or a list of an actual class, a predicted class and a count on "
            "each line. If it is a matrix, start each row with the name of its class. If it is a list, name "
            "its columns 'actual', 'predicted' and 'count', and use `fourfold evaluate` or `ff.evaluate`."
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
