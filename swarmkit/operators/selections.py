"""The kernels of the built-in selections."""

from typing import NamedTuple

import numpy as np
from numba import int64

from swarmkit.kernels import Floats, Integers, Stream, kernel, layout, leaf, unpack
from swarmkit.kernels.selection import Pool, fill_wheel, roulette, tournament


class TournamentSize(NamedTuple):
    size: int


_TOURNAMENT_SIZE = layout(TournamentSize, size=int64)


@leaf
def by_tournament(
    context: int, rng: Stream, values: Floats, violations: Floats, order: Integers, out: Integers
) -> None:
    size = unpack(context, _TOURNAMENT_SIZE).size
    for i in range(len(out)):
        out[i] = tournament(rng, order, size)


@kernel
def by_roulette(
    context: int, rng: Stream, values: Floats, violations: Floats, order: Integers, out: Integers
) -> None:
    wheel = np.empty(len(values))
    fill_wheel(Pool(values, values, violations), order, wheel)  # which does not read x
    for i in range(len(out)):
        out[i] = roulette(rng, wheel)
