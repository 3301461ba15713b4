"""Figures show the result's own numbers, keep users' text as text, and leave Matplotlib as it was."""

import re
import subprocess
import sys
import warnings
from itertools import combinations, pairwise
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn import calibration, metrics

import fourfold as ff
from fourfold.analysis.class_order import confusion_order
from fourfold.views.figures import KINDS, image, kinds_of, svg

CANCER = Path(__file__).parents[2] / "examples" / "breast_cancer.csv"
AWKWARD = ["$a_$", "</script>", "_hidden", "=1+1", r"\frac{", "猫"]
RNG = np.random.default_rng(0)
TRUTH = RNG.random(250) < 0.3
RISK = 1 / (1 + np.exp(1.5 - 2 * TRUTH - RNG.normal(size=250)))


@pytest.fixture(autouse=True)
def no_windows():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def result():
    return ff.evaluate(actual=TRUTH, score=RISK, by=np.arange(250) % 3)


@pytest.fixture(scope="module")
def comparison():
    return ff.compare(CANCER, score=["risk", "naive_bayes_risk"], positive="malignant", by="nuclei")


def in_blocks(classes, rows=20_000, block=5, name="class {}".format):
    """Classes are mostly confused within hidden blocks, which are also returned."""
    rng = np.random.default_rng(1)
    actual, luck = rng.integers(0, classes, rows), rng.random(rows)
    near = actual // block * block + rng.integers(0, block, rows)
    predicted = np.where(luck < 0.6, actual, np.where(luck < 0.98, near, rng.integers(0, classes, rows)))
    names = np.array([*map(name, rng.permutation(classes))])
    blocks = dict(zip(names.tolist(), np.arange(classes) // block, strict=True))
    return ff.evaluate(actual=names[actual], predicted=names[predicted]), blocks


def words(picture):
    return [text.text for text in ElementTree.fromstring(picture).iter("text")]


def visible_texts(ax):
    texts = [*ax.texts, ax.title, *(ax.get_legend().get_texts() if ax.get_legend() else ())]
    for axis in ax.xaxis, ax.yaxis:
        low, high = sorted(axis.get_view_interval())
        ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
        texts += [axis.label, *(text for at, text in ticks if low <= at <= high)]
    return [text for text in texts if text.get_text()]


def assert_tidy(ax):
    """No text is cut off, and none touches another. Slanted names lie in each other's boxes by design."""
    ax.figure.canvas.draw()
    boxes = [(text, text.get_window_extent().padded(-0.5)) for text in visible_texts(ax)]
    page = ax.figure.bbox
    assert [text for text, box in boxes if not (page.contains(*box.p0) and page.contains(*box.p1))] == []
    upright = [(text, box.extents) for text, box in boxes if text.get_rotation() % 90 == 0]
    assert [
        (one, other)
        for (one, a), (other, b) in combinations(upright, 2)
        if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
    ] == []


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_tidy_and_takes_a_title(kind, result, comparison):
    for subject in result, comparison:
        ax = subject.plot(kind)
        ax.set_title("Figure 1")
        assert ax.get_xlabel()
        assert_tidy(ax)
    shown = " ".join(text.get_text() for text in visible_texts(ax))
    assert re.search(r"\brisk\b", shown)
    assert "naive_bayes_risk" in shown


@pytest.mark.parametrize(
    ("classes", "name"),
    [(10, str), (70, "class {}".format), (1000, str), (5, ("x" * 40 + "{}" + "y" * 40).format)],
)
def test_many_classes_and_long_names_are_tidy(classes, name):
    result, _ = in_blocks(classes, name=name)
    for kind in "confusions", "matrix":
        assert_tidy(ax := result.plot(kind))
    names = [text.get_text() for text in ax.get_yticklabels()]
    assert len(set(names)) == (31 if classes == 1000 else classes)


def test_curves_agree_with_scikit_learn(result):
    fpr, tpr, _ = metrics.roc_curve(TRUTH, RISK, drop_intermediate=False)
    curve, point, chance = result.plot("roc").lines
    np.testing.assert_allclose(curve.get_xydata(), np.column_stack([fpr, tpr]))
    np.testing.assert_allclose(
        point.get_xydata(), [[(RISK[~TRUTH] >= 0.5).mean(), (RISK[TRUTH] >= 0.5).mean()]]
    )
    assert chance.get_xydata().tolist() == [[0, 0], [1, 1]]

    steps = result.plot("pr").lines[0].get_path().vertices
    area = np.trapezoid(steps[:, 1], steps[:, 0])
    assert area == pytest.approx(metrics.average_precision_score(TRUTH, RISK))

    observed, predicted = calibration.calibration_curve(TRUTH, RISK, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(result.plot("calibration").lines[0].get_xydata().T, [predicted, observed])


def test_a_threshold_curve_holds_between_scores(result):
    corners = result.plot("thresholds", metrics=["recall"]).lines[0].get_path().vertices
    for (x0, y0), (x1, y1) in pairwise(corners):
        if x0 != x1:
            assert y0 == y1 == pytest.approx((RISK[TRUTH] >= (x0 + x1) / 2).mean())


def test_intervals_are_the_results_own(result):
    ax = result.plot("metrics", metrics=["recall", "mcc"])
    own = [result["recall"], result["mcc"]]
    assert ax.lines[0].get_xdata().tolist() == [each.value for each in own]
    assert [bar[:, 0].tolist() for bar in ax.collections[0].get_segments()] == [[e.low, e.high] for e in own]
    dots = result.plot("groups", metric="precision").lines[0]
    assert dots.get_xdata().tolist() == pytest.approx(
        [each["precision"].value for each in result.groups.values()]
    )


def numbers_in(ax):
    inside = (
        text for text in ax.texts if text.get_transform() is ax.transData and text.get_position()[1] > 0
    )
    return {
        (int(t.get_position()[1]), int(t.get_position()[0])): t.get_text()
        for t in inside
        if "%" not in t.get_text()
    }


def test_the_matrix_has_actual_classes_in_rows_and_shows_a_rare_one():
    ax = ff.from_matrix([[9000, 1000], [1, 9]], rows="actual", labels=["well", "ill"]).plot("matrix")
    assert numbers_in(ax) == {(0, 0): "9,000", (0, 1): "1,000", (1, 0): "1", (1, 1): "9"}
    assert {"10,000", "10", "9,001", "1,009"} <= {text.get_text() for text in ax.texts}
    right, wrong, rare_wrong, rare_right = ax.collections[0].get_facecolors().tolist()
    assert (right, wrong) == (rare_right, rare_wrong)


def test_an_excerpt_loses_no_row():
    actual, predicted = list("aabbccdd"), ["a", "d", "b", None, "a", "d", "d", "c"]
    ax = ff.evaluate(actual=actual, predicted=predicted, missing="wrong").plot("matrix", labels=["b", "a"])
    assert [text.get_text() for text in ax.get_xticklabels()] == ["b", "a", "(other)", "(the rest)"]
    cells = numbers_in(ax)
    assert [[int(cells[y, x]) for x in range(4)] for y in range(3)] == [
        [1, 0, 1, 0],
        [0, 1, 0, 1],
        [0, 1, 0, 3],
    ]


def test_a_comparison_shows_each_models_count_of_the_same_confusions():
    answers = {"old": list("bbbaab"), "new": list("aaccab")}
    ax = ff.compare(actual=list("aaaaac"), predicted=answers).plot("confusions")
    assert [text.get_text() for text in ax.get_yticklabels()] == ["a → b", "a → c", "c → b"]
    assert [[bar.get_width() for bar in bars] for bars in ax.containers] == [[3, 0, 1], [0, 2, 1]]


@pytest.mark.parametrize("classes", [70, 1000])
def test_confused_classes_sit_together(classes):
    result, blocks = in_blocks(classes, 100 * classes)
    order = confusion_order(result.matrix)
    assert sorted(order) == [*range(classes)]
    runs = [blocks[label] for label in np.array(result.labels)[order]]
    assert np.count_nonzero(np.diff(runs)) == classes // 5 - 1


def test_a_scale_keeps_its_order():
    rng = np.random.default_rng(0)
    grade = rng.integers(0, 30, 5000)
    result = ff.evaluate(actual=grade, predicted=np.clip(grade + rng.integers(-2, 3, 5000), 0, 29))
    assert confusion_order(result.matrix).tolist() == [*range(30)]


@pytest.mark.parametrize("kind", KINDS)
def test_labels_stay_text(kind):
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.ones(6), 90)
    actual, by = np.resize(AWKWARD, 90), rng.choice(AWKWARD, 90)
    result = ff.evaluate(actual=actual, score=chances, labels=AWKWARD, by=by)
    options = {"metrics": dict(metrics="recall"), "confusions": dict(most=30)}.get(kind, {})
    is_of_one = kind in ("calibration", "decision", "thresholds", "scores")
    picture = svg(result, kind, **(dict(label="$a_$") if is_of_one else options))
    assert "</script>" not in picture
    for label in AWKWARD[: 1 if is_of_one else None]:
        assert label in " ".join(words(picture))


def test_characters_without_a_font_get_one_warning():
    result = ff.evaluate(actual=["a", "\U00018b00\U00018b01"], predicted=["a", "a"])
    with pytest.warns(UserWarning, match="No installed font") as caught:
        image(result, "matrix", "png")
    assert len(caught) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        dict(actual=[1, 1, 1], score=[0.2, 0.6, 0.9]),
        dict(actual=[0, 0, 0], score=[0.2, 0.6, 0.9], by=["a", "a", "b"]),
        dict(actual=[0, 1], score=[0.0, 1.0]),
        dict(actual=[0, 1, 1], score=[0.0, 0.0, 0.0]),
        dict(actual=[0, 1, 1], score=[-np.inf, 3.0, np.inf]),
        dict(actual=[0, 1, 1], score=[0.1, None, 0.7], missing="wrong"),
        dict(actual=["a"], predicted=["a"]),
        dict(
            actual=TRUTH,
            score=RISK / 30,
            weight=RISK,
            prevalence=0.005,
            threshold="f1",
            cost=dict(fn=5, fp=1),
        ),
    ],
    ids=["positives", "negatives", "perfect", "zero", "infinite", "gap", "one row", "options"],
)
def test_thin_data_draws_without_a_warning(arguments):
    result = ff.evaluate(**arguments)
    for kind in kinds_of(result):
        picture = svg(result, kind)
        assert words(picture)
        assert not re.search(r"\bnan\b", picture)


def test_inline_svg_is_repeatable_and_self_contained(result):
    pictures = [svg(result, kind) for kind in ("roc", "pr", "matrix")]
    with matplotlib.rc_context({"font.size": 20, "text.usetex": True}):
        assert svg(result, "roc") == pictures[0]
    page = "".join(pictures)
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#([^")]+)', page)) <= set(ids)
    assert not re.search("http|style", page)


def test_the_plot_area_says_where_a_value_lies(result):
    root = ElementTree.fromstring(svg(result, "roc", prefix="mine"))
    area, point = root.find(".//g[@id='mine-area']"), root.find(".//g[@class='operating-point']//use")
    corners = np.array(re.findall(r"[\d.]+", area[0].get("d")), float).reshape(-1, 2)
    (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
    assert area.get("data-x") == area.get("data-y") == "0.0 1.0"
    assert (float(point.get("x")) - left) / (right - left) == pytest.approx(result["fpr"].value, abs=1e-3)
    assert (bottom - float(point.get("y"))) / (bottom - top) == pytest.approx(result["tpr"].value, abs=1e-3)


def test_matplotlib_is_left_as_it_was(result, tmp_path):
    before, filters = dict(matplotlib.rcParams), [*warnings.filters]
    ax = FigureCanvasAgg(Figure()).figure.subplots()
    ax.set_title("Mine")
    assert result.plot("roc", ax=ax) is ax
    assert ax.get_title() == "Mine"
    for name in "a.svg", "a.pdf":
        result.save(tmp_path / name)
    assert (dict(matplotlib.rcParams), warnings.filters, pyplot.get_fignums()) == (before, filters, [])


def test_matplotlib_waits_until_it_is_needed(tmp_path):
    script = (
        "import sys, fourfold.cli.app, fourfold as ff; r = ff.from_counts(tp=1, fp=2, fn=3, tn=4);"
        "r._repr_html_(); r.save('a.tex'); assert 'matplotlib' not in sys.modules;"
        "r.save('a.png'); assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_refusals_name_the_remedy(result):
    labels, logits = ff.from_counts(tp=1, fp=2, fn=3, tn=4), ff.evaluate(actual=TRUTH, score=RISK * 9)
    assert kinds_of(labels) == ["matrix", "confusions", "metrics"]
    for subject, kind, options, message in [
        (result, "rocc", {}, "Did you mean 'roc'"),
        (labels, "roc", {}, "score="),
        (labels, "groups", {}, "by="),
        (logits, "matrix", {}, "threshold="),
        (logits, "calibration", {}, "probabilities"),
        (result, "roc", dict(colour="red"), "no option 'colour'"),
        (result, "roc", dict(ax=[1]), "ax="),
        (result, "matrix", dict(labels=["owl"]), "owl"),
        (result, "matrix", dict(order="size"), "order="),
        (result, "confusions", dict(most=0), "most="),
        (result, "scores", dict(bins=0), "bins="),
    ]:
        with pytest.raises(ff.InputError, match=message):
            subject.plot(kind, **options)
    assert pyplot.get_fignums() == []
