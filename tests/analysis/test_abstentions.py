"""`abstain=`: a result is that of the answered rows, with the share answered beside it."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

import fourfold as ff
from tests.splits import flattened, sample
from tests.views.test_html import Page

OPTIONS = dict(actual="sick", abstain="unsure")


def rows(size=400, seed=0):
    rng, table = np.random.default_rng(seed), sample(size, seed)
    answers = {
        name: pl.when((pl.col(score) - 0.5).abs() < band)
        .then(pl.lit("unsure"))
        .otherwise((pl.col(score) > 0.5).cast(int).cast(str))
        for name, score, band in (("first", "risk", 0.1), ("second", "rival", 0.2))
    }
    return table.with_columns(
        pl.col("sick").cast(str), **answers, ward=rng.integers(40, size=size), part=np.arange(size) % 4
    )


def estimates(result):
    records = result.to_dict()["metrics"]
    return flattened([each for each in records if each["name"] != "answer_rate"])


@pytest.mark.parametrize(
    "more",
    [
        {},
        dict(score="risk", by="site"),
        dict(count="times", cost={"fn": 5, "fp": 1}),
        dict(cluster="ward", weight="mass"),
        dict(fold="part"),
    ],
    ids=list,
)
def test_every_estimate_is_that_of_the_answered_rows(more, tmp_path):
    table = rows()
    result = ff.evaluate(table, **OPTIONS, predicted="first", **more)
    answered = ff.evaluate(
        table.filter(pl.col("first") != "unsure"), actual="sick", predicted="first", **more
    )
    as_wrong = ff.evaluate(table, actual="sick", predicted="first", **more)
    result.save(tmp_path / "r.fourfold")
    for each in result, ff.load(tmp_path / "r.fourfold"):
        assert estimates(each) == pytest.approx(estimates(answered))
        assert each.rows == (as_wrong.rows.read, answered.rows.used)
        assert each["answer_rate"].value == pytest.approx(1 - as_wrong["invalid_rate"].value)
        assert np.allclose(each.abstentions_as_wrong.matrix, as_wrong.matrix)
    result.save(tmp_path / "r.html")
    assert "Abstentions wrong" in (tmp_path / "r.html").read_text("utf-8")


def test_the_report_shows_each_rate_both_ways():
    cells = dict(
        actual=["ill"] * 3 + ["well"] * 3, predicted=["ill", "well", "?"] * 2, count=[60, 15, 25, 5, 45, 50]
    )
    result = ff.evaluate(**cells, positive="ill", abstain="?")
    lines = {line.split()[0]: line.split() for line in str(result).splitlines() if line}
    assert {"80.0%", "60.0%"} <= {*lines["Recall"]}
    assert {"90.0%", "45.0%"} <= {*lines["Specificity"]}
    wilson = binomtest(125, 200).proportion_ci(method="wilson")
    assert (result["answer_rate"].low, result["answer_rate"].high) == pytest.approx(wilson)
    assert result.check("answer_rate >= 0.6")


def test_at_another_prevalence_each_class_is_answered_as_often_as_in_the_sample():
    cells = dict(actual=[1] * 3 + [0] * 3, predicted=[1, 0, 9] * 2, count=[60, 15, 25, 5, 45, 50])
    result = ff.evaluate(**cells, abstain=9, prevalence=0.1)
    assert result["precision"].value == pytest.approx(0.1 * 0.6 / (0.1 * 0.6 + 0.9 * 0.05))
    assert result["answer_rate"].value == pytest.approx(0.1 * 0.75 + 0.9 * 0.5)
    assert result.prevalence[1] == pytest.approx(0.1)


def test_an_abstention_counts_towards_its_stratums_sample():
    cells = dict(actual=[1, 1, 1, 0], predicted=[1, 9, 0, 0], strata=list("aabb"), count=[10] * 4)
    result = ff.evaluate(**cells, abstain=9, sizes={"a": 100, "b": 1000})
    assert np.asarray(result.matrix).tolist() == [[500, 0], [500, 50]]
    assert result.class_sizes()["size"].to_list() == pytest.approx([500, 600])


def test_a_row_that_is_not_answered_needs_no_score():
    given = dict(actual=[0, 1, 1, 0], predicted=[0, 1, None, 1], abstain=[None])
    for missing in None, "drop":
        result = ff.evaluate(**given, confidence=[0.9, 0.8, None, 0.6], missing=missing)
        assert (result["answer_rate"].value, result["roc_auc"].value) == (0.75, 1)
        assert result["brier"].value == pytest.approx((0.01 + 0.04 + 0.36) / 3)
    with pytest.raises(ff.InputError, match="missing score in row 0"):
        ff.evaluate(**given, score=[None, 0.8, None, 0.6])


def test_a_group_without_any_answer_is_kept(tmp_path):
    table = rows().with_columns(first=pl.when(site="north").then(pl.lit("unsure")).otherwise("first"))
    result = ff.evaluate(table, **OPTIONS, predicted="first", score="risk", by="site")
    north = result.groups["north"]
    assert (north["answer_rate"].value, north.rows.used) == (0, 0)
    assert result.groups["south"].rows.used == result.rows.used
    assert "No row was answered" in north["recall"].reason
    assert "Share answered" in str(north)
    both = ff.compare(table, **OPTIONS, predicted=["second", "first"], by="site")
    assert np.isnan(both.groups["north"].difference("accuracy").value)
    for each in result, both:
        for extension in "html", "json", "md":
            each.save(tmp_path / f"report.{extension}")


def test_examples_tell_abstentions_from_mistakes():
    table = rows()
    result = ff.evaluate(table, **OPTIONS, predicted="first", score="risk")
    unsure = table.filter(first="unsure")
    assert len(result.examples()) == result["error_rate"].counts[0]
    assert result.examples(predicted="unsure")["risk"].to_list() == unsure["risk"].to_list()
    assert len(result.examples(actual=1, predicted=0)) == result.matrix["1", "0"]


def test_collapsing_keeps_the_abstentions():
    result = ff.evaluate(actual=list("abcc"), predicted=list("bb?c"), abstain="?").collapse({"x": ["a", "b"]})
    assert (result["accuracy"].value, result["answer_rate"].value) == (1, 0.75)


@pytest.mark.parametrize(
    "more", [{}, dict(cluster="ward"), dict(prevalence=0.2), dict(fold="part")], ids=list
)
def test_each_model_of_a_comparison_is_judged_on_the_rows_that_it_answered(more, tmp_path):
    table, scores = rows(), {"first": "risk", "second": "rival"}
    both = ff.compare(table, **OPTIONS, predicted=list(scores), score=list(scores.values()), **more)
    for name, score in scores.items():
        alone = ff.evaluate(table, **OPTIONS, predicted=name, score=score, **more)
        assert estimates(both[name]) == pytest.approx(estimates(alone))
        assert both[name].rows == alone.rows
    for difference in both.every_difference():
        assert (
            difference.name == "invalid_rate"
            or difference.low <= difference.value <= difference.high
            or difference.reason
        )
    assert both.difference("answer_rate").outcome == "worse"
    assert len(both.examples("broken")) == sum(each.broken for each in both.changes())
    both.save(tmp_path / "both.html")


@pytest.mark.parametrize("name", ["accuracy", "f1", "roc_auc"])
def test_paired_intervals_hold_their_level_where_models_answer_different_rows(name):
    """The two models are equally good, and share most of their noise."""
    rng, outcomes, widths = np.random.default_rng(5), [], []
    for _ in range(300):
        actual = rng.integers(2, size=300)
        shared = rng.normal(1.6 * actual - 0.8)
        scores = {model: shared + rng.normal(0, 0.4, 300) for model in "ab"}
        answers = {model: np.where(np.abs(own) < 0.4, 9, own > 0) for model, own in scores.items()}
        both = ff.compare(actual=actual, predicted=answers, score=scores, abstain=9)
        difference, (first, second) = both.difference(name), (each[name] for each in both.values())
        outcomes.append(difference.outcome)
        widths.append(
            (difference.high - difference.low) / np.hypot(first.high - first.low, second.high - second.low)
        )
    assert 0.92 < outcomes.count("cannot tell") / 300 < 0.985
    assert np.mean(widths) < 0.7  # against intervals that pass over the pairing


def test_the_code_in_a_report_repeats_a_comparison_of_answers_with_a_score(tmp_path):
    data = rows().with_columns(id=1)
    both = ff.compare(data, **OPTIONS, predicted={"first": "first"}, score={"risk": "risk"}, cluster=False)
    both.save(tmp_path / "report.html")
    code = Page((tmp_path / "report.html").read_text("utf-8")).code[0]
    exec(code.rpartition("result.save")[0], found := {"data": data})
    assert str(found["result"]) == str(both)
