"""The actual and the predicted sequences, from lists, a frame or files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fourfold.errors import InputError
from fourfold.inputs.names import plain_name, usual_columns
from fourfold.inputs.progress import FILE, Progress
from fourfold.inputs.request import Request
from fourfold.inputs.roles import ACTUAL, PREDICTED, SCORE, Role
from fourfold.inputs.rows import Rows, is_name, require_one_index, title
from fourfold.inputs.source import Data, OpenRows
from fourfold.options import Options
from fourfold.tasks.spans.conll import TAG_COLUMNS, Conll
from fourfold.tasks.spans.counting import rows_of_sentences
from fourfold.tasks.spans.sequences import Sequences, as_sequences, top_tags
from fourfold.tasks.units.columns import UnitColumns, UnitTable, asked_of, column_names
from fourfold.tasks.units.names import SENTENCE, UnitNames, full_paths, is_path
from fourfold.wording import listing, quote


def read_spans(data: Data, options: Options) -> OpenRows:
    if options.predicted is not None and options.score is not None:
        raise InputError("Give either `predicted=` or `score=`, whose top tag is the prediction.")
    if data.files is not None:
        progress, parts = Progress(FILE, len(data.files.sources)), []
        for index in range(len(data.files.sources)):
            parts.append(_of_file(data, index, options))
            progress.advance()
        return OpenRows(parts, Request({}), data.files.paths)
    if data.data is not None:
        return OpenRows([_of_table(data, 0, options)], Request({}))
    answer = PREDICTED if options.score is None else SCORE
    actual, answers = options.actual, getattr(options, answer.option)
    if actual is None or answers is None:
        raise InputError("Spans need `actual=` and `predicted=`, or a file or a frame as the first argument.")
    require_one_index({ACTUAL: actual, PREDICTED: answers})
    sides = _side(actual, ACTUAL, options), _side(answers, answer, options)
    columns = _columns(sides[0])
    columns.add(asked_of(options, has_table=False))
    return OpenRows(
        [rows_of_sentences(*sides, columns, options)], Request({}), full_paths(data, actual, answers)
    )


def _columns(actual: Sequences) -> UnitColumns:
    return UnitColumns(UnitNames(SENTENCE, range(len(actual.lengths))))


def _side(given: Any, role: Role, options: Options) -> Sequences:
    """In memory, or in a file of its own."""
    if not is_path(given):
        return _sequences(given, role, {}, options)
    with Data(given, options.sheet, options.encoding) as data, _naming(given):
        if len(data.files.sources if data.files else ()) != 1:
            raise InputError(f"`{role.option}=` must name one file.")
        if (conll := _conll(data, 0)) is not None:
            return conll.sequences(conll.position(role, None, -1))
        asked = {role: _usual_name(data, 0, role, is_alone=True)}
        table = UnitTable.of(data, asked)
        cells, names = table.choose(asked)
        return _sequences(cells[role], role, names, options, is_text=True)


def _sequences(
    column: Any, role: Role, names: dict[Role, str], options: Options, is_text: bool = False
) -> Sequences:
    if role.holds_scores:
        return top_tags(column, options.column_labels)
    return as_sequences(column, title(role, names), is_text)


def _of_file(data: Data, index: int, options: Options) -> Rows:
    assert data.files is not None
    with _naming(data.files.sources[index]):
        conll = _conll(data, index)
        if conll is None:
            return _of_table(data, index, options)
        if options.score is not None:
            raise InputError("A CoNLL file holds tags, and no `score=`.")
        positions = {
            ACTUAL: conll.position(ACTUAL, options.actual, -2),
            PREDICTED: conll.position(PREDICTED, options.predicted, -1),
        }
        if positions[ACTUAL] == positions[PREDICTED]:
            raise InputError("`actual=` and `predicted=` are the same column.")
        actual, predicted = map(conll.sequences, positions.values())
        if options.actual is None and conll.header is None and options.answers is None:
            _refuse_unrelated(actual, predicted)
        columns = _columns(actual)
        for role, column in asked_of(options, has_table=True).items():
            if is_name(column):  # a sentence has what its first token has
                positions[role] = conll.position(role, column, 0)
                column = [conll.tokens[start][positions[role]] for start in actual.starts.tolist()]
            columns.add({role: column})
        columns.names = {role: conll.column_name(position) for role, position in positions.items()}
        return rows_of_sentences(actual, predicted, columns, options)


def _of_table(data: Data, index: int, options: Options) -> Rows:
    answer = PREDICTED if options.score is None else SCORE
    given = {ACTUAL: options.actual, answer: getattr(options, answer.option)}
    if not all(column is None or is_name(column) for column in given.values()):
        raise InputError("With a file or a frame, `actual=` and `predicted=` are the names of its columns.")
    shared = asked_of(options, has_table=True)
    asked = {
        role: _usual_name(data, index, role) if name is None else str(name) for role, name in given.items()
    }
    asked |= {role: str(name) for role, name in shared.items() if is_name(name)}
    table = UnitTable.of(data, asked, index)
    cells, names = table.choose(asked)
    actual, predicted = (_sequences(cells[role], role, names, options, is_text=True) for role in given)
    if (
        options.match != "token"
        and len(actual.lengths) > 1
        and actual.offsets is None
        and actual.lengths.max() == 1
    ):
        raise InputError(
            "Each row has a single tag, but a row must be a whole sentence. Gather each sentence's tags in "
            "a list, or save a CoNLL file, which has a blank line after each sentence."
        )
    columns = _columns(actual)
    columns.names, columns.table = names, table
    columns.add({role: cells.get(role, column) for role, column in shared.items()})
    return rows_of_sentences(actual, predicted, columns, options)


def _usual_name(data: Data, index: int, role: Role, is_alone: bool = False) -> str | None:
    """None leaves it to the names that all tables share. A file of predictions may use those of the truth."""
    names = column_names(data, index)
    if usual_columns(names, role) or (role != ACTUAL and not is_alone):
        return None
    of_tags = [name for usual in TAG_COLUMNS for name in names if plain_name(name) == plain_name(usual)]
    return next(iter(of_tags or usual_columns(names, ACTUAL)), None)


def _conll(data: Data, index: int) -> Conll | None:
    """Text is CoNLL, unless it is JSON, its name says CSV, or its cells hold lists."""
    assert data.files is not None
    with data.files.reading(index) as (spool, form):
        if form != "delimited" or spool.name.lower().removesuffix(".gz").endswith(".csv"):
            return None
        return Conll.read(spool)


def _refuse_unrelated(actual: Sequences, predicted: Sequences) -> None:
    """A file with only the truth ends in other columns, such as chunks and entities."""
    first, second = ({*side.labels.values} - {"O"} for side in (actual, predicted))
    if first and second and not {tag[2:] or tag for tag in first} & {tag[2:] or tag for tag in second}:
        raise InputError(
            f"The last two columns have no type in common: one has {listing(sorted(first), 3)}, and the "
            f"other {listing(sorted(second), 3)}. Give the columns' numbers with `actual=` and "
            "`predicted=`. If the predictions have a file of their own, give the two files there instead."
        )


@contextmanager
def _naming(file: Any) -> Iterator[None]:
    """A refusal names the file."""
    try:
        yield
    except InputError as error:
        if not is_path(file) or quote(file) in error.message:
            raise
        raise InputError(f"In {quote(file)}: {error.message}", error.remedy) from None
