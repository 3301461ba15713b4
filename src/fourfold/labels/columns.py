"""The label columns of a summary while the rules work on them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from fourfold.arrays import Mask
from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL, SCORE, UNSCORED, Role
from fourfold.inputs.rows import Wanted, title
from fourfold.inputs.source import Source
from fourfold.spelling import Key, has_words, key_as_typed, key_of, keys_of
from fourfold.summaries.summary import Summary
from fourfold.wording import counted

# Names the first row in which each of some roles holds one of some raw values, while the rows are at hand.
type Locate = Callable[[Wanted], str | None]


class Columns:
    """The key of each raw value under each role, and which cells are still in play."""

    def __init__(
        self,
        counts: Summary,
        source: Source,
        labels: Sequence[Any] | None = None,
        locate: Locate | None = None,
    ) -> None:
        self.counts, self.source, self._locate = counts, source, locate
        self.predictions = [role for role in counts.codes if role.kind == "predicted"]
        self.notes = list(source.notes)
        self.cell_rows = counts.filled(counts.rows)
        self.dropped: Mask = np.zeros(len(counts), bool)  # the cells that a rule has left out
        self.exclusions: dict[Role, int] = {}  # the rows left out for what they lack in each role
        self.kept: Mask | None = None  # those that are neither dropped nor weightless; None stands for all
        self._occurring: dict[Role, set[Key]] = {}
        if counts.weight is not None and not counts.weight.all():
            self.kept = counts.weight > 0
        # Among words, or where `labels=` tells them apart, 250.0 and 250.00 are two codes.
        labels = labels or ()
        self.key_of: Callable[[Any], Key] = key_of
        self.keys = {ACTUAL: [*map(key_of, self.values(ACTUAL))]}
        has_codes = source.numbers_as_typed and has_words(self.occurring(ACTUAL))
        if has_codes or len({*map(key_of, labels)}) < len(labels):
            self.key_of = key_as_typed
            self.keys = {ACTUAL: [*map(key_as_typed, self.values(ACTUAL))]}
            self._occurring.clear()
        self.keys |= {role: [*map(self.key_of, self.values(role))] for role in self.predictions}
        self.listed = {self.key_of(label): label for label in labels}

    def values(self, role: Role) -> Sequence[Any]:
        return self.counts.vocabularies[role].values

    def occurring(self, role: Role) -> set[Key]:
        """The keys in a column's remaining cells, with None if some are missing."""
        if role not in self._occurring:
            keys = self._keys(role) if self.kept is None else (key for _, key in self.spellings(role))
            self._occurring[role] = set(keys)
        return self._occurring[role]

    def everywhere(self) -> set[Key]:
        return set().union(*map(self.occurring, self.keys)) - {None}

    def spellings(self, role: Role) -> list[tuple[Any, Key]]:
        """Each raw value in a column's remaining cells, with its key."""
        column = self.counts.column(role)
        pairs = list(zip(column.values, self._keys(role), strict=True))
        return pairs if self.kept is None else [pairs[i] for i in np.unique(column.codes[self.kept]).tolist()]

    def holding(self, role: Role, keys: Collection[Key]) -> Mask:
        """The remaining cells that have one of these keys."""
        found = self._cells_with(role, keys)
        return found if self.kept is None else found & self.kept

    def _cells_with(self, role: Role, keys: Collection[Key]) -> Mask:
        is_wanted: Mask = np.array([key in keys for key in self._keys(role)], bool)
        return is_wanted[self.counts.codes[role]]

    def rows(self, cells: Mask) -> int:
        return int(self.cell_rows[cells].sum())

    @property
    def left_out(self) -> int:
        return self.rows(self.dropped)

    def rename(self, renamed: Mapping[Key, Key]) -> None:
        self.keys = {role: [renamed.get(key, key) for key in keys] for role, keys in self.keys.items()}
        self._occurring.clear()

    def leave_out(self, role: Role, keys: Collection[Key]) -> int:
        """Drop the rows that have one of these keys, whatever their weight. Returns their number."""
        cells = self._cells_with(role, keys) & ~self.dropped
        rows = self.rows(cells)
        if rows:
            self.dropped |= cells
            self.exclusions[role] = self.exclusions.get(role, 0) + rows
            self.kept = ~cells if self.kept is None else self.kept & ~cells
            self._occurring.clear()
        if role in self.keys:  # the encoding knows the rows to leave out by their missing key
            self.keys[role] = [None if key in keys else key for key in self.keys[role]]
        return rows

    def title(self, role: Role) -> str:
        return title(SCORE if role == UNSCORED else role, self.source.columns)

    def _keys(self, role: Role) -> list[Key]:
        """The label rules leave the other roles, such as clusters, as they are."""
        return self.keys[role] if role in self.keys else keys_of(self.values(role))

    def refusal(self, role: Role, keys: Collection[Key], problem: str, remedy: str) -> InputError:
        """Say which column has what, how often, where it first does, and what would settle it."""
        cells = self.holding(role, keys)
        wanted = {}
        for each in dict.fromkeys((ACTUAL, role)):  # so as to pass over the rows that were left out
            column = self.counts.column(each)
            wanted[each] = {column.values[code] for code in np.unique(column.codes[cells]).tolist()}
        rows, first = self.rows(cells), self._locate(wanted) if self._locate else None
        if first is None:
            place = counted(rows, "row")
        else:
            place = first if rows == 1 else f"{counted(rows, 'row')}, first in {first}"
        return InputError(f"{self.title(role)} has {problem} in {place}. {remedy}")
