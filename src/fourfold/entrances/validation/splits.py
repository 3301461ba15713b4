"""Which rows train each model, and which judge it. A cluster is never on both sides."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from fourfold.arrays import Ints, Mask
from fourfold.entrances.validation.truth import Truth
from fourfold.errors import InputError
from fourfold.inference.resampling import generator
from fourfold.wording import counted, listing

_MOST_ATTEMPTS = 200


class Split(NamedTuple):
    train: Ints  # rising, so copies of a row are neighbours and unshuffled inner folds seldom part them
    test: Ints


class Splits:
    """Splits are drawn from the seed whenever they are needed, so none is kept."""

    times: Ints  # how often each row is held out; never 0
    notes: list[str]

    def __init__(self, truth: Truth, seed: int) -> None:
        self.truth, self.seed = truth, seed
        size = len(truth.classes.labels)
        classes = np.unique(truth.unit * size + truth.actual) % size if truth.clustered else truth.actual
        holding = np.bincount(classes, minlength=size)
        if np.count_nonzero(holding > 1) < 2:
            raise InputError(
                f"At least two classes need two {truth.noun}s each: one to learn from and one to be judged "
                f"on. Here that holds for {self._names(holding > 1) or 'none'}."
            )
        self.notes = []
        if (holding == 1).any():
            self.notes.append(
                f"A class with a single {truth.noun} cannot be both learnt and judged, so it is always "
                f"missed: {self._names(holding == 1)}."
            )

    def __len__(self) -> int:
        raise NotImplementedError

    def __iter__(self) -> Iterator[Split]:
        raise NotImplementedError

    def _names(self, chosen: Mask) -> str:
        return listing([self.truth.classes.labels[position] for position in np.flatnonzero(chosen)])

    def _has_two_classes(self, rows: Mask) -> bool:
        classes = self.truth.actual[rows]
        return bool((classes != classes[0]).any())

    def _too_few(self) -> InputError:
        return InputError(f"There are too few {self.truth.noun}s to leave two classes in every training set.")


class Bootstrap(Splits):
    """Each training set is as many rows, or clusters, as there are, drawn with replacement."""

    def __init__(self, truth: Truth, seed: int, resamples: int) -> None:
        super().__init__(truth, seed)
        self.times = np.zeros(len(truth), np.intp)
        self._draws: list[tuple[int, Ints | None]] = []
        self._numbers = count()
        for _ in range(resamples):
            self._add(None)
        if not self.times.all():  # so that no row goes unjudged, one more resample leaves them all out
            self._add(np.unique(truth.unit[self.times > 0]))
        if redrawn := next(self._numbers) - len(self):
            self.notes.append(
                f"{counted(redrawn, 'resample was', 'resamples were')} drawn again, for holding only one "
                f"class or leaving no {truth.noun} out."
            )

    def __len__(self) -> int:
        return len(self._draws)

    def __iter__(self) -> Iterator[Split]:
        for draw in self._draws:
            copies = self._copies(*draw)
            yield Split(np.repeat(np.arange(len(copies)), copies), np.flatnonzero(copies == 0))

    def _add(self, pool: Ints | None) -> None:
        for _ in range(_MOST_ATTEMPTS):
            number = next(self._numbers)
            held_out = self._copies(number, pool) == 0
            if held_out.any() and self._has_two_classes(~held_out):
                self._draws.append((number, pool))
                self.times += held_out
                return
        raise self._too_few()

    def _copies(self, number: int, pool: Ints | None) -> Ints:
        units = self.truth.units
        drawn = generator(self.seed, "resample", number).choice(units if pool is None else pool, units)
        return np.bincount(drawn, minlength=units)[self.truth.unit]


class RepeatedFolds(Splits):
    """Repeated stratified folds. A cluster's stratum is the rarest of its classes."""

    def __init__(self, truth: Truth, seed: int, folds: int, resamples: int) -> None:
        super().__init__(truth, seed)
        if folds > truth.units:
            raise InputError(f"`folds=` is {folds:,}, but there are only {counted(truth.units, truth.noun)}.")
        self.folds = folds
        self.repeats = 1 if folds == truth.units else -(-resamples // folds)
        self.times = np.full(len(truth), self.repeats)
        rarity = np.bincount(truth.actual).argsort(kind="stable").argsort()
        self._strata = np.full(truth.units, len(rarity))
        np.minimum.at(self._strata, truth.unit, rarity[truth.actual])

    def __len__(self) -> int:
        return self.folds * self.repeats

    def __iter__(self) -> Iterator[Split]:
        for repeat in range(self.repeats):
            shuffled = generator(self.seed, "folds", repeat).permutation(self.truth.units)
            place = np.lexsort((shuffled, self._strata)).argsort()
            fold_of = (place % self.folds)[self.truth.unit]
            for fold in range(self.folds):
                if not self._has_two_classes(fold_of != fold):
                    raise self._too_few()
                yield Split(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
