import csv
import os
import signal
import socket
import time

import dask
import numpy as np
import pytest

import swarmkit
from swarmkit.cli import main

pytestmark = pytest.mark.slow

BOUNDS = [(-2, 3)] * 3


def essence(study):
    return [(run.key, run.value, run.evaluations, run.indices, run.error) for run in study.runs]


def pids(client):
    client.wait_for_workers(2)
    return list(client.run(os.getpid).values())


def test_a_study_gives_the_same_runs_on_a_cluster(client):
    problems = ["sample:iris", (lambda x: x @ x, BOUNDS)]
    options = {"k": 3, "runs": 3, "seed": 0, "max_evaluations": 300}
    here = swarmkit.compare(problems, ["abc", "pso"], workers=1, **options)
    there = swarmkit.compare(problems, ["abc", "pso"], workers=client, **options)
    assert essence(there) == essence(here)
    assert not here.failures
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "swarmkit" not in str(plugins)


def test_the_command_line_takes_a_schedulers_address(client, tmp_path):
    def values(folder, *where):
        study = "compare sample:iris -k 3 --optimizer abc --runs 2 --max-evaluations 200 --output"
        with pytest.raises(SystemExit, match="0"):
            main([*study.split(), str(folder), *where])
        return [row["value"] for row in csv.DictReader((folder / "runs.csv").read_text().split())]

    there = values(tmp_path / "there", "--scheduler", client.scheduler.address)
    assert there == values(tmp_path / "here", "--workers", "1")


def test_a_scheduler_that_does_not_answer_is_an_error():
    with socket.socket() as ours, dask.config.set({"distributed.comm.timeouts.connect": "0.5s"}):
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(OSError, match=address):
            swarmkit.compare([(sum, BOUNDS)], ["abc"], workers=address)


def test_killing_a_worker_in_mid_study_loses_no_run(client):
    victim, seen = pids(client)[0], []

    def kill_one(record):
        seen.append(record)
        if len(seen) == 3:
            os.kill(victim, signal.SIGKILL)

    def study(pause, **options):
        problem = (lambda x: (time.sleep(pause), x @ x)[1], BOUNDS)
        return swarmkit.compare([problem], ["abc"], runs=16, seed=0, max_evaluations=60, **options)

    assert essence(study(0.003, workers=client, callback=kill_one)) == essence(study(0, workers=1))
    assert len(seen) == 16
    assert victim not in pids(client)


def test_workers_evaluate_on_a_cluster_and_get_the_function_once_each(client, tmp_path):
    class Bowl:
        def __init__(self):
            self.centre = np.ones(3)

        def __call__(self, x):
            return float(((x - self.centre) ** 2).sum())

        def __setstate__(self, state):
            vars(self).update(state)
            with (tmp_path / "arrivals").open("a") as log:
                print(os.getpid(), file=log)

    workers, options = pids(client), {"seed": 0, "max_evaluations": 400}
    there = swarmkit.minimize(Bowl(), BOUNDS, "pso", workers=client, **options)
    assert there.x.tolist() == swarmkit.minimize(Bowl(), BOUNDS, "pso", **options).x.tolist()
    assert sorted(map(int, (tmp_path / "arrivals").read_text().split())) == sorted(workers)


def test_named_variables_arguments_and_caught_errors_reach_a_cluster(client):
    def loss(x, best):
        if x["kind"] == "unstable":
            raise RuntimeError
        return (np.log10(x["rate"]) + 2) ** 2 + (x["depth"] - best) ** 2

    space = {
        "rate": swarmkit.Real(1e-4, 1, log=True),
        "depth": swarmkit.Integer(1, 9),
        "kind": swarmkit.Choice(["stable", "unstable"]),
    }
    options = {"args": (4,), "catch": RuntimeError, "noisy": True, "max_evaluations": 120}
    there, here = (
        swarmkit.minimize(loss, space, "de", seed=0, workers=workers, **options)
        for workers in (client, None)
    )
    assert (there.x, there.failures) == (here.x, here.failures)
    assert there.failures


@pytest.mark.parametrize(
    "suite", ["bbob(variables=2, functions=[1, 21])", "constrained", "clustering", "zdt"]
)
def test_a_suite_gives_the_same_runs_on_a_cluster_and_on_processes(suite, client):
    there, beside, here = (
        swarmkit.compare(f"suite:{suite}", "auto", runs=1, seed=0, max_evaluations=60, workers=each)
        for each in (client, 2, 1)
    )
    assert essence(there) == essence(beside) == essence(here)
    assert not here.failures


def test_a_search_outlives_a_worker(client):
    victims = pids(client)[:1]

    def kill_one(progress):
        if progress.evaluations > 100 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    call = {"f": lambda x: x @ x, "bounds": BOUNDS, "optimizer": "pso", "max_evaluations": 400}
    there = swarmkit.minimize(**call, seed=0, workers=client, callback=kill_one)
    assert there.value == swarmkit.minimize(**call, seed=0).value
    assert not victims


def test_a_run_that_kills_its_worker_fails_alone(own_client):
    problems = {name: (lambda x: x @ x, BOUNDS) for name in "bcd"}
    problems = {"a": (lambda x: (time.sleep(0.5), os._exit(1)), BOUNDS)} | problems
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        own_client(n_workers=1) as client,
    ):
        study = swarmkit.compare(problems, ["abc"], runs=1, max_evaluations=9, workers=client)
    assert [run.problem for run in study.failures] == ["a"]


@pytest.mark.parametrize(
    "call",
    [
        lambda client: swarmkit.compare([(sum, BOUNDS)], ["abc"], workers=client),
        lambda client: swarmkit.minimize(sum, BOUNDS, "pso", workers=client),
    ],
    ids=["compare", "minimize"],
)
def test_a_cluster_without_workers_is_an_error(call, own_client):
    with (
        own_client(n_workers=0) as client,
        dask.config.set({"distributed.comm.timeouts.connect": "0.5s"}),
        pytest.raises(ConnectionError, match="no worker"),
    ):
        call(client)
