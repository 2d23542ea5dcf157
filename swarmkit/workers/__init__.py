"""Work in other processes, or on a Dask cluster."""

from concurrent.futures import Executor
from typing import Any, Protocol, TypeGuard


class Client(Protocol):
    """A `distributed.Client`, which is known by this method so that Dask need not be loaded."""

    def register_plugin(self, plugin: Any, name: str) -> Any: ...


Cluster = Client | str  # or its scheduler's address
Workers = int | Executor | Cluster


def is_cluster(workers: object) -> TypeGuard[Cluster]:
    return isinstance(workers, str) or hasattr(workers, "register_plugin")
