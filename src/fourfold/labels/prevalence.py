"""From `prevalence=` to each class's share of the population."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.labels.classes import Classes
from fourfold.wording import listing, quote

_TOLERANCE = 0.011  # thirds typed as 0.33 add up to 0.99


def population_shares(prevalence: Any, classes: Classes, totals: Floats) -> Floats:
    """`totals` is the weight of each actual class. If one class is named, the rest keep their mix."""
    if hasattr(prevalence, "items"):
        given = {classes.position(label, "`prevalence=`"): share for label, share in prevalence.items()}
    elif classes.positive is not None:
        given = {classes.positive: prevalence}
    else:
        raise InputError(
            "A single `prevalence=` is that of the positive class. Name it with `positive=`, or give "
            "each class's share."
        )
    for share in given.values():
        if not isinstance(share, Real) or not 0 < float(share) < 1:
            raise InputError(
                f"A `prevalence=` must lie between 0 and 1, such as 0.05 for 5%, not {quote(share)}."
            )
    shares: Floats = np.zeros(len(totals))
    shares[list(given)] = list(given.values())
    rest: Floats = np.where(shares > 0, 0, totals)
    _require_rows(given, classes, totals)
    if len(given) == 1 and rest.any():
        return shares + rest * (float(1 - shares.sum()) / float(rest.sum()))
    if len(given) == 1:
        raise InputError("`prevalence=` needs rows of the other classes too, but there are none.")
    if rest.any():
        raise InputError(f"`prevalence=` lacks {listing([classes.labels[i] for i in np.flatnonzero(rest)])}.")
    if abs(shares.sum() - 1) > _TOLERANCE:
        raise InputError(f"The shares in `prevalence=` add up to {shares.sum():.4g}, not 1.")
    return shares / float(shares.sum())


def _require_rows(given: Mapping[int, Any], classes: Classes, totals: Floats) -> None:
    if absent := [classes.labels[position] for position in given if not totals[position]]:
        raise InputError(
            f"`prevalence=` needs rows of each class that it names, but none is {listing(absent)}."
        )
