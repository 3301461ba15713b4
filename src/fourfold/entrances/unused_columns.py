"""What the summary of some rows shows about the columns that were not read: a count, or a prediction."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from fourfold.analysis.recipe import Recipe
from fourfold.errors import InputError, Placeholder
from fourfold.inputs.names import COUNTS, IDS, PERHAPS_COUNTS, plain_name, usual_columns
from fourfold.inputs.request import Request
from fourfold.inputs.roles import ACTUAL, PREDICTED, SCORE
from fourfold.inputs.source import Data, OpenRows
from fourfold.inputs.telling_names import count_error, unused_columns
from fourfold.labels.confidence import never_doubts
from fourfold.options import Options
from fourfold.summaries.summarise import summarise
from fourfold.summaries.summary import Summary
from fourfold.wording import quote

_INPUTS = ("text", "sentence", "input", "prompt", "image", "file")  # what a pipeline was given


def count_column(rows: OpenRows, recipe: Recipe, options: Options, is_batch: bool) -> str | None:
    """The column that says how many rows each line stands for, if these lines are the cells of a matrix."""
    candidates = unused_columns(rows.tables, rows.used_names, COUNTS + PERHAPS_COUNTS)
    if options.count is not None or not candidates:
        return None
    name, is_likely = candidates[0], plain_name(candidates[0]) in COUNTS
    parts: Iterable[Summary] = [recipe.summary]
    if len(rows.parts) > 1:  # each file may be a matrix of its own
        parts = (summarise(replace(rows, parts=[part]), options, recipe.models) for part in rows.parts)
    repeats = [*_repeats(parts)]
    # A small batch of plain rows may have no repeats by chance.
    is_too_little = is_batch and not (is_likely and recipe.summary.row_count > 1)
    if not any(repeats) and len(candidates) == 1 and not is_too_little:
        return name
    if is_likely or "within groups" not in repeats:
        raise count_error(candidates)
    note = (
        f"Each line is one row. If column {quote(name)} says how many it stands for, name it with `count=`."
    )
    recipe.source = recipe.source._replace(notes=(*recipe.source.notes, note))
    return None


def _repeats(parts: Iterable[Summary]) -> Iterator[str | None]:
    """Of each part: whether pairs of classes repeat "within groups", or only "between groups"."""
    for part in parts:
        counts = part.without_scores()
        by_group = counts.cells(role for role in counts.codes if role.holds_classes or role.kind == "group")
        if len(by_group) < counts.row_count:
            yield "within groups"
            return
        pairs = by_group.cells(role for role in by_group.codes if role.holds_classes)
        yield "between groups" if len(pairs) < len(by_group) else None


def unnamed_prediction(data: Data, rows: OpenRows, recipe: Recipe, options: Options) -> InputError | None:
    """A lone score that is high in every row may be the confidence in some other column's answer."""
    summary, columns = recipe.summary, recipe.source.columns
    is_lone = PREDICTED not in summary.codes and summary.score_classes == {SCORE: None} and SCORE in columns
    if not is_lone or options.direction is not None or options.logits:
        return None
    if not never_doubts(*summary.known_range(SCORE), len(summary.vocabularies[ACTUAL].values)):
        return None
    score, header = columns[SCORE], rows.tables[0][0]
    others = [name for name in header if name and name not in columns.values()]
    remedy = {"confidence": score, "score": None, "threshold": None}
    if options.actual is None and plain_name(columns[ACTUAL]) == "label":
        label = columns[ACTUAL]
        candidates = [name for name in others if plain_name(name) not in (*IDS, *_INPUTS)]
        truths = candidates if len(candidates) == 1 else usual_columns(others, ACTUAL)
        return InputError(
            f"Column {quote(score)} looks like the confidence in column {quote(label)}, which is then the "
            "model's answer and not the truth. Name the truth with `actual=`, and the others with "
            f"`predicted=` and `confidence=`. If {quote(label)} is the truth, name it with `actual=`.",
            {
                "actual": truths[0] if len(truths) == 1 else Placeholder("COLUMN"),
                "predicted": label,
                **remedy,
            },
        )
    for name in usual_columns(others, PREDICTED) or [name for name in others if plain_name(name) == "label"]:
        if _is_confidence_in(name, data, rows.request, options):
            return InputError(
                f"Column {quote(score)} looks like the confidence in the class that column {quote(name)} "
                "predicts. Name them with `confidence=` and `predicted=`. If it does rank the positive "
                'class, say so with `direction="higher"`.',
                {"predicted": name, **remedy},
            )
    return None


def _is_confidence_in(predicted: str, data: Data, request: Request, options: Options) -> bool:
    """Whether no threshold parts any one answer from the rest, as it would on a positive class's score."""
    try:
        summary = summarise(data.open(Request(request.given | {PREDICTED: predicted})), options)
    except InputError:  # such predictions show nothing
        return False
    (scores,), answers = summary.scores[SCORE], summary.codes[PREDICTED]
    is_known = ~np.isnan(scores)
    is_top = answers == answers[is_known][scores[is_known].argmax()]
    top, rest = scores[is_known & is_top], scores[is_known & ~is_top]
    overlaps = np.less_equal if summary.bins is None else np.less  # a threshold may lie inside a bin
    return bool(len(rest) and overlaps(top.min(), rest.max()))
