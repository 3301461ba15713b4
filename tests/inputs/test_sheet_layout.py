"""Merged cells, hidden rows and formulas: what a sheet shows, and its saved values do not."""

import io
import re
import zipfile

import pytest
import xlsxwriter
import xlwt

import fourfold as ff
from tests.cli.test_cli import run  # noqa: F401
from tests.holders import cells

HEADER = ["site", "actual", "predicted"]
ROWS = [HEADER, ["A", 1, 1], [None, None, 0], [None, 0, 0], ["B", 0, 1], [None, 1, 1], [None, 0, 0]]
MERGES = [(1, 0, 3, 0), (4, 0, 5, 0), (1, 1, 2, 1)]  # top, left, bottom and right


def xlsx(rows, merges=(), hidden=(), corner=(0, 0), results=None):
    content, (down, across) = io.BytesIO(), corner
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.add_worksheet("Notes").merge_range(1, 0, 6, 2, "The merges of another sheet do not count.")
        sheet = book.add_worksheet("Results")
        for top, left, bottom, right in merges:
            sheet.merge_range(top + down, left + across, bottom + down, right + across, "")
        for number, row in enumerate(rows):
            sheet.write_row(number + down, across, row)
        for (row, column), result in (results or {}).items():
            sheet.write_formula(row + down, column + across, rows[row][column], value=result)
        for row in hidden:
            sheet.set_row(row + down, options={"hidden": True})
    return content.getvalue()


def xls(rows, merges=(), hidden=()):
    book, content = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Results", cell_overwrite_ok=True)
    for top, left, bottom, right in merges:
        sheet.merge(top, bottom, left, right)
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
        sheet.row(number).hidden = number in hidden
    book.save(content)
    return content.getvalue()


def ods(rows, merges=(), hidden=()):
    spans = {(top, left): (bottom - top + 1, right - left + 1) for top, left, bottom, right in merges}

    def cell(value, span):
        size = (
            'table:number-rows-spanned="{}" table:number-columns-spanned="{}"'.format(*span) if span else ""
        )
        if value is None:
            return "<table:covered-table-cell/>"
        if str(value).startswith("="):
            return f'<table:table-cell table:formula="of:{value}"/>'
        return (
            f'<table:table-cell {size} office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        )

    lines = "".join(
        ('<table:table-row table:visibility="filter">' if number in hidden else "<table:table-row>")
        + "".join(cell(value, spans.get((number, column))) for column, value in enumerate(row))
        + "</table:table-row>"
        for number, row in enumerate(rows)
    )
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    body = f'<office:spreadsheet><table:table table:name="Results">{lines}</table:table></office:spreadsheet>'
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>",
        )
    return content.getvalue()


def shifted_xlsx(*arguments, **options):
    return xlsx(*arguments, **options, corner=(2, 27))


each_format = pytest.mark.parametrize("save", [xlsx, shifted_xlsx, xls, ods])


def read(content, **options):
    return ff.evaluate(io.BytesIO(content), **options)


@each_format
def test_a_merged_cell_stands_for_each_of_its_rows(save):
    result = read(save(ROWS, MERGES), by="site")
    assert result.groups.rows == {"A": 3, "B": 2, "(missing)": 1}
    assert cells(result) == {(1, 1): 2, (1, 0): 1, (0, 0): 2, (0, 1): 1}


def test_a_merged_score_keeps_its_digits():
    rows = [["actual", "score"], [1, 0.1234567890123], [0, None], [0, 0.1]]
    assert read(xlsx(rows, [(1, 1, 2, 1)]), threshold=0.1234567890123)["fp"].value == 1


@each_format
def test_a_merge_that_could_mean_two_things_is_refused(save):
    across = [HEADER, ["A", 1, 1], ["B", 0, None], ["B", 0, 0]]
    with pytest.raises(ff.InputError, match=r"cells A?[BC][35]:A?[CD][35] .* are merged.*`predicted=`"):
        read(save(across, [(2, 1, 2, 2)]), by="site")
    counted = [["n", "actual", "predicted"], [10, 1, 1], [None, 0, 0]]
    with pytest.raises(ff.InputError, match=r"merged.*`count=`"):
        read(save(counted, [(1, 0, 2, 0)]), count="n")


@each_format
def test_a_merged_title_or_heading_is_no_row(save):
    rows = [["Study 4", None, None], HEADER, ["A", 1, 1], ["Second year", None, None], *[["B", 0, 0]] * 7]
    result = read(save(rows, [(0, 0, 0, 2), (3, 0, 3, 2)]), by="site")
    assert cells(result) == {(1, 1): 1, (0, 0): 7}


@each_format
def test_hidden_rows_are_read_and_noted(save):
    result = read(save(ROWS, MERGES, hidden=[2, 3]))
    assert (result.rows.used, "2 rows are hidden" in " ".join(result.notes)) == (6, True)
    assert "hidden" not in " ".join(read(save(ROWS, MERGES)).notes)


FORMULAS = [HEADER, ["=1+1", 1, "=B2"], ["=1+1", 0, "=B3"]]


def without_results(content):
    """As openpyxl saves formulas."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(rb'(?<=</f><v>)0| fullCalcOnLoad="1"', b"", source.read(name)))
    return copy.getvalue()


@pytest.mark.parametrize(
    "content", [xlsx(FORMULAS), without_results(xlsx(FORMULAS)), ods(FORMULAS)], ids=["zeros", "empty", "ods"]
)
def test_formulas_that_were_never_calculated_are_refused(content):
    with pytest.raises(ff.InputError, match=r"cell C2 .* never calculated"):
        read(content)


def test_formulas_with_results_and_those_of_other_columns_are_no_obstacle():
    assert read(xlsx(FORMULAS, results={(1, 2): 1, (2, 2): 0}))["accuracy"].value == 1


def test_a_matrix_of_formulas_that_were_never_calculated_is_refused(run):  # noqa: F811
    table = xlsx([["", "a", "b"], ["a", 5, "=1+1"], ["b", 1, 7]])
    status, _, errors = run("matrix", "-", "--rows", "actual", stdin=table)
    assert (status, "cell C2" in errors) == (2, True)
