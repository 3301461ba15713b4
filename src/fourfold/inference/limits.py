"""From a value and its spread to limits: the textbook formulas, for arrays."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fourfold.arrays import Floats
from fourfold.inference import procedures
from fourfold.inference.question import Bounds, Method

NO_SPREAD = 1e-12  # a standard error that rounding alone stays under
_NO_REACH = 1e-9
_AT_A_TIME = 1 << 14  # shares, so that the many steps stay in the processor's cache


def student(degrees: Any, tail: Any) -> Floats:
    """The upper quantile of Student's t. It is NaN without degrees of freedom."""
    from scipy.special import stdtrit

    quantile: Floats = -stdtrit(np.where(np.greater(degrees, 1e-6), np.maximum(degrees, 0.05), np.nan), tail)
    return quantile


def effective_rows(part: Floats, whole: Floats, part_squares: Floats, whole_squares: Floats) -> Floats:
    """The unweighted rows that would pin a weighted share down as well, and at most Kish's number."""
    share = part / whole
    variance = (1 - share) ** 2 * part_squares + share**2 * (whole_squares - part_squares)
    rows: Floats = whole * np.fmin(whole / whole_squares, share * (1 - share) * whole / variance)
    return rows


def rows_behind(share: Floats, limit: Floats, z: float) -> Floats:
    """The independent rows for which Wilson's interval has this limit. Any would do at 0 and 1, so 1."""
    reach = np.abs(share - limit)
    return np.where(reach < _NO_REACH, 1, z * z * limit * (1 - limit) / reach**2)


def proportion_bounds(share: Floats, rows: Floats, method: Method) -> Bounds:
    if share.ndim == 1 and len(share) > _AT_A_TIME:
        spans = [slice(start, start + _AT_A_TIME) for start in range(0, len(share), _AT_A_TIME)]
        parts = [proportion_bounds(share[span], rows[span], method) for span in spans]
        low, high = (np.concatenate([getattr(part, limit) for part in parts]) for limit in ("low", "high"))
        return Bounds(low, high, parts[0].procedure)
    hits = share * rows
    if method.interval == "exact":
        return Bounds(*clopper_pearson(np.round(hits), np.round(rows), method.tail), procedures.EXACT)
    is_plain = method.interval == "wilson"
    lower = _wilson if is_plain else _modified_wilson
    # The upper limit is the lower limit of the other outcome.
    low, high = lower(hits, rows, method), 1 - lower(rows - hits, rows, method)
    return Bounds(low, high, procedures.PLAIN_WILSON if is_plain else procedures.WILSON)


def _wilson(hits: Floats, rows: Floats, method: Method) -> Floats:
    z = method.z
    reach = z * np.sqrt(np.maximum(hits * (rows - hits), 0) / rows + z * z / 4)
    return np.where(hits <= 0, 0, (hits + z * z / 2 - reach) / (rows + z * z))


def _modified_wilson(hits: Floats, rows: Floats, method: Method) -> Floats:
    """Brown, Cai and DasGupta (2001): a one-sided Poisson limit for up to two hits, or three past 50 rows."""
    low = _wilson(hits, rows, method)
    few = (hits > 0) & (hits < np.where(rows > 50.5, 3.5, 2.5))
    if few.any():
        from scipy.special import gammaincinv

        low[few] = np.minimum(low[few], gammaincinv(hits[few], 1 - method.level) / rows[few])
    return low


def clopper_pearson(hits: Floats, rows: Floats, tail: Any) -> tuple[Floats, Floats]:
    from scipy.special import betaincinv

    low, other = (np.where(own > 0, betaincinv(own, rows - own + 1, tail), 0) for own in (hits, rows - hits))
    return low, 1 - other


def wilson_by_variance(
    value: float, variance: float, degrees: float, ends: tuple[float, float], method: Method, bias: float = 0
) -> tuple[float, float]:
    """Korn and Graubard (1998), for a value that lies between `ends`.

    It is taken for a share of as many rows as would have this variance. Without any, each unit is one row.
    """
    least, span = ends[0], ends[1] - ends[0]
    share, variance = (value - least) / span, variance / span**2
    rows = degrees + 1
    if variance > NO_SPREAD**2 and NO_SPREAD < share < 1 - NO_SPREAD:
        rows = share * (1 - share) / variance * (method.z / float(student(degrees, method.tail))) ** 2
    bounds = proportion_bounds(np.clip([share - bias / span], 0, 1), np.array([rows]), Method(method.level))
    return least + span * float(bounds.low[0]), least + span * float(bounds.high[0])


def logit_limits(share: float, reach: float) -> tuple[float, float]:
    """`reach` is the quantile times the standard error of the share itself."""
    if not 0 < share < 1:
        return share, share
    factor = math.exp(min(reach / (share * (1 - share)), 700))
    return share / (share + (1 - share) * factor), share / (share + (1 - share) / factor)


def gamma_limits(total: float, variance: float, unseen: float, tail: float) -> tuple[float, float]:
    """The mid-p interval of Fay and Kim (2017) for a sum of weighted events, of which one more adds `unseen`.

    Its limits are quantiles of an even mixture of two gamma distributions: with that event, and without.
    """
    from scipy.special import gammainc, gammaincinv

    means = np.maximum([[total], [total + unseen]], NO_SPREAD)
    scales = np.maximum([[variance], [variance + unseen**2]], NO_SPREAD**2 * means) / means
    shapes, levels = means / scales, np.array([tail, 1 - tail])

    def excess(limits: Floats) -> Floats:
        found: Floats = gammainc(shapes, limits / scales).mean(axis=0) - levels
        return found

    own = gammaincinv(shapes, levels) * scales
    low, high = root(excess, own.max(axis=0), own.min(axis=0))
    return float(low), float(high)


def newcombe_limits(area: float, positives: float, negatives: float, z: float) -> tuple[float, float]:
    """Newcombe (2006), method 5: the ROC areas that lie z of their own standard errors from this one."""
    others = max((positives + negatives) / 2 - 1, 0)

    def excess(a: Floats) -> Floats:
        variance = a * (1 - a) * (1 + others * ((1 - a) / (2 - a) + a / (1 + a))) / positives / negatives
        found: Floats = np.abs(a - area) - z * np.sqrt(variance)
        return found

    low, high = root(excess, np.full(2, np.clip(area, 1e-15, 1 - 1e-15)), np.array([0.0, 1.0]))
    return float(low), float(high)


def recovered(first: Sequence[Any], second: Sequence[Any], correlation: float = 0) -> tuple[Floats, Floats]:
    """How far below and above the first less the second its limits lie (Zou and Donner 2008).

    Each side is a value, its lower limit and its upper limit.
    """
    (value, low, high), (other, other_low, other_high) = first, second
    below, above = (
        np.sqrt(np.maximum(a * a + b * b - (2 * correlation * a * b if correlation else 0), 0))
        for a, b in ((value - low, other_high - other), (high - value, other - other_low))
    )
    return below, above


def percentiles(values: Floats, tail: float) -> tuple[Floats, Floats]:
    """Of resamples along the first axis. Undefined values are left out; infinite ones count."""
    ordered = np.sort(values.reshape(len(values), -1).T)
    defined = np.count_nonzero(ordered == ordered, axis=-1)
    cut = np.maximum(np.floor(tail * (defined + 1) + 1e-9).astype(int) - 1, 0)
    each = np.arange(len(ordered))
    return ordered[each, cut], ordered[each, defined - 1 - cut]


def root(function: Callable[[Floats], Floats], a: Floats, b: Floats) -> Floats:
    """For each pair of ends, where the function crosses zero between them, or `b` if it does not.

    It is the Illinois method, which takes few steps and spares the import of SciPy's optimisers.
    """
    at_a, at_b = function(a), function(b)
    is_open = at_a * at_b < 0
    for _ in range(100):
        if not is_open.any():
            break
        guess = b - at_b * (b - a) / (at_b - at_a)
        guess = np.where(is_open, np.where((guess - a) * (guess - b) <= 0, guess, (a + b) / 2), b)
        at_guess = function(guess)
        has_crossed = at_guess * at_b < 0
        is_open &= (at_guess != 0) & (np.abs(guess - b) > 1e-10 * np.abs(guess))
        a, at_a = np.where(has_crossed, b, a), np.where(has_crossed, at_b, at_a / 2)
        b, at_b = guess, at_guess
    return b
