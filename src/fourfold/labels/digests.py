"""Free-text answers may quote anything, so a file that is shared holds only their hashes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from fourfold.spelling import NA_WORDS, Key, caseless, key_as_typed, key_of

LONGEST_SHOWN = 40  # characters of an answer that is no class


@dataclass(frozen=True, slots=True)
class Digest:
    """Stands for an answer. The same text always gives the same one."""

    exact: str  # of the tidied text
    loose: str  # of the same without its letter case, or of the number that it spells
    finding: str = ""  # with answers="find", which class the text named

    @classmethod
    def of(cls, answer: Any) -> Digest:
        return cls(hashed(key_as_typed(answer)), hashed(caseless(key_of(answer))))

    def without_finding(self) -> Digest:
        return Digest(self.exact, self.loose)

    def __str__(self) -> str:
        return f"(answer {self.exact[:10]})"


def shown(key: Key) -> Any:
    """What a report calls a key."""
    return str(key) if type(key) is Digest else key


def hashed(key: Key) -> str:
    from hashlib import sha256

    return sha256(str(key).encode(errors="backslashreplace")).hexdigest()[:32]


def private_answers(answers: Iterable[Any], classes: Iterable[Any], listed: bool) -> dict[Any, Digest]:
    """A digest for each answer that is no spelling of a class: all with `labels=`, and else the long ones."""
    if not listed:
        answers = [each for each in answers if isinstance(each, str | bytes) and len(each) > LONGEST_SHOWN]
        if not answers:
            return {}
    public = {caseless(key_of(name)) for name in classes} | NA_WORDS | {None, ()}  # () marks a missing list
    found = {}
    for answer in answers:
        key = key_of(answer)
        is_long = isinstance(key, str) and len(key) > LONGEST_SHOWN
        if (listed or is_long) and caseless(key) not in public and not isinstance(key, Digest):
            found[answer] = Digest.of(answer)
    return found


def revealed(digests: Collection[Digest], exact: Iterable[Key], loose: Iterable[Key]) -> dict[Key, Key]:
    """The key behind each digest that is one of `exact`, or another spelling of one of `loose`."""
    by_exact = {Digest.of(key).exact: key for key in exact}
    by_loose: dict[str, list[Key]] = {}
    for key in loose:
        by_loose.setdefault(Digest.of(key).loose, []).append(key)
    found: dict[Key, Key] = {}
    for digest in digests:
        if digest.exact in by_exact:
            found[digest] = by_exact[digest.exact]
        elif len(alike := by_loose.get(digest.loose, [])) == 1:
            found[digest] = alike[0]
    return found
