"""Declaring metrics, and finding them by name."""

import inspect
import math
import re
from annotationlib import Format
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal, get_args

import numpy as np

from fourfold.arrays import Floats
from fourfold.errors import InputError
from fourfold.metrics.outcomes import Outcomes
from fourfold.metrics.scales import Scale
from fourfold.metrics.working import Working
from fourfold.wording import listing, quote, require_choice, suggestion

type Kind = Literal["count", "proportion", "ratio", "area", "smooth", "maximum", "other"]
type Needs = Literal[
    "labels", "costs", "validity", "abstentions", "label_sets", "ranking", "probabilities", "rows", "risks"
]
type Formula = Callable[..., Any]

_NO_INTERVAL_FOR_COUNTS = "A raw count describes this sample and estimates nothing."

CATALOGUE: dict[str, Metric] = {}
_BY_ALIAS: dict[str, Metric] = {}
_MACRO_OF = {"miou": "jaccard", "mean_iou": "jaccard"}  # names that stand for a macro average


class UndefinedError(Exception):
    """Raised by a formula that does not apply to this data. Its message becomes the estimate's reason."""


@dataclass(frozen=True, eq=False)
class Metric:
    """A formula and all that is known about it. `metric` describes the fields."""

    function: Formula
    name: str
    title: str
    aliases: tuple[str, ...]
    formula: str
    meaning: str
    bounds: tuple[float, float]
    better: Literal["higher", "lower"] | None
    needs: Needs
    per_class: bool
    kind: Kind
    percent: bool
    source: str
    options: Mapping[str, Any]
    prevalence_free: bool
    if_undefined: float | None
    no_interval: str | None
    two_class_formula: str
    weighted_formula: str
    working: Callable[..., Working | None] | None
    scale: Scale | None
    after_result: Literal["positive", "negative"] | None

    def __call__(self, data: Any, **options: Any) -> Floats:
        """The values, shaped (..., class) or (...). x/0 is infinite and 0/0 is NaN."""
        with np.errstate(divide="ignore", invalid="ignore"):
            result = self.function(data, **options)
            values: Floats = result[0] / result[1] if self.kind == "proportion" else result
            return values

    def __reduce__(self) -> tuple[Any, ...]:
        return find_metric, (self.name,)

    @property
    def needs_scores(self) -> bool:
        return self.needs in ("ranking", "probabilities", "rows", "risks")

    @property
    def varies_with_threshold(self) -> bool:
        """Scores are the same at every threshold, and no threshold makes an answer valid."""
        return self.needs in ("labels", "costs")

    @cached_property
    def needs_true_negatives(self) -> bool:
        """Found by trying the formula, so that no declaration can get it wrong."""
        if self.needs != "labels":
            return False
        c = Outcomes.from_dense([[5, 2], [3, 7]])
        return not np.array_equal(self(c), self(replace(c, tn=c.tn + 1)), equal_nan=True)

    def check_options(self, options: Mapping[str, Any]) -> None:
        for option in options:
            if option not in self.options:
                known = f"Its options are {listing(self.options)}." if self.options else "It has none."
                raise InputError(f"{self.name} has no option {quote(option)}. {known}")


def metric(
    *,
    name: str | None = None,
    title: str | None = None,
    aliases: Sequence[str] = (),
    formula: str = "",
    bounds: tuple[float, float] = (-math.inf, math.inf),
    better: Literal["higher", "lower"] | None = None,
    needs: Needs = "labels",
    per_class: bool = False,
    kind: Kind = "other",
    percent: bool = False,
    source: str = "",
    prevalence_free: bool = False,
    if_undefined: float | None = None,
    no_interval: str | None = None,
    two_class_formula: str = "",
    weighted_formula: str = "",
    working: Callable[..., Working | None] | None = None,
    scale: Scale | None = None,
    after_result: Literal["positive", "negative"] | None = None,
) -> Callable[[Formula], Metric]:
    """Declare a metric. It can then be asked for by name, with averages and intervals.

    The function takes `Outcomes`, and its other parameters are the metric's options. Its docstring
    is the metric's meaning in one sentence.

    Args:
        name: The name in JSON; by default the function's.
        title: The name in reports.
        aliases: Other names that find it.
        formula: The formula as people write it.
        bounds: The least and the greatest value. Intervals stay inside.
        better: Which way is better, if either.
        needs: What the function takes. "labels" and "costs" get `Outcomes`, and so do "validity", in
            which any class is a right answer, "abstentions", in which any answer is, and "label_sets",
            where each is a multilabel row's own.
            "ranking" gets the `Steps` of one class. "probabilities" gets `Forecasts`, and so does
            "rows", which returns a value for each row, of which the metric is the mean. "risks"
            gets the `Forecasts` of one class, and returns a `Fit`.
        per_class: If true, the function works on each class by itself and returns (..., class).
            If not, it sums over the last axis and returns (...).
        kind: Sets the default interval. A "proportion" returns two counts of rows, the part and
            the whole. A "ratio" gets the log method and a "count" no interval. Of rankings, an "area" is
            ROC AUC, stretched over `bounds`, and a "smooth" metric gets the jackknife. The rest, such as a
            "maximum" over thresholds, get the bootstrap.
        percent: Reports show it as a percentage, as they do every proportion.
        source: Where the definition comes from.
        prevalence_free: It depends only on the rates within each actual class.
        if_undefined: What an undefined class counts as in an average. Without it, so is the average.
        no_interval: The reason, if no interval would be honest.
        two_class_formula: What the formula comes to for two classes, as textbooks print it.
        weighted_formula: The formula for weighted rows, if it differs. It may use `effective_N`.
        working: Shows how a value came about, where the formula is not arithmetic on TP, FP, FN, TN, N
            and K. It takes the function's data, the value and the options.
        scale: Published words for the values.
        after_result: The result after which the metric says what to believe, by Bayes' rule.
    """
    require_choice("better", better, ("higher", "lower"))
    require_choice("kind", kind, get_args(Kind.__value__))
    require_choice("needs", needs, get_args(Needs.__value__))

    def declare(function: Formula) -> Metric:
        own_name = name or function.__name__
        # A formula's annotations may name types that are imported only for a type checker.
        signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
        _, *parameters = signature.parameters.values()
        if any(parameter.default is parameter.empty for parameter in parameters):
            raise InputError(f"Each option of the metric {quote(own_name)} needs a default value.")
        declared = Metric(
            function=function,
            name=own_name,
            title=title or own_name.replace("_", " ").capitalize(),
            aliases=tuple(aliases),
            formula=formula,
            meaning=" ".join((function.__doc__ or "").split()),
            bounds=(0, 1) if kind == "proportion" else bounds,
            better=better,
            needs=needs,
            per_class=per_class,
            kind=kind,
            percent=percent or kind == "proportion",
            source=source,
            options={parameter.name: parameter.default for parameter in parameters},
            prevalence_free=prevalence_free,
            if_undefined=if_undefined,
            no_interval=_NO_INTERVAL_FOR_COUNTS if kind == "count" else no_interval,
            two_class_formula=two_class_formula,
            weighted_formula=weighted_formula,
            working=working,
            scale=scale,
            after_result=after_result,
        )
        _register(declared)
        return declared

    return declare


def _register(declared: Metric) -> None:
    names = [_plain(name) for name in (declared.name, *declared.aliases)]
    # A notebook cell that is run again declares its metric again.
    earlier = CATALOGUE.get(declared.name)
    replaced = earlier if earlier and earlier.function.__module__ == declared.function.__module__ else None
    for name in names:
        if _BY_ALIAS.get(name, replaced) is not replaced:
            raise InputError(f"The name {quote(name)} already belongs to the metric {_BY_ALIAS[name].name}.")
    for name in [name for name, owner in _BY_ALIAS.items() if owner is replaced]:
        del _BY_ALIAS[name]
    CATALOGUE[declared.name] = declared
    _BY_ALIAS.update(dict.fromkeys(names, declared))


@lru_cache(maxsize=512)
def _plain(name: str) -> str:
    return re.sub(r"[\s_]+|-(?=\w)", "_", re.sub("['\u2019]", "", name.strip().lower()))


def find_with_average(name: str) -> tuple[Metric, str | None]:
    """A metric, and the average if the name implies one."""
    plain = _plain(name)
    if plain in _MACRO_OF and plain not in _BY_ALIAS:
        return find_metric(_MACRO_OF[plain]), "macro"
    return find_metric(name), None


def find_metric(name: str) -> Metric:
    """A metric by any of its names, in any letter case."""
    found = _BY_ALIAS.get(_plain(str(name)))
    if found is None:
        hint = suggestion(_plain(str(name)), [*_BY_ALIAS, *_MACRO_OF])
        hint = hint or f" The metrics are {listing(CATALOGUE, 99)}."
        raise InputError(f"There is no metric {quote(name)}.{hint}")
    return found
