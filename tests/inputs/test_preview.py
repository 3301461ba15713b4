"""What a file holds, without evaluating it."""

import json
from contextlib import closing

import polars as pl
import pytest
import xlsxwriter

from fourfold.inputs.files import Files

ROWS = pl.DataFrame({"truth": ["a", "b", "a"], "call": ["b", "b", "a"], "site": ["x", "y", "z"]})
WRITERS = {
    "rows.csv": ROWS.write_csv,
    "semicolons.csv": lambda path: path.write_text("Study 4\n\n" + ROWS.write_csv(separator=";")),
    "rows.parquet": ROWS.write_parquet,
    "rows.arrow": ROWS.write_ipc,
    "rows.json": ROWS.write_json,
    "rows.jsonl": ROWS.write_ndjson,
    "rows.xlsx": ROWS.write_excel,
}


def preview(path, sheet=None):
    with closing(Files([path], sheet, None)) as files:
        return files.preview(rows=2)


@pytest.mark.parametrize("name", WRITERS)
def test_columns_and_first_rows(name, tmp_path):
    WRITERS[name](tmp_path / name)
    found = preview(tmp_path / name)
    assert found.columns == ROWS.columns
    assert [*map(tuple, found.rows)] == ROWS.head(2).rows()


def test_sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("empty")
        ROWS.select("site").write_excel(book, "sites")
        ROWS.write_excel(book, "results")
    found = preview(tmp_path / "book.xlsx")
    assert (found.sheets, found.sheet, found.columns) == (
        ["empty", "sites", "results"],
        "results",
        ROWS.columns,
    )
    assert preview(tmp_path / "book.xlsx", "sites").columns == ["site"]
    assert preview(tmp_path / "book.xlsx", "empty").columns == []


def test_a_field_that_appears_late(tmp_path):
    lines = [{"truth": "a"}] * 2000 + [{"truth": "a", "reply": {"intent": "b"}}]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert preview(tmp_path / "rows.jsonl").columns == ["truth", "reply.intent"]
