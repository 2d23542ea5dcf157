import pytest

# Imported up here: inside a `dask.config.set` block, its defaults would be undone with the block.
from distributed import Client, LocalCluster


@pytest.fixture(scope="package")
def client():
    """Two real worker processes, on loopback only."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client
