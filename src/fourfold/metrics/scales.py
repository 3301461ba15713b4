"""Published words for a metric's values. Each is a convention, and is always shown as one."""

from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Scale:
    """`words` has one more item than `limits`. A value on a limit gets the word above it, unless `closed`."""

    source: str
    subject: str
    limits: tuple[float, ...]
    words: tuple[str, ...]
    closed: tuple[float, ...] = ()

    def word(self, value: float) -> str:
        value = round(value, 12)  # rounding error must not decide a value on a limit
        return self.words[sum(value > at if at in self.closed else value >= at for at in self.limits)]

    def bands(self) -> list[tuple[str, float | None, float | None]]:
        edges = pairwise([None, *self.limits, None])
        return [(word, low, high) for word, (low, high) in zip(self.words, edges, strict=True)]
