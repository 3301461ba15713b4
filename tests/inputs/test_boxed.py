"""Rows that a program printed in a box. Spark's are in test_engines.py."""

import io
from contextlib import closing

import duckdb
import polars as pl
import pytest
from rich import box
from rich.console import Console
from rich.table import Table

import fourfold as ff
from fourfold.inputs.files import Files
from tests.holders import cells, delimited

ROWS = pl.DataFrame({"actual": ["fir", "red oak", "fir"], "predicted": ["fir", "red oak", "red oak"]})
CELLS = {("fir", "fir"): 1, ("fir", "red oak"): 1, ("red oak", "red oak"): 1}
BOX = """\
+---------+-----------+
| actual  | predicted |
+---------+-----------+
| fir     | fir       |
| red oak | red oak   |
| fir     | red oak   |
+---------+-----------+
"""
RULE, HEADER, _, *BODY, _ = BOX.splitlines(keepends=True)
PSQL = " actual  | predicted\n---------+-----------\n fir     | fir\n red oak | red oak\n fir     | red oak\n"
MARKDOWN = "|actual|predicted|\n|:--|--:|\n|fir|fir|\n|red oak|red oak|\n|fir|red oak|\n"
SPACED = """\
    actual   predicted
--  -------  ---------
 0  fir      fir
 1  red oak  red oak
    fir      red oak
"""


def read(text, **options):
    return ff.evaluate(io.StringIO(text), **options)


def by_polars(rows, **settings):
    with pl.Config(**settings):
        return str(rows)


def by_duckdb(rows):
    return str(duckdb.from_arrow(rows.to_arrow()))


def by_rich(style):
    table, text = Table(*ROWS.columns, box=style, title="Trees"), io.StringIO()
    for row in ROWS.rows():
        table.add_row(*row)
    Console(file=text).print(table)
    return text.getvalue()


PRINTS = {
    "box": BOX,
    "mysql": f"mysql> select a || b\n{BOX}3 rows in set (0.00 sec)\n\nmysql> exit\n",
    "psql": PSQL + "(3 rows)\n\nTime: 1 ms\n",
    "psql-in-german": PSQL + "(3 Zeilen)\n",
    "markdown": f"Results\n=======\n{MARKDOWN}\nThat is all.\n",
    "markdown-without-sides": "actual | predicted\n--- | ---\nfir|fir\nred oak|red oak\nfir|red oak",
    "fenced": f"```\n{PSQL}```\n",
    "org": HEADER + "|---------+-----------|\n" + "".join(BODY),
    "grid": RULE + HEADER + RULE.replace("-", "=") + RULE.join(BODY) + RULE,
    "titled": "+---------------------+\n|        Trees        |\n" + BOX,
    "without-joints": BOX.replace("+", "-"),
    "indented-and-double-spaced": "  " + BOX.replace("\n", "\r\n\r\n  "),
    "spaced": SPACED,
    "count-inside": BOX + "| 3 rows    2 columns |\n+---------------------+\n",
    "duckdb": by_duckdb(ROWS),
    "polars": by_polars(ROWS),
    "polars-without-shape": by_polars(ROWS, tbl_hide_dataframe_shape=True),
    "polars-without-types": by_polars(ROWS, tbl_hide_column_data_types=True),
    "polars-markdown": by_polars(ROWS, tbl_formatting="ASCII_MARKDOWN"),
    "polars-ascii": by_polars(ROWS, tbl_formatting="ASCII_FULL"),
    "polars-full": by_polars(ROWS, tbl_formatting="UTF8_FULL"),
    "rich": by_rich(box.HEAVY_HEAD),
    "rich-rounded": by_rich(box.ROUNDED),
    "rich-double": by_rich(box.DOUBLE),
}


@pytest.mark.parametrize("name", PRINTS)
def test_a_print_gives_its_rows(name):
    result = read(PRINTS[name])
    assert (cells(result), result.rows.read) == (CELLS, 3)


@pytest.mark.parametrize("show", [by_polars, by_duckdb])
def test_numbers_and_nulls(show):
    rows = pl.DataFrame({"actual": [1, 0, 1, None], "score": [0.75, 0.5, None, 0.5]})
    result = read(show(rows), missing="drop")
    assert (result.rows.used, result["brier"].value) == (2, (0.25**2 + 0.5**2) / 2)


def test_names_that_polars_breaks():
    text = by_polars(pl.DataFrame({"ground_truth": [0, 1], "predicted_label": [1, 1]}), tbl_width_chars=22)
    assert "ground_truth" not in text
    assert cells(read(text)) == {(0, 1): 1, (1, 1): 1}


def test_signs_are_classes_and_no_rule():
    text = "|actual|predicted|\n|---|---|\n|-|-|\n|+|-|\n|--|--|\n"
    assert cells(read(text)) == {("-", "-"): 1, ("+", "-"): 1, ("--", "--"): 1}


def test_bars_and_dots_inside_cells():
    assert read(BOX.replace("fir", "f|r")).labels == ["f|r", "red oak"]
    assert read(MARKDOWN.replace("fir", r"f\|r")).labels == ["f|r", "red oak"]
    assert read(MARKDOWN.replace("fir", "um...")).labels == ["red oak", "um..."]
    assert cells(read(by_polars(ROWS.with_columns(text=pl.lit("long" * 20))))) == CELLS


def test_a_table_inside_a_field_is_text():
    columns = ROWS.to_dict(as_series=False) | {"answer": [f"See:\n{MARKDOWN}", f"\n{BOX}", ""]}
    assert cells(read(delimited(columns))) == CELLS


def test_rows_keep_their_line_numbers(tmp_path):
    path = tmp_path / "print.txt"
    path.write_text("A title\n" + BOX)
    assert ff.evaluate(path).examples().rows() == [(7, "fir", "red oak")]
    with closing(Files([path], None, None)) as files:
        assert files.preview(rows=1)[:2] == (["actual", "predicted"], [["fir", "fir"]])
    with pytest.raises(ff.InputError, match="missing prediction in row 4 "):
        read(BOX.replace("| fir       |", "|           |"))


LONG = pl.concat([ROWS] * 40)
TWO_LINES = ROWS.with_columns(text=pl.lit("one\ntwo"))
REFUSED = {
    "top-rows": (BOX + "only showing top 3 rows\n", "Line 8 .* only some of the rows"),
    "polars-elided": (by_polars(LONG), "Line 12 .* rows that were not printed"),
    "duckdb-elided": (by_duckdb(LONG), "rows that were not printed"),
    "fewer-than-stated": (PSQL + "(4 rows)\n", "has 4 rows, but its table has 3 lines"),
    "polars-two-lines": (by_polars(TWO_LINES), "has 3 rows, but its table has 6 lines"),
    "duckdb-wrapped": (by_duckdb(ROWS[:1].with_columns(text=pl.lit("word " * 60))), "continue the row above"),
    "grid-wrapped": (
        PRINTS["grid"].replace(BODY[0], BODY[0] + "| tree    |           |\n"),
        "Line 5 .* continue",
    ),
    "shortened": (BOX.replace("red oak", "red ..."), r"'actual' has 'red \.\.\.' in line 5 .* shortened"),
    "polars-shortened": (by_polars(ROWS.with_columns(predicted=pl.lit("long" * 20))), "shortened"),
    "not-closed": (BOX.removesuffix(RULE), "Line 6 .* not closed"),
    "cut-in-a-row": (MARKDOWN + "|fir|fi", "Line 6 .* header's columns"),
    "cut-before-a-bar": (PSQL + " fi", "Line 6 .* header's columns"),
    "stray-bar": (MARKDOWN + "|fir|f|ir|\n", "Line 6 .* header's columns"),
    "two-boxes": (BOX + "\n" + BOX.replace("actual ", "another"), "ends at line 7, but more rows follow"),
    "two-open-tables": (MARKDOWN + "\n" + MARKDOWN.replace("actual", "other"), "more rows follow"),
    "no-rows": (RULE + HEADER + RULE + RULE, "no rows"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(name):
    text, cause = REFUSED[name]
    with pytest.raises(ff.InputError, match=cause):
        read(text)
