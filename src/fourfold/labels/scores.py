"""The input rules on scores. Unless an option says so, they are never flipped or squashed."""

from dataclasses import dataclass

import numpy as np

from fourfold.arrays import Array, Ints
from fourfold.errors import InputError
from fourfold.inputs.roles import MARGIN, Role
from fourfold.labels.classes import Classes
from fourfold.labels.confidence import never_doubts, scale_of, seldom_doubts
from fourfold.labels.encoding import Encoding
from fourfold.summaries.deferred import DeferredScores
from fourfold.summaries.margins import SUM_TOLERANCE, Pattern, pattern_role
from fourfold.summaries.ranking import Ranking
from fourfold.summaries.summary import Summary, score_range
from fourfold.wording import listing, quote

_UNSCORED = "Some rows have no probability, and there is no counting them as wrong."
_RUN_DOWNWARDS = "A low score means positive, so the scores are not probabilities."
# How many predictions a threshold may fail to give, as rounding or a manual override would cause.
_SHARE_OF_ROWS, _SHARE_OF_RARER_ANSWER = 0.02, 0.2
MAY_BE_LOGITS = (
    "The scores may be logits, which mean nothing one column at a time. If they are, set `logits=True`. To "
    "rank each column as it is, set `logits=False`."
)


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
            f"`score=` has no column for {listing(lacking)}. Its columns are for {listing(names, 20)}. Give "
            "each class a column, or give one column and name its class with `positive=`. If those are the "
            "model's own names for the classes, pair them with `answers=`."
        )
    if len(columns) == 1 and classes.positive is None:
        raise InputError(f"`score=` has one column, for {listing(names)}. Name that class with `positive=`.")
    return dict(sorted(columns.items()))


def no_positive_class(classes: Classes) -> InputError:
    return InputError(
        "A single score ranks one class above the rest. Say which with `positive=`: "
        f"{listing(classes.labels, 10, 'or')}. The probability of whichever class was predicted goes in "
        "`confidence=`."
    )


@dataclass
class ScoreRange:
    """What one model's scores are like, in the rows that have them."""

    low: float
    high: float
    not_probabilities: str | None  # the reason, if they are not
    has_gaps: bool
    may_be_logits: bool = False

    @property
    def no_probability_metrics(self) -> str | None:
        """Why the metrics of probabilities do not apply, if they do not."""
        return self.not_probabilities or (_UNSCORED if self.has_gaps else None)

    @classmethod
    def of(cls, role: Role, raw: Summary, encoded: Summary, encoding: Encoding) -> ScoreRange:
        own = encoding.margins(encoded, role) if MARGIN in encoded.codes else encoded
        is_margin = own is not encoded
        if (abstained := own.codes.get(Role("abstained", role.model))) is not None:
            own = own.take(abstained == 0)
        if isinstance(own.scores, DeferredScores) and own.scores.extent:  # plain cases need no reading
            low, high, sum_error = own.scores.extent
            if sum_error < 0.9 * SUM_TOLERANCE:  # it was summed in the scores' own precision
                return cls(low, high, None, has_gaps=False)
            if high > 1 or low < 0 < high:
                return cls(low, high, out_of_range(low, high), has_gaps=False, may_be_logits=True)
        unscored = own.codes.get(Role("unscored", role.model))
        known = own.scores[role] if unscored is None else own.scores[role][:, unscored == 0]
        is_as_read = role.kind == "score" and not encoding.conversion.converts(role)
        is_whole = is_as_read and own is encoded and unscored is None and len(encoded) == len(raw)
        low, high = raw.score_ranges[role] if is_whole else score_range(known)
        if role in (encoding.conversion if raw.bins is None else raw.bins.conversion).negated:
            return cls(low, high, _RUN_DOWNWARDS, unscored is not None and bool(unscored.any()))
        reason = why_not_probabilities(known, low, high)
        if reason is None and is_margin and len(encoding.score_columns[role]) > 1:
            patterns = (Pattern(*each) for each in own.vocabularies[pattern_role(role)].values)
            has_wrong_sum = np.array([bool(each.top) and not each.sums_to_one for each in patterns])
            if has_wrong_sum[own.codes[pattern_role(role)]].any():
                reason = "Some rows' scores do not add up to 1, so they are not probabilities."
        may_be_logits = len(encoding.score_columns[role]) > 1 and (low < 0 or high > 1)
        if may_be_logits and high <= 0 and not is_margin:  # the logarithms of probabilities rank as those do
            may_be_logits = why_not_probabilities(np.exp(known, dtype=float), 0, 1) is not None
        return cls(low, high, reason, unscored is not None and bool(unscored.any()), may_be_logits)


def why_not_probabilities(block: Array, low: float, high: float) -> str | None:
    """For scores that are shaped (column, row), and run from `low` to `high`."""
    if low < 0 or high > 1:
        return out_of_range(low, high)
    if len(block) > 1 and block.size:
        sums = block.sum(axis=0, dtype=float)
        worst = sums[np.abs(sums - 1).argmax()]
        if abs(worst - 1) > SUM_TOLERANCE:
            return f"A row's scores add up to {worst:.4g}, not 1, so they are not probabilities."
    return None


def out_of_range(low: float, high: float) -> str:
    return f"The scores run from {low:.4g} to {high:.4g}, so they are not probabilities."


def is_confidence(role: Role, span: ScoreRange, encoded: Summary, encoding: Encoding) -> bool:
    """A score that is high for sure answers of any kind does not rank the positive class."""
    predicted, columns = Role("predicted", role.model), encoding.score_columns[role]
    if predicted not in encoded.codes or len(columns) > 1 or scale_of(span.low, span.high) is None:
        return False
    own = encoding.margins(encoded, role) if MARGIN in encoded.codes else encoded
    (positive,), (scores,), answers = columns, own.scores[role], own.codes[predicted]
    size = len(encoding.classes.labels)
    if not never_doubts(span.low, span.high, size):
        is_high = seldom_doubts(scores, own.rows, span.low, span.high)
        return is_high and not gives_the_predictions(own, role, positive, size)
    usable = np.isfinite(scores) & (answers < size)
    flagged, passed = scores[usable & (answers == positive)], scores[usable & (answers != positive)]
    overlaps = np.less_equal if own.bins is None else np.less  # a threshold may lie inside a bin
    return bool(len(flagged) and len(passed) and overlaps(flagged.min(), passed.max()))


def gives_the_predictions(entries: Summary, role: Role, positive: int, classes: int) -> bool:
    """Whether some threshold turns the score into nearly all of the predictions."""
    (scores,), answers = entries.scores[role], entries.codes[Role("predicted", role.model)]
    usable, flagged = np.isfinite(scores) & (answers < classes), answers == positive
    lowest_flagged = scores.compress(usable & flagged).astype(float, copy=False).min(initial=np.inf)
    if not (usable & ~flagged & (scores >= lowest_flagged)).any():
        return True
    rows = None if entries.rows is None else entries.rows[usable].astype(float)
    ranking = Ranking.of(scores[usable], flagged[usable], rows)
    flagged_above, passed_above = ranking.at(ranking.step_scores)
    totals = ranking.positive.total, ranking.negative.total
    differing = (totals[0] - flagged_above + passed_above).min()
    return bool(differing <= min(_SHARE_OF_ROWS * sum(totals), _SHARE_OF_RARER_ANSWER * min(totals)))
