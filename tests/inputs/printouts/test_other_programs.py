"""What other programs print, captions that orient a matrix, and tables that only look like one."""

import json
import re
import time

import duckdb
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import classification_report

import fourfold as ff
from fourfold.inputs.printouts import read_matrix, read_matrix_file, read_printout
from tests.inputs.printouts.test_printouts import CELLS, NO_YES
from tests.inputs.printouts.test_printouts_round_trips import as_cells, expected_cells, random_rows, workbook

CELL_LIST = pd.DataFrame({"sick": [0, 1, 1], "flagged": [0, 0, 1], "n": [50, 5, 100]})
PLAIN = "     no  yes\nno   50   10\nyes   5  100\n"
RAPIDMINER = "ConfusionMatrix:\nTrue:\tno\tyes\nno:\t50\t10\nyes:\t5\t100\n"
PERFORMANCE = (
    f"PerformanceVector:\naccuracy: 90.91%\n{RAPIDMINER}recall: 83.33% (positive class: no)\n{RAPIDMINER}"
)
STATA = """\
. estat classification

Probit model for stroke

              -------- True --------
Classified |         D            ~D  |      Total
-----------+--------------------------+-----------
     +     |        50            10  |         60
     -     |         5           100  |        105
-----------+--------------------------+-----------
   Total   |        55           110  |        165

Classified + if predicted Pr(D) >= .3
True D defined as stroke != 0
--------------------------------------------------
Sensitivity                     Pr( +| D)   90.91%
Specificity                     Pr( -|~D)   90.91%
--------------------------------------------------
False + rate for true ~D        Pr( +|~D)    9.09%
False - rate for true D         Pr( -| D)    9.09%
"""


def spark(corner, labels=NO_YES):
    no, yes = labels
    rule = f"+{'-' * len(corner)}+---+---+\n"
    rows = f"|{no:>{len(corner)}}| 50| 10|\n|{yes:>{len(corner)}}|  5|100|\n"
    return f"{rule}|{corner}|{no:>3}|{yes:>3}|\n{rule}{rows}{rule}"


# Each of these is CELLS under NO_YES. The key is what its rows are.
LAYOUTS = {
    "actual": [
        spark("actual_predicted"),
        spark("y_true_y_pred"),
        spark("true_label_prediction"),
        " actual | no | yes\n--------+----+-----\n no     | 50 |  10\n yes    |  5 | 100\n(2 rows)\n",
        "# A tibble: 2 x 3\n  truth    no   yes\n  <fct> <int> <int>\n1 no       50    10\n"
        "2 yes       5   100",
        ",actual,no,yes\n0,no,50,10\n1,yes,5,100",
        "  actual  no  yes\n0     no  50   10\n1    yes   5  100",
        "Confusion Matrix (vertical: actual; across: predicted)  for max f1 @ threshold = 0.31:\n"
        "       no yes    Error     Rate\nno     50  10 0.166667   =10/60\nyes     5 100 0.047619   =5/105\n"
        "Totals 55 110 0.090909  =15/165\n\nMaximum Metrics:\n  metric threshold    value idx\n"
        "1 max f1  0.310000 0.930233  41\n2 max f2  0.120000 0.950000  77",
        "Confusion Matrix: Row labels: Actual class; Column labels: Predicted class\n"
        "       no yes  Error       Rate\nno     50  10 0.1667 =  10 / 60\nyes     5 100 0.0476 =  5 / 105\n"
        "Totals 55 110 0.0909 = 15 / 165",
        "AUC: 0.95\nConfusion Matrix (Act/Pred) for max f1 @ threshold = 0.31: \n"
        "       no    yes    Error    Rate\n-----  ----  -----  -------  ------------\n"
        "no     50    10     0.1667   (10.0/60.0)\nyes    5     100    0.0476   (5.0/105.0)\n"
        "Total  55    110    0.0909   (15.0/165.0)",
        "Confusion Matrix: Row labels: Actual class; Column labels: Predicted class\n"
        "no    yes    Error      Rate\n----  -----  ---------  --------\n50    10     0.166667   10 / 60\n"
        "5     100    0.047619   5 / 105\n55    110    0.0909091  15 / 165\n\nTop-2 Hit Ratios:\n"
        "k    hit_ratio\n---  ---------\n1    0.909091\n2    1",
        "    |       y |\n    |   n   e |\n    |   o   s |\n----+---------+\n no | <50> 10 |\n"
        "yes |   5<100>|\n"
        "----+---------+\n(row = reference; col = test)",
        "#Reference labels (rows):no,yes\n#Produced labels (columns):no,yes\n50,10\n5,100\n",
        "        Predicted\n        no  yes\nActual\nno      50   10   (60 total)\n"
        "yes      5  100   (105 total)",
        "actual,no,yes\nno,50,10,(n=60)\nyes,5,100,(n=105)",
        "actual  no  yes\nno      50   10  <- 10 false alarms\nyes      5  100  # the rare class\n"
        "rows: actual",
        "           |       pred\n     truth |        no        yes |     Total\n"
        "-----------+----------------------+----------\n        no |        50         10 |        60 \n"
        "           |     83.33      16.67 |    100.00 \n-----------+----------------------+----------\n"
        "       yes |         5        100 |       105 \n           |      4.76      95.24 |    100.00 \n"
        "-----------+----------------------+----------\n     Total |        55        110 |       165 \n"
        "           |     33.33      66.67 |    100.00 \n",
        "             | pred \n      actual |        no |       yes | Row Total | \n"
        "          no |        50 |        10 |        60 | \n"
        "             |     0.833 |     0.167 |     0.364 | \n"
        "         yes |         5 |       100 |       105 | \n"
        "             |     0.048 |     0.952 |     0.636 | \n"
        "Column Total |        55 |       110 |       165 | \n",
        "actual,no,yes,Sens\nno,50,10,0.83\nyes,5,100,0.95\nPPV,0.91,0.91,",
        "        predicted →\ntrue ↓   no  yes\n  no     50   10\n  yes     5  100",
        "Predicted →  no  yes\nno           50   10\nyes           5  100",
        "Predicted ->,no,yes\nno,50,10\nyes,5,100",
        "Actual ↓\tno\tyes\nno\t50\t10\nyes\t5\t100",
        "↓ Actual → Predicted\tno\tyes\nno\t50\t10\nyes\t5\t100",
        "→ Predicted ↓ Actual\tno\tyes\nno\t50\t10\nyes\t5\t100",
        "Predicted (columns) / Actual (rows),no,yes\nno,50,10\nyes,5,100",
        "Predicted:,no,yes\nno:,50,10\nyes:,5,100",
        "rows=true\n" + PLAIN,
        "Confusion matrix (rows = actual, cols = predicted):\n" + PLAIN,
        PLAIN + "Rows are the true classes, and columns are the predictions.",
        "True labels in rows, predictions in columns\n" + PLAIN,
        "columns: y_pred\n" + PLAIN,
    ],
    "predicted": [
        spark("prediction_label"),
        spark("prediction_churn"),
        spark("predicted_actual"),
        RAPIDMINER,
        PERFORMANCE,
        PERFORMANCE.replace("\t", " "),
        PERFORMANCE.replace("\t", "    "),
        "accuracy: 90.91%\n              true no   true yes   class precision\n"
        "pred. no      50        10         83.33%\npred. yes     5         100        95.24%\n"
        "class recall  90.91%    90.91%",
        "true no true yes class precision\npred. no 50 10 83.33%\npred. yes 5 100 95.24%\n"
        "class recall 90.91% 90.91%",
        "Actual →\tno\tyes\nno\t50\t10\nyes\t5\t100",
        "rows: predicted; columns: ground truth\n" + PLAIN,
    ],
    None: [
        spark("label_prediction"),
        spark("churn_prediction"),
        spark("y_pred"),
        "no yes Predicted\nno 50 10\nyes 5 100",
        "     no  yes\nno   50   10  [60 total]  83%\nyes   5  100  recall=0.95",
        "label_prediction,no,yes\nno,50,10\nyes,5,100",
        "  label_prediction  no  yes\n0               no  50   10\n1              yes   5  100",
        "True:,no,yes\nno,50,10\nyes,5,100",
        "Classified as,no,yes\nno,50,10\nyes,5,100",
        "rows = actual, columns = expected\n" + PLAIN,
        "rows/columns = actual/predicted\n" + PLAIN,
        "Actual/Predicted (rows/columns)\n" + PLAIN,
        "Errors, as predicted → actual\n" + PLAIN,
        "Predicted rows: 165\n" + PLAIN,
        "rows = predicted\nactual,no,yes\nno,50,10\nyes,5,100",
        "     no        yes\nno   50 (83%)  10 (17%)\nyes  5 (5%)    100 (95%)",
        "     no  yes\n\nno   50   10\n\nyes   5  100\n",
        ",no,yes,support\nno,50,10,60\nyes,5,100,105",
        PLAIN + "\n" + classification_report([0, 1, 1], [0, 1, 0], target_names=NO_YES),
    ],
}


@pytest.mark.parametrize(("rows", "text"), [(rows, text) for rows in LAYOUTS for text in LAYOUTS[rows]])
@pytest.mark.parametrize("labels", [NO_YES, ["0", "1"]])
def test_layouts(rows, text, labels):
    if labels != NO_YES:
        text = re.sub(r"\byes\b", "  1", re.sub(r"\bno\b", " 0", text))
    read = read_printout(text)
    assert (read.cells.tolist(), read.row_labels, read.column_labels) == (CELLS, labels, labels)
    assert (read.rows, read.shares) == (rows, False)


@pytest.mark.parametrize(
    "matrix", ["[[ 50  10]\n [  5 100]]", "[[50, 10],  # no\n [5, 100]]  # yes", "50 10\n5 100"]
)
def test_a_caption_orients_a_bare_matrix(matrix):
    assert ff.parse(f"Confusion matrix (rows=true, cols=pred):\n{matrix}")["fp"].value == 10
    assert ff.parse(f"{matrix}\n(rows: predicted)")["fp"].value == 5


@pytest.mark.parametrize(
    "show",
    [
        pd.DataFrame.to_string,
        pd.DataFrame.to_csv,
        lambda frame: frame.to_csv(index=False),
        lambda frame: frame.to_json(orient="records"),
    ],
)
def test_sparks_crosstab_through_pandas(show):
    frame = pd.DataFrame({"label_prediction": ["1.0", "0.0"], "0.0": [5, 50], "1.0": [100, 10]})
    for result in ff.parse(show(frame), rows="actual"), ff.from_matrix(frame, rows="actual"):
        assert (result["recall"].counts, result["precision"].counts) == ((100, 105), (100, 110))


@pytest.mark.parametrize("corner", ["actual_predicted", "label", "label_prediction"])
def test_a_crosstab_that_is_square_with_its_labels(corner):
    frame = pl.DataFrame({corner: [2, 0, 1], "0": [3, 50, 5], "1": [4, 10, 100]})
    for read in (
        read_matrix(frame),
        read_printout(frame.write_csv()),
        read_printout(frame.to_pandas().to_csv()),
    ):
        assert (read.cells.tolist(), read.row_labels) == ([[3, 4], *CELLS], ["2", "0", "1"])


def test_a_first_column_of_small_counts_is_not_taken_for_labels():
    assert read_matrix(pl.DataFrame({"pred_0": [1, 0], "pred_1": [5, 7]})).cells.tolist() == [[1, 5], [0, 7]]
    assert read_printout(",pred_0,pred_1\n0,1,5\n1,0,7").cells.tolist() == [[1, 5], [0, 7]]


def test_roles_beside_the_classes_true_and_false():
    for forms in ("Actual {}", "Predicted {}"), ("{} (actual)", "{} (predicted)"):
        (yes, no), columns = (map(form.format, ["True", "False"]) for form in forms)
        read = read_printout(f",{','.join(columns)}\n{yes},50,10\n{no},5,100")
        assert (read.row_labels, read.column_labels, read.rows) == (["True", "False"],) * 2 + ("actual",)


def test_positive_classes_that_a_printout_names():
    assert ff.parse(PERFORMANCE)["recall"].counts == (50, 55)
    for text in STATA, STATA.replace("|", "│").replace("--", "──"):
        result = ff.parse(text)
        assert (result.positive, result["recall"].counts, result["precision"].counts) == (
            "D",
            (50, 55),
            (50, 60),
        )


def test_stata_cuts_the_names_of_columns():
    read = read_printout(
        "            |       predicted\n     actual | Not smoke     Smoker |     Total\n"
        " Not smoker |        50         10 |        60\n     Smoker |         5        100 |       105"
    )
    assert (read.cells.tolist(), read.column_labels) == (CELLS, ["Not smoker", "Smoker"])


def test_rows_that_resemble_types_or_shares_stay():
    assert read_printout("| | str | bool | float |\n| float | 1 | 2 | 3 |").column_labels == [
        "str",
        "bool",
        "float",
    ]
    assert read_printout("| 0 | 1 |\n|--|--|\n| 0.95 | 0.05 |\n| 0.25 | 0.75 |").cells[0, 0] == 0.95


def test_h2o_without_errors():
    read = read_printout("   a  b  Error  Rate\na  7  0  0  (0.0/7.0)\nb  0  9  0  (0.0/9.0)")
    assert read.cells.tolist() == [[7, 0], [0, 9]]


def test_listed_labels_may_differ_between_the_axes():
    read = read_printout("#Reference labels (rows):2,5\n#Produced labels (columns):1,2,5\n1,8,0\n0,2,9")
    assert as_cells(read) == {("2", "1"): 1, ("2", "2"): 8, ("5", "2"): 2, ("5", "5"): 9}


@pytest.mark.parametrize("seed", [0, 1, 3, 4, 5, 6, 8, 10, 11])
def test_pycm(seed):
    actual, predicted = random_rows(seed)
    classes = sorted({*actual, *predicted})
    table = pd.crosstab(actual, predicted).reindex(index=classes, columns=classes, fill_value=0)

    def line(first, cells):
        return "".join(f"{cell!s:<30}" for cell in [first, *cells]) + "\n"

    text = line("Predict", classes) + "Actual\n" + "\n".join(line(*row) for row in table.iterrows())
    text += "\n\nOverall Statistics : \n\n" + line("Kappa", [0.25]) + "\nClass Statistics :\n\n"
    text += line("Classes", classes) + line("TP(True positive/hit)", table.to_numpy().diagonal())
    assert as_cells(read_printout(text)) == expected_cells(actual, predicted)


@pytest.mark.parametrize("classes", [["big cat", "dog", "ant"], [2, 0, 1]])
def test_pivots_in_polars_and_duckdb(classes):
    actual, predicted = ([classes[at] for at in side] for side in ([0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 2, 2]))
    rows = pl.DataFrame({"actual": actual, "predicted": predicted})
    pivot = rows.group_by("actual", "predicted").len().pivot("predicted", index="actual")
    for text in str(pivot), str(duckdb.from_arrow(pivot.to_arrow())):
        assert as_cells(read_printout(text)) == expected_cells(actual, predicted)


def test_exponents():
    read = read_printout("[[1.2e+03 4.5e+01]\n [3.0e+00 1.5e+03]]")
    assert read.cells.tolist() == [[1200, 45], [3, 1500]]
    assert "'1.2e+03' may have been rounded" in read.notes[0]
    read = read_printout("ans =\n\n   1.0e+03 *\n\n    1.2340    0.0450\n         0    1.5010\n")
    assert (read.cells.tolist(), read.notes) == ([[1234, 45], [0, 1501]], [])
    assert read_printout("  a b\na 1.234e+03 45\nb 3 1e+05").cells.tolist() == [[1234, 45], [3, 100_000]]


COUNTS = {"tn": 50, "fp": 10, "fn": 5, "tp": 100}


@pytest.mark.parametrize(
    "text",
    [
        "tn,fp,fn,tp\n50,10,5,100",
        "model;TP;FN;FP;TN;accuracy\nforest;100;5;10;50;0,91",
        "True Positives\tFalse Positives\tFalse Negatives\tTrue Negatives\n100\t10\t5\t50",
        "TP FP FN TN\n100 10 5 50",
        "    tp  fp  fn  tn\n0  100  10   5  50",
        "+---+--+--+--+\n| TP|FP|FN|TN|\n+---+--+--+--+\n|100|10| 5|50|\n+---+--+--+--+",
        "count,outcome\n100,TP\n10,FP\n5,FN\n50,TN",
        "outcome,count\nTP,100\nFP,10\nFN,5\nTN,50",
        ",outcome,n\n0,tp,100\n1,fp,10\n2,fn,5\n3,tn,50",
        "tp    100\nfp     10\nfn      5\ntn     50\ndtype: int64",
        "| Measure | Count | Share |\n|--|--|--|\n| **True positives (TP)** | 100 | 61% |\n"
        "| False positives (FP) | 10 | 6% |\n"
        "| False negatives (FN) | 5 | 3% |\n| True negatives (TN) | 50 | 30% |",
        "TP: 100\nFP: 10\nFN: 5\nTN: 50\nTrue positive rate: 0.95",
        "- **True Positives:** 100 (61%)\n- **False Positives:** 10\n- **True Negatives:** 50\n"
        "- **False Negatives:** 5",
        "1. TP = 100\n2. FP = 10\n3. FN = 5\n4. TN = 50",
        "TP = 100\nFP = 10\nFN = 5\nTN = 50\nTP + FN = 105",
        "tn fp fn tp\n[50 10 5 100]",
        "TP=100, FP=10\nFN=5, TN=50",
        "epoch 3 TP=100,FP=10,FN=5,TN=50,F1=0.93",
        "TP 100 FP 10 FN 5 TN 50",
        "We saw 100 true positives, 10 false positives, 5 false negatives and 50 true negatives.",
        "100 (TP)  5 (FN)\n10 (FP)  50 (TN)",
        "tn, fp, fn, tp = 50, 10, 5, 100",
        "{'tp': np.int64(100), 'fp': np.int64(10), 'fn': np.int64(5), 'tn': np.int64(50)}",
        json.dumps(COUNTS),
        json.dumps([COUNTS]),
        json.dumps({"threshold": 0.5, "counts": COUNTS}, indent=2),
        '{"truePositives": 100, "falsePositives": 10, "falseNegatives": 5, "trueNegatives": 50}',
        json.dumps({f"val_{name}": float(count) for name, count in COUNTS.items()}),
        pd.DataFrame([COUNTS]).to_json(),
        pd.DataFrame([COUNTS]).to_csv(),
    ],
)
def test_four_named_counts(text):
    result = ff.parse(text)
    assert {name: result[name].value for name in COUNTS} == COUNTS
    assert read_printout(text).outcomes


@pytest.mark.parametrize(
    "holder", [COUNTS, pd.Series(COUNTS), pd.DataFrame([COUNTS]), pl.DataFrame([COUNTS])]
)
def test_four_named_counts_in_memory(holder):
    assert (read_matrix(holder).cells.tolist(), read_matrix(holder).positive) == (CELLS, "positive")


def test_named_counts_with_thousands():
    assert read_printout("TP: 1,100, FP: 10, FN: 5, TN: 12,050").cells.tolist() == [[12050, 10], [5, 1100]]


def test_workbooks_have_named_counts_and_captions(tmp_path):
    named = read_matrix_file(workbook(tmp_path / "a.xlsx", counts=list(COUNTS.items())))
    captioned = read_matrix_file(workbook(tmp_path / "b.xlsx", counts=[["Rows: predicted"], *CELLS]))
    assert (named.cells.tolist(), captioned.cells.tolist(), captioned.rows) == (CELLS, CELLS, "predicted")


@pytest.mark.parametrize(
    "text",
    [
        "is_late,prediction,count\n0,0,50\n1,0,5\n1,1,100",
        "count,sick,flagged\n50,0,0\n5,1,0\n100,1,1",
        "sick,flagged,cases\n0,0,50\n1,0,5\n1,1,100",
        "sick;flagged;Anzahl\n0.0;0;50\n1.0;0;5\n1.0;1;100",
        "sick,flagged,weight\n1,2,50\n2,3,5\n3,3,100",
        "sick,flagged,N\n0,1,50\n1,1,1\n1,2,100",
        "0,0,50\n1,0,5\n1,1,100",
        "site,sick,flagged,n\n1,0,0,50\n1,1,1,100\n2,0,1,10\n2,1,0,5",
        "sick,flagged,Freq\n0,1,50\n1,2,5\n2,2,100",
        '"","Var1","Var2","Freq"\n"1",0,0,50\n"2",1,0,5\n"3",1,1,100',
        "  Var1 Var2 Freq\n1    0    0   50\n2    1    0    5\n3    1    1  100",
        "   sick  flagged  count\n0     0        0     50\n1     1        0      5\n2     1        1    100",
        "sick,prediction,0\n0,0,50\n1,1,100",
        "sick,flagged,count\nno,no,50\nyes,no,5\nyes,yes,100",
        "sick,flagged,count\nno,0,50\nyes,1,100",
        "sick,prediction\n0,1\n1,1",
        "+----+-------+-----+\n|sick|flagged|count|\n+----+-------+-----+\n| 0.0|    0.0|   50|\n"
        "| 1.0|    0.0|    5|\n"
        "| 1.0|    1.0|  100|",
        CELL_LIST.to_json(orient="records"),
        CELL_LIST.to_json(orient="split"),
        CELL_LIST.to_json(),
        '[["sick", "flagged", "n"], [0, 0, 50], [1, 0, 5], [1, 1, 9]]',
    ],
)
def test_a_list_of_cells_is_no_matrix(text):
    with pytest.raises(ff.InputError, match=r"ff\.evaluate"):
        ff.parse(text, rows="actual")


def test_the_advice_for_a_list_of_cells_works():
    frame = pl.DataFrame({"sick": [0, 1, 1], "flagged": [0, 0, 1], "Freq": [50, 5, 100]})
    with pytest.raises(ff.InputError, match='`count="Freq"`'):
        ff.from_matrix(frame, rows="actual")
    assert ff.evaluate(frame, actual="sick", predicted="flagged", count="Freq")["recall"].counts == (100, 105)


@pytest.mark.parametrize(
    "text",
    [
        "[[0, 0, 50], [1, 0, 5], [1, 1, 100]]",
        "a,0,0,50\nb,1,0,5\nc,1,1,100",
        ",a,n,count\na,0,0,50\nn,1,0,5\ncount,1,1,100",
    ],
)
def test_a_matrix_may_look_like_a_list(text):
    assert read_printout(text).cells.tolist() == [[0, 0, 50], [1, 0, 5], [1, 1, 100]]


@pytest.mark.parametrize("classes", [[0, 1], [0, 1, 2, 3], ["big cat", "dog", "fox"]])
def test_a_classification_report_is_called_one(classes):
    sides = classes * 2, classes + classes[::-1]
    report = classification_report(*sides, output_dict=True)
    frame = pd.DataFrame(report)
    texts = [classification_report(*sides), json.dumps(report), str(report), frame.to_csv(), frame.T.to_csv()]
    for text in [*texts, frame.to_string(), frame.T.to_string(), frame.to_json()]:
        with pytest.raises(ff.InputError, match="classification report"):
            read_printout(text)
    for holder in frame, frame.T, report:
        with pytest.raises(ff.InputError, match="classification report"):
            read_matrix(holder)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("model,tp,fp,fn,tn\na,1,2,3,4\nb,5,6,7,8", "more than one set"),
        ("tp,fp,fn,tn\n1,2,3,4\n5,6,7,8\n9,8,7,6\n5,4,3,2", "more than one set"),
        ("tp,1,5\nfp,2,6\nfn,3,7\ntn,4,8", "more than one set"),
        ("TP=1 FP=2 FN=3 TN=4\nTP=5 FP=6 FN=7 TN=8", "more than one set"),
        ("TP: 1 5, FP: 2 6, FN: 3 7, TN: 4 8", "more than one number"),
        ("TP: 1 234 FP: 7 FN: 5 TN: 88", "more than one number"),
        ("TP = 30 + 10, FP = 7, FN = 5, TN = 88", "more than one number"),
        ("TP = 40, FP = 7, FN = 5\nFP + TN = 95", "not TN"),
        (
            "0  0.81  0.69  0.74  21\n1  0.29  0.44  0.35  6\nmacro avg  0.55  0.57  0.55  27",
            "classification report",
        ),
        (",unsure,0,1\n0,1,50,10\n1,0,5,100", "could hold counts, or the classes"),
        ("a b c x\na 1 2 3\nb 4 5 6\nc 7 8 9", "do not line up"),
        ("10 TP 1 FP 2 FN 3 TN 4", "which number is which"),
        ("TP: 40, FP: 7, FN: 5", "not TN"),
        ("tp,fp,fn\n40,7,5\n1,2,3\n4,5,6", "not TN"),
        ("tp,fp,fn,tn\n40,,5,88", "no number for FP"),
        ("TP: 40, FP: -7, FN: 5, TN: 8", "negative"),
        (STATA.replace("105", "106"), "165 where the cells sum to 166"),
        ("    a  b\na  18  2  (21 total)\nb   3  9  (12 total)", "does not add up"),
        (",a,b,Razem\na,50,10,60\nb,5,100,105", "looks like totals"),
        (RAPIDMINER + RAPIDMINER.replace("50", "51"), "more than one"),
        ((RAPIDMINER + RAPIDMINER.replace("50", "51")).replace("\t", " "), "more than one"),
        ("Fold 1\n1 2\n3 4\nFold 2\n5 6\n7 8", "more than one"),
        (spark("actual_predicted") + "only showing top 2 rows", "truncated"),
        (str(pl.DataFrame({f"c{at}": range(12) for at in range(12)})), "truncated"),
        ("a |<1>2 3 |\nb | 4<5>6 |", "truncated"),
        ("#Reference labels (rows):1,2,3\n#Produced labels (columns):1,2\n5,1\n2,6", "truncated"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ff.InputError, match=cause):
        read_printout(text)


@pytest.mark.parametrize(
    "piece", ["1 ", " ", "1", "| 1.00 ", "(", "1 (", "1 / ", "tp ", "<1> ", "a_", "rows = ", "precision "]
)
def test_long_lines_are_refused_quickly(piece):
    start = time.process_time()
    with pytest.raises(ff.InputError):
        read_printout(f"a | 1 {piece * 20_000}x\n" * 2)
    assert time.process_time() - start < 5


def test_a_heading_that_ran_into_a_columns_name_is_refused():
    with pytest.raises(ff.InputError, match="other words"):
        ff.parse(",cat,dog guessed\ncat,50,3\ndog,4,40\n", rows="actual")


def test_named_counts_take_the_names_of_their_classes_and_either_orientation():
    result = ff.parse("TP=9, FP=4, FN=1, TN=30", rows="predicted", labels=["well", "ill"], positive="ill")
    assert (result.positive, result["recall"].counts) == ("ill", (9, 10))
