"""The classic metaheuristics on clustering: the cost of a candidate, and the defaults' quality."""

import functools

import niapy.problems
import numpy as np
import pymoo.core.problem
import pymoo.optimize
from niapy.algorithms.basic import GeneticAlgorithm, ParticleSwarmAlgorithm
from niapy.algorithms.other import SimulatedAnnealing
from niapy.task import Task
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.algorithms.soo.nonconvex.pso import PSO
from sklearn.datasets import load_digits, load_iris, load_wine, make_blobs

import swarmkit
from benchmarks.harness import load, section, study, table, timed
from benchmarks.problems import squared_error
from swarmkit.studies import Case

PEERS = {
    "ga": [GeneticAlgorithm, GA],
    "sa": [SimulatedAnnealing],
    "pso": [ParticleSwarmAlgorithm, PSO],
}
METHODS = ["ga", "kga", "gka", "sa", "ts", "aco", "aps", "pso", "nelder_mead", "nm_pso", "knm_pso"]
TWO_FORMS = ["ga", "sa", "ts", "aco"]


class NiaProblem(niapy.problems.Problem):
    def __init__(self, data, lower, upper):
        super().__init__(len(lower), lower, upper)
        self.data = data

    def _evaluate(self, x):
        return squared_error(self.data, x)


class MooProblem(pymoo.core.problem.Problem):
    def __init__(self, data, lower, upper):
        super().__init__(n_var=len(lower), xl=lower, xu=upper)
        self.rows = data

    def _evaluate(self, x, out, *_, **__):
        out["F"] = np.array([squared_error(self.rows, row) for row in x])


def peer_microseconds(peer, data, k, evaluations=2_000):
    setting = data, np.tile(data.min(axis=0), k), np.tile(data.max(axis=0), k)
    if peer.__module__.startswith("niapy"):
        task = Task(NiaProblem(*setting), max_evals=evaluations)
        return 1e6 * timed(lambda: peer(seed=0).run(task))[0] / task.evals
    problem, limit = MooProblem(*setting), ("n_eval", evaluations)
    algorithm = peer(adaptive=False) if peer is PSO else peer(eliminate_duplicates=False)  # fastest
    seconds, result = timed(lambda: pymoo.optimize.minimize(problem, algorithm, limit))
    return 1e6 * seconds / result.algorithm.evaluator.n_eval


def speed():
    for name, data, k in [
        ("iris", load_iris().data, 3),
        ("wine", load_wine().data, 3),
        ("blobs", make_blobs(5_000, 2, centers=15, random_state=0)[0], 15),
        ("digits", load_digits().data, 10),
    ]:
        peers = {
            family: min(peer_microseconds(peer, data, k) for peer in members)
            for family, members in PEERS.items()
        }
        cells = []
        for method in "ga", "sa", "ts", "aco", "pso":
            run = functools.partial(swarmkit.cluster, data, k, method, seed=0, threads=1)
            run(max_evaluations=1_000)
            seconds, result = timed(functools.partial(run, max_evaluations=20_000), 3)
            ours, peer = 1e6 * seconds / result.evaluations, peers.get(method, min(peers.values()))
            cells.append(f"{ours:.2f} / {peer:.0f} = {peer / ours:.1f}×")
        yield f"{name}, {len(data):,} × {data.shape[1]}, k = {k}", *cells


def median_gap(data, k, best, method, seeds, **options):
    values = study([data], [method], seeds, k=k, **options).values()
    return f"{np.median(values) / best - 1:+.2%}"


def quality():
    iris, wine = load_iris().data, load_wine().data
    blobs, truth = make_blobs(500, centers=10 * np.eye(5, 4, -1), random_state=0)
    planted = Case(swarmkit.ClusteringProblem(blobs, 5), truth)
    for method in METHODS + [f"{name}(form='labels')" for name in TWO_FORMS]:
        runs = study([planted], [method], 10, indices=["adjusted_rand"])
        recovered = (runs.values("adjusted_rand") > 0.99).sum()
        gaps = median_gap(iris, 3, 78.85144, method, 20), median_gap(wine, 3, 2370689.7, method, 5)
        yield f"`{method}`", *gaps, f"{recovered} of 10"


def forms():
    for name, k in ("uci/iris", 3), ("uci/glass", 6), ("mssc/pima", 8), ("mssc/u1060", 15):
        data = load(name)[0]
        best = swarmkit.cluster(data, k, seed=0, max_evaluations=5_000).value
        gap = functools.partial(median_gap, data, k, best, seeds=5, max_evaluations=20_000)
        pairs = [(gap(method), gap(f"{method}(form='labels')")) for method in TWO_FORMS]
        yield f"{name.partition('/')[2]}, {len(data):,} rows, k = {k}", *map(" / ".join, pairs)


if __name__ == "__main__":
    section(
        "Classic methods: cost of a candidate",
        """Microseconds an evaluation on one thread: swarmkit's whole `cluster` call of 20,000,
        then the faster of NiaPy and pymoo on a `cdist` objective. Neither has tabu search or an ant
        colony, so those stand beside the fastest peer of the other three families.""",
    )
    table(["Data", "ga", "sa", "ts", "aco", "pso"], speed())
    section(
        "Classic methods: quality at the defaults",
        """The median SSE above the optimum, of 20 seeds on iris and 5 on wine, and the seeds that
        recover five well-separated blobs.""",
    )
    table(["Method", "iris", "wine", "Blobs recovered"], quality())
    section(
        "Classic methods: the box or labels",
        """The median SSE of 5 seeds above that of `auto`, after 20,000 evaluations: on the box of
        centres, then on labels.""",
    )
    table(["Data", *TWO_FORMS], forms())
