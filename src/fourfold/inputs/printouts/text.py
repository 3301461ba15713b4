"""Which family a text belongs to."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from fourfold.errors import InputError
from fourfold.inputs.printout import (
    MOST_CHARACTERS,
    MOST_LINES,
    Printout,
    SureError,
    cut_off,
    no_matrix,
    require_size,
)
from fourfold.inputs.printouts import orientation, outcomes, tidying
from fourfold.inputs.printouts.aligned import read_aligned
from fourfold.inputs.printouts.brackets import read_brackets
from fourfold.inputs.printouts.caret import add_caret_details
from fourfold.inputs.printouts.documents import read_json
from fourfold.inputs.printouts.draft import Draft
from fourfold.inputs.printouts.keyed import read_listed_labels, read_marked_diagonal
from fourfold.inputs.printouts.lookalikes import refuse_report, without_reports
from fourfold.inputs.printouts.separated import spaced, splittings
from fourfold.inputs.printouts.weka import read_weka

_POSITIVE = re.compile(
    r"Positive class: (?:'([^'\n]{1,60})'|(\S{1,60}?)\.?(?!\S))|\(positive class: ([^()\n]{1,60})\)"
)  # Fourfold's own, and RapidMiner's
_DOTS = r"(?:\.\.\.?|[…⋮⋯])"
_GAP = r"[ \t,|]{1,40}+"
_ELLIPSIS = re.compile(
    rf"[0-9]\.?{_GAP}{_DOTS}{_GAP}[0-9]|{_DOTS}{_GAP}{_DOTS}{_GAP}{_DOTS}|\],?\s{{1,40}}+{_DOTS},?\s{{1,40}}+\["
    r"|\[ reached (?:getOption|'max')|only showing top [0-9]|[0-9] shown\)|[0-9] more (?:row|variable)"
)
_SIGNS_OF_ELLIPSIS = ("..", "…", "⋮", "⋯", "[ reached", " show", " more ")
_STATA_HEADER = re.compile(r"Classified[ \t,|]++D[ \t,|]++~D\b")
_STATA_ROW = re.compile(r"^([ |]*+)([-+])(?=[ \t,|]++[0-9])", re.MULTILINE)


def read_printout(text: str) -> Printout:
    """The one confusion matrix in a text."""
    if not isinstance(text, str):
        raise InputError(f"A printout is text, not {type(text).__name__}. For numbers, use `ff.from_matrix`.")
    require_size(len(text), MOST_CHARACTERS, "characters")
    text = tidying.without_decoration(text)
    if not text.strip():
        raise InputError("The text is empty. Paste a confusion matrix.")
    if draft := read_json(text):
        return draft.finish()
    if printout := read_weka(text):
        return printout
    if any(sign in text for sign in _SIGNS_OF_ELLIPSIS) and _ELLIPSIS.search(text):
        raise cut_off(
            "the program left out some rows or columns",
            "Print all of it: `table.to_string()` in pandas, `matrix.tolist()` in NumPy or PyTorch, "
            "`show(2000)` in Spark, or after `options(max.print = 1e6)` in R. Or save it as CSV.",
        )
    require_size(text.count("\n"), MOST_LINES, "lines")
    if is_stata := _STATA_HEADER.search(text):  # + and - are the predictions of D and ~D
        text = _STATA_ROW.sub(lambda row: row[1] + ("D" if row[2] == "+" else "~D"), text)
    lines = text.split("\n")
    claims = orientation.of_captions(lines)
    draft = read_brackets(text) or read_marked_diagonal(lines) or read_listed_labels(lines)
    printout = draft.finish(claims) if draft else _read_table(lines, claims)
    named = _POSITIVE.search(text)
    positive = "D" if is_stata else named and (named[1] or named[2] or named[3])
    if positive in (printout.row_labels or ()):
        printout.positive = positive
    add_caret_details(printout, text)
    return printout


def _read_table(lines: list[str], claims: orientation.Claims) -> Printout:
    """The first reading that makes a matrix. If none does, the refusal of the first that found one."""
    refusal = None
    tidied = without_reports(tidying.table_lines(lines))
    for separator, find, sure in _readings(tidied):
        try:
            if draft := find():
                draft.usual_decimal = "," if separator == ";" else "."
                return draft.finish(claims)
        except InputError as error:
            if sure or isinstance(error, SureError):
                raise
            refusal = refusal or error
    refuse_report("\n".join(tidied if refusal else lines))
    raise refusal or no_matrix()


def _readings(lines: list[str]) -> Iterator[tuple[str, Callable[[], Draft | None], bool]]:
    """A reading is sure if it finds the same classes on both axes, or the names of the four counts."""
    separated = []
    for separator, cells in splittings(lines):
        separated.append((separator, cells))
        yield separator, cells.labelled, True
    words = tidying.without_glosses(lines)
    yield " ", partial(read_aligned, words), True
    if any("|" in line for line in lines):  # bars that only set the labels apart
        words = [line.replace("|", " ") for line in words]
        yield " ", partial(read_aligned, words), True
    unnumbered = tidying.without_index(words)
    if unnumbered != words:
        yield " ", partial(read_aligned, unnumbered, was_numbered=True), True
    by_spaces = [(" ", cells) for cells in spaced(lines)]
    yield " ", by_spaces[0][1].labelled, True
    # Commas come last, since they also mark thousands.
    tables = sorted(separated + by_spaces, key=lambda reading: reading[0] == ",")
    for separator, cells in tables:
        yield separator, partial(cells.four_counts, numbered=separator == " "), True
    yield " ", lambda: Draft.of_outcomes(outcomes.in_text("\n".join(lines))), True
    for separator, cells in tables:
        yield separator, cells.unlabelled, False
