"""Capacities: the gap to the proved optimum on small cases, and feasibility on large ones."""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial.distance import cdist

import swarmkit
from benchmarks.harness import section, table, timed

SMALL = [(40, 8, 0.93), (50, 5, 0.85), (50, 5, 0.97), (60, 10, 0.9)]
LARGE = [(20, 0.99), (200, 0.95)]


def customers(count, k, fullness, seed):
    """After Osman and Christofides (1994): uniform places, with demands from 1 to 20."""
    rng = np.random.default_rng(seed)
    places, demands = rng.uniform(0, 100, (count, 2)), rng.integers(1, 21, count).astype(float)
    return cdist(places, places), demands, np.ceil(demands.sum() / (k * fullness))


def optimum(distances, demands, k, capacity):
    """x[i, j] is 1 if row i goes to the medoid j, and so x[j, j] if j is a medoid."""
    count = len(demands)
    eye, ones = sparse.eye_array(count), np.ones((1, count))
    is_medoid = sparse.eye_array(count**2).tocsr()[:: count + 1]
    rules = [
        LinearConstraint(sparse.kron(eye, ones), 1, 1),
        LinearConstraint(ones @ is_medoid, k, k),
        LinearConstraint(sparse.kron(demands[np.newaxis], eye) - capacity * is_medoid, ub=0),
        LinearConstraint(sparse.eye_array(count**2) - sparse.kron(ones.T, is_medoid), ub=0),
    ]
    costs = (demands[:, np.newaxis] * distances).ravel()
    found = milp(costs, integrality=1, bounds=Bounds(0, 1), constraints=rules)
    return found.fun


def towns(count, seed):
    """Places in 60 towns of very different sizes, with skewed demands."""
    rng = np.random.default_rng(seed)
    centers, sizes = rng.uniform((43, -2), (53, 15), (60, 2)), 1 / np.arange(1, 61)
    places = centers[rng.choice(60, count, p=sizes / sizes.sum())]
    return places + rng.normal(0, 0.25, (count, 2)), rng.lognormal(0, 1, count)


def small_row(count, k, fullness):
    distances, demands, capacity = customers(count, k, fullness, seed=count + k)
    exact_seconds, best = timed(lambda: optimum(distances, demands, k, capacity))
    options = {"metric": "precomputed", "sample_weight": demands, "capacity": capacity}
    runs = [swarmkit.cluster(distances, k, seed=seed, threads=1, **options) for seed in range(3)]
    gaps = [100 * (run.value / best - 1) if run.feasible else np.inf for run in runs]
    seconds = np.median([run.seconds for run in runs])
    return count, k, f"{fullness:.0%}", f"{max(gaps):.2f}%", seconds, exact_seconds


def large_row(k, fullness):
    places, demands = towns(50_000, seed=k)
    options = {"sample_weight": demands, "capacity": demands.sum() / (k * fullness)}
    seconds, result = timed(
        lambda: swarmkit.cluster(
            places, k, metric="haversine", medoids=True, seed=0, threads=1, **options
        )
    )
    return k, f"{fullness:.0%}", result.feasible, result.value / demands.sum(), seconds


if __name__ == "__main__":
    section(
        "Capacities",
        """Medoids with demands as weights, against the optimum that `scipy.optimize.milp` proves.
        The gap is the worst of three seeds. Then 50,000 places in 60 towns, under haversine.""",
    )
    swarmkit.cluster(towns(500, 0)[0], 5, metric="haversine", medoids=True, max_evaluations=9)
    table(["Rows", "k", "Full", "Gap", "Seconds", "milp's"], [small_row(*case) for case in SMALL])
    table(["k", "Full", "Feasible", "Mean km", "Seconds"], [large_row(*case) for case in LARGE])
