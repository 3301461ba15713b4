"""The page of `fourfold serve` in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.views.test_html import CANCER
from tests.views.test_html_browser import browser, cells, exported, visit  # noqa: F401
from tests.web.test_serve import port  # noqa: F401

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)  # the first figure loads Matplotlib


@pytest.fixture
def page(visit, port):  # noqa: F811
    return visit(f"http://127.0.0.1:{port}/")


def mistake_beside(page, name):
    return page.locator(f"form:visible .field:has([name={name}][aria-invalid=true]) .mistake")


def test_four_counts(page):
    expect(cells(page)).to_have_text(["50", "10", "5", "100"])
    page.locator("#counts").get_by_label("True positives").fill("15")
    expect(page.get_by_role("row", name="Recall (sensitivity)")).to_contain_text("75.0%")
    expect(page.get_by_role("row", name="Positive likelihood ratio")).to_contain_text("4.50")
    page.get_by_role("button", name="Precision (PPV)").click()
    expect(page.get_by_role("dialog")).to_contain_text("15 / (15 + 10)")
    page.get_by_role("button", name="Close").click()
    page.locator("#counts").get_by_label("False negatives").fill("five")
    expect(mistake_beside(page, "fn")).to_contain_text("'five' is not a number")
    expect(page.locator("#report")).to_be_empty()
    page.locator("#counts").get_by_label("False negatives").fill("6")
    expect(cells(page)).to_have_text(["50", "10", "6", "15"])
    expect(page.locator(".mistake")).to_have_count(0)


def test_a_table_keeps_what_was_typed_as_it_grows(page):
    page.get_by_text("A table", exact=True).click()
    page.get_by_label("Name of class 1").fill("<img src=x>")
    page.get_by_label("Actual class 1, predicted class 2").fill("7")
    page.get_by_label("Number of classes").select_option("4")
    expect(page.locator(".grid tbody tr").first.locator("span")).to_have_text(
        ["<img src=x>", "10", "7", "0", "0", "17", "58.8%"]
    )


def test_a_printout(page):
    page.get_by_text("A printout", exact=True).click()
    page.get_by_label("Paste a confusion matrix").fill("[[50 5]\n [10 100]]")
    expect(mistake_beside(page, "rows")).to_contain_text("which way round")
    page.locator("[name=rows]").select_option("predicted")
    expect(cells(page)).to_have_text(["50", "10", "5", "100"])


def test_a_file_and_its_saved_report(page, visit, tmp_path):  # noqa: F811
    page.get_by_text("A predictions file").click()
    page.locator("[type=file]").set_input_files(CANCER)
    expect(cells(page)).to_have_text(["354", "3", "9", "203"])
    page.locator("[name=score]").select_option("risk")
    expect(mistake_beside(page, "positive")).to_contain_text("'malignant'")
    page.locator("#file [name=positive]").fill("malignant")
    page.get_by_label("id", exact=True).check()
    expect(page.locator(".disclosure")).to_be_visible()
    expect(page.locator("[data-kind=roc] .marker")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as one HTML file").click()
    download.value.save_as(tmp_path / "report.html")
    for each in page, visit((tmp_path / "report.html").as_uri()):
        cells(each).nth(1).click()
        assert len(exported(each)) == 1 + 3


def test_a_file_that_is_too_large(page, tmp_path):
    (tmp_path / "large.csv").write_text("actual,predicted\n" + "0,1\n" * 250_000)
    page.get_by_text("A predictions file").click()
    page.locator("[type=file]").set_input_files(tmp_path / "large.csv")
    expect(page.locator(".field:has([type=file]) .mistake")).to_contain_text("up to 1 MB")


def test_on_a_phone(visit, port):  # noqa: F811
    page = visit(f"http://127.0.0.1:{port}/", width=360)
    expect(cells(page)).to_have_count(4)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_table_that_grows_gains_no_counts(page):
    page.get_by_text("A table", exact=True).click()
    page.get_by_label("Number of classes").select_option("5")
    expect(page.locator(".grid tbody tr")).to_have_count(5)
    expect(page.locator("#report")).to_contain_text("30 rows read")


def test_a_corrected_file_gives_a_new_report_with_the_same_columns(page, tmp_path):
    page.get_by_text("A predictions file").click()
    path = tmp_path / "study.csv"
    path.write_text(",actual,predicted,second\n0,1,1,1\n1,0,0,1\n")
    page.locator("[type=file]").set_input_files(path)
    page.locator("[name=predicted]").select_option("second")
    expect(cells(page)).to_have_text(["0", "1", "0", "1"])
    path.write_text(path.read_text() + "2,1,1,0\n")
    page.locator("[type=file]").set_input_files(path)
    expect(cells(page)).to_have_text(["0", "1", "1", "1"])


def test_the_options_for_one_file_do_not_carry_over_to_another(page, tmp_path):
    page.get_by_text("A predictions file").click()
    for name in "first.csv", "second.csv":
        (tmp_path / name).write_text("actual,score,times\n1,0.6,5\n0,0.1,5\n")
    page.locator("[type=file]").set_input_files(tmp_path / "first.csv")
    page.locator("#file summary").click()
    page.locator("[name=count]").select_option("times")
    page.locator("[name=threshold]").fill("0.7")
    expect(cells(page)).to_have_text(["5", "0", "5", "0"])
    expect(page.locator("#file summary")).to_have_text("More options (in use: Threshold; Count)")
    page.locator("[type=file]").set_input_files(tmp_path / "second.csv")
    expect(cells(page)).to_have_text(["1", "0", "0", "1"])


def test_the_options_for_one_printout_do_not_turn_the_next_round(page):
    page.get_by_text("A printout", exact=True).click()
    pasted = page.get_by_label("Paste a confusion matrix")
    page.locator("[name=rows]").select_option("predicted")
    page.locator("#printout summary").click()
    page.locator("#printout [name=labels]").fill("well\nill")
    pasted.fill("[[50 5]\n [10 100]]")
    pasted.fill("[[50 7]\n [10 100]]")  # a mended cell keeps them
    expect(cells(page)).to_have_text(["50", "10", "7", "100"])
    pasted.fill("[[1 2]\n [3 4]]")
    expect(mistake_beside(page, "rows")).to_contain_text("which way round")
    expect(page.locator("#printout [name=labels]")).to_have_value("")


def test_a_file_that_needs_its_meaning_said(page, tmp_path):
    rows = "id,actual,predicted\n1,ham,LABEL_0\n1,spam,LABEL_1\n2,spam,LABEL_0\n"
    (tmp_path / "rows.csv").write_text(rows)
    page.get_by_text("A predictions file").click()
    page.locator("[type=file]").set_input_files(tmp_path / "rows.csv")
    expect(mistake_beside(page, "cluster")).to_contain_text("Rows are unrelated")
    page.locator("#file [name=cluster]").select_option(label="Rows are unrelated")
    expect(mistake_beside(page, "answers")).to_contain_text("'LABEL_0'")
    page.locator("#file [name=answers]").fill("LABEL_0=ham, LABEL_1=spam")
    expect(cells(page)).to_have_text(["1", "0", "1", "1"])


def test_the_diagnostic_table_has_the_test_in_its_rows(page):
    page.locator("#counts [name=report]").select_option("diagnostic")
    expect(cells(page)).to_have_text(["100", "10", "5", "50"])
    page.locator(".grid td.cell").nth(1).click()
    expect(page.locator(".about")).to_contain_text("Reference standard negative, Test positive: 10.")
    page.get_by_text("% of column").click()
    expect(cells(page)).to_have_text(["95.2%", "16.7%", "4.8%", "83.3%"])


def test_rates_a_plan_and_a_true_prevalence(page):
    for way, words in (
        ("Published rates", "So 15.4%"),
        ("True prevalence", "is 3.8%"),
        ("Plan a study", "1,410"),
    ):
        page.get_by_text(way, exact=True).click()
        expect(page.locator("#report")).to_contain_text(words)
    page.get_by_label("Or a floor to exceed").fill("80")
    expect(mistake_beside(page, "margin")).to_contain_text("either a margin or a floor")
    page.get_by_label("Margin, in points").fill("")
    expect(page.locator("#report")).to_contain_text("1,120")
