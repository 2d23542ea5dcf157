"""What is listed or written out twice stays in step."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from docs.generate import PAGES

ROOT = Path(__file__).parents[1]


def test_every_built_in_plugin_has_an_entry_point_and_is_linted():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    plugins = {path.parent.name for path in ROOT.glob("plugins/swarmkit_*/__init__.py")}
    assert set(project["project"]["entry-points"]["swarmkit"].values()) == {
        *plugins,
        "swarmkit.builtins",
    }
    assert set(project["tool"]["importlinter"]["root_packages"]) == {*plugins, "swarmkit"}


@pytest.mark.parametrize("name", PAGES)
def test_the_reference_pages_are_current(name):
    written = (ROOT / "docs" / name).read_text("utf-8")
    assert written == "\n".join(PAGES[name]()), "run `python -m docs.generate`"


def test_the_plugins_import_only_documented_names():
    reference = "".join((ROOT / "docs" / name).read_text("utf-8") for name in PAGES)
    documented = set(re.findall(r"(?:^- `|^### |^- Also `|, `|^  `)(\w+)", reference, re.MULTILINE))
    imported = {
        alias.name
        for path in ROOT.glob("plugins/**/*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and f"{node.module}.".startswith("swarmkit.")
        for alias in node.names
    }
    assert imported - documented == set()


@pytest.mark.parametrize(
    ("name", "faulty"),
    [("pillow", "11.2.1"), ("xlsxwriter", "3.3.4")],
    ids=["no AVIF", "writes <r>text</r> as XML"],
)
def test_the_bounds_leave_out_releases_that_lack_what_is_promised(name, faulty):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    bounds = {each.name: each.specifier for each in map(Requirement, project["dependencies"])}
    assert faulty not in bounds[name]
