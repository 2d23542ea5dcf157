"""Pareto fronts against pymoo and pygmo. `--cache DIR` keeps pymoo's fronts between runs."""

import argparse
import functools
import time
import warnings
from pathlib import Path

import moocore
import numba
import numpy as np
import pygmo
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.optimize import minimize
from pymoo.problems import get_problem

import swarmkit
from benchmarks.harness import section, table
from swarmkit.problems import pareto

OWN_BUDGET, PEER_BUDGET, OWN_SEEDS, PEER_SEEDS = 5_000, 20_000, range(10, 13), range(2)
TUNED = """zdt1 zdt3 zdt4 dtlz1 dtlz2 dtlz4 dtlz7 wfg1-2 wfg2-2 wfg4-2 wfg6-2 wfg8-2 wfg9-2 wfg2-3
wfg5-3 wfg7-3 wfg8-3 welded_beam carside osy tnk kursawe mw3 ctp2"""
OTHERS = {  # pymoo's, with their options
    **{name: {} for name in ("kursawe", "mw3", "mw7", "mw14", "ctp6", "c3dtlz4")},
    "ctp2": {"n_var": 10},
    "c2dtlz2": {"n_var": 12, "n_obj": 3},
}
TRUE_EXTENTS = {  # the ideal and the nadir point
    "zdt3": ([0, -0.7734], [0.8518, 1]),
    "zdt6": ([0.2808, 0], [1, 0.9212]),
    "dtlz1": (0, 0.5),
    "dtlz5": (0, [0.7071, 0.7071, 1]),
    "dtlz6": (0, [0.7071, 0.7071, 1]),
    "dtlz7": ([0, 0, 2.614], [0.8594, 0.8594, 6]),
}


def families():
    yield "ZDT", {f"zdt{n}": pareto.zdt(n) for n in (1, 2, 3, 4, 6)}
    yield "DTLZ", {f"dtlz{n}": pareto.dtlz(n) for n in range(1, 8)}
    yield "WFG, 2 objectives", {f"wfg{n}-2": pareto.wfg(n, 2, 24) for n in range(1, 10)}
    yield "WFG, 3 objectives", {f"wfg{n}-3": pareto.wfg(n, 3, 12) for n in range(1, 10)}
    yield "constrained designs", {name: pareto.design(name) for name in pareto.DESIGNS}
    yield "others of pymoo's", {name: ours(get_problem(name, **OTHERS[name])) for name in OTHERS}


def ours(problem):
    def outcome(name, x):
        return problem.evaluate(x, return_values_of=[name])

    return swarmkit.FunctionProblem(
        functools.partial(outcome, "F"),
        np.column_stack(problem.bounds()),
        objectives=problem.n_obj,
        inequalities=functools.partial(outcome, "G") if problem.n_ieq_constr else None,
        vectorized=True,
    )


def theirs(name, problem):
    if name.startswith(("dtlz", "wfg")):
        return get_problem(name.split("-")[0], n_var=problem.space.size, n_obj=problem.objectives)
    return get_problem(name, **OTHERS.get(name, {}))


def peer_front(name, problem, method, seed, cache):
    file = cache and cache / f"{name}-{method.__name__}-{seed}.npy"
    if file and file.exists():
        return np.load(file)
    front = minimize(theirs(name, problem), method(100), ("n_eval", PEER_BUDGET), seed=seed).F
    front = np.empty((0, problem.objectives)) if front is None else front
    if file:
        np.save(file, front)
    return front


def extent(name, objectives, peer_fronts):
    if name.startswith("wfg"):
        return 0, 2 * np.arange(1, objectives + 1)
    if name.startswith(("zdt", "dtlz")):
        return map(np.array, TRUE_EXTENTS.get(name, (0, 1)))
    best = moocore.filter_dominated(np.concatenate(peer_fronts))
    return best.min(axis=0), best.max(axis=0)


def hypervolumes(name, problem, cache):
    """The means of auto, NSGA-II and SMS-EMOA, as shares of the box up to the reference point."""
    runs = [swarmkit.solve(problem, seed=seed, max_evaluations=OWN_BUDGET) for seed in OWN_SEEDS]
    groups = [[run.front[: len(run.front) * run.feasible] for run in runs]]
    for method in NSGA2, SMSEMOA:
        groups.append([peer_front(name, problem, method, seed, cache) for seed in PEER_SEEDS])
    ideal, nadir = extent(name, problem.objectives, groups[1] + groups[2])
    reference = np.ones(problem.objectives)
    return [
        np.mean(
            [
                swarmkit.metrics.hypervolume((f - ideal) / (nadir - ideal) / 1.1, reference)
                for f in group
            ]
        )
        for group in groups
    ]


def quality(cache):
    section(
        "Pareto fronts: quality",
        f"""Mean hypervolume of at most 100 points, as a share of the box from the ideal point to
        1.1 times the nadir: `auto` after {OWN_BUDGET:,} evaluations ({len(OWN_SEEDS)} seeds), and
        pymoo after {PEER_BUDGET:,} ({len(PEER_SEEDS)} seeds). The ratios are to the better peer on
        each problem. Problems where the peers fail lift the mean, but not the median.""",
    )
    rows, found = [], {}
    for family, problems in families():
        found |= {name: hypervolumes(name, problem, cache) for name, problem in problems.items()}
        rows.append(summary(family, {name: found[name] for name in problems}))
    held_back = {name: each for name, each in found.items() if name not in TUNED.split()}
    rows += [summary("all", found), summary("those not tuned on", held_back)]
    titles = "problems", "auto", "NSGA-II", "SMS-EMOA", "ratio of means", "median ratio", "least"
    table(["family", *titles], rows)


def summary(family, found):
    volumes = np.array(list(found.values()))
    own, better = volumes[:, 0], volumes[:, 1:].max(axis=1)
    ratios = own / np.maximum(better, 1e-9)
    figures = [*volumes.mean(axis=0), own.mean() / better.mean(), np.median(ratios)]
    least = f"{ratios.min():.2f}, {list(found)[ratios.argmin()]}"
    return [family, len(found), *(f"{figure:.3f}" for figure in figures), least]


@numba.njit
def zdt1(x):
    g = 1 + 9 * x[1:].mean()
    return x[0], g * (1 - np.sqrt(x[0] / g))


@numba.njit
def dtlz2(x):
    radius, a, b = 1.0, x[0] * np.pi / 2, x[1] * np.pi / 2
    for variable in x[2:]:
        radius += (variable - 0.5) ** 2
    return radius * np.cos(a) * np.cos(b), radius * np.cos(a) * np.sin(b), radius * np.sin(a)


def speed():
    section(
        "Pareto fronts: speed",
        """Microseconds of CPU time an evaluation of NSGA-II, the least of a few runs, with 100
        members and the same rates and indices, and
        in brackets the hypervolume up to 1.1. pygmo has its own C++ problems and pymoo its
        vectorized ones. swarmkit's time includes its archive, and its front is that archive's.""",
    )
    rows = []
    for name, compiled, problem, native in [
        ("zdt1", zdt1, pareto.zdt(1), pygmo.zdt(1, 30)),
        ("dtlz2", dtlz2, pareto.dtlz(2), pygmo.dtlz(2, 12, 3)),
    ]:
        size, objectives = problem.space.size, problem.objectives
        fast = swarmkit.FunctionProblem(compiled, [(0, 1)] * size, objectives=objectives)
        for budget in 20_000, 100_000:
            runners = [
                (by_swarmkit, fast, 7),
                (by_pygmo, native, 3),
                (by_swarmkit, problem, 7),
                (by_pymoo, theirs(name, problem), 2 if budget < 50_000 else 1),
            ]
            timings = [
                least_time(functools.partial(run, given, budget), repeats)
                for run, given, repeats in runners
            ]
            cells = [
                f"{1e6 * seconds / budget:.2f} ({moocore.hypervolume(front, ref=1.1):.3f})"
                for seconds, front in timings
            ]
            ratios = [f"{timings[at + 1][0] / timings[at][0]:.1f}×" for at in (0, 2)]
            rows.append([f"{name}, {budget:,}", *cells[:2], ratios[0], *cells[2:], ratios[1]])
    table(["problem", "compiled", "pygmo", "ratio", "vectorized", "pymoo", "ratio"], rows)


def least_time(work, repeats):
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        outcome = work()
        seconds.append(time.process_time() - started)
    return min(seconds), outcome


def by_swarmkit(problem, budget):
    return swarmkit.solve(problem, "nsga2", seed=0, max_evaluations=budget, threads=1).front


def by_pygmo(problem, budget):
    rate = 1 / pygmo.problem(problem).get_nx()
    method = pygmo.nsga2(budget // 100 - 1, cr=0.9, eta_c=20, m=rate, eta_m=20, seed=0)
    return pygmo.algorithm(method).evolve(pygmo.population(problem, 100, seed=0)).get_f()


def by_pymoo(problem, budget):
    method = NSGA2(100, eliminate_duplicates=False)  # its faster setting
    method.mating.crossover.eta.value = 20
    return minimize(problem, method, ("n_eval", budget), seed=0).F


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--only", choices=["quality", "speed"])
    arguments = parser.parse_known_args()[0]
    warnings.simplefilter("ignore", RuntimeWarning)  # pymoo's CTP divides 0 by 0 at a bound
    if arguments.only != "speed":
        quality(arguments.cache)
    if arguments.only != "quality":
        speed()
