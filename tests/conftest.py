import random

import pytest
from hypothesis import HealthCheck, settings

from swarmkit import parts
from swarmkit.registry.catalog import catalog
from swarmkit.registry.hooks import HOOKS

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _repeatable_seeds(monkeypatch):
    """A run that is given no seed draws the same one each time its test runs."""
    monkeypatch.setattr("secrets.randbits", random.Random(0).getrandbits)


@pytest.fixture
def register():
    """`swarmkit.register`, undone after the test."""
    names = []

    def register(name, offer):
        parts.register(name, offer)
        names.append(name)

    yield register
    for name in names:
        for kind in HOOKS:
            catalog().remove(kind, name)
