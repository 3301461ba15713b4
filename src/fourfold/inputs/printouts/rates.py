"""Rows and columns of rates, which some programs print beside the counts."""

import re
from collections.abc import Sequence

from fourfold.inputs.printouts.axes import is_total, likeness

_RATE_NAME = re.compile(
    r"(class[ ._])?(error|precision|recall)|sensitivity|specificity|f1|rate|%|percent\S*( correct)?"
    r"|((user|producer|overall|class)\S* |\S*)accuracy",
    re.IGNORECASE,
)
_MARKED = re.compile("[.,][0-9]|[%/]")
# 5.0 and 1,234 are whole numbers.
_NOT_WHOLE = re.compile(r"[%/]|^0?[.,]0*+[1-9]|[.,](?![0-9]{3}(?![0-9]))0*+[1-9][0-9]*+$")


def is_rate_name(label: str) -> bool:
    return _RATE_NAME.fullmatch(label) is not None


def rate_rows(cells: Sequence[Sequence[str]], labels: Sequence[str], across: Sequence[str]) -> set[int]:
    """The rows that hold rates. Such a row is no column's class, and its name or its numbers tell it."""
    if [*labels[-2:]] == ["Error", "Rate"] and all("/" in cell for cell in cells[-1]):  # H2O's
        return {len(labels) - 2, len(labels) - 1}
    classes, own = {*map(likeness, across)}, {*map(likeness, labels)}
    extra = [at for at, label in enumerate(labels) if likeness(label) not in classes and not is_total(label)]
    if not extra:
        return set()
    columns = [at for at, label in enumerate(across) if likeness(label) in own]
    shared = {row[j] for at, row in enumerate(cells) if at not in extra for j in columns}
    has_counts = bool(shared) and not any(map(_NOT_WHOLE.search, shared))

    def is_rate(at: int) -> bool:
        row = [cells[at][j] for j in columns] or cells[at]
        if is_rate_name(labels[at]):
            return any(map(_MARKED.search, row))
        return has_counts and any(map(_NOT_WHOLE.search, row))

    return {*filter(is_rate, extra)}
