"""The kinds of figure, and what each needs of a result."""

from collections.abc import Mapping
from typing import cast

from fourfold.errors import InputError
from fourfold.results.evaluation import Evaluation
from fourfold.results.result import Result
from fourfold.results.tasks import Boxes, UnitEvaluation
from fourfold.tasks.units.predictions import NO_RANKING
from fourfold.wording import listing, quote, suggestion

type Models = dict[str, Evaluation]  # a lone model is named ""

_OF_ANSWERS = ("matrix", "confusions")
_OF_PROBABILITIES = ("calibration", "decision")
_OF_SCORES = ("roc", "pr", "det", "gain", *_OF_PROBABILITIES, "thresholds", "scores")
OF_BOXES = ("pr", "thresholds")
KINDS = (*_OF_ANSWERS, *_OF_SCORES, "metrics", "groups")


def kinds_of(result: Result) -> list[str]:
    """The kinds that this result can draw."""
    return [kind for kind in KINDS if not _why_not_drawable(result, kind)]


def require_known(kind: str) -> None:
    if kind not in KINDS:
        raise InputError(
            f"There is no figure {quote(kind)}.{suggestion(str(kind), KINDS)} "
            f"The figures are {listing(KINDS, len(KINDS))}."
        )


def chosen_kind(result: Result, kind: str | None) -> str:
    """By default the matrix, or without one the ROC curve; for a comparison, the metrics."""
    if kind is None:
        return kinds_of(result)[0] if len(models_of(result)) == 1 else "metrics"
    require_known(kind)
    if reason := _why_not_drawable(result, kind):
        raise InputError(f"The figure {quote(kind)} {reason}")
    return kind


def models_of(result: Result) -> Models:
    return dict(result) if isinstance(result, Mapping) else {"": cast(Evaluation, result)}


def _why_not_drawable(result: Result, kind: str) -> str | None:
    models = models_of(result).values()
    are_confidences = all(each.has_scores and not each.traits.scored_classes for each in models)
    for each in models:
        traits = each.traits
        if kind in _OF_ANSWERS and not each.has_matrix:
            return f"needs predicted classes. {traits.no_matrix}"
        if kind in _OF_SCORES and isinstance(each, Boxes):
            if kind not in OF_BOXES:
                return "needs true negatives, and boxes have none."
            return each.no_curves and f"cannot be drawn. {each.no_curves}"
        if kind in _OF_SCORES and isinstance(each, UnitEvaluation):
            return f"cannot be drawn. {NO_RANKING}"
        if kind in _OF_SCORES and not each.has_scores:
            return "needs scores. Give them with `score=`."
        if kind in _OF_SCORES and traits.not_ranked and not (kind == "calibration" and are_confidences):
            return f"cannot be drawn. {traits.not_ranked}"
        if kind in _OF_PROBABILITIES and traits.not_probabilities:
            return f"needs probabilities. {traits.not_probabilities}"
        if kind == "groups" and not each.groups:
            return "needs groups. Make them with `by=`."
    return None
