"""The five families that pygmo has too: evaluations a second, and what they buy."""

import statistics

import numpy as np
import pygmo

import swarmkit
from benchmarks.harness import section, table, timed
from benchmarks.problems import compiled_rosenbrock, rosenbrock

SIZE, SEEDS = 30, 31
BOUNDS = [(-5.0, 10.0)] * SIZE  # those of pygmo's Rosenbrock


class PeerProblem:
    def fitness(self, x):
        return [rosenbrock(x)]

    def get_bounds(self):
        return tuple(zip(*BOUNDS, strict=True))


def peer(name, evaluations, seed):
    """pygmo's algorithm of that family, and its population's size."""
    if name == "abc":
        return pygmo.bee_colony(evaluations // 40, limit=20 * SIZE, seed=seed), 20
    if name == "pso":
        return pygmo.pso(evaluations // 40, seed=seed), 40
    if name == "ga":
        operators = {"crossover": "sbx", "eta_c": 15, "m": 1 / SIZE, "param_m": 20}
        return pygmo.sga(evaluations // 100, **operators, seed=seed), 100
    if name == "sa":
        stages = {"n_T_adj": evaluations // (10 * SIZE), "n_range_adj": 1, "bin_size": 10}
        return pygmo.simulated_annealing(**stages, seed=seed), 1
    return pygmo.gaco(evaluations // 100, seed=seed), 100


def peer_run(name, problem, evaluations, seed):
    algorithm, members = peer(name, evaluations, seed)
    population = pygmo.population(problem, members, seed=seed)
    seconds, evolved = timed(lambda: pygmo.algorithm(algorithm).evolve(population))
    spent = evolved.problem.get_fevals() - members
    assert abs(spent / evaluations - 1) < 0.02, f"pygmo's {name} made {spent} evaluations"
    return seconds / spent, evolved.champion_f[0]


def our_run(name, function, evaluations, seed):
    options = {"seed": seed, "max_evaluations": evaluations, "threads": 1}
    seconds, result = timed(lambda: swarmkit.minimize(function, BOUNDS, name, **options))
    return seconds / result.evaluations, result.value


def compare(function, problem, evaluations):
    rows = []
    for name in "abc", "pso", "ga", "sa", "aco":
        our_run(name, function, 1_000, 0)
        runs = [
            (
                *our_run(name, function, evaluations, seed),
                *peer_run(name, problem, evaluations, seed),
            )
            for seed in range(SEEDS)
        ]
        ours, value, theirs, their_value = np.median(runs, axis=0)
        rows.append([name, 1e9 * ours, 1e9 * theirs, theirs / ours, value, their_value])
    mean = statistics.geometric_mean(row[3] for row in rows)
    header = ["Method", "swarmkit, ns", "pygmo, ns", "Times as fast", "Our value", "pygmo's value"]
    table(header, [*rows, ["geometric mean", "", "", mean, "", ""]])


if __name__ == "__main__":
    section(
        "Against pygmo: a compiled function",
        f"""Nanoseconds for each evaluation of the {SIZE}-D Rosenbrock function on one thread, and
        the value after 200,000: medians of {SEEDS} seeds. swarmkit runs at its defaults on a
        `numba.njit` function, and its time is the whole `minimize` call. pygmo runs on its built-in
        C++ function, with our populations and genetic operators where it has them.""",
    )
    compare(compiled_rosenbrock, pygmo.rosenbrock(SIZE), 200_000)
    section(
        "Against pygmo: a Python function",
        "The same, with both calling one NumPy function 20,000 times.",
    )
    compare(rosenbrock, PeerProblem(), 20_000)
