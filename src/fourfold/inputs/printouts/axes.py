"""What a label or a heading means: a role, a total, a position or a class."""

import re
from collections.abc import Iterable, Sequence

from fourfold.inputs.names import plain_name
from fourfold.inputs.printout import Side

ROLE_WORDS: dict[Side, str] = {
    "actual": "actually|actuals?|truth|true|reference|ref|observed|obs|gold|expected|targets?|real",
    "predicted": "predictions?|predicted|predicts?|preds?|classified|estimated?|guess|fitted",
}
_JOINED = {"ytrue": "true", "ytest": "true", "groundtruth": "true", "ypred": "pred", "yhat": "pred"}
FILLER = "class(?:es)?|labels?|values?|conditions?|category|outcome|status|standard|as|y|model"
# In this order, "True (predicted)" and "Predicted true" are both the class "true".
_AFFIXES = [
    (role, re.compile(pattern.format(words), re.IGNORECASE))
    for pattern in (
        r"(.+?)[ _]\((?:{})\)",
        r"(?:{})(?:\.? (?:as|class|label)(?=[ :]))?[ :_.=]+(.+)",
        r"(.+?)[ _](?:{})",
    )
    for role, words in ROLE_WORDS.items()
]
_TOTAL = re.compile(
    r"(?:grand |row |col(?:umn)? )?(?:totals?|sums?)|(?-i:[Aa]ll)|__all__|\u03c3|\u2211"
    r"|summe|gesamt(?:ergebnis)?|total g[eé]n[eé]ral|totale|totaal|合[计計]|总计",
    re.IGNORECASE,
)  # ALL, in capitals, is a leukaemia
_POSITION = re.compile(r"\[(?:,([0-9]+)|([0-9]+),)\]")
_NUMBERED = re.compile(r"(#[0-9]+) +(.+)")
LONGEST_NAME = 200


def role_of(name: str) -> Side | None:
    """The role that an axis name states. A title that merely holds such a word states none."""
    name = name[:LONGEST_NAME].partition(",")[0].strip(" \t-─")
    name = _JOINED.get(plain_name(name).replace(".", ""), name)
    words = [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", name)]
    telling = {word: role for word in words for role in ROLE_WORDS if re.fullmatch(ROLE_WORDS[role], word)}
    if " " in name and not all(word in telling or re.fullmatch(FILLER, word) for word in words):
        return None
    roles = set(telling.values())
    return roles.pop() if len(roles) == 1 else None


def without_role(label: str) -> tuple[Side | None, str]:
    """A header such as "Predicted: yes" as its role and its class."""
    if len(label) <= LONGEST_NAME:
        for role, pattern in _AFFIXES:
            if found := pattern.fullmatch(label):
                return role, found[1]
    return None, label


def shared_role(labels: Sequence[str]) -> Side | None:
    roles = {without_role(label)[0] for label in labels}
    return roles.pop() if len(roles) == 1 else None


def is_total(label: str) -> bool:
    return _TOTAL.fullmatch(without_role(label.strip(" :()"))[1]) is not None


def are_positions(labels: Sequence[str]) -> bool:
    """Whether these are what R prints for an axis without names: [,1] or [1,]."""
    return all(map(_POSITION.fullmatch, labels))


def is_index(labels: Sequence[str]) -> bool:
    """Whether these count the rows, from 0 or from 1."""
    return any([*labels] == [str(at + start) for at in range(len(labels))] for start in (0, 1))


def numbered_names(labels: Sequence[str]) -> dict[str, str]:
    """Fourfold numbers long names, and gives them in the rows alone. Each spelling's class."""
    found = [match for label in labels if (match := _NUMBERED.fullmatch(label))]
    part = 2 if len({match[2] for match in found}) == len(found) else 0  # shortened names may collide
    return {spelling: match[part] for match in found for spelling in (match[0], match[1])}


def in_common(rows: Iterable[str], columns: Iterable[str]) -> int:
    """How many classes the two axes share."""
    return sum(not is_total(key) for key in {*map(likeness, rows)} & {*map(likeness, columns)})


def likeness(label: str) -> str:
    """A rough key that finds a header by the row labels in it. Classes are matched later, by their rules."""
    if found := _POSITION.fullmatch(label):
        return f"[{found[1] or found[2]}]"
    if found := _NUMBERED.fullmatch(label):
        return found[1]
    return without_role(label.removesuffix(":"))[1].casefold().removesuffix(".0").removesuffix(",0")
