"""Typed and pasted matrices: what each is read as, or why it is refused."""

import pytest

import fourfold as ff
from fourfold.inputs.printout import MOST_CHARACTERS, MOST_CLASSES
from fourfold.inputs.printouts import read_printout

CELLS = [[50, 10], [5, 100]]
NO_YES = ["no", "yes"]

# Each of these is CELLS under NO_YES. The key is what its rows are.
SAME_TABLE = {
    "actual": [
        "      predicted\nactual  no yes\n   no   50  10\n   yes   5 100\n",
        "predicted\nactual no yes\nno 50 10\nyes 5 100",
        "> table(truth, knn_pred)\n     knn_pred\ntruth  no yes\n  no   50  10\n  yes   5 100\n> ",
        "```\n##       predicted\n## actual  no yes\n##    no   50  10\n##    yes   5 100\n```",
        "#>      pred\n#>        no yes\n#>   no   50  10\n#>   yes   5 100",
        "#    pred\n# obs  no yes\n# no   50  10\n# yes   5 100",
        "      predicted\nactual  no yes Sum\n   no   50  10  60\n   yes   5 100 105\n   Sum  55 110 165",
        "Out[7]: \ny_pred  no  yes\ny_true         \nno      50   10\nyes      5  100",
        "predicted  no  yes\n\nactual\n\nno  50  10\n\nyes  5  100\n",
        "actual,no,yes\r\nno,50,10\r\nyes,5,100\r\n",
        '\ufeff"actual","no","yes"\n"no","50","10"\n"yes","5","100"',
        "sep=;\nactual;no;yes;\nno;50;10;\nyes;5;100;\n;;;",
        "Model 3, fold 2\n\nactual, no, yes\nno, 50, 10\nyes, 5, 100\n\nAccuracy,0.91",
        "predicted\tno\tyes\nactual\t\t\nno\t50\t10\nyes\t5\t100",
        "predicted\tno\tyes\nactual\nno\t50\t10\nyes\t5\t100",
        "Actual \\ Predicted\tno\tyes\tTotal\nno\t50\t10\t60\nyes\t5\t100\t105\nTotal\t55\t110\t",
        "Predicted → Actual ↓\tno\tyes\nno\t50\t10\nyes\t5\t100",
        "Actual/Predicted   no   yes\nno                 50   10\nyes                5    100",
        "n=165\tPredicted: no\tPredicted: yes\nActual: no\tTN = 50\tFP = 10\nActual: yes\tFN = 5\tTP = 100",
        "             Predicted no   Predicted yes\nActual no    50             10\nActual yes   5     100",
        "Predicted no Predicted yes\nActual no 50 10\nActual yes 5 100",
        "          pred_no  pred_yes\ntrue_no        50        10\ntrue_yes        5       100",
        "\tno (predicted)\tyes (predicted)\nno\t50 (83%)\t10 (17%)\nyes\t5 (5%)\t100 (95%)",
        "\t\tPredicted\t\n\t\tno\tyes\nActual\tno\t50\t10\n\tyes\t5\t100",
        "Predicted\t\n\t\tno\tyes\nActual\tno\t50\t10\n\tyes\t5\t100",
        "\t\tPredicted\t\tTotal\n\t\tno\tyes\t\nActual\tno\t50\t10\t60\n\tyes\t5\t100\t105\n"
        "Total\t\t55\t110\t165",
        ",,,\n,Actual,Predicted,\n,,no,yes\n,no,50,10\n,yes,5,100",
        "             Predicted\n             no  yes\nActual  no   50   10\n        yes   5  100",
        "           Predicted     \n                  no  yes\nActual no         50   10\n"
        "       yes         5  100",
        "| | Predicted no | Predicted yes |\n|---|--:|--:|\n| **Actual no** | **50** | 10 |\n"
        "| **Actual yes** | 5 | 100 |",
        "actual | no | yes\n:-|-:|-:\nno | 50 | 10\nyes | 5 | 100",
        "> | actual | no | yes |\n> |-|-|-|\n> | no | 50 | 10 |\n> | yes | 5 | 100 |",
        "+--------+----+-----+\n| actual | no | yes |\n+--------+----+-----+\n"
        "| no     | 50 |  10 |\n| yes    |  5 | 100 |",
        "┏━━━━━━━━┳━━━━┳━━━━━┓\n┃ actual ┃ no ┃ yes ┃\n┡━━━━━━━━╇━━━━╇━━━━━┩\n"
        "│ no     │ 50 │  10 │\n│ yes    │  5 │ 100 │",
        "       |  predicted\nactual |  no  yes | Total\n-------+----------+------\n"
        "    no |  50   10 |    60\n   yes |   5  100 |   105",
        '[{"actual": "no", "no": 50, "yes": 10}, {"actual": "yes", "no": 5, "yes": 100}]',
        '```json\n{"rows": "Actual", "labels": ["no", "yes"], "matrix": [[50, 10], [5, 100]]}\n```',
        '[["actual", "no", "yes"], ["no", 50, 10], ["yes", 5, 100]]',
    ],
    "predicted": [
        "          Reference\nPrediction  no yes\n       no   50  10\n       yes   5 100",
        "     y_test\n       no yes\n  no   50  10\n  yes   5 100",
        "Predicted \\ Actual,no,yes\nno,50,10\nyes,5,100",
        "\ttrue no\ttrue yes\tclass precision\npred. no\t50\t10\t83.33%\npred. yes\t5\t100\t95.24%\n"
        "class recall\t90.91%\t90.91%\t",
        "Confusion Matrix and Statistics\n\n     \n       no yes\n  no   50  10\n  yes   5 100\n"
        "   \n  Accuracy : 0.9091",
    ],
    None: [
        "     \n       no yes\n  no   50  10\n  yes   5 100",
        "no yes\n  no   50  10\n  yes   5 100",
        "     b\na      no yes\n  no   50  10\n  yes   5 100",
        "        expected\nobserved  no yes\n     no   50  10\n     yes   5 100",
        "col_0  no  yes\nrow_0\nno     50   10\nyes     5  100",
        "predicted  no  yes\nno         50   10\nyes         5  100",
        "Predictions of the new model\n     no  yes\nno   50   10\nyes   5  100",
        "     no yes class.error\nno   50  10  0.16666667\nyes   5 100  0.04761905",
        '"no" "yes"\n"no" 50 10\n"yes" 5 100',
        "no\tyes\nno\t50\t10\nyes\t5\t100",
        ",no,yes\nno,50,10\nyes,5,100",
        "no,yes\n50,10\n5,100",
        "no,50,10\nyes,5,100",
        "     no yes\n[1,] 50  10\n[2,]  5 100",
        "    [,1] [,2]\nno    50   10\nyes    5  100",
        '{"no": {"no": 50, "yes": 10}, "yes": {"yes": 100, "no": 5}}',
        '{"labels": ["no", "yes"], "confusion_matrix": [[50, 10], [5, 100]], "accuracy": 0.91}',
    ],
}


@pytest.mark.parametrize(("rows", "text"), [(rows, text) for rows in SAME_TABLE for text in SAME_TABLE[rows]])
def test_layouts_of_one_table(rows, text):
    read = read_printout(text)
    assert (read.cells.tolist(), read.row_labels, read.column_labels) == (CELLS, NO_YES, NO_YES)
    assert (read.rows, read.shares) == (rows, False)


@pytest.mark.parametrize(
    "text",
    [
        "50 10\n5 100",
        "50,10\n5,100\n",
        "50, 10\n5, 100\n",
        "Fold 1\n50\t10\n5\t100\naccuracy\t0.91",
        "[[50, 10], [5, 100]]",
        "Confusion matrix:\n [[ 50  10]\n [  5 100]]\n    precision  recall\n0  0.91  0.83\n1  0.91  0.95",
        ">>> np.array([[50, 10], [5, 100]])\narray([[ 50,  10],\n       [  5, 100]], dtype=int32)",
        "Out[3]: tensor([[ 50.,  10.],\n        [  5., 100.]], device='cuda:0')",
        "[[np.int64(50), np.int64(10)], [np.int64(5), np.int64(100)]]",
        "[[5.0e+01 1.0e+01]\n [5.0e+00 1.0e+02]]",
        "     [,1] [,2]\n[1,]   50   10\n[2,]    5  100",
        "     [,1]\n[1,]   50\n[2,]    5\n     [,2]\n[1,]   10\n[2,]  100",
    ],
)
def test_bare_matrices_state_no_labels_and_no_orientation(text):
    read = read_printout(text)
    assert (read.cells.tolist(), read.row_labels, read.column_labels, read.rows) == (CELLS, None, None, None)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,620", "141", "1,234,567", "0"], [1620, 141, 1234567, 0]),
        (["1 620", "1\u202f410", "1'234", "7"], [1620, 1410, 1234, 7]),
        (["1.620", "141", "1.234.567", "0"], [1620, 141, 1234567, 0]),
        (["1.620,5", "0,25", "1.234", "3"], [1620.5, 0.25, 1234, 3]),
        (["1,620.5", "0.25", "1.234", "3"], [1620.5, 0.25, 1.234, 3]),
        (["1,23,456", "1", "2", "3"], [123456, 1, 2, 3]),
        (["5", "", "-", "3"], [5, 0, 0, 3]),
        (["45,5 %", "4,5%", "0", "50%"], [45.5, 4.5, 0, 50]),
    ],
)
def test_numbers_in_any_spelling(cells, expected):
    read = read_printout("\ta\tb\na\t{}\t{}\nb\t{}\t{}".format(*cells))
    assert read.cells.ravel().tolist() == expected
    assert read.shares == ("%" in cells[0])


def test_thousands_commas_are_not_taken_for_separators():
    assert read_printout("1,620 141\n1,371 647").cells.tolist() == [[1620, 141], [1371, 647]]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("   0  1\n0 50 10\n1  5 100", ["0", "1"]),
        ("    1   0\n1  50  10\n0   5 100", ["1", "0"]),
        ("    -1   1\n-1  50  10\n1    5 100", ["-1", "1"]),
        (",0,1\n0,50,10\n1,5,100", ["0", "1"]),
        ("0,1\n50,10\n5,100", ["0", "1"]),
        (
            "          class 1 class 2\n  class 1      50      10\n  class 2       5     100",
            ["class 1", "class 2"],
        ),
        ("not spam spam\nnot spam 50 10\nspam 5 100", ["not spam", "spam"]),
        (",AML,ALL\nAML,50,10\nALL,5,100", ["AML", "ALL"]),
        (",true north,true south\ntrue north,50,10\ntrue south,5,100", ["true north", "true south"]),
        ("| | a\\|b | c\\_d |\n|--|--|--|\n| a\\|b | 50 | 10 |\n| c\\_d | 5 | 100 |", ["a|b", "c_d"]),
        ("       <=50K >50K\n<=50K     50   10\n>50K       5  100", ["<=50K", ">50K"]),
        ("       a, b  c, d\na, b     50    10\nc, d      5   100", ["a, b", "c, d"]),
    ],
)
def test_awkward_labels(text, labels):
    read = read_printout(text)
    assert (read.cells.tolist(), read.row_labels, read.column_labels) == (CELLS, labels, labels)


def test_a_class_may_be_missing_on_either_axis():
    read = read_printout(
        "      predicted\nactual big cat sea cow\n  ant        1       2\n  big cat    3       4"
    )
    assert (read.row_labels, read.column_labels) == (["ant", "big cat"], ["big cat", "sea cow"])
    assert read.cells.tolist() == [[1, 2], [3, 4]]


def test_rounded_percentages_still_add_up():
    read = read_printout(",a,b,Total\na,33.3%,33.3%,66.7%\nb,16.7%,16.7%,33.3%\nTotal,50.0%,50.0%,100.0%")
    assert read.cells.tolist() == [[33.3, 33.3], [16.7, 16.7]]


def test_small_matrices_may_be_sums_by_coincidence():
    assert not read_printout("[[50 50]\n [50 50]]").notes
    read = read_printout("[[1 0 1]\n [0 1 1]\n [1 1 2]]")
    assert read.cells.shape == (3, 3)
    assert "sums" in read.notes[0]


def test_caret_names_its_positive_class():
    text = "          Reference\nPrediction a b c\n       a   1   2\n       b c 3   4\n"
    text += "\n 'Positive' Class : b c   \n"
    assert read_printout(text).positive == "b c"


def weka_matrix(rows, section="Stratified cross-validation", names=NO_YES):
    letters = [chr(96 + i // 26) * (i >= 26) + chr(97 + i % 26) for i in range(len(rows))]
    lines = [f"=== {section} ===\n\nKappa statistic   0.8\n\n=== Confusion Matrix ===\n"]
    lines.append("".join(f"{letter:>4}" for letter in letters) + "   <-- classified as")
    for row, letter, name in zip(rows, letters, names, strict=True):
        lines.append("".join(f"{cell:>4}" for cell in row) + f" | {letter:>3} = {name}")
    return "\n".join(lines) + "\n\n"


TRAINING = weka_matrix([[60, 0], [0, 105]], "Error on training data")
LIST = "=== Predictions on test data ===\n\n inst#     actual  predicted error prediction\n"


@pytest.mark.parametrize(
    "section", ["Stratified cross-validation", "Error on test data", "Evaluation on test split"]
)
def test_weka_test_matrix_goes_before_the_training_one(section):
    read = read_printout(TRAINING + weka_matrix(CELLS, section))
    assert (read.cells.tolist(), read.row_labels, read.rows) == (CELLS, NO_YES, "actual")


def test_weka_training_matrix_alone_comes_with_a_warning():
    assert "training data" in read_printout(TRAINING).notes[0]


def test_weka_beyond_the_alphabet():
    rows = [[(i * 7 + j) % 11 for j in range(30)] for i in range(30)]
    names = [f"x = {i} | y" for i in range(29)] + ["Total"]
    read = read_printout(weka_matrix(rows, names=names))
    assert (read.cells.tolist(), read.column_labels) == (rows, names)


def test_weka_predictions_go_by_index():
    read = read_printout(
        LIST + "     1 2:Iris-ver 2:Iris-ver       0.9\n     2 1:Iris-ver 2:Iris-ver   +   0.6\n"
        "     3 1:Iris-ver 3:big 1   +   0.1,0.2,*0.7 (5.1,red)\n     1        1:? 1:Iris-ver       1\n"
    )
    assert read.row_labels == ["1:Iris-ver", "2:Iris-ver", "3:big 1"]
    assert read.cells.tolist() == [[0, 1, 1], [0, 1, 0], [0, 0, 0]]
    assert "1 row has no actual class" in read.notes[-1]


def test_weka_predictions_as_csv():
    read = read_printout(
        "inst#,actual,predicted,error,prediction\n1,1:no,1:no,,0.9\n2,1:no,2:yes,+,0.8,red\n"
    )
    assert (read.cells.tolist(), read.row_labels) == ([[1, 1], [0, 0]], NO_YES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        (b"1 2\n3 4", "not bytes"),
        ("The model did well.", "No confusion matrix"),
        ("actual,predicted\ncat,dog\ndog,dog", "fourfold evaluate"),
        ("actual,predicted\n0,1\n1,1\n0,0\n1,0", "fourfold evaluate"),
        ("actual,predicted\n0,1\n1,1", "fourfold evaluate"),
        ("id,actual,predicted\n1,0,1\n2,1,1\n3,0,0", "fourfold evaluate"),
        ("actual,predicted,count\na,a,5\na,b,1\nb,b,7", "fourfold evaluate"),
        ("[[1 2]\n [3 4", "truncated"),
        ("[[1 2 3]\n [4 5 6]]", "2 rows and 3 columns"),
        ("[[1, 2], [3]]", "ragged"),
        ("[[[1 2]\n [3 4]]\n\n [[1 2]\n [3 5]]]", "three dimensions"),
        ("[[1 2]\n [3 4]]\n[[1 2]\n [3 5]]", "more than one"),
        ("[[1. nan]\n [3. 4.]]", "'nan' in row 1, column 2"),
        ("[[1, 2], [-3, 4]]", "negative"),
        ("[[1, 2], [1e999, 4]]", "not a number"),
        ("[[50 10 60]\n [5 100 105]\n [55 110 165]]", "look like totals"),
        (",a,b,\na,50,10,60\nb,5,100,105\n,55,110,165", "look like totals"),
        (",a,b,Razem\na,50,10,60\nb,5,100,105\nRazem,55,110,165", "look like totals"),
        (",a,b\na,50,10\nb,5,100\n,55,110", "row 3 has no name"),
        (",a,b,Total\na,50,10,60\nb,5,100,106", "106 where the cells sum to 105"),
        (",a,b\na,50,10\nb,5,100\nAll,56,110", "row 'All' is named like a total"),
        (",a,b\na,50,10\nb,5", "ragged"),
        (",a,b\na,50,10\nb,5,1,100", "ragged"),
        (",a,b\na,50,1O\nb,5,100", "'1O' in row 'a', column 'b'"),
        (",a,a\na,50,10\nb,5,100", "2 columns of the matrix are named 'a'"),
        (",a,b\na,50%,10\nb,5%,35%", "among percentages"),
        ("\ta\tb\na\t1.620\t10\nb\t5\t100", "could be 1620"),
        (",a,b\na,1,2\nb,3,4\n\n,a,b\na,5,6\nb,7,8", "more than one"),
        ("  a b\na 1 2\nb 3 4\n\n  a b\na 5 6\nb 7 8", "more than one"),
        ("  a b c\na 1 2 3\nb 4 5\nc 7 8 9", "ragged"),
        ("  a b c\na 1 2 3\nb 4 5 6 6\nc 7 8 9", "ragged"),
        ("  a b c\na 1 2 3\nb 4 5 6\nc 7 8 x", "not a number"),
        ("  a b c\na 1 2 3\nb 4 5 6\nActual\nc 7 8 9", "set apart"),
        ("1 2 3\n4 5\n7 8 9", "ragged"),
        ("p  a  b  \\\nt\na  1  2\nb  3  4\nc  5  6", "backslash"),
        ("  a b\na 1 2\nb 3 4\nc 5 6\n  c\na 1\nb 2", "truncated"),
        ('  a b\na 1 2\n [ reached getOption("max.print") -- omitted 1 row ]', "truncated"),
        ("Confusion Matrix and Statistics\n\n Reference\nPrediction a b c\na 1 2 3\nb 4 5 6", "square"),
        (TRAINING + weka_matrix(CELLS)[:60], "truncated"),
        (weka_matrix(CELLS).rsplit("   5", 1)[0], "truncated"),
        (weka_matrix(CELLS) * 2, "more than one"),
        (LIST + "1 1:no 1:no 0.9\n2 1:no 2:y", "cut off"),
        (LIST + "1 1:no ? ?", "no prediction"),
        ('{"a": {"a": 1, "b": 2}, "b": {"a"', "whole JSON"),
        ('{"a": {"a": 1, "a": 2}}', "twice"),
        ('{"labels": ["a"], "matrix": [[1, 2], [3, 4]]}', "1 labels for"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ff.InputError, match=cause):
        read_printout(text)


def test_limits():
    with pytest.raises(ff.InputError, match="limit of 20,000,000 characters"):
        read_printout("1" * (MOST_CHARACTERS + 1))
    with pytest.raises(ff.InputError, match="limit of 2,000 classes"):
        read_printout(str([[1] * (MOST_CLASSES + 2)] * 2))
