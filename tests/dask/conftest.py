import contextlib

import pytest

# Imported up here: inside a `dask.config.set` block, its defaults would be undone with the block.
from distributed import Client, LocalCluster


@contextlib.contextmanager
def local_client(n_workers):
    """Real worker processes, on loopback only."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=n_workers, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="package")
def client():
    with local_client(2) as client:
        yield client


@pytest.fixture
def own_client():
    return local_client
