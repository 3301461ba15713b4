"""What holds of the source as a whole. `make lint` checks the order of the stages."""

import ast
import inspect
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import fourfold

SOURCE = Path(fourfold.__file__).parent


def imports_by_module():
    """Also those inside functions, and those that only the type checker sees."""
    paths = {".".join(p.relative_to(SOURCE.parent).with_suffix("").parts): p for p in SOURCE.rglob("*.py")}
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    found = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module in paths:
                inner = (f"{node.module}.{each.name}" for each in node.names)
                found[name] |= {module if module in paths else node.module for module in inner}
    return found


def test_no_imports_form_a_cycle():
    imports = imports_by_module()
    assert "fourfold.results.seam" in imports["fourfold.results.result"]
    TopologicalSorter(imports).prepare()


def test_numbers_need_no_view_and_no_heavy_library():
    script = (
        "import sys, fourfold as ff; ff.evaluate(actual=[0, 1, 1], score=[0.2, 0.6, 0.4])['roc_auc'].value;"
        "print([m for m in ('fourfold.views', 'polars', 'scipy', 'matplotlib', 'rich') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_only_the_command_touches_signals():
    users = {
        p.relative_to(SOURCE).parts[0]
        for p in SOURCE.rglob("*.py")
        if "import signal" in p.read_text("utf-8")
    }
    assert users == {"cli"}


def test_evaluate_describes_each_of_its_options():
    for name in inspect.signature(fourfold.evaluate).parameters:
        assert f"  {name}: " in fourfold.evaluate.__doc__
