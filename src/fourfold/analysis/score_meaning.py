"""What each model's scores are: whose they are, and whether they are confidences or logits."""

from collections.abc import Mapping

import numpy as np

from fourfold.analysis.recipe import Recipe
from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL, MARGIN, Role
from fourfold.inputs.rows import title
from fourfold.labels.confidence import Scale, confidence_columns, confidence_error, never_doubts, scale_of
from fourfold.labels.encoding import Encoding
from fourfold.labels.scores import MAY_BE_LOGITS, ScoreRange, bind_score_columns, is_confidence
from fourfold.options import TOP
from fourfold.summaries.conversion import for_each_model
from fourfold.summaries.summary import Summary, score_range


def bind_scores(
    recipe: Recipe, names: Mapping[Role, list[str] | None], counts: Summary, encoding: Encoding
) -> None:
    """Complete the encoding. `names` has the classes that each model's score columns are named for."""
    classes, has_several = encoding.classes, any(names.values())
    occurring = np.unique(encoding.apply(counts).codes[ACTUAL]) if has_several else np.zeros(0, np.intp)
    scales = {role: _scale(role, recipe, encoding) for role in names if role.kind == "confidence"}
    columns = {}
    for role, own in names.items():
        if role in scales:
            columns[role] = confidence_columns(classes)
            continue
        # Without a positive class such a score is refused in any case, so its range alone picks the reason.
        has_no_use = (
            own is None and classes.positive is None and Role("predicted", role.model) in counts.codes
        )
        span = recipe.summary.known_range(role) if has_no_use and role in recipe.summary.scores else None
        if span and recipe.options.direction is None and never_doubts(*span, len(classes.labels)):
            raise confidence_error(role, recipe.source.columns)
        columns[role] = bind_score_columns(own, classes, occurring)
    encoding.score_columns, encoding.scales = columns, scales
    _refuse_mixed_logits(recipe)


def _scale(role: Role, recipe: Recipe, encoding: Encoding) -> Scale:
    summary, options, name = recipe.summary, recipe.options, title(role, recipe.source.columns)
    if recipe.models is None and (options.logits or options.direction == "lower"):
        raise InputError(
            "`logits=` and `direction=` describe a `score=`, so they do not go with `confidence=`."
        )
    in_bins = InputError(
        f"{name} has too many distinct values to keep, and bins serve only one model's confidence, as a "
        "probability. Round it, or raise `max_scores=`."
    )
    if MARGIN in summary.codes:
        raise in_bins
    encoded, kept = encoding.apply_with_mask(summary)
    (values,) = summary.scores[role] if kept is None else summary.scores[role][:, kept]
    is_used = ~np.isnan(values) & (encoded.codes.get(Role("abstained", role.model), 0) == 0)
    low, high = score_range(values[None, is_used])
    scale = scale_of(low, high)
    if scale is None:
        raise InputError(
            f"{name} runs from {low:.4g} to {high:.4g}, but a `confidence=` is a probability, a percentage "
            "or the logarithm of a probability. Convert it to one of those."
        )
    if scale != "probability":
        if summary.bins is not None:
            raise in_bins
        encoding.notes.append(f"{name} was read as a {'natural ' if scale == 'logarithm' else ''}{scale}.")
    return scale


def _refuse_mixed_logits(recipe: Recipe) -> None:
    """`logits=True` holds for every model, and would spoil the probabilities of one that has them already."""
    if recipe.options.logits is not True or recipe.models is None or recipe.summary.bins is not None:
        return
    are_logits = {
        recipe.models[role.model or 0]: bool(((block < 0) | (block > 1)).any())
        for role, block in recipe.summary.scores.items()
        if role.kind == "score"
    }
    if len(set(are_logits.values())) > 1:
        raise InputError(
            "Only some models' scores leave the range from 0 to 1. In Python, `logits=` takes a mapping from "
            "each model's name to whether its scores are logits.",
            {"logits": are_logits},
        )


def settle_meaning(
    role: Role, span: ScoreRange, recipe: Recipe, entries: Summary, encoding: Encoding
) -> None:
    """Ask about a score that may be a confidence, or a logit, unless an option says what it is."""
    options, source = recipe.options, recipe.source
    if role.kind != "score":
        return
    direction, logits = (
        for_each_model(name, options, recipe.models)[role] for name in ("direction", "logits")
    )
    if direction is None and not logits and is_confidence(role, span, entries, encoding):
        encoding.notes += source.doubt(confidence_error(role, source.columns))
    span.may_be_logits &= logits is None
    has_threshold = (
        options.threshold not in (None, TOP) and Role("predicted", role.model) not in entries.codes
    )
    if span.may_be_logits and has_threshold:
        encoding.notes += source.doubt(InputError(MAY_BE_LOGITS, {"logits": True}))
