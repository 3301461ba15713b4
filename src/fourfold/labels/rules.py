"""One function for each doubtful thing that a column of labels can hold."""

from collections.abc import Collection
from numbers import Number

from fourfold.errors import InputError
from fourfold.inputs.coded import SURELY_IDS
from fourfold.inputs.roles import ACTUAL, Role
from fourfold.labels.columns import ABSTENTION, Columns
from fourfold.labels.digests import Digest, private_answers, revealed
from fourfold.labels.doubts import likely_answers
from fourfold.options import Options
from fourfold.spelling import (
    NA_WORDS,
    SYNONYMS,
    Key,
    answer_pair,
    caseless,
    is_answer,
    is_fractional,
    key_of,
    numeric_value,
    plain,
)
from fourfold.wording import counted, listing, quote

_MISSING_REMEDY = (
    'Count such rows as errors with `missing="wrong"`, or leave them out with `missing="drop"`, '
    "which flatters the results."
)


def settle_digests(columns: Columns, named: set[Key], case: str | None) -> dict[Key, Key]:
    """Hide the long answers that are no class, and restore the hidden ones whose text is now known.

    `named` holds the classes that options name. Returns what was renamed.
    """
    answers = {key for role in columns.predictions for key in columns.keys[role]} - {ABSTENTION}
    classes = ({*columns.keys[ACTUAL], *columns.listed} | named) - {None}
    # With `labels=`, other answers share one column and so are never named.
    renamed: dict[Key, Key] = {} if columns.listed else dict(private_answers(answers, classes, listed=False))
    if digests := {key for key in answers if type(key) is Digest}:
        readable = answers - digests - renamed.keys() - {None}
        alike = (key for key in classes if _merges_spellings(columns, key, case))
        renamed |= revealed(digests, classes | readable, alike)
    if renamed:
        columns.rename(renamed)
    return renamed


def _merges_spellings(columns: Columns, key: Key, case: str | None) -> bool:
    if numeric_value(key) is not None:
        return columns.key_of is key_of
    return case == "merge" or (case is None and len(str(key)) > 1)


def read_na_words(columns: Columns, words: list[str], na: str | None, listed: Collection[Key]) -> None:
    """NA is a missing value among numbers, but among words it may be North America."""
    doubtful = {word for word in words if word.casefold() in NA_WORDS}
    if not doubtful:
        return
    declared = {caseless(key) for key in listed}
    unlisted = {word for word in doubtful if caseless(word) not in declared}
    if not unlisted or na == "label":
        return
    company = (columns.occurring(ACTUAL) - doubtful - {None}) or (columns.everywhere() - doubtful)
    if na == "missing" or (company and all(numeric_value(k) is not None or is_answer(k) for k in company)):
        columns.rename(dict.fromkeys(unlisted))
        return
    for word in sorted(unlisted):
        spellings = {each for each in unlisted if caseless(each) == caseless(word)}
        users = [role for role in columns.keys if columns.occurring(role) & spellings]
        is_in_both = ACTUAL in users and len(users) > 1
        if not users or (is_in_both and caseless(word) == "none"):  # as in "none of these"
            continue
        remedy = 'Is that a missing value or a class? Say so with `na="missing"` or `na="label"`.'
        error = columns.refusal(users[0], spellings, quote(word), remedy, na="missing")
        if not is_in_both:
            raise error
        columns.doubt(error)


def leave_out_unknown_truth(columns: Columns) -> None:
    if None in columns.keys[ACTUAL] and (unknown := columns.leave_out(ACTUAL, {None}, cause="no truth")):
        rows = counted(unknown, "row has no actual class and was", "rows have no actual class and were")
        columns.notes.append(f"{rows} left out.")
    if not columns.occurring(ACTUAL):
        cause = (
            f"{columns.title(ACTUAL)} is always missing"
            if columns.left_out
            else "There are no rows, or all have a count or weight of 0"
        )
        raise InputError(f"There is nothing to evaluate. {cause}.")


def refuse_ids(columns: Columns) -> None:
    """Each class may have a single row, but then a model answers with more than a few of them."""
    classes = len(columns.occurring(ACTUAL))
    if classes < SURELY_IDS or classes < columns.cell_rows.sum() - columns.left_out:
        return
    if all(10 * len(columns.occurring(role)) < classes for role in columns.predictions):
        raise InputError(
            f"{columns.title(ACTUAL)} has a different value in each of its {classes:,} rows. Is it an id? "
            "Name the classes' column with `actual=`, or list these classes in `labels=`."
        )


def settle_missing(columns: Columns, role: Role, missing: str | None) -> None:
    """Dropping the rows that a model could not answer flatters it, so the user must choose.

    The role is that of some predictions, or marks the rows that a model has not scored.
    """
    mark = _mark_of_missing(role)
    if missing == "drop":
        rows = columns.leave_out(role, {mark}, cause="no answer")
    elif mark not in columns.occurring(role) or not columns.holding(role, {mark}).any():
        return
    elif missing == "wrong":
        rows = columns.rows(columns.holding(role, {mark}))
    else:
        raise missing_error(columns, role)
    if not columns.occurring(ACTUAL):
        raise InputError(f"There is nothing to evaluate. {columns.title(role)} is always missing.")
    if rows:
        columns.notes.append(missing_note(role, rows, missing))


def missing_error(columns: Columns, role: Role) -> InputError:
    return columns.refusal(
        role, {_mark_of_missing(role)}, f"a missing {_noun(role)}", _MISSING_REMEDY, missing="wrong"
    )


def missing_note(role: Role, rows: int, missing: str) -> str:
    subject = counted(rows, f"row has no {_noun(role)} and was", f"rows have no {_noun(role)} and were")
    if missing == "drop":
        return f"{subject} left out."
    return f"{subject} {'given the worst possible one' if role.kind == 'unscored' else 'counted as wrong'}."


def _mark_of_missing(role: Role) -> Key:
    return True if role.kind == "unscored" else None


def _noun(role: Role) -> str:
    return "score" if role.kind == "unscored" else "prediction"


def refuse_scores(columns: Columns, role: Role, listed: Collection[Key]) -> None:
    """Fractions are classes only where the other column or `labels=` shows that they are."""
    actual, predicted = columns.occurring(ACTUAL), columns.occurring(role) - {None}
    if actual == predicted:
        return
    for each, own, other in (role, predicted, actual), (ACTUAL, actual, predicted):
        unknown = {key for key in own - other if is_fractional(key) and key not in listed}
        if not unknown:
            continue
        among_numbers = each == role and all(numeric_value(k) is not None or is_answer(k) for k in actual)
        if among_numbers or (2 * len(unknown) > len(own) and not any(map(is_fractional, own & other))):
            raise columns.refusal(
                each,
                unknown,
                f"fractional numbers, such as {quote(min(unknown, key=str))},",
                "Scores and probabilities go in `score=`. If these are classes, list them in `labels=`.",
            )


def refuse_other_vocabulary(columns: Columns, role: Role, options: Options) -> None:
    """Columns that name their classes in different ways would make every row an error."""
    if role in columns.translated or columns.has_codes:
        return
    listed = columns.listed
    actual, predicted = columns.occurring(ACTUAL), columns.occurring(role) - {None}
    if listed:  # a hash does not say whether its answer was a word or a number
        predicted = {key for key in predicted if type(key) is not Digest}
    raw_types = {type(raw) for each in (ACTUAL, role) for raw in columns.values(each)}
    if not predicted or (len(raw_types) == 1 and not actual.isdisjoint(predicted)):
        return
    sides = [
        [(plain(raw), key) for raw, key in columns.spellings(r) if key not in (None, ABSTENTION)]
        for r in (ACTUAL, role)
    ]
    clash = False
    if not columns.source.is_file:
        texts = [{key for raw, key in side if isinstance(raw, str)} for side in sides]
        numbers = [{key for raw, key in side if isinstance(raw, Number)} for side in sides]
        clash = bool(
            (texts[0] == actual and numbers[1] == predicted)
            or (numbers[0] == actual and texts[1] == predicted)
            or (texts[0] | texts[1]) & (numbers[0] | numbers[1])
        )
    if not clash and actual.isdisjoint(predicted) and not predicted <= set(listed):
        numeric = [{numeric_value(key) is not None for key in keys} for keys in (actual, predicted)]
        pairs = [answer_pair(list(keys)) for keys in (actual, predicted)]
        clash = columns.source.is_file and numeric in ([{True}, {False}], [{False}, {True}])
        clash |= all(pairs) and len({caseless(pair[1]) for pair in pairs if pair}) > 1
        clash |= not {*map(key_of, actual)}.isdisjoint(map(key_of, predicted))  # 1 against 1.0, among words
    if clash:
        shown = [listing(sorted((raw for raw, _ in side), key=str), 3) for side in sides]
        raise InputError(
            f"The actual and predicted classes are written in different ways, such as text against "
            f"numbers. {columns.title(ACTUAL)} has {shown[0]}. {columns.title(role)} has {shown[1]}. "
            "Convert one of them, or say which class each answer stands for with `answers=`.",
            likely_answers(actual, predicted, options),
        )


def merge_letter_case(columns: Columns, case: str | None, listed: Collection[Key]) -> dict[Key, Key]:
    """Merge spellings that differ only in letter case, where that is safe. Returns what was renamed."""
    shortest = 1 if case == "merge" else 2
    families: dict[str, list[str]] = {}
    for key in columns.everywhere().union(listed):
        if type(key) is str and len(key) >= shortest:
            families.setdefault(SYNONYMS.get(key, key) if case == "keep" else caseless(key), []).append(key)
    renamed: dict[Key, Key] = {}
    merged = []
    for spellings in sorted(sorted(family) for family in families.values() if len(family) > 1):
        declared = [key for key in spellings if key in listed]
        if len(declared) > 1:
            continue
        in_actual = [key for key in spellings if key in columns.occurring(ACTUAL)]
        if listed and not declared and not in_actual:  # all are wrong alike, and no note may quote them
            continue
        if len(in_actual) > 1 and case is None and not is_answer(spellings[0]):
            rarest = min(in_actual, key=lambda key: columns.rows(columns.holding(ACTUAL, {key})))
            raise columns.refusal(
                ACTUAL,
                {rarest},
                f"{listing(in_actual)}, which differ only in letter case, with {quote(rarest)}",
                'Make them one class with `case="merge"`, or keep them apart with `case="keep"`.',
                case="merge",
            )
        choices = declared or in_actual or spellings[:1]
        if len(choices) > 1:
            choices.sort(key=lambda key: -columns.rows(columns.holding(ACTUAL, {key})))
        renamed |= dict.fromkeys(spellings, choices[0])
        merged.append(listing(spellings))
    if merged:
        more = f"; and so on for {len(merged) - 3:,} more" if len(merged) > 3 else ""
        columns.notes.append(f"Spellings that were read as one class: {'; '.join(merged[:3])}{more}.")
        columns.rename(renamed)
    return renamed
