"""Matrices whose columns have no ordinary header: NLTK's, and those of Orfeo ToolBox."""

import re

from fourfold.inputs.printout import cut_off, several
from fourfold.inputs.printouts.draft import Draft

_MARKED_ROW = re.compile(r"(.{1,200}?) \|([0-9.% ]*+<[0-9.%]++>[0-9.% ]*+)\|\s*+")
_KEY = re.compile(r"#?[\w ]{0,40}labels \((rows|columns)\):(.*)")


def read_marked_diagonal(lines: list[str]) -> Draft | None:
    """NLTK writes the columns' names downwards, in the order of the rows, and the diagonal as <31>."""
    rows = [found for line in lines if ">" in line and (found := _MARKED_ROW.fullmatch(line))]
    if not rows:
        return None
    places = [len(row[2].partition("<")[0].split()) for row in rows]
    if places.count(0) > 1:
        raise several()
    cells = [["0" if cell == "." else cell for cell in re.findall("[0-9.%]+", row[2])] for row in rows]
    if places != list(range(len(cells[0]))):
        raise cut_off("it does not have a row for each column")
    labels = [row[1].strip() for row in rows]
    return Draft(cells, labels, list(labels), decimal=".")


def read_listed_labels(lines: list[str]) -> Draft | None:
    """Lines such as "#Reference labels (rows):1,2,3" name the classes of the bare rows under them."""
    keys = [(at, found) for at, line in enumerate(lines) if (found := _KEY.fullmatch(line.strip()))]
    labels = {key[1]: re.findall(r"[^,;\t\s][^,;\t]*", key[2]) for _, key in keys}
    if len(labels) < 2 or not all(labels.values()):
        return None
    if len(keys) > 2:
        raise several()
    cells = [re.split(r"[,;\s]+", line.strip()) for line in lines[keys[-1][0] + 1 :] if line.strip()]
    if len(cells) != len(labels["rows"]):
        raise cut_off(f"it lists {len(labels['rows']):,} classes for its rows, but has {len(cells):,} rows")
    return Draft(cells, labels["rows"], labels["columns"], decimal=".")
