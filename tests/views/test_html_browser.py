"""The report in real Chromium."""

import csv
import shutil

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

import fourfold as ff
from tests.samples import EXAMPLES, labelled
from tests.views.test_html import AWKWARD, CANCER

pytestmark = pytest.mark.slow
ROWS = pl.read_csv(CANCER)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails on a script error, a breach of the policy, or a request elsewhere."""
    contexts, faults = [], []

    def opened(address, width=1280, script=True):
        contexts.append(
            browser.new_context(viewport=dict(width=width, height=800), java_script_enabled=script)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda r: r.url.startswith((address, "blob:", "data:")) or faults.append(r.url))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(result, **options):
        path = tmp_path_factory.mktemp("report") / "report.html"
        result.save(path, **options)
        return path.as_uri()

    return save


@pytest.fixture(scope="module")
def cancer(saved):
    result = ff.evaluate(CANCER, score="risk", positive="malignant", cost={"fn": 5, "fp": 1}, by="nuclei")
    return saved(result, show=["id", "nuclei"])


@pytest.fixture(scope="module")
def seventy(saved):
    actual, predicted = labelled(70, rows=20_000)
    return saved(
        ff.evaluate(actual=[f"kind {i}" for i in actual], predicted=[f"kind {i}" for i in predicted])
    )


@pytest.fixture(scope="module")
def compared(saved):
    return saved(ff.compare(CANCER, score=["naive_bayes_risk", "risk"], positive="malignant"), show=["id"])


def cells(page):
    return page.locator(".grid .cell span")


def pasted(page):
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.locator("textarea").last.press("ControlOrMeta+v")
    return page.locator("textarea").last.input_value()


def exported(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_counts_and_shares(visit, cancer):
    page = visit(cancer)
    expect(cells(page)).to_have_text(["354", "3", "9", "203"])
    page.get_by_text("% of actual").click()
    expect(cells(page)).to_have_text(["99.2%", "0.8%", "4.2%", "95.8%"])
    page.get_by_text("% of predicted").click()
    expect(cells(page)).to_have_text(["97.5%", "1.5%", "2.5%", "98.5%"])


def test_a_cell_shows_searches_and_exports_its_rows(visit, cancer):
    page = visit(cancer)
    expect(page.locator(".disclosure")).to_contain_text("the columns 'id' and 'nuclei'")
    cells(page).nth(2).click()
    missed = ROWS.filter(pl.col("actual") == "malignant", pl.col("risk") < 0.5)
    expect(page.locator(".rows td:nth-child(2)")).to_have_text([*map(str, missed["id"])])
    page.get_by_label("Search these rows").fill("SMALL")
    small = [[str(each + 1), str(each), "small"] for each in missed.filter(nuclei="small")["id"]]
    expect(page.locator(".rows-count")).to_have_text(f"All 9 rows. Matching: {len(small)}.")
    assert exported(page) == [["row", "id", "nuclei"], *small]


def test_the_slider_moves_matrix_metrics_cost_and_markers(visit, cancer):
    page = visit(cancer)

    def centre(selector):
        box = page.locator(selector).first.bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def shown(name):
        return page.locator(f"[data-show={name}]").inner_text()

    for kind in "roc", "pr":
        figure = f"[data-kind={kind}]"
        assert centre(f"{figure} .marker") == pytest.approx(centre(f"{figure} .operating-point"), abs=1)
    page.get_by_role("slider").fill("40")
    flagged, ill = ROWS["risk"] >= float(shown("threshold")), ROWS["actual"] == "malignant"
    tp, fp, fn = (flagged & ill).sum(), (flagged & ~ill).sum(), (~flagged & ill).sum()
    assert fp > 20
    assert [*map(shown, ("tp", "fp", "fn"))] == [str(tp), str(fp), str(fn)]
    assert (shown("precision"), shown("cost")) == (f"{tp / (tp + fp):.1%}", f"{(5 * fn + fp) / 569:.3f}")
    moved = centre("[data-kind=roc] .marker") - centre("[data-kind=roc] .operating-point")
    assert moved[0] > 10
    assert moved[1] < 0
    expect(page.locator(".caution")).to_contain_text("optimistic")
    page.get_by_role("button", name="Back to the reported threshold").click()
    assert (shown("threshold"), shown("tp")) == ("0.5", "203")


def test_a_metric_opens_its_formula(visit, cancer):
    page = visit(cancer)
    page.get_by_role("button", name="Recall (sensitivity)").click()
    expect(page.get_by_role("dialog")).to_contain_text("203 / (203 + 9)")
    page.keyboard.press("Escape")
    page.locator("#classes tbody tr").first.locator(".explained button").nth(2).click()
    expect(page.get_by_role("dialog")).to_contain_text("F1 of benign: 0.983")
    expect(page.get_by_role("dialog")).to_contain_text("2 * 354 / (2 * 354 + 9 + 3) = 0.983")


def test_copying(visit, cancer):
    page = visit(cancer)
    page.get_by_role("button", name="Copy the table: Metrics").click()
    lines = pasted(page).splitlines()
    assert lines[0] == "Metric\tValue\t95% interval\tRows"
    assert "Specificity\t99.2%\t97.6-99.8\t354/357" in lines
    page.get_by_role("button", name="Copy: For a paper").click()
    assert pasted(page).startswith("The classifier was evaluated on 569 observations")
    page.get_by_role("button", name="Copy: The Python").click()
    assert "\nresult = ff.evaluate('breast_cancer.csv', " in pasted(page)


def test_the_keyboard_reaches_a_cell(visit, cancer):
    page = visit(cancer)
    page.get_by_role("button", name="Copy the matrix").focus()
    for key in "Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".about")).to_contain_text(
        "Actual malignant, predicted malignant: 203. That is 95.8%"
    )
    page.keyboard.press("Tab")
    expect(page.get_by_label("Search these rows")).to_be_focused()


def test_sorting_and_searching_classes(visit, seventy):
    page = visit(seventy)
    sheet = page.locator(".sheet", has_text="Each class against the rest")
    for sign in 1, -1:
        sheet.get_by_role("button", name="Rows").click()
        sizes = [int(each) for each in sheet.locator("td:nth-child(2)").all_inner_texts()]
        assert sizes == sorted(np.bincount(labelled(70, rows=20_000)[0]))[::sign]
    sheet.get_by_role("searchbox").fill("kind 42")
    expect(sheet.locator("tbody tr:visible")).to_have_count(1)


def test_zooming_shows_the_right_cells(visit, seventy):
    page, (actual, predicted) = visit(seventy), labelled(70, rows=20_000)

    def classes_shown():
        shown = [int(name.split()[1]) for name in page.locator(".grid tbody th").all_inner_texts()]
        counts = [str(np.sum((actual == a) & (predicted == p))) for a in shown for p in shown]
        assert cells(page).all_inner_texts() == counts
        totals = page.locator(".grid tbody td:nth-last-child(2)").all_inner_texts()
        assert totals == [str(np.sum(actual == a)) for a in shown]
        return shown

    assert len(set(classes_shown())) == 10
    mistake = page.locator(".sheet", has_text="Most common mistakes").locator("tbody tr").nth(20)
    mistake.click()
    first, second, count, _ = mistake.locator("td").all_inner_texts()
    assert [f"kind {each}" for each in classes_shown()[:2]] == [first, second]
    expect(page.locator(".grid [aria-pressed=true]")).to_have_text(count)
    page.get_by_label("Zoom to a class").fill("kind 6")
    errors = (
        np.bincount(predicted[actual == 6], minlength=70),
        np.bincount(actual[predicted == 6], minlength=70),
    )
    closeness = np.maximum(*errors) * (np.arange(70) != 6)
    assert closeness[classes_shown()[:2]].tolist() == [0, closeness.max()]


def test_a_comparison(visit, compared):
    page = visit(compared)
    expect(page.locator(".verdict")).to_have_text("ROC AUC: 'risk' is better than 'naive_bayes_risk'.")
    before, after = (
        (ROWS[name] >= 0.5) == (ROWS["actual"] == "malignant") for name in ("naive_bayes_risk", "risk")
    )
    ids = page.locator(".changes td:nth-child(2)")
    expect(ids).to_have_text([*map(str, ROWS.filter(before & ~after)["id"])])
    page.locator(".changes").get_by_text("Fixed").click()
    expect(ids).to_have_text([*map(str, ROWS.filter(after & ~before)["id"])])
    own = page.locator("#models > details").last
    own.locator("summary").first.click()
    own.get_by_text("% of all").click()
    expect(cells(own).first).to_have_text("62.2%")
    expect(cells(page).first).to_have_text("346")


def test_text_stays_text_and_exports_hold_no_formulas(visit, saved):
    notes = [*AWKWARD, "+cmd|' /C calc'!A0", " @SUM(1)", "\t=2", "-2+3", "-2.5", 'a "b",\n=c']
    labels = AWKWARD + [AWKWARD[2]] * len(notes)
    frame = pl.DataFrame({"actual": labels, "predicted": labels, "=note": AWKWARD + notes})
    page = visit(saved(ff.evaluate(frame), show=["=note"]))
    assert set(page.locator(".grid tbody th").all_inner_texts()) == set(AWKWARD)
    page.get_by_role("button", name="=1+1", exact=True).click()
    assert page.locator(".rows td:nth-child(2)").all_text_contents()[1:] == notes
    header, _, *rows = exported(page)
    guarded = {"=1+1", "+cmd|' /C calc'!A0", " @SUM(1)", "\t=2", "-2+3"}
    assert header == ["row", "'=note"]
    assert [row[1] for row in rows] == ["'" * (note in guarded) + note for note in notes]
    page.get_by_role("button", name="Copy the matrix").click()
    assert "\n'=1+1\t" in pasted(page)
    assert page.locator("img").count() == 0


def test_without_javascript(visit, cancer):
    page = visit(cancer, script=False)
    expect(cells(page)).to_have_text(["354", "3", "9", "203"])
    expect(page.locator("[data-kind=roc] svg")).to_be_visible()
    expect(page.locator("button:visible, input:visible")).to_have_count(0)


def test_a_phone_needs_no_sideways_scrolling(visit, saved, cancer, seventy, compared):
    names = [letter * 90 for letter in "ab"]
    long = saved(ff.evaluate(actual=names * 2, score=[0.2, 0.7, 0.6, 0.9], positive=names[1]))
    for address in cancer, seventy, compared, long, saved(ff.evaluate(EXAMPLES / "digits.csv")):
        assert visit(address, width=360).evaluate("document.documentElement.scrollWidth") == 360


def test_paper_gets_whole_tables_and_no_controls(visit, seventy):
    page = visit(seventy, width=720)
    page.emulate_media(media="print")
    expect(page.locator(".live:visible")).to_have_count(0)
    hidden = "all => all.flatMap(e => [e.scrollHeight - e.clientHeight, e.scrollWidth - e.clientWidth])"
    assert max(page.locator(".scroll").evaluate_all(hidden)) <= 1
