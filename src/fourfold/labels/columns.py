"""The label columns of a summary while the rules work on them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from fourfold.arrays import Mask
from fourfold.errors import InputError
from fourfold.inputs.rows import UNSCORED, title
from fourfold.inputs.source import Source
from fourfold.labels.spelling import Key, has_words, key_as_typed, key_of, keys_of
from fourfold.summaries.counts import Counts
from fourfold.wording import counted


class Columns:
    """The key of each raw value under each role, and which cells are still in play."""

    def __init__(self, counts: Counts, source: Source, labels: Sequence[Any] | None = None) -> None:
        self.counts = counts
        self.source = source
        self.predictions = [role for role in counts.keys if role.startswith("predicted")]
        self.notes = source.notes
        self.dropped: Mask = np.zeros(len(counts.rows), bool)  # the cells that a rule has left out
        self.kept: Mask | None = None  # those that are neither dropped nor weightless; None stands for all
        self._occurring: dict[str, set[Key]] = {}
        if counts.weight is not None and not counts.weight.all():
            self.kept = counts.weight > 0

        # Among words, or where `labels=` tells them apart, 250.0 and 250.00 are two codes.
        labels = labels or ()
        self.key_of: Callable[[Any], Key] = key_of
        self.keys = {"actual": [*map(key_of, counts.keys["actual"].values)]}
        has_codes = source.numbers_as_typed and has_words(self.occurring("actual"))
        if has_codes or len({*map(key_of, labels)}) < len(labels):
            self.key_of = key_as_typed
            self.keys = {"actual": [*map(key_as_typed, counts.keys["actual"].values)]}
            self._occurring.clear()
        self.keys |= {role: [*map(self.key_of, counts.keys[role].values)] for role in self.predictions}
        self.listed = {self.key_of(label): label for label in labels}

    def occurring(self, role: str) -> set[Key]:
        """The keys in a column's remaining cells, with None if some are missing."""
        if role not in self._occurring:
            keys = self._keys(role) if self.kept is None else (key for _, key in self.spellings(role))
            self._occurring[role] = set(keys)
        return self._occurring[role]

    def everywhere(self) -> set[Key]:
        return set().union(*map(self.occurring, self.keys)) - {None}

    def spellings(self, role: str) -> list[tuple[Any, Key]]:
        """Each raw value in a column's remaining cells, with its key."""
        column = self.counts.keys[role]
        pairs = list(zip(column.values, self._keys(role), strict=True))
        return pairs if self.kept is None else [pairs[i] for i in np.unique(column.codes[self.kept]).tolist()]

    def holding(self, role: str, keys: Collection[Key]) -> Mask:
        """The remaining cells that have one of these keys."""
        found = self._cells_with(role, keys)
        return found if self.kept is None else found & self.kept

    def _cells_with(self, role: str, keys: Collection[Key]) -> Mask:
        return np.array([key in keys for key in self._keys(role)], bool)[self.counts.keys[role].codes]

    def rows(self, cells: Mask) -> int:
        return int(self.counts.rows[cells].sum())

    @property
    def left_out(self) -> int:
        return self.rows(self.dropped)

    def rename(self, renamed: Mapping[Key, Key]) -> None:
        self.keys = {role: [renamed.get(key, key) for key in keys] for role, keys in self.keys.items()}
        self._occurring.clear()

    def leave_out(self, role: str, keys: Collection[Key]) -> int:
        """Drop the rows that have one of these keys, whatever their weight. Returns their number."""
        cells = self._cells_with(role, keys) & ~self.dropped
        rows = self.rows(cells)
        if rows:
            self.dropped |= cells
            self.kept = ~cells if self.kept is None else self.kept & ~cells
            self._occurring.clear()
        return rows

    def title(self, role: str) -> str:
        return title("score" if role == UNSCORED else role, self.source.columns)

    def _keys(self, role: str) -> list[Key]:
        """The label rules leave the other roles, such as clusters, as they are."""
        return self.keys[role] if role in self.keys else keys_of(self.counts.keys[role].values)

    def refusal(self, role: str, keys: Collection[Key], problem: str, remedy: str) -> InputError:
        """Say which column has what, how often, where it first does, and what would settle it."""
        cells = self.holding(role, keys)
        wanted = {}
        for each in dict.fromkeys(("actual", role)):  # so as to pass over the rows that were left out
            column = self.counts.keys[each]
            wanted[each] = {column.values[code] for code in np.unique(column.codes[cells]).tolist()}
        rows, first = self.rows(cells), self.source.first_row(wanted)
        if first is None:
            place = counted(rows, "row")
        else:
            place = first if rows == 1 else f"{counted(rows, 'row')}, first in {first}"
        return InputError(f"{self.title(role)} has {problem} in {place}. {remedy}")
