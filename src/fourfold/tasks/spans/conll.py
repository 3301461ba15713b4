"""CoNLL files: a line for each token, and a blank one after each sentence."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from fourfold.arrays import Ints
from fourfold.errors import InputError
from fourfold.inputs.coded import encode
from fourfold.inputs.names import plain_name, position_of, usual_columns, usual_names
from fourfold.inputs.roles import Role
from fourfold.inputs.spool import Spool
from fourfold.tasks.spans.sequences import Sequences
from fourfold.wording import counted, quote

TAG_COLUMNS = ("ner_tags", "tags", "tag", "ner", "entities", "spans")  # besides the usual names
_HEADINGS = usual_names("actual") | usual_names("predicted") | {*map(plain_name, TAG_COLUMNS)}
_METADATA = re.compile(r"#\s*[\w.-]+\s+=(\s|$)")
_SEVERAL_TAGS = re.compile(r"""\t"?\[?(['"]*(O|[BIESLU]-[^\s,]+?)['"]*[, ] ?){2}""")
_FIRST_LINES = 1000
_DOCUMENT = "-DOCSTART-"


@dataclass
class Conll:
    name: str
    tokens: list[list[str]]  # each one's fields
    lengths: Ints
    lines: Ints  # the number of each token's line
    header: list[str] | None

    @classmethod
    def read(cls, spool: Spool) -> Conll | None:
        """None for a table that has a whole sentence in each row."""
        spool.to_utf8(whole=True)
        with spool.path.open(encoding="utf-8-sig") as file:
            lines = file.read().split("\n")
        has_tabs = 2 * sum("\t" in line.strip() for line in lines[:_FIRST_LINES]) > sum(
            map(bool, lines[:_FIRST_LINES])
        )
        if has_tabs and any(map(_SEVERAL_TAGS.search, lines[:_FIRST_LINES])):
            return None
        fields = [_fields(line, has_tabs) for line in lines]
        widths = Counter(map(len, filter(None, fields)))
        if not widths:
            raise InputError(f"{quote(spool.name)} is empty.")
        width = widths.most_common(1)[0][0]
        numbers = np.array(
            [number for number, own in enumerate(fields) if own and _is_token(own, lines[number], width)], int
        )
        tokens = [fields[number] for number in numbers.tolist()]
        if (odd := next((at for at, own in enumerate(tokens) if len(own) != width), None)) is not None:
            raise InputError(
                f"Line {numbers[odd] + 1:,} of {quote(spool.name)} has "
                f"{counted(len(tokens[odd]), 'column')}, but most have {width:,}: "
                f"{quote(lines[numbers[odd]])}."
            )
        header = tokens[0] if tokens and _is_header(tokens[0]) else None
        if header is not None:
            tokens, numbers = tokens[1:], numbers[1:]
        # Only a blank line or a new document ends a sentence.
        breaks = np.cumsum([not own or own[0] == _DOCUMENT for own in fields])[numbers]
        return cls(spool.name, tokens, np.unique(breaks, return_counts=True)[1], numbers + 1, header)

    @property
    def width(self) -> int:
        return len(self.tokens[0]) if self.tokens else 0

    def position(self, role: Role, asked: str | int | None, usual: int) -> int:
        """Of a column that goes by its heading or by its number from 1. `usual` counts from the end."""
        if asked is None:
            named = usual_columns(self.header or (), role)
            position = (
                self.width + usual if len(named) != 1 or not self.header else self.header.index(named[0])
            )
        elif self.header is not None and not str(asked).isdecimal():
            position = position_of(self.header, str(asked), role.option)
        else:
            position = int(asked) - 1 if str(asked).isdecimal() else -1
        if not 0 <= position < self.width:
            raise InputError(
                f"{quote(self.name)} has {counted(self.width, 'column')}, and none for `{role.option}=`. A "
                "CoNLL file ends each line with the actual and the predicted tag. Other columns go by their "
                "numbers from 1."
            )
        return position

    def column_name(self, position: int) -> str:
        return str(position + 1) if self.header is None else self.header[position]

    def sequences(self, position: int) -> Sequences:
        tags = encode([fields[position] for fields in self.tokens])
        return Sequences(tags, self.lengths, lines=self.lines)


def _fields(line: str, has_tabs: bool) -> list[str]:
    """Only spaces and tabs part them, since a token may be any other blank."""
    if has_tabs:
        return line.rstrip(" \t").split("\t") if line.strip(" \t") else []
    fields = line.replace("\t", " ").split(" ")
    return [*filter(None, fields)] if "" in fields else fields


def _is_header(fields: list[str]) -> bool:
    """The first token may be a word such as True."""
    return any(plain_name(field) in _HEADINGS for field in fields[1:])


def _is_token(fields: list[str], line: str, width: int) -> bool:
    """A token may be # too, but then it has as many columns as the others."""
    if line[0] == "#":
        return len(fields) == width and not _METADATA.match(line)
    return not line.startswith(_DOCUMENT)
