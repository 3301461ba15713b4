"""A list for each sentence, of tags or of offsets, from any container."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from fourfold.arrays import Ints, Mask
from fourfold.containers import from_tensor, is_tensor
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded, encode
from fourfold.inputs.vectors import as_labels
from fourfold.tasks.multilabel.text import split_cells
from fourfold.tasks.units.names import SENTENCE, UnitNames
from fourfold.wording import listing, quote

_LISTS = (list, tuple, np.ndarray)
_LABEL_FIELDS = ("label", "entity_group", "type", "entity", "labels")
_LAST_OFFSET = 1 << 31


class Sequences(NamedTuple):
    """The sentences' items, end to end."""

    labels: Coded  # tags, or the types of entities
    lengths: Ints
    offsets: Ints | None = None  # of entities, shaped (entity, start or end)
    lines: Ints | None = None  # of the tokens in a CoNLL file

    @property
    def starts(self) -> Ints:
        starts: Ints = self.lengths.cumsum() - self.lengths
        return starts

    @property
    def sentences(self) -> Ints:
        """Of each item."""
        return np.arange(len(self.lengths)).repeat(self.lengths)

    def place(self, item: int) -> str:
        if self.lines is not None:
            return f"line {self.lines[item]:,}"
        return sentence_at(int(self.lengths.cumsum().searchsorted(item, "right")))

    def sentence_place(self, sentence: int) -> str:
        return (
            sentence_at(sentence)
            if self.lines is None
            else f"the sentence from {self.place(self.starts[sentence])}"
        )

    def take(self, is_kept: Mask) -> Sequences:
        """Some of the tokens."""
        kept_before = np.append(0, is_kept.cumsum())
        lengths = np.diff(kept_before[self.lengths.cumsum()], prepend=0)
        lines = None if self.lines is None else self.lines[is_kept]
        return Sequences(Coded(self.labels.values, self.labels.codes[is_kept]), lengths, None, lines)


def as_sequences(column: Any, title: str, is_text: bool = False) -> Sequences:
    """In a table's cells, a list may be written as text."""
    column = from_tensor(column)
    if len(getattr(column, "shape", ())) == 2:
        padded = np.asarray(column)
        return Sequences(as_labels(padded.ravel(), title), np.full(len(padded), padded.shape[1]))
    if len(getattr(column, "shape", ())) > 2:
        raise InputError(
            f"{title} has the shape {tuple(column.shape)}, but needs a tag for each token. Scores shaped "
            "(sentence, token, tag) go in `score=`."
        )
    rows = _rows_of(column, title)
    if is_text and all(row is None or isinstance(row, str) for row in rows):
        lists = split_cells({title: encode(rows)}, None if _is_bracketed(rows) else " ")[0][title]
        if lists.lacks_list.any():
            raise InputError(f"{title} has no list in {sentence_at(int(lists.lacks_list.argmax()))}.")
        if not any(isinstance(value, list | dict) for value in lists.items.values):
            return Sequences(lists.items, lists.lengths)
    _require_lists(rows, title)
    lengths = np.fromiter(map(len, rows), np.intp, len(rows))
    if rows and all(type(row) is np.ndarray and row.ndim == 1 and row.dtype.kind in "iu" for row in rows):
        return Sequences(encode(np.concatenate(rows)), lengths)
    items = list(chain.from_iterable(rows))
    if items and isinstance(items[0], (*_LISTS, Mapping)):
        return _of_offsets(items, lengths, title)
    return Sequences(as_labels(items, title), lengths)


def top_tags(scores: Any, columns: Sequence[Any] | None) -> Sequences:
    """From scores shaped (sentence, token, tag), or a list with (token, tag) for each sentence."""
    is_padded = len(getattr(scores, "shape", ())) == 3
    tops = [
        _top(each, number)
        for number, each in enumerate([scores] if is_padded else _rows_of(scores, "`score=`"))
    ]
    widths = {width for _, width in tops if width}
    if len(widths) > 1 or (columns is not None and widths - {len(columns)}):
        named = "" if columns is None else f", but `labels=` names {len(columns):,}"
        raise InputError(f"`score=` has {listing(sorted(widths))} tags{named}.")
    found = as_sequences(tops[0][0] if is_padded else [top for top, _ in tops], "`score=`")
    used = found.labels.used()
    values = [None if top < 0 else top if columns is None else columns[top] for top in used.values]
    return found._replace(labels=Coded(values, used.codes))


def _top(scores: Any, sentence: int) -> tuple[Ints, int]:
    """A tensor is reduced before it is copied. A token that has NaN gets -1."""
    scores = scores.detach() if is_tensor(scores) else np.asarray(scores)
    if not len(scores):
        return np.zeros(0, int), 0
    if scores.ndim < 2 or (isinstance(scores, np.ndarray) and scores.dtype.kind not in "biuf"):
        raise InputError(
            f"`score=` needs a score for each token and tag, which {sentence_at(sentence)} lacks."
        )
    return np.where(
        from_tensor((scores != scores).any(-1)), -1, from_tensor(scores.argmax(-1))
    ), scores.shape[-1]


def sentence_at(sentence: int) -> str:
    return UnitNames(SENTENCE, range(0)).place(sentence)


def _rows_of(column: Any, title: str) -> list[Any]:
    if isinstance(column, str | bytes | Mapping | Set) or not isinstance(column, Iterable):
        raise InputError(f"{title} must have a list for each sentence, not {quote(column)}.")
    for method in "to_pylist", "to_list":  # of Arrow, and of Polars and pandas
        if hasattr(column, method):
            return list(getattr(column, method)())
    rows = list(column)
    return [*map(from_tensor, rows)] if rows and is_tensor(rows[0]) and rows[0].ndim == 1 else rows


def _is_bracketed(cells: list[Any]) -> bool:
    return any(cell and cell.lstrip().startswith("[") and cell.rstrip().endswith("]") for cell in cells[:1])


def _require_lists(rows: list[Any], title: str) -> None:
    if not all(issubclass(kind, (*_LISTS, Set)) for kind in set(map(type, rows))):
        number, row = next(each for each in enumerate(rows) if not isinstance(each[1], (*_LISTS, Set)))
        raise InputError(
            f"{title} has {quote(row)} for {sentence_at(number)}, but each sentence needs a list of tags or "
            "of (start, end, label). Put a single sentence in a list of its own."
        )


def _of_offsets(items: list[Any], lengths: Ints, title: str) -> Sequences:
    spans = [*map(_offsets_in, items)]
    if None in spans:
        at = spans.index(None)
        raise InputError(
            f"{title} has {quote(items[at])} in {Sequences(encode([]), lengths).place(at)}. An entity is "
            "(start, end, label), or a record with those names. It ends just before `end`, which is past "
            "`start`."
        )
    starts, ends, labels = zip(*filter(None, spans), strict=True)
    return Sequences(as_labels(labels, title), lengths, np.column_stack([starts, ends]).astype(np.int64))


def _offsets_in(item: Any) -> tuple[int, int, Any] | None:
    if isinstance(item, Mapping):
        label = next((item[name] for name in _LABEL_FIELDS if name in item), None)
        # Label Studio gives each entity a list of labels.
        item = (
            item.get("start"),
            item.get("end"),
            label[0] if isinstance(label, list) and len(label) == 1 else label,
        )
    if not isinstance(item, _LISTS) or len(item) != 3:
        return None
    start, end, label = item
    are_whole = type(start) is type(end) is int or (isinstance(start, Integral) and isinstance(end, Integral))
    if (
        not (are_whole and 0 <= start < end < _LAST_OFFSET)
        or label is None
        or isinstance(label, (*_LISTS, Mapping))
    ):
        return None
    return start, end, label
