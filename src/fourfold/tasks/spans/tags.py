"""From a tag for each token to entities, as the CoNLL shared tasks' scorer reads them."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fourfold.arrays import Ints, Mask
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.labels.doubts import MARKERS
from fourfold.labels.meaning import named_values
from fourfold.options import Options
from fourfold.spelling import key_as_typed
from fourfold.tasks.spans.entities import Entities
from fourfold.tasks.units.naming import NOTHING, Naming
from fourfold.wording import quote

OUTSIDE = "O"
UNTYPED = "entity"  # the type of a bare B or I
_PADDING = -100
_TAG = re.compile(r"([BIESLUM])(?:[-_](.+))?", re.IGNORECASE | re.DOTALL)
_OPENING, _CLOSING = ("B", "S", "U"), ("E", "L", "S", "U")


class Tag(NamedTuple):
    prefix: str | None  # None for a word that is no part of a tagging scheme
    type: Any  # None outside entities

    @classmethod
    def of(cls, value: Any, by_token: bool) -> Tag:
        """By token, a tag without a type is a class as it stands."""
        key = key_as_typed(value)
        if not isinstance(key, str):
            return cls(None, key)
        if key.upper() == OUTSIDE and not by_token:
            return cls(OUTSIDE, None)
        match = _TAG.fullmatch(key)
        if match is None or (by_token and not (match[2] and key[0].isupper() and key[1] == "-")):
            return cls(None, key)
        return cls(match[1].upper(), match[2] or UNTYPED)


def listed_types(options: Options) -> Sequence[Any] | None:
    """The types in `labels=`, which may list tags or types, apart from the ignored ones."""
    if options.listed is None:
        return None
    by_token, ignored = options.match == "token", named_values(options.ignore, options)
    types = dict.fromkeys(Tag.of(each, by_token).type for each in options.listed if each not in ignored)
    ordered = sorted(types.keys() - {None, *ignored}, key=list(types).index)
    return sorted(ordered, key=lambda each: each == OUTSIDE)


class TagColumn:
    """One side's tokens, end to end. Each different tag is read once."""

    def __init__(
        self, tags: Coded, option: str, options: Options, naming: Naming, place: Callable[[int], str]
    ) -> None:
        """`place` says where a token is."""
        tags, by_token = tags.used(), options.match == "token"
        parsed = [_read(value, option != "actual", by_token, naming) for value in tags.values]
        for code, tag in enumerate(parsed):
            is_class = by_token and tag.type is not None and (option, tag.type) != ("actual", _PADDING)
            if tag.prefix is None and not is_class:
                first = place(int((tags.codes == code).argmax()))
                raise _not_a_tag(tags.values[code], f"`{option}=`", first, options)
        self._codes, self._naming = tags.codes, naming
        self._labels = naming.codes(tag.type for tag in parsed)
        self._opens = np.array([tag.prefix in _OPENING for tag in parsed], bool)
        self._closes = np.array([tag.prefix in _CLOSING for tag in parsed], bool)

    def labels(self) -> Ints:
        """Each token's type."""
        return self._labels[self._codes]

    def entities(self, starts: Ints) -> Entities:
        """`starts` has each sentence's first token. An I that continues nothing starts an entity."""
        inside = np.flatnonzero((self._labels != NOTHING).take(self._codes))
        tags = self._codes[inside]
        types = self._naming.identities()[self._labels].take(tags)
        is_first: Mask = np.zeros(len(self._codes) + 1, bool)
        is_first[starts] = True
        opens = self._opens.take(tags) | is_first[inside]
        opens[1:] |= (np.diff(inside) > 1) | (types[1:] != types[:-1]) | self._closes.take(tags[:-1])
        opens[:1] = True
        first = np.flatnonzero(opens)
        start, end = inside[first], inside[np.append(first[1:], len(inside))[: len(first)] - 1] + 1
        return Entities(starts.searchsorted(start, "right") - 1, start, end, self._labels[tags[first]])


def _read(value: Any, is_answer: bool, by_token: bool, naming: Naming) -> Tag:
    """`answers=` may translate a whole tag, or else its type."""
    tag = Tag.of(naming.meaning(value, is_answer), by_token)
    if is_answer and tag.type is not None and not naming.translates(value) and naming.translates(tag.type):
        tag = tag._replace(type=naming.meaning(tag.type, is_answer))
    return tag._replace(type=None) if tag.type == OUTSIDE and not by_token else tag


def _not_a_tag(value: Any, title: str, place: str, options: Options) -> InputError:
    key = key_as_typed(value)
    if key is None:
        return InputError(f"{title} has no tag for a token of {place}.")
    problem = f"{title} has {quote(key)} in {place}"
    if key in MARKERS and title == "`actual=`":
        return InputError(
            f"{problem}. If that marks padding or parts of words, leave it out with `ignore=`.",
            {"ignore": [*(options.ignore or ()), key]},
        )
    if not isinstance(key, str):
        return InputError(
            f"{problem}, and `labels=` must give each number its tag, as a model's id2label does."
        )
    return InputError(
        f"{problem}, which is no tag such as O, B-PER or I-PER. For tags that mark no entities, such as "
        'parts of speech, set `match="token"`. Tokens to leave out go in `ignore=`.'
    )
