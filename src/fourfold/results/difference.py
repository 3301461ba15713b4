"""One model's or group's metric less another's, with an interval and a p-value."""

import math
from functools import cached_property
from typing import Any

from fourfold.analysis.answer import Answer
from fourfold.inference.differences import Contrast
from fourfold.results.estimate import Estimate
from fourfold.results.seam import views


class Difference(Estimate):
    """`model` less `baseline`. In a table of several models, `adjusted_p_value` allows for their number."""

    def __init__(self, answer: Answer, model: Any, baseline: Any) -> None:
        super().__init__(answer)
        self.model, self.baseline = model, baseline

    @cached_property
    def p_value(self) -> float:
        bounds = self.answer.bounds
        return bounds.p_value if isinstance(bounds, Contrast) else math.nan

    @cached_property
    def adjusted_p_value(self) -> float:
        return self.p_value

    @property
    def outcome(self) -> str:
        """One of "better", "worse" and "cannot tell"; "higher" or "lower" if neither way is better."""
        if not self.adjusted_p_value < 1 - self.level or self.value == 0:
            return "cannot tell"
        way = "higher" if self.value > 0 else "lower"
        return way if self.metric.better is None else "better" if way == self.metric.better else "worse"

    def __getstate__(self) -> dict[str, Any]:
        names = "model", "baseline", "p_value", "adjusted_p_value"
        return super().__getstate__() | {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        return views().text(self)
