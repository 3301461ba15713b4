"""Groups and clusters. Their values are tidied like labels, but no other rule applies to them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.arrays import Ints, Mask
from fourfold.errors import InputError, UnknownNameError
from fourfold.inputs.coded import SURELY_IDS
from fourfold.inputs.roles import CLUSTER, Role
from fourfold.inputs.source import Source
from fourfold.labels.columns import Columns
from fourfold.spelling import NA_WORDS, Key, in_order, key_as_typed, key_of, keys_of, plain, tidy
from fourfold.summaries.keys import combine_keys, sum_cells
from fourfold.summaries.summary import Summary
from fourfold.wording import listing, quote

MAX_GROUPS = 100_000
BLANK = "(missing)"


@dataclass(eq=False)
class Grouping:
    """The combinations of the `by=` columns that occur, in order. With several columns, a name is a tuple."""

    names: list[Any]
    lookup: dict[Role, Ints]  # for each column, the rank of each raw value
    ranks: Sequence[Ints]  # for each column, each group's rank
    rows: Ints  # each group's rows that are used, whatever their weight

    @classmethod
    def of(cls, counts: Summary, dropped: Mask, source: Source) -> Grouping | None:
        """None without `by=`. `dropped` marks the entries that the rules left out."""
        lookup: dict[Role, Ints] = {}
        names = []
        for role, column in counts.vocabularies.items():
            if role.kind == "group":
                keys = [None if key == BLANK else key for key in keys_of(column.values)]
                spelled = names_of_keys(column.values, keys, source)
                listed = [key for key in dict.fromkeys(keys_of(column.order or ())) if key in spelled]
                order = [*dict.fromkeys([*listed, *in_order(spelled.keys() - {None}), *spelled])]
                rank = {key: position for position, key in enumerate(order)}
                lookup[role] = np.array([rank[key] for key in keys])
                names.append([spelled[key] for key in order])
        if not lookup:
            return None
        codes = [ranks[counts.codes[role]] for role, ranks in lookup.items()]
        rows = counts.filled(counts.rows)
        found, (_, used) = sum_cells(codes, [*map(len, names)], [rows, rows * ~dropped])
        groups = len(found[0])
        if groups > MAX_GROUPS or SURELY_IDS <= groups == rows.sum():
            excess = f"past the limit of {MAX_GROUPS:,}" if groups > MAX_GROUPS else "one for each row"
            raise InputError(
                f"`by=` makes {groups:,} groups, {excess}. Is it an id? "
                "For several rows of each patient or user, use `cluster=`."
            )
        parts = [[own[rank] for rank in ranks.tolist()] for own, ranks in zip(names, found, strict=True)]
        whole_names = parts[0] if len(parts) == 1 else list(zip(*parts, strict=True))
        return cls(whole_names, lookup, found, used.astype(np.int64))

    def number(self, ranks: Mapping[Role, Ints]) -> Ints:
        """The group of each entry, from its rank in each column."""
        first, *rest = self.lookup
        index, known = ranks[first], self.ranks[0]
        for role, own in zip(rest, self.ranks[1:], strict=True):
            sizes = len(self.names), len(self.lookup[role])
            pairs, known = np.unique(combine_keys([known, own], sizes), return_inverse=True)
            index = pairs.searchsorted(combine_keys([index, ranks[role]], sizes))
        return index

    def position(self, name: Any) -> int:
        found = self._positions.get(_key(name, key_as_typed), self._positions.get(_key(name, key_of)))
        if found is None:
            raise UnknownNameError(
                f"There is no group {quote(name)}. The groups are {listing(self.names, 20)}."
            )
        return found

    @cached_property
    def _positions(self) -> dict[Key, int]:
        """A name that is spelled just so wins over one that is merely the same number."""
        return {
            _key(name, read): position
            for read in (key_of, key_as_typed)
            for position, name in enumerate(self.names)
        }


def _key(name: Any, read: Callable[[Any], Key]) -> Key:
    if isinstance(name, tuple):
        return tuple(_key(part, read) for part in name)
    return BLANK if name is None else read(name)


def names_of_keys(values: Sequence[Any], keys: list[Key], source: Source) -> dict[Key, Any]:
    """Of two spellings, such as 1 and 1.0, the shorter names the group, whichever row comes first."""
    names = [(key, _name(raw, key, source)) for raw, key in zip(values, keys, strict=True)]
    if len(set(keys)) < len(keys):
        names.sort(key=lambda pair: (len(str(pair[1])), repr(pair[1])), reverse=True)
    return dict(names)


def _name(raw: Any, key: Key, source: Source) -> Any:
    value = plain(raw)
    if key is None:
        return BLANK
    if isinstance(value, str) and not (source.text and tidy(value)[-1].isdigit()):
        return tidy(value)
    return value if isinstance(value, bool) else key


def number_clusters(columns: Columns) -> Ints:
    """Each raw value's cluster, numbered in sorted order so that the order of the rows changes no draw."""
    values = columns.values(CLUSTER)
    if isinstance(values, range):
        return np.arange(len(values))
    keys = keys_of(values)
    distinct = set(keys)
    blanks = {key for key in distinct if key is None or (type(key) is str and key.casefold() in NA_WORDS)}
    if len(distinct) < 20 and not all(isinstance(key, int) for key in distinct - blanks):
        blanks &= {None}  # among a few names, NA may be one
    if blanks and columns.holding(CLUSTER, blanks).any():
        raise columns.refusal(
            CLUSTER, blanks, "no cluster", "Every row needs one. Give a row that stands alone its own id."
        )
    whole = all(type(key) is int for key in distinct)
    number = {key: position for position, key in enumerate(sorted(distinct, key=None if whole else str))}
    return np.array([number[key] for key in keys])


def single_name(name: Any) -> Any:
    """A group's name as one value, also where several columns make it."""
    return " / ".join(map(str, name)) if isinstance(name, tuple) else name
