"""Running jobs in this process, in local processes, or on a Dask cluster.

A job is a key and an argument, and is done by `work(shared[key], argument)`. A shared value
travels once to each worker, by cloudpickle, so lambdas and a script's own classes will do.
"""

import contextlib
import gc
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import cloudpickle
import loky
import psutil
import threadpoolctl

from swarmkit.core.parameters import check
from swarmkit.workers import Cluster, is_cluster

Job = tuple[str, Any]
Work = Callable[[Any, Any], Any]
Outcomes = Generator[tuple[Job, Any], None, None]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_shared: list[object] = []  # in a local worker, the shared value that it last received


class WorkerDied(RuntimeError):
    """The outcome of a job that took its process down."""


class ProcessPool(list["_Process"]):
    """Local processes, for one set of jobs."""

    def run(self, work: Work, shared: Mapping[str, object], queue: deque[Job]) -> Outcomes:
        busy = {each.submit(work, shared, queue.popleft()): each for each in self[: len(queue)]}
        while busy:
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                process = busy.pop(future)
                job, outcome = process.job, process.outcome(future)
                if queue:
                    busy[process.submit(work, shared, queue.popleft())] = process
                yield job, outcome


JobWorkers = int | Cluster | ProcessPool  # a count of processes; 1 means this one


def check_workers(workers: JobWorkers | None) -> None:
    if not (is_cluster(workers) or isinstance(workers, ProcessPool)):
        process_count(workers)


def process_count(workers: Any) -> int:
    """None and -1 stand for one process a core."""
    if workers in (None, -1):
        return int(loky.cpu_count())
    check("workers", workers, "int", at_least=1, at_most=1024)
    return int(workers)


@contextlib.contextmanager
def start_workers(
    workers: JobWorkers | None, most: int, prepare: Callable[[], None]
) -> Iterator[JobWorkers]:
    """`workers`, with a number of processes (None or -1 for one a core) replaced by a ProcessPool.

    Its processes, `most` at most, start now and call `prepare` while the caller gets ready.
    """
    check_workers(workers)
    if workers == 1 or is_cluster(workers) or isinstance(workers, ProcessPool):
        yield workers
        return
    pool = ProcessPool(_Process(prepare) for _ in range(min(process_count(workers), most)))
    try:
        yield pool
    finally:
        for process in pool:
            process.stop()


def run_jobs(
    work: Work, shared: Mapping[str, object], jobs: Iterable[Job], pool: JobWorkers
) -> Outcomes:
    """Each job with its outcome, from what `start_workers` gave. Close it to stop early."""
    if not (queue := deque(jobs)):
        return
    if isinstance(pool, ProcessPool):
        yield from pool.run(work, shared, queue)
    elif is_cluster(pool):
        from swarmkit.workers.dask_cluster import run_on_cluster

        yield from run_on_cluster(work, shared, queue, pool)
    else:
        with threadpoolctl.threadpool_limits(1):
            for key, argument in queue:
                yield (key, argument), work(shared[key], argument)


class _Process:
    """One worker with an executor to itself, so that a crash costs only the job in hand."""

    def __init__(self, prepare: Callable[[], None]) -> None:
        self._start()
        self._executor.submit(_prepare, prepare)

    def _start(self) -> None:
        self._executor = loky.ProcessPoolExecutor(
            1, initializer=initialize_worker, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        self._key: str | None = None

    def submit(self, work: Work, shared: Mapping[str, object], job: Job) -> Future[Any]:
        key, argument = job
        payload = None if key == self._key else pickled(shared[key])
        self.job, self._key = job, key
        return self._executor.submit(_run_job, work, payload, argument)

    def outcome(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except loky.process_executor.TerminatedWorkerError:
            self.stop()
            self._start()
            return WorkerDied("its process crashed, or was killed for lack of memory")

    def stop(self) -> None:
        self._executor.shutdown(kill_workers=True)


def pickled(value: object) -> bytes:
    try:
        return cloudpickle.dumps(value)
    except Exception as error:  # any object's own __reduce__ may raise
        raise TypeError(
            f"the problem cannot be sent to other processes ({error}); use workers=1"
        ) from error


# What runs in a worker


def initialize_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    # loky takes a growth of 300 MB for a leak, and would restart this process without its data.
    loky.process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(pid: int) -> None:
    """End this process when that one ends. On Windows, `os.getppid` would not show it."""
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


def _prepare(prepare: Callable[[], None]) -> None:
    """What is imported stays, so the garbage collector need not look at it, now or in a run."""
    gc.disable()
    try:
        prepare()
    finally:
        gc.freeze()
        gc.enable()


def _run_job(work: Work, payload: bytes | None, argument: object) -> Any:
    if payload is not None:
        _shared[:] = [cloudpickle.loads(payload)]
    return work(_shared[0], argument)
