"""`auto` on the 24 BBOB functions, against pygmo's restarted CMA-ES."""

import time

import ioh
import numpy as np
import pygmo

import swarmkit
from benchmarks import harness

EVALUATIONS = 50_000
TARGETS = 10 ** np.linspace(2, -8, 51)
INSTANCES = {10: range(101, 116), 30: range(101, 109)}  # no constant was fitted on these
GROUPS = {
    "separable": range(1, 6),
    "moderate": range(6, 10),
    "ill-conditioned": range(10, 15),
    "many peaks": range(15, 20),
    "weak structure": range(20, 25),
}


class Finished(Exception):
    pass


class ForPygmo:
    def __init__(self, function):
        self.function = function

    def __deepcopy__(self, _):
        return self

    def fitness(self, x):
        state = self.function.state
        if state.evaluations >= EVALUATIONS or state.final_target_found:
            raise Finished
        return [self.function(x.tolist())]

    def get_bounds(self):
        return self.function.bounds.lb, self.function.bounds.ub


def by_pygmo(function, seed):
    """Restarts that double the population."""
    size = 4 + int(3 * np.log(function.meta_data.n_variables))
    problem = pygmo.problem(ForPygmo(function))
    try:
        for restart in range(20):
            method = pygmo.cmaes(
                2000, ftol=1e-10, xtol=1e-10, force_bounds=True, seed=seed + restart
            )
            pygmo.algorithm(method).evolve(pygmo.population(problem, size << restart, seed=seed))
    except Finished:
        pass


def by_recipe(recipe):
    def search(function, seed):
        swarmkit.minimize(
            lambda x: function(x.tolist()),
            function.bounds,
            recipe,
            seed=seed,
            max_evaluations=EVALUATIONS,
            target=function.optimum.y + TARGETS[-1],
        )

    return search


def share_reached(search, number, instance, variables):
    function = ioh.get_problem(number, instance, variables)
    search(function, seed=1000 * number + instance)
    assert function.state.evaluations <= EVALUATIONS
    return np.mean(function.state.current_best.y - function.optimum.y <= TARGETS)


def row(name, search, variables, instances):
    started = time.perf_counter()
    shares = np.array(
        [[share_reached(search, f, i, variables) for i in instances] for f in range(1, 25)]
    )
    seconds = (time.perf_counter() - started) / shares.size
    groups = [f"{shares[np.array(group) - 1].mean():.0%}" for group in GROUPS.values()]
    return variables, name, len(instances), f"{shares.mean():.1%}", *groups, seconds


def rows():
    for variables, instances in INSTANCES.items():
        yield row("**auto**", by_recipe("auto"), variables, instances)
        yield row("pygmo CMA-ES", by_pygmo, variables, instances)


def main():
    harness.section(
        "BBOB",
        """The share of 51 targets, from 1e2 to 1e-8 above the optimum, reached within 50,000
        evaluations on the 24 noiseless functions of the `ioh` package, which also keeps the count.
        Both run once on each of the same instances, from 101 on, to which nothing was fitted.
        pygmo's CMA-ES restarts with a doubled population.""",
    )
    harness.table(["variables", "method", "instances", "all", *GROUPS, "seconds a run"], rows())


if __name__ == "__main__":
    main()
