"""The rules on labels, scores and amounts, each in every container and file format."""

import math

import numpy as np
import pytest

import fourfold as ff
from tests.holders import EVERYWHERE, FILES, IN_MEMORY, TEXT_FILES, cells, evaluate_in

NAN = math.nan


@pytest.fixture(params=EVERYWHERE)
def holder(request):
    return request.param


@pytest.fixture
def evaluate(holder):
    """Lists are columns, except `labels`. Text is split at its bars, and a blank is missing."""

    def run(actual, predicted=None, **options):
        given = {"actual": actual, "predicted": predicted} | {
            name: options.pop(name)
            for name in list(options)
            if name != "labels" and type(options[name]) is list
        }
        columns = {
            name: [word or None for word in values.split("|")] if isinstance(values, str) else values
            for name, values in given.items()
            if values is not None
        }
        return evaluate_in(holder, columns, **options)

    return run


def refused(*words):
    return pytest.raises(ff.InputError, match="(?s)" + "".join(f"(?=.*{word})" for word in words))


def noted(result, words):
    return any(words in note for note in result.notes)


def test_classes_are_sorted_with_numbers_by_value_unless_listed(evaluate):
    assert evaluate([10, 9, 2], [2, 9, 10]).labels == [2, 9, 10]
    words = "mid|low|high", "low|low|high"
    assert evaluate(*words).labels == ["high", "low", "mid"]
    assert math.isnan(evaluate(*words).metric("kappa", weighting="linear").value)
    listed = evaluate(*words, labels=["low", "mid", "high"])
    assert np.asarray(listed.matrix).tolist() == [[1, 0, 0], [1, 0, 0], [0, 0, 1]]
    assert listed.metric("kappa", weighting="linear").value == pytest.approx(2 / 3)


def test_one_is_one_class_however_it_is_typed(evaluate):
    expected = {(1, 1): 1, (1, 0): 1, (0, 0): 1}
    assert cells(evaluate([1, 1, 0], [1.0, 0.0, 0.0])) == expected
    assert cells(evaluate([True, True, False], [1, 0, 0])) == expected


@pytest.mark.parametrize("holder", TEXT_FILES)
def test_a_text_file_spells_one_in_many_ways(evaluate):
    result = evaluate("1|1|1|0|0", "1.0|TRUE|true|False|0.0")
    assert (cells(result), result.positive) == ({(1, 1): 3, (0, 0): 2}, 1)


def test_codes_and_section_numbers_stay_apart(evaluate):
    result = evaluate("007|7|1.1|1.10|10²|102", "7|007|1.10|1.1|102|10²")
    assert (len(result.labels), result["accuracy"].value) == (6, 0)


@pytest.mark.parametrize("holder", IN_MEMORY)
def test_text_against_numbers_is_refused_in_python(evaluate):
    with refused("text against numbers"):
        evaluate([0, 1], "0|1")


def test_words_against_numbers_are_refused(evaluate):
    with refused("different ways", "'no'"):
        evaluate("no|yes", [0, 1])


@pytest.mark.parametrize("holder", FILES)
def test_options_are_read_like_cells(evaluate):
    result = evaluate([1, 2, 2], [1, 2, 1], labels=["2", " 1.0"], positive="1")
    assert (result.labels, result.positive) == ([2, 1], 1)


def test_spaces_and_unicode_forms_make_one_class(evaluate):
    result = evaluate("café| cat|ＡＢ|ｶﾞ", "cafe\u0301|cat\u00a0|AB|ガ")
    assert (result.labels, result["accuracy"].value) == (["AB", "café", "cat", "ガ"], 1)


def test_letter_case_is_merged_where_that_is_safe(evaluate):
    result = evaluate("cat|dog", "Cat|DOG")
    assert cells(result) == {("cat", "cat"): 1, ("dog", "dog"): 1}
    assert noted(result, "'Cat' and 'cat'")
    assert cells(evaluate("Yes|yes|yes|no", "YES|no|yes|no")) == {
        ("yes", "yes"): 2,
        ("yes", "no"): 1,
        ("no", "no"): 1,
    }
    assert evaluate("a|A", "A|a")["accuracy"].value == 0


def test_letter_case_within_actual_needs_a_choice(evaluate):
    rows = "US|US|us|them", "US|US|US|them"
    with refused("'us'", "(row|record) \\d", "case="):
        evaluate(*rows)
    assert evaluate(*rows, case="merge").labels == ["US", "them"]
    assert evaluate(*rows, case="keep").labels == ["US", "them", "us"]


def test_pos_and_neg_are_positive_and_negative(evaluate):
    result = evaluate("positive|negative|negative", "POS|neg|pos")
    assert (result.positive, result["fp"].value, result["tp"].value) == ("positive", 1, 1)


def test_na_is_missing_among_numbers_and_answers(evaluate):
    result = evaluate("yes|no|NA|N/A|NaN|null|None", "yes|no|no|no|no|no|no")
    assert (result.rows.read, result.rows.used, result.labels) == (7, 2, ["no", "yes"])
    with refused("missing prediction"):
        evaluate("1|2|3", "1|2|NA")


def test_na_among_words_is_asked_about(evaluate):
    with refused("'NA'", "na="):
        evaluate("NA|EU", "NA|NA")
    assert evaluate("NA|EU", "NA|NA", na="label").labels == ["EU", "NA"]
    rows = "NA|EU|AS", "EU|EU|AS"
    with refused("'NA'", "na="):
        evaluate(*rows)
    assert evaluate(*rows, na="missing").rows.used == 2
    assert evaluate(*rows, na="label").labels == ["AS", "EU", "NA"]


def test_a_row_without_an_actual_class_is_left_out_and_counted(evaluate):
    for result in evaluate("a||b", "a|c|b"), evaluate([3, None, 4], [3, 5, 4]):
        assert (result.rows.read, result.rows.used, len(result.labels)) == (3, 2, 2)
        assert noted(result, "1 row has no actual class")


def test_a_missing_prediction_needs_a_choice(evaluate, holder):
    rows = [0, 0, 1, 1, 1], [0, None, 1, 1, None]
    first = "row 1 " if holder in IN_MEMORY else "record 2 " if "json" in holder else "row [23] "
    with refused("predicted", f"2 rows, first in {first}", "missing="):
        evaluate(*rows)
    dropped, wrong = evaluate(*rows, missing="drop"), evaluate(*rows, missing="wrong")
    assert (dropped.rows.read, dropped.rows.used, dropped["accuracy"].value) == (5, 3, 1)
    assert [wrong[name].value for name in ("tp", "fp", "fn", "tn")] == [2, 1, 1, 1]
    assert cells(wrong) == {(0, 0): 1, (0, 1): 1, (1, 0): 1, (1, 1): 2}
    assert wrong["invalid_rate"].counts == (2, 5)


@pytest.mark.parametrize("gap", [None, NAN])
def test_a_missing_score_needs_a_choice(evaluate, gap):
    rows = dict(actual=[0, 0, 1, 1], score=[0.1, 0.4, gap, 0.9])
    with refused("missing score", "(row|record) \\d", "missing="):
        evaluate(**rows)
    assert evaluate(**rows, missing="drop")["roc_auc"].value == 1
    wrong = evaluate(**rows, missing="wrong")
    assert (wrong["roc_auc"].value, wrong["recall"].value) == (0.5, 0.5)


def test_labels_never_filter_rows(evaluate):
    with refused("'c'", "(row|record) \\d", "labels="):
        evaluate("a|b|c", "a|b|b", labels=["a", "b"])
    result = evaluate("a|a|b|b", "a|c|b|b", labels=["a", "b"])
    assert cells(result) == {("a", "a"): 1, ("a", "(other)"): 1, ("b", "b"): 2}
    assert [result.metric(name, label="a").value for name in ("fn", "fp")] == [1, 0]
    assert result.metric("fp", label="b").value == 0


def test_fractional_predictions_point_to_score(evaluate):
    with refused("0.2", "score="):
        evaluate([0, 1, 1], [0.25, 0.9, 1.0])


def test_the_positive_class_is_automatic_only_where_it_is_plain(evaluate):
    for actual, positive in (
        ([0, 0], 1),
        ([-1, 1], 1),
        ([False, False], True),
        ("No|No", "Yes"),
        ([1, 2], None),
    ):
        assert evaluate(actual, actual).positive == positive
    with refused("positive=", "'fraud'"):
        evaluate("ok|fraud", score=[0.1, 0.9])


def test_scores_are_taken_as_they_are(evaluate):
    at_threshold = evaluate([0, 1, 1], score=[0.1, 0.3, 0.7], threshold=0.3)
    assert at_threshold["accuracy"].value == 1
    assert evaluate([0, 1, 1], score=[0.1, 0.3, 0.7]).threshold == 0.5
    logits = evaluate([0, 1] * 10, score=[2.5, -1.5] * 10)
    assert (logits["roc_auc"].value, logits.threshold) == (0, None)
    assert noted(logits, "0.5")
    assert math.isnan(logits["brier"].value)


def test_confidence_in_the_predicted_class_is_refused(evaluate):
    with refused("`confidence=`"):
        evaluate([0, 0, 1, 1], [0, 0, 1, 1], score=[0.99, 0.6, 0.7, 0.9])


def test_score_columns_bind_to_classes_by_name(evaluate):
    result = evaluate([2, 10, 1], p_10=[0.1, 0.8, 0.1], p_2=[0.8, 0.1, 0.1], p_1=[0.1, 0.1, 0.8])
    assert (result.labels, result["accuracy"].value) == ([1, 2, 10], 1)
    assert result["log_loss"].value == pytest.approx(-math.log(0.8))
    with refused("no column for 'c'"):
        evaluate("a|b|c", p_a=[0.9, 0.1, 0.5], p_b=[0.1, 0.9, 0.5])


def test_probabilities_must_sum_to_one(evaluate):
    assert evaluate("a|b", p_a=[0.8, 0.2], p_b=[0.205, 0.8])["log_loss"].value > 0
    loss = evaluate("a|b", p_a=[0.8, 0.2], p_b=[0.3, 0.8])["log_loss"]
    assert math.isnan(loss.value)
    assert "add up to 1.1" in loss.reason


def test_a_count_repeats_a_row_and_a_weight_only_tilts_it(evaluate):
    rows = "a|a|b|gone", "a|b|b|gone"
    counted = evaluate(*rows, count=[3, 1, 2, 0])
    repeated = ff.evaluate(actual=list("aaaabb"), predicted=list("aaabbb"))
    assert counted["accuracy"].same_as(repeated["accuracy"])
    light, heavy = (evaluate(*rows, weight=[1.5 * by, 0.5 * by, by, 0.0]) for by in (1, 1024))
    assert cells(light) == {("a", "a"): 1.5, ("a", "b"): 0.5, ("b", "b"): 1}
    assert light.labels == counted.labels == ["a", "b"]
    assert light["accuracy"].low == pytest.approx(heavy["accuracy"].low)


@pytest.mark.parametrize(
    ("option", "bad"), [("count", -1), ("count", 0.5), ("weight", -0.5), ("weight", NAN), ("weight", None)]
)
def test_a_bad_amount_is_refused(evaluate, option, bad):
    with refused(option, "(row|record) \\d"):
        evaluate([0, 1, 1], [0, 1, 0], **{option: [1, bad, 2]})


def test_groups_are_tidied_and_a_blank_is_one_of_them(evaluate):
    result = evaluate([0, 1, 1, 0, 1], [0, 1, 0, 0, 1], by=["NA", "DE", " DE", None, "NA"])
    assert {name: group["accuracy"].value for name, group in result.groups.items()} == {
        "DE": 0.5,
        "NA": 1,
        "(missing)": 1,
    }
    assert list(evaluate([0, 1, 1], [0, 1, 0], by=[10, 9, 10]).groups) == [9, 10]


def test_every_row_needs_a_cluster(evaluate):
    with refused("no cluster", "(row|record) \\d"):
        evaluate([0, 1, 1], [0, 1, 0], cluster=[1, None, 2])


@pytest.mark.parametrize("labels", [None, ["250.0", "250.00", "250", "V58.1"]])
def test_numbers_among_words_stay_as_typed(evaluate, labels):
    result = evaluate("250.0|250.00|250|V58.1", "250.00|250.00|250.0|V58.1", labels=labels)
    assert sorted(result.labels) == ["250", "250.0", "250.00", "V58.1"]
    assert [result.metric("recall", label=code).value for code in ("250", "250.0", "250.00")] == [0, 0, 1]


def test_codes_stay_as_typed_wherever_they_are_read():
    codes = ["250.0", "250.00", "V58.1"]
    rows = {"actual": codes, "predicted": ["250.00", "250.00", "V58.1"]}
    result = ff.evaluate(rows, actual="actual", by="actual")
    assert (result.groups.rows, result.groups["250.0"]["accuracy"].value) == (dict.fromkeys(codes, 1), 0)
    assert result.examples()["actual"].to_list() == ["250.0"]
    assert result.collapse({"V58.1": "other"}).labels == ["250.0", "250.00", "other"]
    assert "only 3 clusters" in " ".join(ff.evaluate(rows, actual="actual", cluster="actual").notes)
    assert ff.multilabel(actual=[codes[::2]], predicted=[codes[1:]])["exact_match"].value == 0
    assert ff.evaluate(actual=codes[:2], predicted=codes[1::-1], labels=codes[:2])["accuracy"].value == 0


def test_a_missing_marker_is_no_word():
    for marker in "NA", "?":
        result = ff.evaluate(actual=["1", "0", marker], predicted=["1.0", "0.0", "0.0"])
        assert result["accuracy"].counts[0] == 2
    with refused("different ways"):
        ff.evaluate(actual=["1", "0", "unknown"], predicted=["1.0", "0.0", "0.0"])
