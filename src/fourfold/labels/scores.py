"""The input rules on scores. Scores are never flipped, squashed or clipped."""

from dataclasses import dataclass

import numpy as np

from fourfold.arrays import Array, Ints
from fourfold.errors import InputError
from fourfold.inputs.roles import MARGIN, Role
from fourfold.labels.classes import Classes
from fourfold.labels.encoding import Encoding
from fourfold.summaries.margins import SUM_TOLERANCE, Pattern, pattern_role
from fourfold.summaries.summary import Summary, score_range
from fourfold.wording import listing, quote

_UNSCORED = "Some rows have no probability, and there is no counting them as wrong."


def bind_score_columns(names: list[str] | None, classes: Classes, occurring: Ints) -> dict[int, int]:
    """The score column of each class that has one. Columns bind to classes by name, never by position."""
    if names is None:
        if classes.positive is None:
            raise no_positive_class(classes)
        return {classes.positive: 0}
    columns: dict[int, int] = {}
    for column, name in enumerate(classes.stripped(names)):
        position = classes.position(name, "A column of `score=`")
        if columns.setdefault(position, column) != column:
            raise InputError(f"`score=` has two columns for the class {quote(classes.labels[position])}.")
    lacking = [classes.labels[position] for position in occurring.tolist() if position not in columns]
    if lacking and list(columns) != [classes.positive]:
        raise InputError(
            f"`score=` has no column for {listing(lacking)}. Its columns are for {listing(names, 20)}. "
            "Give each class a column, or give one column and name its class with `positive=`."
        )
    if len(columns) == 1 and classes.positive is None:
        raise InputError(f"`score=` has one column, for {listing(names)}. Name that class with `positive=`.")
    return dict(sorted(columns.items()))


def no_positive_class(classes: Classes) -> InputError:
    return InputError(
        "A single score ranks one class above the rest. Say which with `positive=`: "
        f"{listing(classes.labels, 10, 'or')}."
    )


@dataclass
class ScoreRange:
    """What one model's scores are like, in the rows that have them."""

    low: float
    high: float
    not_probabilities: str | None  # the reason, if they are not
    has_gaps: bool

    @property
    def no_probability_metrics(self) -> str | None:
        """Why the metrics of probabilities do not apply, if they do not."""
        return self.not_probabilities or (_UNSCORED if self.has_gaps else None)

    @classmethod
    def of(cls, role: Role, raw: Summary, encoded: Summary, encoding: Encoding) -> ScoreRange:
        own = encoding.margins(encoded, role) if MARGIN in encoded.codes else encoded
        unscored = own.codes.get(Role("unscored", role.model))
        known = own.scores[role] if unscored is None else own.scores[role][:, unscored == 0]
        is_whole = own is encoded and unscored is None and len(encoded) == len(raw)
        low, high = raw.score_ranges[role] if is_whole else score_range(known)
        reason = why_not_probabilities(known, low, high)
        if reason is None and own is not encoded and len(encoding.score_columns[role]) > 1:
            patterns = (Pattern(*each) for each in own.vocabularies[pattern_role(role)].values)
            has_wrong_sum = np.array([bool(each.top) and not each.sums_to_one for each in patterns])
            if has_wrong_sum[own.codes[pattern_role(role)]].any():
                reason = "Some rows' scores do not add up to 1, so they are not probabilities."
        return cls(low, high, reason, unscored is not None and bool(unscored.any()))


def why_not_probabilities(block: Array, low: float, high: float) -> str | None:
    """For scores that are shaped (column, row), and run from `low` to `high`."""
    if low < 0 or high > 1:
        return f"The scores run from {low:.4g} to {high:.4g}, so they are not probabilities."
    if len(block) > 1 and block.size:
        sums = block.sum(axis=0, dtype=float)
        worst = sums[np.abs(sums - 1).argmax()]
        if abs(worst - 1) > SUM_TOLERANCE:
            return f"A row's scores add up to {worst:.4g}, not 1, so they are not probabilities."
    return None


def confidence_error(role: Role, span: ScoreRange, encoded: Summary, encoding: Encoding) -> InputError | None:
    """A score that is high for sure answers of either kind does not rank the positive class."""
    predicted, columns = Role("predicted", role.model), encoding.score_columns[role]
    if predicted not in encoded.codes or len(columns) > 1 or span.low < 0.5 or span.high > 1:
        return None
    own = encoding.margins(encoded, role) if MARGIN in encoded.codes else encoded
    (positive,), (scores,), answers = columns, own.scores[role], own.codes[predicted]
    usable = np.isfinite(scores) & (answers < len(encoding.classes.labels))
    flagged, passed = scores[usable & (answers == positive)], scores[usable & (answers != positive)]
    overlaps = np.less_equal if own.bins is None else np.less  # a threshold may lie inside a bin
    if not (len(flagged) and len(passed) and overlaps(flagged.min(), passed.max())):
        return None
    name = quote(encoding.classes.labels[positive])
    return InputError(
        "`score=` looks like the confidence in the predicted class: it is never below 0.5, and no "
        f"threshold gives the predictions. Convert it to the probability of {name}: the confidence "
        f"where {name} is predicted, and 1 minus the confidence elsewhere."
    )
