"""How far a long read has come, for a command that shows it."""

from collections.abc import Callable
from contextvars import ContextVar
from threading import Lock

from fourfold.wording import Noun

FILE = Noun("file", "files")
watcher: ContextVar[Callable[[str], None] | None] = ContextVar("watcher", default=None)


class Progress:
    """Make it in the thread that has the watcher. Any thread may then advance it."""

    def __init__(self, noun: Noun, total: int | None) -> None:
        self._show, self._lock, self._done = watcher.get(), Lock(), 0
        self._of = noun.many if total is None else f"of {total:,} {noun.many}"

    def advance(self, steps: int = 1) -> None:
        if self._show is not None:
            with self._lock:
                self._done += steps
                self._show(f"Read {self._done:,} {self._of}")
