"""What combining optimizers costs, and what it gains."""

import collections
import functools
import statistics
import time

import numpy as np
from scipy.stats import mannwhitneyu

import swarmkit
from benchmarks.harness import load, section, study, table, timed
from benchmarks.problems import compiled_rastrigin, compiled_rosenbrock

EVALUATIONS, REPEATS = 100_000, 15
HYBRIDS = {
    "chain": ("abc", "pso"),
    "restarts": ("sa",),
    "portfolio": ("abc", "ga", "aco"),
    "memetic": ("ga", "nelder_mead"),
    "islands": ("abc", "pso"),
}

SEEDS, SECONDS = 20, 0.2
SETS = {"mssc/cloud": 40, "mssc/gr666": 50, "uci/vowel": 40}
HYBRID, RIVALS = "memetic(abc, hartigan)", ("abc", "hartigan", "restarts(hartigan)")


def watched(name: str, seconds: collections.Counter) -> swarmkit.Optimizer:
    """The optimizer, adding up the time that it takes."""

    class Watched(type(swarmkit.optimizer(name))):
        def advance(self, run):
            started = time.thread_time()
            super().advance(run)
            seconds[name] += time.thread_time() - started

    return Watched()


def overhead(problem: swarmkit.Problem, combinator: str) -> tuple[float, float]:
    """The median milliseconds inside the members, and the percentage that is added to them."""
    seconds: collections.Counter = collections.Counter()
    hybrid = swarmkit.optimizer(combinator, *(watched(n, seconds) for n in HYBRIDS[combinator]))
    inside, added = [], []
    for seed in range(REPEATS + 1):
        seconds.clear()
        run = swarmkit.start(problem, hybrid, seed=seed, max_evaluations=EVALUATIONS, threads=1)
        started = time.thread_time()
        run.advance()
        total = time.thread_time() - started
        inside.append(seconds.total())
        added.append(total / seconds.total() - 1)
    return 1e3 * statistics.median(inside[1:]), 100 * statistics.median(added[1:])


def costs() -> None:
    section(
        "What a combinator costs",
        f"""{EVALUATIONS:,} evaluations on one thread, the median of {REPEATS} seeds. Each cell has
        the CPU time inside the members' own steps, and what the combinator adds to it: starting its
        parts, keeping the accounts and handing solutions on. The functions are compiled and have 30
        variables; wine is clustered with k = 3.""",
    )
    problems = {
        "Rosenbrock": swarmkit.FunctionProblem(compiled_rosenbrock, [(-5, 5)] * 30),
        "Rastrigin": swarmkit.FunctionProblem(compiled_rastrigin, [(-5, 5)] * 30),
        "SSE of wine": swarmkit.ClusteringProblem(load("uci/wine")[0], 3),
    }
    rows = [
        [f"`{name}({', '.join(parts)})`"]
        + ["{:.1f} ms + {:.1f}%".format(*overhead(problem, name)) for problem in problems.values()]
        for name, parts in HYBRIDS.items()
    ]
    table(["Recipe", *problems], rows)


def threads() -> None:
    section(
        "Islands on threads",
        f"""`islands(abc, abc)` on the Rastrigin function, {10 * EVALUATIONS:,} evaluations, the
        median of 3 runs.""",
    )
    problem, rows = swarmkit.FunctionProblem(compiled_rastrigin, [(-5, 5)] * 30), []
    for count in (1, 2):
        options = {"seed": 0, "max_evaluations": 10 * EVALUATIONS, "threads": count}
        solve = functools.partial(swarmkit.solve, problem, "islands(abc, abc)", **options)
        seconds, result = timed(solve, repeats=3, warm=True)
        rows.append([count, seconds, result.value])
    table(["Threads", "Seconds", "Value"], rows)


def gains() -> None:
    section(
        "A hybrid against its parts",
        f"""The mean SSE of {SEEDS} seeds, as a percentage above the best that any run found, in
        {SECONDS} s on one thread. `hartigan` ends early, so `restarts(hartigan)` gives it the whole
        time. p is that of a one-sided Mann–Whitney test against the strongest rival.""",
    )
    rows = []
    for name, k in SETS.items():
        runs = study([load(name)[0]], [HYBRID, *RIVALS], SEEDS, k=k, max_seconds=SECONDS)
        ours, *theirs = found = runs.values()[0]
        gaps = 100 * (np.mean(found, axis=1) / np.min(found) - 1)
        test = mannwhitneyu(ours, min(theirs, key=np.mean), alternative="less")
        rows.append([name.split("/")[1], k, *(f"{gap:.2f}%" for gap in gaps), f"{test.pvalue:.0e}"])
    table(["Set", "k", *(f"`{recipe}`" for recipe in (HYBRID, *RIVALS)), "p"], rows)


if __name__ == "__main__":
    costs()
    threads()
    gains()
