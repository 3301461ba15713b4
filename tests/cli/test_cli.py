"""The command among pipes, terminals, signals and full disks."""

import csv
import io
import json
import os
import re
import select
import signal
import subprocess
import sys
import time

import pytest

import fourfold as ff
from fourfold.cli import console, main
from tests.holders import FILES, delimited

resource = pytest.importorskip("resource", reason="These need POSIX processes and terminals.")

ROWS = "id,actual,predicted\n1,1,1\n2,0,0\n3,1,0\n4,0,0\n"
HOSTILE = ["\x1b[31mred", "[bold]b[/]", "=1+1", "@SUM(A1)", "<img src=x>", "a|*b*", "up\rdown", "\u202eback"]
COMMAND = [sys.executable, "-m", "fourfold"]
PATIENCE = 60


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with two files of rows, and a folder for temporary files."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    (tmp_path / "rows.csv").write_text(ROWS)
    (tmp_path / "hostile.csv").write_bytes(
        delimited({"actual": HOSTILE, "predicted": HOSTILE[::-1]}).encode()
    )
    return tmp_path


@pytest.fixture
def run(monkeypatch, capsys):
    """The command in this process, which keeps its own signal handlers and garbage collector."""
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)
    monkeypatch.setattr(console, "end_tidily", lambda: None)

    def call(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["fourfold", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code or 0, *capsys.readouterr()

    return call


def process(*arguments, **options):
    streams = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) | options
    return subprocess.run([*COMMAND, *arguments], timeout=PATIENCE, **streams)


def leftovers(folder):
    return {path.name for path in folder.rglob("*")} - {"scratch", "rows.csv", "hostile.csv"}


@pytest.mark.parametrize("kind", FILES)
def test_any_format_comes_through_standard_input(run, kind):
    content = FILES[kind]({"actual": ["a", "b", "a"], "predicted": ["a", "b", "b"]})
    status, output, _ = run("evaluate", "-", "--format", "json", stdin=content)
    assert (status, [cell["count"] for cell in json.loads(output)["cells"]]) == (0, [1, 1, 1])


def test_a_refusal_goes_to_standard_error_and_names_flags(run):
    status, output, errors = run("evaluate", "-", stdin=b"actual,predicted\n1,1\n0,\n")
    assert (status, output) == (2, "")
    assert re.fullmatch(
        r"fourfold: .*row 3 of 'standard input'.*--missing wrong.*\n    fourfold .*\n", errors
    )


@pytest.mark.parametrize(
    "command",
    [("evaluate", "*.csv"), ("compare", "rows.csv", "copy.csv", "--id", "id"), ("evaluate", "copy.csv")],
)
@pytest.mark.parametrize("target", ["copy.csv", "scratch/link.json"])
def test_an_input_is_never_overwritten(run, folder, command, target):
    (folder / "hostile.csv").unlink()
    (folder / "copy.csv").write_text(ROWS)
    (folder / "scratch/link.json").symlink_to(folder / "copy.csv")
    status, _, errors = run(*command, "-o", target)
    assert (status, "is the input" in errors, (folder / "copy.csv").read_text()) == (2, True, ROWS)


def test_nor_is_one_that_was_redirected(folder):
    with open("rows.csv") as rows:
        done = process("evaluate", "-", "-o", "rows.csv", stdin=rows)
    assert (done.returncode, (folder / "rows.csv").read_text()) == (2, ROWS)


def test_an_output_that_cannot_be_written(run, folder):
    for target, cause in ("absent/x.json", "No such file"), ("x.docx", "must end in"):
        status, _, errors = run("evaluate", "rows.csv", "-o", target)
        assert (status, cause in errors) == (2, True)
    assert not leftovers(folder)


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


def test_a_full_disk_leaves_the_old_file_whole(folder, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    (folder / "result.json").write_text("before")
    done = process("evaluate", "rows.csv", "-o", "result.json", preexec_fn=small_disk)
    assert re.fullmatch(r"fourfold: .* cannot be written: File too large.\n", done.stderr)
    assert (done.returncode, (folder / "result.json").read_text()) == (2, "before")
    assert leftovers(folder) == {"result.json"}


def test_a_full_disk_under_a_temporary_copy(folder, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    done = process("evaluate", "-", input=ROWS * 100, preexec_fn=small_disk)
    assert (done.returncode, "TMPDIR" in done.stderr, leftovers(folder)) == (2, True, set())


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="This system has no device that is always full.")
def test_a_full_standard_output():
    with open("/dev/full", "w") as full:
        done = process("evaluate", "rows.csv", stdout=full)
    assert (done.returncode, done.stderr) == (
        2,
        "fourfold: The output cannot be written: No space left on device.\n",
    )


def test_a_closed_pipe_is_quiet_and_does_not_hide_a_failed_check():
    reading, writing = os.pipe()
    os.close(reading)
    done = process("evaluate", "rows.csv", "--check", "recall > 0.9", stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr.count("\n"), "recall" in done.stderr) == (1, 1, True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "terminate"])
def test_stopping_it_while_it_waits_for_input_leaves_nothing(folder, number):
    with subprocess.Popen(
        [*COMMAND, "evaluate", "-", "-o", "result.json"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as child:
        child.stdin.write(ROWS.encode() * 10_000)  # more than a pipe holds, so this waits for the reader
        child.stdin.flush()
        time.sleep(0.2)
        assert leftovers(folder)
        child.send_signal(number)
        assert (child.wait(PATIENCE), child.stderr.read()) == (128 + number, b"")
    assert not leftovers(folder)


@pytest.mark.parametrize("delay", [0.1, 0.2, 0.3])
def test_ctrl_c_while_it_starts_shows_no_traceback(folder, delay):
    script = (
        "from fourfold.cli import main; import os, signal, threading; signal.signal(2, "
        f"signal.default_int_handler);threading.Timer({delay}, os.kill, [os.getpid(), 2]).start(); main()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, "evaluate", "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        assert child.wait(PATIENCE) in (-2, 130)
        assert child.stderr.read() == b""


@pytest.mark.parametrize("closed", [0, 1, 2])
def test_a_closed_stream_shows_no_traceback(folder, closed):
    done = subprocess.run(
        [*COMMAND, "evaluate", "-"],
        input=ROWS,
        text=True,
        capture_output=True,
        preexec_fn=lambda: os.close(closed),
    )
    assert (done.returncode, "Traceback" in done.stderr) == (2 if closed == 0 else 0, False)


def on_a_terminal(content, wait_for=""):
    """All that the terminal receives. The input is held back until it has shown `wait_for`."""
    ours, theirs = os.openpty()
    shown = b""
    command = [*COMMAND, "evaluate", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=theirs, stderr=theirs) as child:
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            if wait_for.encode() in shown and not child.stdin.closed:
                child.stdin.write(content)
                child.stdin.close()
            ended = child.poll() is not None
            if select.select([ours], [], [], 0.05)[0]:
                shown += os.read(ours, 1 << 16)
            elif ended:
                break
    os.close(ours)
    os.close(theirs)
    assert child.returncode == 0
    return shown.decode()


def test_a_terminal_gets_progress_and_styles_but_labels_stay_text(folder):
    shown = on_a_terminal((folder / "hostile.csv").read_bytes(), wait_for="Reading")
    assert "Reading" in shown
    assert "\x1b[1m" in shown
    assert shown.rfind("\x1b[?25h") > shown.rfind("\x1b[?25l")  # the cursor is back
    assert "[bold]b[/]" in shown
    assert not re.search("\x1b\\[31mred|up\rdown|\u202e", shown)


def test_no_color_turns_styles_off(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    shown = on_a_terminal(ROWS.encode())
    assert "4 rows read" in shown
    assert not re.search(r"\x1b\[[\d;]*m", shown)


@pytest.mark.parametrize("form", ["text", "markdown", "csv", "caret"])
def test_no_control_character_reaches_the_output(run, form):
    status, output, errors = run(
        "evaluate", "hostile.csv", "--by", "predicted", "--predicted", "predicted", "--format", form
    )
    assert (status, "31mred" in output) == (0, True)
    assert all(line.isprintable() for line in (output + errors).split("\n"))


def test_nor_a_refusal(run):
    status, _, errors = run("evaluate", "hostile.csv", "--positive", "\x1b[2J")
    assert (status, errors.rstrip("\n").isprintable()) == (2, True)


def test_labels_are_not_markup_in_markdown(run):
    from markdown_it import MarkdownIt

    page = MarkdownIt().enable("table").render(run("evaluate", "hostile.csv", "--format", "markdown")[1])
    assert all(f">{label}</td>" in page for label in ("&lt;img src=x&gt;", "a|*b*", "[bold]b[/]"))
    assert not re.search("<(img|em|a)", page)


def test_labels_are_not_formulas_in_csv(run):
    rows = list(csv.DictReader(io.StringIO(run("evaluate", "hostile.csv", "--format", "csv")[1])))
    labels = {row["label"] for row in rows}
    assert {"'=1+1", "'@SUM(A1)"} <= labels
    assert not any(label.startswith(("=", "@", "+")) for label in labels)


def test_json_keeps_labels_exactly(run):
    assert json.loads(run("evaluate", "hostile.csv", "--format", "json")[1])["labels"] == sorted(HOSTILE)


@pytest.fixture
def saved(folder):
    for name, predicted in ("old", [0, 1, 0, 1]), ("new", [0, 0, 0, 1]):
        ff.evaluate(actual=[0, 1, 0, 1], predicted=predicted, level=0.8, seed=7).save(f"{name}.fourfold")


def test_saved_evaluations_are_not_added_up_by_compare(run, saved):
    status, output, errors = run("compare", "old.fourfold", "new.fourfold", "--check", "accuracy >= 0.8")
    assert (status, output, "cannot be compared" in errors) == (2, "", True)


def test_an_option_at_its_default_replaces_the_saved_one(run, saved):
    for options, level, seed in ([], 0.8, 7), (["--level", "0.95", "--seed", "0"], 0.95, 0):
        assert run("evaluate", "old.fourfold", *options, "-o", "copy.fourfold")[0] == 0
        method = ff.load("copy.fourfold").method
        assert (method.level, method.seed) == (level, seed)


@pytest.mark.parametrize("inputs", [["old.fourfold", "new.fourfold"], ["*.fourfold"], ["./new.fourfold"]])
def test_a_saved_input_is_not_overwritten(run, saved, folder, inputs):
    before = (folder / "new.fourfold").read_bytes()
    status, _, errors = run("evaluate", *inputs, "-o", "new.fourfold")
    assert (status, "is the input" in errors, (folder / "new.fourfold").read_bytes()) == (2, True, before)


@pytest.mark.parametrize(
    ("command", "extensions"),
    [
        (["evaluate", "rows.csv"], "md txt tex html"),
        (["compare", "rows.csv", "--predicted", "id", "--predicted", "predicted"], "md txt tex html"),
        (
            ["counts", "--tp", "1", "--fn", "1", "--fp", "0", "--tn", "2", "--positive", "1"],
            "md txt tex html",
        ),
        (["multilabel", "rows.csv"], "md txt"),
    ],
    ids=lambda value: value[0],
)
def test_a_failed_check_leads_every_report(run, folder, command, extensions):
    files = [folder / f"report.{extension}" for extension in extensions.split()]
    checks = ["--check", "recall[1] >= 0.1", "--check", "recall[1] >= 0.9"]
    status, output, _ = run(*command, *checks, "-o", "report.json", *(f"-o{file}" for file in files))
    assert (status, output.startswith("Failed: recall[1] >= 0.9")) == (1, True)
    for file in files:
        text = file.read_text().rpartition("<body>")[2]
        assert text.index("Failed: recall") < text.index("rows read")
    assert list(json.loads((folder / "report.json").read_text()))[:2] == ["format", "checks"]


def test_a_name_that_starts_with_a_tilde_and_is_no_user(run, folder):
    assert run("evaluate", "rows.csv", "-o", "~x.html", "-o", "~x.fourfold")[0] == 0
    (folder / "~x.txt").write_text("[[1, 2], [3, 4]]")
    assert run("matrix", "~x.txt", "--rows", "actual")[0] == run("evaluate", "~x.fourfold")[0] == 0
    assert (folder / "~x.html").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow only names in Unicode.")
@pytest.mark.parametrize("kind", FILES)
def test_a_name_in_latin_1(run, folder, kind):
    names = [os.fsdecode(b"caf\xe9 %d." % number) + kind for number in (1, 2)]
    for name in names:
        (folder / name).write_bytes(FILES[kind]({"id": [1, 2], "actual": [0, 1], "predicted": [0, 0]}))
    outputs = [
        "-o",
        os.fsdecode(b"\xe9.html"),
        "--show",
        "id",
        "-o",
        "r.fourfold",
        "-o",
        "r.md",
        "-o",
        "r.svg",
    ]
    for command in ["evaluate", names[0]], ["evaluate", *names], ["compare", *names, "--id", "id"]:
        status, _, errors = run(*command, *outputs)
        assert (status, errors) == (0, "")


@pytest.mark.parametrize("form", ["csv", "markdown"])
def test_redirected_data_is_utf_8_whatever_the_code_page(folder, monkeypatch, form):
    (folder / "rows.csv").write_text("actual,predicted\n猫,猫\ncafé,猫\n", encoding="utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    output = process("evaluate", "rows.csv", "--format", form, text=False).stdout.decode("utf-8")
    assert ("猫" in output, "café" in output) == (True, True)
