"""Pricing a batch on other processes, threads or machines."""

import contextlib
import functools
import operator
import os
import pickle
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any

import loky
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.functions.calls import Functions, joined
from swarmkit.workers.crew import is_cluster, pickled, process_count, serve

Pricer = Callable[[Floats], list[Floats]]

_JOBS_PER_WORKER = 4  # evens out calls of unequal length
_MOST_KEPT = 4  # runs whose functions a worker remembers, where its executor outlives them

_kept: dict[str, Functions] = {}


@contextlib.contextmanager
def employed(workers: Any, functions: Functions) -> Iterator[Pricer]:
    """`functions`, spread over the workers. Only processes that were started here are stopped."""
    if isinstance(workers, ThreadPoolExecutor):
        yield functools.partial(_price, lambda x: workers.submit(functions, x), _width(workers))
    elif isinstance(workers, Executor):
        yield _Courier(workers, pickled(functions))
    elif is_cluster(workers):
        from swarmkit.workers.dask_crew import connected, sharing

        with (
            connected(workers) as client,
            sharing(client, operator.call, {"": functions}) as submit,
        ):
            width = max(1, sum(client.nthreads().values()))
            yield functools.partial(_price, functools.partial(submit, ""), width)
    elif (count := _count(workers)) == 1:
        yield functions
    else:
        with _processes(count, functions) as pricer:
            yield pricer


@contextlib.contextmanager
def _processes(count: int, functions: Functions) -> Iterator[Pricer]:
    # loky starts fresh interpreters and, unlike multiprocessing, does not rerun the user's script.
    token = uuid.uuid4().hex
    welcome = os.getpid(), token, pickled(functions)
    pool = loky.ProcessPoolExecutor(count, initializer=_join, initargs=welcome)
    try:
        yield functools.partial(_price, functools.partial(pool.submit, _work, token, None), count)
    finally:
        pool.shutdown(kill_workers=True)


def _count(workers: Any) -> int:
    if not isinstance(workers, int | np.integer):
        raise TypeError(
            f"workers must be a number of processes, an Executor or a Dask Client, not {workers!r}"
        )
    return process_count(workers)


def _width(executor: Executor) -> int:
    return int(getattr(executor, "_max_workers", None) or loky.cpu_count())


def _jobs(x: Floats, width: int) -> list[Floats]:
    return np.array_split(x, min(len(x), _JOBS_PER_WORKER * width))


def _results(futures: "list[Future[Any]]") -> list[Any]:
    try:
        return [future.result() for future in futures]
    except BaseException:
        for future in futures:
            future.cancel()
        raise


def _price(submit: Callable[[Floats], Any], width: int, x: Floats) -> list[Floats]:
    return joined(_results([submit(rows) for rows in _jobs(x, width)]), np.concatenate)


class _Courier:
    """Prices on any Executor. One cannot address its workers, so the functions go with a job only
    at first, and again after a worker has handed a job back for want of them."""

    def __init__(self, executor: Executor, parcel: bytes) -> None:
        self._executor, self._parcel, self._token = executor, parcel, uuid.uuid4().hex
        self._width = self._parcels_due = _width(executor)

    def __call__(self, x: Floats) -> list[Floats]:
        jobs = _jobs(x, self._width)
        outcomes: list[Any] = [None] * len(jobs)
        waiting = list(range(len(jobs)))
        while waiting:
            futures = [self._submit(jobs[job]) for job in waiting]
            for job, outcome in zip(waiting, _results(futures), strict=True):
                outcomes[job] = outcome
            waiting = [job for job in waiting if outcomes[job] is None]
            self._parcels_due = max(self._parcels_due, min(len(waiting), self._width))
        return joined(outcomes, np.concatenate)

    def _submit(self, rows: Floats) -> "Future[Any]":
        parcel = self._parcel if self._parcels_due else None
        self._parcels_due = max(0, self._parcels_due - 1)
        return self._executor.submit(_work, self._token, parcel, rows)


# What runs in a worker


def _join(parent: int, token: str, parcel: bytes) -> None:
    serve(parent)
    _keep(token, parcel)


def _keep(token: str, parcel: bytes) -> Functions:
    functions = _kept[token] = pickle.loads(parcel)
    for stale in list(_kept)[:-_MOST_KEPT]:
        _kept.pop(stale, None)
    return functions


def _work(token: str, parcel: bytes | None, rows: Floats) -> list[Floats] | None:
    """The rows priced, or None if the run's functions have not reached this worker."""
    functions = _kept.get(token) or (_keep(token, parcel) if parcel else None)
    return functions(rows) if functions else None
