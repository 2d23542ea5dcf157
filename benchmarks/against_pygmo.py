"""The five families that pygmo has too: evaluations a second, and what they buy."""

import os
import statistics
import subprocess
import sys

import numpy as np
import pygmo

import swarmkit
from benchmarks.harness import AVX2, instruction_set, section, table, timed
from benchmarks.problems import compiled_rosenbrock, rosenbrock

FAMILIES, SIZES, SEEDS = ("abc", "pso", "ga", "sa", "aco"), (5, 20, 100), 11
LOWER, UPPER = -5.0, 10.0  # the bounds of pygmo's Rosenbrock


class PeerProblem:
    def __init__(self, size):
        self.size = size

    def fitness(self, x):
        return [rosenbrock(x)]

    def get_bounds(self):
        return [LOWER] * self.size, [UPPER] * self.size


def peer(name, size, evaluations, seed):
    """pygmo's algorithm of that family in its quickest usual set-up, and its population's size."""
    if name == "abc":
        return pygmo.bee_colony(evaluations // 40, limit=20 * size, seed=seed), 20
    if name == "pso":
        return pygmo.pso(evaluations // 40, seed=seed), 40
    if name == "ga":
        return pygmo.sga(evaluations // 100, seed=seed), 100
    if name == "sa":
        stages = {"n_T_adj": evaluations // (10 * size), "n_range_adj": 1, "bin_size": 10}
        return pygmo.simulated_annealing(**stages, seed=seed), 1
    return pygmo.gaco(evaluations // 100, ker=13, seed=seed), 100


def peer_run(name, problem, size, evaluations, seed):
    algorithm, members = peer(name, size, evaluations, seed)
    population = pygmo.population(problem(size), members, seed=seed)
    seconds, evolved = timed(lambda: pygmo.algorithm(algorithm).evolve(population))
    spent = evolved.problem.get_fevals() - members
    assert abs(spent / evaluations - 1) < 0.02, f"pygmo's {name} made {spent} evaluations"
    return seconds / spent, evolved.champion_f[0]


def our_run(name, function, size, evaluations, seed):
    bounds, options = [(LOWER, UPPER)] * size, {"max_evaluations": evaluations, "threads": 1}
    seconds, result = timed(lambda: swarmkit.minimize(function, bounds, name, seed=seed, **options))
    return seconds / result.evaluations, result.value


def compare(function, problem, sizes, evaluations):
    rows = []
    for size in sizes:
        for name in FAMILIES:
            our_run(name, function, size, 1_000, 0)
            runs = [
                (
                    *our_run(name, function, size, evaluations, seed),
                    *peer_run(name, problem, size, evaluations, seed),
                )
                for seed in range(SEEDS)
            ]
            ours, value, theirs, their_value = np.median(runs, axis=0)
            rows.append([name, size, 1e9 * ours, 1e9 * theirs, theirs / ours, value, their_value])
        mean = statistics.geometric_mean(row[4] for row in rows[-len(FAMILIES) :])
        rows.append(["geometric mean", size, "", "", mean, "", ""])
    times = "swarmkit, ns", "pygmo, ns", "Times as fast"
    table(["Method", "Variables", *times, "Our value", "pygmo's value"], rows)


if __name__ == "__main__":
    section(
        f"Against pygmo: a function compiled for {instruction_set()}",
        f"""Nanoseconds for each evaluation of Rosenbrock's function on one thread, and the value
        after 100,000: medians of {SEEDS} seeds. swarmkit runs at its defaults on a `numba.njit`
        function, and its time is the whole `minimize` call. pygmo runs on its built-in C++
        function, with our populations, its default GA, and a kernel of 13 for `gaco`.""",
    )
    compare(compiled_rosenbrock, pygmo.rosenbrock, SIZES, 100_000)
    if instruction_set() == "AVX-512":
        subprocess.run([sys.executable, "-m", __spec__.name], env=os.environ | AVX2, check=True)
    if "NUMBA_CPU_NAME" not in os.environ:
        section(
            "Against pygmo: a Python function",
            "The same, with both calling one NumPy function 20,000 times.",
        )
        compare(rosenbrock, PeerProblem, [20], 20_000)
