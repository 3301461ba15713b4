"""The entrances for people who have counts and no rows: four numbers, a matrix, or a printout."""

from typing import Any

from fourfold.entrances.calls import suggests_a_call
from fourfold.entrances.tables import four_counts, of_table
from fourfold.options import Options
from fourfold.results.evaluation import Evaluation


def from_counts(
    *,
    tp: float,
    fp: float,
    fn: float,
    tn: float,
    labels: Any = None,
    positive: Any = None,
    prevalence: Any = None,
    cost: Any = None,
    level: float = Options.level,
    seed: int = Options.seed,
) -> Evaluation:
    """Evaluate a test or a model from its four counts. Fractions give values without intervals.

    Args:
        tp: Positives that were predicted positive.
        fp: Negatives that were predicted positive: the false alarms.
        fn: Positives that were predicted negative: the misses.
        tn: Negatives that were predicted negative.
        labels: The two classes' names, instead of "negative" and "positive".
        positive: The positive class's name. It is known for 0/1, -1/1, booleans and yes/no words.
        prevalence: The positive class's share of the population that the metrics should describe.
        cost: What mistakes cost: {"fn": 50, "fp": 1}.
        level: The confidence level of the intervals.
        seed: For the random draws behind some intervals.
    """
    options = Options.among(locals())
    return of_table(four_counts({"tp": tp, "fp": fp, "fn": fn, "tn": tn}), None, options)


@suggests_a_call
def from_matrix(
    matrix: Any,
    *,
    rows: str | None = None,
    labels: Any = None,
    positive: Any = None,
    prevalence: Any = None,
    cost: Any = None,
    sizes: Any = None,
    background: Any = None,
    ignore: Any = None,
    answers: Any = None,
    abstain: Any = None,
    missing: str | None = None,
    case: str | None = None,
    na: str | None = None,
    level: float = Options.level,
    seed: int = Options.seed,
) -> Evaluation:
    """Evaluate a confusion matrix. Fractions give values without intervals.

    The options that are not listed here are those of `evaluate`.

    Args:
        matrix: Nested lists, an array or a tensor. Or a pandas or Polars frame, or a mapping of
            mappings, whose rows and columns bind to classes by name.
        rows: Whether the rows are the "actual" or the "predicted" classes. It is needed unless the
            frame's axes are named so.
        labels: The names of a bare matrix's classes, in its order. If it has names, their order.
        sizes: Each predicted class's area or number of rows in the population, if the sample was
            stratified by it, as for a map's accuracy. A mapping, or a list in the matrix's order.
    """
    from fourfold.inputs.printouts import read_matrix

    options = Options.among(locals())
    table = read_matrix(matrix)
    return of_table(table, rows, options, text=table.row_labels is not None)


@suggests_a_call
def parse(
    text: str,
    *,
    rows: str | None = None,
    labels: Any = None,
    positive: Any = None,
    prevalence: Any = None,
    cost: Any = None,
    sizes: Any = None,
    background: Any = None,
    ignore: Any = None,
    answers: Any = None,
    abstain: Any = None,
    missing: str | None = None,
    case: str | None = None,
    na: str | None = None,
    level: float = Options.level,
    seed: int = Options.seed,
) -> Evaluation:
    """Evaluate the confusion matrix in a text of up to 20,000,000 characters and 2,000 classes.

    It reads what programs such as Weka, R, Stata, Spark, NumPy and pandas print, four named counts, and
    Markdown, CSV, JSON and cells copied from a spreadsheet. `rows` and `labels` supply what the text does
    not say. The options are those of `from_matrix`.
    """
    from fourfold.inputs.printouts import read_printout

    options = Options.among(locals())
    table = read_printout(text)
    return of_table(table, rows, options, text=table.row_labels is not None)
