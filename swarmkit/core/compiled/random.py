"""Random numbers inside kernels: SplitMix64 (Steele, Lea and Flood 2014).

Its state is one counter, so it costs nothing to pass or save, and a loop of draws vectorises.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from swarmkit.core._numba.jit import inlined, leaf
from swarmkit.core._numba.simd import lowest_bit
from swarmkit.core.arrays import Array

Stream: TypeAlias = Any
STREAM = np.dtype([("counter", np.uint64)], align=True)

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_UPPER_HALF = -np.log((np.arange(1024, 2048) + 0.5) / 2048)
_LAYERS = 256
_TAIL, _LAYER_AREA = 3.6541528853610088, 4.92867323399e-3


def stream(seed: int) -> Stream:
    """A stream for a kernel that is called outside a run. In a run, use the run's own."""
    return np.array([(seed,)], STREAM)[0]


@inlined
def mix(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inlined
def _fraction(word: np.uint64) -> float:
    return float(np.int64(word >> np.uint64(11))) * 2.0**-53


@inlined
def bits(rng: Stream) -> np.uint64:
    """64 random bits."""
    rng.counter += _GOLDEN
    return mix(rng.counter)


@inlined
def uniform(rng: Stream) -> float:
    """A draw from [0, 1)."""
    return _fraction(bits(rng))


@inlined
def below(rng: Stream, count: int) -> int:
    """A draw from 0 to `count` − 1."""
    return int(uniform(rng) * count)


@inlined
def other_than(rng: Stream, count: int, excluded: int) -> int:
    """A draw from 0 to `count` − 1 that is not `excluded`."""
    draw = below(rng, count - 1)
    return draw + (draw >= excluded)


@leaf
def fill_uniform(rng: Stream, out: Array) -> None:
    """Fill a vector with draws from [0, 1) of 31 bits, many times as fast as one by one."""
    # A stream of 32-bit words split off this one, since AVX2 and NEON multiply no wider lanes.
    word = bits(rng)
    start, increment = np.uint32(word), np.uint32(word >> np.uint64(32)) | np.uint32(1)
    for i in range(len(out)):
        z = _mix32(np.uint32(start + np.uint32(i) * increment))
        out[i] = np.int32(z >> np.uint32(1)) * 2.0**-31


@inlined
def _mix32(z: np.uint32) -> np.uint32:
    """The finaliser of MurmurHash3."""
    z = np.uint32((z ^ (z >> np.uint32(16))) * np.uint32(0x85EBCA6B))
    z = np.uint32((z ^ (z >> np.uint32(13))) * np.uint32(0xC2B2AE35))
    return np.uint32(z ^ (z >> np.uint32(16)))


@inlined
def exponential(rng: Stream) -> float:
    """A draw of −ln u, good to three decimals, at a fraction of a logarithm's cost."""
    # u is drawn from [½, 1) by a table, and halved once for each trailing zero of the word.
    word = bits(rng)
    return math.log(2) * lowest_bit(word | np.uint64(2**53)) + _UPPER_HALF[word >> np.uint64(54)]


def _ziggurat_edges() -> Array:
    edges = [_LAYER_AREA / math.exp(-0.5 * _TAIL**2), _TAIL]
    while len(edges) < _LAYERS:
        height = _LAYER_AREA / edges[-1] + math.exp(-0.5 * edges[-1] ** 2)
        edges.append(math.sqrt(-2 * math.log(height)))
    return np.array([*edges, 0.0])


_EDGES = _ziggurat_edges()
_HEIGHTS = np.exp(-0.5 * _EDGES**2)


@inlined
def normal(rng: Stream) -> float:
    """A draw from N(0, 1), by Marsaglia and Tsang's ziggurat."""
    while True:
        word = bits(rng)
        layer = int(np.int64(word & np.uint64(_LAYERS - 1)))
        x = (2.0 * _fraction(word) - 1.0) * _EDGES[layer]
        if abs(x) < _EDGES[layer + 1]:
            return x
        x = _normal_at_edge(rng, layer, x)
        if not math.isnan(x):
            return x


@leaf
def _normal_at_edge(rng: Stream, layer: int, x: float) -> float:
    """The rare draw that is not plainly under the curve; NaN where it is rejected."""
    while layer == 0:
        beyond = -math.log(1.0 - uniform(rng)) / _TAIL
        if -2.0 * math.log(1.0 - uniform(rng)) > beyond * beyond:
            return math.copysign(_TAIL + beyond, x)
    height = _HEIGHTS[layer] + uniform(rng) * (_HEIGHTS[layer + 1] - _HEIGHTS[layer])
    return x if height < math.exp(-0.5 * x * x) else math.nan
