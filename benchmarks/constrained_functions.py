"""`auto` under constraints: eleven design problems against pymoo's DE, and CEC 2006."""

import statistics

import numba
import numpy as np
import pygmo
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.problem import Problem

import swarmkit
from benchmarks import harness
from swarmkit.problems.constrained import DESIGNS

EVALUATIONS, SEEDS = 120_000, range(20)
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


def by_pymoo(design):
    """The seconds until the goal was met, or None, and those for the whole budget."""
    method = DE().setup(ForPymoo(design), termination=("n_eval", EVALUATIONS), seed=0)
    solved, seconds = None, 0.0
    while method.has_next():
        seconds += harness.timed(method.next)[0]
        if solved is None and method.opt[0].feas and method.opt[0].f <= design.goal:
            solved = seconds
    return solved, seconds


def by_auto(seed, **keywords):
    return harness.timed(
        lambda: swarmkit.minimize(seed=seed, max_evaluations=EVALUATIONS, threads=1, **keywords)
    )


def compare(design):
    """Successes, then seconds to the goal (ours, pymoo's), then seconds for the whole budget."""
    forms = [
        design.keywords(),
        design.keywords(by_rows) | {"vectorized": True},
        design.keywords(numba.njit),
    ]
    for form in forms:
        swarmkit.minimize(max_evaluations=2_000, **form)
    runs = [by_auto(seed, target=design.goal, **forms[0]) for seed in SEEDS]
    solved = sum(result.stop_reason == "target" for _, result in runs)
    to_goal = statistics.median(seconds for seconds, _ in runs)
    peer_to_goal, peer = by_pymoo(design)
    return solved, to_goal, peer_to_goal, *(by_auto(0, **form)[0] for form in forms), peer


def designs():
    harness.section(
        "Constrained design problems",
        """`auto` with 120,000 evaluations; solved means within 1e-4 of the optimum, relative where
        that exceeds 1. Times to the goal are the median of 20 seeds with plain Python functions.
        pymoo's DE has its defaults, one seed and vectorized functions; where it misses the goal,
        the ratio counts its whole run. The last row is the geometric mean of pymoo's time over
        ours.""",
    )
    measured = {name: compare(design) for name, design in DESIGNS.items()}
    rows = [
        (name, f"{solved}/{len(SEEDS)}", 1e3 * ours, 1e3 * theirs if theirs else "missed", *whole)
        for name, (solved, ours, theirs, *whole) in measured.items()
    ]
    ratios = [
        [(theirs or peer) / ours, *(peer / seconds for seconds in whole)]
        for _, ours, theirs, *whole, peer in measured.values()
    ]
    first, *others = (f"{ratio:.1f}×" for ratio in np.exp(np.log(ratios).mean(axis=0)))
    whole = [f"whole budget, s: {form}" for form in ("Python", "vectorized", "njit", "pymoo")]
    header = ["problem", "solved", "ms to the goal", "pymoo's", *whole]
    harness.table(header, [*rows, ("speed-up", "", first, "", *others, "")])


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
