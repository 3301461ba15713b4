"""The manual's examples run, and its links lead somewhere."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, folder):
    (folder / "page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    done = subprocess.run([sys.executable, "page.py"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name
)
def test_commands_print_what_the_page_shows(page, folder):
    """A line of "..." stands for any lines."""
    for block in blocks(page, "console"):
        command, *shown = block.replace("\\\n", "").splitlines()
        line = command.replace("$ fourfold", f'"{sys.executable}" -m fourfold', 1)
        done = subprocess.run(line, shell=True, cwd=folder, capture_output=True, text=True)
        pattern = "".join(r"(.*\n)*?" if each == "..." else re.escape(each) + "\n" for each in shown)
        assert re.fullmatch(pattern, done.stdout + done.stderr), f"{command}\n{done.stdout}{done.stderr}"


@each_page
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_methods_paragraph_is_the_one_that_the_page_quotes(folder):
    page = ROOT / "docs" / "diagnostic.md"
    script = blocks(page, "python")[0]
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True)
    quoted = " ".join(re.findall(r"^> (.*)", page.read_text(encoding="utf-8"), re.MULTILINE))
    assert printed.splitlines()[-1] == quoted
