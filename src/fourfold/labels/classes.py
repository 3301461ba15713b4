"""The classes of an evaluation: their names, their order, and which one is positive."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from fourfold.errors import InputError
from fourfold.labels.digests import Digest
from fourfold.spelling import Key, answer_pair, caseless, key_as_typed, key_of, keys_of, shared_start
from fourfold.wording import ROW, Noun, listing, quote

_MOST_LISTED = 20


@dataclass
class Classes:
    """The position after the last label stands for `(other)`: an answer that is none of the classes."""

    labels: list[Any]
    keys: list[Key]
    positive: int | None = None
    ordered: bool = False  # whether the order is a scale, and not merely alphabetical
    listed: bool = False  # whether averages also run over the classes that are only predicted
    strays: frozenset[int] = frozenset()  # the positions of answers that have a column but are no class
    background: frozenset[int] = frozenset()  # those of the classes that no average runs over
    codes: dict[Key, int] = field(default_factory=dict)  # the class of each code in `labels=`
    nothing: int | None = None  # the background, if it stands for no entity or box at all
    noun: Noun = ROW  # what they are the classes of

    @property
    def proper(self) -> list[Any]:
        """The labels without the strays, and without a background that stands for nothing."""
        others = self.strays | {self.nothing}
        return [label for position, label in enumerate(self.labels) if position not in others]

    @cached_property
    def positions(self) -> dict[Key, int]:
        return {key: position for position, key in enumerate(self.keys)}

    @cached_property
    def other(self) -> str:
        name = "(other)"
        while name in self.keys:
            name = f"({name})"
        return name

    def answer_position(self, label: Any, option: str) -> int:
        """Like `position`, but the answer `(other)` is known too. It comes after the classes."""
        is_other = isinstance(label, str) and label == self.other
        return len(self.labels) if is_other else self.position(label, option)

    def find(self, label: Any) -> int | None:
        """The class that a label names, when it is read as a cell would be."""
        for key in key_as_typed(label), key_of(label):
            if key in self.positions:
                return self.positions[key]
        if key in self.codes:
            return self.codes[key]
        alike = self._by_caseless_key.get(caseless(key), [])
        if len(alike) == 1 and len(key) > 1:
            return alike[0]
        if key in self._by_text:
            return self._by_text[key]
        return self.positions.get(Digest.of(label)) if self._by_text else None

    def stripped(self, names: Sequence[str]) -> list[str]:
        """Score columns' names without what they all start with, such as p_, unless they are classes."""
        if any(self.find(name) is not None for name in names):
            return list(names)
        shared = re.sub(r"[^\W_]*$", "", shared_start(names))
        return [name[len(shared) :] for name in names]

    @cached_property
    def _by_text(self) -> dict[str, int]:
        """Dates, digests and the like, which a column's name or a command can only spell."""
        return {str(key): at for at, key in enumerate(self.keys) if not isinstance(key, str | int | float)}

    @cached_property
    def _by_caseless_key(self) -> dict[Key, list[int]]:
        families: dict[Key, list[int]] = {}
        for position, key in enumerate(self.keys):
            families.setdefault(caseless(key), []).append(position)
        return families

    def position(self, label: Any, option: str) -> int:
        found = self.find(label)
        if found is None:
            raise InputError(
                f"{option} names {quote(label)}, which is not a class. "
                f"The classes are {listing(self.labels, _MOST_LISTED)}."
            )
        return found

    def against_rest(self) -> tuple[Classes, list[int]]:
        """The rest and the positive class, and where each present class goes."""
        assert self.positive is not None
        label, rest = self.labels[self.positive], f"not {self.labels[self.positive]}"
        two = Classes([rest, label], [rest, self.keys[self.positive]], 1, ordered=True)
        return two, [int(position == self.positive) for position in range(len(self.labels))]

    def collapse(self, mapping: Mapping[Any, Any], positive: Any) -> tuple[Classes, list[int]]:
        """The merged classes, and where each present class goes."""
        targets: dict[int, Any] = {}
        for old, new in merges_in(mapping):
            if key_of(new) is None:
                raise InputError(f"`collapse` needs a name for the class that {quote(old)} goes into.")
            if targets.setdefault(self.position(old, "`collapse`"), new) != new:
                raise InputError(f"`collapse` puts {quote(old)} into two classes.")
        renamed = [targets.get(position, label) for position, label in enumerate(self.labels)]
        keys = keys_of(renamed)
        labels = dict(zip(keys, renamed, strict=True))
        proper = {key for at, key in enumerate(keys) if at in targets or at not in self.strays}
        if positive is None and self.positive is not None:
            positive = renamed[self.positive]
        elif positive is None and (pair := answer_pair(list(proper))) and pair[1] in proper:
            positive = labels[pair[1]]
        if positive is not None:
            every = Classes(list(labels.values()), list(labels))
            proper.add(every.keys[every.position(positive, "`positive=`")])
            if len(proper) == 2:  # then any other answer is wrong, as it is without merging
                labels = {key: label for key, label in labels.items() if key in proper}

        strays = frozenset(at for at, key in enumerate(labels) if key not in proper)
        merged = Classes(
            list(labels.values()), list(labels), listed=self.listed, strays=strays, noun=self.noun
        )
        moves = [merged.positions.get(key, len(labels)) for key in keys]
        if self.nothing is not None:
            merged.nothing = moves[self.nothing]
            if moves.count(merged.nothing) > 1:
                raise InputError("The background stands for what is not there, so it merges with no class.")
        foreground = {new for old, new in enumerate(moves) if old not in self.background}
        merged.background = frozenset(moves) - foreground - {len(labels)}
        merged.ordered = self.ordered and moves == sorted(moves)
        merged.positive = None if positive is None else merged.position(positive, "`positive=`")
        return merged, moves


def merges_in(mapping: Mapping[Any, Any]) -> Iterator[tuple[Any, Any]]:
    """Each old class with its new one, from {"pet": ["cat", "dog"]} or {"cat": "pet", "dog": "pet"}."""
    for name, value in mapping.items():
        if isinstance(value, list | tuple | set | frozenset | range):
            yield from ((member, name) for member in value)
        else:
            yield name, value
