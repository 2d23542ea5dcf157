"""A study on two cores against one, and what checkpoints cost."""

import csv
import functools
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits, make_blobs

import swarmkit
from benchmarks.harness import section, table, timed

OPTIMIZERS, RUNS, EVALUATIONS = ["abc", "abc(colony=20)"], 150, 50_000


def two_cores() -> None:
    section(
        "A study on two cores",
        f"""`swarmkit compare sample:digits -k 10` with {len(OPTIMIZERS)} optimizers, {RUNS} runs
        of each and {EVALUATIONS:,} evaluations a run, held to one core and then to two. The time
        is the whole command's: it includes starting Python and the workers, and the report. That
        fixed part is the time of a study of two runs.""",
    )
    cores = sorted(os.sched_getaffinity(0))
    study(cores, 1)  # so that nothing is left to compile
    rows = [(count, *study(cores[:count], RUNS), study(cores[:count], 1)[0]) for count in (1, 2)]
    table(
        ["Cores", "Seconds", "Mean run (s)", "Fixed part (s)", "Speed-up"],
        [(*row, rows[0][1] / row[1]) for row in rows],
    )


def study(cores: list[int], runs: int) -> tuple[float, float]:
    """The seconds of the command, and of its mean run."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", "from swarmkit.cli import main; main()", "compare"]
        command += ["sample:digits", "-k", "10", "-o", folder, f"--runs={runs}"]
        command += [f"--max-evaluations={EVALUATIONS}", *(f"--optimizer={o}" for o in OPTIMIZERS)]
        pin = functools.partial(os.sched_setaffinity, 0, cores)
        run = functools.partial(subprocess.run, capture_output=True, check=True, preexec_fn=pin)
        seconds, _ = timed(lambda: run(command))
        records = csv.DictReader(Path(folder, "runs.csv").read_text().splitlines())
        return seconds, statistics.mean(float(record["seconds"]) for record in records)


def checkpoints() -> None:
    section(
        "What checkpoints cost",
        """The same seeded call with and without `checkpoint=`, in turns, on one thread: the least
        of three times each.""",
    )
    digits, large = load_digits().data, make_blobs(1_000_000, 16, centers=30, random_state=0)[0]
    sphere = functools.partial(swarmkit.minimize, lambda x: np.dot(x, x), [(-5, 5)] * 30)
    calls = {
        "abc, digits": (functools.partial(swarmkit.cluster, digits, 10, "abc"), 1_000_000),
        "islands(pso, ga), digits": (
            functools.partial(swarmkit.cluster, digits, 10, "islands(pso, ga)"),
            30_000,
        ),
        "de, a Python sphere": (functools.partial(sphere, "de"), 1_500_000),
        "auto, 1,000,000 × 16, k = 100": (functools.partial(swarmkit.cluster, large, 100), None),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (call, budget) in calls.items():
            run = functools.partial(call, seed=0, threads=1, max_evaluations=budget)
            plain, saved = [], []
            for turn in range(3):
                path = Path(folder, f"{len(rows)}-{turn}")
                plain.append(timed(run)[0])
                saved.append(timed(functools.partial(run, checkpoint=path))[0])
            cost, size = min(saved) / min(plain) - 1, path.stat().st_size / 1000
            rows.append((name, min(plain), min(saved), f"{cost:+.1%}", size))
    table(["Run", "Without (s)", "With (s)", "Cost", "File (kB)"], rows)


if __name__ == "__main__":
    two_cores()
    checkpoints()
