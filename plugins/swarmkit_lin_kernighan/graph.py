"""The symmetric distances that the search works on, and each node's candidates."""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, inlined, kernel


class Graph(NamedTuple):
    """The nodes are the cities, or else their entrances followed by their exits."""

    distances: Floats
    candidates: Array  # [node]: nearest first
    candidate_distances: Floats
    cities: int

    @staticmethod
    def of(distances: Floats, count: int) -> "Graph":
        cities = len(distances)
        if not np.array_equal(distances, distances.T):
            distances, count = _doubled(distances), count + 1  # one is the node's other half
        chosen = _alpha_nearest(distances, min(count, len(distances) - 1))
        _diversify(distances, chosen)
        lengths = np.take_along_axis(distances, chosen, axis=1)
        nearest_first = np.take_along_axis(chosen, lengths.argsort(kind="stable"), axis=1)
        return Graph(distances, nearest_first.astype(np.uint32), np.sort(lengths), cities)


def _doubled(distances: Floats) -> Floats:
    """An exit leads only to entrances, and a penalty keeps a city's two nodes together."""
    cities = len(distances)
    penalty = 4.0 * cities * abs(distances).max()
    doubled = np.full((2 * cities, 2 * cities), penalty)
    doubled[cities:, :cities] = distances
    np.fill_diagonal(doubled[cities:], -penalty)
    doubled[:cities, cities:] = doubled[cities:, :cities].T
    return doubled


@kernel
def nearest_neighbour_tour(distances: Floats, first: int) -> Floats:
    """From the first city, always go to the nearest one that is left."""
    cities = np.arange(len(distances))
    cities[0], cities[first] = first, 0
    for place in range(1, len(cities)):
        row, nearest = distances[cities[place - 1]], place
        for later in range(place, len(cities)):
            if row[cities[later]] < row[cities[nearest]]:
                nearest = later
        cities[place], cities[nearest] = cities[nearest], cities[place]
    return cities.astype(np.float64)


@kernel
def _alpha_nearest(distances: Floats, count: int) -> Integers:
    """For each node, those of least α: the growth of the least spanning tree if it had that edge.

    α = d − β, where β is the longest edge on the tree's path between the two. Unlike the nearest
    nodes, these include the links between clusters.
    """
    size = len(distances)
    order, parents, links = _spanning_tree(distances)
    chosen, alphas = np.zeros((size, count), np.int64), np.empty(count)
    beta, path_of = np.empty(size), np.full(size, -1)
    for node in range(size):
        beta[node], path_of[node], child = -np.inf, node, node
        while child != order[0]:
            beta[parents[child]], path_of[parents[child]] = max(beta[child], links[child]), node
            child = parents[child]
        alphas[:] = np.inf
        for other in order:
            if path_of[other] != node:
                beta[other] = max(beta[parents[other]], links[other])
            if other != node:
                _insert(chosen[node], alphas, other, distances[node, other] - beta[other])
    return chosen


@kernel
def _diversify(distances: Floats, chosen: Integers) -> None:
    """Replace each node's last candidates by the nearest nodes that no candidate is nearer to.

    They lie in directions that the others leave open, such as away from a cluster.
    """
    size, count = chosen.shape
    open_distances = np.empty(size)
    for node in range(size):
        own = distances[node]
        open_distances[:], open_distances[node] = own, np.inf
        for place in range(count):
            if place >= count - count // 2:
                nearest = int(open_distances.argmin())
                if open_distances[nearest] < np.inf:
                    _move_up(chosen[node, place:], nearest)
            theirs = distances[chosen[node, place]]
            for other in range(size):
                is_covered = theirs[other] < own[other] or own[other] == 0
                open_distances[other] = np.inf if is_covered else open_distances[other]
            open_distances[chosen[node, place]] = np.inf


@inlined
def _move_up(nodes: Integers, node: int) -> None:
    """Put a node first. If it was not among them, the last one drops out."""
    carried = node
    for place in range(len(nodes)):
        nodes[place], carried = carried, nodes[place]
        if carried == node:
            break


@inlined
def _insert(nodes: Integers, alphas: Floats, node: int, alpha: float) -> None:
    place = len(alphas)
    while place > 0 and alpha < alphas[place - 1]:
        if place < len(alphas):
            nodes[place], alphas[place] = nodes[place - 1], alphas[place - 1]
        place -= 1
        nodes[place], alphas[place] = node, alpha


@kernel
def _spanning_tree(distances: Floats) -> tuple[Integers, Integers, Floats]:
    """Prim's: the nodes with parents before children, each one's parent, and its distance."""
    size = len(distances)
    order, parents, links = np.arange(size), np.zeros(size, np.int64), np.full(size, np.inf)
    for place in range(1, size):
        last, nearest = order[place - 1], place
        for later in range(place, size):
            node = order[later]
            if distances[last, node] < links[node]:
                parents[node], links[node] = last, distances[last, node]
            if links[node] < links[order[nearest]]:
                nearest = later
        order[place], order[nearest] = order[nearest], order[place]
    return order, parents, links
