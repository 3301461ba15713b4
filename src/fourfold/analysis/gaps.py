"""How groups differ: two of them, the highest from the lowest, and each from the rest."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fourfold.analysis.answer import Answer
from fourfold.analysis.groups import FAIRNESS_RATES, GroupStatistics
from fourfold.analysis.predictions import MOST_GROUPS_KEPT
from fourfold.analysis.subtraction import Subtraction
from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.inference import procedures
from fourfold.inference.differences import Contrast, Reach, holm, p_values_by
from fourfold.inference.limits import clopper_pearson, recovered
from fourfold.metrics.catalogue import find_metric
from fourfold.wording import quote


class Standout(NamedTuple):
    """A group whose rate differs from that of all the others together."""

    group: Any
    metric: str
    value: float
    rest: float
    p_value: float  # adjusted for the number of groups and rates


class Gap(NamedTuple):
    """The highest group's value less the lowest's. Its limits and p-value allow for all pairs of groups."""

    metric: str
    value: float
    low: float
    high: float
    highest: Any
    lowest: Any
    p_value: float


class GroupDifferences(GroupStatistics):
    def subtraction(self, group: Any, baseline: Any) -> Subtraction:
        """One group less another."""
        positions = [self.position(name)[0] for name in (baseline, group)]
        if positions[0] == positions[1]:
            raise InputError(f"A difference needs two groups, not {quote(group)} twice.")
        return Subtraction([*map(self._predictions.of_group, positions)], (baseline, group))

    def standouts(self) -> list[Standout]:
        """The groups whose rates really differ from the rest, the clearest first."""
        rates, count = self._rates(["recall", "fpr"]), len(self.names)
        if not rates:
            return []
        values = np.array([self.point_values(rate) for rate in rates])
        if count == 2:  # which differ from each other in one test, not two
            tests = [self._contrast(rate, 0, 1).p_value for rate in rates]
            rest, adjusted = values[:, ::-1], holm(np.array(tests)).repeat(2)
        else:
            with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                rest, p_values = np.stack([self._against_rest(rate) for rate in rates], axis=1)
            adjusted = holm(p_values.ravel())
        found = np.flatnonzero(adjusted < 1 - self.level)
        standouts = []
        for at in found[adjusted[found].argsort(kind="stable")].tolist():
            rate, group = divmod(at, count)
            numbers = float(values[rate, group]), float(rest[rate, group]), float(adjusted[at])
            standouts.append(Standout(self.names[group], rates[rate], *numbers))
        return standouts

    def gaps(self, metrics: Sequence[str] | None = None) -> list[Gap]:
        """In any metrics, such as "f1[macro]".

        By default they are recall, false positive rate and selection rate, or without a positive class
        accuracy; and ROC AUC, if there are scores and up to 200 groups.
        """
        texts = [metrics] if isinstance(metrics, str) else self.usual_gaps if metrics is None else metrics
        gaps = []
        for text in texts:
            values = self.point_values(text)
            if (defined := np.flatnonzero(~np.isnan(values))).size < 2:
                continue
            # Rounding error must not decide between groups that tie.
            ranked = defined[np.round(values[defined], 12).argsort(kind="stable")]
            bottom, top, pairs = int(ranked[0]), int(ranked[-1]), math.comb(len(defined), 2)
            found = self._contrast(text, bottom, top, pairs)
            limits = float(values[top]) - float(values[bottom]), float(found.low[0]), float(found.high[0])
            p_value = float(np.minimum(found.p_value * pairs, 1))
            gaps.append(Gap(text, *limits, self.names[top], self.names[bottom], p_value))
        return gaps

    @property
    def usual_gaps(self) -> list[str]:
        scores = self._predictions.scores
        has_few_groups = 2 <= len(self.names) <= MOST_GROUPS_KEPT
        if has_few_groups and self._headline and self._predictions.decision is not None:
            return [self._headline[0]]
        has_area = has_few_groups and scores is not None and not scores.not_ranked
        return [*self._rates(FAIRNESS_RATES), *([self._area] if has_area else [])]

    def _rates(self, with_positive: Sequence[str]) -> list[str]:
        """The rates in which groups are set against each other."""
        if len(self.names) < 2 or self._predictions.decision is None:
            return []
        rates = ["accuracy"] if self._predictions.classes.positive is None else with_positive
        return [rate for rate in rates if not self._predictions.lacks_true_negatives_for(find_metric(rate))]

    def _contrast(self, text: str, first: int, second: int, pairs: int = 1) -> Contrast:
        """With limits that hold for so many pairs at once. So far out, shares need exact ones."""
        shares, method = self._shares_of(text), replace(self.method, level=1 - (1 - self.level) / pairs)
        if shares is None or pairs == 1:
            question, interval = self._predictions.questions.in_text(text)
            parts = [self._predictions.of_group(int(self._positions[index])) for index in (first, second)]
            estimator = Subtraction(parts, (self.names[first], self.names[second]))
            method = method.adapted(interval, None, partial(estimator.fits, question))
            found = Answer(question, method, estimator, self._predictions.classes).bounds
            assert isinstance(found, Contrast)
            return found
        values = self.point_values(text)[[second, first], None]
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            rows = shares[0].take(np.array([second, first])).effective_rows(shares[1], method)[..., None]
            return Contrast.by_reach(
                values[0] - values[1], _exact_reach(values, rows), method, procedures.MOVER
            )

    def _against_rest(self, rate: str) -> Floats:
        """For each group: the share in all others, and the p-value, or 1 if that is too large to count."""
        shares, values = self._shares_of(rate), self.point_values(rate)
        assert shares is not None
        part, whole = (cells @ shares[0].totals for cells in shares[1])
        far_out = replace(self.method, level=1 - (1 - self.level) / (2 * len(values)))
        rows = shares[0].effective_rows(shares[1], far_out)
        # A group with one cluster gets no test, and among the rest it counts as one row.
        spread = whole**2 / np.where(rows > 0, np.maximum(rows, 1), 1)
        rest = np.clip((part.sum() - part) / (whole.sum() - whole), 0, 1)
        of_rest = (whole.sum() - whole) ** 2 / (spread.sum(axis=1, keepdims=True) - spread)
        both = np.array([values, rest]), np.stack([rows, of_rest], axis=1)
        below, above = _exact_reach(*both)(np.full(len(values), self.method.tail))
        p_values = np.where(np.isnan(below), np.nan, 1)
        clear = np.flatnonzero((values - below > rest) | (values + above < rest))
        reach = _exact_reach(both[0][:, clear], both[1][..., clear])
        p_values[clear] = p_values_by(reach, (values - rest)[clear], self.method.tail)
        return np.array([rest, p_values])


def _exact_reach(shares: Floats, rows: Floats) -> Reach:
    """For the first shares less the second, from Clopper and Pearson's limits.

    `rows` has the shares' effective rows for their lower limits, and then for their upper ones.
    """

    def reach(tail: Floats) -> tuple[Floats, Floats]:
        low, high = (
            np.where(own > 0, clopper_pearson(shares * own, own, tail)[side], np.nan)
            for side, own in enumerate(rows)
        )
        first, second = zip(shares, low, high, strict=True)
        return recovered(first, second)

    return reach
