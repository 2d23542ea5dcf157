"""Plugins installed into a clean environment, beside the built wheel."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from uv import find_uv_bin

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
LEFTOVERS = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "docs", "shared")


def call(*command, folder):
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder with a copy of the source, and an environment that has its wheel and the example."""
    folder, uv = tmp_path_factory.mktemp("site"), find_uv_bin()
    shutil.copytree(ROOT, folder / "source", ignore=LEFTOVERS)
    call(uv, "build", "--wheel", "--out-dir", "dist", "source", folder=folder)
    call(uv, "venv", "env", folder=folder)
    (wheel,) = folder.glob("dist/*.whl")
    example = "./source/plugins/example[test]"
    call(uv, "pip", "install", "--python", "env", wheel, example, folder=folder)
    return folder


def program(site, name):
    return shutil.which(name, path=site / "env" / ("Scripts" if os.name == "nt" else "bin"))


def test_the_example_passes_its_own_tests(site):
    assert " passed" in call(program(site, "pytest"), folder=site / "source/plugins/example")


def test_the_example_works_in_a_hybrid_on_the_command_line(site):
    arguments = "cluster", "sample:wine", "-k", "3", "--seed", "0", "--json", "--optimizer"
    report = call(program(site, "swarmkit"), *arguments, "chain(harmony, hartigan)", folder=site)
    assert json.loads(report)["value"] == pytest.approx(1277.93, abs=0.01)


def test_a_new_plugin_installs_registers_and_passes_its_own_tests(site):
    call(program(site, "swarmkit"), "new-plugin", "Hill-climber", folder=site)
    folder = site / "swarmkit-hill-climber"
    call(find_uv_bin(), "pip", "install", "--python", site / "env", "-e", ".[test]", folder=folder)
    assert "Hill_climber" in call(program(site, "swarmkit"), "list", folder=site)
    assert " passed" in call(program(site, "pytest"), folder=folder)
