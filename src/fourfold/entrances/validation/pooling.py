"""Many models' predictions as one set of entries, in which each row's predictions add up to one row."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fourfold.arrays import Floats, Ints
from fourfold.entrances.validation.fitting import Output
from fourfold.entrances.validation.truth import Truth
from fourfold.errors import InputError
from fourfold.inference.resampling import generator
from fourfold.inference.scores import Scores
from fourfold.inputs.roles import ACTUAL, CELL, CLUSTER, FOLD, PREDICTED, SCORE
from fourfold.labels.scores import why_not_probabilities
from fourfold.summaries.summary import Summary, score_range

MOST_SCORES = 1 << 20  # numbers that are kept, unless one prediction for each row is already more
_KEYS = (*CELL, CLUSTER)
_GRID = 2.0**30
_NOT_PROBABILITIES = "The estimator has no predict_proba, and its decision function is not a probability."


class Pool:
    """Scores are pooled and never averaged, since their mean would be that of a bagged model."""

    def __init__(self, truth: Truth, times: Ints, seed: int) -> None:
        """`times` is how many predictions each row is going to get."""
        self.truth, self.times = truth, times
        classes = truth.classes
        is_binary = len(classes.labels) == 2 and classes.positive is not None
        self.columns = {p: i for i, p in enumerate([classes.positive or 0] if is_binary else truth.spelling)}
        self._quota = np.minimum(times, max(1, MOST_SCORES // (len(truth) * len(self.columns))))
        # Each row keeps a run of its scores that starts at random, so all models are heard.
        self._turn = generator(seed, "turns").integers(times)
        self._cells: list[Summary] = []
        self._cells_by_fit: list[Summary] = []
        self._digest = hashlib.sha256(truth.actual.tobytes())
        self._scored: list[Summary] | None = []
        self._are_probabilities = True

    def add(self, output: Output) -> None:
        truth, rows = self.truth, output.rows
        predicted = truth.positions(output.answers)
        if len(predicted) != len(rows):
            raise InputError(f"The estimator gave {len(predicted):,} predictions for {len(rows):,} rows.")
        codes = {ACTUAL: truth.actual[rows], PREDICTED: predicted}
        fit = len(self._cells_by_fit)
        own = Summary(dict(codes)).cells(CELL)
        self._cells_by_fit.append(own.with_codes({FOLD: np.full(len(own), fit)}))
        self._digest.update(rows.tobytes())
        codes |= {CLUSTER: truth.unit[rows]} if truth.clustered else {}
        self._cells = [joined([*self._cells, Summary(codes, 1 / self.times[rows])]).cells(_KEYS)]
        if output.scores is None or self._scored is None:
            self._scored = None
            return
        if np.isnan(output.scores).any():
            raise InputError("The estimator gave a row a score of NaN.")
        self._are_probabilities &= output.are_probabilities
        self._turn[rows] += 1
        chosen = self._turn[rows] % self.times[rows] < self._quota[rows]
        rows = rows[chosen]
        # A class that the model never saw gets the lowest score there is.
        block = np.full((len(self.columns), len(rows)), 0 if output.are_probabilities else -np.inf, float)
        for position, scores in zip(truth.positions(output.classes), output.scores[chosen].T, strict=True):
            if position in self.columns:
                block[self.columns[position]] = scores
        codes = {ACTUAL: truth.actual[rows], FOLD: np.full(len(rows), fit)}
        codes |= {CLUSTER: truth.unit[rows]} if truth.clustered else {}
        self._scored.append(Summary(codes, 1 / self._quota[rows], scores={SCORE: block}))

    @property
    def cells(self) -> Summary:
        return _with_whole_totals(self._cells[0])

    @property
    def cells_by_fit(self) -> Summary:
        return joined(self._cells_by_fit)

    @property
    def digest(self) -> str:
        """The same for two pools only if the same rows were held out of each fit."""
        return self._digest.hexdigest()

    def scores(self) -> Scores | None:
        if self._scored is None:
            return None
        self._scored = [entries := joined(self._scored)]
        block, classes = entries.scores[SCORE], self.truth.classes
        reason = (
            why_not_probabilities(block, *score_range(block))
            if self._are_probabilities
            else _NOT_PROBABILITIES
        )
        return Scores(
            entries,
            SCORE,
            self.columns,
            len(classes.labels),
            classes.positive,
            reason,
            background=classes.background,
        )


def joined(parts: Sequence[Summary]) -> Summary:
    return Summary(
        {role: np.concatenate([part.codes[role] for part in parts]) for role in parts[0].codes},
        np.concatenate([part.filled(part.rows) for part in parts]),
        scores={role: np.hstack([part.scores[role] for part in parts]) for role in parts[0].scores},
    )


def blended_cells(held_out: Summary, apparent: Summary, weight: float) -> Summary:
    parts = (held_out, weight), (apparent, 1 - weight)
    mixed = joined([part.scaled(np.full(len(part), share)) for part, share in parts if share > 0])
    return _with_whole_totals(mixed.cells(_KEYS))


def _with_whole_totals(cells: Summary) -> Summary:
    """Running totals are rounded to binary fractions, so that a class has 212 rows and not 211.99999."""
    rows: Floats = np.diff(np.round(cells.filled(cells.rows).cumsum() * _GRID) / _GRID, prepend=0)
    return replace(cells, rows=rows).take(rows > 0)
