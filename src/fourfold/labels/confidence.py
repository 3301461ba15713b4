"""The confidence in the predicted class: reading it for `confidence=`, and telling it from a score."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from fourfold.arrays import Array, Ints
from fourfold.errors import InputError, Placeholder
from fourfold.inputs.roles import Role
from fourfold.inputs.rows import title
from fourfold.labels.classes import Classes

type Scale = Literal["probability", "percentage", "logarithm"]

_ROUNDING = 0.99  # a third may be written 0.33
_HIGHEST_RATING = 10  # a scale that ends here is one of points, and not of percentages
_NEARLY_ALL, _FEW_ROWS = 0.9, 20


def scale_of(low: float, high: float) -> Scale | None:
    """What numbers in this range are, if they are confidences."""
    if low >= 0:
        return "probability" if high <= 1 else "percentage" if _HIGHEST_RATING < high <= 100 else None
    return "logarithm" if high <= 0 else None


def as_probability(values: Array, scale: Scale) -> Array:
    if scale == "probability":
        return values if values.dtype.kind == "f" else values.astype(float)
    with np.errstate(over="ignore"):
        return values / 100 if scale == "percentage" else np.exp(values, dtype=float)


def confidence_columns(classes: Classes) -> dict[int, int]:
    """The classes whose probability follows from a confidence. Among more than two, there are none."""
    if len(classes.labels) != 2:
        return {}
    return {0: 0, 1: 0} if classes.positive is None else {classes.positive: 0}


def class_probabilities(confidence: Array, predicted: Ints, columns: Mapping[int, int]) -> Array:
    """Shaped (class, row). Without such classes, it is the confidence alone."""
    if not columns:
        return confidence[None]
    return np.where(predicted == np.array(list(columns))[:, None], confidence, 1 - confidence)


def never_doubts(low: float, high: float, classes: int) -> bool:
    """Whether scores in this range are all as high as the likeliest of so many classes must be."""
    scale = scale_of(low, high)
    return bool(scale and classes > 1 and as_probability(np.array(low), scale) >= _ROUNDING / classes)


def seldom_doubts(scores: Array, rows: Array | None, low: float, high: float) -> bool:
    """The same, as the model may know classes that these rows lack, or answer at another threshold."""
    scale, total = scale_of(low, high), len(scores) if rows is None else rows.sum()
    if scale not in ("probability", "logarithm") or total < _FEW_ROWS:
        return False
    is_high = scores > (0.5 if scale == "probability" else -np.log(2))
    return bool((np.count_nonzero(is_high) if rows is None else rows @ is_high) >= _NEARLY_ALL * total)


def confidence_error(role: Role, columns: Mapping[Role, str]) -> InputError:
    names = [name for each, name in columns.items() if each.kind == "score"]
    moved = Placeholder("score") if not names else names[0] if role.model is None else names
    return InputError(
        f"{title(role, columns)} looks like the confidence in the predicted class, since it is high "
        "whichever class is predicted. Give it as `confidence=`. If it does rank the positive class, say so "
        'with `direction="higher"`.',
        {"score": None, "confidence": moved},
    )
