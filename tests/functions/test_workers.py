import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import swarmkit
from swarmkit.functions import workers as module


def solve(f=None, optimizer="auto", **options):
    shift = np.array([0.3, -1.2, 0.7])
    f = f or (lambda x: float(np.sum((x - shift) ** 2 - np.cos(5 * x))))
    options = {"inequalities": lambda x: x[0] + x[2], "max_evaluations": 200} | options
    return swarmkit.minimize(f, [(-2, 2)] * 3, optimizer, seed=1, **options)


def outcome(result):
    return result.x.tolist(), result.value, result.evaluations, result.history.values.tolist()


def test_processes_run_lambdas_give_the_serial_result_and_are_stopped():
    before = set(multiprocessing.active_children())
    assert outcome(solve(workers=2)) == outcome(solve())
    assert set(multiprocessing.active_children()) <= before


@pytest.mark.parametrize("optimizer", ["auto", "abc", "de", "cma_es", "axes", "sa"])
def test_threads_give_the_serial_result(optimizer):
    with ThreadPoolExecutor(3) as pool:
        spread = solve(None, optimizer, workers=pool, inequalities=None)
    assert outcome(spread) == outcome(solve(None, optimizer, inequalities=None))


def test_a_target_is_met_alike_by_any_number_of_workers():
    with ThreadPoolExecutor(3) as pool:
        several = solve(None, "de", workers=pool, target=1.5)
    assert several.stop_reason == "target"
    assert outcome(several) == outcome(solve(None, "de", workers=1, target=1.5))


def test_calls_really_overlap():
    both = threading.Barrier(2, timeout=20)
    with ThreadPoolExecutor(2) as pool:
        result = solve(lambda x: both.wait(), "de(population=8)", workers=pool, max_evaluations=8)
    assert result.evaluations == 8


def test_a_vectorized_function_gets_its_share_of_the_rows():
    options = {"vectorized": True, "inequalities": lambda x: -x[:, :2]}
    with ThreadPoolExecutor(2) as pool:
        spread = solve(lambda x: x.sum(axis=1), workers=pool, **options)
    assert outcome(spread) == outcome(solve(lambda x: x.sum(axis=1), **options))


class RoundRobin(Executor):
    """Three workers with separate memories, the last of which joins late."""

    _max_workers = 3

    def __init__(self, monkeypatch):
        self.monkeypatch, self.memories, self.jobs, self.payloads = monkeypatch, [{}, {}, {}], 0, 0

    def submit(self, work, token, payload, rows):
        self.jobs, self.payloads = self.jobs + 1, self.payloads + (payload is not None)
        memory = self.memories[self.jobs % (2 if self.jobs < 20 else 3)]
        self.monkeypatch.setattr(module, "_cached", memory)
        future = Future()
        future.set_result(work(token, payload, rows))
        return future


def test_any_executor_gets_the_function_only_until_its_workers_have_it(monkeypatch):
    pool = RoundRobin(monkeypatch)
    assert outcome(solve(workers=pool)) == outcome(solve())
    assert all(pool.memories)
    assert pool.payloads < 10 < 100 < pool.jobs


@pytest.mark.slow
def test_the_standard_process_pool_runs_lambdas_and_stays_open():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert outcome(solve(workers=pool)) == outcome(solve())
        assert pool.submit(abs, -1).result() == 1


def test_an_error_in_a_worker_reaches_the_caller_and_stops_the_processes():
    def f(x):
        raise OverflowError(os.getpid())

    before = set(multiprocessing.active_children())
    with pytest.raises(OverflowError) as caught:
        solve(f, workers=2)
    assert caught.value.args != (os.getpid(),)
    assert set(multiprocessing.active_children()) <= before


def test_a_function_that_cannot_travel_is_refused():
    lock = threading.Lock()
    with pytest.raises(TypeError, match="cannot be sent to other processes"):
        solve(lambda x: lock.locked(), workers=2)


@pytest.mark.parametrize("workers", [0, -2, 2.5, True, map])
def test_other_workers_are_refused(workers):
    with pytest.raises((TypeError, ValueError), match="workers must be"):
        solve(workers=workers)


def test_a_worker_ends_with_its_parent_where_getppid_does_not_change():
    """As on Windows."""
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        code = (
            f"import os; os.getppid = lambda: {parent.pid}\n"
            "from swarmkit.workers.jobs import initialize_worker\n"
            f"initialize_worker({parent.pid}); print(flush=True); input()"
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", code], **pipes) as worker:
            worker.stdout.readline()
            assert worker.poll() is None
            parent.kill()
            assert worker.wait(20) == 1


def test_an_error_with_jobs_waiting_prints_no_second_traceback(capfd, caplog):
    with pytest.raises(ZeroDivisionError):
        swarmkit.minimize(lambda x: 1 / 0, [(0, 1)] * 2, "de", workers=2)
    assert "Traceback" not in capfd.readouterr().err + caplog.text
