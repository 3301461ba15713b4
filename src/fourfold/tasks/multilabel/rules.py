"""The input rules, for rows that have several labels each."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fourfold.arrays import Array, Ints, Mask
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.roles import ACTUAL, CELL, CLUSTER, GROUP, PREDICTED, SCORE, UNIT, Role
from fourfold.inputs.source import Source
from fourfold.labels import rules
from fourfold.labels.classes import Classes
from fourfold.labels.columns import Columns
from fourfold.labels.digests import Digest, private_answers, shown
from fourfold.labels.encoding import LEFT_OUT, Encoding, Lookup
from fourfold.labels.grouping import Grouping, number_clusters
from fourfold.labels.meaning import classes_of_scores, name_codes, read_answers
from fourfold.options import FIND, Options
from fourfold.spelling import in_order, is_fractional, key_of, keys_of, numeric_value, plain, tidy
from fourfold.summaries.summary import Summary, Vocabulary
from fourfold.tasks.multilabel.lists import flag
from fourfold.tasks.multilabel.outcomes import LabelOutcomes, indicators
from fourfold.tasks.multilabel.reading import NO_LIST, missing_lists
from fourfold.tasks.multilabel.score_columns import missing_scores
from fourfold.tasks.multilabel.scores import LabelScores
from fourfold.wording import counted, listing, quote


def classify_label_lists(
    summary: Summary, options: Options, source: Source
) -> tuple[Encoding, Summary, LabelOutcomes, LabelScores | None]:
    """The labels; an entry for each row that is kept, with its group; and their outcomes and scores."""
    if PREDICTED not in summary.codes:  # there are only scores
        summary = summary.with_codes({PREDICTED: np.zeros(len(summary), np.int32)})
        summary.vocabularies = summary.vocabularies | {PREDICTED: Vocabulary([None])}
    is_kept, exclusions, notes = _rows_kept(summary, options.missing, source)
    left_out, raw_rows = len(is_kept) - int(np.count_nonzero(is_kept)), _raw_rows(summary)
    grouping = Grouping.of(raw_rows, ~is_kept, source)
    if raw_rows.weight is not None:
        is_kept &= raw_rows.weight > 0
    rows = int(np.count_nonzero(is_kept))
    if not rows:
        raise InputError("There is nothing to evaluate: there are no rows, or all were left out.")
    each_row = _encoded_rows(raw_rows, is_kept, grouping, source)
    if rows < len(is_kept):
        summary = summary.take(is_kept[summary.codes[UNIT]])
        summary = summary.with_codes({UNIT: (is_kept.cumsum() - 1)[summary.codes[UNIT]]})
        summary.unit_scores = {
            role: block.compress(is_kept, axis=1) for role, block in summary.unit_scores.items()
        }

    sides = {role: _labels_of(summary, role) for role in CELL}
    scored = _scored_labels(summary, options)
    columns = Columns(_label_counts(sides, scored), source, options)
    columns.notes += notes
    classes = _apply_rules(columns, sides, scored, options)
    lookups, matrices = {}, []
    for role, side in sides.items():
        positions = np.array([classes.positions.get(key, LEFT_OUT) for key in columns.keys[role]], np.int32)
        lookups[role] = Lookup(columns.values(role), positions)
        if _is_matrix(side, role):
            _column_positions(lookups[role], side.vocabularies[role].order or (), role)
        labels = lookups[role].table_for(side.vocabularies[role].values).take(side.codes[role])
        if not (is_label := labels != LEFT_OUT).all():  # as when the rules read NA as a blank
            side, labels = side.take(is_label), labels[is_label]
        matrices.append(indicators(side.codes[UNIT], labels, (rows, len(classes.keys))))
        if repeats := side.row_count - matrices[-1].nnz:
            repeated = counted(repeats, "label is repeated in its row", "labels are repeated in their rows")
            columns.notes.append(f"{columns.title(role)}: {repeated}, and counted once.")
    encoding = Encoding(classes, lookups, columns.notes, left_out, grouping, exclusions=exclusions)
    outcomes = LabelOutcomes.of(matrices[0], matrices[1], each_row.weight)
    if not scored:
        return encoding, each_row, outcomes, None
    scored_positions = _column_positions(lookups[ACTUAL], scored, SCORE)
    scores = LabelScores.of(summary, each_row, matrices[0], scored_positions, options)
    occurring = np.flatnonzero(np.bincount(matrices[0].indices)).tolist()
    if unscored := [classes.labels[each] for each in occurring if each not in scores.columns]:
        raise InputError(
            f"`score=` has no column for {listing(unscored)}. Its columns are for {listing(scored)}. Give "
            "each label a column, and name the columns of a bare matrix with `labels=`."
        )
    return encoding, each_row, outcomes, scores


def _scored_labels(summary: Summary, options: Options) -> list[Any]:
    """The raw label of each score column, without a prefix such as p_."""
    if not (names := summary.score_classes.get(SCORE)):
        return []
    known = [*summary.vocabularies[ACTUAL].values, *(options.listed or ()), *options.names_of_codes]
    names = classes_of_scores(names, options.replace(labels=None))  # codes get their names with the rest
    names = Classes(known, keys_of(known)).stripped(names)
    # A column's name is text, but its label is spelled as elsewhere, or else is a number if it can be.
    spellings = {str(label): label for label in known if label not in {None, NO_LIST}}
    has_text = any(isinstance(label, str) for label in known)
    return [spellings.get(name, name if has_text else key_of(name)) for name in names]


def _column_positions(lookup: Lookup, names: Sequence[Any], role: Role) -> Ints:
    """The label of each column of a matrix."""
    positions = lookup.table_for(names)
    if len(set(positions.tolist()) - {LEFT_OUT}) < len(positions):
        raise InputError(f"`{role.option}=` has a column without a name, or two columns for one label.")
    return positions


def _labels_of(summary: Summary, role: Role) -> Summary:
    """The entries that are an actual label, or a predicted one."""
    (values, order), codes = summary.vocabularies[role], summary.codes[role]
    is_label = np.ones(len(summary), bool)
    for code in (code for code, value in enumerate(values) if value in {None, NO_LIST}):
        is_label &= codes != code
    vocabulary = Vocabulary([None if value in {NO_LIST} else value for value in values], order)
    own = Summary({UNIT: summary.codes[UNIT], role: codes}, summary.rows, vocabularies={role: vocabulary})
    return own.take(is_label)


def _is_matrix(summary: Summary, role: Role) -> bool:
    return summary.vocabularies[role].order is not None


def _rows_kept(
    summary: Summary, missing: str | None, source: Source
) -> tuple[Mask, dict[str, int], list[str]]:
    """For each row, whether it is evaluated; how many are not, by cause; and notes."""
    exclusions = {}
    is_kept, notes = np.ones(len(summary.vocabularies[UNIT].values), bool), []
    for role in CELL:
        code = {value: code for code, value in enumerate(summary.vocabularies[role].values)}.get(NO_LIST)
        if code is None:
            continue
        lacking = summary.codes[UNIT][summary.codes[role] == code]
        if not (rows := int(np.count_nonzero(is_kept[lacking]))):
            continue
        if role == PREDICTED and missing is None:
            raise missing_lists(source.columns, counted(rows, "row"))
        subject = counted(
            rows, f"row has no {role.kind} list and was", f"rows have no {role.kind} list and were"
        )
        notes.append(f"{subject} {'read as having no labels' if missing == 'empty' else 'left out'}.")
        if missing != "empty":
            is_kept[lacking] = False
            exclusions["no truth" if role == ACTUAL else "no answer"] = rows
    for block in summary.unit_scores.values():
        is_unscored = np.isnan(block.min(axis=0)) & is_kept
        if rows := int(np.count_nonzero(is_unscored)):
            if missing != "drop":
                raise missing_scores(counted(rows, "row"))
            notes.append(
                f"{counted(rows, 'row lacks a score and was', 'rows lack a score and were')} left out."
            )
            is_kept &= ~is_unscored
            exclusions["no answer"] = exclusions.get("no answer", 0) + rows
    return is_kept, exclusions, notes


def _raw_rows(summary: Summary) -> Summary:
    """An entry for each row, with what all of its labels share: groups, cluster and weight."""
    unit, rows = summary.codes[UNIT], len(summary.vocabularies[UNIT].values)

    def of_each_row(values: Array) -> Array:
        found = np.zeros(rows, values.dtype)
        found[unit] = values
        return found

    columns = {UNIT: Coded(range(rows), np.arange(rows, dtype=np.int32))}
    for role, (values, order) in summary.vocabularies.items():
        if role.kind in ("group", "cluster"):
            columns[role] = Coded(values, of_each_row(summary.codes[role]), order).used()
    if summary.weight is None:
        return Summary.of_columns(columns)
    weight = of_each_row(summary.weight / summary.filled(summary.rows))
    return Summary.of_columns(columns, None, weight, weight * weight)


def _encoded_rows(raw: Summary, is_kept: Mask, grouping: Grouping | None, source: Source) -> Summary:
    kept = raw if is_kept.all() else raw.take(is_kept)
    codes: dict[Role, Ints] = {UNIT: np.arange(len(kept), dtype=np.int32)}
    if grouping is not None:
        codes[GROUP] = grouping.number({role: own[kept.codes[role]] for role, own in grouping.lookup.items()})
    if CLUSTER in kept.codes:
        clusters = kept.column(CLUSTER).used()
        no_class = Coded([0], np.zeros(len(kept), np.int32))
        numbers = number_clusters(
            Columns(Summary.of_columns({ACTUAL: no_class, CLUSTER: clusters}), source, Options())
        )
        codes[CLUSTER] = numbers[clusters.codes]
    return Summary(codes, None, kept.weight, kept.squares)


def _label_counts(sides: Mapping[Role, Summary], scored: Sequence[Any]) -> Summary:
    """How often each raw label occurs. The rules look at pairs, so each is paired with a blank.

    A label that has a score is an actual one, if only of no rows, as a column of a matrix is.
    """
    labels, counts = {}, []
    for role, side in sides.items():
        values, matrix_columns = side.vocabularies[role]
        occurrences = np.bincount(side.codes[role], side.rows, len(values)).tolist()
        rows = {value: count for value, count in zip(values, occurrences, strict=True) if count}
        labels[role] = [*(rows if matrix_columns is None else matrix_columns)]
        if role == ACTUAL:
            seen = set(labels[role])
            labels[role] += [label for label in scored if label not in seen]
        labels[role].append(None)
        counts += [rows.get(label, 0) for label in labels[role][:-1]]
    actual, predicted = len(labels[ACTUAL]) - 1, len(labels[PREDICTED]) - 1  # which are the blanks' codes
    columns = {
        ACTUAL: Coded(labels[ACTUAL], np.append(np.arange(actual), np.full(predicted + 1, actual))),
        PREDICTED: Coded(labels[PREDICTED], np.append(np.full(actual, predicted), np.arange(predicted + 1))),
    }
    return Summary.of_columns(columns, np.array([*counts, 0], np.int64))


def _apply_rules(
    columns: Columns, sides: Mapping[Role, Summary], scored: Sequence[Any], options: Options
) -> Classes:
    matrices, listed = [role for role in CELL if _is_matrix(sides[role], role)], columns.listed
    if options.answers == FIND:
        raise InputError(
            '`answers="find"` looks for one class in a text. Give each label\'s meaning instead.'
        )
    if not scored or len(sides[PREDICTED]):
        read_answers(columns, options)
    for role in CELL:
        name_codes(columns, role, options)
    if any(type(key) is Digest for key in columns.keys[PREDICTED]):  # from a saved file
        rules.settle_digests(columns, set(), options.case)
    if any(len(sides[role]) or not scored for role in CELL if role not in matrices):
        words = [key for key in columns.everywhere() if type(key) is str]
        rules.read_na_words(columns, words, options.na, listed)
        _refuse_other_things(columns, sides)
    rules.merge_letter_case(columns, options.case, listed)
    if PREDICTED not in matrices:
        columns.rename(
            private_answers(columns.keys[PREDICTED], [*listed, *columns.keys[ACTUAL]], bool(listed))
        )
    return _classes(columns, matrices, scored)


def _refuse_other_things(columns: Columns, sides: Mapping[Role, Summary]) -> None:
    """Scores, uneven rows of a matrix, and names against numbers would all pass for wrong labels."""
    actual, predicted = (columns.occurring(role) - {None} for role in CELL)
    for role, keys in zip(CELL, (actual, predicted), strict=True):
        if fractions := {
            key for key in keys - (actual & predicted) - columns.listed.keys() if is_fractional(key)
        }:
            raise columns.refusal(
                role,
                fractions,
                f"fractional numbers, such as {quote(min(fractions, key=str))},",
                "Give a model's scores as `score=`. If these are labels, list them in `labels=`.",
            )
        are_flags = bool(keys) and all(flag(key) >= 0 for key in keys)
        side = sides[role]
        if are_flags and not _is_matrix(side, role) and np.bincount(side.codes[UNIT], side.rows).max() > 2:
            raise InputError(f"{columns.title(role)} holds rows of 0 and 1, but they differ in length.")
    kinds = [{numeric_value(key) is None for key in keys} for keys in (actual, predicted)]
    if kinds in ([{True}, {False}], [{False}, {True}]) and not predicted <= columns.listed.keys():
        raise InputError(
            f"The actual labels are {listing(in_order(actual), 3)}, but the predicted ones are "
            f"{listing(in_order(predicted), 3)}. Convert one, or name a matrix's columns with `labels=`."
        )


def _classes(columns: Columns, matrices: list[Role], scored: Sequence[Any]) -> Classes:
    listed = columns.listed
    key_of_actual = dict(zip(columns.values(ACTUAL), columns.keys[ACTUAL], strict=True))
    of_scores = [key_of_actual[label] for label in scored]
    if listed and (outside := set(of_scores) - listed.keys() - {None}):
        raise InputError(
            f"`score=` has a column for {listing(in_order(outside))}, which is not in `labels=`."
        )
    if listed and (outside := columns.occurring(ACTUAL) - listed.keys() - {None}):
        remedy = "Every actual label must be in `labels=`, which sets the order and never filters."
        raise columns.refusal(ACTUAL, outside, listing(in_order(outside)), remedy)
    of_matrices = [key for role in matrices for key in columns.keys[role]]
    declared = dict.fromkeys(key for key in listed or [*of_matrices, *of_scores] if key is not None)
    keys = [*declared, *in_order(columns.everywhere() - declared.keys())]
    if not keys:
        raise InputError("There is nothing to evaluate: no row has a label.")
    # A number is text if it came as text, unless a file has only numbers.
    raws = {key: plain(raw) for role in (PREDICTED, ACTUAL) for raw, key in columns.spellings(role)} | dict(
        listed
    )
    as_read = not columns.source.is_file or any(isinstance(key, str) for key in keys)
    texts = {key: tidy(raw) for key, raw in raws.items() if as_read and isinstance(raw, str)}
    names = [shown(key) if isinstance(key, str | Digest) else texts.get(key, key) for key in keys]
    return Classes(names, keys, listed=bool(declared))
