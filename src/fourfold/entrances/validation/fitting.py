"""Fit copies of an estimator, and collect what they say about rows. Only this module needs scikit-learn."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from fourfold.arrays import Array, Floats, Ints
from fourfold.containers import is_a
from fourfold.entrances.validation.splits import Split
from fourfold.errors import InputError
from fourfold.inference.resampling import generator


class Output(NamedTuple):
    """What one fitted model says about some rows, in its own terms."""

    rows: Ints
    answers: Any
    classes: Any = None  # of the scores' columns
    scores: Floats | None = None  # shaped (row, class)
    are_probabilities: bool = False


def require_estimator(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise InputError(f"The estimator must be an instance, as in {estimator.__name__}().")
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise InputError(f"The estimator needs fit and predict methods, unlike {type(estimator).__name__}.")
    last = estimator
    while is_a(last, "sklearn.pipeline", "Pipeline"):
        last = last[-1]
    if is_a(last, "sklearn.frozen", "FrozenEstimator"):
        raise InputError(
            "A frozen estimator cannot be refitted, so it would be judged on rows that it may have seen. "
            "Pass the estimator inside it, or give its predictions for new rows to evaluate."
        )


def parameters(estimator: Any, name: str) -> dict[str, Any]:
    """The parameters of this name, in the estimator and in its parts."""
    every = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return {path: value for path, value in every.items() if path.rpartition("__")[2] == name}


def outputs(
    estimator: Any, X: Any, y: Array, kept: Ints, splits: Iterable[Split], seed: int, n_jobs: int | None
) -> Iterator[Output]:
    """One for each split, in their order. `y` is already cut down to the rows of X that are `kept`."""
    try:
        from sklearn.utils import indexable
        from sklearn.utils.parallel import Parallel, delayed
    except ImportError as error:
        raise ImportError("validate needs scikit-learn: pip install 'fourfold[sklearn]'") from error

    (X,) = indexable(X)
    jobs = (
        delayed(_output)(estimator, X, y, kept, split, seed, number) for number, split in enumerate(splits)
    )
    yield from Parallel(n_jobs, return_as="generator")(jobs)


def _output(estimator: Any, X: Any, y: Array, kept: Ints, split: Split, seed: int, number: int) -> Output:
    from sklearn.base import clone
    from sklearn.utils import _safe_indexing, get_tags  # both are in its public reference

    model, rng = clone(estimator, safe=False), generator(seed, "fit", number)
    unseeded = sorted(path for path, value in parameters(model, "random_state").items() if value is None)
    if unseeded:
        model.set_params(**{path: int(rng.integers(2**31)) for path in unseeded})
    train, test = (_safe_indexing(X, kept[rows]) for rows in split)
    if is_a(model, "sklearn.base", "BaseEstimator") and get_tags(model).input_tags.pairwise:
        train, test = (_safe_indexing(part, kept[split.train], axis=1) for part in (train, test))
    try:
        model.fit(train, y[split.train])
        return _read(model, test, split.test, y[split.train])
    except Exception as error:
        sizes = np.unique(y[split.train], return_counts=True)[1]
        error.add_note(
            f"This came from fit {number + 1:,} of fourfold.validate, on {len(split.train):,} rows of "
            f"{len(sizes):,} classes, of which the smallest had {sizes.min():,}."
        )
        raise


def _read(model: Any, X: Any, rows: Ints, seen: Array) -> Output:
    answers, are_probabilities = model.predict(X), hasattr(model, "predict_proba")
    if not are_probabilities and not hasattr(model, "decision_function"):
        return Output(rows, answers)
    classes = model.classes_ if hasattr(model, "classes_") else np.unique(seen)
    scores = np.asarray(model.predict_proba(X) if are_probabilities else model.decision_function(X))
    if len(classes) == 2 and scores.size == len(rows):
        scores = np.column_stack([are_probabilities - scores, scores])
    # Three classes have three pairs, so the shape alone would not tell.
    of_pairs = len(classes) > 2 and "ovo" in parameters(model, "decision_function_shape").values()
    if scores.shape != (len(rows), len(classes)) or (of_pairs and not are_probabilities):
        return Output(rows, answers)
    return Output(rows, answers, classes, scores, are_probabilities)


def own_output(ensemble: Any, y: Array) -> Output:
    """What a fitted forest said about each row, by the trees that had not seen it."""
    scores, remedy = ensemble.oob_decision_function_, "To refit it instead, pass an unfitted copy."
    if np.ndim(scores) != 2 or len(scores) != len(y):
        raise InputError(f"The estimator was fitted to {len(scores):,} rows, not these {len(y):,}. {remedy}")
    if unjudged := int(np.count_nonzero(~(scores.sum(axis=1) > 0))):
        raise InputError(f"Every tree has seen {unjudged:,} of the rows. Fit it with more `n_estimators`.")
    answers = ensemble.classes_[scores.argmax(axis=1)]
    score = ensemble.oob_score(y, answers) if callable(ensemble.oob_score) else np.mean(answers == y)
    if not np.isclose(score, ensemble.oob_score_, rtol=0, atol=1e-12):
        raise InputError(f"The estimator was fitted to other rows, or to these in another order. {remedy}")
    return Output(np.arange(len(y)), answers, ensemble.classes_, scores, True)
