"""A matrix in a file: text of any kind, or a workbook's sheet."""

import os
import tempfile
import zlib
from pathlib import Path

from fourfold.errors import InputError
from fourfold.inputs.printout import MOST_CHARACTERS, MOST_LINES, Printout, no_matrix, require_size
from fourfold.inputs.printouts.cells import is_number
from fourfold.inputs.printouts.lookalikes import header_of_examples
from fourfold.inputs.printouts.orientation import of_captions
from fourfold.inputs.printouts.spreadsheet import Cells
from fourfold.inputs.printouts.text import read_printout
from fourfold.inputs.sheet_layout import hidden_rows_note
from fourfold.inputs.spool import Spool
from fourfold.wording import listing, quote


def read_matrix_file(path: str, sheet: str | int | None = None, encoding: str | None = None) -> Printout:
    """The one confusion matrix in a file, or on standard input for "-"."""
    from fourfold.inputs.files import WORKBOOK_STARTS
    from fourfold.inputs.table import unreadable

    try:
        with tempfile.TemporaryDirectory() as folder:
            spool = Spool(os.path.expanduser(path), Path(folder))
            if spool.head(8).startswith(WORKBOOK_STARTS):
                return _read_workbook(spool, sheet)
            if sheet is not None:
                raise InputError(f"`sheet=` is for workbooks, and {quote(spool.name)} is not one.")
            # No encoding takes more than four bytes for a character.
            require_size(spool.path.stat().st_size // 4, MOST_CHARACTERS, "characters")
            spool.to_utf8(encoding, whole=True)
            with spool.open_text() as file:
                text = file.read(MOST_CHARACTERS + 1)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise unreadable(path, error) from error
    if "\0" in text[:100]:
        raise InputError(f"{quote(spool.name)} is not UTF-8 text. Name its encoding with `encoding=`.")
    printout = read_printout(text)
    printout.notes[:0] = spool.notes
    return printout


def _read_workbook(spool: Spool, sheet: str | int | None) -> Printout:
    """The sheet that is named, or else the only one that holds a matrix."""
    import fastexcel

    from fourfold.inputs.table import unreadable
    from fourfold.inputs.workbook import Workbook, named_sheet, records_of

    try:
        book = Workbook(spool)
        names = book.reader.sheet_names if sheet is None else [named_sheet(book.reader.sheet_names, sheet)]
        frames = {name: book.cells(name, "string")[0] for name in names}
    except fastexcel.FastExcelError as error:
        raise unreadable(spool.name, error) from error
    sheets = {name: Cells(records_of(frame)) for name, frame in frames.items() if frame.height <= MOST_LINES}
    require_size(min((frame.height for frame in frames.values()), default=0), MOST_LINES, "lines")
    found = names if len(names) == 1 else [name for name, cells in sheets.items() if _holds_matrix(cells)]
    if not found:
        raise InputError(f"No sheet holds a confusion matrix. The sheets are {listing(names, 20)}.")
    if len(found) > 1:
        raise InputError(f"The sheets {listing(found, 20)} each hold a matrix. Choose one with `sheet=`.")
    layout = book.layout(found[0])
    layout.require_calculated(spool.name)
    # Only number cells can be read as booleans. Numbers typed as text may have any country's marks.
    truths, _ = book.cells(found[0], "boolean")
    pairs = zip(frames[found[0]], truths, strict=True)
    typed = {cell.strip() for texts, truth in pairs for cell in texts.filter(truth.is_null()).drop_nulls()}
    marked = any(is_number(cell) and not cell.isdecimal() for cell in typed)
    printout = _read_sheet(sheets[found[0]], None if marked else ".")
    printout.notes = [
        note + (" So is one that shows an error, such as #DIV/0!." if note.endswith("read as 0.") else "")
        for note in printout.notes
    ]
    height = frames[found[0]].height
    if hidden := sum(len(range(rows.start, min(rows.stop, height))) for rows in layout.hidden_rows):
        printout.notes.append(hidden_rows_note(hidden))
    if len(names) > 1:
        printout.notes.append(f"Sheet {quote(found[0])} was read, since no other holds a matrix.")
    return printout


def _holds_matrix(cells: Cells) -> bool:
    """One with a fault counts, or it would be passed over for another."""
    try:
        _read_sheet(cells)
    except InputError:
        return cells.has_header() and not header_of_examples(cells.rows)
    return True


def _read_sheet(cells: Cells, decimal: str | None = ".") -> Printout:
    draft = cells.labelled() or cells.four_counts() or cells.unlabelled()
    if draft is None:
        raise no_matrix()
    draft.decimal = decimal
    return draft.finish(of_captions(" ".join(row).strip() for row in cells.rows))
