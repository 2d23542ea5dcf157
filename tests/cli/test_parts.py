import pytest

import swarmkit
from swarmkit.registry.catalog import catalog


def test_list_names_every_optimizer_and_index(run):
    first_words = {line.split()[0] for line in run("list").out.splitlines() if line}
    assert first_words >= {*swarmkit.optimizers(), *swarmkit.indices(), "sse", "deb"}
    assert [row["name"] for row in run("list", "--json").json["optimizer"]] == swarmkit.optimizers()


def test_list_names_a_broken_plugin_with_its_cause(run, monkeypatch):
    monkeypatch.setitem(catalog().broken, "odd (odd-package)", "ImportError: no luck")
    assert "odd (odd-package) failed to load: ImportError: no luck" in run("list").out


@pytest.mark.parametrize("name", [*swarmkit.optimizers(), "minkowski", "deb", "rand"])
def test_everything_can_be_described(run, name):
    status, out, _ = run("describe", name)
    assert status == 0
    assert out.startswith(f"{name}: ")


def test_describe_shows_a_recipes_values(run):
    rows = [line.split()[:2] for line in run("describe", "ABC(colony=14)").out.splitlines()]
    assert ["colony", "14"] in rows


def test_describe_suggests_the_nearest_name(run):
    status, _, err = run("describe", "kmaens")
    assert status == 2
    assert "Did you mean 'kmeans'" in err
