"""What is listed or written out twice stays in step."""

import tomllib
from pathlib import Path

import pytest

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
