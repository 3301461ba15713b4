"""Steps that take from a text what a console, a border or an author has put around its table."""

import re
from itertools import accumulate, takewhile

from fourfold.errors import InputError
from fourfold.inputs.printouts.cells import is_cell
from fourfold.wording import quote

_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}m")
_OUTPUT_PREFIX = re.compile(r"^ {0,8}(?:##|#>)(?: |$)", re.MULTILINE)  # knitr and reprex
_FENCE = re.compile(r"^```\w{0,20}$", re.MULTILINE)
_CELL_PREFIX = re.compile(r"^Out ?\[[0-9 ]{0,9}\]:", re.MULTILINE)
_BAR = re.compile("[│┃║┆┊╎]")
_RULE = re.compile(r"(?=.*?(?:--|==|-:|:-|\|-\||[─━═╌]))[-=+:|\s\u2500-\u257f]++")
_TYPE = (
    r"(?:str|cat|enum|bool|[iuf](?:8|16|32|64|128)|varchar|boolean|double|float|u?int[0-9]{1,3}|<[a-z]{3}>)"
)
# Polars, DuckDB and tibbles print types under the header. Unlike classes, the last two are equal.
_TYPES = re.compile(rf"[ |]*+(?:{_TYPE}[ |]++)+({_TYPE})[ |]++\1[ |]*+")
_NO_LABEL = re.compile(r"(?: {3,}+|\| *+)\|")
_SHARES = re.compile(rf"{_NO_LABEL.pattern}(?:[ |]*+[0-9]++\.[0-9]{{2,}}+%?){{2,}}+[ |]*+")
_WHOLE_CELL = re.compile(r"\| *+[0-9][0-9,]*+ ")
_FRACTION = re.compile(r"(?<=[0-9])([ \t]++)(?:= *+|\()?([0-9][0-9.,]*+) ?/ ?([0-9][0-9.,]*+)\)?\s*+$")
_REMARK = re.compile(
    r"(?<=[0-9%])[ \t,;]++((?:\([^()]{1,200}+\)|\[[^][]{1,200}+\])(?: *+[0-9.]++%)?\s*+$|(?:←|<-|# |// ).*"
    r"|(?:recall|accuracy|error|total|n) ?[=:] ?[0-9.]++%?\s*+$)",
    re.IGNORECASE,
)
_TOTAL_IN_REMARK = re.compile(
    r"[(\[]?(?:([0-9]{1,18}) (?:in )?total|(?:total|n)[ :=]+([0-9]{1,18})(?![0-9.,]))", re.IGNORECASE
)
_GLOSS = re.compile(r"(?<=[0-9]) \((?:TP|FP|FN|TN|[0-9.,]{1,9} ?%)\)")
_FACTOR = re.compile(r" *+1\.0(e[-+][0-9]{2,3}) \*\s*+")
_INDEX = re.compile(r" *+([0-9]{1,4}):?[ \t]")


def without_decoration(text: str) -> str:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = _OUTPUT_PREFIX.sub("", _FENCE.sub("", _COLOUR.sub("", text)))
    text = _CELL_PREFIX.sub(lambda prefix: " " * len(prefix[0]), _BAR.sub("|", text))
    lines = text.split("\n")
    for mark in "#>":  # a comment, or a quotation
        if all(line.startswith(mark) for line in lines if line):
            return "\n".join(line[1:] for line in lines)
    return text


def table_lines(lines: list[str]) -> list[str]:
    """The lines without borders, remarks and whatever else is neither a label nor a cell."""
    lines = [line for line in lines if not _RULE.fullmatch(line) and not _TYPES.fullmatch(line)]
    return _closed_up(_scaled(_without_shares([_without_remark(line) for line in lines])))


def _without_remark(line: str) -> str:
    if "/" in line:  # H2O's "= 3 / 42" is one cell
        line = _FRACTION.sub(r"\1\2/\3", line)
    remark = _REMARK.search(line) if any(sign in line for sign in "([←<#/=:") else None
    if remark is None or _GLOSS.fullmatch(line, remark.start()):
        return line
    row = line[: remark.start()]
    cells = _last_cells(re.split(r"[\s|;]+", row))
    if len(cells) < 2:
        cells = _last_cells(re.split(r", *", row))
    if len(cells) < 2:
        return line
    total = _TOTAL_IN_REMARK.match(remark[1])
    # The row's label may be a number too, so the cells are added from the right.
    if (
        total
        and all(map(str.isdecimal, cells))
        and int(total[1] or total[2]) not in accumulate(map(int, cells))
    ):
        raise InputError(
            f"The row {quote(' '.join(line.split()))} does not add up to its total. Check that nothing is "
            "mistyped or cut off."
        )
    return row


def _last_cells(words: list[str]) -> list[str]:
    """The cells at the end of a line, from right to left."""
    return list(takewhile(is_cell, reversed(words)))


def _without_shares(lines: list[str]) -> list[str]:
    """Stata, SAS and R's CrossTable() may print lines of percentages under each row of counts."""
    kept: list[str] = []
    for line in lines:
        is_shares = kept and _SHARES.fullmatch(line) and _WHOLE_CELL.search(kept[-1])
        if not is_shares or _NO_LABEL.match(kept[-1]):
            kept.append(line)
    return kept


def _scaled(lines: list[str]) -> list[str]:
    """MATLAB prints a factor such as "1.0e+03 *" above the cells."""
    scaled, exponent = [], ""
    for line in lines:
        if factor := _FACTOR.fullmatch(line):
            exponent = factor[1]
        elif exponent and re.fullmatch(r"[0-9. ]*+", line):
            scaled.append("  ".join(cell + exponent for cell in line.split()))
        else:
            scaled.append(line)
            exponent = ""
    return scaled


def _closed_up(lines: list[str]) -> list[str]:
    """Without the blank lines in a table that has one after every row. Any other gap may end a table."""
    if not any(not line.strip() for line in lines[1:-1]):
        return lines
    widths = [len(_last_cells(line.split()[1:])) for line in lines]
    padded = [0, 0, *widths, 0, 0]

    def is_spacing(at: int) -> bool:
        earlier, before, _, after, later = padded[at : at + 5]
        return not lines[at].strip() and min(before, after) > max(1, earlier, later)

    return [line for at, line in enumerate(lines) if not is_spacing(at)]


def without_glosses(lines: list[str]) -> list[str]:
    """For a table laid out with spaces, in which "50 (83%)" would be two cells."""
    return [_GLOSS.sub(lambda gloss: " " * len(gloss[0]), line) if "(" in line else line for line in lines]


def without_index(lines: list[str]) -> list[str]:
    """A printed data frame numbers its rows, from 0 or from 1."""
    found = [_INDEX.match(line) for line in lines]
    numbers = [int(index[1]) if index else None for index in found]
    kept = list(lines)
    for first, start in enumerate(numbers):
        if start not in (0, 1) or numbers[first + 1 : first + 2] != [start + 1]:
            continue
        at = first
        while at < len(lines) and (index := found[at]) and numbers[at] == start + at - first:
            kept[at] = " " * index.end() + lines[at][index.end() :]
            at += 1
    return kept
