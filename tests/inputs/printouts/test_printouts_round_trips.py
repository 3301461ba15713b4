"""Real output of NumPy, pandas and Fourfold, files, and a fuzz."""

import gzip
import io
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff
from fourfold.inputs.printouts import read_matrix_file, read_printout
from fourfold.views.caret import caret_report
from tests.inputs.printouts.test_printouts import CELLS, LIST, NO_YES, SAME_TABLE, TRAINING

WORDS = [
    "cat",
    "big cat",
    "class 1",
    "class 2",
    "sea cow",
    "猫",
    "é",
    "x",
    "a rather long class name",
    "<=50K",
]
LABEL_SETS = [WORDS, list(range(12)), [-1, 0.5, 2.0, 10.0], [False, True], [f"c{i}" for i in range(30)]]


def random_rows(seed):
    rng = np.random.default_rng(seed)
    pool = LABEL_SETS[seed % len(LABEL_SETS)]
    labels = rng.permutation(pool)[: rng.integers(2, len(pool) + 1)]
    size = rng.choice([12, 300, 20_000])
    actual = np.r_[labels[:2], rng.choice(labels, size)]
    predicted = np.r_[labels[:2], rng.choice(labels[: rng.integers(1, len(labels) + 1)], size)]
    return (actual, predicted) if seed % 3 else (predicted, actual)


def as_cells(read):
    cells = read.cells.T if read.rows == "predicted" else read.cells
    axes = read.row_labels, read.column_labels
    rows, columns = axes[::-1] if read.rows == "predicted" else axes
    return {(rows[i], columns[j]): cells[i, j] for i, j in zip(*np.nonzero(cells), strict=True)}


def expected_cells(actual, predicted):
    return pd.Series(list(zip(map(str, actual), map(str, predicted), strict=True))).value_counts().to_dict()


@pytest.mark.parametrize("size", [2, 3, 10, 31])
@pytest.mark.parametrize("show", [str, repr, np.ndarray.tolist])
@pytest.mark.parametrize("scale", [1, np.int32(40), 0.125, 1e9])
def test_numpy(size, show, scale):
    matrix = np.random.default_rng(size).integers(0, 3000, (size, size), np.int32) * scale
    np.testing.assert_array_equal(read_printout(str(show(matrix))).cells, matrix)


@pytest.mark.parametrize("show", [str, repr])
@pytest.mark.parametrize("kind", [int, float])
def test_numpy_and_pandas_leave_cells_out_of_large_matrices(show, kind):
    for matrix in (np.eye(70, dtype=kind), pd.DataFrame(np.eye(70, dtype=kind))):
        with pytest.raises(ff.InputError, match="truncated"):
            read_printout(show(matrix))


@pytest.mark.parametrize("seed", [*range(40), 330, 810, 1035])
def test_crosstab(seed):
    actual, predicted = random_rows(seed)
    sides = [pd.Series(actual, name="true label"), pd.Series(predicted, name="y_pred")]
    table = pd.crosstab(*(sides if seed % 4 else sides[::-1]), margins=seed % 2 == 1)
    texts = [table.to_string(), table.to_string(line_width=40), table.to_csv(), table.to_csv(sep="\t")]
    for text in [*texts, texts[0].strip(), table.reset_index().to_json(orient="records")]:
        assert as_cells(read_printout(text)) == expected_cells(actual, predicted), text


@pytest.mark.parametrize("orient", ["split", "index", "columns", "table"])
def test_pandas_json(orient):
    read = read_printout(pd.DataFrame(CELLS, NO_YES, NO_YES).to_json(orient=orient))
    assert (read.cells.T if orient == "columns" else read.cells).tolist() == CELLS
    assert (read.row_labels, read.column_labels, read.rows) == (NO_YES, NO_YES, None)


@pytest.mark.parametrize("seed", [seed for seed in range(30) if seed % 5 in (0, 1, 3)])
def test_fourfolds_own_reports(seed, tmp_path):
    actual, predicted = random_rows(seed)
    result = ff.evaluate(actual=actual, predicted=predicted)
    result.save(tmp_path / "report.md")
    reads = [read_printout(caret_report(result)), read_matrix_file(str(tmp_path / "report.md"), None, None)]
    for read in reads:
        assert as_cells(read) == expected_cells(actual, predicted)
    if "Total" in repr(result):  # long names are shortened there
        read = read_printout(repr(result))
        assert (read.rows, read.row_labels) == ("actual", read.column_labels)
        np.testing.assert_array_equal(read.cells, result.matrix)


def test_fourfolds_own_positive_class():
    result = ff.evaluate(actual=["ok", "bad", "bad"], predicted=["ok", "ok", "bad"], positive="bad")
    assert read_printout(repr(result)).positive == "bad"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_files(encoding, pack, tmp_path):
    path = tmp_path / "run[1].csv"
    path.write_bytes(pack("actual;café;thé\r\ncafé;50;10\r\nthé;5;100\r\n".encode(encoding)))
    read = read_matrix_file(str(path), None, None)
    assert (read.cells.tolist(), read.row_labels) == (CELLS, ["café", "thé"])


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"[[50 10]\n [5 100]]")))
    assert read_matrix_file("-", None, None).cells.tolist() == CELLS


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index + 2, 1, row)
    return str(path)


def test_workbooks(tmp_path):
    table = [
        ["Results"],
        [],
        ["", "", "Predicted"],
        ["", "", 0, 1],
        ["Actual", 0, 1.234, 10],
        ["", 1, None, 100],
    ]
    read = read_matrix_file(
        workbook(tmp_path / "one.xlsx", about=[["Trial 3"]], empty=[], counts=table), None, None
    )
    assert (read.cells.tolist(), read.row_labels, read.rows) == (
        [[1.234, 10], [0, 100]],
        ["0", "1"],
        "actual",
    )
    two = workbook(tmp_path / "two.xlsx", first=table, second=CELLS)
    assert read_matrix_file(two, 2, None).cells.tolist() == CELLS
    with pytest.raises(ff.InputError, match="sheet="):
        read_matrix_file(two, None, None)


def test_numbers_typed_as_text_in_a_workbook(tmp_path):
    path = workbook(tmp_path / "points.xlsx", counts=[["", "a", "b"], ["a", "1.250", 12], ["b", 41, 7]])
    with pytest.raises(ff.InputError, match="could be 1250"):
        read_matrix_file(path)
    path = workbook(tmp_path / "commas.xlsx", counts=[["", "a", "b"], ["a", "1,250", 12], ["b", 41, "0,5"]])
    assert read_matrix_file(path).cells.tolist() == [[1.25, 12], [41, 0.5]]


def test_a_faulty_sheet_is_not_passed_over_for_another(tmp_path):
    path = workbook(tmp_path / "two.xlsx", new=[["", "a", "b"], ["a", 1, "x"], ["b", 3, 4]], old=CELLS)
    with pytest.raises(ff.InputError, match="sheet="):
        read_matrix_file(path, None, None)


@pytest.mark.parametrize("content", [None, b"PK\x03\x04junk", b"\x1f\x8bjunk", bytes(range(256))])
def test_files_that_cannot_be_read(content, tmp_path):
    if content:
        (tmp_path / "file").write_bytes(content)
    with pytest.raises(ff.InputError, match="file"):
        read_matrix_file(str(tmp_path / "file"), None, None)


SAMPLES = [text for texts in SAME_TABLE.values() for text in texts]
SAMPLES += [TRAINING, LIST + "1 1:a 2:b + 0.9\n2 2:b 2:b 1\n", "[[1 2]\n [3 4]]", "1 2\n3 4"]
PIECES = [
    *'\n\t ,;|[]{}"\\%-.:#01²٣',
    "\n\n",
    "no",
    "yes",
    "Total",
    "Actual",
    "...",
    "1e999",
    "[,1]",
    "nan",
    "#1",
]


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(1, 5))):
        at = draw(st.integers(0, len(text)))
        piece = draw(st.sampled_from(["", *PIECES]) | st.sampled_from(SAMPLES))
        text = text[:at] + piece + text[at + draw(st.integers(0, 12)) :]
    return text


@settings(max_examples=1500, deadline=None, derandomize=True, database=None)
@given(damaged() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text())
def test_any_text_gives_a_matrix_or_a_refusal(text):
    with suppress(ff.InputError):
        read = read_printout(text)
        assert read.cells.size
        assert (np.isfinite(read.cells) & (read.cells >= 0)).all()
        if read.row_labels is None:
            assert read.column_labels is None
            assert read.cells.shape[0] == read.cells.shape[1]
        else:
            assert read.cells.shape == (len(set(read.row_labels)), len(set(read.column_labels)))
