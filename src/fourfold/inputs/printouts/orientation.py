"""Whether a matrix's rows are the actual or the predicted classes, by its headings and captions.

Each heading makes claims about the rows. They are believed only if they all agree.
"""

import re
from collections.abc import Iterable

from fourfold.inputs.names import plain_name, usual_names
from fourfold.inputs.printout import Side
from fourfold.inputs.printouts.axes import FILLER, LONGEST_NAME, ROLE_WORDS, role_of

type Claims = set[Side | None]

_OTHER: dict[Side | None, Side | None] = {"actual": "predicted", "predicted": "actual", None: None}
_ROLE = rf"(?<![a-z_])(?:y_?|ground[ _-]?)?(?:{'|'.join(ROLE_WORDS.values())}|y_test)(?![a-z])"
_NAME = rf"(?P<role>{_ROLE})(?:[ _](?:{FILLER}))?"
_DOWN = re.compile(r"[↓▼⬇]|row|vertical|down", re.IGNORECASE)
_ARROW = r"[↓▼⬇→►▶➡⟶←]|[-=]{1,3}>|<-{1,3}"
_AXIS = r"\b(?:rows?|col(?:umn)?s?|vertical|horizontal|across|down)\b"
_IS = r"(?: ?(?:[:=→]|->| - )| (?:are|is|show|shows|represent|represents|correspond to))"
_POINTER = re.compile(f"{_ARROW}|{_AXIS}", re.IGNORECASE)
_IN_WORDS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<way>{_AXIS})(?: (?:{FILLER}))?(?:{_IS} ?| ?\()(?:the )?{_NAME}",
        rf"{_NAME}(?: ?[(=:] ?| (?:are |is )?(?:in|on|by|as|along) (?:the )?)(?P<way>{_AXIS})(?! ?[=\d])",
    )
]
_BY_ARROW = re.compile(rf"{_NAME}[ (]*(?:{_ARROW})|(?:{_ARROW})[ )]*{_ROLE}", re.IGNORECASE)
# Spark's own border round y_pred, which may stand for the two columns "y" and "pred".
_SPARK_Y = re.compile(r"\| *+y_pred[a-z]*+\|", re.IGNORECASE)
_H2O = "Confusion Matrix (Act/Pred)"


def agreed(claims: Claims) -> Side | None:
    stated = claims - {None}
    return stated.pop() if len(stated) == 1 else None


def about_rows(role: Side | None, *, heads_rows: bool) -> Side | None:
    """What the rows are, if one axis has this role."""
    return role if heads_rows else _OTHER[role]


def of_headings(row_axis: str, column_axis: str) -> Claims:
    """An arrow or a word such as "columns" in a heading counts for more than where the heading stands."""
    claims: Claims = set()
    for name, heads_rows in ((row_axis, True), (column_axis, False)):
        if _POINTER.search(name[:LONGEST_NAME]):
            claims |= _pointed(name[:LONGEST_NAME])
        elif not heads_rows or role_of(column_axis) or _names_rows(name):
            claims.add(about_rows(role_of(name), heads_rows=heads_rows))
    return claims


def of_captions(lines: Iterable[str]) -> Claims:
    """From lines such as "rows = actual" and "Predicted →", wherever they stand."""
    claims: Claims = set()
    for line in lines:
        if _H2O in line:
            claims.add("actual")
        if _SPARK_Y.match(line):
            claims |= {"actual", "predicted"}
        if len(line) > LONGEST_NAME or not _POINTER.search(line):
            continue
        # In a longer line, an arrow may lead to the classes or be part of a sentence.
        has_other_words = any(map(str.isalnum, _BY_ARROW.sub("", line)))
        claims |= _stated(line, _IN_WORDS) if has_other_words else _pointed(line)
    return claims


def is_caption(line: str) -> bool:
    return bool(of_captions([line])) or "confusion matrix" in line.lower()


def _pointed(text: str) -> Claims:
    return _stated(text, _IN_WORDS) or _stated(text, [_BY_ARROW])


def _stated(text: str, patterns: list[re.Pattern[str]]) -> Claims:
    """Nothing, unless every role that the text names is given its direction."""
    for pattern in patterns:
        if re.search(_ROLE, pattern.sub("", text), re.IGNORECASE):
            continue
        claims: Claims = set()
        for found in pattern.finditer(text):
            role = role_of(re.findall(_ROLE, found[0], re.IGNORECASE)[0])
            claims.add(about_rows(role, heads_rows=_DOWN.search(found[0]) is not None))
        return claims
    return set()


def split_corner(corner: str) -> tuple[str, str] | None:
    """The names of the rows and of the columns, from a corner cell that is more than the name of one."""
    corner = corner[:LONGEST_NAME]
    if _POINTER.search(corner.replace("_", " ")):
        return corner, ""
    names = re.split(r"\\+|/| vs?\.? ", corner)
    if len(names) == 2:
        return names[0], names[1]
    # Spark joins the two names with an underscore.
    for joint in re.finditer("_", corner):
        down, across = corner[: joint.start()], corner[joint.end() :]
        if {role_of(down), role_of(across)} == {"actual", "predicted"}:
            return down, across
    return None


def _names_rows(corner: str) -> bool:
    """Whether a corner cell, with no heading over the columns, can only be the name of the rows."""
    if corner.lower().endswith((":", " as", ">")):  # it may introduce the classes on its right
        return False
    # Spark heads the rows of "churn" and the columns of "prediction" with churn_prediction.
    first, *rest = corner.split("_")
    is_usual = plain_name(corner) in usual_names("actual") | usual_names("predicted")
    return not rest or is_usual or role_of(first) is not None
