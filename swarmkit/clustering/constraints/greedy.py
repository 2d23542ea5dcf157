"""The labels that centres stand for under constraints: a greedy assignment in order of regret.

After Mulvey and Beck (1984), Solving capacitated clustering problems.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from swarmkit.clustering.constraints.rules import Rules
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.kernels import inlined, leaf

if TYPE_CHECKING:
    from swarmkit.clustering.constraints.specification import ClusterConstraints


def greedy_labels(constraints: "ClusterConstraints", costs: Floats) -> Array:
    """Rows that would lose most by their second choice go first. A negative cost is a must."""
    (count, k), costs = costs.shape, np.ascontiguousarray(costs)
    cheapest = np.partition(costs, min(1, k - 1), axis=1)[:, :2]
    regrets = np.where(cheapest[:, 0] < 0, np.inf, cheapest[:, -1] - cheapest[:, 0])
    room = np.full(k, np.inf) if constraints.capacity is None else constraints.most_loads.copy()
    labels, order = np.full(count, -1, np.int32), (-regrets).argsort(kind="stable")
    _place(
        constraints.rules, costs, order, constraints.demands, room, np.zeros(k, np.int64), labels
    )
    return labels


@leaf
def _place(
    rules: Rules,
    costs: Floats,
    order: Integers,
    demands: Floats,
    room: Floats,
    sizes: Integers,
    labels: Array,
) -> None:
    """Each row in turn takes the cheapest of the clusters in which it adds the least violation."""
    unfilled = len(sizes) * rules.min_size  # places that must still be taken
    for placed, row in enumerate(order):
        chosen, least = 0, (math.inf, math.inf)
        for cluster in range(len(sizes)):
            is_needed_elsewhere = (
                unfilled >= len(order) - placed and sizes[cluster] >= rules.min_size
            )
            violation = max(demands[row] - max(room[cluster], 0.0), 0.0)
            violation += (sizes[cluster] >= rules.max_size) + is_needed_elsewhere
            violation += _broken_so_far(rules, labels, row, cluster)
            key = -1.0 if costs[row, cluster] < 0 else violation, costs[row, cluster]
            if key < least:
                chosen, least = cluster, key
        unfilled -= sizes[chosen] < rules.min_size
        labels[row], room[chosen] = chosen, room[chosen] - demands[row]
        sizes[chosen] += 1


@inlined
def _broken_so_far(rules: Rules, labels: Array, row: int, cluster: int) -> int:
    broken = 0
    for at in range(rules.must_link_starts[row], rules.must_link_starts[row + 1]):
        broken += labels[rules.must_links[at]] not in (-1, cluster)
    for at in range(rules.cannot_link_starts[row], rules.cannot_link_starts[row + 1]):
        broken += labels[rules.cannot_links[at]] == cluster
    return broken
