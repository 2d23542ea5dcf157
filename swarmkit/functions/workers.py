"""Evaluating a batch on other processes, threads or machines."""

import contextlib
import functools
import math
import operator
import os
import pickle
import queue
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from time import perf_counter
from typing import Any

import loky
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.functions.calls import Functions, Outcomes, joined
from swarmkit.workers import Workers, is_cluster
from swarmkit.workers.jobs import initialize_worker, pickled, process_count

Submit = Callable[[Floats], Future[Any]]
Listener = Callable[[Floats, Outcomes], None]

_JOBS_PER_WORKER = 4  # evens out calls of unequal length
_JOB_SECONDS = 1.0  # the most that a job should take, since its outcomes come back together
_MOST_CACHED = 4  # runs whose functions a worker remembers, where its executor outlives them

_cached: dict[str, Functions] = {}


class ParallelFunctions:
    """Functions on `width` workers. `submit` starts a job, which is some rows of a batch.

    A worker that lacks the functions answers None, and the job goes out again by `resubmit`.
    `watchdog` is called after each second without an answer, and may raise.
    `cancel` is called for each job that an error leaves unfinished.
    """

    def __init__(
        self,
        functions: Functions,
        width: int,
        submit: Submit,
        resubmit: Submit | None = None,
        watchdog: Callable[[], None] = lambda: None,
        cancel: Callable[[Future[Any]], object] = lambda future: future.cancel(),
    ) -> None:
        self._functions, self._width = functions, width
        self._submit, self._resubmit = submit, resubmit or submit
        self._watchdog, self._cancel = watchdog, cancel
        self._seconds_a_row = _JOB_SECONDS

    def __call__(self, x: Floats, listener: Listener = lambda rows, outcomes: None) -> Outcomes:
        """`listener` gets each job's rows and outcomes, and no rows after a second without any."""
        started, jobs = perf_counter(), np.array_split(x, self._job_count(len(x)))
        outcomes = self._gather(jobs, listener)
        self._seconds_a_row = (perf_counter() - started) * min(self._width, len(jobs)) / len(x)
        return joined(outcomes, np.concatenate)

    def _job_count(self, rows: int) -> int:
        count = _JOBS_PER_WORKER * self._width
        if not self._functions.take_batches:
            count = max(count, math.ceil(rows * self._seconds_a_row / _JOB_SECONDS))
        return min(rows, count)

    def _gather(self, jobs: list[Floats], listener: Listener) -> list[Outcomes]:
        outcomes: list[Outcomes] = [[] for _ in jobs]
        busy: dict[int, Future[Any]] = {}
        ended = queue.SimpleQueue[int]()

        def send(number: int, submit: Submit) -> None:
            busy[number] = submit(jobs[number])
            busy[number].add_done_callback(lambda _: ended.put(number))

        try:
            for number in range(len(jobs)):
                send(number, self._submit)
            while busy:
                try:
                    number = ended.get(timeout=1)
                except queue.Empty:
                    self._watchdog()
                    listener(np.empty(0), [])
                    continue
                if outcome := busy.pop(number).result():
                    outcomes[number] = outcome
                    listener(jobs[number], outcome)
                else:
                    send(number, self._resubmit)
        finally:
            for future in busy.values():
                self._cancel(future)
        return outcomes


@contextlib.contextmanager
def parallelized(workers: Workers, functions: Functions) -> Iterator[ParallelFunctions | Functions]:
    """`functions`, spread over the workers. Only processes that were started here are stopped."""
    if isinstance(workers, ThreadPoolExecutor):
        yield ParallelFunctions(functions, _width(workers), lambda x: workers.submit(functions, x))
    elif isinstance(workers, Executor):
        adapter = _ExecutorAdapter(workers, pickled(functions))
        yield ParallelFunctions(functions, _width(workers), adapter.submit, adapter.resubmit)
    elif is_cluster(workers):
        from swarmkit.workers.dask_cluster import Watchdog, connected, sharing

        with (
            connected(workers) as client,
            sharing(client, operator.call, {"": functions}) as submit,
        ):
            width = max(1, sum(client.nthreads().values()))
            yield ParallelFunctions(
                functions, width, functools.partial(submit, ""), watchdog=Watchdog(client)
            )
    elif (count := _count(workers)) == 1:
        yield functions
    else:
        with _processes(count, functions) as pool:
            yield pool


@contextlib.contextmanager
def _processes(count: int, functions: Functions) -> Iterator[ParallelFunctions]:
    # loky starts fresh interpreters and, unlike multiprocessing, does not rerun the user's script.
    token = uuid.uuid4().hex
    arguments = os.getpid(), token, pickled(functions)
    executor = loky.ProcessPoolExecutor(count, initializer=_initialize, initargs=arguments)
    submit = functools.partial(executor.submit, _evaluate, token, None)
    try:
        # The shutdown drops the waiting jobs. At a cancelled one it would print a traceback.
        yield ParallelFunctions(functions, count, submit, cancel=lambda future: None)
    finally:
        executor.shutdown(kill_workers=True)


def _count(workers: object) -> int:
    if not isinstance(workers, int | np.integer):
        raise TypeError(
            f"workers must be a number of processes, an Executor or a Dask Client, not {workers!r}"
        )
    return process_count(workers)


def _width(executor: Executor) -> int:
    return int(getattr(executor, "_max_workers", None) or loky.cpu_count())


class _ExecutorAdapter:
    """Submits jobs to any Executor, whose workers cannot be addressed one by one.

    The functions go with the first jobs, and again whenever a worker turns out to lack them.
    """

    def __init__(self, executor: Executor, payload: bytes) -> None:
        self._executor, self._payload, self._token = executor, payload, uuid.uuid4().hex
        self._payloads_due = _width(executor)

    def submit(self, rows: Floats) -> Future[Any]:
        payload = self._payload if self._payloads_due else None
        self._payloads_due = max(0, self._payloads_due - 1)
        return self._executor.submit(_evaluate, self._token, payload, rows)

    def resubmit(self, rows: Floats) -> Future[Any]:
        self._payloads_due += 1
        return self.submit(rows)


# What runs in a worker


def _initialize(parent: int, token: str, payload: bytes) -> None:
    initialize_worker(parent)
    _cache(token, payload)


def _cache(token: str, payload: bytes) -> Functions:
    functions = _cached[token] = pickle.loads(payload)
    for stale in list(_cached)[:-_MOST_CACHED]:
        _cached.pop(stale, None)
    return functions


def _evaluate(token: str, payload: bytes | None, rows: Floats) -> Outcomes | None:
    """The outcomes of the rows, or None if the run's functions have not reached this worker."""
    functions = _cached.get(token) or (_cache(token, payload) if payload else None)
    return functions(rows) if functions else None
