"""The paragraph for a paper."""

import re
from pathlib import Path

import numpy as np

import fourfold as ff
from fourfold.inference import procedures
from fourfold.views.reports import report_of
from tests.samples import scored, weights

ACTUAL, SCORE = scored()


def test_it_says_what_became_of_every_row():
    actual, predicted = (
        ["cat", "dog", None, "cat", "dog", "cat"] * 5,
        ["cat", "dog", "cat", None, "eel", "dog"] * 5,
    )
    dropped, wrong = (
        report_of(
            ff.evaluate(actual=actual, predicted=predicted, labels=["cat", "dog"], missing=how)
        ).methods()
        for how in ("drop", "wrong")
    )
    assert "10 were excluded: 5 for lacking an actual class and 5 for lacking a prediction." in dropped
    assert "none of the classes counted as wrong (5)." in dropped
    assert "5 were excluded: 5 for lacking an actual class." in wrong
    assert "counted as wrong (10)." in wrong


def test_it_names_the_units_the_weights_and_a_source_for_each_method():
    result = ff.evaluate(actual=ACTUAL, score=SCORE, weight=weights(), cluster=np.arange(400) // 8)
    text = report_of(result).methods()
    assert "The independent units were 50 clusters" in text
    assert "a given weight" in text
    for estimate in result.headline():
        assert f"({estimate.answer.bounds.procedure.source})" in text
        assert estimate.method not in text


def test_it_gives_the_methods_of_the_table_of_classes_too():
    table = [[9, 0, 1], [2, 7, 1], [1, 1, 8]]
    plain = report_of(ff.from_matrix(table, rows="actual")).methods()
    assert "Accuracy, Recall (each class) and Precision (each class): Wilson's score interval" in plain
    assert "F1 (each class): the transformed limits of the Jaccard index" in plain
    stratified = report_of(ff.from_matrix(table, rows="actual", sizes=[20, 500, 70])).methods()
    assert "Size in the population (each class): the score interval" in stratified


def test_the_manual_lists_every_method_and_source():
    manual = " ".join((Path(__file__).parents[2] / "docs" / "methods.md").read_text("utf-8").split())
    for declared in vars(procedures).values():
        if isinstance(declared, procedures.Procedure):
            assert f"`{declared.name}`" in manual
            for author, year in re.findall(r"(?:^|; )(?:after )?(\w+)[^;]*(\d{4})", declared.source):
                assert re.search(rf"- {author}\b[^(]*\({year}\)", manual), (author, year)
