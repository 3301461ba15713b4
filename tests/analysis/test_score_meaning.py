"""`direction=`, `logits=` and `confidence=`, against the same scores converted by hand."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, log_softmax, softmax
from sklearn.metrics import roc_auc_score

import fourfold as ff
from tests.splits import SPECIES, flattened, sample

SHIFT = np.random.default_rng(3).normal(0, 5, 2000)
ROWS = sample(2000).with_columns(
    *((pl.col(f"p_{name}").log() + SHIFT).alias(f"z_{name}") for name in SPECIES),
    marker=-pl.col("logit"),
    sureness=pl.max_horizontal("risk", 1 - pl.col("risk")),
    top=pl.max_horizontal("^p_.*$"),
)
WAYS = ["frame", "csv", "duckdb", "shards"]


def evaluated(way, folder, columns, **options):
    if way == "shards":
        for number, part in enumerate(ROWS.iter_slices(700)):
            batches = ff.Accumulator(**options)
            batches.update(part, **columns)
            batches.save(folder / f"{number}.fourfold")
        return ff.load(folder / "*.fourfold")
    ROWS.write_csv(folder / "rows.csv")
    data = {"frame": ROWS, "csv": folder / "rows.csv"}.get(way)
    return ff.evaluate(
        pytest.importorskip("duckdb").from_arrow(ROWS.to_arrow()) if data is None else data,
        **columns,
        **options,
    )


def values(result):
    return {
        (e["name"], e["label"], e["average"], e["group"]): e["value"] for e in result.to_dict()["metrics"]
    }


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("in_bins", [False, True])
@pytest.mark.parametrize(
    ("columns", "options", "plain"),
    [
        (
            dict(actual="sick", score="marker"),
            dict(direction="lower", threshold=0.3),
            dict(score="logit", threshold=-0.3),
        ),
        (dict(actual="sick", score="logit"), dict(logits=True), dict(score="risk")),
        (dict(actual="species", score="z_*"), dict(logits=True), dict(score="p_*")),
        (dict(actual="sick", predicted="flag", confidence="sureness"), {}, dict(score="risk")),
    ],
    ids=["lower", "sigmoid", "softmax", "confidence"],
)
def test_each_way_in_gives_the_values_of_the_converted_scores(
    way, in_bins, columns, options, plain, tmp_path
):
    max_scores = 1900 * (3 if columns["actual"] == "species" else 1) if in_bins else None
    found = evaluated(way, tmp_path, columns, **options, max_scores=max_scores)
    expected = ff.evaluate(ROWS, actual=columns["actual"], **plain)
    assert found.traits.is_binned == bool(max_scores)
    assert np.array_equal(found.matrix, expected.matrix)
    if max_scores is None:
        assert values(found) == pytest.approx(values(expected), abs=1e-9)
    area = dict(name="roc_auc", average=found.average_for("roc_auc"))
    assert found.metric(**area).value == pytest.approx(expected.metric(**area).value, abs=2e-3)
    if way in ("frame", "csv"):
        assert found.examples()["mass"].cast(float).to_list() == expected.examples()["mass"].to_list()


@pytest.mark.parametrize("threshold", [None, "youden", "recall>=0.9"])
def test_thresholds_and_curves_are_in_the_scores_own_units(threshold, tmp_path):
    low = ff.evaluate(ROWS, actual="sick", score="marker", direction="lower", threshold=threshold)
    high = ff.evaluate(ROWS, actual="sick", score="logit", threshold=threshold)
    assert flattened(low.to_dict()["metrics"]) == pytest.approx(flattened(high.to_dict()["metrics"]))
    for kind in "roc", "pr", "thresholds":
        assert low.curve(kind).equals(high.curve(kind).with_columns(-pl.col("threshold")))
    assert low.curve("thresholds", thresholds=[0.5])["tp"][0] == len(
        ROWS.filter(pl.col("marker") <= 0.5, sick=1)
    )
    assert low.curve("scores")["positives"].to_list() == high.curve("scores")["positives"].to_list()[::-1]
    if threshold:
        assert (low.threshold, *low.threshold_range) == (
            -high.threshold,
            *(-x for x in high.threshold_range[::-1]),
        )
        assert "Positive up to a score of" in str(low)
    low.save(tmp_path / "report.html")
    assert "up to a score of" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("kind", [np.uint8, np.int8, bool, np.float32])
def test_a_low_score_of_any_type(kind):
    score = (
        np.array([0, 0, 1, 1], kind)
        if kind is bool
        else np.array([np.iinfo("i1").min if kind is np.int8 else 0, 0, 1, 100], kind)
    )
    assert (
        ff.evaluate(actual=[1, 1, 0, 0], score=score, direction="lower", threshold=0)["accuracy"].value == 1
    )


@pytest.mark.parametrize("threshold", [None, 0])
def test_backward_scores_are_named_and_never_flipped(threshold):
    result = ff.evaluate(ROWS, actual="sick", score="marker", threshold=threshold)
    assert result["roc_auc"].value == pytest.approx(roc_auc_score(ROWS["sick"], ROWS["marker"]))
    assert "run backwards" in str(result.verdict)
    assert 'direction="lower"' in str(result.verdict)
    assert "guessing" not in str(result.verdict)


def test_a_minus_sign_is_no_part_of_a_columns_name():
    with pytest.raises(ff.InputError) as refusal:
        ff.evaluate(ROWS, actual="sick", score="-marker")
    assert refusal.value.remedy == {"score": "marker", "direction": "lower"}


def test_models_may_differ_in_direction_and_in_being_logits():
    scores = ["risk", "marker", "logit"]
    both = ff.compare(
        ROWS, actual="sick", score=scores, direction={"marker": "lower"}, logits={"logit": True}
    )
    assert [each.value for each in both.differences("roc_auc")] == [0, 0]
    assert both.difference("log_loss", "logit").value == pytest.approx(0, abs=1e-12)
    with pytest.raises(ff.InputError, match="mapping"):
        ff.compare(ROWS, actual="sick", score=["risk", "logit"], logits=True)
    with pytest.raises(ff.InputError, match="names the model 'markr'"):
        ff.compare(ROWS, actual="sick", score=scores, direction={"markr": "lower"})


def test_columns_of_logits_rank_nothing_until_they_are_explained(tmp_path):
    unasked = ff.evaluate(ROWS, actual="species", score="z_*", threshold="top")
    known = ff.evaluate(ROWS, actual="species", score="p_*")
    assert "`logits=True`" in unasked.metric("roc_auc", average="macro").reason
    assert unasked["top_k_accuracy"].value == known["top_k_accuracy"].value
    with pytest.raises(ff.InputError, match="logits"):
        unasked.curve("roc")
    with pytest.raises(ff.InputError, match="logits"):
        ff.evaluate(ROWS, actual="species", score="z_*", positive="ant", threshold="f1")
    for each in unasked, ff.evaluate(ROWS, actual="species", score="z_*", by="site"):
        each.save(tmp_path / "report.html")
    unasked.save(path := tmp_path / "unasked.fourfold")
    assert ff.load(path, logits=True)["log_loss"].value == pytest.approx(known["log_loss"].value)
    as_they_are = ff.load(path, logits=False).metric("roc_auc", label="ant")
    assert as_they_are.value == pytest.approx(roc_auc_score(ROWS["species"] == "ant", ROWS["z_ant"]))


def test_logarithms_of_probabilities_need_no_explaining():
    logs = log_softmax(ROWS.select("^z_.*$").to_numpy(), axis=1)
    found = ff.evaluate(actual=ROWS["species"], score=logs, labels=SPECIES).metric("roc_auc", average="macro")
    assert found.value == pytest.approx(
        roc_auc_score(ROWS["species"], softmax(logs, axis=1), multi_class="ovr")
    )


def test_large_logits_keep_their_ranks_and_their_loss():
    actual, logits = np.array([0, 0, 1, 1, 0, 1]), np.array([40.0, 41, 42, 900, -900, -800])
    assert len({*expit(logits)}) == 2
    for score, labels in (logits, None), (np.column_stack([-logits, logits]) / 2, [0, 1]):
        result = ff.evaluate(actual=actual, score=score, labels=labels, logits=True)
        assert result["roc_auc"].value == pytest.approx(roc_auc_score(actual, logits))
        assert result["log_loss"].value == pytest.approx((40 + 41 + 800) / 6)


def test_scores_in_bins_cannot_be_converted_later(tmp_path):
    ff.evaluate(ROWS, actual="sick", score="logit", max_scores=1900).save(path := tmp_path / "bins.fourfold")
    with pytest.raises(ff.InputError, match="bins"):
        ff.load(path, direction="lower")


FORMS = {"probability": lambda c: c, "percentage": lambda c: 100 * c, "logarithm": np.log}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("positive", [None, "bee"])
def test_among_many_classes_a_confidence_gives_the_calibration(form, positive, tmp_path):
    given = dict(actual=ROWS["species"], predicted=ROWS["guess"], positive=positive, by=ROWS["site"])
    confidence = FORMS[form](ROWS["top"].to_numpy())
    with pytest.raises(ff.InputError, match=r"confidence=score\)$"):
        ff.evaluate(**given, score=confidence)
    result, whole = (
        ff.evaluate(**given, confidence=confidence),
        ff.evaluate(ROWS, actual="species", score="p_*"),
    )
    assert result["calibration_error"].value == pytest.approx(whole["calibration_error"].value)
    assert "only the calibration" in result.metric("roc_auc", average="macro").reason
    curve = result.curve("calibration")
    assert curve["count"] @ curve["observed"] == pytest.approx(result["accuracy"].counts[0])
    if form == "probability":
        result.save(tmp_path / "report.html")
        assert "Calibration" in (tmp_path / "report.html").read_text("utf-8")
        assert result.plot("calibration").get_ylabel() == "Share that is right"


@pytest.mark.parametrize("form", FORMS)
def test_two_classes_get_their_scores_from_a_confidence_without_a_positive_one(form):
    names = {0: "ham", 1: "spam"}
    given = {
        role: ROWS[column].replace_strict(names)
        for role, column in (("actual", "sick"), ("predicted", "flag"))
    }
    result = ff.evaluate(**given, confidence=FORMS[form](ROWS["sureness"].to_numpy()))
    assert result.metric("roc_auc", label="spam").value == pytest.approx(
        roc_auc_score(ROWS["sick"], ROWS["risk"])
    )


def test_a_confidence_that_is_sometimes_low_is_still_told_from_a_score():
    confidence = np.where(
        np.arange(2000) % 20, ROWS["sureness"], 0.4
    )  # as when the model knows a third class
    given = dict(actual=ROWS["sick"], predicted=ROWS["flag"], score=confidence)
    with pytest.raises(ff.InputError, match="confidence="):
        ff.evaluate(**given)
    assert ff.evaluate(**given, direction="higher").has_scores


def test_a_rating_is_no_confidence():
    with pytest.raises(ff.InputError, match="from 1 to 5"):
        ff.evaluate(actual=[0, 1], predicted=[0, 1], confidence=[1, 5])


def test_comparing_confidences(tmp_path):
    both = ff.compare(
        ROWS, actual="sick", predicted={"a": "flag"}, confidence={"a": "sureness"}, score={"b": "risk"}
    )
    assert both.difference("roc_auc").value == pytest.approx(0, abs=1e-12)
    files = {name: ROWS.with_row_index("case") for name in "ab"}
    joined = ff.compare(files, id="case", actual="species", predicted="guess", confidence="top")
    assert joined.difference("calibration_error").value == 0
    joined.save(tmp_path / "report.html")
