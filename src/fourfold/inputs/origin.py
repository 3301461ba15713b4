"""How to find a call's rows again, and tell whether they are still the same."""

import os
from typing import Any, NamedTuple

from fourfold.errors import InputError
from fourfold.inputs.request import Request
from fourfold.inputs.source import Data

type Stamp = tuple[int, int] | None


class Origin(NamedTuple):
    data: Any
    request: Request
    sheet: str | int | None = None
    encoding: str | None = None
    stamps: tuple[tuple[str, Stamp], ...] = ()  # of each file, from before it was read
    id: str | None = None  # the column by which files were matched


def stamps_of(data: Data) -> tuple[tuple[str, Stamp], ...]:
    """Take them before the rows are read, so that a change during the reading shows too."""
    sources = data.files.sources if data.files else []
    paths = [os.path.abspath(each) if isinstance(each, str) and each != "-" else "" for each in sources]
    return tuple((path, stamp(path)) for path in paths)


def stamp(path: str) -> Stamp:
    """A file's size and time of change; None for what cannot be read twice."""
    if not os.path.isfile(path):
        return None
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


class ChangedError(InputError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what} has changed since it was evaluated, so its rows may not fit. Evaluate it again."
        )
