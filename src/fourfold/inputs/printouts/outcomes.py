"""Four counts that go by their names, TP, FP, FN and TN, in a table or in a line of text."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from fourfold.errors import InputError
from fourfold.inputs.printouts.cells import is_number
from fourfold.wording import quote

type Counts = dict[str, str]  # each cell's text, under "tp", "fp", "fn" or "tn"

_WORD = r"(?:[tf][pn]s?|(?:true|false)[ _.-]?(?:pos(?:itives?)?|neg(?:atives?)?))"
_NAME = rf"(?<![a-z0-9])(?P<name>{_WORD})(?: ?\([^()\n]{{1,40}}\))?(?![a-z0-9])"
_NUMBER = r"-?[0-9][0-9.,]{0,40}(?<![.,])(?:e[-+]?[0-9]{1,3})?%?"
_LABEL = re.compile(rf"(?:(?:n|num|number of|total|#)[ _]?)?{_NAME}(?:[ _]count)?:?", re.IGNORECASE)
_NAME_FIRST = re.compile(
    r"(?<![pn][+/])(?<![pn] [+/] )"  # not the end of a formula
    rf"{_NAME}[\"'*]{{0,2}}(?P<sign>[ \t]*+(?:[:=]|- )|[ \t])[\"'* \t]*+(?:np\.\w{{1,12}}\()?"
    rf"(?P<count>(?>{_NUMBER}))(?!\w)(?P<more>(?:,?[ \t]++| ?[+*] ?)[0-9]++(?![0-9.,]*+ ?%))?",
    re.IGNORECASE,
)
_COUNT_FIRST = re.compile(rf"(?<![\w.])(?P<count>{_NUMBER}) {{1,9}}\(?{_NAME}", re.IGNORECASE)
_UNPACKED = re.compile(  # tn, fp, fn, tp = 88, 7, 5, 40
    r"\b((?:[tf][pn][ ,/]{1,3}){3}[tf][pn])\)? ?[:=][ (\[]*+((?:[0-9]++[ ,/]{1,9}){3}[0-9]++)[ )\]]*+$",
    re.IGNORECASE | re.MULTILINE,
)
_MOST_TITLES = 20
_MOST_CHARACTERS = 100_000


def outcome_of(label: str) -> str | None:
    """As in "fp" for "False positives"."""
    found = _LABEL.fullmatch(label)
    if found is None:
        return None
    name = found["name"].lower()
    return name[0] + ("p" if "p" in name else "n")


def in_table(rows: Sequence[Sequence[str]], *, numbered: bool = False) -> Counts | None:
    """The counts under a header that names all four, or beside a column that does.

    With `numbered`, a row may start with a number that has no heading, as pandas and R print it.
    """
    for at, header in enumerate(rows[:_MOST_TITLES]):
        if len({*map(outcome_of, header)} - {None}) >= 3:
            below = [row for row in rows[at + 1 :] if len(row) == len(header)]
            longer = [row for row in rows[at + 1 :] if len(row) == len(header) + 1]
            named = [
                row[1:] for row in longer if not is_number(row[0]) or (numbered and row[0] in ("0", "1"))
            ]
            if counts := _under(header, below or named):
                return counts
    for at in range(2):
        named = [[row[at], *(row[at + 1 :] or row[:at])] for row in rows if row[at:] and outcome_of(row[at])]
        named = [row for row in named if not any(map(outcome_of, row[1:]))]  # that would be a formula
        if len({outcome_of(row[0]) for row in named}) == 4:
            names, *values = zip_longest(*named, fillvalue="")
            return _under(names, values)
    return None


def _under(names: Sequence[str], rows: Sequence[Sequence[str]]) -> Counts | None:
    places = [(at, outcome) for at, name in enumerate(names) if (outcome := outcome_of(name))]
    rows = [row for row in rows if any(is_number(row[at]) for at, _ in places)]
    counted = [row for row in rows if not any(row[at].endswith("%") for at, _ in places)]
    return _complete((outcome, row[at].strip("[]")) for row in counted or rows for at, outcome in places)


def in_text(text: str) -> Counts | None:
    """The counts in phrases such as "TP = 40" or "40 true positives"."""
    if len(text) > _MOST_CHARACTERS:
        return None
    if unpacked := _UNPACKED.findall(text):
        return _complete(
            pair
            for names, counts in unpacked
            for pair in zip(re.findall(r"\w+", names.lower()), re.findall(r"\w+", counts), strict=True)
        )
    after, before = (list(pattern.finditer(text)) for pattern in (_NAME_FIRST, _COUNT_FIRST))
    # Without a sign, the number after a name may be the count of the next name.
    if len(before) >= len(after) and not any(found["sign"].strip() for found in after):
        if len(before) == len(after) >= 4:
            raise InputError(
                "It is not clear which number is which count. Write them as TP=40, FP=7 and so on."
            )
        return _complete((outcome_of(found["name"]) or "", found["count"]) for found in before)
    counts = _complete((outcome_of(found["name"]) or "", found["count"]) for found in after)
    if counts and (unclear := [found[0] for found in after if found["more"]]):
        raise InputError(
            f"There is more than one number in {quote(unclear[0])}. Give one, without spaces in it."
        )
    return counts


def _complete(pairs: Iterable[tuple[str, str]]) -> Counts | None:
    listed = list(pairs)
    missing = {"tp", "fp", "fn", "tn"} - {outcome for outcome, _ in listed}
    if len(missing) == 1:
        raise InputError(
            f"Three of the four counts have a number, but not {missing.pop().upper()}. Give it one."
        )
    if missing:
        return None
    counts: Counts = {}
    for outcome, cell in listed:
        if not is_number(cell):
            raise InputError(
                f"There is no number for {outcome.upper()}, but {quote(cell)}. Write 0 for none."
            )
        if counts.setdefault(outcome, cell) != cell:
            raise InputError(
                "There is more than one set of TP, FP, FN and TN here, as for several models, classes or "
                "thresholds. Give only the one to evaluate."
            )
    return counts
