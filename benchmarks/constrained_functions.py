"""`auto` under constraints: eleven design problems against two peers, and CEC 2006."""

import contextlib
import statistics
import warnings

import numpy as np
import pygmo
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.problem import Problem
from scipy import optimize

import swarmkit
from benchmarks import harness
from swarmkit.problems.constrained import DESIGNS

EVALUATIONS, SEEDS = 30_000, range(3)
CEC_EVALUATIONS, CEC_SEEDS = 500_000, range(5)


def by_rows(formula):
    return lambda x: np.transpose(formula(x.T))


class ForPymoo(Problem):
    def __init__(self, design):
        self.design = design
        lower, upper = np.array(design.bounds, dtype=float).T
        count = len(design.constraints(upper))
        super().__init__(n_var=len(lower), n_ieq_constr=count, xl=lower, xu=upper)

    def _evaluate(self, x, out):
        design = self.design
        x = np.where(design.integrality or False, np.rint(x), x)
        limits = by_rows(design.constraints)(x)
        out["F"], out["G"] = (
            design.objective(x.T),
            abs(limits) - 1e-4 if design.equality else limits,
        )


def by_pymoo(design, seed):
    method = DE().setup(ForPymoo(design), termination=("n_eval", EVALUATIONS), seed=seed)
    while method.has_next():
        method.next()
        if method.opt[0].feas and method.opt[0].f <= design.goal:
            return True
    return False


class Spent(Exception):
    pass


def by_slsqp(design, seed):
    """From random points, with integers kept at their random values."""
    rng, (lower, upper), spent = np.random.default_rng(seed), np.transpose(design.bounds), 0
    whole = design.integrality or False

    def objective(x):
        nonlocal spent
        if (spent := spent + 1) > EVALUATIONS:
            raise Spent
        return design.objective(x)

    def slacks(x):
        limits = np.array(design.constraints(x))
        return 1e-4 - np.append(limits, -limits) if design.equality else -limits

    with contextlib.suppress(Spent), warnings.catch_warnings(action="ignore"):
        while True:
            start = rng.uniform(lower, upper)
            start = np.where(whole, start.round(), start)
            bounds = optimize.Bounds(np.where(whole, start, lower), np.where(whole, start, upper))
            rule = {"type": "ineq", "fun": slacks}
            end = optimize.minimize(objective, start, bounds=bounds, constraints=rule, tol=1e-9)
            if end.fun <= design.goal and slacks(end.x).min() >= -1e-8:
                return True
    return False


def by_auto(design, seed):
    limits = {"max_evaluations": EVALUATIONS, "target": design.goal}
    result = swarmkit.minimize(seed=seed, threads=1, **limits, **design.keywords())
    return result.stop_reason == "target"


SEARCHES = {"auto": by_auto, "SLSQP": by_slsqp, "pymoo": by_pymoo}


def solved_and_seconds(search, design):
    runs = [harness.timed(lambda seed=seed: search(design, seed)) for seed in SEEDS]
    return sum(solved for _, solved in runs), statistics.median(seconds for seconds, _ in runs)


def designs():
    harness.section(
        "Constrained design problems",
        f"""Runs solved of {len(SEEDS)}, and the median milliseconds until a run was solved or had
        spent {EVALUATIONS:,} evaluations, on the same seeds. Solved means within 1e-4 of the
        optimum, relative where that exceeds 1. `auto` and SciPy's SLSQP, restarted at random, call
        plain Python functions; only SLSQP may break a constraint, by 1e-8. pymoo's DE has its
        defaults and vectorized functions. The last row is the geometric mean of each time over
        `auto`'s, whose shares of the budget were fitted on these problems.""",
    )
    for design in DESIGNS.values():
        swarmkit.minimize(max_evaluations=2_000, **design.keywords())
    measured = np.array(
        [
            [solved_and_seconds(each, design) for each in SEARCHES.values()]
            for design in DESIGNS.values()
        ]
    )
    rows = [
        (name, *(f"{solved:.0f}, {1e3 * seconds:,.1f}" for solved, seconds in row))
        for name, row in zip(DESIGNS, measured, strict=True)
    ]
    ratios = np.exp(np.log(measured[:, :, 1] / measured[:, :1, 1]).mean(axis=0))
    harness.table(["problem", *SEARCHES], [*rows, ("time", *(f"{r:.1f}×" for r in ratios))])


def cec_row(number):
    definition = pygmo.cec2006(number)
    problem, last = pygmo.problem(definition), []
    optimum, split = problem.fitness(definition.best_known())[0], 1 + problem.get_nec()

    def objective(x):  # the constraints are asked next, about the same point
        last[:] = [problem.fitness(x)]
        return last[0][0]

    results = [
        swarmkit.minimize(
            objective,
            np.transpose(problem.get_bounds()),
            equalities=lambda x: last[0][1:split],
            inequalities=lambda x: last[0][split:],
            seed=seed,
            max_evaluations=CEC_EVALUATIONS,
            target=optimum + 1e-4,
        )
        for seed in CEC_SEEDS
    ]
    solved = sum(result.stop_reason == "target" for result in results)
    spent = int(statistics.median(result.evaluations for result in results))
    return f"g{number:02}", problem.get_nx(), problem.get_nec(), solved, f"{spent:,}"


def cec_2006():
    harness.section(
        "CEC 2006",
        """`auto` with 500,000 evaluations on pygmo's problems, 5 seeds. Solved means feasible and
        at most 1e-4 above the best known value. No feasible point of g20 is known.""",
    )
    rows = [cec_row(number) for number in range(1, 25)]
    harness.table(["problem", "variables", "equalities", "runs solved", "median evaluations"], rows)
    print(f"The median run solves {sum(2 * row[3] > len(CEC_SEEDS) for row in rows)} of 24.\n")


if __name__ == "__main__":
    designs()
    cec_2006()
