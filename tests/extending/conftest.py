import pytest

import swarmkit
from swarmkit.registry.catalog import catalog
from swarmkit.registry.hooks import HOOKS


@pytest.fixture
def register():
    """`swarmkit.register`, undone after the test."""
    names = []

    def register(name, offer):
        swarmkit.register(name, offer)
        names.append(name)

    yield register
    for name in names:
        for kind in HOOKS:
            catalog().remove(kind, name)
