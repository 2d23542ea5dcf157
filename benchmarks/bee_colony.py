"""The bee colony on clustering: the cost of a candidate, and the quality at the defaults."""

import functools

import numpy as np
import pygmo
from sklearn.datasets import load_digits, load_wine, make_blobs

import swarmkit
from benchmarks.harness import load, section, study, table, timed
from benchmarks.problems import BEST_KNOWN, squared_error


class PeerProblem:
    def __init__(self, data, k):
        self.data, self.k = data, k

    def fitness(self, x):
        return [squared_error(self.data, x)]

    def get_bounds(self):
        return np.tile(self.data.min(axis=0), self.k), np.tile(self.data.max(axis=0), self.k)


def peer_microseconds(data, k, evaluations, repeats):
    population = pygmo.population(PeerProblem(data, k), 20, seed=0)
    colony = pygmo.algorithm(pygmo.bee_colony(evaluations // 40, 20 * data.shape[1] * k, seed=0))
    seconds, evolved = timed(lambda: colony.evolve(population), repeats)
    return 1e6 * seconds / (evolved.problem.get_fevals() - 20)


def speed():
    for name, data, k in [
        ("wine", load_wine().data, 3),
        ("digits", load_digits().data, 10),
        ("blobs", make_blobs(5_000, 2, centers=15, random_state=0)[0], 15),
        ("blobs", make_blobs(20_000, 16, centers=26, random_state=0)[0], 26),
        ("blobs", make_blobs(100_000, 32, centers=20, random_state=0)[0], 20),
    ]:
        run = functools.partial(swarmkit.cluster, data, k, "abc", seed=0, threads=1)
        run(max_evaluations=100)
        repeats = 15 if data.size < 10_000 else 3 if k < 20 else 1
        seconds, result = timed(functools.partial(run, max_evaluations=20_000), repeats)
        ours = 1e6 * seconds / result.evaluations
        peer = peer_microseconds(data, k, int(np.clip(4e9 / (data.size * k), 80, 20_000)), repeats)
        yield f"{name}, {len(data):,} × {data.shape[1]}, k = {k}", ours, peer, peer / ours


def quality():
    for name, (k, *best_values) in BEST_KNOWN.items():
        data = load(f"uci/{name}")[0]
        for objective, best in zip(("sse", "distance"), best_values, strict=True):
            runs = study([data], ["abc"], 20, k=k, objective=objective)
            gaps = 100 * (runs.values() / best - 1)
            milliseconds = 1e3 * np.median(runs.values("seconds"))
            yield (
                name,
                objective,
                (gaps <= 0.01).sum(),
                f"{np.median(gaps):+.4f}%",
                milliseconds,
            )


if __name__ == "__main__":
    section(
        "The bee colony: cost of a candidate",
        """Microseconds for each evaluation on one thread. swarmkit's is the whole `cluster` call of
        20,000 evaluations; pygmo's `bee_colony` has 20 sources too, and a `cdist` objective.""",
    )
    table(["Data", "swarmkit", "pygmo", "Times as fast"], speed())
    section(
        "The bee colony: quality at the defaults",
        "20 seeds on raw features, against the best-known values.",
    )
    table(["Data", "Objective", "Seeds within 0.01%", "Median gap", "ms a run"], quality())
