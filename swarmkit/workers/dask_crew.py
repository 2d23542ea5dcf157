"""The Dask side of `crew`."""

import contextlib
import functools
import pickle
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from swarmkit.workers import Cluster
from swarmkit.workers.crew import Job, Outcomes, Work, WorkerDied, pickled

try:
    import distributed
except ImportError as missing:
    raise ValueError("a Dask cluster needs the extra: pip install 'swarmkit[dask]'") from missing

_MOST_SUBMITTED = 2_000


@contextlib.contextmanager
def connected(workers: Cluster) -> Iterator[distributed.Client]:
    """The client that was given, or one for a scheduler's address that is closed afterwards."""
    if not isinstance(workers, str):
        yield workers
        return
    if not workers.strip():
        raise ValueError("the scheduler's address is empty")
    with distributed.Client(workers, set_as_default=False) as client:
        yield client


@contextlib.contextmanager
def sharing(
    client: distributed.Client, work: Work, shared: Mapping[str, object]
) -> Iterator[Callable[[str, object], distributed.Future]]:
    """A function `submit(key, argument)` that gives a Future of `work(shared[key], argument)`.

    Scattered data dies with its worker. A plugin reaches every worker once, even a later one.
    """
    name = f"swarmkit-{uuid.uuid4().hex}"
    client.register_plugin(_Store({key: pickled(value) for key, value in shared.items()}), name)
    try:
        yield functools.partial(client.submit, _do, name, work, pure=False)
    finally:
        if client.status == "running":
            client.unregister_worker_plugin(name)


def on_cluster(
    work: Work, shared: Mapping[str, object], queue: deque[Job], workers: Cluster
) -> Outcomes:
    busy: dict[distributed.Future, Job] = {}
    with connected(workers) as client, sharing(client, work, shared) as submit:
        finished = distributed.as_completed(loop=client.loop)
        try:
            while queue or busy:
                while queue and len(busy) < _MOST_SUBMITTED:
                    finished.add(future := submit(*queue[0]))
                    busy[future] = queue.popleft()
                future = next(finished)
                yield busy.pop(future), _outcome(future)
        finally:
            if busy and client.status == "running":
                client.cancel(list(busy))


def _outcome(future: distributed.Future) -> Any:
    try:
        return future.result()
    except distributed.KilledWorker:
        return WorkerDied("it took down each worker that tried it")


class _Store(distributed.WorkerPlugin):
    def __init__(self, parcels: dict[str, bytes]) -> None:
        self._parcels = parcels
        self._opened: dict[str, Any] = {}

    def value(self, key: str) -> Any:
        if key not in self._opened:
            self._opened[key] = pickle.loads(self._parcels[key])
        return self._opened[key]


def _do(name: str, work: Work, key: str, argument: Any) -> Any:
    return work(distributed.get_worker().plugins[name].value(key), argument)
