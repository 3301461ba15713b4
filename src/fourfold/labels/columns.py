"""The label columns of a summary while the rules work on them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from fourfold.arrays import Mask
from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL, UNSCORED, Role
from fourfold.inputs.rows import Wanted, title
from fourfold.inputs.source import Source
from fourfold.labels.digests import Digest
from fourfold.options import Options
from fourfold.spelling import Key, caseless, has_words, key_as_typed, key_of, keys_of
from fourfold.summaries.summary import Summary
from fourfold.wording import ROW, counted, quote

# Names the first row in which each of some roles holds one of some raw values, while the rows are at hand.
type Locate = Callable[[Wanted], str | None]


ABSTENTION: Key = object()  # the key of an answer that declines; no rule sees it as a value


class Columns:
    """The key of each raw value under each role, and which cells are still in play."""

    def __init__(
        self,
        counts: Summary,
        source: Source,
        options: Options,
        locate: Locate | None = None,
    ) -> None:
        self.counts, self.source, self._locate = counts, source, locate
        self.predictions = [role for role in counts.codes if role.kind == "predicted"]
        self.notes, self.noun = list(source.notes), source.noun
        self.cell_rows = counts.filled(counts.rows)
        self.dropped: Mask = np.zeros(len(counts), bool)  # the cells that a rule has left out
        self.exclusions: dict[str, int] = {}  # the rows that were left out, by cause
        self.translated: set[Role] = set()  # the predictions in which `answers=` has read some
        self.has_codes = False  # whether a cell held one of the codes in `labels=`
        self._case = options.case
        self.kept: Mask | None = None  # those that are neither dropped nor weightless; None stands for all
        self._occurring: dict[Role, set[Key]] = {}
        if counts.weight is not None and not counts.weight.all():
            self.kept = counts.weight > 0
        # Among words, or where `labels=` tells them apart, 250.0 and 250.00 are two codes.
        labels = options.listed or ()
        self.key_of: Callable[[Any], Key] = key_of
        self.keys = {ACTUAL: [*map(key_of, self.values(ACTUAL))]}
        actual = self.occurring(ACTUAL)
        if options.ignore is not None:
            actual = actual - self.named(ACTUAL, options.ignore).keys()
        if (source.numbers_as_typed and has_words(actual)) or len({*map(key_of, labels)}) < len(labels):
            self.key_of = key_as_typed
            self.keys = {ACTUAL: [*map(key_as_typed, self.values(ACTUAL))]}
            self._occurring.clear()
        self.keys |= {role: [*map(self.key_of, self.values(role))] for role in self.predictions}
        self.listed = {self.key_of(label): label for label in labels}

    @property
    def is_of_task(self) -> bool:
        """Whether it counts pixels, entities or boxes, and not rows."""
        return self.noun != ROW

    def values(self, role: Role) -> Sequence[Any]:
        return self.counts.vocabularies[role].values

    def occurring(self, role: Role) -> set[Key]:
        """The keys in a column's remaining cells, with None if some are missing."""
        if role not in self._occurring:
            keys = self._keys(role) if self.kept is None else (key for _, key in self.spellings(role))
            self._occurring[role] = set(keys) - {ABSTENTION}
        return self._occurring[role]

    def everywhere(self) -> set[Key]:
        return set().union(*map(self.occurring, self.keys)) - {None}

    def spellings(self, role: Role) -> list[tuple[Any, Key]]:
        """Each raw value in a column's remaining cells, with its key."""
        column = self.counts.column(role)
        pairs = list(zip(column.values, self._keys(role), strict=True))
        return pairs if self.kept is None else [pairs[i] for i in np.unique(column.codes[self.kept]).tolist()]

    def named(self, role: Role, names: Iterable[Any]) -> dict[Key, Any]:
        """The keys in a column that these values of an option name, each with its value.

        As among labels, letter case does not count, except in a single letter or with `case="keep"`.
        """
        keys, exact = set(self.keys[role]), {self.key_of(name): name for name in names}
        found = {key: exact[key] for key in keys & exact.keys()}
        loose = {
            caseless(key_of(key)): name
            for key, name in exact.items()
            if (self._case != "keep" and len(key) > 1 if _is_word(key) else key not in found)
        }
        others = keys - found.keys()
        if any(type(key) is Digest for key in others):
            hashes = {Digest.of(key).loose: name for key, name in loose.items()}
            hashes |= {Digest.of(key).exact: name for key, name in exact.items()}
            for key in (key for key in others if type(key) is Digest):
                if known := [hashes[each] for each in (key.exact, key.loose) if each in hashes]:
                    found[key] = known[0]
        alike = ((key, caseless(key_of(key))) for key in others)
        return found | {key: loose[likeness] for key, likeness in alike if likeness in loose}

    def holding(self, role: Role, keys: Collection[Key]) -> Mask:
        """The remaining cells that have one of these keys."""
        found = self._cells_with(role, keys)
        return found if self.kept is None else found & self.kept

    def _cells_with(self, role: Role, keys: Collection[Key]) -> Mask:
        is_wanted: Mask = np.array([key in keys for key in self._keys(role)], bool)
        cells = is_wanted[self.counts.codes[role]]
        # A model that abstains on a row owes it no score.
        return cells & ~self.abstaining(role.model) if role.kind == "unscored" else cells

    def rows(self, cells: Mask) -> int:
        return int(self.cell_rows[cells].sum())

    @property
    def left_out(self) -> int:
        return self.rows(self.dropped)

    def abstaining(self, model: int | None) -> Mask:
        """The cells in which a model declines to answer."""
        role = Role("predicted", model)
        return self._cells_with(role, {ABSTENTION}) if role in self.keys else np.zeros_like(self.dropped)

    def rename(self, renamed: Mapping[Key, Key], only: Role | None = None) -> None:
        for role in self.keys if only is None else [only]:
            self.keys[role] = [renamed.get(key, key) for key in self.keys[role]]
        self._occurring.clear()

    def leave_out(self, role: Role, keys: Collection[Key], cause: str) -> int:
        """Drop the rows that have one of these keys, whatever their weight. Returns their number."""
        cells = self._cells_with(role, keys) & ~self.dropped
        rows = self.rows(cells)
        if rows:
            self.dropped |= cells
            self.exclusions[cause] = self.exclusions.get(cause, 0) + rows
            self.kept = ~cells if self.kept is None else self.kept & ~cells
            self._occurring.clear()
        if role in self.keys:  # the encoding knows the rows to leave out by their missing key
            self.keys[role] = [None if key in keys else key for key in self.keys[role]]
        return rows

    def title(self, role: Role) -> str:
        if role.kind == "unscored":
            role = next(each for each in self.counts.score_classes if each.model == role.model)
        return title(role, self.source.columns)

    def note(self, role: Role, note: str) -> None:
        """On one model's predictions."""
        model = f"Model {(role.model or 0) + 1}"
        owner = f"{model}, {quote(self.source.columns[role])}" if role in self.source.columns else model
        self.notes.append(note if len(self.predictions) == 1 else f"{owner}: {note}")

    def doubt(self, error: InputError) -> None:
        self.notes += self.source.doubt(error)

    def _keys(self, role: Role) -> list[Key]:
        """The label rules leave the other roles, such as clusters, as they are."""
        return self.keys[role] if role in self.keys else keys_of(self.values(role))

    def refusal(
        self, role: Role, keys: Collection[Key], problem: str, remedy: str, **options: Any
    ) -> InputError:
        """Say which column has what, how often and where first. The `options` are those that settle it."""
        cells = self.holding(role, keys)
        wanted = {}
        for each in dict.fromkeys((ACTUAL, role)):  # so as to pass over the rows that were left out
            column = self.counts.column(each)
            wanted[UNSCORED if each.kind == "unscored" else each] = {
                column.values[code] for code in np.unique(column.codes[cells]).tolist()
            }
        rows, first = self.rows(cells), self._locate(wanted) if self._locate else None
        if first is None:
            place = counted(rows, *self.noun)
        else:
            place = first if rows == 1 else f"{counted(rows, *self.noun)}, first in {first}"
        return InputError(f"{self.title(role)} has {problem} in {place}. {remedy}", options)


def _is_word(key: Key) -> bool:
    return type(key) is str and type(key_of(key)) is str
