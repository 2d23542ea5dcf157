"""Plugins installed into a clean environment, beside the built wheel."""

import json

import pytest

from tests.installing.clean import build_wheel, call, install, prepare, program

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """An environment that has the wheel and the example plugin."""
    prepare(folder := tmp_path_factory.mktemp("site"))
    install(folder, build_wheel(folder), "./source/plugins/example[test]")
    return folder


def test_the_example_passes_its_own_tests(site):
    assert " passed" in call(program(site, "pytest"), folder=site / "source/plugins/example")


def test_the_example_works_in_a_hybrid_on_the_command_line(site):
    arguments = "cluster", "sample:wine", "-k", "3", "--seed", "0", "--json", "--optimizer"
    report = call(program(site, "swarmkit"), *arguments, "chain(harmony, hartigan)", folder=site)
    assert json.loads(report)["value"] == pytest.approx(1277.93, abs=0.01)


def test_a_new_plugin_installs_registers_and_passes_its_own_tests(site):
    call(program(site, "swarmkit"), "new-plugin", "Hill-climber", folder=site)
    folder = site / "swarmkit-hill-climber"
    install(site, "-e", f"{folder}[test]")
    assert "Hill_climber" in call(program(site, "swarmkit"), "list", folder=site)
    assert " passed" in call(program(site, "pytest"), folder=folder)
