"""From two sequences for each sentence to the entries of the summary."""

import numpy as np

from fourfold.arrays import Ints
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.roles import ACTUAL, COUNT, DETAIL, PREDICTED
from fourfold.inputs.rows import Rows
from fourfold.labels.meaning import named_values
from fourfold.options import Options
from fourfold.summaries.keys import sum_cells
from fourfold.tasks.spans.entities import (
    DETAILS,
    EMPTY,
    IGNORED_ENTITIES,
    IGNORED_TOKENS,
    RIGHT,
    Entities,
    Entries,
    joined,
    match_entities,
)
from fourfold.tasks.spans.sequences import Sequences
from fourfold.tasks.spans.tags import OUTSIDE, Tag, TagColumn, listed_types
from fourfold.tasks.units.columns import UnitColumns
from fourfold.tasks.units.naming import NOTHING, Naming
from fourfold.wording import counted


def rows_of_sentences(
    actual: Sequences, predicted: Sequences, columns: UnitColumns, options: Options
) -> Rows:
    sentences = len(actual.lengths)
    if len(predicted.lengths) != sentences:
        raise InputError(
            f"`actual=` has {counted(sentences, 'sentence')}, but the predictions have "
            f"{len(predicted.lengths):,}."
        )
    reader = _Reader(options, sentences)
    if actual.offsets is None and predicted.offsets is None:
        entries, counts = reader.of_tags(actual, predicted)
    else:
        entries, counts = reader.of_offsets(actual, predicted)
    # An entry that is in no cell counts what was ignored, or keeps a sentence that has nothing else.
    is_empty = np.bincount(entries.sentence, minlength=sentences) == 0
    for detail, amounts in (reader.ignored | {EMPTY: is_empty}).items():
        own = np.flatnonzero(amounts)
        nothing = np.full(len(own), NOTHING)
        entries = joined(entries, Entries(own, nothing, nothing, np.full(len(own), DETAILS.index(detail))))
        counts = np.append(counts, amounts[own])
    values = reader.naming.values
    labels = {
        ACTUAL: Coded(values, entries.actual),
        PREDICTED: Coded(values, entries.predicted),
        DETAIL: Coded(DETAILS, entries.detail),
    }
    return columns.rows(entries.sentence, labels, {COUNT: counts})


class _Reader:
    """Its methods return entries, and how many entities or tokens each stands for."""

    def __init__(self, options: Options, sentences: int) -> None:
        self.options, self.sentences = options, sentences
        self.naming = Naming(options, listed_types(options))
        self.answer = "predicted" if options.score is None else "score"
        self.ignored: dict[str, Ints] = {}  # by detail, how many in each sentence
        self._to_ignore = {*map(self.naming.identity, named_values(options.ignore, options))}
        if OUTSIDE in self._to_ignore:
            raise InputError(
                "Ignoring O would hide every spurious entity. It is in no average anyway, so leave it out "
                "of `ignore=`."
            )

    def of_tags(self, actual: Sequences, predicted: Sequences) -> tuple[Entries, Ints]:
        if len(unequal := np.flatnonzero(actual.lengths != predicted.lengths)):
            at = int(unequal[0])
            raise InputError(
                f"In {actual.sentence_place(at)}, `actual=` has {counted(actual.lengths[at], 'tag')}, but "
                f"`{self.answer}=` has {predicted.lengths[at]:,}."
            )
        if dropped := {value for value in actual.labels.values if self._is_ignored_token(value)}:
            is_kept, lengths = ~actual.labels.holds(dropped), actual.lengths
            actual, predicted = actual.take(is_kept), predicted.take(is_kept)
            self.ignored[IGNORED_TOKENS] = lengths - actual.lengths
        sides = {"actual": actual, self.answer: predicted}
        tags = [
            TagColumn(side.labels, name, self.options, self.naming, side.place)
            for name, side in sides.items()
        ]
        if self.options.match != "token":
            return self._matched(*(each.entities(actual.starts) for each in tags))
        labels, size = [each.labels() for each in tags], len(self.naming.values)
        for (option, side), own in zip(sides.items(), labels, strict=True):
            self.naming.refuse_unlisted(own, option, side.place)
        codes, (counts,) = sum_cells([actual.sentences, *labels], [self.sentences, size, size], [None])
        return Entries(*codes, np.full(len(counts), RIGHT)), counts  # type: ignore[call-arg]

    def of_offsets(self, actual: Sequences, predicted: Sequences) -> tuple[Entries, Ints]:
        if any(side.offsets is None and len(side.labels) for side in (actual, predicted)):
            raise InputError(
                "One side has tags and the other offsets, which may count tokens or characters. Give both "
                "in the same form."
            )
        if self.options.match == "token":
            raise InputError(
                '`match="token"` needs a tag for each token, and offsets do not tell the tokens.'
            )
        room = max(int(side.offsets.max()) for side in (actual, predicted) if side.offsets is not None)
        return self._matched(self._entities(actual, room, False), self._entities(predicted, room, True))

    def _entities(self, side: Sequences, room: int, is_answer: bool) -> Entities:
        """Each sentence gets `room` positions."""
        sentence, names = (
            side.sentences,
            [self.naming.meaning(value, is_answer) for value in side.labels.values],
        )
        labels = self.naming.codes(names)[side.labels.codes]
        if (labels == NOTHING).any():
            raise InputError(f"An entity has no label in {side.place(int((labels == NOTHING).argmax()))}.")
        if pieces := {name for name in names if Tag.of(name, by_token=True).prefix == "B"}:
            raise InputError(
                f"The offsets have tags such as {min(pieces)!r}, so they are tokens and not whole entities. "
                "Join them first, as a pipeline's aggregation_strategy does."
            )
        start, end = (np.zeros((0, 2), int) if side.offsets is None else side.offsets).T + sentence * room
        return Entities(sentence, start, end, labels).take(np.lexsort((labels, end, start)))

    def _matched(self, actual: Entities, predicted: Entities) -> tuple[Entries, Ints]:
        """A type in `ignore=` is left out on both sides."""
        is_ignored = np.array([self.naming.identity(each) in self._to_ignore for each in self.naming.values])
        if is_ignored.any():
            self.ignored[IGNORED_ENTITIES] = np.bincount(
                actual.sentence[is_ignored[actual.label]], minlength=self.sentences
            )
            actual, predicted = (side.take(~is_ignored[side.label]) for side in (actual, predicted))
        for option, side in ("actual", actual), (self.answer, predicted):
            self.naming.refuse_unlisted(side.label, option, side.place)
        entries = match_entities(actual, predicted, self.naming.identities(), self.options.match == "overlap")
        return entries, np.ones(len(entries.sentence), np.int64)

    def _is_ignored_token(self, value: object) -> bool:
        """By its tag. Without entities, also by its type."""
        tag = self.naming.meaning(value, is_answer=False)
        names = [tag, Tag.of(tag, by_token=True).type] if self.options.match == "token" else [tag]
        return any(self.naming.identity(name) in self._to_ignore for name in names)
