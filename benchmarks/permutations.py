"""Permutations: black boxes against pymoo, and tours and assignments against specialists.

`--only TABLE` prints one of black_boxes, speed, tours and assignments.
"""

import argparse
import csv
import statistics
import time

import numba
import numpy as np
from scipy.spatial.distance import cdist

import swarmkit
from benchmarks.harness import data_dir, section, table

BLACK_BOXES = ["berlin52.tsp", "kroA100.tsp", "nug30.qap", "tai50b.qap", "sko64.qap"]
BLACK_BOXES += ["tai20_20_0.fsp", "tai50_10_0.fsp", "tai50_20_0.fsp"]
EVALUATIONS = 50_000


def timed(work, repeats=1, warm=False):
    """The mean seconds of CPU time that a call takes, and what the last one returned."""
    if warm:
        work()
    started = time.process_time()
    outcomes = [work() for _ in range(repeats)]
    return (time.process_time() - started) / repeats, outcomes[-1]


def read(name):
    """Distances; flows and distances; or the times of each job on each machine."""
    path = data_dir() / "permutations" / name
    if path.suffix == ".tsp":
        numbers = path.read_text().split("NODE_COORD_SECTION")[1].replace("EOF", "").split()
        points = np.array(numbers, float).reshape(-1, 3)[:, 1:]
        return np.floor(cdist(points, points) + 0.5)
    if path.suffix == ".qap":
        size, *numbers = map(int, path.read_text().split())
        return np.array(numbers[-2 * size**2 :]).reshape(2, size, size)
    return np.loadtxt(path, int, skiprows=3).T.copy()


def gap(name, value):
    """In percent of the best known."""
    with (data_dir() / "permutations" / "best.csv").open() as file:
        best = float(dict(csv.reader(file))[name.partition(".")[0]])
    return 100 * (value / best - 1)


def black_box(name):
    """A plain function of a permutation, and its size."""
    data = read(name)

    def length(x):
        total = 0.0
        for i in range(len(x)):
            total += data[x[i - 1], x[i]]
        return total

    def cost(x):
        total = 0
        for i in range(len(x)):
            for j in range(len(x)):
                total += data[0, i, j] * data[1, x[i], x[j]]
        return total

    def makespan(x):
        ends = np.zeros(data.shape[1], np.int64)
        for job in x:
            end = 0
            for machine in range(len(ends)):
                end = max(end, ends[machine]) + data[job, machine]
                ends[machine] = end
        return ends[-1]

    return {"tsp": length, "qap": cost, "fsp": makespan}[name[-3:]], data.shape[-2]


def by_swarmkit(function, size, recipe, seed):
    space = swarmkit.Permutation(size)
    return swarmkit.minimize(
        function, space, recipe, seed=seed, max_evaluations=EVALUATIONS, threads=1
    ).value


def by_pymoo(function, size, seed, evaluations=EVALUATIONS):
    """The GA of pymoo's manual for permutations, given a generation at a time."""
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.ox import OrderCrossover
    from pymoo.operators.mutation.inversion import InversionMutation
    from pymoo.operators.sampling.rnd import PermutationRandomSampling
    from pymoo.optimize import minimize

    class Batch(Problem):
        def _evaluate(self, x, out, *args, **kwargs):
            out["F"] = np.array([function(row) for row in x], float)

    operators = {"crossover": OrderCrossover(), "mutation": InversionMutation()}
    method = GA(sampling=PermutationRandomSampling(), **operators)
    problem = Batch(n_var=size, xl=0, xu=size - 1, vtype=int)
    return minimize(problem, method, ("n_evals", evaluations), seed=seed).F[0]


def black_boxes(recipes=("auto", "ga", "ts", "aco", "memetic(ga, descent)", "de"), seeds=20):
    print("Black boxes: percent above the best known. `de` goes through random keys.\n")
    rows = []
    for name in BLACK_BOXES:
        function, size = black_box(name)
        compiled, row = numba.njit(function), [name]
        for recipe in recipes:
            runs = range(seeds if recipe == recipes[0] else 3)
            row.append(gap(name, np.mean([by_swarmkit(compiled, size, recipe, s) for s in runs])))
        rows.append(row)
    means = np.mean([row[1:] for row in rows], axis=0).tolist()
    table(["Instance", *(f"`{recipe}`" for recipe in recipes)], [*rows, ["mean", *means]])


def speed():
    print("The same with `@numba.njit` functions, against one run of pymoo's GA:\n")
    rows = []
    for name in BLACK_BOXES:
        function, size = black_box(name)
        compiled = numba.njit(function)
        ours, _ = timed(lambda f=compiled, n=size: by_swarmkit(f, n, "auto", 0), 5, warm=True)
        by_pymoo(compiled, size, 0, 200)
        theirs, value = timed(lambda f=compiled, n=size: by_pymoo(f, n, 0))
        rows.append([name, ours, theirs, theirs / ours, gap(name, value)])
    ratio = statistics.geometric_mean(row[3] for row in rows)
    rows.append(["geometric mean", "", "", ratio, ""])
    distances = read("berlin52.tsp")

    def length(x):
        return distances[x, np.roll(x, 1)].sum()

    ours, _ = timed(lambda: by_swarmkit(length, 52, "auto", 0), warm=True)
    theirs, value = timed(lambda: by_pymoo(length, 52, 0))
    rows.append(["berlin52.tsp in NumPy", ours, theirs, theirs / ours, gap("berlin52", value)])
    table(["Instance", "`auto`, s", "pymoo, s", "Ratio", "pymoo's gap, %"], rows)


def tours():
    import elkai
    import fast_tsp

    print(
        "`problems.tour`: percent above the optimum, and seconds. A mean of 3 runs; for LKH and "
        "the limit of a second, one run.\n"
    )
    rows = []
    for name in "kroA200.tsp", "pcb442.tsp", "rat783.tsp", "pr1002.tsp":
        distances, row = read(name), [name]
        whole = distances.astype(int).tolist()

        def ours(seed, distances=distances, **limits):
            return swarmkit.solve(swarmkit.problems.tour(distances), seed=seed, **limits).x

        ours(0, max_evaluations=10)
        for method, runs in (
            (ours, 3),
            (lambda seed: ours(seed, max_seconds=0.1), 3),
            (lambda seed: ours(seed, max_seconds=1), 1),
            (lambda _, whole=whole: fast_tsp.find_tour(whole, 0.1), 3),
            (lambda _, whole=whole: fast_tsp.find_tour(whole, 1), 1),
            (lambda _, whole=whole: elkai.DistanceMatrix(whole).solve_tsp(runs=1)[:-1], 1),
        ):
            outcomes = [timed(lambda s=seed, method=method: method(s)) for seed in range(runs)]
            length = np.mean([distances[x, np.roll(x, 1)].sum() for _, x in outcomes])
            row.append(f"{gap(name, length):.2f} in {np.mean([s for s, _ in outcomes]):.2f}")
        rows.append(row)
    limits = ["`max_seconds=0.1`", "`max_seconds=1`", "fast-tsp, 0.1 s", "fast-tsp, 1 s"]
    table(["Instance", "No limit", *limits, "LKH"], rows)


def assignments():
    from scipy.optimize import quadratic_assignment

    print(
        "`problems.assignment` with no limit, against the best of 100 random starts of SciPy's "
        "`quadratic_assignment`: percent above the best known, and seconds, over 5 seeds.\n"
    )
    rows = []
    for name in "nug30.qap", "tai50b.qap", "sko64.qap":
        matrices, row = read(name).astype(float), [name]

        def ours(seed, matrices=matrices):
            return swarmkit.solve(swarmkit.problems.assignment(*matrices), seed=seed).value

        def theirs(seed, matrices=matrices):
            options = {"P0": "randomized", "rng": np.random.default_rng(seed)}
            return min(quadratic_assignment(*matrices, options=options).fun for _ in range(100))

        ours(0)
        for method in ours, theirs:
            runs = [timed(lambda s=seed, method=method: method(s)) for seed in range(5)]
            seconds, value = np.mean(runs, axis=0).tolist()
            row += [gap(name, value), seconds]
        rows.append(row)
    table(["Instance", "swarmkit, %", "s", "SciPy, %", "s"], rows)


if __name__ == "__main__":
    tables = {each.__name__: each for each in (black_boxes, speed, tours, assignments)}
    parser = argparse.ArgumentParser()
    parser.add_argument("--only", choices=tables)
    only = parser.parse_known_args()[0].only
    section(
        "Permutations",
        f"""Tours from TSPLIB, assignments from QAPLIB and Taillard's flow shops, on one thread. A
        black box gets {EVALUATIONS:,} evaluations; `auto` is a mean of 20 seeds, and the others of
        3. pymoo's GA has order crossover and inversion, and gets the same functions.
        Seconds are CPU time.""",
    )
    for each in [only] if only else tables:
        tables[each]()
