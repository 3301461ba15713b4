"""A matrix in JSON: a list of lists, a nested mapping, or one of pandas' layouts."""

import json
from collections import Counter
from typing import Any

from fourfold.errors import InputError
from fourfold.inputs.names import plain_name
from fourfold.inputs.printout import MOST_CLASSES, ROWS_OF_DATA, require_size, several
from fourfold.inputs.printouts import lookalikes, outcomes
from fourfold.inputs.printouts.cells import is_cell
from fourfold.inputs.printouts.draft import Draft
from fourfold.inputs.printouts.spreadsheet import Cells
from fourfold.wording import quote

_LABEL_KEYS = ("labels", "classes", "classnames", "displaylabels")


def read_json(text: str) -> Draft | None:
    text = text.strip()
    if not text.startswith(("{", "[")):
        return None
    try:
        document = json.loads(
            text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_distinct_keys
        )
        draft = _matrix(document)
    except (json.JSONDecodeError, RecursionError) as error:
        if text.startswith("{") and text[1:].lstrip().startswith('"'):
            raise InputError(f"The text is not one whole JSON document: {error}.") from None
        return None
    draft = draft or Draft.of_outcomes(outcomes.in_text(text))
    if draft is None:
        lookalikes.refuse_report(text)
        raise InputError(
            "The JSON holds no matrix, such as a list of lists, a mapping from each class to its counts, or "
            f"four counts named tp, fp, fn and tn. {ROWS_OF_DATA}"
        )
    draft.decimal = "."
    return draft


def _distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"The JSON has the key {quote(key)} twice in one object. Keep one of them.")
    return mapping


def _matrix(document: Any) -> Draft | None:
    if _is_table(document, list):
        rows = [_texts(row) for row in document]
        if all(is_cell(cell) for row in rows for cell in set(row)) and rows[0][:1] != [""]:
            return Draft(rows)
        cells = Cells(rows)
        return cells.labelled() or cells.four_counts() or cells.unlabelled() or Draft(rows)
    if _is_table(document, dict):  # records, each with its class in the first field
        keys = _keys(document)
        cells = Cells([keys, *(_texts([record.get(key) for key in keys]) for record in document)])
        found = cells.labelled() or cells.four_counts()
        return found or (cells.unlabelled() if len(keys) == len(document) else None)
    if not isinstance(document, dict):
        return None
    values = list(document.values())
    if _is_table(values, dict):
        keys = _keys(values)
        lookalikes.refuse_lookalike(keys, list(document))  # as pandas writes a frame, column by column
        draft = Draft([_texts([row.get(key, "0") for key in keys]) for row in values], list(document), keys)
        draft.notes.append(
            "The JSON's outer keys were read as the rows. By default, pandas puts columns there."
        )
        return draft
    if "schema" in document and "data" in document:
        return _matrix(document["data"])
    return _among_fields(document)


def _among_fields(document: dict[str, Any]) -> Draft | None:
    """A matrix under a key, with its labels under another."""
    found = [draft for value in document.values() if _holds_rows(value) and (draft := _matrix(value))]
    if len(found) > 1:
        raise several()
    if not found or found[0].row_labels:
        return found[0] if found else None
    (draft,) = found
    lists = {plain_name(key): value for key, value in document.items() if value and _is_flat(value, list)}
    labels = next((lists[key] for key in _LABEL_KEYS if key in lists), None)
    rows, columns = lists.get("index", labels), lists.get("columns", labels)
    if rows and len(rows) != len(draft.cells):
        raise InputError(f"The JSON has {len(rows):,} labels for a matrix of {len(draft.cells):,} rows.")
    draft.row_labels, draft.column_labels = (_texts(axis) if axis else None for axis in (rows, columns))
    if isinstance(document.get("rows"), str):
        draft.row_axis = document["rows"]
    return draft


def _holds_rows(value: Any) -> bool:
    return isinstance(value, dict) or _is_table(value, list) or _is_table(value, dict)


def _is_flat(value: Any, kind: type) -> bool:
    if not isinstance(value, kind):
        return False
    items: Any = value.values() if isinstance(value, dict) else value
    return not any(isinstance(item, list | dict) for item in items)


def _is_table(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(_is_flat(row, kind) for row in value)


def _keys(records: list[dict[str, Any]]) -> list[str]:
    keys = list(dict.fromkeys(key for record in records for key in record))
    require_size(max(len(keys), len(records)) - 2, MOST_CLASSES, "classes")
    return keys


def _texts(values: list[Any]) -> list[str]:
    return ["" if value is None else str(value).strip() for value in values]
