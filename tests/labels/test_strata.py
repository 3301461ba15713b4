"""`strata=` and `sizes=`."""

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import fourfold as ff
from fourfold.cli.app import app
from fourfold.views.reports import report_of
from tests.samples import scored
from tests.splits import assert_same

# Olofsson and others (2014), Table 8: a map's classes by the reference's, and their areas in hectares.
MAP = [[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]]
AREAS = {"loss": 18_000, "gain": 13_500, "forest": 288_000, "open": 580_500}
ACTUAL, SCORE = scored()
AUDIT = pl.DataFrame({"actual": ACTUAL, "score": SCORE, "flagged": SCORE >= 0.5})
SIZES = {True: 2_000, False: 98_000}


def mapped(sizes=AREAS):
    return ff.from_matrix(MAP, rows="predicted", labels=list(AREAS), sizes=sizes)


def test_a_map_has_the_published_areas_and_accuracies():
    result = mapped()
    areas = result.class_sizes()
    assert areas["size"].round().to_list() == [21_158, 11_686, 285_770, 581_386]
    # The paper's limits are symmetric, so only those of the large classes have the same width.
    assert ((areas["high"] - areas["low"]) / 2)[2:].to_list() == pytest.approx([15_510, 16_282], rel=0.08)
    assert [round(each.value, 2) for each in result.per_class("recall").values()] == [0.75, 0.85, 0.93, 0.96]
    assert (result["accuracy"].high - result["accuracy"].low) / 2 == pytest.approx(0.0185, rel=0.05)
    assert "17,234-31,414" in str(result)
    assert "Olofsson" in report_of(result).methods()
    assert_same(mapped(list(AREAS.values())), result)


def test_within_its_stratum_precision_is_a_plain_share():
    own, plain = (each.metric("precision", label="loss") for each in (mapped(), mapped(None)))
    assert (own.value, own.low, own.high) == pytest.approx((plain.value, plain.low, plain.high))


def test_sizes_and_weights_give_the_same():
    weight = np.where(AUDIT["flagged"], 2_000 / AUDIT["flagged"].sum(), 98_000 / (~AUDIT["flagged"]).sum())
    by_sizes = ff.evaluate(AUDIT, strata="flagged", sizes=SIZES)
    by_weight = ff.evaluate(AUDIT, strata="flagged", weight=weight)
    assert by_sizes["detection_prevalence"].value == pytest.approx(0.02)
    assert "options fix it" in by_sizes["detection_prevalence"].reason
    for one, other in zip(by_sizes.headline(), by_weight.headline(), strict=True):
        assert (one.value, one.low, one.high) == pytest.approx((other.value, other.low, other.high))


@pytest.mark.parametrize("declared", [True, False])
def test_an_unseen_miss_weighs_what_its_stratum_does(declared):
    rows = dict(actual=[1, 0, 0], predicted=[1, 1, 0], count=[400, 100, 500], weight=[2, 2, 200])
    result = ff.evaluate(**rows, strata=rows["predicted"] if declared else None)
    assert result["recall"].value == 1
    assert result["recall"].low == pytest.approx(800 / (800 + 3.84 * 200), abs=0.01)
    assert not result.check("recall.low >= 0.95")


def test_weights_by_actual_class_leave_recall_as_it_is():
    rows = dict(actual=[1, 0, 0], predicted=[1, 1, 0], count=[400, 100, 500])
    assert ff.evaluate(**rows, weight=[2, 200, 200])["recall"].low == pytest.approx(
        ff.evaluate(**rows)["recall"].low
    )


def test_batches_files_and_saved_results_agree(tmp_path):
    whole = ff.evaluate(AUDIT, strata="flagged", sizes=SIZES)
    accumulator = ff.Accumulator(sizes=SIZES)
    for part in AUDIT.partition_by("flagged"):
        accumulator.update(part, strata="flagged")
    assert_same(accumulator.result(), whole)
    whole.save(tmp_path / "audit.fourfold")
    assert_same(ff.load(tmp_path / "audit.fourfold"), whole)
    assert ff.load(tmp_path / "audit.fourfold", sizes={True: 1, False: 1})[
        "detection_prevalence"
    ].value == pytest.approx(0.5)
    AUDIT.write_csv(tmp_path / "audit.csv")
    arguments = [
        "evaluate",
        str(tmp_path / "audit.csv"),
        "--strata",
        "flagged",
        "--sizes",
        "true=2000,false=98000",
    ]
    assert f"{100 * whole['recall'].low:.1f}-" in CliRunner().invoke(app, arguments).output


def test_rows_that_are_left_out_take_no_part_of_a_stratum():
    rows = dict(actual=[1, None, 0, 1, 0], predicted=[1, 1, 1, 0, 0], strata=list("aaabb"))
    assert np.asarray(ff.evaluate(**rows, sizes={"a": 10, "b": 100}).matrix).tolist() == [[50, 5], [50, 5]]


def test_a_group_that_is_a_stratum_is_a_plain_sample():
    site = np.arange(400) % 3
    groups = ff.evaluate(
        actual=ACTUAL, score=SCORE, strata=site, sizes={0: 10, 1: 200, 2: 3000}, by=site
    ).groups
    alone = ff.evaluate(actual=ACTUAL[site == 1], score=SCORE[site == 1])["recall"]
    assert groups[1]["recall"].low == pytest.approx(alone.low)
    assert groups.to_frame("recall")["low"][1] == pytest.approx(alone.low)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strata": "flagged"}, "needs either `sizes=`"),
        ({"sizes": SIZES}, "needs `strata=`"),
        ({"strata": "flagged", "sizes": SIZES, "weight": SCORE}, "not both"),
        ({"strata": "flagged", "sizes": {True: 5}}, "a size above 0 for False"),
        ({"strata": "flagged", "sizes": SIZES | {"other": 3}}, "nothing is known of that part"),
        ({"strata": "flagged", "sizes": SIZES | {"true": 3}}, "twice"),
        ({"strata": "flagged", "sizes": [1, 2]}, "the strata's names"),
        ({"strata": "flagged", "sizes": {True: -1, False: 4}}, "number of rows or an area"),
        ({"strata": "flagged", "sizes": 100}, "each stratum's size"),
        ({"strata": [None] + ["a"] * 399, "sizes": {"a": 5}}, "no stratum in row"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate(AUDIT, **options)


def test_a_matrix_needs_counts_and_a_size_for_each_class():
    with pytest.raises(ff.InputError, match="4 predicted classes, but `sizes=` gives 2"):
        mapped([1, 2])
    with pytest.raises(ff.InputError, match="whole counts"):
        ff.from_matrix([[0.4, 0.1], [0.2, 0.3]], rows="predicted", sizes=[1, 2])
