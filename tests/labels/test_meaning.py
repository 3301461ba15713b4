"""Options that say what values mean, and the rules that ask when they could mean two things."""

import itertools

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import fourfold as ff
from fourfold.sklearn import scorer
from tests.holders import FILES, FRAMES

NAMES = {0: "cat", 1: "dog", 2: "elk"}


@pytest.fixture(params=["columns", *FRAMES, "csv", "jsonl", "parquet", "xlsx", "duckdb", "batches", "shards"])
def evaluate(request, tmp_path):
    """`evaluate` of two columns, by each way in."""
    numbers = itertools.count()

    def evaluate(actual, predicted, **options):
        way, columns = request.param, {"actual": actual, "predicted": predicted}
        if way in ("batches", "shards"):
            halves = [ff.Accumulator(**options) for _ in range(2)]
            for start, half in enumerate(halves):
                half.update(actual=actual[start::2], predicted=predicted[start::2])
            if way == "batches":
                return sum(halves).result()
            sum(halves).save(tmp_path / "rows.fourfold")
            return ff.load(tmp_path / "rows.fourfold")
        if way in FILES:
            (path := tmp_path / f"{next(numbers)}.{way}").write_bytes(FILES[way](columns))
            return ff.evaluate(path, **options)
        if way == "duckdb":
            return ff.evaluate(
                pytest.importorskip("duckdb").from_arrow(pl.DataFrame(columns).to_arrow()), **options
            )
        return (
            ff.evaluate(**columns, **options)
            if way == "columns"
            else ff.evaluate(FRAMES[way](columns), **options)
        )

    return evaluate


def table(result):
    return {(actual, predicted): n for actual, predicted, n in result.matrix.cells()}


def remedy_of(call, *arguments, **options):
    with pytest.raises(ff.InputError) as refusal:
        call(*arguments, **options)
    return refusal.value.remedy


@pytest.mark.parametrize("marker", [-100, -1, 255])
def test_a_marker_is_asked_about_and_then_ignored_or_a_class(evaluate, marker):
    rows = [0, 1, marker, 1, marker, 0], [0, 1, 1, 0, None, 0]
    assert remedy_of(evaluate, rows[0], [0, 1, 1, 0, 0, 0]) == {"ignore": [marker]}
    result = evaluate(*rows, ignore=marker)
    assert (result.rows, result.positive) == ((6, 4), 1)
    assert table(result) == {(0, 0): 2, (1, 0): 1, (1, 1): 1}
    assert f"2 rows are actually {marker} and were ignored." in result.notes
    assert evaluate(*rows, labels=[0, 1, marker], missing="wrong").rows == (6, 6)


@pytest.mark.parametrize(
    ("actual", "predicted"),
    [
        ([-1, 0, 1], [0, -1, 1]),
        ([-1, 1, 1], [1, 1, 1]),
        ([0, 254, 255], [0, 254, 0]),
        ([1, 2, 255], [1, 2, 2]),
    ],
)
def test_numbers_that_are_plainly_classes_are_not_taken_for_markers(actual, predicted):
    assert ff.evaluate(actual=actual, predicted=predicted).labels == sorted({*actual})


def test_a_marker_beside_scores():
    rows = dict(actual=[0, 1, -1, 1], score=[0.2, 0.9, 0.99, 0.7])
    assert remedy_of(ff.evaluate, **rows) == {"ignore": [-1]}
    assert ff.evaluate(**rows, ignore=np.int64(-1))["roc_auc"].value == 1


def test_an_ignored_word_leaves_the_other_values_numbers(tmp_path):
    (path := tmp_path / "rows.csv").write_text("actual,predicted\n1,1.0\n0,0.0\nUnknown,1.0\n")
    assert table(ff.evaluate(path, ignore=["unknown", "other"])) == {(0, 0): 1, (1, 1): 1}


def test_an_ignored_class_in_labels_is_in_no_average():
    rows = dict(actual=[0, 1, 2, 2], labels=NAMES, ignore=0)
    assert ff.evaluate(**rows, predicted=[1, 1, 2, 0]).labels == ["dog", "elk"]
    scored = ff.evaluate(**rows, score=np.eye(3)[[1, 1, 2, 0]])
    assert scored.metric("recall", average="macro").value == 0.75


@pytest.mark.parametrize(
    ("actual", "predicted", "answers"),
    [
        (["ham", "spam", "ham"], ["LABEL_0", "LABEL_1", "LABEL_1"], {"LABEL_0": "ham", "LABEL_1": "spam"}),
        (["no", "yes", "no"], ["N", "Y", "Y"], {"N": "no", "Y": "yes"}),
        (["benign", "Malignant", "benign"], ["B", "M", "M"], {"B": "benign", "M": "Malignant"}),
        ([0, 1, 0], [1, 2, 2], {1: 0, 2: 1}),
        ([0, 1, 0], [-1, 1, 1], {-1: 0, 1: 1}),
        (["no", "yes", "no"], [0, 1, 1], {0: "no", 1: "yes"}),
    ],
)
def test_answers_in_another_vocabulary(evaluate, actual, predicted, answers):
    assert remedy_of(evaluate, actual, predicted) == {"answers": answers}
    result = evaluate(actual, predicted, answers=answers)
    first, second = actual[:2]
    assert table(result) == {(first, first): 1, (second, second): 1, (first, second): 1}
    assert "3 answers were read through `answers=`." in result.notes


def test_labels_say_that_other_answers_are_simply_wrong():
    assert ff.evaluate(actual=["a", "b"], predicted=["c", "d"], labels=["a", "b"])["accuracy"].value == 0


@pytest.mark.parametrize(
    "answers", [{"ham": "LABEL_0", "spam": "LABEL_1"}, {"LABEL_0": "hma", "LABEL_1": "spam"}]
)
def test_a_slip_in_answers_is_refused(answers):
    with pytest.raises(ff.InputError, match="answers="):
        ff.evaluate(actual=["ham", "spam"], predicted=["LABEL_0", "LABEL_1"], answers=answers)


def test_answers_may_stand_for_codes():
    rows = dict(actual=[0, 1], predicted=["N", "Y"], labels={0: "ham", 1: "spam"})
    assert ff.evaluate(**rows, answers={"N": 0, "Y": "spam"})["accuracy"].value == 1
    with pytest.raises(ff.InputError, match="never 'spam'"):
        ff.evaluate(**rows, answers={"N": 0, "Y": "sapm"})


def test_answers_spare_a_model_that_already_gives_the_classes():
    models = {"from 0": [0, 1, 1, 1], "from 1": [1, 2, 2, 1]}
    both = ff.compare(actual=[0, 1, 1, 0], predicted=models, answers={1: 0, 2: 1})
    assert [each["accuracy"].value for each in both.values()] == [0.75, 1]


@pytest.mark.parametrize("score", ["output", "output.*", ["output.LABEL_1", "output.LABEL_0"]])
def test_answers_name_the_classes_of_score_columns(score):
    rows = [
        {"gold": gold, "output": {"LABEL_0": 1 - p, "LABEL_1": p}}
        for gold, p in [("spam", 0.9), ("ham", 0.2)]
    ]
    assert (
        ff.evaluate(rows, score=score, answers={"LABEL_1": "spam", "LABEL_0": "ham"})["accuracy"].value == 1
    )


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("It is a REFUND!", "refund"),
        ("refund, yes: refund", "refund"),
        ("refunds", None),
        ("card", "card"),
        ("The card lost its chip", "card_lost"),
        ("card-lost", "card_lost"),
        ("card or card lost", None),
        ("I use C++.", "C++"),
        ("a grade of C", "C"),
        ("vitamin c", None),
        ("about 1.5 or 10", None),
        ("Answer: 1.", "1"),
        ("这是退款请求", "退款"),
    ],
)
def test_finding_a_class_in_free_text(text, found):
    classes = ["refund", "card", "card_lost", "C", "C++", "1", "退款"]
    result = ff.evaluate(actual=["card"], predicted=[text], labels=classes, answers="find")
    assert table(result) == {("card", found or "(other)"): 1}


@pytest.mark.parametrize("labels", [None, ["cancel", "refund"]])
def test_found_classes_survive_the_hashing_of_their_text(evaluate, labels, tmp_path):
    texts = [
        f"After a long think about secret {n}, my answer is {word}"
        for n, word in enumerate(["refund", "cancel", "no"])
    ]
    result = evaluate(
        ["refund", "refund", "cancel", "cancel"], [*texts, "Cancel."], answers="find", labels=labels
    )
    result.save(tmp_path / "found.fourfold")
    for each in result, ff.load(tmp_path / "found.fourfold"):
        assert (each["accuracy"].value, each["invalid_rate"].value) == (0.5, 0.25)
        assert "secret" not in str(each.to_dict())


def test_hashed_text_cannot_be_searched_for_other_classes(tmp_path):
    text = "I cannot decide between a refund and the option to cancel"
    ff.evaluate(actual=["refund"], predicted=[text], answers="find").save(tmp_path / "1.fourfold")
    ff.evaluate(actual=["cancel"], predicted=["cancel"], answers="find").save(tmp_path / "2.fourfold")
    with pytest.raises(ff.InputError, match="hashes"):
        ff.load(tmp_path / "*.fourfold")


def test_a_saved_result_takes_the_meaning_of_answers_that_it_hashed(tmp_path):
    rows = dict(actual=["ill", "well", "ill"], predicted=["ill", "Unclear", "sick"], labels=["ill", "well"])
    ff.evaluate(**rows).save(path := tmp_path / "rows.fourfold")
    assert table(ff.load(path, abstain="unclear", answers={"sick": "ill"})) == {("ill", "ill"): 2}


def test_codes_and_names_may_stand_in_either_column(evaluate):
    result = evaluate([0, 1, 2, 2], ["cat", "Dog", "2", "0"], labels=NAMES)
    assert table(result) == {("cat", "cat"): 1, ("dog", "dog"): 1, ("elk", "elk"): 1, ("elk", "cat"): 1}
    assert result.metric("recall", label=2).value == result.metric("recall", label="elk").value == 0.5


def test_codes_are_the_positions_of_an_arrays_columns_in_any_order():
    names = {"2": "elk", "0": "cat", "1": "dog"}
    result = ff.evaluate(actual=[0, 1, 2], score=np.eye(3), labels=names)
    assert (result.labels, result["accuracy"].value) == (["elk", "cat", "dog"], 1)
    assert table(ff.from_matrix(np.diag([1, 2, 3]), rows="actual", labels=names))["elk", "elk"] == 3
    several = ff.multilabel(actual=[[1, 0, 0], [1, 0, 1]], predicted=[[0], [0]], labels=names)
    assert several.metric("recall", label="cat").value == 1


def test_naming_codes_keeps_the_positive_class():
    names = {0: "well", 1: "ill"}
    assert ff.evaluate(actual=[0, 1], score=[0.2, 0.7], labels=names).positive == "ill"
    assert ff.from_counts(tp=3, fp=1, fn=2, tn=4, labels=names)["recall"].counts == (3, 5)
    assert (
        ff.evaluate(actual=[0, 1], predicted=[0, 1], labels={0: "positive", 1: "negative"}).positive
        == "positive"
    )
    assert ff.evaluate(actual=["well", "ill"], predicted=["ill", "ill"], labels=names).positive is None


@pytest.mark.parametrize(
    ("labels", "cause"),
    [({0: "a", 1: "b"}, "has 2 and no 0"), ({0: 1, 1: 2}, "answers="), ({0: "a", 1: "a"}, "twice")],
)
def test_names_that_would_hide_a_shift_are_refused(labels, cause):
    with pytest.raises(ff.InputError, match=cause):
        ff.evaluate(actual=[0, 1], predicted=[1, 2], labels=labels)


@pytest.mark.parametrize("average", ["macro", "micro", "weighted"])
@pytest.mark.parametrize("name", ["precision", "recall", "f1", "jaccard"])
def test_averages_without_the_background_are_scikit_learns_over_the_other_labels(name, average):
    rng = np.random.default_rng(1)
    actual = rng.choice(list("Oabc"), 600, p=[0.7, 0.15, 0.1, 0.05])
    predicted = np.where(rng.random(600) < 0.7, actual, rng.choice(list("Oabc"), 600))
    result = ff.evaluate(actual=actual, predicted=predicted, background="O")
    found = result.metric(name, average=average)
    expected = getattr(metrics, f"{name}_score")(actual, predicted, labels=list("abc"), average=average)
    assert found.low < found.value == pytest.approx(expected)
    assert 0.05 < found.high - found.low < 0.25
    assert result.explain(name, average=average).working is not None
    assert result["balanced_accuracy"].value == pytest.approx(
        metrics.balanced_accuracy_score(actual, predicted)
    )


@pytest.mark.parametrize("max_scores", [None, 1190])
@pytest.mark.parametrize("average", ["macro", "micro", "weighted"])
def test_the_background_is_out_of_the_averages_of_scores(average, max_scores):
    rng = np.random.default_rng(2)
    actual = rng.integers(3, size=400)
    scores = rng.dirichlet([1, 1, 1], 400) * 0.8 + 0.2 * np.eye(3)[actual] * (actual > 0)[:, None]
    result = ff.evaluate(actual=actual, score=scores, labels=[0, 1, 2], background=0, max_scores=max_scores)
    expected = metrics.roc_auc_score(np.eye(3)[actual][:, 1:], scores[:, 1:], average=average)
    assert result.metric("roc_auc", average=average).value == pytest.approx(
        expected, abs=1e-3 if max_scores else 1e-12
    )


def test_a_group_of_nothing_but_background_has_no_average():
    result = ff.evaluate(actual=list("OOab"), predicted=list("OOab"), by=[1, 1, 2, 2], background="O")
    assert "background" in result.groups[1].metric("f1", average="macro").reason
    assert result.collapse({"x": ["a", "b"]}).traits.classes.background == {0}


@pytest.mark.parametrize("word", ["NA", "N/A", "NaN", "null"])
def test_a_missing_value_in_both_columns_is_no_right_answer(word):
    rows = dict(actual=[word, "EU", "AS"], predicted=[word, "EU", "EU"])
    assert remedy_of(ff.evaluate, **rows) == {"na": "missing"}
    assert ff.evaluate(**rows, na="missing")["accuracy"].counts == (1, 2)


def test_the_word_none_in_both_columns_is_a_class():
    assert ff.evaluate(actual=["None", "mild"], predicted=["None", "None"]).labels == ["None", "mild"]


def test_a_scorer_scores_a_fold_that_the_rules_would_ask_about():
    from sklearn.dummy import DummyClassifier

    model = DummyClassifier(strategy="constant", constant=0).fit([[0]] * 3, [-1, 0, 1])
    assert scorer("accuracy")(model, [[0]] * 4, [-1, 0, 1, 0]) == 0.5
    fitted = ff.validate(DummyClassifier(), [[0]] * 30, [-1, 0, 1] * 10, method="cv", resamples=10)
    assert fitted.labels == [-1, 0, 1]
    assert ff.validate(DummyClassifier(), [[0]] * 30, [-1, 0, 1] * 10, resamples=10, ignore=-1).rows == (
        30,
        20,
    )


@pytest.mark.parametrize(
    ("actual", "predicted"),
    [
        ([["DET", "NOUN", "DET"], ["VERB"]], [["NOUN", "DET", "DET"], ["VERB"]]),
        ([["B-PER", "I-PER"]], [["I-PER", "B-PER"]]),
    ],
)
def test_a_tag_for_each_token_is_no_set_of_labels(actual, predicted):
    for entrance in ff.multilabel, ff.evaluate:
        with pytest.raises(ff.InputError, match="spans"):
            entrance(actual=actual, predicted=predicted)
    assert (
        ff.multilabel(actual=[*map(set, actual)], predicted=[*map(set, predicted)])["exact_match"].value == 1
    )


@pytest.mark.parametrize("holder", [list, np.array, lambda rows: pl.DataFrame(rows, orient="row")])
def test_rows_of_minus_one_and_one_are_an_indicator_matrix(holder):
    result = ff.multilabel(
        actual=holder([[1, -1, 1], [-1, 1, -1]]), predicted=holder([[1, 1, -1], [-1, 1, -1]])
    )
    assert result["hamming_loss"].value == pytest.approx(2 / 6)


def test_sets_of_zero_and_one_are_labels():
    result = ff.multilabel(actual=[{0, 1}, {0, 1}], predicted=[{0, 1}, {0, 1}])
    assert [each.counts for each in result.per_class("recall").values()] == [(2, 2), (2, 2)]


def test_a_printed_matrix_meets_the_same_rules():
    text = "actual,0,1,unsure\n0,80,10,10\n1,10,50,40\n255,3,3,0"
    assert remedy_of(ff.parse, text) == {"ignore": [255]}
    assert ff.parse(text, ignore=255, abstain="unsure")["answer_rate"].counts == (150, 200)
    assert ff.parse("actual,Y,N\nyes,80,10\nno,10,50", answers={"Y": "yes", "N": "no"})["tp"].value == 80
