"""What a score that nobody named must show before it is reported beside the predictions."""

from dataclasses import replace

from fourfold.errors import InputError
from fourfold.inputs.roles import ABSTAINED, SCORE, UNSCORED
from fourfold.inputs.source import Source
from fourfold.labels import rules
from fourfold.labels.columns import Columns, Locate
from fourfold.labels.encoding import Encoding
from fourfold.labels.scores import ScoreRange, gives_the_predictions, is_confidence, no_positive_class
from fourfold.options import Options
from fourfold.summaries.summary import Summary


def fault_of_found_score(
    summary: Summary, encoding: Encoding, options: Options, source: Source, locate: Locate | None
) -> InputError | None:
    """Why the score must be left out, if it must. The encoding is that of the labels alone."""
    positive = encoding.classes.positive
    with_score = replace(encoding, score_columns={SCORE: {positive or 0: 0}}, drops_unscored=False)
    encoded = with_score.apply(summary)
    span = ScoreRange.of(SCORE, summary, encoded, with_score)
    has_gaps = span.has_gaps
    if has_gaps and options.missing is None:
        counts = _in_use(summary, encoding).without_scores(mark_unscored=True)
        return rules.missing_error(Columns(counts, source, options, locate), UNSCORED)
    if positive is None:
        return no_positive_class(encoding.classes)
    if options.direction is None and not options.logits and is_confidence(SCORE, span, encoded, with_score):
        return InputError(
            "It looks like the confidence in the predicted class. To use it as that, name it with "
            "`confidence=`."
        )
    if not gives_the_predictions(encoded, SCORE, positive, len(encoding.classes.labels)):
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
    if unscored is None or not len(lacking := _in_use(summary.take(unscored), encoding)):
        return None
    return rules.missing_note(UNSCORED, lacking.row_count, "wrong")


def _in_use(summary: Summary, encoding: Encoding) -> Summary:
    """The raw entries that are answered and kept. They lose their weights, so that every row counts."""
    unweighted = replace(summary, weight=None, squares=None)
    encoded, kept = encoding.apply_with_mask(unweighted)
    used = unweighted if kept is None else unweighted.take(kept)
    return used.take(encoded.codes[ABSTAINED] == 0) if ABSTAINED in encoded.codes else used
