"""Columns that could be right as they stand, but far more often mean something else. The user is asked."""

from collections.abc import Set
from typing import Any

from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL, Role
from fourfold.labels.columns import Columns
from fourfold.labels.digests import Digest, shown
from fourfold.options import FIND, Options
from fourfold.spelling import Key, answer_pair, caseless, in_order, key_of, numeric_value
from fourfold.wording import listing

MARKERS = frozenset({-100, -1, 255})  # what PyTorch, scikit-learn and image masks put for "no label"
_MOST_PAIRED = 20


def ask_about_markers(columns: Columns, options: Options, named: Set[Key]) -> None:
    """`named` holds the classes that options and score columns name."""
    actual = columns.occurring(ACTUAL)
    if actual.isdisjoint(MARKERS):
        return
    known = (
        named | _declared(columns) | {key for role in columns.predictions for key in columns.occurring(role)}
    )
    markers, classes = (actual & MARKERS) - known, actual - MARKERS
    if not (all(type(key) is int and key >= 0 for key in classes) and 0 in classes | known):
        return
    if any(type(key) is int and key > 253 for key in classes | known):
        markers -= {255}
    if markers and markers != actual:
        error = columns.refusal(
            ACTUAL,
            markers,
            f"{listing(sorted(markers))}, which is never predicted,",
            f"If that marks {columns.noun.many} without a label, leave them out with `ignore=`. If it is a "
            "class, list all classes in `labels=`.",
            ignore=[*(options.ignore or ()), *sorted(markers)],
        )
        columns.doubt(error)


def ask_about_unmatched_answers(columns: Columns, role: Role, options: Options) -> None:
    """LABEL_0 against ham, or 1/2 against 0/1, would make nearly every row an error."""
    actual, predicted = columns.occurring(ACTUAL), columns.occurring(role) - {None}
    if len(actual) != len(predicted) or len(actual) < 2 or role in columns.translated:
        return
    shared = actual & predicted
    is_shifted = len(actual) == 2 and len(shared) == 1 and None not in map(numeric_value, actual | predicted)
    if (shared and not is_shifted) or predicted <= _declared(columns):
        return
    sides = [listing([*map(shown, in_order(keys))], 3) for keys in (actual, predicted)]
    columns.doubt(
        InputError(
            f"{columns.title(ACTUAL)} has {sides[0]}, but "
            f"{columns.title(role).replace('Column', 'column', 1)} has {sides[1]}. Say which class each "
            "answer stands for with `answers=`, or, if such answers are simply wrong, list the classes in "
            "`labels=`.",
            likely_answers(actual, predicted, options),
        )
    )


def likely_answers(actual: set[Key], predicted: set[Key], options: Options) -> dict[str, Any]:
    """A value of `answers=` to suggest: by spelling, or else by order. Never by which would score best."""
    if any(type(key) is Digest or " " in str(key) for key in predicted):
        return {"answers": FIND} if options.answers is None else {}
    if len(actual) != len(predicted) or len(actual) > _MOST_PAIRED:
        return {}
    classes, answers = (list(answer_pair(list(keys)) or in_order(keys)) for keys in (actual, predicted))
    if actual.isdisjoint(predicted):
        alike = [[name for name in classes if _are_alike(name, answer)] for answer in answers]
        if all(len(each) == 1 for each in alike) and {each[0] for each in alike} == actual:
            classes = [each[0] for each in alike]
    earlier = options.answers if isinstance(options.answers, dict) else {}
    used = {answer: name for answer, name in earlier.items() if key_of(answer) not in actual}
    return {"answers": used | dict(zip(answers, classes, strict=True))}


def _are_alike(one: Key, other: Key) -> bool:
    """As Y and yes are."""
    shorter, longer = sorted((str(caseless(key_of(key))) for key in (one, other)), key=len)
    return longer.startswith(shorter)


def _declared(columns: Columns) -> set[Key]:
    """The levels of an ordered `actual`, or the names on a matrix's axes."""
    return {*map(columns.key_of, columns.counts.vocabularies[ACTUAL].order or ())}
