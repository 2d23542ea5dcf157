"""Jobs done elsewhere: in this process, in local processes, or on a Dask cluster.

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
import threadpoolctl

from swarmkit.core.parameters import check
from swarmkit.workers import Cluster, is_cluster

Job = tuple[str, Any]
Work = Callable[[Any, Any], Any]
Outcomes = Generator[tuple[Job, Any], None, None]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_held: list[object] = []  # in a local worker, the shared value that it last received


class WorkerDied(RuntimeError):
    """The outcome of a job that took its process down."""


class Crew(list["_Process"]):
    """Local processes, for one set of jobs."""

    def share_out(self, work: Work, shared: Mapping[str, object], queue: deque[Job]) -> Outcomes:
        busy = {each.submit(work, shared, queue.popleft()): each for each in self[: len(queue)]}
        while busy:
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                process = busy.pop(future)
                job, outcome = process.job, process.outcome(future)
                if queue:
                    busy[process.submit(work, shared, queue.popleft())] = process
                yield job, outcome


Workforce = int | Cluster | Crew  # a count of processes; 1 means this one


def check_workers(workers: Workforce | None) -> None:
    if not (is_cluster(workers) or isinstance(workers, Crew)):
        process_count(workers)


def process_count(workers: Any) -> int:
    """None and -1 stand for one process a core."""
    if workers in (None, -1):
        return int(loky.cpu_count())
    check("workers", workers, "int", at_least=1, at_most=1024)
    return int(workers)


@contextlib.contextmanager
def hired(workers: Workforce | None, most: int, prepare: Callable[[], None]) -> Iterator[Workforce]:
    """`workers`, with a number of processes (None or -1 for one a core) replaced by a Crew.

    Its processes, `most` at most, start now and call `prepare` while the caller gets ready.
    """
    check_workers(workers)
    if workers == 1 or is_cluster(workers) or isinstance(workers, Crew):
        yield workers
        return
    crew = Crew(_Process(prepare) for _ in range(min(process_count(workers), most)))
    try:
        yield crew
    finally:
        for process in crew:
            process.stop()


def as_they_finish(
    work: Work, shared: Mapping[str, object], jobs: Iterable[Job], crew: Workforce
) -> Outcomes:
    """Each job with its outcome, from what `hired` gave. Close it to stop early."""
    if not (queue := deque(jobs)):
        return
    if isinstance(crew, Crew):
        yield from crew.share_out(work, shared, queue)
    elif is_cluster(crew):
        from swarmkit.workers.dask_crew import on_cluster

        yield from on_cluster(work, shared, queue, crew)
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
            1, initializer=serve, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        self._key: str | None = None

    def submit(self, work: Work, shared: Mapping[str, object], job: Job) -> Future[Any]:
        key, argument = job
        parcel = None if key == self._key else pickled(shared[key])
        self.job, self._key = job, key
        return self._executor.submit(_do, work, parcel, argument)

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


def serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def follow() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    # loky takes a growth of 300 MB for a leak, and would restart this process without its data.
    loky.process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


def _prepare(prepare: Callable[[], None]) -> None:
    """What is imported stays, so the garbage collector need not look at it, now or in a run."""
    gc.disable()
    try:
        prepare()
    finally:
        gc.freeze()
        gc.enable()


def _do(work: Work, parcel: bytes | None, argument: object) -> Any:
    if parcel is not None:
        _held[:] = [cloudpickle.loads(parcel)]
    return work(_held[0], argument)
