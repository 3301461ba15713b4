"""What images and sentences are called, and pairing the actual ones with the predicted ones by name."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fourfold.errors import InputError
from fourfold.inputs.source import Data
from fourfold.wording import Noun, counted, listing, quote

IMAGE, SENTENCE = Noun("image", "images"), Noun("sentence", "sentences")


class UnitNames(NamedTuple):
    noun: Noun
    names: Sequence[Any]  # a range if they have none

    @property
    def are_given(self) -> bool:
        return not isinstance(self.names, range)

    def place(self, index: int) -> str:
        """For a message."""
        if self.are_given:
            return f"{self.noun.one} {quote(self.names[index])}"
        return f"{self.noun.one} {index:,} (counting from 0)"


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def existing(path: Any) -> Path:
    found = Path(path).expanduser()
    if not found.exists():
        raise InputError(f"There is no file or folder {quote(path)}.")
    return found


def full_paths(data: Data, *sides: Any) -> tuple[str, ...] | None:
    """Of the sides that are files or folders, and then of any table of the units."""
    paths = tuple(os.path.realpath(existing(each)) for each in sides if is_path(each))
    return (*paths, *data.files.paths) if data.files else paths or None


def files_by_name(folder: Path, extensions: Collection[str]) -> dict[str, Path]:
    """Also those in the folders below it. A name is the path from the folder, without its extension."""
    found: dict[str, Path] = {}
    for parent, folders, files in folder.walk(on_error=_refuse, follow_symlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        for path in (parent / name for name in files if not name.startswith(".")):
            if path.suffix.lower() not in extensions:
                continue
            name = path.relative_to(folder).with_suffix("").as_posix()
            if found.setdefault(name, path) is not path:
                raise InputError(f"{quote(found[name])} and {quote(path.name)} have the same name. Keep one.")
    return dict(sorted(found.items()))


def _refuse(error: OSError) -> None:
    raise InputError(f"{quote(error.filename)} cannot be read: {error.strerror}.")


def without_folders(*sides: dict[str, Path]) -> list[dict[str, Path]]:
    """By the files' own names, if those tell them apart. The sides may then be laid out in different ways."""
    stems = [{path.stem: path for path in side.values()} for side in sides]
    if any(len(own) < len(side) for own, side in zip(stems, sides, strict=True)):
        return list(sides)
    return [dict(sorted(own.items())) for own in stems]


def require_distinct(names: Sequence[Any], what: str) -> None:
    if len(set(names)) < len(names):
        raise InputError(f"{what} has {quote(Counter(names).most_common(1)[0][0])} more than once.")


def require_counterparts(names: Collection[str], others: Collection[str], own: str, other: str) -> None:
    """`own` and `other` are the options that they came in."""
    if lacking := [name for name in names if name not in others]:
        spare = [name for name in others if name not in names]
        raise InputError(
            f"`{other}=` lacks {counted(len(lacking), *IMAGE)} that `{own}=` has: {listing(lacking, 3)}."
            + (f" It has {listing(spare, 3)} instead. Images are paired by name." if spare else "")
        )
