"""What a score that nobody named must show before it is reported beside the predictions."""

import numpy as np

from fourfold.errors import InputError
from fourfold.inputs.names import NA_WORDS
from fourfold.labels.spelling import folded, key_of
from fourfold.results.model import Model
from fourfold.summaries.ranking import Ranking
from fourfold.summaries.scored import Scored

# How many predictions a threshold may fail to give, as rounding or a manual override would cause.
_SHARE_OF_ROWS, _SHARE_OF_RARER_ANSWER = 0.02, 0.2


def require_behind_predictions(model: Model) -> None:
    """A score that no threshold turns into nearly all of the predictions is another model's."""
    assert model.scores is not None
    entries, (scores,) = model.entries, model.scores.block
    answers = entries.codes["predicted"]
    usable = np.isfinite(scores) & (answers < len(model.classes.labels))
    flagged = answers == model.classes.positive
    lowest_flagged = scores.compress(usable & flagged).astype(float, copy=False).min(initial=np.inf)
    if not (usable & ~flagged & (scores >= lowest_flagged)).any():
        return
    rows = None if entries.rows is None else entries.rows[usable].astype(float)
    ranking = Ranking.of(scores[usable], flagged[usable], rows)
    flagged_above, passed_above = ranking.at(ranking.step_scores)
    totals = ranking.positive.total, ranking.negative.total
    differing = (totals[0] - flagged_above + passed_above).min()
    if differing > min(_SHARE_OF_ROWS * sum(totals), _SHARE_OF_RARER_ANSWER * min(totals)):
        raise InputError(
            "No threshold on it gives the predictions, so it may be another model's. To use it anyway, name "
            "both `predicted=` and `score=`."
        )


def require_score_for_each_answer(summary: Scored) -> None:
    """With `missing="drop"`, a gap in the score would take a row out of the matrix."""
    if summary.unscored is None:
        return
    answers = summary.keys["predicted"]
    keys = (key_of(answers.values[code]) for code in np.unique(answers.codes[summary.unscored]).tolist())
    if any(key is not None and folded(key) not in NA_WORDS for key in keys):
        raise InputError("Some rows have a prediction but no score, and would be dropped for that.")
