"""Any metric of the catalogue as a scorer for scikit-learn's model selection."""

import math
import sys
from dataclasses import dataclass, fields, replace
from importlib import import_module
from typing import Any, Self

import numpy as np

from fourfold.arrays import Array
from fourfold.entrances.road import open_rows, recipe_of
from fourfold.errors import InputError
from fourfold.inputs.source import Data
from fourfold.metrics.averages import AVERAGES
from fourfold.metrics.catalogue import Metric, find_metric
from fourfold.metrics.probabilities import log_loss
from fourfold.metrics.requests import parse_request
from fourfold.options import Options
from fourfold.results.building import result_of
from fourfold.results.estimate import Estimate
from fourfold.sklearn.problems import warn_undefined
from fourfold.wording import require_choice

_FOR_EVALUATE = ("positive", "labels", "background", "cost", "prevalence")


_HUGE = 1e300  # stands for infinity where scikit-learn averages and interpolates scores


@dataclass(eq=False)
class Scorer:
    """What `scorer` returns. scikit-learn calls it with a fitted estimator and held-out rows."""

    metric: Metric
    options: dict[str, Any]
    weight_request: bool | str | None = None  # under metadata routing; with None, weights are an error

    def __repr__(self) -> str:
        options = "".join(f", {key}={value!r}" for key, value in self.options.items())
        return f"scorer({self.metric.name!r}{options})"

    def __reduce__(self) -> tuple[Any, ...]:
        function = self.metric.function
        if function.__module__ != "__main__":
            return _imported, (function.__module__, self.metric.name, self.options, self.weight_request)
        # A worker cannot import a script or a notebook, so the formula itself has to travel.
        if isinstance(getattr(sys.modules["__main__"], function.__qualname__, None), Metric):
            function.__qualname__ += ".function"  # where `pickle` finds it, as the decorator took its name
        declaration = {field.name: getattr(self.metric, field.name) for field in fields(self.metric)}
        return _rebuilt, (declaration, self.options, self.weight_request)

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        if self.metric.needs_scores:
            labels = np.asarray(estimator.classes_).tolist()
            answers = {"score": _class_scores(estimator, X, self.metric), "labels": labels}
        else:
            answers = {"predicted": estimator.predict(X)}
        estimate = self._estimate(y, answers, sample_weight)
        if math.isnan(estimate.value):
            warn_undefined(f"{self.metric.title} is ill-defined, so the score is NaN. {estimate.reason}")
        return 0 + self._sign * _finite_value(estimate)

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Under scikit-learn's metadata routing, say whether to take `sample_weight`, or under what name."""
        from sklearn import get_config

        if not get_config()["enable_metadata_routing"]:
            raise RuntimeError("set_score_request needs sklearn.set_config(enable_metadata_routing=True).")
        self.weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self.weight_request)
        return request

    def _estimate(self, y: Any, answers: dict[str, Any], sample_weight: Any) -> Estimate:
        options = dict(self.options)
        given = {option: options.pop(option) for option in _FOR_EVALUATE if option in options}
        if sample_weight is not None:
            given["weight"] = np.asarray(sample_weight)  # by position, whatever its pandas index
        if self.metric is log_loss and answers["score"].dtype.kind == "f":
            # As scikit-learn does. One probability of 0 would make a fold infinite, and decide a search.
            options.setdefault("clip", float(np.finfo(answers["score"].dtype).eps))
        # The estimator has told these labels apart, and its margins are each one class's against the rest.
        own = Options(actual=y, case="keep", na="label", logits=False, **given, **answers)
        rows = open_rows(Data(None), own)
        recipe = recipe_of(rows, own)
        recipe.source = recipe.source._replace(doubts="pass")  # a poor fold must get its poor score
        estimate: Estimate = result_of(recipe, rows).metric(self.metric, **options)
        return estimate

    # scikit-learn reads the members below from any scorer, though they are not public.

    _get_metadata_request = get_metadata_routing  # its name in scikit-learn 1.6

    def _accept_sample_weight(self) -> bool:
        return True

    @property
    def _sign(self) -> int:
        return -1 if self.metric.better == "lower" else 1

    @property
    def _kwargs(self) -> dict[str, Any]:
        """The class whose score TunedThresholdClassifierCV puts its threshold on."""
        positive = self.options.get("label", self.options.get("positive"))
        return {} if positive is None else {"pos_label": positive}

    def _score_func(self, y: Any, predicted: Any, sample_weight: Any = None, pos_label: Any = None) -> float:
        """The metric at one threshold of TunedThresholdClassifierCV, which would take a NaN for the best."""
        if self.metric.needs_scores:
            raise InputError(f"No threshold changes {self.metric.name}. Tune one for a metric such as f1.")
        value = _finite_value(self._estimate(y, {"predicted": predicted}, sample_weight))
        worst = self.metric.bounds[self._sign < 0]
        return float(np.clip(worst if math.isnan(value) else value, -_HUGE, _HUGE))


def _finite_value(estimate: Estimate) -> float:
    """A ratio is infinite if a cell is empty, and that one fold would decide a search.

    So each cell of such a table gets half a row more, as it does for its interval.
    """
    if not math.isinf(estimate.value) or estimate.metric.kind != "ratio":
        return estimate.value
    sample = estimate.answer.estimator.sample
    c = sample.outcomes
    half = (np.min([c.tp, c.fp, c.fn, c.tn], axis=0) == 0) * c.n / c.rows / 2
    corrected = replace(c, tp=c.tp + half, fp=c.fp + half, fn=c.fn + half, tn=c.tn + half)
    return float(estimate.answer.question.of(corrected, sample).item())


def scorer(name: str | Metric, **options: Any) -> Scorer:
    """A metric for `scoring=` in `GridSearchCV` or `cross_val_score`, negated if lower is better.

    Args:
        name: A metric's name or alias, with or without brackets as in "f1[macro]".
        **options: `average=`, `label=` and the metric's own options, as for `Evaluation.metric`,
            and `positive=`, `labels=`, `background=`, `cost=` and `prevalence=`, as for `evaluate`.
    """
    metric, options = parse_request(name, given=options)
    # A search turns an error in a scorer into a warning and a NaN, so mistakes are caught here.
    metric.check_options({key: None for key in options if key not in (*_FOR_EVALUATE, "average", "label")})
    require_choice("average", options.get("average"), AVERAGES)
    if options.get("average") and options.get("label") is not None:
        raise InputError("Give either `label=` or `average=`, not both.")
    if options.get("average") and not metric.per_class:
        raise InputError(f"{metric.name} describes the whole matrix, so it has no average.")
    if metric.needs == "label_sets":
        raise InputError(
            f"{metric.name} is for rows that have several labels each, which a scorer does not take."
        )
    if metric.needs == "costs" and options.get("cost") is None:
        raise InputError(f"{metric.name} needs `cost=`.")
    if metric.needs_scores and "labels" in options:
        raise InputError(f"{metric.name} takes its classes from the estimator, so leave out `labels=`.")
    return Scorer(metric, options)


def _imported(module: str, name: str, options: dict[str, Any], request: bool | str | None) -> Scorer:
    import_module(module)  # which declares the metric, and which a worker may not have loaded
    return Scorer(find_metric(name), options, request)


def _rebuilt(declaration: dict[str, Any], options: dict[str, Any], request: bool | str | None) -> Scorer:
    return Scorer(Metric(**declaration), options, request)


def _class_scores(estimator: Any, X: Any, metric: Metric) -> Array:
    """A column for each class. Two classes are ranked by the margin, since probabilities tie at 0 and 1."""
    by_margin = metric.needs == "ranking" and len(estimator.classes_) == 2
    if hasattr(estimator, "predict_proba") and not (by_margin and hasattr(estimator, "decision_function")):
        return np.asarray(estimator.predict_proba(X))
    margin = np.asarray(estimator.decision_function(X))
    return np.column_stack([-margin, margin]) if margin.ndim == 1 else margin
