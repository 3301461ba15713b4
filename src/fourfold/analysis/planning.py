"""How many times as large as a pilot a study must be, going by the interval that its report will give."""

import math
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real
from statistics import NormalDist
from typing import Any

import numpy as np

from fourfold.analysis.answer import Answer
from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.inference import procedures
from fourfold.inference.limits import root
from fourfold.inference.of_labels import LabelInference
from fourfold.inference.question import Method
from fourfold.inference.sample_size import rows_for_margin, rows_for_power
from fourfold.metrics.catalogue import Metric
from fourfold.wording import quote

USUAL_POWER = 0.8
_NEAREST = 1e-7  # margins and gaps under this would take more rows than there are
_LEAST_Z, _MOST_Z = 1e-3, 6  # beyond these, an interval's reach is in proportion to z


@dataclass(frozen=True)
class Aim:
    """What a study is to achieve if the true value is `expect`: a margin, or a limit that it clears."""

    expect: float
    margin: float | None = None
    above: float | None = None
    below: float | None = None
    power: float | None = None

    @classmethod
    def of(cls, metric: Metric, is_difference: bool, **given: Any) -> Aim:
        """From the arguments of `plan`."""
        for name, value in given.items():
            if value is not None and (
                isinstance(value, bool) or not isinstance(value, Real) or value != value
            ):
                raise InputError(f"`{name}=` must be a number, not {quote(value)}.")
        aim = cls(**{name: float(value) for name, value in given.items() if value is not None})
        if sum(each is not None for each in (aim.margin, aim.above, aim.below)) != 1:
            raise InputError(
                "Say what the study is for, with one of these: `margin=`, for half the interval's width, or "
                "`above=` or `below=`, for a limit that the interval is to clear."
            )
        span = metric.bounds[1] - metric.bounds[0]
        least, most = (-span, span) if is_difference else metric.bounds
        for name in "expect", "above", "below":
            if (value := getattr(aim, name)) is not None and not least < value < most:
                raise InputError(
                    f"`{name}=` must be above {least:g} and below {most:g} for {metric.name}, not {value:g}. "
                    "Write 90% as 0.9."
                )
        return aim._with_power() if aim.margin is None else aim._for_margin(most - least)

    def _for_margin(self, span: float) -> Aim:
        assert self.margin is not None
        if not _NEAREST <= self.margin < span / 2:
            raise InputError(
                f"`margin=` must be above 0 and below {span / 2:g}, not {self.margin:g}. Write 5 points as "
                "0.05."
            )
        if self.power is not None:
            raise InputError(
                "`power=` is the chance to clear `above=` or `below=`, so it does not go with `margin=`."
            )
        return self

    def _with_power(self) -> Aim:
        if self.power is not None and not 0.5 <= self.power < 1:
            raise InputError(f"`power=` must be from 0.5 to under 1, such as 0.8, not {self.power:g}.")
        if self.distance < _NEAREST:
            side, limit = ("below", self.below) if self.above is None else ("above", self.above)
            raise InputError(
                f"No study can show a value {side} {limit:g} if it is {self.expect:.4g}. Change `{side}=` or "
                "`expect=`."
            )
        return replace(self, power=self.power or USUAL_POWER)

    @property
    def distance(self) -> float:
        """How far the interval may reach from the expected value."""
        if self.above is not None:
            return self.expect - self.above
        if self.below is not None:
            return self.below - self.expect
        assert self.margin is not None
        return self.margin


def is_binomial(pilot: Answer) -> bool:
    """Whether it is a share of independent rows, whose spread follows from its value alone."""
    estimator = pilot.estimator
    return isinstance(estimator, LabelInference) and estimator.design.is_independent and bool(pilot.parts)


def denominator_for(aim: Aim, method: Method) -> int:
    """How many independent rows a share must be a share of."""
    if aim.margin is not None:
        return rows_for_margin(aim.expect, aim.margin, method)
    share = aim.expect if aim.below is None else 1 - aim.expect
    return rows_for_power(share, share - aim.distance, aim.power or USUAL_POWER, method)


def times_the_pilot(pilot: Answer, aim: Aim) -> float:
    """A sample k times as large has the interval that the pilot has at z / sqrt(k).

    That holds for score, log and logit intervals, whose lopsidedness it keeps. Other intervals are taken to
    shrink with sqrt(k).
    """
    value, z = float(pilot.values[0]), pilot.method.z
    wanted = z if aim.power is None else z + NormalDist().inv_cdf(aim.power)

    @cache
    def reaches(at: float) -> tuple[float, float]:
        method = replace(pilot.method, level=2 * NormalDist().cdf(at) - 1)
        bounds = pilot.estimator.bounds(pilot.question, pilot.values, method)
        return value - float(bounds.low[0]), float(bounds.high[0]) - value

    def reach(at: float) -> float:
        below, above = reaches(at)
        if aim.margin is not None:
            return (below + above) / 2
        return below if aim.above is not None else above

    if math.isclose(reach(2 * _LEAST_Z), 2 * reach(_LEAST_Z), rel_tol=0.01) and reach(_LEAST_Z) > 0:

        def excess(at: Floats) -> Floats:
            return np.log([reach(math.exp(at[0])) / aim.distance])

        ends = np.log([[_LEAST_Z], [_MOST_Z]])
        at = _LEAST_Z if excess(ends[0]) > 0 else math.exp(root(excess, *ends)[0])
        return (wanted * reach(at) / (at * aim.distance)) ** 2

    # An exact test's allowance for whole counts shrinks with k, and not with its root.
    allowance = sum(reaches(_LEAST_Z)) / 2 if pilot.bounds.procedure is procedures.MCNEMAR else 0
    spread = wanted * (sum(reaches(z)) / 2 - allowance) / z
    return ((spread + math.sqrt(spread**2 + 4 * allowance * aim.distance)) / (2 * aim.distance)) ** 2
