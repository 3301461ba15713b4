"""`answers="find"`: the one class that a free text names, as whole words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from fourfold.errors import InputError
from fourfold.labels.digests import Digest, hashed
from fourfold.options import Options
from fourfold.spelling import NA_WORDS, TRUTH, caseless, key_as_typed, key_of, plain, tidy

type Phrase = tuple[str, ...]

_JOINER = re.compile(r"[-_](?<=[^\W_].)(?=[^\W_])")  # card_lost, card-lost and card lost are one phrase
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, in which each character counts as a word
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"-?\d+(?:[.,]\d+)*(?!{_LETTER})|{_LETTER}+(?:['\u2019]{_LETTER}+)*|\S")


def _words(text: str) -> Phrase:
    """A single letter keeps its case, or the article in "a guess" would be the class A."""
    return tuple(word.casefold() if len(word) > 1 else word for word in _WORD.findall(_JOINER.sub(" ", text)))


@dataclass
class Finder:
    classes: list[Any]
    meanings: dict[Phrase, Any]  # None for a phrase that several classes share

    @classmethod
    def of(cls, actual: Iterable[Any], options: Options) -> Finder:
        """For the classes in `labels=` or else among the actual values, and for the answers that abstain."""
        no_class = {None, *(caseless(key_of(value)) for value in options.ignore or ())}
        no_class |= NA_WORDS if options.na == "missing" else set()
        classes = [plain(each) for each in options.listed or actual if caseless(key_of(each)) not in no_class]
        classes += [each for each in options.abstain or () if key_of(each) is not None]
        same = key_as_typed if options.case == "keep" else lambda name: caseless(key_of(name))
        meanings: dict[Phrase, Any] = {}
        for name in sorted(classes, key=str):
            for text in _spellings(name):
                earlier = meanings.setdefault(_words(text), name)
                if earlier is not None and same(earlier) != same(name):
                    meanings[_words(text)] = None
        return cls(classes, dict(sorted(meanings.items())))

    def class_in(self, text: str) -> Any:
        """None unless there is exactly one. Of card and card lost, the longer that fits is taken."""
        words, found, end = _words(text), [], 0
        for start in (at for at, word in enumerate(words) if word in self._lengths):
            phrases = (words[start : start + length] for length in self._lengths[words[start]])
            if start >= end and (phrase := next(filter(self.meanings.__contains__, phrases), None)):
                found.append(self.meanings[phrase])
                end = start + len(phrase)
        return found[0] if len({*map(key_as_typed, found)}) == 1 else None

    def with_finding(self, digest: Digest, answer: Any) -> Digest:
        """A hash that still tells which class its text named. The number is that of the class's phrase."""
        name = self.class_in(tidy(answer)) if isinstance(answer, str) else None
        return replace(digest, finding=f"{self._fingerprint}:{self._numbers.get(name, '')}")

    def class_behind(self, digest: Digest) -> Any:
        fingerprint, _, number = digest.finding.partition(":")
        if fingerprint != self._fingerprint:
            raise InputError(
                "A saved result keeps free text only as hashes, and that was not searched for these very "
                'classes. Evaluate the rows again with `answers="find"`, and list all classes in `labels=`.'
            )
        return self._names.get(number)

    @cached_property
    def _lengths(self) -> dict[str, list[int]]:
        """Of the phrases that start with each word, the longest first."""
        lengths: dict[str, set[int]] = {}
        for phrase in filter(None, self.meanings):
            lengths.setdefault(phrase[0], set()).add(len(phrase))
        return {word: sorted(each, reverse=True) for word, each in lengths.items()}

    @cached_property
    def _names(self) -> dict[str, Any]:
        return {str(number): name for number, name in enumerate(self.meanings.values()) if name is not None}

    @cached_property
    def _numbers(self) -> dict[Any, str]:
        return {name: number for number, name in self._names.items()}

    @cached_property
    def _fingerprint(self) -> str:
        return hashed(repr(list(self.meanings)))[:12]


def _spellings(name: Any) -> set[str]:
    text = tidy(str(name))
    return {text} if text.lower() in TRUTH else {text, str(key_of(name))}
