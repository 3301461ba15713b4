"""Delimited text as people, spreadsheets and other programs save it."""

import gzip
import io
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import fourfold as ff
from tests.holders import FILES, cells, delimited, workbook

HEADER = "actual,predicted\n"
BODY = "café,café\ntea,tea\ncafé,tea\ntea,tea\n"
CLEAN = HEADER + BODY
CELLS = {("café", "café"): 1, ("café", "tea"): 1, ("tea", "tea"): 2}
NUMBERED = "id,actual,predicted\n1,1,1\n2,0,0\n3,1,0\n4,1,1\n"


def read(content, **options):
    return ff.evaluate(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


def as_sheet(text):
    rows = [
        [int(cell) if cell.isdecimal() else cell for cell in line.split(",")] for line in text.splitlines()
    ]
    return workbook(Results=rows)


either_grid = pytest.mark.parametrize("save", [str.encode, as_sheet], ids=["csv", "xlsx"])

SAME = {
    "windows": CLEAN.replace("\n", "\r\n"),
    "old-mac": CLEAN.replace("\n", "\r"),
    "no-last-line-break": CLEAN.rstrip(),
    "byte-order-mark": CLEAN.encode("utf-8-sig"),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "separator-line": "sep=;\n" + CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "space-then-quote": HEADER + BODY.replace(",tea", ', "tea"'),
    "all-quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "numpy-comment": "# " + CLEAN,
    "trailing-fields": HEADER + BODY.replace("\n", ",,\n"),
    "unused-duplicates": "actual,predicted,x,x\n" + BODY.replace("\n", ",1,2\n"),
    "short-rows": "actual,predicted,note\n" + BODY,
    "lines-in-quotes": "actual,predicted,note\n" + BODY.replace("\n", ',"a, b\nTotal"\n'),
    "inch-marks": "actual,predicted,note\n" + BODY.replace("\n", ',5" disk\n'),
    "tabs-in-quotes": "actual\tnote\tpredicted\n" + BODY.replace(",", '\t"\t\n\t"\t'),
    "raw-tabs": 'text\tactual\tpredicted\n"hi\tcafé\tcafé\nx\ttea\ttea\nno"\tcafé\ttea\n"so\ttea\ttea\n',
}


@pytest.mark.parametrize("name", SAME)
def test_gives_the_clean_result(name):
    result = read(SAME[name])
    assert (cells(result), result.rows.read) == (CELLS, 4)


@pytest.mark.parametrize("separator", ",;\t|")
def test_whatever_a_csv_writer_writes_is_read_back(separator):
    rng = random.Random(0)

    def text():
        return "".join(rng.choices([*",;\t\t|\"'\n\n #\\{é1", "\r\n"], k=rng.randrange(5)))

    for _ in range(40):
        classes, rows = [f"{letter}{text()}z" for letter in "abc"], rng.randint(1, 12)
        actual, predicted = (rng.choices(classes, k=rows) for _ in range(2))
        columns = {"actual": actual, "text": [text() for _ in range(rows)], "predicted": predicted}
        assert cells(read(delimited(columns, separator))) == Counter(zip(actual, predicted, strict=True))


@either_grid
@pytest.mark.parametrize(
    "text",
    [
        "Study 4: actual vs predicted\n\n" + CLEAN,
        "Truth,Model\n" + CLEAN,
        " Y True,PREDICTION \n" + BODY,
        HEADER + "\n" + BODY.replace("tea\nc", "tea\n , \nc") + ",\n\n",
    ],
    ids=["title", "two-headers", "other-names", "blank-rows"],
)
def test_the_table_is_found_among_titles_and_blank_rows(save, text):
    result = read(save(text))
    assert (cells(result), result.rows.read) == (CELLS, 4)


@either_grid
def test_a_repeated_header_is_skipped_with_a_note(save):
    result = read(save(CLEAN + "\ufeff" + CLEAN + CLEAN.upper().replace(BODY.upper(), BODY)))
    assert cells(result) == {cell: 3 * count for cell, count in CELLS.items()}
    assert result.notes == ["2 rows repeat the header and were skipped."]
    assert read(save("actual,score\n1,0.9\n0,0.1\n" * 2)).rows.read == 4


def test_a_class_may_share_its_name_with_a_column():
    result = read("label,prediction\nlabel,label\ntext,label\n" * 2)
    assert cells(result) == {("label", "label"): 2, ("text", "label"): 2}
    scored = read("true,score\ntrue,0.9\nfalse,0.2\n")
    assert (scored.rows.used, scored.notes) == (2, [])


def test_rows_above_a_late_header_are_mentioned():
    assert "The header is in row 5" in read(BODY + CLEAN).notes[0]


NOT_DATA = {
    "named-totals": (CLEAN + "Total,4\n", "totals.*'Total' and '4'"),
    "totals-by-the-id": (NUMBERED + "Total,1,1\n", "totals"),
    "bare-sums": (NUMBERED + ",3,2\n", "totals.*'3' and '2'"),
    "totals-then-remark": (NUMBERED + "Sum,3,2\n\nExported today\n", "totals"),
    "margins": ("actual,predicted,n\na,a,5\na,b,2\nb,b,4\nAll,All,11\n", "totals"),
    "footer": (CLEAN + "\n(4 rows)\n", "remark.*4 rows"),
    "units": (HEADER + "(biopsy),(test)\n" + BODY, "units"),
    "rule": (HEADER + ":--,--:\n" + BODY, "rule"),
    "words-above-numbers": (HEADER + "Gold standard,Test\n1,1\n0,0\n1,0\n", "units"),
    "units-beside-classes": ("actual,predicted,dose\nclass,class,mg\n" + BODY.replace("\n", ",5\n"), "units"),
    "swapped-header": (CLEAN + "predicted,actual\n" + BODY, "row 6.*another order"),
    "duplicate-name": ("actual,predicted,predicted\n1,1,0\n", "2 columns are named 'predicted'"),
    "two-usual-names": ("actual,y_true,predicted\n1,1,0\n", "'actual' and 'y_true'.*actual="),
    "no-header": ("1,1\n0,0\n1,0\n", "first row must name the columns"),
    "no-rows": (HEADER, "no rows"),
    "nothing": ("", "is empty"),
}


@either_grid
@pytest.mark.parametrize("name", NOT_DATA)
def test_what_is_not_data_is_never_counted(save, name):
    text, cause = NOT_DATA[name]
    with pytest.raises(ff.InputError, match=cause):
        read(save(text), missing="wrong")


@either_grid
@pytest.mark.parametrize(
    "text",
    [
        HEADER + "rare,rare\n" + BODY + "scarce,\n",
        HEADER + "average,average\n" * 2 + "good,poor\naverage,average\n",
        HEADER + "0,0\n1,1\n1,0\n0,0\n2,2\n",
        "word,actual,predicted\nthe,0,0\ncat,1,1\nof,0,1\ntotal,1,1\n",
        HEADER + "NA,NA\n1,1\n0,0\n1,0\n",
    ],
    ids=["rare-classes", "class-named-average", "rare-number", "word-named-total", "missing-first"],
)
def test_data_that_only_resembles_them_is_kept(save, text):
    assert read(save(text), missing="wrong").rows.read == text.count("\n") - 1


BROKEN = {
    "stray-separator": ("text,actual,predicted\nhi,a,a\nhi, you,b,b\n", "4 fields in row 3"),
    "late-stray-separator": (HEADER + BODY * 20_000 + "a,b,c\n", "3 fields in row 80,002"),
    "open-quote": ('text,actual,predicted\n"hi,a,a\nx,b,b\nsay "no,a,b\n', "quotation mark in row 2"),
    "cut-in-a-class": (CLEAN + "tea,te", "cut off"),
    "cut-in-a-row": (NUMBERED + "5,1", "cut off"),
    "cut-in-quotes": (CLEAN + 'tea,"te', "quotation mark in row 6"),
    "cut-gzip": (gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
    "cut-parquet": (FILES["parquet"]({"actual": [1], "predicted": [1]})[:-20], "cannot be read"),
    "spaces-in-names": ("# actual predicted id\n1 1 7\n0 1 8\n", "more words"),
    "binary": (bytes(range(128, 256)) * 9, "not Parquet, Arrow, a workbook or UTF-8"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_refused_with_its_cause(name):
    content, cause = BROKEN[name]
    with pytest.raises(ff.InputError, match=cause):
        read(content, missing="wrong")


def test_values_named_as_columns_do_not_make_a_row_the_header():
    with pytest.raises(ff.InputError, match=r"row 1 .* looks like data"):
        read("1,0\n0,0\n1,1\n", actual="1", predicted="0")


def test_an_unknown_column_lists_the_known_ones():
    with pytest.raises(ff.InputError, match=r"Did you mean 'predicted'\? The columns are 'actual' and 'pre"):
        read("Title\n" + CLEAN, predicted="predictd")


def test_a_late_byte_decides_the_encoding():
    content = (HEADER + "tea,tea\n" * 140_000 + "café,cafè\n").encode("cp1252")
    result = read(content)
    assert result.labels == ["cafè", "café", "tea"]
    assert "cp1252" in result.notes[0]


def test_an_encoding_can_be_named():
    text = HEADER + "żółw,żółw\nkot,kot\n"
    assert read(text.encode("cp1250"), encoding="cp1250").labels == ["kot", "żółw"]
    for encoding, cause in ("utf-8", "is not utf-8 text"), ("klingon", "no known text encoding"):
        with pytest.raises(ff.InputError, match=cause):
            read(text.encode("cp1250"), encoding=encoding)


@pytest.mark.parametrize(
    "text",
    [
        "actual;score\n1;0,875\n0;0,07\n",
        'actual,score\n1,"0,875"\n0,"7,0e-2"\n',
        "actual,score\n1,87.5%\n0,7 %\n",
        "actual\tscore\n1\t 87,5%\n0\t.07\n",
    ],
)
def test_scores_with_decimal_commas_and_percent_signs(text):
    result = read(text, threshold=0.07)
    assert result["brier"].value == pytest.approx((0.125**2 + 0.07**2) / 2, abs=1e-15)
    assert result["fp"].value == 1


@pytest.mark.parametrize(
    ("text", "option", "cause"),
    [
        ("actual\tn\tpredicted\n1\t1,250\t1\n", "weight", "'1,250' in row 2.*thousands"),
        ("actual;n;predicted\n1;1.250;1\n", "count", "'1.250' in row 2.*thousands"),
        ("actual,n\n1,0.9\n0,about 0.1\n", "score", "'about 0.1' in row 3"),
        ("actual,n\n1,90%\n0,10\n", "score", "with and without a percent sign"),
    ],
)
def test_a_doubtful_number_is_refused(text, option, cause):
    with pytest.raises(ff.InputError, match=cause):
        read(text, **{option: "n"})


def test_a_found_column_that_cannot_serve_is_left_out():
    result = read("actual,predicted,score\n1,1,high\n0,0,low\n")
    assert result["accuracy"].value == 1
    assert "Column 'score' was left out" in result.notes[0]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "arrow"])
def test_a_path_that_exists_is_not_a_pattern(tmp_path, kind):
    for folder, predicted in ("run[1]", [0, 1]), ("run1", [1, 0]):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / f"x.{kind}").write_bytes(FILES[kind]({"actual": [0, 1], "predicted": predicted}))
    for name in f"x.{kind}", "x.*":
        assert ff.evaluate(tmp_path / "run[1]" / name)["accuracy"].value == 1
    assert ff.evaluate([tmp_path / "**" / "x.*", tmp_path / "run1" / f"x.{kind}"]).rows.read == 4


def test_paths_that_name_no_table(tmp_path):
    (tmp_path / "a.zip").write_bytes(b"PK\x03\x04")
    for path, cause in (
        (tmp_path, "is a folder"),
        (tmp_path / "*.csv", "no file"),
        (tmp_path / "a.zip", "Unpack"),
    ):
        with pytest.raises(ff.InputError, match=cause):
            ff.evaluate(path)


def parts(folder, *texts):
    for number, text in enumerate(texts):
        (folder / f"{number}.csv").write_text(text, encoding="utf-8")
    return folder / "*.csv"


def test_several_files_match_their_columns_by_name(tmp_path):
    files = parts(tmp_path, "actual,p_a,p_b\n", "actual,p_a,p_b\na,.9,.1\n", "P_b;Actual;P_a\n0,8;b;0,2\n")
    assert cells(ff.evaluate(files, score="p_*")) == {("a", "a"): 1, ("b", "b"): 1}


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("actual,p_a,p_b,p_c\nb,.1,.3,.6\n", "lacks: 'p_c'"),
        ("actual,p_a\nb,.1\n", "no column 'p_b'"),
        ("actual,p_a,p_b\nb,.1,.9\nb,,\n", "missing score in row 3"),
    ],
)
def test_a_refusal_names_the_file_among_several(tmp_path, monkeypatch, second, cause):
    monkeypatch.chdir(tmp_path)
    parts(tmp_path, "actual,p_a,p_b\na,.9,.1\n", second)
    with pytest.raises(ff.InputError, match=cause) as refusal:
        ff.evaluate("*.csv", score="p_*")
    assert "1.csv" in str(refusal.value)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("1,,0.7", "missing prediction"), ("1,0.7,0.7", "fractional"), ("1,NA,high", "missing prediction")],
)
def test_found_predictions_that_cannot_serve_are_refused(rows, cause):
    with pytest.raises(ff.InputError, match=cause):
        read("actual,predicted,score\n" + "1,0,0.6\n0,0,0.1\n" * 5 + rows + "\n")


@pytest.mark.parametrize(("changed", "is_used"), [(0, True), (5, True), (60, False)])
def test_a_found_score_is_used_only_if_it_gives_the_predictions(changed, is_used):
    score = np.random.default_rng(0).random(1000)
    rows = {"actual": score > 0.5, "predicted": (score > 0.3) ^ (np.arange(1000) < changed), "score": score}
    total = ff.Accumulator()
    total.update(rows)
    for result in ff.evaluate(rows), total.result():
        assert (result.has_scores, "score" in result.columns) == (is_used, is_used)
        assert any("another model's" in note for note in result.notes) != is_used
    assert len(ff.evaluate(rows).examples()) == (rows["actual"] != rows["predicted"]).sum()
    assert ff.evaluate(rows, predicted="predicted", score="score").has_scores


def test_a_gap_in_a_found_score_drops_no_prediction():
    rows = "actual,predicted,score\n1,1,0.9\n0,0,0.1\n1,,\n"
    assert read(rows, missing="drop").has_scores
    assert read(rows + "1,0,\n", missing="drop")["recall"].counts == (1, 2)


@pytest.mark.skipif(
    not Path("/proc/self/status").exists(), reason="Only Linux gives a process's peak memory so."
)
def test_memory_does_not_grow_with_the_square_of_the_columns(tmp_path):
    header = ",".join(["actual", "predicted", *(f"p_{n}" for n in range(2000))]) + "\n"
    body = "".join(f"{n % 2},{n % 2}" + ",0.0005" * 2000 + "\n" for n in range(20))
    (tmp_path / "wide.csv").write_text(header + body + header + " \n" + body + "\n")
    peak = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    program = (
        f"import fourfold as ff; result = ff.evaluate('wide.csv'); {peak}; "
        f"assert result.examples(actual=1).shape == (20, 2003); {peak}; "
        f"assert len(ff.evaluate('wide.csv', score='p_*').labels) == 2000; {peak}"
    )
    of_labels, of_examples, of_scores = map(
        int, subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).split()
    )
    assert of_labels < 250_000  # kB; the square would be over 4 GB
    assert of_examples < 350_000
    assert of_scores < 1_000_000
