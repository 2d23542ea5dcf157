"""Ants carry rows about a square torus, and drop them beside similar ones."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Stream, below, bits, inlined, leaf, stream, uniform
from swarmkit.kernels.simd import lowest_bit

LAST_RADIUS = 5
_SPAN = 2 * LAST_RADIUS + 1
_FIRST_WINDOW = 9.0  # the divisor of f stays this as the radius grows
_PHASES, _INTERLUDE = 20, (9, 10)  # twentieths of the run: the interlude is 45% to 55%
_ALPHA_PERIOD, _ALPHA_STEP = 100, 0.01
_MOST_TRIES = 100  # to lift a row, for each row there is
_SLICE = 100_000  # moves between chances for Ctrl-C


class Grid(NamedTuple):
    dissimilarities: Array
    cells: Array  # [y][x]: the row that lies there, or −1
    strips: Array  # [y][x]: a bit for each taken cell from x − 5 to x + 5
    wrapped: Array  # the coordinates from −5 to side + 5, taken round the torus
    places: Array  # [row][y, x]; y is −1 while the row is carried


class Ants(NamedTuple):
    places: Array
    loads: Array
    alphas: Floats
    moves: Array  # since α last changed
    drops: Array  # likewise
    fresh: Array  # whether the ant has not moved since it lifted its load
    memories: Array  # [ant][entry][y, x] of its last drops
    remembered: Array  # drops ever made


class Sight(NamedTuple):
    radius: int
    interlude: bool


def sort_rows(
    dissimilarities: Array, ant_count: int, memory: int, moves: int, rng: np.random.Generator
) -> tuple[Array, int]:
    """Where each row ends up, and the side of the torus."""
    count = len(dissimilarities)
    side = max(math.ceil(math.sqrt(10 * count)), _SPAN)
    grid = Grid(
        dissimilarities,
        np.full((side, side), -1, np.int32),
        np.zeros((side, side), np.int16),
        np.arange(-LAST_RADIUS, side + LAST_RADIUS) % side,
        np.column_stack(np.divmod(rng.choice(side * side, count, replace=False), side)),
    )
    loads = rng.choice(count, ant_count, replace=False)
    moved, drops, fresh, remembered = np.zeros((4, ant_count), np.int64)
    alphas, memories = rng.random(ant_count), np.zeros((ant_count, memory, 2), np.int64)
    ants = Ants(grid.places[loads], loads, alphas, moved, drops, fresh, memories, remembered)
    grid.places[loads, 0] = -1
    _scatter(grid)
    draws, step = stream(int(rng.integers(2**63))), round(math.sqrt(20 * count))
    for phase in range(_PHASES):
        sight = Sight(1 + LAST_RADIUS * phase // _PHASES, phase in _INTERLUDE)
        for left in range(moves // _PHASES, 0, -_SLICE):
            _work(grid, ants, sight, step, min(left, _SLICE), draws)
    _set_down(grid, ants, Sight(LAST_RADIUS, False))
    return grid.places, side


@leaf
def _work(grid: Grid, ants: Ants, sight: Sight, step: int, moves: int, rng: Stream) -> None:
    for _ in range(moves):
        ant = below(rng, len(ants.loads))
        load, alpha = ants.loads[ant], ants.alphas[ant]
        y, x = _stride(rng, ants.places[ant, 0], ants.places[ant, 1], step, len(grid.cells))
        if ants.fresh[ant]:
            y, x = _look_ahead(grid, ants, sight, ant, y, x, rng)
        ants.places[ant, 0], ants.places[ant, 1] = y, x
        ants.fresh[ant] = uniform(rng) < _fit(grid, sight, load, y, x, alpha) ** 4
        if ants.fresh[ant]:
            _drop(grid, ants, ant, rng)
            _lift_another(grid, ants, sight, ant, rng)
        _adapt_alpha(ants, ant)


@inlined
def _stride(rng: Stream, y: int, x: int, length: int, side: int) -> tuple[int, int]:
    """A move of (±a, ±(length − a)) round the torus."""
    up, signs = below(rng, length + 1), int(np.int64(bits(rng)))
    y += up * (1 - (signs & 2))
    x += (length - up) * (1 - (signs >> 1 & 2))
    return int(y - side * math.floor(y / side)), int(x - side * math.floor(x / side))


@inlined
def _fit(grid: Grid, sight: Sight, row: int, y: int, x: int, alpha: float) -> float:
    """f, from 1 − dissimilarity / α for each neighbour of the cell; 0 unless all are positive."""
    radius, neighbours, total = sight.radius, 0, 0.0
    window = ((2 << 2 * radius) - 1) << (LAST_RADIUS - radius)
    for dy in range(-radius, radius + 1):
        line = np.uint64(grid.wrapped[np.uint64(y + dy + LAST_RADIUS)])
        taken = grid.strips[line, np.uint64(x)] & window & ~((dy == 0) << LAST_RADIUS)
        while taken:
            column = np.uint64(grid.wrapped[np.uint64(x + lowest_bit(taken))])
            unlike = grid.dissimilarities[np.uint64(row), np.uint32(grid.cells[line, column])]
            if unlike >= alpha:
                return 0.0
            neighbours, total, taken = neighbours + 1, total + unlike, taken & (taken - 1)
    return (neighbours - total / alpha) / (max(neighbours, 1) if sight.interlude else _FIRST_WINDOW)


@leaf
def _look_ahead(
    grid: Grid, ants: Ants, sight: Sight, ant: int, y: int, x: int, rng: Stream
) -> tuple[int, int]:
    """The remembered cell that best suits the load, at the odds of a drop there; else (y, x)."""
    memory, best, choice = ants.memories[ant], 0.0, 0
    for entry in range(min(ants.remembered[ant], len(memory))):
        fit = _fit(
            grid, sight, ants.loads[ant], memory[entry, 0], memory[entry, 1], ants.alphas[ant]
        )
        if fit > best:
            best, choice = fit, entry
    return (memory[choice, 0], memory[choice, 1]) if uniform(rng) < best**4 else (y, x)


@leaf
def _drop(grid: Grid, ants: Ants, ant: int, rng: Stream) -> None:
    """Put the load on the ant's cell, or on a free one that an ever wider walk finds."""
    y, x, tries = ants.places[ant, 0], ants.places[ant, 1], 0
    while grid.cells[y, x] >= 0:
        y, x = _stride(rng, y, x, 1 + tries // 5, len(grid.cells))
        tries += 1
    _toggle(grid, ants.loads[ant], y, x)
    entry = ants.remembered[ant] % ants.memories.shape[1]
    ants.memories[ant, entry, 0], ants.memories[ant, entry, 1] = y, x
    ants.remembered[ant] += 1
    ants.drops[ant] += 1


@leaf
def _lift_another(grid: Grid, ants: Ants, sight: Sight, ant: int, rng: Stream) -> None:
    """Try random rows, each with the chance min(1, 1 / f²), until one is lifted."""
    tries_left = _MOST_TRIES * len(grid.places)
    while True:
        row = below(rng, len(grid.places))
        y, x = grid.places[row, 0], grid.places[row, 1]
        tries_left -= 1
        if y >= 0:
            fit = _fit(grid, sight, row, y, x, ants.alphas[ant])
            if uniform(rng) * fit**2 < 1 or tries_left < 0:
                _toggle(grid, row, y, x)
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
def _toggle(grid: Grid, row: int, y: int, x: int) -> None:
    """Put a row on a free cell, or lift it from the cell that it lies on."""
    lifting = grid.cells[y, x] == row
    grid.cells[y, x] = -1 if lifting else row
    grid.places[row, 0], grid.places[row, 1] = -1 if lifting else y, x
    for offset in range(_SPAN):
        grid.strips[y, grid.wrapped[x + offset]] ^= 1 << (_SPAN - 1 - offset)


@leaf
def _scatter(grid: Grid) -> None:
    for row in range(len(grid.places)):
        if grid.places[row, 0] >= 0:
            _toggle(grid, row, grid.places[row, 0], grid.places[row, 1])


@leaf
def _set_down(grid: Grid, ants: Ants, sight: Sight) -> None:
    """Put each load on the free cell that suits it best."""
    for ant in range(len(ants.loads)):
        best, choice = -1.0, (0, 0)
        for y in range(len(grid.cells)):
            for x in range(len(grid.cells)):
                if grid.cells[y, x] < 0:
                    fit = _fit(grid, sight, ants.loads[ant], y, x, 1.0)
                    if fit > best:
                        best, choice = fit, (y, x)
        _toggle(grid, ants.loads[ant], *choice)
