"""The options that say what values mean: names in `labels=`, `ignore=`, `answers=` and `abstain=`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL, Role
from fourfold.labels.columns import ABSTENTION, Columns
from fourfold.labels.digests import Digest
from fourfold.labels.finding import Finder
from fourfold.options import FIND, Options
from fourfold.spelling import Key, caseless, in_order, key_of
from fourfold.wording import counted, listing, quote


def apply_meaning(columns: Columns, options: Options) -> None:
    """Answers are translated before codes get their names, so `answers=` may give either."""
    name_codes(columns, ACTUAL, options)
    if options.ignore is not None:
        _leave_out_ignored(columns, options)
    read_answers(columns, options)
    for role in columns.predictions:
        if role not in columns.translated:
            _refuse_count_from_one(columns, role, [*map(key_of, options.names_of_codes)])
        name_codes(columns, role, options)
        if options.answers == FIND:
            _find_classes(columns, role, options)
        if options.abstain is not None:
            _mark_abstentions(columns, role, options)
    if not columns.predictions and options.abstain is not None:
        raise InputError("`abstain=` names answers, and a score has none. Give `predicted=` too.")


def read_answers(columns: Columns, options: Options) -> None:
    """What each answer means by itself, whatever the other rows hold."""
    if isinstance(options.answers, dict):
        _translate_answers(columns, options.answers)
    for role in columns.predictions if options.abstain is not None else ():
        _mark_abstentions(columns, role, options)


def named_values(values: Sequence[Any] | None, options: Options) -> list[Any]:
    """With its name in place of each code."""
    names = {key_of(code): name for code, name in options.names_of_codes.items()}
    return [names.get(key_of(value), value) for value in values or ()]


def classes_of_scores(names: Sequence[str], options: Options) -> list[str]:
    """The classes that score columns are for, where a model has named those for its answers or by codes."""
    for meanings in options.answers, options.names_of_codes:
        if isinstance(meanings, dict) and meanings:
            names = _translated(names, meanings)
    return list(names)


def _translated(names: Sequence[str], meanings: Mapping[Any, Any]) -> Sequence[str]:
    """The names may start with some words, as in output.LABEL_0 or p_0. Those come off one at a time."""
    known = {caseless(key_of(value)): str(meaning) for value, meaning in meanings.items()}
    classes, endings = {caseless(key_of(meaning)) for meaning in meanings.values()}, list(names)
    while all(endings):
        keys = [caseless(key_of(ending)) for ending in endings]
        if known.keys() >= set(keys):
            return [known[key] for key in keys]
        if classes >= set(keys):
            break
        endings = [re.sub(r"^[^\W_]*[\W_]?", "", ending) for ending in endings]
    return names


def name_codes(columns: Columns, role: Role, options: Options) -> None:
    """A cell may hold a class's code or its name."""
    names = options.names_of_codes
    if not names:
        return
    renamed = {key: columns.key_of(names[code]) for key, code in columns.named(role, names).items()}
    others = columns.occurring(role) - renamed.keys()
    twofold = {key for key, name in renamed.items() if key != name and key in columns.listed}
    if twofold and not others.isdisjoint(columns.listed):
        raise InputError(
            f"{columns.title(role)} holds names of `labels=`, and also {listing(in_order(twofold))}, which "
            "is a code and a name. If only the model counts in another way, use `answers=`."
        )
    if renamed:
        columns.has_codes = True
        columns.rename(renamed, role)


def _refuse_count_from_one(columns: Columns, role: Role, codes: list[Key]) -> None:
    if {*map(type, codes)} != {int}:
        return
    first, last, answers = min(codes), max(codes), columns.occurring(role)
    if last + 1 in answers and first not in answers and last + 1 not in columns.listed:
        raise InputError(
            f"{columns.title(role)} has {last + 1} and no {first}, but the codes of `labels=` run from "
            f"{first} to {last}. Say what its numbers stand for with `answers=`.",
            {"answers": {code + 1: code for code in codes}},
        )


def _leave_out_ignored(columns: Columns, options: Options) -> None:
    ignored = named_values(options.ignore, options)
    rows = columns.leave_out(ACTUAL, columns.named(ACTUAL, ignored), cause="ignored")
    if rows and not columns.occurring(ACTUAL):
        raise InputError(f"There is nothing to evaluate: `ignore=` leaves out every {columns.noun.one}.")
    values = listing(ignored, joiner="or")
    one, many = columns.noun
    subject = counted(rows, f"{one} is actually {values} and was", f"{many} are actually {values} and were")
    columns.notes.append(
        f"{subject} ignored." if rows else f"No {one} is actually {values}, so none was ignored."
    )


def _translate_answers(columns: Columns, meanings: Mapping[Any, Any]) -> None:
    classes = columns.occurring(ACTUAL) | columns.listed.keys() | {None}
    need_it = [role for role in columns.predictions if not columns.occurring(role) <= classes]
    for role in columns.predictions:
        named = columns.named(role, meanings)
        # Among models that count in two ways, the one that already gives classes must keep its answers.
        if need_it and role not in need_it and not columns.occurring(role) - {None} <= named.keys():
            named = {}
        _read_as(
            columns, role, {key: meanings[answer] for key, answer in named.items()}, "through `answers=`"
        )


def _find_classes(columns: Columns, role: Role, options: Options) -> None:
    finder = Finder.of(columns.values(ACTUAL), options)
    classes = columns.named(role, finder.classes)
    found: dict[Key, Any] = {}
    for key in set(columns.keys[role]) - classes.keys():
        if type(key) is Digest:
            found[key] = finder.class_behind(key)
        elif type(key) is str:
            found[key] = finder.class_in(key)
    if classes:  # the text "1" is then the class 1
        columns.translated.add(role)
    hashes = {key: key.without_finding() for key in found if type(key) is Digest and found[key] is None}
    columns.rename(hashes, role)
    found = {key: name for key, name in found.items() if name is not None}
    _read_as(columns, role, found, "as the one class that the text names")


def _read_as(columns: Columns, role: Role, meanings: Mapping[Key, Any], how: str) -> None:
    rows = columns.rows(columns.holding(role, meanings))
    columns.note(role, f"{counted(rows, 'answer was', 'answers were')} read {how}.")
    if rows:
        columns.translated.add(role)
    columns.rename({key: columns.key_of(meaning) for key, meaning in meanings.items()}, role)


def _mark_abstentions(columns: Columns, role: Role, options: Options) -> None:
    declining = columns.named(role, [*(options.abstain or ()), *named_values(options.abstain, options)])
    columns.rename(dict.fromkeys(declining, ABSTENTION), role)


def refuse_misspelled_meanings(columns: Columns, options: Options) -> None:
    """An answer that stands for no class, while no answer stands for some class, is taken for a slip."""
    if not isinstance(options.answers, dict):
        return
    classes = columns.occurring(ACTUAL) | columns.listed.keys()
    given = {caseless(columns.key_of(each)) for each in named_values([*options.answers.values()], options)}
    for role in columns.translated:
        answers = columns.occurring(role) - {None}
        unknown = {key for key in answers - classes if caseless(key) in given}
        lacking = {key for key in classes - answers if caseless(key) not in given}
        if unknown and lacking:
            raise InputError(
                f"`answers=` gives {listing(in_order(unknown))}, which is no actual class, and never "
                f"{quote(in_order(lacking)[0])}. Correct it, or list all classes in `labels=`."
            )
