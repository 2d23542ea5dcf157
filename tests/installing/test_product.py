"""swarmkit itself, installed as a user would."""

import json
import os
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import requires

import numba
import pytest

from tests.installing.clean import UV, build_wheel, call, install, prepare, program

pytestmark = pytest.mark.slow

MAIN_JOB = "cluster", "sample:wine", "-k", "3", "--optimizer", "abc", "--scale", "none", "--json"
BEST_KNOWN = pytest.approx(2370689.687, rel=1e-4)


def main_job(folder, **variables):
    report = call(program(folder, "swarmkit"), *MAIN_JOB, folder=folder, **variables)
    return json.loads(report)["value"]


def test_two_first_runs_at_once_work_from_a_git_url(tmp_path):
    prepare(tmp_path)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in ("init",), ("add", "."), ("commit", "-m", "All"):
        call(*git, *step, folder=tmp_path / "source")
    install(tmp_path, f"swarmkit @ git+{(tmp_path / 'source').as_uri()}")
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(main_job, [tmp_path] * 2)) == [BEST_KNOWN] * 2
    compiled = {path: path.stat().st_mtime_ns for path in tmp_path.glob("env/**/*.nbc")}
    assert compiled
    assert main_job(tmp_path) == BEST_KNOWN
    assert {path: path.stat().st_mtime_ns for path in tmp_path.glob("env/**/*.nbc")} == compiled


@pytest.mark.skipif(os.name == "nt", reason="the user's cache cannot be moved by a variable")
def test_the_wheel_is_typed_and_works_where_its_folder_cannot_be_written(tmp_path):
    prepare(tmp_path)
    wheel = build_wheel(tmp_path)
    names = zipfile.ZipFile(wheel).namelist()
    assert "swarmkit/py.typed" in names
    assert any(name.endswith("LICENSE") for name in names)
    assert all(name.startswith("swarmkit") and "harmony" not in name for name in names)
    install(tmp_path, wheel)
    # A file in the way of each cache folder stops root too, as permissions would not.
    for package in list(tmp_path.glob("env/**/site-packages/swarmkit*/**/__init__.py")):
        package.with_name("__pycache__").touch()
    home = tmp_path / "home"
    assert main_job(tmp_path, HOME=str(home), XDG_CACHE_HOME=str(home)) == BEST_KNOWN
    assert list(home.glob("**/*.nbc"))
    assert not list(tmp_path.glob("env/**/*.nbc"))


def test_the_lowest_declared_versions_pass_the_tests(tmp_path):
    prepare(tmp_path)
    lowest = "--resolution", "lowest-direct", "-e", ".", "--group", "dev"
    call(UV, "pip", "install", "--python", tmp_path / "env", *lowest, folder=tmp_path / "source")
    assert " passed" in call(program(tmp_path, "pytest"), "-q", folder=tmp_path / "source")


def test_the_newest_numba_that_the_bound_admits_is_the_one_under_test():
    """With the test above, both ends of the range of Numba's private API are run."""
    requirement = next(each for each in requires("swarmkit") if each.startswith("numba"))
    major, minor = map(int, re.search(r"<(\d+)\.(\d+)", requirement).groups())
    assert numba.version_info.short == (major, minor - 1)
