import subprocess
import sys
import types

import pytest

import swarmkit
from swarmkit.registry.catalog import Catalog

BeeColony = type(swarmkit.optimizer("abc"))


def plugin(**answers):
    module = types.ModuleType("plugin")
    for hook, answer in answers.items():
        setattr(module, hook, swarmkit.hookimpl((lambda given: lambda: given)(answer)))
    return lambda: module


GOOD = {"fine": BeeColony}


@pytest.mark.parametrize(
    ("load", "cause"),
    [
        (lambda: __import__("no_such_module"), "No module named 'no_such_module'"),
        (lambda: sys.exit("no licence"), "SystemExit: no licence"),
        (plugin(), "offers nothing"),
        (plugin(swarmkit_optimizers=GOOD, swarmkit_handler={}), "unknown hook 'swarmkit_handler'"),
        (plugin(swarmkit_optimizers=GOOD, swarmkit_handlers=GOOD), "neither a swarmkit.Constr"),
        (plugin(swarmkit_optimizers=GOOD | {"two words": BeeColony}), "cannot be a name"),
        (plugin(swarmkit_optimizers=GOOD | {"lambda": BeeColony}), "cannot be a name"),
        (plugin(swarmkit_optimizers=[BeeColony]), "must return a dict"),
    ],
)
def test_a_faulty_plugin_is_named_with_its_cause_and_registers_nothing(load, cause):
    found = Catalog()
    found.load("odd", "odd-package", load)
    assert cause in found.broken["odd (odd-package)"]
    assert found.names("optimizer") == []
    with pytest.raises(ValueError, match=r"odd \(odd-package\) failed to load"):
        found.find("optimizer", "fine")


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_clash_names_both_packages_in_any_order_and_spares_their_other_names(order):
    found, spelt = Catalog(), {"a": "my_search", "b": "MySearch"}
    for package in order:
        offers = {spelt[package]: "abc", package: "pso"}
        found.load(package, f"package-{package}", plugin(swarmkit_optimizers=offers))
    with pytest.raises(ValueError, match="claimed by package-a and package-b"):
        found.find("optimizer", "my_search")
    assert [found.find("optimizer", name).offer for name in "ab"] == ["pso", "pso"]


def test_a_script_may_replace_its_own_name_but_not_a_plugins(register):
    register("mine", "abc")
    register("mine", "pso")
    assert str(swarmkit.optimizer("mine")) == "pso"
    with pytest.raises(ValueError, match="already claimed by swarmkit"):
        swarmkit.register("K_Means", "abc")


@pytest.fixture
def installed(tmp_path):
    """Runs Python where three more distributions are installed."""
    hook = "import swarmkit\n@swarmkit.hookimpl\ndef swarmkit_optimizers():\n    return "
    for name, source in {
        "broken": "raise RuntimeError('no luck')",
        "rival": hook + "{'pso': 'abc'}",
        "builder": hook + "{'built': swarmkit.optimizer('chain', 'abc', 'kmeans')}",
    }.items():
        (tmp_path / f"{name}.py").write_text(source)
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[swarmkit]\n{name} = {name}\n")

    def python(*arguments):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return " ".join(done.stdout.split())

    return python


def test_list_names_a_broken_plugin_and_a_clash(installed):
    listed = installed("-m", "swarmkit", "list")
    assert "broken (broken) failed to load: RuntimeError: no luck" in listed
    assert "rival and swarmkit claim this name" in listed
    assert "built " in listed


def test_help_and_other_optimizers_work_beside_a_broken_plugin(installed):
    assert "new-plugin" in installed("-m", "swarmkit", "--help")
    command = "-m swarmkit cluster sample:iris -k 3 --optimizer kmeans"
    assert "150 rows in 3 clusters" in installed(*command.split())


def test_listing_loads_no_compiler_and_a_run_loads_only_its_own_kernels(installed):
    script = """
import sys, swarmkit
assert str(swarmkit.optimizer("built")) == "chain(abc, kmeans)"
assert not {"numba", "scipy", "sklearn", "matplotlib"} & sys.modules.keys()
entry_modules = set(sys.modules)
swarmkit.cluster([0, 1, 10, 11], 2, "kmeans")
print(*{name.split(".")[0] for name in sys.modules.keys() - entry_modules if "swarmkit_" in name})
"""
    assert installed("-c", script) == "swarmkit_kmeans"
