"""How many rows it takes for a share's interval to be narrow enough, or to clear a limit often enough."""

import math
from bisect import bisect_left
from statistics import NormalDist

import numpy as np

from fourfold.inference.limits import proportion_bounds
from fourfold.inference.question import Method

_MOST_ROWS = 10**18
_MOST_COUNTED = 20_000  # rows, past which the normal approximation is as good as the binomial


def rows_for_margin(share: float, margin: float, method: Method) -> int:
    """The fewest for which half the interval around this share is at most the margin."""

    def is_enough(rows: int) -> bool:
        bounds = proportion_bounds(np.array([share]), np.array([float(rows)]), method)
        return bool(bounds.high[0] - bounds.low[0] <= 2 * margin)

    return bisect_left(range(_MOST_ROWS), True, lo=1, key=is_enough)


def rows_for_power(share: float, floor: float, power: float, method: Method) -> int:
    """The fewest from which the lower limit exceeds the floor with at least this chance.

    Counts are whole, so power rises in a sawtooth. This is past its last dip under that chance.
    """
    from scipy.special import betainc

    spreads = [math.sqrt(each * (1 - each)) for each in (floor, share)]
    normal = ((method.z * spreads[0] + NormalDist().inv_cdf(power) * spreads[1]) / (share - floor)) ** 2
    if normal > _MOST_COUNTED:
        return math.ceil(normal)
    rows = np.arange(1, 3 * normal + 100)
    # Bisection, for all sizes at once, to the fewest hits whose lower limit exceeds the floor.
    too_few, enough = np.zeros(len(rows)), rows + 1
    while (enough - too_few > 1).any():
        hits = (too_few + enough) // 2
        clears = proportion_bounds(hits / rows, rows, method).low > floor
        too_few, enough = np.where(clears, too_few, hits), np.where(clears, hits, enough)
    chance = np.where(enough > rows, 0, betainc(enough, np.maximum(rows - enough + 1, 1), share))
    return int(rows[chance < power].max(initial=0)) + 1
