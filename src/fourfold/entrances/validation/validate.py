"""The entrance: from an estimator and its training rows to an evaluation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np

from fourfold.analysis.decisions import Given
from fourfold.analysis.predictions import Folds, Predictions
from fourfold.analysis.record import Analysis, RowCount
from fourfold.analysis.refitted import RefittedPredictions, Scheme
from fourfold.entrances.validation import blend, fitting
from fourfold.entrances.validation.pooling import Pool, blended_cells
from fourfold.entrances.validation.splits import Bootstrap, RepeatedFolds, Split, Splits
from fourfold.entrances.validation.truth import Truth
from fourfold.errors import InputError
from fourfold.inference.scores import Scores
from fourfold.inputs.roles import ACTUAL, FOLD, PREDICTED
from fourfold.options import Options
from fourfold.options.checks import MOST_RESAMPLES
from fourfold.results.validation import Validation
from fourfold.summaries.summary import Summary
from fourfold.wording import quote, require_choice

METHODS = ("oob", ".632", ".632+", "cv")
_USUAL_FOLDS = 10
_FEWEST_BOOTSTRAPS = 5


def validate(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    method: str = ".632+",
    resamples: int = 200,
    folds: int | None = None,
    cluster: Any = None,
    labels: Any = None,
    positive: Any = None,
    background: Any = None,
    ignore: Any = None,
    cost: Any = None,
    prevalence: Any = None,
    case: str | None = None,
    na: str | None = None,
    level: float = Options.level,
    seed: int = Options.seed,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Validation:
    """Estimate how an estimator that is fitted to all these rows will do on new ones.

    Args:
        estimator: Anything with scikit-learn's fit and predict, such as a pipeline. Copies are fitted.
        X: The features: an array, a sparse matrix, a list, or a frame, which stays a frame.
        y: The classes.
        method: The out-of-bag bootstrap, "oob"; ".632" or ".632+", which correct its pessimism; or "cv"
            for repeated stratified cross-validation. With "oob", a forest that was fitted to these rows
            with oob_score=True gives its own out-of-bag predictions, and is not refitted.
        resamples: The number of fits. For "cv", it is rounded up to whole repeats.
        folds: For "cv"; 10 by default.
        cluster: The patient or user of each row. A cluster's rows are held out together.
        seed: For the resamples, the intervals, and each random_state that the estimator leaves unset.
        n_jobs: How many fits run at a time, as in joblib. It changes no result.
        progress: Whether to show a bar on a terminal or in a notebook.

    The other options are those of `evaluate`. The intervals are approximate.

    Raises:
        InputError: The data or an option is bad or ambiguous. The estimator's own errors pass through.
    """
    options = Options.among(locals(), resamples=None)  # here those are fits, and not draws for intervals
    _check_scheme(method, resamples, folds, n_jobs)
    fitting.require_estimator(estimator)
    truth = Truth.of(y, None if cluster is False else cluster, options)
    _require_aligned(X, y, truth.read)
    # A bad `cost=` or `prevalence=` must not wait for the fits.
    _predictions(truth, Summary({ACTUAL: truth.actual}), None, options)

    once, everything = np.ones(len(truth), np.intp), np.arange(len(truth))
    is_bagged = method == "oob" and hasattr(estimator, "oob_decision_function_")
    if is_bagged and not truth.clustered:
        held_out = Pool(truth, once, seed)
        held_out.add(fitting.own_output(estimator, truth.targets()))
        return _result(held_out, None, Scheme("oob", 0, blend.error_rate(held_out.cells)), [], options)

    splits: Splits
    if method == "cv":
        folds = int(folds or min(_USUAL_FOLDS, truth.units))
        splits, apparent, first = RepeatedFolds(truth, seed, folds, int(resamples)), None, []
    else:
        splits, apparent = Bootstrap(truth, seed, resamples), Pool(truth, once, seed)
        first = [Split(everything, everything)]
    held_out = Pool(truth, splits.times, seed)
    outputs = fitting.outputs(estimator, X, truth.targets(), truth.kept, chain(first, splits), seed, n_jobs)
    for number, output in enumerate(_tracked(outputs, len(first) + len(splits), progress)):
        (apparent if apparent and number == 0 else held_out).add(output)

    notes = list(splits.notes)
    if is_bagged:
        notes.append("The estimator was refitted, since its own out-of-bag predictions ignore `cluster=`.")
    if apparent and _holds_rows_out(estimator):
        notes.append(
            "The estimator holds rows out itself, and a resample's copies of a row can fall on both sides "
            'of its split. That can mislead its tuning; `method="cv"` makes no copies.'
        )
    scheme = Scheme(method, len(splits), blend.error_rate(held_out.cells), folds)  # type: ignore[arg-type]
    return _result(held_out, apparent, scheme, notes, options)


def _check_scheme(method: str, resamples: int, folds: int | None, n_jobs: int | None) -> None:
    require_choice("method", method or "", METHODS)
    fewest = 1 if method == "cv" else _FEWEST_BOOTSTRAPS
    if not (isinstance(resamples, Integral) and fewest <= resamples <= MOST_RESAMPLES):
        raise InputError(f"`resamples=` must be from {fewest} to {MOST_RESAMPLES:,}, not {quote(resamples)}.")
    if folds is not None and method != "cv":
        raise InputError('`folds=` goes with `method="cv"`.')
    if folds is not None and not (isinstance(folds, Integral) and folds >= 2):
        raise InputError(f"`folds=` must be a whole number from 2 up, not {quote(folds)}.")
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs):
        raise InputError(f"`n_jobs=` must be a number of processes, or -1 for all, not {quote(n_jobs)}.")


def _require_aligned(X: Any, y: Any, rows: int) -> None:
    if not (getattr(X, "shape", None) or isinstance(X, list | tuple)):
        raise InputError(f"X must be an array, a sparse matrix, a list or a frame, not {type(X).__name__}.")
    length = X.shape[0] if hasattr(X, "shape") else len(X)
    if length != rows:
        raise InputError(f"The lengths differ: X has {length:,} rows and y has {rows:,}.")
    if hasattr(X, "iloc") and hasattr(y, "iloc") and not X.index.equals(y.index):
        raise InputError(
            "X and y have different pandas indexes, so their rows may not match. Align them with reindex, "
            "or pass y.to_numpy() to pair rows by position."
        )


def _holds_rows_out(estimator: Any) -> bool:
    stops_early = True in fitting.parameters(estimator, "early_stopping").values()
    return stops_early or bool(fitting.parameters(estimator, "cv"))


def _tracked(outputs: Iterator[fitting.Output], total: int, wanted: bool) -> Iterable[fitting.Output]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    if not (wanted and (console.is_terminal or console.is_jupyter)):
        return outputs
    return track(outputs, "Fitting", total, console=console, transient=True)


def _predictions(truth: Truth, cells: Summary, scores: Scores | None, options: Options) -> Predictions:
    predictions = Predictions(truth.classes, cells, Given(PREDICTED), options.seed, scores)
    predictions.set_costs_and_prevalence(options.cost, options.prevalence)
    return predictions


def _folds(held_out: Pool, scores: Scores | None, options: Options) -> Folds:
    cells = held_out.cells_by_fit
    if scores is not None:  # within one fit, each row has one score
        scores = replace(scores, entries=replace(scores.entries, rows=None))
    fits = int(cells.codes[FOLD].max()) + 1
    in_fold = cells.row_count / fits
    by_fit = _predictions(held_out.truth, cells, scores, options)
    return Folds(by_fit, list(range(1, fits + 1)), in_fold / (len(held_out.truth) - in_fold))


def _result(
    held_out: Pool, apparent: Pool | None, scheme: Scheme, notes: list[str], options: Options
) -> Validation:
    truth, cells, scores = held_out.truth, held_out.cells, held_out.scores()
    unblended = _predictions(truth, cells, None, options)
    if apparent is not None:
        error = blend.error_rate(apparent.cells)
        chance = blend.no_information_error(apparent.cells, len(truth.classes.labels))
        plus = blend.plus_weight(error, scheme.held_out_error, chance)
        weight = {".632": blend.IN_BAG, ".632+": plus}.get(scheme.method, 1.0)
        scheme = replace(scheme, apparent_error=error, no_information_error=chance, weight=weight)
        cells = blended_cells(cells, apparent.cells, weight)
        if scheme.method == ".632" and (plus - weight) * (scheme.held_out_error - error) > 0.02:
            notes.append('The model overfits, so .632 flatters it. `method=".632+"` allows for that.')
    own = RefittedPredictions(
        truth.classes,
        cells,
        Given(PREDICTED),
        options.seed,
        scores,
        folds=_folds(held_out, scores, options) if scheme.resamples else None,
        scheme=scheme,
        held_out=unblended,
        splits=held_out.digest if scheme.resamples else None,
    )
    own.set_costs_and_prevalence(options.cost, options.prevalence)
    rows = RowCount(truth.read, len(truth))
    return Validation(Analysis({"": own}, options.without_data(), rows, truth.notes + notes))
