"""ARFF, as Weka and OpenML write it."""

import gzip
import io

import pytest

import fourfold as ff
from tests.holders import cells

HEADER = """% Written for a test: 100% made up
@RELATION\t'leaves-weka.filters.AddClassification -W "J48"'

@attribute seen DATE "yyyy-MM-dd HH:mm"
@attribute remark string
@attribute\tmargin\tinteger
@attribute 'predicted class' {oak,'red elm'} % the model's
@Attribute class { oak, "red elm" }

@data
"""
ROWS = """"2020-01-02 10:00",'wet, 5\\% torn',0.75,oak,oak
% a remark among the rows
?,'it\\'s old',0.25,'red elm',oak

?, ?, 0.5, "red elm", 'red elm'
?,é,1,oak,?
"""
CELLS = {("oak", "oak"): 1, ("oak", "red elm"): 1, ("red elm", "red elm"): 1}


def read(text, **options):
    return ff.evaluate(io.StringIO(text), **options)


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
    ids=["plain", "gzip", "windows", "utf-16"],
)
def test_every_kind_of_attribute(save):
    result = ff.evaluate(io.BytesIO(save(HEADER + ROWS)))
    assert (cells(result), result.rows.read) == (CELLS, 4)


def test_numbers_keep_their_fractions():
    result = read(HEADER + ROWS, score="margin", positive="oak")
    assert result["brier"].value == pytest.approx((0.25**2 + 0.75**2 + 0.5**2) / 3)


def test_a_sparse_row_leaves_out_zeros_and_first_classes():
    sparse = HEADER + "{2 0.5}\n{3 'red elm'}\n{2 1, 3 'red elm', 4 'red elm'}\n"
    assert cells(read(sparse)) == CELLS
    assert read(sparse, score="margin", positive="oak")["brier"].value == pytest.approx(2.25 / 3)


def test_examples(tmp_path):
    (tmp_path / "leaves").write_text(HEADER + ROWS, encoding="utf-8")
    assert ff.evaluate(tmp_path / "leaves").examples(columns=["remark"]).rows() == [(2, "it's old")]


MANY = ",".join(f"c{number}" for number in range(60))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "?,?,1,oak,oak,{5}\n", "Line 11 .* weight in braces.*`weight=`"),
        (HEADER + "{2 1}, {5}\n", "Line 11 .* weight in braces"),
        (HEADER + ROWS + "?,?,1,ash,oak\n", "Line 17 .* does not list"),
        (HEADER + ROWS + "?,5%,1,oak", "Line 17 .* one value for each"),
        (HEADER + "?,?,1,red elm,oak\n", "Line 11 .* not valid ARFF"),
        (HEADER + "?,?,1,?,oak\n", "missing prediction in data row 1 "),
        (HEADER.replace("string", "relational"), "Line 5 .* does not declare"),
        (HEADER.replace("string", f"{{{MANY},no quotes}}"), "Line 5 .* need quotes"),
        (HEADER.replace("remark", "seen"), "Line 5 .* repeats the name"),
        (HEADER, "no rows"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(ff.InputError, match=cause):
        read(text)
