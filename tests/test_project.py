"""What is listed or written out twice stays in step."""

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


@pytest.mark.parametrize(
    ("name", "faulty"),
    [("pillow", "11.2.1"), ("xlsxwriter", "3.3.4")],
    ids=["no AVIF", "writes <r>text</r> as XML"],
)
def test_the_bounds_leave_out_releases_that_lack_what_is_promised(name, faulty):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    bounds = {each.name: each.specifier for each in map(Requirement, project["dependencies"])}
    assert faulty not in bounds[name]
