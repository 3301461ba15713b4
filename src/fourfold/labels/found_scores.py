"""What a score that nobody named must show before it is reported beside the predictions."""

from dataclasses import replace

import numpy as np

from fourfold.errors import InputError
from fourfold.inputs.roles import PREDICTED, SCORE, UNSCORED
from fourfold.inputs.source import Source
from fourfold.labels import rules
from fourfold.labels.columns import Columns, Locate
from fourfold.labels.encoding import Encoding
from fourfold.labels.scores import ScoreRange, confidence_error, no_positive_class
from fourfold.options import Options
from fourfold.summaries.ranking import Ranking
from fourfold.summaries.summary import Summary

# How many predictions a threshold may fail to give, as rounding or a manual override would cause.
_SHARE_OF_ROWS, _SHARE_OF_RARER_ANSWER = 0.02, 0.2


def fault_of_found_score(
    summary: Summary, encoding: Encoding, options: Options, source: Source, locate: Locate | None
) -> InputError | None:
    """Why the score must be left out, if it must. The encoding is that of the labels alone."""
    positive = encoding.classes.positive
    with_score = replace(encoding, score_columns={SCORE: {positive or 0: 0}}, drops_unscored=False)
    encoded = with_score.apply(summary)
    has_gaps = UNSCORED in encoded.codes and encoded.codes[UNSCORED].any()
    if has_gaps and options.missing is None:
        counts = _not_left_out(summary, encoding).without_scores(mark_unscored=True)
        return rules.missing_error(Columns(counts, source, options.labels, locate), UNSCORED)
    if positive is None:
        return no_positive_class(encoding.classes)
    if error := confidence_error(
        SCORE, ScoreRange.of(SCORE, summary, encoded, with_score), encoded, with_score
    ):
        return error
    if not _gives_the_predictions(encoded, positive, len(encoding.classes.labels)):
        return InputError(
            "No threshold on it gives the predictions, so it may be another model's. To use it anyway, name "
            "both `predicted=` and `score=`."
        )
    if has_gaps and options.missing == "drop":
        return InputError("Some rows have a prediction but no score, and would be dropped for that.")
    return None


def note_on_unscored(summary: Summary, encoding: Encoding) -> str | None:
    """For a found score that is kept, and whose gaps count as wrong."""
    unscored = summary.unscored()
    if unscored is None or not len(lacking := _not_left_out(summary.take(unscored), encoding)):
        return None
    return rules.missing_note(UNSCORED, lacking.row_count, "wrong")


def _not_left_out(summary: Summary, encoding: Encoding) -> Summary:
    """The raw entries that no rule leaves out. They lose their weights, so that every row counts."""
    unweighted = replace(summary, weight=None, squares=None)
    _, kept = encoding.apply_with_mask(unweighted)
    return unweighted if kept is None else unweighted.take(kept)


def _gives_the_predictions(entries: Summary, positive: int, classes: int) -> bool:
    """Whether some threshold turns the score into nearly all of the predictions."""
    (scores,), answers = entries.scores[SCORE], entries.codes[PREDICTED]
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
