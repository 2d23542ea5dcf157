"""Jobs done elsewhere: in this process, in local processes, or on a Dask cluster.

A job is a key and an argument, and is done by `work(shared[key], argument)`. A shared value
travels once to each worker, by cloudpickle, so lambdas and a script's own classes will do.
"""

import contextlib
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import cloudpickle
import loky
import threadpoolctl

from swarmkit.core.parameters import check

Job = tuple[str, Any]
Work = Callable[[Any, Any], Any]
Outcomes = Iterator[tuple[Job, Any]]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_held: list[Any] = []  # in a local worker, the shared value that it last received


class WorkerDied(RuntimeError):
    """The outcome of a job that took its process down."""


def is_cluster(workers: Any) -> bool:
    """Whether this is a Dask client, or a scheduler's address."""
    return isinstance(workers, str) or hasattr(workers, "register_plugin")


def check_workers(workers: Any) -> None:
    if not (workers in (None, -1) or is_cluster(workers)):
        check("workers", workers, "int", at_least=1, at_most=1024)


def as_they_finish(
    work: Work, shared: Mapping[str, Any], jobs: Iterable[Job], workers: Any
) -> contextlib.AbstractContextManager[Outcomes]:
    """Start the jobs, and give each with its outcome. Leaving the block stops the rest.

    `workers` is 1 for this process, a number of others, None or -1 for one a core, or a cluster.
    """
    queue = deque(jobs)
    if workers == 1 or not queue:
        return _here(work, shared, queue)
    if is_cluster(workers):
        from swarmkit.core.dask_crew import on_cluster

        return on_cluster(work, shared, queue, workers)
    count = loky.cpu_count() if workers in (None, -1) else workers
    return _in_processes(work, shared, queue, min(count, len(queue)))


@contextlib.contextmanager
def _here(work: Work, shared: Mapping[str, Any], jobs: Iterable[Job]) -> Iterator[Outcomes]:
    with threadpoolctl.threadpool_limits(1):
        yield (((key, argument), work(shared[key], argument)) for key, argument in jobs)


@contextlib.contextmanager
def _in_processes(
    work: Work, shared: Mapping[str, Any], queue: deque[Job], count: int
) -> Iterator[Outcomes]:
    def outcomes() -> Outcomes:
        while busy:
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                process = busy.pop(future)
                job, outcome = process.job, process.outcome(future)
                if queue:
                    busy[process.submit(queue.popleft())] = process
                yield job, outcome

    processes = [_Process(work, shared) for _ in range(count)]
    try:
        busy = {process.submit(queue.popleft()): process for process in processes}
        yield outcomes()
    finally:
        for process in processes:
            process.stop()


class _Process:
    """One worker with an executor to itself, so that a crash costs only the job in hand."""

    def __init__(self, work: Work, shared: Mapping[str, Any]) -> None:
        self._work, self._shared = work, shared
        self._start()

    def _start(self) -> None:
        self._executor = loky.ProcessPoolExecutor(
            1, initializer=serve, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        self._key: str | None = None

    def submit(self, job: Job) -> Future[Any]:
        key, argument = job
        parcel = None if key == self._key else pickled(self._shared[key])
        self.job, self._key = job, key
        return self._executor.submit(_do, self._work, parcel, argument)

    def outcome(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except loky.process_executor.TerminatedWorkerError:
            self.stop()
            self._start()
            return WorkerDied("its process crashed, or was killed for lack of memory")

    def stop(self) -> None:
        self._executor.shutdown(kill_workers=True)


def pickled(value: Any) -> bytes:
    try:
        return cloudpickle.dumps(value)
    except Exception as error:  # any object's own __reduce__ may raise
        raise TypeError(
            f"the problem cannot be sent to other processes ({error}); use workers=1"
        ) from error


def serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def follow() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


def _do(work: Work, parcel: bytes | None, argument: Any) -> Any:
    if parcel is not None:
        _held[:] = [cloudpickle.loads(parcel)]
    return work(_held[0], argument)
