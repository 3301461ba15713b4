"""Apply the input rules in order, which says what class each raw value is."""

from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np

from fourfold.arrays import Ints
from fourfold.errors import InputError
from fourfold.inputs.roles import ACTUAL, CLUSTER, FOLD, STRATA, Role
from fourfold.inputs.source import Source
from fourfold.labels import doubts, meaning, rules
from fourfold.labels.classes import Classes
from fourfold.labels.columns import ABSTENTION, Columns, Locate
from fourfold.labels.digests import Digest, shown
from fourfold.labels.encoding import LEFT_OUT, Encoding, Lookup
from fourfold.labels.grouping import Grouping, number_clusters
from fourfold.labels.sampling import Named, named_folds, stratum_weights
from fourfold.options import Options
from fourfold.spelling import TRUTH, Key, answer_pair, has_words, in_order, key_of, plain, tidy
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
    columns = Columns(counts, source, options, locate)
    if options.background is not None:
        mentioned = [*mentioned, options.background]
    renamed = _apply_rules(columns, options, scored, mentioned)
    if columns.is_of_task:  # whose averages run over the classes on either side
        mentioned = [*mentioned, *columns.everywhere()]
    if columns.listed:
        classes = _listed_classes(columns, options, has_scores=bool(scored))
    else:
        classes = _found_classes(columns, renamed, options.positive, scored, mentioned)
    classes.positive = _positive_class(classes, options.positive, columns.has_codes)
    if options.background is not None:
        _set_background(classes, options.background, columns.notes)

    positions, other = classes.positions, len(classes.keys)
    tables: dict[Role, Ints] = {}
    for role, keys in columns.keys.items():
        blank = other if role != ACTUAL and options.missing == "wrong" else LEFT_OUT
        tables[role] = np.array([blank if key is None else positions.get(key, other) for key in keys])
    abstentions = {
        role: Lookup(
            columns.values(role), np.array([key is ABSTENTION for key in columns.keys[role]], np.intp)
        )
        for role in (columns.predictions if options.abstain is not None else ())
    }
    if CLUSTER in counts.codes:
        tables[CLUSTER] = number_clusters(columns)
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
        exclusions=columns.exclusions,
        abstentions=abstentions,
        abstained_rows={role: _abstained_rows(columns, role, groups) for role in abstentions},
        stratum_weights=stratum_weights(columns, strata, options.sizes),
        folds=[] if folds is None else folds.classes.labels,
    )


def _abstained_rows(columns: Columns, role: Role, groups: Grouping | None) -> Ints:
    """Of each group, or of all rows as one."""
    cells = columns.abstaining(role.model) & ~columns.dropped
    if groups is None:
        return np.array([columns.rows(cells)])
    group = groups.number({each: ranks[columns.counts.codes[each]] for each, ranks in groups.lookup.items()})
    return np.bincount(group, columns.cell_rows * cells).astype(np.int64)


def _are_plain_numbers(counts: Summary) -> bool:
    """The usual 0, 1, 2 and so on, all present in each column, leave the rules nothing to do."""
    values = counts.vocabularies[ACTUAL].values
    if not isinstance(values, range) or len(values) < 2 or counts.weight is not None:
        return False
    if values[0] < 0 and len(counts.vocabularies) == 1:  # beside scores alone, -1 may mean "no label"
        return False
    return all(role.holds_classes and each.values == values for role, each in counts.vocabularies.items())


def _apply_rules(
    columns: Columns, options: Options, scored: Sequence[str], mentioned: Sequence[Any]
) -> dict[Key, Key]:
    """Returns the keys that were renamed."""
    listed = columns.listed
    meaning.apply_meaning(columns, options)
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
    for role in columns.counts.codes:
        if role.kind == "unscored":
            rules.settle_missing(columns, role, options.missing)
    if words:
        renamed |= rules.merge_letter_case(columns, options.case, listed)
    if not listed:
        doubts.ask_about_markers(columns, options, named)
    # A model may well miss every class of a few images or sentences.
    for role in () if columns.is_of_task else columns.predictions:
        rules.refuse_other_vocabulary(columns, role, options)
        if not listed:
            doubts.ask_about_unmatched_answers(columns, role, options)
    meaning.refuse_misspelled_meanings(columns, options)
    return renamed


def refuse_unlisted(columns: Columns, outside: set[Key], options: Options) -> None:
    if not outside:
        return
    listed, remedy = options.listed or [], dict[str, Any]()
    advice = f"To leave such {columns.noun.many} out, name their values with `ignore=`."
    if outside <= doubts.MARKERS:
        remedy = {"ignore": [*(options.ignore or ()), *sorted(outside)]}
    elif outside <= set(range(len(listed))) and has_words(columns.listed) and not options.names_of_codes:
        advice, remedy = "To name codes, give each with its name.", {"labels": dict(enumerate(listed))}
    raise columns.refusal(
        ACTUAL,
        outside,
        listing(sorted(outside, key=str)),
        f"Every actual class must be in `labels=`, which sets the order and never filters "
        f"{columns.noun.many}. {advice}",
        **remedy,
    )


def _listed_classes(columns: Columns, options: Options, has_scores: bool) -> Classes:
    """A value that is listed and also ignored is no class, unless it has a column among the scores."""
    refuse_unlisted(columns, columns.occurring(ACTUAL) - columns.listed.keys(), options)
    ignored = {*map(columns.key_of, meaning.named_values(options.ignore, options))}
    listed = {key: name for key, name in columns.listed.items() if has_scores or key not in ignored}
    _note_other_answers(columns, listed.keys())
    names = list(listed.values()) if options.names_of_codes else _names(columns, list(listed), listed)
    classes = Classes(names, list(listed), ordered=True, listed=True)
    classes.background = frozenset(classes.positions[key] for key in ignored & listed.keys())
    for code, name in options.names_of_codes.items():
        if columns.key_of(name) in listed:
            classes.codes[key_of(code)] = classes.positions[columns.key_of(name)]
    return classes


def _positive_class(classes: Classes, positive: Any, has_codes: bool) -> int | None:
    """Giving 0 and 1 their names leaves 1 the positive class."""
    if positive is not None:
        return classes.position(positive, "`positive=`")
    if pair := answer_pair(classes.keys):
        return classes.positions.get(pair[1])
    pair = answer_pair(list(classes.codes)) if has_codes else None
    return classes.codes.get(pair[1]) if pair else None


def _set_background(classes: Classes, background: Any, notes: list[str]) -> None:
    position = classes.position(background, "`background=`")
    if position == classes.positive:
        raise InputError(
            f"{quote(classes.labels[position])} is the positive class, so it cannot be the `background=`. "
            "Name the other with `positive=`."
        )
    classes.background |= {position}
    notes.append(
        f"The background class, {quote(classes.labels[position])}, is in the matrix but in no average."
    )


def _note_other_answers(columns: Columns, classes: Set[Key]) -> None:
    """Notes go into every report, so they quote no answer that is outside `labels=`."""
    for role in columns.predictions:
        outside = columns.occurring(role) - classes - {None}
        if not outside:
            continue
        rows = counted(columns.rows(columns.holding(role, outside)), "prediction is", "predictions are")
        if columns.is_of_task:
            note = f"{rows} no class of `labels=`, or an ignored one, so wrong."
        elif columns.listed:
            note = f"{rows} outside `labels=`, so wrong. An HTML report embeds their text with `show=`."
        else:
            note = f"{rows} neither of the two classes, so wrong: {listing(sorted(outside, key=str))}."
        columns.note(role, note)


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
        own = {key: level for key, level in own.items() if key not in (None, ABSTENTION)}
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
            if key in numbers and key not in forms and key_of(raw) == key:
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
