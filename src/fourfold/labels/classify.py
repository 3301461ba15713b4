"""Apply the input rules in order, which says what class each raw value is."""

from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np

from fourfold.arrays import Ints
from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL, CLUSTER, FOLD, STRATA, UNSCORED, Role
from fourfold.inputs.source import Source
from fourfold.labels import rules
from fourfold.labels.classes import Classes
from fourfold.labels.columns import Columns, Locate
from fourfold.labels.digests import Digest, shown
from fourfold.labels.encoding import LEFT_OUT, Encoding, Lookup
from fourfold.labels.grouping import Grouping, number_clusters
from fourfold.labels.sampling import Named, named_folds, stratum_weights
from fourfold.options import Options
from fourfold.spelling import TRUTH, Key, answer_pair, in_order, key_of, plain, tidy
from fourfold.summaries.summary import Summary
from fourfold.wording import counted, listing, quote


def classify(
    counts: Summary,
    options: Options,
    source: Source,
    locate: Locate | None = None,
    scored: Sequence[str] = (),
    mentioned: Sequence[Any] = (),
) -> Encoding:
    """`counts` has no scores. `scored` names the classes that have a score column, which need not occur.

    An answer that is `mentioned`, as in a matrix of costs, is a class even if it is never the actual one.
    """
    if not (options.speaks_of_classes or scored or options.sizes is not None) and _are_plain_numbers(counts):
        keys = list(counts.vocabularies[ACTUAL].values)
        positive = 1 if keys == [0, 1] else None
        return Encoding(Classes(keys, keys, positive, ordered=True), {}, list(source.notes))
    columns = Columns(counts, source, options.labels, locate)
    renamed = _apply_rules(columns, options, scored, mentioned)
    if columns.listed:
        classes = _listed_classes(columns, columns.listed)
    else:
        classes = _found_classes(columns, renamed, options.positive, scored, mentioned)
    if options.positive is not None:
        classes.positive = classes.position(options.positive, "`positive=`")
    elif pair := answer_pair(classes.keys):
        classes.positive = classes.positions.get(pair[1])

    positions, other = classes.positions, len(classes.keys)
    tables: dict[Role, Ints] = {}
    for role, keys in columns.keys.items():
        blank = other if role != ACTUAL and options.missing == "wrong" else LEFT_OUT
        tables[role] = np.array([blank if key is None else positions.get(key, other) for key in keys])
    if CLUSTER in counts.codes:
        tables[CLUSTER] = number_clusters(columns)
    if UNSCORED in counts.codes and options.missing == "drop":
        tables[UNSCORED] = np.where(columns.values(UNSCORED), LEFT_OUT, 0)
    groups = Grouping.of(counts, columns.dropped, source)
    tables |= groups.lookup if groups else {}
    strata = Named.of(columns, STRATA, "stratum") if STRATA in counts.codes else None
    folds = named_folds(columns) if FOLD in counts.codes else None
    tables |= {role: named.positions for role, named in ((STRATA, strata), (FOLD, folds)) if named}
    return Encoding(
        classes,
        {role: Lookup(columns.values(role), table) for role, table in tables.items()},
        columns.notes,
        columns.left_out,
        groups,
        options.missing == "drop",
        without_truth=columns.exclusions.get(ACTUAL, 0),
        stratum_weights=stratum_weights(columns, strata, options.sizes),
        folds=[] if folds is None else folds.classes.labels,
    )


def _are_plain_numbers(counts: Summary) -> bool:
    """The usual 0, 1, 2 and so on, all present in each column, leave the rules nothing to do."""
    values = counts.vocabularies[ACTUAL].values
    if not isinstance(values, range) or len(values) < 2 or counts.weight is not None:
        return False
    return all(role.holds_classes and each.values == values for role, each in counts.vocabularies.items())


def _apply_rules(
    columns: Columns, options: Options, scored: Sequence[str], mentioned: Sequence[Any]
) -> dict[Key, Key]:
    """Returns the keys that were renamed."""
    listed = columns.listed
    named = {*_scored_classes(columns, scored), *map(columns.key_of, [*mentioned, options.positive])}
    renamed = rules.settle_digests(columns, named, options.case)
    words = [key for key in columns.everywhere() if type(key) is str]
    rules.read_na_words(columns, words, options.na, listed)
    rules.leave_out_unknown_truth(columns)
    for role in columns.predictions:
        rules.refuse_scores(columns, role, listed)
        rules.settle_missing(columns, role, options.missing)
    if not listed and not scored:
        rules.refuse_ids(columns)
    if UNSCORED in columns.counts.codes:
        rules.settle_missing(columns, UNSCORED, options.missing)
    if words:
        renamed |= rules.merge_letter_case(columns, options.case, listed)
    for role in columns.predictions:
        rules.refuse_other_vocabulary(columns, role, listed)
    return renamed


def refuse_unlisted(columns: Columns, outside: set[Key]) -> None:
    if outside:
        raise columns.refusal(
            ACTUAL,
            outside,
            listing(sorted(outside, key=str)),
            "Every actual class must be in `labels=`, which sets the order and never filters rows.",
        )


def _listed_classes(columns: Columns, listed: dict[Key, Any]) -> Classes:
    refuse_unlisted(columns, columns.occurring(ACTUAL) - listed.keys())
    _note_other_answers(columns, listed.keys())
    return Classes(_names(columns, list(listed), listed), list(listed), ordered=True, listed=True)


def _note_other_answers(columns: Columns, classes: Set[Key]) -> None:
    """Notes go into every report, so they quote no answer that is outside `labels=`."""
    for role in columns.predictions:
        outside = columns.occurring(role) - classes - {None}
        if not outside:
            continue
        rows = counted(columns.rows(columns.holding(role, outside)), "prediction is", "predictions are")
        if columns.listed:
            note = f"{rows} outside `labels=`, so wrong. An HTML report embeds their text with `show=`."
        else:
            note = f"{rows} neither of the two classes, so wrong: {listing(sorted(outside, key=str))}."
        columns.notes.append(note if len(columns.predictions) == 1 else f"{_owner(columns, role)}: {note}")


def _owner(columns: Columns, role: Role) -> str:
    model = f"Model {(role.model or 0) + 1}"
    return f"{model}, {quote(columns.source.columns[role])}" if role in columns.source.columns else model


def _scored_classes(columns: Columns, scored: Sequence[str]) -> set[Key]:
    """The classes that score columns are named for, whether they occur or not."""
    if not scored:
        return set()
    keys = [key for key in columns.everywhere() if type(key) is not Digest]
    occurring, found = Classes(keys, keys), set()
    for name in occurring.stripped(scored):
        position = occurring.find(name)
        found.add(columns.key_of(name) if position is None else keys[position])
    return found - {None}


def _found_classes(
    columns: Columns,
    renamed: Mapping[Key, Key],
    positive: Any,
    scored: Sequence[str],
    mentioned: Sequence[Any],
) -> Classes:
    known = columns.occurring(ACTUAL) | _scored_classes(columns, scored)
    found = columns.everywhere() | known
    levels = _levels(columns, renamed, found)
    strays = found - known
    if strays:
        known |= _among(strays, [positive, *mentioned])
        if len(known) == 1:  # one actual class cannot show what the second is called
            partners = {key for key in strays if answer_pair([*known, key])}
            known |= strays if len(strays - known) == 1 else partners
        strays -= known
    has_positive = positive is not None or (len(levels) <= 2 and answer_pair(list(known)))
    if strays and len(known) == 2 and has_positive:
        _note_other_answers(columns, known)
        found, strays = known, set()
        levels = {key: level for key, level in levels.items() if key in known}

    keys = [*levels, *in_order(found - levels.keys())]
    ordered = len(keys) == len(levels) if levels else not any(isinstance(key, str | Digest) for key in keys)
    if len(levels) < 2 and (pair := answer_pair(keys)):
        keys = list(pair)
    spelled = dict(levels)
    if len(keys) == 1 and positive is not None and Classes(keys, keys).find(positive) is None:
        spelled[key_of(positive)] = plain(positive)
        keys = in_order({*keys, key_of(positive)} - {None})
        columns.notes.append(f"The positive class, {quote(positive)}, never occurs.")
    positions = frozenset(at for at, key in enumerate(keys) if key in strays and key not in levels)
    return Classes(_names(columns, keys, spelled), keys, ordered=ordered, strays=positions)


def _among(keys: set[Key], names: Sequence[Any]) -> set[Key]:
    """Those of the keys that are named."""
    candidates = Classes(list(keys), list(keys))
    positions = (candidates.find(name) for name in names if name is not None)
    return {candidates.keys[position] for position in positions if position is not None}


def _levels(columns: Columns, renamed: Mapping[Key, Key], found: set[Key]) -> dict[Key, Any]:
    """The levels of an ordered categorical, used or not: the steps of a scale."""
    levels: dict[Key, Any] = {}
    for role in columns.keys:
        column = columns.counts.vocabularies[role]
        if column.order is None:
            continue
        # A level that the rules made a missing value is no class.
        now = {**dict(zip(column.values, columns.keys[role], strict=True)), **renamed}
        own = {now.get(level, columns.key_of(level)): level for level in column.order}
        own.pop(None, None)
        if [key for key in own if key in levels] != [key for key in levels if key in own]:
            raise InputError("The actual and predicted categories are in different orders. Set `labels=`.")
        if (not levels and role == ACTUAL) or own.keys() >= found | levels.keys():
            levels = own
    return levels


def _names(columns: Columns, keys: list[Key], spelled: Mapping[Key, Any]) -> list[Any]:
    """What each class is called. A number keeps the form it has in `actual`: 1, True or "1"."""
    numbers = {key for key in keys if type(key) in (int, float)}
    if not numbers:
        return [*map(shown, keys)]
    forms: dict[Key, list[Any]] = {}
    for role in columns.keys:
        own: dict[Key, list[Any]] = {}
        for raw, key in columns.spellings(role):
            if key in numbers and key not in forms:
                own.setdefault(key, []).append(raw)
        forms |= own
        if len(forms) == len(numbers):
            break
    if all(type(raw) is int for raws in forms.values() for raw in raws) and len(numbers) == len(keys):
        return list(keys)
    forms = {key: [plain(raw) for raw in raws] for key, raws in forms.items()}
    seen = [plain(raw) for raw, key in columns.spellings(ACTUAL) if key in numbers]
    truths = numbers <= {0, 1} and bool(seen) and all(tidy(str(raw)).lower() in TRUTH for raw in seen)
    # In a text file, numbers are numbers unless words stand among them. Typed text stays text.
    typed_text = all(isinstance(plain(raw), str) for raw, _ in columns.spellings(ACTUAL))
    as_text = len(numbers) < len(keys) if columns.source.text else typed_text

    def name(key: Key) -> Any:
        value = bool(key) if truths else key
        texts = [tidy(raw) for raw in forms.get(key, [spelled.get(key)]) if isinstance(raw, str)]
        return min(texts, key=lambda text: (len(text), text), default=str(value)) if as_text else value

    return [name(key) if key in numbers else shown(key) for key in keys]
