"""A tour's length: in full, and after a move from the edges that it touches."""

from typing import NamedTuple

import numpy as np
from numba import float64, int64

from swarmkit.kernels import (
    Floats,
    Integers,
    Move,
    changed_indices,
    changed_values,
    inlined,
    layout,
    leaf,
    unpack,
)
from swarmkit.kernels.arrays import natural


class Cache(NamedTuple):
    distances: Floats
    edges: Floats  # [slot, place]: the length of the edge that leads to that place
    new_cities: Integers  # at each place that the move in hand changes; elsewhere −1

    @staticmethod
    def empty(distances: Floats, slots: int) -> "Cache":
        return Cache(distances, np.empty((slots, len(distances))), np.full(len(distances), -1))


_CACHE = layout(Cache, distances=float64[:, ::1], edges=float64[:, ::1], new_cities=int64[::1])


@leaf
def evaluate(context: int, x: Floats) -> tuple[float, float]:
    distances, length, previous = unpack(context, _CACHE).distances, 0.0, natural(int(x[-1]))
    for place in range(len(x)):
        city = natural(int(x[place]))
        length, previous = length + distances[previous, city], city
    return length, 0.0


@leaf
def load(context: int, slot: int, x: Floats) -> None:
    distances, edges, _ = unpack(context, _CACHE)
    for place in range(len(x)):
        edges[slot, place] = distances[int(x[place - 1]), int(x[place])]


@leaf
def evaluate_move(
    context: int, slot: int, x: Floats, value: float, move: Move
) -> tuple[float, float]:
    return value + _change_in_length(unpack(context, _CACHE), slot, x, move, False), 0.0


@leaf
def apply_move(context: int, slot: int, x: Floats, move: Move) -> None:
    _change_in_length(unpack(context, _CACHE), slot, x, move, True)


@inlined
def _change_in_length(cache: Cache, slot: int, x: Floats, move: Move, is_made: bool) -> float:
    """Measure the edges into the changed places, and those from them to unchanged ones."""
    places, cities, change = changed_indices(move), changed_values(move), 0.0
    for i in range(len(places)):
        cache.new_cities[natural(places[i])] = int(cities[i])
    for place in places:
        change += _change_in_edge(cache, slot, x, place, is_made)
        following = natural(place + 1 if place + 1 < len(x) else 0)
        if cache.new_cities[following] < 0:
            change += _change_in_edge(cache, slot, x, following, is_made)
    for place in places:
        cache.new_cities[natural(place)] = -1
    return change


@inlined
def _change_in_edge(cache: Cache, slot: int, x: Floats, place: int, is_made: bool) -> float:
    old = cache.edges[slot, natural(place)]
    new = cache.distances[_city(cache, x, (place or len(x)) - 1), _city(cache, x, place)]
    if is_made:
        cache.edges[slot, natural(place)] = new
    return new - old


@inlined
def _city(cache: Cache, x: Floats, place: int) -> int:
    city = cache.new_cities[natural(place)]
    return natural(city if city >= 0 else int(x[natural(place)]))
