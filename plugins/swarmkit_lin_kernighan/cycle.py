"""A tour as an array of nodes, which changes by reversals."""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, inlined, leaf
from swarmkit.kernels.arrays import natural


class Cycle(NamedTuple):
    nodes: Array  # uint32, like the places
    places: Array  # of each node

    @staticmethod
    def of(x: Floats, is_doubled: bool) -> "Cycle":
        nodes = np.column_stack((x, x + len(x))).ravel() if is_doubled else x
        return Cycle(nodes.astype(np.uint32), nodes.argsort().astype(np.uint32))


@inlined
def step(cycle: Cycle, node: int, direction: int) -> int:
    """The next node in a direction, which is 1 or −1."""
    place, size = cycle.places[natural(node)] + direction, len(cycle.nodes)
    return natural(cycle.nodes[natural(0 if place == size else size - 1 if place < 0 else place)])


@inlined
def direction_of(cycle: Cycle, node: int, neighbour: int) -> int:
    return 1 if step(cycle, node, 1) == neighbour else -1


@inlined
def steps_between(cycle: Cycle, first: int, last: int, direction: int) -> int:
    places = cycle.places
    steps = (natural(places[natural(last)]) - natural(places[natural(first)])) * direction
    return steps + len(places) if steps < 0 else steps


@leaf
def reverse(cycle: Cycle, before: int, first: int, last: int) -> None:
    """Reverse the path from `first`, away from its neighbour `before`, to `last`."""
    if direction_of(cycle, before, first) < 0:
        first, last = last, first
    (nodes, places), size = cycle, len(cycle.nodes)
    left, length = natural(places[first]), steps_between(cycle, first, last, 1) + 1
    if 2 * length > size:  # reversing the rest gives the same cycle
        left, length = (left + length) % size, size - length
    right = (left + length - 1) % size
    for _ in range(length // 2):
        a, b = nodes[natural(left)], nodes[natural(right)]
        nodes[natural(left)], nodes[natural(right)], places[a], places[b] = b, a, right, left
        left, right = 0 if left + 1 == size else left + 1, (right or size) - 1


@leaf
def copy_cycle(source: Cycle, target: Cycle) -> None:
    for i in range(len(source.nodes)):
        target.nodes[i] = source.nodes[i]
    for i in range(len(source.nodes)):
        target.places[i] = source.places[i]


@leaf
def write_cities(cycle: Cycle, x: Floats) -> None:
    """The cities from 0 on, in the direction that leads from an entrance to its exit."""
    stride = len(cycle.nodes) // len(x)
    direction, node = direction_of(cycle, 0, len(x)) if stride == 2 else 1, 0
    for place in range(len(x)):
        x[place] = node
        for _ in range(stride):
            node = step(cycle, node, direction)
