"""YOLO's folders: a text file for each image, with a line for each box.

A line has the class's number, the box's centre, its width and height, and for a prediction its score.
"""

from pathlib import Path

import numpy as np

from fourfold.errors import InputError
from fourfold.inputs.coded import encode
from fourfold.inputs.progress import FILE, Progress
from fourfold.tasks.boxes.box_set import BoxSet
from fourfold.tasks.units.names import files_by_name
from fourfold.wording import quote

_CLASSES = "classes"  # the file in which labelling programs list the names
_LINE = "class, centre x, centre y, width and height"


def label_files(folder: Path) -> dict[str, Path]:
    return {name: path for name, path in files_by_name(folder, (".txt",)).items() if path.stem != _CLASSES}


def class_names(folder: Path) -> dict[int, str]:
    path = folder / f"{_CLASSES}.txt"
    return (
        dict(enumerate(line.strip() for line in _text(path).strip().splitlines())) if path.is_file() else {}
    )


def of_files(files: dict[str, Path], option: str) -> BoxSet:
    progress, paths = Progress(FILE, len(files)), list(files.values())
    lines: list[list[str]] = []
    lengths = []
    for path in paths:
        own = [fields for line in _text(path).splitlines() if (fields := line.split())]
        lines += own
        lengths.append(len(own))
        progress.advance()
    width = 6 if option == "predicted" and lines and len(lines[0]) == 6 else 5
    table = _as_table(lines, width)
    if table is None:
        raise next(filter(None, (_fault_in(path, width, option) for path in paths)))
    label, x, y, across, down, *scores = table.T
    corners = np.array([x - across / 2, y - down / 2, x + across / 2, y + down / 2])
    image = np.arange(len(paths)).repeat(lengths)
    labels = encode(label.astype(np.int64))
    return BoxSet(option, list(files), image, corners, labels, next(iter(scores), None), form="yolo").check()


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"{quote(path)} cannot be read: {getattr(error, 'strerror', 'it is not UTF-8 text')}."
        ) from None


def _as_table(lines: list[list[str]], width: int) -> np.ndarray | None:
    """None unless each line is so many numbers, of which the first is a class's."""
    try:
        table = np.array(lines, float).reshape(len(lines), width)
    except ValueError:
        return None
    label = table[:, 0]
    return table if ((label >= 0) & (label < 1 << 31) & (label == np.floor(label))).all() else None


def _fault_in(path: Path, width: int, option: str) -> InputError | None:
    for number, line in enumerate(_text(path).splitlines(), 1):
        if line.strip() and _as_table([line.split()], width) is None:
            expected = (
                _LINE if option == "actual" else f"{_LINE}, with a score after them in all lines or in none"
            )
            return InputError(
                f"Line {number:,} of {quote(path)} is {quote(line.strip())}, but a line of `{option}=` has a "
                f"box's {expected}. Polygons and rotated boxes are not read."
            )
    return None
