"""Cached machine code and arrays are used only while they are whole and their source is unchanged."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lodlink
from lodlink.core.source_keys import dependencies

PACKAGE = Path(lodlink.__file__).parent
PROBE = """
import numpy as np

from lodlink.core.compiled import cached_array, loop
from lodlink.ontology.classes import CLASSES, COARSE_CLASSES

PERSON, COUNT = COARSE_CLASSES.index("person"), len(CLASSES)


@loop
def baked():
    return 10_000 * PERSON + COUNT


def compute():
    made.append("array")
    return np.full(1000, 10_000 * PERSON + COUNT)


made = []
values = {baked(), *cached_array("probe", compute).tolist()}
made += ["code"] * len(baked.stats.cache_misses)
print((*values, made))
"""


@pytest.fixture
def probe(tmp_path):
    """Run a kernel and read a cached array in a copy of the package. Give their value and what was made."""
    for part in ("core", "ontology"):
        shutil.copytree(PACKAGE / part, tmp_path / "lodlink" / part, ignore=shutil.ignore_patterns("*.pyc"))
    (tmp_path / "lodlink" / "__init__.py").touch()
    (tmp_path / "lodlink" / "probe.py").write_text(PROBE)

    def run(prelude=""):
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "-c", f"{prelude}\nimport lodlink.probe"]
        return ast.literal_eval(subprocess.check_output(command, cwd=tmp_path, env=environment, text=True))

    return run


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_a_change_to_a_constant_a_table_or_the_compiler_is_noticed(probe, tmp_path):
    value, _ = probe()
    assert probe() == (value, [])
    ontology = tmp_path / "lodlink" / "ontology"
    edit(ontology / "classes.py", '"person", "country"', '"country", "person"')
    assert probe() == (value + 10_000, ["array", "code"])
    edit(ontology / "classes.txt", "Thing: ", "Thing: Novelty ")
    assert probe() == (value + 10_001, ["array", "code"])
    assert probe("import numba; numba.__version__ += '.1'") == (value + 10_001, ["array", "code"])


def test_a_damaged_file_is_made_again(probe, tmp_path):
    value, _ = probe()
    files = [path for path in (tmp_path / "cache").rglob("*probe*") if path.is_file()]
    assert len(files) == 2
    for damage in (lambda data: data[:-100], lambda data: data[:500] + b"\xff" * 50 + data[550:]):
        for file in files:
            file.write_bytes(damage(file.read_bytes()))
        assert probe() == (value, ["array", "code"])
    assert probe() == (value, [])


def test_a_cache_that_cannot_be_written_costs_only_time(probe, tmp_path):
    (tmp_path / "cache" / "lodlink").mkdir(parents=True)
    for folder in ("code", "arrays"):
        (tmp_path / "cache" / "lodlink" / folder).touch()
    assert probe()[1] == ["array", "code"]


def imported_files(module):
    for node in ast.walk(ast.parse(module.read_text())):
        if isinstance(node, ast.Import):
            names = [[alias.name] for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import, which keys do not follow"
            names = [[f"{node.module}.{alias.name}", node.module] for alias in node.names]
        else:
            continue
        for options in names:
            paths = [
                PACKAGE.parent.joinpath(*name.split(".")) for name in options if name.startswith("lodlink")
            ]
            files = [file for path in paths for file in (path / "__init__.py", Path(f"{path}.py"))]
            yield from [file for file in files if file.is_file()][:1]


def test_keys_follow_every_import_that_python_does():
    modules = [
        path
        for part in ("core", "ontology", "linker", "lexicon_rdf")
        for path in (PACKAGE / part).rglob("*.py")
    ]
    for module in modules:
        missed = set(imported_files(module)) - dependencies(module)
        assert {file.name for file in missed} <= {"files.py", "folders.py"}, module
