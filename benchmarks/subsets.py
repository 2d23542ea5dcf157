"""Knapsacks as black boxes, against SciPy's exact `milp` and pymoo's GA."""

import numba
import numpy as np
from scipy.optimize import LinearConstraint, milp

import swarmkit
from benchmarks.harness import section, table

SEEDS = 10
# Items; the capacity as a share of all the weight; how far a value may be from its weight.
KNAPSACKS = [
    (100, 0.5, None),
    (200, 0.5, None),
    (200, 0.25, None),
    (200, 0.5, 10),
    (500, 0.5, None),
]


def knapsack(items, share, spread):
    """The value and the excess weight of a choice of items, and the optimum."""
    rng = np.random.default_rng(items)
    weights, values = rng.integers(1, 101, (2, items))
    if spread:
        values = np.maximum(weights + rng.integers(-spread, spread + 1, items), 1)
    capacity = int(share * weights.sum())
    fits = LinearConstraint(weights, ub=capacity)
    exact = milp(
        -values, constraints=fits, integrality=1, bounds=(0, 1), options={"mip_rel_gap": 0}
    )
    return (lambda x: (values * x).sum()), (lambda x: (weights * x).sum() - capacity), -exact.fun


def by_swarmkit(value, excess, items, recipe, seed, **options):
    bounds = [(0, 1)] * items if options else swarmkit.Labels(items, 2)
    options |= {"inequalities": excess, "seed": seed, "max_evaluations": 100 * items}
    result = swarmkit.maximize(value, bounds, recipe, **options)
    return result.value * result.feasible


def by_pymoo(value, excess, items, seed):
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.pntx import TwoPointCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.sampling.rnd import BinaryRandomSampling
    from pymoo.optimize import minimize

    class Batch(Problem):
        def _evaluate(self, x, out, *args, **kwargs):
            out["F"], out["G"] = np.array([(-value(row), excess(row)) for row in x], float).T

    operators = {"crossover": TwoPointCrossover(), "mutation": BitflipMutation()}
    method = GA(sampling=BinaryRandomSampling(), **operators)
    problem = Batch(n_var=items, n_ieq_constr=1, xl=0, xu=1, vtype=bool)
    return -minimize(problem, method, ("n_evals", 100 * items), seed=seed).F[0]


def row(items, share, spread):
    *functions, optimum = knapsack(items, share, spread)
    problem = *map(numba.njit, functions), items
    runs = [
        [by_swarmkit(*problem, "auto", seed) for seed in range(SEEDS)],
        [by_swarmkit(*problem, "auto", seed, integrality=True) for seed in range(SEEDS)],
        [by_swarmkit(*problem, "ga", seed) for seed in range(SEEDS)],
        [by_pymoo(*problem, 0)],
    ]
    gaps = (f"{100 * (1 - np.mean(values) / optimum):.2f}" for values in runs)
    return [items, share, f"weight ± {spread}" if spread else "unrelated", *gaps]


if __name__ == "__main__":
    section(
        "Knapsacks",
        f"""Percent below the optimum of `scipy.optimize.milp`, after 100 evaluations for each item,
        with the capacity as an inequality. Weights are from 1 to 100. A mean of {SEEDS} seeds; one
        run of pymoo's GA, which has two-point crossover and bit flips.""",
    )
    methods = ["`auto`, `Labels`", "`auto`, `integrality`", "`ga`", "pymoo"]
    table(["Items", "Capacity", "Values", *methods], [row(*each) for each in KNAPSACKS])
