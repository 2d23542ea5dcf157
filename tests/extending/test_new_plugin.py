import runpy
import tomllib

import pytest

import swarmkit
from swarmkit.cli import main


@pytest.fixture
def new_plugin(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(name):
        with pytest.raises(SystemExit) as stop:
            main(["new-plugin", name])
        return stop.value.code, capsys.readouterr().err

    return run


def test_the_new_package_offers_an_optimizer_that_keeps_the_contract(new_plugin, tmp_path):
    assert new_plugin("my-search") == (0, "")
    folder = tmp_path / "swarmkit-my-search"
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    package = project["entry-points"]["swarmkit"]["my_search"]
    module = runpy.run_path(str(folder / "src" / package / "__init__.py"))
    swarmkit.testing.check_optimizer(module["swarmkit_optimizers"]()["my_search"])


@pytest.mark.parametrize(
    "name", ["../up", "two words", "9lives", "class", "é", "", "K-Means", "hybrids"]
)
def test_an_unusable_or_taken_name_writes_nothing(new_plugin, tmp_path, name):
    assert new_plugin(name)[0] == 2
    assert not list(tmp_path.iterdir())


def test_an_existing_folder_is_not_overwritten(new_plugin, tmp_path):
    new_plugin("mine")
    (readme := tmp_path / "swarmkit-mine" / "README.md").write_text("edited")
    assert "already exists" in new_plugin("mine")[1]
    assert readme.read_text() == "edited"
