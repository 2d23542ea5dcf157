"""Generations of KGA and GKA, whose children each take one k-means pass.

Bandyopadhyay and Maulik (2002) evolve centres, and Krishna and Murty (1999) strings of labels.
"""

import math
from typing import NamedTuple

import numpy as np

from swarmkit import ClusteringProblem, Run, operator
from swarmkit.kernels import (
    Array,
    Evaluator,
    Floats,
    Integers,
    Stream,
    charge,
    evaluate,
    going,
    inlined,
    leaf,
    remaining,
    uniform,
)
from swarmkit.kernels.arrays import readonly
from swarmkit.kernels.groups import (
    fill_means,
    kernel_weights,
    refill_empty,
    squared_distance,
    weight_of,
)
from swarmkit.kernels.selection import Pool, Ranking, copy_member, fill_wheel, rank, roulette
from swarmkit.kernels.variation import one_point_crossover, skip
from swarmkit.kernels.vectors.blocks import nearest_in_block, to_blocks
from swarmkit.kernels.vectors.simd import LANES, store
from swarmkit_ga.breeding import Offspring, replace_all_but_elite, select

_DISTANCE_FACTOR = 1.01  # GKA's c_m: above 1, so that even the farthest cluster may be drawn


class Grouping(NamedTuple):
    """The rows, and scratch space for one partition of them."""

    rows: Floats
    blocks: Floats
    weights: Floats
    labels: Array
    distances: Floats
    sizes: Floats
    masses: Floats
    means: Floats
    anchors: Floats
    wheel: Floats

    @staticmethod
    def of(run: Run) -> "Grouping":
        problem = ClusteringProblem.require(run.problem)
        assert problem.k is not None
        rows = readonly(problem.data.astype(np.float64, copy=False))
        blocks, weights = to_blocks(rows, np.float64), kernel_weights(problem.weights)
        labels, distances = np.empty(len(blocks) * LANES, np.int32), np.empty(len(blocks) * LANES)
        sizes, masses, wheel = np.empty((3, problem.k))
        means, anchors = np.empty((2, problem.k, rows.shape[1]))
        return Grouping(
            rows, blocks, weights, labels, distances, sizes, masses, means, anchors, wheel
        )


@leaf
def _assign(grouping: Grouping, centers: Floats) -> None:
    """Label each row by its nearest centre. The centre of an empty cluster moves to a far row."""
    labels, distances = grouping.labels, grouping.distances
    for block in range(len(grouping.blocks)):
        distance, label = nearest_in_block(grouping.blocks, block, centers)
        store(distances, block * LANES, distance)
        store(labels, block * LANES, label)
    refill_empty(grouping.rows, grouping.weights, centers, labels, distances, grouping.sizes)


@leaf
def _count_sizes(grouping: Grouping) -> None:
    for cluster in range(len(grouping.sizes)):
        grouping.sizes[cluster] = 0
    for row in range(len(grouping.rows)):
        grouping.sizes[grouping.labels[row]] += weight_of(grouping.weights, row) > 0


@inlined
def _move(grouping: Grouping, row: int, cluster: int) -> None:
    counts = weight_of(grouping.weights, row) > 0
    grouping.sizes[grouping.labels[row]] -= counts
    grouping.sizes[cluster] += counts
    grouping.labels[row] = cluster


@inlined
def _fill_means(grouping: Grouping, means: Floats) -> None:
    rows, labels, weights = grouping.rows, grouping.labels, grouping.weights
    fill_means(rows, labels, weights, means, grouping.masses, grouping.anchors)


@inlined
def _evaluate_child(evaluator: Evaluator, children: Pool, child: int) -> None:
    """One by one, so that a run which ends mid-generation has evaluated all that it counted."""
    children.values[child], children.violations[child] = evaluate(evaluator, children.x[child])


def breed_kga(run: Run, crossover: float, mutation: float) -> None:
    """Breed until the run must pause."""
    grouping = run.cached("grouping", lambda: Grouping.of(run))
    offspring = Offspring.of(run, operator("roulette"))
    centers = offspring.children.x.reshape(-1, *grouping.means.shape)
    rates, space = (crossover, mutation), run.space
    run.call(_breed_kga, run.state, offspring, grouping, centers, rates, space.lower, space.upper)


@leaf
def _breed_kga(
    evaluator: Evaluator,
    parents: Pool,
    offspring: Offspring,
    grouping: Grouping,
    centers: Floats,
    rates: tuple[float, float],
    lower: Floats,
    upper: Floats,
) -> None:
    """`centers` is the children's x, seen as [child][cluster][feature]."""
    (crossover, mutation), rng = rates, evaluator.rng
    children, order = offspring.children, offspring.ranking.order
    while going(evaluator):
        select(evaluator, parents, offspring)
        for child in range(1, len(children.x), 2):
            if uniform(rng) < crossover:
                one_point_crossover(rng, children.x[child - 1], children.x[child])
        best, worst = parents.values[order[0]], parents.values[order[-1]]
        for child in range(len(centers)):
            if not remaining(evaluator):
                return
            if uniform(rng) < mutation:
                scaled_value = (children.values[child] - best) / (worst - best)
                limit = scaled_value if 0 <= scaled_value < 1 else 1.0
                _mutate_centers(rng, children.x[child], limit, lower, upper)
            _assign(grouping, centers[child])
            _fill_means(grouping, centers[child])
            charge(evaluator, 1)
            _evaluate_child(evaluator, children, child)
        replace_all_but_elite(evaluator, parents, order[0], children)


@inlined
def _mutate_centers(rng: Stream, x: Floats, limit: float, lower: Floats, upper: Floats) -> None:
    """KGA's mutation: all genes go one share δ ~ U(−limit, limit) of their way to a bound."""
    delta = limit * (2 * uniform(rng) - 1)
    for i in range(len(x)):
        x[i] += delta * (upper[i] - x[i] if delta >= 0 else x[i] - lower[i])


def breed_gka(run: Run, mutation: float) -> None:
    """Breed until the run must pause."""
    count = len(run.state.x)
    scratch = Ranking.empty(count), np.empty(count), np.empty(count, np.int64)
    grouping = run.cached("grouping", lambda: Grouping.of(run))
    run.call(_breed_gka, run.state, *scratch, grouping, mutation)


@leaf
def _breed_gka(
    evaluator: Evaluator,
    pool: Pool,
    ranking: Ranking,
    wheel: Floats,
    copies: Integers,
    grouping: Grouping,
    mutation: float,
) -> None:
    """In place, since strings are long: copies of the chosen replace those who were not."""
    while going(evaluator):
        rank(evaluator, pool.values, pool.violations, ranking)
        _fill_truncated_wheel(pool, ranking.order, wheel)
        _select(evaluator.rng, pool, wheel, copies)
        for member in range(len(pool.x)):
            if not remaining(evaluator):
                return
            string = pool.x[member]
            for row in range(len(string)):
                grouping.labels[row] = string[row]
            _mutate_labels(evaluator.rng, grouping, mutation)
            _fill_means(grouping, grouping.means)
            _assign(grouping, grouping.means)
            for row in range(len(string)):
                string[row] = grouping.labels[row]
            charge(evaluator, 1)
            _evaluate_child(evaluator, pool, member)


@inlined
def _select(rng: Stream, pool: Pool, wheel: Floats, copies: Integers) -> None:
    for member in range(len(copies)):
        copies[member] = 0
    for _ in range(len(copies)):
        copies[roulette(rng, wheel)] += 1
    vacant = 0
    for parent in range(len(copies)):
        for _ in range(copies[parent] - 1):
            while copies[vacant]:
                vacant += 1
            copy_member(pool, parent, pool, vacant)
            vacant += 1


@inlined
def _fill_truncated_wheel(pool: Pool, order: Integers, wheel: Floats) -> None:
    """Shares of max(0, mean + 2·deviation − value), where all members have a usable value."""
    mean = variance = violation = running = 0.0
    for member in range(len(wheel)):
        mean += pool.values[member] / len(wheel)
        violation += pool.violations[member]
    for value in pool.values:
        variance += (value - mean) ** 2 / len(wheel)
    for member in range(len(wheel)):
        running += max(0.0, mean + 2 * math.sqrt(variance) - pool.values[member])
        wheel[member] = running
    if violation or not 0 < variance < math.inf:
        fill_wheel(pool, order, wheel)


@inlined
def _mutate_labels(rng: Stream, grouping: Grouping, rate: float) -> None:
    """GKA's mutation: a row that is not alone draws a cluster, the nearer ones more often."""
    _fill_means(grouping, grouping.means)
    _count_sizes(grouping)
    wheel, row = grouping.wheel, skip(rng, rate)
    while row < len(grouping.rows):
        farthest = running = 0.0
        for cluster in range(len(wheel)):
            wheel[cluster] = math.sqrt(
                squared_distance(grouping.rows, row, grouping.means, cluster)
            )
            farthest = max(farthest, wheel[cluster])
        for cluster in range(len(wheel)):
            running += _DISTANCE_FACTOR * farthest - wheel[cluster]
            wheel[cluster] = running
        if grouping.sizes[grouping.labels[row]] > 1:
            _move(grouping, row, roulette(rng, wheel))
        row += 1 + skip(rng, rate)
