"""The HTML report, read as a file. test_html_browser.py drives it."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from html import unescape
from html.parser import HTMLParser

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

import fourfold as ff
from fourfold.views.html.evaluation import MOST_GROUPS
from fourfold.views.html.matrix import MatrixView
from fourfold.views.html.slider import slider_of
from fourfold.views.reports import report_of
from fourfold.views.terms import Terms
from fourfold.views.view import View
from tests.samples import EXAMPLES, class_scored, labelled, scored, weights

CANCER = EXAMPLES / "breast_cancer.csv"
AWKWARD = [
    "</script><script>alert(1)</script>",
    "$a_$",
    "=1+1",
    "猫",
    '"><img src=x onerror=alert(1)>',
    "{{ 7*7 }}",
]


class Page(HTMLParser):
    """The words that a reader without JavaScript sees, and the data that is left for the script."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.data, self.code, self._words, self._inside = [], [], [], [], None
        self.feed(source)
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._inside = dict(attributes).get("type", tag) if tag in ("script", "style", "pre") else None
        self._words.append(" " * (tag in ("td", "th", "tr", "p")))

    def handle_endtag(self, tag):
        self._inside = None

    def handle_data(self, text):
        if self._inside == "application/json":
            self.data.append(json.loads(text))
        elif self._inside == "pre":
            self.code.append(text)
        elif self._inside is None:
            self._words.append(text)

    def find(self, key):
        return next(each[key] for each in self.data if key in each)


@pytest.fixture
def undrawn(monkeypatch):
    """Figures take most of the time, and have their own tests."""
    monkeypatch.setattr("fourfold.views.html.pictures.kinds_of", lambda result: [])


def read(result, **view):
    return Page(report_of(result, View(**view)).page())


def run(*arguments, cwd):
    command = [sys.executable, "-m", "fourfold", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_reads_without_a_script():
    text = read(ff.from_counts(tp=100, fp=10, fn=5, tn=50)).text
    assert (
        "The model finds 95.2% of the 'positive' rows and raises a false alarm on 16.7% of the rest" in text
    )
    assert "negative True negative 50 False positive 10 60 Specificity 83.3%" in text
    assert "positive False negative 5 True positive 100 105 Sensitivity 95.2%" in text
    assert "Total 55 110 165 Precision NPV 90.9% PPV 90.9%" in text
    assert "Recall (sensitivity) 95.2% 89.3-97.9 100/105" in text


def test_names_nothing_outside_itself():
    source = report_of(ff.evaluate(CANCER, score="risk", positive="malignant", by="nuclei"), View()).page()
    page = Page(source)
    (policy,) = (a["content"] for _, a in page.tags if a.get("http-equiv") == "Content-Security-Policy")
    assert policy.startswith("default-src 'none'; script-src 'sha256-")
    links = [a[key] for _, a in page.tags for key in ("href", "src") if key in a]
    assert links
    assert all(link.startswith(("#", "data:")) for link in links)
    assert not re.search(r"https?:|@import", source)
    assert str(EXAMPLES) not in source
    ids = [a["id"] for _, a in page.tags if "id" in a]
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in links if link.startswith("#")} <= set(ids)
    kinds = [a["data-kind"] for tag, a in page.tags if tag == "figure"]
    assert kinds == ["roc", "pr", "scores", "calibration", "decision", "groups"]


def every_kind_of_result():
    (y, s), (a, p), (c, probabilities) = scored(), labelled(5), class_scored()
    other = scored(shift=0.5)[1]
    groups = np.arange(400) % 3
    return {
        "one class": lambda: ff.evaluate(actual=["a"] * 3, predicted=["a"] * 3),
        "no positives": lambda: ff.evaluate(actual=[0, 0, 0], score=[0.1, 0.2, 0.7]),
        "never positive": lambda: ff.from_counts(tp=0, fp=0, fn=5, tn=95),
        "fractions": lambda: ff.from_counts(tp=0.4, fp=0.1, fn=0.1, tn=0.4),
        "weights": lambda: ff.evaluate(actual=a, predicted=p, weight=weights(), by=groups),
        "other": lambda: ff.evaluate(actual=[0, 1, 1, 0], predicted=[0, 1, None, 1], missing="wrong"),
        "missing scores": lambda: ff.evaluate(actual=[0, 1, 1], score=[0.1, 0.8, None], missing="wrong"),
        "one of five": lambda: ff.evaluate(actual=a, predicted=p, positive=2, cost={"fn": 5, "fp": 1}),
        "ranking": lambda: ff.evaluate(actual=y, score=s * 50 - 9, by=groups),
        "infinite": lambda: ff.evaluate(actual=[0, 1, 1], score=[-np.inf, 2, np.inf], threshold=-np.inf),
        "bins": lambda: ff.evaluate(actual=np.tile(y, 5), score=scored(2000)[1], max_scores=1000),
        "added": lambda: ff.evaluate(CANCER) + ff.evaluate(CANCER),
        "tuned": lambda: ff.evaluate(actual=y, score=s, threshold="cost", cost={"fn": 5, "fp": 1}),
        "prevalence": lambda: ff.evaluate(actual=y, score=s, prevalence=0.01, cluster=np.arange(400) // 4),
        "class scores": lambda: ff.evaluate(actual=c, score=probabilities, labels=range(4), positive=1),
        "class ranking": lambda: ff.evaluate(actual=c, score=np.log(probabilities), labels=range(4)),
        "class costs": lambda: ff.evaluate(
            actual=c, score=probabilities, labels=range(4), positive=1,
            cost={(i, j): abs(i - j) for i in range(4) for j in range(4)},
        ),
        "a group": lambda: ff.evaluate(actual=y, score=s, by=groups).groups[1],
        "collapsed": lambda: ff.evaluate(actual=a, predicted=p).collapse({"low": [0, 1], "high": [2, 3, 4]}),
        "validation": lambda: ff.validate(LogisticRegression(), s[:, None], y, resamples=20),
        "two models": lambda: ff.compare(actual=y, score={"a": s, "b": other}, by=groups, threshold="f1"),
        "two rankings": lambda: ff.compare(actual=y, score={"a": s * 9, "b": other * 9}),
        "six models": lambda: ff.compare(actual=a, predicted={f"m{i}": np.roll(p, i) for i in range(6)}),
    }  # fmt: skip


@pytest.mark.parametrize("kind", every_kind_of_result())
def test_every_kind_of_result(kind, undrawn):
    result = every_kind_of_result()[kind]()
    text = read(result).text
    assert repr(result).split("\n")[0][:25] in text
    assert not re.search(r"\bnan\b|None", text)


def test_text_stays_text():
    labels = AWKWARD * 3
    frame = pl.DataFrame({"actual": labels, "predicted": labels[1:] + labels[:1], AWKWARD[0]: labels})
    page = read(ff.evaluate(frame, by=AWKWARD[0]), show=[AWKWARD[0]])
    assert all(label in page.text for label in AWKWARD)
    assert [a["type"] for tag, a in page.tags if tag == "script"].count("module") == 1
    assert all(a.get("type") in ("module", "application/json") for tag, a in page.tags if tag == "script")
    assert not [tag for tag, a in page.tags if tag == "img" or "onerror" in a]
    assert {row[1] for each in page.find("rows")["sets"].values() for row in each["rows"]} == set(AWKWARD)


def test_cells_and_shares_are_those_of_the_rows():
    actual, predicted = labelled(7)
    data = read(ff.evaluate(actual=actual, predicted=predicted)).find("matrix")
    for at, (a, p) in enumerate(zip(data["actual"], data["predicted"], strict=True)):
        count = np.sum((actual == a) & (predicted == p))
        wholes = {"actual": np.sum(actual == a), "predicted": np.sum(predicted == p), "all": len(actual)}
        shown = {mode: data["texts"][places[at]] for mode, places in data["values"].items()}
        assert shown == {"count": str(count)} | {by: f"{100 * count / n:.1f}%" for by, n in wholes.items()}
    assert len(data["actual"]) == len(set(zip(actual, predicted, strict=True)))


def test_a_cell_that_is_left_out_never_passes_for_zero():
    actual, predicted = labelled(40, rows=20_000)
    result = ff.evaluate(actual=actual, predicted=predicted)
    view, dense = MatrixView(result, Terms.of(result), most_cells=200), np.asarray(result.matrix)
    assert view.omitted > 1000
    for (a, p), count in np.ndenumerate(dense):
        text = view.cell(a, p)[0]
        assert count <= int(text[1:]) if text.startswith("≤") else text == f"{count:,}"
    assert all(view.cell(a, p)[0] == str(dense[a, p]) for a, p in view.confused)


@pytest.mark.parametrize("scale", [1, 300])
@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_each_stop_of_the_slider_holds_for_the_threshold_that_it_shows(scale, kind):
    actual, score = scored(3000)
    score = (score * scale).astype(kind)
    texts = slider_of(ff.evaluate(actual=actual, score=score, cost={"fn": 5, "fp": 1}), Terms()).texts
    assert 50 < len(texts["threshold"]) < 300
    for at, shown in enumerate(texts["threshold"]):
        flagged = score >= kind(shown.replace("above every score", "inf"))
        tp, fp, fn = (np.sum(each) for each in (flagged & actual, flagged & ~actual & 1, ~flagged & actual))
        assert [texts[name][at] for name in ("tp", "fp", "fn")] == [f"{n:,}" for n in (tp, fp, fn)]
        assert float(texts["cost"][at]) == pytest.approx((5 * fn + fp) / 3000, abs=0.006)
    assert (texts["fn"][0], texts["tp"][-1]) == ("0", "0")


def test_only_the_named_columns_are_embedded(tmp_path, undrawn):
    rows = range(450)
    columns = {"note": [f"note-{i}" for i in rows], "patient": [f"secret-{i}" for i in rows]}
    frame = pl.DataFrame({"actual": [int(i < 3) for i in rows], "predicted": 0, **columns})
    frame.write_csv(tmp_path / "a.csv")
    frame.write_csv(tmp_path / "b.csv")
    assert not re.search("note-|secret-", report_of(ff.evaluate(frame), View()).page())
    for data, places in (frame, ["2"]), (tmp_path / "*.csv", ["a.csv", "4"]):
        ff.evaluate(data).save(tmp_path / "report.html", show="note")
        source = (tmp_path / "report.html").read_text(encoding="utf-8")
        assert "secret-" not in source
        assert str(tmp_path) not in source
        page = Page(source)
        assert (
            "up to 200 for each cell of the matrix, with their row numbers and the column 'note'" in page.text
        )
        sets = page.find("rows")["sets"]
        assert sets["1,0"]["rows"][2] == [*places, "note-2"]
        assert (len(sets["0,0"]["rows"]), sets["0,0"]["about"]) == (200, "The first 200 rows.")


def test_rows_fixed_and_broken(undrawn):
    frame = pl.read_csv(CANCER)
    page = read(ff.compare(frame, predicted=["naive_bayes", "predicted"]), show=["id"])
    before, after = (pl.col(name) == pl.col("actual") for name in ("naive_bayes", "predicted"))
    for change, which in ("fixed", after & ~before), ("broken", before & ~after):
        assert [int(row[1]) for row in page.find("sets")[change]["rows"]] == frame.filter(which)[
            "id"
        ].to_list()


def test_show_is_refused_where_it_cannot_work(tmp_path):
    with pytest.raises(ff.InputError, match="no rows"):
        ff.from_counts(tp=1, fp=2, fn=3, tn=4).save(tmp_path / "report.html", show=["id"])
    with pytest.raises(ff.InputError, match=r"no column 'di'.*'id'"):
        ff.evaluate(CANCER).save(tmp_path / "report.html", show=["di"])
    with pytest.raises(ff.InputError, match=r"\.html"):
        ff.evaluate(CANCER).save(tmp_path / "report.json", show=["id"])
    done = run("evaluate", CANCER, "--show", "id", cwd=tmp_path)
    assert (done.returncode, "--show embeds rows" in done.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


def test_the_command_makes_the_same_report(tmp_path):
    shutil.copy(CANCER, tmp_path / "my data.csv")
    arguments = ["evaluate", "my data.csv", "--show", "id", "--check", "accuracy >= 0.9", "-o", "r.json"]
    assert run(*arguments, "-o", "r.html", cwd=tmp_path).returncode == 0
    first = (tmp_path / "r.html").read_text(encoding="utf-8")
    (tmp_path / "r.html").unlink()
    run(*shlex.split(Page(first).code[0])[1:], cwd=tmp_path)
    assert (tmp_path / "r.html").read_text(encoding="utf-8") == first
    assert "Checks" in Page(first).text


@pytest.mark.parametrize(
    "make",
    [
        lambda: ff.evaluate(
            CANCER, score="risk", positive="malignant", threshold=0.3, cost={"fn": 5, "fp": 1}
        ),
        lambda: ff.evaluate(CANCER, by="nuclei", level=0.9, seed=3).with_intervals("exact"),
        lambda: ff.evaluate(EXAMPLES / "digits.csv").collapse({"low": [0, 1, 2]}, positive="low"),
        lambda: ff.evaluate(EXAMPLES / "digits.csv", score="p_*"),
        lambda: ff.compare(CANCER, score={"old": "naive_bayes_risk", "new": "risk"}, positive="malignant"),
        lambda: ff.from_counts(tp=9, fp=2, fn=3, tn=40, prevalence=0.1),
        lambda: ff.from_matrix([[9, 0, 1], [2, 7, 1], [1, 1, 8]], rows="predicted", sizes=[20, 500, 70.5]),
    ],
)
def test_the_python_makes_the_same_report(make, tmp_path, monkeypatch, undrawn):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    first = report_of(make(), View()).page()
    exec(Page(first).code[0], {})
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == first


def test_methods_say_what_was_done(undrawn):
    actual, score = scored()
    text = read(ff.evaluate(actual=actual, score=score, threshold="f1", level=0.9)).text
    assert "evaluated on 400 observations in 2 classes, with 1 as the positive class." in text
    assert "This threshold was chosen for 'f1' on all observations" in text
    assert "The 90% confidence intervals were made as follows." in text


def test_a_thousand_classes_stay_under_a_megabyte():
    actual, predicted = labelled(1000, rows=300_000)
    names = pl.Series([f"n{number:08d} a breed of dog with a long name" for number in range(1000)])
    source = report_of(ff.evaluate(actual=names[actual], predicted=names[predicted]), View()).page()
    assert len(source.encode()) < 1_000_000
    assert all(name in source for name in names)


def test_many_groups_are_capped(undrawn):
    actual, score = scored(5000)
    text = read(ff.evaluate(actual=actual, predicted=score > 0.5, by=np.arange(5000) % 250)).text
    assert f"{250 - MOST_GROUPS} more groups are not shown" in text


def test_a_report_on_files_that_were_matched_by_id(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pl.read_csv(CANCER)
    rows.select("id", "actual", "predicted").write_csv("old.csv")
    rows.select("id", predicted="naive_bayes").reverse().write_csv("new.csv")
    ff.compare(["old.csv", "new.csv"], id="id").save("first.html", show="id")
    first = (tmp_path / "first.html").read_text(encoding="utf-8")
    exec(unescape(re.search(r"import fourfold as ff.*?save\(.*?\)", first, re.DOTALL)[0]))
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == first
