"""The classes of entities and boxes. They are settled on reading, since a match depends on them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from fourfold.arrays import Ints
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.options import FIND, Options
from fourfold.spelling import Key, caseless, key_as_typed, key_of
from fourfold.wording import listing, quote

NOTHING = 0  # the code of None, which stands for no entity or box


class Naming:
    """Gives both sides' classes their codes in one list of `values`."""

    def __init__(self, options: Options, listed: Sequence[Any] | None) -> None:
        """`listed` has the classes that `labels=` names."""
        if options.answers == FIND:
            raise InputError('`answers="find"` is for free text. Say what each answer stands for.')
        self._answers = _by_key(options.answers if isinstance(options.answers, dict) else {})
        self._names, self._case = _by_key(options.names_of_codes), options.case
        self._listed = None if listed is None else {*map(key_as_typed, listed)}
        self._known = None if listed is None else {*map(self.identity, listed)}
        self._codes: dict[Key, int] = {None: NOTHING}

    @property
    def values(self) -> list[Key]:
        return list(self._codes)

    def meaning(self, value: Any, is_answer: bool, names: Mapping[Key, Any] | None = None) -> Any:
        """After `answers=`, and with a name in place of a code. `names` are a file's own."""
        if is_answer:
            value = self._answers.get(key_of(value), value)
        key = key_of(value)
        own = (names or {}).get(key, value)
        # A list in `labels=` counts from 0, but where it has a file's own names, it only sets their order.
        if key in (names or {}) and self.identity(own) in (self._known or ()):
            return own
        return self._names.get(key, own)

    def translates(self, answer: Any) -> bool:
        return key_of(answer) in self._answers

    def identity(self, name: Any) -> Key:
        """It is the same for the spellings that the input rules will take for one class."""
        key = key_as_typed(name)
        if not isinstance(key, str) or self._case == "keep" or (len(key) == 1 and self._case != "merge"):
            return key
        twins = [each for each in self._listed or () if caseless(each) == caseless(key)]
        return key if len(twins) > 1 else caseless(key)

    def codes(self, names: Iterable[Any]) -> Ints:
        return np.array(
            [self._codes.setdefault(key_as_typed(name), len(self._codes)) for name in names], np.int32
        )

    def identities(self) -> Ints:
        """For each code, a number that it shares with the other spellings of its class."""
        numbers: dict[Key, int] = {}
        return np.array(
            [numbers.setdefault(self.identity(each), len(numbers)) for each in self._codes], np.int32
        )

    def refuse_unlisted(self, codes: Ints, option: str, place: Callable[[int], str]) -> None:
        """`place` says where each of the codes is."""
        if self._known is None:
            return
        outside = {
            each for each in self._codes if each is not None and self.identity(each) not in self._known
        }
        if outside and (found := Coded(self.values, codes).holds(outside)).any():
            first = int(found.argmax())
            remedy = "List it there" + (
                ", or say what it stands for with `answers=`" if option != "actual" else ""
            )
            raise InputError(
                f"`{option}=` has {quote(self.values[codes[first]])} in {place(first)}, but `labels=` has "
                f"only {listing(sorted(self._listed or (), key=str))}. {remedy}."
            )


def _by_key(meanings: Mapping[Any, Any]) -> dict[Key, Any]:
    return {key_of(value): meaning for value, meaning in meanings.items()}
