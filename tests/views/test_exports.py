"""Figure files, LaTeX tables, model cards and notebook display."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import fourfold as ff

CANCER = Path(__file__).parents[2] / "examples" / "breast_cancer.csv"
COUNTS = ("counts", "--tp", 100, "--fp", 10, "--fn", 5, "--tn", 50)
AWKWARD = ["$a_$", "</script>", "[x] & 50%", r"\input{y}", "a|b--c", "猫"]


def run(folder, *arguments):
    command = [sys.executable, "-m", "fourfold", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


def written(result, path):
    result.save(path)
    return path.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def awkward():
    return ff.evaluate(actual=AWKWARD * 2, predicted=AWKWARD + AWKWARD[::-1], by=["<b>"] * 6 + ["$"] * 6)


@pytest.fixture(scope="module")
def comparison():
    return ff.compare(CANCER, predicted=["predicted", "naive_bayes"], positive="malignant")


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.SVG", b"<?xml")])
def test_a_figure_file_is_the_same_each_time(name, start, comparison, tmp_path):
    contents = []
    for _ in range(2):
        comparison.save(tmp_path / name, plot="confusions", most=1)
        contents.append((tmp_path / name).read_bytes())
    assert contents[0].startswith(start)
    assert contents[0] == contents[1]


def test_the_command_pairs_figures_with_their_files(tmp_path):
    outputs = ("-o", "a.svg", "-o", "a.tex", "-o", "b.svg", "--plot", "pr", "--plot", "metrics")
    done = run(
        tmp_path,
        "evaluate",
        CANCER,
        "--score",
        "risk",
        "--positive",
        "malignant",
        "--metric",
        "kappa",
        *outputs,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "Average precision 0.994" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert "kappa" in (tmp_path / "b.svg").read_text(encoding="utf-8")
    assert "kappa" in (tmp_path / "a.tex").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--plot", "matrix"), "needs its own -o"),
        (("--plot", "matrix", "--plot", "metrics", "-o", "a.png"), "needs its own -o"),
        (("--plot", "pie", "-o", "a.png"), "no figure 'pie'"),
        (("--plot", "roc", "-o", "a.png"), "--score"),
    ],
)
def test_the_command_refuses_a_figure_it_cannot_write(arguments, message, tmp_path):
    done = run(tmp_path, *COUNTS, *arguments)
    assert done.returncode == 2
    assert message in done.stderr
    assert [*tmp_path.iterdir()] == []


def test_a_kind_of_figure_needs_a_figure_file(awkward, tmp_path):
    with pytest.raises(ff.InputError, match="plot="):
        awkward.save(tmp_path / "a.json", plot="matrix")


def test_latex_holds_the_numbers(tmp_path):
    text = written(ff.from_counts(tp=100, fp=10, fn=5, tn=50), tmp_path / "a.tex")
    assert r"Recall (sensitivity) & 95.2\% & 89.3--97.9 & 100/105 \\" in text
    assert r"Total & 110 & 55 & 165 \\" in text or r"Total & 55 & 110 & 165 \\" in text


def test_latex_has_real_minus_signs(comparison, tmp_path):
    assert re.search(
        r"Accuracy & .* & \$-\$\d\.\d & \$-\$\d\.\d to \$-\$", written(comparison, tmp_path / "a.tex")
    )


def test_latex_escapes_labels(awkward, tmp_path):
    text = written(awkward, tmp_path / "a.tex")
    for label in (
        r"\$a\_\$",
        r"\textless{}/script\textgreater{}",
        r"{[}x{]} \& 50\%",
        r"\textbackslash{}input\{y\}",
        r"a\textbar{}b-{}-c",
        "猫",
    ):
        assert label in text
    for columns, body in re.findall(
        r"\\begin\{tabular\}\{(\w+)\}.*?\\midrule\n(.*?)\\bottomrule", text, re.DOTALL
    ):
        assert {len(re.split(r"(?<!\\)&", line)) for line in body.splitlines()} == {len(columns)}


def test_a_long_latex_table_continues_without_losing_a_row(tmp_path):
    rows = "".join(f"c{i},c{i * 7 % 100}\n" for i in range(100))
    (tmp_path / "a.csv").write_text("actual,predicted\n" + rows)
    assert run(tmp_path, "evaluate", "a.csv", "--all", "-o", "a.tex").returncode == 0
    floats = (tmp_path / "a.tex").read_text().split(r"\begin{table}")[1:]
    assert max(each.count("\\\\\n") for each in floats) <= 42
    assert len(re.findall(r"^c\d+ & \d", "".join(floats), re.MULTILINE)) == 100


def test_a_model_card_is_a_section_with_its_methods(awkward, comparison, tmp_path):
    for result in comparison, awkward:
        text = written(result, tmp_path / "a.md")
        assert re.findall("^#.*", text, re.MULTILINE) == ["## Evaluation", "### Methods"]
        assert f"Fourfold {ff.__version__}" in text
    for label in r"\$a\_\$", r"\</script\>", r"a\|b--c", "猫":
        assert f"\n| {label} |" in text


def parsed(result):
    return ElementTree.fromstring(result._repr_html_().replace("<br>", "<br/>"))


def table_in(root):
    return [["".join(cell.itertext()) for cell in row] for row in root.find(".//tbody")]


def test_a_notebook_shows_labels_as_text(awkward):
    for root in parsed(awkward), parsed(awkward.matrix):
        rows = table_in(root)[:6]
        assert [row[0] for row in rows] == awkward.labels
        assert [[*map(int, row[1:7])] for row in rows] == np.asarray(awkward.matrix).tolist()
        assert root.find(".//script") is None
        assert max(piece.count("$") for piece in root.itertext()) == 1  # so none is a formula


def test_a_notebook_shows_a_comparison(comparison):
    assert table_in(parsed(comparison))[0][:3] == ["Accuracy", "97.9%", "93.8%"]


def test_a_notebook_stays_compact_with_many_classes():
    result = ff.evaluate(actual=np.arange(2000) % 1000, predicted=np.arange(2000) // 2)
    for each in result, result.matrix:
        assert len(each._repr_html_()) < 15_000
        assert "Mistaken for" in each._repr_html_()
