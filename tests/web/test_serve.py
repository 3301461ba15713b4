"""`fourfold serve`, asked over HTTP. tests/test_serve_browser.py drives its page."""

import http.client
import json
import re
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from urllib.parse import urlencode

import polars as pl
import pytest

from fourfold.web.app import server
from tests.samples import EXAMPLES
from tests.views.test_html import CANCER, Page, run

COUNTS = dict(tp=100, fp=10, fn=5, tn=50)
ROWS = CANCER.read_bytes()


@pytest.fixture(scope="module")
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        running, number = server(listener, megabytes=1), listener.getsockname()[1]
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        yield number
        running.should_exit = True
        thread.join()


def ask(port, path, fields=(), body=None, method="POST", **headers):
    """As the page does, unless a header is given, or removed with None."""
    headers = {"Origin": f"http://127.0.0.1:{port}"} | headers
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        sent = {name: value for name, value in headers.items() if value is not None}
        connection.request(method, f"{path}?{urlencode(fields, doseq=True)}", body, sent)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response
    finally:
        connection.close()


def test_counts(port):
    response = ask(port, "/counts", COUNTS | dict(prevalence=1, level=90))
    page = Page(response.text)
    assert f"Precision (PPV) {100 / 105 / (100 / 105 + 99 / 6):.1%}" in page.text
    assert "90% interval" in page.text
    assert "Diagnostic odds ratio 100.0" in page.text
    assert response.headers["Cache-Control"] == "no-store"


def test_a_table_and_a_printout(port):
    cells = {f"cell-{i}-{j}": 2 * i + j + 1 for i in range(2) for j in range(2)}
    typed = ask(port, "/table", {"size": 2, "label-0": "猫", "label-1": "<b>", **cells})
    printed = ask(port, "/printout", dict(rows="predicted", labels="猫\r\n<b>"), b"[[1 3]\n [2 4]]")
    for response in typed, printed:
        assert "猫 1 2 3 33.3% <b> 3 4 7 57.1%" in Page(response.text).text


@pytest.mark.parametrize(
    ("path", "fields", "body", "field", "words"),
    [
        ("/counts", COUNTS | {"fp": "1,000"}, None, "fp", "'1,000' is not a number"),
        ("/counts", COUNTS | {"tn": "-1"}, None, "tn", "from 0 up"),
        ("/counts", COUNTS | {"tp": ""}, None, "tp", "Enter a count"),
        ("/counts", COUNTS | {"fn": "1e999"}, None, "fn", "not a number"),
        ("/counts", dict.fromkeys(COUNTS, 0), None, None, "every count is 0"),
        ("/counts", COUNTS | {"prevalence": 100}, None, "prevalence", "below 100"),
        ("/counts", COUNTS | {"cost": 5}, None, "cost_fp", "both costs"),
        ("/table", {"size": 10**9}, None, "size", "2 to 12"),
        ("/table", {"size": 2, "label-0": "a", "label-1": "a"}, None, "label-1", "its own"),
        ("/printout", {}, b"[[1 3]\n [2 4]]", "rows", "set “Each row is” to “actual”"),
        ("/file", {"actual": "truth"}, ROWS, "actual", "no column 'truth'"),
        ("/file", {"score": "risk"}, ROWS, "positive", "'malignant'"),
        ("/file", {"show": "di"}, ROWS, "show", "no column 'di'"),
        ("/file", {"name": "mine.csv"}, b"actual,predicted\n1,1\n0,\n", "missing", "row 3 of 'mine.csv'"),
        ("/columns", {"name": "mine.csv"}, b"", None, "'mine.csv' is empty"),
        ("/columns", {}, b"alone\n1\n2\n", None, "needs a column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_names_its_field(port, path, fields, body, field, words):
    response = ask(port, path, fields, body)
    mistake = json.loads(response.text)
    assert (response.status, mistake["field"]) == (422, field)
    assert words in mistake["message"]
    assert "`" not in mistake["message"]


def test_the_columns_of_each_kind_of_file(port, tmp_path):
    frame = pl.read_csv(EXAMPLES / "digits.csv", n_rows=20)
    for kind in "csv", "parquet", "ipc", "ndjson", "json", "excel":
        getattr(frame, f"write_{kind}")(tmp_path / "file.x")
        found = json.loads(ask(port, "/columns", body=(tmp_path / "file.x").read_bytes()).text)
        assert found == dict(
            columns=frame.columns, patterns=["p_*"], found={r: r for r in ("actual", "predicted")}
        )
    german = "Studie\n\nBefund;Wahrsch.;Größe\nja;0,9;1,7\nnein;0,2;1,8\nja;0,6;1,6\n".encode()
    assert json.loads(ask(port, "/columns", body=german).text)["columns"] == ["Befund", "Wahrsch.", "Größe"]


def test_a_file_gets_the_report_of_its_command_and_is_not_kept(port, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    fields = dict(name="my data.csv", positive="malignant", cost=5, cost_fp=1, show=["id", "risk"])
    source = ask(port, "/file", fields | dict(labels="malignant\nbenign"), ROWS).text
    assert ask(port, "/file", dict(actual="none"), ROWS).status == 422
    assert not list((tmp_path / "temporary").iterdir())
    assert "temporary" not in source
    (tmp_path / "my data.csv").write_bytes(ROWS)
    run(*shlex.split(Page(source).code[0])[1:], cwd=tmp_path)
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == source


@pytest.mark.parametrize(
    "fields",
    [
        dict(predicted="answer", confidence="p", labels="0=well\n1=ill", abstain="?", answers="Y=1,N=0"),
        dict(score="p", direction="lower", threshold="0.7", positive="0"),
        dict(score="p", logits="True"),
    ],
    ids=list,
)
def test_the_command_repeats_what_the_page_was_told_of_the_datas_meaning(port, tmp_path, fields):
    rows = b"id,count,actual,answer,p\n1,3,0,N,0.9\n1,3,1,Y,0.6\n2,3,-1,Y,0.8\n3,3,1,?,0.5\n4,3,0,N,0.7\n"
    source = ask(
        port, "/file", dict(name="rows.csv", ignore=-1, cluster="none", count="none", **fields), rows
    ).text
    assert "5 rows read" in source
    (tmp_path / "rows.csv").write_bytes(rows)
    run(*shlex.split(Page(source).code[0])[1:], cwd=tmp_path)
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == source


def test_no_path_from_the_browser_is_read_or_written(port, tmp_path):
    own = tmp_path / "own.csv"
    own.write_text("actual,predicted\nprivate,private\n")
    for path, body in ("/file", b""), ("/file", str(own).encode()), ("/printout", str(own).encode()):
        response = ask(port, path, dict(name=own, data=own, path=own), body)
        assert response.status == 422
        assert "private" not in response.text
    assert "private" not in ask(port, "/file", dict(labels=f"@{own}"), ROWS).text
    assert "569 rows" in ask(port, "/file", dict(name=own, show="id"), ROWS).text
    assert own.read_text() == "actual,predicted\nprivate,private\n"
    assert ask(port, str(own), method="GET").status == 404


def test_host_and_origin_are_checked(port):
    assert ask(port, "/", method="GET", Origin=None).status == 200
    local = f"localhost:{port}"
    assert ask(port, "/counts", COUNTS, Host=local, Origin=f"http://{local}").status == 200
    for host in f"site.invalid:{port}", f"127.0.0.1.site.invalid:{port}", "127.0.0.1":
        assert ask(port, "/", method="GET", Host=host, Origin=None).status == 403
        assert ask(port, "/counts", COUNTS, Host=host, Origin=f"http://{host}").status == 403
    for origin in None, "null", "http://site.invalid", f"http://127.0.0.1:{port + 1}":
        assert ask(port, "/counts", COUNTS, Origin=origin).status == 403


def test_an_upload_over_the_stated_size_is_refused(port):
    assert "up to 1 MB" in ask(port, "/", method="GET").text
    declared = ask(port, "/file", **{"Content-Length": "1000001"})
    undeclared = ask(port, "/file", body=iter([b"0,1\n" * 250_000, b"0"]))
    for response in declared, undeclared:
        assert response.status == 413
        assert "up to 1 MB" in response.text


def test_the_command_serves_this_computer_until_it_is_stopped():
    command = [sys.executable, "-m", "fourfold", "serve", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            number = int(re.search(r"http://127\.0\.0\.1:(\d+)/", process.stderr.readline())[1])
            assert ask(number, "/counts", COUNTS).status == 200
            taken = subprocess.run([*command, "--port", str(number)], capture_output=True, text=True)
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30) == ("", "")
    assert process.returncode == 0
    assert (taken.returncode, "Choose another with --port" in taken.stderr) == (2, True)


def test_a_missing_extra_names_the_command_that_installs_it():
    script = "import sys; sys.modules['uvicorn'] = None; from fourfold.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "serve"], capture_output=True, text=True)
    assert (done.returncode, "pip install 'fourfold[web]'" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "header",
    [",actual,predicted", '"","truth","guess"', ",biopsy,scan", "Study 4,,\n,biopsy,scan", "n,biopsy,scan,"],
)
def test_a_blank_header_cell_loses_no_row(port, header):
    rows = ["0,well,ill", "1,ill,ill", "2,well,well"]
    body = "\n".join([header, *(row + ",x" * header.endswith(",") for row in rows), ""]).encode()
    *_, actual, predicted = json.loads(ask(port, "/columns", body=body).text)["columns"]
    assert "3 rows read" in Page(ask(port, "/file", dict(actual=actual, predicted=predicted), body).text).text


def test_a_share_in_a_field_of_percentages(port):
    for level in "0.9", "90", "90 %":
        assert " 90% interval" in Page(ask(port, "/counts", COUNTS | dict(level=level)).text).text
    assert "Write 2% or 0.02%" in ask(port, "/counts", COUNTS | dict(prevalence=0.02)).text
    assert "prevalence of 0.02%" in Page(ask(port, "/counts", COUNTS | dict(prevalence="0.02%")).text).text


@pytest.mark.parametrize(
    ("path", "fields", "words"),
    [
        ("/counts", COUNTS | dict(report="diagnostic"), "Sensitivity 95.2%"),
        ("/counts", COUNTS | dict(report="agreement"), "Overall agreement 90.9%"),
        ("/rates", dict(sensitivity=90, specificity=0.95, prevalence=1), "So 15.4% of those"),
        ("/rates", dict(sensitivity=95.2, specificity="83.3%", positives=105, negatives=60), "100/105"),
        ("/plan", dict(metric="sensitivity", expect=90, margin=5, prevalence=10), "Rows 1,410"),
        ("/plan", dict(metric="sensitivity", expect=0.9, above=80), "Positives 112"),
        ("/prevalence", dict(tp=90, fn=10, fp=20, tn=80, flagged=410, tested=1000), "is 30.0%"),
    ],
)
def test_studies(port, path, fields, words):
    assert words in Page(ask(port, path, fields).text).text


@pytest.mark.parametrize(
    ("path", "fields", "field"),
    [
        ("/rates", dict(sensitivity=87, specificity=90, positives=10, negatives=10), "sensitivity"),
        ("/rates", dict(sensitivity=87, specificity=90), "prevalence"),
        ("/plan", dict(metric="sensitivity", expect=90), "margin"),
        ("/plan", dict(metric="sensitivity", expect=80, above=90), "above"),
        ("/prevalence", COUNTS | dict(flagged=410, tested=100), "tested"),
    ],
)
def test_a_mistake_in_a_study_is_beside_its_field(port, path, fields, field):
    found = json.loads(ask(port, path, fields).text)
    assert found["field"] == field
    assert "`" not in found["message"]
