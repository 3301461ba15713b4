"""Scores for rows with several labels: their forms, their metrics, and thresholds on them."""

import json
import math
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit
from sklearn import metrics

import fourfold as ff

LABELS = ["art", "law", "sea", "tax"]
AVERAGES = ("macro", "weighted", "micro")
PEERS = {"roc_auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}
ASKED = [("exact_match", {}), ("f1", {"average": "macro"}), ("recall", {"label": "law"})]
ASKED += [("average_precision", {"average": how}) for how in (*AVERAGES, "samples")]
ASKED += [("roc_auc", {"label": "tax"}), ("brier", {"label": "art"})]


def drawn(rows=240, seed=0, digits=None):
    rng = np.random.default_rng(seed)
    truth = rng.random((rows, 4)) < [0.5, 0.3, 0.2, 0.1]
    score = expit(rng.normal(2 * truth - 1.5))
    return truth, score if digits is None else score.round(digits)


TRUTH, SCORE = drawn()
ROWS = np.arange(len(TRUTH))
DESIGNS = {
    "plain": {},
    "weight": {"weight": 1 + ROWS % 3},
    "cluster": {"cluster": ROWS % 40},
    "all": {"weight": 1 + ROWS % 3, "cluster": ROWS % 40, "by": ROWS % 2},
}
each_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)


def as_lists(truth):
    return [[label for label, has in zip(LABELS, row, strict=True) if has] for row in truth]


def by_name(table, prefix="", order=LABELS):
    return {prefix + label: table[:, LABELS.index(label)] for label in order}


def evaluated(score=SCORE, **options):
    return ff.multilabel(actual=TRUTH, score=score, labels=LABELS, **options)


def triple(estimate):
    return [estimate.value, estimate.low, estimate.high]


def agree(one, other, asked=ASKED):
    first, second = ([triple(each.metric(name, **how)) for name, how in asked] for each in (one, other))
    return np.allclose(first, second, rtol=1e-9, atol=0)


# Values and intervals


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("digits", [1, None])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", PEERS)
def test_values_equal_scikit_learns(name, weighted, digits, seed):
    truth, score = drawn(150, seed, digits)
    weight = np.random.default_rng(seed).integers(0, 4, 150) / 2 if weighted else None
    result, peer = ff.multilabel(actual=truth, score=score, weight=weight), PEERS[name]
    for how in AVERAGES:
        expected = peer(truth, score, average=how, sample_weight=weight)
        assert result.metric(name, average=how).value == pytest.approx(expected)
    each = [estimate.value for estimate in result.per_label(name).values()]
    assert each == pytest.approx(peer(truth, score, average=None, sample_weight=weight))
    kept = truth.any(axis=1) & ~(truth.all(axis=1) & (name == "roc_auc"))
    expected = peer(
        truth[kept], score[kept], average="samples", sample_weight=weight[kept] if weighted else None
    )
    assert result.metric(name, average="samples").value == pytest.approx(expected)
    f1 = metrics.f1_score(truth, score >= 0.5, average="macro", sample_weight=weight)
    assert result.metric("f1", average="macro").value == pytest.approx(f1)


@each_design
@pytest.mark.parametrize("name", [*PEERS, "pr_auc", "ks", "brier", "log_loss", "calibration_error"])
def test_one_label_is_a_two_class_evaluation(name, design):
    alone = ff.evaluate(actual=TRUTH[:, 1], score=SCORE[:, 1], **design)
    result = evaluated(**design)
    assert triple(result.metric(name, label="law")) == pytest.approx(triple(alone[name]), nan_ok=True)
    chance = result.explain(name, label="law").chance
    assert chance == pytest.approx(alone.explain(name).chance, nan_ok=True)


@each_design
@pytest.mark.parametrize("kind", ["roc", "pr", "calibration", "thresholds"])
def test_a_labels_curve_is_that_of_two_classes(kind, design):
    alone = ff.evaluate(actual=TRUTH[:, 1], score=SCORE[:, 1], **design).curve(kind)
    np.testing.assert_allclose(evaluated(**design).curve(kind, label="law").to_numpy(), alone.to_numpy())


@pytest.mark.parametrize("how", [*AVERAGES, "samples"])
@pytest.mark.parametrize("name", PEERS)
def test_intervals_are_as_wide_as_the_jackknife_over_rows_says(name, how):
    without = [
        ff.multilabel(actual=TRUTH[row != ROWS], score=SCORE[row != ROWS]).metric(name, average=how).value
        for row in ROWS
    ]
    estimate, error = evaluated().metric(name, average=how), np.std(without) * math.sqrt(len(ROWS) - 1)
    assert estimate.high - estimate.low == pytest.approx(2 * 1.97 * error, rel=0.06)


def test_labels_with_one_positive_each_add_to_the_spread():
    score = np.random.default_rng(0).random((40, 40))
    result = ff.multilabel(actual=np.eye(40), score=score)
    each = [estimate.value for estimate in result.per_label("roc_auc").values()]
    macro = result.metric("roc_auc", average="macro")
    assert macro.high - macro.low > 3.9 * np.std(each) / math.sqrt(40)


@pytest.mark.parametrize("how", AVERAGES)
def test_copies_of_a_label_or_of_a_row_add_no_certainty(how):
    def width(**data):
        estimate = ff.multilabel(**data).metric("roc_auc", average=how)
        return estimate.high - estimate.low

    once = width(actual=TRUTH, score=SCORE)
    assert width(actual=np.tile(TRUTH, 5), score=np.tile(SCORE, 5)) == pytest.approx(once)
    thrice = ROWS.repeat(3)
    assert width(actual=TRUTH[thrice], score=SCORE[thrice], cluster=thrice) == pytest.approx(once, rel=0.01)


def test_averages_say_which_labels_they_pass_over():
    truth = TRUTH.copy()
    truth[:, 2], truth[:, 3] = False, True
    result = ff.multilabel(actual=truth, score=SCORE, labels=LABELS)
    assert result.metric("roc_auc", label="sea").reason == "No row is actually 'sea'."
    assert result.metric("roc_auc", label="tax").reason == "Every row is actually 'tax'."
    for name, kept in ("roc_auc", [0, 1]), ("average_precision", [0, 1, 3]):
        estimate = result.metric(name, average="macro")
        assert estimate.low < estimate.value == pytest.approx(PEERS[name](truth[:, kept], SCORE[:, kept]))
    assert "never actual: 'sea'. The macro and weighted" in " ".join(result.notes)
    assert "in every row: 'tax'" in " ".join(result.notes)
    tuned = ff.multilabel(actual=truth, score=SCORE, labels=LABELS, threshold="f1")
    assert (tuned.thresholds["sea"], tuned.thresholds["tax"]) == (math.inf, -math.inf)
    assert "never" in repr(tuned)


def test_no_actual_label_leaves_every_average_undefined():
    result = ff.multilabel(actual=np.zeros((5, 4), int), score=SCORE[:5])
    for how in result.averages:
        estimate = result.metric("average_precision", average=how)
        assert math.isnan(estimate.value)
        assert "label" in estimate.reason
    assert "undefined" in repr(result)


# Input


@pytest.mark.parametrize(
    "data",
    [
        {"actual": TRUTH.tolist(), "score": SCORE.tolist(), "labels": LABELS},
        {"actual": as_lists(TRUTH), "score": SCORE, "labels": LABELS},
        {"actual": as_lists(TRUTH), "score": by_name(SCORE, "p_", LABELS[::-1])},
        {"actual": [";".join(row) for row in as_lists(TRUTH)], "score": pl.DataFrame(by_name(SCORE))},
        {"actual": TRUTH, "score": pd.DataFrame(by_name(SCORE))},
        {"actual": pd.DataFrame(by_name(TRUTH)), "score": pd.DataFrame(SCORE)},
        {"actual": by_name(TRUTH, "true_"), "score": by_name(SCORE, "p_", LABELS[::-1])},
        {"actual": TRUTH, "score": pl.Series(SCORE.tolist()), "labels": LABELS},
        {"actual": TRUTH, "score": pd.Series(list(SCORE)), "labels": LABELS},
        {
            "actual": [{*np.flatnonzero(row)} for row in TRUTH],
            "score": SCORE,
            "labels": dict(enumerate(LABELS)),
        },
        {"actual": as_lists(TRUTH), "score": SCORE[:, ::-1], "answers": dict(enumerate(LABELS[::-1]))},
        {"data": {"t": as_lists(TRUTH), "p": SCORE.tolist()}, "actual": "t", "score": "p", "labels": LABELS},
        {"data": by_name(TRUTH, "y_") | by_name(SCORE, "y_p_"), "actual": "y_*", "score": "y_p_*"},
        {"actual": TRUTH, "score": np.log(SCORE / (1 - SCORE)), "labels": LABELS, "logits": True},
    ],
)
def test_every_form_gives_the_same(data):
    assert agree(ff.multilabel(**data), evaluated())


@pytest.mark.parametrize("form", ["csv", "parquet", "ndjson"])
def test_files_bind_their_columns_by_name(form, tmp_path):
    for part, order in enumerate([LABELS, LABELS[::-1]]):
        frame = pl.DataFrame(by_name(TRUTH * 1, "true_") | by_name(SCORE, "p_", order))[part::2]
        getattr(frame, f"write_{form}")(tmp_path / f"{part}.{form}")
    assert agree(ff.multilabel(str(tmp_path / f"*.{form}"), actual="true_*", score="p_*"), evaluated())


@pytest.mark.parametrize("form", ["csv", "parquet", "jsonl"])
def test_a_files_column_may_hold_lists_of_scores(form, tmp_path):
    frame, path = pd.DataFrame({"actual": as_lists(TRUTH), "score": SCORE.tolist()}), tmp_path / f"a.{form}"
    if form == "jsonl":
        frame.to_json(path, orient="records", lines=True, double_precision=15)
    else:
        getattr(frame, f"to_{form}")(path, index=False)
    assert agree(ff.multilabel(path, score="score", labels=LABELS), evaluated())


def test_records_of_scores_name_their_labels(tmp_path):
    records = [
        {"actual": own, "p": dict(zip(LABELS, row, strict=True))}
        for own, row in zip(as_lists(TRUTH), SCORE.tolist(), strict=True)
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert agree(ff.multilabel(tmp_path / "a.jsonl", score="p"), evaluated())
    listed = [[{"label": k, "score": v} for k, v in record["p"].items()] for record in records]
    assert agree(ff.multilabel(actual=as_lists(TRUTH), score=listed), evaluated())


def test_numbered_labels_stay_numbers():
    result = ff.multilabel(actual=[[0], [2], [0, 2]], score=SCORE[:3])
    assert result.labels == [0, 1, 2, 3]
    assert ff.multilabel(actual=[[0, 1]], score=SCORE[:1]).shares == {0: 1, 1: 1, 2: 0, 3: 0}


def test_an_empty_batch_adds_nothing():
    total = ff.Accumulator(task="multilabel", labels=LABELS)
    for rows in ROWS[:0], ROWS, ROWS[:0]:
        total.update(actual=TRUTH[rows], score=SCORE[rows])
    assert agree(total.result(), evaluated())


def test_the_callers_scores_may_change_afterwards():
    score = SCORE.copy()
    result = evaluated(score)
    score[:] = 0
    assert agree(result, evaluated())


WITH_GAP = np.where((ROWS == 7)[:, None] & (np.arange(4) == 1), np.nan, SCORE)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"score": WITH_GAP, "labels": LABELS}, "first for 'law' in row 7"),
        ({"score": WITH_GAP, "missing": "empty"}, 'missing="drop"'),
        ({"score": SCORE[:, 0]}, "each row and label"),
        ({"score": SCORE[:, :, None]}, "each row and label"),
        ({"score": SCORE[:, :3]}, "widths differ"),
        ({"score": SCORE[1:]}, "lengths differ"),
        ({"score": [[0.1, 0.2], [0.3]]}, "as many in each row"),
        ({"actual": as_lists(TRUTH)}, "no column for 'art'.*labels="),
        ({"actual": as_lists(TRUTH), "score": by_name(SCORE, order=LABELS[1:])}, "no column for 'art'"),
        ({"actual": by_name(TRUTH), "score": by_name(SCORE, order=LABELS[1:])}, "different columns"),
        ({"actual": [["art"]] * 240, "score": by_name(SCORE), "labels": LABELS[:3]}, "'tax', which is not"),
        ({"predicted": TRUTH, "threshold": 0.3}, "does not go with `predicted=`"),
        ({"predicted": SCORE, "score": None}, "`score=`"),
        ({"predicted": TRUTH, "score": None, "logits": True}, "`score=`"),
        ({"threshold": "top"}, "one class"),
        ({"threshold": "roc_auc"}, "cannot be chosen"),
        ({"threshold": "precision>=1", "score": np.zeros((240, 4))}, "For the label 0: No threshold"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ff.InputError, match=cause):
        ff.multilabel(**{"actual": TRUTH, "score": SCORE} | options)


@pytest.mark.parametrize("option", [{"direction": "lower"}, {"max_scores": 10_000}, {"positive": 1}])
def test_options_for_other_data_are_refused(option, tmp_path):
    evaluated().save(tmp_path / "a.fourfold")
    with pytest.raises(ff.InputError, match="does not take"):
        ff.load(tmp_path / "a.fourfold", **option)
    with pytest.raises(ff.InputError, match="do not apply"):
        ff.Accumulator(task="multilabel", **option)


def test_tags_of_tokens_are_sent_to_spans():
    with pytest.raises(ff.InputError, match=r"`ff\.spans` or `fourfold spans`"):
        ff.multilabel(actual=[["B-PER", "I-PER"]], predicted=[["I-PER", "B-PER"]])


def test_rows_without_a_score_can_be_dropped():
    result = evaluated(WITH_GAP, missing="drop")
    assert agree(result, ff.multilabel(actual=TRUTH[ROWS != 7], score=SCORE[ROWS != 7], labels=LABELS))
    assert result.rows == (240, 239)


# Answers


def test_a_threshold_is_compared_in_the_scores_own_precision():
    result = ff.multilabel(actual=np.eye(2), score=np.float32([[0.7, 0.69], [0.1, 0.7]]), threshold=0.7)
    assert result["exact_match"].value == 1
    assert result.thresholds == {0: 0.7, 1: 0.7}


def test_scores_that_are_no_probabilities_only_rank(tmp_path):
    result = evaluated(10 * SCORE - 3, by=ROWS % 2)
    assert triple(result.metric("roc_auc", average="micro")) == triple(
        evaluated().metric("roc_auc", average="micro")
    )
    assert "`logits=True`" in result["exact_match"].reason
    assert "not probabilities" in result.metric("brier", label="art").reason
    with pytest.raises(ff.InputError, match="`threshold=`"):
        result.table("art")
    assert "undefined" not in repr(result)
    assert {each["name"] for each in result.to_dict()["metrics"]}.isdisjoint({"f1", "exact_match"})
    result.save(tmp_path / "a.html")
    assert (evaluated(10 * SCORE - 3, threshold=2).tables == evaluated().tables).all()


def test_predictions_beside_scores_are_the_answers():
    predicted = [[*row, "stray"] for row in as_lists(SCORE > 0.8)]
    result = ff.multilabel(actual=as_lists(TRUTH), predicted=predicted, score=by_name(SCORE))
    assert (result.tables[:4] == evaluated(threshold=0.8).tables).all()
    assert result.thresholds == {}
    assert result.metric("roc_auc", average="macro").value == pytest.approx(PEERS["roc_auc"](TRUTH, SCORE))
    assert "no score" in result.metric("roc_auc", label="stray").reason
    assert "stray" in repr(result)
    assert result.to_dict()["labels"][-1] == "stray"


@each_design
@pytest.mark.parametrize("digits", [1, None])
@pytest.mark.parametrize("goal", ["f1", "youden", "recall>=0.9"])
def test_each_label_is_tuned_as_two_classes_are(goal, digits, design):
    score = drawn(digits=digits)[1]
    result = evaluated(score, threshold=goal, **design)
    for at, label in enumerate(LABELS):
        alone = ff.evaluate(actual=TRUTH[:, at], score=score[:, at], threshold=goal, **design)
        assert result.thresholds[label] == alone.threshold
        assert result.threshold_ranges[label] == alone.threshold_range
        np.testing.assert_allclose(result.same_data.tables[at], np.asarray(alone.same_data.matrix))
        if "weight" not in design:
            np.testing.assert_allclose(result.tables[at], np.asarray(alone.matrix), atol=0.5 + 1e-9)


def test_tuning_finds_no_skill_in_noise():
    rng = np.random.default_rng(0)
    result = ff.multilabel(actual=rng.random((60, 60)) < 0.3, score=rng.random((60, 60)), threshold="youden")
    honest, flattering = (each.metric("informedness", average="macro") for each in (result, result.same_data))
    assert honest.low < 0 < honest.high < flattering.low


# The common road


@each_design
@pytest.mark.parametrize("threshold", [None, "f1"])
def test_order_batches_saving_and_pickling_change_no_number(threshold, design, tmp_path):
    score = drawn(digits=1)[1]
    whole = ff.multilabel(actual=as_lists(TRUTH), score=by_name(score), threshold=threshold, **design)
    # Sorted by their labels, so that the first batch lacks some.
    batches = np.split(np.lexsort(TRUTH.T), [10, 100])
    total, results = ff.Accumulator(task="multilabel", threshold=threshold), []
    for rows, order in zip(batches, [LABELS, LABELS[::-1], LABELS], strict=True):
        data = {"actual": as_lists(TRUTH[rows]), "score": by_name(score[rows], order=order)}
        data |= {name: column[rows] for name, column in design.items()}
        total.update(**data)
        results.append(ff.multilabel(**data, threshold=threshold))
    whole.save(tmp_path / "whole.fourfold")
    total.save(tmp_path / "total.fourfold")
    assert (tmp_path / "whole.fourfold").read_bytes() == (tmp_path / "total.fourfold").read_bytes()
    loaded = ff.load(tmp_path / "whole.fourfold")
    for same in sum(results), total.result(), loaded, pickle.loads(pickle.dumps(whole)):
        assert agree(same, whole, [*ASKED, ("ks", {"average": "macro"})])
        assert same.thresholds == whole.thresholds
        assert all(agree(same.groups[name], whole.groups[name]) for name in whole.groups)


def test_a_saved_result_takes_another_threshold(tmp_path):
    evaluated().save(tmp_path / "a.fourfold")
    for threshold in 0.3, "f1":
        assert agree(ff.load(tmp_path / "a.fourfold", threshold=threshold), evaluated(threshold=threshold))
    evaluated(predicted=TRUTH).save(tmp_path / "b.fourfold")
    with pytest.raises(ff.InputError, match="saved with its predictions"):
        ff.load(tmp_path / "b.fourfold", threshold=0.3)


def test_rows_with_other_scores_are_not_added():
    with pytest.raises(ff.InputError, match="scores for"):
        ff.multilabel(actual=TRUTH, score=SCORE) + ff.multilabel(actual=TRUTH[:, :3], score=SCORE[:, :3])
    with pytest.raises(ff.InputError, match="differ in having"):
        evaluated() + ff.multilabel(actual=TRUTH, predicted=TRUTH, labels=LABELS)


def test_a_group_is_its_own_rows():
    alone = ff.multilabel(actual=TRUTH[1::2], score=SCORE[1::2], labels=LABELS)
    assert agree(evaluated(by=ROWS % 2).groups[1], alone)


def test_gates_and_explanations():
    result = evaluated()
    assert result.check("average_precision[macro].low > 0.5", "roc_auc[law] > 0.8")
    assert not result.check("roc_auc[samples] > 0.99")
    assert result.explain("average_precision").chance == pytest.approx(TRUTH.mean())
    for how in result.averages:
        assert f"ROC AUC, {how}" in repr(result.explain("roc_auc", average=how))


@pytest.mark.parametrize("form", ["txt", "md", "json", "csv", "html"])
def test_reports_hold_the_scores_and_the_thresholds(form, tmp_path):
    result = evaluated(SCORE.round(3), threshold="f1", by=ROWS % 2)
    result.save(tmp_path / f"a.{form}")
    text = (tmp_path / f"a.{form}").read_text(encoding="utf-8")
    assert "average precision" in text.lower().replace("_", " ")
    assert form == "csv" or str(result.thresholds["law"]) in text
    assert "4 classes" not in text


def test_the_command_tunes_and_gates(tmp_path):
    pl.DataFrame(by_name(TRUTH, "true_") | by_name(SCORE, "p_")).write_parquet(tmp_path / "a.parquet")
    words = [
        "multilabel",
        tmp_path / "a.parquet",
        "--actual",
        "true_*",
        "--score",
        "p_*",
        "--threshold",
        "f1",
    ]
    words += ["--check", "roc_auc[macro] > 0.99", "--format", "json"]
    done = subprocess.run([sys.executable, "-m", "fourfold", *words], capture_output=True, text=True)
    assert done.returncode == 1
    found = {each["label"]: each["value"] for each in json.loads(done.stdout)["thresholds"]}
    assert found == evaluated(threshold="f1").thresholds


# Comparing

BETTER = expit(np.log(SCORE / (1 - SCORE)) + 0.6 * TRUTH)


@each_design
@pytest.mark.parametrize("name", [*PEERS, "brier"])
def test_one_labels_difference_is_that_of_two_classes(name, design):
    models = ff.compare({"old": evaluated(**design), "new": evaluated(BETTER, **design)})
    alone = ff.compare(actual=TRUTH[:, 1], score={"old": SCORE[:, 1], "new": BETTER[:, 1]}, **design)
    assert triple(models.difference(name, label="law")) == pytest.approx(
        triple(alone.difference(name)), rel=0.01
    )


@pytest.mark.parametrize("interval", [None, "bootstrap"])
@pytest.mark.parametrize("how", [*AVERAGES, "samples"])
def test_averages_are_paired_whatever_the_order_of_columns(how, interval):
    def compared(score):
        other = ff.multilabel(actual=as_lists(TRUTH), score=by_name(score, order=LABELS[::-1]))
        models = ff.compare({"old": evaluated(), "new": other})
        return models.difference("average_precision", average=how, interval=interval)

    gain, own = compared(BETTER), [evaluated(each).metric("ap", average=how) for each in (SCORE, BETTER)]
    assert gain.value == pytest.approx(own[1].value - own[0].value)
    assert 0 < gain.low < gain.high < gain.low + own[0].high - own[0].low
    assert compared(SCORE).p_value == 1


def test_compare_takes_each_models_scores(tmp_path):
    score = {"old": SCORE, "new": np.log(BETTER / (1 - BETTER))}
    models = ff.compare(actual=TRUTH, score=score, logits={"new": True}, task="multilabel", labels=LABELS)
    assert agree(models["new"], evaluated(BETTER))
    assert "ROC AUC, macro" in repr(models)
    models.save(tmp_path / "a.html")


def test_a_model_without_scores_has_no_difference_in_them():
    answers = ff.multilabel(actual=TRUTH, predicted=SCORE > 0.6, labels=LABELS)
    models = ff.compare({"old": evaluated(), "new": answers})
    assert "needs scores" in models.difference("roc_auc", average="macro").reason
    assert "F1" in repr(models)


def test_compared_models_keep_their_own_thresholds():
    models = ff.compare({"fixed": evaluated(threshold=0.3), "tuned": evaluated(threshold="f1")})
    assert [each.threshold for each in models.values()] == [0.3, None]
    assert models["tuned"].thresholds == evaluated(threshold="f1").thresholds


def test_tuned_thresholds_widen_a_difference():
    tuned = {"old": evaluated(threshold="f1"), "new": evaluated(BETTER, threshold="f1")}
    fixed = {name: each.same_data for name, each in tuned.items()}
    wide, narrow = (ff.compare(each).difference("recall", average="macro") for each in (tuned, fixed))
    assert wide.high - wide.low > 1.2 * (narrow.high - narrow.low)
    assert "Tuned thresholds" in ff.compare(tuned).difference("exact_match").reason
