"""The difference between two models' answers on the same rows, from their joint cells."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from fourfold.arrays import Floats, Ints
from fourfold.inference.blocks import Blocks, generator
from fourfold.inference.clusters import ONE_CLUSTER, most_blocks
from fourfold.inference.intervals import DRAWS, MOST_DRAWN_CELLS
from fourfold.inference.question import Method, Question
from fourfold.inference.replicates import Replicates
from fourfold.inference.sample import Sample
from fourfold.inference.shares import membership
from fourfold.inference.spread import jackknife, percentiles
from fourfold.inputs.roles import ACTUAL, CLUSTER, Role
from fourfold.metrics.outcomes import Cells
from fourfold.summaries.summary import Summary

JOINT = (ACTUAL, Role("predicted", 0), Role("predicted", 1))
_MOST_UNSEEN = 128  # classes
_FEWEST_BLOCKS = 100
_FEW_CELLS, _WELL_FILLED = 200, 100
Pair = tuple[Replicates, ...]
Scale = Callable[[Floats], Floats]


@dataclass
class Contrast:
    """Limits for the second model's value less the first's, and the two-sided p-value of there being none."""

    low: float
    high: float
    p_value: float
    method: str | None
    reason: str | None = None

    @classmethod
    def absent(cls, reason: str | None) -> Contrast:
        return cls(math.nan, math.nan, math.nan, None, reason)

    @classmethod
    def normal(
        cls, value: float, error: float, method: Method, name: str, units: float = math.inf
    ) -> Contrast:
        """With a number of `units`, by Student's t."""
        from scipy.special import stdtr, stdtrit

        reach = -float(stdtrit(units - 1, method.tail)) * error
        p_value = 2 * float(stdtr(units - 1, -abs(value) / error)) if error > 0 else float(value == 0)
        return cls(value - reach, value + reach, p_value, name)

    @classmethod
    def resampled(cls, drawn: Floats, method: Method, name: str) -> Contrast:
        """From the percentiles of the differences, and how many lie on the other side of zero."""
        drawn = drawn[~np.isnan(drawn)]
        if not len(drawn):
            return cls.absent("It is undefined in every resample.")
        low, high = percentiles(drawn, method.tail)
        beyond = min(np.count_nonzero(drawn <= 1e-12), np.count_nonzero(drawn >= -1e-12))
        return cls(float(low[0]), float(high[0]), min(2 * (int(beyond) + 1) / (len(drawn) + 1), 1), name)

    def spanning(self, other: Contrast) -> Contrast:
        """An interval that holds both intervals, with the larger of the two p-values."""
        if other.method is None or self.method is None:
            return self
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Contrast(low, high, max(self.p_value, other.p_value), self.method)


class PairedLabels:
    def __init__(self, joint: Summary, samples: tuple[Sample, Sample], seed: int) -> None:
        """`joint` has the codes in `JOINT`, and perhaps `cluster`."""
        self.joint, self.samples, self.seed = joint, samples, seed
        self.clustered = CLUSTER in joint.codes
        self.independent = not self.clustered and joint.weight is None
        table = joint.cells(JOINT) if self.clustered else joint
        self._codes = [table.codes[role].astype(np.intp) for role in JOINT]
        self._weight = table.filled(table.amount).astype(float)
        self._unit = table.filled(table.variance) / self._weight  # the weight of a typical row in each cell
        self._is_large = len(self._weight) + samples[0].size > MOST_DRAWN_CELLS
        # Many well-filled cells need no draws: the normal limits hold.
        width, rows = len(self._weight), (self._weight / self._unit).sum()
        self._draws = not self._is_large and (width <= _FEW_CELLS or rows < _WELL_FILLED * width)
        self._pairs: dict[tuple[str, int | None, int], Pair] = {}

    def contrast(self, question: Question, value: float, method: Method) -> Contrast:
        if self.clustered and self._blocks.count < 2:
            return Contrast.absent(ONE_CLUSTER)
        if method.interval == "bootstrap":
            drawn = self._differences(self._bootstrap(method.resamples or DRAWS), question)
            found = Contrast.resampled(drawn, method, "cluster " * self.clustered + "paired bootstrap")
            return found if found.high > found.low else found.spanning(self._default(question, value, method))
        default = self._default(question, value, method)
        if self.independent and (discordant := self._discordant(question)) is not None:
            default.p_value, default.method = mcnemar(*discordant), "exact mcnemar"
        return default

    def has_exact_test(self, question: Question) -> bool:
        return self._discordant(question) is not None

    def _default(self, question: Question, value: float, method: Method) -> Contrast:
        """The widest of the limits that apply, and the largest of their p-values."""
        found = self._by_spread(question, value, method, np.asarray)
        if question.metric.kind == "ratio":  # whose spread grows with its size
            logs = [float(np.log(question.values(sample)[0])) for sample in self.samples]
            if math.isfinite(logs[1] - logs[0]):
                found.p_value = self._by_spread(question, logs[1] - logs[0], method, np.log).p_value
        if not self._draws:
            return found
        draws = method.resamples or DRAWS
        drawn = Contrast.resampled(self._differences(self._dirichlet(question, draws), question), method, "")
        if drawn.p_value <= 2 / (draws + 1):  # too few draws to tell how much smaller it is
            drawn.p_value = 0
        return found.spanning(drawn)

    def _by_spread(self, question: Question, value: float, method: Method, scale: Scale) -> Contrast:
        """The jackknife, with an allowance for disagreements that the sample may lack by chance."""
        centre, name = np.array([value]), "paired dirichlet" if self._draws else "paired jackknife"
        effects = self._differences(self._with_unseen_rows(question), question, scale) - value
        unseen = 2 * float(np.mean(np.where(np.isfinite(effects), effects, 0) ** 2))
        found = None
        if not self._is_large:
            step = np.minimum(self._unit, self._weight)
            change = self._differences(self._without_a_row, question, scale) - value
            error = jackknife(centre, value + change * self._unit / step, self._weight / self._unit)[0]
            found = Contrast.normal(value, math.sqrt(np.nan_to_num(error[0]) ** 2 + unseen), method, name)
        if found is None or self.clustered:
            count = self._blocks.count
            error = jackknife(
                centre, self._differences(self._without_a_block, question, scale), np.ones(count)
            )[0]
            name = "cluster paired jackknife" if self.clustered else name
            blocked = Contrast.normal(
                value, math.sqrt(np.nan_to_num(error[0]) ** 2 + unseen), method, name, count
            )
            found = blocked if found is None else blocked.spanning(found)
        return found

    def _discordant(self, question: Question) -> tuple[float, float] | None:
        """For a share of the same rows in both models: those that count for only the first, or the second."""
        actual, *answers = self._codes
        first, second = (membership(question, actual, answer) for answer in answers)
        if first is None or second is None or self.samples[0].shares is not None:
            return None
        probe = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
        binary = (
            question
            if question.classes is None
            else Question(question.metric, question.options, None, probe[0][:1])
        )
        inside = membership(binary, *probe)
        if inside is None or (inside[1][::2] != inside[1][1::2]).any():  # the answers pick the rows
            return None
        return float(self._weight @ (first[0] > second[0])), float(self._weight @ (first[0] < second[0]))

    def _differences(self, pair: Pair, question: Question, scale: Scale = np.asarray) -> Floats:
        first, second = (
            scale(each.values(partial(question.of, sample=each.sample)).ravel()) for each in pair
        )
        return second - first

    def _pair(
        self, count: int, weights: Callable[[int, int], Floats], codes: list[Ints] | None = None
    ) -> Pair:
        actual, *answers = codes or self._codes

        width = max(len(actual), *(sample.size for sample in self.samples))  # so that both batch alike

        def side(sample: Sample, answer: Ints) -> Replicates:
            return Replicates(sample, count, width, lambda a, b: Cells(actual, answer, weights(a, b)))

        return tuple(map(side, self.samples, answers))

    @cached_property
    def _without_a_row(self) -> Pair:
        step, width = np.minimum(self._unit, self._weight), len(self._weight)
        return self._pair(width, lambda start, stop: self._weight - step * np.eye(stop - start, width, start))

    @cached_property
    def _blocks(self) -> Blocks:
        most = most_blocks(len(self._weight) + self.samples[0].size)
        return Blocks(self.joint, self.seed, max(most, _FEWEST_BLOCKS) if len(self._weight) < 1e5 else most)

    @cached_property
    def _table(self) -> Floats:
        """Each block's weight in each joint cell."""
        entries, size = self._blocks.entries, (max(sample.size for sample in self.samples),) * 3
        own = np.ravel_multi_index([entries.codes[role] for role in JOINT], size)
        cell = np.ravel_multi_index(self._codes, size).searchsorted(own)
        return self._blocks.table(cell, len(self._weight), entries.amount)

    @cached_property
    def _without_a_block(self) -> Pair:
        return self._pair(self._blocks.count, lambda a, b: np.maximum(self._weight - self._table[a:b], 0))

    def _bootstrap(self, count: int) -> Pair:
        def weights(start: int, stop: int) -> Floats:
            if self.clustered:
                return self._blocks.weights("bootstrap", count)[start:stop] @ self._table
            rows, rng = self._weight / self._unit, generator(self.seed, "bootstrap", start)
            drawn: Floats = (
                rng.multinomial(max(round(rows.sum()), 1), rows / rows.sum(), stop - start) * self._unit
            )
            return drawn

        return self._pairs.setdefault(("bootstrap", None, count), self._pair(count, weights))

    def _subject(self, question: Question) -> int | None:
        """The class whose disagreements matter, where that is not every class."""
        return None if question.classes is None or self.samples[0].size == 2 else int(question.classes[0])

    def _unseen(self, subject: int | None) -> tuple[list[Ints], Floats, Ints]:
        """The cells, and more in which just one model is wrong; their unit weights; the new ones' kinds."""
        c, size = self.samples[0].outcomes, min(sample.size for sample in self.samples)
        ranked = np.argsort(-c.actual[:size], kind="stable")
        truths = ranked[: max(np.count_nonzero(c.actual), 1)][:_MOST_UNSEEN]
        wrongs = np.where(truths == ranked[0], ranked[1], ranked[0])
        if subject is not None:
            rival = ranked[int(ranked[0] == subject)]
            truths, wrongs = np.array([subject, rival]), np.array([rival, subject])
            wrongs, truths = wrongs[c.actual[truths] > 0], truths[c.actual[truths] > 0]
        new = np.tile(truths, 2), np.append(truths, wrongs), np.append(wrongs, truths)
        totals, squares = (np.bincount(self._codes[0], self._weight * u, size) for u in (1, self._unit))
        unit = np.append(self._unit, squares[new[0]] / totals[new[0]])
        side = np.repeat([0, 1], len(truths))
        kind = 2 * side + np.tile(np.arange(len(truths)) % 2, 2) if len(truths) > 1 else side
        return [np.append(*each) for each in zip(self._codes, new, strict=True)], unit, kind

    def _with_unseen_rows(self, question: Question) -> Pair:
        """One matrix for each kind of unseen disagreement, with one row of it."""
        key = "unseen", self._subject(question), 0
        if key not in self._pairs:
            codes, unit, kind = self._unseen(key[1])
            shares = kind == np.unique(kind)[:, None]
            rows = shares / shares.sum(axis=1, keepdims=True) * unit[-len(kind) :]
            weights = np.hstack([np.tile(self._weight, (len(rows), 1)), rows])
            self._pairs[key] = self._pair(len(rows), lambda start, stop: weights[start:stop], codes)
        return self._pairs[key]

    def _dirichlet(self, question: Question, count: int) -> Pair:
        """Draws from the posterior, given one unseen row that each model alone gets wrong."""
        key = "dirichlet", self._subject(question), count
        if key not in self._pairs:
            codes, unit, kind = self._unseen(key[1])
            shapes = np.append(self._weight / self._unit, np.full(len(kind), 2 / len(kind)))

            @cache  # for the second model
            def weights(start: int, stop: int) -> Floats:
                rng = generator(self.seed, "dirichlet", start)
                return rng.standard_gamma(shapes, (stop - start, len(shapes))) * unit

            self._pairs[key] = self._pair(count, weights, codes)
        return self._pairs[key]


def mcnemar(only_first: float, only_second: float) -> float:
    """The exact two-sided p-value of McNemar's (1947) test."""
    from scipy.special import betainc

    fewer, more = sorted((only_first, only_second))
    return min(2 * float(betainc(more, fewer + 1, 0.5)), 1.0) if more else 1.0
