"""Adding up amounts by several keys, each of which is a column of small integers."""

from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import Any

import numpy as np

from fourfold.arrays import Array, Ints
from fourfold.inputs.coded import BLOCK
from fourfold.inputs.threads import CORES, is_large, map_large

type Amounts = Sequence[Array | None]
type Expand = Callable[[Amounts], Amounts]

_DENSE_CELLS = 1 << 12  # a table this small is always counted whole; a larger one only if the rows fill it


def combine_keys(codes: Sequence[Ints], sizes: Sequence[int], kind: type[np.integer[Any]] = np.int64) -> Ints:
    """One number for each combination of codes, which sorts as they do. `np.unravel_index` undoes it.

    Never multiply codes elsewhere: they are held in fewer bits than their products need. A narrower `kind`
    is quicker, and is for a caller who has checked that the product of the sizes fits.
    """
    index = codes[0].astype(kind)
    for position in range(1, len(codes)):
        index *= sizes[position]
        index += codes[position].astype(kind, copy=False)
    return index


def renumbered(codes: Ints) -> tuple[Ints, int]:
    """Codes from 0 up without gaps, and how many there are."""
    if codes.max() > 4 * len(codes):
        found, dense = np.unique(codes, return_inverse=True)
        return dense, len(found)
    number = np.cumsum(np.bincount(codes) > 0) - 1
    return number[codes], int(number[-1]) + 1


def numbers_by_content(owner: Ints, codes: Sequence[Ints], owners: int, copies: Ints | None = None) -> Ints:
    """A new number for each owner of entries, which depends on their codes and not on where they stand.

    Owners are ranked by the sum of their entries' hashes, which is the same in any order.
    """
    rng = np.random.default_rng(0)
    hashes = np.ones(len(owner), np.uint64) if copies is None else copies.astype(np.uint64)
    for column in codes:
        odd_factors = rng.integers(1 << 64, size=int(column.max(initial=0)) + 1, dtype=np.uint64) | 1
        hashes *= odd_factors.take(column)
    totals = np.zeros(owners, np.uint64)
    np.add.at(totals, owner, hashes)
    numbers = np.empty(owners, np.intp)
    numbers[totals.argsort()] = np.arange(owners)
    return numbers


def numbers_by_scores(columns: Iterable[Array]) -> Ints:
    """A number for each row of these columns. Equal rows share one, whatever the order of the rows."""
    hashes: Any = np.uint64(0)
    for column in columns:
        hashes = hashes ^ np.add(column, 0, dtype=float).view(np.uint64)  # adding 0 makes -0.0 plain
        hashes ^= hashes >> np.uint64(29)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
    numbers: Ints = np.unique(hashes, return_inverse=True)[1]
    return numbers


def sum_cells(
    codes: Sequence[Ints], sizes: Sequence[int], amounts: Amounts, expand: Expand | None = None
) -> tuple[Sequence[Ints], Sequence[Array]]:
    """The combinations of codes that occur, in order, and the sum of each amount in each.

    An amount of None counts entries, and cells in which the first sums to zero are left out.
    `expand` derives the amounts to be summed from those given, a block at a time.
    """
    length, space = len(codes[0]), prod(sizes)
    if not length:
        nothing = [np.zeros(0)] * len(expand(amounts) if expand else amounts)
        return [np.zeros(0, np.intp)] * len(codes), nothing
    if space >= 1 << 62 or len(codes) > 16:  # too many for one index, so the first two keys become one
        pairs, pair = np.unique(combine_keys(codes[:2], sizes[:2]), return_inverse=True)
        (first, *rest), summed = sum_cells([pair, *codes[2:]], [len(pairs), *sizes[2:]], amounts, expand)
        return [*np.unravel_index(pairs[first], sizes[:2]), *rest], summed
    if space <= max(_DENSE_CELLS, length):
        add = _sum_block if length <= BLOCK else _sum_blocks
        totals = add(codes, sizes, amounts, expand)
        cells = filled = totals[0].nonzero()[0]
    else:
        index = combine_keys(codes, sizes, np.uint32 if space < 1 << 32 else np.int64)
        if amounts[-1] is None:
            cells, occurrences = np.unique(index, return_counts=True)
            return np.unravel_index(cells, sizes), [occurrences]
        cells, index = np.unique(index, return_inverse=True)
        totals = _sum_block([index], [len(cells)], amounts, expand)
        filled = totals[0].nonzero()[0]
        cells = cells[filled]
    return np.unravel_index(cells, sizes), [total[filled] for total in totals]


def _sum_blocks(codes: Sequence[Ints], sizes: Sequence[int], amounts: Amounts, expand: Expand | None) -> Any:
    length, space = len(codes[0]), prod(sizes)
    # Two classes are counted faster than a thread starts.
    workers = CORES if is_large(codes[0]) and (space > 4 or amounts[-1] is not None) else 1
    # Threads take turns at the interpreter between blocks, so theirs are longer.
    step = max((BLOCK if amounts[-1] is None else BLOCK // 4) * (4 if workers > 1 else 1), 4 * space)

    def sum_share(starts: range) -> Any:
        total: Any = 0
        for block in (slice(start, start + step) for start in starts):
            parts = [None if amount is None else amount[block] for amount in amounts]
            total += np.array(_sum_block([column[block] for column in codes], sizes, parts, expand))
        return total

    shares = [range(first * step, length, workers * step) for first in range(workers)]
    return sum(map_large(sum_share, shares, codes[0]))


def _sum_block(codes: Sequence[Ints], sizes: Sequence[int], amounts: Amounts, expand: Expand | None) -> Any:
    length, space = len(codes[0]), prod(sizes)
    if amounts[-1] is None and length >= BLOCK // 8:
        if tuple(sizes) == (2,):
            ones = np.count_nonzero(codes[0])
            return [np.array([length - ones, ones])]
        if tuple(sizes) == (2, 2):
            first, second = np.count_nonzero(codes[0]), np.count_nonzero(codes[1])
            both = np.count_nonzero(codes[0] & codes[1])
            return [np.array([length - first - second + both, second - both, first - both, both])]
        if space < 256 and length % 2 == 0:
            # Counting rows in pairs, two bytes at a time, halves the scattered writes.
            pairs = combine_keys(codes, sizes, np.uint8).view(np.uint16)
            table = np.bincount(pairs, minlength=256 * space).reshape(space, 256)
            return [table.sum(axis=0)[:space] + table.sum(axis=1)]
    is_narrow = space < 1 << 16 and length >= BLOCK // 8 and len(amounts) == 1 and expand is None
    index = combine_keys(codes, sizes, np.uint16 if is_narrow else np.int64)
    return [np.bincount(index, amount, space) for amount in (expand(amounts) if expand else amounts)]
