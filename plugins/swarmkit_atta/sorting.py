"""Ants carry rows about a square torus, and drop them beside similar ones."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Stream, below, bits, inlined, leaf, stream, uniform
from swarmkit_atta.grid import (
    LAST_RADIUS,
    Grid,
    Neighborhood,
    empty_grid,
    lay_out,
    similarity_at,
    similarity_in_place,
    toggle,
)

_PHASES, _INTERLUDE = 20, (9, 10)  # twentieths of the run: the interlude is 45% to 55%
_ALPHA_PERIOD, _ALPHA_STEP = 100, 0.01
_MOST_TRIES = 100  # to lift a row, for each row there is
_SLICE = 100_000  # moves between chances for Ctrl-C


class Ants(NamedTuple):
    places: Array
    loads: Array
    alphas: Floats
    moves: Array  # since α last changed
    drops: Array  # likewise
    fresh: Array  # whether the ant has not moved since it lifted its load
    memories: Array  # [ant][entry][y, x] of its last drops
    remembered: Array  # drops ever made


def sort_rows(
    dissimilarities: Array, ant_count: int, memory: int, moves: int, rng: np.random.Generator
) -> tuple[Array, int]:
    """Where each row ends up, and the side of the torus."""
    count, grid = len(dissimilarities), empty_grid(dissimilarities)
    side = len(grid.cells)
    grid.places[:] = np.column_stack(np.divmod(rng.choice(side * side, count, replace=False), side))
    loads = rng.choice(count, ant_count, replace=False)
    moved, drops, fresh, remembered = np.zeros((4, ant_count), np.int64)
    alphas, memories = rng.random(ant_count), np.zeros((ant_count, memory, 2), np.int64)
    ants = Ants(grid.places[loads], loads, alphas, moved, drops, fresh, memories, remembered)
    grid.places[loads, 0] = -1
    draws, step = stream(int(rng.integers(2**63))), round(math.sqrt(20 * count))
    for phase in range(_PHASES):
        window = Neighborhood(1 + LAST_RADIUS * phase // _PHASES, phase in _INTERLUDE)
        if phase % (_PHASES // LAST_RADIUS) == 0:  # a wider radius changes the neighbours
            places, grid = grid.places, empty_grid(dissimilarities)
            lay_out(grid, window, places)
        for left in range(moves // _PHASES, 0, -_SLICE):
            _move_ants(grid, ants, window, step, min(left, _SLICE), draws)
    _set_down(grid, ants, Neighborhood(LAST_RADIUS, False))
    return grid.places, side


@leaf
def _move_ants(
    grid: Grid, ants: Ants, window: Neighborhood, step: int, moves: int, rng: Stream
) -> None:
    """A random ant steps, and drops its load with probability min(1, f⁴) (equation 6)."""
    for _ in range(moves):
        ant = below(rng, len(ants.loads))
        load, alpha = ants.loads[ant], ants.alphas[ant]
        y, x = _random_step(rng, ants.places[ant, 0], ants.places[ant, 1], step, len(grid.cells))
        if ants.fresh[ant]:
            y, x = _look_ahead(grid, ants, window, ant, y, x, rng)
        ants.places[ant, 0], ants.places[ant, 1] = y, x
        ants.fresh[ant] = uniform(rng) < similarity_at(grid, window, load, y, x, alpha) ** 4
        if ants.fresh[ant]:
            _drop(grid, ants, window, ant, rng)
            _pick_up(grid, ants, window, ant, rng)
        _adapt_alpha(ants, ant)


@inlined
def _random_step(rng: Stream, y: int, x: int, length: int, side: int) -> tuple[int, int]:
    """A move of (±a, ±(length − a)) round the torus."""
    up, signs = below(rng, length + 1), int(np.int64(bits(rng)))
    y += up * (1 - (signs & 2))
    x += (length - up) * (1 - (signs >> 1 & 2))
    return int(y - side * math.floor(y / side)), int(x - side * math.floor(x / side))


@leaf
def _look_ahead(
    grid: Grid, ants: Ants, window: Neighborhood, ant: int, y: int, x: int, rng: Stream
) -> tuple[int, int]:
    """The remembered cell that best suits the load, with the probability of a drop; else (y, x)."""
    memory, best, choice = ants.memories[ant], 0.0, 0
    for entry in range(min(ants.remembered[ant], len(memory))):
        similarity = similarity_at(
            grid, window, ants.loads[ant], memory[entry, 0], memory[entry, 1], ants.alphas[ant]
        )
        if similarity > best:
            best, choice = similarity, entry
    return (memory[choice, 0], memory[choice, 1]) if uniform(rng) < best**4 else (y, x)


@leaf
def _drop(grid: Grid, ants: Ants, window: Neighborhood, ant: int, rng: Stream) -> None:
    """Put the load on the ant's cell, or on a free one that an ever wider walk finds."""
    y, x, tries = ants.places[ant, 0], ants.places[ant, 1], 0
    while grid.cells[y, x] >= 0:
        y, x = _random_step(rng, y, x, 1 + tries // 5, len(grid.cells))
        tries += 1
    toggle(grid, window, ants.loads[ant], y, x)
    entry = ants.remembered[ant] % ants.memories.shape[1]
    ants.memories[ant, entry, 0], ants.memories[ant, entry, 1] = y, x
    ants.remembered[ant] += 1
    ants.drops[ant] += 1


@leaf
def _pick_up(grid: Grid, ants: Ants, window: Neighborhood, ant: int, rng: Stream) -> None:
    """Equation 5: try random rows, each with probability min(1, 1 / f²), until one is lifted."""
    tries_left = _MOST_TRIES * len(grid.places)
    while True:
        row = below(rng, len(grid.places))
        y, x = grid.places[row, 0], grid.places[row, 1]
        tries_left -= 1
        if y >= 0:
            similarity = similarity_in_place(grid, window, row, ants.alphas[ant])
            if uniform(rng) * similarity**2 < 1 or tries_left < 0:
                toggle(grid, window, row, y, x)
                ants.loads[ant], ants.places[ant, 0], ants.places[ant, 1] = row, y, x
                return


@inlined
def _adapt_alpha(ants: Ants, ant: int) -> None:
    """An ant grows more tolerant if over 99% of its drops failed, and otherwise less."""
    ants.moves[ant] += 1
    if ants.moves[ant] == _ALPHA_PERIOD:
        alpha = ants.alphas[ant] + (-_ALPHA_STEP if ants.drops[ant] else _ALPHA_STEP)
        ants.alphas[ant] = min(max(alpha, _ALPHA_STEP), 1.0)
        ants.moves[ant] = ants.drops[ant] = 0


@leaf
def _set_down(grid: Grid, ants: Ants, window: Neighborhood) -> None:
    """Put each load on the free cell that suits it best."""
    for ant in range(len(ants.loads)):
        best, choice = -1.0, (0, 0)
        for y in range(len(grid.cells)):
            for x in range(len(grid.cells)):
                if grid.cells[y, x] < 0:
                    similarity = similarity_at(grid, window, ants.loads[ant], y, x, 1.0)
                    if similarity > best:
                        best, choice = similarity, (y, x)
        toggle(grid, window, ants.loads[ant], *choice)
