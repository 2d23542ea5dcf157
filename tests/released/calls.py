"""The calls that wrote the files in 0.1.0/, and that the tests make again."""

from functools import partial
from pathlib import Path

import attrs
import numpy as np

import swarmkit

STORED = Path(__file__).parent / "0.1.0"
TABLE = STORED / "table.csv"
ROWS = np.loadtxt(TABLE, delimiter=",", skiprows=1)
BOUNDS = [(-2, 3)] * 3


def bumpy(x):
    return float(x @ x - np.cos(5 * x).sum())


def fence(x):
    return 0.5 - x[0]


def city_block(data, labels, centers):
    return abs(data - centers[labels]).sum()


@attrs.frozen
class Climber(swarmkit.AskTell):
    size: int = 10

    def ask(self, run):
        if run.state is None:
            return run.space.sample(run.rng, self.size)
        return run.state.x + 0.1 * run.rng.normal(size=run.state.x.shape)

    def tell(self, run, batch):
        return run.best(batch if run.state is None else run.state + batch, self.size)


class Distances(swarmkit.Objective):
    def evaluate(self, x):
        return abs(x - [0, 1, 2, 0, 1, 2, 0, 1]).sum(axis=1) + 0.5


class Rota(swarmkit.Problem):
    space, objective = swarmkit.Labels(8, 3), Distances()


def minimize(optimizer, f=bumpy, front=swarmkit.minimize, **options):
    return partial(front, f, BOUNDS, optimizer, **{"seed": 1, "max_evaluations": 400} | options)


def cluster(optimizer, k=4, **options):
    options = {"seed": 1, "max_evaluations": 400} | options
    return partial(swarmkit.cluster, ROWS, k, optimizer, **options)


ON_A_BOX = "abc aco aps auto axes cma_es de ga local nelder_mead nm_pso pso sa ts"
ON_CENTERS = "abc auto gka hartigan kga kmeans knm_pso sa swap"
RULES = {"min_size": 10, "must_link": [(0, 1)], "cannot_link": [(2, 3)]}

# Each was stopped by its callback, unless it ended within one step.
STOPPED = {
    **{f"box-{name}": minimize(name) for name in ON_A_BOX.split()},
    **{f"centers-{name}": cluster(name) for name in ON_CENTERS.split()},
    **{f"labels-{name}": cluster(f"{name}(form=labels)") for name in ("aco", "ga", "sa", "ts")},
    **{f"whole-{name}": cluster(name) for name in ("apc", "average_linkage")},
    "whole-auto": cluster("auto", None, max_evaluations=None),
    "chain": minimize("chain(pso(swarm=10), nelder_mead)"),
    "islands": minimize("islands(abc, de)"),
    "memetic": minimize("memetic(de, local)"),
    "portfolio": minimize("portfolio(pso, cma_es)"),
    "restarts": minimize("restarts(nelder_mead)"),
    "chain-of-spaces": cluster("chain(sa(form=labels), kmeans)"),
    "ask-tell": minimize(Climber()),
    "own-problem": partial(swarmkit.solve, Rota(), "sa", seed=1, max_evaluations=400),
    "maximum": minimize("de", front=swarmkit.maximize, inequalities=fence, integrality=[0, 1, 0]),
    "start": minimize("pso", x0=[1, 1, 1], target=-2.999, handler="deb"),
    "own-cost": cluster("pso", objective=city_block),
    "weights": cluster("de", objective="distance", sample_weight=1 + np.arange(60) % 3),
    "rules-auto": cluster("auto", **RULES),
    "rules-sa": cluster("sa(form=labels)", **RULES),
    "no-limit": cluster("auto", max_evaluations=None),
}
finished = minimize("abc", max_evaluations=100)
crashed = partial(minimize, "de(population=20)", max_evaluations=100)  # in its 34th call

MODELS = {
    "centers": ["-k", "3"],
    "minkowski": ["-k", "3", "--objective", "minkowski(r=1, p=1)", "--scale", "minmax"],
    "peaks": [],
    "peaks-with-k": ["-k", "2", "--optimizer", "peaks"],
    "apc": ["--optimizer", "apc"],
    "apc-with-k": ["-k", "3", "--optimizer", "apc", "--scale", "none"],
    "linkage": ["-k", "3", "--optimizer", "average_linkage"],
}

SESSIONS = {
    "pso": {"optimizer": "pso(swarm=8)"},
    "auto": {"optimizer": "auto", "x0": [1, 1, 1]},
    "maximum": {"optimizer": "de", "maximize": True, "inequalities": 1},
}


def session(name, journal):
    return swarmkit.Session(BOUNDS, max_evaluations=120, journal=journal, **SESSIONS[name])


def tell(name, session, x):
    limits = [fence(row) for row in x] if "inequalities" in SESSIONS[name] else None
    session.tell([bumpy(row) for row in x], limits)


def study(output, f=bumpy, **options):
    problems = {
        "function": (f, BOUNDS),
        "fenced": swarmkit.FunctionProblem(bumpy, BOUNDS, inequalities=fence),
        "table": (ROWS, np.arange(60) // 20),
        "own cost": swarmkit.ClusteringProblem(ROWS, 3, swarmkit.objective(city_block)),
    }
    optimizers = ["auto", "chain(pso(swarm=10), de)", Climber()]
    options = {"runs": 1, "k": 3, "max_evaluations": 40, "workers": 1} | options
    return swarmkit.compare(problems, optimizers, output=output, **options)
