"""The lines of a table that is drawn in text: where it starts, and how its lines split into cells."""

import re
from dataclasses import dataclass
from itertools import pairwise

from fourfold.inputs.spool import Spool

_HEAD_BYTES = 1 << 18
_HEAD_LINES = 100
_DRAWN_BARS = "│┃║┆┊╎"
_STROKE = re.compile(":?[-=─━═┄╌]+:?")
_JOINT = re.compile(r"\s*[+|│┃┆┊┌-╋╎║-╰]\s*|\s+")
_MAY_HAVE_RULE = re.compile(rb"[-=:]-[-:]|===|\xe2[\x94\x95]")  # the last is Unicode's drawing characters


def is_rule(line: str) -> bool:
    """A line of strokes and joints. A stroke must be long, since - and + may be classes."""
    pieces = _JOINT.split(line.strip())
    strokes = pieces[0 if pieces[0] else 1 : None if pieces[-1] else -1]
    return all(map(_STROKE.fullmatch, strokes)) and max(map(len, strokes), default=0) >= 3


@dataclass
class Box:
    start: int  # the number of lines above it
    has_top: bool  # whether a rule is drawn above the header
    header: str
    bar: re.Pattern[str]
    cuts: list[int]  # where the header has its bars, or the rule its gaps
    is_spaced: bool = False  # whether it has no bars

    @classmethod
    def of(cls, start: int, header: str, rule: str, *, has_top: bool) -> Box | None:
        """None unless the rule and the header both show columns."""
        is_drawn = any(bar in header for bar in _DRAWN_BARS)
        bar = re.compile(f"[{_DRAWN_BARS}]" if is_drawn else r"(?<!\\)\|")
        box = cls(start, has_top, header, bar, [found.start() for found in bar.finditer(header)])
        if not box.cuts and re.fullmatch(r"\s*[-=]{2,}( +[-=]{2,})+\s*", rule):
            gaps = [gap.end() - 1 for gap in re.finditer(r"(?<=\S) +(?=\S)", rule)]
            box = cls(start, has_top, header, re.compile(r"(?<=\S) {2,}(?=\S)"), gaps, is_spaced=True)
        names = box.cells(header) or []
        if len(names) < 2 or (box.is_spaced and not all(names[1:])):
            return None
        return box if box._fits(rule.strip()) else None

    def _fits(self, rule: str) -> bool:
        if not _JOINT.search(rule):  # it may only underline a title
            return self.has_sides and len(rule) == len(self.header.strip())
        return self.has_sides or rule[0] == "|" or not _JOINT.match(rule)  # corners need sides

    @property
    def has_sides(self) -> bool:
        indent = len(self.header) - len(self.header.lstrip())
        return self.cuts[:1] == [indent] and self.cuts[-1] == len(self.header.rstrip()) - 1

    def is_row(self, line: str) -> bool:
        """Whether a line that is not blank is meant as one, and not as a remark."""
        if self.is_spaced:
            return not line.lstrip().startswith("```")
        return bool(self.bar.match(line.lstrip()) if self.has_sides else self.bar.search(line))

    def cells(self, line: str) -> list[str] | None:
        """None if the line does not have the header's columns."""
        cells = self.bar.split(line)
        if len(cells) != len(self.cuts) + 1:  # a cell holds a bar, or between spaces it is blank
            if not self._is_aligned(line):
                return None
            cells = [line[cut + 1 : end] for cut, end in pairwise([-1, *self.cuts, len(line)])]
        cells = [cell.strip().replace("\\|", "|") for cell in cells]
        if self.has_sides:
            return None if cells[0] or cells[-1] else cells[1:-1]
        return cells

    def _is_aligned(self, line: str) -> bool:
        if self.is_spaced:  # wide characters would shift the cells unseen
            return line.isascii() and not any(line[cut : cut + 1].strip() for cut in self.cuts)
        return all(self.bar.match(line, cut) for cut in self.cuts)


def find_box(spool: Spool) -> Box | None:
    """The first header that lies under or on a rule. Without one, bars are a separator like any other."""
    head = spool.head(_HEAD_BYTES).splitlines()[:_HEAD_LINES]
    if not any(map(_MAY_HAVE_RULE.search, head)):
        return None
    texts = (line.decode("utf-8-sig", errors="replace") for line in head)
    lines = [(number, line) for number, line in enumerate(texts) if line.strip()]
    for at, ((number, first), (_, second)) in enumerate(pairwise(lines)):
        has_top = is_rule(first)
        if has_top == is_rule(second):
            continue
        header, rule = (second, first) if has_top else (first, second)
        box = Box.of(number, header, rule, has_top=has_top)
        if box and not _is_inside_other_rows(box, [line for _, line in lines[:at]]):
            return box
    return None


def _is_inside_other_rows(box: Box, above: list[str]) -> bool:
    """As when a quoted field holds a table, or a rule sets off the totals of a file with bars."""
    in_quotes = sum(line.count('"') for line in above) % 2 == 1
    return in_quotes or any(
        len(box.bar.findall(line)) == len(box.cuts) for line in above[-1:] if not box.is_spaced
    )
