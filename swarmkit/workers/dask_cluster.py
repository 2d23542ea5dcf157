"""Running jobs on a Dask cluster."""

import contextlib
import functools
import pickle
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from queue import Empty, SimpleQueue
from typing import Any

from swarmkit.workers import Cluster
from swarmkit.workers.jobs import Job, Outcomes, Work, WorkerDied, pickled

try:
    import dask
    import distributed
except ImportError as missing:
    raise ValueError("a Dask cluster needs the extra: pip install 'swarmkit[dask]'") from missing

Submit = Callable[[str, object], distributed.Future]

_MOST_SUBMITTED = 2_000
_TIMEOUT = "distributed.comm.timeouts.connect"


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
) -> Iterator[Submit]:
    """A function `submit(key, argument)` that gives a Future of `work(shared[key], argument)`.

    Scattered data dies with its worker. A plugin reaches every worker once, even a later one.
    """
    name = f"swarmkit-{uuid.uuid4().hex}"
    client.register_plugin(_Store({key: pickled(value) for key, value in shared.items()}), name)
    try:
        yield functools.partial(client.submit, _run_job, name, work, pure=False)
    finally:
        if client.status == "running":
            client.unregister_worker_plugin(name)


class Watchdog:
    """Call it while waiting. It raises once the cluster has had no worker for too long."""

    def __init__(self, client: distributed.Client) -> None:
        self._client = client
        self._timeout = dask.utils.parse_timedelta(dask.config.get(_TIMEOUT))
        self._empty_since: float | None = None

    def __call__(self) -> None:
        if self._client.nthreads():
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = time.monotonic()
        elif time.monotonic() - self._empty_since > self._timeout:
            raise ConnectionError(
                f"the Dask cluster has had no worker for {self._timeout:g} seconds. Start some, "
                f"or raise Dask's setting {_TIMEOUT} to wait longer"
            )


def run_on_cluster(
    work: Work, shared: Mapping[str, object], queue: deque[Job], workers: Cluster
) -> Outcomes:
    """Dask fails all the jobs of a worker that crashes, so each of those is tried again alone."""
    with connected(workers) as client, sharing(client, work, shared) as submit:
        retries: deque[Job] = deque()
        with contextlib.closing(_outcomes(client, submit, queue, _MOST_SUBMITTED)) as outcomes:
            for job, outcome in outcomes:
                if isinstance(outcome, WorkerDied):
                    retries.append(job)
                else:
                    yield job, outcome
        yield from _outcomes(client, submit, retries, 1)


def _outcomes(client: distributed.Client, submit: Submit, queue: deque[Job], most: int) -> Outcomes:
    """Each job with its outcome as it ends, with at most `most` of them submitted at a time."""
    running: dict[distributed.Future, Job] = {}
    ended, watchdog = SimpleQueue[distributed.Future](), Watchdog(client)
    try:
        while queue or running:
            while queue and len(running) < most:
                future = submit(*queue[0])
                running[future] = queue.popleft()
                future.add_done_callback(ended.put)
            try:
                future = ended.get(timeout=1)
            except Empty:
                watchdog()
            else:
                yield running.pop(future), _outcome(future)
    finally:
        if running and client.status == "running":
            client.cancel(list(running))


def _outcome(future: distributed.Future) -> Any:
    try:
        return future.result()
    except distributed.KilledWorker:
        return WorkerDied("each worker that tried it crashed")


class _Store(distributed.WorkerPlugin):
    def __init__(self, payloads: dict[str, bytes]) -> None:
        self._payloads = payloads
        self._opened: dict[str, Any] = {}

    def value(self, key: str) -> Any:
        if key not in self._opened:
            self._opened[key] = pickle.loads(self._payloads[key])
        return self._opened[key]


def _run_job(name: str, work: Work, key: str, argument: Any) -> Any:
    return work(distributed.get_worker().plugins[name].value(key), argument)
