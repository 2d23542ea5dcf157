"""A thread pool for kernels that release the GIL. Unlike Numba's own, it survives a fork."""

import functools
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


def available_threads() -> int:
    """The cores that this process may use, within any limit set by OMP_NUM_THREADS."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores or 1, int(limit))) if limit.isdecimal() else cores or 1


def spans(count: int, size: int) -> list[tuple[int, int]]:
    """Cut `range(count)` into (start, stop) pairs.

    The cuts do not depend on the number of threads, so sums taken span by span do not either.
    """
    return [(start, min(start + size, count)) for start in range(0, count, size)]


def spread(work: Callable[[Job], Outcome], jobs: Iterable[Job], threads: int) -> list[Outcome]:
    """`[work(job) for job in jobs]`, on up to `threads` threads. `work` may itself call this."""
    queue = list(enumerate(jobs))[::-1]
    if threads == 1 or len(queue) < 2:
        return [work(job) for _, job in reversed(queue)]
    outcomes: dict[int, Outcome] = {}

    def drain() -> None:
        while True:
            try:
                place, job = queue.pop()
            except IndexError:
                return
            outcomes[place] = work(job)

    # The caller works too and waits only for helpers that started, so nesting cannot deadlock.
    helpers = [_pool(threads - 1).submit(drain) for _ in range(min(threads, len(queue)) - 1)]
    try:
        drain()
    finally:
        queue.clear()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [outcomes[place] for place in range(len(outcomes))]


@functools.cache
def _pool(size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, thread_name_prefix="swarmkit")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
