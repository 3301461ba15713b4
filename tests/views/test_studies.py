"""The diagnostic, agreement and risk reports, in each format."""

import json
import pickle
import re

import numpy as np
import polars as pl
import pytest
from statsmodels.stats.inter_rater import cohens_kappa

import fourfold as ff
from tests.samples import EXAMPLES, labelled, scored, weights

RAPID = dict(
    actual="laboratory",
    predicted="line",
    positive="ill",
    answers={"strong": "ill", "faint": "ill", "absent": "well"},
    abstain="invalid",
)


def lines(text):
    return [re.split(r"\s{2,}", line.strip()) for line in text.splitlines()]


def row(text, name):
    return next(line[1:] for line in lines(text) if line[0] == name)


def saved(result, folder, extension, report):
    result.save(folder / f"report.{extension}", report=report)
    text = (folder / f"report.{extension}").read_text("utf-8")
    return re.sub(r"(?s)<(style|script type=\"module\").*?</(style|script)>", "", text)


def test_the_diagnostic_report_against_epir():
    """epiR 2.0.91: epi.tests(as.table(rbind(c(670, 202), c(74, 640))), method = "wilson")."""
    text = ff.from_counts(tp=670, fp=202, fn=74, tn=640).report("diagnostic")
    table = lines(text)[lines(text).index(["Reference standard"]) + 1 :][:3]
    assert table == [
        ["Test", "positive", "negative", "Total"],
        ["positive", "670", "202", "872"],
        ["negative", "74", "640", "714"],
    ]
    assert row(text, "Sensitivity") == ["90.1%", "87.7-92.0", "670/744"]
    assert row(text, "Specificity") == ["76.0%", "73.0-78.8", "640/842"]
    assert row(text, "Positive predictive value (PPV)")[:2] == ["76.8%", "73.9-79.5"]
    assert row(text, "Positive likelihood ratio (LR+)") == ["3.75", "3.32-4.24"]
    assert row(text, "Negative likelihood ratio (LR-)") == ["0.131", "0.105-0.163"]
    assert row(text, "Prevalence")[:2] == ["46.9%", "44.5-49.4"]
    assert row(text, "After a negative result") == ["10.4%", "8.3-12.8"]


@pytest.mark.parametrize("report", ["diagnostic", "agreement"])
@pytest.mark.parametrize("extension", ["txt", "md", "tex", "html"])
def test_no_format_speaks_of_a_model(report, extension, tmp_path):
    text = saved(ff.evaluate(EXAMPLES / "rapid_test.csv", **RAPID, by="site"), tmp_path, extension, report)
    assert not re.findall(r"(?i)model|classifier|mcc|rows read", text)
    assert ("Sensitivity" in text) == (report == "diagnostic")


def test_the_flow_counts_patients_and_observations():
    rows = [
        *[(1, "ill", "ill"), (1, "ill", "?"), (1, None, "ill")],
        *[(2, "well", "well"), (2, "well", "ill"), (3, "well", "?"), (3, "well", None)],
        *[(4, None, "well"), (5, "unknown", "well"), (6, "ill", "smudged")],
    ]
    frame = pl.DataFrame(rows, ["who", "actual", "predicted"], orient="row")
    result = ff.evaluate(frame, positive="ill", cluster="who", abstain="?", ignore="unknown", missing="drop")
    assert lines(result.report("diagnostic"))[3:14] == [
        ["Flow", "Patients", "Observations"],
        ["Read", "6", "10"],
        ["Excluded", "2", "4"],
        ["of those, for a value that was to be ignored", "1"],
        ["of those, for lacking a reference standard result", "2"],
        ["of those, for lacking a test result", "1"],
        ["Indeterminate results", "1", "2"],
        ["Analysed", "3", "4"],
        ["of those, with 'ill'", "2"],
        ["of those, without", "2"],
        ["of those, with no usable test result", "1"],
    ]


def test_a_tuned_threshold_has_whole_counts_beside_cross_fitted_rates():
    actual, score = scored()
    group = np.arange(400) % 2
    result = ff.evaluate(actual=actual, score=score, threshold="youden", by=group)
    text, found = result.report("diagnostic"), (score >= result.threshold) & (actual == 1)
    assert result["tp"] % 1
    assert row(text, "1")[0] == str(found.sum())
    value, _, same_data, counts = row(text, "Sensitivity")
    assert (value, counts) == (f"{result['recall']:.1%}", f"{found.sum()}/{actual.sum()}")
    assert same_data == f"{found.sum() / actual.sum():.1%}" != value
    assert ["0", "200", str(found[group == 0].sum())] in [line[:3] for line in lines(text)]


def test_weights_leave_the_counts_whole():
    actual, predicted = labelled(2)
    result = ff.evaluate(actual=actual, predicted=predicted, weight=weights())
    text = result.report("diagnostic")
    assert row(text, "Total")[-1] == "400"
    assert row(text, "Sensitivity")[0] == f"{result['recall']:.1%}"


@pytest.mark.parametrize(
    "more", [{}, {"prevalence": 0.02}, {"cluster": np.arange(400) // 4}, {"weight": weights()}]
)
@pytest.mark.parametrize("given", ["score", "lower", "words"])
def test_a_level_s_ratio_is_that_of_flagging_just_that_level(given, more):
    actual, score = scored()
    grade = np.digitize(score, [0.2, 0.4, 0.6])
    names = {"score": np.arange(4), "lower": 4 - np.arange(4), "words": np.array(["a", "b", "c", "d"])}[given]
    columns = {
        "score": dict(score=names[grade]),
        "lower": dict(score=names[grade], direction="lower"),
        "words": dict(predicted=names[grade], answers=dict(a=0, c=1, d=1), abstain="b"),
    }
    levels = ff.evaluate(actual=actual, **columns[given], **more).levels()
    assert [level.result for level in levels] == names[::-1].tolist()
    for level in levels:
        own = ff.evaluate(actual=actual, predicted=(names[grade] == level.result) * 1, **more)
        assert level.positives == actual[names[grade] == level.result].sum()
        for found, name in (level.likelihood_ratio, "lr+"), (level.probability, "ppv"):
            assert (found, found.low) == pytest.approx((own[name].value, own[name].low))


def test_levels_that_stand_for_no_class_make_no_table():
    result = ff.evaluate(
        actual=["yes"] * 3 + ["no"] * 3, predicted=["high", "high", "mid", "mid", "low", "low"]
    )
    text = result.report("diagnostic")
    assert row(text, "mid")[:2] == ["1", "1"]
    assert "Sensitivity" not in text
    assert "answers=" in text


def test_a_level_is_no_way_round_the_rule_on_private_answers(tmp_path):
    secret = "Mrs Example of 4 Example Road is positive, as far as I can tell"
    for answer, more in (secret, {}), ("Mrs Example", {"labels": ["no", "yes"]}):
        result = ff.evaluate(actual=["yes", "no", "yes"], predicted=["yes", "no", answer], **more)
        assert "(other)" in [level.result for level in result.levels()]
        assert "Example" not in saved(result, tmp_path, "json", "diagnostic")


def test_a_continuous_score_and_two_answers_have_no_levels():
    assert ff.evaluate(actual=[0, 0, 1, 1], score=[0.1, 0.4, 0.3, 0.9]).levels() == []
    assert ff.from_counts(tp=1, fp=2, fn=3, tn=4).levels() == []


def test_json_and_a_saved_result(tmp_path):
    result = ff.evaluate(EXAMPLES / "rapid_test.csv", **RAPID)
    document = json.loads(saved(result, tmp_path, "json", "diagnostic"))
    assert document["flow"]["analysed"] == {"rows": 725, "clusters": None}
    assert document["levels"][0]["likelihood_ratio"]["value"] == pytest.approx(106 / 154 / (2 / 587))
    assert sum(document["natural_frequencies"].values()) == 2000
    assert document["methods"] == result.report("diagnostic").methods
    result.save(tmp_path / "study.fourfold")
    assert ff.load(tmp_path / "study.fourfold").report("diagnostic") == result.report("diagnostic")


def test_agreement_against_epir():
    """epiR 2.0.91: epi.kappa(as.table(rbind(c(19, 10), c(6, 256)))) gives 0.945017 and 0.673584."""
    text = ff.from_counts(tp=19, fp=10, fn=6, tn=256).report("agreement")
    expected = {
        "Overall agreement": "94.5%",
        "Cohen's kappa": "0.674",
        "Positive agreement": f"{38 / 54:.1%}",
        "Negative agreement": f"{512 / 528:.1%}",
        "Positive percent agreement (PPA)": "76.0%",
        "Negative percent agreement (NPA)": f"{256 / 266:.1%}",
    }
    assert {name: row(text, name)[0] for name in expected} == expected
    assert row(text, "Symmetry of the disagreements") == ["McNemar's", "0.4533"]
    assert "weighted" not in text


def test_agreement_says_who_rates_higher():
    frame = pl.DataFrame({"ann": [1, 1, 0, 0], "bo": [1, 0, 1, 0], "n": [20, 1, 15, 30]})
    result = ff.evaluate(frame, actual="ann", predicted="bo")
    assert "more often from 'bo' than from 'ann'" in " ".join(result.report("agreement").split())
    assert result["negative_agreement"].low == result["f1[0]"].low


@pytest.mark.parametrize("grades", [[1, 2, 4, 5], [5, 4, 2, 1], [0, 0.5, 1, 3]])
@pytest.mark.parametrize("weighting", ["linear", "quadratic"])
def test_a_scale_with_gaps_is_spaced_by_its_values(grades, weighting):
    first, second = labelled(4)
    table = np.asarray(ff.evaluate(actual=first, predicted=second).matrix)
    expected = cohens_kappa(table, weights=np.array(grades, float), wt=weighting)
    columns = dict(actual=np.take(grades, first), predicted=np.take(grades, second))
    for result in ff.evaluate(**columns), ff.from_matrix(table, rows="actual", labels=grades):
        kappa = result.metric("kappa", weighting=weighting)
        assert kappa == pytest.approx(expected.kappa)
        assert (kappa.low, kappa.high) == pytest.approx((expected.kappa_low, expected.kappa_upp), abs=0.01)
        assert (
            row(result.report("agreement"), f"{weighting.capitalize()} weighted kappa")[0] == f"{kappa:.3f}"
        )
    named = ff.evaluate(**columns, labels=dict(zip(grades, "abcd", strict=True)))
    assert named.metric("kappa", weighting=weighting) == pytest.approx(
        cohens_kappa(table, wt=weighting).kappa
    )


def test_the_risk_report(tmp_path):
    actual, score = scored(3000)
    result = ff.evaluate(actual=actual, score=score)
    text = result.report("risk")
    assert row(text, "Calibration slope")[0] == f"{result['calibration_slope']:.2f}"
    assert "the risks are too high. The highest and lowest are too moderate." in " ".join(text.split())
    assert "Sensitivity" not in text
    assert "Sensitivity" in ff.evaluate(actual=actual, score=score, threshold=0.2).report("risk")
    assert len(json.loads(saved(result, tmp_path, "json", "risk"))["calibration"]) == 10


def test_two_tests_are_compared_in_the_study_s_metrics(tmp_path):
    actual, score = scored()
    tests = ff.compare(actual=actual, predicted={"a": score > 0.3, "b": score > 0.6})
    for text in (
        tests.report("diagnostic"),
        saved(tests, tmp_path, "html", "diagnostic").replace("&#39;", "'"),
    ):
        assert "Sensitivity: 'b' is worse than 'a'" in text
        assert "Specificity: 'b' is better than 'a'" in text


@pytest.mark.parametrize("report", [None, "diagnostic", "agreement"])
def test_metrics_are_the_columns_of_the_table_of_groups(report):
    actual, predicted = labelled(2)
    result = ff.evaluate(actual=actual, predicted=predicted, by=np.where(np.arange(400) % 2, "x", "y"))
    text, own = result.report(report, metrics=["mcc", "fbeta[beta=0.5]"]), result.groups["x"]
    assert row(text, "Group")[1:] == ["MCC", "F-beta, beta=0.5"]
    assert [cell.split()[0] for cell in row(text, "x")[1:]] == [
        f"{own[m]:.3f}" for m in ("mcc", "fbeta[beta=0.5]")
    ]


def test_metrics_govern_the_groups_of_other_results():
    actual, predicted = labelled(3)
    by = np.where(np.arange(400) % 2, "x", "y")
    assert row(ff.evaluate(actual=actual, predicted=predicted, by=by).report(metrics="f1"), "Group")[1:] == [
        "F1, macro"
    ]
    sets = ff.multilabel(actual=np.eye(3)[actual], predicted=np.eye(3)[predicted], by=by)
    assert row(sets.report(metrics="hamming_loss"), "Group")[1:] == ["Hamming loss"]
    models = ff.compare(actual=actual, predicted={"a": predicted, "b": predicted[::-1]}, by=by)
    assert re.findall(r"(.*) by group", models.report(metrics="mcc")) == ["MCC"]


def test_refusals():
    three, two = ff.evaluate(actual=[0, 1, 2], predicted=[0, 1, 1]), ff.from_counts(tp=1, fp=2, fn=3, tn=4)
    for result, report, words in [
        (three, "diagnostic", "positive="),
        (two, "risk", "score="),
        (two, "stard", "'diagnostic'"),
        (ff.multilabel(actual=[{1}, {2}], predicted=[{1}, {1}]), "agreement", "one class each"),
    ]:
        with pytest.raises(ff.InputError, match=words):
            result.report(report)


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *[("PPA", "recall"), ("NPA", "specificity"), ("producer's accuracy", "recall")],
        *[("User’s accuracy", "precision"), ("overall accuracy", "accuracy"), ("commission error", "fdr")],
    ],
)
def test_other_fields_names(name, meant):
    assert ff.explain(name).metric.name == meant


def test_a_column_of_groups_keeps_the_class_and_the_interval_that_were_asked_for():
    actual, predicted = (np.take(["a, b", "c", "d"], each) for each in labelled(3))
    result = ff.evaluate(actual=actual, predicted=predicted, by=np.where(np.arange(400) % 2, "x", "y"))
    own = result.groups["x"]["recall[a, b,interval=exact]"]
    shown = row(result.report(metrics="recall[a, b,interval=exact]"), "x")[1]
    assert shown == f"{own:.1%} ({100 * own.low:.1f}-{100 * own.high:.1f})"


def test_a_report_is_text_that_a_notebook_shows_as_tables():
    report = ff.from_counts(tp=1, fp=2, fn=3, tn=4, positive="<b>").report("diagnostic")
    assert repr(report) == report == pickle.loads(pickle.dumps(report))
    assert "Reference standard</th>" in report._repr_html_()
    assert "<b>" not in report._repr_html_()
